/* The Parquet writer's encoders, against decoders that read one bit at a time. */
#include "base/cursor.h"
#include "format/parquet/write/dictionary.h"
#include "format/parquet/write/encode.h"
#include "support/sample_columns.h"

enum { MOST = 1500 };
static const size_t counts[] = {1, 7, 8, 17, 64, 65, 257, 258, MOST};

static uint64_t random_bits(unsigned width) {
    uint64_t bits = sample_random() << 32 ^ sample_random();
    return width ? bits >> (64 - width) : 0;
}

static uint64_t bits_at(const uint8_t *bytes, size_t index, unsigned width) {
    uint64_t value = 0;
    for (unsigned bit = 0; bit < width; bit++) value |= (uint64_t)cn_bit_get(bytes, index * width + bit) << bit;
    return value;
}

static uint64_t varint(cn_cursor *in) {
    uint64_t value = 0;
    SAMPLE_OK(cn_cursor_varint(in, &value, &sample.error));
    return value;
}

static uint64_t zigzag(cn_cursor *in) {
    uint64_t value = varint(in);
    return value >> 1 ^ (0 - (value & 1));
}

static const uint8_t *take(cn_cursor *in, size_t size) {
    const uint8_t *bytes = in->data;
    SAMPLE_OK(cn_cursor_take(in, size, &bytes, &sample.error));
    return bytes;
}

static void check_hybrid(const uint8_t *start, const uint8_t *end, const uint32_t *values, size_t count,
                         unsigned width) {
    cn_cursor in = {start, (size_t)(end - start), 0};
    assert_true(in.size <= cn_encode_hybrid_bound(count, width));
    for (size_t at = 0; at < count;) {
        uint64_t header = varint(&in), packed = header & 1, length = header >> 1;
        const uint8_t *bytes = take(&in, packed ? length * width : cn_bits_size(width));
        for (size_t i = 0; i < (packed ? 8 * length : length) && at < count; i++)
            assert_int_equal(bits_at(bytes, packed ? i : 0, width), values[at++]);
    }
    assert_int_equal(cn_cursor_left(&in), 0);
}

static void hybrid_holds_runs_and_noise_of_every_width(void **state) {
    (void)state;
    static uint32_t values[MOST];
    static uint8_t out[8 * MOST];
    for (unsigned width = 1; width <= 32; width++) {
        for (size_t round = 0; round < 3 * CN_COUNT(counts); round++) {
            size_t count = counts[round / 3], mean_run = (size_t[]){1, 20, 200}[round % 3];
            uint8_t bits[MOST / 8 + CN_PADDING] = {0};
            for (size_t i = 0; i < count; i++) {
                values[i] = i && sample_random() % mean_run ? values[i - 1] : (uint32_t)random_bits(width);
                if (values[i]) cn_bit_set(bits, i);
            }
            check_hybrid(out, cn_encode_hybrid(values, count, width, out), values, count, width);
            if (width == 1) check_hybrid(out, cn_encode_bitmap(bits, count, out), values, count, 1);
        }
    }
}

static void check_delta(cn_cursor in, const void *values, size_t width, size_t count) {
    size_t block = varint(&in), parts = varint(&in), part_size = block / CN_MAX(parts, 1);
    assert_true(block % 128 == 0 && part_size % 32 == 0);
    assert_int_equal(varint(&in), count);
    uint64_t value = zigzag(&in);
    assert_memory_equal(&value, values, width);
    for (size_t at = 1; at < count;) {
        uint64_t least = zigzag(&in);
        const uint8_t *widths = take(&in, parts);
        for (size_t part = 0; part < parts && at < count; part++) {
            assert_true(widths[part] <= 8 * width);
            const uint8_t *bytes = take(&in, part_size * widths[part] / 8);
            for (size_t i = 0; i < part_size && at < count; i++, at++) {
                value += least + bits_at(bytes, i, widths[part]);
                assert_memory_equal(&value, (const uint8_t *)values + at * width, width);
            }
        }
    }
    assert_int_equal(cn_cursor_left(&in), 0);
}

static void deltas_of_every_width_wrap_around(void **state) {
    (void)state;
    static uint64_t values[MOST];
    static uint8_t out[10 * MOST];
    for (size_t width = 4; width <= 8; width += 4) {
        for (unsigned bits = 0; bits <= 8 * width; bits++) {
            for (size_t round = 0; round < 2 * CN_COUNT(counts); round++) {
                size_t count = counts[round / 2];
                for (size_t i = 0; i < count; i++) {
                    uint64_t value = ((uint64_t)1 << (8 * width - 1)) - 2 + random_bits(bits);
                    memcpy((uint8_t *)values + i * width, &value, width);
                }
                uint8_t *end = cn_encode_delta(round % 2 && sample.context->simd, values, width, count, out);
                check_delta((cn_cursor){out, (size_t)(end - out), 0}, values, width, count);
            }
        }
    }
}

