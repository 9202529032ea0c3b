/* Manifests: their fields, other writers' schemas, damage, liveness and merging. */
#include "format/avro/container.h"
#include "meta/layouts.h"
#include "meta/stats.h"
#include "support/sample_table.h"

static cn_namer namer;
static const cn_manifest_writer writer = {&table.direct, &table.config, &namer};

static void start(const char *options) {
    sample_table_create("p INT, v INT", cn_arena_printf(&sample.arena, "partition=p;%s", options));
    cn_namer_init(&namer, sample.context);
}

static cn_manifest_entry entry_of(cn_entry_kind kind, const char *partition, const char *name, int32_t level) {
    cn_manifest_entry entry = {kind, 0, -1, sample_row(table.config.partition.type, partition),
                               *sample_file(name).items};
    entry.file.level = level;
    return entry;
}

static cn_manifests store(cn_manifest_entry *entries, size_t count) {
    CN_AUTO(cn_pending_files) pending = {0};
    cn_manifests manifests;
    SAMPLE_OK(cn_manifests_encode(&writer, (cn_manifest_entries){entries, count}, &sample.arena, &pending, &manifests,
                                  &sample.error));
    SAMPLE_OK(cn_pending_files_store(&table.direct, &pending, &sample.error));
    return manifests;
}

/* Manifests are separated by "|". In each, "+a0" adds the file a at level 0, and "-a0" deletes it. */
static cn_manifests store_script(const char *script) {
    cn_manifests all = {0};
    while (*script) {
        cn_manifest_entry entries[8];
        size_t count = 0;
        for (; *script && *script != '|'; script += 3)
            entries[count++] =
                entry_of(*script == '-', "1", cn_arena_copy(&sample.arena, script + 1, 1), script[2] - '0');
        script += *script == '|';
        SAMPLE_OK(cn_manifests_join(all, store(entries, count), &sample.arena, &all, &sample.error));
    }
    return all;
}

static void show(cn_manifest_entries entries, cn_buffer *out) {
    for (size_t i = 0; i < entries.count; i++)
        cn_buffer_printf(out, "%c%s%d", "+-"[entries.items[i].kind], entries.items[i].file.name,
                         entries.items[i].file.level);
}

static void every_field_survives(void **state) {
    (void)state;
    static const char *const codecs[] = {"zstd", "snappy", "deflate", "null"};
    for (size_t i = 0; i < CN_COUNT(codecs); i++) {
        start(cn_arena_printf(&sample.arena, "manifest.compression=%s", codecs[i]));
        cn_manifest_entry entries[] = {entry_of(CN_ENTRY_ADD, "7", "full", 3), entry_of(CN_ENTRY_ADD, "~", "bare", 0),
                                       entry_of(CN_ENTRY_DELETE, "-2", "gone", 1)};
        cn_bytes key = entries[0].partition;
        cn_row_stats stats = {key, key, {(int64_t[]){CN_ABSENT, 4}, 2}};
        cn_names names = {(const char *[]){"x", ""}, 2};
        entries[0].bucket = 5;
        entries[0].file = (cn_data_file){"full",
                                         1,
                                         2,
                                         key,
                                         key,
                                         stats,
                                         stats,
                                         -3,
                                         INT64_MAX,
                                         6,
                                         3,
                                         names,
                                         8,
                                         9,
                                         CN_SOURCE_COMPACT,
                                         10,
                                         cn_bytes_of("index"),
                                         names,
                                         names,
                                         {(int64_t[]){11}, 1},
                                         "s3://b/full",
                                         {0}};
        cn_manifests manifests = store(entries, CN_COUNT(entries));
        cn_manifest_entries read;
        SAMPLE_OK(cn_manifests_load(&table.direct, manifests, NULL, &sample.arena, &read, &sample.error));
        assert_int_equal(read.count, 3);
        for (size_t e = 0; e < read.count; e++) {
            CN_AUTO(cn_buffer) before = {0};
            CN_AUTO(cn_buffer) after = {0};
            cn_record_encode(&cn_manifest_entry_layout, &entries[e], &before);
            cn_record_encode(&cn_manifest_entry_layout, &read.items[e], &after);
            assert_true(cn_bytes_equal(cn_buffer_bytes(&before), cn_buffer_bytes(&after)));
        }
        assert_string_equal(read.items[0].file.external_path, "s3://b/full");
        assert_true(read.items[1].file.value_stats_columns.items && !read.items[1].file.write_columns.items);

        const cn_manifest *summary = manifests.items;
        cn_stats partitions;
        cn_stats_decode(table.config.partition.type, &summary->partition_stats, NULL, &partitions);
        assert_true(partitions.min.integer == -2 && partitions.max.integer == 7 && partitions.null_count == 1);
        assert_true(summary->added_count == 2 && summary->deleted_count == 1 && summary->schema_id == 6);
        assert_true(summary->max_bucket == 5 && summary->min_level == 0 && summary->max_level == 3 &&
                    summary->min_row_id == CN_ABSENT);
    }
}

