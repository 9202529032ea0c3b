/* confined.c: a router that checks each path before it passes it on. */
#include "store/confined.h"

#include "store/backend.h"

typedef struct {
    cenote_store *inner;
    char *root;
} confinement;

bool cn_path_is_within(const char *path, const char *root) {
    size_t size = strlen(root) - cn_ends_with(root, "/");
    if (strncmp(path, root, size) != 0 || (path[size] && path[size] != '/')) return false;
    for (const char *rest = path + size; *rest; rest += size) {
        size = strcspn(++rest, "/");
        if (size > 0 && size <= 2 && strspn(rest, ".") == size) return false;
    }
    return true;
}

static cenote_status select_inner(void *state, const char *path, cenote_store **out, cenote_error *err) {
    const confinement *self = state;
    *out = self->inner;
    if (cn_path_is_within(path, self->root)) return CENOTE_OK;
    return cn_fail(err, CENOTE_DENIED, "%s is outside the table's directory", path);
}

static void close_confinement(void *state) {
    confinement *self = state;
    cn_store_release(self->inner);
    free(self->root);
    free(self);
}

cenote_status cn_store_confine(cenote_store *inner, const char *root, cenote_store **out, cenote_error *err) {
    confinement *self;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->inner = cn_store_retain(inner);
    CN_AUTO(cn_store_ref) store = NULL;
    CN_TRY(cn_store_new(inner->context, &(cenote_store_ops){.close = close_confinement}, self, &store, err));
    store->select = select_inner;
    CN_SET(self->root, strdup(root), err);
    *out = CN_MOVE(store);
    return CENOTE_OK;
}
