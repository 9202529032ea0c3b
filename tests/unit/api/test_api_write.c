/* test_api_write.c: writing in one call and in steps; aborting, cancelling and repeating. */
#include "support/lake.h"

static cenote_status write_rows(lake *self, const cenote_write_options *options, const char *rows,
                                cenote_commit_result *result) {
    return cenote_table_write(self->table, lake_rows(self, LAKE_COLUMNS, rows), options, result, &self->err);
}

static void streams_of_one_writer_make_one_commit(void **state) {
    lake *self = *state;
    lake_create_orders(self, "1");
    cenote_writer *writer;
    LAKE_OK(cenote_writer_open(self->table, NULL, &writer, &self->err));
    LAKE_OK(cenote_writer_write(writer, lake_rows(self, LAKE_COLUMNS, "2,a;1,x"), &self->err));
    LAKE_OK(cenote_writer_write(writer, lake_rows(self, "name STRING, id INT", "b,2"), &self->err));
    assert_string_equal(lake_read(self, self->table, NULL), "");
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    LAKE_OK(cenote_writer_commit(writer, &result, &self->err));
    LAKE_FAILS(cenote_writer_commit(writer, NULL, &self->err), CENOTE_INVALID, "only be closed");
    cenote_writer_close(writer);
    assert_int_equal(result.outcome, CENOTE_COMMITTED);
    assert_int_equal(result.snapshot_id, 1);
    assert_int_equal(result.rows, 2);
    assert_int_equal(result.files, 1);
    assert_true(result.exclusive);
    assert_string_equal(lake_read(self, self->table, NULL), "1,x;2,b");
}

static void messages_of_many_writers_make_one_commit(void **state) {
    lake *self = *state;
    lake_create_orders(self, NULL);
    cenote_write_options options = CENOTE_WRITE_OPTIONS_INIT;
    options.commit_user = "job";
    const cenote_bytes messages[] = {lake_prepare(self, &options, "1,a;2,b"), lake_prepare(self, &options, ""),
                                     lake_prepare(self, &options, "3,c")};
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    LAKE_OK(cenote_table_commit(self->table, messages, 3, &options, &result, &self->err));
    assert_int_equal(result.rows, 3);
    LAKE_OK(cenote_table_commit(self->table, messages, 3, &options, &result, &self->err));
    assert_int_equal(result.outcome, CENOTE_ALREADY_COMMITTED);
    assert_int_equal(result.snapshot_id, 1);
    LAKE_FAILS(cenote_table_abort(self->table, messages, 3, &self->err), CENOTE_INVALID, "");
    assert_string_equal(lake_read(self, self->table, NULL), "1,a;2,b;3,c");
}

static void damaged_messages_commit_nothing(void **state) {
    lake *self = *state;
    lake_create_orders(self, NULL);
    cenote_bytes message = lake_prepare(self, NULL, "1,a");
    uint8_t *bytes = (uint8_t *)message.data;
    for (size_t i = 0; i < message.size; i++) {
        cenote_bytes cut = {bytes, i};
        assert_int_not_equal(cenote_table_commit(self->table, &cut, 1, NULL, NULL, NULL), CENOTE_OK);
        bytes[i] ^= 0x10;
        assert_int_not_equal(cenote_table_commit(self->table, &message, 1, NULL, NULL, NULL), CENOTE_OK);
        bytes[i] ^= 0x10;
    }
    assert_int_equal(lake_count_files(self, "snapshot"), 0);
}

static void aborting_leaves_no_file(void **state) {
    lake *self = *state;
    lake_create_orders(self, "-1");
    cenote_bytes message = lake_prepare(self, NULL, "1,a");
    assert_int_equal(lake_count_files(self, ".parquet"), 1);
    LAKE_OK(cenote_table_abort(self->table, &message, 1, &self->err));
    cenote_writer *writer;
    LAKE_OK(cenote_writer_open(self->table, NULL, &writer, &self->err));
    LAKE_OK(cenote_writer_write(writer, lake_rows(self, LAKE_COLUMNS, "2,b"), &self->err));
    cenote_writer_close(writer);
    assert_int_equal(lake_count_files(self, ""), 1);
}

