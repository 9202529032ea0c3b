/* lists.c: the functions on arrays and maps. A state is a list of row numbers among all the records' elements, and the
 * elements themselves are copied once, at the end.
 * I1. An element enters a state at most once, so every array here has room for all of them.
 * I2. While `indexed`, slots[id] is one more than the place in the state of the element with that id; else all are 0.
 */
#include "merge/fold/elements.h"
#include "merge/fold/fold.h"

#define NO_ELEMENT UINT32_MAX

typedef struct {
    const cn_column_rule *rule;
    const cn_column *lists, *elements;
    const cn_type *element_type;
    bool keyed; /* the state holds each id once */
    uint32_t *ids, *slots;
    uint32_t *beneath; /* nested_partial_update: the earlier element with the same key, which fills this one's nulls */
    uint32_t *state;   /* it follows the results of the earlier keys */
    uint32_t *inputs;
    size_t count;
    int64_t limit; /* of `count`, for the inputs at hand */
    bool present, indexed;
} folder;

static void drop_index(folder *self) {
    for (size_t i = 0; self->indexed && self->keyed && i < self->count; i++) self->slots[self->ids[self->state[i]]] = 0;
    self->indexed = false;
}

/* Whether a nested row takes no part. */
static cenote_status is_skipped(const folder *self, uint32_t element, bool *out, cenote_error *err) {
    const cn_column_rule *rule = self->rule;
    *out = rule->function >= CN_FOLD_NESTED_UPDATE && cn_column_is_null(self->elements, element);
    for (size_t i = 0; !*out && rule->null_keys != CN_NULL_KEYS_MERGE && i < rule->nested_key.count; i++) {
        *out = cn_column_is_null(&self->elements->children[rule->nested_key.indexes[i]], element);
        if (*out && rule->null_keys == CN_NULL_KEYS_ERROR)
            return cn_fail(err, CENOTE_INVALID, "a nested key is null, and nested-key-null-strategy=error");
    }
    return CENOTE_OK;
}

/* Java orders strings by UTF-16 units, in which U+E000 to U+FFFF come after the characters of four bytes. */
static int compare_times(cn_bytes a, cn_bytes b) {
    size_t at = 0;
    while (at < a.size && at < b.size && a.data[at] == b.data[at]) at++;
    if (at == a.size || at == b.size) return CN_COMPARE(a.size, b.size);
    uint8_t left = a.data[at], right = b.data[at];
    return left >= 0xee && right >= 0xee && (left >= 0xf0) != (right >= 0xf0) ? CN_COMPARE(right, left)
                                                                              : CN_COMPARE(left, right);
}

static const cn_column *times_of(const folder *self) {
    return &self->elements->children[1].children[self->rule->time_field];
}

static bool has_time(const folder *self, uint32_t entry) {
    return !cn_column_is_null(&self->elements->children[1], entry) && !cn_column_is_null(times_of(self), entry);
}

/* Whether `element` takes the place of `held`, which has its id. */
static bool replaces(const folder *self, uint32_t element, uint32_t held, bool is_input) {
    const cn_column_set *sequence = &self->rule->nested_sequence;
    switch (self->rule->function) {
    case CN_FOLD_COLLECT: return false;
    case CN_FOLD_MERGE_MAP_WITH_KEYTIME:
        return !is_input || !has_time(self, held) ||
               compare_times(cn_column_bytes_at(times_of(self), element), cn_column_bytes_at(times_of(self), held)) > 0;
    default:
        return !sequence->count ||
               cn_ordering_compare(&(cn_ordering){sequence->indexes, sequence->count, self->element_type},
                                   self->elements, element, self->elements, held) >= 0;
    }
}

static void remove_id(folder *self, uint32_t id) {
    uint32_t slot = CN_MOVE(self->slots[id]);
    if (!slot) return;
    for (self->count--; slot <= self->count; slot++) {
        self->state[slot - 1] = self->state[slot];
        self->slots[self->ids[self->state[slot]]] = slot;
    }
}

