/* credential_source.h: the inside of cenote_credential_source: credentials that renew themselves, and the step that
 * lays them over a store's other options. Thread-safe. */
#ifndef CN_STORE_CREDENTIAL_SOURCE_H
#define CN_STORE_CREDENTIAL_SOURCE_H

#include "cenote/credentials.h"
#include "store/credentials.h"

struct cenote_credential_source {
    cenote_context *context;
    cn_credential_cache *cache;
    cenote_credential_factory merger; /* only `merge` and `state` are used */
};

/* Takes the provider's state, even on failure. */
CN_CHECKED cenote_status cn_credential_source_open(cenote_context *context, cenote_credential_provider provider,
                                                   cn_renewal renewal, cenote_credential_factory merger,
                                                   cenote_credential_source **out, cenote_error *err);
/* Fills `out`, which is empty, by the source's merge step. */
CN_CHECKED cenote_status cn_credential_source_merge(const cenote_credential_source *source, const cenote_option *base,
                                                    const cenote_credentials *credentials, cenote_credentials *out,
                                                    cenote_error *err);
/* The default step. It leaves out whatever in `base` a store could prefer to the credentials, or mix with them. */
CN_CHECKED cenote_status cn_credentials_merge(const cenote_option *base, const cenote_option *credentials,
                                              cenote_credentials *out, cenote_error *err);

typedef cenote_credential_source *cn_credential_source_ref;
static inline void cn_credential_source_ref_clear(cn_credential_source_ref *source) {
    cenote_credential_source_close(CN_MOVE(*source));
}

#endif
