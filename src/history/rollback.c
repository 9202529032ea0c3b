/* rollback.c: deletes the history after a snapshot.
 * I1. The target's snapshot file exists before any other is deleted, so the branch is never left without one.
 * I2. LATEST is absent until the later snapshots are gone. Naming a target that had expired, it would be trusted, and
 *     commits after a crash would grow towards the snapshots that remain.
 * I3. Consumers go back first, so after a crash they skip nothing; and again last, if one was reading meanwhile. */
#include "history/rollback.h"

#include "history/archive.h"
#include "history/editor.h"
#include "history/tags.h"
#include "history/upkeep/upkeep.h"

typedef struct {
    const cn_snapshot *target;
    bool has_expired;
    cn_archive snapshots; /* from the target on */
    cn_archive tags;
} rollback_plan;

static cenote_status plan_rollback(const cn_site *site, const cn_rollback_request *request, cn_arena *arena,
                                   rollback_plan *plan, cenote_error *err) {
    cn_ids ids;
    CN_TRY(cn_site_list_ids(site, "snapshot", arena, &ids, err));
    int64_t latest_id = ids.count ? ids.items[ids.count - 1] : 0;
    if (request->if_snapshot_id && request->if_snapshot_id != latest_id)
        return cn_fail(err, CENOTE_CONFLICT, "the latest snapshot is %" PRId64 ", not %" PRId64, latest_id,
                       request->if_snapshot_id);
    CN_TRY(cn_history_find_target(site, request->snapshot_id, request->tag, arena, &plan->target, err));
    int64_t id = plan->target->id;
    CN_TRY(cn_archive_snapshots(site, ids, id, arena, &plan->snapshots, err));
    const cn_archived *stored = cn_archive_find_id(plan->snapshots, id);
    plan->has_expired = ids.count == 0 || id < ids.items[0];
    if (!plan->has_expired && !(stored && stored->intact && cn_snapshot_same(&stored->snapshot, plan->target)))
        return cn_fail(err, CENOTE_INVALID,
                       "the tagged snapshot %" PRId64 " is not in the history of %s; restore can bring its rows back",
                       id, site->branch);
    CN_TRY(cn_snapshot_check_manifests(site, plan->target, err));
    return cn_archive_tags(site, arena, &plan->tags, err);
}

static cenote_status revive_target(cn_editor *editor, const cn_snapshot *target, cenote_error *err) {
    CN_AUTO(cn_buffer) json = {0};
    CN_TRY(cn_tag_snapshot_json(target, &json, err));
    CN_TRY(cn_editor_write_hint(editor, CN_HINT_EARLIEST, target->id, err));
    return cn_editor_create(editor, cn_site_id_path(editor->site, "snapshot", target->id, &editor->arena),
                            cn_buffer_bytes(&json), err);
}

static cenote_status carry_out(cn_editor *editor, const rollback_plan *plan, cenote_error *err) {
    int64_t id = plan->target->id;
    cn_editor_warn_if_unlocked(editor, "a rollback");
    CN_TRY(cn_editor_rewind_consumers(editor, id + 1, err));
    CN_TRY(cn_editor_delete_hint(editor, CN_HINT_LATEST, err));
    if (plan->has_expired) CN_TRY(revive_target(editor, plan->target, err));
    for (size_t i = plan->snapshots.count; i-- > 0 && plan->snapshots.items[i].id > id;)
        CN_TRY(cn_editor_delete(editor, plan->snapshots.items[i].path, err));
    CN_TRY(cn_editor_delete_changelogs(editor, id, err));
    for (const cn_archived *tag = plan->tags.items; tag < plan->tags.items + plan->tags.count; tag++)
        if (tag->intact && tag->snapshot.id > id) CN_TRY(cn_editor_delete(editor, tag->path, err));
    CN_TRY(cn_editor_rewind_consumers(editor, id + 1, err));
    return cn_editor_write_hint(editor, CN_HINT_LATEST, id, err);
}

cenote_status cn_history_rollback(const cn_site *site, cn_commit_lock *lock, const cn_rollback_request *request,
                                  cn_arena *arena, cn_rollback_result *out, cenote_error *err) {
    CN_AUTO(cn_editor) editor = {0};
    rollback_plan plan;
    CN_TRY(cn_editor_open(site, lock, request->dry_run, &editor, err));
    CN_TRY(plan_rollback(site, request, arena, &plan, err));
    cn_rollback_result result = {.snapshot_id = plan.target->id};
    CN_TRY(cn_archive_collect(plan.snapshots, result.snapshot_id, arena, &result.discarded, err));
    cn_snapshots released = result.discarded;
    CN_TRY(cn_archive_collect(plan.tags, result.snapshot_id, arena, &released, err));
    result.dropped_tags = released.count - result.discarded.count;
    if (!request->dry_run) {
        CN_TRY(cn_context(carry_out(&editor, &plan, err), err, "the rollback stopped part way; run it again"));
        cn_editor_clear(&editor);
        cn_upkeep_release(site, released);
    }
    *out = result;
    return CENOTE_OK;
}
