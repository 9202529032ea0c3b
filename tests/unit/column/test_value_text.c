/* Scalars to and from text, by example and against the C library. */
#include "column/value_text.h"
#include "support/sample_columns.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

static void values_are_read_and_written(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"BOOLEAN", "TRUE", "true"},
        {"BOOLEAN", "no", "false"},
        {"TINYINT", "-128", "-128"},
        {"INT", "+5.0e1", "50"},
        {"BIGINT", "-9223372036854775808", "-9223372036854775808"},
        {"BIGINT", "000000000000000000000007", "7"},
        {"DOUBLE", "-0", "-0.0"},
        {"DOUBLE", ".1", "0.1"},
        {"DOUBLE", "100.", "100.0"},
        {"DOUBLE", "1E16", "1e+16"},
        {"DOUBLE", "1e23", "1e+23"},
        {"DOUBLE", "4.9e-324", "5e-324"},
        {"DOUBLE", "1e-99999999999999999999", "0.0"},
        {"DOUBLE", "9007199254740993", "9007199254740992.0"},
        {"DOUBLE", "-inf", "-Infinity"},
        {"FLOAT", "nan", "NaN"},
        {"DOUBLE", "9007199254740993.00000000000000000001", "9007199254740994.0"},
        {"FLOAT", "0.1", "0.1"},
        {"FLOAT", "3.4028235e38", "3.4028235e+38"},
        {"FLOAT", "1.00000005960464478", "1.0000001"},
        {"DECIMAL(5,2)", "-.5", "-0.50"},
        {"DECIMAL(5,2)", "999.99000000000000000000000", "999.99"},
        {"DECIMAL(5,2)", "0e99999", "0.00"},
        {"DECIMAL(38,0)", "-1e37", "-10000000000000000000000000000000000000"},
        {"DECIMAL(38,38)", "1e-38", "0.00000000000000000000000000000000000001"},
        {"DATE", "2000-02-29 00:00:00", "2000-02-29"},
        {"DATE", "-0001-12-31", "-0001-12-31"},
        {"DATE", "+5881580-07-11", "+5881580-07-11"},
        {"TIME(3)", "23:59:59.120", "23:59:59.12"},
        {"TIME", "07:08", "07:08:00"},
        {"TIMESTAMP(9)", "1969-12-31 23:59:59.999999999", "1969-12-31T23:59:59.999999999"},
        {"TIMESTAMP(9)", "1677-09-21T00:12:43.145224192", "1677-09-21T00:12:43.145224192"},
        {"TIMESTAMP(3)", "1960-02-03 04:05:06.789000000000", "1960-02-03T04:05:06.789"},
        {"TIMESTAMP_LTZ", "2024-01-01T05:00+05:30", "2023-12-31T23:30:00Z"},
        {"TIMESTAMP_LTZ", "2024-01-01 00:00:00 -0800", "2024-01-01T08:00:00Z"},
        {"TIMESTAMP", "2024-01-01 UTC", "2024-01-01T00:00:00"},
        {"CHAR(2)", "é日", "é日"},
        {"BINARY(2)", "\xff!", "ff21"},
    };
    for (size_t i = 0; i < CN_COUNT(cases); i++) {
        const cn_type *type = sample_type(cases[i][0]);
        CN_AUTO(cn_column) column = sample_column(type, cn_arena_printf(&sample.arena, "'%s'", cases[i][1]));
        assert_string_equal(sample_column_text(type, &column), cases[i][2]);
    }
}

static void what_would_be_lost_is_refused(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"TINYINT", "128", "cannot read '128' as TINYINT: it is out of range"},
        {"BIGINT", "9223372036854775808", "range"},
        {"BIGINT", "18446744073709551617", "range"},
        {"INT", "1.5", "whole"},
        {"INT", "", "not a number"},
        {"INT", "-", "not a number"},
        {"DOUBLE", "1e", "not a number"},
        {"DOUBLE", ".", "not a number"},
        {"DOUBLE", "0x10", "not a number"},
        {"DOUBLE", "1,5", "not a number"},
        {"DOUBLE", "1e309", "range"},
        {"FLOAT", "3.5e38", "range"},
        {"DECIMAL(5,2)", "1000", "range"},
        {"DECIMAL(5,2)", "1.001", "digits"},
        {"DECIMAL(38,0)", "-1e38", "range"},
        {"DATE", "1900-02-29", "exists"},
        {"DATE", "2024-13-01", "exists"},
        {"DATE", "+5881580-07-12", "range"},
        {"DATE", "2024-01-01 00:01", "time of day"},
        {"DATE", "12345-01-01", "YYYY"},
        {"TIMESTAMP", "2024-01-01-05", "YYYY"},
        {"TIME", "24:00", "HH:MM"},
        {"TIME(9)", "01:00:00.0001", "milliseconds"},
        {"TIMESTAMP(2)", "2024-01-01 00:00:00.001", "digits"},
        {"TIMESTAMP(9)", "2024-01-01 00:00:00.0000000001", "expected"},
        {"TIMESTAMP(9)", "2263-01-01", "range"},
        {"VARCHAR(2)", "abc", "too long"},
        {"BINARY(1)", "é", "too long"},
        {"BOOLEAN", "2", "true or false"},
        {"STRING", "a\xff\n", "'a\\xff\\x0a' as STRING: it is not valid UTF-8"},
    };
    cn_value value;
    for (size_t i = 0; i < CN_COUNT(cases); i++)
        sample_assert_refused(cn_value_parse(sample_type(cases[i][0]), cn_bytes_of(cases[i][1]), &value, &sample.error),
                              cases[i][2]);
}

