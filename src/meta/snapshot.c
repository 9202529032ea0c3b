/* snapshot.c: finds snapshots on a store.
 * I1. A hint only says where to look. It may be missing, damaged, behind or ahead.
 * I2. Snapshots expire and are rolled back at any moment, so one that was just listed may be gone. */
#include "meta/snapshot.h"

#include "column/value_text.h"
#include "meta/last_id.h"

#include <stdio.h>

/* How far to follow snapshots back from a stale EARLIEST before listing the directory instead. */
#define MAX_PROBES 8
#define MAX_LISTINGS 5

const char *cn_hint_path(const cn_site *site, cn_hint hint, cn_arena *arena) {
    return cn_arena_printf(arena, "%s/snapshot/%s", site->branch_root, hint == CN_HINT_LATEST ? "LATEST" : "EARLIEST");
}

cenote_status cn_hint_write(const cn_site *site, cn_hint hint, int64_t id, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    const char *path;
    char text[24];
    CN_SET(path, cn_hint_path(site, hint, &scratch), err);
    snprintf(text, sizeof text, "%" PRId64, id);
    return cn_store_put(site->store, path, cn_bytes_of(text), CN_PUT_HINT, err);
}

cenote_status cn_hint_read(const cn_site *site, cn_hint hint, int64_t *out, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    CN_AUTO(cn_buffer) text = {0};
    const char *path;
    CN_SET(path, cn_hint_path(site, hint, &scratch), err);
    cenote_status status = cn_store_read_all(site->store, path, &text, err);
    if (status != CENOTE_OK || !cn_parse_int(cn_buffer_text(&text), out) || *out < 0 || *out >= CN_ID_LIMIT) *out = 0;
    return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
}

cenote_status cn_snapshot_load(const cn_site *site, int64_t id, cn_arena *arena, const cn_snapshot **out,
                               cenote_error *err) {
    CN_AUTO(cn_buffer) json = {0};
    const char *path;
    cn_snapshot *snapshot;
    CN_SET(path, cn_site_id_path(site, "snapshot", id, arena), err);
    CN_TRY(cn_store_read_all(site->store, path, &json, err));
    CN_NEW(snapshot, arena, 1, err);
    CN_TRY(cn_context(cn_snapshot_parse(cn_buffer_bytes(&json), arena, snapshot, err), err, "%s", path));
    if (snapshot->id != id)
        return cn_fail(err, CENOTE_CORRUPT, "%s says that it is snapshot %" PRId64, path, snapshot->id);
    *out = snapshot;
    return CENOTE_OK;
}

cenote_status cn_snapshot_find(const cn_site *site, int64_t id, cn_arena *arena, const cn_snapshot **out,
                               cenote_error *err) {
    *out = NULL;
    cenote_status status = id > 0 ? cn_snapshot_load(site, id, arena, out, err) : CENOTE_OK;
    return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
}

static cenote_status find_by_listing(const cn_site *site, cn_hint end, cn_arena *arena, const cn_snapshot **out,
                                     cenote_error *err) {
    for (int listings = 1;; listings++) {
        CN_AUTO(cn_arena) scratch = {0};
        cn_ids ids;
        CN_TRY(cn_site_list_ids(site, "snapshot", &scratch, &ids, err));
        *out = NULL;
        if (ids.count == 0) return CENOTE_OK;
        cenote_status status =
            cn_snapshot_load(site, ids.items[end == CN_HINT_LATEST ? ids.count - 1 : 0], arena, out, err);
        if (status != CENOTE_NOT_FOUND || listings == MAX_LISTINGS) return status;
    }
}

cenote_status cn_snapshot_latest(const cn_site *site, cn_arena *arena, const cn_snapshot **out, cenote_error *err) {
    int64_t id;
    CN_TRY(cn_hint_read(site, CN_HINT_LATEST, &id, err));
    if (id > 0) CN_TRY(cn_last_snapshot_id(site, id, &id, err));
    CN_TRY(cn_snapshot_find(site, id, arena, out, err));
    return *out ? CENOTE_OK : find_by_listing(site, CN_HINT_LATEST, arena, out, err);
}

