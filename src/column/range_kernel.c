/* range_kernel.c: the range test in portable C, and its AVX2 twin for lanes of up to 8 bytes. */
#include "column/range_kernel.h"

#include "base/cursor.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define FLOAT_INFINITY_BITS 0x7f800000
#define DOUBLE_INFINITY_BITS INT64_C(0x7ff0000000000000)

typedef struct {
    const uint8_t *values;
    size_t length;
    cn_lane_range range;
    uint8_t *mask;
} range_job;

static CN_ALWAYS_INLINE int64_t load_lane(size_t width, bool is_float, const void *at) {
    if (width == 1) return *(const int8_t *)at;
    if (width == 2) return (int16_t)cn_load_le16(at);
    int64_t bits = width == 4 ? (int32_t)cn_load_le32(at) : (int64_t)cn_load_le64(at);
    if (!is_float) return bits;
    int64_t most = width == 4 ? INT32_MAX : INT64_MAX;
    if ((bits & most) > (width == 4 ? FLOAT_INFINITY_BITS : DOUBLE_INFINITY_BITS)) return most;
    return bits < 0 ? bits ^ most : bits;
}

cn_int128 cn_lane_of(const cn_type *type, const cn_value *value) {
    if (type->id == CN_TYPE_FLOAT) return load_lane(4, true, &(float){(float)value->real});
    if (type->id == CN_TYPE_DOUBLE) return cn_double_order(value->real);
    return type->id == CN_TYPE_DECIMAL ? value->decimal : value->integer;
}

cn_int128 cn_lane_max(const cn_type *type) { return (cn_int128)(~(cn_uint128)0 >> (129 - 8 * cn_type_width(type))); }

static CN_ALWAYS_INLINE void narrow_scalar(size_t width, bool is_float, const range_job *job, size_t start) {
    cn_uint128 low = (cn_uint128)job->range.low, span = (cn_uint128)job->range.high - low;
    for (; start < job->length; start += 64) {
        uint64_t wanted = cn_load_le64(job->mask + start / 8), inside = 0;
        if (!wanted) continue;
        const uint8_t *values = job->values + start * width;
        for (size_t i = CN_MIN(job->length - start, 64); i-- > 0;) {
            cn_uint128 wide = 0;
            if (width == 16) memcpy(&wide, values + i * 16, 16);
            inside = inside * 2 +
                     (width == 16
                          ? wide - low <= span
                          : (uint64_t)load_lane(width, is_float, values + i * width) - (uint64_t)low <= (uint64_t)span);
        }
        cn_store_le64(job->mask + start / 8, wanted & (job->range.outside ? ~inside : inside));
    }
}

#if defined(__x86_64__)
CN_AVX2 static CN_ALWAYS_INLINE __m256i splat(size_t width, int64_t lane) {
    if (width == 1) return _mm256_set1_epi8((char)lane);
    if (width == 2) return _mm256_set1_epi16((int16_t)lane);
    return width == 4 ? _mm256_set1_epi32((int32_t)lane) : _mm256_set1_epi64x(lane);
}

CN_AVX2 static CN_ALWAYS_INLINE __m256i greater(size_t width, __m256i a, __m256i b) {
    if (width == 1) return _mm256_cmpgt_epi8(a, b);
    if (width == 2) return _mm256_cmpgt_epi16(a, b);
    return width == 4 ? _mm256_cmpgt_epi32(a, b) : _mm256_cmpgt_epi64(a, b);
}

CN_AVX2 static CN_ALWAYS_INLINE uint32_t lane_bits(size_t width, __m256i flags) {
    if (width == 1) return (uint32_t)_mm256_movemask_epi8(flags);
    if (width == 2)
        return (uint32_t)_mm_movemask_epi8(
            _mm_packs_epi16(_mm256_castsi256_si128(flags), _mm256_extracti128_si256(flags, 1)));
    return (uint32_t)(width == 4 ? _mm256_movemask_ps(_mm256_castsi256_ps(flags))
                                 : _mm256_movemask_pd(_mm256_castsi256_pd(flags)));
}

CN_AVX2 static CN_ALWAYS_INLINE __m256i float_lanes(size_t width, __m256i bits) {
    __m256i most = splat(width, width == 4 ? INT32_MAX : INT64_MAX);
    __m256i infinity = splat(width, width == 4 ? FLOAT_INFINITY_BITS : DOUBLE_INFINITY_BITS);
    __m256i flip = _mm256_and_si256(greater(width, _mm256_setzero_si256(), bits), most);
    return _mm256_blendv_epi8(_mm256_xor_si256(bits, flip), most,
                              greater(width, _mm256_and_si256(bits, most), infinity));
}

/* Returns the number of rows that it dealt with. */
CN_AVX2 static CN_ALWAYS_INLINE size_t narrow_words(size_t width, bool is_float, const range_job *job) {
    __m256i low = splat(width, (int64_t)job->range.low), high = splat(width, (int64_t)job->range.high);
    size_t start = 0;
    for (; start + 64 <= job->length; start += 64) {
        uint64_t wanted = cn_load_le64(job->mask + start / 8), outside = 0;
        if (!wanted) continue;
#pragma GCC unroll 16
        for (size_t i = 0; i < 64; i += 32 / width) {
            __m256i lanes = _mm256_loadu_si256((const void *)(job->values + (start + i) * width));
            if (is_float) lanes = float_lanes(width, lanes);
            outside |=
                (uint64_t)lane_bits(width, _mm256_or_si256(greater(width, low, lanes), greater(width, lanes, high)))
                << i;
        }
        cn_store_le64(job->mask + start / 8, wanted & (job->range.outside ? outside : ~outside));
    }
    return start;
}

CN_AVX2 static size_t narrow_avx2(size_t width, bool is_float, const range_job *job) {
    switch (width) {
    case 1: return narrow_words(1, false, job);
    case 2: return narrow_words(2, false, job);
    case 4: return is_float ? narrow_words(4, true, job) : narrow_words(4, false, job);
    case 8: return is_float ? narrow_words(8, true, job) : narrow_words(8, false, job);
    default: return 0;
    }
}
#endif

void cn_range_narrow(const cn_type *type, const cn_column *column, size_t length, cn_lane_range range, bool simd,
                     uint8_t *mask) {
    range_job job = {column->values, length, range, mask};
    bool is_float = cn_type_is_float(type);
    size_t done = 0;
#if defined(__x86_64__)
    if (simd) done = narrow_avx2(column->width, is_float, &job);
#else
    (void)simd;
#endif
    switch (column->width) {
    case 1: narrow_scalar(1, false, &job, done); break;
    case 2: narrow_scalar(2, false, &job, done); break;
    case 4: is_float ? narrow_scalar(4, true, &job, done) : narrow_scalar(4, false, &job, done); break;
    case 8: is_float ? narrow_scalar(8, true, &job, done) : narrow_scalar(8, false, &job, done); break;
    default: narrow_scalar(16, false, &job, done); break;
    }
}
