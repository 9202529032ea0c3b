/* upkeep.h: what other changes to a table ask of clean-up. Both calls come after the change, which stands whatever
 * happens here: a failure is logged, and leaves files for `vacuum`. Hold no lock when calling.
 *
 * Whoever makes a new reference to existing files (a tag, a branch, a restore, a merge) writes it first, and then
 * confirms that its source still exists. Clean-up does the reverse: it removes a source, and then looks for
 * references. So one of the two always sees the other. */
#ifndef CN_HISTORY_UPKEEP_UPKEEP_H
#define CN_HISTORY_UPKEEP_UPKEEP_H

#include "table/commit.h"
#include "table/table.h"

/* Deletes the files of `released` that nothing on any branch still needs. They are the contents of snapshot, tag or
 * changelog files that the caller has read and then deleted or replaced. `site` is any branch that still exists. */
void cn_upkeep_release(const cn_site *site, cn_snapshots released);

/* Expires what the table's options say is due, if `commit` made a snapshot. */
void cn_upkeep_after_commit(cn_table *table, const cn_commit_result *commit);

#endif
