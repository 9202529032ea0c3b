/* redefine.h: the two changes to a branch's schemas that do not build on the latest one. */
#ifndef CN_HISTORY_REDEFINE_H
#define CN_HISTORY_REDEFINE_H

#include "meta/ledger.h"
#include "meta/schema.h"

/* Empties the table by a new snapshot, and then makes `definition`, a schema 0, its next schema. History stays. */
CN_CHECKED cenote_status cn_history_replace(const cn_site *site, cn_commit_lock *lock, const cn_schema *definition,
                                            cenote_error *err);
/* Deletes the schemas after `id`. CENOTE_INVALID if a snapshot, a tag or a changelog has one of them. */
CN_CHECKED cenote_status cn_history_rollback_schema(const cn_site *site, cn_commit_lock *lock, int64_t id,
                                                    cenote_error *err);

#endif
