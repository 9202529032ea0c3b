/* merge.h: applies to one branch what another has changed between two of its snapshots. Rows are copied, not files,
 * so afterwards neither branch's expiry can take anything from the other. */
#ifndef CN_HISTORY_MERGE_H
#define CN_HISTORY_MERGE_H

#include "table/edit/edit.h"

/* All-zero is empty. */
typedef struct {
    cn_scan *target;
    cn_map partitions; /* those in which the source has removed rows */
} cn_branch_merge;

void cn_branch_merge_clear(cn_branch_merge *merge);
/* `base` may be NULL. CENOTE_CONFLICT if the schemas differ, or the target has changed what the source removed. */
CN_CHECKED cenote_status cn_branch_merge_stage(cn_branch_merge *merge, cn_edit *edit, cn_table *source,
                                               const cn_snapshot *base, const cn_snapshot *head, cenote_error *err);
/* As `holds` of cn_edit_steps. */
CN_CHECKED cenote_status cn_branch_merge_holds(const cn_branch_merge *merge, const cn_snapshot *since,
                                               const cn_snapshot *latest, bool *out, cenote_error *err);

#endif
