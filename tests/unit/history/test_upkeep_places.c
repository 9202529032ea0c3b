/* Where clean-up may delete, whatever a manifest says; and the times that partition values spell. */
#include "history/upkeep/partition_time.h"
#include "history/upkeep/sweep.h"
#include "support/sample_table.h"

#include "column/value_text.h"

static bool exists(const char *path) {
    bool found;
    assert_int_equal(cn_store_exists(table.memory, path, &found, NULL), CENOTE_OK);
    return found;
}

static const char *put(const char *path) {
    assert_int_equal(cn_store_put(table.memory, path, cn_bytes_of("x"), CN_PUT_REPLACE, NULL), CENOTE_OK);
    return path;
}

static void commit_file(const char *partition, const char *name, const char *external_path, const char *extra) {
    cn_message message = sample_message(partition, 0, name);
    message.new_files.items[0].external_path = external_path;
    message.new_files.items[0].extra_files = (cn_names){&extra, extra != NULL};
    assert_int_equal(sample_commit((cn_commit_spec){0}, &message), CENOTE_OK);
}

/* Removes every file from the table, expires and vacuums. Gives how often the store was asked to delete `part`. */
static size_t clean_up(const char *part) {
    CN_AUTO(cn_table_ref) opened = NULL;
    CN_AUTO(cn_sweep) expired = {0};
    CN_AUTO(cn_sweep) vacuumed = {0};
    cn_table_spec spec = {.store = table.site.store, .root = table.site.root};
    cenote_vacuum_options any_age = {.older_than_ms = CENOTE_ANY_AGE, .allow_recent = 1};
    assert_int_equal(sample_commit((cn_commit_spec){.overwrite = CN_OVERWRITE_ALL}, NULL), CENOTE_OK);
    assert_int_equal(cn_table_open(table.site.context, &spec, &opened, NULL), CENOTE_OK);
    assert_int_equal(cn_expire(opened, &(cenote_expire_options){.keep = 1}, &expired, NULL), CENOTE_OK);
    assert_int_equal(cn_vacuum(opened, &any_age, &vacuumed, NULL), CENOTE_OK);
    assert_true(expired.result.snapshots > 0);
    return faulty_store_count(&table.faulty, "remove", part);
}

static void a_name_cannot_lead_out_of_its_bucket(void **state) {
    (void)state;
    sample_table_create("id INT", "");
    commit_file("", "../../victim-1", NULL, "../../../victim-2");
    commit_file("", "/victim-3", NULL, "../snapshot/victim-4");
    commit_file("", "data-plain.parquet", NULL, NULL);
    assert_int_equal(clean_up("victim"), 0);
    assert_int_equal(faulty_store_count(&table.faulty, "remove", "/bucket-0/data-plain.parquet"), 1);
}

static void a_partition_value_cannot_lead_out_of_the_table(void **state) {
    (void)state;
    sample_table_create("id INT, p STRING", "partition=p");
    CN_AUTO(cn_arena) arena = {0};
    put(cn_arena_printf(&arena, "%s/p=x/../../other/bucket-0/data-1.parquet", table.site.root));
    commit_file("x/../../other", "data-1.parquet", NULL, NULL);
    assert_int_equal(clean_up("/../"), 0);
}

static void an_external_file_goes_only_under_a_configured_path(void **state) {
    (void)state;
    sample_table_create("id INT", "data-file.external-paths=file:///ours");
    const char *ours = put("/ours/bucket-0/data-1.parquet"), *neighbours = put("/ours/bucket-0/data-unnamed.parquet");
    commit_file("", "data-1.parquet", "file:///ours/bucket-0/data-1.parquet", NULL);
    commit_file("", "victim-1", put("/theirs/bucket-0/victim-1"), NULL);
    commit_file("", "victim-2", put("/ours-not/bucket-0/victim-2"), NULL);
    commit_file("", "victim-3", put("/ours/../theirs/bucket-0/victim-3"), NULL);
    commit_file("", "victim-4", put("/ours/victim-4"), NULL);
    commit_file("", "data-2.parquet", "/ours/bucket-0/data-2.parquet", "../../theirs/victim-5");
    assert_int_equal(clean_up("victim"), 0);
    assert_false(exists(ours));
    assert_true(exists(neighbours));
}

