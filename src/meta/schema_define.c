/* schema_define.c: makes a new table's first schema, and rejects the definitions that Java would. */
#include "base/map.h"
#include "column/default_value.h"
#include "column/lookup.h"
#include "column/type_text.h"
#include "column/value_text.h"
#include "meta/file_index/file_index.h"
#include "meta/option_values.h"
#include "meta/refusals.h"

cenote_status cn_field_check_default(const cn_field *field, cenote_error *err) {
    return field->default_value ? cn_default_check(field, err) : CENOTE_OK;
}

/* Numbers the fields inside `type`. A top-level column comes before its contents, and a nested field after its own. */
static cenote_status number_fields(const cn_type *type, bool top_level, bool named, int32_t *last_id, cn_arena *arena,
                                   const cn_type **out, cenote_error *err) {
    *out = type;
    if (type->id == CN_TYPE_TIME_NANOS)
        CN_SET(*out, cn_type_new(arena, (cn_type){CN_TYPE_TIME, type->nullable, .precision = 3}), err);
    if (!cn_type_is_nested(type) || type->id == CN_TYPE_VARIANT) return CENOTE_OK;
    if (type->field_count == 0)
        return cn_fail(err, CENOTE_INVALID, "a %s needs at least one column", top_level ? "table" : "ROW");
    CN_AUTO(cn_map) names = {0};
    cn_field *fields;
    CN_SET(fields, cn_arena_copy(arena, type->fields, type->field_count * sizeof *fields), err);
    for (cn_field *field = fields; field < fields + type->field_count; field++) {
        bool is_new;
        CN_TRY(cn_map_add(&names, cn_bytes_of(field->name), NULL, &is_new, err));
        if (!is_new) return cn_fail(err, CENOTE_INVALID, "two columns are named '%s'", field->name);
        if (field->name[strspn(field->name, " \t\r\n")] == '\0')
            return cn_fail(err, CENOTE_INVALID, "column %td has a blank name", field - fields + 1);
        field->id = top_level ? ++*last_id : CN_NO_FIELD_ID;
        bool names_children = field->type->id == CN_TYPE_ROW && !cn_type_is_map(type);
        cenote_status status = number_fields(field->type, false, names_children, last_id, arena, &field->type, err);
        if (status == CENOTE_OK && top_level) status = cn_field_check_default(field, err);
        CN_TRY(cn_context(status, err, "column %s", field->name));
        if (named && !top_level) field->id = ++*last_id;
    }
    cn_type numbered = *type;
    numbered.fields = fields;
    numbered.nullable &= !top_level;
    CN_SET(*out, cn_type_new(arena, numbered), err);
    return CENOTE_OK;
}

cenote_status cn_field_number(cn_field *field, int32_t *last_id, cn_arena *arena, cenote_error *err) {
    if (*last_id >= CN_KEY_FIELD_ID_START / 2)
        return cn_fail(err, CENOTE_INVALID, "the table has run out of field ids");
    field->id = ++*last_id;
    return number_fields(field->type, false, field->type->id == CN_TYPE_ROW, last_id, arena, &field->type, err);
}

/* The list comes from the definition or from an option, which is then not stored. */
static cenote_status take_keys(cn_names given, const char *option, cn_schema *schema, cn_arena *arena, cn_names *out,
                               cenote_error *err) {
    const char *text = cn_options_text(&schema->options, option, NULL);
    if (text && given.count > 0)
        return cn_fail(err, CENOTE_INVALID, "the option '%s' is given as well as a list of those columns", option);
    if (text) {
        CN_TRY(cn_names_split(text, ',', arena, out, err));
        return cn_options_set(&schema->options, arena, option, NULL, err);
    }
    out->count = given.count;
    CN_NEW(out->items, arena, given.count, err);
    for (size_t i = 0; i < given.count; i++) CN_SET(out->items[i], cn_arena_text(arena, given.items[i]), err);
    return CENOTE_OK;
}

static cenote_status check_columns(cn_schema *schema, cn_arena *arena, cenote_error *err) {
    static const char *reserved[] = {CN_SEQUENCE_NUMBER_NAME, CN_VALUE_KIND_NAME, "_LEVEL", "rowkind", "_ROW_ID"};
    bool nullable_keys;
    cn_field *fields;
    CN_TRY(cn_options_bool(&schema->options, "primary-key.nullable", false, &nullable_keys, err));
    CN_SET(fields, cn_arena_copy(arena, schema->type->fields, schema->type->field_count * sizeof *fields), err);
    for (cn_field *field = fields; field < fields + schema->type->field_count; field++) {
        if (cn_starts_with(field->name, CN_KEY_PREFIX) ||
            cn_names_find((cn_names){reserved, CN_COUNT(reserved)}, field->name) >= 0)
            return cn_fail(err, CENOTE_INVALID, "Paimon reserves the column name '%s'", field->name);
        if (!nullable_keys && cn_names_find(schema->primary_keys, field->name) >= 0)
            CN_SET(field->type, cn_type_with_nullable(arena, field->type, false), err);
    }
    CN_SET(schema->type, cn_type_row(arena, fields, schema->type->field_count, false), err);
    return CENOTE_OK;
}

static bool has_column(const cn_column_set *set, size_t column) {
    for (size_t i = 0; i < set->count; i++)
        if (set->indexes[i] == column) return true;
    return false;
}

