/* coerce.h: the conversions that Java Paimon applies to old files after a column's type has changed. Unlike cn_cast,
 * they may lose digits, wrap around or give null. Where Java would use its own time zone, they use UTC. */
#ifndef CN_COLUMN_COERCE_H
#define CN_COLUMN_COERCE_H

#include "column/value.h"

typedef enum {
    CN_COERCION_NONE,     /* Java has no such conversion */
    CN_COERCION_IMPLICIT, /* always allowed; equal types too */
    CN_COERCION_EXPLICIT, /* allowed unless `disable-explicit-type-casting` is set */
} cn_coercion;

/* Whether a column may be changed from one type to the other. Nullability is ignored. A change inside a ROW, an ARRAY
 * or a MAP is judged on the field that changes. */
cn_coercion cn_coercion_between(const cn_type *from, const cn_type *to);

/* Whether bounds and indexes of a column stay true when it is read as `to`. No other change keeps order and nulls. */
static inline bool cn_coercion_keeps_values(const cn_type *from, const cn_type *to) {
    return cn_type_equal(from, to) || (cn_type_is_integer(from) && cn_type_is_integer(to) && from->id <= to->id);
}

/* `to` is a scalar type. Text that does not parse, and a time that `to` cannot hold, are CENOTE_INVALID. */
CN_CHECKED cenote_status cn_coerce(cenote_context *context, const cn_column *column, const cn_type *from,
                                   const cn_type *to, cn_column *out, cenote_error *err);
/* Cuts a string or binary to the length of `to`, or pads it for CHAR and BINARY. */
void cn_coerce_length(const cn_type *to, cn_buffer *text);

#endif
