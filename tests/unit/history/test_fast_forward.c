/* What a fast-forward of main to the branch "b" does, in each state of the two. The numbers name the scenarios of its
 * design; test_history_faults.c has 3, 4 and 17, and the command's tests have 22. */
#include "api/table.h"
#include "support/forks.h"

#define BRANCH "branch/branch-b/"

static cenote_fast_forward_result result;

static cenote_status forward_to(lake *self, const char *branch, bool keep_commits, store_fault fault, size_t at_call) {
    cenote_fast_forward_options options = {sizeof options, keep_commits, false};
    result = (cenote_fast_forward_result)CENOTE_FAST_FORWARD_RESULT_INIT;
    faulty_store_arm(&self->faulty, fault, at_call);
    return cenote_table_fast_forward(self->table, branch, &options, &result, NULL, &self->err);
}

static void fail_at(lake *self, const char *operation, const char *path_part, size_t at_call) {
    self->faulty.operation = operation;
    self->faulty.path_part = path_part;
    LAKE_FAILS(forward_to(self, "b", false, FAULT_ERROR, at_call), CENOTE_IO, "run it again");
}

static void expect_same_files(lake *self, const char *kind, int64_t first_id) {
    for (int64_t id = first_id; id < 20; id++) {
        const char *path = cn_arena_printf(&self->arena, BRANCH "%s/%s-%" PRId64, kind, kind, id);
        const char *theirs = forks_get(self, path), *ours = forks_get(self, path + strlen(BRANCH));
        assert_string_equal(ours ? ours : "none", theirs ? theirs : "none");
    }
}

/* Fast-forwards, and returns what that changed. */
static const char *forward_as(lake *self, bool needs_permission, cenote_forward_method method, uint64_t discarded) {
    forks_image before = forks_save(self);
    if (needs_permission) {
        LAKE_FAILS(forward_to(self, "b", true, FAULT_NONE, 0), CENOTE_CONFLICT, "--discard");
        assert_string_equal(forks_changes(self), "");
    }
    LAKE_OK(forward_to(self, "b", !needs_permission, FAULT_NONE, 0));
    const char *changes = forks_changes(self);
    assert_int_equal(result.method, method);
    assert_int_equal(result.discarded_snapshots, discarded);
    forks_expect(self, before, "branch/");
    expect_same_files(self, "schema", 0);
    int64_t first_id = 1;
    while (!forks_get(self, cn_arena_printf(&self->arena, BRANCH "snapshot/snapshot-%" PRId64, first_id))) first_id++;
    int64_t earliest_id = 0;
    if (method == CENOTE_FORWARD_APPEND && forks_get(self, "snapshot/EARLIEST"))
        assert_true(cn_parse_int(forks_get(self, "snapshot/EARLIEST"), &earliest_id));
    expect_same_files(self, "snapshot", CN_MAX(first_id, earliest_id));
    assert_string_equal(forks_get(self, "snapshot/LATEST"),
                        cn_arena_printf(&self->arena, "%" PRId64, result.snapshot_id));
    assert_string_equal(forks_read(self, NULL, NULL), forks_read(self, "b", NULL));
    return changes;
}

/* Unless a schema goes, which this store has no lock for, only `discarded` commits need permission. */
static const char *forward(lake *self, cenote_forward_method method, uint64_t discarded) {
    return forward_as(self, discarded > 0, method, discarded);
}

/* Main has snapshots 1 and 2, and the branch forks at 2 by the tag "fork". */
static lake *forked(void **state) {
    lake *self = *state;
    forks_start(self);
    forks_write(self, NULL, "1 2");
    forks_tag(self, NULL, "fork", 2);
    forks_branch(self, "b", "fork");
    return self;
}

static void s1_a_failed_first_write_leaves_main_as_it_was(void **state) {
    lake *self = forked(state);
    forks_write(self, "b", "3 4");
    forks_image before = forks_save(self);
    fail_at(self, "create", "snapshot-", 1);
    assert_string_equal(forks_list(self, "forward"), "forward-3-4-0");
    forks_put(self, "forward/forward-3-4-0", NULL);
    forks_expect(self, before, "");
    assert_string_equal(forks_read(self, NULL, NULL), "1;2");
}

