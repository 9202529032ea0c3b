/* reach.h: the one computation that decides every deletion. It spares the garbage that any root of any branch needs,
 * while others commit, tag, fork, fast-forward and clean up. */
#ifndef CN_HISTORY_UPKEEP_REACH_H
#define CN_HISTORY_UPKEEP_REACH_H

#include "history/upkeep/needs.h"

typedef struct {
    cn_needs needs;
    cenote_monitor *monitor;

    cn_map leaving, staying_as_changelog, counted; /* paths of roots */
    CN_VEC(struct cn_watched_root) watched;
    cn_arena arena;
} cn_reach;

/* The garbage must be complete before the first look. `quick` leaves unread the manifests that cannot change the
 * result, and so does not notice all damage. */
static inline cn_reach cn_reach_of(cn_garbage *garbage, bool quick, cenote_monitor *monitor) {
    return (cn_reach){{.garbage = garbage, .reads_all = !quick}, .monitor = monitor};
}
void cn_reach_clear(cn_reach *reach);

/* Says that the caller is about to delete this root, perhaps after saving it as a long-lived changelog. */
CN_CHECKED cenote_status cn_reach_leave_out(cn_reach *reach, const char *path, bool stays_as_changelog,
                                            cenote_error *err);
/* Reads all the other roots once. If it succeeds, the caller may delete those that it left out, but nothing else. */
CN_CHECKED cenote_status cn_reach_preview(cn_reach *reach, cenote_error *err);
/* Looks at every root until history holds still. If it succeeds, the garbage that is left may be deleted.
 * CENOTE_CONFLICT if history keeps changing. */
CN_CHECKED cenote_status cn_reach_conclude(cn_reach *reach, cenote_error *err);

#endif
