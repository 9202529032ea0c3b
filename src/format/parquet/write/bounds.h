/* bounds.h: the least and greatest value of a page, a chunk or a file, and their forms in a footer. */
#ifndef CN_FORMAT_PARQUET_WRITE_BOUNDS_H
#define CN_FORMAT_PARQUET_WRITE_BOUNDS_H

#include "column/value.h"
#include "format/parquet/write/dense.h"
#include "format/parquet/write/layout.h"

/* The longest string or binary bound in a footer or a column index, unless a maximum cannot be rounded up. */
#define CN_BOUND_BYTES 64

/* In Paimon's key order, so there is a NaN among the values exactly if `max` is one. All-zero: there are no values. */
typedef struct {
    cn_value min, max;
    bool any;
} cn_bounds;

/* Exact. Bytes are borrowed from `dense`. */
cn_bounds cn_bounds_of(bool simd, const cn_leaf *leaf, const cn_dense *dense);
/* The same for the byte arrays whose flag in `used` is set. */
cn_bounds cn_bounds_of_used(const cn_dense *dense, const uint8_t *used);

/* Bounds that own their bytes. All-zero is empty. */
typedef struct {
    cn_bounds bounds;
    cn_buffer min_bytes, max_bytes;
} cn_kept_bounds;
CN_CHECKED cenote_status cn_kept_bounds_widen(cn_kept_bounds *kept, const cn_leaf *leaf, const cn_bounds *more,
                                              cenote_error *err);
void cn_kept_bounds_clear(cn_kept_bounds *kept);

/* False if bounds would mislead a reader. Readers disagree on where NaN sorts, so values with one get no bounds. */
bool cn_bounds_publishable(const cn_leaf *leaf, const cn_bounds *bounds);
/* Widens bounds to what a file stores: bytes cut short and copied to the arena, and zeros that cover both signs. */
CN_CHECKED cenote_status cn_bounds_publish(const cn_leaf *leaf, cn_bounds *bounds, cn_arena *arena, cenote_error *err);

typedef struct {
    uint8_t bytes[sizeof(cn_int128)];
} cn_bound_space;
/* The bytes that stand for a bound in the file. */
cn_bytes cn_bound_bytes(const cn_leaf *leaf, const cn_value *bound, cn_bound_space *space);

#endif
