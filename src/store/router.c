/* router.c: the store that sends each path to the backend of its URI scheme.
 * I1. A backend is made once, on first use, and kept until the router closes. A failure to make it is not kept. */
#include "store/backend.h"

#include "store/local/local.h"
#include "store/object/object.h"
#include "store/uri.h"

#include <pthread.h>
#include <stdio.h>

typedef struct {
    cenote_context *context;
    cn_arena arena;
    cn_options options;
    cn_credential_cache *credentials;
    pthread_mutex_t mutex; /* guards `backends` */
    CN_VEC(cenote_store_backend) backends;
} router;

static cenote_status open_local(router *self, cenote_store **out, cenote_error *err) {
    return cn_local_store_open(self->context, out, err);
}

#if CENOTE_WITH_NETWORK
static cenote_status open_s3(router *self, cenote_store **out, cenote_error *err) {
    return cn_object_store_open(self->context, &cn_s3_dialect, &self->options, self->credentials, out, err);
}

static cenote_status open_oss(router *self, cenote_store **out, cenote_error *err) {
    return cn_object_store_open(self->context, &cn_oss_dialect, &self->options, self->credentials, out, err);
}
#endif

static const struct {
    const char *name;
    cenote_status (*open)(router *self, cenote_store **out, cenote_error *err);
} built_in[] = {
    {"local", open_local},
#if CENOTE_WITH_NETWORK
    {"s3", open_s3},
    {"oss", open_oss},
#endif
};

static const char *backend_name(const router *self, const char *scheme) {
    static const cenote_option aliases[] = {{"file", "local"}, {"s3a", "s3"}, {"s3n", "s3"}};
    char key[96];
    (void)snprintf(key, sizeof key, "store.scheme.%s", scheme);
    const char *mapped = cn_options_text(&self->options, key, NULL);
    for (size_t i = 0; !mapped && i < CN_COUNT(aliases); i++)
        if (strcmp(aliases[i].key, scheme) == 0) mapped = aliases[i].value;
    return mapped ? mapped : scheme;
}

static cenote_status find_backend(router *self, const char *name, cenote_store **out, cenote_error *err) {
    for (size_t i = 0; i < self->backends.count; i++) {
        if (strcmp(self->backends.items[i].name, name) != 0) continue;
        *out = self->backends.items[i].store;
        return CENOTE_OK;
    }
    for (size_t i = 0; i < CN_COUNT(built_in); i++) {
        if (strcmp(built_in[i].name, name) != 0) continue;
        CN_TRY(CN_VEC_RESERVE(&self->backends, self->backends.count + 1, err));
        CN_TRY(built_in[i].open(self, out, err));
        self->backends.items[self->backends.count++] = (cenote_store_backend){built_in[i].name, *out};
        return CENOTE_OK;
    }
    return cn_fail(err, CENOTE_UNSUPPORTED, "there is no store named '%s'; this build has %s", name,
                   CENOTE_WITH_NETWORK ? "local, s3 and oss" : "only local");
}

static cenote_status router_select(void *state, const char *path, cenote_store **out, cenote_error *err) {
    router *self = state;
    char scheme[64] = "file";
    size_t scheme_size = cn_uri_scheme_size(path);
    if (scheme_size) (void)snprintf(scheme, sizeof scheme, "%.*s", (int)CN_MIN(scheme_size, sizeof scheme - 1), path);
    pthread_mutex_lock(&self->mutex);
    cenote_status status = find_backend(self, backend_name(self, scheme), out, err);
    pthread_mutex_unlock(&self->mutex);
    return cn_context(status, err, "%s", path);
}

static void router_close(void *state) {
    router *self = state;
    for (size_t i = 0; i < self->backends.count; i++) cn_store_release(self->backends.items[i].store);
    free(self->backends.items);
    cn_credential_cache_close(self->credentials);
    pthread_mutex_destroy(&self->mutex);
    cn_arena_clear(&self->arena);
    free(self);
}

static cenote_status add_backends(router *self, const cenote_store_backend *backends, cenote_error *err) {
    for (; backends && backends->name; backends++) {
        cenote_store_backend added = *backends;
        if (!added.store) return cn_fail(err, CENOTE_INVALID, "the backend '%s' has no store", added.name);
        CN_SET(added.name, cn_arena_text(&self->arena, added.name), err);
        CN_TRY(CN_VEC_PUSH(&self->backends, added, err));
        cn_store_retain(added.store);
    }
    return CENOTE_OK;
}

cenote_status cenote_store_open(cenote_context *context, const cenote_store_options *options, cenote_store **out,
                                cenote_error *err) {
    if (!context || !out) return cn_fail(err, CENOTE_INVALID, "cenote_store_open needs context and out");
    cenote_store_options known;
    cenote_credential_provider provider;
    CN_TRY(cn_sized_struct_read(options, "cenote_store_options", &known, sizeof known, err));
    CN_TRY(cn_sized_struct_read(known.credentials, "cenote_credential_provider", &provider, sizeof provider, err));
    cn_credential_cache *credentials = NULL;
    if (known.credentials) CN_TRY(cn_credential_cache_open(context, provider, CN_STORE_RENEWAL, &credentials, err));
    router *self = malloc(sizeof *self);
    if (!self) {
        cn_credential_cache_close(credentials);
        return cn_no_memory(err);
    }
    *self = (router){.context = context, .credentials = credentials, .mutex = PTHREAD_MUTEX_INITIALIZER};
    CN_AUTO(cn_store_ref) store = NULL;
    CN_TRY(cn_store_new(context, &(cenote_store_ops){.close = router_close}, self, &store, err));
    store->select = router_select;
    if (known.credentials && !provider.fetch) return cn_fail(err, CENOTE_INVALID, "a credential provider needs fetch");
    CN_TRY(cn_options_set_all(&self->options, &self->arena, known.options, err));
    CN_TRY(add_backends(self, known.backends, err));
    *out = CN_MOVE(store);
    return CENOTE_OK;
}

cenote_status cn_store_open(cenote_context *context, const cn_options *options, cenote_store **out, cenote_error *err) {
    cenote_store_options all = CENOTE_STORE_OPTIONS_INIT;
    all.options = options ? options->items : NULL;
    return cenote_store_open(context, &all, out, err);
}
