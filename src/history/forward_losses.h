/* forward_losses.h: what a fast-forward that replaces history would take from its target. */
#ifndef CN_HISTORY_FORWARD_LOSSES_H
#define CN_HISTORY_FORWARD_LOSSES_H

#include "history/editor.h"
#include "history/fast_forward.h"
#include "history/forward_plan.h"

/* Refuses what `keep_commits` forbids, and warns of the other losses. */
CN_CHECKED cenote_status cn_forward_weigh_losses(cn_editor *editor, const cn_forward_plan *plan,
                                                 const cn_forward_request *request, cenote_error *err);
/* Warns of each intact schema of the site that `theirs` lacks. */
void cn_forward_warn_of_schemas(const cn_site *site, cn_archive ours, cn_archive theirs);

#endif
