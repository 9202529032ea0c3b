/* predicate_evaluate.c: runs a predicate over columns. Each node narrows a mask of the rows still in question, so
 * later conjuncts skip what earlier ones ruled out.
 * I1. A mask is a whole number of words, and its bits past the last row are zero. */
#include "column/predicate.h"

#include "base/cursor.h"
#include "column/like.h"
#include "column/range_kernel.h"

/* Up to this many values, a pass for each beats a search for each row. */
#define SHORT_LIST 12

typedef struct {
    cenote_context *context;
    const cn_column *columns;
    size_t length, mask_bytes;
} evaluation;

typedef struct {
    const cn_predicate *leaf;
    const cn_column *column;
    cn_like like;
} row_test;

static cenote_status narrow(const evaluation *run, const cn_predicate *predicate, uint8_t *mask, cenote_error *err);

/* mask &= other, or its complement. */
static void intersect(const evaluation *run, uint8_t *mask, const uint8_t *other, bool complement) {
    uint64_t flip = complement ? UINT64_MAX : 0;
    for (size_t at = 0; at < run->mask_bytes; at += 8)
        cn_store_le64(mask + at, cn_load_le64(mask + at) & (cn_load_le64(other + at) ^ flip));
}

static CN_ALWAYS_INLINE void narrow_rows(const evaluation *run, bool (*test)(const row_test *, size_t), row_test state,
                                         bool expected, uint8_t *mask) {
    for (size_t at = 0; at < run->mask_bytes; at += 8) {
        uint64_t kept = 0;
        for (uint64_t left = cn_load_le64(mask + at); left; left &= left - 1) {
            unsigned bit = (unsigned)__builtin_ctzll(left);
            kept |= (uint64_t)(test(&state, at * 8 + bit) == expected) << bit;
        }
        cn_store_le64(mask + at, kept);
    }
}

static inline bool bytes_equal(const row_test *t, size_t row) {
    return cn_bytes_equal(cn_column_bytes_at(t->column, row), t->leaf->values[0].bytes);
}

static inline bool bytes_below(const row_test *t, size_t row) {
    return cn_bytes_compare(cn_column_bytes_at(t->column, row), t->leaf->values[0].bytes) < 0;
}

static inline bool bytes_above(const row_test *t, size_t row) {
    return cn_bytes_compare(cn_column_bytes_at(t->column, row), t->leaf->values[0].bytes) > 0;
}

static inline bool bytes_like(const row_test *t, size_t row) {
    return cn_like_matches(&t->like, cn_column_bytes_at(t->column, row));
}

static inline int order_bytes(const row_test *t, size_t row, const cn_value *value) {
    return cn_bytes_compare(value->bytes, cn_column_bytes_at(t->column, row));
}

static inline int order_integer(const row_test *t, size_t row, const cn_value *value) {
    int64_t own = cn_column_int_at(t->column, row);
    return value->integer > own ? 1 : -(value->integer != own);
}

static inline int order_any(const row_test *t, size_t row, const cn_value *value) {
    cn_value own = cn_value_at(t->leaf->type, t->column, row);
    return cn_value_compare(t->leaf->type, value, &own);
}

/* A binary search with a fixed number of steps, so that it need not branch on the data. */
static CN_ALWAYS_INLINE bool listed(int (*order)(const row_test *, size_t, const cn_value *), const row_test *t,
                                    size_t row) {
    const cn_value *values = t->leaf->values;
    for (size_t count = t->leaf->value_count; count > 1; count -= count / 2)
        values += order(t, row, &values[count / 2]) > 0 ? 0 : count / 2;
    return t->leaf->value_count && order(t, row, values) == 0;
}

static inline bool bytes_listed(const row_test *t, size_t row) { return listed(order_bytes, t, row); }
static inline bool integer_listed(const row_test *t, size_t row) { return listed(order_integer, t, row); }
static inline bool any_listed(const row_test *t, size_t row) { return listed(order_any, t, row); }

static void narrow_bytes(const evaluation *run, row_test t, uint8_t *mask) {
    cn_predicate_op op = t.leaf->op;
    switch (op) {
    case CN_PREDICATE_EQUAL:
    case CN_PREDICATE_NOT_EQUAL: narrow_rows(run, bytes_equal, t, op == CN_PREDICATE_EQUAL, mask); break;
    case CN_PREDICATE_LESS:
    case CN_PREDICATE_GREATER_EQUAL: narrow_rows(run, bytes_below, t, op == CN_PREDICATE_LESS, mask); break;
    case CN_PREDICATE_GREATER:
    case CN_PREDICATE_LESS_EQUAL: narrow_rows(run, bytes_above, t, op == CN_PREDICATE_GREATER, mask); break;
    case CN_PREDICATE_IN:
    case CN_PREDICATE_NOT_IN: narrow_rows(run, bytes_listed, t, op == CN_PREDICATE_IN, mask); break;
    default:
        t.like = cn_like_compile(t.leaf->values[0].bytes);
        narrow_rows(run, bytes_like, t, op == CN_PREDICATE_LIKE, mask);
    }
}

