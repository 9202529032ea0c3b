/* fast_forward.h: gives one branch, the target, the history of another. */
#ifndef CN_HISTORY_FAST_FORWARD_H
#define CN_HISTORY_FAST_FORWARD_H

#include "cenote/history.h"
#include "meta/ledger.h"

typedef struct {
    const char *branch;
    bool keep_commits; /* CENOTE_CONFLICT rather than discard an intact commit, strand a consumer, or race a schema */
    bool dry_run;
} cn_forward_request;

/* In an arena. */
typedef struct {
    cenote_forward_method method;
    int64_t snapshot_id; /* the target's latest afterwards; 0 if a server did not say */
    size_t copied_snapshots;
    cn_snapshots discarded; /* the target's intact commits that go */
} cn_forward_result;

/* After a failure at any point, running it again finishes the work. */
CN_CHECKED cenote_status cn_history_fast_forward(const cn_site *target, cn_commit_lock *lock,
                                                 const cn_forward_request *request, cn_arena *arena,
                                                 cn_forward_result *out, cenote_error *err);

#endif
