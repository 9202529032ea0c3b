/* hold.c: takes the catalog's lock and the directory's, always in that order. */
#include "meta/hold.h"

/* As long as Paimon waits for a catalog lock. */
#define DIRECTORY_WAIT_MS ((int64_t)8 * 60 * 1000)

cenote_status cn_hold_take(const cn_site *site, cn_commit_lock *lock, cn_lock_mode mode, cn_hold *out,
                           cenote_error *err) {
    CN_AUTO(cn_hold) hold = {0};
    if (lock) CN_TRY(lock->acquire(lock, err));
    hold.lock = lock;
    CN_TRY(cn_store_lock(site->store, site->root, mode, DIRECTORY_WAIT_MS, &hold.directory, err));
    *out = CN_MOVE(hold);
    return CENOTE_OK;
}

cenote_status cn_hold_confirm(const cn_hold *hold, cenote_error *err) {
    return hold->lock ? hold->lock->confirm(hold->lock, err) : CENOTE_OK;
}

void cn_hold_clear(cn_hold *hold) {
    cn_lock_ref_clear(&hold->directory);
    if (hold->lock) hold->lock->release(hold->lock);
    hold->lock = NULL;
}
