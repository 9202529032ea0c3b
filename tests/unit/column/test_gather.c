/* Slices, gathers, filters and bitmaps, over every layout. */
#include "column/gather.h"
#include "support/sample_columns.h"

#define ROW_COUNT 4

static const struct {
    const char *type, *rows[ROW_COUNT];
} cases[] = {
    {"TINYINT", {"1", "null", "-3", "4"}},
    {"SMALLINT", {"1", "2", "-3", "4"}},
    {"DECIMAL(30,1)", {"1.5", "null", "-3.5", "null"}},
    {"STRING",
     {"a", "null", "seventeen_letters", "long_enough_to_pass_every_fixed_size_piece_that_a_short_value_is_moved_in"}},
    {"ARRAY<ARRAY<INT>>", {"[[1], [], null]", "null", "[]", "[[2, null, 3]]"}},
    {"ROW<a BIGINT, b ARRAY<STRING>>", {"{1, [x, y]}", "null", "{null, null}", "{4, []}"}},
};

static const char *rows_text(size_t which, const uint32_t *values, size_t count) {
    CN_AUTO(cn_buffer) text = {0};
    for (size_t i = 0; i < count; i++) cn_buffer_printf(&text, "%s%s", i ? ", " : "", cases[which].rows[values[i]]);
    return cn_arena_text(&sample.arena, cn_buffer_text(&text));
}

static void assert_rows(size_t which, cn_column *column, const uint32_t *values, size_t count) {
    const cn_type *type = sample_type(cases[which].type);
    CN_AUTO(cn_column) expected = sample_column(type, rows_text(which, values, count));
    assert_string_equal(sample_column_text(type, column), sample_column_text(type, &expected));
    assert_int_equal(column->null_count, expected.null_count);
    cn_column_clear(column);
}

static void check_case(size_t which) {
    enum { LENGTH = 150 };
    uint32_t values[LENGTH], picked[LENGTH], rows[LENGTH];
    for (size_t i = 0; i < LENGTH; i++) values[i] = sample_random() % ROW_COUNT;
    CN_AUTO(cn_column) whole = sample_column(sample_type(cases[which].type), rows_text(which, values, LENGTH));
    size_t cut = 1 + sample_random() % (LENGTH - 1);
    cn_column halves[2] = {0}, result = {0};
    SAMPLE_OK(cn_column_slice(sample.context, &whole, 0, cut, &halves[0], &sample.error));
    SAMPLE_OK(cn_column_slice(sample.context, &whole, cut, LENGTH - cut, &halves[1], &sample.error));

    SAMPLE_OK(cn_column_concat(sample.context, halves, 2, &result, &sample.error));
    assert_rows(which, &result, values, LENGTH);

    cn_ref refs[LENGTH];
    for (size_t i = 0; i < LENGTH; i++) {
        rows[i] = sample_random() % LENGTH;
        refs[i] = rows[i] < cut ? (cn_ref){rows[i], 0} : (cn_ref){rows[i] - (uint32_t)cut, 1};
        picked[i] = values[rows[i]];
    }
    SAMPLE_OK(cn_column_gather(sample.context, (const cn_column *[]){&halves[0], &halves[1]}, 2, refs, LENGTH, &result,
                               &sample.error));
    assert_rows(which, &result, picked, LENGTH);
    SAMPLE_OK(cn_column_take(sample.context, &whole, rows, LENGTH, &result, &sample.error));
    assert_rows(which, &result, picked, LENGTH);

    uint8_t keep[LENGTH / 8 + 1] = {0};
    size_t kept = 0;
    for (size_t i = cut; i < LENGTH; i++) {
        if (i > cut && sample_random() % 2) continue;
        cn_bit_set(keep, i - cut);
        picked[kept++] = values[i];
    }
    SAMPLE_OK(cn_column_filter(sample.context, &halves[1], keep, &result, &sample.error));
    assert_rows(which, &result, picked, kept);
    assert_rows(which, &halves[0], values, cut);
    assert_rows(which, &halves[1], values + cut, LENGTH - cut);
}

static void chosen_rows_keep_their_values(void **state) {
    (void)state;
    for (size_t round = 0; round < 20 * CN_COUNT(cases); round++) check_case(round % CN_COUNT(cases));
}

static void bits_copy_at_every_alignment(void **state) {
    (void)state;
    uint8_t from[32], to[32];
    for (size_t round = 0; round < 2000; round++) {
        for (size_t i = 0; i < sizeof from; i++) from[i] = (uint8_t)sample_random();
        memset(to, 0xff, sizeof to);
        size_t from_start = sample_random() % 40, to_start = sample_random() % 40, count = sample_random() % 200,
               set = 0;
        cn_bits_copy(from, from_start, to, to_start, count);
        for (size_t i = 0; i < 256; i++) {
            bool inside = i >= to_start && i < to_start + count;
            assert_int_equal(cn_bit_get(to, i), !inside || cn_bit_get(from, i - to_start + from_start));
            set += inside && cn_bit_get(to, i);
        }
        assert_int_equal(cn_bits_count(from, from_start, count), set);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {SAMPLE_TEST(chosen_rows_keep_their_values),
                                       SAMPLE_TEST(bits_copy_at_every_alignment)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
