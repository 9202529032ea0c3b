/* layout.c: Paimon's mapping of types and field ids to a Parquet schema. */
#include "format/parquet/write/layout.h"

#include "column/value_text.h"
#include "format/parquet/write/thrift.h"

#include <strings.h>

enum {
    /* A collection takes two steps of the path, and two levels, for each step of the type's depth. */
    MAX_PATH = 2 * CN_MAX_TYPE_DEPTH + 2,
    COLLECTION_ID_BASE = 536870911,
    COLLECTION_ID_STRIDE = 1024,
};

typedef struct {
    cn_file_layout *layout;
    bool in_table;
    cn_leaf_step steps[MAX_PATH];
    const char *names[MAX_PATH];
    size_t step_count, name_count;
} walker;

/* A schema element. `owner_id` is the id of the nearest named field, which is `depth` collections above. */
typedef struct {
    const char *name;
    const cn_type *type;
    cn_leaf_step step;
    bool has_id;
    int32_t id, owner_id;
    uint32_t depth;
} node;

typedef struct {
    cn_parquet_converted converted;
    cn_parquet_logical logical;
} annotation;

static const annotation no_annotation = {CN_PARQUET_CONVERTED_NONE, CN_PARQUET_LOGICAL_NONE};

static cn_parquet_time_unit time_unit(const cn_type *type) {
    if (!cn_type_is_timestamp(type)) return type->id == CN_TYPE_TIME ? CN_PARQUET_MILLIS : CN_PARQUET_NANOS;
    return type->precision <= 3 ? CN_PARQUET_MILLIS : type->precision <= 6 ? CN_PARQUET_MICROS : CN_PARQUET_NANOS;
}

static annotation annotate(const cn_type *type) {
    static const cn_parquet_converted timestamps[] = {[CN_PARQUET_MILLIS] = CN_PARQUET_CONVERTED_TIMESTAMP_MILLIS,
                                                      [CN_PARQUET_MICROS] = CN_PARQUET_CONVERTED_TIMESTAMP_MICROS,
                                                      [CN_PARQUET_NANOS] = CN_PARQUET_CONVERTED_NONE};
    switch (type->id) {
    case CN_TYPE_TINYINT: return (annotation){CN_PARQUET_CONVERTED_INT_8, CN_PARQUET_LOGICAL_INTEGER};
    case CN_TYPE_SMALLINT: return (annotation){CN_PARQUET_CONVERTED_INT_16, CN_PARQUET_LOGICAL_INTEGER};
    case CN_TYPE_DECIMAL: return (annotation){CN_PARQUET_CONVERTED_DECIMAL, CN_PARQUET_LOGICAL_DECIMAL};
    case CN_TYPE_DATE: return (annotation){CN_PARQUET_CONVERTED_DATE, CN_PARQUET_LOGICAL_DATE};
    case CN_TYPE_TIME: return (annotation){CN_PARQUET_CONVERTED_TIME_MILLIS, CN_PARQUET_LOGICAL_TIME};
    case CN_TYPE_TIME_NANOS: return (annotation){CN_PARQUET_CONVERTED_NONE, CN_PARQUET_LOGICAL_TIME};
    case CN_TYPE_TIMESTAMP:
    case CN_TYPE_TIMESTAMP_LTZ: return (annotation){timestamps[time_unit(type)], CN_PARQUET_LOGICAL_TIMESTAMP};
    case CN_TYPE_CHAR:
    case CN_TYPE_VARCHAR: return (annotation){CN_PARQUET_CONVERTED_UTF8, CN_PARQUET_LOGICAL_STRING};
    case CN_TYPE_GEOMETRY: return (annotation){CN_PARQUET_CONVERTED_NONE, CN_PARQUET_LOGICAL_GEOMETRY};
    case CN_TYPE_GEOGRAPHY: return (annotation){CN_PARQUET_CONVERTED_NONE, CN_PARQUET_LOGICAL_GEOGRAPHY};
    case CN_TYPE_ARRAY:
    case CN_TYPE_VECTOR: return (annotation){CN_PARQUET_CONVERTED_LIST, CN_PARQUET_LOGICAL_LIST};
    case CN_TYPE_MAP:
    case CN_TYPE_MULTISET: return (annotation){CN_PARQUET_CONVERTED_MAP, CN_PARQUET_LOGICAL_MAP};
    default: return no_annotation;
    }
}

