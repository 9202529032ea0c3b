/* credentials.h: keeps a provider's last answer, and asks again before it expires. Thread-safe.
 * I1. However many threads need new credentials at once, there is one fetch, and all get its result.
 * I2. A failure is not remembered: the next caller fetches again. */
#ifndef CN_STORE_CREDENTIALS_H
#define CN_STORE_CREDENTIALS_H

#include "store/store.h"

/* Unchanging once fetched, and counted, so a request may go on using an answer that has been replaced. */
struct cenote_credentials {
    cn_options options;
    int64_t expires_ms; /* INT64_MAX for never */
    cn_arena arena;
    atomic_size_t references;
};
typedef cenote_credentials *cn_credentials_ref;
void cn_credentials_ref_clear(cn_credentials_ref *credentials);

typedef struct {
    int64_t margin_ms; /* renew when less than this is left */
    /* Renew no earlier than half way through an answer's life, and go on with it until its end if renewing fails. */
    bool patient;
} cn_renewal;

/* What stores use. */
#define CN_STORE_RENEWAL ((cn_renewal){.margin_ms = 5 * 60 * 1000, .patient = true})

typedef struct cn_credential_cache cn_credential_cache;
/* Takes the provider's state, even on failure. It fetches nothing yet. `context` must outlive the cache. */
CN_CHECKED cenote_status cn_credential_cache_open(cenote_context *context, cenote_credential_provider provider,
                                                  cn_renewal renewal, cn_credential_cache **out, cenote_error *err);
/* Both accept NULL. The last close ends the provider. */
cn_credential_cache *cn_credential_cache_retain(cn_credential_cache *cache);
void cn_credential_cache_close(cn_credential_cache *cache);
/* Replaces `*out`, which the caller clears. */
CN_CHECKED cenote_status cn_credential_cache_get(cn_credential_cache *cache, cn_credentials_ref *out,
                                                 cenote_error *err);
/* Says that a server refused these, so that they are not given out again. */
void cn_credential_cache_reject(cn_credential_cache *cache, const cenote_credentials *refused);

#endif
