/* directory.c: listings and trees. A backend without real directories has only keys, and a directory is then
 * the keys that share a prefix, or an empty marker whose key ends in "/". */
#include "store/backend.h"
#include "store/names.h"

typedef struct {
    cn_arena *arena;
    CN_VEC(cn_entry) entries; /* named as the backend reported them */
} raw_listing;

static void raw_listing_clear(raw_listing *listing) { free(listing->entries.items); }

static cenote_status collect(void *argument, const char *name, const cenote_file_info *info, cenote_error *err) {
    raw_listing *listing = argument;
    cn_entry entry = {.size_bytes = info->size_bytes, .modified_ms = info->modified_ms};
    entry.is_directory = !name[0] || cn_ends_with(name, "/");
    CN_SET(entry.name, cn_arena_text(listing->arena, name), err);
    return CN_VEC_PUSH(&listing->entries, entry, err);
}

static cenote_status list_raw(cenote_store *store, const char *directory, cenote_list_depth depth, raw_listing *out,
                              cenote_error *err) {
    CN_AUTO(cn_route) route = {0};
    CN_TRY(cn_store_route(store, directory, &route, err));
    return route.backend->ops.list(route.backend->state, route.path, depth, collect, out, err);
}

cenote_status cn_store_visit_names(cenote_store *store, const char *directory, const char *after, cenote_list_fn visit,
                                   void *listing, cenote_error *err) {
    CN_AUTO(cn_route) route = {0};
    CN_TRY(cn_store_route(store, directory, &route, err));
    const cenote_store *backend = route.backend;
    if (backend->list_names) return backend->list_names(backend->state, route.path, after, visit, listing, err);
    return backend->ops.list(backend->state, route.path, CENOTE_LIST_CHILDREN, visit, listing, err);
}

static int compare_entries(const void *left, const void *right) {
    const cn_entry *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : CN_COMPARE(a->is_directory, b->is_directory);
}

cenote_status cn_store_list(cenote_store *store, const char *directory, bool recursive, cn_arena *arena,
                            cn_listing *out, cenote_error *err) {
    CN_AUTO(raw_listing) raw = {.arena = arena};
    CN_TRY(list_raw(store, directory, recursive ? CENOTE_LIST_TREE : CENOTE_LIST_CHILDREN, &raw, err));
    cn_entry *items;
    CN_NEW(items, arena, raw.entries.count, err);
    size_t count = 0;
    for (size_t i = 0; i < raw.entries.count; i++) {
        cn_entry entry = raw.entries.items[i];
        const char *slash = strchr(entry.name, '/');
        if (!recursive && slash) {
            entry.is_directory = true;
            entry.size_bytes = 0;
            CN_SET(entry.name, cn_arena_copy(arena, entry.name, (size_t)(slash - entry.name)), err);
        }
        if (entry.name[0] && !(recursive && entry.is_directory)) items[count++] = entry;
    }
    qsort(items, count, sizeof *items, compare_entries);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (distinct == 0 || compare_entries(&items[distinct - 1], &items[i]) != 0) items[distinct++] = items[i];
    *out = (cn_listing){items, distinct};
    return CENOTE_OK;
}

cenote_status cn_store_directory_exists(cenote_store *store, const char *directory, bool *out, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(raw_listing) raw = {.arena = &arena};
    CN_TRY(list_raw(store, directory, CENOTE_LIST_ANY, &raw, err));
    *out = raw.entries.count > 0;
    return CENOTE_OK;
}

cenote_status cn_store_make_directory(cenote_store *store, const char *directory, cenote_error *err) {
    CN_AUTO(cn_route) route = {0};
    CN_TRY(cn_store_route(store, directory, &route, err));
    const cenote_store *backend = route.backend;
    if (backend->ops.make_directory) return backend->ops.make_directory(backend->state, route.path, err);
    CN_AUTO(cn_arena) arena = {0};
    const char *marker;
    CN_SET(marker, cn_arena_printf(&arena, "%s/", route.path), err);
    return backend->ops.put(backend->state, marker, cn_bytes_of(""), CENOTE_PUT_REPLACE, err);
}

