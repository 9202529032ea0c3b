/* predicate_match.c: holds a predicate against one row, or against the statistics of many.
 * I1. Whatever is unknown about the rows may match. That includes any NaN, and the sign of any zero. */
#include "column/predicate.h"

#include "column/like.h"

#include <math.h>

/* Bounds are rarely longer, and a shorter prefix only prunes less. */
#define PRUNING_PREFIX_BYTES 256

static int compare_literal(const cn_predicate *leaf, const cn_value *value, size_t index) {
    return cn_value_compare(leaf->type, value, &leaf->values[index]);
}

/* The index of the first literal that is not below `value`. */
static size_t lower_bound(const cn_predicate *leaf, const cn_value *value) {
    size_t low = 0, high = leaf->value_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_literal(leaf, value, middle) > 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool test_leaf(const cn_predicate *leaf, const cn_value *value) {
    if (value->is_null) return leaf->op == CN_PREDICATE_IS_NULL;
    switch (leaf->op) {
    case CN_PREDICATE_EQUAL: return compare_literal(leaf, value, 0) == 0;
    case CN_PREDICATE_NOT_EQUAL: return compare_literal(leaf, value, 0) != 0;
    case CN_PREDICATE_LESS: return compare_literal(leaf, value, 0) < 0;
    case CN_PREDICATE_LESS_EQUAL: return compare_literal(leaf, value, 0) <= 0;
    case CN_PREDICATE_GREATER: return compare_literal(leaf, value, 0) > 0;
    case CN_PREDICATE_GREATER_EQUAL: return compare_literal(leaf, value, 0) >= 0;
    case CN_PREDICATE_IN:
    case CN_PREDICATE_NOT_IN: {
        size_t index = lower_bound(leaf, value);
        return (index < leaf->value_count && compare_literal(leaf, value, index) == 0) == (leaf->op == CN_PREDICATE_IN);
    }
    case CN_PREDICATE_LIKE:
    case CN_PREDICATE_NOT_LIKE: {
        cn_like like = {CN_LIKE_GENERAL, leaf->values[0].bytes};
        return cn_like_matches(&like, value->bytes) == (leaf->op == CN_PREDICATE_LIKE);
    }
    default: return leaf->op == CN_PREDICATE_IS_NOT_NULL;
    }
}

bool cn_predicate_test(const cn_predicate *predicate, const cn_value *row) {
    if (!predicate) return true;
    if (cn_predicate_is_leaf(predicate)) return test_leaf(predicate, &row[predicate->column]);
    bool decisive = predicate->op == CN_PREDICATE_OR;
    for (size_t i = 0; i < predicate->child_count; i++)
        if (cn_predicate_test(predicate->children[i], row) == decisive) return decisive;
    return !decisive;
}

/* Zero if the bound starts with the prefix; otherwise how it compares with all texts that do. */
static int compare_start(const cn_value *bound, cn_bytes prefix) {
    return cn_bytes_compare((cn_bytes){bound->bytes.data, CN_MIN(bound->bytes.size, prefix.size)}, prefix);
}

static bool like_may_match(const cn_predicate *leaf, const cn_value *min, const cn_value *max) {
    cn_bytes pattern = leaf->values[0].bytes;
    if (leaf->op == CN_PREDICATE_NOT_LIKE) {
        cn_like like = cn_like_compile(pattern);
        return like.shape != CN_LIKE_PREFIX || min->is_null || max->is_null || compare_start(min, like.text) != 0 ||
               compare_start(max, like.text) != 0;
    }
    uint8_t start[PRUNING_PREFIX_BYTES];
    bool whole;
    cn_bytes prefix = {start, cn_like_prefix(pattern, start, sizeof start, &whole)};
    return (min->is_null || compare_start(min, prefix) <= 0) && (max->is_null || compare_start(max, prefix) >= 0);
}

/* Whether some value from `min` to `max` matches. */
static bool range_may_match(const cn_predicate *leaf, const cn_value *min, const cn_value *max) {
    switch (leaf->op) {
    case CN_PREDICATE_LESS:
    case CN_PREDICATE_LESS_EQUAL: return min->is_null || test_leaf(leaf, min);
    case CN_PREDICATE_GREATER:
    case CN_PREDICATE_GREATER_EQUAL: return max->is_null || test_leaf(leaf, max);
    case CN_PREDICATE_EQUAL:
    case CN_PREDICATE_IN: {
        size_t index = lower_bound(leaf, min);
        return index < leaf->value_count && (max->is_null || compare_literal(leaf, max, index) >= 0);
    }
    case CN_PREDICATE_NOT_EQUAL:
    case CN_PREDICATE_NOT_IN:
        return min->is_null || cn_value_compare(leaf->type, min, max) != 0 || test_leaf(leaf, min);
    default: return like_may_match(leaf, min, max);
    }
}

static bool is_nan(const cn_value *bound) { return !bound->is_null && isnan(bound->real); }

static bool leaf_may_match(const cn_predicate *leaf, cn_stats stats, int64_t row_count) {
    if (leaf->op == CN_PREDICATE_IS_NULL) return stats.null_count != 0;
    if (stats.null_count >= 0 && stats.null_count == row_count) return false;
    if (leaf->op == CN_PREDICATE_IS_NOT_NULL) return true;
    if (cn_type_is_float(leaf->type)) {
        if (is_nan(&stats.min) || is_nan(&stats.max) || test_leaf(leaf, &(cn_value){.real = NAN})) return true;
        if (!stats.min.is_null && stats.min.real == 0) stats.min.real = -0.0;
        if (!stats.max.is_null && stats.max.real == 0) stats.max.real = 0.0;
    }
    return range_may_match(leaf, &stats.min, &stats.max);
}

bool cn_predicate_may_match(const cn_predicate *predicate, const cn_stats *stats, int64_t row_count) {
    if (!predicate) return true;
    if (cn_predicate_is_leaf(predicate)) return leaf_may_match(predicate, stats[predicate->column], row_count);
    bool decisive = predicate->op == CN_PREDICATE_OR;
    for (size_t i = 0; i < predicate->child_count; i++)
        if (cn_predicate_may_match(predicate->children[i], stats, row_count) == decisive) return decisive;
    return !decisive;
}
