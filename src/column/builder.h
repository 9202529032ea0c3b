/* builder.h: makes a column a value at a time, for row-shaped sources: JSON, Avro and listings.
 * After a failure, only clear it. */
#ifndef CN_COLUMN_BUILDER_H
#define CN_COLUMN_BUILDER_H

#include "column/value.h"

typedef struct cn_builder {
    cenote_context *context;
    const cn_type *type;
    struct cn_builder *children; /* one for each of the type's fields */
    cn_column column;            /* the rows so far, without their children */
    size_t capacity_rows;
} cn_builder;

/* The context and the type must outlive the builder. */
CN_CHECKED cenote_status cn_builder_init(cenote_context *context, const cn_type *type, cn_builder *out,
                                         cenote_error *err);
void cn_builder_clear(cn_builder *builder);

/* Any type. A null struct also gives each child a null. */
CN_CHECKED cenote_status cn_builder_append_null(cn_builder *builder, cenote_error *err);
/* A scalar, or null. */
CN_CHECKED cenote_status cn_builder_append(cn_builder *builder, cn_value value, cenote_error *err);
/* Ends a list whose elements were appended to children[0], or a struct whose children each got one value. */
CN_CHECKED cenote_status cn_builder_end(cn_builder *builder, cenote_error *err);
/* One whole row of a ROW of scalars. */
CN_CHECKED cenote_status cn_builder_append_row(cn_builder *builder, const cn_value *values, cenote_error *err);
/* The bytes appended so far, children included. */
size_t cn_builder_size_bytes(const cn_builder *builder);
/* Moves the rows out. The builder is empty and may be used again. */
CN_CHECKED cenote_status cn_builder_finish(cn_builder *builder, cn_column *out, cenote_error *err);

static inline cn_value cn_value_int(int64_t integer) { return (cn_value){.integer = integer}; }
/* Null for NULL. */
static inline cn_value cn_value_text(const char *text) {
    return text ? (cn_value){.bytes = cn_bytes_of(text)} : CN_NULL_VALUE;
}

#endif
