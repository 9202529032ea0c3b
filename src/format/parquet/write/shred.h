/* shred.h: takes some rows of one leaf column apart into levels and dense values. */
#ifndef CN_FORMAT_PARQUET_WRITE_SHRED_H
#define CN_FORMAT_PARQUET_WRITE_SHRED_H

#include "column/column.h"
#include "format/parquet/write/dense.h"
#include "format/parquet/write/layout.h"

typedef struct {
    const cn_batch *batch;
    size_t start, count;
} cn_row_range;

/* It points into the batch and the shredder. */
typedef struct {
    size_t level_count; /* values, nulls and empty lists */
    /* Of a nested leaf, a level for each. A flat one has only `validity`, and that only if there are nulls. */
    const uint32_t *repetitions, *definitions;
    const uint8_t *validity;
    cn_dense dense;
} cn_shredded;

/* Working memory, kept between calls. All-zero is ready for use. */
typedef struct {
    cn_block *slots[2], *validity, *rows, *offsets, *gathered, *converted;
} cn_shredder;
void cn_shredder_clear(cn_shredder *shredder);

/* About how many bytes the rows take in PLAIN. */
size_t cn_shred_size_bytes(const cn_leaf *leaf, cn_row_range rows);
/* Fails with CENOTE_INVALID on a null that the schema cannot record, or a decimal too large for its physical type. */
CN_CHECKED cenote_status cn_shred(cenote_context *context, cn_shredder *shredder, const cn_leaf *leaf,
                                  cn_row_range rows, cn_shredded *out, cenote_error *err);

#endif
