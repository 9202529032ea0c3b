/* Expiry and vacuum through the public API, with a clock that the test moves and a store that it spoils. */
#include "support/forks.h"

#define MINUTE_MS ((int64_t)60 * 1000)
#define HOUR_MS (60 * MINUTE_MS)

static int64_t now_ms;
static int64_t tell_time(void *unused) {
    (void)unused;
    return now_ms;
}

static lake *start(void **state) {
    lake *self = *state;
    now_ms = 500000 * HOUR_MS;
    self->context->options.now_ms = tell_time;
    forks_start(self);
    return self;
}

static void set(lake *self, const char *key, const char *value) {
    cenote_schema_change change = {sizeof change, CENOTE_SET_OPTION, key, value};
    cenote_table *reopened;
    LAKE_OK(cenote_table_alter(self->table, &change, 1, 0, &self->err));
    LAKE_OK(cenote_table_reopen(self->table, NULL, NULL, &reopened, &self->err));
    cenote_table_close(self->table);
    self->table = reopened;
}

static void overwrite(lake *self, const char *rows) {
    cenote_write_options options = {sizeof options, .mode = CENOTE_OVERWRITE};
    LAKE_OK(cenote_table_write(self->table, lake_rows(self, LAKE_COLUMNS, rows), &options, NULL, &self->err));
}

static const char *expire(lake *self, uint64_t keep, int64_t older_than_ms) {
    cenote_expire_options options = {sizeof options, keep, .older_than_ms = older_than_ms};
    struct ArrowArrayStream removed;
    LAKE_OK(cenote_table_expire(self->table, &options, NULL, &removed, &self->err));
    return lake_text(self, &removed);
}

static const cenote_vacuum_options any_age = {sizeof any_age, CENOTE_ANY_AGE, .allow_recent = 1};
static const cenote_expire_options keep_one = {sizeof keep_one, .keep = 1};

static uint64_t vacuum(lake *self, const cenote_vacuum_options *options) {
    cenote_upkeep_result result = CENOTE_UPKEEP_RESULT_INIT;
    LAKE_OK(cenote_table_vacuum(self->table, options, &result, NULL, &self->err));
    return result.files;
}

static uint64_t count_errors(lake *self) {
    cenote_verify_options options = {sizeof options, .deep = 1};
    cenote_verify_result result = CENOTE_VERIFY_RESULT_INIT;
    LAKE_OK(cenote_table_verify(self->table, &options, &result, NULL, &self->err));
    return result.errors;
}

static void a_snapshot_ages_from_the_commit_after_it(void **state) {
    lake *self = start(state);
    forks_write(self, NULL, "1 2");
    now_ms += 10 * HOUR_MS;
    forks_write(self, NULL, "3");
    now_ms += HOUR_MS - 1;
    assert_string_equal(expire(self, 0, HOUR_MS), "snapshot,1");
    now_ms += 1;
    assert_string_equal(expire(self, 2, HOUR_MS), "");
    assert_string_equal(expire(self, 0, HOUR_MS), "snapshot,2");
    assert_string_equal(expire(self, 0, CENOTE_ANY_AGE), "");
    assert_string_equal(forks_get(self, "snapshot/EARLIEST"), "3");
}

static void commits_keep_ten_snapshots_or_an_hour(void **state) {
    lake *self = start(state);
    forks_write(self, NULL, "1 2 3 4 5 6 7 8 9 10 11 12");
    assert_int_equal(lake_count_files(self, "/snapshot-"), 12);
    now_ms += HOUR_MS;
    forks_write(self, NULL, "13");
    assert_int_equal(lake_count_files(self, "/snapshot-"), 10);
    assert_string_equal(forks_get(self, "snapshot/EARLIEST"), "4");
    assert_int_equal(vacuum(self, &any_age), 0);
}

static void commits_follow_the_maximum_and_the_limit(void **state) {
    lake *self = start(state);
    set(self, "write-only", "true");
    set(self, "snapshot.num-retained.min", "1");
    set(self, "snapshot.num-retained.max", "2");
    set(self, "snapshot.expire.limit", "3");
    forks_write(self, NULL, "1 2 3 4 5 6");
    assert_int_equal(lake_count_files(self, "/snapshot-"), 6);
    set(self, "write-only", "false");
    forks_write(self, NULL, "7");
    assert_string_equal(forks_get(self, "snapshot/EARLIEST"), "4");
    forks_write(self, NULL, "8");
    assert_string_equal(forks_list(self, "snapshot"), "EARLIEST LATEST snapshot-7 snapshot-8");
}

