/* levels.c: walks a leaf's entries row by row. Without an offset index a row may go on in the next page, so its end is
 * known only when the next row starts, or the chunk ends. */
#include "format/parquet/read/levels.h"

void cn_pq_levels_clear(cn_pq_levels *levels) {
    cn_buffer_clear(&levels->repetitions);
    cn_buffer_clear(&levels->definitions);
    cn_pq_dense_clear(&levels->values);
}

/* Finds how many of the page's next entries, at most a step, belong to rows before `end_row`, and begins those rows. */
static cenote_status measure(cn_pq_chunk *chunk, int64_t end_row, size_t *out, cenote_error *err) {
    cn_pq_lookahead *ahead = chunk->lookahead;
    if (!ahead) {
        size_t most = CN_MIN(chunk->entries_left, CN_PQ_STEP);
        *out = (size_t)CN_MIN(end_row - chunk->row, (int64_t)most);
        chunk->row += (int64_t)*out;
        return CENOTE_OK;
    }
    if (ahead->next == ahead->end) {
        bool starts_page = ahead->end == 0;
        ahead->next = 0;
        ahead->end = CN_MIN(chunk->entries_left, CN_PQ_STEP);
        CN_TRY(
            cn_pq_hybrid_read_bytes(&chunk->repetitions, ahead->end, chunk->leaf->max_repetition, ahead->levels, err));
        if (starts_page && ahead->levels[0] != 0 && (chunk->row == 0 || chunk->places.count))
            return cn_fail(err, CENOTE_CORRUPT, "a page starts inside a row");
    }
    int64_t row = chunk->row;
    size_t next = ahead->next;
    for (; next < ahead->end && (row < end_row || ahead->levels[next] != 0); next++) row += ahead->levels[next] == 0;
    chunk->row = row;
    *out = next - ahead->next;
    return CENOTE_OK;
}

/* Consumes entries that were measured, into `out` unless that is NULL. */
static cenote_status consume(cn_pq_chunk *chunk, size_t count, cn_pq_levels *out, cenote_error *err) {
    uint8_t definitions[CN_PQ_STEP], most = chunk->leaf->max_definition;
    if (most)
        CN_TRY(cn_pq_hybrid_read_bytes(&chunk->definitions, count, most, definitions, err));
    else
        memset(definitions, 0, count);
    uint32_t valid_count = 0;
    for (size_t i = 0; i < count; i++) valid_count += definitions[i] == most;
    cn_pq_lookahead *ahead = chunk->lookahead;
    chunk->entries_left -= count;
    if (ahead) ahead->next += count;
    if (!out) return cn_pq_values_skip(&chunk->values, valid_count, err);
    CN_TRY(cn_pq_budget_check(out->values.budget, (out->definitions.size + count) * sizeof(int32_t), err));
    /* The budget has stopped a batch of several rows long before this. */
    if (out->definitions.size + count > CN_PARQUET_MAX_ROW_ELEMENTS)
        return cn_fail(err, CENOTE_UNSUPPORTED, "a row is past the limit of %d elements", CN_PARQUET_MAX_ROW_ELEMENTS);
    if (ahead)
        cn_buffer_append(&out->repetitions, ahead->levels + ahead->next - count, count);
    else
        cn_buffer_append_zeros(&out->repetitions, count);
    cn_buffer_append(&out->definitions, definitions, count);
    CN_TRY(cn_buffer_check(&out->repetitions, err));
    CN_TRY(cn_buffer_check(&out->definitions, err));
    return cn_pq_values_read(&chunk->values, valid_count, &out->values, err);
}

static bool row_may_go_on(const cn_pq_chunk *chunk) { return chunk->end_row == INT64_MAX && chunk->later_entries > 0; }

/* Consumes every entry of the rows before `end_row`, into `out` unless that is NULL. */
static cenote_status advance_to(cn_pq_chunk *chunk, int64_t end_row, cn_coder *coder, cn_pq_levels *out,
                                cenote_error *err) {
    for (;;) {
        while (chunk->entries_left == 0) {
            if (chunk->row == end_row && !row_may_go_on(chunk)) return CENOTE_OK;
            CN_TRY(cn_pq_chunk_turn(chunk, chunk->row, coder, err));
        }
        size_t count;
        CN_TRY(measure(chunk, end_row, &count, err));
        if (count == 0) return CENOTE_OK;
        CN_TRY(consume(chunk, count, out, err));
    }
}

static cenote_status seek(cn_pq_chunk *chunk, int64_t row, cn_coder *coder, cenote_error *err) {
    CN_ASSERT(row >= chunk->row);
    if (row >= chunk->end_row) CN_TRY(cn_pq_chunk_turn(chunk, row, coder, err));
    return row > chunk->row ? advance_to(chunk, row, coder, NULL, err) : CENOTE_OK;
}

cenote_status cn_pq_levels_read(cn_pq_chunk *chunk, cn_pq_rows rows, cn_pq_tools tools, cn_pq_levels *out,
                                cenote_error *err) {
    out->values = (cn_pq_dense){
        .context = chunk->file->context, .leaf = chunk->leaf, .budget = tools.budget, .expected_count = rows.count};
    CN_TRY(cn_pq_dense_reserve(&out->values, rows.count, err));
    for (size_t done = 0, run; done < rows.count; done += run) {
        int64_t row = rows.first + (rows.picks ? rows.picks[done] : 0);
        run = rows.picks ? 1 : rows.count;
        while (done + run < rows.count && rows.picks && rows.picks[done + run] == rows.picks[done] + run) run++;
        CN_TRY(seek(chunk, row, tools.coder, err));
        CN_TRY(advance_to(chunk, row + (int64_t)run, tools.coder, out, err));
    }
    return CENOTE_OK;
}
