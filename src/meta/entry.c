/* entry.c: copies and identities of manifest entries. */
#include "meta/entry.h"

#include "meta/row.h"

void cn_data_file_drop_stats(cn_data_file *file) {
    static int64_t no_counts[1];
    static const char *no_columns[1];
    file->value_stats = (cn_row_stats){cn_row_empty(), cn_row_empty(), {no_counts, 0}};
    file->value_stats_columns = (cn_names){no_columns, 0};
}

cn_data_file cn_data_file_blank(void) {
    cn_data_file file = {.min_key = cn_row_empty(), .max_key = cn_row_empty()};
    file.creation_ms = file.delete_row_count = file.source = file.first_row_id = CN_ABSENT;
    cn_data_file_drop_stats(&file);
    file.key_stats = file.value_stats;
    return file;
}

cenote_status cn_data_file_check(const cn_data_file *file, cenote_error *err) {
    if ((uint64_t)file->size_bytes <= CN_COUNT_LIMIT && (uint64_t)file->row_count <= CN_COUNT_LIMIT &&
        (uint64_t)file->schema_id < CN_ID_LIMIT && file->level >= 0)
        return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT, "the data file %s has an impossible size, row count, schema id or level",
                   file->name);
}

/* These return false when memory runs out. A NULL pointer stays NULL, and empty things need no copy. */
static bool keep_bytes(cn_bytes *bytes, cn_arena *arena) {
    return !bytes->data || (bytes->data = cn_arena_copy(arena, bytes->data, bytes->size));
}

static bool keep_row(cn_bytes *row, cn_arena *arena) {
    cn_bytes empty = cn_row_empty();
    if (!cn_bytes_equal(*row, empty)) return keep_bytes(row, arena);
    *row = empty;
    return true;
}

static bool keep_text(const char **text, cn_arena *arena) { return !*text || (*text = cn_arena_text(arena, *text)); }

static bool keep_ids(cn_ids *ids, cn_arena *arena) {
    static int64_t none[1];
    if (!ids->items) return true;
    ids->items = ids->count ? cn_arena_copy(arena, ids->items, ids->count * sizeof *ids->items) : none;
    return ids->items != NULL;
}

static bool keep_names(cn_names *names, cn_arena *arena) {
    static const char *none[1];
    if (!names->items) return true;
    names->items = names->count ? cn_arena_copy(arena, names->items, names->count * sizeof *names->items) : none;
    for (size_t i = 0; names->items && i < names->count; i++)
        if (!keep_text(&names->items[i], arena)) return false;
    return names->items != NULL;
}

static bool keep_stats(cn_row_stats *stats, cn_arena *arena) {
    return keep_row(&stats->min, arena) && keep_row(&stats->max, arena) && keep_ids(&stats->null_counts, arena);
}

cenote_status cn_data_file_keep(cn_data_file *file, cn_arena *arena, cenote_error *err) {
    bool kept = keep_text(&file->name, arena) && keep_row(&file->min_key, arena) && keep_row(&file->max_key, arena) &&
                keep_stats(&file->key_stats, arena) && keep_stats(&file->value_stats, arena) &&
                keep_names(&file->extra_files, arena) && keep_bytes(&file->embedded_index, arena) &&
                keep_names(&file->value_stats_columns, arena) && keep_names(&file->write_columns, arena) &&
                keep_ids(&file->write_column_sequences, arena) && keep_text(&file->external_path, arena);
    return kept ? CENOTE_OK : cn_no_memory(err);
}

static void append_part(cn_buffer *out, const void *data, size_t size) {
    uint64_t tag = data ? size + 1 : 0;
    cn_buffer_append_varint(out, tag);
    if (data) cn_buffer_append(out, data, size);
}

cenote_status cn_manifest_entry_identity(const cn_manifest_entry *entry, cn_buffer *out, cenote_error *err) {
    const cn_data_file *file = &entry->file;
    int32_t place[] = {entry->bucket, file->level};
    out->size = 0;
    cn_buffer_append(out, place, sizeof place);
    append_part(out, entry->partition.data, entry->partition.size);
    append_part(out, file->name, strlen(file->name));
    append_part(out, file->embedded_index.data, file->embedded_index.size);
    append_part(out, file->external_path, file->external_path ? strlen(file->external_path) : 0);
    for (size_t i = 0; i < file->extra_files.count; i++)
        append_part(out, file->extra_files.items[i], strlen(file->extra_files.items[i]));
    return cn_buffer_check(out, err);
}

static int compare_sequences(const void *left, const void *right) {
    const cn_data_file *a = left, *b = right;
    int order = CN_COMPARE(a->min_sequence, b->min_sequence);
    if (!order) order = CN_COMPARE(a->creation_ms, b->creation_ms);
    return order ? order : strcmp(a->name, b->name);
}

void cn_data_files_sort_by_sequence(cn_data_files files) {
    if (files.count) qsort(files.items, files.count, sizeof *files.items, compare_sequences);
}
