/* token_source.c: fetches one table's data token, and lays it over the catalog's options. */
#include "catalog/rest/tokens.h"

#include "meta/json.h"

typedef struct {
    cn_rest_client *client;
    cn_rest_call call;
    cn_arena arena;
} token_route;

static cenote_status read_token(token_route *self, cenote_credentials *out, cenote_error *err) {
    json_auto_t *reply = NULL;
    CN_TRY(cn_rest_invoke(self->client, &self->call, NULL, &reply, err));
    if (!json_is_object(json_object_get(reply, "token")))
        return cn_fail(err, CENOTE_CORRUPT, "the catalog's reply has no token");
    int64_t expires_ms = 0;
    CN_TRY(cn_meta_json_int(reply, "expiresAtMillis", false, &expires_ms, err));
    cenote_credentials_set_expiry(out, expires_ms);
    return cn_meta_json_options(reply, "token", &out->arena, &out->options, err);
}

/* The failure is a file operation's, where these two statuses would speak of the file. */
static cenote_status fetch(void *state, cenote_credentials *out, cenote_error *err) {
    token_route *self = state;
    cenote_status status = read_token(self, out, err);
    if (status == CENOTE_NOT_FOUND || status == CENOTE_EXISTS) status = err->code = CENOTE_DENIED;
    return cn_context(status, err, "the data token of %s", self->call.label.text);
}

static cenote_status merge(void *state, const cenote_option *base, const cenote_option *credentials,
                           cenote_credentials *out, cenote_error *err) {
    const token_route *self = state;
    const char *endpoint = cn_options_text(&self->client->options, "dlf.oss-endpoint", "");
    CN_AUTO(cn_arena) arena = {0};
    cn_options issued = {0};
    CN_TRY(cn_options_set_all(&issued, &arena, credentials, err));
    if (*endpoint) CN_TRY(cn_options_set(&issued, &arena, "fs.oss.endpoint", endpoint, err));
    return cn_credentials_merge(base, issued.items, out, err);
}

static void close_route(void *state) {
    token_route *self = state;
    cn_rest_client_release(self->client);
    cn_arena_clear(&self->arena);
    free(self);
}

cenote_status cn_token_source_open(cn_rest_client *client, const cn_identifier *table, cenote_credential_source **out,
                                   cenote_error *err) {
    token_route *self;
    CN_SET(self, malloc(sizeof *self), err);
    *self = (token_route){.client = cn_rest_client_retain(client), .call = {.route = CN_ROUTE_GET_TABLE_TOKEN}};
    CN_AUTO(cn_credential_source_ref) source = NULL;
    cenote_credential_provider provider = {.state = self, .fetch = fetch, .close = close_route};
    cenote_credential_factory merger = {.state = self, .merge = merge};
    CN_TRY(cn_credential_source_open(client->context, provider, CN_REST_RENEWAL, merger, &source, err));
    cn_identifier kept = *table;
    CN_TRY(cn_identifier_keep(&kept, &self->arena, err));
    CN_TRY(cn_rest_aim(&self->call, &kept, err));
    *out = CN_MOVE(source);
    return CENOTE_OK;
}
