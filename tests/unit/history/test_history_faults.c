/* Stops a fast-forward and a rollback at each of their steps, by a fault of the store or the end of a lease. */
#include "api/table.h"
#include "history/fast_forward.h"
#include "history/rollback.h"
#include "support/forks.h"

typedef struct {
    const char *name;
    void (*arrange)(lake *self); /* main has snapshots 1 and 2, and the branch "b" forks at 2 */
    int64_t rollback_to;         /* 0: fast-forward */
    const char *readable;        /* what main may read as meanwhile, between bars */
} situation;

static void extended(lake *self) {
    forks_write(self, "b", "3");
    forks_add_column(self, "b", "theirs");
    forks_write(self, "b", "4");
    forks_tag(self, "b", "new", 4);
}

static void diverged(lake *self) {
    extended(self);
    forks_write(self, NULL, "7");
    forks_add_column(self, NULL, "ours");
    forks_add_column(self, NULL, "more");
    forks_write(self, NULL, "8 9");
    forks_tag(self, NULL, "new", 5);
    forks_tag(self, NULL, "old", 3);
}

static void main_expired(lake *self) {
    diverged(self);
    forks_expire(self, NULL, 3);
}

static void main_expired_past_the_branch(lake *self) {
    forks_write(self, "b", "3");
    forks_write(self, NULL, "7 8 9");
    forks_expire(self, NULL, 5);
}

static void branch_expired(lake *self) {
    extended(self);
    forks_expire(self, "b", 3);
    forks_write(self, NULL, "7");
}

static void branch_expired_past_main(lake *self) {
    extended(self);
    forks_expire(self, "b", 4);
    forks_write(self, NULL, "7");
}

static void branch_expired_its_fork(lake *self) {
    branch_expired_past_main(self);
    forks_write(self, NULL, "8 9");
}

static void unrelated(lake *self) {
    LAKE_OK(cenote_table_drop_branch(self->table, "b", 0, &self->err));
    forks_branch(self, "b", NULL);
    forks_write(self, "b", "5 6 7");
}

static void broken(lake *self) {
    extended(self);
    forks_put(self, "snapshot/snapshot-4", forks_get(self, "branch/branch-b/snapshot/snapshot-4"));
    forks_put(self, "snapshot/LATEST", "9");
}

#define SHARED "|1;2|1;2;3|1;2;3;4|"
#define OWN "1;2;7|1;2;7;8|1;2;7;8;9|"
static const situation situations[] = {
    {"append", extended, 0, SHARED},
    {"replace", diverged, 0, SHARED OWN},
    {"main expired", main_expired, 0, SHARED OWN},
    {"main expired past the branch", main_expired_past_the_branch, 0, SHARED OWN},
    {"the branch expired", branch_expired, 0, SHARED OWN},
    {"the branch expired its fork", branch_expired_its_fork, 0, SHARED OWN},
    /* The one case here in which no snapshot of main can stay until the branch's first is in place. */
    {"the branch expired past main", branch_expired_past_main, 0, "|1;2;7|1;2;3;4|"},
    {"unrelated", unrelated, 0, "|1|1;2|5|5;6|5;6;7|"},
    {"repair", broken, 0, SHARED},
    {"rollback", diverged, 2, "|1;2|" OWN},
    {"rollback to an expired tag", main_expired, 2, "|1;2|" OWN},
};

static cenote_status run(lake *self, const situation *at, forks_lock *lock) {
    CN_AUTO(cn_arena) arena = {0};
    const cn_site *site = &self->table->table->site;
    cn_forward_result forwarded;
    cn_rollback_result rolled_back;
    cn_commit_lock *base = lock ? &lock->base : NULL;
    if (!at->rollback_to)
        return cn_history_fast_forward(site, base, &(cn_forward_request){.branch = "b"}, &arena, &forwarded,
                                       &self->err);
    return cn_history_rollback(site, base, &(cn_rollback_request){.snapshot_id = at->rollback_to}, &arena, &rolled_back,
                               &self->err);
}

static forks_image arrange(lake *self, const situation *at) {
    forks_start(self);
    forks_write(self, NULL, "1 2");
    forks_tag(self, NULL, "fork", 2);
    forks_branch(self, "b", "fork");
    at->arrange(self);
    return forks_save(self);
}

static void expect_recovery(lake *self, const situation *at, forks_image finished) {
    static const char *const folders[] = {"snapshot/", "schema/", "tag/", "branch/"};
    const char *changes = forks_changes(self);
    faulty_store_arm(&self->faulty, FAULT_NONE, 0);
    const cn_snapshot *latest = NULL;
    bool may_have_none = at->arrange == branch_expired_past_main;
    if (may_have_none) LAKE_OK(cn_snapshot_latest(&self->table->table->site, &self->arena, &latest, &self->err));
    if (may_have_none && !latest) {
        struct ArrowArrayStream rows;
        LAKE_FAILS(cenote_table_read(self->table, NULL, &rows, &self->err), CENOTE_CORRUPT, "run it again");
        /* The damaged table, below, cannot be read until its schema has come. */
    } else if (at->arrange != broken || !forks_get(self, "snapshot/snapshot-4") || forks_get(self, "schema/schema-1")) {
        const char *rows = forks_read(self, NULL, NULL);
        if (!strstr(at->readable, cn_arena_printf(&self->arena, "|%s|", rows)))
            fail_msg("%s: main reads '%s' after: %s", at->name, rows, changes);
    }
    LAKE_OK(run(self, at, NULL));
    for (size_t i = 0; i < CN_COUNT(folders); i++) forks_expect(self, finished, folders[i]);
}

