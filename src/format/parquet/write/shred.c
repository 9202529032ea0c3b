/* shred.c: levels are worked out a step of the path at a time, each in one pass; values are copied only if there are
 * gaps between them or the file wants another width. */
#include "format/parquet/write/shred.h"

#include "column/gather.h"

/* The row of a slot whose path has ended at a null or an empty list. */
#define ENDED UINT32_MAX

/* One for each level that the page will have. */
typedef struct {
    uint32_t *rows, *repetitions, *definitions;
    size_t count;
} slot_list;

/* Values of a leaf column: `count` from `start` on, or if `rows` is set, those that far past `start`. */
typedef struct {
    const cn_column *column;
    size_t start, count;
    const uint32_t *rows;
} selection;

void cn_shredder_clear(cn_shredder *shredder) {
    cn_block *blocks[] = {shredder->slots[0], shredder->slots[1], shredder->validity, shredder->rows,
                          shredder->offsets,  shredder->gathered, shredder->converted};
    for (size_t i = 0; i < CN_COUNT(blocks); i++) cn_block_release(blocks[i]);
    *shredder = (cn_shredder){0};
}

size_t cn_shred_size_bytes(const cn_leaf *leaf, cn_row_range rows) {
    const cn_column *column = rows.batch;
    size_t start = rows.start, end = rows.start + rows.count;
    for (size_t i = 0; i < leaf->step_count; i++) {
        column = &column->children[leaf->steps[i].child];
        if (!leaf->steps[i].repeated) continue;
        start = (size_t)column->offsets[start];
        end = (size_t)column->offsets[end];
    }
    if (leaf->width || start == end) return (end - start) * leaf->plain_width;
    return (end - start) * sizeof(uint32_t) + (size_t)(column->offsets[end] - column->offsets[start]);
}

static cenote_status refuse_null(const cn_leaf_step *step, cenote_error *err) {
    if (step->map_key) return cn_fail(err, CENOTE_INVALID, "a map key is null, which Parquet cannot hold");
    return cn_fail(err, CENOTE_INVALID, "a value is null, but its type is NOT NULL");
}

static cenote_status select_flat(cenote_context *context, cn_shredder *shredder, const cn_leaf *leaf, cn_row_range rows,
                                 cn_shredded *out, selection *chosen, cenote_error *err) {
    const cn_column *column = &rows.batch->children[leaf->steps[0].child];
    *chosen = (selection){column, rows.start, rows.count, NULL};
    out->level_count = rows.count;
    if (!column->null_count || cn_bits_count(column->validity, rows.start, rows.count) == rows.count) return CENOTE_OK;
    if (!leaf->steps[0].optional) return refuse_null(&leaf->steps[0], err);

    CN_TRY(cn_scratch_reserve(context, &shredder->validity, cn_bits_size(rows.count), err));
    CN_TRY(cn_scratch_reserve(context, &shredder->rows, rows.count * sizeof(uint32_t), err));
    uint8_t *validity = shredder->validity->data;
    memset(validity, 0, cn_bits_size(rows.count));
    cn_bits_copy(column->validity, rows.start, validity, 0, rows.count);
    out->validity = validity;
    chosen->count = cn_bits_to_rows(validity, rows.count, (uint32_t *)shredder->rows->data);
    chosen->rows = (const uint32_t *)shredder->rows->data;
    return CENOTE_OK;
}

static cenote_status slots_new(cenote_context *context, cn_block **block, size_t count, slot_list *out,
                               cenote_error *err) {
    if (count > INT32_MAX) return cn_fail(err, CENOTE_UNSUPPORTED, "%zu values are too many for one page", count);
    CN_TRY(cn_scratch_reserve(context, block, 3 * count * sizeof(uint32_t), err));
    uint32_t *words = (uint32_t *)(*block)->data;
    *out = (slot_list){words, words + count, words + 2 * count, count};
    return CENOTE_OK;
}

static cenote_status apply_nulls(const cn_column *column, const cn_leaf_step *step, slot_list slots,
                                 cenote_error *err) {
    if (!column->null_count && !step->optional) return CENOTE_OK;
    for (size_t i = 0; i < slots.count; i++) {
        if (slots.rows[i] == ENDED) continue;
        bool is_null = cn_column_is_null(column, slots.rows[i]);
        if (is_null && !step->optional) return refuse_null(step, err);
        if (is_null) slots.rows[i] = ENDED;
        slots.definitions[i] += step->optional && !is_null;
    }
    return CENOTE_OK;
}

