/* manifest_write.c: encodes manifests with their summaries, manifest lists and index manifests, and stores them. */
#include "base/pool.h"
#include "meta/layouts.h"
#include "meta/manifest.h"
#include "meta/stats.h"

typedef CN_VEC(cn_manifest) manifest_vec;
static void manifest_vec_clear(manifest_vec *vec) { free(vec->items); }

static cenote_status encode_file(const cn_manifest_writer *writer, const char *prefix, const cn_slot *layout,
                                 uint64_t target_bytes, cn_records *records, cn_arena *arena, cn_pending_files *pending,
                                 cn_list_file *out, cenote_error *err) {
    cn_pending_file file;
    CN_TRY(cn_records_encode(writer->site->context, layout, writer->config->manifest_compression, target_bytes, records,
                             arena, &file.bytes, err));
    CN_SET(out->name, cn_namer_next(writer->namer, prefix, NULL, arena), err);
    CN_SET(file.path, cn_manifest_path(writer->site, out->name, arena), err);
    out->size_bytes = (int64_t)file.bytes.size;
    return CN_VEC_PUSH(pending, file, err);
}

static void widen(int64_t *min, int64_t *max, int64_t low, int64_t high, bool first) {
    *min = first ? low : CN_MIN(*min, low);
    *max = first ? high : CN_MAX(*max, high);
}

static cenote_status summarize(const cn_type *partition_type, cn_manifest_entries entries, cn_arena *arena,
                               cn_manifest *out, cenote_error *err) {
    bool all_tracked = true;
    for (size_t i = 0; i < entries.count; i++) {
        const cn_manifest_entry *entry = &entries.items[i];
        int64_t first_row = entry->file.first_row_id, last_row = 0;
        out->added_count += entry->kind == CN_ENTRY_ADD;
        out->deleted_count += entry->kind == CN_ENTRY_DELETE;
        out->schema_id = CN_MAX(out->schema_id, entry->file.schema_id);
        widen(&out->min_bucket, &out->max_bucket, entry->bucket, entry->bucket, i == 0);
        widen(&out->min_level, &out->max_level, entry->file.level, entry->file.level, i == 0);
        all_tracked &=
            first_row != CN_ABSENT && !__builtin_add_overflow(first_row, entry->file.row_count - 1, &last_row);
        widen(&out->min_row_id, &out->max_row_id, first_row, last_row, i == 0);
    }
    if (!all_tracked) out->min_row_id = out->max_row_id = CN_ABSENT;
    cn_stats *stats;
    CN_TRY(cn_partition_stats(partition_type, entries, arena, &stats, err));
    return cn_stats_encode(partition_type, stats, NULL, arena, &out->partition_stats, err);
}

cenote_status cn_manifests_encode(const cn_manifest_writer *writer, cn_manifest_entries entries, cn_arena *arena,
                                  cn_pending_files *pending, cn_manifests *out, cenote_error *err) {
    CN_AUTO(manifest_vec) manifests = {0};
    for (cn_records rest = {entries.items, entries.count}; rest.count > 0;) {
        cn_manifest_entries taken = {rest.items, rest.count};
        cn_list_file file;
        CN_TRY(encode_file(writer, "manifest-", &cn_manifest_entry_layout,
                           (uint64_t)writer->config->manifest_target_size_bytes, &rest, arena, pending, &file, err));
        taken.count -= rest.count;
        cn_manifest manifest = {.name = file.name, .size_bytes = file.size_bytes};
        CN_TRY(summarize(writer->config->partition.type, taken, arena, &manifest, err));
        CN_TRY(CN_VEC_PUSH(&manifests, manifest, err));
    }
    return cn_manifests_join((cn_manifests){manifests.items, manifests.count}, (cn_manifests){0}, arena, out, err);
}

cenote_status cn_manifest_list_encode(const cn_manifest_writer *writer, cn_manifests manifests, cn_arena *arena,
                                      cn_pending_files *pending, cn_list_file *out, cenote_error *err) {
    return encode_file(writer, "manifest-list-", &cn_manifest_layout, UINT64_MAX,
                       &(cn_records){manifests.items, manifests.count}, arena, pending, out, err);
}

cenote_status cn_index_manifest_encode(const cn_manifest_writer *writer, cn_index_entries entries, cn_arena *arena,
                                       cn_pending_files *pending, const char **out_name, cenote_error *err) {
    cn_list_file file;
    CN_TRY(encode_file(writer, "index-manifest-", &cn_index_entry_layout, UINT64_MAX,
                       &(cn_records){entries.items, entries.count}, arena, pending, &file, err));
    *out_name = file.name;
    return CENOTE_OK;
}

typedef struct {
    cenote_store *store;
    const cn_pending_file *files;
} upload;

static cenote_status store_one(void *argument, size_t index, cenote_error *err) {
    const upload *self = argument;
    return cn_store_put(self->store, self->files[index].path, self->files[index].bytes, CN_PUT_FRESH, err);
}

cenote_status cn_pending_files_store(const cn_site *site, const cn_pending_files *pending, cenote_error *err) {
    return cn_parallel_for(site->context, pending->count, store_one, &(upload){site->store, pending->items}, err);
}
