/* joining.h: the columns of several files, joined by name.
 * I1. A column takes the widest of its types, and STRING is wider than any scalar, in whichever file it comes. */
#ifndef CN_FORMAT_FILES_JOINING_H
#define CN_FORMAT_FILES_JOINING_H

#include "format/text/pool.h"

typedef struct {
    const cn_type *stored;   /* the widest in the files that have types of their own, or NULL */
    const cn_type *inferred; /* for the text files, or NULL */
} cn_column_origins;

/* The caller sets `arena`, `options`, `is_nullable` and `type.id`. */
typedef struct {
    cn_arena *arena;
    const cn_text_read_options *options;
    bool is_nullable; /* every column is */
    cn_type type;     /* a ROW over `fields` */
    CN_VEC(cn_field) fields;
    CN_VEC(cn_column_origins) origins; /* numbered as the fields are */
} cn_joined_columns;

void cn_joined_columns_clear(cn_joined_columns *columns);
CN_CHECKED cenote_status cn_join_file(cn_joined_columns *columns, const cn_type *row, bool is_text, cenote_error *err);
/* Adds a column that no file has. */
CN_CHECKED cenote_status cn_join_column(cn_joined_columns *columns, cn_field field, cenote_error *err);
/* The field of `row` that stands for `field` of `home`. Where a file has both "a" and "A", each matches only itself. */
const cn_field *cn_field_counterpart(const cn_type *row, const cn_type *home, const cn_field *field);

#endif
