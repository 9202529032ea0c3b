/* test_identifier.c: how names split into database, table, branch and system table. */
#include "catalog/identifier.h"
#include "support/lake.h"

#include <stdio.h>

static void assert_parts(const cn_identifier *identifier, const char *expected) {
    char text[200];
    snprintf(text, sizeof text, "%s|%s|%s|%s", identifier->database ? identifier->database : "", identifier->table,
             identifier->branch ? identifier->branch : "", identifier->system_table ? identifier->system_table : "");
    assert_string_equal(text, expected);
}

static void names_split(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {NULL, "t", "default|t||"},
        {NULL, "d.t", "d|t||"},
        {NULL, "d.t.u", "d|t.u||"},
        {NULL, "`a.b`.`c d`", "a.b|c d||"},
        {NULL, "`a.b`", "default|a.b||"},
        {NULL, "`a``b`.t", "a`b|t||"},
        {NULL, "`a$b`.t", "a$b|t||"},
        {NULL, "d.t$files", "d|t||files"},
        {NULL, "d.`t$branch_b`", "d|t|b|"},
        {NULL, "t$branch_v1.2", "default|t|v1.2|"},
        {NULL, "d.t$branch_b$snapshots", "d|t|b|snapshots"},
        {NULL, "t$branch_main", "default|t||"},
        {"a.b", "c.`d`$branch_e", "a.b|c.`d`|e|"},
    };
    for (size_t i = 0; i < CN_COUNT(cases); i++) {
        CN_AUTO(cn_arena) arena = {0};
        cn_identifier identifier;
        assert_int_equal(cn_identifier_parse(cases[i][0], cases[i][1], "default", &arena, &identifier, NULL),
                         CENOTE_OK);
        assert_parts(&identifier, cases[i][2]);
    }
}

static void bad_names_are_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {NULL, ""},
        {NULL, " "},
        {NULL, "."},
        {NULL, "d."},
        {NULL, ".t"},
        {NULL, "d..."},
        {NULL, "`..`.t"},
        {NULL, "d.a/b"},
        {NULL, "`d.t"},
        {NULL, "t$"},
        {NULL, "$files"},
        {NULL, "t$branch_"},
        {NULL, "t$a$b"},
        {NULL, "t$branch_.."},
        {NULL, "t$branch_a/b"},
        {NULL, "t$branch_a$b$c"},
        {NULL, "a\nb"},
        {NULL, "\xff"},
        {"..", "t"},
        {"d", ".."},
        {"", "t"},
        {"a/b", "t"},
    };
    for (size_t i = 0; i < CN_COUNT(cases); i++) {
        CN_AUTO(cn_arena) arena = {0};
        cn_identifier identifier;
        if (cn_identifier_parse(cases[i][0], cases[i][1], "default", &arena, &identifier, NULL) != CENOTE_INVALID)
            fail_msg("'%s' was accepted", cases[i][1]);
    }
}

static void only_the_last_part_of_a_location_has_suffixes(void **state) {
    (void)state;
    CN_AUTO(cn_arena) arena = {0};
    cn_identifier identifier;
    assert_int_equal(cn_identifier_of_location("/a$b/t$branch_c$files", true, &arena, &identifier, NULL), CENOTE_OK);
    assert_parts(&identifier, "|/a$b/t|c|files");
    assert_int_equal(cn_identifier_of_location("/a/t$files", false, &arena, &identifier, NULL), CENOTE_OK);
    assert_parts(&identifier, "|/a/t$files||");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_split),
        cmocka_unit_test(bad_names_are_refused),
        cmocka_unit_test(only_the_last_part_of_a_location_has_suffixes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
