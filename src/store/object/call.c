/* call.c: addresses, signs, sends and repeats a request to a bucket. */
#include "store/object/call.h"

#include "net/canonical.h"
#include "net/dates.h"
#include "net/encoding.h"

enum {
    MAX_PAUSE_MS = 4000,
    MAX_RETRY_AFTER_S = 30,
    RETRIES_WITHOUT_CONTACT = 2, /* an endpoint that has never answered is more likely wrong than busy */
};

cenote_status cn_call_init_on_bucket(cn_call *call, cn_object_store *store, const char *method, const char *path,
                                     const char **key, cenote_error *err) {
    call->method = method;
    call->key = call->code = "";
    CN_SET(call->path, cn_arena_text(&call->arena, path), err);
    return cn_bucket_find(store, call->path, &call->bucket, key, err);
}

cenote_status cn_call_init(cn_call *call, cn_object_store *store, const char *method, const char *path,
                           cenote_error *err) {
    CN_TRY(cn_call_init_on_bucket(call, store, method, path, &call->key, err));
    if (call->key[0]) return CENOTE_OK;
    bool reads = strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
    return cn_fail(err, reads ? CENOTE_NOT_FOUND : CENOTE_INVALID, "%s is a bucket, not an object", path);
}

void cn_call_clear(cn_call *call) {
    cn_transfer_cancel(call->transfer);
    cn_http_reply_clear(&call->reply);
    cn_credentials_ref_clear(&call->credentials);
    cn_arena_clear(&call->arena);
    *call = (cn_call){0};
}

cenote_status cn_call_parameter(cn_call *call, const char *name, const char *value, cenote_error *err) {
    return cn_pairs_add(&call->query, &call->arena, name, value, err);
}

cenote_status cn_call_header(cn_call *call, const char *name, const char *value, cenote_error *err) {
    return cn_pairs_add(&call->headers, &call->arena, name, value, err);
}

cenote_status cn_call_new_object(cn_call *call, cenote_error *err) {
    const char *type = cn_ends_with(call->key, "/") ? "application/x-directory" : "application/octet-stream";
    CN_TRY(cn_call_header(call, "Content-Type", type, err));
    return cn_pairs_add_all(&call->headers, &call->arena, &call->bucket->encryption, err);
}

static cn_access_key current_key(const cn_call *call) {
    const cn_bucket *bucket = call->bucket;
    if (!call->credentials) return bucket->key;
    return cn_access_key_find(&(cn_settings){{&call->credentials->options}, bucket->prefixes, bucket->name});
}

/* SigV4 covers the body's SHA-256. OSS's signatures cover only Content-MD5, so that is what protects a body there. */
static cenote_status sign(cn_call *call, cn_request *request, cn_arena *arena, cenote_error *err) {
    cn_bucket *bucket = call->bucket;
    if (bucket->credentials) CN_TRY(cn_credential_cache_get(bucket->credentials, &call->credentials, err));
    cn_access_key key = current_key(call);
    if (call->credentials && !(key.id && key.secret))
        return cn_fail(err, CENOTE_DENIED, "the credentials for %s lack an access key id or its secret", bucket->root);
    if (!key.id) return CENOTE_OK;
    bool is_aws = bucket->signature == CN_SIGN_AWS_V4;
    if (!call->body_digest.text[0])
        call->body_digest = is_aws ? cn_digest_hex(cn_digest_of(CN_SHA256, call->body))
                                   : cn_digest_base64(cn_digest_of(CN_MD5, call->body));
    if (!is_aws && call->body.size && !cn_pairs_find(&request->headers, "Content-MD5"))
        CN_TRY(cn_pairs_add(&request->headers, arena, "Content-MD5", call->body_digest.text, err));
    cn_signer signer = {.kind = bucket->signature,
                        .key = key,
                        .region = bucket->region,
                        .service = is_aws ? "s3" : "oss",
                        .payload_hash = call->body_digest.text,
                        .now_ms = cn_now_ms(bucket->store->context) + atomic_load(&bucket->clock_skew_ms)};
    return cn_request_sign(request, &signer, arena, err);
}

static cenote_status begin_attempt(cn_call *call, cenote_error *err) {
    const cn_bucket *bucket = call->bucket;
    const cn_endpoint *endpoint = &bucket->endpoint;
    CN_AUTO(cn_arena) arena = {0};
    const char *host = endpoint->authority, *resource, *path;
    if (bucket->addressing == CN_BUCKET_IN_HOST)
        CN_SET(host, cn_arena_printf(&arena, "%s.%s", bucket->name, host), err);
    CN_SET(resource, cn_arena_printf(&arena, "/%s/%s", bucket->name, call->key), err);
    size_t skipped = bucket->addressing == CN_BUCKET_IN_PATH ? 0 : 1 + strlen(bucket->name);
    CN_SET(path, cn_arena_printf(&arena, "%s%s", endpoint->path, resource + skipped), err);

    cn_request request = {call->method, bucket->signature == CN_SIGN_AWS_V4 ? path : resource, call->query, {0}};
    CN_TRY(cn_pairs_add(&request.headers, &arena, "Host", host, err));
    CN_TRY(cn_pairs_add_all(&request.headers, &arena, &call->headers, err));
    CN_TRY(sign(call, &request, &arena, err));

    CN_AUTO(cn_buffer) url = {0};
    cn_buffer_printf(&url, "%s://%s", endpoint->scheme, host);
    cn_url_encode(&url, path, CN_URL_PATH);
    cn_query_append(&url, &call->query);
    CN_TRY(cn_buffer_check(&url, err));
    cn_http_request message = {.method = call->method,
                               .url = cn_buffer_text(&url),
                               .headers = request.headers,
                               .body = call->body,
                               .settings = bucket->http,
                               .max_reply_bytes = call->max_reply_bytes,
                               .into = call->into,
                               .into_size = call->into_size};
    return cn_http_start(bucket->store->http, &message, &call->transfer, err);
}