static cenote_status delete_listed(cenote_store *store, const char *directory, const raw_listing *raw,
                                   cenote_error *err) {
    size_t count = raw->entries.count;
    const char **paths;
    CN_NEW(paths, raw->arena, count, err);
    for (size_t i = 0; i < count; i++)
        CN_SET(paths[i], cn_arena_printf(raw->arena, "%s/%s", directory, raw->entries.items[i].name), err);
    return cn_store_delete(store, paths, count, err);
}

cenote_status cn_store_delete_tree(cenote_store *store, const char *directory, cenote_error *err) {
    CN_AUTO(cn_route) route = {0};
    CN_TRY(cn_store_route(store, directory, &route, err));
    if (route.backend->ops.remove_tree) return route.backend->ops.remove_tree(route.backend->state, route.path, err);
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(raw_listing) raw = {.arena = &arena};
    CN_TRY(list_raw(store, directory, CENOTE_LIST_TREE, &raw, err));
    return delete_listed(store, directory, &raw, err);
}

static cenote_status prune_marker(cenote_store *store, const char *directory) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(raw_listing) raw = {.arena = &arena};
    CN_TRY(list_raw(store, directory, CENOTE_LIST_CHILDREN, &raw, NULL));
    if (raw.entries.count != 1 || raw.entries.items[0].name[0]) return CENOTE_OK;
    return delete_listed(store, directory, &raw, NULL);
}

void cn_store_prune_directory(cenote_store *store, const char *directory) {
    CN_AUTO(cn_route) route = {0};
    if (cn_store_route(store, directory, &route, NULL) != CENOTE_OK) return;
    if (route.backend->ops.prune_directory)
        route.backend->ops.prune_directory(route.backend->state, route.path);
    else
        (void)prune_marker(store, directory);
}

static cenote_status copy_listed(const cn_route *source, const cn_route *target, const raw_listing *raw,
                                 cenote_error *err) {
    for (size_t i = 0; i < raw->entries.count; i++) {
        const cn_entry *entry = &raw->entries.items[i];
        const char *from, *to;
        CN_SET(from, cn_arena_printf(raw->arena, "%s/%s", source->path, entry->name), err);
        CN_SET(to, cn_arena_printf(raw->arena, "%s/%s", target->path, entry->name), err);
        CN_TRY(entry->is_directory ? cn_store_put(target->backend, to, cn_bytes_of(""), CN_PUT_REPLACE, err)
                                   : cn_store_copy(source->backend, from, to, err));
    }
    return CENOTE_OK;
}

/* Nothing is deleted until everything is copied, and then only what was copied. */
static cenote_status move_keys(const cn_route *source, const cn_route *target, cenote_error *err) {
    cenote_store *backend = source->backend;
    bool taken;
    CN_TRY(cn_store_directory_exists(backend, target->path, &taken, err));
    if (taken) return cn_fail(err, CENOTE_EXISTS, "%s already exists", target->path);
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(raw_listing) raw = {.arena = &arena};
    CN_TRY(list_raw(backend, source->path, CENOTE_LIST_TREE, &raw, err));
    if (raw.entries.count == 0) return cn_fail(err, CENOTE_NOT_FOUND, "%s does not exist", source->path);
    CN_TRY(cn_context(copy_listed(source, target, &raw, err), err, "%s is whole, and %s is a partial copy",
                      source->path, target->path));
    return delete_listed(backend, source->path, &raw, err);
}

cenote_status cn_store_rename_directory(cenote_store *store, const char *from, const char *to, cenote_error *err) {
    CN_AUTO(cn_route) source = {0};
    CN_AUTO(cn_route) target = {0};
    CN_TRY(cn_store_route(store, from, &source, err));
    CN_TRY(cn_store_route(store, to, &target, err));
    const cenote_store *backend = source.backend;
    if (backend != target.backend)
        return cn_fail(err, CENOTE_UNSUPPORTED, "cannot rename %s to %s, on another store", source.path, target.path);
    if (!backend->ops.rename_directory) return move_keys(&source, &target, err);
    return backend->ops.rename_directory(backend->state, source.path, target.path, err);
}
