/* call.h: one operation on a bucket: a request that is signed afresh for each attempt, and retried with jitter.
 * One thread at a time. It must not move while an attempt is running. */
#ifndef CN_STORE_OBJECT_CALL_H
#define CN_STORE_OBJECT_CALL_H

#include "net/xml.h"
#include "store/object/bucket.h"

typedef struct {
    cn_bucket *bucket;
    const char *method, *path, *key; /* an empty key addresses the bucket */
    cn_pairs query, headers;
    cn_bytes body; /* borrowed */
    uint8_t *into; /* for a range; see cn_http_request */
    size_t into_size, max_reply_bytes;
    const char *reply_root; /* if set, only XML with this root element is a success */

    /* Of the last attempt. */
    cn_http_reply reply;
    const cn_xml *xml; /* with `reply_root` */
    const char *code;  /* the server's name for its error, or "" */
    bool uncertain;    /* some attempt may have taken effect, or may yet, without our being told */

    cn_arena arena;
    cn_digest_text body_digest;
    cn_credentials_ref credentials;
    cn_transfer *transfer;
    int64_t attempts;
    bool is_transient, has_renewed;
} cn_call;

/* `call` is all-zero. The first names an object, whose key may not be empty; the second, the bucket of `path`, and
 * gives the key that `path` has. */
CN_CHECKED cenote_status cn_call_init(cn_call *call, cn_object_store *store, const char *method, const char *path,
                                      cenote_error *err);
CN_CHECKED cenote_status cn_call_init_on_bucket(cn_call *call, cn_object_store *store, const char *method,
                                                const char *path, const char **key, cenote_error *err);
/* Cancels an attempt that is running. */
void cn_call_clear(cn_call *call);

/* These copy their arguments. A NULL value adds nothing. */
CN_CHECKED cenote_status cn_call_parameter(cn_call *call, const char *name, const char *value, cenote_error *err);
CN_CHECKED cenote_status cn_call_header(cn_call *call, const char *name, const char *value, cenote_error *err);
/* Adds the headers that every request that makes an object carries. */
CN_CHECKED cenote_status cn_call_new_object(cn_call *call, cenote_error *err);

/* Begins the first attempt without waiting for it. If it cannot, cn_call_attempt will say why. */
void cn_call_start(cn_call *call);
/* Makes one attempt, or waits for the one begun. Only a 2xx succeeds; a failure carries the server's code, message
 * and request id, and is never CENOTE_EXISTS. */
CN_CHECKED cenote_status cn_call_attempt(cn_call *call, cenote_error *err);
/* After a failed attempt: whether another is worthwhile, having paused if so. */
bool cn_call_pause_for_retry(cn_call *call);
/* Attempts until one succeeds or no more are worthwhile. */
CN_CHECKED cenote_status cn_call_run(cn_call *call, cenote_error *err);

/* For call.c: reads `call->reply`, sets `xml`, `code`, `uncertain` and `is_transient`, and gives the status. */
CN_CHECKED cenote_status cn_call_judge_reply(cn_call *call, const cn_access_key *key, cenote_error *err);

#endif
