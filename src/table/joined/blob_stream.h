/* blob_stream.h: one column of a span of rows, from the `.blob` files that cover it. */
#ifndef CN_TABLE_JOINED_BLOB_STREAM_H
#define CN_TABLE_JOINED_BLOB_STREAM_H

#include "table/file_read.h"
#include "table/joined/ranges.h"

/* Batches of one column, with the rows of `span` whose bit is set in `selection`. Each row comes from the first of
 * the layers that sets it. The stream borrows all that it is given. */
CN_CHECKED cenote_status cn_blob_stream_open(const cn_file_scan *scan, const cn_split *split, const cn_field *field,
                                             cn_layers layers, cn_row_span span, const uint8_t *selection,
                                             cn_stream **out, cenote_error *err);

#endif
