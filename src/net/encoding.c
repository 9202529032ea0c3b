/* encoding.c: hex and percent-encoding (RFC 3986). */
#include "net/encoding.h"

static const char lower_hex[] = "0123456789abcdef", upper_hex[] = "0123456789ABCDEF";

void cn_hex_write(cn_bytes bytes, char *out) {
    for (size_t i = 0; i < bytes.size; i++) {
        *out++ = lower_hex[bytes.data[i] >> 4];
        *out++ = lower_hex[bytes.data[i] & 15];
    }
    *out = '\0';
}

static int digit_value(const char *digits, uint8_t byte) {
    const char *found = byte ? strchr(digits, byte) : NULL;
    return found ? (int)(found - digits) : -1;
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
