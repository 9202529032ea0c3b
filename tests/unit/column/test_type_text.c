/* Types are read in every spelling that Paimon accepts, and written in Java's. */
#include "column/type_text.h"
#include "support/sample_columns.h"

static void spellings_become_javas(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"integer not null", "INT NOT NULL"},
        {"Double Precision NULL", "DOUBLE"},
        {"char", "CHAR(1)"},
        {"varchar", "VARCHAR(1)"},
        {"VARCHAR(2147483647)", "STRING"},
        {"varbinary", "VARBINARY(1)"},
        {"bytes", "BYTES"},
        {"dec", "DECIMAL(10, 0)"},
        {"numeric(38,38)", "DECIMAL(38, 38)"},
        {"decimal(5)", "DECIMAL(5, 0)"},
        {"time", "TIME(0)"},
        {"time(3) without time zone", "TIME(3)"},
        {"timestamp without time zone", "TIMESTAMP(6)"},
        {"timestamp_ltz(9) not null", "TIMESTAMP(9) WITH LOCAL TIME ZONE NOT NULL"},
        {"timestamp with local time zone", "TIMESTAMP(6) WITH LOCAL TIME ZONE"},
        {"variant", "VARIANT"},
        {"blob", "BLOB"},
        {"geometry", "GEOMETRY(OGC:CRS84)"},
        {"geography( EPSG:4326, karney )", "GEOGRAPHY(EPSG:4326, karney)"},
        {"array<array<int not null>>", "ARRAY<ARRAY<INT NOT NULL>>"},
        {"int not null array multiset", "MULTISET<ARRAY<INT NOT NULL>>"},
        {"vector<float,3>", "VECTOR<FLOAT, 3>"},
        {"map<string,row<`a ``b` int>>not null", "MAP<STRING, ROW<`a ``b` INT>> NOT NULL"},
        {"row(date date 'it''s', é boolean)", "ROW<`date` DATE COMMENT 'it''s', `é` BOOLEAN>"},
        {"row<>", "ROW<>"},
    };
    for (size_t i = 0; i < CN_COUNT(cases); i++) {
        assert_string_equal(sample_type_text(sample_type(cases[i][0])), cases[i][1]);
        assert_string_equal(sample_type_text(sample_type(cases[i][1])), cases[i][1]);
    }
}

static void columns_keep_comments_and_defaults(void **state) {
    (void)state;
    const cn_type *row = NULL;
    SAMPLE_OK(cn_type_parse_columns("id BIGINT DEFAULT -1 NOT NULL, s STRING COMMENT 'a, b' DEFAULT 'x''y', "
                                    "l ARRAY<INT> DEFAULT [1, 2]",
                                    &sample.arena, &row, &sample.error));
    assert_string_equal(sample_type_text(row), "ROW<`id` BIGINT NOT NULL DEFAULT -1, `s` STRING COMMENT 'a, b' DEFAULT "
                                               "'x''y', `l` ARRAY<INT> DEFAULT [1, 2]> NOT NULL");
    assert_int_equal(row->fields[0].id, CN_NO_FIELD_ID);
}

static void mistakes_are_named_with_their_position(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "expected a name at position 1, found the end"},
        {"é INTT", "at position 3, found \"INTT\""},
        {"a INT b INT", "expected ',' or the end at position 7"},
        {"a INT, a INT", "the name 'a' at position 8 is used twice"},
        {"a DECIMAL(39)", "the precision at position 11 is 39: it must be from 1 to 38"},
        {"a DECIMAL(5, 6)", "the scale at position 14 is 6: it must be from 0 to 5"},
        {"a CHAR(0)", "length"},
        {"a VARCHAR(99999999999999999999)", "length"},
        {"a TIMESTAMP(10)", "from 0 to 9"},
        {"a TIMESTAMP WITH TIME ZONE", "expected 'LOCAL'"},
        {"a MAP<INT>", "expected ','"},
        {"a ARRAY<INT", "expected '>'"},
        {"a INT NOT", "expected 'NULL'"},
        {"`a INT", "the quote at position 1 is never closed"},
        {"`` INT", "expected a name"},
        {"a INT DEFAULT [1", "a closing bracket"},
    };
    const cn_type *row;
    for (size_t i = 0; i < CN_COUNT(cases); i++)
        sample_assert_refused(cn_type_parse_columns(cases[i][0], &sample.arena, &row, &sample.error), cases[i][1]);
}

static cenote_status parse_nested(const char *before, const char *after, int levels, const cn_type **out) {
    CN_AUTO(cn_buffer) text = {0};
    for (int i = 0; i <= 2 * levels; i++)
        cn_buffer_append_text(&text, i < levels ? before : i == levels ? "INT" : after);
    return cn_type_parse(cn_buffer_text(&text), &sample.arena, out, &sample.error);
}

static void depth_is_bounded_in_every_spelling(void **state) {
    (void)state;
    const cn_type *type = NULL;
    SAMPLE_OK(parse_nested("ARRAY<", ">", CN_MAX_TYPE_DEPTH - 1, &type));
    assert_true(cn_ends_with(cn_type_name(type).text, "..."));
    sample_assert_refused(parse_nested("ARRAY<", ">", CN_MAX_TYPE_DEPTH, &type), "nests deeper");
    sample_assert_refused(parse_nested("MAP<INT,", ">", CN_MAX_TYPE_DEPTH / 2, &type), "nests deeper");
    sample_assert_refused(parse_nested("ROW<a ", ">", 100000, &type), "nests deeper");
    sample_assert_refused(parse_nested("", " ARRAY", 100000, &type), "nests deeper");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(spellings_become_javas), SAMPLE_TEST(columns_keep_comments_and_defaults),
        SAMPLE_TEST(mistakes_are_named_with_their_position), SAMPLE_TEST(depth_is_bounded_in_every_spelling)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
