/* restore.c: tags the state to bring back, and commits it.
 * I1. The tag is there before the commit starts, so no clean-up can take the files in between.
 * I2. Java's expiry deletes a file that some snapshot removed even if a later one has added it again, unless a tag has
 *     it. So the tag stays if files came back and the caller named no tag of their own. */
#include "catalog/restore.h"

#include "meta/refusals.h"
#include "table/staged.h"

static cenote_status find_target(const cn_subject *subject, int64_t snapshot_id, const char *tag, cn_arena *arena,
                                 const cn_snapshot **out, cenote_error *err) {
    if (!tag) return cn_history_find_target(&subject->table->site, snapshot_id, NULL, arena, out, err);
    cn_tag *loaded;
    CN_NEW(loaded, arena, 1, err);
    *out = &loaded->snapshot;
    return subject->catalog->ops->history->load_tag(subject, tag, arena, loaded, err);
}

/* The target was read before it was tagged, and may have been replaced by another of the same id in between. */
static cenote_status commit_if_unchanged(const cn_subject *subject, const char *tag, const cn_commit_spec *spec,
                                         cn_commit_result *result, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    const cn_snapshot *again;
    CN_TRY(find_target(subject, spec->restored->id, tag, &arena, &again, err));
    if (cn_snapshot_same(again, spec->restored)) return cn_staged_commit(subject->table, spec, result, err);
    return cn_fail(err, CENOTE_CONFLICT, "snapshot %" PRId64 " was replaced during the restore", again->id);
}

cenote_status cn_restore(const cn_subject *subject, int64_t snapshot_id, const char *tag, const cn_commit_spec *spec,
                         cn_commit_result *result, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    const cn_history_ops *history = subject->catalog->ops->history;
    const cenote_context *context = subject->catalog->context;
    cn_commit_spec commit = *spec;
    commit.overwrite = CN_OVERWRITE_ALL;
    *result = (cn_commit_result){0};
    CN_TRY(cn_features_check(&subject->table->config, CN_ACCESS_WRITE, err));
    CN_TRY(find_target(subject, snapshot_id, tag, &arena, &commit.restored, err));
    if (commit.dry_run) return cn_staged_commit(subject->table, &commit, result, err);

    cn_tag_request guard = {.snapshot_id = commit.restored->id, .retained_ms = CN_ABSENT};
    cn_uuid uuid = cn_uuid_new(context);
    CN_SET(guard.name, cn_arena_printf(&arena, CN_RESTORE_TAG_PREFIX "%" PRId64 "-%.8s", guard.snapshot_id, uuid.text),
           err);
    cenote_status status = history->create_tag(subject, &guard, err);
    if (status == CENOTE_OUTCOME_UNKNOWN && err) err->code = CENOTE_IO; /* the rows are certainly not committed */
    if (status != CENOTE_OK) return status == CENOTE_OUTCOME_UNKNOWN ? CENOTE_IO : status;
    commit.restored_tag = tag ? tag : guard.name;
    status = commit_if_unchanged(subject, tag, &commit, result, err);

    bool files_came_back = status == CENOTE_OK && result->outcome == CN_COMMITTED &&
                           (result->files_added > 0 || commit.restored->index_manifest);
    cenote_error problem;
    if (status == CENOTE_OUTCOME_UNKNOWN || (files_came_back && !tag)) return status;
    if (history->drop_tag(subject, guard.name, &problem) != CENOTE_OK)
        cn_log(context, CENOTE_LOG_WARNING, "the tag '%s' may be left behind: %s", guard.name, problem.message);
    return status;
}
