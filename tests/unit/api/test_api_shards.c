/* test_api_shards.c: one commit's rows, divided among several writers. */
#include "support/lake.h"

enum { SHARDS = 3 };

static cenote_write_options of_shard(uint64_t shard) {
    cenote_write_options options = CENOTE_WRITE_OPTIONS_INIT;
    options.shard = shard;
    options.shard_count = SHARDS;
    return options;
}

static const char *row_of(lake *self, int id, const char *name) {
    return cn_arena_printf(&self->arena, "%d,%s", id, name);
}

/* The id goes in narrower than the table has it. */
static uint64_t shard_of(lake *self, int id, int64_t snapshot_id) {
    cenote_write_options options = of_shard(0);
    struct ArrowArrayStream *row = lake_rows(self, "id SMALLINT, name STRING", row_of(self, id, "x")), shards;
    LAKE_OK(cenote_table_shard(self->table, row, snapshot_id, &options, &shards, &self->err));
    return (uint64_t)(lake_text(self, &shards)[0] - '0');
}

/* Commits the ids below `count`, and returns the number of files. */
static uint64_t write_in_shards(lake *self, int count, const char *name, int64_t snapshot_id) {
    const char *rows[SHARDS] = {0};
    for (int id = 0; id < count; id++) {
        const char **own = &rows[shard_of(self, id, snapshot_id)], *row = row_of(self, id, name);
        *own = *own ? cn_arena_printf(&self->arena, "%s;%s", *own, row) : row;
    }
    cenote_bytes messages[SHARDS];
    for (uint64_t shard = 0; shard < SHARDS; shard++) {
        cenote_write_options options = of_shard(shard);
        messages[shard] = lake_prepare(self, &options, rows[shard] ? rows[shard] : "");
    }
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    LAKE_OK(cenote_table_commit(self->table, messages, SHARDS, NULL, &result, &self->err));
    return result.files;
}

static void assert_all_named_new(lake *self, uint64_t count) {
    cenote_scan_options options = CENOTE_SCAN_OPTIONS_INIT;
    options.where = "name <> 'new'";
    assert_string_equal(lake_read(self, self->table, &options), "");
    uint64_t rows = 1;
    for (const char *letter = lake_read(self, self->table, NULL); *letter; letter++) rows += *letter == ';';
    assert_int_equal(rows, count);
}

static void each_fixed_bucket_has_one_writer(void **state) {
    lake *self = *state;
    lake_create_orders(self, "4");
    assert_int_equal(write_in_shards(self, 60, "old", 0), 4);
    assert_int_equal(write_in_shards(self, 60, "new", 1), 4);
    assert_all_named_new(self, 60);
}

static void a_known_key_goes_to_the_writer_of_its_dynamic_bucket(void **state) {
    lake *self = *state;
    lake_create_keyed(self, (cenote_option[]){{"dynamic-bucket.target-row-num", "4"}, {0}});
    lake_write(self, "0,a;1,a;2,a;3,a;4,a;5,a;6,a;7,a");
    assert_int_equal(write_in_shards(self, 8, "old", 1), 2);
    write_in_shards(self, 60, "new", 2);
    assert_all_named_new(self, 60);
}

static void there_are_never_more_buckets_than_the_table_allows(void **state) {
    lake *self = *state;
    lake_create_keyed(
        self, (cenote_option[]){{"dynamic-bucket.target-row-num", "4"}, {"dynamic-bucket.max-buckets", "2"}, {0}});
    assert_int_equal(write_in_shards(self, 60, "new", 0), 2);
    assert_int_equal(lake_count_files(self, "bucket-2"), 0);
    assert_all_named_new(self, 60);
}

static void a_new_key_is_refused_by_any_writer_but_its_own(void **state) {
    lake *self = *state;
    lake_create_keyed(self, NULL);
    cenote_write_options options = of_shard((shard_of(self, 1, 0) + 1) % SHARDS);
    LAKE_FAILS(cenote_table_write(self->table, lake_rows(self, LAKE_COLUMNS, "1,a"), &options, NULL, &self->err),
               CENOTE_CONFLICT, "another shard");
    options = of_shard(SHARDS);
    LAKE_FAILS(cenote_table_write(self->table, lake_rows(self, LAKE_COLUMNS, "1,a"), &options, NULL, &self->err),
               CENOTE_INVALID, "no shard 3");
    struct ArrowArrayStream shards;
    LAKE_FAILS(cenote_table_shard(self->table, lake_rows(self, LAKE_COLUMNS, "1,a"), 9, NULL, &shards, &self->err),
               CENOTE_NOT_FOUND, "9");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAKE_TEST(each_fixed_bucket_has_one_writer),
        LAKE_TEST(a_known_key_goes_to_the_writer_of_its_dynamic_bucket),
        LAKE_TEST(there_are_never_more_buckets_than_the_table_allows),
        LAKE_TEST(a_new_key_is_refused_by_any_writer_but_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
