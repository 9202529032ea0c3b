/* ledger.c: the ledger of snapshot files on a store.
 * I1. A snapshot id is claimed by one create-if-absent, under the catalog's lock if there is one.
 * I2. Just before that, the parent is confirmed. A free id alone proves nothing: it may have expired, or history may
 *     have been rolled back, while the commit was being prepared.
 * I3. Both happen under a hold, so no rollback or fast-forward comes between them.
 * I4. Where a hold keeps nobody out, commits and an expiry can. So the snapshot's place is confirmed afterwards. */
#include "meta/hold.h"

#include "meta/last_id.h"
#include "meta/manifest.h"
#include "meta/stored_schema.h"
#include "meta/tag.h"

#define STRAY_CHECKS 2

typedef struct {
    cn_ledger base;
    const cn_site *site;
    void (*close_lock)(cn_commit_lock *lock); /* or NULL */
} store_ledger;

static cenote_status ledger_latest(cn_ledger *base, const cn_snapshot *known, cn_arena *arena, const cn_snapshot **out,
                                   cenote_error *err) {
    const cn_site *site = ((store_ledger *)base)->site;
    int64_t id = 0;
    if (known) CN_TRY(cn_last_snapshot_id(site, known->id, &id, err));
    *out = known;
    if (!known || id != known->id) CN_TRY(cn_snapshot_find(site, id, arena, out, err));
    return *out ? CENOTE_OK : cn_snapshot_latest(site, arena, out, err);
}

static cenote_status confirm_parent(const cn_site *site, const cn_snapshot *parent, cn_arena *scratch,
                                    cenote_error *err) {
    bool holds;
    if (parent) {
        const cn_snapshot *stored;
        CN_TRY(cn_snapshot_find(site, parent->id, scratch, &stored, err));
        holds = cn_snapshot_same(parent, stored);
    } else {
        /* If snapshot 1 is there, creating it will tell whose it is. */
        cn_ids ids;
        CN_TRY(cn_site_list_ids(site, "snapshot", scratch, &ids, err));
        if (ids.count == 0) CN_TRY(cn_snapshot_check_never_had_one(site, err));
        holds = ids.count == 0 || ids.items[0] == 1;
    }
    return holds ? CENOTE_OK : cn_fail(err, CENOTE_CONFLICT, "the table's history changed during the commit");
}

/* The commit checked its schemas before it waited for the hold. Whoever had that may have dropped the branch, replaced
 * a schema, or redefined a table that had no snapshot. A retry finds out which. */
static cenote_status confirm_schemas(const cn_site *site, const cn_publication *publication, cenote_error *err) {
    const cn_schema *written = publication->config->schema;
    int64_t latest_id = publication->snapshot->schema_id;
    bool has_latest = true, has_later = false;
    cn_schema_fate fate;
    CN_TRY(cn_schema_find_fate(site, written, &fate, err));
    if (latest_id != written->id) CN_TRY(cn_site_id_exists(site, "schema", latest_id, &has_latest, err));
    if (!publication->parent) CN_TRY(cn_site_id_exists(site, "schema", latest_id + 1, &has_later, err));
    if (fate == CN_SCHEMA_STANDS && has_latest && !has_later) return CENOTE_OK;
    return cn_fail(err, CENOTE_CONFLICT, "the table's schemas changed during the commit");
}

/* A rollback drops the tags of what it discards, and deletes their files. Trying again would not bring them back. */
static cenote_status confirm_keeper(const cn_site *site, const cn_publication *publication, cn_arena *scratch,
                                    cenote_error *err) {
    cn_tag tag;
    cenote_status status = cn_tag_load(site, publication->keeper, scratch, &tag, err);
    if (status != CENOTE_NOT_FOUND) CN_TRY(status);
    if (status == CENOTE_OK && cn_snapshot_same(&tag.snapshot, publication->kept)) return CENOTE_OK;
    return cn_fail(err, CENOTE_NOT_FOUND, "snapshot %" PRId64 " was discarded while it was being restored",
                   publication->kept->id);
}

/* While the hold lasts, no rollback can take a snapshot that did land and so make it seem not to have. */
static cenote_status create_snapshot(const cn_site *site, const char *path, cn_bytes json, bool *enforced,
                                     cenote_error *err) {
    CN_AUTO(cn_buffer) stored = {0};
    cenote_status status = cn_store_create(site->store, path, json, enforced, err);
    if (status != CENOTE_OUTCOME_UNKNOWN || cn_store_read_all(site->store, path, &stored, NULL) != CENOTE_OK)
        return status;
    return cn_bytes_equal(cn_buffer_bytes(&stored), json) ? CENOTE_OK : status;
}

