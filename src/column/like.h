/* like.h: SQL's LIKE over UTF-8. In a pattern, % is any text, _ is one code point, and a backslash makes the next
 * byte stand for itself. */
#ifndef CN_COLUMN_LIKE_H
#define CN_COLUMN_LIKE_H

#include "base/buffer.h"

typedef enum { CN_LIKE_GENERAL, CN_LIKE_PREFIX, CN_LIKE_SUFFIX, CN_LIKE_CONTAINS } cn_like_shape;

typedef struct {
    cn_like_shape shape;
    cn_bytes text; /* the whole pattern if the shape is general, else its fixed part */
} cn_like;

/* False if the pattern ends in half an escape. */
bool cn_like_is_valid(cn_bytes pattern);
/* These take valid patterns. The result borrows the pattern. */
cn_like cn_like_compile(cn_bytes pattern);
bool cn_like_matches(const cn_like *like, cn_bytes text);
/* Writes up to `capacity` bytes that every match starts with, and returns how many. `whole` tells whether that was
 * all of the pattern. */
size_t cn_like_prefix(cn_bytes pattern, uint8_t *out, size_t capacity, bool *whole);

#endif
