/* string_check.h: checks over whole columns of strings. */
#ifndef CN_COLUMN_STRING_CHECK_H
#define CN_COLUMN_STRING_CHECK_H

#include "column/column.h"

/* Each gives the first row that is not null and has the fault, or SIZE_MAX. */
size_t cn_column_first_invalid_utf8(const cn_column *column);
size_t cn_column_first_too_long(const cn_column *column, const cn_type *type);

#endif
