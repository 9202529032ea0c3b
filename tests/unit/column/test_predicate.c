/* Filters: SQL's meaning by example, and the agreement of the three ways to apply one. */
#include "column/expression.h"
#include "column/gather.h"
#include "support/expression_text.h"
#include "support/sample_columns.h"

#include <math.h>

#define COLUMNS 11
static const char row_text[] = "ROW<i INT, d DECIMAL(9,2), x DOUBLE, f FLOAT, s STRING, ok BOOLEAN, ts TIMESTAMP(3), "
                               "date DATE, `b b` BYTES, n BIGINT, h SMALLINT>";
static const char rows_text[] =
    "{1, -1.50, -0.0, 0.1, 'apple', true, '1969-12-31 23:59:59.999', '1969-12-31', 'a', -9223372036854775808, -1},"
    "{2, 0, 0.0, 1.5, 'a%é', false, '1970-01-01', '1970-01-01', '', 0, 32767},"
    "{3, 12.34, NaN, -inf, 'it''s\\', true, '2024-05-06 07:08:09', '2024-05-06', '\xff', 9223372036854775807, 2},"
    "{null, null, null, null, null, null, null, null, null, null, null},"
    "{-5, 2.25, 5.0, NaN, '', false, '1960-02-03 04:05:06.789', '1960-02-03', 'ab', 5, -32768}";

/* Each filter, and the rows that it keeps. */
static const char *const examples[][2] = {
    {"i = 2", "1"},
    {"2 < i", "2"},
    {"i != 2", "024"},
    {"NOT i <> 2", "1"},
    {"\"i\" >= -5", "0124"},
    {"i < 2.5", "014"},
    {"i >= -4.5", "012"},
    {"i = 2.5", ""},
    {"NOT i = 2.5", "0124"},
    {"i < 4294967297", "0124"},
    {"i > 1e50", ""},
    {"i = '3'", "2"},
    {"i < 'NaN'", "0124"},
    {"i IN (3, 1, 3, 2.5, NULL)", "02"},
    {"i NOT IN (1, 2)", "24"},
    {"i NOT IN (1, NULL)", ""},
    {"NOT i NOT IN (1, NULL)", "0"},
    {"i NOT IN (0.5)", "0124"},
    {"i IN ()", ""},
    {"i IN (-5, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)", "24"},
    {"i BETWEEN 1 AND 2", "01"},
    {"i NOT BETWEEN 1 AND 2", "24"},
    {"i NOT BETWEEN NULL AND 2", "2"},
    {"2 BETWEEN i AND d", "4"},
    {"i = NULL", ""},
    {"NOT i = NULL", ""},
    {"i IS NULL", "3"},
    {"i is not null", "0124"},
    {"n <= -9223372036854775808", "0"},
    {"n < 9223372036854775808", "0124"},
    {"n > 9223372036854775806.5", "2"},
    {"h < 0", "04"},
    {"h >= 32767", "1"},
    {"d = -1.50", "0"},
    {"d < 0", "0"},
    {"d < 99999999999", "0124"},
    {"d < 12.341", "0124"},
    {"d = 12.341", ""},
    {"d > -1.501", "0124"},
    {"d NOT IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12.34)", "04"},
    {"x = 0", "1"},
    {"x = -0.0", "0"},
    {"x < 0", "0"},
    {"x > 4", "24"},
    {"x = 'NaN'", "2"},
    {"x > 1e999", "2"},
    {"x IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 'nan')", "124"},
    {"f = 0.1", "0"},
    {"f <= 0.1", "02"},
    {"f < -1e99", "2"},
    {"f <> 'NaN'", "012"},
    {"s = 'it''s\\'", "2"},
    {"s > 'a'", "012"},
    {"s <= ''", "4"},
    {"s IN ('', 'apple', 'z')", "04"},
    {"s LIKE 'a%'", "01"},
    {"s NOT LIKE 'a%'", "24"},
    {"s LIKE '%le'", "0"},
    {"s LIKE '%p%'", "0"},
    {"s LIKE '%'", "0124"},
    {"s LIKE '___'", "1"},
    {"s LIKE 'a\\%_'", "1"},
    {"s LIKE 'aé%éé' ESCAPE 'é'", "1"},
    {"s LIKE '%\\' ESCAPE ''", "2"},
    {"s LIKE '%p_e%'", "0"},
    {"s LIKE ''", "4"},
    {"ok", "02"},
    {"NOT ok", "14"},
    {"ok IS NOT TRUE", "134"},
    {"ok IS FALSE", "14"},
    {"ok = 'false'", "14"},
    {"ts < '1970-01-01'", "04"},
    {"ts > TIMESTAMP '1969-12-31 23:59:59.9985'", "012"},
    {"ts = '1969-12-31 23:59:59.9995'", ""},
    {"ts = '2024-05-06T09:08:09+02:00'", "2"},
    {"date = DATE '1970-01-01'", "1"},
    {"date < TIMESTAMP '1969-12-31 00:00:01'", "04"},
    {"`b b` > X'7f'", "2"},
    {"`b b` = x''", "1"},
    {"`b b` = 'ab'", "4"},
    {"TRUE", "01234"},
    {"FALSE", ""},
    {"NOT NULL", ""},
    {"1 = 1.0 AND NULL IS NULL", "01234"},
    {"NULL OR i = 1", "0"},
    {"i = 1 OR i = 2 AND NOT ok", "01"},
    {"NOT (i = 1 OR (ok AND x > 1))", "14"},
    {"NOT (i > 1 AND NULL)", "04"},
};

