/* Schemas: their JSON, new definitions, typed options and the refusal table. */
#include "meta/refusals.h"
#include "support/sample_table.h"

#define COLUMNS "id INT, p STRING, v STRING, r ROW<x INT>"

static cenote_status parse(const char *head, const char *type, const char *tail) {
    const char *json = cn_arena_printf(
        &sample.arena,
        "{%s \"id\": 4, \"highestFieldId\": 1, \"partitionKeys\": [], \"unknown\": [1], \"fields\": "
        "[{\"id\": 0, \"name\": \"k\", \"type\": \"INT NOT NULL\"}, {\"id\": 1, \"name\": \"a\", \"type\": %s}], %s}",
        head, type, tail ? tail : "\"primaryKeys\": [], \"options\": {}");
    CN_TRY(cn_schema_parse(cn_bytes_of(json), &sample.arena, &table.schema, &sample.error));
    return cn_table_config_parse(&table.schema, NULL, &sample.arena, &table.config, &sample.error);
}

static void ids_are_assigned_as_java_does_and_survive_json(void **state) {
    (void)state;
    sample_table_create("k INT COMMENT 'the \"key\"', r ROW<a ROW<b INT>, c ARRAY<ROW<d INT>> NOT NULL>, "
                        "m MAP<STRING, ROW<e INT>>, s MULTISET<DECIMAL(5, 2) NOT NULL>, z STRING DEFAULT 'x'",
                        "primary-key=k;bucket=2");
    cn_schema loaded;
    SAMPLE_OK(cn_schema_latest(&table.direct, &sample.arena, &loaded, &sample.error));
    assert_string_equal(sample_type_text(loaded.type), sample_type_text(table.schema.type));
    const cn_field *top = loaded.type->fields, *r = top[1].type->fields;
    int32_t ids[] = {top[0].id,
                     top[1].id,
                     r[0].type->fields[0].id,
                     r[0].id,
                     r[1].type->fields[0].type->fields[0].id,
                     r[1].id,
                     top[2].id,
                     top[2].type->fields[0].type->fields[1].type->fields[0].id,
                     top[3].id,
                     top[4].id};
    for (size_t i = 0; i < CN_COUNT(ids); i++) assert_int_equal(ids[i], i);
    assert_int_equal(loaded.highest_field_id, 9);
    assert_false(top[0].type->nullable);
    assert_string_equal(top[0].description, "the \"key\"");
    assert_string_equal(top[4].default_value, table.schema.type->fields[4].default_value);
    assert_string_equal(loaded.primary_keys.items[0], "k");
    assert_int_equal(loaded.options.count, 1);

    table.schema.comment = "another";
    assert_int_equal(cn_schema_create(&table.direct, &table.schema, NULL), CENOTE_EXISTS);
    for (table.schema.id = 1; table.schema.id <= 10; table.schema.id++)
        SAMPLE_OK(cn_schema_create(&table.direct, &table.schema, &sample.error));
    SAMPLE_OK(cn_schema_latest(&table.direct, &sample.arena, &loaded, &sample.error));
    assert_int_equal(loaded.id, 10);
}

static void old_versions_keep_their_defaults(void **state) {
    (void)state;
    static const struct {
        const char *head, *format;
        int32_t buckets;
    } cases[] = {{"", "orc", 1}, {"\"version\": 2,", "orc", -1}, {"\"version\": 3,", "parquet", -1}};
    for (size_t i = 0; i < CN_COUNT(cases); i++) {
        SAMPLE_OK(parse(cases[i].head, "\"INT\"", NULL));
        assert_string_equal(cn_options_text(&table.config.options, "file.format", "parquet"), cases[i].format);
        assert_string_equal(table.config.file_format, "parquet");
        assert_int_equal(table.config.bucket_count, cases[i].buckets);
    }
    SAMPLE_OK(parse("", "{\"type\": \"ARRAY<INT NOT NULL>\", \"element\": \"INT NOT NULL\"}", NULL));
    assert_string_equal(sample_type_text(table.schema.type->fields[1].type), "ARRAY<INT NOT NULL>");
}

