/* slab.h: presents a page's values, a stretch at a time, as stored values that lie end to end. It serves every
 * encoding but dictionary codes and PLAIN byte arrays, so that reading, skipping and picking are written once.
 * I1. Memory follows the size of the page, however many values the page claims. */
#ifndef CN_FORMAT_PARQUET_READ_SLAB_H
#define CN_FORMAT_PARQUET_READ_SLAB_H

#include "base/context.h"
#include "format/parquet/read/delta.h"
#include "format/parquet/read/hybrid.h"
#include "format/parquet/read/leaf.h"

typedef struct {
    /* The current stretch, whose front the caller consumes. CN_PADDING readable bytes follow the data. */
    const uint8_t *data;
    const uint32_t *lengths; /* of each value, if the leaf is decoded as byte strings */
    size_t count;
    /* The rest is slab.c's. */
    cenote_context *context;
    const cn_pq_leaf *leaf;
    int32_t encoding;
    cn_cursor source;
    size_t next, total; /* values, where the page's size tells their number */
    cn_pq_hybrid booleans;
    cn_pq_delta integers, prefixes;
    cn_bytes previous; /* the value whose prefix the next one shares */
    cn_block *data_block, *lengths_block;
} cn_pq_slab;

/* Moves an all-zero or used slab to a new page, whose bytes it borrows. */
CN_CHECKED cenote_status cn_pq_slab_start(cn_pq_slab *slab, cenote_context *context, const cn_pq_leaf *leaf,
                                          int32_t encoding, cn_bytes bytes, cenote_error *err);
/* Gives an empty stretch at least one value. */
CN_CHECKED cenote_status cn_pq_slab_refill(cn_pq_slab *slab, cenote_error *err);
void cn_pq_slab_clear(cn_pq_slab *slab);

#endif
