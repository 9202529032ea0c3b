/* steps.c: decides what each record does, from its kind and from the ordering columns of the sequence groups.
 * I1. A key's only record is loaded as it is, and keeps its kind.
 * I2. A delete that removes the row loads its own values, as in Java, and later records build on them.
 * I3. Under partial-update the row then stays removed until an add that could have removed it, had it been a delete. */
#include "merge/fold/fold.h"

#define NOTHING_STORED SIZE_MAX

typedef struct {
    cn_ordering ordering;
    bool removes_row;
    cn_column integers; /* for each record, if one integer column orders the group */
    size_t stored;      /* the record whose ordering values the state has */
    uint8_t *steps;
} group_state;

typedef struct {
    cn_fold_plan *plan;
    const cn_merge_spec *spec;
    const int32_t *levels;
    group_state *groups; /* those that the batches have */
    size_t group_count;
} planner;

static void planner_clear(planner *self) {
    for (size_t g = 0; g < self->group_count; g++) cn_column_clear(&self->groups[g].integers);
    free(self->groups);
}

static cenote_status gather_integers(cenote_context *context, const cn_fold_plan *plan, group_state *group,
                                     cenote_error *err) {
    const cn_type *type = group->ordering.row->fields[group->ordering.indexes[0]].type;
    if (group->ordering.count > 1 || cn_type_layout(type) != CN_LAYOUT_FIXED || cn_type_is_float(type) ||
        type->id == CN_TYPE_DECIMAL)
        return CENOTE_OK;
    CN_AUTO(cn_batch) batch = {0};
    CN_TRY(cn_batch_gather(context, plan->versions->batches, plan->versions->batch_count, group->ordering.indexes, 1,
                           plan->refs, plan->count, &batch, err));
    group->integers = CN_MOVE(batch.children[0]);
    return CENOTE_OK;
}

static cenote_status open_groups(cenote_context *context, planner *self, cenote_error *err) {
    const cn_merge_rules *rules = &self->spec->rules;
    CN_SET(self->groups, calloc(rules->group_count + 1, sizeof *self->groups), err);
    for (size_t g = 0; g < rules->group_count; g++) {
        const cn_column_set *ordering = &rules->groups[g].ordering;
        if (!ordering->count) continue;
        group_state *group = &self->groups[self->group_count++];
        *group = (group_state){.ordering = {ordering->indexes, ordering->count, self->spec->type},
                               .removes_row = rules->groups[g].removes_row,
                               .steps = self->plan->steps + (g + 1) * self->plan->count};
        CN_TRY(gather_integers(context, self->plan, group, err));
    }
    return CENOTE_OK;
}

static inline bool is_unordered(const cn_fold_plan *plan, const group_state *group, size_t record) {
    if (group->integers.length) return cn_column_is_null(&group->integers, record);
    cn_ref ref = plan->refs[record];
    for (size_t i = 0; i < group->ordering.count; i++)
        if (!cn_column_is_null(&plan->versions->batches[ref.source].children[group->ordering.indexes[i]], ref.row))
            return false;
    return true;
}

/* For a record that has ordering values. */
static inline bool is_older(const cn_fold_plan *plan, const group_state *group, size_t record) {
    if (group->stored == NOTHING_STORED) return false;
    if (group->integers.length)
        return !cn_column_is_null(&group->integers, group->stored) &&
               cn_column_int_at(&group->integers, record) < cn_column_int_at(&group->integers, group->stored);
    cn_ref ref = plan->refs[record], stored = plan->refs[group->stored];
    const cn_batch *batches = plan->versions->batches;
    return cn_ordering_compare(&group->ordering, &batches[ref.source], ref.row, &batches[stored.source], stored.row) <
           0;
}

static inline void load_row(planner *self, size_t record) {
    self->plan->steps[record] = CN_STEP_LOAD;
    for (group_state *group = self->groups; group < self->groups + self->group_count; group++) {
        group->steps[record] = CN_STEP_LOAD;
        group->stored = record;
    }
}

static inline void step_groups(planner *self, size_t record, uint8_t action) {
    for (group_state *group = self->groups; group < self->groups + self->group_count; group++) {
        if (is_unordered(self->plan, group, record)) continue;
        bool older = is_older(self->plan, group, record);
        group->steps[record] |= action | (older ? CN_STEP_OLDER : 0);
        group->stored = older ? group->stored : record;
    }
}

/* Whether a -D in the record's place would remove the row. */
static bool removes_row(const planner *self, size_t record) {
    for (const group_state *group = self->groups; group < self->groups + self->group_count; group++)
        if (group->removes_row && !is_unordered(self->plan, group, record) && !is_older(self->plan, group, record))
            return true;
    return self->spec->rules.remove_on_delete;
}

/* What the records of a key have done so far. */
typedef struct {
    bool begun, added, removed;
} row_state;

static cenote_status step_retract(planner *self, size_t record, int kind, row_state *row, cenote_error *err) {
    const cn_merge_spec *spec = self->spec;
    bool partial = spec->config->merge_engine == CN_ENGINE_PARTIAL_UPDATE;
    if (partial && !row->begun) load_row(self, record);
    if (partial && spec->config->ignore_delete) return CENOTE_OK;
    if (partial && !spec->rules.group_count && !spec->rules.remove_on_delete)
        return cn_fail(err, CENOTE_INVALID,
                       "partial-update cannot merge a -U or -D record without 'ignore-delete', a sequence-group or "
                       "'partial-update.remove-record-on-delete'");
    bool removes = kind == CN_DELETE && removes_row(self, record);
    row->removed = removes || (partial && row->removed);
    if (removes)
        load_row(self, record);
    else if (partial)
        step_groups(self, record, CN_STEP_RETRACT);
    else
        self->plan->steps[record] = CN_STEP_RETRACT;
    return CENOTE_OK;
}

