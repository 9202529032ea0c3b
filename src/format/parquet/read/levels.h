/* levels.h: reads the rows of one leaf inside a nested column, as levels and the values that they account for. */
#ifndef CN_FORMAT_PARQUET_READ_LEVELS_H
#define CN_FORMAT_PARQUET_READ_LEVELS_H

#include "format/parquet/read/chunk.h"

/* One byte of each kind for each entry. No level is above the leaf's highest, and each row starts at repetition 0. */
typedef struct {
    cn_buffer repetitions, definitions;
    cn_pq_dense values;
} cn_pq_levels;

/* Reads rows at or after the chunk's place. `out` is all-zero on entry, and must be cleared even after a failure. */
CN_CHECKED cenote_status cn_pq_levels_read(cn_pq_chunk *chunk, cn_pq_rows rows, cn_pq_tools tools, cn_pq_levels *out,
                                           cenote_error *err);
void cn_pq_levels_clear(cn_pq_levels *levels);

#endif