static size_t list_length(const cn_column *list, uint32_t row) {
    return row == ENDED ? 0 : (size_t)(list->offsets[row + 1] - list->offsets[row]);
}

/* Replaces each slot of a list that has elements by a slot for each of them. */
static cenote_status expand_lists(cenote_context *context, cn_block **block, const cn_column *list, uint32_t repetition,
                                  slot_list *slots, cenote_error *err) {
    slot_list from = *slots, to;
    size_t count = 0;
    for (size_t i = 0; i < from.count; i++) count += CN_MAX(list_length(list, from.rows[i]), 1);
    CN_TRY(slots_new(context, block, count, &to, err));
    for (size_t i = 0, at = 0; i < from.count; i++) {
        size_t length = list_length(list, from.rows[i]);
        uint32_t first = length ? (uint32_t)list->offsets[from.rows[i]] : ENDED;
        uint32_t definition = from.definitions[i] + (length > 0);
        for (size_t k = 0; k < CN_MAX(length, 1); k++, at++) {
            to.rows[at] = first + (uint32_t)k;
            to.repetitions[at] = k ? repetition : from.repetitions[i];
            to.definitions[at] = definition;
        }
    }
    *slots = to;
    return CENOTE_OK;
}

static cenote_status select_nested(cenote_context *context, cn_shredder *shredder, const cn_leaf *leaf,
                                   cn_row_range rows, cn_shredded *out, selection *chosen, cenote_error *err) {
    slot_list slots;
    CN_TRY(slots_new(context, &shredder->slots[0], rows.count, &slots, err));
    for (size_t i = 0; i < slots.count; i++) {
        slots.rows[i] = (uint32_t)(rows.start + i);
        slots.repetitions[i] = slots.definitions[i] = 0;
    }
    const cn_column *column = rows.batch;
    uint32_t repetition = 0;
    for (const cn_leaf_step *step = leaf->steps; step < leaf->steps + leaf->step_count; step++) {
        column = &column->children[step->child];
        CN_TRY(apply_nulls(column, step, slots, err));
        if (!step->repeated) continue;
        repetition++;
        CN_TRY(expand_lists(context, &shredder->slots[repetition % 2], column, repetition, &slots, err));
    }
    size_t count = 0;
    for (size_t i = 0; i < slots.count; i++) {
        uint32_t row = slots.rows[i];
        slots.rows[count] = row;
        count += row != ENDED;
    }
    *out =
        (cn_shredded){.level_count = slots.count, .repetitions = slots.repetitions, .definitions = slots.definitions};
    *chosen = (selection){column, 0, count, slots.rows};
    if (count && slots.rows[count - 1] - slots.rows[0] == count - 1)
        *chosen = (selection){column, slots.rows[0], count, NULL};
    return CENOTE_OK;
}

static cenote_status dense_bytes(cenote_context *context, cn_shredder *shredder, selection chosen, cn_dense *out,
                                 cenote_error *err) {
    const int32_t *from = chosen.column->offsets + chosen.start;
    *out = (cn_dense){chosen.count, chosen.column->values, from};
    if (!chosen.rows) return CENOTE_OK;

    CN_TRY(cn_scratch_reserve(context, &shredder->offsets, (chosen.count + 1) * sizeof(int32_t), err));
    int32_t *offsets = (int32_t *)shredder->offsets->data;
    int32_t size = offsets[0] = 0;
    for (size_t i = 0; i < chosen.count; i++) offsets[i + 1] = size += from[chosen.rows[i] + 1] - from[chosen.rows[i]];
    const uint8_t *data = chosen.column->values;
    int32_t first = from[chosen.rows[0]];
    *out = (cn_dense){chosen.count, data + first, offsets};
    if (from[chosen.rows[chosen.count - 1] + 1] - first == size) return CENOTE_OK;

    /* Some of the nulls have bytes under them. */
    CN_TRY(cn_scratch_reserve(context, &shredder->gathered, (size_t)size, err));
    for (size_t i = 0; i < chosen.count; i++)
        memcpy(shredder->gathered->data + offsets[i], data + from[chosen.rows[i]],
               (size_t)(offsets[i + 1] - offsets[i]));
    out->values = shredder->gathered->data;
    return CENOTE_OK;
}

static CN_ALWAYS_INLINE void gather_width(size_t width, const uint8_t *from, selection chosen, uint8_t *to) {
    for (size_t i = 0; i < chosen.count; i++) memcpy(to + i * width, from + chosen.rows[i] * width, width);
}

