/* flat.h: reads a top-level scalar column, whose definition levels are its validity bits. */
#ifndef CN_FORMAT_PARQUET_READ_FLAT_H
#define CN_FORMAT_PARQUET_READ_FLAT_H

#include "format/parquet/read/chunk.h"

/* Reads at least one row, at or after the chunk's place. If `as_codes` is not NULL, the result may be a column of
 * codes in the chunk's dictionary, with 0 under each null, and `as_codes` is set to whether it is. */
CN_CHECKED cenote_status cn_pq_flat_read(cn_pq_chunk *chunk, cn_pq_rows rows, cn_pq_tools tools, bool *as_codes,
                                         cn_column *out, cenote_error *err);
/* The values of a column of codes. */
CN_CHECKED cenote_status cn_pq_flat_decode(const cn_pq_chunk *chunk, const cn_column *codes, cn_pq_budget *budget,
                                           cn_column *out, cenote_error *err);

#endif