/* The type's parameters are "crs" or "crs, algorithm", where the first may be in quotes. */
static void put_spatial_parameters(cn_thrift_out *out, const cn_type *type) {
    static const char *const algorithms[] = {"spherical", "vincenty", "thomas", "andoyer", "karney"};
    if (!type->parameters) return;
    cn_bytes crs = cn_bytes_of(type->parameters);
    const char *comma = type->id == CN_TYPE_GEOGRAPHY ? strrchr(type->parameters, ',') : NULL;
    int algorithm = -1;
    for (int i = 0; comma && i < (int)CN_COUNT(algorithms); i++)
        if (strcasecmp(comma + 1 + strspn(comma + 1, " "), algorithms[i]) == 0) algorithm = i;
    if (algorithm >= 0) crs.size = (size_t)(comma - type->parameters);
    if (crs.size >= 2 && crs.data[0] == '\'') crs = (cn_bytes){crs.data + 1, crs.size - 2};
    cn_thrift_put_binary(out, 1, crs);
    if (algorithm >= 0) cn_thrift_put_i32(out, 2, algorithm);
}

static void put_logical_type(cn_thrift_out *element, cn_parquet_logical logical, const cn_type *type) {
    cn_thrift_out choice = cn_thrift_put_struct(element, 10);
    cn_thrift_out out = cn_thrift_put_struct(&choice, (int)logical);
    if (logical == CN_PARQUET_LOGICAL_DECIMAL) {
        cn_thrift_put_i32(&out, 1, type->scale);
        cn_thrift_put_i32(&out, 2, type->precision);
    } else if (logical == CN_PARQUET_LOGICAL_INTEGER) {
        cn_thrift_put_field(&out, 1, CN_THRIFT_BYTE);
        cn_buffer_append_byte(out.buffer, (uint8_t)(8 * cn_type_width(type)));
        cn_thrift_put_bool(&out, 2, true);
    } else if (logical == CN_PARQUET_LOGICAL_TIME || logical == CN_PARQUET_LOGICAL_TIMESTAMP) {
        cn_thrift_put_bool(&out, 1, type->id == CN_TYPE_TIME || type->id == CN_TYPE_TIMESTAMP_LTZ);
        cn_thrift_out unit = cn_thrift_put_struct(&out, 2);
        cn_thrift_put_empty_struct(&unit, (int)time_unit(type));
        cn_thrift_put_end(&unit);
    } else if (logical == CN_PARQUET_LOGICAL_GEOMETRY || logical == CN_PARQUET_LOGICAL_GEOGRAPHY) {
        put_spatial_parameters(&out, type);
    }
    cn_thrift_put_end(&out);
    cn_thrift_put_end(&choice);
}

/* `leaf` is NULL for a group. */
static void put_element(cn_file_layout *layout, const node *at, const cn_leaf *leaf) {
    cn_thrift_out out = cn_thrift_begin(&layout->schema);
    annotation note = leaf && leaf->physical == CN_PARQUET_INT96 ? no_annotation : annotate(at->type);
    if (leaf) cn_thrift_put_i32(&out, 1, (int32_t)leaf->physical);
    if (leaf && leaf->physical == CN_PARQUET_FIXED_LEN_BYTE_ARRAY)
        cn_thrift_put_i32(&out, 2, (int32_t)leaf->plain_width);
    cn_thrift_put_i32(&out, 3, at->step.optional ? CN_PARQUET_OPTIONAL : CN_PARQUET_REQUIRED);
    cn_thrift_put_binary(&out, 4, cn_bytes_of(at->name));
    if (!leaf) cn_thrift_put_i32(&out, 5, (int32_t)at->type->field_count);
    if (note.converted != CN_PARQUET_CONVERTED_NONE) cn_thrift_put_i32(&out, 6, note.converted);
    if (at->type->id == CN_TYPE_DECIMAL) {
        cn_thrift_put_i32(&out, 7, at->type->scale);
        cn_thrift_put_i32(&out, 8, at->type->precision);
    }
    if (at->has_id) cn_thrift_put_i32(&out, 9, at->id);
    if (note.logical != CN_PARQUET_LOGICAL_NONE) put_logical_type(&out, note.logical, at->type);
    cn_thrift_put_end(&out);
    layout->element_count++;
}