cenote_status cn_snapshot_check_never_had_one(const cn_site *site, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    int64_t earliest_id;
    cn_ids ids;
    CN_TRY(cn_hint_read(site, CN_HINT_EARLIEST, &earliest_id, err));
    if (earliest_id == 0) return CENOTE_OK;
    /* A first commit may have landed since the caller looked. */
    CN_TRY(cn_site_list_ids(site, "snapshot", &scratch, &ids, err));
    if (ids.count > 0) return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT,
                   "branch '%s' has no snapshot, though its history starts at %" PRId64
                   "; if a fast-forward was cut short, run it again",
                   site->branch, earliest_id);
}

cenote_status cn_snapshot_earliest(const cn_site *site, cn_arena *arena, const cn_snapshot **out, cenote_error *err) {
    int64_t id;
    CN_TRY(cn_hint_read(site, CN_HINT_EARLIEST, &id, err));
    for (int probes = 0; id > 0 && probes < MAX_PROBES; probes++, id--) {
        bool has_older = false;
        if (id > 1) CN_TRY(cn_site_id_exists(site, "snapshot", id - 1, &has_older, err));
        if (has_older) continue;
        CN_TRY(cn_snapshot_find(site, id, arena, out, err));
        if (*out) return CENOTE_OK;
        break;
    }
    return find_by_listing(site, CN_HINT_EARLIEST, arena, out, err);
}

cenote_status cn_snapshot_at_id(const cn_site *site, int64_t id, cn_arena *arena, const cn_snapshot **out,
                                cenote_error *err) {
    CN_TRY(cn_snapshot_find(site, id, arena, out, err));
    if (*out) return CENOTE_OK;
    cn_ids ids;
    CN_TRY(cn_site_list_ids(site, "snapshot", arena, &ids, err));
    if (ids.count == 0)
        return cn_fail(err, CENOTE_NOT_FOUND, "there is no snapshot %" PRId64 ": the table has none", id);
    return cn_fail(err, CENOTE_NOT_FOUND, "there is no snapshot %" PRId64 ": the table has %" PRId64 " to %" PRId64, id,
                   ids.items[0], ids.items[ids.count - 1]);
}

cenote_status cn_snapshot_at_time(const cn_site *site, int64_t time_ms, cn_arena *arena, const cn_snapshot **out,
                                  cenote_error *err) {
    cn_ids ids;
    const cn_snapshot *before = NULL, *after = NULL;
    CN_TRY(cn_site_list_ids(site, "snapshot", arena, &ids, err));
    for (size_t low = 0, high = ids.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const cn_snapshot *snapshot;
        CN_TRY(cn_snapshot_find(site, ids.items[middle], arena, &snapshot, err));
        if (snapshot && snapshot->time_ms > time_ms) {
            after = snapshot;
            high = middle;
        } else {
            before = snapshot; /* if it has just expired, so has everything older */
            low = middle + 1;
        }
    }
    if (before && after && after->id > before->id + 1)
        return cn_fail(err, CENOTE_CORRUPT,
                       "snapshot %" PRId64 " is missing, and may be the one of that time; see verify", before->id + 1);
    if (before) {
        *out = before;
        return CENOTE_OK;
    }
    if (!after) return cn_fail(err, CENOTE_NOT_FOUND, "there is no snapshot at that time: the table has none");
    CN_AUTO(cn_buffer) when = {0};
    cn_value_format(&(cn_type){CN_TYPE_TIMESTAMP_LTZ, .precision = 3}, &(cn_value){.integer = after->time_ms}, &when);
    return cn_fail(err, CENOTE_NOT_FOUND,
                   "there is no snapshot at or before that time: the earliest is %" PRId64 ", of %s", after->id,
                   cn_buffer_text(&when));
}

cenote_status cn_last_commit_of(const cn_site *site, const cn_snapshot *latest, int64_t after_id, const char *user,
                                bool with_batches, cn_user_commit *out, cenote_error *err) {
    *out = (cn_user_commit){0};
    for (int64_t id = latest ? latest->id : 0; id > after_id; id--) {
        CN_AUTO(cn_arena) scratch = {0};
        const cn_snapshot *snapshot = latest;
        if (id != latest->id) CN_TRY(cn_snapshot_find(site, id, &scratch, &snapshot, err));
        if (!snapshot) break;
        if (strcmp(snapshot->commit_user, user) != 0) continue;
        if (snapshot->commit_identifier == CN_BATCH_IDENTIFIER && !with_batches) continue;
        if (!out->snapshot_id || snapshot->commit_identifier >= out->identifier)
            *out = (cn_user_commit){id, snapshot->commit_identifier};
        if (snapshot->commit_kind != CN_COMMIT_COMPACT) break;
    }
    return CENOTE_OK;
}
