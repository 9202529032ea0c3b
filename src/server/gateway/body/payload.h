/* payload.h: takes a request's body out of its framing, and holds it to every size and digest that the request gives.
 */
#ifndef CN_GATEWAY_PAYLOAD_H
#define CN_GATEWAY_PAYLOAD_H

#include "server/gateway/body/chunked.h"
#include "server/gateway/body/hasher.h"

/* A verified signature. Its payload hash says how the body is framed and signed. */
typedef struct {
    cn_signing signing;
    cn_digest_text signature;
} cn_body_promise;

/* All is borrowed until the payload has finished. */
typedef struct {
    const cn_pairs *headers;
    const cn_body_promise *promise;
    cn_hashing_threads *threads;
    bool is_object;                /* its MD5 is wanted */
    bool wants_crc64;              /* OSS's */
    bool ignores_checksum_headers; /* they speak of something other than this body */
    cn_bytes_fn keep;
    void *argument;
} cn_payload_options;

/* All-zero may be cleared. It must not be moved. */
typedef struct {
    /* The results. */
    uint64_t size_bytes, crc64;
    cn_digest md5;
    const char *checksum_name; /* "x-amz-checksum-...", or NULL if none was sent */
    cn_digest_text checksum_value;

    cn_payload_options options;
    bool is_chunked, hashes_md5, hashes_sha256, checksum_trails;
    const struct cn_checksum_kind *checksum_kind;
    cn_hasher hasher;
    cn_digester sha256_digester, checksum_digester;
    uint64_t checksum_crc;
    cn_chunk_decoder chunks;
} cn_payload;

CN_CHECKED cenote_status cn_payload_open(cn_payload *payload, const cn_payload_options *options, cenote_error *err);
CN_CHECKED cenote_status cn_payload_add(cn_payload *payload, cn_bytes piece, cenote_error *err);
CN_CHECKED cenote_status cn_payload_finish(cn_payload *payload, cenote_error *err);
static inline void cn_payload_clear(cn_payload *payload) { cn_hasher_clear(&payload->hasher); }

#endif