/* The message itself, or the repeated group of a collection. */
static void put_bare_group(cn_file_layout *layout, const char *name, bool repeated, size_t child_count) {
    cn_thrift_out out = cn_thrift_begin(&layout->schema);
    if (repeated) cn_thrift_put_i32(&out, 3, CN_PARQUET_REPEATED);
    cn_thrift_put_binary(&out, 4, cn_bytes_of(name));
    cn_thrift_put_i32(&out, 5, (int32_t)child_count);
    cn_thrift_put_end(&out);
    layout->element_count++;
}

static size_t decimal_size_bytes(int precision) {
    size_t size = 1;
    while (size < sizeof(cn_int128) && ((cn_int128)1 << (8 * size - 1)) < cn_power_of_ten(precision)) size++;
    return size;
}

static cn_leaf leaf_of(const cn_type *type, bool in_table) {
    size_t width = cn_type_width(type);
    if (type->id == CN_TYPE_DECIMAL && type->precision <= 18) width = type->precision <= 9 ? 4 : 8;
    if (type->id == CN_TYPE_TINYINT || type->id == CN_TYPE_SMALLINT) width = 4;
    cn_leaf leaf = {.type = type, .width = width, .plain_width = width};
    leaf.ordered = type->id != CN_TYPE_GEOMETRY && type->id != CN_TYPE_GEOGRAPHY;
    switch (width) {
    case 0: leaf.physical = CN_PARQUET_BYTE_ARRAY; break;
    case 1: leaf.physical = CN_PARQUET_BOOLEAN; break;
    case 4: leaf.physical = cn_type_is_float(type) ? CN_PARQUET_FLOAT : CN_PARQUET_INT32; break;
    case 8: leaf.physical = cn_type_is_float(type) ? CN_PARQUET_DOUBLE : CN_PARQUET_INT64; break;
    default: leaf.physical = CN_PARQUET_FIXED_LEN_BYTE_ARRAY; leaf.plain_width = decimal_size_bytes(type->precision);
    }
    if (in_table && cn_type_is_timestamp(type) && time_unit(type) == CN_PARQUET_NANOS) {
        leaf.physical = CN_PARQUET_INT96;
        leaf.plain_width = 12;
        leaf.ordered = false;
    }
    return leaf;
}

static cenote_status add_leaf(walker *walk, const node *at, cenote_error *err) {
    cn_file_layout *layout = walk->layout;
    cn_leaf leaf = leaf_of(at->type, walk->in_table);
    leaf.step_count = walk->step_count;
    leaf.name_count = walk->name_count;
    CN_SET(leaf.steps, cn_arena_copy(&layout->arena, walk->steps, leaf.step_count * sizeof(cn_leaf_step)), err);
    CN_NEW(leaf.names, &layout->arena, leaf.name_count, err);
    for (size_t i = 0; i < leaf.name_count; i++) leaf.names[i] = walk->names[i];
    for (size_t i = 0; i < leaf.step_count; i++) {
        leaf.max_definition += (unsigned)leaf.steps[i].optional + (unsigned)leaf.steps[i].repeated;
        leaf.max_repetition += leaf.steps[i].repeated;
    }
    put_element(layout, at, &leaf);
    return CN_VEC_PUSH(&layout->leaves, leaf, err);
}

static cenote_status add_node(walker *walk, node at, cenote_error *err);

