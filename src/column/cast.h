/* cast.h: converting input columns to a table's types without loss. */
#ifndef CN_COLUMN_CAST_H
#define CN_COLUMN_CAST_H

#include "column/column.h"

/* Converts a column, sharing its buffers where it can. The first value that `to` cannot hold exactly (too large, too
 * long, too many digits, unparsable text, or a null where it is NOT NULL, at any depth) fails with CENOTE_INVALID and a
 * message that gives the value, and its row goes to `bad_row` (may be NULL; SIZE_MAX if the types never convert).
 * A column of nulls converts to any type. ROW fields are matched by name, or become the entries of a MAP
 * with string keys. */
CN_CHECKED cenote_status cn_cast(cenote_context *context, const cn_column *column, const cn_type *from,
                                 const cn_type *to, cn_column *out, size_t *bad_row, cenote_error *err);

#endif
