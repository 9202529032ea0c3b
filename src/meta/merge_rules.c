/* merge_rules.c: parses the merge engines' options, and rejects the combinations that could not be merged. */
#include "meta/merge_rules.h"

#include "base/nearest.h"
#include "column/lookup.h"
#include "column/type_text.h"

#define GROUP_SUFFIX ".sequence-group"
#define REMOVE_ON_GROUP "partial-update.remove-record-on-sequence-group"

static bool is_anything(const cn_type *type) { return type != NULL; }
static bool is_number(const cn_type *type) { return type->id >= CN_TYPE_TINYINT && type->id <= CN_TYPE_DECIMAL; }
static bool is_comparable(const cn_type *type) { return type->id <= CN_TYPE_VARBINARY; }
static bool is_boolean(const cn_type *type) { return type->id == CN_TYPE_BOOLEAN; }
static bool is_text(const cn_type *type) { return type->id == CN_TYPE_VARCHAR && type->length == CN_UNBOUNDED; }
static bool is_bytes(const cn_type *type) { return type->id == CN_TYPE_VARBINARY; }
static bool is_array(const cn_type *type) { return type->id == CN_TYPE_ARRAY; }
static bool is_map(const cn_type *type) { return type->id == CN_TYPE_MAP; }
static bool is_array_of_rows(const cn_type *type) { return is_array(type) && type->fields->type->id == CN_TYPE_ROW; }
static const cn_type *map_value(const cn_type *type) { return type->fields->type->fields[1].type; }
static bool is_map_to_rows(const cn_type *type) {
    return is_map(type) && map_value(type)->id == CN_TYPE_ROW && map_value(type)->field_count >= 2;
}

static const struct {
    const char *name;
    cn_fold_function function;
    bool can_retract;
    bool (*accepts)(const cn_type *type);
    const char *accepted;
} functions[] = {
    {"last_value", CN_FOLD_LAST_VALUE, true, is_anything, NULL},
    {"last_non_null_value", CN_FOLD_LAST_NON_NULL, true, is_anything, NULL},
    {"first_value", CN_FOLD_FIRST_VALUE, false, is_anything, NULL},
    {"first_non_null_value", CN_FOLD_FIRST_NON_NULL, false, is_anything, NULL},
    {"first_not_null_value", CN_FOLD_FIRST_NON_NULL, false, is_anything, NULL},
    {"min", CN_FOLD_MIN, false, is_comparable, "a scalar"},
    {"max", CN_FOLD_MAX, false, is_comparable, "a scalar"},
    {"bool_and", CN_FOLD_MIN, false, is_boolean, "a BOOLEAN"},
    {"bool_or", CN_FOLD_MAX, false, is_boolean, "a BOOLEAN"},
    {"sum", CN_FOLD_SUM, true, is_number, "a number"},
    {"product", CN_FOLD_PRODUCT, true, is_number, "a number"},
    {"listagg", CN_FOLD_LISTAGG, false, is_text, "a STRING"},
    {"rbm32", CN_FOLD_RBM32, false, is_bytes, "BYTES"},
    {"rbm64", CN_FOLD_RBM64, false, is_bytes, "BYTES"},
    {"collect", CN_FOLD_COLLECT, true, is_array, "an ARRAY"},
    {"merge_map", CN_FOLD_MERGE_MAP, true, is_map, "a MAP"},
    {"merge_map_with_keytime", CN_FOLD_MERGE_MAP_WITH_KEYTIME, false, is_map_to_rows,
     "a MAP to a ROW of two or more fields"},
    {"nested_update", CN_FOLD_NESTED_UPDATE, true, is_array_of_rows, "an ARRAY of ROW"},
    {"nested_partial_update", CN_FOLD_NESTED_PARTIAL_UPDATE, false, is_array_of_rows, "an ARRAY of ROW"},
};

static bool has_column(const cn_column_set *set, size_t column) {
    for (size_t i = 0; i < set->count; i++)
        if (set->indexes[i] == column) return true;
    return false;
}

