/* dlf.h: the three request signatures of Alibaba Cloud's Data Lake Formation. A client adds one with cn_dlf_sign; a
 * server computes the expected one from what it received, and compares with cn_secrets_equal.
 * A request's `path` is here the encoded route from "/v1"; its query is not encoded. */
#ifndef CN_CATALOG_REST_WIRE_DLF_H
#define CN_CATALOG_REST_WIRE_DLF_H

#include "net/signing.h"

/* DLF4-HMAC-SHA256, the ROA form of HMAC-SHA1, and ACS4-HMAC-SHA256. */
typedef enum { CN_DLF_DEFAULT, CN_DLF_OPENAPI, CN_DLF_OPENAPI_V4 } cn_dlf_algorithm;

typedef struct {
    cn_dlf_algorithm algorithm;
    cn_access_key key;
    const char *region; /* CN_DLF_OPENAPI has none */
    /* For a server. ACS4's SignedHeaders, or NULL for every header; and whether to encode as PyPaimon does. */
    const char *header_names;
    bool as_pypaimon;
} cn_dlf_signer;

/* Appends the Authorization value of a request that has all its other headers. CENOTE_INVALID if it lacks its date.
 * The body is covered only through its digest header, which a server must check. */
CN_CHECKED cenote_status cn_dlf_authorization(const cn_request *request, const cn_dlf_signer *signer, cn_buffer *out,
                                              cenote_error *err);

/* What differs from one sending to the next. */
typedef struct {
    const char *host, *nonce;
    int64_t now_ms;
    cn_bytes body;
} cn_dlf_sending;
/* Gives a request without headers all those of the signature. */
CN_CHECKED cenote_status cn_dlf_sign(cn_request *request, const cn_dlf_signer *signer, const cn_dlf_sending *sending,
                                     cn_arena *arena, cenote_error *err);

/* What a catalog's address implies. The region is empty if it names none. */
cn_dlf_algorithm cn_dlf_algorithm_of(const char *uri);
cn_bytes cn_dlf_region_of(const char *uri);

#endif
