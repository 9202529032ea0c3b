/* schema.c: rebuilds the tree from the footer's flat list of types, and maps it to Paimon's. */
#include "format/orc/schema.h"

#include "base/utf8.h"
#include "format/orc/protobuf.h"
#include "format/orc/statistics.h"

enum { FOOTER_TYPES = 4, FOOTER_STATISTICS = 7 };
enum { TYPE_KIND = 1, TYPE_CHILDREN = 2, TYPE_NAMES = 3, TYPE_PRECISION = 5, TYPE_SCALE = 6 };
enum { MAX_DECIMAL_DIGITS = 38, HIVE_11_DECIMAL_SCALE = 6 };

typedef struct {
    cn_orc_schema *schema;
    cn_bytes *messages; /* one for each node */
    size_t next;
    cn_arena *arena;
} builder;

static cenote_status parse_type(cn_bytes message, cn_orc_node *node, cn_proto_numbers *children, cenote_error *err) {
    for (cn_cursor cursor = cn_cursor_over(message); cn_cursor_left(&cursor);) {
        cn_proto_field field;
        CN_TRY(cn_proto_next(&cursor, &field, err));
        if (field.tag == TYPE_KIND && field.number > CN_ORC_GEOGRAPHY)
            return cn_fail(err, CENOTE_UNSUPPORTED, "ORC type %" PRIu64 " is unknown", field.number);
        if (field.tag == TYPE_KIND) node->kind = (cn_orc_kind)field.number;
        if (field.tag == TYPE_CHILDREN) CN_TRY(cn_proto_append_numbers(&field, children, err));
        if (field.tag == TYPE_PRECISION) node->precision = field.number;
        if (field.tag == TYPE_SCALE) node->scale = field.number;
    }
    if (node->kind == CN_ORC_UNION) return cn_fail(err, CENOTE_UNSUPPORTED, "ORC union columns are not supported");
    size_t expected = node->kind == CN_ORC_LIST ? 1 : node->kind == CN_ORC_MAP ? 2 : 0;
    if (node->kind != CN_ORC_STRUCT && children->count != expected)
        return cn_fail(err, CENOTE_CORRUPT, "column %zu has %zu children", node->number, children->count);
    if (node->kind == CN_ORC_DECIMAL && node->precision &&
        (node->precision > MAX_DECIMAL_DIGITS || node->scale > node->precision))
        return cn_fail(err, CENOTE_CORRUPT, "column %zu is an impossible decimal", node->number);
    return CENOTE_OK;
}

static cenote_status name_children(cn_bytes message, cn_orc_node *node, cn_arena *arena, cenote_error *err) {
    size_t named = 0;
    for (cn_cursor cursor = cn_cursor_over(message); cn_cursor_left(&cursor) && named < node->child_count;) {
        cn_proto_field field;
        CN_TRY(cn_proto_next(&cursor, &field, err));
        if (field.tag != TYPE_NAMES) continue;
        cn_bytes name = field.bytes;
        if (name.size && (cn_utf8_valid_size(name) != name.size || memchr(name.data, 0, name.size)))
            return cn_fail(err, CENOTE_CORRUPT, "a column's name is not text");
        CN_SET(node->children[named]->name, cn_arena_copy(arena, name.size ? name.data : (const void *)"", name.size),
               err);
        named++;
    }
    if (named == node->child_count) return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT, "column %zu has fields without names", node->number);
}

static cenote_status build_node(builder *self, unsigned depth, cenote_error *err) {
    if (depth >= CN_MAX_TYPE_DEPTH)
        return cn_fail(err, CENOTE_UNSUPPORTED, "columns nest more than %d levels deep", CN_MAX_TYPE_DEPTH);
    cn_orc_node *node = &self->schema->nodes[self->next];
    node->number = self->next++;
    CN_AUTO(cn_proto_numbers) children = {0};
    CN_TRY(parse_type(self->messages[node->number], node, &children, err));
    CN_NEW(node->children, self->arena, children.count, err);
    for (; node->child_count < children.count; node->child_count++) {
        if (children.items[node->child_count] != self->next || self->next == self->schema->node_count)
            return cn_fail(err, CENOTE_CORRUPT, "the children of column %zu are out of order", node->number);
        node->children[node->child_count] = &self->schema->nodes[self->next];
        /* A map's entries are a level of their own in Paimon's types. */
        CN_TRY(build_node(self, depth + 1 + (node->kind == CN_ORC_MAP), err));
    }
    node->end = self->next;
    return node->kind == CN_ORC_STRUCT ? name_children(self->messages[node->number], node, self->arena, err)
                                       : CENOTE_OK;
}

