/* reach.c: finds all the roots, although no listing is atomic.
 * I1. A new root is made from an existing one, which is confirmed afterwards. So a needed file always has a root.
 * I2. That root may move from where a look has yet to come to where it has been: a tag becomes a branch, a branch is
 *     fast-forwarded and dropped. So one look proves nothing. It takes a second, which finds that no root was changed
 *     or went unread, and none is new but for commits.
 * I3. Names and ids are reused. Tags and each branch's latest snapshot are therefore watched by content; while those
 *     stay the same, so do the snapshots before them. */
#include "history/upkeep/reach.h"

#include "base/monitor.h"

#define MAX_LOOKS 10
#define ROOTS_PER_BATCH 64
/* A file that is rewritten cannot keep a modification time as old as this. */
#define TRUSTED_AGE_MS ((int64_t)15 * 60 * 1000)

typedef struct cn_watched_root {
    cn_root root;
    cn_bytes json;
} watched_root;

void cn_reach_clear(cn_reach *reach) {
    cn_needs_clear(&reach->needs);
    cn_map_clear(&reach->leaving);
    cn_map_clear(&reach->staying_as_changelog);
    cn_map_clear(&reach->counted);
    free(reach->watched.items);
    cn_arena_clear(&reach->arena);
    *reach = (cn_reach){0};
}

static const cn_site *site_of(const cn_reach *self) { return self->needs.garbage->places.site; }
static bool has_path(const cn_map *map, const cn_root *root) { return cn_map_find(map, cn_bytes_of(root->path)) >= 0; }

cenote_status cn_reach_leave_out(cn_reach *reach, const char *path, bool stays_as_changelog, cenote_error *err) {
    cn_map *paths = stays_as_changelog ? &reach->staying_as_changelog : &reach->leaving;
    return cn_map_add(paths, cn_bytes_of(path), NULL, NULL, err);
}

/* In the order in which a root is most likely to move. */
static cenote_status list_roots(const cn_reach *self, cn_arena *arena, cn_roots *out, cenote_error *err) {
    cn_sites sites;
    CN_TRY(cn_sites_list(site_of(self), arena, &sites, err));
    for (size_t i = 0; i < sites.count; i++)
        for (cn_root_kind kind = 0; kind < CN_ROOT_KINDS; kind++)
            CN_TRY(cn_roots_list(&sites.items[i], kind, arena, out, err));
    return CENOTE_OK;
}

static cenote_status check_watched(const cn_reach *self, const cn_roots *roots, bool *same, cenote_error *err) {
    CN_AUTO(cn_map) paths = {0};
    int64_t trusted_ms = cn_now_ms(site_of(self)->context) - TRUSTED_AGE_MS;
    for (size_t i = 0; i < roots->count; i++)
        CN_TRY(cn_map_add(&paths, cn_bytes_of(roots->items[i].path), NULL, NULL, err));
    *same = true;
    for (size_t i = 0; *same && i < self->watched.count; i++) {
        const watched_root *watched = &self->watched.items[i];
        ptrdiff_t listed = cn_map_find(&paths, cn_bytes_of(watched->root.path));
        int64_t then_ms = watched->root.modified_ms;
        *same = listed >= 0;
        if (*same && !(then_ms > 0 && then_ms < trusted_ms && roots->items[listed].modified_ms == then_ms))
            CN_TRY(cn_root_unchanged(site_of(self), &watched->root, watched->json, same, err));
    }
    return CENOTE_OK;
}

static cenote_status watch(cn_reach *self, const cn_root *root, cn_bytes json, cenote_error *err) {
    watched_root watched = {{.kind = root->kind, .modified_ms = root->modified_ms}, json};
    CN_SET(watched.root.path, cn_arena_text(&self->arena, root->path), err);
    CN_SET(watched.json.data, cn_arena_copy(&self->arena, json.data, json.size), err);
    return CN_VEC_PUSH(&self->watched, watched, err);
}

static cenote_status count_batch(cn_reach *self, const cn_root *roots, size_t count, bool *settled, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    const cn_snapshot *snapshots[ROOTS_PER_BATCH];
    CN_TRY(cn_needs_spare(&self->needs, roots, count, &scratch, snapshots, err));
    for (size_t i = 0; i < count; i++) {
        const cn_root *root = &roots[i];
        if (!snapshots[i] || !root->follows) *settled = false;
        if (!snapshots[i] || has_path(&self->staying_as_changelog, root)) continue;
        CN_TRY(cn_map_add(&self->counted, cn_bytes_of(root->path), NULL, NULL, err));
        if (root->kind == CN_ROOT_TAG || root->is_last) CN_TRY(watch(self, root, snapshots[i]->json, err));
    }
    return CENOTE_OK;
}

static cenote_status count_new_roots(cn_reach *self, const cn_roots *roots, bool *settled, cenote_error *err) {
    cn_root batch[ROOTS_PER_BATCH];
    for (size_t next = 0; next < roots->count;) {
        size_t count = 0;
        cenote_progress progress = {.step = "tracing", .done = next, .total = roots->count};
        CN_TRY(cn_monitor_report(self->monitor, progress, err));
        for (; next < roots->count && count < ROOTS_PER_BATCH; next++) {
            cn_root root = roots->items[next];
            if (has_path(&self->staying_as_changelog, &root)) root.kind = CN_ROOT_CHANGELOG;
            if (!has_path(&self->leaving, &root) && !has_path(&self->counted, &root)) batch[count++] = root;
        }
        CN_TRY(count_batch(self, batch, count, settled, err));
    }
    return CENOTE_OK;
}

static cenote_status look(cn_reach *self, bool *settled, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    CN_AUTO(cn_roots) roots = {0};
    CN_TRY(list_roots(self, &scratch, &roots, err));
    CN_TRY(check_watched(self, &roots, settled, err));
    if (!*settled) {
        cn_map_clear(&self->counted);
        self->watched.count = 0;
    }
    return count_new_roots(self, &roots, settled, err);
}

cenote_status cn_reach_preview(cn_reach *reach, cenote_error *err) {
    bool settled;
    return cn_context(look(reach, &settled, err), err, "nothing was deleted");
}

cenote_status cn_reach_conclude(cn_reach *reach, cenote_error *err) {
    cn_map_clear(&reach->leaving);
    cn_map_clear(&reach->staying_as_changelog);
    for (int looks = 1; looks <= MAX_LOOKS; looks++) {
        bool settled;
        CN_TRY(cn_context(look(reach, &settled, err), err, "no data file or manifest was deleted"));
        if ((settled && looks > 1) || cn_garbage_is_empty(reach->needs.garbage)) return CENOTE_OK;
    }
    return cn_fail(err, CENOTE_CONFLICT, "no data file or manifest was deleted: the table's history kept changing");
}
