/* fold.c: plans a batch of keys, and hands each column to its function's kernel. */
#include "merge/fold/fold.h"

#include "base/pool.h"

/* Below this many values, waking another thread costs more than it saves. */
#define MIN_PARALLEL_VALUES 32768

cenote_status cn_fold_gather(cenote_context *context, const cn_type *type, const cn_column *const *sources,
                             size_t source_count, cn_ref *picks, size_t count, cn_column *out, cenote_error *err) {
    bool picks_nulls = false;
    for (size_t i = 0; i < count; i++) picks_nulls |= picks[i].source == CN_FOLD_NULL.source;
    if (!picks_nulls) return cn_column_gather(context, sources, source_count, picks, count, out, err);
    CN_AUTO(cn_column) null = {0};
    CN_AUTO_FREE const cn_column **with_null = NULL;
    CN_TRY(cn_column_new_nulls(context, type, 1, &null, err));
    CN_SET(with_null, calloc(source_count + 1, sizeof(const cn_column *)), err);
    for (size_t i = 0; i <= source_count; i++) with_null[i] = i < source_count ? sources[i] : &null;
    for (size_t i = 0; i < count; i++) picks[i].source = CN_MIN(picks[i].source, (uint32_t)source_count);
    return cn_column_gather(context, with_null, source_count + 1, picks, count, out, err);
}

cenote_status cn_fold_set_nulls(cenote_context *context, const uint8_t *present, cn_column *column, cenote_error *err) {
    if (!memchr(present, 0, column->length)) return CENOTE_OK;
    CN_TRY(cn_column_add_validity(context, column, err));
    for (size_t row = 0; row < column->length; row++) {
        column->validity[row / 8] ^= (uint8_t)(!present[row] << row % 8);
        column->null_count += !present[row];
    }
    return CENOTE_OK;
}

static cenote_status check_retracts(const cn_fold *fold, cenote_error *err) {
    if (fold->rule->can_retract || fold->rule->ignore_retract) return CENOTE_OK;
    uint8_t seen = 0;
    for (size_t i = 0; i < fold->plan->count; i++) seen |= fold->steps[i];
    if (!(seen & CN_STEP_RETRACT)) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "%s cannot take a -U or -D record without the column's option 'ignore-retract'",
                   fold->rule->name);
}

static cenote_status run_kernel(const cn_fold *fold, cn_column *out, cenote_error *err) {
    const cn_fold_plan *plan = fold->plan;
    CN_TRY(check_retracts(fold, err));
    if (fold->rule->function <= CN_FOLD_FIRST_NON_NULL) return cn_fold_choose(fold, out, err);
    CN_AUTO(cn_column) values = {0};
    CN_TRY(cn_column_gather(fold->context, fold->sources, plan->versions->batch_count, plan->refs, plan->count, &values,
                            err));
    switch (fold->rule->function) {
    case CN_FOLD_MIN:
    case CN_FOLD_MAX: return cn_fold_extremes(fold, &values, out, err);
    case CN_FOLD_SUM:
    case CN_FOLD_PRODUCT: return cn_fold_numbers(fold, &values, out, err);
    case CN_FOLD_LISTAGG: return cn_fold_text(fold, &values, out, err);
    case CN_FOLD_RBM32:
    case CN_FOLD_RBM64: return cn_fold_bitmaps(fold, &values, out, err);
    default: return cn_fold_lists(fold, &values, out, err);
    }
}

typedef struct {
    cenote_context *context;
    const cn_fold_plan *plan;
    const cn_merge_output *output;
    cn_batch *out;
} batch_job;

static size_t column_at(const cn_merge_output *output, size_t position) {
    return output->columns ? output->columns[position] : position;
}

static cenote_status fold_column(void *argument, size_t position, cenote_error *err) {
    const batch_job *job = argument;
    const cn_fold_plan *plan = job->plan;
    const cn_merge_spec *spec = plan->versions->spec;
    size_t column = column_at(job->output, position);
    cn_column *out = &job->out->children[position];
    if (column == cn_merge_kind_column(spec)) {
        CN_TRY(cn_column_new_fixed(job->context, 1, plan->key_count, out, err));
        memcpy(out->values, plan->kinds, plan->key_count);
        return CENOTE_OK;
    }
    CN_AUTO_FREE const cn_column **sources = NULL;
    CN_SET(sources, calloc(plan->versions->batch_count, sizeof(const cn_column *)), err);
    for (size_t i = 0; i < plan->versions->batch_count; i++) sources[i] = &plan->versions->batches[i].children[column];
    const cn_field *field = &spec->type->fields[column];
    const cn_column_rule *rule = &spec->rules.columns[column];
    cn_fold fold = {.context = job->context,
                    .plan = plan,
                    .rule = rule,
                    .type = field->type,
                    .sources = sources,
                    .steps = plan->steps + (size_t)(rule->group + 1) * plan->count,
                    .step_mask = rule->ignore_retract ? UINT8_MAX ^ CN_STEP_RETRACT : UINT8_MAX};
    return cn_context(run_kernel(&fold, out, err), err, "merging column '%s'", field->name);
}

