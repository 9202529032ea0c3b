/* batch.c: late materialisation. A step on one dictionary-coded column is evaluated once for each dictionary value,
 * and then on codes; the column becomes values only for the rows that pass every step. */
#include "format/parquet/read/batch.h"

#include "base/pool.h"
#include "column/gather.h"
#include "format/parquet/read/flat.h"
#include "format/parquet/read/nested.h"

/* Less work than this, in rows times columns, is not worth waking a thread for. */
enum { LEAST_PARALLEL_CELLS = 8192 };
enum { MOST_CODED_DICTIONARY_BYTES = 256 << 10, LONGEST_CODED_STRING = 32 };

typedef struct cn_pq_field_state {
    bool is_decoded, is_codes;
    cn_pq_budget budget;
    cn_block *code_matches; /* a bit for each dictionary value: whether it passes the field's step */
    bool null_matches;
} field_state;

cenote_status cn_pq_batcher_init(cn_pq_batcher *batcher, cn_arena *arena, cenote_error *err) {
    CN_NEW(batcher->jobs, arena, batcher->plan->field_count, err);
    CN_NEW(batcher->columns, arena, batcher->plan->field_count, err);
    CN_NEW(batcher->states, arena, batcher->plan->field_count, err);
    return CENOTE_OK;
}

void cn_pq_batcher_clear(cn_pq_batcher *batcher) {
    for (size_t f = 0; batcher->states && f < batcher->plan->field_count; f++)
        cn_block_ref_clear(&batcher->states[f].code_matches);
    cn_block_ref_clear(&batcher->picks);
    cn_block_ref_clear(&batcher->matches);
    cn_block_ref_clear(&batcher->kept);
}

/* Codes save work if the dictionary stays in cache. Nulls take the first value,
 * which would be a waste of strings if they were many. */
static bool codes_pay(const cn_pq_dictionary *dictionary, const cn_column *codes) {
    const cn_column *values = &dictionary->values;
    if (cn_column_size_bytes(values) > MOST_CODED_DICTIONARY_BYTES) return false;
    return values->layout == CN_LAYOUT_FIXED ||
           (dictionary->longest_bytes <= LONGEST_CODED_STRING && codes->null_count <= codes->length / 2);
}

/* Turns a field's codes into values, or into a coded column if `stays_coded`. */
static cenote_status resolve_codes(cn_pq_batcher *b, size_t f, bool stays_coded, cenote_error *err) {
    const cn_pq_chunk *chunk = &b->chunks[b->plan->fields[f].first_chunk];
    cn_column *column = &b->columns[f];
    b->states[f].is_codes = false;
    if (stays_coded && codes_pay(&chunk->dictionary, column)) {
        CN_SET(column->children, calloc(1, sizeof *column->children), err);
        column->child_count = 1;
        return cn_column_share(&chunk->dictionary.values, column->children, err);
    }
    CN_AUTO(cn_column) codes = CN_MOVE(*column);
    return cn_pq_flat_decode(chunk, &codes, &b->states[f].budget, column, err);
}

/* Not if its values are no larger than codes. */
static bool may_be_coded(const cn_pq_batcher *b, const cn_pq_field *field) {
    const bool *allowed = b->plan->spec.may_be_coded;
    const cn_pq_leaf *leaf = b->chunks[field->first_chunk].leaf;
    return allowed && field->last_step < 0 && allowed[field->output] &&
           (!leaf->width || leaf->width > sizeof(uint32_t));
}

static cenote_status decode_with(cn_pq_batcher *b, size_t f, cn_coder *coder, cenote_error *err) {
    const cn_pq_field *field = &b->plan->fields[f];
    field_state *state = &b->states[f];
    cn_pq_chunk *chunks = &b->chunks[field->first_chunk];
    cn_pq_tools tools = {coder, &state->budget};
    if (state->is_codes) return resolve_codes(b, f, false, err);
    state->is_decoded = true;
    if (field->node->children) return cn_pq_nested_read(field->node, chunks, b->rows, tools, &b->columns[f], err);
    bool stays_coded = may_be_coded(b, field),
         wants_codes = stays_coded || (field->last_step >= 0 && field->may_be_codes);
    CN_TRY(cn_pq_flat_read(chunks, b->rows, tools, wants_codes ? &state->is_codes : NULL, &b->columns[f], err));
    return stays_coded && state->is_codes ? resolve_codes(b, f, true, err) : CENOTE_OK;
}

