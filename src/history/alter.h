/* alter.h: publishes a branch's next schema. As everywhere in history/, `lock` is the ledger's and may be NULL; the
 * function takes it itself. */
#ifndef CN_HISTORY_ALTER_H
#define CN_HISTORY_ALTER_H

#include "meta/ledger.h"
#include "meta/schema_change.h"

/* Applies all the changes or none to the latest schema. The loser of a race applies them again to the winner's.
 * `out` is the new schema, or the latest if the changes leave it as it is. */
CN_CHECKED cenote_status cn_history_alter(const cn_site *site, cn_commit_lock *lock, cn_schema_changes changes,
                                          bool dry_run, cn_arena *arena, cn_schema *out, cenote_error *err);

#endif
