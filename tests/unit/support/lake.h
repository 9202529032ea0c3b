/* lake.h: a warehouse in memory, seen through the public API, with rows spelled as text: "1,a;2,b". */
#ifndef TESTS_SUPPORT_LAKE_H
#define TESTS_SUPPORT_LAKE_H

#include "cenote/cenote.h"
#include "support/faulty_store.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define LAKE_WAREHOUSE "/lake"
#define LAKE_COLUMNS "id BIGINT, name STRING"

typedef struct {
    cenote_context *context;
    cenote_store *memory;
    faulty_store faulty; /* in front of `memory`; the catalog uses it */
    cenote_open_options access;
    cenote_catalog *catalog;
    cenote_table *table; /* the test's to set; closed at the end */
    cenote_error err;
    cn_arena arena;
} lake;

int lake_set_up(void **state);
int lake_tear_down(void **state);
#define LAKE_TEST(test) cmocka_unit_test_setup_teardown(test, lake_set_up, lake_tear_down)

/* Both need a variable `lake *self`. The message or its context must hold `part`. */
#define LAKE_OK(call) lake_expect(self, (call), CENOTE_OK, "", __FILE__, __LINE__)
#define LAKE_FAILS(call, status, part) lake_expect(self, (call), (status), (part), __FILE__, __LINE__)
void lake_expect(lake *self, cenote_status actual, cenote_status expected, const char *part, const char *file,
                 int line);

/* Creates shop.orders as `self->table`, with LAKE_COLUMNS; if `buckets` is not NULL, with that many and the key id. */
void lake_create_orders(lake *self, const char *buckets);
/* The same with the key id and these options. */
void lake_create_keyed(lake *self, const cenote_option *options);
/* A stream that the caller passes on. An empty cell is null. */
struct ArrowArrayStream *lake_rows(lake *self, const char *columns, const char *text);
/* Commits rows of LAKE_COLUMNS to `self->table`, and returns the snapshot's id. */
int64_t lake_write(lake *self, const char *rows);
/* Stages such rows, and returns the commit message. */
cenote_bytes lake_prepare(lake *self, const cenote_write_options *options, const char *rows);
/* Reads and releases a stream of scalars. The rows come sorted as text. */
const char *lake_text(lake *self, struct ArrowArrayStream *rows);
const char *lake_read(lake *self, cenote_table *table, const cenote_scan_options *options);
/* How many files of the warehouse have `part` in their path. */
size_t lake_count_files(lake *self, const char *part);

#endif
