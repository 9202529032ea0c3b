/* crc.c: table-driven CRCs, and folding by carry-less multiplication.
 * A polynomial is held reflected: bit 63 is x^0. A 32-bit CRC is the 64-bit one of its polynomial times x^32. */
#include "server/gateway/body/crc.h"

#include <pthread.h>
#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define ONE (UINT64_C(1) << 63)
enum { LANES = 4, LANE_BYTES = 16, STRIDE_BYTES = LANES * LANE_BYTES };

static const struct {
    uint64_t polynomial, all_bits;
} definitions[] = {
    [CN_CRC32] = {0xedb88320, UINT32_MAX},
    [CN_CRC32C] = {0x82f63b78, UINT32_MAX},
    [CN_CRC64_NVME] = {UINT64_C(0x9a6c9329ac4bc9b5), UINT64_MAX},
    [CN_CRC64_XZ] = {UINT64_C(0xc96c5795d7870f42), UINT64_MAX},
};

static struct {
    uint64_t by_byte[8][256]; /* [n] is for a byte that n more follow */
    uint64_t stride_factors[2];
} tables[CN_COUNT(definitions)];

static uint64_t times_x(cn_crc_kind kind, uint64_t value) {
    return (value >> 1) ^ (value & 1 ? definitions[kind].polynomial : 0);
}

static uint64_t multiply(cn_crc_kind kind, uint64_t a, uint64_t b) {
    uint64_t product = 0;
    for (; a; a <<= 1, b = times_x(kind, b))
        if (a & ONE) product ^= b;
    return product;
}

static uint64_t power_of_x(cn_crc_kind kind, uint64_t exponent) {
    uint64_t result = ONE;
    for (uint64_t square = ONE >> 1; exponent; exponent >>= 1, square = multiply(kind, square, square))
        if (exponent & 1) result = multiply(kind, result, square);
    return result;
}

static void fill_tables(void) {
    for (cn_crc_kind kind = 0; kind < CN_COUNT(definitions); kind++) {
        for (size_t byte = 0; byte < 256; byte++) {
            uint64_t value = byte;
            for (size_t following = 0; following < 8; following++) {
                for (int bit = 0; bit < 8; bit++) value = times_x(kind, value);
                tables[kind].by_byte[following][byte] = value;
            }
        }
        /* A reflected carry-less product comes out multiplied by x, hence one less. */
        tables[kind].stride_factors[0] = power_of_x(kind, STRIDE_BYTES * 8 + 64 - 1);
        tables[kind].stride_factors[1] = power_of_x(kind, STRIDE_BYTES * 8 - 1);
    }
}

static void prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);
}

static uint64_t advance(cn_crc_kind kind, uint64_t state, const uint8_t *data, size_t size) {
    for (; size >= 8; data += 8, size -= 8) {
        uint64_t next = 0;
        for (size_t i = 0; i < 8; i++) next ^= tables[kind].by_byte[7 - i][(uint8_t)(state >> 8 * i) ^ data[i]];
        state = next;
    }
    for (size_t i = 0; i < size; i++) state = (state >> 8) ^ tables[kind].by_byte[0][(uint8_t)state ^ data[i]];
    return state;
}

uint64_t cn_crc_extend_scalar(cn_crc_kind kind, uint64_t crc, cn_bytes bytes) {
    prepare();
    return advance(kind, crc ^ definitions[kind].all_bits, bytes.data, bytes.size) ^ definitions[kind].all_bits;
}

#if defined(__x86_64__)
/* Folds whole strides into one that has the same remainder. */
__attribute__((target("pclmul"))) static uint64_t advance_strides(cn_crc_kind kind, uint64_t state, const uint8_t *data,
                                                                  size_t count) {
    __m128i lanes[LANES], factors = _mm_loadu_si128((const __m128i *)tables[kind].stride_factors);
    memcpy(lanes, data, STRIDE_BYTES);
    lanes[0] = _mm_xor_si128(lanes[0], _mm_cvtsi64_si128((long long)state));
    for (size_t stride = 1; stride < count; stride++) {
        const __m128i *next = (const __m128i *)(data + stride * STRIDE_BYTES);
        for (size_t i = 0; i < LANES; i++) {
            __m128i folded = _mm_xor_si128(_mm_clmulepi64_si128(lanes[i], factors, 0x00),
                                           _mm_clmulepi64_si128(lanes[i], factors, 0x11));
            lanes[i] = _mm_xor_si128(folded, _mm_loadu_si128(next + i));
        }
    }
    return advance(kind, 0, (const uint8_t *)lanes, STRIDE_BYTES);
}
#endif

uint64_t cn_crc_extend(cn_crc_kind kind, uint64_t crc, cn_bytes bytes) {
#if defined(__x86_64__)
    size_t count = bytes.size / STRIDE_BYTES;
    if (count > 1 && __builtin_cpu_supports("pclmul")) {
        prepare();
        crc = advance_strides(kind, crc ^ definitions[kind].all_bits, bytes.data, count) ^ definitions[kind].all_bits;
        bytes = (cn_bytes){bytes.data + count * STRIDE_BYTES, bytes.size % STRIDE_BYTES};
    }
#endif
    return cn_crc_extend_scalar(kind, crc, bytes);
}

uint64_t cn_crc_join(cn_crc_kind kind, uint64_t first, uint64_t second, uint64_t second_size) {
    return multiply(kind, power_of_x(kind, second_size * 8), first) ^ second;
}
