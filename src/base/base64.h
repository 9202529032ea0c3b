/* base64.h: bytes to Base64 and back. */
#ifndef CN_BASE_BASE64_H
#define CN_BASE_BASE64_H

#include "base/buffer.h"

/* Writes a C string of 4 * ceil(n / 3) + 1 bytes. */
void cn_base64_write(cn_bytes bytes, char *out);
void cn_base64_append(cn_buffer *out, cn_bytes bytes);
/* Appends the decoded bytes; false unless `text` is padded Base64. */
bool cn_base64_decode(cn_bytes text, cn_buffer *out);

#endif
