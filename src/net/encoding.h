/* encoding.h: the text encodings of HTTP: hex, Base64 and percent-encoding. */
#ifndef CN_NET_ENCODING_H
#define CN_NET_ENCODING_H

#include "base/base64.h"

/* Writes a C string of 2n + 1 bytes, in lower case. */
void cn_hex_write(cn_bytes bytes, char *out);

typedef enum {
    CN_URL_PART, /* one segment, name or value */
    CN_URL_PATH, /* "/" stands for itself */
    CN_URL_FORM, /* as CN_URL_PART; on decoding, "+" is a space */
} cn_url_kind;
/* Appends `text` with every byte outside A-Za-z0-9-_.~ as upper-case %XX. */
void cn_url_encode(cn_buffer *out, const char *text, cn_url_kind kind);
/* Appends the decoded text; false if an escape is malformed or a byte is NUL. */
bool cn_url_decode(cn_bytes text, cn_url_kind kind, cn_buffer *out);

#endif
