/* bucket.h: an object store's state, what it knows of each bucket, and how the dialects differ. */
#ifndef CN_STORE_OBJECT_BUCKET_H
#define CN_STORE_OBJECT_BUCKET_H

#include "net/http.h"
#include "net/signing.h"
#include "store/object/object.h"
#include "store/object/settings.h"

#include <pthread.h>

typedef struct cn_bucket cn_bucket;

typedef struct {
    cenote_context *context;
    const cn_dialect *dialect;
    cn_arena arena;
    cn_options options;
    cn_credential_cache *credentials; /* a caller's, or NULL */
    cn_http *http;
    atomic_size_t buffered_bytes; /* fetched ahead, or being uploaded behind */
    atomic_bool closing;          /* background work retries no more */
    pthread_mutex_t mutex;        /* guards `buckets` */
    CN_VEC(cn_bucket *) buckets;
} cn_object_store;

/* Whether `size_bytes` more may be buffered for speed alone. */
static inline bool cn_object_store_has_room(cn_object_store *store, size_t size_bytes) {
    return atomic_load(&store->buffered_bytes) + size_bytes <= store->context->options.memory_budget_bytes / 2;
}

/* Whether a bucket enforces the condition of a create. */
typedef enum { CN_GUARD_UNKNOWN, CN_GUARD_HOLDS, CN_GUARD_IGNORED } cn_guard_verdict;
typedef struct {
    cn_guard_verdict verdict;
    char reason[600]; /* why it does not hold, or is not known to */
} cn_guard;

typedef enum { CN_BUCKET_IN_HOST, CN_BUCKET_IN_PATH, CN_BUCKET_IS_HOST } cn_addressing;

/* The first two groups never change once the bucket is set up. */
struct cn_bucket {
    cn_object_store *store;
    cn_arena arena;
    const char *root, *name; /* "s3://name" */
    const char *prefixes;    /* of its options */
    cn_http_settings http;
    int64_t retries, retry_delay_ms, part_bytes;
    bool require_guard, may_probe;

    /* The dialect sets these. */
    cn_endpoint endpoint;
    cn_addressing addressing;
    const char *region;
    cn_signature_kind signature;
    cn_credential_cache *credentials; /* retained; if NULL, `key` is used */
    cn_access_key key;                /* a NULL id: requests are not signed */
    cn_pairs encryption;              /* headers for every new object */

    atomic_bool has_answered, has_warned;
    atomic_int_least64_t clock_skew_ms;
    pthread_mutex_t guard_mutex; /* held while the verdict is sought */
    cn_guard guard;
    atomic_int prober_process; /* the process that started `prober`, or 0 */
    pthread_t prober;
    char *probe_directory;
};

struct cn_dialect {
    const char *prefixes;
    const char *request_id_header, *copy_source_header;
    const char *version_header; /* on a reply, it shows that the condition was ignored; or NULL */
    cn_pair range_header;       /* sent with every range, unless its value is NULL */
    cn_pair absent_condition;
    bool encodes_page_token;
    /* `bucket->credentials` is already set if a caller provides them. Text that is kept goes in the bucket's arena. */
    cenote_status (*configure)(cn_bucket *bucket, const cn_settings *settings, cenote_error *err);
    /* Whether a refusal of a conditional create means that the name is taken. */
    bool (*means_taken)(int http_status, const char *code);
    /* Finds out by asking, or leaves the verdict unknown for the probe to find. NULL if there is nothing to ask. */
    cenote_status (*ask_guard)(cn_bucket *bucket, cn_guard *out, cenote_error *err);
};

/* The bucket of "scheme://bucket/key", set up on first use, and the key, which points into `path`. */
CN_CHECKED cenote_status cn_bucket_find(cn_object_store *store, const char *path, cn_bucket **out, const char **key,
                                        cenote_error *err);
void cn_bucket_close(cn_bucket *bucket);

/* The keys that the options give, which may be incomplete. It points into the options. */
cn_access_key cn_access_key_find(const cn_settings *settings);
/* Copies keys that have an id and a secret into the bucket. */
CN_CHECKED cenote_status cn_bucket_keep_key(cn_bucket *bucket, cn_access_key key, cenote_error *err);

#endif
