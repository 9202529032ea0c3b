/* session.h: one run of one command: its arguments, its settings, and the handles that it has opened.
 * A command returns a status and describes a failure in `error`. The session closes the handles. */
#ifndef CN_CLI_SESSION_H
#define CN_CLI_SESSION_H

#include "cli/flags.h"

typedef struct {
    cn_cli_heap heap;
    cn_arguments arguments; /* the operands do not include the command's name */
    cenote_error error;
    bool bad_usage; /* the failure is in how the command was called */

    const char *warehouse;
    cenote_open_options access; /* the config file's options, then the environment's, then -o */
    cenote_context *context;
    cenote_monitor *monitor; /* draws progress, and is cancelled by a signal */
    cenote_catalog *catalog; /* after cn_session_open_catalog */
    cenote_table *table;     /* after cn_session_open_table */
    cenote_table_info info;  /* of `table` */
} cn_session;

/* Fails with exit status 2. */
#define cn_session_misuse(session, ...) \
    ((session)->bad_usage = true, cn_cli_fail(&(session)->error, CENOTE_INVALID, __VA_ARGS__))
/* Fails so if more than one flag of a NULL-ended list was given; or if `name` was given without `needed`. */
CN_CLI_CHECKED cenote_status cn_session_at_most_one(cn_session *session, const char *const *names);
CN_CLI_CHECKED cenote_status cn_session_needs(cn_session *session, const char *name, const char *needed);

/* Reads the settings, and opens the context and the monitor. `warehouse` is NULL, or stands for --warehouse. */
CN_CLI_CHECKED cenote_status cn_session_start(cn_session *session, const char *warehouse);
void cn_session_end(cn_session *session);

/* --branch, and --set for options that hold for this command only. */
extern const cn_flag cn_branch_flags[], cn_override_flags[];

/* Whether a TABLE operand is a path or URI rather than a name in the catalog. */
static inline bool cn_is_table_path(const char *table) { return strchr(table, '/') != NULL; }
CN_CLI_CHECKED cenote_status cn_session_open_catalog(cn_session *session);
/* Opens the table that the first operand names, with --branch and --set. */
CN_CLI_CHECKED cenote_status cn_session_open_table(cn_session *session);
/* Takes `table` as the session's, in place of any other. */
CN_CLI_CHECKED cenote_status cn_session_use_table(cn_session *session, cenote_table *table);
/* Moves the session's table to --branch and gives it `overrides`, if there are any. */
CN_CLI_CHECKED cenote_status cn_session_adjust_table(cn_session *session, const cenote_option *overrides);

#endif