static void a_snapshot_cannot_name_metadata_elsewhere(void **state) {
    (void)state;
    CN_AUTO(cn_arena) arena = {0};
    sample_table_create("id INT", "");
    sample_append("", 0, "data-1.parquet");
    sample_append("", 0, "data-2.parquet");
    const cn_snapshot *first;
    assert_int_equal(cn_snapshot_load(&table.direct, 1, &arena, &first, NULL), CENOTE_OK);
    cn_snapshot forged = *first;
    forged.statistics = "../../victim-1";
    forged.index_manifest = "../schema/victim-2";
    forged.changelog_list.name = "../../../victim-3";
    assert_int_equal(cn_snapshot_format(&forged, &arena, NULL), CENOTE_OK);
    sample_put("snapshot/snapshot-1", cn_arena_copy(&arena, forged.json.data, forged.json.size));
    assert_int_equal(clean_up("victim"), 0);
}

static void partition_values_spell_times_as_java_reads_them(void **state) {
    (void)state;
#define BY(formatter) ";partition.timestamp-formatter=" formatter
    static const struct {
        const char *options, *values, *time;
    } cases[] = {
        {"partition=d", "2024-05-01", "2024-05-01"},
        {"partition=d", "2024-5-1 3:04:05.25", "2024-05-01 03:04:05"},
        {"partition=d", "20240501", NULL},
        {"partition=d", "2024-02-30", NULL},
        {"partition=d", "2024-05-01x", NULL},
        {"partition=d", "", NULL},
        {"partition=d", "~", NULL},
        {"partition=n" BY("yyyyMMdd"), "20240501", "2024-05-01"},
        {"partition=n" BY("yyyyMMdd"), "2024051", NULL},
        {"partition=d" BY("yyMMddHH"), "24050123", "2024-05-01 23:00:00"},
        {"partition=d" BY("yyyy-MM-dd'T'HH"), "2024-05-01T24", NULL},
        {"partition=d" BY("'day''s' dd.MM.uuuu"), "day's 01.05.2024", "2024-05-01"},
        {"partition=d" BY("yyyyMM"), "202405", NULL},
        {"partition=d,d2;partition.timestamp-pattern=$d2 $d:00:00", "7|2024-05-01", "2024-05-01 07:00:00"},
        {"partition=d,d2;partition.timestamp-pattern=$d2 $d:00:00", "~|2024-05-01", NULL},
    };
    cn_instant expected;
    int64_t time_ms;
    for (size_t i = 0; i < CN_COUNT(cases); i++) {
        assert_int_equal(sample_define("id INT, d STRING, d2 STRING, n INT", cases[i].options), CENOTE_OK);
        const cn_value *values = sample_values(table.config.partition.type, cases[i].values);
        assert_int_equal(cn_partition_time(&table.config, values, &time_ms, NULL), CENOTE_OK);
        bool has_time = cases[i].time && cn_text_to_instant(cn_bytes_of(cases[i].time), &expected);
        assert_int_equal(time_ms, has_time ? expected.seconds * 1000 : CN_ABSENT);
    }
    assert_int_equal(sample_define("id INT, d STRING", "partition=d" BY("dd MMM yyyy")), CENOTE_OK);
    const cn_value *values = sample_values(table.config.partition.type, "01 May 2024");
    assert_int_equal(cn_partition_time(&table.config, values, &time_ms, NULL), CENOTE_UNSUPPORTED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TABLE_TEST(a_name_cannot_lead_out_of_its_bucket),
        TABLE_TEST(a_partition_value_cannot_lead_out_of_the_table),
        TABLE_TEST(an_external_file_goes_only_under_a_configured_path),
        TABLE_TEST(a_snapshot_cannot_name_metadata_elsewhere),
        TABLE_TEST(partition_values_spell_times_as_java_reads_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
