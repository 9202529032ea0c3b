/* manifests.c: $manifests, one row for each manifest of a snapshot's data files. */
#include "table/system/live_files.h"

static cenote_status list_manifests(const cn_system_source *source, cn_rows *rows, cenote_error *err) {
    const cn_type *partition = source->config->partition.type;
    cn_manifests manifests;
    CN_TRY(cn_snapshot_manifests(source->site, source->snapshot, &rows->arena, &manifests, err));
    for (size_t i = 0; i < manifests.count; i++) {
        const cn_manifest *manifest = &manifests.items[i];
        cn_value min, max;
        CN_TRY(cn_system_row_text(partition, manifest->partition_stats.min, "{}", &rows->arena, &min, err));
        CN_TRY(cn_system_row_text(partition, manifest->partition_stats.max, "{}", &rows->arena, &max, err));
        CN_TRY(CN_ROWS_ADD(rows, err, cn_value_text(manifest->name), cn_value_int(manifest->size_bytes),
                           cn_value_int(manifest->added_count), cn_value_int(manifest->deleted_count),
                           cn_value_int(manifest->schema_id), min, max, cn_value_optional(manifest->min_row_id),
                           cn_value_optional(manifest->max_row_id)));
    }
    return CENOTE_OK;
}

const cn_system_table cn_manifests_table = {
    .name = "manifests",
    .columns = "file_name STRING NOT NULL, file_size BIGINT NOT NULL, num_added_files BIGINT NOT NULL, "
               "num_deleted_files BIGINT NOT NULL, schema_id BIGINT NOT NULL, min_partition_stats STRING, "
               "max_partition_stats STRING, min_row_id BIGINT, max_row_id BIGINT",
    .list = list_manifests,
    .needs_snapshot = true,
};
