/* schema.c: parses the JSON schema in an Avro file's header. */
#include "format/avro/schema.h"

#include "base/json_load.h"
#include "base/map.h"

#define MAX_WEIGHT 65536

typedef struct {
    cn_arena *arena;
    cn_map names;
    CN_VEC(cn_avro_node *) named; /* by number in `names`; a weight of 0 marks one that is still being parsed */
} parser;

static void parser_clear(parser *self) {
    cn_map_clear(&self->names);
    free(self->named.items);
}

static const char *const kind_names[] = {"null",   "boolean", "int",  "long",  "float", "double", "bytes",
                                         "string", "record",  "enum", "array", "map",   "fixed"};

static int find_kind(const char *name) {
    for (size_t i = 0; i < CN_COUNT(kind_names); i++)
        if (strcmp(name, kind_names[i]) == 0) return (int)i;
    return strcmp(name, "error") == 0 ? CN_AVRO_RECORD : -1;
}

static const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static const char *qualify(parser *self, const char *space, const char *name) {
    if (strchr(name, '.') || !*space) return cn_arena_text(self->arena, name);
    return cn_arena_printf(self->arena, "%s.%s", space, name);
}

cenote_status cn_avro_check_depth(size_t depth, cenote_error *err) {
    if (depth <= CN_MAX_TYPE_DEPTH) return CENOTE_OK;
    return cn_fail(err, CENOTE_UNSUPPORTED, "the Avro schema nests too deeply, past the limit of %d levels",
                   CN_MAX_TYPE_DEPTH);
}

static cenote_status parse_node(parser *self, const json_t *json, const char *space, size_t level,
                                const cn_avro_node **out, cenote_error *err);

static cenote_status resolve(parser *self, const char *name, const char *space, const cn_avro_node **out,
                             cenote_error *err) {
    const char *full;
    CN_SET(full, qualify(self, space, name), err);
    ptrdiff_t number = cn_map_find(&self->names, cn_bytes_of(full));
    if (number < 0) number = cn_map_find(&self->names, cn_bytes_of(name));
    if (number < 0) return cn_fail(err, CENOTE_CORRUPT, "unknown Avro type '%s'", name);
    if (self->named.items[number]->weight == 0)
        return cn_fail(err, CENOTE_UNSUPPORTED, "the Avro type '%s' contains itself", name);
    *out = self->named.items[number];
    return CENOTE_OK;
}

/* Registers a named type, and changes `space` to the namespace of what it contains. */
static cenote_status declare(parser *self, const json_t *json, const char **space, cn_avro_node *node,
                             cenote_error *err) {
    const char *name = text_of(json, "name"), *own_space = text_of(json, "namespace");
    if (!name) return cn_fail(err, CENOTE_CORRUPT, "an Avro %s has no name", kind_names[node->kind]);
    CN_SET(node->name, qualify(self, own_space ? own_space : *space, name), err);
    const char *dot = strrchr(node->name, '.');
    CN_SET(*space, cn_arena_copy(self->arena, node->name, dot ? (size_t)(dot - node->name) : 0), err);
    /* Java can give two different records one name. The later one wins from there on. */
    size_t number;
    bool added;
    CN_TRY(cn_map_add(&self->names, cn_bytes_of(node->name), &number, &added, err));
    if (added) return CN_VEC_PUSH(&self->named, node, err);
    self->named.items[number] = node;
    return CENOTE_OK;
}

static cenote_status parse_labels(parser *self, const json_t *list, cn_avro_node *node, cenote_error *err) {
    if (!json_is_array(list)) return cn_fail(err, CENOTE_CORRUPT, "the Avro type '%s' has no members", node->name);
    node->count = json_array_size(list);
    CN_NEW(node->labels, self->arena, node->count, err);
    for (size_t i = 0; i < node->count; i++) {
        const json_t *item = json_array_get(list, i);
        const char *label = node->kind == CN_AVRO_ENUM ? json_string_value(item) : text_of(item, "name");
        if (!label) return cn_fail(err, CENOTE_CORRUPT, "a member of the Avro type '%s' has no name", node->name);
        CN_SET(node->labels[i], cn_arena_text(self->arena, label), err);
    }
    return CENOTE_OK;
}

static const json_t *child_json(const json_t *json, cn_avro_kind kind, size_t index) {
    switch (kind) {
    case CN_AVRO_RECORD: return json_object_get(json_array_get(json_object_get(json, "fields"), index), "type");
    case CN_AVRO_ARRAY: return json_object_get(json, "items");
    case CN_AVRO_MAP: return json_object_get(json, "values");
    default: return json_array_get(json, index);
    }
}

