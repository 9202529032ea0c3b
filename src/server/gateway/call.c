/* call.c: reads a request's headers and parameters, and writes the parts of replies. */
#include "server/gateway/call.h"

#include "base/options.h"
#include "base/utf8.h"
#include "net/dates.h"
#include "net/encoding.h"
#include "net/xml.h"

#include <stdio.h>

typedef struct {
    char text[64];
} short_text;

static short_text own_name(const cn_gateway_call *call, const char *name) {
    short_text out;
    (void)snprintf(out.text, sizeof out.text, "%s%s", cn_own_prefix(call), name);
    return out;
}

static short_text decimal(uint64_t number) {
    short_text out;
    (void)snprintf(out.text, sizeof out.text, "%" PRIu64, number);
    return out;
}

const char *cn_asked_own_header(const cn_gateway_call *call, const char *name) {
    return cn_asked_header(call, own_name(call, name).text);
}

const char *cn_asked_text(const cn_gateway_call *call, const char *name) {
    const char *value = cn_asked_parameter(call, name);
    return value ? value : "";
}

cenote_status cn_asked_count(const cn_gateway_call *call, const char *name, int64_t limit, int64_t *out,
                             cenote_error *err) {
    const char *text = cn_asked_text(call, name);
    int64_t count;
    if (!text[0]) return CENOTE_OK;
    if (!cn_parse_int(text, &count) || count < 0)
        return cn_refuse(err, 400, "InvalidArgument", "%s must be a whole number, and not negative", name);
    *out = CN_MIN(count, limit);
    return CENOTE_OK;
}

cenote_status cn_answer_own_header(cn_gateway_call *call, const char *name, const char *value, cenote_error *err) {
    return cn_reply_header(call->incoming, own_name(call, name).text, value, err);
}

cenote_status cn_answer_identity(cn_gateway_call *call, const cn_record *record, bool is_whole, cenote_error *err) {
    CN_TRY(cn_reply_header(call->incoming, "ETag", cn_record_etag(record, call->is_oss).text, err));
    CN_TRY(cn_reply_header(call->incoming, "x-cenote-generation", decimal((uint64_t)record->generation).text, err));
    if (!call->is_oss || !is_whole || !record->has_crc64) return CENOTE_OK;
    return cn_answer_own_header(call, "hash-crc64ecma", decimal(record->crc64).text, err);
}

static cn_buffer *body_of(cn_gateway_call *call) { return &call->incoming->reply.body; }

/* OSS's clients look elements up without a namespace, and so do S3's in an error. */
void cn_answer_open(cn_gateway_call *call, const char *root) {
    bool is_bare = call->is_oss || strcmp(root, "Error") == 0;
    cn_buffer_printf(body_of(call), "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<%s%s>", root,
                     is_bare ? "" : " xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\"");
}

cenote_status cn_answer_close(cn_gateway_call *call, const char *root, cenote_error *err) {
    cn_buffer_printf(body_of(call), "</%s>", root);
    return cn_reply_header(call->incoming, "Content-Type", "application/xml", err);
}

void cn_answer_markup(cn_gateway_call *call, const char *markup) { cn_buffer_append_text(body_of(call), markup); }

void cn_answer_text(cn_gateway_call *call, const char *name, const char *text) {
    cn_xml_append(body_of(call), name, text);
}

void cn_answer_number(cn_gateway_call *call, const char *name, int64_t number) {
    cn_buffer_printf(body_of(call), "<%s>%" PRId64 "</%s>", name, number, name);
}

void cn_answer_flag(cn_gateway_call *call, const char *name, bool flag) {
    cn_answer_text(call, name, flag ? "true" : "false");
}

/* OSS's clients accept only whole seconds. */
void cn_answer_time(cn_gateway_call *call, const char *name, int64_t time_ms) {
    cn_answer_text(call, name, cn_wire_date(call->is_oss ? time_ms / 1000 * 1000 : time_ms, CN_DATE_ISO).text);
}

void cn_answer_etag(cn_gateway_call *call, const cn_record *record) {
    cn_answer_text(call, "ETag", cn_record_etag(record, call->is_oss).text);
}

void cn_answer_owner(cn_gateway_call *call, const char *name) {
    cn_buffer_printf(body_of(call), "<%s><ID>cenote</ID><DisplayName>cenote</DisplayName></%s>", name, name);
}

static bool encodes_keys(const cn_gateway_call *call) {
    const char *in_header = cn_asked_header(call, "Encoding-type"); /* where OSS's batch delete may put it */
    return strcmp(in_header ? in_header : cn_asked_text(call, "encoding-type"), "url") == 0;
}

void cn_answer_key(cn_gateway_call *call, const char *name, const char *key) {
    if (!encodes_keys(call)) {
        cn_answer_text(call, name, key);
        return;
    }
    cn_buffer_printf(body_of(call), "<%s>", name);
    cn_url_encode(body_of(call), key, CN_URL_PATH);
    cn_buffer_printf(body_of(call), "</%s>", name);
}

void cn_answer_encoding(cn_gateway_call *call) {
    if (encodes_keys(call)) cn_answer_text(call, "EncodingType", "url");
}

void cn_answer_object_name(cn_gateway_call *call) {
    cn_answer_text(call, "Bucket", call->object.bucket);
    cn_answer_key(call, "Key", call->object.key);
    cn_answer_encoding(call);
}

void cn_answer_failure(cn_gateway_call *call, const cenote_error *failure) {
    const char *code = failure->resource_type[0] ? failure->resource_type : "InternalError";
    cn_answer_text(call, "Code", call->is_oss && failure->code == CENOTE_CONFLICT ? "FileAlreadyExists" : code);
    /* A message may quote the request, whose bytes need not be fit for XML. */
    char message[sizeof failure->message];
    memcpy(message, failure->message, sizeof message);
    for (char *rest = message; *(rest += cn_utf8_valid_size(cn_bytes_of(rest)));) *rest = '?';
    for (char *byte = message; *byte; byte++)
        if ((uint8_t)*byte < ' ') *byte = '?';
    cn_answer_text(call, "Message", message);
}