static cenote_status check_buckets(const cn_table_config *config, cenote_error *err) {
    bool has_bucket_key = cn_options_text(&config->options, "bucket-key", NULL) != NULL;
    if (config->bucket_count == -1 && has_bucket_key)
        return cn_fail(err, CENOTE_INVALID, "'bucket-key' needs a fixed number of buckets: set 'bucket' too");
    if (config->bucket_mode == CN_BUCKETS_FIXED && config->bucket_key.count == 0)
        return cn_fail(err, CENOTE_INVALID, "a table with 'bucket' but no primary key needs 'bucket-key'");
    for (size_t i = 0; i < config->bucket_key.count; i++) {
        const char *name = config->bucket_key.type->fields[i].name;
        if (has_column(&config->partition, config->bucket_key.indexes[i]))
            return cn_fail(err, CENOTE_INVALID, "'bucket-key' cannot include the partition column '%s'", name);
        if (cn_table_has_key(config) && !has_column(&config->primary_key, config->bucket_key.indexes[i]))
            return cn_fail(err, CENOTE_INVALID, "the 'bucket-key' column '%s' is not in the primary key", name);
    }
    return CENOTE_OK;
}

/* Options spelled fields.<a>[,<b>...].<setting> must name columns. */
static cenote_status check_field_options(const cn_schema *schema, cn_arena *scratch, cenote_error *err) {
    for (size_t i = 0; i < schema->options.count; i++) {
        const char *key = schema->options.items[i].key, *list;
        if (!cn_starts_with(key, "fields.") || strcmp(key, "fields.default-aggregate-function") == 0) continue;
        cn_names names;
        CN_SET(list, cn_arena_copy(scratch, key + strlen("fields."), strcspn(key + strlen("fields."), ".")), err);
        CN_TRY(cn_names_split(list, ',', scratch, &names, err));
        for (size_t n = 0; n < names.count; n++)
            if (cn_type_find_name(schema->type, names.items[n]) < 0)
                return cn_suggest_column(
                    cn_fail(err, CENOTE_INVALID, "the option '%s' names no column of the table", key), schema->type,
                    names.items[n], err);
    }
    return CENOTE_OK;
}

static cenote_status check_retention(const cn_options *options, cenote_error *err) {
    int64_t least, most, retained_ms;
    CN_TRY(cn_options_int(options, "snapshot.num-retained.min", 10, &least, err));
    CN_TRY(cn_options_int(options, "snapshot.num-retained.max", INT32_MAX, &most, err));
    CN_TRY(cn_options_duration(options, "snapshot.time-retained", 0, &retained_ms, err));
    if (least >= 1 && least <= most) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID,
                   "'snapshot.num-retained.min' (%" PRId64 ") must be from 1 to 'snapshot.num-retained.max' (%" PRId64
                   ")",
                   least, most);
}

static cenote_status check_schema(const cn_schema *schema, bool applies_refusals, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    CN_AUTO(cn_buffer) json = {0};
    cn_table_config config;
    CN_TRY(cn_table_config_parse(schema, NULL, &scratch, &config, err));
    CN_TRY(check_buckets(&config, err));
    CN_TRY(check_field_options(schema, &scratch, err));
    CN_TRY(cn_file_index_check(&config, err));
    CN_TRY(check_retention(&schema->options, err));
    if (applies_refusals) CN_TRY(cn_features_check(&config, CN_ACCESS_CREATE, err));
    if (applies_refusals) CN_TRY(cn_option_values_check_writable(&config, err));
    /* What cannot be written and read back must not become a table. */
    cn_schema reread;
    CN_TRY(cn_schema_format(schema, &json, err));
    return cn_schema_parse(cn_buffer_bytes(&json), &scratch, &reread, err);
}

static cenote_status settle(cn_schema *schema, bool applies_refusals, cn_arena *arena, cenote_error *err) {
    CN_TRY(take_keys(schema->primary_keys, "primary-key", schema, arena, &schema->primary_keys, err));
    CN_TRY(take_keys(schema->partition_keys, "partition", schema, arena, &schema->partition_keys, err));
    CN_TRY(check_columns(schema, arena, err));
    return check_schema(schema, applies_refusals, err);
}

cenote_status cn_schema_settle(cn_schema *schema, cn_arena *arena, cenote_error *err) {
    return settle(schema, false, arena, err);
}

cenote_status cn_schema_define(const cn_table_definition *definition, int64_t now_ms, cn_arena *arena, cn_schema *out,
                               cenote_error *err) {
    cn_schema schema = {.version = CN_SCHEMA_VERSION, .highest_field_id = -1, .time_ms = now_ms};
    CN_SET(schema.type, cn_type_clone(arena, definition->type), err);
    CN_TRY(number_fields(schema.type, true, true, &schema.highest_field_id, arena, &schema.type, err));
    if (definition->comment) CN_SET(schema.comment, cn_arena_text(arena, definition->comment), err);
    CN_TRY(cn_options_set_all(&schema.options, arena, definition->options, err));
    CN_TRY(cn_option_values_check(&schema.options, NULL, err));
    schema.primary_keys = definition->primary_keys;
    schema.partition_keys = definition->partition_keys;
    CN_TRY(settle(&schema, !definition->is_for_others, arena, err));
    *out = schema;
    return CENOTE_OK;
}
