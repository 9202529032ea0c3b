/* schema.h: an Avro schema as a tree, and the Paimon types that go with it.
 * I1. The tree has no cycles, and its depth and expanded size are bounded, so code may recurse over it. */
#ifndef CN_FORMAT_AVRO_SCHEMA_H
#define CN_FORMAT_AVRO_SCHEMA_H

#include "column/type.h"

#include <jansson.h>

/* What Java calls the top record. A nested record is "<parent>_<field>". */
#define CN_AVRO_PAIMON_NAMESPACE "org.apache.paimon.avro.generated"
#define CN_AVRO_PAIMON_RECORD "record"

typedef enum {
    CN_AVRO_NULL,
    CN_AVRO_BOOLEAN,
    CN_AVRO_INT,
    CN_AVRO_LONG,
    CN_AVRO_FLOAT,
    CN_AVRO_DOUBLE,
    CN_AVRO_BYTES,
    CN_AVRO_STRING,
    CN_AVRO_RECORD,
    CN_AVRO_ENUM,
    CN_AVRO_ARRAY,
    CN_AVRO_MAP,
    CN_AVRO_FIXED,
    CN_AVRO_UNION,
} cn_avro_kind;

typedef struct cn_avro_node {
    cn_avro_kind kind;
    const char *name;    /* in full; NULL unless a record, an enum or fixed */
    const char *logical; /* never NULL */
    int64_t size, precision, scale;
    /* Fields, branches, or the one item or value. An enum has only labels. */
    const struct cn_avro_node **children;
    const char **labels; /* field names or symbols */
    size_t count;
    size_t depth, weight; /* levels and nodes, once references are expanded */
    bool may_be_empty;    /* a value can take no bytes */
} cn_avro_node;

CN_CHECKED cenote_status cn_avro_schema_parse(cn_bytes json, cn_arena *arena, const cn_avro_node **out,
                                              cenote_error *err);

/* For a union of one type and perhaps null, that type; for anything else, the node itself. */
const cn_avro_node *cn_avro_unwrap(const cn_avro_node *node);

/* The ROW that holds a file's values. A file of anything but records has the one column "value". */
CN_CHECKED cenote_status cn_avro_file_type(const cn_avro_node *schema, cn_arena *arena, const cn_type **out,
                                           cenote_error *err);
/* Appends the schema that Java gives a data file of this ROW, or refuses a type that Java does. */
CN_CHECKED cenote_status cn_avro_schema_format(const cn_type *row, cn_buffer *out, cenote_error *err);

/* `depth` counts levels as a cn_type does. */
CN_CHECKED cenote_status cn_avro_check_depth(size_t depth, cenote_error *err);

#endif
