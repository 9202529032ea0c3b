/* reads.c: GetObject and HeadObject. An object is replaced by renaming, so an open file is one whole version. */
#include "server/gateway/operations/routes.h"

#include "net/dates.h"
#include "server/gateway/operations/conditions.h"
#include "server/gateway/operations/metadata.h"

/* Up to this size, sending the head and the body in one call beats sendfile. */
enum { SMALL_READ_BYTES = 32 << 10 };

/* Unless it is told to follow the standard, OSS answers a range that does not fit with the whole object. */
static cenote_status choose_span(cn_gateway_call *call, uint64_t object_size, cn_span *out, cenote_error *err) {
    *out = cn_span_of(cn_asked_header(call, "Range"), object_size);
    if (call->is_oss && out->fit != CN_RANGE_EXACT && !cn_asked_own_header(call, "range-behavior"))
        *out = cn_span_of(NULL, object_size);
    if (out->fit == CN_RANGE_NONE) return CENOTE_OK;
    if (out->fit == CN_RANGE_OUTSIDE)
        return cn_refuse(err, 416, "InvalidRange", "the range lies outside the object's %" PRIu64 " bytes",
                         object_size);
    const char *text;
    CN_SET(text,
           cn_arena_printf(call->arena, "bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64, out->offset,
                           out->offset + out->size - 1, object_size),
           err);
    call->incoming->reply.status = 206;
    return cn_reply_header(call->incoming, "Content-Range", text, err);
}

static cenote_status describe_object(cn_gateway_call *call, const cn_record *record, bool is_whole, cenote_error *err) {
    CN_TRY(cn_answer_identity(call, record, is_whole, err));
    CN_TRY(cn_reply_header(call->incoming, "Last-Modified", cn_wire_date(record->modified_ms, CN_DATE_HTTP).text, err));
    CN_TRY(cn_reply_header(call->incoming, "Accept-Ranges", "bytes", err));
    if (call->is_oss)
        CN_TRY(cn_answer_own_header(call, "object-type", record->part_count ? "Multipart" : "Normal", err));
    return cn_metadata_answer(call, record, err);
}

cenote_status cn_get_object(cn_gateway_call *call, cenote_error *err) {
    cn_outgoing *reply = &call->incoming->reply;
    cn_record *record = &call->record;
    CN_AUTO(cn_descriptor) file = {0};
    CN_TRY(cn_tree_open_object(&call->gateway->volume, call->object, record, &file, err));
    cn_read_verdict verdict = cn_read_judge(call, false, record);
    if (verdict == CN_READ_FAILS) return cn_refuse(err, 412, "PreconditionFailed", "the object has changed");
    if (verdict == CN_READ_NOT_MODIFIED) {
        reply->status = 304;
        return cn_answer_identity(call, record, false, err);
    }
    cn_span span;
    CN_TRY(choose_span(call, record->size_bytes, &span, err));
    CN_TRY(describe_object(call, record, span.fit == CN_RANGE_NONE, err));
    if (span.size == 0) return CENOTE_OK;
    if (span.size <= SMALL_READ_BYTES && strcmp(call->incoming->request.method, "GET") == 0)
        return cn_disk_read(file.number, span.offset, span.size, "the object", &reply->body, err);
    reply->file = CN_MOVE(file).number;
    reply->file_offset = span.offset;
    reply->file_size = span.size;
    return CENOTE_OK;
}
