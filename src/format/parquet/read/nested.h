/* nested.h: reads a top-level list, map or struct column. */
#ifndef CN_FORMAT_PARQUET_READ_NESTED_H
#define CN_FORMAT_PARQUET_READ_NESTED_H

#include "format/parquet/read/chunk.h"

/* `chunks` has one chunk for each leaf below the node, each at or before the first of the rows. */
CN_CHECKED cenote_status cn_pq_nested_read(const cn_pq_node *node, cn_pq_chunk *chunks, cn_pq_rows rows,
                                           cn_pq_tools tools, cn_column *out, cenote_error *err);

#endif
