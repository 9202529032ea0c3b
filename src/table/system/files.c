/* files.c: $files, one row for each live data file. Statistics are shown under the columns' present names. */
#include "meta/stats.h"
#include "table/schemas.h"
#include "table/system/live_files.h"

enum { NULL_COUNTS, MINIMA, MAXIMA, STATISTIC_COUNT };

/* Each as "{a=1, b=null}", by name. A column that is newer than the file is null in all its rows. */
static cenote_status statistics_text(const cn_type *table_type, const cn_type *file_type, const cn_data_file *file,
                                     cn_arena *arena, cn_value out[STATISTIC_COUNT], cenote_error *err) {
    cn_stats *file_stats;
    CN_NEW(file_stats, arena, file_type->field_count, err);
    cn_stats_decode_values(file_type, file, NULL, file_stats);
    cn_names names = {NULL, table_type->field_count};
    CN_NEW(names.items, arena, names.count, err);
    for (size_t i = 0; i < names.count; i++) names.items[i] = table_type->fields[i].name;
    cn_names_sort(names);
    for (int statistic = 0; statistic < STATISTIC_COUNT; statistic++) {
        CN_AUTO(cn_buffer) text = {0};
        for (size_t i = 0; i < table_type->field_count; i++) {
            ptrdiff_t at =
                cn_type_find_id(file_type, table_type->fields[cn_type_find_name(table_type, names.items[i])].id);
            cn_stats stats = at >= 0 ? file_stats[at] : (cn_stats){CN_NULL_VALUE, CN_NULL_VALUE, file->row_count};
            cn_value null_count = stats.null_count < 0 ? CN_NULL_VALUE : cn_value_int(stats.null_count);
            cn_buffer_printf(&text, "%s%s=", i ? ", " : "{", names.items[i]);
            if (statistic == NULL_COUNTS)
                cn_system_format_value(cn_type_simple(CN_TYPE_BIGINT, true), &null_count, &text);
            else
                cn_system_format_value(at >= 0 ? file_type->fields[at].type : NULL,
                                       statistic == MINIMA ? &stats.min : &stats.max, &text);
        }
        cn_buffer_append_text(&text, "}");
        CN_TRY(cn_system_keep_text(&text, arena, &out[statistic], err));
    }
    return CENOTE_OK;
}

static cenote_status add_file(const cn_system_source *source, cn_schemas *schemas, const cn_split *bucket,
                              const cn_data_file *file, cn_rows *rows, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    const cn_table_config *config = source->config;
    const char *directory, *path;
    CN_TRY(cn_bucket_path(source->site, config, bucket->partition, bucket->bucket, CN_SPELLING_JAVA, &arena, &directory,
                          err));
    CN_TRY(cn_data_file_path(directory, file, &arena, &path, err));
    cn_value partition, min_key = CN_NULL_VALUE, max_key = CN_NULL_VALUE, statistics[STATISTIC_COUNT];
    CN_TRY(cn_system_row_text(config->partition.type, bucket->partition, "{}", &arena, &partition, err));
    if (cn_table_has_key(config)) {
        CN_TRY(cn_system_row_text(config->key.type, file->min_key, "[]", &arena, &min_key, err));
        CN_TRY(cn_system_row_text(config->key.type, file->max_key, "[]", &arena, &max_key, err));
    }
    const cn_schema *file_schema;
    CN_TRY(cn_schemas_get(schemas, file->schema_id, &file_schema, err));
    CN_TRY(statistics_text(config->schema->type, file_schema->type, file, &arena, statistics, err));
    cn_format_name format = cn_data_file_format(file->name);
    const char *origin = file->source == CN_ABSENT ? NULL : file->source == CN_SOURCE_COMPACT ? "COMPACT" : "APPEND";
    return CN_ROWS_ADD(
        rows, err, partition, cn_value_int(bucket->bucket), cn_value_text(path), cn_value_text(format.text),
        cn_value_int(file->schema_id), cn_value_int(file->level), cn_value_int(file->row_count),
        cn_value_int(file->size_bytes), min_key, max_key, statistics[NULL_COUNTS], statistics[MINIMA],
        statistics[MAXIMA], cn_value_int(file->min_sequence), cn_value_int(file->max_sequence),
        cn_value_optional(file->creation_ms), cn_value_optional(file->delete_row_count), cn_value_text(origin),
        cn_value_optional(file->first_row_id), cn_value_names(file->write_columns));
}

typedef cn_schemas *schemas_ref;
static void schemas_ref_clear(schemas_ref *schemas) { cn_schemas_close(*schemas); }

static cenote_status list_files(const cn_system_source *source, cn_rows *rows, cenote_error *err) {
    CN_AUTO(schemas_ref) schemas = NULL;
    CN_TRY(cn_schemas_open(source->site, source->config->schema, &schemas, err));
    cn_splits buckets;
    CN_TRY(cn_system_live_files(source, true, &rows->arena, &buckets, err));
    for (const cn_split *bucket = buckets.items; bucket != buckets.items + buckets.count; bucket++) {
        for (size_t i = 0; i < bucket->files.count; i++) {
            const cn_data_file *file = &bucket->files.items[i];
            CN_TRY(cn_context(add_file(source, schemas, bucket, file, rows, err), err, "file %s", file->name));
        }
    }
    return CENOTE_OK;
}

const cn_system_table cn_files_table = {
    .name = "files",
    .columns = "`partition` STRING, bucket INT NOT NULL, file_path STRING NOT NULL, file_format STRING NOT NULL, "
               "schema_id BIGINT NOT NULL, level INT NOT NULL, record_count BIGINT NOT NULL, "
               "file_size_in_bytes BIGINT NOT NULL, min_key STRING, max_key STRING, null_value_counts STRING NOT NULL, "
               "min_value_stats STRING NOT NULL, max_value_stats STRING NOT NULL, min_sequence_number BIGINT, "
               "max_sequence_number BIGINT, creation_time TIMESTAMP(3), deleteRowCount BIGINT, file_source STRING, "
               "first_row_id BIGINT, write_cols ARRAY<STRING>",
    .list = list_files,
    .needs_snapshot = true,
};
