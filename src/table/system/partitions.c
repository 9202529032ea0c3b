/* partitions.c: $partitions and $buckets, which add up the live files of each. */
#include "column/java_text.h"
#include "table/system/live_files.h"

/* "day=2024-05-01/region=eu", without the escapes of a path. */
static cenote_status partition_name(const cn_table_config *config, cn_bytes partition, cn_arena *arena, cn_value *out,
                                    cenote_error *err) {
    CN_AUTO(cn_buffer) text = {0};
    for (size_t i = 0; i < config->partition.count; i++) {
        const cn_field *field = &config->partition.type->fields[i];
        cn_value value;
        CN_TRY(cn_row_field(partition, i, field->type, &value, err));
        cn_buffer_printf(&text, "%s%s=%s", i ? "/" : "", field->name,
                         value.is_null ? config->default_partition_name : "");
        if (!value.is_null) cn_java_format(field->type, &value, &text);
    }
    return cn_system_keep_text(&text, arena, out, err);
}

/* The rows that a partition's deletion vectors remove; null if a vector does not say. */
static cn_value deleted_rows(cn_index_entries indexes, cn_bytes partition) {
    uint64_t total = 0;
    for (size_t i = 0; i < indexes.count; i++) {
        cn_vector_ranges vectors = indexes.items[i].vectors;
        if (vectors.count == 0 || !cn_bytes_equal(indexes.items[i].partition, partition)) continue;
        for (size_t v = 0; v < vectors.count; v++) {
            if (vectors.items[v].cardinality == CN_ABSENT) return CN_NULL_VALUE;
            total += (uint64_t)vectors.items[v].cardinality;
        }
    }
    return cn_value_int((int64_t)total);
}

static cenote_status list_partitions(const cn_system_source *source, cn_rows *rows, cenote_error *err) {
    cn_splits buckets;
    CN_TRY(cn_system_live_files(source, false, &rows->arena, &buckets, err));
    bool has_vectors;
    CN_TRY(cn_options_bool(&source->config->options, "deletion-vectors.enabled", false, &has_vectors, err));
    cn_index_entries indexes = {0};
    if (has_vectors && source->snapshot)
        CN_TRY(cn_index_manifest_read(source->site, source->snapshot->index_manifest, &rows->arena, &indexes, err));
    for (size_t next = 0; next < buckets.count;) {
        cn_bytes partition = buckets.items[next].partition;
        cn_file_totals totals = CN_NO_FILES;
        for (; next < buckets.count && cn_bytes_equal(buckets.items[next].partition, partition); next++)
            cn_file_totals_add(&totals, buckets.items[next].files);
        cn_value name;
        CN_TRY(partition_name(source->config, partition, &rows->arena, &name, err));
        CN_TRY(CN_ROWS_ADD(rows, err, name, cn_value_int(totals.records), cn_value_int(totals.size_bytes),
                           cn_value_int(totals.files), cn_value_optional(totals.newest_ms), CN_NULL_VALUE,
                           CN_NULL_VALUE, CN_NULL_VALUE, CN_NULL_VALUE,
                           cn_value_int(buckets.items[next - 1].total_buckets), cn_value_int(false),
                           deleted_rows(indexes, partition)));
    }
    return CENOTE_OK;
}

const cn_system_table cn_partitions_table = {
    .name = "partitions",
    .columns = "`partition` STRING, record_count BIGINT NOT NULL, file_size_in_bytes BIGINT NOT NULL, "
               "file_count BIGINT NOT NULL, last_update_time TIMESTAMP(3), created_at TIMESTAMP(3), created_by STRING, "
               "updated_by STRING, options STRING, total_buckets INT NOT NULL, done BOOLEAN NOT NULL, "
               "deleted_record_count BIGINT",
    .list = list_partitions,
    .needs_snapshot = true,
};

static cenote_status list_buckets(const cn_system_source *source, cn_rows *rows, cenote_error *err) {
    cn_splits buckets;
    CN_TRY(cn_system_live_files(source, false, &rows->arena, &buckets, err));
    for (size_t i = 0; i < buckets.count; i++) {
        const cn_split *bucket = &buckets.items[i];
        cn_file_totals totals = CN_NO_FILES;
        cn_file_totals_add(&totals, bucket->files);
        cn_value partition;
        CN_TRY(
            cn_system_row_text(source->config->partition.type, bucket->partition, "{}", &rows->arena, &partition, err));
        CN_TRY(CN_ROWS_ADD(rows, err, partition, cn_value_int(bucket->bucket), cn_value_int(totals.records),
                           cn_value_int(totals.size_bytes), cn_value_int(totals.files),
                           cn_value_optional(totals.newest_ms)));
    }
    return CENOTE_OK;
}

const cn_system_table cn_buckets_table = {
    .name = "buckets",
    .columns = "`partition` STRING, bucket INT NOT NULL, record_count BIGINT NOT NULL, "
               "file_size_in_bytes BIGINT NOT NULL, file_count BIGINT NOT NULL, last_update_time TIMESTAMP(3)",
    .list = list_buckets,
    .needs_snapshot = true,
};
