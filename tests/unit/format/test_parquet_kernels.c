/* The Parquet reader's kernels, scalar and AVX2, against what each is defined to do. Inputs are exactly as large as
 * the kernels may assume, so that the address sanitizer sees any step beyond the padding. */
#include "format/kernels.h"
#include "support/sample_columns.h"

static const size_t lengths[] = {0, 1, 7, 8, 9, 15, 16, 17, 63, 64, 65, 250, 1024};
static const size_t widths[] = {1, 2, 4, 8, 16};

#define EACH(item, array) for (const size_t *item = (array); item < (array) + CN_COUNT(array); item++)

static uint8_t *random_bytes(size_t size) {
    uint8_t *bytes = malloc(size + CN_PADDING);
    assert_non_null(bytes);
    for (size_t i = 0; i < size + CN_PADDING; i++) bytes[i] = (uint8_t)sample_random();
    return bytes;
}

static uint32_t *random_codes(size_t count, size_t limit) {
    uint32_t *codes = (uint32_t *)random_bytes(count * sizeof *codes);
    for (size_t i = 0; i < count; i++) codes[i] %= (uint32_t)limit;
    return codes;
}

/* `percent` of the bits are set; the number of them goes to `valid_count`. */
static uint8_t *random_validity(size_t length, unsigned percent, size_t *valid_count) {
    uint8_t *validity = random_bytes(cn_bits_size(length));
    for (size_t i = 0; i < length; i++) (sample_random() % 100 < percent ? cn_bit_set : cn_bit_unset)(validity, i);
    *valid_count = cn_bits_count(validity, 0, length);
    return validity;
}

static void check_unpack(const cn_decode_kernels *kernels, size_t count) {
    for (unsigned width = 0; width <= 32; width++) {
        CN_AUTO_FREE uint8_t *packed = random_bytes(cn_bits_size(count * width));
        CN_AUTO_FREE uint32_t *values = random_codes(count, UINT32_MAX);
        kernels->unpack(packed, width, count, values);
        for (size_t i = 0; i < count; i++) {
            uint32_t expected = 0;
            for (unsigned bit = 0; bit < width; bit++) expected |= (uint32_t)cn_bit_get(packed, i * width + bit) << bit;
            assert_int_equal(values[i], expected);
        }
    }
}

static void check_largest(const cn_decode_kernels *kernels, size_t count) {
    CN_AUTO_FREE uint32_t *codes = random_codes(count, 1000);
    assert_in_range(kernels->largest(codes, count), 0, count ? 999 : 0);
    for (size_t i = 0; i < count; i++) {
        codes[i] = 0x80000000u;
        assert_int_equal(kernels->largest(codes, count), 0x80000000u);
        codes[i] = 0;
    }
}

static void check_look_up(const cn_decode_kernels *kernels, size_t count) {
    static const size_t sizes[] = {1, 8, 9, 16, 17, 300};
    EACH(width, widths) EACH(size, sizes) {
        CN_AUTO_FREE uint8_t *dictionary = random_bytes(*size * *width);
        CN_AUTO_FREE uint32_t *codes = random_codes(count, *size);
        CN_AUTO_FREE uint8_t *values = random_bytes(count * *width);
        kernels->look_up(dictionary, *size, *width, codes, count, values);
        for (size_t i = 0; i < count; i++)
            assert_memory_equal(values + i * *width, dictionary + codes[i] * *width, *width);
    }
}

static void check_match(const cn_decode_kernels *kernels, size_t count) {
    static const size_t sizes[] = {1, 37, 256, 257, 512, 513, 1024, 1025, 70000};
    EACH(size, sizes) {
        CN_AUTO_FREE uint8_t *table = random_bytes(cn_bits_size(*size));
        CN_AUTO_FREE uint32_t *codes = random_codes(count, *size);
        CN_AUTO_FREE uint8_t *bits = random_bytes(cn_bits_size(count));
        if (count) codes[0] = (uint32_t)*size - 1;
        kernels->match(table, *size, codes, count, bits);
        for (size_t i = 0; i < count; i++) assert_int_equal(cn_bit_get(bits, i), cn_bit_get(table, codes[i]));
    }
}

static const size_t percents[] = {0, 5, 50, 97, 100};

static void check_spread(const cn_decode_kernels *kernels, size_t length) {
    static const uint8_t zeros[16];
    EACH(width, widths) EACH(percent, percents) {
        size_t valid_count, next = 0;
        CN_AUTO_FREE uint8_t *validity = random_validity(length, (unsigned)*percent, &valid_count);
        CN_AUTO_FREE uint8_t *values = random_bytes(length * *width);
        const uint8_t *before = cn_arena_copy(&sample.arena, values, length * *width);
        kernels->spread(values, *width, valid_count, validity, length);
        for (size_t i = 0; i < length; i++)
            assert_memory_equal(values + i * *width, cn_bit_get(validity, i) ? before + next++ * *width : zeros,
                                *width);
    }
}

static void check_spread_offsets(const cn_decode_kernels *kernels, size_t length) {
    EACH(percent, percents) {
        size_t valid_count, next = 0;
        CN_AUTO_FREE uint8_t *validity = random_validity(length, (unsigned)*percent, &valid_count);
        CN_AUTO_FREE int32_t *offsets = (int32_t *)random_bytes((length + 1) * sizeof *offsets);
        for (size_t i = 0; i <= valid_count; i++) offsets[i] = (int32_t)(3 * i);
        kernels->spread_offsets(offsets, valid_count, validity, length);
        assert_int_equal(offsets[0], 0);
        for (size_t i = 0; i < length; i++) assert_int_equal(offsets[i + 1], 3 * (next += cn_bit_get(validity, i)));
    }
}

#define KERNEL_TEST(name) \
    static void test_##name(void **state) { \
        (void)state; \
        EACH(length, lengths) { \
            check_##name(cn_decode_kernels_for(false), *length); \
            check_##name(cn_decode_kernels_for(sample.context->simd), *length); \
        } \
    }
KERNEL_TEST(unpack)
KERNEL_TEST(largest)
KERNEL_TEST(look_up)
KERNEL_TEST(match)
KERNEL_TEST(spread)
KERNEL_TEST(spread_offsets)

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(test_unpack), SAMPLE_TEST(test_largest), SAMPLE_TEST(test_look_up),
        SAMPLE_TEST(test_match),  SAMPLE_TEST(test_spread),  SAMPLE_TEST(test_spread_offsets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
