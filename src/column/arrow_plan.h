/* arrow_plan.h: what the parts of the Arrow boundary share: the spelling of types, and a foreign schema digested
 * into a plan for copying its arrays. */
#ifndef CN_COLUMN_ARROW_PLAN_H
#define CN_COLUMN_ARROW_PLAN_H

#include "column/arrow.h"

/* Keys of field metadata. */
#define CN_ARROW_FIELD_ID "PARQUET:field_id"
#define CN_ARROW_DESCRIPTION "description"
#define CN_ARROW_TYPE "paimon.type"

typedef struct {
    char text[32];
} cn_arrow_format;
/* The format string that a type is exported with. */
cn_arrow_format cn_arrow_format_of(const cn_type *type);

typedef enum {
    CN_ARROW_NULL,
    CN_ARROW_BITS,
    CN_ARROW_PLAIN, /* fixed values that need no change */
    CN_ARROW_UNSIGNED,
    CN_ARROW_HALF_FLOAT,
    CN_ARROW_SCALED, /* signed values that need a check of range, and perhaps a factor */
    CN_ARROW_DATE_MILLIS,
    CN_ARROW_BYTES,
    CN_ARROW_BYTES_VIEW,
    CN_ARROW_FIXED_BYTES,
    CN_ARROW_LIST,
    CN_ARROW_LIST_VIEW,
    CN_ARROW_FIXED_LIST,
    CN_ARROW_STRUCT,
    CN_ARROW_DICTIONARY, /* children: indexes, values */
    CN_ARROW_RUN_END,    /* children: run ends, values */
} cn_arrow_kind;

typedef struct cn_arrow_plan {
    cn_arrow_kind kind;
    size_t width; /* bytes in a value or an offset; elements in a fixed list */
    int tens;     /* CN_ARROW_SCALED: values are multiplied by this power of ten */
    const cn_type *type;
    struct cn_arrow_plan *children;
    size_t child_count;
} cn_arrow_plan;

CN_CHECKED cenote_status cn_arrow_plan_build(const struct ArrowSchema *schema, cn_arena *arena, cn_arrow_plan *out,
                                             cenote_error *err);
/* Checks that an array and all below it have the buffers and children that the plan calls for. */
CN_CHECKED cenote_status cn_arrow_check_shape(const cn_arrow_plan *plan, const struct ArrowArray *array,
                                              cenote_error *err);

/* Some rows of an array: a range, or a list in which CN_ARROW_NO_ROW stands for a null. */
#define CN_ARROW_NO_ROW (-1)
typedef struct {
    int64_t start;
    size_t count;
    const int64_t *list;
} cn_arrow_rows;

typedef struct {
    cenote_context *context;
    size_t limit_bytes;   /* for the strings of one column; an eighth as many list elements */
    atomic_bool oversize; /* set when a copy fails for passing that limit */
} cn_arrow_copier;

/* Checks and copies rows of an array whose shape has been checked. Several threads may share the copier. */
CN_CHECKED cenote_status cn_arrow_copy(cn_arrow_copier *copier, const cn_arrow_plan *plan,
                                       const struct ArrowArray *array, cn_arrow_rows rows, cn_column *out,
                                       cenote_error *err);

/* For cn_arrow_copy: `out` has its length and nulls, and every other row is within the array. */
CN_CHECKED cenote_status cn_arrow_copy_fixed(cenote_context *context, const cn_arrow_plan *plan,
                                             const struct ArrowArray *array, cn_arrow_rows rows, cn_column *out,
                                             cenote_error *err);

/* Where the i-th of the rows is in the array's buffers. */
static inline size_t cn_arrow_slot(const struct ArrowArray *array, cn_arrow_rows rows, size_t i) {
    return (size_t)(array->offset + (rows.list ? rows.list[i] : rows.start + (int64_t)i));
}

/* Takes `batch`, also on failure. */
CN_CHECKED cenote_status cn_arrow_export_batch(cenote_context *context, const cn_type *row, cn_batch *batch,
                                               struct ArrowArray *out, cenote_error *err);
/* If cn_arrow_export_stream made `stream`, takes it and returns its batches, with a `row` that lives as long as they
 * do. Otherwise NULL. */
cn_stream *cn_arrow_unwrap(struct ArrowArrayStream *stream, const cn_type **row);

#endif
