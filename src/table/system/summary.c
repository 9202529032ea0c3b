/* summary.c: a table at a glance: where it is, its columns, keys and options, its size, and its files by level. */
#include "base/secrets.h"
#include "column/type_text.h"
#include "table/plain/plain.h"
#include "table/system/live_files.h"

#include <stdio.h>

static cenote_status add_text(cn_rows *rows, const char *section, const char *name, const char *text,
                              cenote_error *err) {
    if (!text) return CENOTE_OK;
    return CN_ROWS_ADD(rows, err, cn_value_text(section), cn_value_text(name), cn_value_text(text));
}

static cenote_status add_buffer(cn_rows *rows, const char *section, const char *name, cn_buffer *text,
                                cenote_error *err) {
    const char *content = cn_buffer_text(text);
    CN_TRY(cn_buffer_check(text, err));
    return add_text(rows, section, name, *content ? content : NULL, err);
}

static cenote_status add_number(cn_rows *rows, const char *section, const char *name, int64_t number,
                                cenote_error *err) {
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, number);
    return add_text(rows, section, name, text, err);
}

static cenote_status add_key(cn_rows *rows, const char *name, cn_names columns, cenote_error *err) {
    CN_AUTO(cn_buffer) text = {0};
    for (size_t i = 0; i < columns.count; i++) cn_buffer_printf(&text, "%s%s", i ? ", " : "", columns.items[i]);
    return add_buffer(rows, "table", name, &text, err);
}

cenote_status cn_summary_add_columns(const cn_type *row, cn_rows *rows, cenote_error *err) {
    for (size_t i = 0; i < row->field_count; i++) {
        const cn_field *field = &row->fields[i];
        CN_AUTO(cn_buffer) text = {0};
        cn_type_format(field->type, &text);
        if (field->default_value) cn_buffer_printf(&text, " DEFAULT %s", field->default_value);
        if (field->description && *field->description) cn_buffer_printf(&text, " -- %s", field->description);
        CN_TRY(add_buffer(rows, "column", field->name, &text, err));
    }
    return CENOTE_OK;
}

static cenote_status add_definition(const cn_system_source *source, cn_rows *rows, cenote_error *err) {
    static const char *const bucket_modes[] = {[CN_BUCKETS_UNAWARE] = "none",
                                               [CN_BUCKETS_FIXED] = "fixed",
                                               [CN_BUCKETS_DYNAMIC] = "dynamic",
                                               [CN_BUCKETS_CROSS_PARTITION] = "dynamic, across partitions",
                                               [CN_BUCKETS_POSTPONE] = "postponed"};
    const cn_schema *schema = source->config->schema;
    CN_TRY(add_text(rows, "table", "location", source->site->root, err));
    CN_TRY(add_text(rows, "table", "branch", source->site->branch, err));
    CN_TRY(add_text(rows, "table", "comment", schema->comment && *schema->comment ? schema->comment : NULL, err));
    CN_TRY(add_key(rows, "primary key", schema->primary_keys, err));
    CN_TRY(add_key(rows, "partitioned by", schema->partition_keys, err));
    CN_TRY(add_text(rows, "table", "bucket mode", bucket_modes[source->config->bucket_mode], err));
    CN_TRY(add_number(rows, "table", "schema id", schema->id, err));
    if (source->snapshot) CN_TRY(add_number(rows, "table", "snapshot id", source->snapshot->id, err));
    CN_TRY(cn_summary_add_columns(schema->type, rows, err));
    for (size_t i = 0; i < schema->options.count; i++) {
        cenote_option option = schema->options.items[i];
        bool is_hidden = cn_is_secret_name(option.key) && !cn_starts_with(option.key, "fields.");
        CN_TRY(add_text(rows, "option", option.key, is_hidden ? "(hidden)" : option.value, err));
    }
    return CENOTE_OK;
}

static cenote_status add_size(cn_splits buckets, cn_rows *rows, cenote_error *err) {
    cn_file_totals totals = CN_NO_FILES;
    int64_t partitions = 0;
    for (size_t i = 0; i < buckets.count; i++) {
        partitions += i == 0 || !cn_bytes_equal(buckets.items[i].partition, buckets.items[i - 1].partition);
        cn_file_totals_add(&totals, buckets.items[i].files);
    }
    CN_TRY(add_number(rows, "size", "partitions", partitions, err));
    CN_TRY(add_number(rows, "size", "buckets", (int64_t)buckets.count, err));
    CN_TRY(add_number(rows, "size", "files", totals.files, err));
    CN_TRY(add_number(rows, "size", "records", totals.records, err));
    return add_number(rows, "size", "bytes", totals.size_bytes, err);
}

/* Adds up the files of one level, and returns the next higher level that has any, or INT64_MAX. */
static int64_t total_level(cn_splits buckets, int64_t level, cn_file_totals *totals) {
    int64_t next = INT64_MAX;
    for (size_t b = 0; b < buckets.count; b++) {
        for (size_t i = 0; i < buckets.items[b].files.count; i++) {
            cn_data_file *file = &buckets.items[b].files.items[i];
            if (file->level == level) cn_file_totals_add(totals, (cn_data_files){file, 1});
            if (file->level > level) next = CN_MIN(next, file->level);
        }
    }
    return next;
}

static cenote_status add_levels(cn_splits buckets, cn_rows *rows, cenote_error *err) {
    for (int64_t level = 0, next; level != INT64_MAX; level = next) {
        cn_file_totals totals = CN_NO_FILES;
        next = total_level(buckets, level, &totals);
        if (totals.files == 0) continue;
        char name[24], text[96];
        snprintf(name, sizeof name, "%" PRId64, level);
        snprintf(text, sizeof text, "%" PRId64 " file%s, %" PRId64 " records, %" PRId64 " bytes", totals.files,
                 totals.files == 1 ? "" : "s", totals.records, totals.size_bytes);
        CN_TRY(add_text(rows, "level", name, text, err));
    }
    return CENOTE_OK;
}

static cenote_status add_plain_size(const cn_table *table, cn_rows *rows, cenote_error *err) {
    cn_plan_counts totals;
    CN_TRY(cn_plain_plan_totals(table, &totals, err));
    CN_TRY(add_number(rows, "size", "partitions", (int64_t)totals.partitions, err));
    CN_TRY(add_number(rows, "size", "files", (int64_t)totals.files, err));
    return add_number(rows, "size", "bytes", (int64_t)totals.size_bytes, err);
}

static cenote_status list_summary(const cn_system_source *source, cn_rows *rows, cenote_error *err) {
    CN_TRY(add_definition(source, rows, err));
    if (cn_schema_is_plain(source->config->schema)) return add_plain_size(source->table, rows, err);
    cn_splits buckets;
    CN_TRY(cn_system_live_files(source, false, &rows->arena, &buckets, err));
    CN_TRY(add_size(buckets, rows, err));
    return cn_table_has_key(source->config) ? add_levels(buckets, rows, err) : CENOTE_OK;
}

const cn_system_table cn_summary_table = {
    .name = "summary",
    .columns = "section STRING NOT NULL, name STRING NOT NULL, `value` STRING NOT NULL",
    .list = list_summary,
    .needs_snapshot = true,
};
