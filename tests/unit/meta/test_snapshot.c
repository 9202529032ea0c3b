/* Snapshot files, hints, time travel, tags and consumers. */
#include "meta/tag.h"
#include "support/sample_table.h"

static const char *snapshot_json(int id, const char *extra) {
    return cn_arena_printf(
        &sample.arena,
        "{\"id\": %d, \"schemaId\": 0, \"baseManifestList\": \"b\", \"deltaManifestList\": \"d\", "
        "\"changelogManifestList\": null, \"commitUser\": \"u\", \"commitIdentifier\": 9223372036854775807, "
        "\"commitKind\": \"COMPACT\", \"timeMillis\": %d, \"logOffsets\": {}%s}",
        id, id * 1000, extra);
}

static void make_snapshots(int first, int last) {
    sample_table_create("a INT", "");
    for (int id = first; id <= last; id++)
        sample_put(cn_arena_printf(&sample.arena, "snapshot/snapshot-%d", id), snapshot_json(id, ""));
}

static void json_keeps_exact_and_absent_values(void **state) {
    (void)state;
    cn_snapshot snapshot;
    const char *json = snapshot_json(7, ", \"watermark\": -5, \"properties\": {\"k\": \"v\"}");
    SAMPLE_OK(cn_snapshot_parse(cn_bytes_of(json), &sample.arena, &snapshot, &sample.error));
    assert_true(cn_bytes_equal(snapshot.json, cn_bytes_of(json)));
    SAMPLE_OK(cn_snapshot_format(&snapshot, &sample.arena, &sample.error));
    assert_null(strstr((const char *)snapshot.json.data, "null"));
    SAMPLE_OK(cn_snapshot_parse(snapshot.json, &sample.arena, &snapshot, &sample.error));
    assert_true(snapshot.commit_identifier == INT64_MAX && snapshot.watermark == -5 &&
                snapshot.commit_kind == CN_COMMIT_COMPACT);
    assert_true(snapshot.next_row_id == CN_ABSENT && snapshot.base_list.size_bytes == CN_ABSENT &&
                !snapshot.changelog_list.name);
    assert_string_equal(cn_options_text(&snapshot.properties, "k", ""), "v");

    sample_assert_refused(
        cn_snapshot_parse(cn_bytes_of(snapshot_json(1, ", \"version\": 4")), &sample.arena, &snapshot, &sample.error),
        "snapshot version 4");
    sample_assert_refused(cn_snapshot_parse(cn_bytes_of(snapshot_json(1, ", \"indexManifest\": 1")), &sample.arena,
                                            &snapshot, &sample.error),
                          "indexManifest");
    for (size_t size = 0; size < strlen(json); size++)
        assert_int_equal(cn_snapshot_parse((cn_bytes){(const uint8_t *)json, size}, &sample.arena, &snapshot, NULL),
                         CENOTE_CORRUPT);
}

static void no_hint_misleads(void **state) {
    (void)state;
    static const char *const hints[] = {
        NULL, "", "x", "-1", "0", "2", "4", "5", "6", "17", "20", "21", "9223372036854775807"};
    make_snapshots(5, 20);
    sample_put("snapshot/snapshot-99.tmp", "");
    sample_put("snapshot/snapshot-099", "");
    for (size_t i = 0; i < CN_COUNT(hints); i++) {
        const cn_snapshot *earliest;
        sample_put("snapshot/LATEST", hints[i]);
        sample_put("snapshot/EARLIEST", hints[i]);
        SAMPLE_OK(cn_snapshot_earliest(&table.direct, &sample.arena, &earliest, &sample.error));
        assert_int_equal(earliest->id, 5);
        assert_int_equal(sample_latest()->id, 20);
    }
    const cn_snapshot *latest;
    SAMPLE_OK(cn_hint_write(&table.direct, CN_HINT_LATEST, 20, &sample.error));
    assert_string_equal(sample_get("snapshot/LATEST").data, "20");
    SAMPLE_OK(cn_snapshot_latest(&table.site, &sample.arena, &latest, &sample.error));
    assert_int_equal(table.faulty.calls.count, 3); /* the hint, the listing and the snapshot */
    sample_put("snapshot/snapshot-20", snapshot_json(19, ""));
    sample_assert_refused(cn_snapshot_latest(&table.site, &sample.arena, &latest, &sample.error), "snapshot-20 says");
}