void cn_call_start(cn_call *call) {
    if (begin_attempt(call, NULL) != CENOTE_OK) call->transfer = NULL;
}

/* Whether the refusal was about stale credentials or a wrong clock, and that has now been put right. */
static bool correct_for_retry(cn_call *call) {
    static const char stale_codes[] = "ExpiredToken;TokenRefreshRequired;InvalidToken;InvalidTokenId;"
                                      "SecurityTokenExpired;InvalidSecurityToken;InvalidAccessKeyId";
    cn_bucket *bucket = call->bucket;
    int status = call->reply.status;
    if (call->has_renewed || (status != 400 && status != 401 && status != 403)) return false;
    bool unexplained = !call->code[0]; /* a reply to HEAD has no body */
    bool is_stale = call->credentials && (unexplained || cn_name_is_listed(call->code, stale_codes));
    if (is_stale) cn_credential_cache_reject(bucket->credentials, call->credentials);
    int64_t server_ms;
    bool is_skewed = (unexplained || strcmp(call->code, "RequestTimeTooSkewed") == 0) &&
                     cn_wire_date_parse(cn_pairs_find(&call->reply.headers, "Date"), CN_DATE_HTTP, &server_ms);
    if (is_skewed) {
        int64_t skew_ms = server_ms - cn_now_ms(bucket->store->context);
        is_skewed = llabs(skew_ms) > 60000;
        atomic_store(&bucket->clock_skew_ms, is_skewed ? skew_ms : 0);
    }
    call->has_renewed = is_stale || is_skewed;
    return call->has_renewed;
}

cenote_status cn_call_attempt(cn_call *call, cenote_error *err) {
    call->attempts++;
    call->is_transient = false;
    call->code = "";
    call->xml = NULL;
    cn_http_reply_clear(&call->reply);
    if (!call->transfer) CN_TRY(cn_context(begin_attempt(call, err), err, "%s", call->path));
    cenote_error cause;
    cenote_status status = cn_transfer_finish(CN_MOVE(call->transfer), &call->reply, &cause);
    call->uncertain |= call->reply.sends > (status == CENOTE_OK ? 1 : 0);
    if (status != CENOTE_OK) {
        call->reply.status = 0;
        call->is_transient = status == CENOTE_IO && !call->reply.permanent;
        return cn_fail(err, status, "cannot %s %.200s at %s: %s", call->method, call->path,
                       call->bucket->endpoint.authority, cause.message);
    }
    atomic_store(&call->bucket->has_answered, true);
    cn_access_key key = current_key(call);
    status = cn_call_judge_reply(call, &key, err);
    if (status != CENOTE_OK && correct_for_retry(call)) call->is_transient = true;
    return status;
}

bool cn_call_pause_for_retry(cn_call *call) {
    cn_bucket *bucket = call->bucket;
    int64_t retries = bucket->retries;
    if (!call->uncertain && !atomic_load(&bucket->has_answered)) retries = CN_MIN(retries, RETRIES_WITHOUT_CONTACT);
    if (!call->is_transient || call->attempts > retries + call->has_renewed || atomic_load(&bucket->store->closing))
        return false;
    const cenote_context *context = bucket->store->context;
    int64_t limit_ms = bucket->retry_delay_ms << CN_MIN(call->attempts - 1, 20);
    limit_ms = CN_MIN(limit_ms, CN_MAX(bucket->retry_delay_ms, MAX_PAUSE_MS));
    int64_t pause_ms = limit_ms / 2 + (int64_t)cn_random_below(context, (uint64_t)limit_ms / 2 + 1), asked_s;
    const char *retry_after = cn_pairs_find(&call->reply.headers, "Retry-After");
    if (retry_after && cn_parse_int(retry_after, &asked_s) && asked_s > 0)
        pause_ms += CN_MIN(asked_s, MAX_RETRY_AFTER_S) * 1000;
    cn_sleep_ms(context, pause_ms);
    return true;
}

cenote_status cn_call_run(cn_call *call, cenote_error *err) {
    for (;;) {
        cenote_status status = cn_call_attempt(call, err);
        if (status == CENOTE_OK || !cn_call_pause_for_retry(call)) return status;
    }
}