static cenote_status decode_index(const char *fields, cn_bytes record, cn_records *out) {
    CN_AUTO(cn_avro_packer) packer = {0};
    const char *schema =
        cn_arena_printf(&sample.arena, "[\"null\",{\"type\":\"record\",\"name\":\"r\",\"fields\":[%s]}]", fields);
    SAMPLE_OK(cn_avro_packer_start(&packer, sample.context, cn_bytes_of(schema), "snappy", 0, &sample.error));
    cn_buffer_append(&packer.block, record.data, record.size);
    SAMPLE_OK(cn_avro_packer_add(&packer, &sample.error));
    SAMPLE_OK(cn_avro_packer_flush(&packer, &sample.error));
    return cn_records_decode(&cn_index_entry_layout, cn_buffer_bytes(&packer.file), &sample.arena, out, &sample.error);
}

#define FIELD(name, type) "{\"name\":\"" name "\",\"type\":" type "}"
#define BYTES(text) ((cn_bytes){(const uint8_t *)(text), sizeof(text) - 1})

static void files_are_read_by_their_own_schema(void **state) {
    (void)state;
    static const char *const fields = FIELD("_VERSION", "\"int\"") "," FIELD("_FILE_NAME", "[\"string\",\"null\"]") "," FIELD(
        "_NEW",
        "{\"type\":"
        "\"map\","
        "\"values\":"
        "\"double\"}") "," FIELD("_KIND",
                                 "\"int\"") "," FIELD("_PARTITION",
                                                      "\"bytes\"") "," FIELD("_BUCKET",
                                                                             "\"long\"") "," FIELD("_INDEX_TYPE",
                                                                                                   "\"string\"") "," FIELD("_FILE_SIZE",
                                                                                                                           "\"int\"") "," FIELD("_ROW_COUNT",
                                                                                                                                                "\"long\"");
    cn_records records;
    SAMPLE_OK(decode_index(fields, BYTES("\2\2\0\2n\1\24\2k12345678\0\0\0\6\2T\10\12"), &records));
    const cn_index_entry *entry = records.items;
    assert_string_equal(entry->name, "n");
    assert_true(entry->bucket == 3 && entry->size_bytes == 4 && entry->row_count == 5 && !entry->global &&
                !entry->vectors.items);
    sample_assert_refused(decode_index(fields, BYTES("\2\4"), &records), "_VERSION 2 is not supported");
    sample_assert_refused(decode_index(fields, BYTES("\2\2\2"), &records), "_FILE_NAME is null");
    sample_assert_refused(decode_index(FIELD("_VERSION", "\"int\""), BYTES("\2\2"), &records), "_KIND is missing");
    sample_assert_refused(decode_index(FIELD("_VERSION", "\"float\""), BYTES("\2\2"), &records), "wrong type");
    sample_assert_refused(
        cn_records_decode(&cn_index_entry_layout, BYTES("ORC"), &sample.arena, &records, &sample.error),
        "not an Avro file");
}

