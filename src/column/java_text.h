/* java_text.h: values to and from text as Java Paimon's casts spell and accept it. */
#ifndef CN_COLUMN_JAVA_TEXT_H
#define CN_COLUMN_JAVA_TEXT_H

#include "column/value.h"

/* Appends a scalar that is not null. Binaries are appended as they are. */
void cn_java_format(const cn_type *type, const cn_value *value, cn_buffer *out);
/* Appends one row of a column of any type: "[1, null]", "{a -> 1}", "{1, a}". */
void cn_java_format_row(const cn_type *type, const cn_column *column, size_t row, cn_buffer *out);

/* For the types of a fixed layout. A number too large for its DECIMAL is null; false where Java fails. */
bool cn_java_parse(const cn_type *type, cn_bytes text, cn_value *out);

#endif
