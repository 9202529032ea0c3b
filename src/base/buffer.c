/* buffer.c: growing byte buffers and arrays. A buffer's capacity always exceeds its size, to leave room for a NUL. */
#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#define MAX_BYTES (SIZE_MAX / 4)

void cn_buffer_clear(cn_buffer *buffer) {
    free(buffer->data);
    *buffer = (cn_buffer){0};
}

bool cn_buffer_grow(cn_buffer *buffer, size_t extra) {
    size_t capacity = CN_MAX(buffer->size + extra + 1, CN_MAX(buffer->capacity * 2, 64));
    uint8_t *data = buffer->failed || extra > MAX_BYTES ? NULL : realloc(buffer->data, capacity + CN_PADDING);
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void cn_buffer_append_zeros(cn_buffer *buffer, size_t size) {
    uint8_t *end = cn_buffer_reserve(buffer, size);
    if (!end) return;
    memset(end, 0, size);
    buffer->size += size;
}

void cn_buffer_append_varint(cn_buffer *buffer, uint64_t value) {
    uint8_t *end = cn_buffer_reserve(buffer, 10);
    if (!end) return;
    for (; value >= 0x80; value >>= 7) *end++ = (uint8_t)(value | 0x80);
    *end++ = (uint8_t)value;
    buffer->size = (size_t)(end - buffer->data);
}

void cn_buffer_printf(cn_buffer *buffer, const char *format, ...) {
    for (size_t room = 64; cn_buffer_reserve(buffer, room);) {
        size_t available = buffer->capacity - buffer->size;
        va_list arguments;
        va_start(arguments, format);
        int size = vsnprintf((char *)buffer->data + buffer->size, available, format, arguments);
        va_end(arguments);
        if (size < 0) {
            buffer->failed = true;
            return;
        }
        if ((size_t)size < available) {
            buffer->size += (size_t)size;
            return;
        }
        room = (size_t)size;
    }
}

const char *cn_buffer_text(cn_buffer *buffer) {
    if (!buffer->data || buffer->failed) return "";
    buffer->data[buffer->size] = 0;
    return (const char *)buffer->data;
}

cenote_status cn_vec_grow(void *items_address, size_t *capacity, size_t needed, size_t item_size, cenote_error *err) {
    if (needed > MAX_BYTES / item_size) return cn_no_memory(err);
    size_t grown = CN_MAX(needed, CN_MAX(*capacity * 2, 8));
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = realloc(items, grown * item_size);
    if (!items) return cn_no_memory(err);
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return CENOTE_OK;
}
