/* manifest_scan.c: reads many manifests in parallel, and works out which of their files are live.
 * I1. A DELETE cancels every ADD of its identity, wherever in the manifests either stands. */
#include "base/map.h"
#include "base/pool.h"
#include "meta/manifest.h"
#include "store/ahead.h"

/* Threads share a manifest in parts of about this size. */
#define PART_BYTES ((size_t)256 << 10)
#define LARGEST_FETCHED_AHEAD_BYTES ((int64_t)16 << 20)
#define FIRST_LIST_ENTRIES 16
#define LARGEST_LIST_ENTRIES 1024

/* What one part of a manifest holds. Its entries are in several lists, so that they never move. */
typedef struct {
    const cn_entry_filter *filter;
    cn_arena arena;
    cenote_context *context;
    CN_VEC(cn_manifest_entries) lists;
    CN_VEC(cn_block *) blocks; /* of the lists */
    size_t room;               /* in the last list */
    cn_bytes last_partition;
    int64_t seen;
    bool has_deletes;
} part;

typedef struct {
    const cn_site *site;
    const cn_manifest *manifest;
    bool is_wanted;
    cn_bytes content; /* while it is decoded */
    part *parts;
    size_t part_count;
} loaded_manifest;

typedef struct {
    const cn_site *site;
    const cn_entry_filter *filter;
    size_t count, next_ahead;
    loaded_manifest *loaded;
    cn_ahead *ahead;
    CN_VEC(cn_manifest_entries) lists; /* of the manifests that have been gathered */
} scan;

static void scan_clear(scan *self) {
    cn_ahead_close(self->ahead);
    for (size_t m = 0; m < self->count; m++) {
        for (size_t p = 0; p < self->loaded[m].part_count; p++) {
            part *closing = &self->loaded[m].parts[p];
            for (size_t i = 0; i < closing->blocks.count; i++) cn_block_release(closing->blocks.items[i]);
            cn_arena_clear(&closing->arena);
            free(closing->blocks.items);
            free(closing->lists.items);
        }
        free(self->loaded[m].parts);
    }
    free(self->loaded);
    free(self->lists.items);
}

static cenote_status add_list(part *self, cenote_error *err) {
    size_t room = self->lists.count ? LARGEST_LIST_ENTRIES : FIRST_LIST_ENTRIES;
    CN_TRY(CN_VEC_PUSH(&self->blocks, NULL, err));
    cn_block **block = &self->blocks.items[self->blocks.count - 1];
    CN_TRY(cn_block_new(self->context, room * sizeof(cn_manifest_entry), block, err));
    CN_TRY(CN_VEC_PUSH(&self->lists, ((cn_manifest_entries){(cn_manifest_entry *)(*block)->data, 0}), err));
    self->room = room;
    return CENOTE_OK;
}

static cenote_status collect(void *state, cn_manifest_entry *entry, cenote_error *err) {
    part *self = state;
    const cn_entry_filter *filter = self->filter;
    bool keep = true;
    if (entry->kind == CN_ENTRY_ADD && filter->keep_entry) CN_TRY(filter->keep_entry(filter->state, entry, &keep, err));
    if (!keep) return CENOTE_OK;
    if (entry->kind == CN_ENTRY_DELETE) self->has_deletes = true;
    if (filter->drop_stats) cn_data_file_drop_stats(&entry->file);
    CN_TRY(cn_data_file_keep(&entry->file, &self->arena, err));
    if (self->last_partition.data && cn_bytes_equal(self->last_partition, entry->partition))
        entry->partition = self->last_partition;
    else
        CN_SET(entry->partition.data, cn_arena_copy(&self->arena, entry->partition.data, entry->partition.size), err);
    self->last_partition = entry->partition;
    if (!self->room) CN_TRY(add_list(self, err));
    cn_manifest_entries *list = &self->lists.items[self->lists.count - 1];
    list->items[list->count++] = *entry;
    self->room--;
    return CENOTE_OK;
}

static cenote_status load_part(void *argument, size_t index, cenote_error *err) {
    const loaded_manifest *self = argument;
    size_t start = index * PART_BYTES, end = index + 1 < self->part_count ? start + PART_BYTES : self->content.size;
    part into = self->parts[index]; /* not in the shared array, whose cache lines threads would fight over */
    cenote_status status = cn_manifest_visit_part(self->site, self->manifest, self->content,
                                                  (cn_range){start, end - start}, collect, &into, &into.seen, err);
    self->parts[index] = into;
    return status;
}

static cenote_status load_one(void *argument, size_t index, cenote_error *err) {
    const scan *self = argument;
    loaded_manifest *loaded = &self->loaded[index];
    if (!loaded->is_wanted) return CENOTE_OK;
    CN_AUTO(cn_buffer) content = {0};
    CN_TRY(cn_manifest_fetch(self->site, loaded->manifest, cn_ahead_take(self->ahead, loaded), &content, err));
    size_t count = CN_MAX(content.size / PART_BYTES, 1);
    CN_SET(loaded->parts, calloc(count, sizeof(part)), err);
    loaded->part_count = count;
    loaded->content = cn_buffer_bytes(&content);
    for (size_t i = 0; i < count; i++) loaded->parts[i] = (part){self->filter, .context = self->site->context};
    CN_TRY(cn_parallel_for(self->site->context, count, load_part, loaded, err));
    int64_t seen = 0;
    for (size_t i = 0; i < count; i++) seen += loaded->parts[i].seen;
    return cn_manifest_check_count(self->site, loaded->manifest, seen, err);
}

