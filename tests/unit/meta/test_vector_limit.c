/* The limit on the rows of a file that has a deletion vector. Only a manifest that lies could show it in a small table.
 */
#include "meta/vectors.h"
#include "support/sample_columns.h"

static void test_a_file_past_the_limit_is_refused_before_its_vector_is_read(void **state) {
    (void)state;
    cn_data_file file = {.name = "data", .row_count = ((int64_t)1 << 32) + 1};
    const uint8_t *kept;
    sample_assert_refused(
        cn_vector_selection(&(cn_site){0}, &(cn_table_config){0}, &file, NULL, &sample.arena, &kept, &sample.error),
        "over 2^32 rows");
}

int main(void) {
    const struct CMUnitTest tests[] = {SAMPLE_TEST(test_a_file_past_the_limit_is_refused_before_its_vector_is_read)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