static void an_old_handle_keeps_what_the_latest_options_keep(void **state) {
    lake *self = start(state);
    set(self, "snapshot.num-retained.min", "1");
    set(self, "snapshot.num-retained.max", "1");
    cenote_schema_change change = {sizeof change, CENOTE_SET_OPTION, "snapshot.num-retained.max", "3"};
    LAKE_OK(cenote_table_alter(self->table, &change, 1, 0, &self->err));
    for (int i = 0; i < 4; i++) lake_write(self, "1,x");
    assert_int_equal(lake_count_files(self, "/snapshot-"), 3);
}

static void a_long_history_expires_in_batches(void **state) {
    lake *self = start(state);
    size_t expiries = 0;
    set(self, "manifest.merge-min-count", "4");
    for (int i = 0; i < 160; i++, now_ms += MINUTE_MS / 2) {
        faulty_store_arm(&self->faulty, FAULT_NONE, 0);
        overwrite(self, "1,x");
        expiries += faulty_store_count(&self->faulty, "put", "EARLIEST");
    }
    assert_in_range(lake_count_files(self, "/snapshot-"), 121, 124);
    assert_in_range(expiries, 1, 14);
}

static void a_commit_stands_if_expiry_after_it_fails(void **state) {
    lake *self = start(state);
    set(self, "snapshot.num-retained.min", "1");
    set(self, "snapshot.num-retained.max", "1");
    lake_write(self, "1,x");
    forks_put(self, "tag/tag-torn", "{");
    assert_int_equal(lake_write(self, "2,x"), 2);
    assert_int_equal(lake_count_files(self, "/snapshot-"), 2);
}

static void a_tag_expires_with_the_files_that_only_it_kept(void **state) {
    lake *self = start(state);
    cenote_tag_options hour = {sizeof hour, .retained_ms = HOUR_MS};
    lake_write(self, "1,x");
    LAKE_OK(cenote_table_create_tag(self->table, "brief", &hour, 0, &self->err));
    overwrite(self, "2,x");
    forks_tag(self, NULL, "lasting", 2);
    now_ms += HOUR_MS;
    assert_string_equal(expire(self, 1, 0), "snapshot,1");
    assert_string_equal(forks_read(self, NULL, "brief"), "1");
    now_ms += 1;
    set(self, "tag.time-expire-enabled", "false");
    assert_string_equal(expire(self, 1, 0), "");
    set(self, "tag.time-expire-enabled", "true");
    lake_write(self, "3,x");
    assert_string_equal(forks_list(self, "tag"), "tag-lasting");
    assert_int_equal(lake_count_files(self, "/data-"), 2);
}

static void a_consumer_holds_snapshots_until_it_expires(void **state) {
    lake *self = start(state);
    forks_write(self, NULL, "1 2 3 4");
    LAKE_OK(cenote_table_set_consumer(self->table, "slow", 2, &self->err));
    now_ms += 2 * HOUR_MS;
    LAKE_OK(cenote_table_set_consumer(self->table, "quick", 3, &self->err));
    assert_string_equal(expire(self, 1, 0), "snapshot,1");
    set(self, "consumer.expiration-time", "1 h");
    assert_string_equal(expire(self, 1, 0), "consumer,slow;snapshot,2");
}

static void changelogs_can_outlive_their_snapshots(void **state) {
    lake *self = start(state);
    set(self, "snapshot.num-retained.min", "1");
    set(self, "snapshot.num-retained.max", "1");
    set(self, "changelog.num-retained.max", "3");
    for (int i = 0; i < 5; i++) overwrite(self, "1,x");
    assert_string_equal(forks_list(self, "changelog"), "EARLIEST LATEST changelog-3 changelog-4");
    assert_string_equal(forks_get(self, "changelog/EARLIEST"), "3");
    assert_string_equal(forks_get(self, "changelog/LATEST"), "4");
    assert_int_equal(lake_count_files(self, "/data-"), 3);
    assert_int_equal(vacuum(self, &any_age), 0);
}

