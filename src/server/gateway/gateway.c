/* gateway.c: starts and stops a gateway. */
#include "server/gateway/collector.h"
#include "server/gateway/disk/names.h"
#include "server/gateway/service.h"

enum { DEFAULT_UPLOAD_EXPIRY_S = 24 * 3600 };

typedef cn_gateway *gateway_ref;
static void gateway_ref_clear(gateway_ref *gateway) { cn_gateway_stop(*gateway); }

static cenote_status keep_options(cn_gateway *self, const cn_gateway_options *given, cenote_error *err) {
    cn_gateway_options *kept = &self->options;
    *kept = *given;
    kept->listen = (cn_listen_options){0};
    const char **texts[] = {&kept->directory, &kept->bucket, &kept->domain, &kept->access_key, &kept->secret_key};
    for (size_t i = 0; i < CN_COUNT(texts); i++)
        if (*texts[i]) CN_SET(*texts[i], cn_arena_text(&self->arena, *texts[i]), err);
    if (!kept->upload_expiry_s) kept->upload_expiry_s = DEFAULT_UPLOAD_EXPIRY_S;
    if (!kept->directory || !kept->directory[0]) return cn_fail(err, CENOTE_INVALID, "a gateway needs a directory");
    return kept->bucket ? cn_bucket_name_check(kept->bucket, err) : CENOTE_OK;
}

static cenote_status open_directory(cn_gateway *self, cenote_error *err) {
    CN_TRY(cn_volume_open(&self->volume, self->context, self->options.directory, self->options.bucket, err));
    return cn_root_keys_load(&self->volume, &self->options, &self->arena, &self->keys, err);
}

cenote_status cn_gateway_start(cenote_context *context, const cn_gateway_options *options, cn_gateway **out,
                               cenote_error *err) {
    CN_TRY(cn_digests_load(err));
    CN_AUTO(gateway_ref) self = NULL;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->context = cn_context_retain(context);
    self->hashing_threads.context = context;
    self->next_request_id = cn_random_below(context, UINT64_MAX);
    CN_TRY(keep_options(self, options, err));
    CN_TRY(cn_context(open_directory(self, err), err, "%s", options->directory));
    CN_TRY(cn_collector_start(&self->volume, self->options.upload_expiry_s, &self->collector, err));
    cn_service service = cn_gateway_service(self);
    CN_TRY(cn_server_start(context, &options->listen, &service, &self->server, err));
    *out = CN_MOVE(self);
    return CENOTE_OK;
}

void cn_gateway_stop(cn_gateway *gateway) {
    if (!gateway) return;
    cn_server_stop(gateway->server);
    cn_collector_stop(gateway->collector);
    cn_volume_clear(&gateway->volume);
    cn_arena_clear(&gateway->arena);
    cenote_context_close(gateway->context);
    free(gateway);
}

cn_gateway_info cn_gateway_get_info(const cn_gateway *gateway) {
    const cn_root_keys *keys = &gateway->keys;
    return (cn_gateway_info){cn_server_url(gateway->server), keys->id, keys->secret, keys->file, keys->are_new};
}

cenote_status cn_gateway_mint(const cn_gateway *gateway, const cn_gateway_grant *grant, int64_t lifetime_ms,
                              cn_gateway_credentials *out, cenote_error *err) {
    return cn_temporary_keys_make(gateway->context, &gateway->keys, grant, lifetime_ms, out, err);
}
