/* multipart.c: the life of a multipart upload. A condition given at its start holds until its completion, beside the
 * completion's own. An upload whose completion fails stays, to be completed again or aborted. */
#include "server/gateway/operations/routes.h"

#include "base/options.h"
#include "net/xml.h"
#include "server/gateway/body/crc.h"
#include "server/gateway/operations/metadata.h"
#include "server/gateway/operations/writes.h"

enum { MIN_S3_PART_BYTES = 5 << 20, MIN_OSS_PART_BYTES = 100 << 10 };

static void write_name(cn_gateway_call *call) {
    cn_answer_text(call, "Bucket", call->object.bucket);
    cn_answer_key(call, "Key", call->object.key);
    cn_answer_encoding(call);
}

cenote_status cn_create_upload(cn_gateway_call *call, cenote_error *err) {
    CN_TRY(cn_metadata_read(call, &call->record, err));
    CN_TRY(cn_write_open(call, err));
    cn_bytes headers = {(const uint8_t *)call->record.headers, call->record.headers_size};
    call->upload = (cn_multipart){.object = call->object, .expected = call->expected, .headers = headers};
    CN_TRY(cn_multipart_create(&call->gateway->volume, &call->upload, err));
    cn_answer_open(call, "InitiateMultipartUploadResult");
    write_name(call);
    cn_answer_text(call, "UploadId", call->upload.id);
    return cn_answer_close(call, "InitiateMultipartUploadResult", err);
}

cenote_status cn_find_upload(cn_gateway_call *call, cenote_error *err) {
    return cn_multipart_open(&call->gateway->volume, cn_asked_text(call, "uploadId"), call->object, call->arena,
                             &call->upload, err);
}

cenote_status cn_abort_upload(cn_gateway_call *call, cenote_error *err) {
    (void)err;
    cn_multipart_remove(&call->gateway->volume, call->upload.id);
    call->incoming->reply.status = 204;
    return CENOTE_OK;
}

static cenote_status read_part_number(const char *text, int64_t *out, cenote_error *err) {
    if (cn_parse_int(text, out) && *out >= 1 && *out <= CN_MAX_PARTS) return CENOTE_OK;
    return cn_refuse(err, 400, "InvalidArgument", "a part's number must be from 1 to %d", CN_MAX_PARTS);
}

cenote_status cn_open_part(cn_gateway_call *call, cenote_error *err) {
    CN_TRY(read_part_number(cn_asked_text(call, "partNumber"), &call->part_number, err));
    CN_TRY(cn_find_upload(call, err));
    return cn_object_draft_open(&call->gateway->volume, &call->draft, err);
}

cenote_status cn_put_part(cn_gateway_call *call, cenote_error *err) {
    CN_TRY(cn_write_take_body(call, err));
    return cn_write_part(call, err);
}

cenote_status cn_open_completion(cn_gateway_call *call, cenote_error *err) {
    CN_TRY(cn_write_open(call, err));
    CN_TRY(cn_find_upload(call, err));
    cn_expectation first = call->upload.expected;
    CN_TRY(cn_change_check(&call->gateway->volume, call->object, &first, CN_AT_COMMIT, err));
    call->expected.absent |= first.absent;
    if (!call->expected.generation) call->expected.generation = first.generation;
    return CENOTE_OK;
}

/* Opens the stored part that an element of the list names. */
static cenote_status open_listed_part(cn_gateway_call *call, const cn_xml *item, cn_record *part, cn_descriptor *file,
                                      cenote_error *err) {
    int64_t number;
    CN_TRY(read_part_number(cn_xml_text(item, "PartNumber", ""), &number, err));
    if (number <= call->part_number)
        return cn_refuse(err, 400, "InvalidPartOrder", "list the parts in ascending order");
    call->part_number = number;
    CN_TRY(cn_multipart_read_part(&call->upload, number, part, file, err));
    if (cn_record_matches(part, cn_xml_text(item, "ETag", ""))) return CENOTE_OK;
    return cn_refuse(err, 400, "InvalidPart", "part %" PRId64 " is missing, or has another ETag", number);
}

static cenote_status check_parts(cn_gateway_call *call, const cn_xml *first, cenote_error *err) {
    uint64_t least_bytes = call->is_oss ? MIN_OSS_PART_BYTES : MIN_S3_PART_BYTES;
    int64_t too_small = 0;
    cn_record part;
    for (const cn_xml *item = first; item; item = cn_xml_next(item)) {
        CN_TRY(open_listed_part(call, item, &part, NULL, err));
        if (!too_small && part.size_bytes < least_bytes && cn_xml_next(item)) too_small = call->part_number;
    }
    if (!too_small) return CENOTE_OK;
    return cn_refuse(err, 400, "EntityTooSmall", "part %" PRId64 " is not the last, so it needs %" PRIu64 " bytes",
                     too_small, least_bytes);
}

static cenote_status join_parts(cn_gateway_call *call, const cn_xml *first, cenote_error *err) {
    cn_record *whole = &call->record, part;
    cn_digester of_digests;
    cn_digester_init(&of_digests, CN_MD5);
    whole->has_crc64 = true;
    call->part_number = 0;
    for (const cn_xml *item = first; item; item = cn_xml_next(item)) {
        CN_AUTO(cn_descriptor) file = {0};
        CN_TRY(open_listed_part(call, item, &part, &file, err));
        CN_TRY(cn_object_draft_copy(&call->draft, file.number, 0, part.size_bytes, err));
        cn_digester_add(&of_digests, (cn_bytes){part.md5, CN_MD5_BYTES});
        whole->has_crc64 &= part.has_crc64;
        if (whole->has_crc64) whole->crc64 = cn_crc_join(CN_CRC64_XZ, whole->crc64, part.crc64, part.size_bytes);
        whole->part_count++;
    }
    memcpy(whole->md5, cn_digester_finish(&of_digests).data, CN_MD5_BYTES);
    whole->headers_size = call->upload.headers.size;
    memcpy(whole->headers, call->upload.headers.data, whole->headers_size);
    return CENOTE_OK;
}

cenote_status cn_complete_upload(cn_gateway_call *call, cenote_error *err) {
    const cn_xml *list = NULL;
    cenote_status status = cn_xml_parse(cn_buffer_bytes(&call->incoming->body), call->arena, &list, err);
    if (status != CENOTE_CORRUPT) CN_TRY(status);
    const cn_xml *first = cn_xml_child(list, "Part");
    if (!first) return cn_refuse(err, 400, "MalformedXML", "expected a CompleteMultipartUpload with at least one Part");
    CN_TRY(check_parts(call, first, err));
    CN_TRY(cn_object_draft_open(&call->gateway->volume, &call->draft, err));
    CN_TRY(join_parts(call, first, err));
    CN_TRY(cn_write_commit(call, err));
    cn_multipart_remove(&call->gateway->volume, call->upload.id);
    cn_answer_open(call, "CompleteMultipartUploadResult");
    cn_answer_text(call, "Location", call->incoming->raw_path);
    write_name(call);
    cn_answer_etag(call, &call->record);
    return cn_answer_close(call, "CompleteMultipartUploadResult", err);
}
