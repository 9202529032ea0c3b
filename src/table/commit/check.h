/* check.h: holds a change against the state that it would follow. A clash is CENOTE_CONFLICT. */
#ifndef CN_TABLE_COMMIT_CHECK_H
#define CN_TABLE_COMMIT_CHECK_H

#include "table/commit/change.h"

/* `live` is the parent's live files in the change's scope. Sets result->stale, and result->files_in_use if
 * a file of the change is live already. */
CN_CHECKED cenote_status cn_commit_check_files(const cn_change *change, cn_manifest_entries live,
                                               cn_commit_result *result, cenote_error *err);

/* Checks the change against the parent's index entries, and gives the entries that follow it. */
CN_CHECKED cenote_status cn_commit_apply_indexes(const cn_site *site, const cn_change *change, cn_index_entries current,
                                                 cn_arena *arena, cn_index_entries *out, cenote_error *err);
/* The same for its deletion vectors, unless it replaces its scope. `live` is as above. */
CN_CHECKED cenote_status cn_commit_apply_vectors(const cn_change *change, cn_manifest_entries live,
                                                 cn_index_entries current, cn_arena *arena, cn_index_entries *out,
                                                 cenote_error *err);

#endif