static void s17_a_rerun_finishes_after_any_fault(void **state) {
    static const struct {
        const char *operation;
        store_fault fault;
    } kinds[] = {{NULL, FAULT_CRASH},           {"create", FAULT_CRASH_AFTER}, {"put", FAULT_CRASH_AFTER},
                 {"remove", FAULT_CRASH_AFTER}, {"create", FAULT_LOST_REPLY},  {"put", FAULT_LOST_REPLY},
                 {"remove", FAULT_LOST_REPLY},  {"read_all", FAULT_ERROR},     {"list", FAULT_ERROR}};
    lake *self = *state;
    for (const situation *at = situations; at < situations + CN_COUNT(situations); at++) {
        forks_image start = arrange(self, at);
        LAKE_OK(run(self, at, NULL));
        forks_image finished = forks_save(self);
        for (size_t kind = 0; kind < CN_COUNT(kinds); kind++) {
            self->faulty.operation = kinds[kind].operation;
            for (size_t call = 1;; call++) {
                forks_load(self, start);
                faulty_store_arm(&self->faulty, kinds[kind].fault, call);
                cenote_status status = run(self, at, NULL);
                if (!self->faulty.fired) break;
                if (status == CENOTE_OK) forks_expect(self, finished, "snapshot/");
                expect_recovery(self, at, finished);
            }
        }
    }
}

typedef struct {
    forks_lock lock;
    size_t changes;
    atomic_size_t unlocked_calls;
} watch;

static void note_call(void *argument, store_call call) {
    watch *self = argument;
    bool is_metadata = strstr(call.path, "/snapshot") || strstr(call.path, "/schema") || strstr(call.path, "/tag") ||
                       strstr(call.path, "/forward");
    bool is_change = !strstr("stat list read_all", call.operation);
    /* After a rollback, clean-up reads without the lock. */
    if (is_metadata && !self->lock.held && (is_change || self->lock.acquisitions == 0)) self->unlocked_calls++;
    if (is_metadata && is_change) self->changes++;
}

static void s3_s4_every_change_is_under_one_lock_and_none_follows_its_lease(void **state) {
    lake *self = *state;
    for (const situation *at = situations; at < situations + CN_COUNT(situations); at++) {
        forks_image start = arrange(self, at);
        LAKE_OK(run(self, at, NULL));
        forks_image finished = forks_save(self);
        cenote_status status = CENOTE_IO;
        for (size_t lease = 0; status != CENOTE_OK; lease++) {
            watch seen = {.lock = forks_lock_for(lease)};
            forks_load(self, start);
            faulty_store_arm(&self->faulty, FAULT_NONE, 0);
            self->faulty.before = note_call;
            self->faulty.argument = &seen;
            status = run(self, at, &seen.lock);
            self->faulty.before = NULL;
            if (status != CENOTE_OK || lease == 0) LAKE_FAILS(status, CENOTE_IO, "the lease is gone");
            assert_int_equal(seen.changes, lease);
            assert_int_equal(seen.unlocked_calls, 0);
            assert_int_equal(seen.lock.acquisitions, 1);
            assert_false(seen.lock.held);
            expect_recovery(self, at, finished);
        }
    }
}

/* A branch that was being created or dropped gives its own rows or none, and can be dropped and created again. */
static void a_half_made_branch_never_reads_other_rows(void **state) {
    lake *self = *state;
    forks_image start = arrange(self, &situations[0]);
    cenote_branch_options at_latest = {sizeof at_latest, NULL, true};
    for (size_t call = 1;; call++) {
        CN_AUTO(cn_api_table_ref) branch = NULL;
        forks_load(self, start);
        faulty_store_arm(&self->faulty, FAULT_CRASH, call);
        if (cenote_table_create_branch(self->table, "c", &at_latest, 0, NULL) == CENOTE_OK)
            (void)cenote_table_drop_branch(self->table, "c", 0, NULL);
        if (!self->faulty.fired) break;
        faulty_store_arm(&self->faulty, FAULT_NONE, 0);
        if (cenote_table_reopen(self->table, "c", NULL, &branch, NULL) == CENOTE_OK)
            assert_string_equal(forks_read(self, "c", NULL), "1;2");
        LAKE_OK(cenote_table_drop_branch(self->table, "c", CENOTE_IF_EXISTS, &self->err));
        LAKE_OK(cenote_table_create_branch(self->table, "c", &at_latest, 0, &self->err));
        assert_string_equal(forks_read(self, "c", NULL), "1;2");
        LAKE_OK(cenote_table_drop_branch(self->table, "c", 0, &self->err));
        forks_expect(self, start, "");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAKE_TEST(s17_a_rerun_finishes_after_any_fault),
        LAKE_TEST(s3_s4_every_change_is_under_one_lock_and_none_follows_its_lease),
        LAKE_TEST(a_half_made_branch_never_reads_other_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
