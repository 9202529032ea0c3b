/* reply.c: decides what a store's reply means.
 * I1. Only "no such key" is CENOTE_NOT_FOUND. A missing bucket, a refusal or a stranger's 404 must not pass for an
 *     absent file, since callers act on absence.
 * I2. A server's words reach a message without control characters, and not at all if they quote a secret. */
#include "store/object/call.h"

#include "net/canonical.h"
#include "net/encoding.h"

static const cn_xml *parse_or_null(cn_call *call, cn_bytes document) {
    const cn_xml *root;
    return document.size && cn_xml_parse(document, &call->reply.arena, &root, NULL) == CENOTE_OK ? root : NULL;
}

static const cn_xml *error_document(cn_call *call) {
    if (call->reply.body.size) return parse_or_null(call, cn_buffer_bytes(&call->reply.body));
    const char *encoded = cn_pairs_find(&call->reply.headers, "x-oss-err");
    CN_AUTO(cn_buffer) decoded = {0};
    if (!encoded || !cn_base64_decode(cn_bytes_of(encoded), &decoded)) return NULL;
    return parse_or_null(call, cn_buffer_bytes(&decoded));
}

static cenote_status status_of(const cn_call *call) {
    switch (call->reply.status) {
    case 401:
    case 403: return CENOTE_DENIED;
    case 404:
        if (strcmp(call->code, "NoSuchBucket") == 0) return CENOTE_INVALID;
        if (call->key[0] && (strcmp(call->code, "NoSuchKey") == 0 || (!call->code[0] && !call->reply.body.size)))
            return CENOTE_NOT_FOUND;
        return CENOTE_IO;
    case 416: return CENOTE_CORRUPT;
    case 501: return CENOTE_UNSUPPORTED;
    default: return cn_name_is_listed(call->code, "ExpiredToken;InvalidToken") ? CENOTE_DENIED : CENOTE_IO;
    }
}

static void append_remark(cn_buffer *out, const char *before, const char *text, const cn_access_key *key) {
    enum { MAX_SIZE = 160 };
    if (!text || !text[0] || (key->secret && strstr(text, key->secret)) || (key->token && strstr(text, key->token)))
        return;
    cn_buffer_append_text(out, before);
    for (size_t i = 0; text[i] && (i < MAX_SIZE || (text[i] & 0xc0) == 0x80); i++)
        cn_buffer_append_byte(out, (uint8_t)text[i] < ' ' ? ' ' : (uint8_t)text[i]);
}

static cenote_status fail_with_reply(const cn_call *call, const cn_xml *document, const cn_access_key *key,
                                     cenote_error *err) {
    const cn_pairs *headers = &call->reply.headers;
    const char *request_id = cn_pairs_find(headers, call->bucket->store->dialect->request_id_header);
    const char *region = cn_pairs_find(headers, "x-amz-bucket-region");
    cenote_status status = status_of(call);
    CN_AUTO(cn_buffer) remarks = {0};
    append_remark(&remarks, " ", call->code, key);
    append_remark(&remarks, ": ", cn_xml_text(document, "Message", NULL), key);
    append_remark(&remarks, "; request id ", cn_xml_text(document, "RequestId", request_id), key);
    if (region && call->bucket->region && strcmp(region, call->bucket->region) != 0)
        append_remark(&remarks, "; the bucket needs s3.region=", region, key);
    if (status == CENOTE_NOT_FOUND)
        cn_error_set(err, status, "%s does not exist", call->path);
    else
        cn_error_set(err, status, "cannot %s %.200s: HTTP %d%s", call->method, call->path, call->reply.status,
                     cn_buffer_text(&remarks));
    if (err) err->http_status = call->reply.status;
    return status;
}

cenote_status cn_call_judge_reply(cn_call *call, const cn_access_key *key, cenote_error *err) {
    static const char transient_codes[] = "SlowDown;RequestTimeout;InternalError;OperationAborted;"
                                          "ConditionalRequestConflict;ServiceUnavailable;IncompleteBody";
    int status = call->reply.status;
    bool says_done = status >= 200 && status < 300;
    if (says_done && !call->reply_root) return CENOTE_OK;
    const cn_xml *document = error_document(call);
    if (says_done && document && strcmp(document->name, call->reply_root) == 0) {
        call->xml = document;
        return CENOTE_OK;
    }
    const char *header_code = cn_pairs_find(&call->reply.headers, "x-minio-error-code");
    call->code = cn_xml_text(document, "Code", header_code ? header_code : "");
    /* A long operation sends its 200 first, so what follows may be an error, or be cut short. */
    bool is_broken = says_done && !call->code[0];
    bool is_server_fault = (status >= 500 && status != 501) || status == 499;
    call->is_transient = is_broken || is_server_fault || status == 408 || status == 429 ||
                         cn_name_is_listed(call->code, transient_codes);
    call->uncertain |= says_done || (is_server_fault && strcmp(call->code, "SlowDown") != 0);
    if (is_broken)
        return cn_fail(err, CENOTE_CORRUPT, "cannot %s %.200s: the reply is not a %s", call->method, call->path,
                       call->reply_root);
    return fail_with_reply(call, document, key, err);
}
