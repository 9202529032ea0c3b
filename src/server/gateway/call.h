/* call.h: one request to the gateway, and what every operation needs to read it and to answer it in its dialect. */
#ifndef CN_GATEWAY_CALL_H
#define CN_GATEWAY_CALL_H

#include "server/gateway/body/payload.h"
#include "server/gateway/disk/uploads.h"
#include "server/gateway/state.h"

typedef struct {
    cn_gateway *gateway;
    cn_incoming *incoming;
    cn_arena *arena;
    bool is_oss;           /* the dialect: OSS, or else S3 */
    cn_object_name object; /* the key is "" in a request to a bucket, and so is the bucket in one to the service */
    const struct cn_operation *operation;

    /* Who asks. */
    bool is_root;
    cn_gateway_grant grant;
    cn_body_promise promise; /* what the signature says of the body */

    /* A write in progress. */
    cn_payload payload;
    cn_expectation expected;
    cn_multipart upload;
    int64_t part_number;
    cn_object_draft draft;
    cn_record record;
} cn_gateway_call;

/* These give NULL for what was not sent. An "own" header is named without the dialect's "x-amz-" or "x-oss-". */
static inline const char *cn_asked_header(const cn_gateway_call *call, const char *name) {
    return cn_pairs_find(&call->incoming->request.headers, name);
}
const char *cn_asked_own_header(const cn_gateway_call *call, const char *name);
static inline const char *cn_asked_parameter(const cn_gateway_call *call, const char *name) {
    return cn_pairs_find(&call->incoming->request.query, name);
}
/* "" for a parameter that was not sent. */
const char *cn_asked_text(const cn_gateway_call *call, const char *name);
/* A parameter that is a count, cut to `limit`; `out` stays as it is if it was not sent. */
CN_CHECKED cenote_status cn_asked_count(const cn_gateway_call *call, const char *name, int64_t limit, int64_t *out,
                                        cenote_error *err);
static inline const char *cn_own_prefix(const cn_gateway_call *call) { return call->is_oss ? "x-oss-" : "x-amz-"; }

CN_CHECKED cenote_status cn_answer_own_header(cn_gateway_call *call, const char *name, const char *value,
                                              cenote_error *err);
/* Adds an object's ETag and generation, and OSS's checksum if that is known and `is_whole` is set. */
CN_CHECKED cenote_status cn_answer_identity(cn_gateway_call *call, const cn_record *record, bool is_whole,
                                            cenote_error *err);

/* An XML reply is built by these in order. Running out of memory shows when it is sent. */
void cn_answer_open(cn_gateway_call *call, const char *root);
CN_CHECKED cenote_status cn_answer_close(cn_gateway_call *call, const char *root, cenote_error *err);
void cn_answer_markup(cn_gateway_call *call, const char *markup);
void cn_answer_text(cn_gateway_call *call, const char *name, const char *text);
void cn_answer_number(cn_gateway_call *call, const char *name, int64_t number);
void cn_answer_flag(cn_gateway_call *call, const char *name, bool flag);
void cn_answer_time(cn_gateway_call *call, const char *name, int64_t time_ms);
void cn_answer_etag(cn_gateway_call *call, const cn_record *record);
void cn_answer_owner(cn_gateway_call *call, const char *name);
/* A key or a prefix, percent-encoded if the request asks for that. cn_answer_encoding says whether it does. */
void cn_answer_key(cn_gateway_call *call, const char *name, const char *key);
void cn_answer_encoding(cn_gateway_call *call);
/* The Bucket and Key of the call. */
void cn_answer_object_name(cn_gateway_call *call);
/* The Code and Message of a failure. */
void cn_answer_failure(cn_gateway_call *call, const cenote_error *failure);

#endif
