/* inventory.c: filters manifest entries with the planner's pruner, and groups them. */
#include "table/inventory.h"

#include "base/monitor.h"
#include "meta/manifest.h"
#include "meta/vectors.h"
#include "table/buckets.h"
#include "table/prune.h"

typedef struct {
    cn_inventory inventory;
    cn_pruner pruner;
} lister;

static cenote_status lister_init(cn_inventory inventory, cn_arena *arena, lister *out, cenote_error *err) {
    *out = (lister){inventory, {.scan = inventory.scan}};
    return inventory.prune ? cn_pruner_init(inventory.scan, arena, &out->pruner, err) : CENOTE_OK;
}

static cenote_status keep_manifest(void *state, const cn_manifest *manifest, bool *keep, cenote_error *err) {
    const lister *self = state;
    CN_TRY(cn_monitor_check(self->inventory.scan->monitor, err));
    return cn_pruner_keep_manifest(&self->pruner, manifest, keep, err);
}

/* A postponed file's key range means nothing, so only its partition is tested. */
static cenote_status keep_listed(void *state, const cn_manifest_entry *entry, bool *keep, cenote_error *err) {
    const lister *self = state;
    *keep = !self->inventory.partitions || cn_map_find(self->inventory.partitions, entry->partition) >= 0;
    if (!*keep) return CENOTE_OK;
    if (entry->bucket != CN_POSTPONE_BUCKET) return cn_pruner_keep_entry(&self->pruner, entry, keep, err);
    return cn_pruner_keep_entry(&(cn_pruner){.scan = self->inventory.scan},
                                &(cn_manifest_entry){.partition = entry->partition}, keep, err);
}

static cenote_status keep_live(void *state, const cn_manifest_entry *entry, bool *keep, cenote_error *err) {
    const lister *self = state;
    *keep = entry->bucket != CN_POSTPONE_BUCKET && cn_scan_sees_level(self->inventory.scan, entry->file.level);
    return *keep ? keep_listed(state, entry, keep, err) : CENOTE_OK;
}

cenote_status cn_inventory_live(cn_inventory inventory, const cn_snapshot *snapshot, cn_arena *arena, cn_splits *out,
                                cenote_error *err) {
    const cn_site *site = &inventory.scan->table->site;
    lister self;
    cn_manifests manifests;
    cn_index_entries indexes;
    CN_TRY(lister_init(inventory, arena, &self, err));
    CN_TRY(cn_snapshot_manifests(site, snapshot, arena, &manifests, err));
    CN_TRY(cn_index_manifest_read(site, snapshot ? snapshot->index_manifest : NULL, arena, &indexes, err));
    cn_entry_filter filter = {keep_manifest, keep_live, &self, false};
    return cn_live_buckets(site, inventory.scan->config, manifests, &filter, indexes, arena, out, err);
}

cenote_status cn_inventory_listed(cn_inventory inventory, cn_list_file list, cn_arena *arena, cn_splits *out,
                                  cenote_error *err) {
    const cn_site *site = &inventory.scan->table->site;
    lister self;
    cn_manifests manifests = {0};
    cn_manifest_entries *lists, entries;
    CN_TRY(lister_init(inventory, arena, &self, err));
    if (list.name) CN_TRY(cn_manifest_list_read(site, list, arena, &manifests, err));
    CN_NEW(lists, arena, manifests.count, err);
    CN_TRY(cn_manifests_load(site, manifests, &(cn_entry_filter){keep_manifest, keep_listed, &self, false}, arena,
                             lists, err));
    CN_TRY(cn_entries_join(lists, manifests.count, arena, &entries, err));
    size_t count = 0;
    for (size_t i = 0; i < entries.count; i++)
        if (entries.items[i].kind == CN_ENTRY_ADD) entries.items[count++] = entries.items[i];
    entries.count = count;
    return cn_buckets_of(inventory.scan->config, entries, arena, out, err);
}
