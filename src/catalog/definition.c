/* definition.c: compares definitions with schemas. */
#include "catalog/definition.h"

#include "column/type_text.h"

/* Asking for these is no contradiction of a table that leaves them unset. */
static const cenote_option spelled_out_defaults[] = {
    {"bucket", "-1"},           {"changelog-producer", "none"},  {"file.compression", "zstd"},
    {"file.format", "parquet"}, {"merge-engine", "deduplicate"}, {"write-only", "false"},
};

static cenote_status check_columns(const cn_type *wanted, const cn_schema *schema, cenote_error *err) {
    const cn_type *actual = schema->type;
    if (wanted->field_count != actual->field_count)
        return cn_fail(err, CENOTE_INVALID, "it has %zu columns, not %zu", actual->field_count, wanted->field_count);
    for (size_t i = 0; i < wanted->field_count; i++) {
        const cn_field *want = &wanted->fields[i], *have = &actual->fields[i];
        bool nullable = want->type->nullable && cn_names_find(schema->primary_keys, want->name) < 0;
        if (strcmp(want->name, have->name) == 0 && cn_type_equal(want->type, have->type) &&
            nullable == have->type->nullable)
            continue;
        return cn_fail(err, CENOTE_INVALID, "its column %zu is %s %s%s, not %s %s%s", i + 1, have->name,
                       cn_type_name(have->type).text, have->type->nullable ? "" : " NOT NULL", want->name,
                       cn_type_name(want->type).text, nullable ? "" : " NOT NULL");
    }
    return CENOTE_OK;
}

static cenote_status check_key(const char *what, cn_names wanted, cn_names actual, cenote_error *err) {
    bool same = wanted.count == actual.count;
    for (size_t i = 0; same && i < wanted.count; i++) same = strcmp(wanted.items[i], actual.items[i]) == 0;
    if (same || wanted.count == 0) return CENOTE_OK;
    if (actual.count == 0) return cn_fail(err, CENOTE_INVALID, "it has no %s", what);
    CN_AUTO(cn_buffer) names = {0};
    for (size_t i = 0; i < actual.count; i++) cn_buffer_printf(&names, "%s%s", i ? "," : "", actual.items[i]);
    return cn_fail(err, CENOTE_INVALID, "its %s is %s", what, cn_buffer_text(&names));
}

static cenote_status check_key_option(const char *what, const char *text, cn_names actual, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_names wanted;
    CN_TRY(cn_names_split(text, ',', &arena, &wanted, err));
    return check_key(what, wanted, actual, err);
}

static cenote_status check_option(cenote_option wanted, const cn_schema *schema, cenote_error *err) {
    if (strcmp(wanted.key, "primary-key") == 0)
        return check_key_option("primary key", wanted.value, schema->primary_keys, err);
    if (strcmp(wanted.key, "partition") == 0)
        return check_key_option("partition key", wanted.value, schema->partition_keys, err);
    const char *actual = cn_options_text(&schema->options, wanted.key, NULL);
    for (size_t i = 0; !actual && i < CN_COUNT(spelled_out_defaults); i++)
        if (strcmp(spelled_out_defaults[i].key, wanted.key) == 0) actual = spelled_out_defaults[i].value;
    if (!actual) return cn_fail(err, CENOTE_INVALID, "it does not have the option %s", wanted.key);
    if (strcmp(actual, wanted.value) == 0) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "its option %s is %s, not %s", wanted.key, actual, wanted.value);
}

cenote_status cn_definition_check(const cn_table_definition *definition, const cn_schema *schema, cenote_error *err) {
    CN_TRY(check_key("primary key", definition->primary_keys, schema->primary_keys, err));
    CN_TRY(check_key("partition key", definition->partition_keys, schema->partition_keys, err));
    if (definition->type) CN_TRY(check_columns(definition->type, schema, err));
    for (const cenote_option *option = definition->options; option && option->key; option++)
        if (option->value) CN_TRY(check_option(*option, schema, err));
    return CENOTE_OK;
}
