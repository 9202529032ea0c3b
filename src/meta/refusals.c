/* refusals.c: the list of what Cenote does not read, write or create. To support a feature, change its row. */
#include "meta/refusals.h"

#include "column/type_text.h"
#include "format/avro/schema.h"
#include "format/blob/blob.h"
#include "format/format.h"
#include "meta/compaction_rules.h"
#include "meta/merge_rules.h"
#include "meta/paths.h"

#include <fnmatch.h>
#include <strings.h>

#define READING CN_ACCESS_READ
#define WRITING (CN_ACCESS_WRITE | CN_ACCESS_CREATE)
#define ALWAYS (READING | WRITING)

typedef struct {
    const char *key;      /* a shell pattern */
    const char *harmless; /* the values that are supported, between commas; a blank value always is */
    unsigned access;      /* when the others are refused */
    bool keyed_only;      /* in an append table the option means nothing, or entries show its effect */
} option_rule;

static const option_rule option_rules[] = {
    {"type", "table,materialized-table", ALWAYS, false},
    {"manifest.format", "avro", WRITING, false},
    {"manifest.compression", "zstd,zstandard,snappy,deflate,null", WRITING, false},
    {"sequence.snapshot-ordering", "false", WRITING, false},
    {"write.sequence-number-init-mode", "scan", WRITING, true},
    {"postpone.merge-on-read", "false", READING, true},
    {"primary-key.nullable", "false", WRITING, false},
    {"pk-clustering-override", "false", WRITING, false},
    {"row-tracking.enabled", "false", WRITING, false},
    {"data-evolution.enabled", "false", WRITING, false},
    {"blob-field", "", WRITING, false},
    {"blob-descriptor-field", "", WRITING, false},
    {"blob.stored-descriptor-fields", "", WRITING, false},
    {"blob-view-field", "", ALWAYS, false},
    {"vector-field", "", WRITING, false},
    {"vector.file.format", "", WRITING, false},
    {"fields.*.map.storage-layout", "default", ALWAYS, false},
    {"chain-table.enabled", "false", ALWAYS, false},
    {"scan.fallback-snapshot-branch", "", ALWAYS, false},
    {"scan.fallback-delta-branch", "", ALWAYS, false},
    {CN_QUERY_AUTH_OPTION, "false", READING, false},
    {"data-file.external-paths.strategy", "none", WRITING, false},
    {"metadata.iceberg.storage", "disabled", WRITING, false},
};

static const struct {
    cn_type_id id;
    unsigned access;
} type_rules[] = {
    {CN_TYPE_BLOB, WRITING},     {CN_TYPE_VECTOR, WRITING},    {CN_TYPE_VARIANT, WRITING},
    {CN_TYPE_GEOMETRY, WRITING}, {CN_TYPE_GEOGRAPHY, WRITING},
};

static bool is_postponed(const cn_table_config *config) { return config->bucket_mode == CN_BUCKETS_POSTPONE; }
static bool key_lacks_partition(const cn_table_config *config) {
    return config->bucket_mode == CN_BUCKETS_FIXED && cn_table_has_key(config) &&
           config->key.count + config->partition.count != config->primary_key.count;
}
static bool has_binary_partition(const cn_table_config *config) {
    for (size_t i = 0; config->legacy_partition_names && i < config->partition.count; i++) {
        cn_type_id id = config->partition.type->fields[i].type->id;
        if (id == CN_TYPE_BINARY || id == CN_TYPE_VARBINARY) return true;
    }
    return false;
}

static const struct {
    bool (*applies)(const cn_table_config *config);
    unsigned access;
    const char *name;
} layout_rules[] = {
    {is_postponed, WRITING, "postponed buckets (bucket=-2)"},
    {key_lacks_partition, CN_ACCESS_CREATE, "fixed buckets and a primary key that lacks a partition column"},
    {has_binary_partition, ALWAYS, "a binary partition column and partition.legacy-name=true"},
};

static cenote_status refuse(cn_access access, const char *feature, const char *joint, const char *detail,
                            cenote_error *err) {
    const char *verb = access == CN_ACCESS_READ ? "reading" : access == CN_ACCESS_WRITE ? "writing" : "creating";
    return cn_fail(err, CENOTE_UNSUPPORTED, "%s a table with %s%s%s is not supported", verb, feature, joint, detail);
}

static bool is_listed(const char *list, const char *value) {
    for (size_t size = strlen(value); *list; list += *list == ',') {
        size_t item = strcspn(list, ",");
        if (item == size && strncasecmp(list, value, size) == 0) return true;
        list += item;
    }
    return *value == '\0';
}

static cenote_status check_options(const cn_options *options, bool keyed, cn_access access, cenote_error *err) {
    for (size_t i = 0; i < options->count; i++) {
        const cenote_option *option = &options->items[i];
        for (const option_rule *rule = option_rules; rule < option_rules + CN_COUNT(option_rules); rule++)
            if ((rule->access & access) && (keyed || !rule->keyed_only) && fnmatch(rule->key, option->key, 0) == 0 &&
                !is_listed(rule->harmless, option->value))
                return refuse(access, option->key, "=", option->value, err);
    }
    return CENOTE_OK;
}

