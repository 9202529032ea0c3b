/* utf8.h: checking and walking UTF-8. */
#ifndef CN_BASE_UTF8_H
#define CN_BASE_UTF8_H

#include "base/buffer.h"

bool cn_is_ascii(cn_bytes text);
/* The size of the longest well-formed prefix: `text.size` if all is well. */
size_t cn_utf8_valid_size(cn_bytes text);
/* The size in bytes of the first `count` code points, or of all the text if it has fewer. */
size_t cn_utf8_prefix_size(cn_bytes text, size_t count);
/* Reads the code point that `text` starts with and returns its size, or 0 if it is ill-formed or missing. */
size_t cn_utf8_decode(cn_bytes text, uint32_t *code_point);
/* Writes 1 to 4 bytes and returns how many. */
size_t cn_utf8_encode(uint32_t code_point, uint8_t out[4]);
/* Puts U+FFFD in place of each ill-formed sequence, as Java's decoder does. */
void cn_utf8_mend(cn_buffer *text);

#endif
