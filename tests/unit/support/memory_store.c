/* memory_store.c: a caller's store with the required slots and read_all, so that tests also cover the fall-backs. */
#include "support/memory_store.h"

#include "base/map.h"

#include <pthread.h>

typedef struct {
    cn_buffer content;
    int64_t modified_ms;
    bool present;
} object;

typedef struct {
    cenote_context *context;
    pthread_mutex_t mutex;
    cn_map paths;
    CN_VEC(object) objects; /* by the path's number */
} memory_store;

typedef memory_store *locked;
static void locked_clear(locked *self) { pthread_mutex_unlock(&(*self)->mutex); }
static locked lock(memory_store *self) {
    pthread_mutex_lock(&self->mutex);
    return self;
}

static cenote_status find(memory_store *self, const char *path, object **out, cenote_error *err) {
    ptrdiff_t number = cn_map_find(&self->paths, cn_bytes_of(path));
    if (number < 0 || !self->objects.items[number].present)
        return cn_fail(err, CENOTE_NOT_FOUND, "%s does not exist", path);
    *out = &self->objects.items[number];
    return CENOTE_OK;
}

static cenote_status keep(memory_store *self, const char *path, cenote_bytes bytes, cenote_error *err) {
    size_t number;
    bool added;
    CN_TRY(cn_map_add(&self->paths, cn_bytes_of(path), &number, &added, err));
    if (added) CN_TRY(CN_VEC_PUSH(&self->objects, (object){0}, err));
    object *kept = &self->objects.items[number];
    kept->content.size = 0;
    cn_buffer_append(&kept->content, bytes.data, bytes.size);
    kept->modified_ms = cn_now_ms(self->context);
    kept->present = true;
    return cn_buffer_check(&kept->content, err);
}

static cenote_status memory_stat(void *state, const char *path, cenote_file_info *out, cenote_error *err) {
    CN_AUTO(locked) self = lock(state);
    object *found;
    CN_TRY(find(self, path, &found, err));
    *out = (cenote_file_info){found->content.size, found->modified_ms};
    return CENOTE_OK;
}

static cenote_status memory_list(void *state, const char *directory, cenote_list_depth depth, cenote_list_fn visit,
                                 void *listing, cenote_error *err) {
    (void)depth;
    CN_AUTO(locked) self = lock(state);
    size_t size = strlen(directory);
    for (size_t i = 0; i < self->objects.count; i++) {
        const object *item = &self->objects.items[i];
        const char *path = (const char *)self->paths.keys.items[i].data;
        if (item->present && cn_starts_with(path, directory) && path[size] == '/')
            CN_TRY(visit(listing, path + size + 1, &(cenote_file_info){item->content.size, item->modified_ms}, err));
    }
    return CENOTE_OK;
}

static cenote_status memory_read(void *state, const char *path, uint64_t offset, uint8_t *out, size_t size,
                                 cenote_error *err) {
    CN_AUTO(locked) self = lock(state);
    object *found;
    CN_TRY(find(self, path, &found, err));
    if (offset > found->content.size || size > found->content.size - offset)
        return cn_fail(err, CENOTE_CORRUPT, "%s ends at offset %zu", path, found->content.size);
    memcpy(out, found->content.data + offset, size);
    return CENOTE_OK;
}

static cenote_status memory_read_all(void *state, const char *path, uint8_t **out, size_t *size, cenote_error *err) {
    CN_AUTO(locked) self = lock(state);
    object *found;
    CN_TRY(find(self, path, &found, err));
    CN_SET(*out, malloc(found->content.size + 1), err);
    *size = found->content.size;
    if (*size) memcpy(*out, found->content.data, *size);
    return CENOTE_OK;
}

static cenote_status memory_put(void *state, const char *path, cenote_bytes bytes, cenote_put_mode mode,
                                cenote_error *err) {
    (void)mode;
    CN_AUTO(locked) self = lock(state);
    return keep(self, path, bytes, err);
}

static cenote_status memory_create(void *state, const char *path, cenote_bytes bytes, int *exclusive,
                                   cenote_error *err) {
    CN_AUTO(locked) self = lock(state);
    object *found;
    *exclusive = 1;
    if (find(self, path, &found, NULL) == CENOTE_OK) return cn_fail(err, CENOTE_EXISTS, "%s already exists", path);
    return keep(self, path, bytes, err);
}

static cenote_status memory_remove(void *state, const char *const *paths, size_t count, cenote_error *err) {
    (void)err;
    CN_AUTO(locked) self = lock(state);
    for (size_t i = 0; i < count; i++) {
        object *found;
        if (find(self, paths[i], &found, NULL) != CENOTE_OK) continue;
        cn_buffer_clear(&found->content);
        *found = (object){0};
    }
    return CENOTE_OK;
}

static void memory_close(void *state) {
    memory_store *self = state;
    for (size_t i = 0; i < self->objects.count; i++) cn_buffer_clear(&self->objects.items[i].content);
    free(self->objects.items);
    cn_map_clear(&self->paths);
    free(self);
}

cenote_store *memory_store_open(cenote_context *context) {
    static const cenote_store_ops ops = {
        .struct_size = sizeof ops,
        .stat = memory_stat,
        .list = memory_list,
        .read = memory_read,
        .put = memory_put,
        .create = memory_create,
        .remove = memory_remove,
        .close = memory_close,
        .read_all = memory_read_all,
    };
    memory_store *self = malloc(sizeof *self);
    CN_ASSERT(self);
    *self = (memory_store){.context = context, .mutex = PTHREAD_MUTEX_INITIALIZER};
    cenote_store *store;
    CN_ASSERT(cenote_store_wrap(context, &ops, self, &store, NULL) == CENOTE_OK);
    return store;
}