/* Adds an element to an indexed state. One that is not an input was in the state before. */
static cenote_status put(folder *self, uint32_t element, bool is_input, cenote_error *err) {
    bool skipped;
    CN_TRY(is_skipped(self, element, &skipped, err));
    if (is_input && self->rule->function == CN_FOLD_MERGE_MAP_WITH_KEYTIME) {
        if (cn_column_is_null(&self->elements->children[1], element)) remove_id(self, self->ids[element]);
        skipped = !has_time(self, element);
    }
    if (skipped) return CENOTE_OK;
    uint32_t slot = self->keyed ? self->slots[self->ids[element]] : 0;
    if (!slot) {
        if (is_input && (int64_t)self->count >= self->limit) return CENOTE_OK;
        self->state[self->count++] = element;
        if (self->keyed) self->slots[self->ids[element]] = (uint32_t)self->count;
    } else if (replaces(self, element, self->state[slot - 1], is_input)) {
        uint32_t *end = self->beneath ? &self->beneath[element] : NULL;
        while (end && *end != NO_ELEMENT) end = &self->beneath[*end];
        if (end) *end = self->state[slot - 1];
        self->state[slot - 1] = element;
    }
    return CENOTE_OK;
}

static cenote_status build_index(folder *self, cenote_error *err) {
    if (self->indexed) return CENOTE_OK;
    self->indexed = true;
    for (size_t i = 0, count = CN_MOVE(self->count); i < count; i++) CN_TRY(put(self, self->state[i], false, err));
    return CENOTE_OK;
}

/* Writes the record's elements, and returns how many there are. */
static size_t list_elements(const folder *self, size_t record, uint32_t *out) {
    int32_t start = self->lists->offsets[record], end = self->lists->offsets[record + 1];
    for (int32_t at = start; at < end; at++) out[at - start] = (uint32_t)at;
    return (size_t)(end - start);
}

static void load(folder *self, size_t record) {
    drop_index(self);
    self->present = !cn_column_is_null(self->lists, record);
    self->count = list_elements(self, record, self->state);
}

static cenote_status add_inputs(folder *self, size_t count, cenote_error *err) {
    cn_fold_function function = self->rule->function;
    if (!self->present && (function == CN_FOLD_MERGE_MAP || function == CN_FOLD_MERGE_MAP_WITH_KEYTIME)) {
        memcpy(self->state, self->inputs, count * sizeof *self->state);
        self->count = count;
    } else {
        /* Without a nested key, Java counts the state's null elements against the limit, and leaves a full one alone.
         */
        int64_t room = self->rule->count_limit - (int64_t)self->count;
        if (!self->keyed && self->present && room <= 0) return CENOTE_OK;
        CN_TRY(build_index(self, err));
        self->limit = self->keyed ? self->rule->count_limit : (int64_t)self->count + room;
        for (size_t i = 0; i < count; i++) CN_TRY(put(self, self->inputs[i], true, err));
    }
    self->present = true;
    return CENOTE_OK;
}

static cenote_status add(folder *self, size_t record, bool older, cenote_error *err) {
    /* Java's collect keeps the order of arrival, except through the wrapper that ignores retracts. */
    if (!older || (self->rule->function == CN_FOLD_COLLECT && !self->rule->ignore_retract))
        return cn_column_is_null(self->lists, record)
                   ? CENOTE_OK
                   : add_inputs(self, list_elements(self, record, self->inputs), err);
    size_t count = self->count;
    bool present = self->present;
    memcpy(self->inputs, self->state, count * sizeof *self->state);
    load(self, record);
    return present ? add_inputs(self, count, err) : CENOTE_OK;
}

/* Meanwhile a slot counts the retracted elements with its id. */
static cenote_status retract(folder *self, size_t record, cenote_error *err) {
    if (!self->present || cn_column_is_null(self->lists, record)) return CENOTE_OK;
    bool one_each = self->rule->function == CN_FOLD_COLLECT;
    if (!one_each) CN_TRY(build_index(self, err));
    drop_index(self);
    size_t count = list_elements(self, record, self->inputs), kept = 0;
    for (size_t i = 0; i < count; i++) {
        bool skipped;
        CN_TRY(is_skipped(self, self->inputs[i], &skipped, err));
        self->slots[self->ids[self->inputs[i]]] += !skipped;
    }
    for (size_t i = 0; i < self->count; i++) {
        uint32_t *retracted = &self->slots[self->ids[self->state[i]]];
        if (*retracted)
            *retracted -= one_each;
        else
            self->state[kept++] = self->state[i];
    }
    for (size_t i = 0; i < count; i++) self->slots[self->ids[self->inputs[i]]] = 0;
    self->count = kept;
    return CENOTE_OK;
}

