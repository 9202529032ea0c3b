/* type.c: making, copying and comparing types. */
#include "column/type.h"

cn_layout cn_type_layout(const cn_type *type) {
    if (type->id < CN_TYPE_CHAR) return CN_LAYOUT_FIXED;
    if (type->id < CN_TYPE_ARRAY) return CN_LAYOUT_BYTES;
    return type->id < CN_TYPE_ROW ? CN_LAYOUT_LIST : CN_LAYOUT_STRUCT;
}

size_t cn_type_width(const cn_type *type) {
    switch (type->id) {
    case CN_TYPE_BOOLEAN:
    case CN_TYPE_TINYINT: return 1;
    case CN_TYPE_SMALLINT: return 2;
    case CN_TYPE_INT:
    case CN_TYPE_FLOAT:
    case CN_TYPE_DATE:
    case CN_TYPE_TIME: return 4;
    case CN_TYPE_DECIMAL: return 16;
    default: return cn_type_layout(type) == CN_LAYOUT_FIXED ? 8 : 0;
    }
}

static const cn_type required_bytes = {.id = CN_TYPE_VARBINARY, .length = CN_UNBOUNDED};
static const cn_field variant_fields[] = {{.name = "value", .type = &required_bytes, .id = CN_NO_FIELD_ID},
                                          {.name = "metadata", .type = &required_bytes, .id = CN_NO_FIELD_ID}};

