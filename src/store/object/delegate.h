/* delegate.h: trades a store's own keys for temporary ones that reach one directory, by the AssumeRole of its STS. */
#ifndef CN_STORE_OBJECT_DELEGATE_H
#define CN_STORE_OBJECT_DELEGATE_H

#include "net/signing.h"
#include "store/store.h"

typedef struct {
    const char *directory; /* an s3:// or oss:// store path */
    bool writable;
    const char *user; /* names the session */
    int64_t lifetime_ms;
    const char *role;            /* NULL will do for MinIO */
    const char *sts_endpoint;    /* NULL: the cloud's own for a bucket that is there, and otherwise the store's */
    const char *public_endpoint; /* of the store, for the holder of the keys; NULL: as this process reaches it */
} cn_delegation;

typedef struct {
    cn_options options; /* as Java Paimon, PyPaimon and paimon-rust all read them */
    int64_t expires_ms;
} cn_delegated;

/* CENOTE_UNSUPPORTED for a directory whose name a policy would take for a pattern. A refusal by STS is CENOTE_IO. */
CN_CHECKED cenote_status cn_store_delegate(cenote_store *store, const cn_delegation *delegation, cn_arena *arena,
                                           cn_delegated *out, cenote_error *err);

CN_CHECKED cenote_status cn_s3_options_of(cn_access_key key, const char *endpoint, const char *region, bool path_style,
                                          cn_arena *arena, cn_options *out, cenote_error *err);

#endif
