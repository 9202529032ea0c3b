/* Input is converted exactly, or refused with its row. */
#include "column/cast.h"
#include "support/sample_columns.h"

#define CONVERTS (SIZE_MAX - 1)

static const struct {
    const char *from, *rows, *to;
    size_t bad_row;
    const char *outcome; /* the rows, or part of the message */
} cases[] = {
    {"BIGINT", "-128, null, 127", "TINYINT", CONVERTS, "-128, null, 127"},
    {"BIGINT", "1, null, 128", "TINYINT", 2, "'128' from BIGINT to TINYINT: it is out of range"},
    {"INT", "-999", "DECIMAL(5,2)", CONVERTS, "-999.00"},
    {"INT", "1000", "DECIMAL(5,2)", 0, "range"},
    {"INT", "0, 1, 2", "BOOLEAN", 2, "range"},
    {"DECIMAL(38,30)", "-1.5", "DECIMAL(2,1)", CONVERTS, "-1.5"},
    {"DECIMAL(5,2)", "1, -1.01", "INT", 1, "digits"},
    {"DECIMAL(20,0)", "9223372036854775808", "BIGINT", 0, "range"},
    {"DECIMAL(38,1)", "0.1, 9007199254740993", "DOUBLE", 1, "digits"},
    {"BIGINT", "16777216, 16777217", "FLOAT", 1, "digits"},
    {"BIGINT", "9223372036854775807", "DOUBLE", 0, "digits"},
    {"DOUBLE", "-2147483648, -0.0", "INT", CONVERTS, "-2147483648, 0"},
    {"DOUBLE", "1, 1.5", "INT", 1, "whole"},
    {"DOUBLE", "9223372036854775808", "BIGINT", 0, "range"},
    {"DOUBLE", "NaN", "BIGINT", 0, "not a number"},
    {"DOUBLE", "0.1, NaN, -inf, 0.10000000149011612", "FLOAT", CONVERTS, "0.1, NaN, -Infinity, 0.1"},
    {"DOUBLE", "0.123456789", "FLOAT", 0, "digits"},
    {"DOUBLE", "1e300", "FLOAT", 0, "range"},
    {"FLOAT", "0.1", "DOUBLE", CONVERTS, "0.10000000149011612"},
    {"FLOAT", "19.99", "DECIMAL(4,2)", CONVERTS, "19.99"},
    {"DOUBLE", "0.3, 0.30000000000000004", "DECIMAL(4,2)", 1, "digits"},
    {"STRING", "'12', null", "INT", CONVERTS, "12, null"},
    {"STRING", "'2024-01-01', 'soon'", "DATE", 1, "'soon'"},
    {"DECIMAL(4,2)", "1.5, null", "STRING", CONVERTS, "1.50, null"},
    {"INT", "12, 123", "VARCHAR(2)", 1, "too long"},
    {"STRING", "'é日', 'a'", "CHAR(2)", CONVERTS, "é日, a"},
    {"STRING", "'a', 'é日'", "VARBINARY(2)", 1, "too long"},
    {"BYTES", "'é'", "STRING", CONVERTS, "é"},
    {"BYTES", "'a', '\xc3', '\xa9'", "STRING", 1, "UTF-8"},
    {"TIMESTAMP(9)", "'1969-12-31 23:59:59.999'", "TIMESTAMP_LTZ(3)", CONVERTS, "1969-12-31T23:59:59.999Z"},
    {"TIMESTAMP(9)", "'1969-12-31 23:59:59.999999999'", "TIMESTAMP(6)", 0, "digits"},
    {"TIMESTAMP(3)", "'2024-01-01 00:00:00.5'", "TIMESTAMP(0)", 0, "digits"},
    {"TIMESTAMP(0)", "'9999-01-01'", "TIMESTAMP(9)", 0, "range"},
    {"TIMESTAMP(6)", "'1969-12-31', '1969-12-31 12:00'", "DATE", 1, "time of day"},
    {"DATE", "'1960-02-03'", "TIMESTAMP(9)", CONVERTS, "1960-02-03T00:00:00"},
    {"TIME(3)", "'01:02:03', '01:02:03.004'", "TIME(0)", 1, "digits"},
    {"DATE", "'1960-02-03'", "INT", SIZE_MAX, "cannot convert DATE to INT"},
    {"INT", "1", "ARRAY<INT>", SIZE_MAX, "cannot convert"},
    {"STRING", "null, null", "MAP<INT, INT>", CONVERTS, "null, null"},
    {"INT", "1, null", "INT NOT NULL", 1, "NOT NULL"},
    {"ARRAY<BIGINT>", "[1, 2], null, [], [null]", "ARRAY<STRING>", CONVERTS, "[1, 2], null, [], [null]"},
    {"ARRAY<BIGINT>", "[1, 2], null, [], [null]", "ARRAY<INT NOT NULL>", 3, "NOT NULL"},
    {"ARRAY<DOUBLE>", "[1, 2], null, [3]", "VECTOR<FLOAT, 2>", 2, "1 elements"},
    {"ARRAY<ROW<key STRING, value BIGINT>>", "[{a, 1}]", "MAP<STRING, INT>", CONVERTS, "[{a, 1}]"},
    {"ROW<a INT, b STRING>", "{1, x}, null", "ROW<b STRING NOT NULL, a BIGINT>", CONVERTS, "{x, 1}, null"},
    {"ROW<a INT, b DOUBLE>", "{1, 2}, null, {3, null}", "MAP<STRING, BIGINT>", CONVERTS,
     "[{a, 1}, {b, 2}], null, [{a, 3}, {b, null}]"},
    {"ROW<a INT, b DOUBLE>", "{1, 2}, {3, 0.5}", "MAP<STRING, BIGINT>", 1, "field 'b'"},
    {"ROW<a INT>", "{1}", "MAP<INT, INT>", SIZE_MAX, "cannot convert"},
    {"ROW<a INT>", "null, {null}", "ROW<a INT NOT NULL>", 1, "field 'a': a value is null"},
    {"ROW<a INT, b INT>", "{1, 2}", "ROW<a INT>", SIZE_MAX, "has a field 'b'"},
    {"ROW<a INT>", "{1}", "ROW<a INT, b INT>", SIZE_MAX, "lacks the field 'b'"},
};

