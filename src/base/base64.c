/* base64.c: the standard alphabet of RFC 4648, with padding. */
#include "base/base64.h"

static const char base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void cn_base64_write(cn_bytes bytes, char *out) {
    for (size_t at = 0; at < bytes.size; at += 3) {
        size_t count = CN_MIN(bytes.size - at, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++) group |= (uint32_t)bytes.data[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++) *out++ = (char)(i <= count ? base64_digits[(group >> (18 - 6 * i)) & 63] : '=');
    }
    *out = '\0';
}

void cn_base64_append(cn_buffer *out, cn_bytes bytes) {
    size_t size = (bytes.size + 2) / 3 * 4;
    char *text = (char *)cn_buffer_reserve(out, size + 1);
    if (!text) return;
    cn_base64_write(bytes, text);
    out->size += size;
}

bool cn_base64_decode(cn_bytes text, cn_buffer *out) {
    if (text.size % 4) return false;
    for (int padding = 0; padding < 2 && text.size && text.data[text.size - 1] == '='; padding++) text.size--;
    uint32_t pending = 0;
    unsigned bits = 0;
    for (size_t i = 0; i < text.size; i++) {
        const char *digit = text.data[i] ? strchr(base64_digits, text.data[i]) : NULL;
        if (!digit) return false;
        pending = (pending & 0xff) << 6 | (uint32_t)(digit - base64_digits);
        bits += 6;
        if (bits < 8) continue;
        bits -= 8;
        cn_buffer_append_byte(out, (uint8_t)(pending >> bits));
    }
    return true;
}