static const cn_predicate *bound(const char *sql) {
    const cn_predicate *predicate = NULL;
    SAMPLE_OK(cn_predicate_parse(sql, sample_type(row_text), &sample.arena, &predicate, &sample.error));
    return predicate;
}

static const char *rendered(const cn_expression *expression) {
    CN_AUTO(cn_buffer) text = {0};
    SAMPLE_OK(expression_text(expression, &text, &sample.error));
    return cn_arena_text(&sample.arena, cn_buffer_text(&text));
}

/* As Parquet writers do, leaves NaN out of the bounds and ignores the sign of zero. */
static void widen_stats(const cn_type *type, cn_value value, cn_stats *stats) {
    stats->null_count += value.is_null;
    if (value.is_null || (cn_type_is_float(type) && isnan(value.real))) return;
    if (cn_type_is_float(type) && value.real == 0) value.real = sample_random() % 2 ? 0.0 : -0.0;
    if (stats->min.is_null || cn_value_compare(type, &value, &stats->min) < 0) stats->min = value;
    if (cn_value_compare(type, &value, &stats->max) > 0) stats->max = value;
}

/* Checks that the three ways agree, and returns the last digit of each row that matches. */
static const char *matching_rows(const cn_type *row, const cn_predicate *predicate, const cn_batch *batch) {
    uint8_t portable[128], fastest[128];
    bool simd = sample.context->simd;
    sample.context->simd = false;
    SAMPLE_OK(
        cn_predicate_evaluate(sample.context, predicate, batch->children, batch->length, portable, &sample.error));
    sample.context->simd = simd;
    SAMPLE_OK(cn_predicate_evaluate(sample.context, predicate, batch->children, batch->length, fastest, &sample.error));
    assert_memory_equal(portable, fastest, cn_bits_size(batch->length));

    char *digits = cn_arena_alloc(&sample.arena, batch->length + 1, 1), *next = digits;
    cn_stats stats[COLUMNS];
    for (size_t c = 0; c < COLUMNS; c++) stats[c] = (cn_stats){CN_NULL_VALUE, CN_NULL_VALUE, 0};
    for (size_t r = 0; r < batch->length; r++) {
        cn_value values[COLUMNS];
        for (size_t c = 0; c < COLUMNS; c++) {
            values[c] = cn_value_at(row->fields[c].type, &batch->children[c], r);
            widen_stats(row->fields[c].type, values[c], &stats[c]);
        }
        assert_int_equal(cn_predicate_test(predicate, values), cn_bit_get(fastest, r));
        if (cn_bit_get(fastest, r)) *next++ = (char)('0' + r % 10);
    }
    for (int forgotten = 0; *digits && forgotten < 4 * COLUMNS; forgotten++) {
        assert_true(cn_predicate_may_match(predicate, stats, (int64_t)batch->length));
        cn_stats *column = &stats[sample_random() % COLUMNS];
        if (forgotten % 3 == 0)
            column->null_count = -1;
        else
            *(forgotten % 3 == 1 ? &column->min : &column->max) = CN_NULL_VALUE;
    }
    return digits;
}

