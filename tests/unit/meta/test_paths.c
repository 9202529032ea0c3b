/* The spelling of partition directories and the places of files. */
#include "meta/hash_index.h"
#include "support/sample_table.h"

static void partitions_are_spelled_as_each_writer_does(void **state) {
    (void)state;
    static const char *const null = "__DEFAULT_PARTITION__";
    /* Type, value, and the directory in Java's legacy style, its other style and PyPaimon's. */
    const char *const cases[][5] = {
        {"STRING", "a/b=50%", "a%2Fb%3D50%25", "a%2Fb%3D50%25", "a/b=50%"},
        {"STRING", "\xc3\xa9 +\t", "\xc3\xa9 +%09", "\xc3\xa9 +%09", "\xc3\xa9 +\t"},
        {"STRING", "~", null, null, null},
        {"STRING", "", null, null, null},
        {"STRING", " \xe3\x80\x80", null, null, null},
        {"STRING", "\xc2\xa0", "\xc2\xa0", "\xc2\xa0", null},
        {"BOOLEAN", "1", "true", "true", "True"},
        {"DECIMAL(5, 2)", "-1.5", "-1.50", "-1.50", "-1.50"},
        {"DOUBLE", "1e7", "1.0E7", "1.0E7", "10000000.0"},
        {"DOUBLE", "12345678.25", "1.234567825E7", "1.234567825E7", "12345678.25"},
        {"DOUBLE", "-0.00012", "-1.2E-4", "-1.2E-4", "-0.00012"},
        {"DOUBLE", "1e-5", "1.0E-5", "1.0E-5", "1e-05"},
        {"FLOAT", "0.1", "0.1", "0.1", "0.10000000149011612"},
        {"DATE", "1970-01-11", "10", "1970-01-11", "1970-01-11"},
        {"TIME(3)", "01:02:03.5", "3723500", "01%3A02%3A03.5", "01:02:03.500000"},
        {"TIME(3)", "01:02:03", "3723000", "01%3A02%3A03.0", "01:02:03"},
        {"TIME(0)", "01:02:03", "3723000", "01%3A02%3A03", "01:02:03"},
        {"TIMESTAMP(3)", "2026-03-04 05:06:00", "2026-03-04T05%3A06", "2026-03-04 05%3A06%3A00.000",
         "2026-03-04 05:06:00"},
        {"TIMESTAMP(6)", "2026-03-04 05:06:07.089", "2026-03-04T05%3A06%3A07.089", "2026-03-04 05%3A06%3A07.089000",
         "2026-03-04 05:06:07.089000"},
        {"TIMESTAMP(9)", "-1", "1969-12-31T23%3A59%3A59.999999999", "1969-12-31 23%3A59%3A59.999999999",
         "1969-12-31 23:59:59.999999"},
        {"TIMESTAMP_LTZ(0)", "1000", "1970-01-01T00%3A00%3A01", "1970-01-01 00%3A00%3A01", "1970-01-01 00:00:01+00:00"},
    };
    static const cn_spelling spellings[] = {CN_SPELLING_JAVA, CN_SPELLING_OTHER_STYLE, CN_SPELLING_PYTHON};
    for (size_t i = 0; i < CN_COUNT(cases); i++) {
        SAMPLE_OK(sample_define(cn_arena_printf(&sample.arena, "v INT, p %s", cases[i][0]), "partition=p"));
        for (size_t s = 0; s < CN_COUNT(spellings); s++) {
            CN_AUTO(cn_buffer) path = {0};
            SAMPLE_OK(cn_partition_path(&table.config, sample_row(table.config.partition.type, cases[i][1]),
                                        spellings[s], &path, &sample.error));
            assert_string_equal(cn_buffer_text(&path), cn_arena_printf(&sample.arena, "p=%s/", cases[i][2 + s]));
        }
    }
}

static void files_are_where_the_options_say(void **state) {
    (void)state;
    sample_table_create("k INT, `a:b` INT, c DATE",
                        "primary-key=k,c,a:b;partition=c,a:b;data-file.path-directory=data;"
                        "partition.legacy-name=false;partition.default-name=none;index-file-in-data-file-dir=true");
    cn_bytes partition = sample_row(table.config.partition.type, "0|~");
    const char *bucket, *path;
    SAMPLE_OK(cn_bucket_path(&table.site, &table.config, partition, 3, CN_SPELLING_JAVA, &sample.arena, &bucket,
                             &sample.error));
    assert_string_equal(bucket, "/lake/db.db/t/data/c=1970-01-01/a%3Ab=none/bucket-3");
    cn_data_file *file = sample_file("f.parquet").items;
    file->external_path = "file:/elsewhere/f.parquet";
    SAMPLE_OK(cn_data_file_path(bucket, file, &sample.arena, &path, &sample.error));
    assert_string_equal(path, "/elsewhere/f.parquet");

    CN_AUTO(cn_hashes) hashes = {0};
    cn_namer namer;
    cn_index_entry entry;
    cn_namer_init(&namer, sample.context);
    SAMPLE_OK(cn_hash_index_write(&table.site, &table.config, &namer, partition, 3, (int32_t[]){0x01020304, -2}, 2,
                                  &sample.arena, &entry, &sample.error));
    path = cn_arena_printf(&sample.arena, "data/c=1970-01-01/a%%3Ab=none/bucket-3/%s", entry.name);
    assert_string_equal(sample_get(path).data, "\x01\x02\x03\x04\xff\xff\xff\xfe");
    SAMPLE_OK(cn_hash_index_read(&table.site, &table.config, &entry, &hashes, &sample.error));
    assert_true(hashes.count == 2 && hashes.items[1] == -2);
    sample_put(path, "1234");
    sample_assert_refused(cn_hash_index_read(&table.site, &table.config, &entry, &hashes, &sample.error),
                          "should hold 2 hashes");

    cn_site branch;
    SAMPLE_OK(cn_site_init(sample.context, table.memory, "/t", "b", &sample.arena, &branch, &sample.error));
    assert_string_equal(cn_site_id_path(&branch, "snapshot", 1, &sample.arena),
                        "/t/branch/branch-b/snapshot/snapshot-1");
    assert_string_equal(cn_manifest_path(&branch, "m", &sample.arena), "/t/manifest/m");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TABLE_TEST(partitions_are_spelled_as_each_writer_does),
        TABLE_TEST(files_are_where_the_options_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