static bool next_wanted(void *state, cn_arena *scratch, cn_coming_file *out) {
    scan *self = state;
    while (self->next_ahead < self->count) {
        const loaded_manifest *loaded = &self->loaded[self->next_ahead++];
        const cn_manifest *manifest = loaded->manifest;
        if (!loaded->is_wanted || manifest->size_bytes > LARGEST_FETCHED_AHEAD_BYTES) continue;
        *out = (cn_coming_file){loaded, cn_manifest_path(self->site, manifest->name, scratch),
                                .size_bytes = (uint64_t)manifest->size_bytes};
        return out->path != NULL;
    }
    return false;
}

static cenote_status scan_run(scan *self, cn_manifests manifests, cenote_error *err) {
    static const cn_entry_filter keep_all;
    if (!self->filter) self->filter = &keep_all;
    CN_SET(self->loaded, calloc(manifests.count + 1, sizeof *self->loaded), err);
    self->count = manifests.count;
    for (size_t i = 0; i < manifests.count; i++) {
        self->loaded[i] = (loaded_manifest){self->site, &manifests.items[i], .is_wanted = true};
        if (self->filter->keep_manifest)
            CN_TRY(
                self->filter->keep_manifest(self->filter->state, &manifests.items[i], &self->loaded[i].is_wanted, err));
    }
    if (manifests.count > self->site->context->options.threads)
        self->ahead = cn_ahead_open(self->site->store, self->site->root, next_wanted, self);
    return cn_parallel_for(self->site->context, manifests.count, load_one, self, err);
}

/* Adds a manifest's lists to the scan's. What their entries point to then belongs to the arena. */
static cenote_status gather(scan *self, size_t index, cn_arena *arena, cenote_error *err) {
    for (size_t p = 0; p < self->loaded[index].part_count; p++) {
        part *from = &self->loaded[index].parts[p];
        cn_arena_adopt(arena, &from->arena);
        for (size_t i = 0; i < from->lists.count; i++) CN_TRY(CN_VEC_PUSH(&self->lists, from->lists.items[i], err));
    }
    return CENOTE_OK;
}

cenote_status cn_manifests_load(const cn_site *site, cn_manifests manifests, const cn_entry_filter *filter,
                                cn_arena *arena, cn_manifest_entries *out, cenote_error *err) {
    CN_AUTO(scan) self = {.site = site, .filter = filter};
    CN_TRY(scan_run(&self, manifests, err));
    for (size_t i = 0; i < manifests.count; i++) {
        self.lists.count = 0;
        CN_TRY(gather(&self, i, arena, err));
        CN_TRY(cn_entries_join(self.lists.items, self.lists.count, arena, &out[i], err));
    }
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
    CN_SET(joined.items, cn_arena_reserve(arena, total, sizeof *joined.items), err);
    for (size_t l = 0; l < count; l++) {
        if (lists[l].count) memcpy(joined.items + joined.count, lists[l].items, lists[l].count * sizeof *joined.items);
        joined.count += lists[l].count;
    }
    *out = joined;
    return CENOTE_OK;
}

cenote_status cn_live_entries_lend(const cn_site *site, cn_manifests manifests, const cn_entry_filter *filter,
                                   cn_arena *arena, cn_entry_lists_user use, void *state, cenote_error *err) {
    CN_AUTO(scan) self = {.site = site, .filter = filter};
    CN_TRY(scan_run(&self, manifests, err));
    bool has_deletes = false;
    for (size_t i = 0; i < manifests.count; i++) {
        CN_TRY(gather(&self, i, arena, err));
        for (size_t p = 0; p < self.loaded[i].part_count; p++) has_deletes |= self.loaded[i].parts[p].has_deletes;
    }
    if (has_deletes) CN_TRY(cn_entries_cancel(self.lists.items, self.lists.count, false, err));
    return use(state, self.lists.items, self.lists.count, err);
}

typedef struct {
    cn_arena *arena;
    cn_manifest_entries *out;
} joiner;

static cenote_status join_lists(void *state, cn_manifest_entries *lists, size_t count, cenote_error *err) {
    const joiner *self = state;
    return cn_entries_join(lists, count, self->arena, self->out, err);
}

cenote_status cn_live_entries(const cn_site *site, cn_manifests manifests, const cn_entry_filter *filter,
                              cn_arena *arena, cn_manifest_entries *out, cenote_error *err) {
    return cn_live_entries_lend(site, manifests, filter, arena, join_lists, &(joiner){arena, out}, err);
}