static void s2_a_rerun_writes_only_what_is_missing(void **state) {
    lake *self = forked(state);
    forks_write(self, "b", "3 4 5");
    fail_at(self, "create", "snapshot-", 2);
    assert_string_equal(forks_read(self, NULL, NULL), "1;2;3");
    assert_string_equal(
        forward(self, CENOTE_FORWARD_APPEND, 0),
        "create forward/forward-4-5-0; create snapshot/snapshot-4; create snapshot/snapshot-5; put snapshot/LATEST");
    assert_int_equal(result.copied_snapshots, 2);
}

static lake *published(void **state) {
    lake *self = forked(state);
    forks_write(self, "b", "3 4 5");
    forward(self, CENOTE_FORWARD_APPEND, 0);
    return self;
}

static void s5_a_hint_that_names_a_missing_snapshot_is_repaired(void **state) {
    lake *self = forked(state);
    forks_write(self, "b", "3 4");
    forks_put(self, "snapshot/LATEST", "4");
    forward(self, CENOTE_FORWARD_REPLACE, 0);
}

static void a_hint_that_is_absent_or_behind_needs_no_repair(void **state) {
    static const char *const hints[] = {NULL, "1", "junk"};
    for (size_t i = 0; i < CN_COUNT(hints); i++) {
        lake *self = forked(state);
        forks_write(self, "b", "3");
        forks_put(self, "snapshot/LATEST", hints[i]);
        forward(self, CENOTE_FORWARD_APPEND, 0);
    }
}

static void s6_a_gap_is_repaired(void **state) {
    static const char *const missing[] = {"snapshot/snapshot-2", "snapshot/snapshot-3", "snapshot/snapshot-4"};
    for (size_t i = 0; i < CN_COUNT(missing); i++) {
        lake *self = published(state);
        forks_put(self, missing[i], NULL);
        forward(self, CENOTE_FORWARD_REPLACE, 0);
        assert_non_null(forks_get(self, "snapshot/snapshot-1"));
    }
}

static void s7_a_truncated_snapshot_is_repaired(void **state) {
    static const char *const damaged[] = {"snapshot/snapshot-2", "snapshot/snapshot-4", "snapshot/snapshot-5"};
    for (size_t i = 0; i < 2 * CN_COUNT(damaged); i++) {
        lake *self = published(state);
        const char *path = damaged[i / 2];
        forks_put(self, path, i % 2 ? "" : cn_arena_copy(&self->arena, forks_get(self, path), 100));
        forward(self, CENOTE_FORWARD_REPLACE, 0);
        assert_non_null(forks_get(self, "snapshot/snapshot-1"));
    }
}

/* Both sides have the same schemas 0 and 1, and their own schema 2 and snapshot 3. */
static lake *diverged(void **state) {
    lake *self = *state;
    forks_start(self);
    forks_add_column(self, NULL, "shared");
    forks_write(self, NULL, "1 2");
    forks_tag(self, NULL, "fork", 2);
    forks_branch(self, "b", "fork");
    forks_add_column(self, NULL, "ours");
    forks_add_column(self, "b", "theirs");
    forks_write(self, NULL, "9");
    forks_write(self, "b", "3");
    return self;
}

static void s8_main_stays_readable_if_a_replace_fails_at_a_snapshot(void **state) {
    lake *self = diverged(state);
    fail_at(self, "create", "snapshot-", 1);
    assert_string_equal(forks_read(self, NULL, NULL), "1;2");
    forward(self, CENOTE_FORWARD_APPEND, 0);
}

static void s9_main_stays_readable_if_a_replace_fails_at_a_schema(void **state) {
    lake *self = diverged(state);
    fail_at(self, "put", "schema-", 1);
    assert_string_equal(forks_list(self, "schema"), "schema-0 schema-1 schema-2");
    assert_string_equal(forks_read(self, NULL, NULL), "1;2");
    forward_as(self, true, CENOTE_FORWARD_REPLACE, 0);
}

static void s10_schemas_then_snapshots_are_written_in_numeric_order(void **state) {
    lake *self = forked(state);
    const char *expected = "create forward/forward-3-10-0; ";
    for (int id = 1; id <= 10; id++) {
        forks_add_column(self, "b", cn_arena_printf(&self->arena, "c%d", id));
        expected = cn_arena_printf(&self->arena, "%screate schema/schema-%d; ", expected, id);
    }
    forks_write(self, "b", "3 4 5 6 7 8 9 10");
    for (int id = 3; id <= 10; id++)
        expected = cn_arena_printf(&self->arena, "%screate snapshot/snapshot-%d; ", expected, id);
    forks_tag(self, "b", "done", 10);
    assert_string_equal(forward(self, CENOTE_FORWARD_APPEND, 0),
                        cn_arena_printf(&self->arena, "%screate tag/tag-done; put snapshot/LATEST", expected));
}

