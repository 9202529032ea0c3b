/* digest.c: digests through OpenSSL's plain-struct interface, which needs no allocation and no provider start-up. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include "net/digest.h"

#include "net/encoding.h"
#include "net/loader.h"

#include <openssl/md5.h>
#include <openssl/sha.h>
#include <pthread.h>

enum { BLOCK_BYTES = 64 }; /* of all three digests */
_Static_assert(sizeof(SHA256_CTX) <= sizeof((cn_digester){0}.state), "the largest state must fit");

#define CRYPTO_FUNCTIONS(X) \
    X(MD5_Init) \
    X(MD5_Update) \
    X(MD5_Final) X(SHA1_Init) X(SHA1_Update) X(SHA1_Final) X(SHA256_Init) X(SHA256_Update) X(SHA256_Final)

#define AS_POINTER(name) __typeof__(name) *(name);
static struct { CRYPTO_FUNCTIONS(AS_POINTER) } crypto;
static cenote_error load_result;

static void load(void) {
#define AS_SYMBOL(name) {#name, &crypto.name},
    static const cn_symbol symbols[] = {CRYPTO_FUNCTIONS(AS_SYMBOL)};
    static const char *const files[] = {"libcrypto.so.3", "libcrypto.so.1.1", "libcrypto.so", NULL};
    load_result.code = cn_context(cn_library_load(files, symbols, CN_COUNT(symbols), &load_result), &load_result,
                                  "OpenSSL (Debian's libssl3)");
}

cenote_status cn_digests_load(cenote_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return load_result.code == CENOTE_OK ? CENOTE_OK : cn_error_forward(&load_result, err);
}

void cn_digester_init(cn_digester *digester, cn_digest_kind kind) {
    CN_ASSERT(cn_digests_load(NULL) == CENOTE_OK);
    void *state = digester->state;
    digester->kind = kind;
    switch (kind) {
    case CN_MD5: crypto.MD5_Init(state); break;
    case CN_SHA1: crypto.SHA1_Init(state); break;
    case CN_SHA256: crypto.SHA256_Init(state); break;
    }
}

void cn_digester_add(cn_digester *digester, cn_bytes bytes) {
    void *state = digester->state;
    if (bytes.size == 0) return;
    switch (digester->kind) {
    case CN_MD5: crypto.MD5_Update(state, bytes.data, bytes.size); break;
    case CN_SHA1: crypto.SHA1_Update(state, bytes.data, bytes.size); break;
    case CN_SHA256: crypto.SHA256_Update(state, bytes.data, bytes.size); break;
    }
}

cn_digest cn_digester_finish(cn_digester *digester) {
    static const size_t sizes[] = {MD5_DIGEST_LENGTH, SHA_DIGEST_LENGTH, SHA256_DIGEST_LENGTH};
    void *state = digester->state;
    cn_digest digest = {.size = sizes[digester->kind]};
    switch (digester->kind) {
    case CN_MD5: crypto.MD5_Final(digest.data, state); break;
    case CN_SHA1: crypto.SHA1_Final(digest.data, state); break;
    case CN_SHA256: crypto.SHA256_Final(digest.data, state); break;
    }
    return digest;
}

static cn_digest digest_of_pair(cn_digest_kind kind, cn_bytes first, cn_bytes second) {
    cn_digester digester;
    cn_digester_init(&digester, kind);
    cn_digester_add(&digester, first);
    cn_digester_add(&digester, second);
    return cn_digester_finish(&digester);
}

cn_digest cn_digest_of(cn_digest_kind kind, cn_bytes bytes) { return digest_of_pair(kind, bytes, (cn_bytes){0}); }

/* RFC 2104. */
cn_digest cn_hmac(cn_digest_kind kind, cn_bytes key, cn_bytes message) {
    cn_digest short_key;
    if (key.size > BLOCK_BYTES) {
        short_key = cn_digest_of(kind, key);
        key = cn_digest_bytes(&short_key);
    }
    uint8_t inner_pad[BLOCK_BYTES], outer_pad[BLOCK_BYTES];
    for (size_t i = 0; i < BLOCK_BYTES; i++) {
        uint8_t byte = i < key.size ? key.data[i] : 0;
        inner_pad[i] = byte ^ 0x36;
        outer_pad[i] = byte ^ 0x5c;
    }
    cn_digest inner = digest_of_pair(kind, (cn_bytes){inner_pad, BLOCK_BYTES}, message);
    return digest_of_pair(kind, (cn_bytes){outer_pad, BLOCK_BYTES}, cn_digest_bytes(&inner));
}

cn_digest_text cn_digest_hex(cn_digest digest) {
    cn_digest_text out;
    cn_hex_write(cn_digest_bytes(&digest), out.text);
    return out;
}

cn_digest_text cn_digest_base64(cn_digest digest) {
    cn_digest_text out;
    cn_base64_write(cn_digest_bytes(&digest), out.text);
    return out;
}

bool cn_secrets_equal(cn_bytes a, cn_bytes b) {
    if (a.size != b.size) return false;
    volatile uint8_t difference = 0;
    for (size_t i = 0; i < a.size; i++) difference |= a.data[i] ^ b.data[i];
    return difference == 0;
}
