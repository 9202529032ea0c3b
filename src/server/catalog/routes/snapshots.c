/* snapshots.c: commits, rollback, and the routes that show snapshots.
 * I1. A commit is answered with true only once its snapshot is durable, and with false only if it is not and cannot
 *     become so. Anything between is a 500, after which a client looks for its commit. */
#include "catalog/catalog.h"
#include "history/rollback.h"
#include "server/catalog/metrics.h"
#include "server/catalog/routes/handlers.h"
#include "server/catalog/totals.h"

#include <strings.h>

static cenote_status is_published(cn_serve_call *call, const cn_snapshot *snapshot, bool *out, cenote_error *err) {
    const cn_snapshot *stored;
    CN_TRY(cn_snapshot_find(&call->table.site, snapshot->id, call->arena, &stored, err));
    *out = cn_snapshot_same(stored, snapshot);
    return CENOTE_OK;
}

/* The caller holds the table's lock. CENOTE_CONFLICT: it lost the race. */
static cenote_status publish(cn_serve_call *call, const cn_snapshot *snapshot, const char *base_uuid,
                             cenote_error *err) {
    const cn_site *site = &call->table.site;
    cn_publication publication = {.snapshot = snapshot};
    bool has_schema, is_repeat = false, exclusive;
    CN_TRY(cn_snapshot_latest(site, call->arena, &publication.parent, err));
    const cn_snapshot *parent = publication.parent;
    int64_t latest_id = parent ? parent->id : 0;
    if (snapshot->id <= latest_id) CN_TRY(is_published(call, snapshot, &is_repeat, err));
    if (is_repeat) return CENOTE_OK;
    if (snapshot->id != latest_id + 1 ||
        (base_uuid && (!parent || !parent->uuid || strcmp(base_uuid, parent->uuid) != 0)))
        return CENOTE_CONFLICT;
    CN_TRY(cn_site_id_exists(site, "schema", snapshot->schema_id, &has_schema, err));
    if (!has_schema) return cn_fail(err, CENOTE_INVALID, "the table has no schema %" PRId64, snapshot->schema_id);
    CN_AUTO(cn_ledger_ref) ledger = NULL;
    CN_TRY(cn_store_ledger_open(site, NULL, &ledger, err));
    CN_TRY(call->table.lock.base.confirm(&call->table.lock.base, err));
    return ledger->publish(ledger, &publication, &exclusive, err);
}

cenote_status cn_serve_commit(cn_serve_call *call, cenote_error *err) {
    const char *table_id = NULL, *base_uuid = NULL;
    const cn_snapshot *snapshot;
    CN_TRY(cn_serve_text(call, "tableId", false, &table_id, err));
    CN_TRY(cn_serve_text(call, "baseSnapshotUuid", false, &base_uuid, err));
    if (table_id && strcmp(table_id, call->object.id) != 0)
        return cn_serve_fail_object(call, CENOTE_NOT_FOUND, &call->identifier, err);
    CN_TRY(
        cn_serve_read(cn_rest_snapshot_from_json(cn_serve_member(call, "snapshot"), call->arena, &snapshot, err), err));
    CN_AUTO(cn_state_hold) hold = NULL;
    CN_TRY(cn_state_hold_take(&call->table.lock, &hold, err));
    cenote_status status = publish(call, snapshot, base_uuid, err);
    if (status != CENOTE_CONFLICT) CN_TRY(status);
    cn_metrics_count_event(call->server->metrics, status == CENOTE_OK ? CN_EVENT_COMMIT : CN_EVENT_LOST_RACE);
    return cn_serve_reply(call, json_pack("{s:b}", "success", status == CENOTE_OK), err);
}