static void assert_parses_as_the_library_does(const char *text) {
    double wide = 0, expected = strtod(text, NULL);
    float narrow = 0, expected_narrow = strtof(text, NULL);
    if (cn_text_to_double(cn_bytes_of(text), &wide) ? wide != expected : !isinf(expected)) fail_msg("double %s", text);
    if (cn_text_to_float(cn_bytes_of(text), &narrow) ? narrow != expected_narrow : !isinf(expected_narrow))
        fail_msg("float %s", text);
}

static void floats_round_correctly(void **state) {
    (void)state;
    char text[1200];
    for (int i = 0; i < 40000; i++) {
        uint64_t digits = sample_random() >> sample_random() % 64;
        int spread = i % 8 ? 32 : 340;
        (void)snprintf(text, sizeof text, "%" PRIu64 "e%d", digits, (int)(sample_random() % (2 * spread)) - spread);
        assert_parses_as_the_library_does(text);
        (void)snprintf(text, sizeof text, "%" PRIu64 ".5", digits >> 11); /* ties, at either width */
        assert_parses_as_the_library_does(text);
    }
    (void)snprintf(text, sizeof text, "9007199254740993.%01000d", 1);
    assert_parses_as_the_library_does(text);
}

static double read_real(const char *text, bool is_float) { return is_float ? strtof(text, NULL) : strtod(text, NULL); }

static int significant_digits(const char *text) {
    int count = 0, to_last_nonzero = 0;
    for (; *text && *text != 'e'; text++) {
        if (*text < '0' || (*text == '0' && count == 0)) continue;
        count++;
        if (*text != '0') to_last_nonzero = count;
    }
    return to_last_nonzero;
}

static void assert_shortest(double value, bool is_float) {
    char text[CN_SCALAR_TEXT_BYTES + 1] = {0}, other[320];
    if (!isfinite(value) || value == 0) return;
    (void)cn_real_to_text(value, is_float, text);
    if (read_real(text, is_float) != value) fail_msg("%a gave %s", value, text);
    int digits = significant_digits(text);
    (void)snprintf(other, sizeof other, "%.*g", digits - 1, value);
    if (digits > 1 && read_real(other, is_float) == value) fail_msg("%s is shorter than %s", other, text);
    (void)snprintf(other, sizeof other, "%.*g", digits, value);
    if (read_real(other, is_float) == value && strtold(other, NULL) != strtold(text, NULL))
        fail_msg("%s is nearer than %s", other, text);
}

static void floats_print_shortest(void **state) {
    (void)state;
    for (uint64_t i = 0; i < 20000; i++) {
        uint64_t bits = i < 2048 ? i << 52 : sample_random();
        if (i >= 4096) bits = (bits & ~(UINT64_C(0x7ff) << 52)) | (960 + i % 200) << 52;
        double value;
        memcpy(&value, &bits, sizeof value);
        assert_shortest(value, false);
        assert_shortest((float)value, true);
        assert_shortest((double)(bits % 1000000) / 100, false);
    }
}

static void java_spelling_of_floats(void **state) {
    (void)state;
    static const double values[] = {1, -0.0, 0.001, 0.0001, 9999999, 1e7, 1.5e300, 4.9e-324, INFINITY};
    CN_AUTO(cn_buffer) text = {0};
    for (size_t i = 0; i < CN_COUNT(values); i++) {
        cn_format_java_real(values[i], false, &text);
        cn_buffer_append_byte(&text, ' ');
    }
    cn_format_java_real(0.1f, true, &text);
    assert_string_equal(cn_buffer_text(&text), "1.0 -0.0 0.001 1.0E-4 9999999.0 1.0E7 1.5E300 4.9E-324 Infinity 0.1");
}

static void the_calendar_agrees_with_the_library(void **state) {
    (void)state;
    for (int64_t i = 0; i < 200000; i++) {
        int32_t days = i < 150000 ? (int32_t)i - 100000 : (int32_t)sample_random(), reread = 0;
        time_t seconds = (time_t)days * 86400;
        struct tm expected;
        assert_non_null(gmtime_r(&seconds, &expected));
        cn_date date = cn_date_from_days(days);
        assert_true(date.year == expected.tm_year + 1900 && date.month == expected.tm_mon + 1 &&
                    date.day == expected.tm_mday);
        char text[CN_SCALAR_TEXT_BYTES];
        assert_true(cn_text_to_date((cn_bytes){(const uint8_t *)text, cn_date_to_text(days, text)}, &reread));
        assert_int_equal(reread, days);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(values_are_read_and_written), SAMPLE_TEST(what_would_be_lost_is_refused),
        SAMPLE_TEST(floats_round_correctly),      SAMPLE_TEST(floats_print_shortest),
        SAMPLE_TEST(java_spelling_of_floats),     SAMPLE_TEST(the_calendar_agrees_with_the_library)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
