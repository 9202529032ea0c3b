/* forward_trace.h: what is remembered of a fast-forward once the snapshots that it copied have expired, so that a merge
 * does not bring the same commits again. A trace keeps no file alive, and other implementations ignore it.
 * I1. It is written before the copies, and a rollback leaves it. So it is a reason to refuse, and never proof. */
#ifndef CN_HISTORY_FORWARD_TRACE_H
#define CN_HISTORY_FORWARD_TRACE_H

#include "history/editor.h"
#include "history/forward_plan.h"

#define CN_FORWARD_TRACES "forward" /* the directory, which all branches share */

CN_CHECKED cenote_status cn_forward_trace_leave(cn_editor *editor, const cn_forward_plan *plan, cenote_error *err);
/* Deletes them all if main is the only branch left. */
CN_CHECKED cenote_status cn_forward_traces_prune(cn_editor *editor, cenote_error *err);

/* A commit that two branches may share. */
typedef struct {
    int64_t id;
    const cn_snapshot *parent; /* each of these is NULL unless it is known */
    const cn_snapshot *self;
} cn_traced_commit;
/* The path of a trace whose fast-forward may have copied that commit, or NULL. */
CN_CHECKED cenote_status cn_forward_trace_find(const cn_site *site, cn_traced_commit commit, cn_arena *arena,
                                               const char **out, cenote_error *err);

#endif
