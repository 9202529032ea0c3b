/* words.h: searches text eight bytes at a time. The text is followed by CN_PADDING readable bytes. */
#ifndef CN_FORMAT_TEXT_WORDS_H
#define CN_FORMAT_TEXT_WORDS_H

#include "base/cursor.h"

/* Where the first control character, double quote or `other` is, from `at` on; or the size of the text. */
static inline size_t cn_find_special(cn_bytes text, size_t at, uint8_t other) {
    const uint64_t ones = 0x0101010101010101;
    for (; at < text.size; at += 8) {
        uint64_t word = cn_load_le64(text.data + at);
        /* A borrow may also mark later bytes, but never an earlier one. */
        uint64_t marks = ((word ^ ones * '"') - ones) | ((word ^ ones * other) - ones) | (word - ones * ' ');
        marks &= ~word & ones * 0x80;
        if (marks) return CN_MIN(at + (size_t)__builtin_ctzll(marks) / 8, text.size);
    }
    return text.size;
}

#endif
