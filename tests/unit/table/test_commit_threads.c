/* Commits against a store that fails at each call in turn, and against rivals. */
#include "support/sample_table.h"

static cenote_status commit_ours(cn_commit_spec spec) {
    cn_message message = sample_message("", 0, "ours");
    return sample_commit(spec, &message);
}

/* Returns whether the fault fired. The table starts with no snapshot, or with two whose manifests get merged. */
static bool commit_with_fault(store_fault fault, size_t at_call, bool starts_empty, cn_overwrite overwrite,
                              size_t *outcomes) {
    sample_table_create("k INT", "primary-key=k;bucket=1;manifest.merge-min-count=2");
    if (!starts_empty) sample_append("", 0, "a");
    if (!starts_empty) sample_append("", 0, "b");
    const char *before = sample_live_files(), *after = overwrite || starts_empty ? "ours " : "a b ours ";
    cn_commit_spec spec = {.overwrite = overwrite, .user = "u", .has_identifier = true};
    faulty_store_arm(&table.faulty, fault, at_call);
    cenote_status status = commit_ours(spec);
    bool fired = table.faulty.fired, crashed = fault == FAULT_CRASH || fault == FAULT_CRASH_AFTER;
    size_t orphans = sample_orphan_count();
    outcomes[status]++;
    assert_int_equal(table.result.files_in_use, status != CENOTE_IO);
    if (status == CENOTE_OUTCOME_UNKNOWN) {
        assert_true(crashed);
        assert_int_equal(faulty_store_count(&table.faulty, "remove", NULL), 0);
    } else {
        assert_string_equal(sample_live_files(), status == CENOTE_OK ? after : before);
        if (!crashed) assert_int_equal(orphans, 0);
    }
    faulty_store_arm(&table.faulty, FAULT_NONE, 0);
    SAMPLE_OK(commit_ours(spec));
    assert_string_equal(sample_live_files(), after);
    assert_int_equal(sample_latest()->id, starts_empty ? 1 : 3);
    return fired;
}

static void every_fault_at_every_call_leaves_old_or_new(void **state) {
    (void)state;
    size_t outcomes[CENOTE_CANCELLED + 1] = {0};
    for (store_fault fault = FAULT_ERROR; fault <= FAULT_CRASH_AFTER; fault++)
        for (int scenario = 0; scenario < 3; scenario++)
            for (size_t call = 1; commit_with_fault(fault, call, scenario == 0,
                                                    scenario == 2 ? CN_OVERWRITE_ALL : CN_OVERWRITE_NONE, outcomes);)
                call++;
    assert_true(outcomes[CENOTE_OK] > 15 && outcomes[CENOTE_IO] > 100 && outcomes[CENOTE_OUTCOME_UNKNOWN] == 3);
}

/* Runs `act` before each of the first `times` calls of one kind. */
static struct rival {
    const char *operation, *path_part;
    atomic_int times;
    void (*act)(void);
} rival;

static void let_rival_in(void *argument, store_call call) {
    (void)argument;
    if (strcmp(call.operation, rival.operation) == 0 && strstr(call.path, rival.path_part) && rival.times-- > 0)
        rival.act();
}

static void start_with_rival(const char *options, const char *operation, const char *path_part, int times,
                             void (*act)(void)) {
    sample_table_create("v INT", options);
    sample_append("", 0, "a");
    rival = (struct rival){operation, path_part, times, act};
    table.faulty.before = let_rival_in;
}

static void append_next(void) {
    sample_append("", 0, cn_arena_printf(&sample.arena, "r%" PRId64, sample_latest()->id + 1));
}

static void lost_races_are_retried_within_limits(void **state) {
    (void)state;
    start_with_rival("commit.max-retry-wait=0ms", "create", "snapshot-", 25, append_next);
    SAMPLE_OK(commit_ours((cn_commit_spec){0}));
    assert_true(table.result.attempts == 26 && table.result.snapshot_id == 27);
    assert_int_equal(faulty_store_count(&table.faulty, "put", "/manifest/"), 2 + 26);
    assert_int_equal(sample_latest()->total_record_count, 270);
    assert_int_equal(sample_orphan_count(), 0);

    static const char *const limits[] = {"commit.max-retries=2", "commit.timeout=0ms"};
    for (size_t i = 0; i < CN_COUNT(limits); i++) {
        start_with_rival(limits[i], "create", "snapshot-", 25, append_next);
        assert_int_equal(commit_ours((cn_commit_spec){0}), CENOTE_CONFLICT);
        assert_int_equal(table.result.attempts, i == 0 ? 3 : 1);
        assert_true(!table.result.files_in_use && sample_orphan_count() == 0);
    }
}

