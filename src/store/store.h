/* store.h: where bytes live. Paths are absolute local paths or URIs, joined with "/" and never percent-encoded.
 * A store may be used from several threads at once. A missing path is CENOTE_NOT_FOUND unless a function says
 * otherwise, and every error names its path. */
#ifndef CN_STORE_STORE_H
#define CN_STORE_STORE_H

#include "base/context.h"
#include "base/options.h"
#include "cenote/store.h"

/* The router: one store that serves every scheme, making each backend on first use from `options` (copied).
 * cenote_store_open also takes a credential provider and a caller's backends. */
CN_CHECKED cenote_status cn_store_open(cenote_context *context, const cn_options *options, cenote_store **out,
                                       cenote_error *err);
cenote_store *cn_store_retain(cenote_store *store);
void cn_store_release(cenote_store *store);
/* Makes a location that a user gave into a path: absolute, with no "file:", credentials or trailing slash. */
CN_CHECKED cenote_status cn_store_resolve(const char *location, cn_arena *arena, const char **out, cenote_error *err);

typedef struct {
    const char *name; /* in a listing: relative to the directory listed */
    uint64_t size_bytes;
    int64_t modified_ms;
    bool is_directory;
} cn_entry;
typedef struct {
    cn_entry *items;
    size_t count;
} cn_listing;

/* Of a file. On an object store a directory is not found; list it instead. */
CN_CHECKED cenote_status cn_store_stat(cenote_store *store, const char *path, cn_entry *out, cenote_error *err);
CN_CHECKED cenote_status cn_store_exists(cenote_store *store, const char *path, bool *out, cenote_error *err);
/* Sorted by name. A missing directory is empty. A recursive listing holds only files. */
CN_CHECKED cenote_status cn_store_list(cenote_store *store, const char *directory, bool recursive, cn_arena *arena,
                                       cn_listing *out, cenote_error *err);
/* Replaces the content of `out`. */
CN_CHECKED cenote_status cn_store_read_all(cenote_store *store, const char *path, cn_buffer *out, cenote_error *err);

/* An open file. Reads may come from several threads at once. It keeps its store alive. */
typedef struct cn_file cn_file;
typedef cenote_range cn_range;
/* Given its size (else -1), a file on an object store opens without a request. */
CN_CHECKED cenote_status cn_file_open(cenote_store *store, const char *path, int64_t size_bytes, cn_file **out,
                                      cenote_error *err);
const char *cn_file_path(const cn_file *file);
uint64_t cn_file_size(const cn_file *file);
/* Fills all of `out` or fails; CENOTE_CORRUPT if the range passes the end. */
CN_CHECKED cenote_status cn_file_read(cn_file *file, uint64_t offset, uint8_t *out, size_t size, cenote_error *err);
/* Says that these ranges will soon be read, each once and from its start to its end, perhaps in small pieces. An
 * object store coalesces them and fetches a bounded way ahead of the reads. It never waits or fails. */
void cn_file_prefetch(cn_file *file, const cn_range *ranges, size_t count);
void cn_file_close(cn_file *file);

/* A file being written, by one thread at a time. Parent directories are made as needed. */
typedef struct cn_sink cn_sink;
/* For a fresh, unique name: the file may be visible before it is finished. */
CN_CHECKED cenote_status cn_sink_open(cenote_store *store, const char *path, cn_sink **out, cenote_error *err);
CN_CHECKED cenote_status cn_sink_write(cn_sink *sink, cn_bytes bytes, cenote_error *err);
/* On success the file and its name are durable. */
CN_CHECKED cenote_status cn_sink_finish(cn_sink *sink, cenote_error *err);
/* Unless it was finished, the file is removed. */
void cn_sink_close(cn_sink *sink);

