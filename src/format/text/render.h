/* render.h: the values of a column as text. Running out of memory shows in the buffer's `failed`. */
#ifndef CN_FORMAT_TEXT_RENDER_H
#define CN_FORMAT_TEXT_RENDER_H

#include "column/column.h"

/* The text is followed by CN_PADDING readable bytes. */
void cn_render_json_string(cn_bytes text, cn_buffer *out);
void cn_render_json_name(const char *name, cn_buffer *out);
/* Any value, null too. Decimals, dates, binaries and floats that are not finite are strings. A map is an object if its
 * keys are strings and none is null, and else an array of [key, value] pairs. */
void cn_render_json(const cn_type *type, const cn_column *column, size_t row, cn_buffer *out);
/* A value that is not null, as a cell shows it: JSON if it is nested, and else without quotes or escapes. */
void cn_render_plain(const cn_type *type, const cn_column *column, size_t row, cn_buffer *out);
/* The JSON that a VARIANT which is not null stands for. False, with nothing appended, if its bytes are damaged. */
bool cn_render_variant(const cn_column *column, size_t row, cn_buffer *out);

#endif
