/* upgrades.h: keeps a file that moves to another level from being hidden there. */
#ifndef CN_TABLE_COMMIT_UPGRADES_H
#define CN_TABLE_COMMIT_UPGRADES_H

#include "table/commit/draft.h"

/* A DELETE hides its identity even from a later ADD, and a restore by Java can leave one for a level that a file then
 * reaches again. If so, this replaces `inherited` with manifests of only the live files. */
CN_CHECKED cenote_status cn_draft_uncover_upgrades(const cn_commit_job *job, cn_manifests *inherited, cn_draft *draft,
                                                   cenote_error *err);

#endif
