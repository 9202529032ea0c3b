/* due.c: Paimon's rules for what expires. A snapshot ages from the commit after it, and a changelog from its own. */
#include "history/upkeep/due.h"

#define READ_BATCH 32

typedef struct {
    const cn_site *site;
    const cn_retention *retention;
    int64_t now_ms;
    int64_t latest_id;
    int64_t unread_id; /* the lowest that a consumer which stays has yet to read */
    cn_arena *arena;
} finder;

static cenote_status changed(cenote_error *err) {
    return cn_fail(err, CENOTE_CONFLICT, "nothing expired: the table's history kept changing");
}

static cenote_status find_tags(const finder *self, cn_tags *out, cenote_error *err) {
    cn_tags tags;
    CN_TRY(cn_tags_load(self->site, self->arena, &tags, err));
    *out = (cn_tags){tags.items, 0};
    for (const cn_tag *tag = tags.items; tag != tags.items + tags.count; tag++)
        if (tag->created_ms != CN_ABSENT && tag->retained_ms != CN_ABSENT &&
            self->now_ms - tag->created_ms > tag->retained_ms)
            out->items[out->count++] = *tag;
    return CENOTE_OK;
}

static cenote_status is_idle(const finder *self, const char *name, int64_t age_ms, bool *out, cenote_error *err) {
    const char *path;
    cn_entry entry;
    *out = false;
    if (age_ms == CN_ABSENT) return CENOTE_OK;
    CN_SET(path, cn_site_name_path(self->site, "consumer", name, self->arena), err);
    cenote_status status = cn_store_stat(self->site->store, path, &entry, err);
    if (status == CENOTE_OK) *out = entry.modified_ms > 0 && cn_has_age(entry.modified_ms, age_ms, self->now_ms);
    return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
}

/* Finds those that have not moved for `age_ms`, and sets `unread_id` from the others. */
static cenote_status find_consumers(finder *self, int64_t age_ms, cn_consumers *out, cenote_error *err) {
    cn_consumers all;
    CN_TRY(cn_consumers_load(self->site, self->arena, &all, err));
    *out = (cn_consumers){all.items, 0};
    self->unread_id = INT64_MAX;
    for (size_t i = 0; i < all.count; i++) {
        bool idle;
        CN_TRY(is_idle(self, all.items[i].name, age_ms, &idle, err));
        if (idle)
            out->items[out->count++] = all.items[i];
        else
            self->unread_id = CN_MIN(self->unread_id, all.items[i].next_snapshot_id);
    }
    return CENOTE_OK;
}

/* Whether the root with this id goes, if its age counts from `time_ms`. */
static bool is_outside(const finder *self, cn_window window, int64_t id, int64_t time_ms) {
    return id <= self->latest_id - window.max || cn_has_age(time_ms, window.age_ms, self->now_ms);
}

/* How many of the roots have an id below `end_id`, up to the limit of one run. */
static size_t count_below(const finder *self, const cn_roots *roots, int64_t end_id) {
    size_t count = 0;
    while (count < roots->count && (int64_t)count < self->retention->limit && roots->items[count].id < end_id) count++;
    return count;
}

/* Reads ahead of `index`, up to `end`, into `loaded`. */
static cenote_status load_from(const finder *self, const cn_roots *roots, size_t index, size_t end, cn_snapshot *loaded,
                               cenote_error *err) {
    const cn_snapshot *read[READ_BATCH];
    size_t count = CN_MIN(end - index, READ_BATCH);
    if (loaded[index].json.data) return CENOTE_OK;
    CN_TRY(cn_roots_read(self->site, roots->items + index, count, self->arena, read, err));
    for (size_t i = 0; i < count; i++) {
        if (!read[i]) return changed(err);
        loaded[index + i] = *read[i];
    }
    return CENOTE_OK;
}

static cenote_status find_snapshots(const finder *self, const cn_roots *roots, cn_due *due, cenote_error *err) {
    cn_window window = self->retention->snapshots;
    if (roots->count <= (size_t)window.min) return CENOTE_OK;
    int64_t end_id = roots->items[roots->count - (size_t)window.min].id;
    if (self->retention->consumers_hold_snapshots) end_id = CN_MIN(end_id, self->unread_id);
    size_t most = count_below(self, roots, end_id), count = 0;
    cn_snapshot *loaded;
    CN_NEW(loaded, self->arena, most + 1, err);
    for (; count < most; count++) {
        CN_TRY(load_from(self, roots, count, most + 1, loaded, err));
        CN_TRY(load_from(self, roots, count + 1, most + 1, loaded, err));
        if (!is_outside(self, window, loaded[count].id, loaded[count + 1].time_ms)) break;
    }
    due->snapshots = (cn_snapshots){loaded, count};
    due->successor = count > 0 ? &loaded[count] : NULL;
    due->first_saved = self->retention->changelogs_outlive ? 0 : count;
    return CENOTE_OK;
}

