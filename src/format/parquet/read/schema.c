/* schema.c: walks the stored schema, recognising lists and maps in their standard and legacy forms. */
#include "format/parquet/read/schema.h"

#include "base/utf8.h"

typedef struct {
    const cn_pq_element *next, *end;
    cn_pq_leaf *leaves;
    size_t leaf_count;
    cn_arena *arena;
} walk;

/* The levels of the node being built, and how deep its type lies. */
typedef struct {
    uint8_t repetition, present, defined, depth;
} place;

static cenote_status build_field(walk *w, place at, cn_pq_node *node, cenote_error *err);
static cenote_status build_value(walk *w, const cn_pq_element *element, place at, bool nullable, cn_pq_node *node,
                                 cenote_error *err);

static place inside_repeated(place at) {
    uint8_t defined = (uint8_t)(at.defined + 1);
    return (place){(uint8_t)(at.repetition + 1), defined, defined, (uint8_t)(at.depth + 1)};
}

static cenote_status start_node(const walk *w, place at, cn_pq_node *node, cenote_error *err) {
    if (at.depth >= CN_MAX_TYPE_DEPTH)
        return cn_fail(err, CENOTE_UNSUPPORTED, "types nest more than %d deep", CN_MAX_TYPE_DEPTH);
    *node = (cn_pq_node){
        .first_leaf = w->leaf_count, .repetition = at.repetition, .present = at.present, .defined = at.defined};
    return CENOTE_OK;
}

static cenote_status build_leaf(walk *w, const cn_pq_element *element, bool nullable, cn_pq_node *node,
                                cenote_error *err) {
    cn_pq_leaf *leaf = &w->leaves[w->leaf_count++];
    CN_TRY(cn_pq_leaf_describe(element, nullable, w->arena, leaf, err));
    leaf->max_definition = node->defined;
    leaf->max_repetition = node->repetition;
    node->type = leaf->type;
    return CENOTE_OK;
}

static cenote_status read_name(const cn_pq_element *element, cn_arena *arena, const char **out, cenote_error *err) {
    cn_bytes name = element->name.size ? element->name : cn_bytes_of("");
    if (cn_utf8_valid_size(name) != name.size || memchr(name.data, 0, name.size))
        return cn_fail(err, CENOTE_CORRUPT, "a column's name is not valid UTF-8 text");
    CN_SET(*out, cn_arena_copy(arena, name.data, name.size), err);
    return CENOTE_OK;
}

static cenote_status build_struct(walk *w, const cn_pq_element *group, place at, bool nullable, cn_pq_node *node,
                                  cenote_error *err) {
    if (group->child_count < 0 || group->child_count > w->end - w->next)
        return cn_fail(err, CENOTE_CORRUPT, "a group claims %d fields", group->child_count);
    /* Grown as fields prove real, so that groups inside each other cannot each claim room for the whole schema. */
    CN_AUTO(cn_buffer) fields = {0};
    CN_AUTO(cn_buffer) children = {0};
    at.depth++;
    for (int32_t i = 0; i < group->child_count; i++) {
        if (w->next == w->end) return cn_fail(err, CENOTE_CORRUPT, "the schema ends inside a group");
        cn_field field = {.id = CN_MAX(w->next->field_id, CN_NO_FIELD_ID)};
        cn_pq_node child;
        CN_TRY(read_name(w->next, w->arena, &field.name, err));
        CN_TRY(cn_context(build_field(w, at, &child, err), err, "column %s", field.name));
        field.type = child.type;
        cn_buffer_append(&fields, &field, sizeof field);
        cn_buffer_append(&children, &child, sizeof child);
    }
    CN_TRY(cn_buffer_check(&fields, err));
    CN_TRY(cn_buffer_check(&children, err));
    const cn_field *kept;
    CN_SET(kept, cn_arena_copy(w->arena, fields.data, fields.size), err);
    CN_SET(node->children, cn_arena_copy(w->arena, children.data, children.size), err);
    CN_SET(node->type, cn_type_row(w->arena, kept, (size_t)group->child_count, nullable), err);
    return CENOTE_OK;
}

/* A list whose elements are the values of a repeated field. */
static cenote_status build_repeated(walk *w, const cn_pq_element *repeated, place at, bool nullable, cn_pq_node *node,
                                    cenote_error *err) {
    CN_NEW(node->children, w->arena, 1, err);
    CN_TRY(build_value(w, repeated, inside_repeated(at), false, node->children, err));
    CN_SET(node->type, cn_type_array(w->arena, node->children->type, nullable), err);
    return CENOTE_OK;
}

/* Whether the repeated field of a list only wraps the element, as the standard has it, or is the element itself. */
static bool wraps_element(const walk *w, const cn_pq_element *list, const cn_pq_element *repeated) {
    if (repeated->child_count != 1 || w->next == w->end || w->next->repetition == CN_PARQUET_REPEATED) return false;
    cn_bytes name = repeated->name, suffix = cn_bytes_of("_tuple");
    bool is_tuple = name.size == list->name.size + suffix.size &&
                    cn_bytes_equal((cn_bytes){name.data, list->name.size}, list->name) &&
                    cn_bytes_equal((cn_bytes){name.data + list->name.size, suffix.size}, suffix);
    return !is_tuple && !cn_bytes_equal(name, cn_bytes_of("array"));
}

