/* flat.c: decodes the wanted rows of a scalar column page by page, side by side, and spreads them over the nulls once.
 * No bitmap is made until a page holds something other than one run of valid rows. */
#include "format/parquet/read/flat.h"

enum { SPAN_WORDS = 128 }; /* of validity bits, that picks are looked up in at a time */

typedef struct {
    cn_pq_chunk *chunk;
    cn_pq_rows rows;
    size_t done; /* of the rows */
    cn_pq_dense dense;
    cn_block *validity;
} reading;

static void reading_clear(reading *r) {
    cn_pq_dense_clear(&r->dense);
    cn_block_release(r->validity);
}

static inline void advance(cn_pq_chunk *chunk, size_t count) {
    chunk->row += (int64_t)count;
    chunk->entries_left -= count;
}

static cenote_status seek(cn_pq_chunk *chunk, int64_t row, cn_coder *coder, cenote_error *err) {
    CN_ASSERT(row >= chunk->row);
    if (row >= chunk->end_row) CN_TRY(cn_pq_chunk_turn(chunk, row, coder, err));
    size_t count = (size_t)(row - chunk->row), valid_count = count;
    if (count == 0) return CENOTE_OK;
    if (chunk->leaf->max_definition)
        CN_TRY(cn_pq_hybrid_read_bits(&chunk->definitions, count, NULL, 0, &valid_count, err));
    advance(chunk, count);
    return cn_pq_values_skip(&chunk->values, valid_count, err);
}

static cenote_status need_validity(reading *r, cenote_error *err) {
    if (r->validity) return CENOTE_OK;
    CN_TRY(cn_block_new(r->dense.context, cn_bits_size(r->rows.count), &r->validity, err));
    r->validity->data[0] = 0;
    cn_pq_bits_fill(r->validity->data, 0, r->done, true);
    return CENOTE_OK;
}

/* Sets `all_valid` if the next `span` rows, of which `count` are wanted, are seen at a glance to hold no null. */
static cenote_status pass_valid_run(reading *r, size_t span, size_t count, bool *all_valid, cenote_error *err) {
    *all_valid = true;
    if (r->chunk->leaf->max_definition) CN_TRY(cn_pq_hybrid_skip_ones(&r->chunk->definitions, span, all_valid, err));
    if (!*all_valid) return need_validity(r, err);
    if (r->validity) cn_pq_bits_fill(r->validity->data, r->done, count, true);
    return CENOTE_OK;
}

static cenote_status read_run(reading *r, size_t count, cenote_error *err) {
    cn_pq_chunk *chunk = r->chunk;
    size_t valid_count = count;
    bool all_valid;
    CN_TRY(pass_valid_run(r, count, count, &all_valid, err));
    if (!all_valid)
        CN_TRY(cn_pq_hybrid_read_bits(&chunk->definitions, count, r->validity->data, r->done, &valid_count, err));
    advance(chunk, count);
    r->done += count;
    return cn_pq_values_read(&chunk->values, valid_count, &r->dense, err);
}

