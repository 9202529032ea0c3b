/* utf8.c: UTF-8 as Unicode defines it: no overlong forms, no surrogates, nothing above U+10FFFF. */
#include "base/utf8.h"

#include "base/cursor.h"

#define HIGH_BITS UINT64_C(0x8080808080808080)

bool cn_is_ascii(cn_bytes text) {
    uint64_t seen = 0;
    size_t words = text.size / 8;
    for (size_t i = 0; i < words; i++) seen |= cn_load_le64(text.data + i * 8);
    for (size_t i = words * 8; i < text.size; i++) seen |= text.data[i];
    return !(seen & HIGH_BITS);
}

size_t cn_utf8_decode(cn_bytes text, uint32_t *code_point) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (!text.size) return 0;
    uint32_t value = text.data[0];
    if (value < 0x80) {
        *code_point = value;
        return 1;
    }
    size_t size = value < 0xc0 ? 0 : value < 0xe0 ? 2 : value < 0xf0 ? 3 : value < 0xf8 ? 4 : 0;
    if (!size || size > text.size) return 0;
    value &= 0x7fU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((text.data[i] & 0xc0) != 0x80) return 0;
        value = value << 6 | (text.data[i] & 0x3f);
    }
    if (value < smallest[size] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff)) return 0;
    *code_point = value;
    return size;
}

size_t cn_utf8_valid_size(cn_bytes text) {
    size_t at = 0;
    while (at < text.size) {
        size_t block_end = CN_MIN(at + 256, text.size);
        if (cn_is_ascii((cn_bytes){text.data + at, block_end - at})) at = block_end;
        while (at < block_end) {
            uint32_t code_point;
            size_t size = cn_utf8_decode((cn_bytes){text.data + at, text.size - at}, &code_point);
            if (!size) return at;
            at += size;
        }
    }
    return at;
}

size_t cn_utf8_prefix_size(cn_bytes text, size_t count) {
    if (count >= text.size) return text.size;
    for (size_t at = 0; at < text.size; at++)
        if ((text.data[at] & 0xc0) != 0x80 && count-- == 0) return at;
    return text.size;
}

size_t cn_utf8_encode(uint32_t code_point, uint8_t out[4]) {
    static const uint8_t lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t size = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, code_point >>= 6) out[i] = 0x80 | (code_point & 0x3f);
    out[0] = (uint8_t)(lead[size] | code_point);
    return size;
}

/* The size of the ill-formed start of `text`: a lead byte and those after it that could have continued it. */
static size_t broken_size(cn_bytes text) {
    uint8_t lead = text.data[0], low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    size_t most = lead < 0xe0 || lead > 0xf4 ? 1 : 3, size = 1;
    if (text.size < 2 || text.data[1] < low || text.data[1] > (lead == 0xf4 ? 0x8f : 0xbf)) return 1;
    while (size < most && size < text.size && (text.data[size] & 0xc0) == 0x80) size++;
    return size;
}

void cn_utf8_mend(cn_buffer *text) {
    cn_bytes rest = cn_buffer_bytes(text);
    if (cn_utf8_valid_size(rest) == rest.size) return;
    cn_buffer mended = {.failed = text->failed};
    while (rest.size) {
        size_t size = cn_utf8_valid_size(rest);
        cn_buffer_append(&mended, rest.data, size);
        if (size < rest.size) {
            cn_buffer_append_text(&mended, "\xef\xbf\xbd");
            size += broken_size((cn_bytes){rest.data + size, rest.size - size});
        }
        rest = (cn_bytes){rest.data + size, rest.size - size};
    }
    cn_buffer_clear(text);
    *text = mended;
}