static void damage_is_an_error_or_harmless(void **state) {
    (void)state;
    start("manifest.compression=null");
    cn_manifests manifests = store_script("+a0+b1");
    const char *path = cn_manifest_path(&table.direct, manifests.items[0].name, &sample.arena);
    cn_bytes good = sample_get(strstr(path, "manifest/"));
    uint8_t *copy = cn_arena_copy(&sample.arena, good.data, good.size);
    for (size_t at = 0; at < good.size; at += at < good.size - 400 ? 7 : 1) {
        CN_AUTO(cn_arena) arena = {0};
        cn_manifest_entries live;
        SAMPLE_OK(cn_store_put(table.memory, path, (cn_bytes){good.data, at}, CN_PUT_REPLACE, &sample.error));
        sample_assert_refused(cn_live_entries(&table.direct, manifests, NULL, &arena, &live, &sample.error), path);
        copy[at] ^= (uint8_t)(sample_random() | 1);
        SAMPLE_OK(cn_store_put(table.memory, path, (cn_bytes){copy, good.size}, CN_PUT_REPLACE, &sample.error));
        cenote_status status = cn_live_entries(&table.direct, manifests, NULL, &arena, &live, NULL);
        assert_true(status == CENOTE_OK || status == CENOTE_CORRUPT || status == CENOTE_UNSUPPORTED);
        copy[at] = good.data[at];
    }
}

static void a_delete_cancels_its_identity_in_any_order(void **state) {
    (void)state;
    CN_AUTO(cn_buffer) text = {0};
    cn_manifest_entries live;
    start("");
    SAMPLE_OK(cn_live_entries(&table.direct, store_script("+a0+b0-c0|-a0+a5|+c0+d0|-b1"), NULL, &sample.arena, &live,
                              &sample.error));
    show(live, &text);
    assert_string_equal(cn_buffer_text(&text), "+b0+a5+d0");
}

static void assert_merged(cn_manifests manifests, const char *expected) {
    CN_AUTO(cn_pending_files) pending = {0};
    CN_AUTO(cn_buffer) text = {0};
    cn_manifest_entries lists[8];
    SAMPLE_OK(cn_manifests_merge(&writer, manifests, &sample.arena, &pending, &manifests, &sample.error));
    SAMPLE_OK(cn_pending_files_store(&table.direct, &pending, &sample.error));
    SAMPLE_OK(cn_manifests_load(&table.direct, manifests, NULL, &sample.arena, lists, &sample.error));
    for (size_t i = 0; i < manifests.count; i++) {
        if (i) cn_buffer_append_byte(&text, '|');
        show(lists[i], &text);
    }
    assert_string_equal(cn_buffer_text(&text), expected);
}

static void merging_drops_a_delete_only_with_its_add(void **state) {
    (void)state;
    start("manifest.merge-min-count=3;manifest.target-file-size=1mb");
    assert_merged(store_script("+a0|-a0"), "+a0|-a0");
    cn_manifests manifests = store_script("+a0+z0|+y0|+b0+c0|-a0-b0|+d0");
    manifests.items[0].size_bytes = manifests.items[1].size_bytes = 1 << 20;
    assert_merged(manifests, "+a0+z0|+y0|+c0-a0+d0");
    table.config.manifest_full_merge_size_bytes = 1;
    assert_merged(manifests, "+y0|+z0+c0+d0");
}

static void large_manifests_roll(void **state) {
    (void)state;
    enum { COUNT = 4000 };
    start("manifest.target-file-size=100kb;manifest.compression=null");
    cn_manifest_entry *entries = cn_arena_alloc(&sample.arena, COUNT, sizeof *entries);
    for (size_t i = 0; i < COUNT; i++)
        entries[i] = entry_of(CN_ENTRY_ADD, "1", cn_arena_printf(&sample.arena, "f%zu", i), 0);
    cn_manifests manifests = store(entries, COUNT);
    cn_manifest_entries live;
    assert_in_range(manifests.count, 3, 6);
    SAMPLE_OK(cn_live_entries(&table.direct, manifests, NULL, &sample.arena, &live, &sample.error));
    assert_int_equal(live.count, COUNT);
    for (size_t i = 0; i < COUNT; i++) assert_string_equal(live.items[i].file.name, entries[i].file.name);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TABLE_TEST(every_field_survives),
        TABLE_TEST(files_are_read_by_their_own_schema),
        TABLE_TEST(damage_is_an_error_or_harmless),
        TABLE_TEST(a_delete_cancels_its_identity_in_any_order),
        TABLE_TEST(merging_drops_a_delete_only_with_its_add),
        TABLE_TEST(large_manifests_roll),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
