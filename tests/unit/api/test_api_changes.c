/* Delete, update, branch merge and streams of changes, through the public API, with every store call failing in turn.
 */
#include "support/lake.h"

#define BEFORE "1,a;2,b;3,c;4,d"

static const cenote_option plain[] = {{"bucket", "2"}, {0}}, first_row[] = {{"merge-engine", "first-row"}, {0}};
static const cenote_option *const tables[] = {NULL, plain, first_row};

static void start_again(void **state, const cenote_option *keyed) {
    lake_tear_down(state);
    lake_set_up(state);
    lake *self = *state;
    if (keyed)
        lake_create_keyed(self, keyed);
    else
        lake_create_orders(self, NULL);
    lake_write(self, "1,a;2,b");
    lake_write(self, "3,c;4,d");
}

static void write_branch(lake *self) {
    cenote_branch_options fork = CENOTE_BRANCH_OPTIONS_INIT;
    cenote_table *branch;
    fork.at_latest = 1;
    LAKE_OK(cenote_table_create_branch(self->table, "b", &fork, 0, &self->err));
    LAKE_OK(cenote_table_reopen(self->table, "b", NULL, &branch, &self->err));
    LAKE_OK(cenote_table_write(branch, lake_rows(self, LAKE_COLUMNS, "5,e"), NULL, NULL, &self->err));
    cenote_table_close(branch);
}

static cenote_status update(lake *self) {
    return cenote_table_update(self->table, "name = 'x'", "id IN (2, 3)", NULL, NULL, &self->err);
}

static cenote_status merge(lake *self) { return cenote_table_merge_branch(self->table, "b", NULL, NULL, &self->err); }

/* The table has the old rows or the new, as the status says, and doing it again leaves the new. */
static void sweep(void **state, const cenote_option *keyed, store_fault fault, cenote_status (*change)(lake *),
                  const char *after) {
    for (size_t call = 1, fired = true; fired; call++) {
        start_again(state, keyed);
        lake *self = *state;
        if (change == merge) write_branch(self);
        faulty_store_arm(&self->faulty, fault, call);
        cenote_status status = change(self);
        fired = self->faulty.fired;
        faulty_store_arm(&self->faulty, FAULT_NONE, 0);
        const char *rows = lake_read(self, self->table, NULL);
        if (status != CENOTE_OUTCOME_UNKNOWN || strcmp(rows, BEFORE) != 0)
            assert_string_equal(rows, status == CENOTE_OK || status == CENOTE_OUTCOME_UNKNOWN ? after : BEFORE);
        LAKE_OK(change(self));
        assert_string_equal(lake_read(self, self->table, NULL), after);
    }
}

static void an_update_is_whole_or_absent_whichever_call_fails(void **state) {
    for (size_t i = 0; i < CN_COUNT(tables); i++) sweep(state, tables[i], FAULT_LOST_REPLY, update, "1,a;2,x;3,x;4,d");
}

static void a_merge_that_is_rerun_after_any_crash_adds_its_rows_once(void **state) {
    sweep(state, NULL, FAULT_CRASH_AFTER, merge, BEFORE ";5,e");
    sweep(state, NULL, FAULT_ERROR, merge, BEFORE ";5,e");
}

typedef struct {
    lake *lake;
    const char *rows; /* NULL once they are written */
} rival;

static void write_before_the_first_put(void *argument, store_call call) {
    rival *self = argument;
    if (self->rows && strcmp(call.operation, "put") == 0 && strstr(call.path, "/manifest/"))
        lake_write(self->lake, CN_MOVE(self->rows));
}

static void a_delete_that_is_overtaken_is_redone(void **state) {
    for (size_t i = 0; i < CN_COUNT(tables); i++) {
        start_again(state, tables[i]);
        lake *self = *state;
        cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
        self->faulty.argument = &(rival){self, "5,b;6,f"};
        self->faulty.before = write_before_the_first_put;
        LAKE_OK(cenote_table_delete(self->table, "name = 'b'", NULL, &result, &self->err));
        self->faulty.before = NULL;
        assert_int_equal(result.rows, 2);
        assert_string_equal(lake_read(self, self->table, NULL), "1,a;3,c;4,d;6,f");
    }
}

static void an_update_through_an_old_handle_keeps_newer_columns(void **state) {
    for (size_t i = 0; i < CN_COUNT(tables); i++) {
        start_again(state, tables[i]);
        lake *self = *state;
        cenote_schema_change add = {sizeof add, CENOTE_ADD_COLUMN, "n", "INT"};
        cenote_table *newer;
        LAKE_OK(cenote_table_alter(self->table, &add, 1, 0, &self->err));
        LAKE_OK(cenote_table_reopen(self->table, NULL, NULL, &newer, &self->err));
        LAKE_OK(cenote_table_update(newer, "n = 7", "TRUE", NULL, NULL, &self->err));
        LAKE_OK(update(self));
        assert_string_equal(lake_read(self, newer, NULL), "1,a,7;2,x,7;3,x,7;4,d,7");
        cenote_table_close(newer);
    }
}

static const char *consumers(lake *self) {
    struct ArrowArrayStream rows;
    LAKE_OK(cenote_table_list_consumers(self->table, &rows, &self->err));
    return lake_text(self, &rows);
}

static void a_consumer_advances_when_the_reader_comes_back(void **state) {
    start_again(state, NULL);
    lake *self = *state;
    cenote_changes_options options = CENOTE_CHANGES_OPTIONS_INIT;
    struct ArrowArrayStream rows;
    int64_t last_id;
    options.advance_consumer = 1;
    LAKE_FAILS(cenote_table_changes(self->table, &options, &rows, NULL, &self->err), CENOTE_INVALID, "consumer");
    options.consumer = "c";
    LAKE_OK(cenote_table_changes(self->table, &options, &rows, &last_id, &self->err));
    assert_int_equal(last_id, 2);
    for (const char *const *position = (const char *const[]){"c,1", "c,2", NULL}; *position; position++) {
        struct ArrowArray batch;
        assert_int_equal(rows.get_next(&rows, &batch), 0);
        batch.release(&batch);
        assert_string_equal(consumers(self), *position);
    }
    rows.release(&rows);
    LAKE_OK(cenote_table_changes(self->table, &options, &rows, NULL, &self->err));
    assert_string_equal(lake_text(self, &rows), "+I,3,c;+I,4,d");
    assert_string_equal(consumers(self), "c,3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAKE_TEST(an_update_is_whole_or_absent_whichever_call_fails),
        LAKE_TEST(a_merge_that_is_rerun_after_any_crash_adds_its_rows_once),
        LAKE_TEST(a_delete_that_is_overtaken_is_redone),
        LAKE_TEST(an_update_through_an_old_handle_keeps_newer_columns),
        LAKE_TEST(a_consumer_advances_when_the_reader_comes_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
