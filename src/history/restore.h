/* restore.h: brings back an earlier state of a branch as a new commit, keeping all history. */
#ifndef CN_HISTORY_RESTORE_H
#define CN_HISTORY_RESTORE_H

#include "table/commit.h"
#include "table/table.h"

/* Publishes through the table's ledger, so it works in every catalog. Of `spec`, it uses user, identifier,
 * if-snapshot, dry run and monitor. The outcomes are cn_commit's. */
CN_CHECKED cenote_status cn_history_restore(const cn_table *table, cn_selector target, const cn_commit_spec *spec,
                                            cn_commit_result *result, cenote_error *err);

#endif
