/* Commits whose snapshot or files would land where no reader looks. */
#include "support/sample_table.h"

static void move_level(const char *name, int32_t from, int32_t to) {
    cn_message message = {.partition = cn_row_empty(), .total_buckets = 1};
    message.compact_before = sample_file(name);
    message.compact_after = sample_file(name);
    message.compact_before.items[0].level = from;
    message.compact_after.items[0].level = to;
    assert_int_equal(sample_commit((cn_commit_spec){0}, &message), CENOTE_OK);
}

static void a_file_can_return_to_a_level_that_it_has_left(void **state) {
    (void)state;
    sample_table_create("id INT", "primary-key=id;bucket=1");
    sample_append("", 0, "a");
    move_level("a", 0, 5);
    move_level("a", 5, 0);
    assert_string_equal(sample_live_files(), "a ");
    move_level("a", 0, 5);
    assert_string_equal(sample_live_files(), "a ");
}

static const char *rival_acts_before;
static int expired_count;

/* Two commits, and an expiry of the first snapshots. */
static void overtake(void *unused, store_call call) {
    (void)unused;
    if (!rival_acts_before || strcmp(call.operation, rival_acts_before) != 0 || !strstr(call.path, "/snapshot")) return;
    if (faulty_store_count(&table.faulty, "create", NULL) == 0 && strcmp(call.operation, "create") != 0) return;
    rival_acts_before = NULL;
    sample_append("", 0, "b");
    sample_append("", 0, "c");
    sample_put("snapshot/snapshot-1", NULL);
    if (expired_count > 1) sample_put("snapshot/snapshot-2", NULL);
}

static cenote_status commit_overtaken(bool has_parent, const char *operation, int expired) {
    sample_table_create("id INT", "");
    if (has_parent) sample_append("", 0, "a");
    cn_message message = sample_message("", 0, "late");
    rival_acts_before = operation;
    expired_count = expired;
    table.faulty.before = overtake;
    cenote_status status = sample_commit((cn_commit_spec){0}, &message);
    assert_null(rival_acts_before);
    return status;
}

static void a_commit_at_an_expired_id_is_not_acknowledged(void **state) {
    (void)state;
    assert_int_equal(commit_overtaken(true, "create", 2), CENOTE_OUTCOME_UNKNOWN);
    assert_string_equal(sample_live_files(), "a b c ");
    assert_int_equal(commit_overtaken(false, "create", 1), CENOTE_OUTCOME_UNKNOWN);
    assert_string_equal(sample_live_files(), "b c ");
}

static void an_empty_commit_at_an_expired_id_is_not_acknowledged(void **state) {
    (void)state;
    sample_table_create("id INT", "snapshot.ignore-empty-commit=false");
    sample_append("", 0, "a");
    rival_acts_before = "create";
    expired_count = 2;
    table.faulty.before = overtake;
    assert_int_equal(sample_commit((cn_commit_spec){0}, NULL), CENOTE_OUTCOME_UNKNOWN);
}

static void a_commit_whose_parent_expires_at_once_stands(void **state) {
    (void)state;
    assert_int_equal(commit_overtaken(true, "stat", 1), CENOTE_OK);
    assert_string_equal(sample_live_files(), "a late b c ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TABLE_TEST(a_file_can_return_to_a_level_that_it_has_left),
        TABLE_TEST(a_commit_at_an_expired_id_is_not_acknowledged),
        TABLE_TEST(an_empty_commit_at_an_expired_id_is_not_acknowledged),
        TABLE_TEST(a_commit_whose_parent_expires_at_once_stands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
