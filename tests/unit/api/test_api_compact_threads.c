/* test_api_compact_threads.c: streams of commits, and upserts and compactions that meet rivals and faults. */
#include "support/lake.h"

static const cenote_option fragile[] = {{"bucket", "-1"},
                                        {"dynamic-bucket.target-row-num", "2"},
                                        {"deletion-vectors.enabled", "true"},
                                        {"changelog-producer", "lookup"},
                                        {"commit.min-retry-wait", "0 ms"},
                                        {0}};
static const cenote_compact_options full = {sizeof full, .full = 1};

static cenote_status commit(lake *self, cenote_bytes message) {
    return cenote_table_commit(self->table, &message, 1, NULL, NULL, &self->err);
}

static cenote_writer *open_stream(lake *self) {
    cenote_writer *writer;
    cenote_write_options options = {sizeof options, .commit_user = "job"};
    LAKE_OK(cenote_writer_open(self->table, &options, &writer, &self->err));
    return writer;
}

static uint64_t checkpoint(lake *self, cenote_writer *writer, int id) {
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    const char *rows = cn_arena_printf(&self->arena, "%d,x", id);
    LAKE_OK(cenote_writer_write(writer, lake_rows(self, LAKE_COLUMNS, rows), &self->err));
    LAKE_OK(cenote_writer_checkpoint(writer, id, &result, &self->err));
    return result.outcome;
}

static int64_t last_commit_id(lake *self) {
    int64_t id;
    LAKE_OK(cenote_table_last_commit_id(self->table, "job", &id, &self->err));
    return id;
}

static void a_restarted_stream_writes_each_row_once(void **state) {
    lake *self = *state;
    lake_create_orders(self, NULL);
    assert_int_equal(last_commit_id(self), -1);
    cenote_writer *writer = open_stream(self);
    for (int id = 0; id < 5; id++) assert_int_equal(checkpoint(self, writer, id), CENOTE_COMMITTED);
    LAKE_OK(cenote_writer_write(writer, lake_rows(self, LAKE_COLUMNS, "5,lost"), &self->err));
    LAKE_FAILS(cenote_writer_checkpoint(writer, 4, NULL, &self->err), CENOTE_INVALID, "above 4");
    LAKE_FAILS(cenote_writer_commit(writer, NULL, &self->err), CENOTE_INVALID, "only by checkpoints");
    cenote_writer_close(writer);
    assert_int_equal(last_commit_id(self), 4);
    assert_int_equal(lake_count_files(self, ".parquet"), 5 + 1); /* and their compaction */

    writer = open_stream(self);
    for (int id = 3; id < 7; id++)
        assert_int_equal(checkpoint(self, writer, id), id < 5 ? CENOTE_ALREADY_COMMITTED : CENOTE_COMMITTED);
    cenote_writer_close(writer);
    assert_string_equal(lake_read(self, self->table, NULL), "0,x;1,x;2,x;3,x;4,x;5,x;6,x");
    assert_int_equal(lake_count_files(self, ".parquet"), 8);
    LAKE_OK(cenote_writer_open(self->table, NULL, &writer, &self->err));
    LAKE_FAILS(cenote_writer_checkpoint(writer, 9, NULL, &self->err), CENOTE_INVALID, "commit user");
    cenote_writer_close(writer);
}

static void messages_win_in_the_order_of_their_commits(void **state) {
    lake *self = *state;
    lake_create_keyed(self, fragile);
    cenote_bytes first = lake_prepare(self, NULL, "1,a;2,a;3,a"), second = lake_prepare(self, NULL, "3,b;4,b;1,b;1,b");
    LAKE_OK(commit(self, second));
    LAKE_OK(commit(self, first));
    assert_string_equal(lake_read(self, self->table, NULL), "1,a;2,a;3,a;4,b");
    LAKE_FAILS(commit(self, first), CENOTE_INVALID, "does not exist");
}

static void committed_messages_are_known_after_their_files_are_compacted(void **state) {
    lake *self = *state;
    lake_create_keyed(self, (cenote_option[]){{"bucket", "1"}, {"manifest.merge-min-count", "2"}, {0}});
    cenote_bytes message = lake_prepare(self, NULL, "1,old");
    LAKE_OK(commit(self, message));
    for (int i = 0; i < 7; i++) lake_write(self, "1,new");
    LAKE_FAILS(commit(self, message), CENOTE_CONFLICT, "committed before");
    LAKE_FAILS(cenote_table_abort(self->table, &message, 1, &self->err), CENOTE_INVALID, "were committed");
    assert_string_equal(lake_read(self, self->table, NULL), "1,new");
    cenote_scan_options first = {sizeof first, .snapshot_id = 1};
    assert_string_equal(lake_read(self, self->table, &first), "1,old");
}