static void filters_keep_the_rows_that_sql_does(void **state) {
    (void)state;
    const cn_type *row = sample_type(row_text);
    CN_AUTO(cn_batch) batch = sample_column(row, rows_text);
    for (size_t i = 0; i < CN_COUNT(examples); i++) {
        const cn_expression *expression = NULL;
        SAMPLE_OK(cn_expression_parse(examples[i][0], &sample.arena, &expression, &sample.error));
        const char *spellings[] = {examples[i][0], rendered(expression)};
        for (size_t j = 0; j < 2; j++) {
            const char *found = matching_rows(row, bound(spellings[j]), &batch);
            if (strcmp(found, examples[i][1]) != 0) fail_msg("%s kept rows '%s'", spellings[j], found);
        }
    }
}

static const char *random_filter(unsigned depth) {
    if (depth == 0) return examples[sample_random() % CN_COUNT(examples)][0];
    const char *left = random_filter(depth - 1), *right = random_filter(sample_random() % depth);
    uint64_t choice = sample_random();
    return cn_arena_printf(&sample.arena, "%s(%s) %s (%s)", choice & 1 ? "NOT " : "", left, choice & 2 ? "AND" : "OR",
                           right);
}

static void columns_rows_and_statistics_agree(void **state) {
    (void)state;
    const cn_type *row = sample_type(row_text);
    CN_AUTO(cn_batch) source = sample_column(row, rows_text);
    for (unsigned round = 0; round < 2000; round++) {
        uint32_t picks[200];
        size_t length = 1 + sample_random() % (round % 3 ? 3 : CN_COUNT(picks));
        CN_AUTO(cn_batch) batch = {0};
        SAMPLE_OK(cn_column_new_struct(length, COLUMNS, &batch, &sample.error));
        for (size_t c = 0; c < COLUMNS; c++) {
            for (size_t r = 0; r < length; r++) picks[r] = (uint32_t)(sample_random() % source.length);
            SAMPLE_OK(
                cn_column_take(sample.context, &source.children[c], picks, length, &batch.children[c], &sample.error));
        }
        (void)matching_rows(row, bound(random_filter(round % 4)), &batch);
    }
}

static void statistics_rule_rows_out(void **state) {
    (void)state;
    cn_stats stats[COLUMNS] = {{{.integer = 10}, {.integer = 20}, 0},
                               {CN_NULL_VALUE, CN_NULL_VALUE, 9},
                               {{.real = 1}, {.real = 3}, 0},
                               {{.real = NAN}, {.real = 1}, 0},
                               {{.bytes = cn_bytes_of("cat")}, {.bytes = cn_bytes_of("cow")}, 0},
                               {{.integer = 1}, {.integer = 1}, 0}};
    static const char *const ruled_out[] = {
        "i < 10", "i > 20",      "i IN (9, 21)",  "i IS NULL",       "d IS NOT NULL", "d <> 1",          "x = 5",
        "x < 1",  "s LIKE 'd%'", "s LIKE 'cas_'", "s NOT LIKE 'c%'", "ok <> TRUE",    "i = 15 AND x = 5"};
    static const char *const possible[] = {"i <= 10",       "i IN (9, 20)", "x > 4",          "f = 5",
                                           "s LIKE 'cow%'", "s LIKE '%z'",  "i = 15 OR x = 5"};
    for (size_t i = 0; i < CN_COUNT(ruled_out); i++)
        assert_false(cn_predicate_may_match(bound(ruled_out[i]), stats, 9));
    for (size_t i = 0; i < CN_COUNT(possible); i++) assert_true(cn_predicate_may_match(bound(possible[i]), stats, 9));
}