/* The fields of `row` in a comma-separated list, which `option` gave. */
static cenote_status find_fields(const cn_type *row, const char *list, const char *option, bool must_compare,
                                 cn_arena *arena, cn_column_set *out, cenote_error *err) {
    cn_names names;
    size_t *indexes;
    CN_TRY(cn_names_split(list, ',', arena, &names, err));
    CN_NEW(indexes, arena, names.count, err);
    for (size_t i = 0; i < names.count; i++) {
        ptrdiff_t index = cn_type_find_name(row, names.items[i]);
        if (index < 0)
            return cn_suggest_column(cn_fail(err, CENOTE_INVALID, "the option '%s' names '%s', which is not a column",
                                             option, names.items[i]),
                                     row, names.items[i], err);
        if (must_compare && !is_comparable(row->fields[index].type))
            return cn_fail(err, CENOTE_INVALID, "the option '%s' orders by '%s', but %s has no order", option,
                           names.items[i], cn_type_name(row->fields[index].type).text);
        indexes[i] = (size_t)index;
    }
    *out = (cn_column_set){indexes, names.count, cn_type_project(arena, row, indexes, names.count)};
    return out->type ? CENOTE_OK : cn_no_memory(err);
}

/* The options spelled fields.<column>.<setting>, by their setting. */
static cenote_status settings_of(const cn_options *options, const char *column, cn_arena *arena, cn_options *out,
                                 cenote_error *err) {
    const char *prefix;
    CN_SET(prefix, cn_arena_printf(arena, "fields.%s.", column), err);
    for (const cenote_option *option = options->items; option < options->items + options->count; option++)
        if (cn_starts_with(option->key, prefix))
            CN_TRY(cn_options_set(out, arena, option->key + strlen(prefix), option->value, err));
    return CENOTE_OK;
}

static cenote_status parse_nested(const cn_options *settings, const cn_type *row, cn_arena *arena, cn_column_rule *rule,
                                  cenote_error *err) {
    static const char *const strategies[] = {"merge", "ignore", "error", NULL};
    static const char *const key = "nested-key", *const sequence = "nested-sequence-field";
    static const char *const strategy = "nested-key-null-strategy";
    int null_keys;
    CN_TRY(find_fields(row, cn_options_text(settings, key, NULL), key, false, arena, &rule->nested_key, err));
    CN_TRY(cn_options_choice(settings, strategy, strategies, &null_keys, err));
    rule->null_keys = (cn_null_keys)null_keys;
    if (rule->function == CN_FOLD_NESTED_UPDATE) {
        CN_TRY(find_fields(row, cn_options_text(settings, sequence, NULL), sequence, true, arena,
                           &rule->nested_sequence, err));
        CN_TRY(cn_options_int(settings, "count-limit", rule->count_limit, &rule->count_limit, err));
    }
    rule->count_limit = CN_MIN(CN_MAX(rule->count_limit, 0), INT32_MAX);
    const char *dependent = rule->function == CN_FOLD_NESTED_PARTIAL_UPDATE ? rule->name
                            : rule->nested_sequence.count                   ? sequence
                            : cn_options_text(settings, strategy, NULL)     ? strategy
                                                                            : NULL;
    if (!dependent || rule->nested_key.count) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "%s needs the column's option '%s'", dependent, key);
}

static cenote_status parse_time_field(const cn_options *settings, const cn_type *row, cn_column_rule *rule,
                                      cenote_error *err) {
    const char *name = cn_options_text(settings, "ts-field", row->fields[row->field_count - 1].name);
    ptrdiff_t index = cn_type_find_name(row, name);
    if (index < 0 || !cn_type_is_string(row->fields[index].type))
        return cn_fail(err, CENOTE_INVALID, "%s needs a string field as its time ('ts-field'), which '%s' is not",
                       rule->name, name);
    rule->time_field = (size_t)index;
    return CENOTE_OK;
}

static cenote_status fail_for_function(const char *name, cenote_error *err) {
    cn_nearest nearest = cn_nearest_to(cn_bytes_of(name));
    for (size_t i = 0; i < CN_COUNT(functions); i++) cn_nearest_offer(&nearest, functions[i].name);
    return cn_suggest(cn_fail(err, CENOTE_INVALID, "there is no aggregate function '%s'", name), nearest.best, err);
}

