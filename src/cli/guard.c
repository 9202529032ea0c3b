/* guard.c: asks before destroying. An answer counts only from a terminal, so piped text never agrees by accident. */
#include "cli/guard.h"

#include "cli/terminal.h"

#include <unistd.h>

const cn_flag cn_dry_run_flags[] = {
    {"dry-run", CN_FLAG_SWITCH, NULL, "make every check and say what would happen, but change nothing"},
    {0},
};

const cn_flag cn_confirm_flags[] = {
    {"yes", CN_FLAG_SWITCH, NULL, "do not ask first; needed without a terminal"},
    {0},
};

const cn_flag cn_drop_flags[] = {
    {"if-exists", CN_FLAG_SWITCH, NULL, "succeed if it is already gone"},
    {0},
};

cenote_status cn_guard_confirm(cn_session *session, const char *action) {
    if (cn_flag_given(&session->arguments, "yes")) return CENOTE_OK;
    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
        return cn_session_misuse(session, "this would %s; add --yes to confirm", action);
    if (cn_terminal_ask(cn_cli_printf(&session->heap, "Really %s?", action))) return CENOTE_OK;
    return cn_cli_fail(&session->error, CENOTE_CANCELLED, "not confirmed; nothing was changed");
}

void cn_guard_report_dry_run(const char *action) { cn_terminal_say("Dry run: this would %s.", action); }

cenote_status cn_guard_drop(cn_session *session, cenote_status (*drop)(cn_session *, uint64_t flags),
                            const char *action) {
    bool if_exists = cn_flag_given(&session->arguments, "if-exists");
    cenote_status status = drop(session, CENOTE_DRY_RUN);
    if (status == CENOTE_NOT_FOUND && if_exists) return CENOTE_OK;
    CN_CLI_TRY(status);
    if (cn_flag_given(&session->arguments, "dry-run")) {
        cn_guard_report_dry_run(action);
        return CENOTE_OK;
    }
    CN_CLI_TRY(cn_guard_confirm(session, action));
    return drop(session, if_exists ? CENOTE_IF_EXISTS : 0);
}