static void gather(const uint8_t *from, selection chosen, uint8_t *to) {
    switch (chosen.column->width) {
    case 1: gather_width(1, from, chosen, to); break;
    case 2: gather_width(2, from, chosen, to); break;
    case 4: gather_width(4, from, chosen, to); break;
    case 8: gather_width(8, from, chosen, to); break;
    default: gather_width(16, from, chosen, to); break;
    }
}

/* False if a decimal does not fit. Halves are compared as unsigned words so that the loops vectorise. */
static CN_ALWAYS_INLINE bool convert(const void *restrict from, size_t from_width, size_t count, void *restrict to,
                                     size_t to_width) {
    const uint64_t *halves = from;
    uint64_t lost = 0;
    if (from_width == 1) {
        for (size_t i = 0; i < count; i++) ((int32_t *)to)[i] = (int32_t)((const int8_t *)from)[i];
    } else if (from_width == 2) {
        for (size_t i = 0; i < count; i++) ((int32_t *)to)[i] = ((const int16_t *)from)[i];
    } else if (to_width == 4) {
        for (size_t i = 0; i < count; i++) {
            ((uint32_t *)to)[i] = (uint32_t)halves[2 * i];
            lost |= (halves[2 * i + 1] + (halves[2 * i] >> 63)) | ((halves[2 * i] + 0x80000000u) >> 32);
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            ((uint64_t *)to)[i] = halves[2 * i];
            lost |= halves[2 * i + 1] + (halves[2 * i] >> 63);
        }
    }
    return lost == 0;
}

CN_TUNED static bool convert_tuned(const void *from, size_t from_width, size_t count, void *to, size_t to_width) {
    return convert(from, from_width, count, to, to_width);
}

static bool wide_decimals_fit(const cn_int128 *values, size_t count, size_t size_bytes) {
    bool fit = true;
    for (size_t i = 0; i < count; i++) fit &= values[i] >> (8 * size_bytes - 1) == values[i] >> 127;
    return fit;
}

static cenote_status dense_fixed(cenote_context *context, cn_shredder *shredder, const cn_leaf *leaf, selection chosen,
                                 cn_dense *out, cenote_error *err) {
    size_t width = chosen.column->width;
    const uint8_t *values = (const uint8_t *)chosen.column->values + chosen.start * width;
    if (chosen.rows) {
        CN_TRY(cn_scratch_reserve(context, &shredder->gathered, chosen.count * width, err));
        gather(values, chosen, shredder->gathered->data);
        values = shredder->gathered->data;
    }
    bool fit = true;
    if (width != leaf->width) {
        CN_TRY(cn_scratch_reserve(context, &shredder->converted, chosen.count * leaf->width, err));
        uint8_t *converted = shredder->converted->data;
        fit = context->simd ? convert_tuned(values, width, chosen.count, converted, leaf->width)
                            : convert(values, width, chosen.count, converted, leaf->width);
        values = converted;
    } else if (leaf->physical == CN_PARQUET_FIXED_LEN_BYTE_ARRAY) {
        fit = wide_decimals_fit((const cn_int128 *)values, chosen.count, leaf->plain_width);
    }
    if (!fit) return cn_fail(err, CENOTE_INVALID, "a decimal has more than %d digits", leaf->type->precision);
    *out = (cn_dense){chosen.count, values, NULL};
    return CENOTE_OK;
}

static cenote_status check_row_lengths(const cn_shredded *shredded, cenote_error *err) {
    if (!shredded->repetitions || shredded->level_count <= CN_PARQUET_MAX_ROW_ELEMENTS) return CENOTE_OK;
    for (size_t i = 0, length = 0; i < shredded->level_count; i++) {
        length = shredded->repetitions[i] ? length + 1 : 1;
        if (length > CN_PARQUET_MAX_ROW_ELEMENTS)
            return cn_fail(err, CENOTE_UNSUPPORTED, "a row is past the limit of %d elements for Parquet",
                           CN_PARQUET_MAX_ROW_ELEMENTS);
    }
    return CENOTE_OK;
}

cenote_status cn_shred(cenote_context *context, cn_shredder *shredder, const cn_leaf *leaf, cn_row_range rows,
                       cn_shredded *out, cenote_error *err) {
    selection chosen;
    *out = (cn_shredded){0};
    CN_TRY((leaf->step_count == 1 ? select_flat : select_nested)(context, shredder, leaf, rows, out, &chosen, err));
    CN_TRY(check_row_lengths(out, err));
    if (chosen.count == 0) return CENOTE_OK;
    if (leaf->width == 0) return dense_bytes(context, shredder, chosen, &out->dense, err);
    return dense_fixed(context, shredder, leaf, chosen, &out->dense, err);
}
