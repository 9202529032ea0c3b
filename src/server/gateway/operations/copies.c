/* copies.c: CopyObject and UploadPartCopy. */
#include "server/gateway/operations/routes.h"

#include "net/encoding.h"
#include "server/gateway/access/grant.h"
#include "server/gateway/body/crc.h"
#include "server/gateway/operations/conditions.h"
#include "server/gateway/operations/metadata.h"
#include "server/gateway/operations/writes.h"

#include <strings.h>

enum { PIECE_BYTES = 256 << 10 };

/* The header is "[/]BUCKET/KEY[?versionId=null]", percent-encoded. */
static cenote_status read_source_name(cn_gateway_call *call, cn_object_name *out, cenote_error *err) {
    const char *header = cn_asked_own_header(call, "copy-source");
    size_t size = strcspn(header, "?");
    CN_AUTO(cn_buffer) decoded = {0};
    bool is_readable = cn_url_decode((cn_bytes){(const uint8_t *)header, size}, CN_URL_PATH, &decoded) &&
                       (!header[size] || strcmp(header + size, "?versionId=null") == 0);
    CN_TRY(cn_buffer_check(&decoded, err));
    char *name;
    CN_SET(name, cn_arena_text(call->arena, cn_buffer_text(&decoded)), err);
    name += name[0] == '/';
    char *slash = strchr(name, '/');
    if (!is_readable || !slash)
        return cn_refuse(err, 400, "InvalidArgument", "the source of a copy must be BUCKET/KEY, with no version");
    *slash = '\0';
    *out = (cn_object_name){name, slash + 1};
    CN_TRY(cn_bucket_name_check(out->bucket, err));
    return cn_key_check(out->key, err);
}

static cenote_status open_source(cn_gateway_call *call, cn_record *record, cn_descriptor *file, cenote_error *err) {
    cn_object_name source;
    CN_TRY(read_source_name(call, &source, err));
    CN_TRY(cn_grant_check(call, source, false, err));
    CN_TRY(cn_tree_open_object(&call->gateway->volume, source, record, file, err));
    if (cn_read_judge(call, true, record) == CN_READ_PASSES) return CENOTE_OK;
    return cn_refuse(err, 412, "PreconditionFailed", "the source of the copy does not meet its condition");
}

static cenote_status answer_copy(cn_gateway_call *call, const char *root, cenote_error *err) {
    cn_answer_open(call, root);
    cn_answer_time(call, "LastModified", call->record.modified_ms);
    cn_answer_etag(call, &call->record);
    return cn_answer_close(call, root, err);
}

cenote_status cn_copy_object(cn_gateway_call *call, cenote_error *err) {
    CN_AUTO(cn_descriptor) source = {0};
    CN_TRY(open_source(call, &call->record, &source, err));
    const char *directive = cn_asked_own_header(call, "metadata-directive");
    if (directive && strcasecmp(directive, "REPLACE") == 0) CN_TRY(cn_metadata_read(call, &call->record, err));
    CN_TRY(cn_write_open(call, err));
    CN_TRY(cn_object_draft_open(&call->gateway->volume, &call->draft, err));
    CN_TRY(cn_object_draft_copy(&call->draft, source.number, 0, call->record.size_bytes, err));
    CN_TRY(cn_write_commit(call, err));
    return answer_copy(call, "CopyObjectResult", err);
}

/* A part needs digests of its own, so its bytes pass through here. */
static cenote_status copy_span(cn_gateway_call *call, int source, cn_span span, cenote_error *err) {
    CN_AUTO(cn_buffer) piece = {0};
    cn_digester md5;
    cn_digester_init(&md5, CN_MD5);
    for (uint64_t done = 0; done < span.size; done += piece.size) {
        piece.size = 0;
        CN_TRY(
            cn_disk_read(source, span.offset + done, CN_MIN(span.size - done, PIECE_BYTES), "the source", &piece, err));
        cn_digester_add(&md5, cn_buffer_bytes(&piece));
        call->record.crc64 = cn_crc_extend(CN_CRC64_XZ, call->record.crc64, cn_buffer_bytes(&piece));
        CN_TRY(cn_object_draft_write(&call->draft, cn_buffer_bytes(&piece), err));
    }
    call->record.has_crc64 = true;
    memcpy(call->record.md5, cn_digester_finish(&md5).data, CN_MD5_BYTES);
    return CENOTE_OK;
}

cenote_status cn_copy_part(cn_gateway_call *call, cenote_error *err) {
    CN_AUTO(cn_descriptor) source = {0};
    cn_record record;
    CN_TRY(open_source(call, &record, &source, err));
    const char *range = cn_asked_own_header(call, "copy-source-range");
    cn_span span = cn_span_of(range, record.size_bytes);
    if (range && span.fit != CN_RANGE_EXACT)
        return cn_refuse(err, 400, "InvalidArgument", "the range does not lie within the source's %" PRIu64 " bytes",
                         record.size_bytes);
    CN_TRY(
        cn_multipart_open_part(&call->gateway->volume, &call->upload, call->part_number, span.size, &call->draft, err));
    CN_TRY(copy_span(call, source.number, span, err));
    CN_TRY(cn_write_part(call, err));
    return answer_copy(call, "CopyPartResult", err);
}
