/* multipart.c: starting a multipart upload, taking its parts, and aborting it. */
#include "server/gateway/operations/routes.h"

#include "base/options.h"
#include "server/gateway/operations/metadata.h"
#include "server/gateway/operations/writes.h"

cenote_status cn_create_upload(cn_gateway_call *call, cenote_error *err) {
    CN_TRY(cn_metadata_read(call, &call->record, err));
    CN_TRY(cn_write_open(call, err));
    cn_bytes headers = {(const uint8_t *)call->record.headers, call->record.headers_size};
    call->upload = (cn_multipart){.object = call->object, .expected = call->expected, .headers = headers};
    CN_TRY(cn_multipart_create(&call->gateway->volume, &call->upload, err));
    cn_answer_open(call, "InitiateMultipartUploadResult");
    cn_answer_object_name(call);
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

cenote_status cn_find_part(cn_gateway_call *call, cenote_error *err) {
    CN_TRY(cn_part_number_read(cn_asked_text(call, "partNumber"), &call->part_number, err));
    return cn_find_upload(call, err);
}

cenote_status cn_open_part(cn_gateway_call *call, cenote_error *err) {
    CN_TRY(cn_find_part(call, err));
    const char *decoded = cn_asked_header(call, "x-amz-decoded-content-length");
    int64_t size = call->incoming->content_length;
    if (call->payload.is_chunked && !(decoded && cn_parse_int(decoded, &size))) size = 0;
    return cn_multipart_open_part(&call->gateway->volume, &call->upload, call->part_number, (uint64_t)CN_MAX(size, 0),
                                  &call->draft, err);
}

cenote_status cn_put_part(cn_gateway_call *call, cenote_error *err) {
    CN_TRY(cn_write_take_body(call, err));
    return cn_write_part(call, err);
}
