/* choose.c: the functions whose result is one of the records' values, or null. They choose rows and copy once. */
#include "merge/fold/fold.h"

#include "column/gather_nulls.h"
#include "column/value.h"

static inline bool is_null(const cn_fold *fold, cn_ref ref) {
    return ref.source == CN_FOLD_NULL.source || cn_column_is_null(fold->sources[ref.source], ref.row);
}

/* `settled` is set once one of the two first-value functions has taken its value. */
static CN_ALWAYS_INLINE cn_ref add(const cn_fold *fold, cn_fold_function function, cn_ref earlier, cn_ref later,
                                   bool *settled) {
    switch (function) {
    case CN_FOLD_LAST_NON_NULL: return is_null(fold, later) ? earlier : later;
    case CN_FOLD_FIRST_VALUE:
    case CN_FOLD_FIRST_NON_NULL:
        if (*settled || (function == CN_FOLD_FIRST_NON_NULL && is_null(fold, later))) return earlier;
        *settled = true;
        return later;
    default: return later;
    }
}

static CN_ALWAYS_INLINE cn_ref retract(const cn_fold *fold, cn_fold_function function, cn_ref state, cn_ref input,
                                       bool older) {
    switch (function) {
    case CN_FOLD_ORDERING: return older ? state : input;
    case CN_FOLD_PROTECTED: return older ? state : CN_FOLD_NULL;
    case CN_FOLD_LAST_NON_NULL: return is_null(fold, input) ? state : CN_FOLD_NULL;
    default: return CN_FOLD_NULL;
    }
}

static CN_ALWAYS_INLINE void choose(cn_fold fold, cn_fold_function function, cn_ref *restrict picks) {
    const cn_ref *refs = fold.plan->refs;
    cn_ref state = CN_FOLD_NULL;
    bool settled = false;
    for (size_t record = 0, count = fold.plan->count; record < count; record++) {
        uint8_t step = cn_fold_step(&fold, record);
        cn_ref input = refs[record];
        bool older = step & CN_STEP_OLDER, is_last = step & CN_STEP_LAST;
        if (step & CN_STEP_LOAD) state = input;
        if (step & CN_STEP_ADD) state = add(&fold, function, older ? input : state, older ? state : input, &settled);
        if (CN_UNLIKELY(step & CN_STEP_RETRACT)) state = retract(&fold, function, state, input, older);
        *picks = state;
        picks += is_last;
        state = is_last ? CN_FOLD_NULL : state;
        settled &= !is_last;
    }
}

/* When every record adds, each key starts from its first record, null or not, and later values are laid over it. In a
 * partial update most columns have none. */
static cenote_status overlay(const cn_fold *fold, cn_column *out, cenote_error *err) {
    const cn_fold_plan *plan = fold->plan;
    size_t source_count = plan->versions->batch_count;
    bool has_later_values = false;
    for (size_t i = 0; i < source_count; i++)
        has_later_values |= plan->has_later[i] && fold->sources[i]->null_count < fold->sources[i]->length;
    if (!has_later_values)
        return cn_column_gather(fold->context, fold->sources, source_count, plan->first_refs, plan->key_count, out,
                                err);
    CN_AUTO(cn_block_ref) block = NULL;
    CN_AUTO_FREE cn_validity_probe *probes = NULL;
    CN_SET(probes, cn_validity_probes(fold->sources, source_count), err);
    CN_TRY(cn_block_new(fold->context, (plan->key_count + 1) * sizeof(cn_ref), &block, err));
    /* The picks start at the second place. Nulls are stored in the first, which saves a branch. */
    cn_ref *places = (cn_ref *)block->data;
    memcpy(places + 1, plan->first_refs, plan->key_count * sizeof *places);
    for (const cn_later_record *at = plan->later, *end = at + (plan->count - plan->key_count); at < end; at++)
        places[((size_t)at->key + 1) * cn_probe_is_valid(probes[at->ref.source], at->ref.row)] = at->ref;
    return cn_column_gather(fold->context, fold->sources, source_count, places + 1, plan->key_count, out, err);
}

static bool takes_last_record(const cn_fold *fold) {
    cn_fold_function function = fold->rule->function;
    if (function == CN_FOLD_KEY) return true;
    if (fold->rule->group >= 0 || !fold->plan->only_adds) return false;
    size_t null_count = 0;
    for (size_t i = 0; i < fold->plan->versions->batch_count; i++) null_count += fold->sources[i]->null_count;
    return function == CN_FOLD_LAST_VALUE || (function == CN_FOLD_LAST_NON_NULL && !null_count);
}

