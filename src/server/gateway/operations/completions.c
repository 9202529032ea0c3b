/* completions.c: CompleteMultipartUpload. A condition given at the upload's start holds until here, beside the
 * completion's own. An upload whose completion fails stays, to be completed again or aborted. */
#include "server/gateway/operations/routes.h"

#include "net/xml.h"
#include "server/gateway/body/crc.h"
#include "server/gateway/disk/assembly.h"
#include "server/gateway/operations/writes.h"

enum { MIN_S3_PART_BYTES = 5 << 20, MIN_OSS_PART_BYTES = 100 << 10 };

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
static cenote_status open_listed_part(cn_gateway_call *call, const cn_xml *item, cn_stored_part *out,
                                      cenote_error *err) {
    int64_t number;
    CN_TRY(cn_part_number_read(cn_xml_text(item, "PartNumber", ""), &number, err));
    if (number <= call->part_number)
        return cn_refuse(err, 400, "InvalidPartOrder", "list the parts in ascending order");
    call->part_number = number;
    CN_TRY(cn_multipart_read_part(&call->upload, number, out, err));
    const char *etag = cn_xml_text(item, "ETag", "");
    if (!strpbrk(etag, "*,") && cn_record_matches(&out->record, etag)) return CENOTE_OK;
    return cn_refuse(err, 400, "InvalidPart", "part %" PRId64 " is missing, or has another ETag", number);
}

typedef struct {
    uint64_t stride, size_bytes;
    bool strays; /* some part does not end up in its own slot */
} layout;

static void lay_out(layout *self, int64_t number, const cn_stored_part *part) {
    self->strays |= self->size_bytes != (uint64_t)(number - 1) * self->stride || part->record.size_bytes > self->stride;
    self->size_bytes += part->record.size_bytes;
}

static cenote_status check_parts(cn_gateway_call *call, const cn_xml *first, layout *found, cenote_error *err) {
    uint64_t least_bytes = call->is_oss ? MIN_OSS_PART_BYTES : MIN_S3_PART_BYTES;
    int64_t too_small = 0;
    for (const cn_xml *item = first; item; item = cn_xml_next(item)) {
        CN_AUTO(cn_stored_part) part = {0};
        CN_TRY(open_listed_part(call, item, &part, err));
        lay_out(found, call->part_number, &part);
        if (!too_small && part.record.size_bytes < least_bytes && cn_xml_next(item)) too_small = call->part_number;
    }
    if (!too_small) return CENOTE_OK;
    return cn_refuse(err, 400, "EntityTooSmall", "part %" PRId64 " is not the last, so it needs %" PRIu64 " bytes",
                     too_small, least_bytes);
}

/* A part that has been replaced since the check has the same ETag, and so the same size. */
static cenote_status append_part(cn_object_draft *draft, const cn_stored_part *part, cenote_error *err) {
    if (draft->is_assembly && part->is_in_assembly) return cn_object_draft_skip(draft, part->record.size_bytes, err);
    return cn_object_draft_copy(draft, part->file.number, part->offset, part->record.size_bytes, err);
}

static cenote_status join_parts(cn_gateway_call *call, const cn_xml *first, cenote_error *err) {
    cn_record *whole = &call->record;
    cn_digester of_digests;
    cn_digester_init(&of_digests, CN_MD5);
    whole->has_crc64 = true;
    call->part_number = 0;
    for (const cn_xml *item = first; item; item = cn_xml_next(item)) {
        CN_AUTO(cn_stored_part) stored = {0};
        CN_TRY(open_listed_part(call, item, &stored, err));
        CN_TRY(append_part(&call->draft, &stored, err));
        const cn_record *part = &stored.record;
        cn_digester_add(&of_digests, (cn_bytes){part->md5, CN_MD5_BYTES});
        whole->has_crc64 &= part->has_crc64;
        if (whole->has_crc64) whole->crc64 = cn_crc_join(CN_CRC64_XZ, whole->crc64, part->crc64, part->size_bytes);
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
    cn_volume *volume = &call->gateway->volume;
    layout parts = {.stride = cn_assembly_stride(call->upload.folder.number)};
    CN_TRY(check_parts(call, first, &parts, err));
    CN_AUTO(cn_descriptor) shared = {0};
    if (parts.strays || !cn_assembly_take(volume, call->upload.folder.number, parts.size_bytes, &call->draft)) {
        shared = cn_assembly_share(call->upload.folder.number);
        CN_TRY(cn_object_draft_open(volume, &call->draft, err));
    }
    CN_TRY(join_parts(call, first, err));
    CN_TRY(cn_write_commit(call, err));
    cn_multipart_remove(volume, call->upload.id);
    cn_answer_open(call, "CompleteMultipartUploadResult");
    cn_answer_text(call, "Location", call->incoming->raw_path);
    cn_answer_object_name(call);
    cn_answer_etag(call, &call->record);
    return cn_answer_close(call, "CompleteMultipartUploadResult", err);
}
