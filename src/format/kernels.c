/* kernels.c: scalar kernels, which are the specification, and their AVX2 twins. */
#include "format/kernels.h"

#include "column/column.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

static void unpack_scalar(const uint8_t *packed, unsigned width, size_t count, uint32_t *out) {
    for (size_t i = 0; i < count; i++) out[i] = cn_unpack_one(packed, width, i);
}

static CN_ALWAYS_INLINE uint32_t largest_of(const uint32_t *codes, size_t count) {
    uint32_t largest = 0;
    for (size_t i = 0; i < count; i++) largest = CN_MAX(largest, codes[i]);
    return largest;
}
static uint32_t largest_scalar(const uint32_t *codes, size_t count) { return largest_of(codes, count); }

static CN_ALWAYS_INLINE void look_up_width(size_t width, const uint8_t *dictionary, const uint32_t *codes, size_t count,
                                           uint8_t *out) {
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) memcpy(out + i * width, dictionary + codes[i] * width, width);
}

static void look_up_scalar(const void *dictionary, size_t size, size_t width, const uint32_t *codes, size_t count,
                           void *out) {
    (void)size;
    switch (width) {
    case 1: look_up_width(1, dictionary, codes, count, out); break;
    case 2: look_up_width(2, dictionary, codes, count, out); break;
    case 4: look_up_width(4, dictionary, codes, count, out); break;
    case 8: look_up_width(8, dictionary, codes, count, out); break;
    default: look_up_width(16, dictionary, codes, count, out); break;
    }
}

static void match_scalar(const uint8_t *table, size_t size, const uint32_t *codes, size_t count, uint8_t *out) {
    (void)size;
    for (size_t start = 0; start < count; start += 8) {
        unsigned bits = 0;
        for (size_t i = start; i < CN_MIN(start + 8, count); i++)
            bits |= (unsigned)cn_bit_get(table, codes[i]) << (i - start);
        out[start / 8] = (uint8_t)bits;
    }
}

/* Works backward from `row` down to `stop`, or until the values left are in place. Returns how many are left. */
static CN_ALWAYS_INLINE size_t spread_rows(size_t width, uint8_t *values, size_t left, const uint8_t *validity,
                                           size_t row, size_t stop) {
    while (row > stop && row > left) {
        if (cn_bit_get(validity, --row))
            memcpy(values + row * width, values + --left * width, width);
        else
            memset(values + row * width, 0, width);
    }
    return left;
}

static void spread_scalar(void *values, size_t width, size_t valid_count, const uint8_t *validity, size_t length) {
    switch (width) {
    case 1: spread_rows(1, values, valid_count, validity, length, 0); break;
    case 2: spread_rows(2, values, valid_count, validity, length, 0); break;
    case 4: spread_rows(4, values, valid_count, validity, length, 0); break;
    case 8: spread_rows(8, values, valid_count, validity, length, 0); break;
    default: spread_rows(16, values, valid_count, validity, length, 0); break;
    }
}

static size_t spread_offset_rows(int32_t *offsets, size_t left, const uint8_t *validity, size_t row, size_t stop) {
    for (; row > stop && row > left; row--) {
        offsets[row] = offsets[left];
        left -= cn_bit_get(validity, row - 1);
    }
    return left;
}

static void spread_offsets_scalar(int32_t *offsets, size_t valid_count, const uint8_t *validity, size_t length) {
    spread_offset_rows(offsets, valid_count, validity, length, 0);
}

#if defined(__x86_64__)

#define EACH_BYTE UINT64_C(0x0101010101010101)

CN_AVX2 static inline __m256i load(const void *from) { return _mm256_loadu_si256(from); }
CN_AVX2 static inline void store(void *to, __m256i lanes) { _mm256_storeu_si256(to, lanes); }
CN_AVX2 static inline __m256i bytes_to_lanes(uint64_t bytes) {
    return _mm256_cvtepi8_epi32(_mm_cvtsi64_si128((int64_t)bytes));
}