typedef enum {
    CN_PUT_FRESH = CENOTE_PUT_FRESH,     /* a unique name that nobody reads yet; durable */
    CN_PUT_REPLACE = CENOTE_PUT_REPLACE, /* readers see the old content or the new; durable */
    CN_PUT_HINT = CENOTE_PUT_HINT,       /* as CN_PUT_REPLACE, but a crash may undo it */
} cn_put_mode;
CN_CHECKED cenote_status cn_store_put(cenote_store *store, const char *path, cn_bytes bytes, cn_put_mode mode,
                                      cenote_error *err);
/* Creates a whole, durable file if the name is free, so that of all racers exactly one succeeds.
 * CENOTE_EXISTS: the file is there with other bytes (equal bytes count as success: it may be our own lost reply).
 * CENOTE_OUTCOME_UNKNOWN: the write may have landed, or may yet. Any other failure: it did not.
 * `exclusive` (may be NULL) is set to false if the store could not enforce the condition. */
CN_CHECKED cenote_status cn_store_create(cenote_store *store, const char *path, cn_bytes bytes, bool *exclusive,
                                         cenote_error *err);
/* The same for bytes that a rival may write too. `is_shared` is set if they were there already, so are not ours to
 * undo. */
CN_CHECKED cenote_status cn_store_create_or_share(cenote_store *store, const char *path, cn_bytes bytes,
                                                  bool *is_shared, cenote_error *err);
/* Says that cn_store_create will follow under this directory, so that a store can probe in the background. */
void cn_store_prepare_create(cenote_store *store, const char *directory);

/* Replaces `to`, which may be on another backend. */
CN_CHECKED cenote_status cn_store_copy(cenote_store *store, const char *from, const char *to, cenote_error *err);
/* Gives a file a fresh name, under which it is whole and durable as soon as it is there. */
CN_CHECKED cenote_status cn_store_move(cenote_store *store, const char *from, const char *to, cenote_error *err);

/* Missing files are no error. */
CN_CHECKED cenote_status cn_store_delete(cenote_store *store, const char *const *paths, size_t count,
                                         cenote_error *err);
CN_CHECKED cenote_status cn_store_delete_tree(cenote_store *store, const char *directory, cenote_error *err);
/* Removes a directory if it is empty. Best effort. */
void cn_store_prune_directory(cenote_store *store, const char *directory);
/* With its parents. An object store keeps a marker, so that the empty directory is listed. */
CN_CHECKED cenote_status cn_store_make_directory(cenote_store *store, const char *directory, cenote_error *err);
CN_CHECKED cenote_status cn_store_directory_exists(cenote_store *store, const char *directory, bool *out,
                                                   cenote_error *err);
/* CENOTE_EXISTS if `to` is there. Atomic only on a file system. */
CN_CHECKED cenote_status cn_store_rename_directory(cenote_store *store, const char *from, const char *to,
                                                   cenote_error *err);

/* An advisory lock on an existing directory, between threads and processes; it ends with its process. */
typedef struct cn_lock cn_lock;
typedef enum { CN_LOCK_SHARED, CN_LOCK_EXCLUSIVE } cn_lock_mode;
/* Sets `out` to NULL where there are no locks, as on object stores. CENOTE_CONFLICT if the time runs out. */
CN_CHECKED cenote_status cn_store_lock(cenote_store *store, const char *directory, cn_lock_mode mode,
                                       int64_t timeout_ms, cn_lock **out, cenote_error *err);
void cn_lock_release(cn_lock *lock);

typedef cn_lock *cn_lock_ref;
static inline void cn_lock_ref_clear(cn_lock_ref *lock) { cn_lock_release(CN_MOVE(*lock)); }
typedef cenote_store *cn_store_ref;
static inline void cn_store_ref_clear(cn_store_ref *store) { cn_store_release(CN_MOVE(*store)); }
typedef cn_file *cn_file_ref;
static inline void cn_file_ref_clear(cn_file_ref *file) { cn_file_close(CN_MOVE(*file)); }
typedef cn_sink *cn_sink_ref;
static inline void cn_sink_ref_clear(cn_sink_ref *sink) { cn_sink_close(CN_MOVE(*sink)); }

#endif
