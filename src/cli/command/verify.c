/* verify.c: `cenote verify`. */
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"

static const cn_flag verify_flags[] = {
    {"deep", CN_FLAG_SWITCH, NULL, "also read the data, and check key order, counts and statistics"},
    {"repair", CN_FLAG_SWITCH, NULL, "rewrite wrong LATEST and EARLIEST hints; nothing else is changed"},
    {0},
};

static cenote_status run_verify(cn_session *session) {
    cenote_verify_options options = CENOTE_VERIFY_OPTIONS_INIT;
    options.deep = cn_flag_given(&session->arguments, "deep");
    options.repair = cn_flag_given(&session->arguments, "repair");
    options.monitor = session->monitor;
    CN_CLI_TRY(cn_session_open_table(session));
    cenote_verify_result result = CENOTE_VERIFY_RESULT_INIT;
    struct ArrowArrayStream rows;
    CN_CLI_TRY(cenote_table_verify(session->table, &options, &result, &rows, &session->error));
    CN_CLI_TRY(cn_output_rows(session, &rows));
    const char *read = options.deep ? cn_cli_printf(&session->heap, ", rows: %" PRIu64, result.rows) : "";
    cn_terminal_say("Checked snapshots: %" PRIu64 ", tags: %" PRIu64 ", files: %" PRIu64 "%s.%s", result.snapshots,
                    result.tags, result.files, read, result.errors ? "" : " The table is sound.");
    if (result.errors == 0) return CENOTE_OK;
    return cn_cli_fail(&session->error, CENOTE_CORRUPT, "found %" PRIu64 " error%s", result.errors,
                       result.errors == 1 ? "" : "s");
}

const cn_command cn_verify_command = {
    .name = "verify",
    .operands = "TABLE",
    .summary = "Checks a table's snapshots, schemas and manifests, and the presence and size of every file",
    .details = "It checks all branches, unless one is named, and prints a row with advice for each finding.\nThe exit "
               "status is 1 if one is an error.",
    .example = "cenote verify shop.orders --deep",
    .flags = {verify_flags, cn_branch_flags, cn_output_flags, cn_text_output_flags},
    .run = run_verify,
};
