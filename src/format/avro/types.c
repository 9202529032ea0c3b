/* types.c: maps Avro schemas to Paimon's types and back.
 * Java Paimon swaps the meanings of Avro's `timestamp` and `local-timestamp`, so files whose record is in its namespace
 * are read its way, and all others as the Avro specification says. */
#include "column/type_text.h"
#include "format/avro/schema.h"

typedef struct {
    cn_arena *arena;
    bool from_paimon;
} mapper;

static const struct {
    const char *logical;
    cn_avro_kind kind;
    cn_type_id id; /* as Paimon means it */
    int32_t precision;
} temporal_types[] = {
    {"date", CN_AVRO_INT, CN_TYPE_DATE, 0},
    {"time-millis", CN_AVRO_INT, CN_TYPE_TIME, 3},
    {"time-micros", CN_AVRO_LONG, CN_TYPE_TIME_NANOS, 6},
    {"timestamp-millis", CN_AVRO_LONG, CN_TYPE_TIMESTAMP, 3},
    {"timestamp-micros", CN_AVRO_LONG, CN_TYPE_TIMESTAMP, 6},
    {"timestamp-nanos", CN_AVRO_LONG, CN_TYPE_TIMESTAMP, 9},
    {"local-timestamp-millis", CN_AVRO_LONG, CN_TYPE_TIMESTAMP_LTZ, 3},
    {"local-timestamp-micros", CN_AVRO_LONG, CN_TYPE_TIMESTAMP_LTZ, 6},
    {"local-timestamp-nanos", CN_AVRO_LONG, CN_TYPE_TIMESTAMP_LTZ, 9},
};

/* An annotation that is unknown or invalid is ignored, as the specification says. */
static const cn_type *scalar_type(const mapper *self, const cn_avro_node *node) {
    for (size_t i = 0; i < CN_COUNT(temporal_types); i++) {
        if (node->kind != temporal_types[i].kind || strcmp(node->logical, temporal_types[i].logical) != 0) continue;
        cn_type type = {.id = temporal_types[i].id, .precision = temporal_types[i].precision};
        if (cn_type_is_timestamp(&type) && !self->from_paimon)
            type.id = type.id == CN_TYPE_TIMESTAMP ? CN_TYPE_TIMESTAMP_LTZ : CN_TYPE_TIMESTAMP;
        return cn_type_new(self->arena, type);
    }
    bool binary = node->kind == CN_AVRO_BYTES || node->kind == CN_AVRO_FIXED;
    if (binary && strcmp(node->logical, "decimal") == 0 && node->precision >= 1 && node->precision <= 38 &&
        node->scale >= 0 && node->scale <= node->precision) {
        cn_type type = {.id = CN_TYPE_DECIMAL, .precision = (int32_t)node->precision, .scale = (int32_t)node->scale};
        return cn_type_new(self->arena, type);
    }
    switch (node->kind) {
    case CN_AVRO_BOOLEAN: return cn_type_simple(CN_TYPE_BOOLEAN, false);
    case CN_AVRO_INT: return cn_type_simple(CN_TYPE_INT, false);
    case CN_AVRO_LONG: return cn_type_simple(CN_TYPE_BIGINT, false);
    case CN_AVRO_FLOAT: return cn_type_simple(CN_TYPE_FLOAT, false);
    case CN_AVRO_DOUBLE: return cn_type_simple(CN_TYPE_DOUBLE, false);
    default: return cn_type_simple(binary ? CN_TYPE_VARBINARY : CN_TYPE_VARCHAR, node->kind == CN_AVRO_NULL);
    }
}

static const cn_type *type_of(const mapper *self, const cn_avro_node *node);

/* A record, or a union of several types as a ROW with a field for each branch that is not null. */
static const cn_type *row_type(const mapper *self, const cn_avro_node *node) {
    cn_field *fields = cn_arena_alloc(self->arena, node->count, sizeof *fields);
    if (!fields) return NULL;
    size_t count = 0;
    bool is_union = node->kind == CN_AVRO_UNION, nullable = false;
    for (size_t i = 0; i < node->count; i++) {
        if (is_union && node->children[i]->kind == CN_AVRO_NULL) {
            nullable = true;
            continue;
        }
        const cn_type *type = type_of(self, node->children[i]);
        if (is_union) type = cn_type_with_nullable(self->arena, type, true);
        const char *name = is_union ? cn_arena_printf(self->arena, "member%zu", count) : node->labels[i];
        if (!type || !name) return NULL;
        fields[count++] = (cn_field){.name = name, .type = type, .id = CN_NO_FIELD_ID};
    }
    return cn_type_row(self->arena, fields, count, nullable);
}

static const cn_type *type_of(const mapper *self, const cn_avro_node *node) {
    const cn_avro_node *inner = cn_avro_unwrap(node);
    if (inner != node) {
        const cn_type *type = type_of(self, inner);
        return node->count == 2 ? cn_type_with_nullable(self->arena, type, true) : type;
    }
    switch (node->kind) {
    case CN_AVRO_RECORD:
    case CN_AVRO_UNION: return row_type(self, node);
    case CN_AVRO_MAP:
        return cn_type_map(self->arena, cn_type_simple(CN_TYPE_VARCHAR, false), type_of(self, node->children[0]),
                           false);
    case CN_AVRO_ARRAY: {
        const cn_avro_node *item = node->children[0];
        if (strcmp(node->logical, "map") == 0 && item->kind == CN_AVRO_RECORD && item->count == 2)
            return cn_type_map(self->arena, type_of(self, item->children[0]), type_of(self, item->children[1]), false);
        return cn_type_array(self->arena, type_of(self, item), false);
    }
    default: return scalar_type(self, node);
    }
}

