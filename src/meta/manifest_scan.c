/* manifest_scan.c: reads many manifests in parallel, and works out which of their files are live.
 * I1. A DELETE cancels every ADD of its identity, wherever in the manifests either stands. */
#include "base/map.h"
#include "base/pool.h"
#include "meta/manifest.h"

typedef struct {
    const cn_entry_filter *filter;
    cn_arena arena;
    CN_VEC(cn_manifest_entry) entries;
} loaded_manifest;

typedef struct {
    const cn_site *site;
    cn_manifests manifests;
    loaded_manifest *loaded;
} scan;

static void scan_clear(scan *self) {
    for (size_t i = 0; self->loaded && i < self->manifests.count; i++) {
        cn_arena_clear(&self->loaded[i].arena);
        free(self->loaded[i].entries.items);
    }
    free(self->loaded);
}

static cenote_status collect(void *state, cn_manifest_entry *entry, cenote_error *err) {
    loaded_manifest *self = state;
    const cn_entry_filter *filter = self->filter;
    bool keep = true;
    if (entry->kind == CN_ENTRY_ADD && filter->keep_entry) CN_TRY(filter->keep_entry(filter->state, entry, &keep, err));
    if (!keep) return CENOTE_OK;
    if (filter->drop_stats) cn_data_file_drop_stats(&entry->file);
    CN_TRY(cn_data_file_keep(&entry->file, &self->arena, err));
    const cn_manifest_entry *previous = self->entries.count ? &self->entries.items[self->entries.count - 1] : NULL;
    if (previous && cn_bytes_equal(previous->partition, entry->partition))
        entry->partition = previous->partition;
    else
        CN_SET(entry->partition.data, cn_arena_copy(&self->arena, entry->partition.data, entry->partition.size), err);
    return CN_VEC_PUSH(&self->entries, *entry, err);
}

static cenote_status load_one(void *argument, size_t index, cenote_error *err) {
    scan *self = argument;
    const cn_entry_filter *filter = self->loaded[index].filter;
    const cn_manifest *manifest = &self->manifests.items[index];
    bool keep = true;
    if (filter->keep_manifest) CN_TRY(filter->keep_manifest(filter->state, manifest, &keep, err));
    return keep ? cn_manifest_visit(self->site, manifest, collect, &self->loaded[index], err) : CENOTE_OK;
}

/* The lists in `out` belong to the scan, and what their entries point to belongs to the arena. */
static cenote_status scan_run(scan *self, const cn_entry_filter *filter, cn_arena *arena, cn_manifest_entries *out,
                              cenote_error *err) {
    static const cn_entry_filter keep_all;
    CN_SET(self->loaded, calloc(self->manifests.count + 1, sizeof *self->loaded), err);
    for (size_t i = 0; i < self->manifests.count; i++) self->loaded[i].filter = filter ? filter : &keep_all;
    CN_TRY(cn_parallel_for(self->site->context, self->manifests.count, load_one, self, err));
    for (size_t i = 0; i < self->manifests.count; i++) {
        cn_arena_adopt(arena, &self->loaded[i].arena);
        out[i] = (cn_manifest_entries){self->loaded[i].entries.items, self->loaded[i].entries.count};
    }
    return CENOTE_OK;
}

cenote_status cn_manifests_load(const cn_site *site, cn_manifests manifests, const cn_entry_filter *filter,
                                cn_arena *arena, cn_manifest_entries *out, cenote_error *err) {
    CN_AUTO(scan) self = {site, manifests, NULL};
    CN_TRY(scan_run(&self, filter, arena, out, err));
    for (size_t i = 0; i < manifests.count; i++) CN_TRY(cn_entries_join(&out[i], 1, arena, &out[i], err));
    return CENOTE_OK;
}

/* Drops the entries of one kind that `cancelled` marks, or for ADDs, marks and drops those that have a DELETE. */
static cenote_status drop_cancelled(cn_manifest_entries *list, cn_entry_kind kind, const cn_map *deletes,
                                    bool *cancelled, cenote_error *err) {
    CN_AUTO(cn_buffer) identity = {0};
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].kind == (int32_t)kind) {
            CN_TRY(cn_manifest_entry_identity(&list->items[i], &identity, err));
            ptrdiff_t number = cn_map_find(deletes, cn_buffer_bytes(&identity));
            if (number >= 0 && kind == CN_ENTRY_ADD) cancelled[number] = true;
            if (number >= 0 && cancelled[number]) continue;
        }
        if (kept != i) list->items[kept] = list->items[i];
        kept++;
    }
    list->count = kept;
    return CENOTE_OK;
}

cenote_status cn_entries_cancel(cn_manifest_entries *lists, size_t count, bool keep_unmatched, cenote_error *err) {
    CN_AUTO(cn_map) deletes = {0};
    CN_AUTO(cn_buffer) identity = {0};
    for (size_t l = 0; l < count; l++) {
        for (size_t i = 0; i < lists[l].count; i++) {
            if (lists[l].items[i].kind != CN_ENTRY_DELETE) continue;
            CN_TRY(cn_manifest_entry_identity(&lists[l].items[i], &identity, err));
            CN_TRY(cn_map_add(&deletes, cn_buffer_bytes(&identity), NULL, NULL, err));
        }
    }
    if (deletes.keys.count == 0) return CENOTE_OK;
    CN_AUTO_FREE bool *cancelled = malloc(deletes.keys.count * sizeof *cancelled);
    if (!cancelled) return cn_no_memory(err);
    for (size_t i = 0; i < deletes.keys.count; i++) cancelled[i] = !keep_unmatched;
    for (size_t l = 0; l < count; l++) CN_TRY(drop_cancelled(&lists[l], CN_ENTRY_ADD, &deletes, cancelled, err));
    for (size_t l = 0; l < count; l++) CN_TRY(drop_cancelled(&lists[l], CN_ENTRY_DELETE, &deletes, cancelled, err));
    return CENOTE_OK;
}

cenote_status cn_entries_join(const cn_manifest_entries *lists, size_t count, cn_arena *arena, cn_manifest_entries *out,
                              cenote_error *err) {
    size_t total = 0;
    for (size_t l = 0; l < count; l++) total += lists[l].count;
    cn_manifest_entries joined = {0};
    CN_NEW(joined.items, arena, total, err);
    for (size_t l = 0; l < count; l++) {
        if (lists[l].count) memcpy(joined.items + joined.count, lists[l].items, lists[l].count * sizeof *joined.items);
        joined.count += lists[l].count;
    }
    *out = joined;
    return CENOTE_OK;
}

cenote_status cn_live_entries(const cn_site *site, cn_manifests manifests, const cn_entry_filter *filter,
                              cn_arena *arena, cn_manifest_entries *out, cenote_error *err) {
    CN_AUTO(scan) self = {site, manifests, NULL};
    cn_manifest_entries *lists;
    CN_NEW(lists, arena, manifests.count, err);
    CN_TRY(scan_run(&self, filter, arena, lists, err));
    CN_TRY(cn_entries_cancel(lists, manifests.count, false, err));
    return cn_entries_join(lists, manifests.count, arena, out, err);
}