static cenote_status parse_children(parser *self, const json_t *json, const char *space, size_t level,
                                    cn_avro_node *node, cenote_error *err) {
    size_t weight = 1, depth = 0;
    bool all_empty = true;
    CN_NEW(node->children, self->arena, node->count, err);
    for (size_t i = 0; i < node->count; i++) {
        CN_TRY(parse_node(self, child_json(json, node->kind, i), space, level + 1, &node->children[i], err));
        const cn_avro_node *child = node->children[i];
        if (node->kind == CN_AVRO_UNION && child->kind == CN_AVRO_UNION)
            return cn_fail(err, CENOTE_CORRUPT, "an Avro union holds another union");
        weight += child->weight;
        depth = CN_MAX(depth, child->depth);
        all_empty &= child->may_be_empty;
        if (weight > MAX_WEIGHT)
            return cn_fail(err, CENOTE_UNSUPPORTED, "the Avro schema is too large, past the limit of %d types",
                           MAX_WEIGHT);
    }
    node->weight = weight;
    node->depth = depth + (node->kind == CN_AVRO_MAP ? 2 : cn_avro_unwrap(node) == node);
    node->may_be_empty = node->kind == CN_AVRO_RECORD && all_empty;
    return cn_avro_check_depth(node->depth, err);
}

static cenote_status parse_members(parser *self, const json_t *json, const char *space, size_t level,
                                   cn_avro_node *node, cenote_error *err) {
    switch (node->kind) {
    case CN_AVRO_RECORD:
        CN_TRY(declare(self, json, &space, node, err));
        CN_TRY(parse_labels(self, json_object_get(json, "fields"), node, err));
        return parse_children(self, json, space, level, node, err);
    case CN_AVRO_ARRAY:
    case CN_AVRO_MAP: node->count = 1; return parse_children(self, json, space, level, node, err);
    case CN_AVRO_UNION: node->count = json_array_size(json); return parse_children(self, json, space, level, node, err);
    case CN_AVRO_ENUM:
        CN_TRY(declare(self, json, &space, node, err));
        CN_TRY(parse_labels(self, json_object_get(json, "symbols"), node, err));
        break;
    case CN_AVRO_FIXED:
        CN_TRY(declare(self, json, &space, node, err));
        node->size = json_integer_value(json_object_get(json, "size"));
        if (!json_is_integer(json_object_get(json, "size")) || node->size < 0 || node->size > INT32_MAX)
            return cn_fail(err, CENOTE_CORRUPT, "the Avro type '%s' has no valid size", node->name);
        node->may_be_empty = node->size == 0;
        break;
    default: node->may_be_empty = node->kind == CN_AVRO_NULL; break;
    }
    node->weight = node->depth = 1;
    return CENOTE_OK;
}

static cenote_status parse_node(parser *self, const json_t *json, const char *space, size_t level,
                                const cn_avro_node **out, cenote_error *err) {
    CN_TRY(cn_avro_check_depth(level / 2, err)); /* each type may be inside a union with null */
    int kind = CN_AVRO_UNION;
    if (!json_is_array(json)) {
        const json_t *type = json_is_object(json) ? json_object_get(json, "type") : json;
        if (json_is_object(type) || json_is_array(type)) return parse_node(self, type, space, level + 1, out, err);
        if (!json_is_string(type)) return cn_fail(err, CENOTE_CORRUPT, "the Avro schema lacks a type");
        kind = find_kind(json_string_value(type));
        if (kind < 0 || (kind > CN_AVRO_STRING && type == json))
            return resolve(self, json_string_value(type), space, out, err);
    }
    cn_avro_node *node;
    CN_NEW(node, self->arena, 1, err);
    const char *logical = text_of(json, "logicalType");
    node->kind = (cn_avro_kind)kind;
    CN_SET(node->logical, logical ? cn_arena_text(self->arena, logical) : "", err);
    node->precision = json_integer_value(json_object_get(json, "precision"));
    node->scale = json_integer_value(json_object_get(json, "scale"));
    *out = node;
    return parse_members(self, json, space, level, node, err);
}

cenote_status cn_avro_schema_parse(cn_bytes json, cn_arena *arena, const cn_avro_node **out, cenote_error *err) {
    json_error_t problem;
    json_auto_t *root = NULL;
    CN_TRY(cn_json_load(json, JSON_DECODE_ANY | JSON_ALLOW_NUL, &root, &problem, err));
    if (!root) return cn_fail(err, CENOTE_CORRUPT, "the Avro schema is not JSON: %s", problem.text);
    CN_AUTO(parser) self = {.arena = arena};
    return parse_node(&self, root, "", 0, out, err);
}

const cn_avro_node *cn_avro_unwrap(const cn_avro_node *node) {
    if (node->kind != CN_AVRO_UNION) return node;
    if (node->count == 1) return node->children[0];
    if (node->count == 2 && node->children[0]->kind == CN_AVRO_NULL) return node->children[1];
    if (node->count == 2 && node->children[1]->kind == CN_AVRO_NULL) return node->children[0];
    return node;
}
