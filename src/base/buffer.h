/* buffer.h: borrowed bytes, a growing byte buffer and a growing array. They hold bookkeeping, on the C heap;
 * column data lives in blocks (memory.h). */
#ifndef CN_BASE_BUFFER_H
#define CN_BASE_BUFFER_H

#include "base/error.h"

typedef cenote_bytes cn_bytes;

static inline cn_bytes cn_bytes_of(const char *text) { return (cn_bytes){(const uint8_t *)text, strlen(text)}; }
static inline bool cn_bytes_equal(cn_bytes a, cn_bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}
/* Unsigned bytes; a prefix comes first. */
static inline int cn_bytes_compare(cn_bytes a, cn_bytes b) {
    size_t shared = CN_MIN(a.size, b.size);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : CN_COMPARE(a.size, b.size);
}
static inline bool cn_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}
static inline bool cn_ends_with(const char *text, const char *suffix) {
    size_t size = strlen(text), suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(text + size - suffix_size, suffix) == 0;
}

/* Spare bytes past the capacity of every buffer and block. Kernels may read and overwrite them. */
#define CN_PADDING 64

/* `failed` is sticky: after an allocation fails, appends do nothing. So an encoder appends freely and calls
 * cn_buffer_check once, before it uses the bytes. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
} cn_buffer;

void cn_buffer_clear(cn_buffer *buffer);
bool cn_buffer_grow(cn_buffer *buffer, size_t extra);
/* Makes room for `extra` more bytes and returns where they start, or NULL. The caller then adds to `size`. */
static inline uint8_t *cn_buffer_reserve(cn_buffer *buffer, size_t extra) {
    if (CN_UNLIKELY(extra >= buffer->capacity - buffer->size) && !cn_buffer_grow(buffer, extra)) return NULL;
    return buffer->data + buffer->size;
}
static inline void cn_buffer_append(cn_buffer *buffer, const void *data, size_t size) {
    uint8_t *end = cn_buffer_reserve(buffer, size);
    if (!end || size == 0) return;
    memcpy(end, data, size);
    buffer->size += size;
}
static inline void cn_buffer_append_byte(cn_buffer *buffer, uint8_t byte) { cn_buffer_append(buffer, &byte, 1); }
static inline void cn_buffer_append_text(cn_buffer *buffer, const char *text) {
    cn_buffer_append(buffer, text, strlen(text));
}
void cn_buffer_append_zeros(cn_buffer *buffer, size_t size);
/* Unsigned LEB128, and its zigzag form. */
void cn_buffer_append_varint(cn_buffer *buffer, uint64_t value);
static inline void cn_buffer_append_zigzag(cn_buffer *buffer, int64_t value) {
    cn_buffer_append_varint(buffer, ((uint64_t)value << 1) ^ (uint64_t)(value >> 63));
}
void cn_buffer_printf(cn_buffer *buffer, const char *format, ...) CN_PRINTF(2, 3);
CN_CHECKED static inline cenote_status cn_buffer_check(const cn_buffer *buffer, cenote_error *err) {
    return buffer->failed ? cn_no_memory(err) : CENOTE_OK;
}
static inline cn_bytes cn_buffer_bytes(const cn_buffer *buffer) { return (cn_bytes){buffer->data, buffer->size}; }
/* The content as a C string, valid until the next append; "" if the buffer is empty or failed. */
const char *cn_buffer_text(cn_buffer *buffer);

/* A growing array: `typedef CN_VEC(int) cn_ints;`. Release it with free(vec.items), or declare it CN_AUTO_FREE. */
#define CN_VEC(type) \
    struct { \
        type *items; \
        size_t count, capacity; \
    }
CN_CHECKED cenote_status cn_vec_grow(void *items_address, size_t *capacity, size_t needed, size_t item_size,
                                     cenote_error *err);
/* These two yield a status. `vec` is evaluated more than once. */
#define CN_VEC_RESERVE(vec, needed, err) \
    ((needed) <= (vec)->capacity \
         ? CENOTE_OK \
         : cn_vec_grow(&(vec)->items, &(vec)->capacity, (needed), sizeof(__typeof__(*(vec)->items)), (err)))
#define CN_VEC_PUSH(vec, item, err) \
    (CN_VEC_RESERVE((vec), (vec)->count + 1, (err)) == CENOTE_OK \
         ? ((vec)->items[(vec)->count] = (item), (vec)->count++, CENOTE_OK) \
         : CENOTE_NO_MEMORY)

#endif
