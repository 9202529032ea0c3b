/* upgrades.c: looks among the parent's DELETEs for the identities that a change gives to files it already had. */
#include "table/commit/upgrades.h"

static cenote_status find_upgrades(cn_manifest_entries entries, cn_map *out, cenote_error *err) {
    CN_AUTO(cn_map) removed = {0};
    CN_AUTO(cn_buffer) identity = {0};
    const cn_manifest_entry *end = entries.items + entries.count;
    for (const cn_manifest_entry *entry = entries.items; entry != end; entry++)
        if (entry->kind == CN_ENTRY_DELETE)
            CN_TRY(cn_map_add(&removed, cn_bytes_of(entry->file.name), NULL, NULL, err));
    for (const cn_manifest_entry *entry = entries.items; entry != end; entry++) {
        if (entry->kind != CN_ENTRY_ADD || cn_map_find(&removed, cn_bytes_of(entry->file.name)) < 0) continue;
        CN_TRY(cn_manifest_entry_identity(entry, &identity, err));
        CN_TRY(cn_map_add(out, cn_buffer_bytes(&identity), NULL, NULL, err));
    }
    return CENOTE_OK;
}

static cenote_status keep_with_deletes(void *change, const cn_manifest *manifest, bool *keep, cenote_error *err) {
    *keep = manifest->deleted_count > 0;
    return *keep ? cn_change_may_cover(change, manifest, keep, err) : CENOTE_OK;
}

static cenote_status keep_no_add(void *change, const cn_manifest_entry *entry, bool *keep, cenote_error *err) {
    (void)change;
    (void)entry;
    (void)err;
    *keep = false;
    return CENOTE_OK;
}

static cenote_status is_any_deleted(const cn_commit_job *job, cn_manifests manifests, const cn_map *identities,
                                    bool *out, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    CN_AUTO(cn_buffer) identity = {0};
    cn_entry_filter filter = {keep_with_deletes, keep_no_add, (void *)job->change, .drop_stats = true};
    cn_manifest_entries *deletes;
    CN_NEW(deletes, &scratch, manifests.count, err);
    CN_TRY(cn_manifests_load(job->writer.site, manifests, &filter, &scratch, deletes, err));
    for (size_t m = 0; m < manifests.count; m++)
        for (size_t i = 0; i < deletes[m].count && !*out; i++) {
            CN_TRY(cn_manifest_entry_identity(&deletes[m].items[i], &identity, err));
            *out = cn_map_find(identities, cn_buffer_bytes(&identity)) >= 0;
        }
    return CENOTE_OK;
}

cenote_status cn_draft_uncover_upgrades(const cn_commit_job *job, cn_manifests *inherited, cn_draft *draft,
                                        cenote_error *err) {
    CN_AUTO(cn_map) upgrades = {0};
    cn_manifest_entries live;
    bool is_hidden = false;
    CN_TRY(find_upgrades(job->change->entries, &upgrades, err));
    if (upgrades.keys.count > 0) CN_TRY(is_any_deleted(job, *inherited, &upgrades, &is_hidden, err));
    if (!is_hidden) return CENOTE_OK;
    CN_TRY(cn_live_entries(job->writer.site, *inherited, NULL, &draft->arena, &live, err));
    return cn_manifests_encode(&job->writer, live, &draft->arena, &draft->files, inherited, err);
}
