/* grant.c: holds temporary credentials to their bucket and prefix.
 * I1. A prefix is empty or ends in "/", and keys have no dot segments, so comparing their starts is enough. */
#include "server/gateway/access/grant.h"

#include "server/gateway/operations/routes.h"

static bool covers_bucket(const cn_gateway_grant *grant, const char *bucket) {
    return !grant->bucket[0] || strcmp(grant->bucket, bucket) == 0;
}

static cenote_status refuse(const cn_gateway_grant *grant, cenote_error *err) {
    return cn_refuse(err, 403, "AccessDenied", "these credentials may only %s objects under /%s%s%s",
                     grant->writable ? "read and write" : "read", grant->bucket, grant->bucket[0] ? "/" : "",
                     grant->prefix);
}

cenote_status cn_grant_check(const cn_gateway_call *call, cn_object_name object, bool writes, cenote_error *err) {
    const cn_gateway_grant *grant = &call->grant;
    bool is_allowed = call->is_root || (covers_bucket(grant, object.bucket) &&
                                        cn_starts_with(object.key, grant->prefix) && (grant->writable || !writes));
    return is_allowed ? CENOTE_OK : refuse(grant, err);
}

cenote_status cn_grant_confirm(const cn_gateway_call *call, cenote_error *err) {
    const cn_gateway_options *options = &call->gateway->options;
    if (call->is_root || !options->grant_holds || options->grant_holds(options->user_data, &call->grant))
        return CENOTE_OK;
    return cn_refuse(err, 403, "AccessDenied", "these credentials have been revoked");
}

/* Whether the key names a folder on the way to the prefix, with or without its last "/". */
static bool leads_to_prefix(const cn_gateway_grant *grant, cn_object_name object) {
    size_t size = strlen(object.key);
    return covers_bucket(grant, object.bucket) && strlen(grant->prefix) > size &&
           cn_starts_with(grant->prefix, object.key) && (cn_key_is_marker(object.key) || grant->prefix[size] == '/');
}

/* File system clients look for, and make, every folder above the one that they write in. They are told that those
 * folders are there, which their own prefix implies; the disk is neither read nor changed. */
static cenote_status pretend_folder(cn_gateway_call *call, cenote_error *err) {
    if (cn_key_is_marker(call->object.key)) {
        CN_TRY(cn_reply_header(call->incoming, "Content-Type", CN_FOLDER_TYPE, err));
        cn_record empty = {0};
        memcpy(empty.md5, cn_digest_of(CN_MD5, (cn_bytes){0}).data, CN_MD5_BYTES);
        CN_TRY(cn_reply_header(call->incoming, "Last-Modified", "Thu, 01 Jan 1970 00:00:00 GMT", err));
        return cn_reply_header(call->incoming, "ETag", cn_record_etag(&empty, call->is_oss).text, err);
    }
    return cn_refuse(err, 404, "NoSuchKey", "there is no object %s", call->object.key);
}

static bool asks_for_folder_above(const cn_gateway_call *call) {
    if (!leads_to_prefix(&call->grant, call->object)) return false;
    if (strcmp(call->incoming->request.method, "HEAD") == 0) return true;
    return call->operation->answer == cn_put_object && call->grant.writable && cn_key_is_marker(call->object.key) &&
           call->incoming->content_length == 0;
}

cenote_status cn_authorize(cn_gateway_call *call, cenote_error *err) {
    static const cn_operation folder_above = {.answer = pretend_folder};
    const cn_gateway_grant *grant = &call->grant;
    cn_object_name object = call->object;
    if (call->is_root) return CENOTE_OK;
    switch (call->operation->needs) {
    case CN_NEEDS_ROOT: return refuse(grant, err);
    case CN_NEEDS_BUCKET: return covers_bucket(grant, object.bucket) ? CENOTE_OK : refuse(grant, err);
    case CN_NEEDS_PREFIX: object.key = cn_asked_text(call, "prefix"); return cn_grant_check(call, object, false, err);
    case CN_NEEDS_READ:
    case CN_NEEDS_WRITE: break;
    }
    if (!asks_for_folder_above(call))
        return cn_grant_check(call, object, call->operation->needs == CN_NEEDS_WRITE, err);
    call->operation = &folder_above;
    return CENOTE_OK;
}
