/* live_files.c: reads, orders and totals the live files of a snapshot for the listings. */
#include "table/system/live_files.h"

#include "base/monitor.h"
#include "column/java_text.h"
#include "column/value_text.h"
#include "table/buckets.h"

static cenote_status keep_unless_cancelled(void *monitor, const cn_manifest *manifest, bool *keep, cenote_error *err) {
    (void)manifest;
    *keep = true;
    return cn_monitor_check(monitor, err);
}

cenote_status cn_system_live_files(const cn_system_source *source, bool with_stats, cn_arena *arena, cn_splits *out,
                                   cenote_error *err) {
    cn_manifests manifests;
    CN_TRY(cn_snapshot_manifests(source->site, source->snapshot, arena, &manifests, err));
    cn_entry_filter filter = {
        .keep_manifest = keep_unless_cancelled, .state = source->monitor, .drop_stats = !with_stats};
    return cn_live_buckets(source->site, source->config, manifests, &filter, (cn_index_entries){0}, arena, out, err);
}

/* A damaged manifest may hold any number, so sums wrap rather than overflow. */
static int64_t wrapping_sum(int64_t a, int64_t b) { return (int64_t)((uint64_t)a + (uint64_t)b); }

void cn_file_totals_add(cn_file_totals *totals, cn_data_files files) {
    totals->files += (int64_t)files.count;
    for (size_t i = 0; i < files.count; i++) {
        totals->records = wrapping_sum(totals->records, files.items[i].row_count);
        totals->size_bytes = wrapping_sum(totals->size_bytes, files.items[i].size_bytes);
        totals->newest_ms = CN_MAX(totals->newest_ms, files.items[i].creation_ms);
    }
}

void cn_system_format_value(const cn_type *type, const cn_value *value, cn_buffer *out) {
    if (value->is_null)
        cn_buffer_append_text(out, "null");
    else if (cn_type_layout(type) == CN_LAYOUT_BYTES)
        cn_value_format(type, value, out);
    else
        cn_value_format_legacy(type, value, out);
}

cenote_status cn_system_keep_text(const cn_buffer *text, cn_arena *arena, cn_value *out, cenote_error *err) {
    CN_TRY(cn_buffer_check(text, err));
    *out = (cn_value){.bytes.size = text->size};
    CN_SET(out->bytes.data, cn_arena_copy(arena, text->size ? text->data : (const uint8_t *)"", text->size), err);
    return CENOTE_OK;
}

cenote_status cn_system_row_text(const cn_type *type, cn_bytes row, const char *brackets, cn_arena *arena,
                                 cn_value *out, cenote_error *err) {
    CN_AUTO(cn_buffer) text = {0};
    cn_buffer_append(&text, brackets, 1);
    for (size_t i = 0; i < type->field_count; i++) {
        cn_value value;
        CN_TRY(cn_row_field(row, i, type->fields[i].type, &value, err));
        if (i > 0) cn_buffer_append_text(&text, ", ");
        /* Java casts a row in braces to a string. */
        if (*brackets == '{' && !value.is_null)
            cn_java_format(type->fields[i].type, &value, &text);
        else
            cn_system_format_value(type->fields[i].type, &value, &text);
    }
    cn_buffer_append(&text, brackets + 1, 1);
    return cn_system_keep_text(&text, arena, out, err);
}
