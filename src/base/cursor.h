/* cursor.h: the one bounds check that every binary parser shares, and unaligned loads and stores.
 * Cenote builds for little-endian machines only. */
#ifndef CN_BASE_CURSOR_H
#define CN_BASE_CURSOR_H

#include "base/buffer.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Cenote needs a little-endian machine");

#define CN_DEFINE_LOAD_STORE(bits) \
    static inline uint##bits##_t cn_load_le##bits(const void *from) { \
        uint##bits##_t value; \
        memcpy(&value, from, sizeof value); \
        return value; \
    } \
    static inline uint##bits##_t cn_load_be##bits(const void *from) { \
        return __builtin_bswap##bits(cn_load_le##bits(from)); \
    } \
    static inline void cn_store_le##bits(void *to, uint##bits##_t value) { memcpy(to, &value, sizeof value); } \
    static inline void cn_store_be##bits(void *to, uint##bits##_t value) { \
        cn_store_le##bits(to, __builtin_bswap##bits(value)); \
    }
CN_DEFINE_LOAD_STORE(16)
CN_DEFINE_LOAD_STORE(32)
CN_DEFINE_LOAD_STORE(64)

typedef struct {
    const uint8_t *data;
    size_t size, pos; /* pos <= size */
} cn_cursor;

static inline cn_cursor cn_cursor_over(cn_bytes bytes) { return (cn_cursor){bytes.data, bytes.size, 0}; }
static inline size_t cn_cursor_left(const cn_cursor *cursor) { return cursor->size - cursor->pos; }

CN_CHECKED static inline cenote_status cn_cursor_take(cn_cursor *cursor, uint64_t size, const uint8_t **out,
                                                      cenote_error *err) {
    if (CN_UNLIKELY(size > cn_cursor_left(cursor)))
        return cn_fail(err, CENOTE_CORRUPT, "need %" PRIu64 " bytes at offset %zu of %zu", size, cursor->pos,
                       cursor->size);
    *out = cursor->data + cursor->pos;
    cursor->pos += (size_t)size;
    return CENOTE_OK;
}

/* Unsigned LEB128 of at most ten bytes. */
CN_CHECKED static inline cenote_status cn_cursor_varint(cn_cursor *cursor, uint64_t *out, cenote_error *err) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->pos < cursor->size; shift += 7) {
        uint8_t byte = cursor->data[cursor->pos++];
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *out = value;
            return CENOTE_OK;
        }
    }
    return cn_fail(err, CENOTE_CORRUPT, "unfinished number at offset %zu of %zu", cursor->pos, cursor->size);
}

CN_CHECKED static inline cenote_status cn_cursor_zigzag(cn_cursor *cursor, int64_t *out, cenote_error *err) {
    uint64_t value;
    CN_TRY(cn_cursor_varint(cursor, &value, err));
    *out = (int64_t)((value >> 1) ^ (0 - (value & 1)));
    return CENOTE_OK;
}

#endif
