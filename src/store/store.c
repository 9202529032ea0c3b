/* store.c: a store's life, and its operations on whole files.
 * I1. A name reported as taken is always read back: the taker may be our own write, whose reply was lost. */
#include "store/backend.h"

#include "store/uri.h"

cenote_status cn_store_new(cenote_context *context, const cenote_store_ops *ops, void *state, cenote_store **out,
                           cenote_error *err) {
    cenote_store *store = calloc(1, sizeof *store);
    if (!store) {
        if (ops->close) ops->close(state);
        return cn_no_memory(err);
    }
    store->ops = *ops;
    store->state = state;
    store->context = cn_context_retain(context);
    atomic_init(&store->references, 1);
    *out = store;
    return CENOTE_OK;
}

static cenote_status check_slots(const cenote_store_ops *ops, cenote_error *err) {
    if (!ops->stat || !ops->list || !ops->read || !ops->put || !ops->create || !ops->remove)
        return cn_fail(err, CENOTE_INVALID, "a store needs stat, list, read, put, create and remove");
    const struct {
        const char *name;
        int set, all;
    } groups[] = {
        {"file", !!ops->file_open + !!ops->file_read + !!ops->file_close, 3},
        {"sink", !!ops->sink_open + !!ops->sink_write + !!ops->sink_finish + !!ops->sink_close, 4},
        {"directory", !!ops->make_directory + !!ops->rename_directory + !!ops->remove_tree + !!ops->prune_directory, 4},
        {"lock", !!ops->try_lock + !!ops->unlock, 2},
    };
    for (size_t i = 0; i < CN_COUNT(groups); i++)
        if (groups[i].set != 0 && groups[i].set != groups[i].all)
            return cn_fail(err, CENOTE_INVALID, "a store sets all of its %s slots or none", groups[i].name);
    return CENOTE_OK;
}

cenote_status cenote_store_wrap(cenote_context *context, const cenote_store_ops *ops, void *state, cenote_store **out,
                                cenote_error *err) {
    if (!context || !ops || !out) return cn_fail(err, CENOTE_INVALID, "cenote_store_wrap needs context, ops and out");
    cenote_store_ops known;
    CN_TRY(cn_sized_struct_read(ops, "cenote_store_ops", &known, sizeof known, err));
    CN_TRY(check_slots(&known, err));
    CN_TRY(cn_store_new(context, &(cenote_store_ops){0}, state, out, err));
    (*out)->ops = known; /* only now, so that a failure leaves `state` with the caller */
    return CENOTE_OK;
}

cenote_store *cn_store_retain(cenote_store *store) {
    if (store) atomic_fetch_add(&store->references, 1);
    return store;
}

void cn_store_release(cenote_store *store) {
    if (!store || atomic_fetch_sub(&store->references, 1) != 1) return;
    if (store->ops.close) store->ops.close(store->state);
    cenote_context_close(store->context);
    free(store);
}

void cenote_store_close(cenote_store *store) { cn_store_release(store); }

cenote_status cn_store_route(cenote_store *store, const char *path, cn_route *out, cenote_error *err) {
    if (store->lease && !out->leased) CN_TRY(store->lease(store->state, &out->leased, err));
    if (store->lease) store = out->leased;
    if (store->select && path[0] != '/') {
        out->rewritten.size = 0;
        CN_TRY(cn_uri_normalize(path, &out->rewritten, err));
        path = cn_buffer_text(&out->rewritten);
    }
    while (store->select) CN_TRY(store->select(store->state, path, &store, err));
    out->backend = store;
    out->path = path;
    return CENOTE_OK;
}

cenote_status cn_store_stat(cenote_store *store, const char *path, cn_entry *out, cenote_error *err) {
    CN_AUTO(cn_route) route = {0};
    CN_TRY(cn_store_route(store, path, &route, err));
    cenote_file_info info = {0};
    CN_TRY(route.backend->ops.stat(route.backend->state, route.path, &info, err));
    *out = (cn_entry){.name = path, .size_bytes = info.size_bytes, .modified_ms = info.modified_ms};
    return CENOTE_OK;
}

cenote_status cn_store_exists(cenote_store *store, const char *path, bool *out, cenote_error *err) {
    cn_entry entry;
    cenote_status status = cn_store_stat(store, path, &entry, err);
    if (status != CENOTE_OK && status != CENOTE_NOT_FOUND) return status;
    *out = status == CENOTE_OK;
    return CENOTE_OK;
}

static cenote_status read_all_by_size(const cn_route *route, cn_buffer *out, cenote_error *err) {
    const cenote_store *backend = route->backend;
    cenote_file_info info = {0};
    CN_TRY(backend->ops.stat(backend->state, route->path, &info, err));
    uint8_t *data;
    CN_SET(data, cn_buffer_reserve(out, info.size_bytes), err);
    if (info.size_bytes) CN_TRY(backend->ops.read(backend->state, route->path, 0, data, info.size_bytes, err));
    out->size = info.size_bytes;
    return CENOTE_OK;
}