static cenote_status check_type(const cn_type *type, const char *column, cn_access access, cenote_error *err) {
    for (size_t i = 0; i < CN_COUNT(type_rules); i++)
        if (type->id == type_rules[i].id && (type_rules[i].access & access))
            return refuse(access, cn_type_name(type).text, " in column ", column, err);
    for (size_t i = 0; i < type->field_count; i++)
        CN_TRY(check_type(type->fields[i].type, column ? column : type->fields[i].name, access, err));
    return CENOTE_OK;
}

static cenote_status check_file_format(const cn_table_config *config, cn_access access, cenote_error *err) {
    const cn_format *format = cn_format_find(config->file_format);
    if (!format || !format->open_writer) return refuse(access, "file.format", "=", config->file_format, err);
    CN_AUTO(cn_buffer) schema = {0};
    return strcmp(format->name, "avro") == 0 ? cn_avro_schema_format(config->schema->type, &schema, err) : CENOTE_OK;
}

cenote_status cn_features_check(const cn_table_config *config, cn_access access, cenote_error *err) {
    /* The stored options too: an override cannot undo what a feature has done to the files. */
    CN_TRY(check_options(&config->schema->options, cn_table_has_key(config), access, err));
    CN_TRY(check_options(&config->options, cn_table_has_key(config), access, err));
    CN_TRY(check_type(config->schema->type, NULL, access, err));
    CN_AUTO(cn_arena) scratch = {0};
    CN_TRY(cn_merge_rules_parse(config, &scratch, &(cn_merge_rules){0}, err));
    if (access != CN_ACCESS_READ) CN_TRY(cn_compaction_rules_parse(config, &scratch, &(cn_compaction_rules){0}, err));
    for (size_t i = 0; i < CN_COUNT(layout_rules); i++)
        if ((layout_rules[i].access & access) && layout_rules[i].applies(config))
            return refuse(access, layout_rules[i].name, "", "", err);
    return access == CN_ACCESS_READ ? CENOTE_OK : check_file_format(config, access, err);
}

bool cn_schema_is_plain(const cn_schema *schema) {
    return strcasecmp(cn_options_text(&schema->options, "type", ""), CN_PLAIN_TABLE_TYPE) == 0;
}

cenote_status cn_features_check_query(const cn_table_config *config, cn_access access, cenote_error *err) {
    /* None of the rules is about a format table, whose options table/plain/ checks. */
    if (cn_schema_is_plain(config->schema)) return check_type(config->schema->type, NULL, access, err);
    CN_AUTO(cn_arena) arena = {0};
    cn_table_config waived = *config;
    cn_schema schema = *config->schema;
    waived.schema = &schema;
    cn_options *const lists[] = {&schema.options, &waived.options};
    for (size_t i = 0; i < CN_COUNT(lists); i++) {
        cn_options whole = CN_MOVE(*lists[i]);
        CN_TRY(cn_options_set_all(lists[i], &arena, whole.items, err));
        CN_TRY(cn_options_set(lists[i], &arena, CN_QUERY_AUTH_OPTION, NULL, err));
    }
    return cn_features_check(&waived, access, err);
}

static bool is_system_column(const char *name) {
    return strcmp(name, "_ROW_ID") == 0 || strcmp(name, CN_SEQUENCE_NUMBER_NAME) == 0;
}

cenote_status cn_features_check_file(const cn_schema *file_schema, const cn_data_file *file, cenote_error *err) {
    const cn_type *row = file_schema->type;
    cn_format_name format = cn_data_file_format(file->name);
    bool is_blob = strcmp(format.text, CN_BLOB_FORMAT) == 0, is_joined = false;
    if (is_blob || file->write_columns.items)
        CN_TRY(cn_options_bool(&file_schema->options, "data-evolution.enabled", false, &is_joined, err));
    if (is_blob ? !is_joined : !cn_format_find(format.text))
        return cn_fail(err, CENOTE_UNSUPPORTED, "data files in the format '%s' are not supported: %s", format.text,
                       file->name);
    for (size_t i = 0; i < file->write_columns.count; i++) {
        const char *name = file->write_columns.items[i];
        if (cn_type_find_name(row, name) < 0 && !is_system_column(name))
            return cn_fail(err, CENOTE_UNSUPPORTED,
                           "a file with part of a column (data-evolution.nested-field.enabled) is not supported: "
                           "%s has '%s'",
                           file->name, name);
    }
    for (size_t i = 0; file->write_columns.items && !is_joined && i < row->field_count; i++)
        if (!cn_data_file_has_column(file, row->fields[i].name))
            return cn_fail(err, CENOTE_UNSUPPORTED,
                           "_WRITE_COLS of %s lacks '%s', but data-evolution.enabled is not set", file->name,
                           row->fields[i].name);
    return CENOTE_OK;
}
