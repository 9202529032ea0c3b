/* Stores: where a table's bytes live. Cenote has its own for directories, S3 and OSS, and takes a caller's too. */
#ifndef CENOTE_STORE_H
#define CENOTE_STORE_H

#include "cenote/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Safe to share between threads. */
typedef struct cenote_store cenote_store;

/* ---- Credentials that expire ---- */

/* Options that hold credentials, such as "s3.access-key" or "fs.oss.securityToken", and when they stop working. */
typedef struct cenote_credentials cenote_credentials;
/* Copies key and value. */
CENOTE_API cenote_status cenote_credentials_set(cenote_credentials *credentials, const char *key, const char *value,
                                                cenote_error *err);
/* In milliseconds since 1970 UTC. Without this call they never expire. */
CENOTE_API void cenote_credentials_set_expiry(cenote_credentials *credentials, int64_t expires_ms);

typedef struct {
    uint64_t struct_size;
    void *state;
    /* Fills `out`. Called on first use, shortly before the expiry, and when a server rejects the last answer as
     * expired. Calls never overlap, however many threads need credentials. */
    cenote_status (*fetch)(void *state, cenote_credentials *out, cenote_error *err);
    void (*close)(void *state); /* may be NULL */
} cenote_credential_provider;
#define CENOTE_CREDENTIAL_PROVIDER_INIT \
    { sizeof(cenote_credential_provider), NULL, NULL, NULL }

/* ---- Cenote's stores ---- */

typedef struct {
    const char *name; /* serves the URI scheme of this name, and any that a "store.scheme.*" option maps to it */
    cenote_store *store;
} cenote_store_backend;

typedef struct {
    uint64_t struct_size;
    const cenote_option *options;
    /* Replaces the keys in `options`. The store takes the provider's state, even if it fails to open. */
    const cenote_credential_provider *credentials;
    const cenote_store_backend *backends; /* ends at a NULL name; these come before "local", "s3" and "oss" */
} cenote_store_options;
#define CENOTE_STORE_OPTIONS_INIT \
    { sizeof(cenote_store_options), NULL, NULL, NULL }

/* One store for every URI scheme. Each backend is made when a path first needs it. */
CENOTE_API cenote_status cenote_store_open(cenote_context *context, const cenote_store_options *options,
                                           cenote_store **out, cenote_error *err);
CENOTE_API void cenote_store_close(cenote_store *store);

/* ---- A caller's store ---- */

typedef struct {
    uint64_t size_bytes;
    int64_t modified_ms;
} cenote_file_info;

typedef struct {
    uint64_t offset, size_bytes;
} cenote_range;

typedef enum {
    CENOTE_LIST_CHILDREN = 0, /* what lies directly in the directory */
    CENOTE_LIST_TREE = 1,     /* all that lies below it */
    CENOTE_LIST_ANY = 2       /* one entry is enough */
} cenote_list_depth;
/* Takes one entry of a listing. A failure ends the listing and is its result. */
typedef cenote_status (*cenote_list_fn)(void *listing, const char *name, const cenote_file_info *info,
                                        cenote_error *err);

typedef enum {
    CENOTE_PUT_FRESH = 0,   /* a unique name that nobody reads yet; durable */
    CENOTE_PUT_REPLACE = 1, /* readers see the old content or the new; durable */
    CENOTE_PUT_HINT = 2     /* as CENOTE_PUT_REPLACE, but a crash may undo it */
} cenote_put_mode;

/* Any slot may be called from several threads at once. Paths are absolute paths or URIs, never percent-encoded.
 * `err` may be NULL. The first six slots are required, and Cenote builds the others from them where they are NULL. */
