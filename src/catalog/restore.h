/* restore.h: brings back an earlier state of a branch as a new commit, in a catalog of any kind. */
#ifndef CN_CATALOG_RESTORE_H
#define CN_CATALOG_RESTORE_H

#include "catalog/catalog.h"
#include "table/commit.h"

#define CN_RESTORE_TAG_PREFIX "cenote-restore-"

/* Restores `tag`, or without one the snapshot. Of `spec`, it uses user, identifier, if-snapshot, dry run and monitor.
 * The outcomes are cn_commit's. */
CN_CHECKED cenote_status cn_restore(const cn_subject *subject, int64_t snapshot_id, const char *tag,
                                    const cn_commit_spec *spec, cn_commit_result *result, cenote_error *err);

#endif
