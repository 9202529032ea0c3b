/* arrow_plan.c: reads a foreign Arrow schema: the Paimon type of each field, and how its arrays are to be copied. */
#include "column/arrow_plan.h"

#include "base/cursor.h"
#include "base/map.h"
#include "base/utf8.h"
#include "column/type_text.h"
#include "column/value_text.h"

typedef struct {
    const char *format; /* one that ends in a colon is a prefix */
    cn_arrow_kind kind;
    uint8_t width;
    cn_type_id id;
    uint8_t precision, tens;
} format_rule;

static const format_rule format_rules[] = {
    {"n", CN_ARROW_NULL, 0, CN_TYPE_VARCHAR, 0, 0},
    {"b", CN_ARROW_BITS, 1, CN_TYPE_BOOLEAN, 0, 0},
    {"c", CN_ARROW_PLAIN, 1, CN_TYPE_TINYINT, 0, 0},
    {"s", CN_ARROW_PLAIN, 2, CN_TYPE_SMALLINT, 0, 0},
    {"i", CN_ARROW_PLAIN, 4, CN_TYPE_INT, 0, 0},
    {"l", CN_ARROW_PLAIN, 8, CN_TYPE_BIGINT, 0, 0},
    {"C", CN_ARROW_UNSIGNED, 1, CN_TYPE_SMALLINT, 0, 0},
    {"S", CN_ARROW_UNSIGNED, 2, CN_TYPE_INT, 0, 0},
    {"I", CN_ARROW_UNSIGNED, 4, CN_TYPE_BIGINT, 0, 0},
    {"L", CN_ARROW_UNSIGNED, 8, CN_TYPE_DECIMAL, 20, 0},
    {"e", CN_ARROW_HALF_FLOAT, 2, CN_TYPE_FLOAT, 0, 0},
    {"f", CN_ARROW_PLAIN, 4, CN_TYPE_FLOAT, 0, 0},
    {"g", CN_ARROW_PLAIN, 8, CN_TYPE_DOUBLE, 0, 0},
    {"d:", CN_ARROW_SCALED, 16, CN_TYPE_DECIMAL, 0, 0},
    {"tdD", CN_ARROW_PLAIN, 4, CN_TYPE_DATE, 0, 0},
    {"tdm", CN_ARROW_DATE_MILLIS, 8, CN_TYPE_DATE, 0, 0},
    {"tts", CN_ARROW_SCALED, 4, CN_TYPE_TIME, 0, 3},
    {"ttm", CN_ARROW_SCALED, 4, CN_TYPE_TIME, 3, 0},
    {"ttu", CN_ARROW_SCALED, 8, CN_TYPE_TIME_NANOS, 9, 3},
    {"ttn", CN_ARROW_SCALED, 8, CN_TYPE_TIME_NANOS, 9, 0},
    {"tss:", CN_ARROW_SCALED, 8, CN_TYPE_TIMESTAMP, 0, 3},
    {"tsm:", CN_ARROW_PLAIN, 8, CN_TYPE_TIMESTAMP, 3, 0},
    {"tsu:", CN_ARROW_PLAIN, 8, CN_TYPE_TIMESTAMP, 6, 0},
    {"tsn:", CN_ARROW_PLAIN, 8, CN_TYPE_TIMESTAMP, 9, 0},
    {"u", CN_ARROW_BYTES, 4, CN_TYPE_VARCHAR, 0, 0},
    {"U", CN_ARROW_BYTES, 8, CN_TYPE_VARCHAR, 0, 0},
    {"vu", CN_ARROW_BYTES_VIEW, 16, CN_TYPE_VARCHAR, 0, 0},
    {"z", CN_ARROW_BYTES, 4, CN_TYPE_VARBINARY, 0, 0},
    {"Z", CN_ARROW_BYTES, 8, CN_TYPE_VARBINARY, 0, 0},
    {"vz", CN_ARROW_BYTES_VIEW, 16, CN_TYPE_VARBINARY, 0, 0},
    {"w:", CN_ARROW_FIXED_BYTES, 0, CN_TYPE_BINARY, 0, 0},
    {"+l", CN_ARROW_LIST, 4, CN_TYPE_ARRAY, 0, 0},
    {"+L", CN_ARROW_LIST, 8, CN_TYPE_ARRAY, 0, 0},
    {"+vl", CN_ARROW_LIST_VIEW, 4, CN_TYPE_ARRAY, 0, 0},
    {"+vL", CN_ARROW_LIST_VIEW, 8, CN_TYPE_ARRAY, 0, 0},
    {"+w:", CN_ARROW_FIXED_LIST, 0, CN_TYPE_ARRAY, 0, 0},
    {"+m", CN_ARROW_LIST, 4, CN_TYPE_MAP, 0, 0},
    {"+s", CN_ARROW_STRUCT, 0, CN_TYPE_ROW, 0, 0},
    {"+r", CN_ARROW_RUN_END, 0, CN_TYPE_ROW, 0, 0},
};