static void damaged_and_unknown_schemas_are_errors(void **state) {
    (void)state;
    sample_assert_refused(parse("\"version\": 4,", "\"INT\"", NULL), "schema version 4");
    sample_assert_refused(parse("", "\"QUATERNION\"", NULL), "column a: the type 'QUATERNION'");
    assert_int_equal(sample.error.code, CENOTE_UNSUPPORTED);
    sample_assert_refused(parse("", "{\"type\": \"MAP\"}", NULL), "a type is missing");
    sample_assert_refused(parse("", "\"INT\"}, {\"id\": 1, \"name\": \"b\", \"type\": \"INT\"", NULL),
                          "name or id of another");
    sample_assert_refused(parse("", "\"INT\"", "\"primaryKeys\": [\"b\"], \"options\": {}"),
                          "'b', which is not a column");
    sample_assert_refused(parse("", "\"INT\"", "\"options\": {}"), "primaryKeys");
    sample_assert_refused(parse("", "\"INT", NULL), "line 1");
    const char *deep = "\"INT\"";
    for (int i = 0; i < 70; i++) deep = cn_arena_printf(&sample.arena, "{\"type\": \"ARRAY\", \"element\": %s}", deep);
    sample_assert_refused(parse("", deep, NULL), "nests too deeply");
}

static void bad_definitions_are_rejected(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"_KEY_a INT", "", "reserves"},
        {"_VALUE_KIND INT", "", "reserves"},
        {"a INT DEFAULT 'x'", "", "default value"},
        {COLUMNS, "primary-key=id,id", "twice"},
        {COLUMNS, "primary-key=r", "of type ROW"},
        {COLUMNS, "primary-key=p;partition=p", "not a partition column"},
        {COLUMNS, "primary-key=id;partition=p;bucket=2", "lacks a partition column"},
        {COLUMNS, "bucket=2", "needs 'bucket-key'"},
        {COLUMNS, "bucket=0", "'bucket'"},
        {COLUMNS, "bucket=-2", "'bucket'"},
        {COLUMNS, "bucket-key=id", "fixed number"},
        {COLUMNS, "primary-key=id;bucket=2;bucket-key=v", "not in the primary key"},
        {COLUMNS, "partition=p;bucket=2;bucket-key=p", "partition column 'p'"},
        {COLUMNS, "primary-key=id;sequence.field=w", "'w'"},
        {COLUMNS, "primary-key=id;rowkind.field=id", "one string column"},
        {COLUMNS, "fields.w.stats-mode=none", "names no column"},
        {COLUMNS, "metadata.stats-mode=truncate(0)", "truncate(n)"},
        {COLUMNS, "target-file-size=big", "target-file-size"},
        {COLUMNS, "snapshot.num-retained.max=3", "snapshot.num-retained.min"},
        {COLUMNS, "file.format=lance", "file.format=lance"},
        {COLUMNS, "note=\xff", "UTF-8"},
        {"t TIMESTAMP(9)", "file.format=avro", "TIMESTAMP(9)"},
        {"b BYTES, v INT", "partition=b", "partition.legacy-name"},
        {"a ARRAY<VARIANT>", "", "VARIANT in column a"},
    };
    for (size_t i = 0; i < CN_COUNT(cases); i++)
        sample_assert_refused(sample_define(cases[i][0], cases[i][1]), cases[i][2]);
}