static const char *read_anew(lake *self) {
    CN_AUTO(cn_api_table_ref) fresh = NULL;
    LAKE_OK(cenote_table_reopen(self->table, NULL, NULL, &fresh, &self->err));
    return cn_arena_printf(&self->arena, "%s: %s", fresh->info.columns, lake_read(self, fresh, NULL));
}

static void s11_a_column_of_the_branch_is_readable_on_main(void **state) {
    lake *self = forked(state);
    CN_AUTO(cn_api_table_ref) branch = NULL;
    forks_add_column(self, "b", "extra");
    LAKE_OK(cenote_table_reopen(self->table, "b", NULL, &branch, &self->err));
    LAKE_OK(cenote_table_write(branch, lake_rows(self, LAKE_COLUMNS ", extra INT", "3,y,7"), NULL, NULL, &self->err));
    forward(self, CENOTE_FORWARD_APPEND, 0);
    assert_string_equal(read_anew(self), "`id` BIGINT, `name` STRING, `extra` INT: 1,x,;2,x,;3,y,7");
}

static void s12_a_schema_that_differs_is_replaced(void **state) {
    lake *self = forked(state);
    forks_add_column(self, NULL, "ours");
    forks_add_column(self, "b", "theirs");
    forks_write(self, "b", "3");
    forward_as(self, true, CENOTE_FORWARD_REPLACE, 0);
    assert_string_equal(read_anew(self), "`id` BIGINT, `name` STRING, `theirs` INT: 1,x,;2,x,;3,x,");
}

static void s13_s14_a_snapshot_that_differs_is_replaced_and_a_shared_tag_is_untouched(void **state) {
    lake *self = diverged(state);
    assert_string_equal(
        forward(self, CENOTE_FORWARD_REPLACE, 1),
        "create forward/forward-3-3-0; remove snapshot/LATEST; remove snapshot/snapshot-3; put schema/schema-2; "
        "create snapshot/snapshot-3; put snapshot/LATEST");
    assert_string_equal(forks_read(self, NULL, NULL), "1;2;3");
}

static void s15_after_main_expires_the_shared_snapshots_the_next_run_appends(void **state) {
    lake *self = published(state);
    forks_expire(self, NULL, 5);
    forks_write(self, "b", "6");
    assert_string_equal(forward(self, CENOTE_FORWARD_APPEND, 0),
                        "create forward/forward-6-6-0; create snapshot/snapshot-6; put snapshot/LATEST");
    assert_string_equal(forks_list(self, "snapshot"), "EARLIEST LATEST snapshot-5 snapshot-6");
}

static void s16_earliest_moves_back_even_if_the_rerun_appends(void **state) {
    for (int fails = 0; fails < 2; fails++) {
        lake *self = forked(state);
        forks_write(self, NULL, "8 9");
        forks_expire(self, NULL, 4);
        forks_write(self, "b", "3 4");
        if (fails) fail_at(self, "create", "snapshot-4", 1);
        forward(self, fails ? CENOTE_FORWARD_APPEND : CENOTE_FORWARD_REPLACE, !fails);
        assert_string_equal(forks_get(self, "snapshot/EARLIEST"), "2");
    }
}

static void s18_snapshots_of_equal_size_are_told_apart(void **state) {
    lake *self = published(state);
    char *twin = cn_arena_text(&self->arena, forks_get(self, "snapshot/snapshot-4"));
    *strchr(strstr(twin, "\"uuid\""), '-') = '_';
    forks_put(self, "snapshot/snapshot-4", twin);
    forward(self, CENOTE_FORWARD_REPLACE, 1);
}

static void s18_main_ahead_with_an_extra_schema(void **state) {
    lake *self = published(state);
    forks_add_column(self, NULL, "ours");
    forks_write(self, NULL, "8 9");
    assert_string_equal(forward(self, CENOTE_FORWARD_REPLACE, 2),
                        "remove snapshot/LATEST; remove snapshot/snapshot-7; remove snapshot/snapshot-6; "
                        "remove schema/schema-1; put snapshot/LATEST");
}