static void time_travel_finds_the_newest_not_after(void **state) {
    (void)state;
    const cn_snapshot *found;
    make_snapshots(3, 12);
    for (int64_t time_ms = 3000; time_ms < 14000; time_ms += 500) {
        SAMPLE_OK(cn_snapshot_at_time(&table.site, time_ms, &sample.arena, &found, &sample.error));
        assert_int_equal(found->id, CN_MIN(time_ms / 1000, 12));
    }
    sample_assert_refused(cn_snapshot_at_time(&table.site, 2999, &sample.arena, &found, &sample.error),
                          "earliest is 3");
    sample_assert_refused(cn_snapshot_at_id(&table.site, 2, &sample.arena, &found, &sample.error), "has 3 to 12");
    sample_put("snapshot/snapshot-7", NULL);
    sample_assert_refused(cn_snapshot_at_time(&table.site, 7500, &sample.arena, &found, &sample.error), "7 is missing");
}

static void tags_and_consumers(void **state) {
    (void)state;
    cn_tag tag;
    int64_t next;
    make_snapshots(1, 1);
    SAMPLE_OK(cn_tag_create(&table.site, "plain", sample_latest(), CN_ABSENT, &(bool){false}, &sample.error));
    assert_true(cn_bytes_equal(sample_get("tag/tag-plain"), sample_latest()->json));
    assert_int_equal(cn_tag_create(&table.site, "plain", sample_latest(), 5, &(bool){false}, NULL), CENOTE_EXISTS);
    int64_t before_ms = cn_now_ms(sample.context);
    SAMPLE_OK(cn_tag_create(&table.site, "brief", sample_latest(), 90500, &(bool){false}, &sample.error));
    SAMPLE_OK(cn_tag_load(&table.site, "brief", &sample.arena, &tag, &sample.error));
    assert_int_equal(tag.retained_ms, 90500);
    assert_in_range(tag.created_ms, before_ms, cn_now_ms(sample.context));
    sample_put("tag/tag-java",
               snapshot_json(1, ", \"tagCreateTime\": [1970, 1, 2, 0, 1], \"tagTimeRetained\": 86400.000000000"));
    SAMPLE_OK(cn_tag_load(&table.site, "java", &sample.arena, &tag, &sample.error));
    assert_true(tag.created_ms == 86460000 && tag.retained_ms == 86400000);
    SAMPLE_OK(cn_tag_create(&table.site, "copy", &tag.snapshot, CN_ABSENT, &(bool){false}, &sample.error));
    SAMPLE_OK(cn_tag_load(&table.site, "copy", &sample.arena, &tag, &sample.error));
    assert_true(tag.created_ms == CN_ABSENT && tag.retained_ms == CN_ABSENT);
    sample_assert_refused(cn_tag_load(&table.site, "none", &sample.arena, &tag, &sample.error), "no tag 'none'");
    sample_assert_refused(cn_tag_load(&table.site, "x/../y", &sample.arena, &tag, &sample.error), "'/'");

    SAMPLE_OK(cn_consumer_save(&table.site, "c", 12, &sample.error));
    SAMPLE_OK(cn_consumer_load(&table.site, "c", &next, &sample.error));
    assert_int_equal(next, 12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TABLE_TEST(json_keeps_exact_and_absent_values),
        TABLE_TEST(no_hint_misleads),
        TABLE_TEST(time_travel_finds_the_newest_not_after),
        TABLE_TEST(tags_and_consumers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