static void vacuum_spares_young_files(void **state) {
    lake *self = start(state);
    cenote_vacuum_options hour = {sizeof hour, .older_than_ms = HOUR_MS};
    lake_write(self, "1,x");
    forks_put(self, "bucket-0/data-orphan.parquet", "x");
    now_ms += 24 * HOUR_MS - 1;
    assert_int_equal(vacuum(self, NULL), 0);
    LAKE_FAILS(cenote_table_vacuum(self->table, &hour, NULL, NULL, &self->err), CENOTE_INVALID, "allow_recent");
    now_ms += 1;
    assert_int_equal(vacuum(self, NULL), 1);
    assert_string_equal(forks_read(self, NULL, NULL), "1");
}

/* Main reads 4, its tag 2, and the branch 1 and 5. */
static void make_forked_history(lake *self) {
    lake_write(self, "1,x");
    forks_tag(self, NULL, "fork", 1);
    forks_branch(self, "b", "fork");
    forks_write(self, "b", "5");
    LAKE_OK(cenote_table_drop_tag(self->table, "fork", 0, &self->err));
    overwrite(self, "2,x");
    forks_tag(self, NULL, "kept", 2);
    overwrite(self, "3,x");
    overwrite(self, "4,x");
}

static void expect_forked_rows(lake *self) {
    assert_int_equal(count_errors(self), 0);
    assert_string_equal(forks_read(self, NULL, NULL), "4");
    assert_string_equal(forks_read(self, NULL, "kept"), "2");
    assert_string_equal(forks_read(self, "b", NULL), "1;5");
}

static void a_fault_at_any_call_leaves_only_orphans(void **state) {
    lake *self = start(state);
    make_forked_history(self);
    forks_image before = forks_save(self);
    expire(self, 1, 0);
    assert_int_equal(lake_count_files(self, "/data-"), 4);
    assert_int_equal(vacuum(self, &any_age), 0);
    forks_image after = forks_save(self);
    static const store_fault faults[] = {FAULT_ERROR, FAULT_CRASH_AFTER};
    for (size_t i = 0; i < CN_COUNT(faults); i++)
        for (size_t call = 1, fired = 1; fired; call++) {
            forks_load(self, before);
            faulty_store_arm(&self->faulty, faults[i], call);
            cenote_status status = cenote_table_expire(self->table, &keep_one, NULL, NULL, &self->err);
            fired = self->faulty.fired;
            assert_int_equal(status, fired ? CENOTE_IO : CENOTE_OK);
            faulty_store_arm(&self->faulty, FAULT_NONE, 0);
            expect_forked_rows(self);
            expire(self, 1, 0);
            vacuum(self, &any_age);
            forks_expect(self, after, "manifest/");
            forks_expect(self, after, "bucket-0/");
        }
}

static void nothing_is_deleted_while_a_root_cannot_be_read(void **state) {
    lake *self = start(state);
    make_forked_history(self);
    forks_put(self, "bucket-0/data-orphan.parquet", "x");
    forks_image whole = forks_save(self);
    expire(self, 1, 0);
    cn_listing needed = forks_save(self).files;
    size_t damaged = 0;
    for (const cn_entry *file = needed.items; file != needed.items + needed.count; file++) {
        bool is_manifest = cn_starts_with(file->name, "manifest/");
        if (!is_manifest && !strstr(file->name, "/snapshot-") && !strstr(file->name, "/tag-")) continue;
        for (int missing = 0; missing <= is_manifest; missing++, damaged++) {
            forks_load(self, whole);
            forks_put(self, file->name, missing ? NULL : "{\"id\"");
            forks_image before = forks_save(self);
            LAKE_FAILS(cenote_table_expire(self->table, &keep_one, NULL, NULL, &self->err), CENOTE_CORRUPT, "deleted");
            assert_int_equal(cenote_table_vacuum(self->table, &any_age, NULL, NULL, &self->err), CENOTE_CORRUPT);
            forks_expect(self, before, "");
            assert_int_not_equal(count_errors(self), 0);
        }
    }
    assert_true(damaged > 20);
}

static struct {
    lake *self;
    const char *operation, *path_part;
    const char *paths[2], *texts[2];
} rival;

