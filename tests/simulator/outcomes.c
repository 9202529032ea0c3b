/* outcomes.c: holds what an operation reported against what it did. */
#include "world.h"

static const sim_commit *latest_commit(int branch) {
    const sim_file *latest = sim_latest(branch, SIM_SNAPSHOT);
    return latest ? latest->commit : NULL;
}

/* A fast-forward that was cut short can leave its target so, until it is run again. */
static bool has_lost_snapshots(int branch) {
    SIM_EACH_FILE(file) {
        if (file->branch == branch && cn_ends_with(file->path, "/snapshot/EARLIEST")) return !latest_commit(branch);
    }
    return false;
}

/* Why an operation may fail with no fault and no rival. */
static bool may_refuse(const sim_operation *self, cenote_status status) {
    switch (self->kind) {
    case SIM_DO_fast_forward:
        /* It would discard commits, or the schema of a tag; or its source is still to be repaired. */
        return (status == CENOTE_CONFLICT && !self->option) ||
               (status == CENOTE_INVALID && sim_count(self->branch, SIM_TAG) > 0) ||
               (status == CENOTE_CORRUPT && sim_has_gap(self->other));
    case SIM_DO_rollback: return status == CENOTE_INVALID && self->target->kind == SIM_TAG;
    case SIM_DO_branch: return status == CENOTE_EXISTS && self->option; /* its fork tag's name is taken */
    case SIM_DO_expire:
    case SIM_DO_vacuum: return status == CENOTE_CORRUPT && sim_has_broken_branch();
    default: return self->kind <= SIM_DO_compact && status == CENOTE_CORRUPT && has_lost_snapshots(self->branch);
    }
}

static bool has_all_tags(int branch, int other) {
    SIM_EACH_FILE(file) {
        if (file->branch != other || file->kind != SIM_TAG) continue;
        const sim_file *copy = sim_find_tag(branch, file->name);
        if (!copy || copy->commit != file->commit) return false;
    }
    return true;
}

static bool changes_nothing(const sim_operation *self) {
    const sim_commit *latest = latest_commit(self->branch);
    sim_rows before = latest ? latest->rows : (sim_rows){0}, after = before;
    sim_model_apply(self, &after);
    return memcmp(&before, &after, sizeof before) == 0;
}

/* Only without rivals, who could have undone it. */
static bool took_effect(const sim_operation *self) {
    const sim_commit *latest = latest_commit(self->branch);
    const sim_file *tag = self->tag ? sim_find_tag(self->branch, self->tag) : NULL;
    switch (self->kind) {
    case SIM_DO_alter: return sim_stamp_of(sim_latest(self->branch, SIM_SCHEMA)) == (int)self->number;
    case SIM_DO_tag: return tag && tag->commit == self->target_commit;
    case SIM_DO_drop_tag: return !tag;
    case SIM_DO_branch: return latest_commit(self->other) == (self->option ? latest : self->target_commit);
    case SIM_DO_drop_branch: return !sim_branch_exists(self->other);
    case SIM_DO_rename_branch: return !sim_branch_exists(self->renamed) && world.branches[self->other].is_whole;
    case SIM_DO_fast_forward: return latest == latest_commit(self->other) && has_all_tags(self->branch, self->other);
    case SIM_DO_rollback: return latest == self->target_commit;
    case SIM_DO_expire: return sim_count(self->branch, SIM_SNAPSHOT) == CN_MIN(self->number, self->snapshots_before);
    case SIM_DO_vacuum: return true;
    default: return self->landed || changes_nothing(self);
    }
}

static void judge_commit(const sim_operation *self, cenote_status status) {
    const char *name = sim_kind_names[self->kind];
    bool has_crashed = self->fault_fired && (self->fault == FAULT_CRASH || self->fault == FAULT_CRASH_AFTER);
    bool is_acknowledged = status == CENOTE_OK && self->result.outcome == CENOTE_COMMITTED;
    if (is_acknowledged && !self->landed && !has_crashed)
        sim_fail("%s was acknowledged, but %s", name, self->strayed ? "is not in the history" : "made no snapshot");
    if (self->landed && !is_acknowledged && status != CENOTE_OUTCOME_UNKNOWN && !has_crashed)
        sim_fail("%s was committed, but reported %s", name, cenote_status_name(status));
}

/* Without a lock, a new reference is safe only once its maker has confirmed its source. */
static void settle_files(const sim_operation *self, cenote_status status) {
    bool is_safe = world.has_locks || world.is_alone || (status == CENOTE_OK && !self->fault_fired);
    for (sim_file *file = world.files; file != world.files + world.paths.keys.count; file++) {
        if (file->maker != self) continue;
        file->maker = NULL;
        if (file->kind == SIM_TAG && !is_safe && !(self->kind == SIM_DO_tag && status == CENOTE_OK))
            file->is_doubtful = file->content.data != NULL;
    }
}

void sim_judge(sim_operation *operation, cenote_status status, const cenote_error *err) {
    const char *name = sim_kind_names[operation->kind];
    if (sim_changes_branches(operation)) world.branches[operation->other].is_reserved = false;
    if (operation->kind == SIM_DO_rename_branch) world.branches[operation->renamed].is_reserved = false;
    if (operation->kind == SIM_DO_branch && status == CENOTE_OK) world.branches[operation->other].is_whole = true;
    settle_files(operation, status);
    world.totals.done[operation->kind] += status == CENOTE_OK;

    if (operation->kind <= SIM_DO_compact) judge_commit(operation, status);
    if (operation->kind == SIM_DO_tag && status == CENOTE_OK && !operation->landed && world.has_locks)
        sim_fail("a tag was acknowledged, but not made");
    if (!world.is_alone) return;
    if (status == CENOTE_OK && !took_effect(operation)) sim_fail("%s succeeded without its effect", name);
    if (status != CENOTE_OK && !operation->fault_fired && !may_refuse(operation, status))
        sim_fail("%s failed with no fault: %s: %s", name, err->context, err->message);
}
