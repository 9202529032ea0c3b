/* live_files.c: reads, orders and totals the live files of a snapshot for the listings. */
#include "table/system/live_files.h"

#include "base/map.h"
#include "base/monitor.h"
#include "column/value_text.h"

typedef struct {
    size_t partition, position;
    int32_t bucket;
} file_rank;

static int compare_ranks(const void *left, const void *right) {
    const file_rank *a = left, *b = right;
    if (a->partition != b->partition) return CN_COMPARE(a->partition, b->partition);
    return a->bucket != b->bucket ? CN_COMPARE(a->bucket, b->bucket) : CN_COMPARE(a->position, b->position);
}

static cenote_status group_files(cn_manifest_entries files, cn_arena *arena, cn_manifest_entries *out,
                                 cenote_error *err) {
    CN_AUTO(cn_map) partitions = {0};
    file_rank *ranks;
    CN_NEW(ranks, &partitions.arena, files.count, err);
    for (size_t i = 0; i < files.count; i++) {
        ranks[i] = (file_rank){.position = i, .bucket = files.items[i].bucket};
        CN_TRY(cn_map_add(&partitions, files.items[i].partition, &ranks[i].partition, NULL, err));
    }
    qsort(ranks, files.count, sizeof *ranks, compare_ranks);
    CN_NEW(out->items, arena, files.count, err);
    for (out->count = 0; out->count < files.count; out->count++)
        out->items[out->count] = files.items[ranks[out->count].position];
    return CENOTE_OK;
}

static cenote_status keep_unless_cancelled(void *monitor, const cn_manifest *manifest, bool *keep, cenote_error *err) {
    (void)manifest;
    *keep = true;
    return cn_monitor_check(monitor, err);
}

cenote_status cn_system_live_files(const cn_system_source *source, bool with_stats, cn_arena *arena,
                                   cn_manifest_entries *out, cenote_error *err) {
    cn_manifests manifests;
    CN_TRY(cn_snapshot_manifests(source->site, source->snapshot, arena, &manifests, err));
    cn_entry_filter filter = {
        .keep_manifest = keep_unless_cancelled, .state = source->monitor, .drop_stats = !with_stats};
    cn_manifest_entries files;
    CN_TRY(cn_live_entries(source->site, manifests, &filter, arena, &files, err));
    return group_files(files, arena, out, err);
}

/* A damaged manifest may hold any number, so sums wrap rather than overflow. */
static int64_t wrapping_sum(int64_t a, int64_t b) { return (int64_t)((uint64_t)a + (uint64_t)b); }

void cn_file_totals_add(cn_file_totals *totals, const cn_manifest_entry *entry) {
    totals->files++;
    totals->records = wrapping_sum(totals->records, entry->file.row_count);
    totals->size_bytes = wrapping_sum(totals->size_bytes, entry->file.size_bytes);
    if (entry->file.creation_ms < totals->newest_ms) return;
    totals->newest_ms = entry->file.creation_ms;
    totals->total_buckets = entry->total_buckets;
}

void cn_system_format_value(const cn_type *type, const cn_value *value, cn_buffer *out) {
    if (value->is_null)
        cn_buffer_append_text(out, "null");
    else
        cn_value_format(type, value, out);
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
        cn_system_format_value(type->fields[i].type, &value, &text);
    }
    cn_buffer_append(&text, brackets + 1, 1);
    return cn_system_keep_text(&text, arena, out, err);
}