static cenote_status plan_field(const struct ArrowSchema *schema, int depth, cn_arena *arena, cn_arrow_plan *plan,
                                cenote_error *err);

static cenote_status malformed(const struct ArrowSchema *schema, cenote_error *err) {
    return cn_fail(err, CENOTE_INVALID, "the Arrow type '%s' is malformed",
                   cn_text_excerpt(cn_bytes_of(schema->format)).text);
}

/* Leaves `out` NULL if the key is absent, or its value is not text. */
static cenote_status find_metadata(const struct ArrowSchema *schema, const char *key, cn_arena *arena, const char **out,
                                   cenote_error *err) {
    const uint8_t *at = (const uint8_t *)schema->metadata;
    int32_t count = at ? (int32_t)cn_load_le32(at) : 0;
    for (size_t offset = 4; count > 0; count--) {
        cn_bytes pair[2];
        for (size_t i = 0; i < 2; i++) {
            pair[i] = (cn_bytes){at + offset + 4, cn_load_le32(at + offset)};
            if (pair[i].size > INT32_MAX) return malformed(schema, err);
            offset += 4 + pair[i].size;
        }
        if (cn_bytes_equal(pair[0], cn_bytes_of(key)) && cn_utf8_valid_size(pair[1]) == pair[1].size)
            CN_SET(*out, cn_arena_copy(arena, pair[1].data, pair[1].size), err);
    }
    return CENOTE_OK;
}

/* Reads up to `most` integers between commas. Returns how many, or 0 if the text is anything else. */
static size_t read_numbers(const char *text, size_t most, int64_t *out) {
    for (size_t count = 0; count < most; text++) {
        size_t size = strcspn(text, ",");
        if (!cn_text_to_int((cn_bytes){(const uint8_t *)text, size}, &out[count])) break;
        if (out[count] < -INT32_MAX || out[count++] > INT32_MAX) break;
        text += size;
        if (!*text) return count;
    }
    return 0;
}

static cenote_status plan_decimal(const struct ArrowSchema *schema, cn_arrow_plan *plan, cn_type *type,
                                  cenote_error *err) {
    int64_t numbers[3] = {0, 0, 128};
    size_t count = read_numbers(schema->format + 2, 3, numbers);
    int64_t precision = numbers[0], scale = numbers[1], bits = numbers[2];
    if (count < 2 || precision < 1 || (bits != 32 && bits != 64 && bits != 128 && bits != 256))
        return malformed(schema, err);
    precision = scale < 0 ? precision - scale : CN_MAX(precision, scale);
    if (precision > 38)
        return cn_fail(err, CENOTE_UNSUPPORTED, "a decimal of %" PRId64 " digits is wider than Paimon's 38", precision);
    type->precision = (int32_t)precision;
    type->scale = (int32_t)CN_MAX(scale, 0);
    plan->tens = (int)(type->scale - scale);
    plan->width = (size_t)bits / 8;
    return CENOTE_OK;
}

static cenote_status plan_children(const struct ArrowSchema *schema, int depth, cn_arena *arena, cn_arrow_plan *plan,
                                   cenote_error *err) {
    CN_NEW(plan->children, arena, (size_t)schema->n_children, err);
    plan->child_count = (size_t)schema->n_children;
    for (size_t i = 0; i < plan->child_count; i++) {
        const struct ArrowSchema *child = schema->children[i];
        cenote_status status = plan_field(child, depth + 1, arena, &plan->children[i], err);
        if (plan->kind == CN_ARROW_STRUCT && child && child->name)
            status = cn_context(status, err, "column '%s'", cn_text_excerpt(cn_bytes_of(child->name)).text);
        CN_TRY(status);
    }
    return CENOTE_OK;
}

