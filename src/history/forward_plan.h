/* forward_plan.h: what a fast-forward has to do, worked out before it changes anything. */
#ifndef CN_HISTORY_FORWARD_PLAN_H
#define CN_HISTORY_FORWARD_PLAN_H

#include "history/archive.h"

typedef struct {
    cn_archive snapshots, schemas, tags;
} cn_forward_side;

typedef struct {
    /* The source is intact, and its snapshots are `first_id` to `last_id`. The target's snapshots are those from
     * `first_id` on, and the older ones too if `drops_older`. */
    cn_forward_side source, target;
    int64_t first_id, last_id;
    int64_t latest_hint;  /* the target's, or 0 */
    int64_t copy_from_id; /* the target keeps its snapshots from `first_id` to just before this */
    bool replaces;

    /* The rest is for a replace. */
    bool drops_older; /* the target's snapshots before `first_id` are not known to lead up to it */
    bool moves_earliest;
    /* A snapshot of the target that is to go, but only once the source's first is in place; or NULL. */
    const cn_archived *stand_in;
    cn_snapshots discarded;
    int64_t resume_id;  /* no consumer may stay past this, or it would skip commits of the source */
    bool drops_schemas; /* intact ones */
} cn_forward_plan;

/* Refuses a source that is missing, empty or damaged, and a replace that would break a tag which the target keeps. */
CN_CHECKED cenote_status cn_forward_plan_make(const cn_site *target, const char *branch, cn_arena *arena,
                                              cn_forward_plan *out, cenote_error *err);
/* Whether a replace deletes this tag of the target. */
bool cn_forward_plan_drops_tag(const cn_forward_plan *plan, const cn_archived *tag);

#endif