static void s18_a_branch_that_started_empty_replaces_everything(void **state) {
    for (uint64_t commits = 0; commits <= 3; commits += 3) {
        lake *self = *state;
        forks_start(self);
        forks_write(self, NULL, commits ? "7 8 9" : "");
        forks_branch(self, "b", NULL);
        forks_write(self, "b", "1 2");
        forward(self, CENOTE_FORWARD_REPLACE, commits);
        assert_string_equal(forks_read(self, NULL, NULL), "1;2");
    }
}

static void s19_a_run_with_nothing_new_or_a_bad_branch_changes_nothing(void **state) {
    lake *self = published(state);
    assert_string_equal(forward(self, CENOTE_FORWARD_APPEND, 0), "");
    forks_branch(self, "empty", NULL);
    static const char *const invalid[] = {"", " ", "main", "MAIN", "../b", "a\nb", "empty"};
    for (size_t i = 0; i < CN_COUNT(invalid); i++) {
        LAKE_FAILS(forward_to(self, invalid[i], false, FAULT_NONE, 0), CENOTE_INVALID, "");
        assert_string_equal(forks_changes(self), "");
    }
    LAKE_FAILS(forward_to(self, "missing", false, FAULT_NONE, 0), CENOTE_NOT_FOUND, "no branch 'missing'");
    assert_string_equal(self->err.resource_type, "BRANCH");
}

static void a_damaged_branch_is_refused_before_any_change(void **state) {
    static const cenote_option damage[] = {{BRANCH "snapshot/snapshot-3", NULL}, {BRANCH "snapshot/snapshot-4", "{"},
                                           {BRANCH "schema/schema-0", NULL},     {BRANCH "schema/schema-0", "[]"},
                                           {BRANCH "tag/tag-fork", ""},          {NULL, NULL}};
    for (size_t i = 0; i < CN_COUNT(damage); i++) {
        lake *self = forked(state);
        forks_write(self, "b", "3 4");
        if (damage[i].key)
            forks_put(self, damage[i].key, damage[i].value);
        else
            LAKE_OK(cn_store_delete_tree(self->memory, FORKS_ROOT "/manifest", &self->err));
        LAKE_FAILS(forward_to(self, "b", false, FAULT_NONE, 0), CENOTE_CORRUPT, "branch");
        assert_string_equal(forks_changes(self), "");
    }
}

static void replace_before_publishing(void *argument, store_call call) {
    lake *self = argument;
    if (!strstr(call.path, "manifest-list") || strcmp(call.operation, "put") != 0) return;
    static atomic_flag busy = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&busy)) return;
    LAKE_OK(cenote_table_fast_forward(self->table, "b", NULL, NULL, NULL, &self->err));
}

/* Its id is free after the replace, so only the parent's identity can tell. */
static void s20_a_commit_that_was_prepared_before_a_replace_retries_on_the_new_history(void **state) {
    lake *self = forked(state);
    forks_write(self, NULL, "9");
    forks_write(self, "b", "3");
    self->faulty.before = replace_before_publishing;
    self->faulty.argument = self;
    assert_int_equal(lake_write(self, "4,x"), 4);
    assert_string_equal(forks_read(self, NULL, NULL), "1;2;3;4");
}

static void commit_first(void *argument, store_call call) {
    lake *self = argument;
    if (strcmp(call.operation, "create") != 0) return;
    self->faulty.before = NULL;
    lake_write(self, "9,x");
}

static void s20_a_commit_that_takes_no_lock_is_not_overwritten_by_an_append(void **state) {
    lake *self = forked(state);
    forks_write(self, "b", "3 4");
    self->faulty.before = commit_first;
    self->faulty.argument = self;
    LAKE_FAILS(forward_to(self, "b", true, FAULT_NONE, 0), CENOTE_CONFLICT, "another writer");
    assert_string_equal(forks_read(self, NULL, NULL), "1;2;9");
}

static void s21_tags_go_with_their_commits_and_the_branch_wins_a_name(void **state) {
    lake *self = diverged(state);
    forks_tag(self, NULL, "older", 1);
    forks_tag(self, NULL, "shared", 2);
    forks_tag(self, NULL, "discarded", 3);
    forks_tag(self, NULL, "clash", 1);
    forks_tag(self, NULL, "clash-on-discarded", 3);
    forks_tag(self, "b", "clash", 3);
    forks_tag(self, "b", "clash-on-discarded", 3);
    forward(self, CENOTE_FORWARD_REPLACE, 1);
    assert_string_equal(forks_list(self, "tag"), "tag-clash tag-clash-on-discarded tag-fork tag-older tag-shared");
    assert_string_equal(forks_read(self, NULL, "clash"), "1;2;3");
    assert_string_equal(forks_read(self, NULL, "clash-on-discarded"), "1;2;3");
    assert_string_equal(forks_read(self, NULL, "older"), "1");
}

