/* convert.h: turns stored fixed-width values into the values of a leaf's type. */
#ifndef CN_FORMAT_PARQUET_READ_CONVERT_H
#define CN_FORMAT_PARQUET_READ_CONVERT_H

#include "format/parquet/read/leaf.h"

/* Reads `count` values of leaf->stored_width bytes, at any alignment, and writes aligned values of leaf->width bytes.
 * Fails on a value that the type cannot hold. */
CN_CHECKED cenote_status cn_pq_convert(const cn_pq_leaf *leaf, const uint8_t *stored, size_t count, void *out,
                                       cenote_error *err);
/* A big-endian two's complement number of any length. */
CN_CHECKED cenote_status cn_pq_decimal_from_bytes(cn_bytes stored, cn_int128 *out, cenote_error *err);

#endif