/* How many of the rising picks are below `limit`. */
static size_t count_below(const uint32_t *picks, size_t count, uint64_t limit) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (picks[middle] < limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static CN_ALWAYS_INLINE size_t count_ones(bool has_popcount, uint64_t word) {
    if (has_popcount) return (size_t)__builtin_popcountll(word);
    word -= word >> 1 & UINT64_C(0x5555555555555555);
    word = (word & UINT64_C(0x3333333333333333)) + (word >> 2 & UINT64_C(0x3333333333333333));
    return (size_t)(((word + (word >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f)) * UINT64_C(0x0101010101010101) >> 56);
}

/* Finds the place of each picked row that is valid among the valid rows, and returns how many there are. Clears the
 * bits of the others, which start at bit `start` of `validity`. */
static CN_ALWAYS_INLINE size_t rank_picks(bool has_popcount, const uint64_t *words, const uint32_t *picks, size_t count,
                                          uint32_t *restrict ranks, uint8_t *validity, size_t start) {
    uint32_t before[SPAN_WORDS], first = picks[0];
    for (size_t word = 0, ones = 0; word <= (picks[count - 1] - first) / 64; word++) {
        before[word] = (uint32_t)ones;
        ones += count_ones(has_popcount, words[word]);
    }
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        size_t row = picks[i] - first;
        uint64_t up_to_row = words[row / 64] << (63 - row % 64);
        if (up_to_row >> 63)
            ranks[found++] = before[row / 64] + (uint32_t)count_ones(has_popcount, up_to_row) - 1;
        else
            cn_bit_unset(validity, start + i);
    }
    return found;
}

#if defined(__x86_64__)
CN_AVX2
#endif
static size_t rank_picks_quickly(const uint64_t *words, const uint32_t *picks, size_t count, uint32_t *ranks,
                                 uint8_t *validity, size_t start) {
    return rank_picks(true, words, picks, count, ranks, validity, start);
}

/* A picked row's value is found by counting the valid rows before it. This takes the picks of one bounded span. */
static cenote_status pick_among_nulls(reading *r, const uint32_t *picks, size_t count, cenote_error *err) {
    uint64_t words[SPAN_WORDS + CN_PADDING / sizeof(uint64_t)] = {0};
    uint32_t ranks[CN_PQ_STEP];
    cn_pq_chunk *chunk = r->chunk;
    count = count_below(picks, CN_MIN(count, CN_PQ_STEP), (uint64_t)picks[0] + (uint64_t)SPAN_WORDS * 64);
    size_t span = picks[count - 1] - picks[0] + 1, valid_count;
    CN_TRY(cn_pq_hybrid_read_bits(&chunk->definitions, span, (uint8_t *)words, 0, &valid_count, err));
    cn_pq_bits_fill(r->validity->data, r->done, count, true);
    uint8_t *validity = r->validity->data;
    size_t found = r->dense.context->simd ? rank_picks_quickly(words, picks, count, ranks, validity, r->done)
                                          : rank_picks(false, words, picks, count, ranks, validity, r->done);
    advance(chunk, span);
    r->done += count;
    CN_TRY(cn_pq_values_pick(&chunk->values, ranks, found, 0, &r->dense, err));
    return cn_pq_values_skip(&chunk->values, valid_count - (found ? ranks[found - 1] + 1 : 0), err);
}

/* Takes some or all of the picks that lie in the page, which is at the first of them. */
static cenote_status pick(reading *r, cenote_error *err) {
    cn_pq_chunk *chunk = r->chunk;
    const uint32_t *picks = r->rows.picks + r->done;
    size_t count = count_below(picks, r->rows.count - r->done, (uint64_t)picks[0] + chunk->entries_left);
    size_t span = picks[count - 1] - picks[0] + 1;
    if (span == count) return read_run(r, count, err);
    bool all_valid;
    CN_TRY(pass_valid_run(r, span, count, &all_valid, err));
    if (!all_valid) return pick_among_nulls(r, picks, count, err);
    advance(chunk, span);
    r->done += count;
    return cn_pq_values_pick(&chunk->values, picks, count, picks[0], &r->dense, err);
}

/* Rows that fill much of a page of plain values, with no null, share its block. */
static cenote_status share_page(cn_pq_chunk *chunk, size_t count, cn_column *out, cenote_error *err) {
    const uint8_t *values = cn_pq_values_in_place(&chunk->values, count);
    size_t width = chunk->leaf->width;
    bool shared = values && count <= chunk->entries_left && count * width * 8 >= chunk->page.values_block->capacity;
    if (shared && chunk->leaf->max_definition) CN_TRY(cn_pq_hybrid_skip_ones(&chunk->definitions, count, &shared, err));
    if (!shared) return CENOTE_OK;
    advance(chunk, count);
    CN_TRY(cn_pq_values_skip(&chunk->values, count, err));
    *out = (cn_column){.layout = CN_LAYOUT_FIXED,
                       .width = (uint32_t)width,
                       .length = count,
                       .values = (void *)values,
                       .values_block = cn_block_retain(chunk->page.values_block)};
    return CENOTE_OK;
}

static cenote_status append_values(const cn_pq_chunk *chunk, const uint32_t *codes, size_t count, cn_pq_dense *out,
                                   cenote_error *err) {
    CN_TRY(cn_pq_dense_reserve(out, CN_MAX(count, out->expected_count), err));
    for (size_t done = 0; done < count; done += CN_PQ_STEP)
        CN_TRY(cn_pq_dictionary_append(&chunk->dictionary, codes + done, CN_MIN(count - done, CN_PQ_STEP), out, err));
    return CENOTE_OK;
}

/* For a writer that gave up its dictionary among the rows being read. */
static cenote_status abandon_codes(reading *r, cenote_error *err) {
    CN_AUTO(cn_block_ref) codes = CN_MOVE(r->dense.values);
    size_t count = CN_MOVE(r->dense.count);
    r->dense.holds_codes = false;
    return append_values(r->chunk, (const uint32_t *)codes->data, count, &r->dense, err);
}

/* Codes help if the dictionary holds the type's own values, and is not larger than what it is to stand for. */
static bool codes_help(const cn_pq_chunk *chunk) {
    const cn_column *dictionary = &chunk->dictionary.values;
    return chunk->values.source == CN_PQ_FROM_CODES && dictionary->length > 0 &&
           dictionary->layout == cn_type_layout(chunk->leaf->type) &&
           (int64_t)dictionary->length <= chunk->info->value_count;
}

static inline int64_t next_row(const reading *r) {
    return r->rows.first + (int64_t)(r->rows.picks ? r->rows.picks[r->done] : r->done);
}

cenote_status cn_pq_flat_read(cn_pq_chunk *chunk, cn_pq_rows rows, cn_pq_tools tools, bool *as_codes, cn_column *out,
                              cenote_error *err) {
    CN_AUTO(reading) r = {.chunk = chunk, .rows = rows};
    r.dense = (cn_pq_dense){
        .context = chunk->file->context, .leaf = chunk->leaf, .budget = tools.budget, .expected_count = rows.count};
    if (as_codes) *as_codes = false;
    CN_TRY(seek(chunk, next_row(&r), tools.coder, err));
    if (!rows.picks) CN_TRY(share_page(chunk, rows.count, out, err));
    if (out->length) return CENOTE_OK;
    r.dense.holds_codes = as_codes && codes_help(chunk);
    CN_TRY(cn_pq_dense_reserve(&r.dense, rows.count, err));
    while (r.done < rows.count) {
        CN_TRY(seek(chunk, next_row(&r), tools.coder, err));
        if (r.dense.holds_codes && chunk->values.source != CN_PQ_FROM_CODES) CN_TRY(abandon_codes(&r, err));
        CN_TRY(rows.picks ? pick(&r, err) : read_run(&r, CN_MIN(rows.count - r.done, chunk->entries_left), err));
    }
    if (as_codes) *as_codes = r.dense.holds_codes;
    return cn_pq_dense_finish(&r.dense, rows.count, r.validity, out, err);
}

cenote_status cn_pq_flat_decode(const cn_pq_chunk *chunk, const cn_column *codes, cn_pq_budget *budget, cn_column *out,
                                cenote_error *err) {
    CN_AUTO(cn_pq_dense) dense = {
        .context = chunk->file->context, .leaf = chunk->leaf, .budget = budget, .expected_count = codes->length};
    CN_AUTO(cn_block_ref) kept = NULL;
    const uint32_t *valid_codes = codes->values;
    if (codes->null_count) {
        CN_TRY(cn_block_new(dense.context, codes->length * sizeof(uint32_t), &kept, err));
        uint32_t *end = (uint32_t *)kept->data;
        for (size_t i = 0; i < codes->length; end += cn_bit_get(codes->validity, i++)) *end = valid_codes[i];
        valid_codes = (const uint32_t *)kept->data;
        CN_ASSERT(codes->validity == codes->validity_block->data);
    }
    CN_TRY(append_values(chunk, valid_codes, codes->length - codes->null_count, &dense, err));
    return cn_pq_dense_finish(&dense, codes->length, codes->validity_block, out, err);
}
