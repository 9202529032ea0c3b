/* token_store.c: the store that stands for the backend of a table's current token, and the backends kept for reuse. */
#include "catalog/rest/tokens.h"

#include "store/backend.h"

#include <pthread.h>

/* Each may hold a thread and some connections. */
enum { MAX_BACKENDS = 64 };

typedef struct {
    cn_credentials_ref token;
    cenote_store *store;
    uint64_t last_use;
} backend;

struct cn_token_stores {
    cn_rest_client *client;
    atomic_size_t references;
    pthread_mutex_t mutex; /* guards the rest */
    uint64_t uses;
    backend backends[MAX_BACKENDS];
};

typedef struct {
    cn_token_stores *stores;
    cenote_credential_source *source;
} token_store;

static void backend_clear(backend *self) {
    cn_credentials_ref_clear(&self->token);
    cn_store_ref_clear(&self->store);
}

cenote_status cn_token_stores_open(cn_rest_client *client, cn_token_stores **out, cenote_error *err) {
    CN_SET(*out, malloc(sizeof **out), err);
    **out =
        (cn_token_stores){.client = cn_rest_client_retain(client), .references = 1, .mutex = PTHREAD_MUTEX_INITIALIZER};
    return CENOTE_OK;
}

void cn_token_stores_release(cn_token_stores *stores) {
    if (!stores || atomic_fetch_sub(&stores->references, 1) != 1) return;
    for (size_t i = 0; i < MAX_BACKENDS; i++) backend_clear(&stores->backends[i]);
    pthread_mutex_destroy(&stores->mutex);
    cn_rest_client_release(stores->client);
    free(stores);
}

static bool same_token(const cenote_credentials *a, const cenote_credentials *b) {
    if (!a || a->expires_ms != b->expires_ms || a->options.count != b->options.count) return false;
    for (size_t i = 0; a != b && i < a->options.count; i++) {
        const char *value = cn_options_text(&b->options, a->options.items[i].key, NULL);
        if (!value || strcmp(value, a->options.items[i].value) != 0) return false;
    }
    return true;
}

/* The place of an expired token, else a free one, else the one that has been idle longest. */
static backend *choose_place(cn_token_stores *stores) {
    int64_t now_ms = cn_now_ms(stores->client->context);
    backend *oldest = stores->backends;
    for (backend *place = stores->backends; place < stores->backends + MAX_BACKENDS; place++) {
        if (place->token && place->token->expires_ms < now_ms) return place;
        if (place->last_use < oldest->last_use) oldest = place;
    }
    return oldest;
}

/* Opening a router does no I/O, so it may happen under the mutex. Closing one may wait, so `evicted` is the caller's.
 */
static cenote_status find_while_locked(const token_store *self, cn_credentials_ref *token, backend *evicted,
                                       cenote_store **out, cenote_error *err) {
    cn_token_stores *stores = self->stores;
    backend *place = stores->backends;
    while (place < stores->backends + MAX_BACKENDS && !same_token(place->token, *token)) place++;
    if (place == stores->backends + MAX_BACKENDS) {
        const cn_rest_client *client = stores->client;
        cenote_credentials merged = {0};
        cenote_store *store = NULL;
        cenote_status status = cn_credential_source_merge(self->source, client->options.items, *token, &merged, err);
        if (status == CENOTE_OK) status = cn_store_open(client->context, &merged.options, &store, err);
        cn_arena_clear(&merged.arena);
        CN_TRY(status);
        cn_log(client->context, CENOTE_LOG_DEBUG, "opened a store for a new data token");
        place = choose_place(stores);
        *evicted = *place;
        *place = (backend){.token = CN_MOVE(*token), .store = store};
    }
    place->last_use = ++stores->uses;
    *out = cn_store_retain(place->store);
    return CENOTE_OK;
}

static cenote_status lease(void *state, cenote_store **out, cenote_error *err) {
    const token_store *self = state;
    CN_AUTO(cn_credentials_ref) token = NULL;
    CN_AUTO(backend) evicted = {0};
    CN_TRY(cn_credential_cache_get(self->source->cache, &token, err));
    pthread_mutex_lock(&self->stores->mutex);
    cenote_status status = find_while_locked(self, &token, &evicted, out, err);
    pthread_mutex_unlock(&self->stores->mutex);
    return status;
}

static void close_store(void *state) {
    token_store *self = state;
    cenote_credential_source_close(self->source);
    cn_token_stores_release(self->stores);
    free(self);
}

cenote_status cn_token_store_open(cn_token_stores *stores, const cn_identifier *table, cenote_store **out,
                                  cenote_error *err) {
    token_store *self;
    CN_SET(self, calloc(1, sizeof *self), err);
    atomic_fetch_add(&stores->references, 1);
    self->stores = stores;
    CN_AUTO(cn_store_ref) store = NULL;
    CN_TRY(cn_store_new(stores->client->context, &(cenote_store_ops){.close = close_store}, self, &store, err));
    store->lease = lease;
    CN_TRY(cn_token_source_open(stores->client, table, &self->source, err));
    *out = CN_MOVE(store);
    return CENOTE_OK;
}
