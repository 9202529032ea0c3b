/* default_value.h: a column's default, which a schema holds as text for Java's cast from STRING. */
#ifndef CN_COLUMN_DEFAULT_VALUE_H
#define CN_COLUMN_DEFAULT_VALUE_H

#include "column/column.h"

/* A column of one row. The field has a default; one that does not fit its type is CENOTE_INVALID. */
CN_CHECKED cenote_status cn_default_column(cenote_context *context, const cn_field *field, cn_column *out,
                                           cenote_error *err);
/* Fails as cn_default_column would. */
CN_CHECKED cenote_status cn_default_check(const cn_field *field, cenote_error *err);

#endif
