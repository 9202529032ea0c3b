/* dense.c: grows the buffers of decoded values within a budget, and spreads the values over their rows. */
#include "format/parquet/read/dense.h"

#include "base/utf8.h"
#include "format/kernels.h"
#include "format/parquet/read/convert.h"

cenote_status cn_pq_budget_check(cn_pq_budget *budget, uint64_t size_bytes, cenote_error *err) {
    if (size_bytes <= budget->limit_bytes) {
        budget->largest_bytes = CN_MAX(budget->largest_bytes, (size_t)size_bytes);
        return CENOTE_OK;
    }
    budget->exceeded = true;
    return cn_fail(err, CENOTE_UNSUPPORTED, "a row holds more than %zu bytes in one column", budget->limit_bytes);
}

void cn_pq_dense_clear(cn_pq_dense *dense) {
    cn_block_ref_clear(&dense->values);
    cn_block_ref_clear(&dense->offsets);
    dense->count = dense->size_bytes = 0;
}

static cenote_status grow(cenote_context *context, cn_block **block, size_t used_bytes, size_t needed_bytes,
                          cenote_error *err) {
    if (!*block) return cn_block_new(context, needed_bytes, block, err);
    return needed_bytes <= (*block)->capacity ? CENOTE_OK
                                              : cn_block_reserve(context, block, used_bytes, needed_bytes, err);
}

cenote_status cn_pq_dense_reserve(cn_pq_dense *dense, size_t count, cenote_error *err) {
    size_t width = cn_pq_dense_width(dense), total = dense->count + count;
    CN_TRY(cn_pq_budget_check(dense->budget, (uint64_t)total * (width ? width : sizeof(int32_t)), err));
    if (width) return grow(dense->context, &dense->values, dense->count * width, total * width, err);
    CN_TRY(grow(dense->context, &dense->offsets, (dense->count + 1) * sizeof(int32_t), (total + 1) * sizeof(int32_t),
                err));
    ((int32_t *)dense->offsets->data)[0] = 0;
    return CENOTE_OK;
}

cenote_status cn_pq_dense_reserve_bytes(cn_pq_dense *dense, uint64_t needed, uint64_t expected, cenote_error *err) {
    CN_TRY(cn_pq_budget_check(dense->budget, dense->size_bytes + needed, err));
    if (dense->values && needed <= cn_pq_dense_room(dense)) return CENOTE_OK;
    uint64_t generous = CN_MIN(dense->size_bytes + expected, CN_BATCH_BYTES);
    return grow(dense->context, &dense->values, dense->size_bytes, (size_t)CN_MAX(dense->size_bytes + needed, generous),
                err);
}

/* The values are valid if their bytes are as a whole, and none starts inside a character. */
cenote_status cn_pq_dense_check_text(const cn_pq_dense *dense, size_t first, cenote_error *err) {
    if (!cn_type_is_string(dense->leaf->type) || first == dense->count) return CENOTE_OK;
    const int32_t *offsets = (const int32_t *)dense->offsets->data;
    const uint8_t *data = dense->values->data;
    cn_bytes text = {data + offsets[first], dense->size_bytes - (size_t)offsets[first]};
    if (cn_is_ascii(text)) return CENOTE_OK;
    bool valid = cn_utf8_valid_size(text) == text.size;
    for (size_t i = first; i < dense->count && (size_t)offsets[i] < dense->size_bytes; i++)
        valid &= (data[offsets[i]] & 0xc0) != 0x80;
    return valid ? CENOTE_OK : cn_fail(err, CENOTE_CORRUPT, "a string is not valid UTF-8");
}

/* Gives a column whose first `valid_count` rows are filled its nulls. */
static void spread(const cenote_context *context, size_t valid_count, cn_block *validity, cn_column *column) {
    const cn_decode_kernels *kernels = cn_decode_kernels_for(context->simd);
    column->null_count = column->length - valid_count;
    if (column->null_count == 0) return;
    column->validity_block = cn_block_retain(validity);
    column->validity = validity->data;
    if (column->layout == CN_LAYOUT_FIXED)
        kernels->spread(column->values, column->width, valid_count, column->validity, column->length);
    else
        kernels->spread_offsets(column->offsets, valid_count, column->validity, column->length);
}

cenote_status cn_pq_dense_move(cn_pq_dense *dense, size_t length, cn_block *validity, cn_column *out,
                               cenote_error *err) {
    size_t width = cn_pq_dense_width(dense);
    CN_TRY(cn_pq_dense_reserve(dense, length - dense->count, err));
    if (width == 0) CN_TRY(cn_pq_dense_reserve_bytes(dense, 0, 0, err));
    *out = (cn_column){.layout = width ? CN_LAYOUT_FIXED : CN_LAYOUT_BYTES,
                       .width = (uint32_t)width,
                       .length = length,
                       .offsets = width ? NULL : (int32_t *)dense->offsets->data,
                       .values = dense->values->data};
    out->offsets_block = CN_MOVE(dense->offsets);
    out->values_block = CN_MOVE(dense->values);
    spread(dense->context, dense->count, validity, out);
    cn_pq_dense_clear(dense);
    return CENOTE_OK;
}

/* Decimals of varying length are decoded as byte strings. */
static cenote_status finish_decimals(cn_pq_dense *dense, size_t length, cn_block *validity, cn_column *out,
                                     cenote_error *err) {
    CN_AUTO(cn_column) strings = {0};
    CN_AUTO(cn_column) decimals = {0};
    CN_TRY(cn_pq_budget_check(dense->budget, (uint64_t)length * sizeof(cn_int128), err));
    CN_TRY(cn_pq_dense_move(dense, dense->count, NULL, &strings, err));
    CN_TRY(cn_column_new_fixed(dense->context, sizeof(cn_int128), length, &decimals, err));
    for (size_t i = 0; i < strings.length; i++)
        CN_TRY(cn_pq_decimal_from_bytes(cn_column_bytes_at(&strings, i), (cn_int128 *)decimals.values + i, err));
    spread(dense->context, strings.length, validity, &decimals);
    *out = CN_MOVE(decimals);
    return CENOTE_OK;
}

cenote_status cn_pq_dense_finish(cn_pq_dense *dense, size_t length, cn_block *validity, cn_column *out,
                                 cenote_error *err) {
    if (cn_pq_dense_width(dense) == 0 && dense->leaf->conversion == CN_PQ_BIG_ENDIAN)
        return finish_decimals(dense, length, validity, out, err);
    return cn_pq_dense_move(dense, length, validity, out, err);
}
