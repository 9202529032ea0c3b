/* Errors, options, maps, UTF-8 and the block pool. */
#include "base/map.h"
#include "base/options.h"
#include "base/utf8.h"
#include "support/sample_columns.h"

#include <stdio.h>

static void context_is_outermost_first_and_cut_at_a_character(void **state) {
    (void)state;
    cenote_error error;
    cenote_status status = cn_fail(&error, CENOTE_CORRUPT, "bad %d", 7);
    status = cn_context(status, &error, "column a");
    status = cn_context(status, &error, "file f");
    assert_int_equal(status, CENOTE_CORRUPT);
    assert_string_equal(error.message, "bad 7");
    assert_string_equal(error.context, "file f: column a");

    CN_AUTO(cn_buffer) text = {0};
    for (int i = 0; i < 400; i++) cn_buffer_append_text(&text, "€");
    cn_error_set(&error, CENOTE_INVALID, "%s", cn_buffer_text(&text));
    assert_true(cn_ends_with(error.message, "€..."));
}

static void sized_structs_accept_older_callers_and_refuse_unknown_fields(void **state) {
    (void)state;
    uint64_t ours[3], older[] = {16, 5}, newer[] = {32, 5, 6, 0};
    SAMPLE_OK(cn_sized_struct_read(older, "options", ours, sizeof ours, &sample.error));
    assert_memory_equal(ours, ((uint64_t[]){24, 5, 0}), sizeof ours);
    SAMPLE_OK(cn_sized_struct_read(newer, "options", ours, sizeof ours, &sample.error));
    assert_int_equal(ours[2], 6);
    newer[3] = 1;
    sample_assert_refused(cn_sized_struct_read(newer, "options", ours, sizeof ours, &sample.error), "newer Cenote");
    older[0] = 0;
    sample_assert_refused(cn_sized_struct_read(older, "options", ours, sizeof ours, &sample.error), "_INIT");
}

static void sizes_and_durations_have_paimons_units(void **state) {
    (void)state;
    static const struct {
        bool (*parse)(const char *, int64_t *);
        const char *text;
        int64_t value; /* -1: refused */
    } cases[] = {
        {cn_parse_size, "1b", 1},
        {cn_parse_size, " 128 MB ", 128 << 20},
        {cn_parse_size, "7", 7},
        {cn_parse_size, "2k", 2048},
        {cn_parse_size, "1.5 gb", -1},
        {cn_parse_size, "-1", -1},
        {cn_parse_size, "99999999 tb", -1},
        {cn_parse_size, "mb", -1},
        {cn_parse_duration, "10", 10},
        {cn_parse_duration, "1m", 60000},
        {cn_parse_duration, "1ms", 1},
        {cn_parse_duration, "2 Days", 172800000},
        {cn_parse_duration, "1 week", -1},
        {cn_parse_int, "12x", -1},
        {cn_parse_int, "9223372036854775808", -1},
    };
    for (size_t i = 0; i < CN_COUNT(cases); i++) {
        int64_t value = -1;
        assert_int_equal(cases[i].parse(cases[i].text, &value), cases[i].value >= 0);
        assert_int_equal(value, cases[i].value);
    }
}

static void options_replace_remove_and_name_a_bad_value(void **state) {
    (void)state;
    cn_options options = {0};
    const cenote_option list[] = {{"a", "1"}, {"b", "Maybe"}, {"c", "x"}, {"a", "TRUE"}, {"c", NULL}, {0}};
    SAMPLE_OK(cn_options_set_all(&options, &sample.arena, list, &sample.error));
    assert_int_equal(options.count, 2);
    assert_null(options.items[2].key);
    bool flag = false;
    SAMPLE_OK(cn_options_bool(&options, "a", false, &flag, &sample.error));
    assert_true(flag);
    sample_assert_refused(cn_options_bool(&options, "b", false, &flag, &sample.error),
                          "b must be true or false, not 'Maybe'");
    int choice = 0;
    SAMPLE_OK(cn_options_choice(&options, "b", (const char *[]){"no", "maybe", NULL}, &choice, &sample.error));
    assert_int_equal(choice, 1);
    cn_names names;
    SAMPLE_OK(cn_names_split(" a, b c,,", ',', &sample.arena, &names, &sample.error));
    assert_int_equal(names.count, 4);
    assert_int_equal(cn_names_find(names, "b c"), 1);
}

