/* encoding.c: hex, Base64 (RFC 4648) and percent-encoding (RFC 3986). */
#include "net/encoding.h"

static const char base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static const char lower_hex[] = "0123456789abcdef", upper_hex[] = "0123456789ABCDEF";

void cn_hex_write(cn_bytes bytes, char *out) {
    for (size_t i = 0; i < bytes.size; i++) {
        *out++ = lower_hex[bytes.data[i] >> 4];
        *out++ = lower_hex[bytes.data[i] & 15];
    }
    *out = '\0';
}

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

static int digit_value(const char *digits, uint8_t byte) {
    const char *found = byte ? strchr(digits, byte) : NULL;
    return found ? (int)(found - digits) : -1;
}

bool cn_base64_decode(cn_bytes text, cn_buffer *out) {
    if (text.size % 4) return false;
    for (int padding = 0; padding < 2 && text.size && text.data[text.size - 1] == '='; padding++) text.size--;
    uint32_t pending = 0;
    unsigned bits = 0;
    for (size_t i = 0; i < text.size; i++) {
        int value = digit_value(base64_digits, text.data[i]);
        if (value < 0) return false;
        pending = (pending & 0xff) << 6 | (uint32_t)value;
        bits += 6;
        if (bits < 8) continue;
        bits -= 8;
        cn_buffer_append_byte(out, (uint8_t)(pending >> bits));
    }
    return true;
}

static bool is_unreserved(uint8_t byte) {
    return (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || strchr("-_.~", byte);
}

void cn_url_encode(cn_buffer *out, const char *text, cn_url_kind kind) {
    for (; *text; text++) {
        uint8_t byte = (uint8_t)*text;
        if (is_unreserved(byte) || (byte == '/' && kind == CN_URL_PATH))
            cn_buffer_append_byte(out, byte);
        else
            cn_buffer_append(out, (char[]){'%', upper_hex[byte >> 4], upper_hex[byte & 15]}, 3);
    }
}

static int hex_value(uint8_t byte) { return digit_value(byte >= 'a' ? lower_hex : upper_hex, byte); }

bool cn_url_decode(cn_bytes text, cn_url_kind kind, cn_buffer *out) {
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        if (byte == '%') {
            if (text.size - i < 3) return false;
            int high = hex_value(text.data[i + 1]), low = hex_value(text.data[i + 2]);
            if (high < 0 || low < 0) return false;
            byte = (uint8_t)(high << 4 | low);
            i += 2;
        } else if (byte == '+' && kind == CN_URL_FORM) {
            byte = ' ';
        }
        if (byte == 0) return false;
        cn_buffer_append_byte(out, byte);
    }
    return true;
}