/* Another implementation, which takes no lock, writes its files just before one of our calls. */
static void let_rival_in(void *unused, store_call call) {
    (void)unused;
    if (strcmp(call.operation, rival.operation) != 0 || !strstr(call.path, rival.path_part)) return;
    for (size_t i = 0; i < CN_COUNT(rival.paths) && rival.paths[i]; i++)
        forks_put(rival.self, CN_MOVE(rival.paths[i]), rival.texts[i]);
}

static void meet_rival(lake *self, const char *operation, const char *path_part) {
    rival.self = self;
    rival.operation = operation;
    rival.path_part = path_part;
    self->faulty.before = let_rival_in;
}

static lake *start_race(void **state) {
    lake *self = start(state);
    lake_write(self, "1,x");
    overwrite(self, "2,x");
    rival.texts[0] = forks_get(self, "snapshot/snapshot-1");
    rival.texts[1] = forks_get(self, "schema/schema-0");
    return self;
}

static void a_tag_made_while_expiry_runs_keeps_its_files(void **state) {
    lake *self = start_race(state);
    rival.paths[0] = "tag/tag-late";
    meet_rival(self, "remove", "snapshot-1");
    assert_string_equal(expire(self, 1, 0), "snapshot,1");
    assert_string_equal(forks_read(self, NULL, "late"), "1");
}

static void a_branch_made_while_expiry_runs_keeps_its_files(void **state) {
    lake *self = start_race(state);
    rival.paths[0] = "branch/branch-late/snapshot/snapshot-1";
    rival.paths[1] = "branch/branch-late/schema/schema-0";
    meet_rival(self, "remove", "snapshot-1");
    assert_string_equal(expire(self, 1, 0), "snapshot,1");
    assert_string_equal(forks_read(self, "late", NULL), "1");
}

static void a_consumer_set_while_expiry_plans_keeps_its_snapshots(void **state) {
    lake *self = start_race(state);
    rival.paths[0] = "consumer/consumer-late";
    rival.texts[0] = "{\"nextSnapshot\": 1}";
    meet_rival(self, "list", "/branch");
    assert_string_equal(expire(self, 1, 0), "");
}

static void a_rollback_while_expiry_plans_keeps_its_target(void **state) {
    lake *self = start_race(state);
    rival.paths[0] = "snapshot/snapshot-2";
    rival.texts[0] = NULL;
    meet_rival(self, "list", "/branch");
    assert_string_equal(expire(self, 1, 0), "");
    assert_string_equal(forks_read(self, NULL, NULL), "1");
}

static void a_rivals_equal_tag_is_not_taken_back(void **state) {
    lake *self = start_race(state);
    cenote_tag_options first = {sizeof first, .snapshot_id = 1};
    rival.paths[0] = "tag/tag-daily";
    rival.paths[1] = "snapshot/snapshot-1";
    rival.texts[1] = NULL;
    meet_rival(self, "create", "tag-daily");
    LAKE_FAILS(cenote_table_create_tag(self->table, "daily", &first, 0, &self->err), CENOTE_EXISTS, "daily");
    assert_string_equal(forks_read(self, NULL, "daily"), "1");
}

static void a_fast_forward_takes_back_what_its_source_has_just_expired(void **state) {
    lake *self = start(state);
    lake_write(self, "1,x");
    forks_tag(self, NULL, "fork", 1);
    forks_branch(self, "b", "fork");
    forks_write(self, "b", "2 3");
    rival.paths[0] = "branch/branch-b/snapshot/snapshot-1";
    rival.paths[1] = "branch/branch-b/snapshot/snapshot-2";
    rival.texts[0] = rival.texts[1] = NULL;
    meet_rival(self, "create", "snapshot-2");
    LAKE_FAILS(cenote_table_fast_forward(self->table, "b", NULL, NULL, NULL, &self->err), CENOTE_NOT_FOUND, "again");
    assert_string_equal(forks_list(self, "snapshot"), "LATEST snapshot-1");
}