static void options_become_typed_values(void **state) {
    (void)state;
    SAMPLE_OK(sample_define(
        COLUMNS, "primary-key=p,id;partition=p;sequence.field=v, p;deduplicate.ignore-delete=true;"
                 "metadata.stats-keep-first-n-columns=1;fields.v.stats-mode=FULL;file.format.per.level=0:AVRO"));
    const cn_table_config *config = &table.config;
    assert_int_equal(config->bucket_mode, CN_BUCKETS_DYNAMIC);
    assert_true(config->key.count == 1 && config->key.indexes[0] == 0 && config->bucket_key.indexes[0] == 0);
    assert_true(config->sequence.count == 2 && config->sequence.indexes[0] == 2 && config->ignore_delete);
    assert_string_equal(config->file_format, "avro");
    assert_true(config->stats_modes[0].length == 16 && config->stats_modes[1].kind == CN_STATS_NONE &&
                config->stats_modes[2].kind == CN_STATS_FULL);
    assert_string_equal(config->file_type->fields[0].name, "_KEY_id");
    assert_int_equal(config->file_type->fields[0].id, 1073741823);
    assert_string_equal(config->file_type->fields[1].name, "_SEQUENCE_NUMBER");
    assert_int_equal(config->first_value_column, 3);

    cn_table_config changed;
    SAMPLE_OK(cn_table_config_parse(&table.schema, (cenote_option[]){{"data-file.thin-mode", "true"}, {0}},
                                    &sample.arena, &changed, &sample.error));
    assert_int_equal(changed.first_value_column, 2);
    sample_assert_refused(cn_table_config_parse(&table.schema, (cenote_option[]){{"bucket", "3"}, {0}}, &sample.arena,
                                                &changed, &sample.error),
                          "cannot be overridden");
}

static void features_are_refused_by_name(void **state) {
    (void)state;
    static const struct {
        const char *key, *value;
        bool keyed, readable, writable;
    } cases[] = {
        {"type", "format-table", false, false, false},
        {"type", "Materialized-Table", false, true, true},
        {"merge-engine", "partial-update", true, true, true},
        {"deletion-vectors.enabled", "TRUE", true, true, true},
        {"deletion-vectors.enabled", "true", false, true, true},
        {"data-evolution.enabled", "false", false, true, true},
        {"data-evolution.enabled", "true", false, true, false},
        {"changelog-producer", "lookup", true, true, true},
        {"row-tracking.enabled", "true", false, true, false},
        {"scan.fallback-branch", "b", false, true, true},
        {"fields.a.map.storage-layout", "shared-shredding", false, false, false},
        {"bucket", "-2", true, true, false},
        {"metadata.iceberg.storage", "hadoop-catalog", false, true, false},
    };
    for (size_t i = 0; i < CN_COUNT(cases); i++) {
        SAMPLE_OK(parse("\"version\": 3,", "\"INT\"",
                        cn_arena_printf(&sample.arena, "\"primaryKeys\": [%s], \"options\": {\"%s\": \"%s\"}",
                                        cases[i].keyed ? "\"k\"" : "", cases[i].key, cases[i].value)));
        for (cn_access access = CN_ACCESS_READ; access <= CN_ACCESS_WRITE; access++) {
            bool allowed = access == CN_ACCESS_READ ? cases[i].readable : cases[i].writable;
            cenote_status status = cn_features_check(&table.config, access, &sample.error);
            assert_int_equal(status, allowed ? CENOTE_OK : CENOTE_UNSUPPORTED);
            if (!allowed) sample_assert_refused(status, cases[i].key);
        }
    }
    SAMPLE_OK(cn_table_config_parse(&table.schema, (cenote_option[]){{"metadata.iceberg.storage", "disabled"}, {0}},
                                    &sample.arena, &table.config, &sample.error));
    sample_assert_refused(cn_features_check(&table.config, CN_ACCESS_WRITE, &sample.error), "hadoop-catalog");

    cn_data_file *file = sample_file("data-1.zstd.parquet").items;
    SAMPLE_OK(cn_features_check_file(&table.schema, file, &sample.error));
    file->write_columns = (cn_names){(const char *[]){"k", "_ROW_ID"}, 2};
    sample_assert_refused(cn_features_check_file(&table.schema, file, &sample.error), "lacks 'a'");
    sample_assert_refused(cn_features_check_file(&table.schema, sample_file("data-1.csv.gz").items, &sample.error),
                          "'csv'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TABLE_TEST(ids_are_assigned_as_java_does_and_survive_json),
        TABLE_TEST(old_versions_keep_their_defaults),
        TABLE_TEST(damaged_and_unknown_schemas_are_errors),
        TABLE_TEST(bad_definitions_are_rejected),
        TABLE_TEST(options_become_typed_values),
        TABLE_TEST(features_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