typedef struct {
    uint64_t struct_size;
    /* Of a file; CENOTE_NOT_FOUND for anything else. */
    cenote_status (*stat)(void *state, const char *path, cenote_file_info *out, cenote_error *err);
    /* Reports names relative to `directory`, in any order, and may go deeper than asked. A name that ends in "/" is a
     * directory, and "" is the directory itself. A missing directory has no entries. */
    cenote_status (*list)(void *state, const char *directory, cenote_list_depth depth, cenote_list_fn visit,
                          void *listing, cenote_error *err);
    /* Fills all of `out` or fails. */
    cenote_status (*read)(void *state, const char *path, uint64_t offset, uint8_t *out, size_t size, cenote_error *err);
    /* Without `make_directory`, an empty file whose path ends in "/" marks a directory. */
    cenote_status (*put)(void *state, const char *path, cenote_bytes bytes, cenote_put_mode mode, cenote_error *err);
    /* Makes a whole, durable file if the name is free, in one atomic step: commits rest on this.
     * CENOTE_EXISTS: the name is taken. CENOTE_OUTCOME_UNKNOWN: the write may have landed, or may yet. Any other
     * failure promises that it did not. A store that could not enforce the condition sets *exclusive to 0. */
    cenote_status (*create)(void *state, const char *path, cenote_bytes bytes, int *exclusive, cenote_error *err);
    /* Missing files are no error. */
    cenote_status (*remove)(void *state, const char *const *paths, size_t count, cenote_error *err);

    /* Called once, when nothing uses the store any more. */
    void (*close)(void *state);
    /* One version of a whole file, in memory from malloc(). Without it: `stat`, then `read`. */
    cenote_status (*read_all)(void *state, const char *path, uint8_t **out, size_t *out_size, cenote_error *err);
    /* Replaces `to`. */
    cenote_status (*copy)(void *state, const char *from, const char *to, cenote_error *err);
    /* Says that `create` will soon be called below this directory. It must not wait. */
    void (*prepare_create)(void *state, const char *directory);

    /* Open files: set open, read and close, or none. `*size_bytes` comes in as -1 if the size is not known yet. */
    cenote_status (*file_open)(void *state, const char *path, int64_t *size_bytes, void **file, cenote_error *err);
    cenote_status (*file_read)(void *file, uint64_t offset, uint8_t *out, size_t size, cenote_error *err);
    /* These ranges will soon be read, each from its start to its end. It must not wait. */
    void (*file_prefetch)(void *file, const cenote_range *ranges, size_t count);
    void (*file_close)(void *file);

    /* Streamed writes of fresh names: set all or none. Without them a file is gathered in memory for `put`. */
    cenote_status (*sink_open)(void *state, const char *path, void **sink, cenote_error *err);
    cenote_status (*sink_write)(void *sink, cenote_bytes bytes, cenote_error *err);
    cenote_status (*sink_finish)(void *sink, cenote_error *err); /* makes the file and its name durable */
    void (*sink_close)(void *sink);                              /* discards a file that was not finished */

    /* Real directories: set all or none. With them, `put`, `create` and `sink_open` make missing parents. */
    cenote_status (*make_directory)(void *state, const char *directory, cenote_error *err);
    cenote_status (*rename_directory)(void *state, const char *from, const char *to, cenote_error *err);
    cenote_status (*remove_tree)(void *state, const char *directory, cenote_error *err);
    void (*prune_directory)(void *state, const char *directory); /* removes it only if it is empty */

    /* An advisory lock between processes: set both or neither. `try_lock` does not wait: CENOTE_CONFLICT means that a
     * rival holds it, and CENOTE_UNSUPPORTED that this directory cannot be locked. */
    cenote_status (*try_lock)(void *state, const char *directory, int exclusive, void **lock, cenote_error *err);
    void (*unlock)(void *lock);
} cenote_store_ops;
#define CENOTE_STORE_OPS_INIT \
    { \
        sizeof(cenote_store_ops), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, \
            NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL \
    }

/* Makes a store of `ops` (copied) and takes `state`, unless it fails. */
CENOTE_API cenote_status cenote_store_wrap(cenote_context *context, const cenote_store_ops *ops, void *state,
                                           cenote_store **out, cenote_error *err);

#ifdef __cplusplus
}
#endif
#endif
