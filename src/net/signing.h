/* signing.h: AWS Signature Version 4 and Alibaba OSS's V1 and V4. A client adds a signature with cn_request_sign;
 * a server computes the expected one from what it received, and compares with cn_secrets_equal.
 * For a presigned URL, leave the parameter that holds the signature out of the query. */
#ifndef CN_NET_SIGNING_H
#define CN_NET_SIGNING_H

#include "net/digest.h"
#include "net/request.h"

#define CN_UNSIGNED_PAYLOAD "UNSIGNED-PAYLOAD"

/* What a version 4 signature depends on besides the request. */
typedef struct {
    const char *secret;
    const char *time; /* 20260102T030405Z; the scope's date is its first eight characters */
    const char *region;
    const char *service; /* "s3", "sts" or "oss" */
    /* Joined by ";". SigV4: SignedHeaders, or NULL for every header. OSS: AdditionalHeaders, or NULL for none. */
    const char *header_names;
    const char *payload_hash; /* the last line of the canonical request */
} cn_signing;

/* Each gives the signature as it is sent: hex for version 4, Base64 for V1. */
CN_CHECKED cenote_status cn_sigv4_signature(const cn_request *request, const cn_signing *signing, cn_digest_text *out,
                                            cenote_error *err);
CN_CHECKED cenote_status cn_oss_v4_signature(const cn_request *request, const cn_signing *signing, cn_digest_text *out,
                                             cenote_error *err);
/* `time` is the x-oss-date header, else Date; in a presigned URL it is Expires. */
CN_CHECKED cenote_status cn_oss_v1_signature(const cn_request *request, const char *secret, const char *time,
                                             cn_digest_text *out, cenote_error *err);

/* The signature of the next chunk, or of the trailer, of an aws-chunked body. `previous` starts as the request's
 * signature, and `content` is the SHA-256 of the chunk, or of the trailer's "name:value\n" lines. */
CN_CHECKED cenote_status cn_sigv4_chunk_signature(const cn_signing *signing, bool is_trailer, const char *previous,
                                                  cn_digest content, cn_digest_text *out, cenote_error *err);

typedef enum { CN_SIGN_AWS_V4, CN_SIGN_OSS_V1, CN_SIGN_OSS_V4 } cn_signature_kind;
typedef struct {
    const char *id, *secret;
    const char *token; /* NULL unless the keys are temporary */
} cn_access_key;
typedef struct {
    cn_signature_kind kind;
    cn_access_key key;
    const char *region, *service;
    const char *payload_hash; /* SigV4 only */
    int64_t now_ms;
} cn_signer;
/* Adds the date, token, payload and Authorization headers. SigV4 signs every header, so Host must be there. */
CN_CHECKED cenote_status cn_request_sign(cn_request *request, const cn_signer *signer, cn_arena *arena,
                                         cenote_error *err);

#endif
