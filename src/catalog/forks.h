/* forks.h: branches that fork at the latest snapshot, in a catalog of any kind. Paimon forks only at a tag, so such a
 * branch has one of its own, which follows it when it is renamed or dropped. */
#ifndef CN_CATALOG_FORKS_H
#define CN_CATALOG_FORKS_H

#include "catalog/catalog.h"
#include "history/branches.h"

/* CENOTE_NOT_FOUND if the catalog lists no such branch. */
CN_CHECKED cenote_status cn_fork_find(const cn_subject *subject, const char *name, cenote_error *err);
/* The branch of a table without snapshots starts empty. */
CN_CHECKED cenote_status cn_fork_at_latest(const cn_subject *subject, const char *name, cenote_error *err);
/* For a branch that has been renamed, or with no `new_name` dropped. A failure leaves a tag behind, and is logged. */
void cn_fork_move_tag(const cn_subject *subject, const char *name, const char *new_name);
/* For a tag that has been dropped: logs a warning if another branch has it too, as both sides of a fork do. */
void cn_fork_warn_of_drop(const cn_subject *subject, const char *tag);

#endif