cenote_status cn_orc_schema_parse(cn_bytes footer, cn_arena *arena, cn_orc_schema *out, cenote_error *err) {
    cn_orc_schema schema = {0};
    builder self = {&schema, .arena = arena};
    CN_TRY(cn_proto_count(footer, FOOTER_TYPES, &schema.node_count, err));
    if (schema.node_count == 0) return cn_fail(err, CENOTE_CORRUPT, "the footer has no types");
    CN_NEW(schema.nodes, arena, schema.node_count, err);
    CN_NEW(self.messages, arena, schema.node_count, err);
    size_t types = 0, statistics = 0;
    for (cn_cursor cursor = cn_cursor_over(footer); cn_cursor_left(&cursor);) {
        cn_proto_field field;
        CN_TRY(cn_proto_next(&cursor, &field, err));
        if (field.tag == FOOTER_TYPES) self.messages[types++] = field.bytes;
        if (field.tag == FOOTER_STATISTICS && statistics < schema.node_count)
            schema.nodes[statistics++].statistics = field.bytes;
    }
    CN_TRY(build_node(&self, 1, err));
    schema.node_count = self.next;
    schema.fields = schema.nodes->children;
    if (schema.nodes->kind != CN_ORC_STRUCT) {
        CN_NEW(schema.fields, arena, 1, err);
        schema.fields[0] = schema.nodes;
        schema.nodes->name = "value";
    }
    *out = schema;
    return cn_orc_schema_assign_types(out, NULL, arena, err);
}

static cn_type scalar_type(const cn_orc_node *node, const cn_type *written) {
    static const cn_type_id ids[] = {
        [CN_ORC_BOOLEAN] = CN_TYPE_BOOLEAN,       [CN_ORC_BYTE] = CN_TYPE_TINYINT,
        [CN_ORC_SHORT] = CN_TYPE_SMALLINT,        [CN_ORC_INT] = CN_TYPE_INT,
        [CN_ORC_LONG] = CN_TYPE_BIGINT,           [CN_ORC_FLOAT] = CN_TYPE_FLOAT,
        [CN_ORC_DOUBLE] = CN_TYPE_DOUBLE,         [CN_ORC_STRING] = CN_TYPE_VARCHAR,
        [CN_ORC_BINARY] = CN_TYPE_VARBINARY,      [CN_ORC_TIMESTAMP] = CN_TYPE_TIMESTAMP,
        [CN_ORC_DECIMAL] = CN_TYPE_DECIMAL,       [CN_ORC_DATE] = CN_TYPE_DATE,
        [CN_ORC_VARCHAR] = CN_TYPE_VARCHAR,       [CN_ORC_CHAR] = CN_TYPE_VARCHAR,
        [CN_ORC_INSTANT] = CN_TYPE_TIMESTAMP_LTZ, [CN_ORC_GEOMETRY] = CN_TYPE_VARBINARY,
        [CN_ORC_GEOGRAPHY] = CN_TYPE_VARBINARY,
    };
    cn_type type = *cn_type_simple(ids[node->kind], true);
    if (written && ((cn_type_is_timestamp(&type) && cn_type_is_timestamp(written)) ||
                    (type.id == CN_TYPE_INT && written->id == CN_TYPE_TIME)))
        return (cn_type){written->id, true, .precision = written->precision};
    if (cn_type_is_timestamp(&type)) type.precision = cn_orc_statistics_fit_nanoseconds(node->statistics) ? 9 : 6;
    if (type.id == CN_TYPE_DECIMAL) {
        type.precision = node->precision ? (int32_t)node->precision : MAX_DECIMAL_DIGITS;
        type.scale = node->precision ? (int32_t)node->scale : HIVE_11_DECIMAL_SCALE;
    }
    return type;
}

static const cn_type *assign(cn_orc_node *node, const cn_type *written, cn_arena *arena);

static const cn_type *assign_row(cn_orc_node **children, size_t count, const cn_type *written, bool nullable,
                                 cn_arena *arena) {
    cn_field *fields = cn_arena_alloc(arena, count, sizeof *fields);
    for (size_t i = 0; fields && i < count; i++) {
        ptrdiff_t at = written ? cn_type_find_name(written, children[i]->name) : -1;
        const cn_type *type = assign(children[i], at < 0 ? NULL : written->fields[at].type, arena);
        if (!type) return NULL;
        fields[i] = (cn_field){.name = children[i]->name, .type = type, .id = CN_NO_FIELD_ID};
    }
    return fields ? cn_type_row(arena, fields, count, nullable) : NULL;
}

/* NULL when memory runs out. */
static const cn_type *assign(cn_orc_node *node, const cn_type *written, cn_arena *arena) {
    const cn_type *item = written && cn_type_layout(written) == CN_LAYOUT_LIST ? written->fields[0].type : NULL;
    node->is_expected = written != NULL;
    if (node->kind == CN_ORC_STRUCT) {
        node->type = assign_row(node->children, node->child_count, written, true, arena);
    } else if (node->kind == CN_ORC_LIST) {
        node->type = cn_type_array(arena, assign(node->children[0], item, arena), true);
    } else if (node->kind == CN_ORC_MAP) {
        bool known = item && cn_type_is_map(written);
        const cn_type *key = assign(node->children[0], known ? item->fields[0].type : NULL, arena);
        node->type =
            cn_type_map(arena, key, assign(node->children[1], known ? item->fields[1].type : NULL, arena), true);
    } else {
        node->type = cn_type_new(arena, scalar_type(node, written));
    }
    return node->type;
}

cenote_status cn_orc_schema_assign_types(cn_orc_schema *schema, const cn_type *written, cn_arena *arena,
                                         cenote_error *err) {
    size_t count = schema->nodes->kind == CN_ORC_STRUCT ? schema->nodes->child_count : 1;
    CN_SET(schema->row, assign_row(schema->fields, count, written, false, arena), err);
    return CENOTE_OK;
}