const cn_type *cn_type_simple(cn_type_id id, bool nullable) {
#define BOTH(name, ...) \
    [CN_TYPE_##name] = { {.id = CN_TYPE_##name, __VA_ARGS__}, {.id = CN_TYPE_##name, .nullable = true, __VA_ARGS__} }
    static const cn_type types[][2] = {
        BOTH(BOOLEAN, ),
        BOTH(TINYINT, ),
        BOTH(SMALLINT, ),
        BOTH(INT, ),
        BOTH(BIGINT, ),
        BOTH(FLOAT, ),
        BOTH(DOUBLE, ),
        BOTH(DECIMAL, .precision = 10),
        BOTH(DATE, ),
        BOTH(TIME, ),
        BOTH(TIME_NANOS, .precision = 9),
        BOTH(TIMESTAMP, .precision = 6),
        BOTH(TIMESTAMP_LTZ, .precision = 6),
        BOTH(CHAR, .length = 1),
        BOTH(VARCHAR, .length = CN_UNBOUNDED),
        BOTH(BINARY, .length = 1),
        BOTH(VARBINARY, .length = CN_UNBOUNDED),
        BOTH(BLOB, ),
        BOTH(GEOMETRY, ),
        BOTH(GEOGRAPHY, ),
        BOTH(VARIANT, .fields = variant_fields, .field_count = CN_COUNT(variant_fields)),
    };
#undef BOTH
    CN_ASSERT(types[id][0].id == id);
    return &types[id][nullable];
}

const cn_type *cn_type_new(cn_arena *arena, cn_type type) { return cn_arena_copy(arena, &type, sizeof type); }

const cn_type *cn_type_with_nullable(cn_arena *arena, const cn_type *type, bool nullable) {
    if (!type || type->nullable == nullable) return type;
    cn_type changed = *type;
    changed.nullable = nullable;
    return cn_type_new(arena, changed);
}

static const cn_type *nested(cn_arena *arena, cn_type_id id, const cn_field *fields, size_t count, bool nullable) {
    for (size_t i = 0; i < count; i++)
        if (!fields[i].type) return NULL;
    const cn_field *kept = cn_arena_copy(arena, fields, count * sizeof *fields);
    if (!kept) return NULL;
    return cn_type_new(arena, (cn_type){.id = id, .nullable = nullable, .fields = kept, .field_count = count});
}

static cn_field unnumbered(const char *name, const cn_type *type) {
    return (cn_field){.name = name, .type = type, .id = CN_NO_FIELD_ID};
}

const cn_type *cn_type_row(cn_arena *arena, const cn_field *fields, size_t count, bool nullable) {
    return nested(arena, CN_TYPE_ROW, fields, count, nullable);
}

const cn_type *cn_type_array(cn_arena *arena, const cn_type *element, bool nullable) {
    cn_field field = unnumbered("element", element);
    return nested(arena, CN_TYPE_ARRAY, &field, 1, nullable);
}

static const cn_type *of_pairs(cn_arena *arena, cn_type_id id, const cn_type *key, const cn_type *value,
                               bool nullable) {
    cn_field pair[] = {unnumbered("key", key), unnumbered("value", value)};
    cn_field entries = unnumbered("entries", cn_type_row(arena, pair, 2, false));
    return nested(arena, id, &entries, 1, nullable);
}

const cn_type *cn_type_map(cn_arena *arena, const cn_type *key, const cn_type *value, bool nullable) {
    return of_pairs(arena, CN_TYPE_MAP, key, value, nullable);
}

const cn_type *cn_type_multiset(cn_arena *arena, const cn_type *element, bool nullable) {
    return of_pairs(arena, CN_TYPE_MULTISET, element, cn_type_simple(CN_TYPE_INT, false), nullable);
}

const cn_type *cn_type_project(cn_arena *arena, const cn_type *row, const size_t *indexes, size_t count) {
    cn_field *fields = row ? cn_arena_alloc(arena, count, sizeof *fields) : NULL;
    if (!fields) return NULL;
    for (size_t i = 0; i < count; i++) fields[i] = row->fields[indexes[i]];
    return cn_type_new(arena, (cn_type){.id = CN_TYPE_ROW, .fields = fields, .field_count = count});
}

/* Replaces optional text by a copy; false if memory ran out. */
static bool keep_text(cn_arena *arena, const char **text) {
    if (!*text) return true;
    *text = cn_arena_text(arena, *text);
    return *text != NULL;
}

const cn_type *cn_type_clone(cn_arena *arena, const cn_type *type) {
    if (!type) return NULL;
    cn_type copy = *type;
    if (!keep_text(arena, &copy.parameters)) return NULL;
    cn_field *fields = cn_arena_copy(arena, type->fields, type->field_count * sizeof *fields);
    if (!fields) return NULL;
    for (cn_field *field = fields; field < fields + type->field_count; field++) {
        field->type = cn_type_clone(arena, field->type);
        if (!field->type || !keep_text(arena, &field->name) || !keep_text(arena, &field->description) ||
            !keep_text(arena, &field->default_value))
            return NULL;
    }
    copy.fields = fields;
    return cn_type_new(arena, copy);
}

ptrdiff_t cn_type_find_name(const cn_type *row, const char *name) {
    for (size_t i = 0; i < row->field_count; i++)
        if (strcmp(row->fields[i].name, name) == 0) return (ptrdiff_t)i;
    return -1;
}

ptrdiff_t cn_type_find_id(const cn_type *row, int32_t id) {
    for (size_t i = 0; i < row->field_count; i++)
        if (row->fields[i].id == id) return (ptrdiff_t)i;
    return -1;
}

static bool fields_agree(const cn_type *a, const cn_type *b, bool (*agree)(const cn_type *, const cn_type *)) {
    if (a->field_count != b->field_count) return false;
    bool named = cn_type_layout(a) == CN_LAYOUT_STRUCT;
    for (size_t i = 0; i < a->field_count; i++)
        if ((named && strcmp(a->fields[i].name, b->fields[i].name) != 0) ||
            !agree(a->fields[i].type, b->fields[i].type))
            return false;
    return true;
}

bool cn_type_equal(const cn_type *a, const cn_type *b) {
    if (a == b) return true;
    return a->id == b->id && a->length == b->length && a->precision == b->precision && a->scale == b->scale &&
           strcmp(a->parameters ? a->parameters : "", b->parameters ? b->parameters : "") == 0 &&
           fields_agree(a, b, cn_type_equal);
}

/* One id for all the types that differ only in what they allow. */
static cn_type_id family(const cn_type *type) {
    if (cn_type_is_string(type)) return CN_TYPE_VARCHAR;
    if (cn_type_layout(type) == CN_LAYOUT_BYTES) return CN_TYPE_VARBINARY;
    if (cn_type_is_map(type)) return CN_TYPE_MAP;
    return type->id == CN_TYPE_VECTOR ? CN_TYPE_ARRAY : type->id;
}

bool cn_type_same_values(const cn_type *a, const cn_type *b) {
    if (family(a) != family(b)) return false;
    if (a->id == CN_TYPE_DECIMAL) return a->scale == b->scale;
    if (cn_type_is_timestamp(a)) return cn_type_ticks_per_second(a) == cn_type_ticks_per_second(b);
    return fields_agree(a, b, cn_type_same_values);
}
