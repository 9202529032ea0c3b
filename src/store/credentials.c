/* credentials.c: one fetch at a time, shared by all who wait for it. */
#include "store/credentials.h"

#include <pthread.h>

enum { RETRY_PAUSE_MS = 5000 }; /* between a patient cache's failed renewals */

struct cn_credential_cache {
    cenote_context *context;
    cenote_credential_provider provider;
    cn_renewal renewal;
    atomic_size_t references;
    pthread_mutex_t mutex; /* guards the rest */
    pthread_cond_t fetched;
    cenote_credentials *current;
    int64_t renew_after_ms;
    bool fetching;
    uint64_t fetch_count;
    cenote_error failure; /* of the last fetch */
};

cenote_status cenote_credentials_set(cenote_credentials *credentials, const char *key, const char *value,
                                     cenote_error *err) {
    if (!credentials || !key) return cn_fail(err, CENOTE_INVALID, "cenote_credentials_set needs credentials and a key");
    return cn_options_set(&credentials->options, &credentials->arena, key, value, err);
}

void cenote_credentials_set_expiry(cenote_credentials *credentials, int64_t expires_ms) {
    if (credentials) credentials->expires_ms = CN_MAX(expires_ms, 0);
}

void cn_credentials_ref_clear(cn_credentials_ref *credentials) {
    cenote_credentials *self = CN_MOVE(*credentials);
    if (!self || atomic_fetch_sub(&self->references, 1) != 1) return;
    cn_arena_clear(&self->arena);
    free(self);
}

cenote_status cn_credential_cache_open(cenote_context *context, cenote_credential_provider provider, cn_renewal renewal,
                                       cn_credential_cache **out, cenote_error *err) {
    cn_credential_cache *self = malloc(sizeof *self);
    if (!self) {
        if (provider.close) provider.close(provider.state);
        return cn_no_memory(err);
    }
    *self = (cn_credential_cache){.context = context,
                                  .provider = provider,
                                  .renewal = renewal,
                                  .references = 1,
                                  .mutex = PTHREAD_MUTEX_INITIALIZER,
                                  .fetched = PTHREAD_COND_INITIALIZER};
    *out = self;
    return CENOTE_OK;
}

cn_credential_cache *cn_credential_cache_retain(cn_credential_cache *cache) {
    if (cache) atomic_fetch_add(&cache->references, 1);
    return cache;
}

void cn_credential_cache_close(cn_credential_cache *cache) {
    if (!cache || atomic_fetch_sub(&cache->references, 1) != 1) return;
    if (cache->provider.close) cache->provider.close(cache->provider.state);
    cn_credentials_ref_clear(&cache->current);
    pthread_cond_destroy(&cache->fetched);
    pthread_mutex_destroy(&cache->mutex);
    free(cache);
}

static cenote_status ask_provider(const cenote_credential_provider *provider, cn_credentials_ref *out,
                                  cenote_error *err) {
    CN_SET(*out, calloc(1, sizeof **out), err);
    (*out)->expires_ms = INT64_MAX;
    atomic_init(&(*out)->references, 1);
    cenote_status status = provider->fetch(provider->state, *out, err);
    if (status != CENOTE_OK && !err->message[0]) return cn_fail(err, status, "the credential provider failed");
    return status;
}

static bool is_usable_meanwhile(const cn_credential_cache *self, int64_t now_ms) {
    return self->renewal.patient && self->current && now_ms < self->current->expires_ms;
}

/* Called with the mutex held, and lets go of it during the fetch. */
static void renew(cn_credential_cache *self) {
    self->fetching = true;
    pthread_mutex_unlock(&self->mutex);
    CN_AUTO(cn_credentials_ref) fresh = NULL;
    cenote_error failure = {0};
    failure.code = ask_provider(&self->provider, &fresh, &failure);
    int64_t now_ms = cn_now_ms(self->context);
    pthread_mutex_lock(&self->mutex);
    if (failure.code == CENOTE_OK) {
        int64_t margin_ms = self->renewal.margin_ms;
        if (self->renewal.patient) margin_ms = CN_MIN(margin_ms, fresh->expires_ms / 2 - now_ms / 2);
        self->renew_after_ms = fresh->expires_ms - margin_ms;
        cn_credentials_ref_clear(&self->current);
        self->current = CN_MOVE(fresh);
    } else if (is_usable_meanwhile(self, now_ms)) {
        self->renew_after_ms = CN_MIN(now_ms + RETRY_PAUSE_MS, self->current->expires_ms - 1);
        failure.code = CENOTE_OK;
    }
    self->failure = failure;
    self->fetching = false;
    self->fetch_count++;
    pthread_cond_broadcast(&self->fetched);
}

static cenote_status make_current(cn_credential_cache *self, cenote_error *err) {
    int64_t now_ms = cn_now_ms(self->context);
    if (self->current && now_ms <= self->renew_after_ms) return CENOTE_OK;
    if (self->fetching && is_usable_meanwhile(self, now_ms)) return CENOTE_OK;
    do { /* again only if the new answer was rejected before this thread woke */
        uint64_t fetch_count = self->fetch_count;
        if (!self->fetching) renew(self);
        while (self->fetch_count == fetch_count) pthread_cond_wait(&self->fetched, &self->mutex);
        if (self->failure.code != CENOTE_OK) return cn_error_forward(&self->failure, err);
    } while (!self->current);
    return CENOTE_OK;
}

cenote_status cn_credential_cache_get(cn_credential_cache *cache, cn_credentials_ref *out, cenote_error *err) {
    pthread_mutex_lock(&cache->mutex);
    cenote_status status = make_current(cache, err);
    if (status == CENOTE_OK) {
        atomic_fetch_add(&cache->current->references, 1);
        cn_credentials_ref_clear(out);
        *out = cache->current;
    }
    pthread_mutex_unlock(&cache->mutex);
    return status;
}

void cn_credential_cache_reject(cn_credential_cache *cache, const cenote_credentials *refused) {
    pthread_mutex_lock(&cache->mutex);
    if (cache->current == refused) cn_credentials_ref_clear(&cache->current);
    pthread_mutex_unlock(&cache->mutex);
}
