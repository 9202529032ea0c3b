/* keys.c: makes keys, and remembers a bounded number of them. */
#include "server/catalog/keys.h"

#include "base/json_load.h"
#include "meta/json.h"
#include "store/object/delegate.h"

#include <stdio.h>
#include <xxhash.h>

#define SLOTS 4096
#define GATEWAY_REGION "us-east-1"

typedef struct {
    char *holder; /* the user's key id, the table's id and the access */
    char *reply;
    int64_t renew_ms;
} slot;

struct cn_key_cache {
    pthread_mutex_t mutex;
    slot slots[SLOTS];
};

cn_key_cache *cn_key_cache_open(void) {
    cn_key_cache *cache = calloc(1, sizeof *cache);
    if (cache) cache->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return cache;
}

static void slot_clear(slot *self) {
    free(self->holder);
    free(self->reply);
}

void cn_key_cache_close(cn_key_cache *cache) {
    for (size_t i = 0; cache && i < SLOTS; i++) slot_clear(&cache->slots[i]);
    free(cache);
}

/* A gateway that listens on every address is reached by the name by which the catalog was. */
static const char *gateway_url(const cn_catalog_server *server, const char *host, cn_arena *arena) {
    const char *url = cn_gateway_get_info(server->gateway).url, *own = strstr(url, "://") + strlen("://");
    if (server->options.storage_url) return server->options.storage_url;
    if (!host || (!cn_starts_with(own, "0.0.0.0:") && !cn_starts_with(own, "[::]:"))) return url;
    size_t size = host[0] == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":");
    return cn_arena_printf(arena, "%.*s%.*s%s", (int)(own - url), url, (int)size, host, strrchr(url, ':'));
}

/* The gateway knows the user by their key id and the table by its id, so keys end with either. */
static cenote_status mint(cn_catalog_server *server, const cn_key_request *request, cn_arena *arena, cn_delegated *out,
                          cenote_error *err) {
    cn_gateway_grant grant = {NULL, CN_SERVED_BUCKET, request->table->path, request->writable};
    cn_gateway_credentials *keys;
    const char *url;
    CN_SET(grant.owner, cn_arena_printf(arena, "%s/%s", request->user->key_id, request->table->id), err);
    CN_SET(url, gateway_url(server, request->host, arena), err);
    CN_NEW(keys, arena, 1, err);
    CN_TRY(cn_gateway_mint(server->gateway, &grant, server->options.credential_lifetime_ms, keys, err));
    out->expires_ms = keys->expires_ms;
    return cn_s3_options_of((cn_access_key){keys->access_key, keys->secret_key, keys->session_token}, url,
                            GATEWAY_REGION, true, arena, &out->options, err);
}

static cenote_status delegate(cn_catalog_server *server, const cn_key_request *request, cn_arena *arena,
                              cn_delegated *out, cenote_error *err) {
    const cn_catalog_server_options *options = &server->options;
    cn_delegation delegation = {.writable = request->writable,
                                .user = request->user->name,
                                .lifetime_ms = options->credential_lifetime_ms,
                                .role = options->role,
                                .sts_endpoint = options->sts_endpoint,
                                .public_endpoint = options->storage_url};
    CN_SET(delegation.directory, cn_arena_printf(arena, "%s/%s", server->warehouse, request->table->path), err);
    return cn_store_delegate(server->store, &delegation, arena, out, err);
}

cenote_status cn_keys_issue(cn_catalog_server *server, const cn_key_request *request, json_t **out, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    CN_AUTO(slot) fresh = {0};
    cn_key_cache *cache = server->keys;
    const char *holder;
    CN_SET(holder,
           cn_arena_printf(&scratch, "%s %s %d %.300s", request->user->key_id, request->table->id, request->writable,
                           request->host ? request->host : ""),
           err);
    slot *place = &cache->slots[XXH3_64bits(holder, strlen(holder)) % SLOTS];
    int64_t now_ms = cn_now_ms(server->context);
    pthread_mutex_lock(&cache->mutex);
    bool is_known = place->holder && strcmp(place->holder, holder) == 0 && now_ms < place->renew_ms;
    *out = is_known ? cn_json_from_text(place->reply, 0) : NULL;
    pthread_mutex_unlock(&cache->mutex);
    if (*out) return CENOTE_OK;

    cn_delegated keys = {0};
    CN_TRY((server->gateway ? mint : delegate)(server, request, &scratch, &keys, err));
    CN_SET(*out,
           json_pack("{s:o,s:I}", "token", cn_meta_json_of_options(&keys.options), "expiresAtMillis",
                     (json_int_t)keys.expires_ms),
           err);
    CN_SET(fresh.holder, strdup(holder), err);
    CN_SET(fresh.reply, json_dumps(*out, JSON_COMPACT), err);
    fresh.renew_ms = now_ms + (keys.expires_ms - now_ms) / 2;
    pthread_mutex_lock(&cache->mutex);
    slot replaced = *place;
    *place = fresh;
    fresh = replaced;
    pthread_mutex_unlock(&cache->mutex);
    return CENOTE_OK;
}

static cenote_status find_access(cn_state *state, const char *owner, cn_access_set *out) {
    CN_AUTO(cn_arena) scratch = {0};
    CN_AUTO(cn_rights) rights = {0};
    cn_names ids;
    cn_user user;
    cn_object_row table;
    cn_database_row database;
    CN_TRY(cn_names_split(owner, '/', &scratch, &ids, NULL));
    if (ids.count != 2) return CENOTE_DENIED;
    CN_TRY(cn_user_find(state, CN_USER_BY_KEY, ids.items[0], &scratch, &user, NULL));
    CN_TRY(cn_object_find(state, (cn_object_row){.id = ids.items[1]}, &scratch, &table, NULL));
    if (!user.name || !table.id) return CENOTE_DENIED;
    CN_TRY(cn_database_find(state, table.database, &scratch, &database, NULL));
    if (!database.id) return CENOTE_DENIED;
    CN_TRY(cn_rights_load(state, &user, database.id, table.id, &rights, NULL));
    *out = cn_rights_on_object(&rights, &database, &table);
    return CENOTE_OK;
}

bool cn_keys_still_hold(void *server, const cn_gateway_grant *grant) {
    cn_access_set access;
    return find_access(&((cn_catalog_server *)server)->state, grant->owner, &access) == CENOTE_OK &&
           (access & (grant->writable ? CN_MAY_UPDATE : CN_MAY_SELECT));
}
