/* rollback.h: goes back to an earlier snapshot of a branch by deleting all later history. */
#ifndef CN_HISTORY_ROLLBACK_H
#define CN_HISTORY_ROLLBACK_H

#include "meta/ledger.h"

typedef struct {
    int64_t snapshot_id; /* or 0, with a tag */
    const char *tag;
    int64_t if_snapshot_id; /* unless 0: CENOTE_CONFLICT if this is not the latest */
    bool dry_run;
} cn_rollback_request;

/* In an arena. */
typedef struct {
    int64_t snapshot_id; /* the latest afterwards; 0 if a server did not say */
    cn_snapshots discarded;
    size_t dropped_tags;
} cn_rollback_result;

/* Then deletes the files that only the discarded history kept. After a failure, running it again finishes the work. */
CN_CHECKED cenote_status cn_history_rollback(const cn_site *site, cn_commit_lock *lock,
                                             const cn_rollback_request *request, cn_arena *arena,
                                             cn_rollback_result *out, cenote_error *err);

#endif
