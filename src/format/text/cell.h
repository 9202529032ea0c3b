/* cell.h: the text of one cell or JSON value as a scalar of a known type.
 * I1. Text that has two readings, and a spelling that does not choose between them, is an error that names the flag. */
#ifndef CN_FORMAT_TEXT_CELL_H
#define CN_FORMAT_TEXT_CELL_H

#include "column/value.h"
#include "format/text/spelling.h"

/* Strings are taken as they are. Other values may have spaces around them, and are null if blank or a null word,
 * except that blank hex is an empty binary. `out` borrows from `text` or `scratch`. Nullability is not checked. */
CN_CHECKED cenote_status cn_cell_parse(const cn_type *type, const cn_spelling *spelling, cn_bytes text,
                                       cn_buffer *scratch, cn_value *out, cenote_error *err);
/* Fails unless the type is nullable. */
CN_CHECKED cenote_status cn_cell_check_null(const cn_type *type, cenote_error *err);

/* The value of a hex digit, or -1. */
static inline int cn_hex_digit(uint8_t byte) {
    if (cn_is_digit(byte)) return byte - '0';
    byte |= 0x20;
    return byte >= 'a' && byte <= 'f' ? byte - 'a' + 10 : -1;
}

#endif
