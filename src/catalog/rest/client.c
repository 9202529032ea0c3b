/* client.c: a client's life: its address, its credentials and the handshake that completes its options. */
#include "catalog/rest/client.h"

#include "meta/json.h"

enum { TIMEOUT_MS = 180 * 1000 };

static cenote_status read_settings(cn_rest_client *self, cenote_error *err) {
    cn_http_settings *settings = &self->settings;
    CN_TRY(cn_options_duration(&self->options, "rest.connect-timeout", TIMEOUT_MS, &settings->connect_timeout_ms, err));
    CN_TRY(cn_options_duration(&self->options, "rest.read-timeout", TIMEOUT_MS, &settings->read_timeout_ms, err));
    settings->ca_file = cn_options_text(&self->options, "rest.ca-file", NULL);
    if (settings->connect_timeout_ms > 0 && settings->read_timeout_ms > 0) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "rest.connect-timeout and rest.read-timeout must be above zero");
}

static cenote_status connect_to(cn_rest_client *self, const char *uri, cenote_error *err) {
    cn_endpoint endpoint;
    if (!strstr(uri, "://")) CN_SET(uri, cn_arena_printf(&self->arena, "http://%s", uri), err);
    CN_TRY(cn_context(cn_endpoint_parse(uri, &self->arena, &endpoint, err), err, "the catalog's address"));
    CN_SET(self->address,
           cn_arena_printf(&self->arena, "%s://%s%s", endpoint.scheme, endpoint.authority, endpoint.path), err);
    CN_TRY(read_settings(self, err));
    CN_TRY(cn_http_open(&self->http, err));
    return cn_rest_auth_init(&self->auth, self->context, self->http, &endpoint, &self->options, &self->arena, err);
}

/* A null removes its key. */
static cenote_status apply(json_t *config, const char *layer, cn_arena *arena, cn_options *options, cenote_error *err) {
    const char *key;
    json_t *value;
    CN_TRY(cn_meta_json_options(config, layer, arena, options, err));
    json_object_foreach(json_object_get(config, layer), key, value) {
        if (json_is_null(value)) CN_TRY(cn_options_set(options, arena, key, NULL, err));
    }
    return CENOTE_OK;
}

static cenote_status shake_hands(cn_rest_client *self, cenote_error *err) {
    const cenote_option query[] = {{"warehouse", cn_options_text(&self->options, "warehouse", NULL)}, {0}};
    json_auto_t *config = NULL;
    CN_TRY(cn_rest_invoke(self, &(cn_rest_call){.route = CN_ROUTE_GET_CONFIG, .query = query}, NULL, &config, err));
    cn_options merged = {0};
    CN_TRY(apply(config, "defaults", &self->arena, &merged, err));
    /* Only the server can promise the guard: one without it would ignore the request for it. */
    CN_TRY(cn_options_set(&self->options, &self->arena, CN_REST_GUARD_OPTION, NULL, err));
    CN_TRY(cn_options_set_all(&merged, &self->arena, self->options.items, err));
    CN_TRY(apply(config, "overrides", &self->arena, &merged, err));
    self->options = merged;
    return CENOTE_OK;
}

cenote_status cn_rest_client_open(cenote_context *context, const char *uri, const cn_options *options,
                                  cn_rest_client **out, cenote_error *err) {
    CN_AUTO(cn_rest_client_ref) self = NULL;
    CN_SET(self, calloc(1, sizeof *self), err);
    atomic_init(&self->references, 1);
    self->context = cn_context_retain(context);
    CN_TRY(cn_options_set_all(&self->options, &self->arena, options->items, err));
    CN_TRY(connect_to(self, uri, err));
    bool needs_config;
    CN_TRY(cn_options_bool(options, "config_required", true, &needs_config, err));
    if (needs_config) CN_TRY(shake_hands(self, err));
    self->prefix = cn_options_text(&self->options, "prefix", NULL);
    if (!self->prefix)
        return cn_fail(err, CENOTE_INVALID, "set the option prefix: %s",
                       needs_config ? "the server's configuration has none" : "config_required=false needs it");
    CN_TRY(cn_options_bool(&self->options, CN_REST_GUARD_OPTION, false, &self->guards_fast_forward, err));
    *out = CN_MOVE(self);
    return CENOTE_OK;
}

cn_rest_client *cn_rest_client_retain(cn_rest_client *client) {
    atomic_fetch_add(&client->references, 1);
    return client;
}

void cn_rest_client_release(cn_rest_client *client) {
    if (!client || atomic_fetch_sub(&client->references, 1) != 1) return;
    cn_rest_auth_clear(&client->auth);
    cn_http_close(client->http);
    cenote_context_close(client->context);
    cn_arena_clear(&client->arena);
    free(client);
}
