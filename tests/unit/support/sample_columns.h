/* sample_columns.h: columns written and shown as short text, and a fixture for the tests that use them.
 * Rows are separated by commas. Each is null, a number or word, 'quoted text', [a list] or {a struct's fields}. */
#ifndef TESTS_SUPPORT_SAMPLE_COLUMNS_H
#define TESTS_SUPPORT_SAMPLE_COLUMNS_H

#include "column/column.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* What these functions return lives until sample_tear_down. */
extern struct sample_fixture {
    cenote_context *context;
    cn_arena arena;
    cenote_error error;
    uint64_t seed;
} sample;
int sample_set_up(void **state);
int sample_tear_down(void **state);
#define SAMPLE_TEST(name) cmocka_unit_test_setup_teardown(name, sample_set_up, sample_tear_down)

#define SAMPLE_OK(call) \
    do { \
        if ((call) != CENOTE_OK) fail_msg("%s: %s", sample.error.context, sample.error.message); \
    } while (0)
/* Checks that `status` is a failure and that "context: message" of sample.error holds `part`. */
void sample_assert_refused(cenote_status status, const char *part);

/* The same sequence in every test. */
uint64_t sample_random(void);
const cn_type *sample_type(const char *text);
const char *sample_type_text(const cn_type *type);
/* The caller clears the column. */
cn_column sample_column(const cn_type *type, const char *rows);
/* Shows text without quotes, and binaries in hex. */
const char *sample_column_text(const cn_type *type, const cn_column *column);

#endif