static cenote_status decode_field(void *argument, size_t job, cenote_error *err) {
    cn_pq_batcher *b = argument;
    size_t f = b->jobs[job];
    cn_coder *coder;
    CN_SET(coder, cn_coders_borrow(b->coders), err);
    /* One row has to be read whatever it takes, up to what offsets can express. */
    b->states[f].budget.limit_bytes = b->rows.count > 1 ? CN_BATCH_BYTES : INT32_MAX;
    cenote_status status = decode_with(b, f, coder, err);
    cn_coders_return(b->coders, coder);
    /* In a look-up, the next column then takes the same memory, and touching fresh memory is most of the work. */
    if (b->is_last && !b->plan->fields[f].node->children)
        cn_pq_chunk_drop_page(&b->chunks[b->plan->fields[f].first_chunk]);
    b->states[f].budget.exceeded &= b->rows.count > 1;
    return cn_context(status, err, "column %s", b->plan->fields[f].name);
}

static cenote_status run_jobs(cn_pq_batcher *b, size_t count, cenote_error *err) {
    size_t span = b->rows.picks ? b->rows.picks[b->rows.count - 1] - b->rows.picks[0] : b->rows.count;
    if (b->is_last && b->rows.picks) span += b->rows.picks[0]; /* their pages are opened, however few they are */
    if (count > 1 && span * count >= LEAST_PARALLEL_CELLS)
        return cn_parallel_for(b->plan->file->context, count, decode_field, b, err);
    for (size_t job = 0; job < count; job++) CN_TRY(decode_field(b, job, err));
    return CENOTE_OK;
}

/* Evaluates a step on the field's dictionary, and on a null. */
static cenote_status match_dictionary(cn_pq_batcher *b, const cn_pq_step *step, cenote_error *err) {
    cenote_context *context = b->plan->file->context;
    size_t f = step->fields[0];
    const cn_pq_chunk *chunk = &b->chunks[b->plan->fields[f].first_chunk];
    size_t size = chunk->dictionary.values.length;
    CN_AUTO(cn_column) null = {0};
    CN_AUTO(cn_block_ref) table = NULL;
    CN_AUTO_FREE cn_column *columns = calloc(f + 1, sizeof *columns);
    if (!columns) return cn_no_memory(err);
    CN_TRY(cn_block_new(context, cn_bits_size(size), &table, err));
    columns[f] = chunk->dictionary.values;
    CN_TRY(cn_predicate_evaluate(context, step->predicate, columns, size, table->data, err));
    CN_TRY(cn_column_new_nulls(context, chunk->leaf->type, 1, &null, err));
    columns[f] = null;
    uint8_t null_bit[1 + CN_PADDING];
    CN_TRY(cn_predicate_evaluate(context, step->predicate, columns, 1, null_bit, err));
    b->states[f].null_matches = cn_bit_get(null_bit, 0);
    b->states[f].code_matches = CN_MOVE(table);
    return CENOTE_OK;
}

static cenote_status match_codes(cn_pq_batcher *b, const cn_pq_step *step, uint8_t *matches, cenote_error *err) {
    const field_state *state = &b->states[step->fields[0]];
    const cn_column *codes = &b->columns[step->fields[0]];
    if (!state->code_matches) CN_TRY(match_dictionary(b, step, err));
    const cn_decode_kernels *kernels = cn_decode_kernels_for(b->plan->file->context->simd);
    size_t size = b->chunks[b->plan->fields[step->fields[0]].first_chunk].dictionary.values.length;
    kernels->match(state->code_matches->data, size, codes->values, codes->length, matches);
    if (codes->null_count == 0) return CENOTE_OK;
    const uint8_t *validity = codes->validity;
    uint8_t under_null = state->null_matches ? 0xff : 0;
    for (size_t i = 0, end = cn_bits_size(codes->length); i < end; i++)
        matches[i] = (uint8_t)((matches[i] & validity[i]) | (under_null & ~validity[i]));
    return CENOTE_OK;
}

/* Keeps the rows whose bit is set in `matches`, in the picks and in the columns that are needed after `step`. */
static cenote_status narrow(cn_pq_batcher *b, ptrdiff_t step, cenote_error *err) {
    uint32_t *picks = (uint32_t *)b->picks->data, *kept = b->rows.picks ? (uint32_t *)b->kept->data : picks;
    size_t count = cn_bits_to_rows(b->matches->data, b->rows.count, kept);
    if (count == b->rows.count) return CENOTE_OK;
    for (size_t i = 0; b->rows.picks && i < count; i++) picks[i] = picks[kept[i]];
    b->rows = (cn_pq_rows){b->rows.first, picks, count};
    for (size_t f = 0; count && f < b->plan->field_count; f++) {
        const cn_pq_field *field = &b->plan->fields[f];
        if (!b->states[f].is_decoded || (field->output < 0 && field->last_step <= step)) continue;
        CN_AUTO(cn_column) all = CN_MOVE(b->columns[f]);
        CN_TRY(cn_column_take(b->plan->file->context, &all, kept, count, &b->columns[f], err));
    }
    return CENOTE_OK;
}