static cenote_status is_built_on(const cn_site *site, const cn_snapshot *snapshot, cn_arena *scratch, bool *out) {
    const cn_snapshot *next;
    cn_manifests ours, theirs;
    size_t found = 0;
    CN_TRY(cn_snapshot_load(site, snapshot->id + 1, scratch, &next, NULL));
    CN_TRY(cn_manifest_list_read(site, snapshot->delta_list, scratch, &ours, NULL));
    CN_TRY(cn_manifest_list_read(site, next->base_list, scratch, &theirs, NULL));
    for (size_t i = 0; i < theirs.count && found < ours.count; i++)
        found += strcmp(theirs.items[i].name, ours.items[found].name) == 0;
    *out = found > 0 && found == ours.count;
    return CENOTE_OK;
}

/* Whether a snapshot that was just created may lie behind the history, at an id that others used and expired. */
static cenote_status may_be_stray(const cn_site *site, const cn_publication *publication, cn_arena *scratch,
                                  bool *out) {
    const cn_snapshot *snapshot = publication->snapshot;
    bool is_sound = false;
    cn_ids ids;
    /* Expiry goes oldest first, so an id whose parent is there has not expired. */
    if (publication->parent) CN_TRY(cn_site_id_exists(site, "snapshot", snapshot->id - 1, &is_sound, NULL));
    if (!is_sound) {
        CN_TRY(cn_site_list_ids(site, "snapshot", scratch, &ids, NULL));
        is_sound = ids.count == 0 || ids.items[ids.count - 1] <= snapshot->id;
    }
    cenote_status status = is_sound ? CENOTE_OK : is_built_on(site, snapshot, scratch, &is_sound);
    *out = !is_sound && (status == CENOTE_OK || status == CENOTE_NOT_FOUND);
    return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
}

/* It is the oldest and not the latest, so deleting it at worst expires it early. */
static cenote_status disown_if_stray(const cn_site *site, const cn_publication *publication, const char *path,
                                     cn_arena *scratch, cenote_error *err) {
    bool is_stray = false;
    for (int tries = 0; tries < STRAY_CHECKS && may_be_stray(site, publication, scratch, &is_stray) != CENOTE_OK;)
        tries++;
    if (!is_stray) return CENOTE_OK;
    for (int tries = 0; tries < STRAY_CHECKS && cn_store_delete(site->store, &path, 1, NULL) != CENOTE_OK;) tries++;
    return cn_fail(err, CENOTE_OUTCOME_UNKNOWN, "snapshot %" PRId64 " expired while it was being committed",
                   publication->snapshot->id);
}

static cenote_status ledger_publish(cn_ledger *base, const cn_publication *publication, bool *exclusive,
                                    cenote_error *err) {
    const cn_site *site = ((store_ledger *)base)->site;
    const cn_snapshot *snapshot = publication->snapshot;
    CN_AUTO(cn_hold) hold = {0};
    CN_TRY(cn_hold_take(site, base->lock, CN_LOCK_SHARED, &hold, err));
    CN_AUTO(cn_arena) scratch = {0};
    const char *path;
    CN_SET(path, cn_site_id_path(site, "snapshot", snapshot->id, &scratch), err);
    CN_TRY(confirm_parent(site, publication->parent, &scratch, err));
    if (cn_hold_excludes(&hold) && publication->config) CN_TRY(confirm_schemas(site, publication, err));
    if (publication->keeper) CN_TRY(confirm_keeper(site, publication, &scratch, err));
    CN_TRY(cn_hold_confirm(&hold, err));

    bool enforced = true;
    cenote_status status = create_snapshot(site, path, snapshot->json, &enforced, err);
    if (!enforced && !base->lock) *exclusive = false;
    if (status == CENOTE_EXISTS)
        return cn_fail(err, CENOTE_CONFLICT, "another writer committed snapshot %" PRId64 " first", snapshot->id);
    if (status == CENOTE_OK && !cn_hold_excludes(&hold))
        CN_TRY(disown_if_stray(site, publication, path, &scratch, err));
    cenote_error hint_error;
    if (status == CENOTE_OK && cn_hint_write(site, CN_HINT_LATEST, snapshot->id, &hint_error) != CENOTE_OK)
        cn_log(site->context, CENOTE_LOG_INFO, "the LATEST hint is behind: %s", hint_error.message);
    return status;
}

static void ledger_close(cn_ledger *base) {
    const store_ledger *self = (store_ledger *)base;
    if (self->close_lock) self->close_lock(base->lock);
    free(base);
}

cenote_status cn_store_ledger_open(const cn_site *site, cn_commit_lock *lock, cn_ledger **out, cenote_error *err) {
    return cn_store_ledger_adopt(site, lock, NULL, out, err);
}

cenote_status cn_store_ledger_adopt(const cn_site *site, cn_commit_lock *lock, void (*close_lock)(cn_commit_lock *lock),
                                    cn_ledger **out, cenote_error *err) {
    store_ledger *self = malloc(sizeof *self);
    if (!self && close_lock) close_lock(lock);
    if (!self) return cn_no_memory(err);
    *self = (store_ledger){
        {.latest = ledger_latest, .publish = ledger_publish, .close = ledger_close, .lock = lock}, site, close_lock};
    *out = &self->base;
    return CENOTE_OK;
}
