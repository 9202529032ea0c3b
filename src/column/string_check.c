/* string_check.c: checks a column's bytes in bulk, and looks at single rows only when that finds something. */
#include "column/string_check.h"

#include "base/utf8.h"
#include "column/value_text.h"

/* Valid text that is cut only between code points gives valid pieces. */
static bool is_valid_throughout(const cn_column *column) {
    const uint8_t *data = column->values;
    int32_t start = column->offsets[0], end = column->offsets[column->length];
    cn_bytes all = {data + start, (size_t)(end - start)};
    if (cn_is_ascii(all)) return true;
    for (size_t row = 1; row < column->length && column->offsets[row] < end; row++)
        if ((data[column->offsets[row]] & 0xc0) == 0x80) return false;
    return cn_utf8_valid_size(all) == all.size;
}

size_t cn_column_first_invalid_utf8(const cn_column *column) {
    if (is_valid_throughout(column)) return SIZE_MAX;
    for (size_t row = 0; row < column->length; row++) {
        cn_bytes text = cn_column_bytes_at(column, row);
        if (!cn_column_is_null(column, row) && cn_utf8_valid_size(text) != text.size) return row;
    }
    return SIZE_MAX;
}

size_t cn_column_first_too_long(const cn_column *column, const cn_type *type) {
    if (type->id > CN_TYPE_VARBINARY || type->length == CN_UNBOUNDED) return SIZE_MAX;
    for (size_t row = 0; row < column->length; row++) {
        cn_bytes bytes = cn_column_bytes_at(column, row);
        if (bytes.size > (size_t)type->length && !cn_column_is_null(column, row) && !cn_bytes_fit(type, bytes))
            return row;
    }
    return SIZE_MAX;
}