static cenote_status row_type(const struct ArrowSchema *schema, const cn_arrow_plan *plan, cn_arena *arena,
                              const cn_type **out, cenote_error *err) {
    CN_AUTO(cn_map) names = {0};
    cn_field *fields;
    CN_NEW(fields, arena, plan->child_count, err);
    for (size_t i = 0; i < plan->child_count; i++) {
        const struct ArrowSchema *child = schema->children[i];
        bool added;
        fields[i] = (cn_field){.type = plan->children[i].type, .id = CN_NO_FIELD_ID};
        CN_SET(fields[i].name, cn_arena_text(arena, child->name ? child->name : ""), err);
        CN_TRY(find_metadata(child, CN_ARROW_DESCRIPTION, arena, &fields[i].description, err));
        cn_bytes name = cn_bytes_of(fields[i].name);
        CN_TRY(cn_map_add(&names, name, NULL, &added, err));
        if (!added || cn_utf8_valid_size(name) != name.size)
            return cn_fail(err, CENOTE_INVALID, "the column name '%s' is %s", cn_text_excerpt(name).text,
                           added ? "not valid UTF-8" : "used twice");
    }
    CN_SET(*out, cn_type_row(arena, fields, plan->child_count, true), err);
    return CENOTE_OK;
}

static bool is_index(const cn_arrow_plan *plan) {
    return plan->kind == CN_ARROW_UNSIGNED || (plan->kind == CN_ARROW_PLAIN && cn_type_is_integer(plan->type));
}

static cenote_status plan_nested(const struct ArrowSchema *schema, cn_type_id id, int depth, cn_arena *arena,
                                 cn_arrow_plan *plan, cn_type *out, cenote_error *err) {
    if (schema->n_children < 0 || (schema->n_children && !schema->children) ||
        (plan->kind != CN_ARROW_STRUCT && schema->n_children != 1 + (plan->kind == CN_ARROW_RUN_END)))
        return malformed(schema, err);
    CN_TRY(plan_children(schema, depth, arena, plan, err));
    const cn_arrow_plan *first = plan->children;
    const cn_type *type;
    if (plan->kind == CN_ARROW_STRUCT) {
        CN_TRY(row_type(schema, plan, arena, &type, err));
    } else if (plan->kind == CN_ARROW_RUN_END) {
        if (!is_index(first) || first->kind != CN_ARROW_PLAIN) return malformed(schema, err);
        type = plan->children[1].type;
    } else if (id == CN_TYPE_MAP) {
        if (first->kind != CN_ARROW_STRUCT || first->child_count != 2) return malformed(schema, err);
        /* Arrow's keys are NOT NULL by rule and not by choice, so they get Paimon's default. */
        const cn_type *key = cn_type_with_nullable(arena, first->children[0].type, true);
        CN_SET(type, cn_type_map(arena, key, first->children[1].type, true), err);
    } else {
        CN_SET(type, cn_type_array(arena, first->type, true), err);
    }
    *out = *type;
    return CENOTE_OK;
}

static const format_rule *find_rule(const char *format) {
    for (const format_rule *rule = format_rules; rule < format_rules + CN_COUNT(format_rules); rule++)
        if (cn_ends_with(rule->format, ":") ? cn_starts_with(format, rule->format) : strcmp(format, rule->format) == 0)
            return rule;
    return NULL;
}

static cenote_status plan_format(const struct ArrowSchema *schema, int depth, cn_arena *arena, cn_arrow_plan *plan,
                                 cn_type *type, cenote_error *err) {
    const char *format = schema->format;
    const format_rule *rule = find_rule(format);
    if (!rule)
        return cn_fail(err, CENOTE_UNSUPPORTED, "Paimon has no type for the Arrow %s '%s'",
                       cn_starts_with(format, "tD")   ? "duration"
                       : cn_starts_with(format, "ti") ? "interval"
                       : cn_starts_with(format, "+u") ? "union"
                                                      : "type",
                       cn_text_excerpt(cn_bytes_of(format)).text);
    *plan = (cn_arrow_plan){.kind = rule->kind, .width = rule->width, .tens = rule->tens};
    const char *parameters = format + strlen(rule->format);
    if (rule->kind == CN_ARROW_FIXED_BYTES || rule->kind == CN_ARROW_FIXED_LIST) {
        int64_t width;
        if (!read_numbers(parameters, 1, &width) || width < 0) return malformed(schema, err);
        plan->width = (size_t)width;
    }
    if (*format == '+') return plan_nested(schema, rule->id, depth, arena, plan, type, err);
    *type = *cn_type_simple(rule->id, true);
    type->precision = rule->precision;
    if (rule->id == CN_TYPE_BINARY) type->length = (int32_t)CN_MAX(plan->width, 1);
    if (rule->id == CN_TYPE_TIMESTAMP && *parameters) type->id = CN_TYPE_TIMESTAMP_LTZ;
    return *format == 'd' ? plan_decimal(schema, plan, type, err) : CENOTE_OK;
}

