/* snapshots.c: $snapshots, one row for each retained snapshot. */
#include "base/monitor.h"
#include "table/system/system.h"

cenote_status cn_rows_add_snapshot(cn_rows *rows, const cn_snapshot *snapshot, cenote_error *err) {
    return CN_ROWS_ADD(rows, err, cn_value_int(snapshot->id), cn_value_int(snapshot->schema_id),
                       cn_value_text(snapshot->commit_user), cn_value_int(snapshot->commit_identifier),
                       cn_value_text(cn_commit_kind_name(snapshot->commit_kind)), cn_value_int(snapshot->time_ms),
                       cn_value_text(snapshot->base_list.name), cn_value_text(snapshot->delta_list.name),
                       cn_value_text(snapshot->changelog_list.name), cn_value_optional(snapshot->total_record_count),
                       cn_value_optional(snapshot->delta_record_count),
                       cn_value_optional(snapshot->changelog_record_count), cn_value_optional(snapshot->watermark),
                       cn_value_optional(snapshot->next_row_id), cn_value_text(snapshot->operation),
                       cn_value_text(snapshot->writer_version));
}

static cenote_status add_snapshot(const cn_site *site, int64_t id, cn_rows *rows, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    const cn_snapshot *snapshot;
    cenote_status status = cn_snapshot_load(site, id, &arena, &snapshot, err);
    if (status == CENOTE_NOT_FOUND) return CENOTE_OK; /* it expired after the listing */
    CN_TRY(status);
    return cn_rows_add_snapshot(rows, snapshot, err);
}

static cenote_status list_snapshots(const cn_system_source *source, cn_rows *rows, cenote_error *err) {
    cn_ids ids;
    CN_TRY(cn_site_list_ids(source->site, "snapshot", &rows->arena, &ids, err));
    for (size_t i = 0; i < ids.count; i++) {
        CN_TRY(cn_monitor_report(source->monitor, (cenote_progress){"listing", i, i, ids.count}, err));
        CN_TRY(add_snapshot(source->site, ids.items[i], rows, err));
    }
    return CENOTE_OK;
}

const cn_system_table cn_snapshots_table = {
    .name = "snapshots",
    .columns = "snapshot_id BIGINT NOT NULL, schema_id BIGINT NOT NULL, commit_user STRING NOT NULL, "
               "commit_identifier BIGINT NOT NULL, commit_kind STRING NOT NULL, commit_time TIMESTAMP(3) NOT NULL, "
               "base_manifest_list STRING NOT NULL, delta_manifest_list STRING NOT NULL, "
               "changelog_manifest_list STRING, total_record_count BIGINT, delta_record_count BIGINT, "
               "changelog_record_count BIGINT, watermark BIGINT, next_row_id BIGINT, operation STRING, "
               "writer_version STRING",
    .list = list_snapshots,
};