/* Eight values take `width` bytes. Each half of a vector loads the bytes of four, and each lane picks its own four. */
CN_AVX2 static void unpack_avx2(const uint8_t *packed, unsigned width, size_t count, uint32_t *out) {
    enum { WIDEST_IN_FOUR_BYTES = 25 };
    if (width > WIDEST_IN_FOUR_BYTES) {
        unpack_scalar(packed, width, count, out);
        return;
    }
    uint64_t first_bits = width * UINT64_C(0x0302010003020100) + (width & 1) * UINT64_C(0x0404040400000000);
    __m256i bits = bytes_to_lanes(first_bits);
    __m256i shifts = _mm256_and_si256(bits, _mm256_set1_epi32(7));
    __m256i picks = _mm256_add_epi32(_mm256_mullo_epi32(_mm256_srli_epi32(bits, 3), _mm256_set1_epi32(0x01010101)),
                                     _mm256_set1_epi32(0x03020100));
    __m256i mask = _mm256_set1_epi32((int)((1u << width) - 1));
    for (size_t i = 0; i < count; i += 8, packed += width) {
        __m256i bytes = _mm256_loadu2_m128i((const void *)(packed + width / 2), (const void *)packed);
        store(out + i, _mm256_and_si256(_mm256_srlv_epi32(_mm256_shuffle_epi8(bytes, picks), shifts), mask));
    }
}

CN_AVX2 static uint32_t largest_avx2(const uint32_t *codes, size_t count) {
    __m256i low = _mm256_setzero_si256(), high = low;
    for (; count >= 16; codes += 16, count -= 16) {
        low = _mm256_max_epu32(low, load(codes));
        high = _mm256_max_epu32(high, load(codes + 8));
    }
    uint32_t lanes[8];
    store(lanes, _mm256_max_epu32(low, high));
    uint32_t of_lanes = largest_of(lanes, 8), of_rest = largest_of(codes, count);
    return CN_MAX(of_lanes, of_rest);
}

CN_AVX2 static inline __m128i load_pair(const uint64_t *dictionary, const uint32_t *codes) {
    uint64_t both = cn_load_le64(codes);
    __m128i first = _mm_loadl_epi64((const void *)(dictionary + (uint32_t)both));
    return _mm_castps_si128(_mm_loadh_pi(_mm_castsi128_ps(first), (const void *)(dictionary + (both >> 32))));
}

/* A dictionary that fits in a register is looked up by a shuffle. For larger ones, gathers are slower than loads. */
CN_AVX2 static void look_up_avx2(const void *dictionary, size_t size, size_t width, const uint32_t *codes, size_t count,
                                 void *out) {
    if (width == 4 && size <= 8) {
        __m256i table = load(dictionary);
        for (size_t i = 0; i < count; i += 8)
            store((uint32_t *)out + i, _mm256_permutevar8x32_epi32(table, load(codes + i)));
    } else if (width == 1 && size <= 16) {
        __m128i table = _mm_loadu_si128(dictionary);
        for (size_t i = 0; i < count; i += 16) {
            __m256i words = _mm256_permute4x64_epi64(_mm256_packus_epi32(load(codes + i), load(codes + i + 8)), 0xd8);
            __m128i bytes = _mm_packus_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
            _mm_storeu_si128((void *)((uint8_t *)out + i), _mm_shuffle_epi8(table, bytes));
        }
    } else if (width == 8) {
        uint64_t *values = out;
        for (; count >= 4; count -= 4, codes += 4, values += 4)
            store(values, _mm256_set_m128i(load_pair(dictionary, codes + 2), load_pair(dictionary, codes)));
        look_up_width(8, dictionary, codes, count, (uint8_t *)values);
    } else {
        look_up_scalar(dictionary, size, width, codes, count, out);
    }
}

/* Each lane is that of `set` if bit `bit` of its code is set, and else that of `clear`. */
CN_AVX2 static CN_ALWAYS_INLINE __m256i choose(__m256i codes, int bit, __m256i clear, __m256i set) {
    __m256 signs = _mm256_castsi256_ps(_mm256_slli_epi32(codes, 31 - bit));
    return _mm256_castps_si256(_mm256_blendv_ps(_mm256_castsi256_ps(clear), _mm256_castsi256_ps(set), signs));
}

CN_AVX2 static inline int word_of(const uint8_t *table, uint32_t code) {
    return (int)cn_load_le32(table + (size_t)(code / 32) * 4);
}

/* The 32-bit words of a table of `vectors` vectors that hold the bits of eight codes; 0 stands for a larger table.
 * There is no gather, which Intel's microcode against data sampling makes several times slower. */
CN_AVX2 static CN_ALWAYS_INLINE __m256i words_of(size_t vectors, const uint8_t *table, const uint32_t *codes) {
    if (vectors == 0)
        return _mm256_setr_epi32(word_of(table, codes[0]), word_of(table, codes[1]), word_of(table, codes[2]),
                                 word_of(table, codes[3]), word_of(table, codes[4]), word_of(table, codes[5]),
                                 word_of(table, codes[6]), word_of(table, codes[7]));
    __m256i lanes = load(codes), places = _mm256_srli_epi32(lanes, 5);
    __m256i low = _mm256_permutevar8x32_epi32(load(table), places);
    if (vectors == 1) return low;
    low = choose(lanes, 8, low, _mm256_permutevar8x32_epi32(load(table + 32), places));
    if (vectors == 2) return low;
    __m256i high = choose(lanes, 8, _mm256_permutevar8x32_epi32(load(table + 64), places),
                          _mm256_permutevar8x32_epi32(load(table + 96), places));
    return choose(lanes, 9, low, high);
}