static void a_fast_forward_does_not_take_an_expiry_for_damage(void **state) {
    lake *self = start(state);
    forks_write(self, NULL, "1");
    forks_tag(self, NULL, "fork", 1);
    forks_branch(self, "b", "fork");
    forks_write(self, "b", "2 3");
    LAKE_OK(cenote_table_fast_forward(self->table, "b", NULL, NULL, NULL, &self->err));
    rival.paths[0] = "snapshot/snapshot-1";
    rival.texts[0] = NULL;
    meet_rival(self, "read_all", "orders/snapshot/snapshot-1");
    LAKE_FAILS(cenote_table_fast_forward(self->table, "b", NULL, NULL, NULL, &self->err), CENOTE_CONFLICT, "changed");
}

static void roll_back_once(void *argument, store_call call) {
    lake *self = argument;
    cenote_rollback_options options = {sizeof options, .snapshot_id = 1};
    if (strcmp(call.operation, "put") != 0 || !strstr(call.path, "/manifest/")) return;
    self->faulty.before = NULL;
    LAKE_OK(cenote_table_rollback(self->table, &options, NULL, NULL, &self->err));
}

static void a_restore_fails_if_a_rollback_takes_its_files(void **state) {
    lake *self = start(state);
    cenote_error err;
    forks_write(self, NULL, "1 2");
    overwrite(self, "3,x");
    struct cn_pool *pool = CN_MOVE(self->context->pool);
    self->faulty.before = roll_back_once;
    self->faulty.argument = self;
    cenote_status status = cenote_table_restore(self->table, 2, NULL, NULL, NULL, &err);
    self->context->pool = pool;
    assert_int_equal(status, CENOTE_NOT_FOUND);
    assert_string_equal(forks_read(self, NULL, NULL), "1");
}

static void bad_arguments_are_refused_before_any_change(void **state) {
    lake *self = start(state);
    cenote_expire_options kinds = {sizeof kinds, 1, .only = 64}, age = {sizeof age, 1, .older_than_ms = -2};
    cenote_upkeep_result unsized = {0};
    forks_write(self, NULL, "1 2");
    LAKE_FAILS(cenote_table_expire(self->table, &kinds, NULL, NULL, &self->err), CENOTE_INVALID, "");
    LAKE_FAILS(cenote_table_expire(self->table, &age, NULL, NULL, &self->err), CENOTE_INVALID, "negative");
    LAKE_FAILS(cenote_table_expire(self->table, &keep_one, &unsized, NULL, &self->err), CENOTE_INVALID, "");
    LAKE_FAILS(cenote_table_verify(NULL, NULL, NULL, NULL, &self->err), CENOTE_INVALID, "NULL");
    assert_int_equal(lake_count_files(self, "/snapshot-"), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAKE_TEST(a_snapshot_ages_from_the_commit_after_it),
        LAKE_TEST(commits_keep_ten_snapshots_or_an_hour),
        LAKE_TEST(commits_follow_the_maximum_and_the_limit),
        LAKE_TEST(an_old_handle_keeps_what_the_latest_options_keep),
        LAKE_TEST(a_long_history_expires_in_batches),
        LAKE_TEST(a_commit_stands_if_expiry_after_it_fails),
        LAKE_TEST(a_tag_expires_with_the_files_that_only_it_kept),
        LAKE_TEST(a_consumer_holds_snapshots_until_it_expires),
        LAKE_TEST(changelogs_can_outlive_their_snapshots),
        LAKE_TEST(vacuum_spares_young_files),
        LAKE_TEST(a_fault_at_any_call_leaves_only_orphans),
        LAKE_TEST(nothing_is_deleted_while_a_root_cannot_be_read),
        LAKE_TEST(a_tag_made_while_expiry_runs_keeps_its_files),
        LAKE_TEST(a_branch_made_while_expiry_runs_keeps_its_files),
        LAKE_TEST(a_consumer_set_while_expiry_plans_keeps_its_snapshots),
        LAKE_TEST(a_rollback_while_expiry_plans_keeps_its_target),
        LAKE_TEST(a_rivals_equal_tag_is_not_taken_back),
        LAKE_TEST(a_fast_forward_takes_back_what_its_source_has_just_expired),
        LAKE_TEST(a_fast_forward_does_not_take_an_expiry_for_damage),
        LAKE_TEST(a_restore_fails_if_a_rollback_takes_its_files),
        LAKE_TEST(bad_arguments_are_refused_before_any_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