cenote_status cn_store_read_all(cenote_store *store, const char *path, cn_buffer *out, cenote_error *err) {
    CN_AUTO(cn_route) route = {0};
    CN_TRY(cn_store_route(store, path, &route, err));
    out->size = 0;
    if (!route.backend->ops.read_all) return read_all_by_size(&route, out, err);
    CN_AUTO_FREE uint8_t *data = NULL;
    size_t size = 0;
    CN_TRY(route.backend->ops.read_all(route.backend->state, route.path, &data, &size, err));
    cn_buffer_append(out, data, size);
    return cn_buffer_check(out, err);
}

cenote_status cn_store_put(cenote_store *store, const char *path, cn_bytes bytes, cn_put_mode mode, cenote_error *err) {
    CN_AUTO(cn_route) route = {0};
    CN_TRY(cn_store_route(store, path, &route, err));
    return route.backend->ops.put(route.backend->state, route.path, bytes, (cenote_put_mode)mode, err);
}

static cenote_status settle_taken_name(const cn_route *route, cn_bytes bytes, cenote_error *err) {
    CN_AUTO(cn_buffer) stored = {0};
    cenote_error cause = {0};
    if (cn_store_read_all(route->backend, route->path, &stored, &cause) != CENOTE_OK)
        return cn_fail(err, CENOTE_OUTCOME_UNKNOWN, "%s is taken, perhaps by this write, and cannot be read back: %s",
                       route->path, cause.message);
    if (cn_bytes_equal(cn_buffer_bytes(&stored), bytes)) return CENOTE_OK;
    return cn_fail(err, CENOTE_EXISTS, "%s already exists", route->path);
}

static cenote_status create(cenote_store *store, const char *path, cn_bytes bytes, bool *exclusive, bool *was_taken,
                            cenote_error *err) {
    CN_AUTO(cn_route) route = {0};
    CN_TRY(cn_store_route(store, path, &route, err));
    int enforced = 1;
    cenote_status status = route.backend->ops.create(route.backend->state, route.path, bytes, &enforced, err);
    if (exclusive) *exclusive = enforced != 0;
    *was_taken = status == CENOTE_EXISTS;
    return *was_taken ? settle_taken_name(&route, bytes, err) : status;
}

cenote_status cn_store_create(cenote_store *store, const char *path, cn_bytes bytes, bool *exclusive,
                              cenote_error *err) {
    bool was_taken;
    return create(store, path, bytes, exclusive, &was_taken, err);
}

cenote_status cn_store_create_or_share(cenote_store *store, const char *path, cn_bytes bytes, bool *is_shared,
                                       cenote_error *err) {
    return create(store, path, bytes, NULL, is_shared, err);
}

void cn_store_prepare_create(cenote_store *store, const char *directory) {
    CN_AUTO(cn_route) route = {0};
    if (cn_store_route(store, directory, &route, NULL) == CENOTE_OK && route.backend->ops.prepare_create)
        route.backend->ops.prepare_create(route.backend->state, route.path);
}

cenote_status cn_store_copy(cenote_store *store, const char *from, const char *to, cenote_error *err) {
    CN_AUTO(cn_route) source = {0};
    CN_AUTO(cn_route) target = {0};
    CN_TRY(cn_store_route(store, from, &source, err));
    CN_TRY(cn_store_route(store, to, &target, err));
    if (source.backend == target.backend && source.backend->ops.copy)
        return source.backend->ops.copy(source.backend->state, source.path, target.path, err);
    CN_AUTO(cn_buffer) content = {0};
    CN_TRY(cn_store_read_all(store, from, &content, err));
    return cn_store_put(store, to, cn_buffer_bytes(&content), CN_PUT_REPLACE, err);
}

cenote_status cn_store_move(cenote_store *store, const char *from, const char *to, cenote_error *err) {
    CN_AUTO(cn_route) route = {0};
    CN_TRY(cn_store_route(store, from, &route, err));
    /* With a lease, both names must be served by the same one. */
    if (route.leased) store = route.leased;
    if (route.backend->renames_files) return cn_store_rename_directory(store, from, to, err);
    CN_TRY(cn_store_copy(store, from, to, err));
    return cn_store_delete(store, &from, 1, err);
}

cenote_status cn_store_delete(cenote_store *store, const char *const *paths, size_t count, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_route) route = {0};
    const char **batch;
    CN_NEW(batch, &arena, count, err);
    /* Neighbours on one backend go in one call, and the order of the paths is kept. */
    cenote_store *backend = NULL;
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        CN_TRY(cn_store_route(store, paths[i], &route, err));
        if (backend && route.backend != backend) CN_TRY(backend->ops.remove(backend->state, batch, CN_MOVE(size), err));
        backend = route.backend;
        CN_SET(batch[size], cn_arena_text(&arena, route.path), err);
        size++;
    }
    return backend ? backend->ops.remove(backend->state, batch, size, err) : CENOTE_OK;
}