static void a_failed_writer_cannot_commit_its_earlier_rows(void **state) {
    lake *self = *state;
    lake_create_orders(self, NULL);
    cenote_writer *writer;
    LAKE_OK(cenote_writer_open(self->table, NULL, &writer, &self->err));
    LAKE_OK(cenote_writer_write(writer, lake_rows(self, LAKE_COLUMNS, "1,a"), &self->err));
    LAKE_FAILS(cenote_writer_write(writer, lake_rows(self, "id BIGINT", "2"), &self->err), CENOTE_INVALID, "name");
    LAKE_FAILS(cenote_writer_commit(writer, NULL, &self->err), CENOTE_INVALID, "only be closed");
    cenote_writer_close(writer);
    assert_int_equal(lake_count_files(self, ""), 1);
}

static void cancelling_commits_nothing(void **state) {
    lake *self = *state;
    lake_create_orders(self, "1");
    cenote_write_options options = CENOTE_WRITE_OPTIONS_INIT;
    LAKE_OK(cenote_monitor_open(NULL, NULL, &options.monitor, &self->err));
    cenote_writer *writer;
    LAKE_OK(cenote_writer_open(self->table, &options, &writer, &self->err));
    LAKE_OK(cenote_writer_write(writer, lake_rows(self, LAKE_COLUMNS, "1,a"), &self->err));
    cenote_monitor_cancel(options.monitor);
    cenote_monitor_close(options.monitor);
    LAKE_FAILS(cenote_writer_commit(writer, NULL, &self->err), CENOTE_CANCELLED, "");
    cenote_writer_close(writer);
    assert_int_equal(lake_count_files(self, ""), 1);
}

static void the_result_tells_each_outcome(void **state) {
    lake *self = *state;
    lake_create_orders(self, NULL);
    cenote_write_options options = CENOTE_WRITE_OPTIONS_INIT;
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    options.if_snapshot = CENOTE_NO_SNAPSHOT;
    LAKE_OK(write_rows(self, &options, "1,a;2,b", NULL));
    LAKE_FAILS(write_rows(self, &options, "3,c", NULL), CENOTE_CONFLICT, "");
    LAKE_OK(write_rows(self, NULL, "", &result));
    assert_int_equal(result.outcome, CENOTE_NOTHING_TO_COMMIT);
    assert_int_equal(result.snapshot_id, 1);

    options = (cenote_write_options){.struct_size = sizeof options, .mode = CENOTE_OVERWRITE, .dry_run = 1};
    size_t files = lake_count_files(self, "");
    LAKE_OK(write_rows(self, &options, "3,c", &result));
    assert_int_equal(result.outcome, CENOTE_WOULD_COMMIT);
    assert_int_equal(result.snapshot_id, 1);
    assert_int_equal(result.rows, 1);
    assert_int_equal(result.removed_rows, 2);
    assert_int_equal(lake_count_files(self, ""), files);

    self->faulty.not_exclusive = true;
    LAKE_OK(write_rows(self, NULL, "3,c", &result));
    assert_false(result.exclusive);
}

static void an_unknown_outcome_is_settled_by_repeating(void **state) {
    lake *self = *state;
    lake_create_orders(self, NULL);
    cenote_table *impatient;
    const cenote_option no_retries[] = {{"commit.max-retries", "0"}, {"commit.timeout", "50 ms"}, {0}};
    LAKE_OK(cenote_table_reopen(self->table, NULL, no_retries, &impatient, &self->err));
    cenote_write_options options = CENOTE_WRITE_OPTIONS_INIT;
    options.commit_user = "job";
    options.commit_id = 7;
    self->faulty.operation = "create";
    faulty_store_arm(&self->faulty, FAULT_CRASH_AFTER, 1);
    LAKE_FAILS(cenote_table_write(impatient, lake_rows(self, LAKE_COLUMNS, "1,a"), &options, NULL, &self->err),
               CENOTE_OUTCOME_UNKNOWN, "");
    cenote_table_close(impatient);
    faulty_store_arm(&self->faulty, FAULT_NONE, 0);
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    LAKE_OK(write_rows(self, &options, "1,a", &result));
    assert_int_equal(result.outcome, CENOTE_ALREADY_COMMITTED);
    assert_string_equal(lake_read(self, self->table, NULL), "1,a");
    assert_int_equal(lake_count_files(self, ".parquet"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAKE_TEST(streams_of_one_writer_make_one_commit),
        LAKE_TEST(messages_of_many_writers_make_one_commit),
        LAKE_TEST(damaged_messages_commit_nothing),
        LAKE_TEST(aborting_leaves_no_file),
        LAKE_TEST(a_failed_writer_cannot_commit_its_earlier_rows),
        LAKE_TEST(cancelling_commits_nothing),
        LAKE_TEST(the_result_tells_each_outcome),
        LAKE_TEST(an_unknown_outcome_is_settled_by_repeating),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
