/* test_api_threads.c: handles that say they may be shared, shared. */
#include "support/lake.h"

enum { WORKERS = 4 };

typedef struct {
    cenote_table *table;
    cenote_scan *planner, *reader;
    size_t number;
    struct ArrowArrayStream *rows;
    cenote_status status;
    cenote_error err;
} worker;

static void run_workers(lake *self, worker *workers, void *(*work)(void *)) {
    pthread_t threads[WORKERS];
    for (size_t i = 0; i < WORKERS; i++) assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    for (size_t i = 0; i < WORKERS; i++) pthread_join(threads[i], NULL);
    for (size_t i = 0; i < WORKERS; i++) {
        self->err = workers[i].err;
        LAKE_OK(workers[i].status);
    }
}

static void *read_split(void *argument) {
    worker *self = argument;
    cenote_split split = CENOTE_SPLIT_INIT;
    self->status = cenote_scan_get_split(self->planner, self->number, &split, &self->err);
    if (self->status == CENOTE_OK)
        self->status = cenote_scan_read_split(self->reader, split.bytes, self->rows, &self->err);
    return NULL;
}

static void the_splits_hold_every_row_once(void **state) {
    lake *self = *state;
    lake_create_orders(self, "4");
    lake_write(self, "1,a;2,a;3,a;4,a;5,a;6,a;7,a;8,a;9,a;10,a;11,a;12,a;13,a;14,a;15,a;16,a");
    lake_write(self, "2,b;17,b");
    cenote_scan *planner, *reader;
    LAKE_OK(cenote_scan_open(self->table, NULL, &planner, &self->err));
    cenote_scan_options options = CENOTE_SCAN_OPTIONS_INIT;
    options.snapshot_id = cenote_scan_snapshot_id(planner);
    LAKE_OK(cenote_scan_open(self->table, &options, &reader, &self->err));
    struct ArrowArrayStream streams[WORKERS];
    worker workers[WORKERS];
    for (size_t i = 0; i < WORKERS; i++)
        workers[i] = (worker){.planner = planner, .reader = reader, .number = i, .rows = &streams[i]};
    run_workers(self, workers, read_split);
    size_t count;
    LAKE_OK(cenote_scan_plan(planner, &count, &self->err));
    assert_int_equal(count, WORKERS);
    cenote_scan_close(planner);
    cenote_scan_close(reader);

    CN_AUTO(cn_buffer) joined = {0};
    for (size_t i = 0; i < WORKERS; i++) cn_buffer_printf(&joined, "%s;", lake_text(self, &streams[i]));
    assert_string_equal(lake_text(self, lake_rows(self, LAKE_COLUMNS, cn_buffer_text(&joined))),
                        "1,a;10,a;11,a;12,a;13,a;14,a;15,a;16,a;17,b;2,b;3,a;4,a;5,a;6,a;7,a;8,a;9,a");
}

static void *commit_rows(void *argument) {
    worker *self = argument;
    self->status = cenote_table_write(self->table, self->rows, NULL, NULL, &self->err);
    return NULL;
}

static void threads_commit_through_one_staged_table(void **state) {
    lake *self = *state;
    cenote_table_definition definition = CENOTE_TABLE_DEFINITION_INIT;
    definition.columns = LAKE_COLUMNS;
    LAKE_OK(cenote_table_create(self->context, "/lake/t", &self->access, &definition, CENOTE_ON_COMMIT, &self->table,
                                &self->err));
    static const char *const rows[WORKERS] = {"1,a", "2,b", "3,c", "4,d"};
    worker workers[WORKERS];
    for (size_t i = 0; i < WORKERS; i++)
        workers[i] = (worker){.table = self->table, .rows = lake_rows(self, LAKE_COLUMNS, rows[i])};
    run_workers(self, workers, commit_rows);
    assert_string_equal(lake_read(self, self->table, NULL), "1,a;2,b;3,c;4,d");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAKE_TEST(the_splits_hold_every_row_once),
        LAKE_TEST(threads_commit_through_one_staged_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
