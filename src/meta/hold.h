/* hold.h: every lock that guards a table's history, taken as one: the catalog's commit lock, if it has one, and then
 * an flock on the table's directory, if the store has those. A hold covers all branches and is not re-entrant. */
#ifndef CN_META_HOLD_H
#define CN_META_HOLD_H

#include "meta/ledger.h"

typedef struct {
    cn_commit_lock *lock;
    cn_lock *directory;
} cn_hold;

/* `lock` may be NULL. Commits share the directory, since create-if-absent decides between them; whatever deletes or
 * replaces history takes it alone. CENOTE_CONFLICT if the wait runs out. */
CN_CHECKED cenote_status cn_hold_take(const cn_site *site, cn_commit_lock *lock, cn_lock_mode mode, cn_hold *out,
                                      cenote_error *err);
/* Call before each write or delete. Fails once the lease is gone. */
CN_CHECKED cenote_status cn_hold_confirm(const cn_hold *hold, cenote_error *err);
/* False on an object store with no catalog lock. */
static inline bool cn_hold_excludes(const cn_hold *hold) { return hold->lock || hold->directory; }
void cn_hold_clear(cn_hold *hold);

#endif
