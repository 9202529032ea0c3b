/* test_api_handles.c: the conventions of base.h: bad arguments, sized structs, and handles closed in any order. */
#include "support/lake.h"

static void null_arguments_are_errors(void **state) {
    lake *self = *state;
    lake_create_orders(self, NULL);
    cenote_catalog *catalog = self->catalog;
    cenote_table *table = self->table;
    struct ArrowArrayStream rows;
    const cenote_status statuses[] = {
        cenote_catalog_open(NULL, "/w", NULL, &catalog, NULL),
        cenote_catalog_open(self->context, NULL, NULL, &catalog, NULL),
        cenote_catalog_list_databases(catalog, NULL, NULL),
        cenote_catalog_list_tables(NULL, NULL, &rows, NULL),
        cenote_catalog_create_database(catalog, NULL, NULL, 0, NULL),
        cenote_catalog_drop_database(catalog, NULL, 0, NULL),
        cenote_catalog_open_table(catalog, "shop", NULL, &table, NULL),
        cenote_catalog_create_table(catalog, "shop", "t", NULL, 0, NULL, NULL),
        cenote_catalog_rename_table(catalog, "shop", "orders", NULL, NULL, 0, NULL),
        cenote_catalog_drop_table(catalog, "shop", NULL, 0, NULL),
        cenote_table_open(self->context, NULL, NULL, &table, NULL),
        cenote_table_create(NULL, "/t", NULL, NULL, 0, NULL, NULL),
        cenote_table_drop(self->context, NULL, NULL, 0, NULL),
        cenote_table_reopen(table, NULL, NULL, NULL, NULL),
        cenote_table_open_system(table, NULL, &table, NULL),
        cenote_table_get_info(table, NULL, NULL),
        cenote_table_schema(table, NULL, NULL),
        cenote_table_describe(NULL, &rows, NULL),
        cenote_table_read(table, NULL, NULL, NULL),
        cenote_table_write(table, NULL, NULL, NULL, NULL),
        cenote_table_commit(table, NULL, 1, NULL, NULL, NULL),
        cenote_table_abort(table, &(cenote_bytes){0}, 1, NULL),
        cenote_stream_error(NULL, 1, NULL),
        cenote_scan_open(table, NULL, NULL, NULL),
        cenote_scan_schema(NULL, NULL, NULL),
        cenote_scan_read(NULL, &rows, NULL),
        cenote_scan_count(NULL, NULL, NULL),
        cenote_scan_explain(NULL, &rows, NULL),
        cenote_scan_plan(NULL, NULL, NULL),
        cenote_scan_get_split(NULL, 0, NULL, NULL),
        cenote_scan_read_split(NULL, (cenote_bytes){0}, &rows, NULL),
        cenote_writer_open(table, NULL, NULL, NULL),
        cenote_writer_commit(NULL, NULL, NULL),
        cenote_writer_prepare(NULL, NULL, NULL),
        cenote_predicate_compare(NULL, CENOTE_IS_NULL, NULL, 0, NULL, NULL),
        cenote_predicate_combine(CENOTE_AND, NULL, 0, NULL, NULL),
    };
    for (size_t i = 0; i < CN_COUNT(statuses); i++)
        if (statuses[i] != CENOTE_INVALID) fail_msg("call %zu gave %s", i, cenote_status_name(statuses[i]));
    assert_ptr_equal(table, self->table);
    assert_ptr_equal(catalog, self->catalog);
    cenote_scan_close(NULL);
    cenote_writer_close(NULL);
    cenote_predicate_close(NULL);
}

static void a_refused_write_still_takes_its_stream(void **state) {
    lake *self = *state;
    lake_create_orders(self, NULL);
    const cenote_write_options bad[] = {
        {.struct_size = 0},
        {.struct_size = sizeof *bad, .mode = 3},
        {.struct_size = sizeof *bad, .commit_id = 1},
        {.struct_size = sizeof *bad, .commit_user = ""},
        {.struct_size = sizeof *bad, .if_snapshot = -2},
    };
    for (size_t i = 0; i < CN_COUNT(bad); i++) {
        struct ArrowArrayStream *rows = lake_rows(self, LAKE_COLUMNS, "1,a");
        LAKE_FAILS(cenote_table_write(self->table, rows, &bad[i], NULL, &self->err), CENOTE_INVALID, "");
        assert_null(rows->release);
        LAKE_FAILS(cenote_table_write(self->table, rows, NULL, NULL, &self->err), CENOTE_INVALID, "released");
    }
    cenote_commit_result unsized = {0};
    LAKE_FAILS(cenote_table_write(self->table, lake_rows(self, LAKE_COLUMNS, "1,a"), NULL, &unsized, &self->err),
               CENOTE_INVALID, "_INIT");
    assert_int_equal(lake_count_files(self, "snapshot"), 0);
}