static cenote_status find_changelogs(const finder *self, bool expires, cn_due *due, cenote_error *err) {
    CN_AUTO(cn_roots) roots = {0};
    cn_window window = self->retention->changelogs;
    CN_TRY(cn_roots_list(self->site, CN_ROOT_CHANGELOG, self->arena, &roots, err));
    int64_t last_id = roots.count > 0 ? roots.items[roots.count - 1].id : 0;
    if (due->first_saved < due->snapshots.count) last_id = due->snapshots.items[due->snapshots.count - 1].id;
    int64_t end_id = expires ? CN_MIN(self->latest_id - window.min + 1, self->unread_id) : 0;
    /* As in Java, the last one stays while changelogs outlive snapshots. */
    if (self->retention->changelogs_outlive) end_id = CN_MIN(end_id, last_id);

    size_t most = count_below(self, &roots, end_id), count = 0;
    cn_snapshot *loaded;
    CN_NEW(loaded, self->arena, most, err);
    for (; count < most; count++) {
        CN_TRY(load_from(self, &roots, count, most, loaded, err));
        if (!is_outside(self, window, loaded[count].id, loaded[count].time_ms)) break;
    }
    due->changelogs = (cn_snapshots){loaded, count};
    if (count < roots.count) due->earliest_changelog_id = roots.items[count].id;
    for (; !due->earliest_changelog_id && due->first_saved < due->snapshots.count; due->first_saved++) {
        const cn_snapshot *next = &due->snapshots.items[due->first_saved];
        if (next->id < end_id && is_outside(self, window, next->id, next->time_ms)) continue;
        due->earliest_changelog_id = next->id;
        break;
    }
    due->latest_changelog_id = due->earliest_changelog_id ? last_id : 0;
    return CENOTE_OK;
}

cenote_status cn_due_find(const cn_site *site, const cn_retention *retention, uint64_t kinds, cn_arena *arena,
                          cn_due *out, cenote_error *err) {
    finder self = {site, retention, cn_now_ms(site->context), .arena = arena};
    bool reads_history = kinds & (CENOTE_EXPIRE_SNAPSHOTS | CENOTE_EXPIRE_CHANGELOGS);
    int64_t consumer_age_ms = kinds & CENOTE_EXPIRE_CONSUMERS ? retention->consumer_age_ms : CN_ABSENT;
    *out = (cn_due){0};
    if ((kinds & CENOTE_EXPIRE_TAGS) && retention->expires_tags) CN_TRY(find_tags(&self, &out->tags, err));
    if (reads_history || consumer_age_ms != CN_ABSENT)
        CN_TRY(find_consumers(&self, consumer_age_ms, &out->consumers, err));
    if (!reads_history) return CENOTE_OK;

    CN_AUTO(cn_roots) roots = {0};
    CN_TRY(cn_roots_list(site, CN_ROOT_SNAPSHOT, arena, &roots, err));
    if (roots.count == 0) return CENOTE_OK;
    self.latest_id = roots.items[roots.count - 1].id;
    if (kinds & CENOTE_EXPIRE_SNAPSHOTS) CN_TRY(find_snapshots(&self, &roots, out, err));
    return find_changelogs(&self, kinds & CENOTE_EXPIRE_CHANGELOGS, out, err);
}

static cenote_status confirm_file(const cn_site *site, const char *path, cn_bytes json, cenote_error *err) {
    bool same;
    if (!path) return cn_no_memory(err);
    CN_TRY(cn_root_unchanged(site, &(cn_root){.path = path}, json, &same, err));
    return same ? CENOTE_OK : changed(err);
}

static cenote_status confirm_consumers(finder *self, const cn_due *due, cenote_error *err) {
    cn_consumers idle;
    int64_t age_ms = due->consumers.count > 0 ? self->retention->consumer_age_ms : CN_ABSENT, last_id = 0;
    CN_TRY(find_consumers(self, age_ms, &idle, err));
    if (idle.count != due->consumers.count) return changed(err);
    for (size_t i = 0; i < idle.count; i++)
        if (strcmp(idle.items[i].name, due->consumers.items[i].name) != 0) return changed(err);
    size_t held = self->retention->consumers_hold_snapshots ? due->snapshots.count : due->first_saved;
    if (due->changelogs.count > 0) last_id = due->changelogs.items[due->changelogs.count - 1].id;
    if (held > 0) last_id = CN_MAX(last_id, due->snapshots.items[held - 1].id);
    return last_id == 0 || last_id < self->unread_id ? CENOTE_OK : changed(err);
}

cenote_status cn_due_confirm(const cn_site *site, const cn_retention *retention, const cn_due *due, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    finder self = {site, retention, cn_now_ms(site->context), .arena = &scratch};
    for (const cn_tag *tag = due->tags.items; tag != due->tags.items + due->tags.count; tag++)
        CN_TRY(confirm_file(site, cn_site_name_path(site, "tag", tag->name, &scratch), tag->snapshot.json, err));
    if (due->consumers.count + due->snapshots.count + due->changelogs.count > 0)
        CN_TRY(confirm_consumers(&self, due, err));
    if (!due->successor) return CENOTE_OK;
    /* A rollback may have taken the successor, and a fast-forward may have brought older snapshots back. */
    bool has_older;
    CN_TRY(
        confirm_file(site, cn_site_id_path(site, "snapshot", due->successor->id, &scratch), due->successor->json, err));
    CN_TRY(cn_site_id_exists(site, "snapshot", due->snapshots.items[0].id - 1, &has_older, err));
    return has_older ? changed(err) : CENOTE_OK;
}
