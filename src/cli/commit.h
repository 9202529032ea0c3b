/* commit.h: what every command that commits shares: its flags and the row that it prints. */
#ifndef CN_CLI_COMMIT_H
#define CN_CLI_COMMIT_H

#include "cli/session.h"

/* --commit-user, --commit-id and --if-snapshot. */
extern const cn_flag cn_commit_flags[];

/* Starts write options from those flags and --dry-run. */
CN_CLI_CHECKED cenote_status cn_commit_options(cn_session *session, cenote_write_options *out);
/* Prints the outcome of a commit to the session's table. Call it straight after the commit. `verb` is what a dry run
 * would do to the rows, such as "delete", or NULL if it would add and remove some. */
CN_CLI_CHECKED cenote_status cn_commit_report(cn_session *session, const cenote_commit_result *result,
                                              const char *verb);

#endif
