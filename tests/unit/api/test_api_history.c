/* What only a caller of cenote/history.h can get wrong, and the races that need a hand on the store. */
#include "api/table.h"
#include "support/forks.h"

static void bad_arguments_are_refused_before_any_change(void **state) {
    lake *self = *state;
    cenote_error *err = &self->err;
    CN_AUTO(cn_api_table_ref) system = NULL;
    forks_start(self);
    forks_write(self, NULL, "1 2");
    forks_branch(self, "b", NULL);
    forks_write(self, "b", "3");
    cenote_table *table = self->table;
    LAKE_OK(cenote_table_open_system(table, "tags", &system, err));
    faulty_store_arm(&self->faulty, FAULT_NONE, 0);

    for (uint64_t action = 0; action <= CENOTE_MOVE_COLUMN + 1; action++) {
        cenote_schema_change change = {sizeof change, action, NULL, NULL};
        if (action != CENOTE_SET_COMMENT)
            LAKE_FAILS(cenote_table_alter(table, &change, 1, 0, err), CENOTE_INVALID, "schema");
    }
    LAKE_FAILS(cenote_table_alter(table, &(cenote_schema_change){0}, 1, 0, err), CENOTE_INVALID, "_INIT");
    LAKE_FAILS(cenote_table_alter(table, NULL, 1, 0, err), CENOTE_INVALID, "NULL");
    LAKE_FAILS(cenote_table_create_tag(system, "t", NULL, 0, err), CENOTE_INVALID, "system table");
    LAKE_FAILS(cenote_table_create_tag(table, "t", NULL, CENOTE_DRY_RUN, err), CENOTE_INVALID, "flags");
    LAKE_FAILS(cenote_table_create_tag(table, "t", &(cenote_tag_options){sizeof(cenote_tag_options), -1, 0}, 0, err),
               CENOTE_INVALID, "negative");
    LAKE_FAILS(
        cenote_table_create_branch(table, "c", &(cenote_branch_options){sizeof(cenote_branch_options), "t", 1}, 0, err),
        CENOTE_INVALID, "not at both");
    LAKE_FAILS(cenote_table_fast_forward(table, "b", NULL, &(cenote_fast_forward_result){0}, NULL, err), CENOTE_INVALID,
               "_INIT");
    cenote_rollback_options rollback = CENOTE_ROLLBACK_OPTIONS_INIT;
    LAKE_FAILS(cenote_table_rollback(table, &rollback, NULL, NULL, err), CENOTE_INVALID, "either");
    rollback.snapshot_id = 1;
    LAKE_FAILS(cenote_table_rollback(table, &rollback, &(cenote_rollback_result){0}, NULL, err), CENOTE_INVALID,
               "_INIT");
    LAKE_FAILS(cenote_table_restore(table, 1, "t", NULL, NULL, err), CENOTE_INVALID, "either");
    LAKE_FAILS(cenote_table_restore(table, INT64_MAX, NULL, NULL, NULL, err), CENOTE_NOT_FOUND, "no snapshot");
    LAKE_FAILS(cenote_table_set_consumer(table, "c", INT64_MIN, err), CENOTE_INVALID, "snapshot id");
    assert_string_equal(forks_changes(self), "");
}

static void alter_first(void *argument, store_call call) {
    lake *self = argument;
    if (strcmp(call.operation, "create") != 0) return;
    self->faulty.before = NULL;
    forks_add_column(self, NULL, "rival");
}

static void the_loser_of_a_race_alters_the_winners_schema(void **state) {
    lake *self = *state;
    CN_AUTO(cn_api_table_ref) fresh = NULL;
    forks_start(self);
    self->faulty.before = alter_first;
    self->faulty.argument = self;
    forks_add_column(self, NULL, "ours");
    LAKE_OK(cenote_table_reopen(self->table, NULL, NULL, &fresh, &self->err));
    assert_string_equal(fresh->info.columns, "`id` BIGINT, `name` STRING, `rival` INT, `ours` INT");
    assert_int_equal(fresh->table->schema.highest_field_id, 3);
}

static void remove_sources(void *argument, store_call call) {
    lake *self = argument;
    if (strcmp(call.operation, "create") != 0) return;
    forks_put(self, "snapshot/snapshot-1", NULL);
    forks_put(self, "tag/tag-two", NULL);
}

static void no_tag_or_branch_stays_if_its_source_went_meanwhile(void **state) {
    lake *self = *state;
    cenote_tag_options first = {sizeof first, 1, 0};
    cenote_branch_options from_tag = {sizeof from_tag, "two", false};
    forks_start(self);
    forks_write(self, NULL, "1 2");
    forks_tag(self, NULL, "two", 2);
    forks_image start = forks_save(self);
    self->faulty.before = remove_sources;
    self->faulty.argument = self;
    LAKE_FAILS(cenote_table_create_tag(self->table, "one", &first, 0, &self->err), CENOTE_CONFLICT, "removed");
    assert_string_equal(forks_list(self, "tag"), "");
    forks_load(self, start);
    LAKE_FAILS(cenote_table_create_branch(self->table, "b", &from_tag, 0, &self->err), CENOTE_NOT_FOUND, "dropped");
    assert_string_equal(forks_list(self, "branch"), "");
}

static void a_restore_that_meets_a_fault_is_whole_or_absent(void **state) {
    lake *self = *state;
    forks_start(self);
    forks_write(self, NULL, "1 2");
    LAKE_OK(cenote_table_restore(self->table, 1, NULL, NULL, NULL, &self->err));
    forks_image start = forks_save(self);
    for (store_fault fault = FAULT_ERROR; fault <= FAULT_CRASH_AFTER; fault++)
        for (size_t call = 1;; call++) {
            forks_load(self, start);
            faulty_store_arm(&self->faulty, fault, call);
            cenote_status status = cenote_table_restore(self->table, 2, NULL, NULL, NULL, NULL);
            if (!self->faulty.fired) break;
            faulty_store_arm(&self->faulty, FAULT_NONE, 0);
            bool landed = forks_get(self, "snapshot/snapshot-4") != NULL;
            assert_true(status == CENOTE_OUTCOME_UNKNOWN || landed == (status == CENOTE_OK));
            assert_string_equal(forks_read(self, NULL, NULL), landed ? "1;2" : "1");
            assert_true(!landed || cn_starts_with(forks_list(self, "tag"), "tag-cenote-restore-2-"));
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LAKE_TEST(bad_arguments_are_refused_before_any_change),
        LAKE_TEST(the_loser_of_a_race_alters_the_winners_schema),
        LAKE_TEST(no_tag_or_branch_stays_if_its_source_went_meanwhile),
        LAKE_TEST(a_restore_that_meets_a_fault_is_whole_or_absent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
