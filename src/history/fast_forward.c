/* fast_forward.c: carries out the plan of a fast-forward.
 * I1. One hold lasts from the first look at the target to the last write. The source is never changed.
 * I2. Snapshots go from the ends inwards and come lowest first, each after its schema. So wherever a run stops, the
 *     target's latest snapshot is a whole one of its own or of the source's.
 * I3. From every such state, planning again gives the steps that remain. */
#include "history/fast_forward.h"

#include "history/forward_losses.h"
#include "history/forward_trace.h"

#define MAX_SCHEMA_ROUNDS 5

/* Makes the target's file at `path`, which is `ours` or missing, equal to `theirs`. */
static cenote_status copy_file(const cn_editor *editor, const char *path, const cn_archived *ours,
                               const cn_archived *theirs, cenote_error *err) {
    if (!ours) return cn_editor_create(editor, path, theirs->bytes, err);
    return cn_archived_equal(ours, theirs) ? CENOTE_OK : cn_editor_replace(editor, path, theirs->bytes, err);
}

/* With no lock, the source's clean-up may have removed `theirs` and its files before it could see the copy at `path`.
 * That is then taken back, unless `successor` has been committed on top of it. */
static cenote_status confirm_copy(const cn_editor *editor, const cn_forward_plan *plan, const char *path,
                                  const cn_archived *theirs, const char *successor, cenote_error *err) {
    bool is_there = true, is_built_on = false;
    if (!plan->replaces && !cn_hold_excludes(&editor->hold))
        CN_TRY(cn_store_exists(editor->site->store, theirs->path, &is_there, err));
    if (is_there) return CENOTE_OK;
    if (successor) CN_TRY(cn_store_exists(editor->site->store, successor, &is_built_on, err));
    if (!is_built_on) CN_TRY(cn_editor_delete(editor, path, err));
    return cn_fail(err, CENOTE_NOT_FOUND, "%s was removed while it was being copied", theirs->path);
}

static cenote_status drop_history(cn_editor *editor, const cn_forward_plan *plan, cenote_error *err) {
    cn_archive tags = plan->target.tags, snapshots = plan->target.snapshots;
    CN_TRY(cn_editor_rewind_consumers(editor, plan->resume_id, err));
    /* This comes early because a rerun may append, and that never writes it. */
    if (plan->moves_earliest) CN_TRY(cn_editor_write_hint(editor, CN_HINT_EARLIEST, plan->first_id, err));
    CN_TRY(cn_editor_delete_hint(editor, CN_HINT_LATEST, err));
    for (const cn_archived *tag = tags.items; tag < tags.items + tags.count; tag++)
        if (cn_forward_plan_drops_tag(plan, tag)) CN_TRY(cn_editor_delete(editor, tag->path, err));
    CN_TRY(cn_editor_delete_changelogs(editor, plan->drops_older ? 0 : plan->copy_from_id, err));
    for (size_t i = 0; i < snapshots.count && snapshots.items[i].id < plan->first_id; i++)
        CN_TRY(cn_editor_delete(editor, snapshots.items[i].path, err));
    for (size_t i = snapshots.count; i-- > 0 && snapshots.items[i].id >= plan->copy_from_id;)
        if (&snapshots.items[i] != plan->stand_in) CN_TRY(cn_editor_delete(editor, snapshots.items[i].path, err));
    return cn_editor_rewind_consumers(editor, plan->resume_id, err); /* one may have been reading meanwhile */
}

static cenote_status copy_schemas(cn_editor *editor, cn_archive ours, cn_archive theirs, cenote_error *err) {
    for (const cn_archived *schema = theirs.items; schema < theirs.items + theirs.count; schema++)
        CN_TRY(copy_file(editor, cn_site_id_path(editor->site, "schema", schema->id, &editor->arena),
                         cn_archive_find_id(ours, schema->id), schema, err));
    for (size_t i = ours.count; i-- > 0 && !cn_archive_find_id(theirs, ours.items[i].id);)
        CN_TRY(cn_editor_delete(editor, ours.items[i].path, err));
    return CENOTE_OK;
}

/* With no lock, an alter may build on a schema that is going, and give its field ids to other columns than the source
 * does. One that lands before the last look here goes too, and one that lands after it takes itself back. */