CN_AVX2 static CN_ALWAYS_INLINE void match_lanes(size_t vectors, const uint8_t *table, const uint32_t *codes,
                                                 size_t groups, uint8_t *out) {
    for (size_t i = 0; i < groups; i++, codes += 8) {
        __m256i to_sign = _mm256_andnot_si256(load(codes), _mm256_set1_epi32(31));
        __m256i signs = _mm256_sllv_epi32(words_of(vectors, table, codes), to_sign);
        out[i] = (uint8_t)_mm256_movemask_ps(_mm256_castsi256_ps(signs));
    }
}

CN_AVX2 static void match_avx2(const uint8_t *table, size_t size, const uint32_t *codes, size_t count, uint8_t *out) {
    size_t groups = count / 8;
    if (size <= 256)
        match_lanes(1, table, codes, groups, out);
    else if (size <= 512)
        match_lanes(2, table, codes, groups, out);
    else if (size <= 1024)
        match_lanes(4, table, codes, groups, out);
    else
        match_lanes(0, table, codes, groups, out);
    match_scalar(table, size, codes + groups * 8, count % 8, out + groups);
}

/* Gives each of eight lanes whose bit is set the next lane from `from`, and the others zero. */
CN_AVX2 static inline __m256i expand_lanes(const uint8_t *from, unsigned bits) {
    uint64_t flags = _pdep_u64(bits, EACH_BYTE);
    __m256i moved = _mm256_permutevar8x32_epi32(load(from), bytes_to_lanes(flags * EACH_BYTE - flags));
    return _mm256_and_si256(moved, bytes_to_lanes(flags * 0xff));
}

CN_AVX2 static CN_ALWAYS_INLINE void spread_lanes(size_t width, uint8_t *values, size_t left, const uint8_t *validity,
                                                  size_t length) {
    size_t row = length & ~(size_t)7, rows_in_vector = 32 / width;
    left = spread_rows(width, values, left, validity, length, row);
    while (row > left) {
        row -= rows_in_vector;
        unsigned bits = validity[row / 8] >> (row % 8) & ((1u << rows_in_vector) - 1);
        left -= (size_t)__builtin_popcount(bits);
        if (width == 8) bits = _pdep_u32(bits, 0x55) * 3;
        store(values + row * width, expand_lanes(values + left * width, bits));
    }
}

CN_AVX2 static void spread_avx2(void *values, size_t width, size_t valid_count, const uint8_t *validity,
                                size_t length) {
    switch (width) {
    case 4: spread_lanes(4, values, valid_count, validity, length); break;
    case 8: spread_lanes(8, values, valid_count, validity, length); break;
    default: spread_scalar(values, width, valid_count, validity, length); break;
    }
}

CN_AVX2 static void spread_offsets_avx2(int32_t *offsets, size_t valid_count, const uint8_t *validity, size_t length) {
    size_t row = length & ~(size_t)7;
    size_t left = spread_offset_rows(offsets, valid_count, validity, length, row);
    if (row > left) offsets[row] = offsets[left];
    while (row > left) {
        row -= 8;
        unsigned bits = validity[row / 8];
        uint64_t flags = _pdep_u64(bits, EACH_BYTE);
        left -= (size_t)__builtin_popcount(bits);
        /* A row starts where the first valid row from it on does. */
        __m256i starts = _mm256_permutevar8x32_epi32(load(offsets + left), bytes_to_lanes(flags * EACH_BYTE - flags));
        store(offsets + row, starts);
    }
}

#endif

const cn_decode_kernels *cn_decode_kernels_for(bool simd) {
    static const cn_decode_kernels scalar = {unpack_scalar, largest_scalar, look_up_scalar,
                                             match_scalar,  spread_scalar,  spread_offsets_scalar};
#if defined(__x86_64__)
    static const cn_decode_kernels avx2 = {unpack_avx2, largest_avx2, look_up_avx2,
                                           match_avx2,  spread_avx2,  spread_offsets_avx2};
    if (simd) return &avx2;
#endif
    (void)simd;
    return &scalar;
}
