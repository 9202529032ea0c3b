/* bugs.c: mistakes that can be planted in the library, to show that the simulator finds such things. */
#include "world.h"

#include "history/upkeep/reach.h"
#include "meta/hold.h"

static const char *planted = "";

bool sim_plant(const char *bug) {
    static const char *const bugs[] = {"blind-to-branches", "one-look", "lost-race", "no-lock"};
    planted = bug;
    return cn_names_find((cn_names){(const char **)bugs, CN_COUNT(bugs)}, bug) >= 0;
}

static bool has(const char *bug) { return strcmp(planted, bug) == 0; }

SIM_WRAP(cn_sites_list);
SIM_WRAP(cn_reach_conclude);
SIM_WRAP(cn_store_create);
SIM_WRAP(cn_hold_take);

/* Clean-up looks only at its own branch. */
cenote_status wrap_cn_sites_list(const cn_site *site, cn_arena *arena, cn_sites *out, cenote_error *err) {
    CN_TRY(real_cn_sites_list(site, arena, out, err));
    if (!has("blind-to-branches")) return CENOTE_OK;
    out->items[0] = *site;
    out->count = 1;
    return CENOTE_OK;
}

/* Expiry does not look for new tags and branches after it has deleted snapshots. */
cenote_status wrap_cn_reach_conclude(cn_reach *reach, cenote_error *err) {
    return has("one-look") && reach->leaving.keys.count > 0 ? CENOTE_OK : real_cn_reach_conclude(reach, err);
}

/* A writer takes the snapshot that beat it for its own. */
cenote_status wrap_cn_store_create(cenote_store *store, const char *path, cn_bytes bytes, bool *exclusive,
                                   cenote_error *err) {
    cenote_status status = real_cn_store_create(store, path, bytes, exclusive, err);
    return has("lost-race") && status == CENOTE_EXISTS && strstr(path, "/snapshot-") ? CENOTE_OK : status;
}

/* Commits do not keep rollback and fast-forward out. */
cenote_status wrap_cn_hold_take(const cn_site *site, cn_commit_lock *lock, cn_lock_mode mode, cn_hold *out,
                                cenote_error *err) {
    return has("no-lock") && mode == CN_LOCK_SHARED ? CENOTE_OK : real_cn_hold_take(site, lock, mode, out, err);
}
