/* edit.c: stages, and then commits on condition that the snapshot last checked is still the latest.
 * I1. No commit lands between the last check and ours. So losing a race costs a check, and only rarely a staging. */
#include "table/edit/edit.h"

#include "base/monitor.h"
#include "meta/refusals.h"
#include "table/staged.h"
#include "table/staged_files.h"

static void cn_edit_clear(cn_edit *self) {
    if (self->files_in_use && self->writer) cn_table_writer_hand_over(self->writer);
    cn_table_writer_close(self->writer);
    if (!self->files_in_use && !self->options->dry_run)
        cn_staged_discard(self->table, (cn_messages){self->messages.items, self->messages.count}, NULL, 0);
    free(self->messages.items);
    cn_arena_clear(&self->arena);
}

cenote_status cn_edit_write(cn_edit *self, cn_batch *records, cenote_error *err) {
    CN_AUTO(cn_batch) taken = CN_MOVE(*records);
    if (!taken.length) return CENOTE_OK;
    if (!self->writer) CN_TRY(cn_table_writer_open(self->table, self->options, &self->writer, err));
    return cn_table_writer_add(self->writer, &taken, err);
}

cenote_status cn_edit_check_schema(const cn_table *table, const cn_snapshot *snapshot, cenote_error *err) {
    if (!snapshot || snapshot->schema_id <= table->schema.id) return CENOTE_OK;
    return cn_fail(err, CENOTE_CONFLICT, "the schema of branch '%s' changed meanwhile", table->site.branch);
}

cenote_status cn_edit_untouched(cn_inventory inventory, const cn_snapshot *since, const cn_snapshot *latest, bool *out,
                                cenote_error *err) {
    int64_t since_id = since ? since->id : 0;
    *out = latest && latest->id > since_id;
    for (int64_t id = CN_MAX(since_id, 1); *out && id <= latest->id; id++) {
        CN_AUTO(cn_arena) scratch = {0};
        const cn_snapshot *snapshot = latest;
        cn_splits added = {0};
        if (id < latest->id) CN_TRY(cn_snapshot_find(&inventory.scan->table->site, id, &scratch, &snapshot, err));
        *out = snapshot &&
               (id == since_id ? cn_snapshot_same(snapshot, since) : snapshot->commit_kind != CN_COMMIT_OVERWRITE);
        if (*out && id > since_id && snapshot->commit_kind == CN_COMMIT_APPEND)
            CN_TRY(cn_inventory_listed(inventory, snapshot->delta_list, &scratch, &added, err));
        *out &= !added.count;
    }
    return CENOTE_OK;
}

typedef struct {
    cn_table *table;
    const cenote_write_options *options;
    cn_edit_steps steps;
    cn_commit_result *result;
    cn_retries retries;
} runner;

static cenote_status stage(const runner *self, cn_edit *edit, cenote_error *err) {
    cn_messages written = {0}, *all = &edit->commit.messages;
    CN_TRY(self->steps.stage(self->steps.state, edit, err));
    if (edit->writer) CN_TRY(cn_table_writer_finish(edit->writer, &written, err));
    CN_NEW(all->items, &edit->arena, edit->messages.count + written.count, err);
    for (size_t i = 0; i < edit->messages.count; i++) all->items[all->count++] = edit->messages.items[i];
    for (size_t i = 0; i < written.count; i++) all->items[all->count++] = written.items[i];
    return CENOTE_OK;
}

static cenote_status lose(runner *self, cenote_error *err) {
    CN_TRY(cn_retries_wait(&self->retries, 0, err));
    return cn_monitor_check(self->options->monitor, err);
}