static void narrow_compared(const evaluation *run, row_test t, cn_predicate_op op, size_t index, uint8_t *mask) {
    const cn_type *type = t.leaf->type;
    cn_int128 lane = cn_lane_of(type, &t.leaf->values[index]);
    cn_lane_range range = {lane, lane,
                           op == CN_PREDICATE_NOT_EQUAL || op == CN_PREDICATE_LESS || op == CN_PREDICATE_GREATER};
    if (op == CN_PREDICATE_LESS || op == CN_PREDICATE_GREATER_EQUAL) range.high = cn_lane_max(type);
    if (op == CN_PREDICATE_GREATER || op == CN_PREDICATE_LESS_EQUAL) range.low = -cn_lane_max(type) - 1;
    cn_range_narrow(type, t.column, run->length, range, run->context->simd, mask);
}

static cenote_status narrow_listed(const evaluation *run, row_test t, uint8_t *mask, cenote_error *err) {
    bool wanted = t.leaf->op == CN_PREDICATE_IN;
    if (t.leaf->value_count > SHORT_LIST) {
        if (cn_type_is_float(t.leaf->type) || t.column->width > 8)
            narrow_rows(run, any_listed, t, wanted, mask);
        else
            narrow_rows(run, integer_listed, t, wanted, mask);
        return CENOTE_OK;
    }
    CN_AUTO(cn_block_ref) unlisted = NULL;
    CN_TRY(cn_block_new(run->context, run->mask_bytes, &unlisted, err));
    memcpy(unlisted->data, mask, run->mask_bytes);
    for (size_t i = 0; i < t.leaf->value_count; i++) narrow_compared(run, t, CN_PREDICATE_NOT_EQUAL, i, unlisted->data);
    intersect(run, mask, unlisted->data, wanted);
    return CENOTE_OK;
}

static cenote_status narrow_leaf(const evaluation *run, const cn_predicate *leaf, uint8_t *mask, cenote_error *err) {
    row_test t = {.leaf = leaf, .column = &run->columns[leaf->column]};
    bool wants_nulls = leaf->op == CN_PREDICATE_IS_NULL;
    if (t.column->null_count)
        intersect(run, mask, t.column->validity, wants_nulls);
    else if (wants_nulls)
        memset(mask, 0, run->mask_bytes);
    if (wants_nulls || leaf->op == CN_PREDICATE_IS_NOT_NULL) return CENOTE_OK;

    if (t.column->layout == CN_LAYOUT_BYTES)
        narrow_bytes(run, t, mask);
    else if (leaf->op == CN_PREDICATE_IN || leaf->op == CN_PREDICATE_NOT_IN)
        return narrow_listed(run, t, mask, err);
    else
        narrow_compared(run, t, leaf->op, 0, mask);
    return CENOTE_OK;
}

static cenote_status narrow_any(const evaluation *run, const cn_predicate *any, uint8_t *mask, cenote_error *err) {
    CN_AUTO(cn_block_ref) scratch = NULL;
    CN_TRY(cn_block_new(run->context, run->mask_bytes * 2, &scratch, err));
    uint8_t *unmatched = scratch->data, *trial = unmatched + run->mask_bytes;
    memcpy(unmatched, mask, run->mask_bytes);
    for (size_t i = 0; i < any->child_count; i++) {
        memcpy(trial, unmatched, run->mask_bytes);
        CN_TRY(narrow(run, any->children[i], trial, err));
        intersect(run, unmatched, trial, true);
    }
    intersect(run, mask, unmatched, true);
    return CENOTE_OK;
}

static cenote_status narrow(const evaluation *run, const cn_predicate *predicate, uint8_t *mask, cenote_error *err) {
    if (cn_predicate_is_leaf(predicate)) return narrow_leaf(run, predicate, mask, err);
    if (predicate->op == CN_PREDICATE_OR) return narrow_any(run, predicate, mask, err);
    for (size_t i = 0; i < predicate->child_count; i++) CN_TRY(narrow(run, predicate->children[i], mask, err));
    return CENOTE_OK;
}

cenote_status cn_predicate_evaluate(cenote_context *context, const cn_predicate *predicate, const cn_column *columns,
                                    size_t length, uint8_t *matches, cenote_error *err) {
    evaluation run = {context, columns, length, (length + 63) / 64 * 8};
    memset(matches, 0xff, run.mask_bytes);
    if (length % 64) cn_store_le64(matches + run.mask_bytes - 8, (UINT64_C(1) << length % 64) - 1);
    return predicate && length ? narrow(&run, predicate, matches, err) : CENOTE_OK;
}
