/* branches.h: creating, renaming and dropping the branches of a table. meta/site.h lists them. What is missing is
 * CENOTE_NOT_FOUND and what is taken CENOTE_EXISTS, with the error's resource set to BRANCH or TAG. */
#ifndef CN_HISTORY_BRANCHES_H
#define CN_HISTORY_BRANCHES_H

#include "meta/ledger.h"

/* With a branch's name after it, this names the tag by which that branch forks at the latest snapshot. */
#define CN_FORK_TAG_PREFIX "cenote-fork-"

/* Forks from the site's branch at its tag; with a NULL tag the new branch has no rows. It gets the schemas up to the
 * tag's, or all of them if there is no tag or the tag is its own. */
CN_CHECKED cenote_status cn_history_create_branch(const cn_site *site, cn_commit_lock *lock, const char *name,
                                                  const char *tag, cenote_error *err);
CN_CHECKED cenote_status cn_history_rename_branch(const cn_site *site, cn_commit_lock *lock, const char *name,
                                                  const char *new_name, bool dry_run, cenote_error *err);
/* Then deletes the files that only the branch kept. */
CN_CHECKED cenote_status cn_history_drop_branch(const cn_site *site, cn_commit_lock *lock, const char *name,
                                                bool dry_run, cenote_error *err);

#endif
