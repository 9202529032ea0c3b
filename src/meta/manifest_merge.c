/* manifest_merge.c: keeps a snapshot's manifests few, by rewriting small ones and cancelling DELETEs.
 * I1. The live files are the same before and after. So a DELETE goes only together with its ADD, or once every
 *     manifest has been read. */
#include "meta/manifest.h"

typedef struct {
    const cn_manifest_writer *writer;
    cn_arena *arena;
    cn_pending_files *pending;
    CN_VEC(cn_manifest) result;
} merger;

static void merger_clear(merger *self) { free(self->result.items); }

static cenote_status keep(merger *self, cn_manifests manifests, cenote_error *err) {
    for (size_t i = 0; i < manifests.count; i++) CN_TRY(CN_VEC_PUSH(&self->result, manifests.items[i], err));
    return CENOTE_OK;
}

/* Gives each manifest's entries, less those that cancel out. */
static cenote_status load(const merger *self, cn_manifests manifests, bool keep_unmatched, cn_arena *scratch,
                          cn_manifest_entries **out, cenote_error *err) {
    CN_NEW(*out, scratch, manifests.count, err);
    CN_TRY(cn_manifests_load(self->writer->site, manifests, NULL, scratch, *out, err));
    return cn_entries_cancel(*out, manifests.count, keep_unmatched, err);
}

static cenote_status rewrite(merger *self, const cn_manifest_entries *lists, size_t count, cn_arena *scratch,
                             cenote_error *err) {
    cn_manifest_entries entries;
    cn_manifests written;
    CN_TRY(cn_entries_join(lists, count, scratch, &entries, err));
    CN_TRY(cn_manifests_encode(self->writer, entries, self->arena, self->pending, &written, err));
    return keep(self, written, err);
}

static cenote_status merge_group(merger *self, cn_manifests group, cenote_error *err) {
    if (group.count < 2) return keep(self, group, err);
    CN_AUTO(cn_arena) scratch = {0};
    cn_manifest_entries *lists;
    CN_TRY(load(self, group, true, &scratch, &lists, err));
    return rewrite(self, lists, group.count, &scratch, err);
}

static bool is_settled(const cn_table_config *config, const cn_manifest *manifest) {
    return manifest->deleted_count == 0 && manifest->size_bytes >= config->manifest_target_size_bytes;
}

/* Merges neighbours until they reach the target size, and the last ones if they are many. */
static cenote_status merge_minor(merger *self, cn_manifests manifests, cenote_error *err) {
    const cn_table_config *config = self->writer->config;
    size_t start = 0;
    uint64_t size_bytes = 0;
    for (size_t i = 0; i < manifests.count; i++) {
        size_bytes += (uint64_t)manifests.items[i].size_bytes;
        if (size_bytes < (uint64_t)config->manifest_target_size_bytes) continue;
        CN_TRY(merge_group(self, (cn_manifests){manifests.items + start, i + 1 - start}, err));
        start = i + 1;
        size_bytes = 0;
    }
    cn_manifests rest = {manifests.items + start, manifests.count - start};
    return (int64_t)rest.count >= config->manifest_merge_min_count ? merge_group(self, rest, err)
                                                                   : keep(self, rest, err);
}

/* Leaves no DELETE. Settled manifests that lose no file stay as they are, and go first. */
static cenote_status merge_full(merger *self, cn_manifests manifests, bool has_deletes, cenote_error *err) {
    const cn_table_config *config = self->writer->config;
    CN_AUTO(cn_arena) scratch = {0};
    cn_manifests kept = {0}, read = {0};
    CN_NEW(kept.items, &scratch, manifests.count, err);
    CN_NEW(read.items, &scratch, manifests.count, err);
    for (size_t i = 0; i < manifests.count; i++) {
        cn_manifests *side = !has_deletes && is_settled(config, &manifests.items[i]) ? &kept : &read;
        side->items[side->count++] = manifests.items[i];
    }
    if (!has_deletes && read.count < 2) return keep(self, manifests, err);
    cn_manifest_entries *lists;
    CN_TRY(load(self, read, !has_deletes, &scratch, &lists, err));
    for (size_t i = 0; i < read.count; i++) {
        if (!is_settled(config, &read.items[i]) || (int64_t)lists[i].count != read.items[i].added_count) continue;
        kept.items[kept.count++] = read.items[i];
        lists[i].count = 0;
    }
    CN_TRY(keep(self, kept, err));
    return rewrite(self, lists, read.count, &scratch, err);
}

cenote_status cn_manifests_merge(const cn_manifest_writer *writer, cn_manifests manifests, cn_arena *arena,
                                 cn_pending_files *pending, cn_manifests *out, cenote_error *err) {
    CN_AUTO(merger) self = {writer, arena, pending, {0}};
    uint64_t unsettled_bytes = 0;
    bool has_deletes = false;
    for (size_t i = 0; i < manifests.count; i++) {
        if (!is_settled(writer->config, &manifests.items[i]))
            unsettled_bytes += (uint64_t)manifests.items[i].size_bytes;
        has_deletes |= manifests.items[i].deleted_count > 0;
    }
    bool full = unsettled_bytes >= (uint64_t)writer->config->manifest_full_merge_size_bytes;
    if (manifests.count > 0)
        CN_TRY(full ? merge_full(&self, manifests, has_deletes, err) : merge_minor(&self, manifests, err));
    return cn_manifests_join((cn_manifests){self.result.items, self.result.count}, (cn_manifests){0}, arena, out, err);
}