static void conjuncts_split_by_column(void **state) {
    (void)state;
    const ptrdiff_t mapping[COLUMNS] = {1, -1, 0, -1, -1, -1, -1, -1, -1, -1, -1};
    const cn_predicate *mapped = NULL, *rest = NULL;
    SAMPLE_OK(cn_predicate_split(bound("i = 1 AND NOT (x = 2 OR (d = 1 AND i = 2))"), mapping, &sample.arena, &mapped,
                                 &rest, &sample.error));
    assert_int_equal(mapped->child_count, 2);
    assert_true(mapped->children[0]->column == 1 && mapped->children[1]->column == 0);
    bool used[COLUMNS] = {false}, expected[COLUMNS] = {true, true};
    cn_predicate_columns(rest, used);
    assert_memory_equal(used, expected, sizeof used);
    SAMPLE_OK(cn_predicate_split(NULL, mapping, &sample.arena, &mapped, &rest, &sample.error));
    assert_true(!mapped && !rest);
}

static void typed_values_make_filters(void **state) {
    (void)state;
    cn_arena *arena = &sample.arena;
    cn_literal literals[] = {cn_literal_null(),
                             cn_literal_boolean(true),
                             cn_literal_int(arena, -3),
                             cn_literal_double(arena, 0.1),
                             cn_literal_double(arena, NAN),
                             cn_literal_text(arena, cn_bytes_of("a'b")),
                             cn_literal_bytes(arena, cn_bytes_of("\x7f"))};
    assert_string_equal(
        rendered(cn_expression_not(arena, cn_expression_leaf(arena, CN_PREDICATE_IN, "a`", literals, 7))),
        "NOT `a``` IN (NULL, TRUE, -3, 0.1, 'NaN', 'a''b', X'7f')");
    const cn_expression *pair[2];
    pair[0] = pair[1] = cn_expression_leaf(arena, CN_PREDICATE_EQUAL, "i", &literals[2], 1);
    for (int i = 0; i < 2500; i++) pair[0] = cn_expression_join(arena, CN_PREDICATE_OR, pair, 2);
    assert_int_equal(bound(rendered(pair[0]))->child_count, 2501);
    for (int i = 0; i < CN_MAX_EXPRESSION_DEPTH; i++)
        pair[0] = cn_expression_not(arena, cn_expression_join(arena, CN_PREDICATE_OR, pair, 2));
    const cn_predicate *predicate;
    sample_assert_refused(cn_expression_bind(pair[0], sample_type(row_text), arena, &predicate, &sample.error),
                          "deeper");
}

static void mistakes_are_explained(void **state) {
    (void)state;
    char *brackets = memset(cn_arena_alloc(&sample.arena, 100001, 1), '(', 100000);
    const char *const cases[][2] = {
        {"dtae = 1", "no column 'dtae'; did you mean 'date'?"},
        {"I = 1", "did you mean 'i'"},
        {"TRUE OR zebra = 1", "the columns are: i, d, x"},
        {"s = apple", "position 5, found \"apple\""},
        {"s = 5", "column 's': cannot compare STRING with the number 5"},
        {"i = 'x'", "cannot read 'x' as INT"},
        {"i LIKE '1'", "LIKE applies to strings"},
        {"s LIKE 'a\\'", "ends with its escape"},
        {"s = 'a", "never closed"},
        {"s LIKE 'a' ESCAPE 'ab'", "one character"},
        {"i", "cannot compare INT with the boolean"},
        {"", "found the end"},
        {"i = 1 i = 2", "AND, OR or the end"},
        {"(i = 1", "expected ')'"},
        {"`b b` = X'7'", "hex digits"},
        {"date = DATE '2023-02-29'", "exists"},
        {"ts > '2024-01'", "YYYY-MM-DD"},
        {"lower(s) = 'a'", "functions"},
        {"i NOT 1", "IN, BETWEEN or LIKE"},
        {"i IN (1,)", "a column or a value"},
        {brackets, "nests deeper"},
    };
    const cn_predicate *predicate;
    for (size_t i = 0; i < CN_COUNT(cases); i++)
        sample_assert_refused(
            cn_predicate_parse(cases[i][0], sample_type(row_text), &sample.arena, &predicate, &sample.error),
            cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {SAMPLE_TEST(filters_keep_the_rows_that_sql_does),
                                       SAMPLE_TEST(columns_rows_and_statistics_agree),
                                       SAMPLE_TEST(statistics_rule_rows_out),
                                       SAMPLE_TEST(conjuncts_split_by_column),
                                       SAMPLE_TEST(typed_values_make_filters),
                                       SAMPLE_TEST(mistakes_are_explained)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
