/* Parsing JSON gives the text's own value or says that memory ran out, whichever allocation fails. */
#include "base/json_load.h"
#include "support/sample_columns.h"

#include <errno.h>

static size_t allocations_left = SIZE_MAX;

static void *allocate(size_t size) {
    if (allocations_left-- != 0) return malloc(size);
    errno = ENOMEM;
    return NULL;
}

static void test_a_string_of_any_length_survives_a_failed_allocation(void **state) {
    (void)state;
    for (int length = 0; length < 140; length++) {
        const char *text = cn_arena_printf(&sample.arena, "{\"k\": \"%0*d\\\"\", \"n\": 1}", length, 0);
        json_auto_t *expected = json_loads(text, 0, NULL);
        size_t failing = 0;
        for (bool has_failed = true; has_failed; failing++) {
            json_auto_t *json = NULL;
            allocations_left = failing;
            cenote_status status = cn_json_load(cn_bytes_of(text), 0, &json, NULL, NULL);
            has_failed = allocations_left > failing;
            allocations_left = SIZE_MAX;
            assert_true(status == CENOTE_OK ? json_equal(json, expected) : has_failed && status == CENOTE_NO_MEMORY);
        }
        assert_true(failing > 5);
    }
}

static void test_only_one_whole_value_is_json(void **state) {
    (void)state;
    static const char *const texts[] = {"", " ", "{}, {}", "{}]", "{}], [{}", "[", "{\"a\":\n}", "1"};
    for (size_t i = 0; i < CN_COUNT(texts); i++) {
        json_t *json;
        json_error_t problem, expected;
        SAMPLE_OK(cn_json_load(cn_bytes_of(texts[i]), 0, &json, &problem, &sample.error));
        assert_null(json);
        assert_null(json_loads(texts[i], 0, &expected));
        assert_string_equal(problem.text, expected.text);
        assert_int_equal(problem.line, expected.line);
    }
    json_auto_t *number = cn_json_from_text("1", JSON_DECODE_ANY);
    assert_int_equal(json_integer_value(number), 1);
}

int main(void) {
    json_set_alloc_funcs(allocate, free);
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(test_a_string_of_any_length_survives_a_failed_allocation),
        SAMPLE_TEST(test_only_one_whole_value_is_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
