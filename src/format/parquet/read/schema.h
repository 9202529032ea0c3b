/* schema.h: a Parquet schema as a type, and as a tree that says which levels and leaves make each part of that type. */
#ifndef CN_FORMAT_PARQUET_READ_SCHEMA_H
#define CN_FORMAT_PARQUET_READ_SCHEMA_H

#include "format/parquet/read/leaf.h"

/* One for each column of the type, at any depth. An entry in the levels of any leaf below a node starts one of the
 * node's rows if its repetition is at most `repetition` and its definition at least `present`. That row is null if the
 * definition is below `defined`. */
typedef struct cn_pq_node {
    const cn_type *type;
    struct cn_pq_node *children; /* one for each of the type's fields */
    size_t first_leaf, leaf_count;
    uint8_t repetition, present, defined;
} cn_pq_node;

typedef struct {
    cn_pq_node root;
    cn_pq_leaf *leaves;
} cn_pq_schema;

CN_CHECKED cenote_status cn_pq_schema_build(const cn_pq_footer *footer, cn_arena *arena, cn_pq_schema *out,
                                            cenote_error *err);

#endif
