/* delta.h: Parquet's DELTA_BINARY_PACKED integers. The input has CN_PADDING readable bytes after it. */
#ifndef CN_FORMAT_PARQUET_READ_DELTA_H
#define CN_FORMAT_PARQUET_READ_DELTA_H

#include "format/kernels.h"

typedef struct {
    const cn_decode_kernels *kernels;
    cn_cursor blocks; /* after the current miniblock */
    size_t miniblock_count, miniblock_length;
    size_t left; /* values not yet read */
    bool started;
    uint64_t last, least_delta;
    const uint8_t *widths; /* of the block's miniblocks that have not begun */
    size_t widths_left;
    const uint8_t *packed; /* the current miniblock */
    unsigned width;
    size_t taken, length;
} cn_pq_delta;

CN_CHECKED cenote_status cn_pq_delta_open(const cn_decode_kernels *kernels, cn_bytes bytes, cn_pq_delta *out,
                                          cenote_error *err);
/* Writes integers of 4 or 8 bytes. Arithmetic wraps around, as the format asks. */
CN_CHECKED cenote_status cn_pq_delta_read(cn_pq_delta *in, size_t count, size_t width, void *out, cenote_error *err);
/* The bytes that follow the integers of a decoder that was just opened. */
CN_CHECKED cenote_status cn_pq_delta_rest(cn_pq_delta in, cn_bytes *out, cenote_error *err);

#endif