static cenote_status build_list(walk *w, const cn_pq_element *list, place at, bool nullable, cn_pq_node *node,
                                cenote_error *err) {
    const cn_pq_element *repeated = w->next++;
    if (!wraps_element(w, list, repeated)) return build_repeated(w, repeated, at, nullable, node, err);
    CN_NEW(node->children, w->arena, 1, err);
    CN_TRY(build_field(w, inside_repeated(at), node->children, err));
    CN_SET(node->type, cn_type_array(w->arena, node->children->type, nullable), err);
    return CENOTE_OK;
}

static cenote_status build_map(walk *w, place at, bool nullable, cn_pq_node *node, cenote_error *err) {
    const cn_pq_element *repeated = w->next++;
    cn_pq_node *entries;
    CN_NEW(entries, w->arena, 1, err);
    CN_TRY(start_node(w, inside_repeated(at), entries, err));
    CN_TRY(build_struct(w, repeated, inside_repeated(at), false, entries, err));
    CN_SET(node->type, cn_type_map(w->arena, entries->children[0].type, entries->children[1].type, nullable), err);
    entries->type = node->type->fields[0].type;
    entries->leaf_count = w->leaf_count - entries->first_leaf;
    node->children = entries;
    return CENOTE_OK;
}

/* A variant that is not shredded has just its two binaries, in either order. Any other stays a ROW. */
static void recognise_variant(cn_pq_node *node) {
    const cn_type *row = node->type;
    ptrdiff_t value = cn_type_find_name(row, "value"), metadata = cn_type_find_name(row, "metadata");
    if (row->field_count != 2 || value < 0 || metadata < 0) return;
    for (size_t i = 0; i < 2; i++)
        if (row->fields[i].type->id != CN_TYPE_VARBINARY || row->fields[i].type->nullable) return;
    cn_pq_node ordered[] = {node->children[value], node->children[metadata]};
    memcpy(node->children, ordered, sizeof ordered);
    node->type = cn_type_simple(CN_TYPE_VARIANT, row->nullable);
}

static cenote_status build_group(walk *w, const cn_pq_element *group, place at, bool nullable, cn_pq_node *node,
                                 cenote_error *err) {
    bool is_list = group->logical == CN_PARQUET_LOGICAL_LIST || group->converted == CN_PARQUET_CONVERTED_LIST;
    bool is_map = group->logical == CN_PARQUET_LOGICAL_MAP || group->converted == CN_PARQUET_CONVERTED_MAP ||
                  group->converted == CN_PARQUET_CONVERTED_MAP_KEY_VALUE;
    if (group->child_count == 1 && w->next < w->end && w->next->repetition == CN_PARQUET_REPEATED) {
        if (is_map && w->next->child_count == 2) return build_map(w, at, nullable, node, err);
        /* A map without values is a list of its keys. */
        if (is_list || is_map) return build_list(w, group, at, nullable, node, err);
    }
    CN_TRY(build_struct(w, group, at, nullable, node, err));
    if (group->logical == CN_PARQUET_LOGICAL_VARIANT) recognise_variant(node);
    return CENOTE_OK;
}

/* One value of an element, whatever its repetition. */
static cenote_status build_value(walk *w, const cn_pq_element *element, place at, bool nullable, cn_pq_node *node,
                                 cenote_error *err) {
    CN_TRY(start_node(w, at, node, err));
    if (element->child_count != 0)
        CN_TRY(build_group(w, element, at, nullable, node, err));
    else if (element->physical != -1)
        CN_TRY(build_leaf(w, element, nullable, node, err));
    else
        return cn_fail(err, CENOTE_UNSUPPORTED, "a group without fields is not supported");
    node->leaf_count = w->leaf_count - node->first_leaf;
    return CENOTE_OK;
}

/* Takes the next element, which the caller knows to exist. */
static cenote_status build_field(walk *w, place at, cn_pq_node *node, cenote_error *err) {
    const cn_pq_element *element = w->next++;
    switch (element->repetition) {
    case CN_PARQUET_REQUIRED: return build_value(w, element, at, false, node, err);
    case CN_PARQUET_OPTIONAL: at.defined++; return build_value(w, element, at, true, node, err);
    case CN_PARQUET_REPEATED:
        CN_TRY(start_node(w, at, node, err));
        CN_TRY(build_repeated(w, element, at, false, node, err));
        node->leaf_count = node->children->leaf_count;
        return CENOTE_OK;
    default: return cn_fail(err, CENOTE_CORRUPT, "repetition type %d is unknown", element->repetition);
    }
}

cenote_status cn_pq_schema_build(const cn_pq_footer *footer, cn_arena *arena, cn_pq_schema *out, cenote_error *err) {
    walk w = {.next = footer->elements + 1, .end = footer->elements + footer->element_count, .arena = arena};
    cn_pq_node root = {0};
    CN_NEW(w.leaves, arena, footer->element_count, err);
    CN_TRY(build_struct(&w, footer->elements, (place){0}, false, &root, err));
    if (w.next != w.end) return cn_fail(err, CENOTE_CORRUPT, "the schema has elements outside its root");
    root.leaf_count = w.leaf_count;
    *out = (cn_pq_schema){root, w.leaves};
    return CENOTE_OK;
}
