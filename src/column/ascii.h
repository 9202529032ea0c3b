/* ascii.h: character classes that, unlike those of ctype.h, ignore the locale. */
#ifndef CN_COLUMN_ASCII_H
#define CN_COLUMN_ASCII_H

#include "base/buffer.h"

static inline bool cn_is_digit(uint8_t c) { return c >= '0' && c <= '9'; }
static inline uint8_t cn_to_upper(uint8_t c) { return c >= 'a' && c <= 'z' ? (uint8_t)(c - 'a' + 'A') : c; }
static inline bool cn_is_letter(uint8_t c) { return cn_to_upper(c) >= 'A' && cn_to_upper(c) <= 'Z'; }

static inline bool cn_equal_ignoring_case(cn_bytes text, const char *word) {
    if (text.size != strlen(word)) return false;
    for (size_t i = 0; i < text.size; i++)
        if (cn_to_upper(text.data[i]) != cn_to_upper((uint8_t)word[i])) return false;
    return true;
}

#endif