static void older_snapshots_stay_only_if_they_lead_to_the_branch(void **state) {
    lake *self = forked(state);
    forks_write(self, "b", "3 4");
    forks_expire(self, "b", 3);
    forward(self, CENOTE_FORWARD_REPLACE, 0);
    assert_string_equal(forks_list(self, "snapshot"), "LATEST snapshot-1 snapshot-2 snapshot-3 snapshot-4");

    self = forked(state);
    forks_write(self, NULL, "9");
    forks_write(self, "b", "3 4");
    forks_expire(self, "b", 4);
    forward(self, CENOTE_FORWARD_REPLACE, 1);
    assert_string_equal(forks_list(self, "snapshot"), "EARLIEST LATEST snapshot-4");
    assert_string_equal(forks_get(self, "snapshot/EARLIEST"), "4");
}

static void a_tag_that_stays_keeps_its_schema_from_being_replaced(void **state) {
    lake *self = diverged(state);
    forks_tag(self, NULL, "kept", 3);
    forks_write(self, "b", "4");
    forks_expire(self, "b", 4);
    LAKE_FAILS(forward_to(self, "b", false, FAULT_NONE, 0), CENOTE_INVALID, "the tag 'kept' needs schema 2");
    assert_string_equal(forks_changes(self), "");
}

static void a_dry_run_lists_the_commits_that_would_go(void **state) {
    lake *self = diverged(state);
    cenote_fast_forward_options options = {sizeof options, false, true};
    struct ArrowArrayStream discarded;
    faulty_store_arm(&self->faulty, FAULT_NONE, 0);
    LAKE_OK(cenote_table_fast_forward(self->table, "b", &options, NULL, &discarded, &self->err));
    const char *rows = lake_text(self, &discarded);
    assert_true(cn_starts_with(rows, "3,2,") && !strchr(rows, ';'));
    assert_string_equal(forks_changes(self), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAKE_TEST(s1_a_failed_first_write_leaves_main_as_it_was),
        LAKE_TEST(s2_a_rerun_writes_only_what_is_missing),
        LAKE_TEST(s5_a_hint_that_names_a_missing_snapshot_is_repaired),
        LAKE_TEST(a_hint_that_is_absent_or_behind_needs_no_repair),
        LAKE_TEST(s6_a_gap_is_repaired),
        LAKE_TEST(s7_a_truncated_snapshot_is_repaired),
        LAKE_TEST(s8_main_stays_readable_if_a_replace_fails_at_a_snapshot),
        LAKE_TEST(s9_main_stays_readable_if_a_replace_fails_at_a_schema),
        LAKE_TEST(s10_schemas_then_snapshots_are_written_in_numeric_order),
        LAKE_TEST(s11_a_column_of_the_branch_is_readable_on_main),
        LAKE_TEST(s12_a_schema_that_differs_is_replaced),
        LAKE_TEST(s13_s14_a_snapshot_that_differs_is_replaced_and_a_shared_tag_is_untouched),
        LAKE_TEST(s15_after_main_expires_the_shared_snapshots_the_next_run_appends),
        LAKE_TEST(s16_earliest_moves_back_even_if_the_rerun_appends),
        LAKE_TEST(s18_snapshots_of_equal_size_are_told_apart),
        LAKE_TEST(s18_main_ahead_with_an_extra_schema),
        LAKE_TEST(s18_a_branch_that_started_empty_replaces_everything),
        LAKE_TEST(s19_a_run_with_nothing_new_or_a_bad_branch_changes_nothing),
        LAKE_TEST(a_damaged_branch_is_refused_before_any_change),
        LAKE_TEST(s20_a_commit_that_was_prepared_before_a_replace_retries_on_the_new_history),
        LAKE_TEST(s20_a_commit_that_takes_no_lock_is_not_overwritten_by_an_append),
        LAKE_TEST(s21_tags_go_with_their_commits_and_the_branch_wins_a_name),
        LAKE_TEST(older_snapshots_stay_only_if_they_lead_to_the_branch),
        LAKE_TEST(a_tag_that_stays_keeps_its_schema_from_being_replaced),
        LAKE_TEST(a_dry_run_lists_the_commits_that_would_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