static void a_retry_looks_at_the_winner(void **state) {
    (void)state;
    start_with_rival("", "create", "snapshot-", 1, append_next);
    SAMPLE_OK(commit_ours((cn_commit_spec){.overwrite = CN_OVERWRITE_ALL}));
    assert_string_equal(sample_live_files(), "ours ");
    assert_true(table.result.files_removed == 2 && sample_orphan_count() == 0);

    start_with_rival("", "create", "snapshot-", 1, append_next);
    sample_assert_refused(commit_ours((cn_commit_spec){.has_if_snapshot = true, .if_snapshot_id = 1}), "is 2, not 1");

    /* The request was lost, and the id went to someone else. */
    start_with_rival("", "create", "snapshot-", 1, append_next);
    table.faulty.operation = "create";
    faulty_store_arm(&table.faulty, FAULT_LOST_SEND, 1);
    SAMPLE_OK(commit_ours((cn_commit_spec){0}));
    assert_string_equal(sample_live_files(), "a r2 ours ");
}

static void replace_history(void) {
    sample_put("snapshot/snapshot-1", NULL);
    sample_append("", 0, "other");
}

static void expire_next_id(void) {
    const char *list = cn_arena_printf(&sample.arena, "manifest/%s", sample_latest()->base_list.name);
    append_next();
    append_next();
    sample_put("snapshot/snapshot-1", NULL);
    sample_put("snapshot/snapshot-2", NULL);
    sample_put(list, NULL);
}

static void drop_table(void) {
    sample_put("snapshot/snapshot-1", NULL);
    sample_put("schema/schema-0", NULL);
}

static void a_commit_never_lands_on_a_parent_that_is_gone(void **state) {
    (void)state;
    start_with_rival("", "put", "manifest-list", 1, replace_history);
    SAMPLE_OK(commit_ours((cn_commit_spec){0}));
    assert_string_equal(sample_live_files(), "other ours ");

    start_with_rival("", "put", "manifest-list", 1, replace_history);
    cn_commit_spec conditional = {.has_if_snapshot = true, .if_snapshot_id = 1, .if_snapshot = sample_latest()};
    sample_assert_refused(commit_ours(conditional), "snapshot 1 was replaced");
    assert_string_equal(sample_live_files(), "other ");

    start_with_rival("", "put", "manifest-list", 1, expire_next_id);
    SAMPLE_OK(commit_ours((cn_commit_spec){0}));
    assert_string_equal(sample_live_files(), "a r2 r3 ours ");

    start_with_rival("", "none", "", 0, NULL);
    cn_commit_spec stale = {.base = sample_latest()};
    expire_next_id();
    SAMPLE_OK(commit_ours(stale));
    assert_string_equal(sample_live_files(), "a r2 r3 ours ");

    start_with_rival("", "put", "manifest-list", 1, drop_table);
    sample_assert_refused(commit_ours((cn_commit_spec){0}), "was dropped");
    assert_null(sample_latest());
}

static void files_never_go_to_another_table_at_the_same_path(void **state) {
    (void)state;
    static const char *const tables[][2] = {
        {"k INT, v ARRAY<ROW<x INT>>", "primary-key=k;bucket=1;target-file-size=1mb"},
        {"k INT, w ARRAY<ROW<x INT>>", "primary-key=k;bucket=1"},
        {"k INT, v ARRAY<ROW<x INT NOT NULL>>", "primary-key=k;bucket=1"},
        {"k INT NOT NULL, v ARRAY<ROW<x INT>>", "bucket-key=k;bucket=1"},
        {"k INT, v ARRAY<ROW<x INT>>", "primary-key=k;bucket=1;bucket-function.type=mod"},
    };
    for (size_t i = 0; i < CN_COUNT(tables); i++) {
        sample_table_create(tables[i][0], tables[i][1]);
        sample_append("", 0, "a");
        SAMPLE_OK(sample_define(tables[0][0], "primary-key=k;bucket=1"));
        assert_int_equal(commit_ours((cn_commit_spec){0}), i == 0 ? CENOTE_OK : CENOTE_CONFLICT);
    }
}

static struct { bool held, expired; } lease;

