/* auth.c: chooses the kind of authentication from the caller's options, and loads DLF keys that expire.
 * I1. The ECS metadata service is asked only if dlf.token-loader names it.
 * I2. No message quotes what a loader read. */
#include "catalog/rest/auth.h"

#include "meta/json.h"
#include "net/dates.h"
#include "net/encoding.h"

#include <stdio.h>
#include <strings.h>

#define ECS_METADATA_URL "http://100.100.100.200/latest/meta-data/Ram/security-credentials/"
#define KEY_ID "AccessKeyId"
#define KEY_SECRET "AccessKeySecret"
#define KEY_TOKEN "SecurityToken"

enum { FILE_TRIES = 5, MAX_METADATA_BYTES = 1 << 20 };

static cenote_status parse_keys(cn_bytes text, cenote_credentials *out, cenote_error *err) {
    static const char *const names[] = {KEY_ID, KEY_SECRET, KEY_TOKEN};
    json_auto_t *json = NULL;
    if (cn_meta_json_parse(text, &json, NULL) != CENOTE_OK) return cn_fail(err, CENOTE_DENIED, "the keys are not JSON");
    for (size_t i = 0; i < CN_COUNT(names); i++) {
        const char *value = json_string_value(json_object_get(json, names[i]));
        if (value && !*value) value = NULL;
        if (!value && strcmp(names[i], KEY_TOKEN) != 0) return cn_fail(err, CENOTE_DENIED, "%s is missing", names[i]);
        CN_TRY(cenote_credentials_set(out, names[i], value, err));
    }
    const json_t *expiration = json_object_get(json, "Expiration");
    if (!expiration || json_is_null(expiration)) return CENOTE_OK;
    if (cn_wire_date_parse(json_string_value(expiration), CN_DATE_ISO, &out->expires_ms)) return CENOTE_OK;
    return cn_fail(err, CENOTE_DENIED, "Expiration is not a time such as 2026-01-02T03:04:05Z");
}

static cenote_status read_key_file(const cn_rest_auth *self, cenote_credentials *out, cenote_error *err) {
    CN_AUTO(cn_store_ref) store = NULL;
    CN_AUTO(cn_buffer) text = {0};
    CN_TRY(cn_store_open(self->context, NULL, &store, err));
    CN_TRY(cn_store_read_all(store, self->token_path, &text, err));
    return parse_keys(cn_buffer_bytes(&text), out, err);
}

/* Whatever renews the file may be half way through writing it. */
static cenote_status load_from_file(void *state, cenote_credentials *out, cenote_error *err) {
    const cn_rest_auth *self = state;
    for (int tries = 1; read_key_file(self, out, err) != CENOTE_OK; tries++) {
        if (tries == FILE_TRIES) {
            /* A missing file must not pass for a missing table. */
            err->code = CENOTE_DENIED;
            return cn_context(CENOTE_DENIED, err, "dlf.token-path %s", self->token_path);
        }
        cn_sleep_ms(self->context, 100 * tries);
    }
    return CENOTE_OK;
}

static cenote_status ask_metadata(const cn_rest_auth *self, cn_http_reply *reply, cenote_error *err) {
    CN_AUTO(cn_buffer) url = {0};
    cn_buffer_append_text(&url, self->metadata_url);
    if (*self->role && !cn_ends_with(self->metadata_url, "/")) cn_buffer_append_byte(&url, '/');
    cn_url_encode(&url, self->role, CN_URL_PART);
    cn_http_request request = {
        .method = "GET", .url = cn_buffer_text(&url), .settings.no_proxy = true, .max_reply_bytes = MAX_METADATA_BYTES};
    CN_TRY(cn_buffer_check(&url, err));
    CN_TRY(cn_http_send(self->http, &request, reply, err));
    return reply->status == 200 ? CENOTE_OK : cn_fail(err, CENOTE_DENIED, "it answered HTTP %d", reply->status);
}

static cenote_status ask_ecs(cn_rest_auth *self, cenote_credentials *out, cenote_error *err) {
    CN_AUTO(cn_http_reply) reply = {0};
    if (!*self->role) {
        CN_TRY(ask_metadata(self, &reply, err));
        if (sscanf(cn_buffer_text(&reply.body), "%255s", self->role) != 1)
            return cn_fail(err, CENOTE_DENIED, "this machine has no role");
    }
    CN_TRY(ask_metadata(self, &reply, err));
    return parse_keys(cn_buffer_bytes(&reply.body), out, err);
}

static cenote_status load_from_ecs(void *state, cenote_credentials *out, cenote_error *err) {
    return cn_context(ask_ecs(state, out, err), err, "the ECS metadata service");
}

/* NULL for an option that is unset or empty. */
static const char *given(const cn_options *options, const char *key) {
    const char *value = cn_options_text(options, key, "");
    return *value ? value : NULL;
}

