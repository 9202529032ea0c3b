/* Statistics on their way into a manifest and back. */
#include "meta/stats.h"
#include "support/sample_table.h"

#define LAST "\xf4\x8f\xbf\xbf"

static cn_data_file *file_with(const char *mins, const char *maxes) {
    const cn_type *row = table.schema.type;
    cn_value *low = sample_values(row, mins), *high = sample_values(row, maxes);
    cn_stats stats[4];
    for (size_t i = 0; i < row->field_count; i++) stats[i] = (cn_stats){low[i], high[i], (int64_t)i};
    cn_data_file *file = sample_file("f").items;
    SAMPLE_OK(cn_data_file_set_stats(file, &table.config, stats, &sample.arena, &sample.error));
    return file;
}

static void assert_bounds(const cn_data_file *file, const char *mins, const char *maxes) {
    const cn_type *row = table.schema.type;
    cn_value *low = sample_values(row, mins), *high = sample_values(row, maxes);
    cn_stats stats[4];
    cn_stats_decode_values(row, file, NULL, stats);
    for (size_t i = 0; i < row->field_count; i++)
        if (cn_value_compare(row->fields[i].type, &stats[i].min, &low[i]) ||
            cn_value_compare(row->fields[i].type, &stats[i].max, &high[i]))
            fail_msg("column %zu is not from %s to %s", i, mins, maxes);
}

static void long_bounds_are_shortened_outwards(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {"STRING", "abc", "abc", "abc"},
        {"STRING", "abcd", "abc", "abd"},
        {"STRING", "\xc3\xa9\xc3\xa9\xc3\xa9z", "\xc3\xa9\xc3\xa9\xc3\xa9", "\xc3\xa9\xc3\xa9\xc3\xaa"},
        {"STRING", "ab\x7fz", "ab\x7f", "ab\xc2\x80"},
        {"STRING", "ab\xed\x9f\xbfz", "ab\xed\x9f\xbf", "ab\xee\x80\x80"},
        {"STRING", "x" LAST LAST "z", "x" LAST LAST, "y"},
        {"STRING", LAST LAST LAST LAST, "~", "~"},
        {"BYTES", "01ffff00", "01ffff", "02"},
        {"BYTES", "ffffff00", "~", "~"},
    };
    for (size_t i = 0; i < CN_COUNT(cases); i++) {
        SAMPLE_OK(
            sample_define(cn_arena_printf(&sample.arena, "s %s", cases[i][0]), "metadata.stats-mode=truncate(3)"));
        assert_bounds(file_with(cases[i][1], cases[i][1]), cases[i][2], cases[i][3]);
    }
}

static void modes_and_dense_storage(void **state) {
    (void)state;
    static const char *const columns = "a INT, r ROW<x INT>, d DOUBLE, b STRING";
    cn_stats stats[4];
    SAMPLE_OK(sample_define(columns, "fields.a.stats-mode=none;primary-key=a"));
    cn_data_file *file = file_with("1|~|2|x", "5|~|NaN|y");
    assert_int_equal(file->value_stats_columns.count, 3);
    assert_bounds(file, "~|~|~|x", "~|~|~|y");
    cn_stats_decode_values(table.schema.type, file, NULL, stats);
    assert_true(stats[0].null_count == -1 && stats[1].null_count == 1 && stats[3].null_count == 3);
    cn_stats_decode(table.config.key.type, &file->key_stats, NULL, stats);
    assert_true(stats[0].min.integer == 1 && stats[0].max.integer == 5);

    SAMPLE_OK(
        sample_define(columns, "metadata.stats-mode=counts;fields.a.stats-mode=none;metadata.stats-dense-store=false"));
    file = file_with("1|~|2|x", "5|~|3|y");
    assert_null(file->value_stats_columns.items);
    assert_true(file->value_stats.null_counts.items[0] == CN_ABSENT && file->value_stats.null_counts.items[2] == 2);
    assert_bounds(file, "~|~|~|~", "~|~|~|~");

    SAMPLE_OK(sample_define(columns, "metadata.stats-mode=none"));
    file = file_with("1|~|2|x", "5|~|3|y");
    assert_true(file->value_stats_columns.items && file->value_stats_columns.count == 0);
}

static void statistics_of_other_columns_are_unknown(void **state) {
    (void)state;
    SAMPLE_OK(sample_define("a INT, b INT", ""));
    cn_data_file *file = file_with("1|2", "3|4");
    SAMPLE_OK(sample_define("z INT, a INT, b INT", ""));
    assert_bounds(file, "~|~|~", "~|~|~");
    file->write_columns = (cn_names){(const char *[]){"b", "a"}, 2};
    assert_bounds(file, "~|2|1", "~|4|3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TABLE_TEST(long_bounds_are_shortened_outwards),
        TABLE_TEST(modes_and_dense_storage),
        TABLE_TEST(statistics_of_other_columns_are_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