static void bad_values_and_flags_are_errors(void **state) {
    lake *self = *state;
    const cenote_value bad[] = {
        {.kind = CENOTE_VALUE_TIME, .integer = 86400},
        {.kind = CENOTE_VALUE_TIMESTAMP, .integer = INT64_MIN},
        {.kind = CENOTE_VALUE_TIMESTAMP, .nanos = -1},
        {.kind = CENOTE_VALUE_DATE, .integer = INT64_MAX},
        {.kind = CENOTE_VALUE_DECIMAL, .bytes = cn_bytes_of("1 OR 2")},
        {.kind = CENOTE_VALUE_TEXT, .bytes = {NULL, 1}},
    };
    cenote_predicate *predicate;
    for (size_t i = 0; i < CN_COUNT(bad); i++)
        LAKE_FAILS(cenote_predicate_compare("x", CENOTE_EQUAL, &bad[i], 1, &predicate, &self->err), CENOTE_INVALID,
                   "column x");
    LAKE_FAILS(cenote_predicate_compare("x", CENOTE_LESS, NULL, 0, &predicate, &self->err), CENOTE_INVALID, "number");
    LAKE_FAILS(cenote_predicate_combine(CENOTE_NOT, NULL, 0, &predicate, &self->err), CENOTE_INVALID, "NOT");
    LAKE_FAILS(cenote_catalog_drop_table(self->catalog, "d", "t", CENOTE_CASCADE, &self->err), CENOTE_INVALID, "flags");
}

static void older_and_newer_structs_work(void **state) {
    lake *self = *state;
    lake_create_orders(self, NULL);
    cenote_commit_result older = {.struct_size = offsetof(cenote_commit_result, rows), .rows = 99};
    LAKE_OK(cenote_table_write(self->table, lake_rows(self, LAKE_COLUMNS, "1,a"), NULL, &older, &self->err));
    assert_int_equal(older.snapshot_id, 1);
    assert_int_equal(older.rows, 99);

    struct {
        cenote_scan_options known;
        uint64_t later;
    } newer = {.known.struct_size = sizeof newer};
    assert_string_equal(lake_read(self, self->table, &newer.known), "1,a");
    newer.later = 1;
    cenote_scan *scan;
    LAKE_FAILS(cenote_scan_open(self->table, &newer.known, &scan, &self->err), CENOTE_UNSUPPORTED, "newer");
}

static void each_handle_outlives_those_that_made_it(void **state) {
    lake *self = *state;
    lake_create_orders(self, "1");
    cenote_context *context;
    cenote_catalog *catalog;
    cenote_table *table, *files;
    cenote_writer *writer;
    cenote_scan *scan;
    struct ArrowArrayStream rows, listing;
    LAKE_OK(cenote_context_open(NULL, &context, &self->err));
    LAKE_OK(cenote_catalog_open(context, LAKE_WAREHOUSE, &self->access, &catalog, &self->err));
    cenote_context_close(context);
    LAKE_OK(cenote_catalog_open_table(catalog, NULL, "shop.orders", &table, &self->err));
    cenote_catalog_close(catalog);
    lake_write(self, "7,a");
    LAKE_OK(cenote_writer_open(table, NULL, &writer, &self->err));
    LAKE_OK(cenote_scan_open(table, NULL, &scan, &self->err));
    LAKE_OK(cenote_table_open_system(table, "options", &files, &self->err));
    cenote_table_close(table);
    LAKE_OK(cenote_table_read(files, NULL, &listing, &self->err));
    cenote_table_close(files);
    LAKE_OK(cenote_writer_write(writer, lake_rows(self, LAKE_COLUMNS, "8,b"), &self->err));
    LAKE_OK(cenote_writer_commit(writer, NULL, &self->err));
    cenote_writer_close(writer);
    LAKE_OK(cenote_scan_read(scan, &rows, &self->err));
    cenote_scan_close(scan);
    assert_string_equal(lake_text(self, &listing), "bucket,1");
    struct ArrowArray batch;
    assert_int_equal(rows.get_next(&rows, &batch), 0);
    rows.release(&rows);
    assert_int_equal(batch.length, 1);
    assert_int_equal(*(const int64_t *)batch.children[0]->buffers[1], 7);
    batch.release(&batch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAKE_TEST(null_arguments_are_errors),
        LAKE_TEST(a_refused_write_still_takes_its_stream),
        LAKE_TEST(bad_values_and_flags_are_errors),
        LAKE_TEST(older_and_newer_structs_work),
        LAKE_TEST(each_handle_outlives_those_that_made_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
