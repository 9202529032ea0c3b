/* gather.h: copying chosen rows of columns of any layout into a new column. */
#ifndef CN_COLUMN_GATHER_H
#define CN_COLUMN_GATHER_H

#include "column/column.h"

/* One row among several columns or batches. */
typedef struct {
    uint32_t row, source;
} cn_ref;

/* Row i of the result is row rows[i] of `column`. */
CN_CHECKED cenote_status cn_column_take(cenote_context *context, const cn_column *column, const uint32_t *rows,
                                        size_t count, cn_column *out, cenote_error *err);
/* The values of `count` rows of a coded column, from `start` on. */
CN_CHECKED cenote_status cn_column_decode(cenote_context *context, const cn_column *column, size_t start, size_t count,
                                          cn_column *out, cenote_error *err);
/* Row i of the result is the row that refs[i] names. There is at least one source, and all have one type. */
CN_CHECKED cenote_status cn_column_gather(cenote_context *context, const cn_column *const *sources, size_t source_count,
                                          const cn_ref *refs, size_t count, cn_column *out, cenote_error *err);
/* Gathers the columns at `indexes` (NULL: the first `column_count`) of an array of batches, in parallel. */
CN_CHECKED cenote_status cn_batch_gather(cenote_context *context, const cn_batch *sources, size_t source_count,
                                         const size_t *indexes, size_t column_count, const cn_ref *refs, size_t count,
                                         cn_batch *out, cenote_error *err);
/* How many rows, up to `limit`, to gather from these batches at a time for the result to stay near CN_BATCH_BYTES. */
size_t cn_gather_step(const cn_batch *sources, size_t source_count, size_t limit);
/* Keeps the rows whose bit is set in `keep`. If that is all of them, buffers are shared. */
CN_CHECKED cenote_status cn_column_filter(cenote_context *context, const cn_column *column, const uint8_t *keep,
                                          cn_column *out, cenote_error *err);
/* All rows of an array of one or more columns, in order. */
CN_CHECKED cenote_status cn_column_concat(cenote_context *context, const cn_column *columns, size_t count,
                                          cn_column *out, cenote_error *err);
/* Writes the positions of the set bits among the first `count`, and returns how many there are. */
size_t cn_bits_to_rows(const uint8_t *bits, size_t count, uint32_t *rows);

#endif
