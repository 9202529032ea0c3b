/* merge.c: cenote_table_merge_branch, in its order: find the base, stage the rows, announce, commit, confirm.
 * I1. Once the commit has landed the call succeeds: the announcement is enough for the next merge to find it. */
#include "history/merge.h"
#include "api/commit.h"
#include "api/history.h"
#include "catalog/merge_base.h"
#include "history/upkeep/upkeep.h"

typedef struct {
    cenote_table *source, *target; /* with their latest schemas */
    cn_merge_pair pair;
    cn_merge_base base;
    const cn_snapshot *head;
    const char *announcement; /* of what is staged, or NULL */
    cn_branch_merge rows;
    cn_arena arena;
} merge;

static void merge_clear(merge *self) {
    cn_branch_merge_clear(&self->rows);
    cenote_table_close(self->source);
    cenote_table_close(self->target);
    cn_arena_clear(&self->arena);
}

static cenote_status stage(void *state, cn_edit *edit, cenote_error *err) {
    merge *self = state;
    cn_ledger *ledger = self->source->table->ledger;
    cn_merge_base_withdraw(&self->pair, CN_MOVE(self->announcement));
    CN_TRY(cn_merge_base_find(&self->pair, edit->snapshot, &self->arena, &self->base, err));
    CN_TRY(ledger->latest(ledger, NULL, &self->arena, &self->head, err));
    CN_TRY(cn_branch_merge_stage(&self->rows, edit, self->source->table, self->base.snapshot, self->head, err));
    if (!self->head || edit->options->dry_run || cn_edit_is_empty(edit)) return CENOTE_OK;
    CN_SET(edit->commit.user, cn_merge_user(self->head, &self->arena), err);
    return cn_merge_base_announce(&self->pair, self->head->id, edit->snapshot ? edit->snapshot->id : 0, &self->arena,
                                  &self->announcement, err);
}

/* The base moves if another merge of the branch got in first. */
static cenote_status holds(void *state, const cn_snapshot *since, const cn_snapshot *latest, bool *out,
                           cenote_error *err) {
    const merge *self = state;
    CN_AUTO(cn_arena) scratch = {0};
    cn_merge_base base;
    CN_TRY(cn_merge_base_find(&self->pair, latest, &scratch, &base, err));
    *out = cn_snapshot_same(base.snapshot, self->base.snapshot) && (!since || (latest && latest->id > since->id));
    return *out ? cn_branch_merge_holds(&self->rows, since, latest, out, err) : CENOTE_OK;
}

static void confirm(const merge *self, int64_t head_id, int64_t commit_id) {
    cenote_error problem;
    if (cn_merge_base_confirm(&self->pair, head_id, commit_id, &problem) != CENOTE_OK)
        cn_log(self->target->catalog->context, CENOTE_LOG_WARNING,
               "the merge is committed, but not noted on the branch, which merging again would mend: %s",
               problem.message);
}

cenote_status cenote_table_merge_branch(cenote_table *table, const char *branch, const cenote_write_options *options,
                                        cenote_commit_result *result, cenote_error *err) {
    CN_REQUIRE(err, table, branch);
    cenote_write_options given;
    CN_TRY(cn_api_check_commit_result(result, err));
    CN_TRY(cn_api_read_write_options(table, options, &given, err));
    if (given.commit_user) return cn_fail(err, CENOTE_INVALID, "a merge is safe to repeat, and takes no commit user");
    CN_AUTO(merge) self = {0};
    CN_TRY(cn_api_reopen_same(table, &self.target, err));
    CN_TRY(cenote_table_reopen(table, branch, NULL, &self.source, err));
    CN_TRY(cn_api_subject(self.source, &self.pair.source, err));
    CN_TRY(cn_api_subject(self.target, &self.pair.target, err));
    if (strcmp(self.source->table->site.branch, table->table->site.branch) == 0)
        return cn_fail(err, CENOTE_INVALID, "branch '%s' cannot be merged into itself", branch);

    cn_commit_result done;
    cenote_status status = cn_edit_run(self.target->table, &given, (cn_edit_steps){stage, holds, &self}, &done, err);
    if (!done.files_in_use) cn_merge_base_withdraw(&self.pair, CN_MOVE(self.announcement));
    CN_TRY(status);
    if (self.announcement)
        confirm(&self, self.head->id, done.snapshot_id);
    else if (self.base.unconfirmed_id && !given.dry_run)
        confirm(&self, self.base.snapshot->id, self.base.unconfirmed_id);
    cn_upkeep_after_commit(self.target->table, &done);
    return cn_api_report_commit(&done, result, err);
}
