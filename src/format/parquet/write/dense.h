/* dense.h: the values of a page without its nulls, as every encoder takes them. */
#ifndef CN_FORMAT_PARQUET_WRITE_DENSE_H
#define CN_FORMAT_PARQUET_WRITE_DENSE_H

#include "base/context.h"

/* A kernel is an always-inline body and a CN_TUNED twin that only calls it, so that the compiler vectorises the twin.
 * The twin runs only if cenote_context.simd is set. */
#if defined(__x86_64__)
#define CN_TUNED CN_AVX2
#else
#define CN_TUNED
#endif

/* Fixed values are the leaf's `width`: a byte for a boolean, int32 or int64 for all that is stored as such, int64
 * nanoseconds for INT96, and cn_int128 for a wide decimal. Both buffers have CN_PADDING readable bytes past the end. */
typedef struct {
    size_t count;
    const void *values;
    const int32_t *offsets; /* of byte arrays: count + 1, with no gaps between values */
} cn_dense;

/* A fixed value of 4 or 8 bytes, as a signed integer. */
static CN_ALWAYS_INLINE int64_t cn_dense_int_at(const void *values, size_t width, size_t index) {
    return width == 4 ? ((const int32_t *)values)[index] : ((const int64_t *)values)[index];
}
static inline cn_bytes cn_dense_bytes_at(const cn_dense *dense, size_t index) {
    int32_t start = dense->offsets[index];
    return (cn_bytes){(const uint8_t *)dense->values + start, (size_t)(dense->offsets[index + 1] - start)};
}
/* The bytes of all the byte arrays together; 0 for fixed values. */
static inline size_t cn_dense_data_size(const cn_dense *dense) {
    return dense->offsets ? (size_t)(dense->offsets[dense->count] - dense->offsets[0]) : 0;
}

/* Makes `block` hold `size_bytes`, without keeping its content. */
CN_CHECKED static inline cenote_status cn_scratch_reserve(cenote_context *context, cn_block **block, size_t size_bytes,
                                                          cenote_error *err) {
    if (*block && (*block)->capacity >= size_bytes) return CENOTE_OK;
    return cn_block_reserve(context, block, 0, CN_MAX(size_bytes, 1), err);
}

#endif
