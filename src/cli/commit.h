/* commit.h: what every command that commits shares: its flags and the row that it prints. */
#ifndef CN_CLI_COMMIT_H
#define CN_CLI_COMMIT_H

#include "cli/session.h"

/* --commit-user, --commit-id and --if-snapshot. */
extern const cn_flag cn_commit_flags[];

/* Starts write options from those flags and --dry-run. */
CN_CLI_CHECKED cenote_status cn_commit_options(cn_session *session, cenote_write_options *out);
/* Prints the outcome of a commit to the session's table. */
CN_CLI_CHECKED cenote_status cn_commit_report(cn_session *session, const cenote_commit_result *result);
/* The same, where a dry run would do `action`, such as "delete 3 rows". */
CN_CLI_CHECKED cenote_status cn_commit_report_as(cn_session *session, const cenote_commit_result *result,
                                                 const char *action);

#endif