/* The one record above level 0 that counts, if there is any. */
static size_t lowest_above_zero(const planner *self, size_t first, size_t end) {
    size_t lowest = end;
    int32_t lowest_level = 0;
    for (size_t record = first; record < end; record++) {
        int32_t level = self->levels[self->plan->refs[record].source];
        if (level <= 0 || (lowest < end && level >= lowest_level)) continue;
        lowest = record;
        lowest_level = level;
    }
    return lowest;
}

static cenote_status step_key(planner *self, size_t key, size_t first, size_t end, cenote_error *err) {
    cn_fold_plan *plan = self->plan;
    size_t complete = self->levels ? lowest_above_zero(self, first, end) : end;
    row_state row = {.added = self->spec->config->merge_engine == CN_ENGINE_AGGREGATION};
    for (size_t g = 0; g < self->group_count; g++) self->groups[g].stored = NOTHING_STORED;
    for (size_t record = first; record < end; record++) {
        cn_ref ref = plan->refs[record];
        if (self->levels && self->levels[ref.source] > 0 && record != complete) {
            plan->only_adds = false;
            continue;
        }
        int kind = cn_versions_kind(plan->versions, ref);
        if (CN_UNLIKELY(cn_is_retract(kind))) {
            plan->only_adds = false;
            CN_TRY(step_retract(self, record, kind, &row, err));
        } else {
            if (row.removed) row.removed = !removes_row(self, record);
            plan->steps[record] = CN_STEP_ADD;
            step_groups(self, record, CN_STEP_ADD);
            row.added = true;
        }
        row.begun = true;
        plan->last_refs[key] = ref;
    }
    plan->kinds[key] = row.removed || !row.added ? CN_DELETE : CN_INSERT;
    return CENOTE_OK;
}

/* The common case, without a branch on where keys end. False, with the plan spoilt, if there is a retract. */
static bool step_adds(cn_fold_plan *plan, const uint8_t *ends) {
    const cn_fold_plan at_hand = *plan;
    int seen = 0;
    for (size_t record = 0, key = 0, is_first = 1; record < at_hand.count; record++) {
        cn_ref ref = at_hand.refs[record];
        int kind = cn_versions_kind(at_hand.versions, ref);
        size_t is_last = ends[record], alone = is_first & is_last;
        at_hand.steps[record] = (uint8_t)((CN_STEP_ADD >> alone) | is_last * CN_STEP_LAST);
        at_hand.kinds[key] = (int8_t)(kind * (int)alone);
        at_hand.last_refs[key] = ref;
        seen |= kind;
        key += is_last;
        is_first = is_last;
    }
    return !cn_is_retract(seen);
}
_Static_assert(CN_STEP_ADD >> 1 == CN_STEP_LOAD && CN_INSERT == 0, "step_adds computes with these");

cenote_status cn_fold_plan_steps(cenote_context *context, cn_fold_plan *plan, const uint8_t *ends,
                                 const int32_t *levels, cenote_error *err) {
    CN_AUTO(planner) self = {.plan = plan, .spec = plan->versions->spec, .levels = levels};
    CN_TRY(open_groups(context, &self, err));
    plan->only_adds = true;
    if (!self.group_count && !levels && step_adds(plan, ends)) return CENOTE_OK;
    memset(plan->steps, 0, plan->count * (self.spec->rules.group_count + 1));
    for (size_t record = 0, first = 0, key = 0; record < plan->count; record++) {
        if (!ends[record]) continue;
        if (record == first) {
            load_row(&self, record);
            plan->last_refs[key] = plan->refs[record];
            plan->kinds[key] = (int8_t)cn_versions_kind(plan->versions, plan->refs[record]);
        } else {
            CN_TRY(step_key(&self, key, first, record + 1, err));
        }
        plan->steps[record] |= CN_STEP_LAST;
        for (size_t g = 0; g < self.group_count; g++) self.groups[g].steps[record] |= CN_STEP_LAST;
        first = record + 1;
        key++;
    }
    return CENOTE_OK;
}

cenote_status cn_fold_plan_overlay(cenote_context *context, cn_fold_plan *plan, const uint8_t *ends, cn_block **memory,
                                   cenote_error *err) {
    /* Each record is stored in both lists and stays in one, so both have a spare place. */
    size_t later_count = plan->count - plan->key_count, batch_count = plan->versions->batch_count;
    size_t size = (plan->key_count + 1) * sizeof(cn_ref) + (later_count + 1) * sizeof(cn_later_record) + batch_count;
    CN_TRY(cn_block_new(context, size, memory, err));
    cn_ref *first_refs = (cn_ref *)(*memory)->data;
    cn_later_record *later = (cn_later_record *)(first_refs + plan->key_count + 1);
    bool *has_later = memset(later + later_count + 1, 0, batch_count);
    const cn_ref *refs = plan->refs;
    for (size_t record = 0, keys = 0, is_first = 1, count = plan->count; record < count; is_first = ends[record++]) {
        first_refs[keys] = refs[record];
        later[record - keys] = (cn_later_record){refs[record], (uint32_t)keys - 1};
        keys += is_first;
    }
    for (size_t i = 0; i < later_count; i++) has_later[later[i].ref.source] = true;
    plan->first_refs = first_refs;
    plan->later = later;
    plan->has_later = has_later;
    return CENOTE_OK;
}
