/* like.c: matches LIKE patterns without recursion, in time bounded by the product of the two sizes. */
#include "column/like.h"

static bool is_wildcard(uint8_t byte) { return byte == '%' || byte == '_'; }

bool cn_like_is_valid(cn_bytes pattern) {
    size_t at = 0;
    while (at < pattern.size) at += pattern.data[at] == '\\' ? 2 : 1;
    return at == pattern.size;
}

cn_like cn_like_compile(cn_bytes pattern) {
    cn_like general = {CN_LIKE_GENERAL, pattern};
    size_t start = 0, end = pattern.size;
    while (end > 0 && pattern.data[end - 1] == '%') end--;
    while (start < end && pattern.data[start] == '%') start++;
    if (end - start == pattern.size) return general;
    for (size_t i = start; i < end; i++)
        if (is_wildcard(pattern.data[i]) || pattern.data[i] == '\\') return general;
    cn_like_shape shape = start == 0 ? CN_LIKE_PREFIX : end == pattern.size ? CN_LIKE_SUFFIX : CN_LIKE_CONTAINS;
    return (cn_like){shape, {pattern.data + start, end - start}};
}

static size_t next_code_point(cn_bytes text, size_t at) {
    do at++;
    while (at < text.size && (text.data[at] & 0xc0) == 0x80);
    return at;
}

/* On a mismatch only the latest % need take one more code point: it can absorb whatever an earlier one could. */
static bool matches_general(cn_bytes pattern, cn_bytes text) {
    size_t p = 0, t = 0, retry_p = 0, retry_t = 0;
    while (t < text.size) {
        int symbol = p < pattern.size ? pattern.data[p] : -1;
        size_t escaped = symbol == '\\';
        if (symbol == '%') {
            retry_p = ++p;
            retry_t = t;
        } else if (symbol == '_') {
            p++;
            t = next_code_point(text, t);
        } else if (symbol >= 0 && pattern.data[p + escaped] == text.data[t]) {
            p += 1 + escaped;
            t++;
        } else if (retry_p) {
            p = retry_p;
            t = retry_t = next_code_point(text, retry_t);
        } else {
            return false;
        }
    }
    while (p < pattern.size && pattern.data[p] == '%') p++;
    return p == pattern.size;
}

bool cn_like_matches(const cn_like *like, cn_bytes text) {
    cn_bytes fixed = like->text;
    if (like->shape == CN_LIKE_GENERAL) return matches_general(fixed, text);
    if (fixed.size == 0) return true;
    if (text.size < fixed.size) return false;
    if (like->shape == CN_LIKE_CONTAINS) return memmem(text.data, text.size, fixed.data, fixed.size) != NULL;
    return memcmp(text.data + (like->shape == CN_LIKE_SUFFIX ? text.size - fixed.size : 0), fixed.data, fixed.size) ==
           0;
}

size_t cn_like_prefix(cn_bytes pattern, uint8_t *out, size_t capacity, bool *whole) {
    size_t at = 0, size = 0;
    while (at < pattern.size && size < capacity && !is_wildcard(pattern.data[at])) {
        at += pattern.data[at] == '\\';
        out[size++] = pattern.data[at++];
    }
    *whole = at == pattern.size;
    return size;
}
