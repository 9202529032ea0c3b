/* row_layout.h: the facts of the binary row layout that encoding and columnar hashing share. */
#ifndef CN_META_ROW_LAYOUT_H
#define CN_META_ROW_LAYOUT_H

#include "column/value_text.h"

#define CN_ROW_PREFIX_BYTES 4
/* The first byte of the header is the row kind. */
#define CN_ROW_FIRST_NULL_BIT 8

static inline size_t cn_row_header_bytes(size_t arity) { return 8 * ((arity + CN_ROW_FIRST_NULL_BIT + 63) / 64); }
static inline size_t cn_row_fixed_bytes(size_t arity) { return cn_row_header_bytes(arity) + 8 * arity; }
static inline size_t cn_row_padded(size_t size) { return (size + 7) & ~(size_t)7; }

/* These two always have a payload, of 16 and 8 bytes, even when null. */
static inline bool cn_row_is_wide_decimal(const cn_type *type) {
    return type->id == CN_TYPE_DECIMAL && type->precision > 18;
}
static inline bool cn_row_is_fine_timestamp(const cn_type *type) {
    return cn_type_is_timestamp(type) && type->precision > 3;
}

/* For fewer than 8 bytes. */
static inline uint64_t cn_row_inline_slot(cn_bytes bytes) {
    uint64_t slot = (uint64_t)(0x80 | bytes.size) << 56;
    for (size_t i = 0; i < bytes.size; i++) slot |= (uint64_t)bytes.data[i] << (8 * i);
    return slot;
}

typedef struct {
    int64_t millis;
    uint32_t nanos; /* within the millisecond */
} cn_row_time;

static inline cn_row_time cn_row_split_time(const cn_type *type, int64_t ticks) {
    if (type->precision <= 6)
        return (cn_row_time){cn_floor_div(ticks, 1000), (uint32_t)cn_floor_mod(ticks, 1000) * 1000};
    return (cn_row_time){cn_floor_div(ticks, 1000000), (uint32_t)cn_floor_mod(ticks, 1000000)};
}

#endif