cenote_status cn_avro_file_type(const cn_avro_node *schema, cn_arena *arena, const cn_type **out, cenote_error *err) {
    const cn_avro_node *record = cn_avro_unwrap(schema);
    mapper self = {arena, record->name && cn_starts_with(record->name, "org.apache.paimon.")};
    if (record->kind == CN_AVRO_RECORD) {
        CN_SET(*out, row_type(&self, record), err);
        return CENOTE_OK;
    }
    CN_TRY(cn_avro_check_depth(schema->depth + 1, err));
    cn_field *field;
    CN_NEW(field, arena, 1, err);
    *field = (cn_field){.name = "value", .id = CN_NO_FIELD_ID};
    CN_SET(field->type, type_of(&self, schema), err);
    CN_SET(*out, cn_type_row(arena, field, 1, false), err);
    return CENOTE_OK;
}

static bool is_avro_name(const char *name) {
    for (const char *at = name; *at; at++) {
        bool letter = (*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z') || *at == '_' || (uint8_t)*at >= 0x80;
        if (!letter && (at == name || *at < '0' || *at > '9')) return false;
    }
    return *name != '\0';
}

static cenote_status format_type(const cn_type *type, const char *name, cn_buffer *out, cenote_error *err);

static cenote_status format_record(const cn_type *row, const char *name, cn_buffer *out, cenote_error *err) {
    cn_buffer_printf(out, "{\"type\":\"record\",\"name\":\"%s\",\"namespace\":\"%s\",\"fields\":[", name,
                     CN_AVRO_PAIMON_NAMESPACE);
    CN_AUTO(cn_buffer) child_name = {0};
    for (size_t i = 0; i < row->field_count; i++) {
        const cn_field *field = &row->fields[i];
        if (!is_avro_name(field->name))
            return cn_fail(err, CENOTE_UNSUPPORTED,
                           "Avro cannot name a column '%s': it allows letters, digits and '_', with no digit first",
                           field->name);
        child_name.size = 0;
        cn_buffer_printf(&child_name, "%s_%s", name, field->name);
        CN_TRY(cn_buffer_check(&child_name, err));
        cn_buffer_printf(out, "%s{\"name\":\"%s\",\"type\":", i ? "," : "", field->name);
        CN_TRY(
            cn_context(format_type(field->type, cn_buffer_text(&child_name), out, err), err, "column %s", field->name));
        cn_buffer_append_text(out, field->type->nullable ? ",\"default\":null}" : "}");
    }
    cn_buffer_append_text(out, "]}");
    return CENOTE_OK;
}

static cenote_status format_list(const cn_type *type, const char *name, cn_buffer *out, cenote_error *err) {
    const cn_type *item = type->fields[0].type;
    if (cn_type_is_map(type) && cn_type_is_string(item->fields[0].type)) {
        cn_buffer_append_text(out, "{\"type\":\"map\",\"values\":");
        item = item->fields[1].type;
    } else {
        cn_buffer_printf(out,
                         "{\"type\":\"array\",%s\"items\":", cn_type_is_map(type) ? "\"logicalType\":\"map\"," : "");
    }
    CN_TRY(format_type(item, name, out, err));
    cn_buffer_append_byte(out, '}');
    return CENOTE_OK;
}

static cenote_status format_scalar(const cn_type *type, cn_buffer *out, cenote_error *err) {
    const char *plain = NULL;
    if (type->id == CN_TYPE_BOOLEAN) plain = "boolean";
    if (cn_type_is_integer(type)) plain = type->id == CN_TYPE_BIGINT ? "long" : "int";
    if (cn_type_is_float(type)) plain = type->id == CN_TYPE_FLOAT ? "float" : "double";
    if (cn_type_is_string(type)) plain = "string";
    if (type->id == CN_TYPE_BINARY || type->id == CN_TYPE_VARBINARY) plain = "bytes";
    if (plain) {
        cn_buffer_printf(out, "\"%s\"", plain);
        return CENOTE_OK;
    }
    if (type->id == CN_TYPE_DECIMAL) {
        cn_buffer_printf(out, "{\"type\":\"bytes\",\"logicalType\":\"decimal\",\"precision\":%d,\"scale\":%d}",
                         type->precision, type->scale);
        return CENOTE_OK;
    }
    for (size_t i = 0; i < CN_COUNT(temporal_types) && type->id != CN_TYPE_TIME_NANOS && type->precision <= 6; i++) {
        if (type->id != temporal_types[i].id || type->precision > temporal_types[i].precision) continue;
        cn_buffer_printf(out, "{\"type\":\"%s\",\"logicalType\":\"%s\"}",
                         temporal_types[i].kind == CN_AVRO_INT ? "int" : "long", temporal_types[i].logical);
        return CENOTE_OK;
    }
    return cn_fail(err, CENOTE_UNSUPPORTED, "Avro data files cannot hold %s", cn_type_name(type).text);
}

static cenote_status format_type(const cn_type *type, const char *name, cn_buffer *out, cenote_error *err) {
    if (type->nullable) cn_buffer_append_text(out, "[\"null\",");
    if (type->id == CN_TYPE_ROW)
        CN_TRY(format_record(type, name, out, err));
    else if (cn_type_layout(type) == CN_LAYOUT_LIST)
        CN_TRY(format_list(type, name, out, err));
    else
        CN_TRY(format_scalar(type, out, err));
    if (type->nullable) cn_buffer_append_byte(out, ']');
    return CENOTE_OK;
}

cenote_status cn_avro_schema_format(const cn_type *row, cn_buffer *out, cenote_error *err) {
    CN_TRY(format_record(row, CN_AVRO_PAIMON_RECORD, out, err));
    return cn_buffer_check(out, err);
}
