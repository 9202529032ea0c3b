/* digest.h: MD5, SHA-1, SHA-256 and HMAC, from OpenSSL. Nothing here allocates. */
#ifndef CN_NET_DIGEST_H
#define CN_NET_DIGEST_H

#include "base/buffer.h"

/* Loads OpenSSL. The functions below cannot fail once this has succeeded, so call it when setting up.
 * cn_http_open and the functions of signing.h call it themselves. */
CN_CHECKED cenote_status cn_digests_load(cenote_error *err);

typedef enum { CN_MD5, CN_SHA1, CN_SHA256 } cn_digest_kind;

typedef struct {
    uint8_t data[32];
    size_t size;
} cn_digest;
static inline cn_bytes cn_digest_bytes(const cn_digest *digest) { return (cn_bytes){digest->data, digest->size}; }

/* A digest in progress. It may be copied, and needs no clearing. */
typedef struct {
    cn_digest_kind kind;
    uint64_t state[16];
} cn_digester;
void cn_digester_init(cn_digester *digester, cn_digest_kind kind);
void cn_digester_add(cn_digester *digester, cn_bytes bytes);
cn_digest cn_digester_finish(cn_digester *digester);

cn_digest cn_digest_of(cn_digest_kind kind, cn_bytes bytes);
cn_digest cn_hmac(cn_digest_kind kind, cn_bytes key, cn_bytes message);

typedef struct {
    char text[65];
} cn_digest_text;
cn_digest_text cn_digest_hex(cn_digest digest); /* lower case */
cn_digest_text cn_digest_base64(cn_digest digest);

/* Takes a time that depends only on the sizes. */
bool cn_secrets_equal(cn_bytes a, cn_bytes b);

#endif