static cenote_status drop_retracts(cenote_context *context, const int8_t *kinds, cn_batch *batch, cenote_error *err) {
    int seen = 0;
    for (size_t i = 0; i < batch->length; i++) seen |= kinds[i];
    if (!cn_is_retract(seen)) return CENOTE_OK;
    CN_AUTO(cn_batch) all = CN_MOVE(*batch);
    CN_AUTO(cn_block_ref) keep = NULL;
    CN_TRY(cn_block_new(context, cn_bits_size(all.length), &keep, err));
    memset(keep->data, 0, cn_bits_size(all.length));
    for (size_t i = 0; i < all.length; i++) keep->data[i / 8] |= (uint8_t)(!cn_is_retract(kinds[i]) << i % 8);
    return cn_column_filter(context, &all, keep->data, batch, err);
}

static cenote_status check_not_null(const cn_merge_spec *spec, const cn_merge_output *output, const cn_batch *batch,
                                    cenote_error *err) {
    for (size_t i = 0; i < batch->child_count; i++) {
        const cn_field *field = &spec->type->fields[column_at(output, i)];
        if (batch->children[i].null_count && !field->type->nullable)
            return cn_fail(err, CENOTE_INVALID, "merging leaves a null in column '%s', which is NOT NULL", field->name);
    }
    return CENOTE_OK;
}

static bool has_nulls(const cn_versions *versions) {
    for (const cn_batch *batch = versions->batches; batch < versions->batches + versions->batch_count; batch++)
        for (size_t i = 0; i < batch->child_count; i++)
            if (batch->children[i].null_count) return true;
    return false;
}

cenote_status cn_fold_next(cenote_context *context, const cn_versions *versions, const cn_merge_output *output,
                           cn_merge_cursor *cursor, cn_batch *out, cenote_error *err) {
    cn_ref *refs = cursor->rows.refs + cursor->done;
    const uint8_t *ends = cursor->rows.ends + cursor->done;
    cn_fold_plan plan = {versions, refs, .count = CN_MIN(output->batch_rows, cursor->rows.count - cursor->done)};
    while (!ends[plan.count - 1]) plan.count++;
    for (size_t i = 0; i < plan.count; i++) plan.key_count += ends[i];
    cursor->done += plan.count;
    cn_versions_sort(versions, refs, ends, plan.count);

    CN_AUTO(cn_block_ref) scratch = NULL;
    size_t step_count = plan.count * (versions->spec->rules.group_count + 1);
    CN_TRY(cn_block_new(context, plan.key_count * (sizeof(cn_ref) + 1) + step_count, &scratch, err));
    plan.last_refs = (cn_ref *)scratch->data;
    plan.kinds = (int8_t *)(plan.last_refs + plan.key_count);
    plan.steps = (uint8_t *)plan.kinds + plan.key_count;
    CN_TRY(cn_fold_plan_steps(context, &plan, ends, output->source_levels, err));
    CN_AUTO(cn_block_ref) overlay = NULL;
    if (plan.only_adds && has_nulls(versions)) CN_TRY(cn_fold_plan_overlay(context, &plan, ends, &overlay, err));

    CN_AUTO(cn_batch) batch = {0};
    CN_TRY(cn_column_new_struct(plan.key_count, output->column_count, &batch, err));
    batch_job job = {context, &plan, output, &batch};
    if (plan.count * output->column_count >= MIN_PARALLEL_VALUES)
        CN_TRY(cn_parallel_for(context, output->column_count, fold_column, &job, err));
    else
        for (size_t i = 0; i < output->column_count; i++) CN_TRY(fold_column(&job, i, err));
    if (output->drop_retracts) CN_TRY(drop_retracts(context, plan.kinds, &batch, err));
    CN_TRY(check_not_null(versions->spec, output, &batch, err));
    if (batch.length) *out = CN_MOVE(batch);
    return CENOTE_OK;
}
