/* keys.h: the root keys, and temporary keys derived from them.
 * I1. A temporary secret is a MAC of its key id and its session token, and the token spells out the grant and the
 *     expiry. So a changed token has another secret, and nothing needs storing.
 * I2. The MAC's key mixes in a random salt, so temporary keys are no help in guessing a weak root secret. */
#ifndef CN_GATEWAY_KEYS_H
#define CN_GATEWAY_KEYS_H

#include "net/digest.h"
#include "server/gateway.h"
#include "server/gateway/disk/volume.h"

typedef struct {
    const char *id, *secret;
    const char *file; /* where they are kept; NULL if they came from the options */
    bool are_new;
    cn_digest minting_key;
} cn_root_keys;

/* From the options, else from the volume's state, else made and saved there. */
CN_CHECKED cenote_status cn_root_keys_load(cn_volume *volume, const cn_gateway_options *options, cn_arena *arena,
                                           cn_root_keys *out, cenote_error *err);

CN_CHECKED cenote_status cn_temporary_keys_make(const cenote_context *context, const cn_root_keys *root,
                                                const cn_gateway_grant *grant, int64_t lifetime_ms,
                                                cn_gateway_credentials *out, cenote_error *err);
cn_digest_text cn_temporary_secret(const cn_root_keys *root, const char *id, const char *token);
/* Reads a token whose secret has been proved. The grant's prefix is empty or ends in "/". */
CN_CHECKED cenote_status cn_token_read(const char *token, cn_arena *arena, cn_gateway_grant *grant, int64_t *expires_ms,
                                       cenote_error *err);

#endif