/* Codes a page of BIGINT, and checks that each code names its value. */
static bool code_integers(cn_dictionary *dictionary, const int64_t *values, size_t limit_bytes) {
    static uint32_t codes[MOST];
    cn_leaf leaf = {.type = sample_type("BIGINT"), .physical = CN_PARQUET_INT64, .width = 8, .plain_width = 8};
    cn_dense dense = {MOST, values, NULL};
    cn_bounds bounds = cn_bounds_of(false, &leaf, &dense);
    bool coded = false;
    SAMPLE_OK(cn_dictionary_code(sample.context, dictionary,
                                 (cn_dictionary_page){&leaf, &dense, &bounds, limit_bytes, codes}, &coded,
                                 &sample.error));
    const int64_t *entries = cn_dictionary_entries(dictionary).values;
    for (size_t i = 0; coded && i < MOST; i++) assert_int_equal(entries[codes[i]], values[i]);
    return coded;
}

static void a_dictionary_follows_its_range_and_gives_up_cleanly(void **state) {
    (void)state;
    static int64_t values[MOST];
    const int64_t paths[][5] = {{0, 100, -100, 3000, INT64_MAX - 99},
                                {INT64_MAX - 199, INT64_MAX - 99, INT64_MAX - 299, INT64_MIN, 0},
                                {INT64_MIN + 100, INT64_MIN, INT64_MIN + 200, 0, 100}};
    for (size_t path = 0; path < CN_COUNT(paths); path++) {
        CN_AUTO(cn_dictionary) dictionary = {0};
        for (size_t page = 0; page < 10; page++) {
            for (size_t i = 0; i < MOST; i++) values[i] = paths[path][page % 5] + (int64_t)(i % 100);
            assert_true(code_integers(&dictionary, values, 4400));
        }
        assert_int_equal(dictionary.count, 500);
        for (size_t i = 0; i < MOST; i++) values[i] = 7919 * (int64_t)i;
        assert_false(code_integers(&dictionary, values, 4400));
        assert_int_equal(dictionary.count, 500);
    }
    CN_AUTO(cn_dictionary) distinct = {0};
    assert_false(code_integers(&distinct, values, 1 << 20));
}

static void check_shortened(const char *type, const char *unit, size_t repeats, const char *max_end, size_t max_size) {
    CN_AUTO(cn_buffer) text = {0};
    for (size_t i = 0; i < repeats; i++) cn_buffer_append_text(&text, unit);
    cn_leaf leaf = {.type = sample_type(type), .physical = CN_PARQUET_BYTE_ARRAY};
    cn_value value = {.bytes = cn_buffer_bytes(&text)};
    cn_bounds bounds = {value, value, true};
    SAMPLE_OK(cn_bounds_publish(&leaf, &bounds, &sample.arena, &sample.error));
    assert_int_equal(bounds.min.bytes.size, CN_BOUND_BYTES - CN_BOUND_BYTES % strlen(unit));
    assert_true(cn_bytes_compare(bounds.min.bytes, value.bytes) <= 0);
    assert_true(cn_bytes_compare(bounds.max.bytes, value.bytes) >= 0);
    assert_int_equal(bounds.max.bytes.size, max_size);
    assert_true(cn_ends_with((const char *)bounds.max.bytes.data, max_end));
}

static void long_bounds_round_outwards(void **state) {
    (void)state;
    check_shortened("STRING", "a", 64, "aa", 64);
    check_shortened("STRING", "a", 65, "ab", 64);
    check_shortened("STRING", "\x7f", 65, "\x7f\xc2\x80", 65);
    check_shortened("STRING", "\uD7FF", 30, "\uD7FF\uE000", 63);
    check_shortened("STRING", "\U0010FFFF", 20, "\U0010FFFF", 80);
    check_shortened("BYTES", "a\xff", 40, "\377b", 63);
    check_shortened("BYTES", "\xff", 70, "\xff", 70);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(hybrid_holds_runs_and_noise_of_every_width),
        SAMPLE_TEST(deltas_of_every_width_wrap_around),
        SAMPLE_TEST(a_dictionary_follows_its_range_and_gives_up_cleanly),
        SAMPLE_TEST(long_bounds_round_outwards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
