/* choices.c: picks an operation that makes sense on the table as it is, and the fault that it will meet. */
#include "world.h"

#define KEYS 6

static const uint8_t weights[SIM_KINDS] = {
    [SIM_DO_write] = 22,   [SIM_DO_overwrite] = 8,   [SIM_DO_delete] = 5,        [SIM_DO_restore] = 4,
    [SIM_DO_compact] = 5,  [SIM_DO_alter] = 4,       [SIM_DO_tag] = 8,           [SIM_DO_drop_tag] = 6,
    [SIM_DO_branch] = 9,   [SIM_DO_drop_branch] = 4, [SIM_DO_rename_branch] = 1, [SIM_DO_fast_forward] = 9,
    [SIM_DO_rollback] = 4, [SIM_DO_expire] = 14,     [SIM_DO_vacuum] = 4,
};

static sim_kind pick_kind(void) {
    if (!world.is_alone && sim_one_in(2)) return world.favourites[sim_below(CN_COUNT(world.favourites))];
    for (;;) {
        sim_kind kind = (sim_kind)sim_below(SIM_KINDS);
        if (sim_below(weights[SIM_DO_write]) < weights[kind]) return kind;
    }
}

static bool is_whole(int branch) { return world.branches[branch].is_whole; }
static bool is_free(int branch) { return !world.branches[branch].is_reserved && !sim_branch_exists(branch); }
static bool is_droppable(int branch) { return !world.branches[branch].is_reserved && sim_branch_exists(branch); }

/* Of those from `first` on; -1 if none passes. */
static int pick_branch(int first, bool (*passes)(int branch)) {
    int picked = -1;
    for (int branch = first, seen = 0; branch < SIM_BRANCHES; branch++)
        if (passes(branch) && sim_one_in((uint64_t)++seen)) picked = branch;
    return picked;
}

/* Nobody knows of one whose maker has not reported yet. */
static bool pick_target(sim_operation *self, sim_file_kind kind) {
    uint64_t seen = 0;
    SIM_EACH_FILE(file) {
        if (file->branch == self->branch && file->kind == kind && !file->maker && !file->is_doubtful &&
            sim_one_in(++seen))
            self->target = file;
    }
    if (!self->target) return false;
    self->target_commit = self->target->commit;
    self->target_id = self->target->id;
    return true;
}

static bool pick_rows(sim_operation *self) {
    for (uint64_t count = 1 + sim_below(3); count > 0; count--) {
        int id = world.has_key ? (int)sim_below(KEYS) : world.next_id++;
        if (self->partition >= 0 && id % SIM_PARTITIONS != self->partition)
            id = world.has_key ? id ^ 1 : world.next_id++;
        if (id >= SIM_IDS) return false;
        self->deleted[id] = world.has_key && self->kind == SIM_DO_write && sim_one_in(5);
        self->rows.values[id] = self->deleted[id] ? 0 : (uint16_t)++world.next_value;
    }
    return true;
}

static bool pick_deleted(sim_operation *self) {
    const sim_file *latest = sim_latest(self->branch, SIM_SNAPSHOT);
    bool any = false;
    for (int id = 0; latest && id < SIM_IDS; id++)
        any |= self->deleted[id] = latest->commit->rows.values[id] && sim_one_in(3);
    return any;
}

/* No store deletes on a condition, so without a lock a rival that is also dropping it would take the new one. */
static bool was_just_dropped(const char *tag) {
    for (const sim_file *file = world.files; file != world.files + world.paths.keys.count; file++)
        if (file->kind == SIM_TAG && !file->content.data && file->changed_at > world.step_began_at &&
            strcmp(file->name, tag) == 0)
            return true;
    return false;
}

static bool pick_details(sim_operation *self) {
    static const char *const tags[] = {"x", "y", "z"};
    sim_file_kind either = sim_one_in(2) ? SIM_TAG : SIM_SNAPSHOT;
    /* Without a lock, the manual asks that writers be stopped for a rollback, a rename, a drop or a replace. */
    bool may_rewrite = world.is_alone || world.has_locks;
    switch (self->kind) {
    case SIM_DO_overwrite:
        if (world.is_partitioned && self->option) self->partition = (int)sim_below(SIM_PARTITIONS);
        return pick_rows(self);
    case SIM_DO_write: return pick_rows(self);
    case SIM_DO_delete: return pick_deleted(self);
    case SIM_DO_restore: return pick_target(self, either);
    case SIM_DO_alter: self->number = (uint64_t)++world.next_stamp; return true;
    case SIM_DO_tag:
        self->tag = tags[sim_below(CN_COUNT(tags))];
        self->option = sim_one_in(4);
        return !sim_find_tag(self->branch, self->tag) && (may_rewrite || !was_just_dropped(self->tag)) &&
               pick_target(self, SIM_SNAPSHOT);
    case SIM_DO_drop_tag: return pick_target(self, SIM_TAG) && (self->tag = self->target->name);
    case SIM_DO_branch:
        self->other = pick_branch(1, is_free);
        self->option = !pick_target(self, SIM_TAG) && !sim_one_in(4);
        return self->other > 0;
    case SIM_DO_drop_branch: self->branch = 0; return (self->other = pick_branch(1, is_droppable)) > 0 && may_rewrite;
    case SIM_DO_rename_branch:
        self->renamed = self->branch;
        self->branch = 0;
        self->other = pick_branch(1, is_free);
        return self->renamed > 0 && is_droppable(self->renamed) && self->other > 0 && may_rewrite;
    case SIM_DO_fast_forward:
        if (!sim_one_in(4)) self->branch = 0;
        self->other = pick_branch(1, is_whole);
        self->option &= may_rewrite;
        return self->other > 0 && self->other != self->branch && sim_latest(self->other, SIM_SNAPSHOT) &&
               (may_rewrite || sim_only_extends(self->other, self->branch));
    case SIM_DO_rollback: return may_rewrite && pick_target(self, either);
    case SIM_DO_expire: self->number = sim_one_in(3) ? 2 + sim_below(2) : 1; /* fall through */
    default: return sim_latest(self->branch, SIM_SNAPSHOT) != NULL;
    }
}

static void pick_fault(sim_operation *self) {
    /* Without a lock, one that loses a race with its source's expiry must live to undo its last copy. */
    bool is_exposed = self->kind == SIM_DO_fast_forward && !world.is_alone && !world.has_locks;
    if (is_exposed || !sim_one_in(3)) return;
    self->fault = (store_fault)(FAULT_ERROR + sim_below(FAULT_CRASH_AFTER));
    self->counts_only_changes = sim_one_in(2);
    self->fault_at = 1 + sim_below(self->counts_only_changes ? 4 << sim_below(3) : 16 << sim_below(4));
}

void sim_choose(sim_operation *out) {
    do {
        *out = (sim_operation){.kind = pick_kind(), .partition = -1, .result = CENOTE_COMMIT_RESULT_INIT};
        out->branch = pick_branch(0, is_whole);
        /* Rivals mostly meet on the branches that the first process uses. */
        const sim_operation *first = world.processes[0].operation;
        int shared = !first ? -1 : sim_one_in(2) || first->other == 0 ? first->branch : first->other;
        if (shared >= 0 && is_whole(shared) && !sim_one_in(4)) out->branch = shared;
        out->option = sim_one_in(2);
    } while (!pick_details(out));
    if (sim_changes_branches(out)) world.branches[out->other].is_reserved = true;
    if (out->kind == SIM_DO_rename_branch) world.branches[out->renamed].is_reserved = true;
    out->snapshots_before = sim_count(out->branch, SIM_SNAPSHOT);
    pick_fault(out);
}
