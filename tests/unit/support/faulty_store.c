/* faulty_store.c: records each call, decides its fault, and forwards it. */
#include "support/faulty_store.h"

#include "store/backend.h"

typedef struct {
    bool runs, fails, ambiguous;
} verdict;

static bool passes(store_call call, const char *operation, const char *path_part) {
    return (!operation || strcmp(call.operation, operation) == 0) && (!path_part || strstr(call.path, path_part));
}

static verdict decide(faulty_store *self, const char *operation, const char *path) {
    if (self->before) self->before(self->argument, (store_call){operation, path});
    pthread_mutex_lock(&self->mutex);
    store_call call = {operation, cn_arena_text(&self->arena, path)};
    CN_ASSERT(call.path && CN_VEC_PUSH(&self->calls, call, NULL) == CENOTE_OK);
    store_fault fault = FAULT_NONE;
    if (self->fired && (self->fault == FAULT_CRASH || self->fault == FAULT_CRASH_AFTER)) {
        fault = FAULT_ERROR;
    } else if (passes(call, self->operation, self->path_part) && ++self->matched == self->at_call) {
        fault = self->fault;
        self->fired = fault != FAULT_NONE;
    }
    pthread_mutex_unlock(&self->mutex);
    bool lands = fault == FAULT_LOST_REPLY || fault == FAULT_CRASH_AFTER;
    return (verdict){fault == FAULT_NONE || lands, fault != FAULT_NONE, lands || fault == FAULT_LOST_SEND};
}

static cenote_status injected(cenote_status code, const char *path, cenote_error *err) {
    return cn_fail(err, code, "injected fault at %s", path);
}

/* The result of `call`, or of the fault that falls on it. */
#define FORWARD(self, operation, path, call, err) \
    __extension__({ \
        verdict verdict_ = decide(self, operation, path); \
        cenote_status status_ = verdict_.runs ? (call) : CENOTE_OK; \
        verdict_.fails ? injected(CENOTE_IO, path, err) : status_; \
    })

static cenote_store *inner_of(void *state) { return ((faulty_store *)state)->inner; }

static cenote_status faulty_stat(void *state, const char *path, cenote_file_info *out, cenote_error *err) {
    cn_entry entry = {0};
    CN_TRY(FORWARD(state, "stat", path, cn_store_stat(inner_of(state), path, &entry, err), err));
    *out = (cenote_file_info){entry.size_bytes, entry.modified_ms};
    return CENOTE_OK;
}

static cenote_status faulty_list(void *state, const char *directory, cenote_list_depth depth, cenote_list_fn visit,
                                 void *listing, cenote_error *err) {
    CN_AUTO(cn_route) to = {0};
    CN_TRY(cn_store_route(inner_of(state), directory, &to, err));
    return FORWARD(state, "list", directory,
                   to.backend->ops.list(to.backend->state, to.path, depth, visit, listing, err), err);
}

static cenote_status faulty_read(void *state, const char *path, uint64_t offset, uint8_t *out, size_t size,
                                 cenote_error *err) {
    CN_AUTO(cn_route) to = {0};
    CN_TRY(cn_store_route(inner_of(state), path, &to, err));
    return FORWARD(state, "read", path, to.backend->ops.read(to.backend->state, to.path, offset, out, size, err), err);
}

static cenote_status faulty_read_all(void *state, const char *path, uint8_t **out, size_t *size, cenote_error *err) {
    CN_AUTO(cn_buffer) content = {0};
    CN_TRY(FORWARD(state, "read_all", path, cn_store_read_all(inner_of(state), path, &content, err), err));
    CN_SET(*out, malloc(content.size + 1), err);
    *size = content.size;
    if (*size) memcpy(*out, content.data, *size);
    return CENOTE_OK;
}

static cenote_status faulty_put(void *state, const char *path, cenote_bytes bytes, cenote_put_mode mode,
                                cenote_error *err) {
    return FORWARD(state, "put", path, cn_store_put(inner_of(state), path, bytes, (cn_put_mode)mode, err), err);
}

