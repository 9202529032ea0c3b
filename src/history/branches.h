/* branches.h: creating, renaming and dropping the branches of a table. meta/site.h lists them. What is missing is
 * CENOTE_NOT_FOUND and what is taken CENOTE_EXISTS, with the error's resource set to BRANCH or TAG. */
#ifndef CN_HISTORY_BRANCHES_H
#define CN_HISTORY_BRANCHES_H

#include "meta/ledger.h"

/* Forks from the site's branch at its tag; with a NULL tag the new branch has that branch's schemas and no rows. */
CN_CHECKED cenote_status cn_history_create_branch(const cn_site *site, cn_commit_lock *lock, const char *name,
                                                  const char *tag, cenote_error *err);
CN_CHECKED cenote_status cn_history_rename_branch(const cn_site *site, cn_commit_lock *lock, const char *name,
                                                  const char *new_name, cenote_error *err);
/* Then deletes the files that only the branch kept. */
CN_CHECKED cenote_status cn_history_drop_branch(const cn_site *site, cn_commit_lock *lock, const char *name,
                                                bool dry_run, cenote_error *err);

#endif
