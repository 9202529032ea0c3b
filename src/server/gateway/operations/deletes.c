/* deletes.c: DeleteObject and DeleteObjects. */
#include "server/gateway/operations/routes.h"

#include "net/xml.h"
#include "server/gateway/access/grant.h"
#include "server/gateway/operations/conditions.h"

#include <strings.h>

/* The folders above a grant's prefix are not the caller's to remove. */
static cn_deletion deletion_for(const cn_gateway_call *call) {
    return (cn_deletion){.least_folder_bytes = call->is_root ? 0 : strlen(call->grant.prefix)};
}

cenote_status cn_delete_object(cn_gateway_call *call, cenote_error *err) {
    CN_AUTO(cn_deletion) deletion = deletion_for(call);
    CN_TRY(cn_expectation_read(call, &call->expected, err));
    CN_TRY(cn_deletion_add(&deletion, &call->gateway->volume, call->object, call->expected, err));
    call->incoming->reply.status = 204;
    return cn_deletion_finish(&deletion, err);
}

static cenote_status read_batch(cn_gateway_call *call, const cn_xml **out, cenote_error *err) {
    cenote_status status = cn_xml_parse(cn_buffer_bytes(&call->incoming->body), call->arena, out, err);
    if (status != CENOTE_CORRUPT) CN_TRY(status);
    size_t count = 0;
    bool is_whole = status == CENOTE_OK && strcmp((*out)->name, "Delete") == 0;
    for (const cn_xml *item = is_whole ? cn_xml_child(*out, "Object") : NULL; item; item = cn_xml_next(item), count++)
        is_whole &= cn_xml_child(item, "Key") != NULL;
    if (is_whole && count > 0 && count <= CN_MAX_PAGE_ENTRIES) return CENOTE_OK;
    return cn_refuse(err, 400, "MalformedXML", "expected a Delete of 1 to %d objects, each with a Key",
                     CN_MAX_PAGE_ENTRIES);
}

static cenote_status delete_item(cn_gateway_call *call, cn_deletion *deletion, const cn_xml *item, cenote_error *err) {
    cn_object_name object = {call->object.bucket, cn_xml_text(item, "Key", "")};
    CN_TRY(cn_key_check(object.key, err));
    CN_TRY(cn_grant_check(call, object, true, err));
    if (strcmp(cn_xml_text(item, "VersionId", "null"), "null") != 0)
        return cn_refuse(err, 404, "NoSuchVersion", "this gateway keeps no versions");
    cn_expectation expected = {.etags = cn_xml_text(item, "ETag", NULL)};
    return cn_deletion_add(deletion, &call->gateway->volume, object, expected, err);
}

/* OSS has no way to report the failure of one key, so its clients would take a refused batch for a done one. */
static cenote_status check_whole_batch(cn_gateway_call *call, const cn_xml *batch, cenote_error *err) {
    for (const cn_xml *item = cn_xml_child(batch, "Object"); item; item = cn_xml_next(item)) {
        cn_object_name object = {call->object.bucket, cn_xml_text(item, "Key", "")};
        CN_TRY(cn_key_check(object.key, err));
        CN_TRY(cn_grant_check(call, object, true, err));
    }
    return CENOTE_OK;
}

cenote_status cn_delete_objects(cn_gateway_call *call, cenote_error *err) {
    const cn_xml *batch = NULL;
    CN_TRY(cn_head_bucket(call, err));
    CN_TRY(read_batch(call, &batch, err));
    if (call->is_oss) CN_TRY(check_whole_batch(call, batch, err));
    bool is_quiet = strcasecmp(cn_xml_text(batch, "Quiet", ""), "true") == 0;
    CN_AUTO(cn_deletion) deletion = deletion_for(call);
    cn_answer_open(call, "DeleteResult");
    cn_answer_encoding(call);
    for (const cn_xml *item = cn_xml_child(batch, "Object"); item; item = cn_xml_next(item)) {
        cenote_error failure;
        bool is_deleted = delete_item(call, &deletion, item, &failure) == CENOTE_OK;
        /* A fault of the disk may be a failed sync, which puts earlier keys in doubt too. */
        if (!is_deleted && (call->is_oss || failure.code == CENOTE_IO)) return cn_error_forward(&failure, err);
        if (is_deleted && is_quiet) continue;
        cn_answer_markup(call, is_deleted ? "<Deleted>" : "<Error>");
        cn_answer_key(call, "Key", cn_xml_text(item, "Key", ""));
        if (!is_deleted) cn_answer_failure(call, &failure);
        cn_answer_markup(call, is_deleted ? "</Deleted>" : "</Error>");
    }
    CN_TRY(cn_deletion_finish(&deletion, err));
    return cn_answer_close(call, "DeleteResult", err);
}
