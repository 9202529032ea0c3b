/* schema.h: an ORC file's tree of columns, and the Paimon types that they are read as.
 * I1. Columns are numbered in pre-order, so a column and its descendants are the numbers from its own up to `end`. */
#ifndef CN_FORMAT_ORC_SCHEMA_H
#define CN_FORMAT_ORC_SCHEMA_H

#include "column/type.h"

typedef enum {
    CN_ORC_BOOLEAN,
    CN_ORC_BYTE,
    CN_ORC_SHORT,
    CN_ORC_INT,
    CN_ORC_LONG,
    CN_ORC_FLOAT,
    CN_ORC_DOUBLE,
    CN_ORC_STRING,
    CN_ORC_BINARY,
    CN_ORC_TIMESTAMP,
    CN_ORC_LIST,
    CN_ORC_MAP,
    CN_ORC_STRUCT,
    CN_ORC_UNION,
    CN_ORC_DECIMAL,
    CN_ORC_DATE,
    CN_ORC_VARCHAR,
    CN_ORC_CHAR,
    CN_ORC_INSTANT,
    CN_ORC_GEOMETRY,
    CN_ORC_GEOGRAPHY,
} cn_orc_kind;

typedef struct cn_orc_node {
    cn_orc_kind kind;
    size_t number, end;
    const char *name; /* within a struct */
    struct cn_orc_node **children;
    size_t child_count;
    uint64_t precision, scale;
    cn_bytes statistics; /* over the whole file; may be empty */
    const cn_type *type;
    bool is_expected; /* a table gave the type, so values are cut to it as Java does: CHAR padding and spare digits */
} cn_orc_node;

typedef struct {
    cn_orc_node *nodes;
    size_t node_count;
    cn_orc_node **fields; /* of `row`: the root's children, or the root itself if it is no struct */
    const cn_type *row;
} cn_orc_schema;

/* From the footer, whose bytes must outlive the schema. */
CN_CHECKED cenote_status cn_orc_schema_parse(cn_bytes footer, cn_arena *arena, cn_orc_schema *out, cenote_error *err);
/* Gives every node its type. `written` may be NULL; see cn_reader.expect. */
CN_CHECKED cenote_status cn_orc_schema_assign_types(cn_orc_schema *schema, const cn_type *written, cn_arena *arena,
                                                    cenote_error *err);

#endif