cenote_status cn_fold_choose(const cn_fold *fold, cn_column *out, cenote_error *err) {
    const cn_fold_plan *plan = fold->plan;
    size_t source_count = plan->versions->batch_count;
    if (takes_last_record(fold))
        return cn_column_gather(fold->context, fold->sources, source_count, plan->last_refs, plan->key_count, out, err);
    if (fold->rule->function == CN_FOLD_LAST_NON_NULL && fold->rule->group < 0 && plan->later)
        return overlay(fold, out, err);
    CN_AUTO(cn_block_ref) block = NULL;
    CN_TRY(cn_block_new(fold->context, plan->key_count * sizeof(cn_ref), &block, err));
    cn_ref *picks = (cn_ref *)block->data;
    switch (fold->rule->function) {
    case CN_FOLD_ORDERING: choose(*fold, CN_FOLD_ORDERING, picks); break;
    case CN_FOLD_PROTECTED: choose(*fold, CN_FOLD_PROTECTED, picks); break;
    case CN_FOLD_LAST_VALUE: choose(*fold, CN_FOLD_LAST_VALUE, picks); break;
    case CN_FOLD_FIRST_VALUE: choose(*fold, CN_FOLD_FIRST_VALUE, picks); break;
    case CN_FOLD_FIRST_NON_NULL: choose(*fold, CN_FOLD_FIRST_NON_NULL, picks); break;
    default: choose(*fold, CN_FOLD_LAST_NON_NULL, picks);
    }
    return cn_fold_gather(fold->context, fold->type, fold->sources, source_count, picks, plan->key_count, out, err);
}

/* `id` stands for all the types that are stored like it. */
static CN_ALWAYS_INLINE int compare(cn_type_id id, const cn_column *values, size_t a, size_t b) {
    const void *data = values->values;
    switch (id) {
    case CN_TYPE_INT: return CN_COMPARE(((const int32_t *)data)[a], ((const int32_t *)data)[b]);
    case CN_TYPE_BIGINT: return CN_COMPARE(((const int64_t *)data)[a], ((const int64_t *)data)[b]);
    case CN_TYPE_DECIMAL: return CN_COMPARE(((const cn_int128 *)data)[a], ((const cn_int128 *)data)[b]);
    case CN_TYPE_FLOAT:
        return CN_COMPARE(cn_double_order(((const float *)data)[a]), cn_double_order(((const float *)data)[b]));
    case CN_TYPE_DOUBLE:
        return CN_COMPARE(cn_double_order(((const double *)data)[a]), cn_double_order(((const double *)data)[b]));
    case CN_TYPE_VARBINARY: return cn_bytes_compare(cn_column_bytes_at(values, a), cn_column_bytes_at(values, b));
    default: return CN_COMPARE(cn_column_int_at(values, a), cn_column_int_at(values, b));
    }
}

static CN_ALWAYS_INLINE void choose_extremes(cn_fold fold, cn_type_id id, cn_column values, cn_ref *restrict picks) {
    int direction = fold.rule->function == CN_FOLD_MAX ? 1 : -1;
    uint32_t best = 0;
    bool present = false;
    for (uint32_t record = 0, count = (uint32_t)fold.plan->count; record < count; record++) {
        uint8_t step = fold.steps[record];
        present &= !(step & CN_STEP_LOAD);
        bool counts = ((step & (CN_STEP_LOAD | CN_STEP_ADD)) != 0) & !cn_column_is_null(&values, record);
        bool beats = compare(id, &values, record, best) * direction > 0;
        best = counts & (!present | beats) ? record : best;
        present |= counts;
        *picks = present ? (cn_ref){best, 0} : CN_FOLD_NULL;
        picks += step / CN_STEP_LAST;
        present &= !(step & CN_STEP_LAST);
    }
}

cenote_status cn_fold_extremes(const cn_fold *fold, const cn_column *values, cn_column *out, cenote_error *err) {
    CN_AUTO(cn_block_ref) block = NULL;
    CN_TRY(cn_block_new(fold->context, fold->plan->key_count * sizeof(cn_ref), &block, err));
    cn_ref *picks = (cn_ref *)block->data;
    if (values->layout == CN_LAYOUT_BYTES)
        choose_extremes(*fold, CN_TYPE_VARBINARY, *values, picks);
    else if (fold->type->id == CN_TYPE_FLOAT)
        choose_extremes(*fold, CN_TYPE_FLOAT, *values, picks);
    else if (fold->type->id == CN_TYPE_DOUBLE)
        choose_extremes(*fold, CN_TYPE_DOUBLE, *values, picks);
    else if (values->width == sizeof(cn_int128))
        choose_extremes(*fold, CN_TYPE_DECIMAL, *values, picks);
    else if (values->width == sizeof(int64_t))
        choose_extremes(*fold, CN_TYPE_BIGINT, *values, picks);
    else if (values->width == sizeof(int32_t))
        choose_extremes(*fold, CN_TYPE_INT, *values, picks);
    else
        choose_extremes(*fold, CN_TYPE_SMALLINT, *values, picks);
    return cn_fold_gather(fold->context, fold->type, &values, 1, picks, fold->plan->key_count, out, err);
}
