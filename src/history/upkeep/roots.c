/* roots.c: lists and reads roots, and says which manifest lists each kind needs. */
#include "history/upkeep/roots.h"

#include "base/pool.h"

const char *cn_root_kind_name(cn_root_kind kind) {
    static const char *const names[] = {"snapshot", "changelog", "tag"};
    return names[kind];
}

static int compare_ids(const void *a, const void *b) {
    return CN_COMPARE(((const cn_root *)a)->id, ((const cn_root *)b)->id);
}

static void order_by_id(cn_root *roots, size_t count) {
    qsort(roots, count, sizeof *roots, compare_ids);
    for (size_t i = 1; i < count; i++) roots[i].follows = roots[i - 1].id + 1 == roots[i].id;
    roots[count - 1].is_last = true;
}

cenote_status cn_roots_list(const cn_site *site, cn_root_kind kind, cn_arena *arena, cn_roots *out, cenote_error *err) {
    const char *word = cn_root_kind_name(kind), *directory;
    size_t first = out->count, word_size = strlen(word);
    cn_listing listing;
    CN_SET(directory, cn_arena_printf(arena, "%s/%s", site->branch_root, word), err);
    CN_TRY(cn_store_list(site->store, directory, false, arena, &listing, err));
    for (const cn_entry *entry = listing.items; entry < listing.items + listing.count; entry++) {
        if (entry->is_directory || !cn_starts_with(entry->name, word) || entry->name[word_size] != '-') continue;
        cn_root root = {kind, site->branch, .name = entry->name + word_size + 1, .modified_ms = entry->modified_ms};
        if (kind != CN_ROOT_TAG && !cn_site_parse_id(root.name, &root.id)) continue;
        CN_SET(root.path, cn_site_name_path(site, word, root.name, arena), err);
        CN_TRY(CN_VEC_PUSH(out, root, err));
    }
    if (kind != CN_ROOT_TAG && out->count > first) order_by_id(out->items + first, out->count - first);
    return CENOTE_OK;
}

cenote_status cn_sites_list(const cn_site *site, cn_arena *arena, cn_sites *out, cenote_error *err) {
    cn_branches branches;
    CN_TRY(cn_site_list_branches(site, arena, &branches, err));
    cn_sites sites = {NULL, branches.count + 1};
    CN_NEW(sites.items, arena, sites.count, err);
    CN_TRY(cn_site_sibling(site, NULL, arena, &sites.items[0], err));
    /* Not by cn_site_sibling: a branch holds its files even under a name that no reader here would accept. */
    for (size_t i = 0; i < branches.count; i++) {
        cn_site *branch = &sites.items[i + 1];
        *branch = sites.items[0];
        branch->branch = branches.items[i].name;
        CN_SET(branch->branch_root, cn_arena_printf(arena, "%s/branch/branch-%s", site->root, branch->branch), err);
    }
    *out = sites;
    return CENOTE_OK;
}

cenote_status cn_root_read(const cn_site *site, const cn_root *root, cn_arena *arena, const cn_snapshot **out,
                           cenote_error *err) {
    CN_AUTO(cn_buffer) json = {0};
    cn_snapshot *snapshot;
    *out = NULL;
    cenote_status status = cn_store_read_all(site->store, root->path, &json, err);
    if (status != CENOTE_OK) return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
    CN_NEW(snapshot, arena, 1, err);
    CN_TRY(cn_context(cn_snapshot_parse(cn_buffer_bytes(&json), arena, snapshot, err), err, "%s", root->path));
    if (root->id && snapshot->id != root->id)
        return cn_fail(err, CENOTE_CORRUPT, "%s says that it is snapshot %" PRId64, root->path, snapshot->id);
    *out = snapshot;
    return CENOTE_OK;
}

typedef struct {
    const cn_site *site;
    const cn_root *roots;
    cn_arena *arenas;
    const cn_snapshot **out;
} parallel_read;

static cenote_status read_one(void *argument, size_t index, cenote_error *err) {
    const parallel_read *self = argument;
    return cn_root_read(self->site, &self->roots[index], &self->arenas[index], &self->out[index], err);
}

cenote_status cn_roots_read(const cn_site *site, const cn_root *roots, size_t count, cn_arena *arena,
                            const cn_snapshot **out, cenote_error *err) {
    parallel_read self = {site, roots, .out = out};
    CN_NEW(self.arenas, arena, count, err);
    cenote_status status = cn_parallel_for(site->context, count, read_one, &self, err);
    for (size_t i = 0; i < count; i++) cn_arena_adopt(arena, &self.arenas[i]);
    return status;
}

cenote_status cn_root_unchanged(const cn_site *site, const cn_root *root, cn_bytes json, bool *out, cenote_error *err) {
    CN_AUTO(cn_buffer) stored = {0};
    cenote_status status = cn_store_read_all(site->store, root->path, &stored, err);
    *out = status == CENOTE_OK && cn_bytes_equal(cn_buffer_bytes(&stored), json);
    return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
}

cn_list_file cn_snapshot_list(const cn_snapshot *snapshot, cn_list_kind list) {
    const cn_list_file lists[] = {snapshot->base_list, snapshot->delta_list, snapshot->changelog_list};
    return lists[list];
}

cn_need cn_root_need(const cn_root *root, const cn_snapshot *snapshot, cn_list_kind list) {
    if (!cn_snapshot_list(snapshot, list).name) return CN_NEED_NONE;
    bool is_changelog = list == CN_LIST_CHANGELOG;
    if (root->kind == CN_ROOT_TAG) return is_changelog ? CN_NEED_NONE : CN_NEED_ALWAYS;
    /* A snapshot that was rebuilt from a tag starts its branch, and its changelog expired long ago. */
    if (root->kind == CN_ROOT_SNAPSHOT) return is_changelog && !root->follows ? CN_NEED_IF_PRESENT : CN_NEED_ALWAYS;
    /* Without changelog files, a stream reads the delta. Java keeps that only if the table has no producer. */
    if (!snapshot->changelog_list.name) return CN_NEED_IF_PRESENT;
    return is_changelog ? CN_NEED_IF_PRESENT : CN_NEED_NONE;
}
