/* alter.c: publishes the next schema.
 * I1. A schema id is claimed by one create-if-absent, so racers without a lock cannot overwrite each other either.
 * I2. Without a lock, a fast-forward can replace the schema that it was made from. So that is confirmed afterwards. */
#include "history/alter.h"

#include "history/editor.h"
#include "meta/fallback.h"

#define MAX_ATTEMPTS 100
#define MAX_WAIT_MS 200

/* A branch is checked when it is named. Columns may change afterwards, on one branch and then on the other. */
static cenote_status check_fallback(const cn_site *site, const cn_schema *before, const cn_schema *after,
                                    cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_fallback old, new;
    CN_TRY(cn_fallback_of(&after->options, site->branch, &new, err));
    if (!new.branch) return CENOTE_OK;
    if (cn_fallback_of(&before->options, site->branch, &old, NULL) == CENOTE_OK && old.branch &&
        strcmp(old.branch, new.branch) == 0)
        return CENOTE_OK;
    cn_site other;
    cn_schema schema;
    CN_TRY(cn_site_sibling(site, new.branch, &scratch, &other, err));
    CN_TRY(cn_schema_latest(&other, &scratch, &schema, err));
    return cn_fallback_check(new, after, &schema, err);
}

static cenote_status next_schema(const cn_site *site, cn_schema_changes changes, cn_arena *arena, cn_schema *parent,
                                 cn_schema *out, bool *changed, cenote_error *err) {
    cn_schema latest, next;
    cn_ids snapshots;
    bool same;
    CN_TRY(cn_schema_latest(site, arena, &latest, err));
    CN_TRY(cn_site_list_ids(site, "snapshot", arena, &snapshots, err));
    CN_TRY(cn_schema_apply(&latest, changes, snapshots.count > 0, cn_now_ms(site->context), arena, &next, err));
    CN_TRY(check_fallback(site, &latest, &next, err));
    cn_schema renumbered = next;
    renumbered.id = latest.id;
    CN_TRY(cn_schemas_equal(&latest, &renumbered, &same, err));
    *changed = !same;
    *parent = latest;
    *out = same ? latest : next;
    return CENOTE_OK;
}

static cenote_status is_stored(cn_editor *editor, const cn_schema *schema, bool *out, cenote_error *err) {
    cn_schema stored;
    *out = false;
    cenote_status status = cn_schema_load(editor->site, schema->id, &editor->arena, &stored, err);
    if (status == CENOTE_OK) return cn_schemas_equal(&stored, schema, out, err);
    return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
}

/* CENOTE_EXISTS if it has to be made again. A failure to look at the parent leaves the new schema standing. */
static cenote_status publish(cn_editor *editor, const cn_schema *parent, const cn_schema *schema, cenote_error *err) {
    bool has_parent, is_ours;
    CN_TRY(cn_editor_confirm(editor, err));
    CN_TRY(cn_schema_create(editor->site, schema, err));
    if (cn_hold_excludes(&editor->hold) || is_stored(editor, parent, &has_parent, NULL) != CENOTE_OK || has_parent)
        return CENOTE_OK;
    CN_TRY(is_stored(editor, schema, &is_ours, err));
    if (is_ours)
        CN_TRY(cn_editor_delete(editor, cn_site_id_path(editor->site, "schema", schema->id, &editor->arena), err));
    return CENOTE_EXISTS;
}

cenote_status cn_history_alter(const cn_site *site, cn_commit_lock *lock, cn_schema_changes changes, bool dry_run,
                               cn_arena *arena, cn_schema *out, cenote_error *err) {
    CN_AUTO(cn_editor) editor = {0};
    CN_TRY(cn_editor_open(site, lock, dry_run, &editor, err));
    for (uint64_t attempts = 1; attempts <= MAX_ATTEMPTS; attempts++) {
        bool changed;
        cn_schema parent;
        CN_TRY(next_schema(site, changes, arena, &parent, out, &changed, err));
        if (dry_run || !changed) return CENOTE_OK;
        cenote_status status = publish(&editor, &parent, out, err);
        if (status != CENOTE_EXISTS) return status;
        cn_sleep_ms(site->context, (int64_t)cn_random_below(site->context, CN_MIN(10 * attempts, MAX_WAIT_MS)));
    }
    return cn_fail(err, CENOTE_CONFLICT, "other writers changed the schema first, %d times", MAX_ATTEMPTS);
}