static cenote_status align_schemas(cn_editor *editor, const cn_forward_plan *plan, cenote_error *err) {
    cn_archive ours = plan->target.schemas, theirs = plan->source.schemas;
    for (int rounds = 0; rounds < MAX_SCHEMA_ROUNDS; rounds++) {
        cenote_status status = copy_schemas(editor, ours, theirs, err);
        if (!plan->drops_schemas || cn_hold_excludes(&editor->hold)) return status;
        if (status != CENOTE_CONFLICT) CN_TRY(status);
        CN_TRY(cn_archive_schemas(editor->site, &editor->arena, &ours, err));
        bool same = ours.count == theirs.count;
        for (size_t i = 0; same && i < ours.count; i++) same = cn_archived_equal(&ours.items[i], &theirs.items[i]);
        if (same) return CENOTE_OK;
        cn_forward_warn_of_schemas(editor->site, ours, theirs);
    }
    return cn_fail(err, CENOTE_CONFLICT, "other writers keep changing the schema of %s", editor->site->branch);
}

static cenote_status copy_snapshots(cn_editor *editor, const cn_forward_plan *plan, cenote_error *err) {
    const cn_archived *stand_in = plan->stand_in;
    for (int64_t id = plan->copy_from_id; id <= plan->last_id; id++) {
        const cn_archived *ours = stand_in && stand_in->id == id ? stand_in : NULL;
        const cn_archived *theirs = cn_archive_find_id(plan->source.snapshots, id);
        const char *path = cn_site_id_path(editor->site, "snapshot", id, &editor->arena), *successor;
        CN_SET(successor, cn_site_id_path(editor->site, "snapshot", id + 1, &editor->arena), err);
        CN_TRY(copy_file(editor, path, ours, theirs, err));
        CN_TRY(confirm_copy(editor, plan, path, theirs, successor, err));
        if (stand_in && !ours) CN_TRY(cn_editor_delete(editor, stand_in->path, err));
        stand_in = NULL;
    }
    return CENOTE_OK;
}

static cenote_status copy_tags(cn_editor *editor, const cn_forward_plan *plan, cenote_error *err) {
    cn_archive theirs = plan->source.tags;
    for (const cn_archived *tag = theirs.items; tag < theirs.items + theirs.count; tag++) {
        const cn_archived *ours = cn_archive_find_name(plan->target.tags, tag->name);
        if (ours && plan->replaces && cn_forward_plan_drops_tag(plan, ours)) ours = NULL;
        const char *path = cn_site_name_path(editor->site, "tag", tag->name, &editor->arena);
        CN_TRY(copy_file(editor, path, ours, tag, err));
        if (!ours || !cn_archived_equal(ours, tag)) CN_TRY(confirm_copy(editor, plan, path, tag, NULL, err));
    }
    return CENOTE_OK;
}

static cenote_status carry_out(cn_editor *editor, const cn_forward_plan *plan, cenote_error *err) {
    CN_TRY(cn_forward_trace_leave(editor, plan, err));
    if (plan->replaces) {
        cn_editor_warn_if_unlocked(editor, "a fast-forward that replaces history");
        CN_TRY(drop_history(editor, plan, err));
    }
    CN_TRY(align_schemas(editor, plan, err));
    CN_TRY(copy_snapshots(editor, plan, err));
    CN_TRY(copy_tags(editor, plan, err));
    if (!plan->replaces && plan->latest_hint == plan->last_id) return CENOTE_OK;
    return cn_editor_write_hint(editor, CN_HINT_LATEST, plan->last_id, err);
}

cenote_status cn_history_fast_forward(const cn_site *target, cn_commit_lock *lock, const cn_forward_request *request,
                                      cn_arena *arena, cn_forward_result *out, cenote_error *err) {
    CN_AUTO(cn_editor) editor = {0};
    cn_forward_plan plan;
    CN_TRY(cn_editor_open(target, lock, request->dry_run, &editor, err));
    CN_TRY(cn_forward_plan_make(target, request->branch, arena, &plan, err));
    if (plan.replaces) CN_TRY(cn_forward_weigh_losses(&editor, &plan, request, err));
    if (!request->dry_run)
        CN_TRY(cn_context(carry_out(&editor, &plan, err), err, "the fast-forward stopped part way; run it again"));
    *out = (cn_forward_result){.method = plan.replaces ? CENOTE_FORWARD_REPLACE : CENOTE_FORWARD_APPEND,
                               .snapshot_id = plan.last_id,
                               .copied_snapshots = (size_t)(plan.last_id + 1 - plan.copy_from_id),
                               .discarded = plan.discarded};
    return CENOTE_OK;
}