static cenote_status plan_dictionary(const struct ArrowSchema *schema, int depth, cn_arena *arena, cn_arrow_plan *plan,
                                     cn_type *type, cenote_error *err) {
    struct ArrowSchema indexes = {.format = schema->format};
    *plan = (cn_arrow_plan){.kind = CN_ARROW_DICTIONARY, .child_count = 2};
    CN_NEW(plan->children, arena, 2, err);
    CN_TRY(plan_field(&indexes, depth, arena, &plan->children[0], err));
    if (!is_index(&plan->children[0])) return malformed(schema, err);
    CN_TRY(plan_field(schema->dictionary, depth + 1, arena, &plan->children[1], err));
    *type = *plan->children[1].type;
    return CENOTE_OK;
}

/* A label outlives conversions in other libraries, so one that no longer fits the data's type is ignored. */
static cenote_status apply_label(const struct ArrowSchema *schema, cn_arena *arena, cn_type *type, cenote_error *err) {
    const char *text = NULL;
    const cn_type *label;
    CN_TRY(find_metadata(schema, CN_ARROW_TYPE, arena, &text, err));
    cenote_status status = text ? cn_type_parse(text, arena, &label, NULL) : CENOTE_INVALID;
    if (status != CENOTE_OK) return status == CENOTE_NO_MEMORY ? cn_no_memory(err) : CENOTE_OK;
    if (strcmp(cn_arrow_format_of(label).text, cn_arrow_format_of(type).text) != 0) return CENOTE_OK;
    cn_type labelled = *type;
    labelled.id = label->id;
    labelled.length = label->length;
    if (cn_type_is_nested(label) && !cn_type_equal(&labelled, label)) return CENOTE_OK;
    *type = cn_type_is_nested(label) && label->id != CN_TYPE_VARIANT ? labelled : *label;
    return CENOTE_OK;
}

static cenote_status plan_field(const struct ArrowSchema *schema, int depth, cn_arena *arena, cn_arrow_plan *plan,
                                cenote_error *err) {
    if (!schema || !schema->format) return cn_fail(err, CENOTE_INVALID, "an Arrow field has no type");
    if (depth > CN_MAX_TYPE_DEPTH)
        return cn_fail(err, CENOTE_UNSUPPORTED, "the type nests deeper than %d levels", CN_MAX_TYPE_DEPTH);
    cn_type type;
    CN_TRY(schema->dictionary ? plan_dictionary(schema, depth, arena, plan, &type, err)
                              : plan_format(schema, depth, arena, plan, &type, err));
    CN_TRY(apply_label(schema, arena, &type, err));
    type.nullable = depth > 1 && ((schema->flags & ARROW_FLAG_NULLABLE) || plan->kind == CN_ARROW_NULL);
    CN_SET(plan->type, cn_type_new(arena, type), err);
    return CENOTE_OK;
}

cenote_status cn_arrow_plan_build(const struct ArrowSchema *schema, cn_arena *arena, cn_arrow_plan *out,
                                  cenote_error *err) {
    if (!schema || !schema->release) return cn_fail(err, CENOTE_INVALID, "the Arrow schema has been released");
    if (!schema->format || strcmp(schema->format, "+s") != 0 || schema->dictionary)
        return cn_fail(err, CENOTE_INVALID, "the Arrow data is a single column; a table or a record batch is needed");
    struct ArrowSchema root = *schema;
    root.metadata = NULL;
    return plan_field(&root, 1, arena, out, err);
}

cenote_status cn_arrow_import_schema(const struct ArrowSchema *schema, cn_arena *arena, const cn_type **out,
                                     cenote_error *err) {
    cn_arrow_plan plan;
    CN_TRY(cn_arrow_plan_build(schema, arena, &plan, err));
    *out = plan.type;
    return CENOTE_OK;
}
