/* main.c: from the command line to a command, and from its status to the exit status. */
#include "cli/help.h"
#include "cli/terminal.h"

#include <signal.h>

enum { EXIT_USAGE = 2, EXIT_CONFLICT = 3, EXIT_UNKNOWN = 4, EXIT_SIGNAL_BASE = 128 };

/* Until the command is known only global flags are, so they alone may come before it. */
static cenote_status parse(cn_session *session, char *const *words, bool *wants_help, const cn_command **command) {
    cn_arguments *arguments = &session->arguments;
    while (*words && !*command) {
        CN_CLI_TRY(cn_arguments_take(arguments, NULL, &words, &session->error));
        if (arguments->operand_count == 1 && strcmp(arguments->operands[0], "help") == 0) {
            *wants_help = true;
            arguments->operand_count = 0;
        }
        CN_CLI_TRY(cn_command_find(arguments, command, &session->error));
    }
    if (*command) arguments->operand_count = 0;
    while (*words) CN_CLI_TRY(cn_arguments_take(arguments, (*command)->flags, &words, &session->error));
    arguments->operands[arguments->operand_count] = NULL;
    *wants_help |= cn_flag_given(arguments, "help");
    return CENOTE_OK;
}

static int report_misuse(const cn_session *session, const cn_command *command) {
    cn_terminal_say("cenote: %s", session->error.message);
    cn_terminal_say("Run 'cenote %s%s--help' for usage.", command ? command->name : "", command ? " " : "");
    return EXIT_USAGE;
}

static int report_failure(const cn_session *session, cenote_status status) {
    const cenote_error *error = &session->error;
    if (status == CENOTE_CANCELLED && cn_terminal_signal()) {
        cn_terminal_say("cenote: interrupted");
        return EXIT_SIGNAL_BASE + cn_terminal_signal();
    }
    const char *kind = status == CENOTE_CONFLICT          ? "conflict, so nothing was committed: "
                       : status == CENOTE_OUTCOME_UNKNOWN ? "the outcome is unknown: "
                                                          : "";
    cn_terminal_say("cenote: %s%s%s%s", kind, error->context, *error->context ? ": " : "", error->message);
    return status == CENOTE_CONFLICT ? EXIT_CONFLICT : status == CENOTE_OUTCOME_UNKNOWN ? EXIT_UNKNOWN : EXIT_FAILURE;
}

static int run(cn_session *session, char *const *words) {
    const cn_command *command = NULL;
    bool wants_help = false;
    if (parse(session, words, &wants_help, &command) != CENOTE_OK) return report_misuse(session, command);
    if (cn_flag_given(&session->arguments, "version")) {
        printf("cenote %s\n", cenote_version());
        return EXIT_SUCCESS;
    }
    if (!command) {
        cn_help_overview(wants_help ? stdout : stderr, session->arguments.operands[0]);
        return wants_help ? EXIT_SUCCESS : EXIT_USAGE;
    }
    if (wants_help) {
        cn_help_command(stdout, command);
        return EXIT_SUCCESS;
    }
    if (cn_command_check_operands(command, &session->arguments, &session->error) != CENOTE_OK)
        return report_misuse(session, command);
    bool names_warehouse = strcmp(command->operands, "WAREHOUSE") == 0;
    cenote_status status = cn_session_start(session, names_warehouse ? session->arguments.operands[0] : NULL);
    if (status == CENOTE_OK) status = command->run(session);
    const char *landed = cn_cli_landed_warning();
    if (status != CENOTE_OK && landed) cn_terminal_say("cenote: %s%s", landed, session->error.message);
    if (status == CENOTE_OK || landed) return EXIT_SUCCESS;
    return session->bad_usage ? report_misuse(session, command) : report_failure(session, status);
}

int main(int count, char **words) {
    /* A closed pipe or a file size limit is then an error that can be cleaned up after, not a death. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* Whole lines, so that the messages of processes that share a log do not mingle. */
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    cn_session session = {0};
    session.arguments = cn_arguments_new(&session.heap, (size_t)count);
    int exit_status = run(&session, count > 0 ? words + 1 : words);
    cn_session_end(&session);
    return exit_status;
}
