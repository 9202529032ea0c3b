/* store_checks.h: the one conformance suite that every store passes, and assertions that show a call's error. */
#ifndef TESTS_SUPPORT_STORE_CHECKS_H
#define TESTS_SUPPORT_STORE_CHECKS_H

#include "store/store.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* `call` passes `&error` as its last argument. */
#define expect_status(expected, call) \
    do { \
        cenote_error error = {0}; \
        cenote_status got_ = (call); \
        if (got_ != (expected)) fail_msg("%s: %s: %s", #call, cenote_status_name(got_), error.message); \
    } while (0)
#define expect_ok(call) expect_status(CENOTE_OK, call)
#define expect_error(expected, words, call) \
    do { \
        cenote_error error = {0}; \
        assert_int_equal((call), (expected)); \
        if (!strstr(error.message, (words))) fail_msg("'%s' is not in: %s", (words), error.message); \
    } while (0)

/* Runs the suite below the empty `directory`, and returns the number of failures. */
int store_conformance_run(const char *name, cenote_store *tested, const char *directory);

#endif