static cenote_status faulty_create(void *state, const char *path, cenote_bytes bytes, int *exclusive,
                                   cenote_error *err) {
    faulty_store *self = state;
    verdict fate = decide(self, "create", path);
    int enforced = 1;
    CN_AUTO(cn_route) to = {0};
    CN_TRY(cn_store_route(self->inner, path, &to, err));
    cenote_status status =
        fate.runs ? to.backend->ops.create(to.backend->state, to.path, bytes, &enforced, err) : CENOTE_OK;
    *exclusive = enforced && !self->not_exclusive;
    return fate.fails ? injected(fate.ambiguous ? CENOTE_OUTCOME_UNKNOWN : CENOTE_IO, path, err) : status;
}

static cenote_status faulty_remove(void *state, const char *const *paths, size_t count, cenote_error *err) {
    for (size_t i = 0; i < count; i++)
        CN_TRY(FORWARD(state, "remove", paths[i], cn_store_delete(inner_of(state), &paths[i], 1, err), err));
    return CENOTE_OK;
}

static cenote_status faulty_make_directory(void *state, const char *directory, cenote_error *err) {
    return FORWARD(state, "make_directory", directory, cn_store_make_directory(inner_of(state), directory, err), err);
}

static cenote_status faulty_rename_directory(void *state, const char *from, const char *to, cenote_error *err) {
    return FORWARD(state, "rename_directory", from, cn_store_rename_directory(inner_of(state), from, to, err), err);
}

static cenote_status faulty_remove_tree(void *state, const char *directory, cenote_error *err) {
    return FORWARD(state, "remove_tree", directory, cn_store_delete_tree(inner_of(state), directory, err), err);
}

static void faulty_prune_directory(void *state, const char *directory) {
    if (decide(state, "prune_directory", directory).runs) cn_store_prune_directory(inner_of(state), directory);
}

/* Locks pass straight through: one ends with its process, so no fault can leave it held. */
static cenote_status faulty_try_lock(void *state, const char *directory, int exclusive, void **out, cenote_error *err) {
    cn_lock *lock;
    CN_TRY(cn_store_lock(inner_of(state), directory, exclusive ? CN_LOCK_EXCLUSIVE : CN_LOCK_SHARED, 0, &lock, err));
    *out = lock;
    return lock ? CENOTE_OK : cn_fail(err, CENOTE_UNSUPPORTED, "cannot lock %s", directory);
}

static void faulty_unlock(void *lock) { cn_lock_release(lock); }

void faulty_store_init(faulty_store *self, cenote_context *context, cenote_store *inner) {
    static const cenote_store_ops ops = {
        .struct_size = sizeof ops,
        .stat = faulty_stat,
        .list = faulty_list,
        .read = faulty_read,
        .put = faulty_put,
        .create = faulty_create,
        .remove = faulty_remove,
        .read_all = faulty_read_all,
        .make_directory = faulty_make_directory,
        .rename_directory = faulty_rename_directory,
        .remove_tree = faulty_remove_tree,
        .prune_directory = faulty_prune_directory,
        .try_lock = faulty_try_lock,
        .unlock = faulty_unlock,
    };
    pthread_mutex_init(&self->mutex, NULL);
    self->inner = cn_store_retain(inner);
    CN_ASSERT(cenote_store_wrap(context, &ops, self, &self->store, NULL) == CENOTE_OK);
}

void faulty_store_clear(faulty_store *self) {
    cn_store_release(self->store);
    cn_store_release(self->inner);
    free(self->calls.items);
    cn_arena_clear(&self->arena);
    *self = (faulty_store){0};
}

void faulty_store_arm(faulty_store *self, store_fault fault, size_t at_call) {
    self->fault = fault;
    self->at_call = at_call;
    self->fired = false;
    self->matched = 0;
    self->calls.count = 0;
}

size_t faulty_store_count(const faulty_store *self, const char *operation, const char *path_part) {
    size_t count = 0;
    for (size_t i = 0; i < self->calls.count; i++) count += passes(self->calls.items[i], operation, path_part);
    return count;
}
