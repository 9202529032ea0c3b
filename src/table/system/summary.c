/* summary.c: a table at a glance: where it is, its columns, keys and options, its size, and its files by level. */
#include "column/type_text.h"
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
    for (size_t i = 0; i < schema->options.count; i++)
        CN_TRY(add_text(rows, "option", schema->options.items[i].key, schema->options.items[i].value, err));
    return CENOTE_OK;
}

static cenote_status add_size(cn_manifest_entries files, cn_rows *rows, cenote_error *err) {
    cn_file_totals totals = CN_NO_FILES;
    int64_t partitions = 0, buckets = 0;
    for (size_t i = 0; i < files.count; i++) {
        bool new_partition = i == 0 || !cn_bytes_equal(files.items[i].partition, files.items[i - 1].partition);
        partitions += new_partition;
        buckets += new_partition || files.items[i].bucket != files.items[i - 1].bucket;
        cn_file_totals_add(&totals, &files.items[i]);
    }
    CN_TRY(add_number(rows, "size", "partitions", partitions, err));
    CN_TRY(add_number(rows, "size", "buckets", buckets, err));
    CN_TRY(add_number(rows, "size", "files", totals.files, err));
    CN_TRY(add_number(rows, "size", "records", totals.records, err));
    return add_number(rows, "size", "bytes", totals.size_bytes, err);
}

static int compare_levels(const void *a, const void *b) {
    return CN_COMPARE(((const cn_manifest_entry *)a)->file.level, ((const cn_manifest_entry *)b)->file.level);
}

static cenote_status add_levels(cn_manifest_entries files, cn_rows *rows, cenote_error *err) {
    qsort(files.items, files.count, sizeof *files.items, compare_levels);
    for (size_t next = 0; next < files.count;) {
        int32_t level = files.items[next].file.level;
        cn_file_totals totals = CN_NO_FILES;
        for (; next < files.count && files.items[next].file.level == level; next++)
            cn_file_totals_add(&totals, &files.items[next]);
        char name[16], text[96];
        snprintf(name, sizeof name, "%" PRId32, level);
        snprintf(text, sizeof text, "%" PRId64 " file%s, %" PRId64 " records, %" PRId64 " bytes", totals.files,
                 totals.files == 1 ? "" : "s", totals.records, totals.size_bytes);
        CN_TRY(add_text(rows, "level", name, text, err));
    }
    return CENOTE_OK;
}

static cenote_status list_summary(const cn_system_source *source, cn_rows *rows, cenote_error *err) {
    CN_TRY(add_definition(source, rows, err));
    cn_manifest_entries files;
    CN_TRY(cn_system_live_files(source, false, &rows->arena, &files, err));
    CN_TRY(add_size(files, rows, err));
    return cn_table_has_key(source->config) ? add_levels(files, rows, err) : CENOTE_OK;
}

const cn_system_table cn_summary_table = {
    .name = "summary",
    .columns = "section STRING NOT NULL, name STRING NOT NULL, `value` STRING NOT NULL",
    .list = list_summary,
    .needs_snapshot = true,
};