static void shards_of_a_compaction_make_one_snapshot_or_lose_to_another(void **state) {
    lake *self = *state;
    lake_create_orders(self, "2");
    lake_write(self, "1,a;2,a;3,a;4,a;5,a");
    lake_write(self, "1,b;2,b;3,b;4,b");
    cenote_bytes messages[3];
    for (uint64_t i = 0; i < 3; i++) {
        cenote_compact_options options = {sizeof options, .full = 1, .shard = i % 2, .shard_count = 2};
        LAKE_OK(cenote_table_prepare_compaction(self->table, &options, &messages[i], &self->err));
    }
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    LAKE_OK(cenote_table_commit(self->table, messages, 2, NULL, &result, &self->err));
    assert_true(result.snapshot_id == 3 && result.removed_files == 4 && result.rows == 5);
    LAKE_FAILS(commit(self, messages[2]), CENOTE_CONFLICT, "has compacted");
    LAKE_OK(cenote_table_abort(self->table, &messages[2], 1, &self->err));
    assert_int_equal(lake_count_files(self, ".parquet"), 6);
    assert_string_equal(lake_read(self, self->table, NULL), "1,b;2,b;3,b;4,b;5,a");
    for (size_t i = 0; i < 3; i++) cenote_free((void *)messages[i].data);
}

typedef struct {
    lake *self;
    cenote_table *table;
    int creates_to_pass;
    const char *rows;
} rival;

static void let_rival_in(void *argument, store_call call) {
    rival *other = argument;
    lake *self = other->self;
    if (strcmp(call.operation, "create") != 0 || other->creates_to_pass-- != 0) return;
    LAKE_OK(cenote_table_write(other->table, lake_rows(self, LAKE_COLUMNS, other->rows), NULL, NULL, &self->err));
}

static void a_compaction_that_loses_is_redone_for_the_buckets_that_need_it(void **state) {
    lake *self = *state;
    lake_create_keyed(self, fragile);
    lake_write(self, "1,a;2,a;3,a;4,a");
    cenote_open_options direct = self->access;
    direct.store = self->memory;
    rival other = {self, NULL, 1, "1,c"};
    LAKE_OK(cenote_table_open(self->context, LAKE_WAREHOUSE "/shop.db/orders", &direct, &other.table, &self->err));
    self->faulty.before = let_rival_in;
    self->faulty.argument = &other;
    faulty_store_arm(&self->faulty, FAULT_NONE, 0);
    lake_write(self, "1,b;2,b;3,b");
    self->faulty.before = NULL;
    cenote_table_close(other.table);
    assert_string_equal(lake_read(self, self->table, NULL), "1,c;2,b;3,b;4,a");
    assert_int_equal(faulty_store_count(&self->faulty, "put", "bucket-1/changelog-"), 1);
}

/* The message is overtaken, so it is rebased, committed and then compacted. */
static void a_fault_at_any_write_leaves_the_old_rows_or_the_new(void **state) {
    lake *self = *state;
    static const struct {
        store_fault fault;
        const char *operation;
    } faults[] = {{FAULT_LOST_REPLY, "put"}, {FAULT_ERROR, "create"}, {FAULT_CRASH_AFTER, "create"}};
    for (size_t f = 0; f < CN_COUNT(faults); f++)
        for (size_t call = 1, fired = true; fired; call++) {
            lake_create_keyed(self, fragile);
            lake_write(self, "1,a");
            cenote_bytes message = lake_prepare(self, NULL, "1,c;2,c;3,c");
            lake_write(self, "3,b;2,b;4,b");
            self->faulty.operation = faults[f].operation;
            faulty_store_arm(&self->faulty, faults[f].fault, call);
            cenote_status status = commit(self, message);
            fired = self->faulty.fired;
            faulty_store_arm(&self->faulty, FAULT_NONE, 0);
            LAKE_OK(cenote_table_compact(self->table, &full, NULL, &self->err));
            const char *rows = lake_read(self, self->table, NULL);
            bool landed = status == CENOTE_OK || (status == CENOTE_OUTCOME_UNKNOWN && strstr(rows, "1,c"));
            assert_string_equal(rows, landed ? "1,c;2,c;3,c;4,b" : "1,a;2,b;3,b;4,b");
            if (!landed) LAKE_OK(commit(self, message));
            assert_string_equal(lake_read(self, self->table, NULL), "1,c;2,c;3,c;4,b");
            cenote_table_close(CN_MOVE(self->table));
            LAKE_OK(cenote_catalog_drop_table(self->catalog, "shop", "orders", 0, &self->err));
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAKE_TEST(a_restarted_stream_writes_each_row_once),
        LAKE_TEST(messages_win_in_the_order_of_their_commits),
        LAKE_TEST(committed_messages_are_known_after_their_files_are_compacted),
        LAKE_TEST(shards_of_a_compaction_make_one_snapshot_or_lose_to_another),
        LAKE_TEST(a_compaction_that_loses_is_redone_for_the_buckets_that_need_it),
        LAKE_TEST(a_fault_at_any_write_leaves_the_old_rows_or_the_new),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
