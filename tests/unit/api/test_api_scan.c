/* test_api_scan.c: scans, typed predicates and the errors behind streams. */
#include "support/lake.h"

static cenote_predicate *compare(lake *self, const char *column, cenote_comparison comparison, cenote_value value) {
    cenote_predicate *predicate;
    LAKE_OK(cenote_predicate_compare(column, comparison, &value, comparison != CENOTE_IS_NULL, &predicate, &self->err));
    return predicate;
}

/* Takes the parts; `second` may be NULL. */
static cenote_predicate *combine(lake *self, cenote_connective connective, cenote_predicate *first,
                                 cenote_predicate *second) {
    cenote_predicate *predicate;
    LAKE_OK(cenote_predicate_combine(connective, (cenote_predicate *[]){first, second}, second ? 2 : 1, &predicate,
                                     &self->err));
    cenote_predicate_close(first);
    cenote_predicate_close(second);
    return predicate;
}

/* Takes the predicate. */
static const char *ids_where(lake *self, cenote_predicate *predicate, const char *where) {
    cenote_scan_options options = CENOTE_SCAN_OPTIONS_INIT;
    options.columns = (const char *const[]){"id", NULL};
    options.predicate = predicate;
    options.where = where;
    struct ArrowArrayStream rows;
    LAKE_OK(cenote_table_read(self->table, &options, &rows, &self->err));
    cenote_predicate_close(predicate);
    return lake_text(self, &rows);
}

static cenote_value integer(int64_t value) { return (cenote_value){.kind = CENOTE_VALUE_INTEGER, .integer = value}; }

static void every_kind_of_value_finds_its_row(void **state) {
    lake *self = *state;
    cenote_table_definition definition = CENOTE_TABLE_DEFINITION_INIT;
    definition.columns = "id INT, b BOOLEAN, r DOUBLE, n DECIMAL(9, 2), s STRING, x BYTES, d DATE, t TIME(3), "
                         "ts TIMESTAMP(9), z TIMESTAMP(3) WITH LOCAL TIME ZONE";
    LAKE_OK(cenote_table_create(self->context, "/lake/t", &self->access, &definition, 0, &self->table, &self->err));
    const char *rows =
        "1,true,0.1,-12.50,it's,ab,1969-12-31,01:02:03.5,1969-12-31 23:59:59.999999999,1970-01-01 00:01Z;"
        "2,false,0.2,12.50,b,b,1970-01-01,01:02:03,1970-01-01 00:00:00,1970-01-01 00:00Z";
    LAKE_OK(cenote_table_write(self->table, lake_rows(self, definition.columns, rows), NULL, NULL, &self->err));
    const struct {
        const char *column;
        cenote_value value;
    } cases[] = {
        {"id", integer(1)},
        {"b", {.kind = CENOTE_VALUE_BOOLEAN, .integer = 1}},
        {"r", {.kind = CENOTE_VALUE_REAL, .real = 0.1}},
        {"n", {.kind = CENOTE_VALUE_DECIMAL, .bytes = cn_bytes_of("-12.5")}},
        {"s", {.kind = CENOTE_VALUE_TEXT, .bytes = cn_bytes_of("it's")}},
        {"x", {.kind = CENOTE_VALUE_BINARY, .bytes = cn_bytes_of("ab")}},
        {"d", {.kind = CENOTE_VALUE_DATE, .integer = -1}},
        {"d", {.kind = CENOTE_VALUE_TEXT, .bytes = cn_bytes_of("1969-12-31")}},
        {"t", {.kind = CENOTE_VALUE_TIME, .integer = 3723, .nanos = 500000000}},
        {"ts", {.kind = CENOTE_VALUE_TIMESTAMP, .integer = -1, .nanos = 999999999}},
        {"z", {.kind = CENOTE_VALUE_TIMESTAMP, .integer = 60}},
    };
    for (size_t i = 0; i < CN_COUNT(cases); i++) {
        assert_string_equal(ids_where(self, compare(self, cases[i].column, CENOTE_EQUAL, cases[i].value), NULL), "1");
        assert_string_equal(ids_where(self, compare(self, cases[i].column, CENOTE_NOT_EQUAL, cases[i].value), NULL),
                            "2");
    }
}

static void predicates_follow_sql(void **state) {
    lake *self = *state;
    lake_create_orders(self, NULL);
    lake_write(self, "1,ab;2,;3,cb");
    static const char *const expected[] = {"2", "1;3", "1", "1;2", "3", "2;3", "2"};
    for (cenote_comparison comparison = CENOTE_EQUAL; comparison <= CENOTE_IN; comparison++)
        assert_string_equal(ids_where(self, compare(self, "id", comparison, integer(2)), NULL), expected[comparison]);
    const cenote_value null = {0}, pattern = {.kind = CENOTE_VALUE_TEXT, .bytes = cn_bytes_of("a%")};
    assert_string_equal(
        ids_where(self, combine(self, CENOTE_NOT, compare(self, "name", CENOTE_LIKE, pattern), NULL), NULL), "3");
    assert_string_equal(
        ids_where(self, combine(self, CENOTE_NOT, compare(self, "name", CENOTE_EQUAL, null), NULL), NULL), "");
    cenote_predicate *either = combine(self, CENOTE_OR, compare(self, "name", CENOTE_IS_NULL, null),
                                       compare(self, "name", CENOTE_LIKE, pattern));
    assert_string_equal(ids_where(self, either, "id > 1"), "2");
}

