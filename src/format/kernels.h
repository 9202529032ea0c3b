/* kernels.h: the inner loops of Parquet and ORC decoding that have an AVX2 form beside the scalar one.
 * Every input and output has CN_PADDING spare bytes after it, which a kernel may read or overwrite. */
#ifndef CN_FORMAT_KERNELS_H
#define CN_FORMAT_KERNELS_H

#include "base/cursor.h"

/* Values are decoded this many at a time, so that what lies between two steps stays in the first cache. */
#define CN_PQ_STEP 1024
#define CN_PQ_STEP_PADDED (CN_PQ_STEP + CN_PADDING / sizeof(uint32_t))

typedef struct {
    /* Unpacks values of 0 to 32 bits, lowest bit first. */
    void (*unpack)(const uint8_t *packed, unsigned width, size_t count, uint32_t *out);
    uint32_t (*largest)(const uint32_t *codes, size_t count);
    /* out[i] = dictionary[codes[i]], for values of 1, 2, 4, 8 or 16 bytes. Every code is below `size`. */
    void (*look_up)(const void *dictionary, size_t size, size_t width, const uint32_t *codes, size_t count, void *out);
    /* Bit i of `out` becomes bit codes[i] of `table`, which has `size` bits. */
    void (*match)(const uint8_t *table, size_t size, const uint32_t *codes, size_t count, uint8_t *out);
    /* Moves the first `valid_count` values to the rows whose validity bit is set, and zeroes the other rows. */
    void (*spread)(void *values, size_t width, size_t valid_count, const uint8_t *validity, size_t length);
    /* The same for valid_count + 1 offsets: the other rows become empty. */
    void (*spread_offsets)(int32_t *offsets, size_t valid_count, const uint8_t *validity, size_t length);
} cn_decode_kernels;

const cn_decode_kernels *cn_decode_kernels_for(bool simd);

/* The value at `index` among packed values of at most 32 bits. */
static inline uint32_t cn_unpack_one(const uint8_t *packed, unsigned width, size_t index) {
    size_t bit = index * width;
    return (uint32_t)(cn_load_le64(packed + bit / 8) >> (bit % 8) & ((UINT64_C(1) << width) - 1));
}

#endif
