/* credentials.c: the public functions of credentials.h. */
#include "api/remote.h"
#include "base/map.h"

#include <pthread.h>

struct cenote_credential_registry {
    cenote_context *context;
    pthread_mutex_t mutex; /* guards the rest */
    cn_map names;
    CN_VEC(cenote_credential_factory) factories; /* numbered as the names are */
};

/* One allocation holds the list, and after it the text. */
static cenote_status hand_over(const cenote_credentials *credentials, cenote_option **out, int64_t *expires_ms,
                               cenote_error *err) {
    const cn_options *options = &credentials->options;
    size_t size = (options->count + 1) * sizeof **out;
    for (size_t i = 0; i < options->count; i++)
        size += strlen(options->items[i].key) + strlen(options->items[i].value) + 2;
    cenote_option *list;
    CN_SET(list, calloc(1, size), err);
    char *text = (char *)(list + options->count + 1);
    for (size_t i = 0; i < options->count; i++) {
        list[i].key = text;
        text = stpcpy(text, options->items[i].key) + 1;
        list[i].value = text;
        text = stpcpy(text, options->items[i].value) + 1;
    }
    *out = list;
    if (expires_ms) *expires_ms = credentials->expires_ms;
    return CENOTE_OK;
}

cenote_status cenote_credential_source_get(cenote_credential_source *source, cenote_option **out, int64_t *expires_ms,
                                           cenote_error *err) {
    CN_REQUIRE(err, source, out);
    CN_AUTO(cn_credentials_ref) current = NULL;
    CN_TRY(cn_credential_cache_get(source->cache, &current, err));
    return hand_over(current, out, expires_ms, err);
}

cenote_status cenote_credential_source_merge(cenote_credential_source *source, const cenote_option *base,
                                             cenote_option **out, int64_t *expires_ms, cenote_error *err) {
    CN_REQUIRE(err, source, out);
    CN_AUTO(cn_credentials_ref) current = NULL;
    CN_TRY(cn_credential_cache_get(source->cache, &current, err));
    cenote_credentials merged = {0};
    cenote_status status = cn_credential_source_merge(source, base, current, &merged, err);
    if (status == CENOTE_OK) status = hand_over(&merged, out, expires_ms, err);
    cn_arena_clear(&merged.arena);
    return status;
}

cenote_status cenote_catalog_open_credentials(cenote_catalog *catalog, const char *database, const char *name,
                                              cenote_credential_source **out, cenote_error *err) {
    CN_REQUIRE(err, catalog, name, out);
    CN_TRY(cn_api_check_remote(catalog, "data tokens", err));
    CN_AUTO(cn_arena) arena = {0};
    cn_identifier table;
    CN_TRY(cn_identifier_parse(database, name, CN_DEFAULT_DATABASE, &arena, &table, err));
    return catalog->ops->remote->open_credentials(catalog, &table, out, err);
}

cenote_status cenote_credential_registry_open(cenote_context *context, cenote_credential_registry **out,
                                              cenote_error *err) {
    CN_REQUIRE(err, context, out);
    cenote_credential_registry *self;
    CN_SET(self, malloc(sizeof *self), err);
    *self = (cenote_credential_registry){.context = cn_context_retain(context), .mutex = PTHREAD_MUTEX_INITIALIZER};
    *out = self;
    return CENOTE_OK;
}

void cenote_credential_registry_close(cenote_credential_registry *registry) {
    if (!registry) return;
    free(registry->factories.items);
    cn_map_clear(&registry->names);
    pthread_mutex_destroy(&registry->mutex);
    cenote_context_close(registry->context);
    free(registry);
}

static cenote_status add_while_locked(cenote_credential_registry *self, const char *name,
                                      cenote_credential_factory factory, cenote_error *err) {
    bool added;
    CN_TRY(CN_VEC_RESERVE(&self->factories, self->factories.count + 1, err));
    CN_TRY(cn_map_add(&self->names, cn_bytes_of(name), NULL, &added, err));
    if (!added) return cn_fail(err, CENOTE_EXISTS, "there is already a credential factory named '%s'", name);
    self->factories.items[self->factories.count++] = factory;
    return CENOTE_OK;
}

cenote_status cenote_credential_registry_add(cenote_credential_registry *registry, const char *name,
                                             const cenote_credential_factory *factory, cenote_error *err) {
    CN_REQUIRE(err, registry, name, factory);
    cenote_credential_factory given;
    CN_TRY(cn_sized_struct_read(factory, "cenote_credential_factory", &given, sizeof given, err));
    if (!given.create) return cn_fail(err, CENOTE_INVALID, "a credential factory needs create");
    pthread_mutex_lock(&registry->mutex);
    cenote_status status = add_while_locked(registry, name, given, err);
    pthread_mutex_unlock(&registry->mutex);
    return status;
}

cenote_status cenote_credential_registry_open_source(cenote_credential_registry *registry, const char *name,
                                                     const char *path, const cenote_option *options,
                                                     cenote_credential_source **out, cenote_error *err) {
    CN_REQUIRE(err, registry, name, path, out);
    pthread_mutex_lock(&registry->mutex);
    ptrdiff_t number = cn_map_find(&registry->names, cn_bytes_of(name));
    cenote_credential_factory factory = number < 0 ? (cenote_credential_factory){0} : registry->factories.items[number];
    pthread_mutex_unlock(&registry->mutex);
    if (!factory.create) return cn_fail(err, CENOTE_NOT_FOUND, "there is no credential factory named '%s'", name);

    cenote_credential_provider provider = CENOTE_CREDENTIAL_PROVIDER_INIT;
    cenote_error failure = {.message = "the credential factory failed"};
    failure.code = factory.create(factory.state, path, options ? options : &(cenote_option){0}, &provider, &failure);
    if (failure.code != CENOTE_OK) return cn_error_forward(&failure, err);
    if (provider.fetch)
        return cn_credential_source_open(registry->context, provider, CN_STORE_RENEWAL, factory, out, err);
    if (provider.close) provider.close(provider.state);
    return cn_fail(err, CENOTE_INVALID, "the credential factory '%s' made a provider without fetch", name);
}
