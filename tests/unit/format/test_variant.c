/* VARIANT values that are put together here from the encoding's rules, whole and damaged. */
#include "column/builder.h"
#include "format/text/render.h"
#include "support/sample_columns.h"

#define BYTES(literal) ((cn_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})
/* The keys "a" and "b". */
#define KEYS BYTES("\x01\x02\x00\x01\x02\x61\x62")

static const char *json_of(cn_bytes value, cn_bytes metadata) {
    CN_AUTO(cn_builder) builder = {0};
    CN_AUTO(cn_column) column = {0};
    CN_AUTO(cn_buffer) text = {0};
    SAMPLE_OK(cn_builder_init(sample.context, cn_type_simple(CN_TYPE_VARIANT, true), &builder, &sample.error));
    SAMPLE_OK(cn_builder_append_row(&builder, (cn_value[]){{.bytes = value}, {.bytes = metadata}}, &sample.error));
    SAMPLE_OK(cn_builder_finish(&builder, &column, &sample.error));
    if (cn_render_variant(&column, 0, &text)) return cn_arena_text(&sample.arena, cn_buffer_text(&text));
    assert_int_equal(text.size, 0);
    return NULL;
}

static void test_each_kind_of_value_and_no_part_of_one(void **state) {
    (void)state;
    const struct {
        cn_bytes value;
        const char *json;
    } cases[] = {
        {BYTES("\x00"), "null"},
        {BYTES("\x08"), "false"},
        {BYTES("\x10\x00\x80"), "-32768"},
        {BYTES("\x38\xcd\xcc\xcc\x3d"), "0.1"},
        {BYTES("\x1c\0\0\0\0\0\0\xf8\x7f"), "\"NaN\""},
        {BYTES("\x20\x02\x83\xff\xff\xff"), "-1.25"},
        {BYTES("\x2c\xff\xff\xff\xff"), "\"1969-12-31\""},
        {BYTES("\x30\x01\0\0\0\0\0\0\0"), "\"1970-01-01T00:00:00.000001Z\""},
        {BYTES("\x4c\x01\0\0\0\0\0\0\0"), "\"1970-01-01T00:00:00.000000001\""},
        {BYTES("\x44\x40\x42\x0f\0\0\0\0\0"), "\"00:00:01\""},
        {BYTES("\x3c\x02\0\0\0\x00\xff"), "\"00ff\""},
        {BYTES("\x50\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f"),
         "\"00010203-0405-0607-0809-0a0b0c0d0e0f\""},
        {BYTES("\x09\"x"), "\"\\\"x\""},
        /* The fields' values are stored in the opposite order. */
        {BYTES("\x02\x02\x00\x01\x01\x00\x07\x04\x03\x01\x00\x02\x0c\x07"), "{\"a\":[7],\"b\":true}"},
    };
    for (size_t i = 0; i < CN_COUNT(cases); i++) {
        assert_string_equal(json_of(cases[i].value, KEYS), cases[i].json);
        for (size_t size = 0; size < cases[i].value.size; size++)
            assert_null(json_of((cn_bytes){cases[i].value.data, size}, KEYS));
    }
}

static void test_damage_is_found(void **state) {
    (void)state;
    assert_null(json_of(BYTES("\xfc"), KEYS));
    assert_null(json_of(BYTES("\x05\xff"), KEYS));
    assert_null(json_of(BYTES("\x20\x27\0\0\0\0"), KEYS));
    assert_null(json_of(BYTES("\x02\x01\x02\x00\x01\x00"), KEYS));
    assert_null(json_of(BYTES("\x00"), BYTES("\x02\x00\x00")));
    assert_null(json_of(BYTES("\x02\x01\x00\x00\x01\x00"), BYTES("\x01\x01\x02\x01\x61")));
}

/* Both items of each array are the next array, which would spell 2^40 values. */
static void test_shared_items_do_not_multiply(void **state) {
    (void)state;
    enum { LEVELS = 40, HEAD = 5 };
    uint8_t value[LEVELS * HEAD + 1] = {0};
    for (size_t at = 0; at + 1 < sizeof value; at += HEAD)
        memcpy(value + at, (uint8_t[]){3, 2, 0, 0, (uint8_t)(sizeof value - at - HEAD)}, HEAD);
    assert_null(json_of((cn_bytes){value, sizeof value}, KEYS));
}

static void test_nesting_is_printed_up_to_the_limit(void **state) {
    (void)state;
    enum { LIMIT = 1000, HEAD = 6 };
    uint8_t value[(LIMIT + 1) * HEAD + 1] = {0};
    for (size_t at = 0; at + 1 < sizeof value; at += HEAD) {
        size_t inner_size = sizeof value - at - HEAD;
        memcpy(value + at, (uint8_t[]){7, 1, 0, 0, (uint8_t)inner_size, (uint8_t)(inner_size >> 8)}, HEAD);
    }
    const char *deepest = json_of((cn_bytes){value + HEAD, sizeof value - HEAD}, KEYS);
    assert_non_null(deepest);
    assert_int_equal(strspn(deepest, "["), LIMIT);
    assert_null(json_of((cn_bytes){value, sizeof value}, KEYS));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(test_each_kind_of_value_and_no_part_of_one),
        SAMPLE_TEST(test_damage_is_found),
        SAMPLE_TEST(test_shared_items_do_not_multiply),
        SAMPLE_TEST(test_nesting_is_printed_up_to_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
