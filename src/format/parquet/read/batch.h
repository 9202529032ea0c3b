/* batch.h: decodes one stretch of a row group's rows to a batch. Filter columns are decoded first, step by step, and
 * every column only for the rows that are still in. One caller at a time; columns are decoded on the pool. */
#ifndef CN_FORMAT_PARQUET_READ_BATCH_H
#define CN_FORMAT_PARQUET_READ_BATCH_H

#include "format/coders.h"
#include "format/parquet/read/chunk.h"
#include "format/parquet/read/plan.h"

typedef struct {
    const cn_pq_plan *plan;
    const cn_pq_group_info *group;
    cn_coders *coders;
    cn_pq_chunk *chunks;
    bool is_last; /* before a call: no stretch follows this one */
    /* After a call. */
    size_t largest_bytes; /* in one buffer of one column */
    bool too_large;       /* it failed, but fewer rows may do */
    /* The rest is batch.c's. */
    struct cn_pq_field_state *states;
    cn_column *columns; /* for each field: its rows that are still in, once they are decoded */
    size_t *jobs;
    cn_pq_rows rows;
    cn_block *picks, *matches, *kept;
} cn_pq_batcher;

/* The caller has set the first four members, and clears it even after a failure. */
CN_CHECKED cenote_status cn_pq_batcher_init(cn_pq_batcher *batcher, cn_arena *arena, cenote_error *err);
void cn_pq_batcher_clear(cn_pq_batcher *batcher);
/* Those of `count` rows from `first` on that the read wants; `out` stays empty if there are none. Stretches come in
 * rising order, except that one that was too large may be tried again. */
CN_CHECKED cenote_status cn_pq_batcher_decode(cn_pq_batcher *batcher, int64_t first, size_t count, cn_batch *out,
                                              cenote_error *err);

#endif