static cenote_status apply_step(cn_pq_batcher *b, size_t index, cenote_error *err) {
    const cn_pq_step *step = &b->plan->steps[index];
    size_t job_count = 0;
    for (size_t i = 0; i < step->field_count; i++)
        if (!b->states[step->fields[i]].is_decoded) b->jobs[job_count++] = step->fields[i];
    CN_TRY(run_jobs(b, job_count, err));
    if (step->field_count == 1 && b->states[step->fields[0]].is_codes)
        CN_TRY(match_codes(b, step, b->matches->data, err));
    else
        CN_TRY(cn_predicate_evaluate(b->plan->file->context, step->predicate, b->columns, b->rows.count,
                                     b->matches->data, err));
    return narrow(b, (ptrdiff_t)index, err);
}

static cenote_status choose_rows(cn_pq_batcher *b, cenote_error *err) {
    const cn_pq_plan *plan = b->plan;
    cenote_context *context = plan->file->context;
    size_t count = b->rows.count;
    CN_TRY(cn_block_reserve(context, &b->matches, 0, cn_bits_size(count), err));
    CN_TRY(cn_block_reserve(context, &b->picks, 0, count * sizeof(uint32_t), err));
    CN_TRY(cn_block_reserve(context, &b->kept, 0, count * sizeof(uint32_t), err));
    if (plan->spec.selection) {
        cn_bits_copy(plan->spec.selection, (size_t)(b->group->first_row + b->rows.first), b->matches->data, 0, count);
        CN_TRY(narrow(b, -1, err));
    }
    for (size_t s = 0; s < plan->step_count && b->rows.count; s++) CN_TRY(apply_step(b, s, err));
    return CENOTE_OK;
}

static cenote_status make_positions(const cn_pq_batcher *b, cn_column *out, cenote_error *err) {
    CN_TRY(cn_column_new_fixed(b->plan->file->context, sizeof(int64_t), b->rows.count, out, err));
    int64_t *positions = out->values, first = b->group->first_row + b->rows.first;
    const uint32_t *picks = b->rows.picks;
    for (size_t i = 0, count = b->rows.count; i < count; i++) positions[i] = first + (int64_t)(picks ? picks[i] : i);
    return CENOTE_OK;
}

static cenote_status decode_rows(cn_pq_batcher *b, cn_batch *out, cenote_error *err) {
    const cn_pq_plan *plan = b->plan;
    if (plan->filter || plan->spec.selection) CN_TRY(choose_rows(b, err));
    if (b->rows.count == 0) return CENOTE_OK;
    size_t job_count = 0;
    for (size_t f = 0; f < plan->field_count; f++)
        if (plan->fields[f].output >= 0 && (!b->states[f].is_decoded || b->states[f].is_codes))
            b->jobs[job_count++] = f;
    CN_TRY(run_jobs(b, job_count, err));
    CN_AUTO(cn_batch) batch = {0};
    CN_TRY(cn_column_new_struct(b->rows.count, plan->spec.column_count + plan->spec.positions, &batch, err));
    for (size_t f = 0; f < plan->field_count; f++)
        if (plan->fields[f].output >= 0) batch.children[plan->fields[f].output] = CN_MOVE(b->columns[f]);
    if (plan->spec.positions) CN_TRY(make_positions(b, &batch.children[plan->spec.column_count], err));
    *out = CN_MOVE(batch);
    return CENOTE_OK;
}

cenote_status cn_pq_batcher_decode(cn_pq_batcher *batcher, int64_t first, size_t count, cn_batch *out,
                                   cenote_error *err) {
    batcher->rows = (cn_pq_rows){first, NULL, count};
    cenote_status status = decode_rows(batcher, out, err);
    batcher->largest_bytes = 0;
    batcher->too_large = false;
    for (size_t f = 0; f < batcher->plan->field_count; f++) {
        field_state *state = &batcher->states[f];
        batcher->largest_bytes = CN_MAX(batcher->largest_bytes, state->budget.largest_bytes);
        batcher->too_large |= state->budget.exceeded;
        state->budget = (cn_pq_budget){0};
        state->is_decoded = state->is_codes = false;
        cn_column_clear(&batcher->columns[f]);
    }
    for (size_t i = 0; batcher->too_large && i < batcher->plan->chunk_count; i++)
        cn_pq_chunk_rewind(&batcher->chunks[i]);
    return status;
}
