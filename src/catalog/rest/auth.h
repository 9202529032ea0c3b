/* auth.h: who a REST client says it is: the bearer of a token, or the holder of DLF keys. Thread-safe once set up. */
#ifndef CN_CATALOG_REST_AUTH_H
#define CN_CATALOG_REST_AUTH_H

#include "catalog/rest/wire/dlf.h"
#include "net/http.h"
#include "store/credentials.h"

/* DLF keys and data tokens alike are renewed when less than an hour is left. */
#define CN_REST_RENEWAL ((cn_renewal){.margin_ms = 3600 * 1000})

/* All-zero sends no credentials. It must not move once it is set up. */
typedef struct {
    cenote_context *context;
    cn_http *http;
    const char *bearer;
    bool signs;
    cn_dlf_signer signer;
    const char *host;
    /* If the keys come from a file or from ECS. Only the cache's fetch, which never overlaps, changes `role`. */
    cn_credential_cache *loaded;
    const char *token_path, *metadata_url;
    char role[256];
} cn_rest_auth;

/* Loads nothing yet. It borrows the context and the client, and keeps its text in the arena. */
CN_CHECKED cenote_status cn_rest_auth_init(cn_rest_auth *self, cenote_context *context, cn_http *http,
                                           const cn_endpoint *endpoint, const cn_options *options, cn_arena *arena,
                                           cenote_error *err);
void cn_rest_auth_clear(cn_rest_auth *self);
/* Gives a request without headers those that prove who sent it. `key` gets any DLF key that signed. */
CN_CHECKED cenote_status cn_rest_auth_sign(const cn_rest_auth *self, cn_request *request, cn_bytes body,
                                           cn_arena *arena, cn_access_key *key, cenote_error *err);

#endif