static node named_node(const cn_type *row, size_t index) {
    const cn_field *field = &row->fields[index];
    return (node){.name = field->name,
                  .type = field->type,
                  .step = {.child = index, .optional = field->type->nullable},
                  .has_id = field->id != CN_NO_FIELD_ID,
                  .id = field->id,
                  .owner_id = field->id};
}

/* An element, a key or a value. Ids wrap around as Java's do. */
static node member_node(const node *parent, const char *name, const cn_type *holder, size_t index, bool is_key) {
    const cn_type *type = holder->fields[index].type;
    uint32_t distance = COLLECTION_ID_STRIDE * (uint32_t)parent->owner_id + parent->depth + 1;
    return (node){.name = name,
                  .type = type,
                  .step = {.child = index, .optional = type->nullable && !is_key, .map_key = is_key},
                  .has_id = parent->has_id,
                  .id = (int32_t)(is_key ? COLLECTION_ID_BASE - distance : COLLECTION_ID_BASE + distance),
                  .owner_id = parent->owner_id,
                  .depth = parent->depth + 1};
}

static cenote_status add_members(walker *walk, const node *at, cenote_error *err) {
    bool is_map = cn_type_is_map(at->type);
    const char *name = is_map ? "key_value" : "list";
    put_bare_group(walk->layout, name, true, is_map ? 2 : 1);
    walk->names[walk->name_count++] = name;
    if (!is_map) return add_node(walk, member_node(at, "element", at->type, 0, false), err);
    const cn_type *entries = at->type->fields[0].type;
    walk->steps[walk->step_count++] = (cn_leaf_step){0};
    CN_TRY(add_node(walk, member_node(at, "key", entries, 0, true), err));
    return add_node(walk, member_node(at, "value", entries, 1, false), err);
}

static cenote_status add_fields(walker *walk, const node *at, cenote_error *err) {
    if (at->type->field_count == 0)
        return cn_fail(err, CENOTE_UNSUPPORTED, "column %s: Parquet cannot hold a ROW without fields", walk->names[0]);
    for (size_t i = 0; i < at->type->field_count; i++) {
        node field = named_node(at->type, i);
        if (at->type->id == CN_TYPE_VARIANT) {
            field.has_id = at->has_id;
            field.id = (int32_t)i;
        }
        CN_TRY(add_node(walk, field, err));
    }
    return CENOTE_OK;
}

static cenote_status add_node(walker *walk, node at, cenote_error *err) {
    size_t step_count = walk->step_count, name_count = walk->name_count;
    if (name_count + 2 > MAX_PATH)
        return cn_fail(err, CENOTE_UNSUPPORTED, "column %s nests too deeply", walk->names[0]);
    at.step.repeated = cn_type_layout(at.type) == CN_LAYOUT_LIST;
    walk->steps[walk->step_count++] = at.step;
    walk->names[walk->name_count++] = at.name;
    if (cn_type_is_nested(at.type)) {
        put_element(walk->layout, &at, NULL);
        CN_TRY(at.step.repeated ? add_members(walk, &at, err) : add_fields(walk, &at, err));
    } else {
        CN_TRY(add_leaf(walk, &at, err));
    }
    walk->step_count = step_count;
    walk->name_count = name_count;
    return CENOTE_OK;
}

cenote_status cn_file_layout_build(const cn_type *row, cn_file_layout *out, cenote_error *err) {
    if (row->field_count == 0) return cn_fail(err, CENOTE_UNSUPPORTED, "a Parquet file needs at least one column");
    walker walk = {.layout = out};
    put_bare_group(out, "paimon_schema", false, row->field_count);
    for (size_t i = 0; i < row->field_count; i++) {
        node column = named_node(row, i);
        walk.in_table = column.has_id;
        CN_TRY(add_node(&walk, column, err));
    }
    return cn_buffer_check(&out->schema, err);
}

void cn_file_layout_clear(cn_file_layout *layout) {
    free(layout->leaves.items);
    cn_buffer_clear(&layout->schema);
    cn_arena_clear(&layout->arena);
    *layout = (cn_file_layout){0};
}