static void a_map_numbers_keys_in_order(void **state) {
    (void)state;
    CN_AUTO(cn_map) map = {0};
    for (size_t i = 0; i < 10000; i++) {
        char key[24];
        (void)snprintf(key, sizeof key, "%zu", i % 5000);
        size_t number = 0;
        bool added = false;
        SAMPLE_OK(cn_map_add(&map, cn_bytes_of(key), &number, &added, &sample.error));
        assert_int_equal(number, i % 5000);
        assert_int_equal(added, i < 5000);
    }
    assert_int_equal(cn_map_find(&map, cn_bytes_of("4999")), 4999);
    assert_int_equal(cn_map_find(&map, cn_bytes_of("")), -1);
}

static void ill_formed_utf8_ends_the_valid_prefix(void **state) {
    (void)state;
    static const char *const bad[] = {"\x80", "\xc0\xaf", "\xe2\x82", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xff"};
    for (size_t i = 0; i < CN_COUNT(bad); i++)
        for (int lead = 250; lead < 260; lead++) {
            const char *text = cn_arena_printf(&sample.arena, "%*s€%s", lead, "", bad[i]);
            assert_int_equal(cn_utf8_valid_size(cn_bytes_of(text)), lead + 3);
        }
    assert_int_equal(cn_utf8_prefix_size(cn_bytes_of("aé€z"), 3), 6);
    for (uint32_t code_point = 0xe000; code_point <= 0x10ffff; code_point += 0x333) {
        uint8_t bytes[4];
        uint32_t back = 0;
        size_t size = cn_utf8_encode(code_point, bytes);
        assert_int_equal(cn_utf8_decode((cn_bytes){bytes, size}, &back), size);
        assert_int_equal(back, code_point);
    }
}

static void *counting_allocate(void *outstanding, size_t size_bytes) {
    *(size_t *)outstanding += size_bytes;
    void *memory = NULL;
    return posix_memalign(&memory, 64, size_bytes) == 0 ? memory : NULL;
}

static void counting_deallocate(void *outstanding, void *memory, size_t size_bytes) {
    *(size_t *)outstanding -= size_bytes;
    free(memory);
}

static void a_block_of_the_callers_allocator_outlives_its_context(void **state) {
    (void)state;
    size_t outstanding = 0;
    cenote_context_options options = CENOTE_CONTEXT_OPTIONS_INIT;
    options.user_data = &outstanding;
    options.allocate = counting_allocate;
    options.deallocate = counting_deallocate;
    cenote_context *context = NULL;
    cn_block *block = NULL;
    SAMPLE_OK(cenote_context_open(&options, &context, &sample.error));
    SAMPLE_OK(cn_block_new(context, 1 << 20, &block, &sample.error));
    cenote_context_close(context);
    assert_true(outstanding > 1 << 20);
    cn_block_release(block);
    assert_int_equal(outstanding, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(context_is_outermost_first_and_cut_at_a_character),
        SAMPLE_TEST(sized_structs_accept_older_callers_and_refuse_unknown_fields),
        SAMPLE_TEST(sizes_and_durations_have_paimons_units),
        SAMPLE_TEST(options_replace_remove_and_name_a_bad_value),
        SAMPLE_TEST(a_map_numbers_keys_in_order),
        SAMPLE_TEST(ill_formed_utf8_ends_the_valid_prefix),
        SAMPLE_TEST(a_block_of_the_callers_allocator_outlives_its_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
