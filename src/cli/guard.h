/* guard.h: the question that comes before a command destroys anything. */
#ifndef CN_CLI_GUARD_H
#define CN_CLI_GUARD_H

#include "cli/session.h"

/* --dry-run; --yes; --if-exists. */
extern const cn_flag cn_dry_run_flags[], cn_confirm_flags[], cn_drop_flags[];

/* Succeeds if --yes was given, or if a person at a terminal agrees to `action`, such as "drop the table t". */
CN_CLI_CHECKED cenote_status cn_guard_confirm(cn_session *session, const char *action);
/* Says what a dry run would have done. */
void cn_guard_report_dry_run(const char *action);
/* The steps of every drop: `drop` is called with CENOTE_DRY_RUN, so that nobody is asked about what cannot be done,
 * and again without it once `action` is confirmed. */
CN_CLI_CHECKED cenote_status cn_guard_drop(cn_session *session, cenote_status (*drop)(cn_session *, uint64_t flags),
                                           const char *action);

#endif