static void each_pair_converts_or_is_refused(void **state) {
    (void)state;
    for (size_t i = 0; i < CN_COUNT(cases); i++) {
        const cn_type *from = sample_type(cases[i].from), *to = sample_type(cases[i].to);
        CN_AUTO(cn_column) input = sample_column(from, cases[i].rows);
        CN_AUTO(cn_column) output = {0};
        size_t bad_row = CONVERTS;
        cenote_status status = cn_cast(sample.context, &input, from, to, &output, &bad_row, &sample.error);
        if (bad_row != cases[i].bad_row) fail_msg("%s to %s: bad row %zu", cases[i].rows, cases[i].to, bad_row);
        if (bad_row == CONVERTS)
            assert_string_equal(sample_column_text(to, &output), cases[i].outcome);
        else
            sample_assert_refused(status, cases[i].outcome);
    }
}

static const char *cast_text(const cn_column *input, const cn_type *from, const char *to) {
    CN_AUTO(cn_column) output = {0};
    SAMPLE_OK(cn_cast(sample.context, input, from, sample_type(to), &output, NULL, &sample.error));
    return sample_column_text(sample_type(to), &output);
}

static void hidden_values_are_not_faults(void **state) {
    (void)state;
    const cn_type *from = sample_type("ROW<l ARRAY<INT>>");
    CN_AUTO(cn_column) input = sample_column(from, "{[999]}, {[1]}, {[2]}");
    CN_AUTO(cn_column) slice = {0};
    SAMPLE_OK(cn_column_slice(sample.context, &input, 1, 2, &slice, &sample.error));
    assert_string_equal(cast_text(&slice, from, "ROW<l ARRAY<TINYINT>>"), "{[1]}, {[2]}");
    SAMPLE_OK(cn_column_add_validity(sample.context, &input, &sample.error));
    cn_bit_unset(input.validity, 0);
    input.null_count = 1;
    assert_string_equal(cast_text(&input, from, "ROW<l ARRAY<TINYINT>>"), "null, {[1]}, {[2]}");
}

static void nanosecond_times_narrow(void **state) {
    (void)state;
    const cn_type *from = cn_type_simple(CN_TYPE_TIME_NANOS, true);
    CN_AUTO(cn_column) whole = sample_column(from, "'23:59:59.999'");
    CN_AUTO(cn_column) finer = sample_column(from, "'23:59:59.9991'");
    cn_column output;
    assert_string_equal(cast_text(&whole, from, "TIME(3)"), "23:59:59.999");
    sample_assert_refused(cn_cast(sample.context, &finer, from, sample_type("TIME(9)"), &output, NULL, &sample.error),
                          "digits");
}

static void wider_declarations_share_buffers(void **state) {
    (void)state;
    const cn_type *from = sample_type("ROW<i INT, d DECIMAL(5,2), s CHAR(3), t TIMESTAMP(4), x DOUBLE>");
    const cn_type *to = sample_type("ROW<i INT NOT NULL, d DECIMAL(9,2), s STRING, t TIMESTAMP_LTZ(6), x DOUBLE>");
    CN_AUTO(cn_column) input = sample_column(from, "{1, 2, abc, '2024-01-01', 3}");
    CN_AUTO(cn_column) output = {0};
    SAMPLE_OK(cn_cast(sample.context, &input, from, to, &output, NULL, &sample.error));
    for (size_t i = 0; i < input.child_count; i++)
        assert_ptr_equal(input.children[i].values, output.children[i].values);
}

int main(void) {
    const struct CMUnitTest tests[] = {SAMPLE_TEST(each_pair_converts_or_is_refused),
                                       SAMPLE_TEST(hidden_values_are_not_faults), SAMPLE_TEST(nanosecond_times_narrow),
                                       SAMPLE_TEST(wider_declarations_share_buffers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
