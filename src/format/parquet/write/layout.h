/* layout.h: how a ROW is laid out in a Parquet file: the schema, and the leaf columns that hold its values. */
#ifndef CN_FORMAT_PARQUET_WRITE_LAYOUT_H
#define CN_FORMAT_PARQUET_WRITE_LAYOUT_H

#include "column/type.h"
#include "format/parquet/wire.h"

/* One column on the way from a batch down to a leaf. */
typedef struct {
    size_t child;  /* its index among its parent's children */
    bool optional; /* a null here is recorded, rather than refused */
    bool repeated; /* it is a list */
    bool map_key;
} cn_leaf_step;

typedef struct {
    const cn_type *type;
    cn_parquet_physical physical;
    size_t width;       /* of a value as the encoders take it (see cn_dense); 0 for byte arrays */
    size_t plain_width; /* of a fixed value in the file */
    bool ordered;       /* Parquet defines an order for it, so it may have bounds */
    const cn_leaf_step *steps;
    size_t step_count;
    unsigned max_definition, max_repetition;
    const char **names; /* the path in the schema */
    size_t name_count;
} cn_leaf;

typedef struct {
    CN_VEC(cn_leaf) leaves;
    cn_buffer schema; /* `element_count` SchemaElement structs */
    size_t element_count;
    cn_arena arena;
} cn_file_layout;

/* `out` is all-zero on entry, and is to be cleared also after a failure. It refers to `row`. */
CN_CHECKED cenote_status cn_file_layout_build(const cn_type *row, cn_file_layout *out, cenote_error *err);
void cn_file_layout_clear(cn_file_layout *layout);

#endif
