/* Abort and vacuum beside files that a commit has yet to publish, or may have published. */
#include "support/lake.h"

static cenote_bytes prepare(lake *self, const char *rows) {
    cenote_writer *writer;
    cenote_bytes message;
    LAKE_OK(cenote_writer_open(self->table, NULL, &writer, &self->err));
    LAKE_OK(cenote_writer_write(writer, lake_rows(self, LAKE_COLUMNS, rows), &self->err));
    LAKE_OK(cenote_writer_prepare(writer, &message, &self->err));
    cenote_writer_close(writer);
    return message;
}

static void aborting_a_change_of_level_keeps_the_file(void **state) {
    lake *self = *state;
    cenote_compact_options full = {sizeof full, .full = 1};
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    cenote_bytes message;
    lake_create_orders(self, "1");
    lake_write(self, "1,a");
    LAKE_OK(cenote_table_prepare_compaction(self->table, &full, &message, &self->err));
    LAKE_OK(cenote_table_abort(self->table, &message, 1, &self->err));
    assert_string_equal(lake_read(self, self->table, NULL), "1,a");
    LAKE_OK(cenote_table_commit(self->table, &message, 1, NULL, &result, &self->err));
    assert_int_equal(result.removed_files, 1);
    assert_int_equal(lake_count_files(self, "/data-"), 1);
    cenote_free((void *)message.data);
}

static void aborting_after_an_unknown_outcome_keeps_what_landed(void **state) {
    lake *self = *state;
    lake_create_orders(self, NULL);
    cenote_bytes message = prepare(self, "1,a");
    self->faulty.operation = "create";
    faulty_store_arm(&self->faulty, FAULT_CRASH_AFTER, 1);
    LAKE_FAILS(cenote_table_commit(self->table, &message, 1, NULL, NULL, &self->err), CENOTE_OUTCOME_UNKNOWN, "");
    faulty_store_arm(&self->faulty, FAULT_NONE, 0);
    assert_int_not_equal(cenote_table_abort(self->table, &message, 1, &self->err), CENOTE_OK);
    assert_string_equal(lake_read(self, self->table, NULL), "1,a");
    cenote_free((void *)message.data);
}

static void a_pending_write_is_spared_or_else_refused(void **state) {
    lake *self = *state;
    cenote_vacuum_options any_age = {sizeof any_age, CENOTE_ANY_AGE, .allow_recent = 1};
    lake_create_orders(self, NULL);
    cenote_bytes spared = prepare(self, "1,a"), taken = prepare(self, "2,b");
    LAKE_OK(cenote_table_vacuum(self->table, NULL, NULL, NULL, &self->err));
    LAKE_OK(cenote_table_commit(self->table, &spared, 1, NULL, NULL, &self->err));
    LAKE_OK(cenote_table_vacuum(self->table, &any_age, NULL, NULL, &self->err));
    LAKE_FAILS(cenote_table_commit(self->table, &taken, 1, NULL, NULL, &self->err), CENOTE_INVALID, "does not exist");
    assert_string_equal(lake_read(self, self->table, NULL), "1,a");
    cenote_free((void *)spared.data);
    cenote_free((void *)taken.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAKE_TEST(aborting_a_change_of_level_keeps_the_file),
        LAKE_TEST(aborting_after_an_unknown_outcome_keeps_what_landed),
        LAKE_TEST(a_pending_write_is_spared_or_else_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