static cenote_status parse_function(const char *name, const cn_options *settings, const cn_type *type, cn_arena *arena,
                                    cn_column_rule *rule, cenote_error *err) {
    if (strcmp(name, "hll_sketch") == 0 || strcmp(name, "theta_sketch") == 0)
        return cn_fail(err, CENOTE_UNSUPPORTED, "the aggregate function %s is not supported", name);
    size_t at = 0;
    while (at < CN_COUNT(functions) && strcmp(functions[at].name, name) != 0) at++;
    if (at == CN_COUNT(functions)) return fail_for_function(name, err);
    if (!functions[at].accepts(type))
        return cn_fail(err, CENOTE_INVALID, "the aggregate function %s needs %s, not %s", name, functions[at].accepted,
                       cn_type_name(type).text);
    rule->function = functions[at].function;
    rule->name = functions[at].name;
    rule->can_retract = functions[at].can_retract;
    rule->delimiter = cn_options_text(settings, "list-agg-delimiter", ",");
    rule->count_limit = INT32_MAX;
    CN_TRY(cn_options_bool(settings, "ignore-retract", false, &rule->ignore_retract, err));
    CN_TRY(cn_options_bool(settings, "distinct", false, &rule->distinct, err));
    switch (rule->function) {
    case CN_FOLD_LISTAGG:
        if (*rule->delimiter || !rule->distinct) return CENOTE_OK;
        return cn_fail(err, CENOTE_UNSUPPORTED,
                       "a distinct listagg with an empty 'list-agg-delimiter' is not supported");
    case CN_FOLD_MERGE_MAP_WITH_KEYTIME: return parse_time_field(settings, map_value(type), rule, err);
    case CN_FOLD_NESTED_UPDATE:
    case CN_FOLD_NESTED_PARTIAL_UPDATE: return parse_nested(settings, type->fields->type, arena, rule, err);
    default: return CENOTE_OK;
    }
}

/* `rule` already has its group, and in a group the function that its place there implies. */
static cenote_status parse_column(const cn_table_config *config, size_t column, bool remove_on_delete, cn_arena *arena,
                                  cn_column_rule *rule, cenote_error *err) {
    const cn_field *field = &config->schema->type->fields[column];
    bool aggregating = config->merge_engine == CN_ENGINE_AGGREGATION;
    rule->can_retract = true;
    if (has_column(&config->primary_key, column) || has_column(&config->partition, column)) {
        rule->function = CN_FOLD_KEY;
        return CENOTE_OK;
    }
    if (rule->function == CN_FOLD_ORDERING) return CENOTE_OK;
    cn_options settings = {0};
    CN_TRY(settings_of(&config->options, field->name, arena, &settings, err));
    const char *name = cn_options_text(&settings, "aggregate-function", NULL);
    if (has_column(&config->sequence, column)) {
        if (name) return cn_fail(err, CENOTE_INVALID, "a 'sequence.field' cannot have an aggregate function");
        if (aggregating) name = "last_value";
    }
    if (!name) name = cn_options_text(&config->options, "fields.default-aggregate-function", NULL);
    if (!name && rule->group >= 0) return CENOTE_OK;
    CN_TRY(parse_function(name ? name : "last_non_null_value", &settings, field->type, arena, rule, err));
    if (!aggregating && rule->group < 0 && rule->function != CN_FOLD_LAST_NON_NULL)
        return cn_fail(err, CENOTE_INVALID, "with partial-update, the aggregate function %s needs a sequence-group",
                       name);
    if (aggregating && remove_on_delete && rule->ignore_retract)
        return cn_fail(err, CENOTE_INVALID, "'ignore-retract' contradicts 'aggregation.remove-record-on-delete'");
    return CENOTE_OK;
}

static cenote_status join_group(const cn_table_config *config, const char *option, cn_column_set members,
                                cn_fold_function place, ptrdiff_t group, cn_column_rule *columns, cenote_error *err) {
    for (size_t i = 0; i < members.count; i++) {
        const char *name = members.type->fields[i].name;
        cn_column_rule *rule = &columns[members.indexes[i]];
        if (has_column(&config->primary_key, members.indexes[i]))
            return cn_fail(err, CENOTE_INVALID, "the option '%s' includes the key column '%s'", option, name);
        /* Java's result for a shared ordering column depends on the order of a hash table. */
        if (rule->group >= 0 && rule->group != group)
            return cn_fail(err,
                           rule->function == CN_FOLD_PROTECTED && place == CN_FOLD_PROTECTED ? CENOTE_INVALID
                                                                                             : CENOTE_UNSUPPORTED,
                           "column '%s' is in more than one sequence-group", name);
        *rule = (cn_column_rule){.function = place, .name = "a sequence-group", .group = group};
    }
    return CENOTE_OK;
}

