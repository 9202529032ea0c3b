/* writes.c: opening and committing a write, and PutObject. */
#include "server/gateway/operations/writes.h"

#include "server/gateway/access/grant.h"
#include "server/gateway/operations/conditions.h"
#include "server/gateway/operations/metadata.h"
#include "server/gateway/operations/routes.h"

cenote_status cn_write_open(cn_gateway_call *call, cenote_error *err) {
    CN_TRY(cn_expectation_read(call, &call->expected, err));
    call->expected.absent |= call->gateway->options.protect_snapshots && cn_key_is_snapshot(call->object.key);
    return cn_change_check(&call->gateway->volume, call->object, &call->expected, CN_AT_OPEN, err);
}

cenote_status cn_write_commit(cn_gateway_call *call, cenote_error *err) {
    CN_TRY(cn_grant_confirm(call, err));
    CN_TRY(cn_change_commit(&call->gateway->volume, call->object, call->expected, &call->draft, &call->record, err));
    return cn_answer_identity(call, &call->record, true, err);
}

cenote_status cn_write_part(cn_gateway_call *call, cenote_error *err) {
    CN_TRY(cn_grant_confirm(call, err));
    CN_TRY(cn_multipart_put_part(&call->upload, call->part_number, &call->draft, &call->record, err));
    return cn_answer_identity(call, &call->record, true, err);
}

cenote_status cn_write_take_body(cn_gateway_call *call, cenote_error *err) {
    const cn_payload *payload = &call->payload;
    memcpy(call->record.md5, payload->md5.data, CN_MD5_BYTES);
    call->record.has_crc64 = payload->options.wants_crc64;
    call->record.crc64 = payload->crc64;
    if (!payload->checksum_name) return CENOTE_OK;
    return cn_reply_header(call->incoming, payload->checksum_name, payload->checksum_value.text, err);
}

cenote_status cn_open_object(cn_gateway_call *call, cenote_error *err) {
    CN_TRY(cn_metadata_read(call, &call->record, err));
    CN_TRY(cn_write_open(call, err));
    return cn_object_draft_open(&call->gateway->volume, &call->draft, err);
}

cenote_status cn_put_object(cn_gateway_call *call, cenote_error *err) {
    CN_TRY(cn_write_take_body(call, err));
    return cn_write_commit(call, err);
}