static void a_scan_keeps_its_snapshot(void **state) {
    lake *self = *state;
    lake_create_orders(self, "2");
    lake_write(self, "1,a;2,b");
    cenote_scan *scan;
    LAKE_OK(cenote_scan_open(self->table, NULL, &scan, &self->err));
    lake_write(self, "2,new;3,c");
    assert_int_equal(cenote_scan_snapshot_id(scan), 1);
    for (int pass = 0; pass < 2; pass++) {
        struct ArrowArrayStream rows;
        LAKE_OK(cenote_scan_read(scan, &rows, &self->err));
        assert_string_equal(lake_text(self, &rows), "1,a;2,b");
    }
    uint64_t count;
    LAKE_OK(cenote_scan_count(scan, &count, &self->err));
    assert_int_equal(count, 2);
    cenote_scan_close(scan);
    assert_string_equal(lake_read(self, self->table, NULL), "1,a;2,new;3,c");
}

static void a_split_is_read_only_whole_and_for_its_snapshot(void **state) {
    lake *self = *state;
    lake_create_orders(self, "1");
    lake_write(self, "1,a");
    cenote_scan *scan, *later;
    LAKE_OK(cenote_scan_open(self->table, NULL, &scan, &self->err));
    lake_write(self, "1,b");
    LAKE_OK(cenote_scan_open(self->table, NULL, &later, &self->err));
    cenote_split split = CENOTE_SPLIT_INIT;
    LAKE_FAILS(cenote_scan_get_split(scan, 1, &split, &self->err), CENOTE_INVALID, "no split 1");
    LAKE_OK(cenote_scan_get_split(scan, 0, &split, &self->err));
    struct ArrowArrayStream rows;
    LAKE_FAILS(cenote_scan_read_split(later, split.bytes, &rows, &self->err), CENOTE_INVALID, "snapshot");
    for (cenote_bytes cut = {split.bytes.data, 0}; cut.size < split.bytes.size; cut.size++)
        assert_int_not_equal(cenote_scan_read_split(scan, cut, &rows, NULL), CENOTE_OK);
    cenote_scan_close(scan);
    cenote_scan_close(later);
}

static cenote_status first_batch_status(lake *self, const cenote_scan_options *options) {
    struct ArrowArrayStream rows;
    CN_TRY(cenote_table_read(self->table, options, &rows, &self->err));
    if (options) cenote_monitor_cancel(options->monitor);
    struct ArrowArray batch = {0};
    cenote_status status = cenote_stream_error(&rows, rows.get_next(&rows, &batch), &self->err);
    if (batch.release) batch.release(&batch);
    rows.release(&rows);
    return status;
}

static void a_stream_gives_its_whole_error(void **state) {
    lake *self = *state;
    lake_create_orders(self, NULL);
    lake_write(self, "1,a");
    LAKE_OK(first_batch_status(self, NULL));
    cenote_scan_options options = CENOTE_SCAN_OPTIONS_INIT;
    LAKE_OK(cenote_monitor_open(NULL, NULL, &options.monitor, &self->err));
    LAKE_FAILS(first_batch_status(self, &options), CENOTE_CANCELLED, "");
    cenote_monitor_close(options.monitor);
    LAKE_OK(cn_store_delete_tree(self->memory, "/lake/shop.db/orders/bucket-0", &self->err));
    LAKE_FAILS(first_batch_status(self, NULL), CENOTE_NOT_FOUND, ".parquet");
}

static void system_tables_scan_like_any_other(void **state) {
    lake *self = *state;
    lake_create_orders(self, NULL);
    for (int i = 0; i < 4; i++) lake_write(self, "1,a");
    cenote_table *snapshots;
    LAKE_OK(cenote_table_open_system(self->table, "snapshots", &snapshots, &self->err));
    cenote_scan_options options = CENOTE_SCAN_OPTIONS_INIT;
    options.columns = (const char *const[]){"commit_kind", "total_record_count", NULL};
    options.where = "snapshot_id > 1";
    options.has_limit = options.limit = 2;
    options.batch_rows = 1;
    assert_string_equal(lake_read(self, snapshots, &options), "APPEND,2;APPEND,3");
    LAKE_FAILS(cenote_table_write(snapshots, lake_rows(self, LAKE_COLUMNS, "1,a"), NULL, NULL, &self->err),
               CENOTE_INVALID, "system table");
    cenote_table_close(snapshots);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAKE_TEST(every_kind_of_value_finds_its_row), LAKE_TEST(predicates_follow_sql),
        LAKE_TEST(a_scan_keeps_its_snapshot),         LAKE_TEST(a_split_is_read_only_whole_and_for_its_snapshot),
        LAKE_TEST(a_stream_gives_its_whole_error),    LAKE_TEST(system_tables_scan_like_any_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