static cenote_status number_elements(const cn_fold *fold, folder *self, cenote_error *err) {
    bool needed = self->keyed;
    for (size_t record = 0; record < fold->plan->count; record++)
        needed |= cn_fold_step(fold, record) & CN_STEP_RETRACT;
    if (!needed) return CENOTE_OK;
    memset(self->slots, 0, self->elements->length * sizeof *self->slots);
    const cn_column *keys = cn_type_is_map(fold->type) ? &self->elements->children[0] : self->elements;
    return cn_element_ids(keys, self->rule->nested_key, self->ids, err);
}

static cenote_status copy_elements(cenote_context *context, folder *self, const uint32_t *chosen, size_t count,
                                   cn_column *out, cenote_error *err) {
    CN_TRY(cn_column_take(context, self->elements, chosen, count, out, err));
    for (size_t field = 0; self->beneath && field < out->child_count; field++) {
        const cn_column *values = &self->elements->children[field];
        if (!out->children[field].null_count) continue;
        for (size_t i = 0; i < count; i++) {
            uint32_t element = chosen[i];
            while (cn_column_is_null(values, element) && self->beneath[element] != NO_ELEMENT)
                element = self->beneath[element];
            self->inputs[i] = element;
        }
        cn_column_clear(&out->children[field]);
        CN_TRY(cn_column_take(context, values, self->inputs, count, &out->children[field], err));
    }
    return CENOTE_OK;
}

cenote_status cn_fold_lists(const cn_fold *fold, const cn_column *values, cn_column *out, cenote_error *err) {
    const cn_column_rule *rule = fold->rule;
    size_t total = values->children->length;
    CN_AUTO(cn_block_ref) scratch = NULL;
    CN_TRY(cn_block_new(fold->context, 5 * total * sizeof(uint32_t) + fold->plan->key_count, &scratch, err));
    uint32_t *chosen = (uint32_t *)scratch->data;
    uint8_t *present = (uint8_t *)(chosen + 5 * total);
    folder self = {.rule = rule,
                   .lists = values,
                   .elements = values->children,
                   .element_type = fold->type->fields->type,
                   .keyed = rule->function == CN_FOLD_COLLECT ? rule->distinct
                                                              : cn_type_is_map(fold->type) || rule->nested_key.count,
                   .state = chosen,
                   .inputs = chosen + total,
                   .ids = chosen + 2 * total,
                   .slots = chosen + 3 * total};
    if (rule->function == CN_FOLD_NESTED_PARTIAL_UPDATE)
        self.beneath = memset(chosen + 4 * total, 0xff, total * sizeof(uint32_t));
    CN_TRY(number_elements(fold, &self, err));

    CN_AUTO(cn_column) results = {0};
    CN_TRY(cn_column_new_list(fold->context, fold->plan->key_count, &results, err));
    for (size_t record = 0, key = 0; record < fold->plan->count; record++) {
        uint8_t step = cn_fold_step(fold, record);
        if (step & CN_STEP_LOAD) load(&self, record);
        if (step & CN_STEP_ADD) CN_TRY(add(&self, record, step & CN_STEP_OLDER, err));
        if (step & CN_STEP_RETRACT) CN_TRY(retract(&self, record, err));
        if (!(step & CN_STEP_LAST)) continue;
        drop_index(&self);
        self.state += CN_MOVE(self.count);
        present[key] = CN_MOVE(self.present);
        results.offsets[++key] = (int32_t)(self.state - chosen);
    }
    CN_TRY(copy_elements(fold->context, &self, chosen, (size_t)(self.state - chosen), results.children, err));
    CN_TRY(cn_fold_set_nulls(fold->context, present, &results, err));
    *out = CN_MOVE(results);
    return CENOTE_OK;
}
