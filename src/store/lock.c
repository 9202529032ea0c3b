/* lock.c: advisory locks on directories. A backend only tries, so the waiting is done here. */
#include "store/backend.h"

enum { MAX_LOCK_PAUSE_MS = 16 };

struct cn_lock {
    cenote_store *backend;
    void *state;
};

static cenote_status wait_for_lock(const cn_route *route, cn_lock_mode mode, int64_t timeout_ms, void **out,
                                   cenote_error *err) {
    const cenote_store *backend = route->backend;
    for (int64_t waited_ms = 0;;) {
        cenote_status status = backend->ops.try_lock(backend->state, route->path, mode == CN_LOCK_EXCLUSIVE, out, err);
        if (status != CENOTE_CONFLICT) return status;
        if (waited_ms >= timeout_ms)
            return cn_fail(err, CENOTE_CONFLICT, "another process has held the lock on %s for %" PRId64 " ms",
                           route->path, waited_ms);
        int64_t pause_ms = CN_MIN(waited_ms / 4 + 1, MAX_LOCK_PAUSE_MS);
        cn_sleep_ms(backend->context, pause_ms);
        waited_ms += pause_ms;
    }
}

cenote_status cn_store_lock(cenote_store *store, const char *directory, cn_lock_mode mode, int64_t timeout_ms,
                            cn_lock **out, cenote_error *err) {
    CN_AUTO(cn_route) route = {0};
    CN_TRY(cn_store_route(store, directory, &route, err));
    CN_AUTO_FREE cn_lock *lock = NULL;
    CN_SET(lock, calloc(1, sizeof *lock), err);
    cenote_status status =
        route.backend->ops.try_lock ? wait_for_lock(&route, mode, timeout_ms, &lock->state, err) : CENOTE_UNSUPPORTED;
    if (status == CENOTE_UNSUPPORTED) {
        *out = NULL;
        return CENOTE_OK;
    }
    CN_TRY(status);
    lock->backend = cn_store_retain(route.backend);
    *out = CN_MOVE(lock);
    return CENOTE_OK;
}

void cn_lock_release(cn_lock *lock) {
    if (!lock) return;
    lock->backend->ops.unlock(lock->state);
    cn_store_release(lock->backend);
    free(lock);
}