/* Sets `again` if the edit has to be staged anew. */
static cenote_status commit(runner *self, cn_edit *edit, bool *again, cenote_error *err) {
    cn_ledger *ledger = self->table->ledger;
    /* New records are renumbered to outrank what lands meanwhile, which cannot be done beside rewritten files. */
    edit->commit.is_staged = edit->writer && !edit->messages.count;
    bool may_be_outranked = edit->writer && edit->messages.count && cn_table_has_key(&self->table->config);
    edit->commit.fresh_files = edit->commit.has_if_snapshot = true;
    for (const cn_snapshot *checked = edit->snapshot, *latest;; checked = latest) {
        cenote_error failure;
        edit->commit.if_snapshot_id = checked ? checked->id : 0;
        edit->commit.if_snapshot = checked;
        cenote_status status = cn_staged_commit(self->table, &edit->commit, self->result, &failure);
        edit->files_in_use = self->result->files_in_use;
        if (status == CENOTE_OK) return CENOTE_OK;
        if (status != CENOTE_CONFLICT || edit->files_in_use || self->options->if_snapshot)
            return cn_error_forward(&failure, err);
        CN_TRY(lose(self, err));
        CN_TRY(ledger->latest(ledger, NULL, &edit->arena, &latest, err));
        if (cn_snapshot_same(latest, checked)) {
            /* The conflict is then with a commit that seemed harmless, such as a compaction of a removed file. */
            *again = checked != edit->snapshot;
            return *again ? CENOTE_OK : cn_error_forward(&failure, err);
        }
        bool holds = false;
        if (!may_be_outranked) CN_TRY(self->steps.holds(self->steps.state, checked, latest, &holds, err));
        *again = !holds;
        if (*again) return CENOTE_OK;
    }
}

/* The files of a snapshot can expire while they are read, once it is no longer the latest. */
static bool was_overtaken(cn_edit *edit) {
    const cn_snapshot *latest;
    return edit->table->ledger->latest(edit->table->ledger, NULL, &edit->arena, &latest, NULL) == CENOTE_OK &&
           !cn_snapshot_same(latest, edit->snapshot);
}

static cenote_status attempt(runner *self, bool *again, cenote_error *err) {
    CN_AUTO(cn_edit) edit = {.table = self->table, .options = self->options};
    CN_TRY(cn_commit_spec_of(&self->table->config, self->options, &edit.arena, &edit.commit, err));
    CN_TRY(self->table->ledger->latest(self->table->ledger, NULL, &edit.arena, &edit.snapshot, err));
    CN_TRY(cn_edit_check_schema(self->table, edit.snapshot, err));
    /* The commit tells a repeat from a conflict. */
    if (edit.commit.has_if_snapshot && edit.commit.if_snapshot_id != (edit.snapshot ? edit.snapshot->id : 0))
        return cn_staged_commit(self->table, &edit.commit, self->result, err);
    cenote_status status = stage(self, &edit, err);
    *again = status == CENOTE_NOT_FOUND && was_overtaken(&edit);
    if (status != CENOTE_OK) return *again ? lose(self, err) : status;
    CN_TRY(commit(self, &edit, again, err));
    cn_commit_result *result = self->result;
    if (*again || !edit.row_count || result->outcome == CN_COMMIT_ALREADY_DONE) return CENOTE_OK;
    result->rows_added = (int64_t)edit.row_count;
    if (self->options->dry_run && result->outcome == CN_COMMIT_SKIPPED_EMPTY) {
        result->outcome = CN_COMMIT_DRY_RUN;
        result->snapshot_id++;
    }
    return CENOTE_OK;
}

cenote_status cn_edit_run(cn_table *table, const cenote_write_options *options, cn_edit_steps steps,
                          cn_commit_result *result, cenote_error *err) {
    runner self = {table, options, steps, result, cn_retries_start(table->site.context, &table->config)};
    *result = (cn_commit_result){0};
    if (options->mode != CENOTE_APPEND || options->partition || options->shard_count)
        return cn_fail(err, CENOTE_INVALID, "a write mode, a partition and shards apply only to writing rows");
    CN_TRY(cn_features_check(&table->config, CN_ACCESS_WRITE, err));
    for (bool again = true; CN_MOVE(again);) CN_TRY(attempt(&self, &again, err));
    return CENOTE_OK;
}
