/* object.c: opens and closes the object backend. */
#include "store/backend.h"
#include "store/object/operations.h"

static void object_close(void *state) {
    cn_object_store *self = state;
    atomic_store(&self->closing, true);
    for (size_t i = 0; i < self->buckets.count; i++) cn_bucket_close(self->buckets.items[i]);
    free(self->buckets.items);
    cn_credential_cache_close(self->credentials);
    cn_http_close(self->http);
    pthread_mutex_destroy(&self->mutex);
    cn_arena_clear(&self->arena);
    free(self);
}

cenote_status cn_object_store_open(cenote_context *context, const cn_dialect *dialect, const cn_options *options,
                                   cn_credential_cache *credentials, cenote_store **out, cenote_error *err) {
    static const cenote_store_ops ops = {
        .struct_size = sizeof ops,
        .stat = cn_object_stat,
        .list = cn_object_list,
        .read = cn_object_read,
        .put = cn_object_put,
        .create = cn_object_create,
        .remove = cn_object_remove,
        .close = object_close,
        .read_all = cn_object_read_all,
        .copy = cn_object_copy,
        .prepare_create = cn_object_prepare_create,
        .file_open = cn_object_file_open,
        .file_read = cn_object_file_read,
        .file_prefetch = cn_object_file_prefetch,
        .file_close = cn_object_file_close,
        .sink_open = cn_object_sink_open,
        .sink_write = cn_object_sink_write,
        .sink_finish = cn_object_sink_finish,
        .sink_close = cn_object_sink_close,
    };
    cn_object_store *self;
    CN_SET(self, malloc(sizeof *self), err);
    *self = (cn_object_store){.context = context,
                              .dialect = dialect,
                              .credentials = cn_credential_cache_retain(credentials),
                              .mutex = PTHREAD_MUTEX_INITIALIZER};
    CN_AUTO(cn_store_ref) store = NULL;
    CN_TRY(cn_store_new(context, &ops, self, &store, err));
    store->list_names = cn_object_list_names;
    CN_TRY(cn_options_set_all(&self->options, &self->arena, options->items, err));
    CN_TRY(cn_http_open(&self->http, err));
    *out = CN_MOVE(store);
    return CENOTE_OK;
}
