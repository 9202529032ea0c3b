/* encode.h: Parquet's encodings. Each function writes at `out`, which holds the matching bound and CN_PADDING more,
 * and returns the end of what it wrote. */
#ifndef CN_FORMAT_PARQUET_WRITE_ENCODE_H
#define CN_FORMAT_PARQUET_WRITE_ENCODE_H

#include "format/parquet/write/dense.h"
#include "format/parquet/write/layout.h"

/* The bits that `value` needs: 0 for 0. */
static inline unsigned cn_bits_needed(uint64_t value) { return value ? 64 - (unsigned)__builtin_clzll(value) : 0; }

/* The hybrid of runs and bit packing, for widths from 1 to 32, with no length in front. */
static inline size_t cn_encode_hybrid_bound(size_t count, unsigned width) { return (count / 8 + 2) * (width + 8); }
uint8_t *cn_encode_hybrid(const uint32_t *values, size_t count, unsigned width, uint8_t *out);
uint8_t *cn_encode_run(uint32_t value, size_t count, unsigned width, uint8_t *out);
/* The hybrid of width 1, from a bitmap with CN_PADDING readable bytes after it. */
uint8_t *cn_encode_bitmap(const uint8_t *bits, size_t count, uint8_t *out);

/* Holds any of the encodings below, and the hybrid of as many dictionary codes. */
size_t cn_encode_values_bound(const cn_leaf *leaf, const cn_dense *dense);
uint8_t *cn_encode_plain(const cn_leaf *leaf, const cn_dense *dense, uint8_t *out);
/* DELTA_BINARY_PACKED, of at least one integer of 4 or 8 bytes. */
uint8_t *cn_encode_delta(bool simd, const void *values, size_t width, size_t count, uint8_t *out);
/* DELTA_LENGTH_BYTE_ARRAY, of at least one value. `lengths` is room for as many. */
uint8_t *cn_encode_delta_lengths(bool simd, const cn_dense *dense, int32_t *lengths, uint8_t *out);

#endif