cenote_status cn_serve_rollback(cn_serve_call *call, cenote_error *err) {
    const json_t *instant = cn_serve_member(call, "instant");
    cn_rollback_request request = {.tag = json_string_value(json_object_get(instant, "tagName"))};
    cn_rollback_result result;
    if (!request.tag) CN_TRY(cn_serve_read(cn_meta_json_id(instant, "snapshotId", &request.snapshot_id, err), err));
    if (!request.tag && request.snapshot_id == 0) return cn_catalog_fail(err, CENOTE_NOT_FOUND, "snapshot", "0");
    CN_TRY(cn_serve_int(call, "fromSnapshot", false, &request.if_snapshot_id, err));
    return cn_history_rollback(&call->table.site, &call->table.lock.base, &request, call->arena, &result, err);
}

cenote_status cn_serve_latest_snapshot(cn_serve_call *call, cenote_error *err) {
    const cn_snapshot *latest;
    CN_TRY(cn_snapshot_latest(&call->table.site, call->arena, &latest, err));
    if (!latest) return cn_catalog_fail(err, CENOTE_NOT_FOUND, "snapshot", "LATEST");
    cn_file_totals totals = cn_totals_of(call->server->totals, &call->table.site, latest);
    return cn_serve_reply(
        call,
        json_pack("{s:{s:o,s:I,s:I,s:I,s:I}}", "snapshot", "snapshot", cn_rest_snapshot_to_json(latest), "recordCount",
                  (json_int_t)totals.rows, "fileSizeInBytes", (json_int_t)totals.size_bytes, "fileCount",
                  (json_int_t)totals.files, "lastFileCreationTime", (json_int_t)totals.last_creation_ms),
        err);
}

static cenote_status render_snapshot(cn_serve_call *call, const cn_page_entry *entry, json_t **out, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    const cn_snapshot *snapshot;
    CN_TRY(cn_snapshot_find(&call->table.site, *(const int64_t *)entry->item, &scratch, &snapshot, err));
    if (snapshot) CN_SET(*out, cn_rest_snapshot_to_json(snapshot), err);
    return CENOTE_OK;
}

cenote_status cn_serve_list_snapshots(cn_serve_call *call, cenote_error *err) {
    CN_AUTO(cn_page) page = {"snapshots", render_snapshot, .descending = true};
    cn_ids ids;
    CN_TRY(cn_site_list_ids(&call->table.site, "snapshot", call->arena, &ids, err));
    for (size_t i = 0; i < ids.count; i++)
        CN_TRY(cn_page_add(&page, cn_arena_printf(call->arena, "%019" PRId64, ids.items[i]), &ids.items[i], err));
    return cn_page_reply(call, &page, err);
}

static cenote_status find_tagged(cn_serve_call *call, const char *name, const cn_snapshot **out, cenote_error *err) {
    CN_AUTO(cn_buffer) json = {0};
    cn_tag tag;
    cn_snapshot *snapshot;
    cenote_status status = cn_tag_load(&call->table.site, name, call->arena, &tag, err);
    if (status != CENOTE_OK) return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
    CN_TRY(cn_tag_snapshot_json(&tag.snapshot, &json, err));
    CN_NEW(snapshot, call->arena, 1, err);
    *out = snapshot;
    return cn_snapshot_parse(cn_buffer_bytes(&json), call->arena, snapshot, err);
}

cenote_status cn_serve_get_snapshot(cn_serve_call *call, cenote_error *err) {
    const cn_site *site = &call->table.site;
    const char *version = cn_serve_item(call);
    const cn_snapshot *snapshot = NULL;
    int64_t id;
    if (strcasecmp(version, "LATEST") == 0)
        CN_TRY(cn_snapshot_latest(site, call->arena, &snapshot, err));
    else if (strcasecmp(version, "EARLIEST") == 0)
        CN_TRY(cn_snapshot_earliest(site, call->arena, &snapshot, err));
    else if (cn_site_parse_id(version, &id))
        CN_TRY(cn_snapshot_find(site, id, call->arena, &snapshot, err));
    else
        CN_TRY(find_tagged(call, version, &snapshot, err));
    if (!snapshot) return cn_catalog_fail(err, CENOTE_NOT_FOUND, "snapshot", version);
    return cn_serve_reply(call, json_pack("{s:o}", "snapshot", cn_rest_snapshot_to_json(snapshot)), err);
}
