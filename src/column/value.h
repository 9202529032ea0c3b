/* value.h: one scalar value, for keys, partitions, bounds and literals. Its type is known from elsewhere. */
#ifndef CN_COLUMN_VALUE_H
#define CN_COLUMN_VALUE_H

#include "column/column.h"

typedef struct {
    union {
        int64_t integer;   /* BOOLEAN, integers, and dates and times in their column's unit */
        double real;       /* FLOAT, DOUBLE */
        cn_int128 decimal; /* unscaled */
        cn_bytes bytes;    /* strings and binaries; borrowed */
    };
    bool is_null;
} cn_value;
#define CN_NULL_VALUE ((cn_value){.is_null = true})

/* What is known about a column within a file, a row group or a page. Bounds need not be values that occur.
 * Float bounds are never trusted to account for NaN, or for the sign of zero. */
typedef struct {
    cn_value min, max;  /* null: unknown */
    int64_t null_count; /* -1: unknown */
} cn_stats;
#define CN_UNKNOWN_STATS ((cn_stats){{.is_null = true}, {.is_null = true}, -1})

cn_value cn_value_at(const cn_type *type, const cn_column *column, size_t row);
/* Paimon's key order: null first, unsigned bytes, -0.0 below 0.0, and NaN above everything and equal to itself. */
int cn_value_compare(const cn_type *type, const cn_value *a, const cn_value *b);
/* Compares field by field, over all the fields of the ROW `row`. */
int cn_values_compare(const cn_type *row, const cn_value *a, const cn_value *b);
/* Copies the bytes that `value` borrows into the arena. */
CN_CHECKED cenote_status cn_value_keep(const cn_type *type, cn_value *value, cn_arena *arena, cenote_error *err);
/* Writes a value of a fixed layout as its cn_type_width bytes; zeros for null. */
void cn_value_store(const cn_type *type, const cn_value *value, void *out);
/* A column of `length` copies. */
CN_CHECKED cenote_status cn_value_repeat(cenote_context *context, const cn_type *type, const cn_value *value,
                                         size_t length, cn_column *out, cenote_error *err);

/* An integer whose signed order is Paimon's order of floats. */
static inline int64_t cn_double_order(double value) {
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (value != value) return INT64_MAX;
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

#endif
