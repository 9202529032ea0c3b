/* lookup.h: finding a column that a user named. */
#ifndef CN_COLUMN_LOOKUP_H
#define CN_COLUMN_LOOKUP_H

#include "column/type.h"

/* The index of a ROW's field. An unknown name fails with CENOTE_INVALID and a message that suggests the nearest
 * name, or else lists the names. */
CN_CHECKED cenote_status cn_column_lookup(const cn_type *row, const char *name, size_t *out, cenote_error *err);
/* The name of the ROW's field that `name` may be a misspelling of, or NULL. */
const char *cn_column_nearest(const cn_type *row, cn_bytes name);
/* Yields the failure `status`, and adds that name, if there is one, to the error's message. */
CN_CHECKED cenote_status cn_suggest_column(cenote_status status, const cn_type *row, const char *name,
                                           cenote_error *err);

#endif