static cenote_status choose_keys(cn_rest_auth *self, const cn_options *options, cn_arena *arena, cenote_error *err) {
    const char *path = given(options, "dlf.token-path"), *loader = given(options, "dlf.token-loader");
    cenote_credential_provider provider = {.state = self};
    if (loader && strcasecmp(loader, "ecs") == 0) {
        provider.fetch = load_from_ecs;
        self->metadata_url = cn_options_text(options, "dlf.token-ecs-metadata-url", ECS_METADATA_URL);
        (void)snprintf(self->role, sizeof self->role, "%s", cn_options_text(options, "dlf.token-ecs-role-name", ""));
    } else if (loader && strcasecmp(loader, "local_file") != 0) {
        return cn_fail(err, CENOTE_INVALID, "option dlf.token-loader is '%s': expected ecs or local_file", loader);
    } else if (loader || path) {
        if (!path) return cn_fail(err, CENOTE_INVALID, "dlf.token-loader=local_file needs the option dlf.token-path");
        provider.fetch = load_from_file;
        CN_TRY(cn_store_resolve(path, arena, &self->token_path, err));
    }
    if (provider.fetch) return cn_credential_cache_open(self->context, provider, CN_REST_RENEWAL, &self->loaded, err);
    self->signer.key = (cn_access_key){given(options, "dlf.access-key-id"), given(options, "dlf.access-key-secret"),
                                       given(options, "dlf.security-token")};
    if (self->signer.key.id && self->signer.key.secret) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID,
                   "token.provider=dlf needs dlf.access-key-id and dlf.access-key-secret, dlf.token-path or "
                   "dlf.token-loader");
}

static cenote_status set_up_dlf(cn_rest_auth *self, const cn_options *options, cn_arena *arena, cenote_error *err) {
    static const char *const algorithms[] = {"default", "openapi", "openapi-v4", NULL};
    int algorithm = (int)cn_dlf_algorithm_of(self->host);
    if (given(options, "dlf.signing-algorithm"))
        CN_TRY(cn_options_choice(options, "dlf.signing-algorithm", algorithms, &algorithm, err));
    self->signs = true;
    self->signer.algorithm = (cn_dlf_algorithm)algorithm;
    self->signer.region = given(options, "dlf.region");
    cn_bytes implied = cn_dlf_region_of(self->host);
    if (!self->signer.region && implied.size)
        CN_SET(self->signer.region, cn_arena_copy(arena, implied.data, implied.size), err);
    if (!self->signer.region && algorithm != CN_DLF_OPENAPI)
        return cn_fail(err, CENOTE_INVALID, "set the option dlf.region: the catalog's address names no region");
    return choose_keys(self, options, arena, err);
}

cenote_status cn_rest_auth_init(cn_rest_auth *self, cenote_context *context, cn_http *http, const cn_endpoint *endpoint,
                                const cn_options *callers, cn_arena *arena, cenote_error *err) {
    cn_options options = {0};
    CN_TRY(cn_options_set_all(&options, arena, callers->items, err));
    *self = (cn_rest_auth){.context = context, .http = http, .host = endpoint->authority};
    const char *provider = given(&options, "token.provider"), *token = given(&options, "token");
    if (!provider && !token) {
        bool has_keys = given(&options, "dlf.access-key-id") || given(&options, "dlf.token-path") ||
                        given(&options, "dlf.token-loader");
        return has_keys ? set_up_dlf(self, &options, arena, err) : CENOTE_OK;
    }
    if (provider && strcasecmp(provider, "dlf") == 0) return set_up_dlf(self, &options, arena, err);
    if (provider && strcasecmp(provider, "bear") != 0 && strcasecmp(provider, "bearer") != 0)
        return cn_fail(err, CENOTE_INVALID, "option token.provider must be bear or dlf");
    if (!token) return cn_fail(err, CENOTE_INVALID, "token.provider=bear needs the option token");
    CN_SET(self->bearer, cn_arena_printf(arena, "Bearer %s", token), err);
    return CENOTE_OK;
}

void cn_rest_auth_clear(cn_rest_auth *self) { cn_credential_cache_close(CN_MOVE(self->loaded)); }

cenote_status cn_rest_auth_sign(const cn_rest_auth *self, cn_request *request, cn_bytes body, cn_arena *arena,
                                cn_access_key *key, cenote_error *err) {
    if (!self->signs) {
        CN_TRY(cn_pairs_add(&request->headers, arena, "Content-Type", body.size ? "application/json" : NULL, err));
        return cn_pairs_add(&request->headers, arena, "Authorization", self->bearer, err);
    }
    cn_dlf_signer signer = self->signer;
    CN_AUTO(cn_credentials_ref) keys = NULL;
    if (self->loaded) {
        CN_TRY(cn_credential_cache_get(self->loaded, &keys, err));
        signer.key = (cn_access_key){given(&keys->options, KEY_ID), given(&keys->options, KEY_SECRET),
                                     given(&keys->options, KEY_TOKEN)};
    }
    CN_SET(key->id, cn_arena_text(arena, signer.key.id), err);
    CN_SET(key->secret, cn_arena_text(arena, signer.key.secret), err);
    cn_uuid nonce = cn_uuid_new(self->context);
    cn_dlf_sending sending = {self->host, nonce.text, cn_now_ms(self->context), body};
    return cn_dlf_sign(request, &signer, &sending, arena, err);
}