static cenote_status parse_group(const cn_table_config *config, const cenote_option *option, cn_arena *arena,
                                 ptrdiff_t number, cn_sequence_group *group, cn_column_rule *columns,
                                 cenote_error *err) {
    const cn_type *row = config->schema->type;
    const char *names = option->key + strlen("fields."), *list;
    size_t size = strlen(names) - CN_MIN(strlen(names), strlen(GROUP_SUFFIX));
    CN_SET(list, cn_arena_copy(arena, names, size), err);
    cn_column_set members;
    CN_TRY(find_fields(row, list, option->key, true, arena, &group->ordering, err));
    CN_TRY(find_fields(row, option->value, option->key, false, arena, &members, err));
    if (!group->ordering.count) return cn_fail(err, CENOTE_INVALID, "the option '%s' names no column", option->key);
    CN_TRY(join_group(config, option->key, members, CN_FOLD_PROTECTED, number, columns, err));
    return join_group(config, option->key, group->ordering, CN_FOLD_ORDERING, number, columns, err);
}

static cenote_status parse_groups(const cn_table_config *config, cn_arena *arena, cn_column_rule *columns,
                                  cn_merge_rules *rules, cenote_error *err) {
    const cn_options *options = &config->options;
    cn_sequence_group *groups;
    CN_NEW(groups, arena, options->count, err);
    rules->groups = groups;
    for (const cenote_option *option = options->items; option < options->items + options->count; option++) {
        if (!cn_starts_with(option->key, "fields.") || !cn_ends_with(option->key, GROUP_SUFFIX)) continue;
        CN_TRY(parse_group(config, option, arena, (ptrdiff_t)rules->group_count, &groups[rules->group_count], columns,
                           err));
        rules->group_count++;
    }
    cn_column_set removing;
    CN_TRY(find_fields(config->schema->type, cn_options_text(options, REMOVE_ON_GROUP, NULL), REMOVE_ON_GROUP, false,
                       arena, &removing, err));
    for (size_t i = 0; i < removing.count; i++) {
        const cn_column_rule *rule = &columns[removing.indexes[i]];
        if (rule->function != CN_FOLD_ORDERING)
            return cn_fail(err, CENOTE_INVALID, "the option '%s' names '%s', which orders no sequence-group",
                           REMOVE_ON_GROUP, removing.type->fields[i].name);
        groups[rule->group].removes_row = true;
    }
    if (config->ignore_delete && (removing.count || rules->remove_on_delete))
        return cn_fail(err, CENOTE_INVALID, "'ignore-delete' contradicts '%s'",
                       removing.count ? REMOVE_ON_GROUP : "partial-update.remove-record-on-delete");
    if (rules->remove_on_delete && rules->group_count)
        return cn_fail(err, CENOTE_INVALID,
                       "'partial-update.remove-record-on-delete' cannot be combined with a sequence-group; use '%s'",
                       REMOVE_ON_GROUP);
    return CENOTE_OK;
}

static cenote_status check_sequence_field(const cn_table_config *config, cenote_error *err) {
    if (!config->sequence.count) return CENOTE_OK;
    if (config->merge_engine == CN_ENGINE_FIRST_ROW)
        return cn_fail(err, CENOTE_INVALID, "'sequence.field' cannot be combined with merge-engine=first-row");
    if (config->bucket_mode == CN_BUCKETS_CROSS_PARTITION)
        return cn_fail(err, CENOTE_INVALID, "'sequence.field' needs a primary key that has every partition column");
    return CENOTE_OK;
}

cenote_status cn_merge_rules_parse(const cn_table_config *config, cn_arena *arena, cn_merge_rules *out,
                                   cenote_error *err) {
    *out = (cn_merge_rules){0};
    if (cn_table_has_key(config)) CN_TRY(check_sequence_field(config, err));
    if (!cn_engine_folds(config)) return CENOTE_OK;
    const cn_type *row = config->schema->type;
    bool aggregating = config->merge_engine == CN_ENGINE_AGGREGATION;
    cn_column_rule *columns;
    CN_NEW(columns, arena, row->field_count, err);
    for (size_t i = 0; i < row->field_count; i++) columns[i].group = -1;
    cn_merge_rules rules = {.columns = columns};
    CN_TRY(
        cn_options_bool(&config->options,
                        aggregating ? "aggregation.remove-record-on-delete" : "partial-update.remove-record-on-delete",
                        false, &rules.remove_on_delete, err));
    if (!aggregating) CN_TRY(parse_groups(config, arena, columns, &rules, err));
    for (size_t i = 0; i < row->field_count; i++)
        CN_TRY(cn_context(parse_column(config, i, rules.remove_on_delete, arena, &columns[i], err), err, "column '%s'",
                          row->fields[i].name));
    *out = rules;
    return CENOTE_OK;
}