static cenote_status lease_acquire(cn_commit_lock *lock, cenote_error *err) {
    (void)lock, (void)err;
    lease.held = true;
    return CENOTE_OK;
}
static cenote_status lease_confirm(cn_commit_lock *lock, cenote_error *err) {
    (void)lock;
    return lease.expired ? cn_fail(err, CENOTE_IO, "the lease ran out") : CENOTE_OK;
}
static void lease_release(cn_commit_lock *lock) {
    (void)lock;
    lease.held = false;
}
static void require_lease(void) { assert_true(lease.held); }

static void publishing_holds_the_catalog_lock(void **state) {
    (void)state;
    start_with_rival("", "create", "snapshot-", 9, require_lease);
    table.ledger->lock = &(cn_commit_lock){lease_acquire, lease_confirm, lease_release};
    table.faulty.not_exclusive = lease.expired = true;
    sample_assert_refused(commit_ours((cn_commit_spec){0}), "the lease ran out");
    assert_true(!lease.held && sample_latest()->id == 1 && sample_orphan_count() == 0);
    lease.expired = false;
    SAMPLE_OK(commit_ours((cn_commit_spec){0}));
    assert_true(!lease.held && table.result.exclusive && rival.times == 8);
}

/* This store has no lock, so the last but one is the look for the parent, which shows that the id had not expired. */
static void a_commit_makes_few_calls(void **state) {
    (void)state;
    sample_table_create("v INT", "");
    sample_append("", 0, "a");
    SAMPLE_OK(commit_ours((cn_commit_spec){0}));
    assert_int_equal(table.faulty.calls.count, 14);

    sample_table_create("k INT", "primary-key=k;bucket=1");
    sample_append("", 0, "a");
    cn_manifests manifests = sample_manifests();
    SAMPLE_OK(commit_ours((cn_commit_spec){.base = sample_latest(), .base_manifests = &manifests}));
    assert_int_equal(table.faulty.calls.count, 10);
}

enum { RACERS = 8, COMMITS_EACH = 12 };

typedef struct {
    cn_message messages[COMMITS_EACH];
    int64_t snapshot_ids[COMMITS_EACH];
    pthread_t thread;
} racer;

static void *race(void *argument) {
    racer *self = argument;
    for (size_t i = 0; i < COMMITS_EACH; i++) {
        cn_commit_spec spec = {{&self->messages[i], 1}, .fresh_files = true};
        cn_commit_result result;
        if (cn_commit(&table.direct, table.direct_ledger, &table.config, &spec, &result, NULL) == CENOTE_OK)
            self->snapshot_ids[i] = result.snapshot_id;
    }
    return NULL;
}

static void racing_threads_lose_and_repeat_nothing(void **state) {
    (void)state;
    racer racers[RACERS] = {0};
    bool taken[RACERS * COMMITS_EACH + 1] = {true};
    sample_table_create("v INT", "manifest.merge-min-count=5");
    for (size_t r = 0; r < RACERS; r++)
        for (size_t i = 0; i < COMMITS_EACH; i++)
            racers[r].messages[i] = sample_message("", 0, cn_arena_printf(&sample.arena, "<%zu.%02zu>", r, i));
    for (size_t r = 0; r < RACERS; r++) assert_int_equal(pthread_create(&racers[r].thread, NULL, race, &racers[r]), 0);
    for (size_t r = 0; r < RACERS; r++) pthread_join(racers[r].thread, NULL);
    const char *live = sample_live_files();
    assert_int_equal(strlen(live), strlen("<0.00> ") * RACERS * COMMITS_EACH);
    for (size_t r = 0; r < RACERS; r++) {
        for (size_t i = 0; i < COMMITS_EACH; i++) {
            assert_non_null(strstr(live, racers[r].messages[i].new_files.items->name));
            assert_false(taken[racers[r].snapshot_ids[i]]);
            taken[racers[r].snapshot_ids[i]] = true;
        }
    }
    assert_int_equal(sample_orphan_count(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TABLE_TEST(every_fault_at_every_call_leaves_old_or_new),
        TABLE_TEST(lost_races_are_retried_within_limits),
        TABLE_TEST(a_retry_looks_at_the_winner),
        TABLE_TEST(a_commit_never_lands_on_a_parent_that_is_gone),
        TABLE_TEST(files_never_go_to_another_table_at_the_same_path),
        TABLE_TEST(publishing_holds_the_catalog_lock),
        TABLE_TEST(a_commit_makes_few_calls),
        TABLE_TEST(racing_threads_lose_and_repeat_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
