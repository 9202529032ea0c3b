/* merge.c: `cenote branch merge`. */
#include "cli/commands.h"
#include "cli/commit.h"
#include "cli/guard.h"
#include "cli/output.h"

static const cn_flag merge_flags[] = {
    {"if-snapshot", CN_FLAG_NUMBER, "N", "merge only if N is still the target's latest snapshot (0: there is none)"},
    {0},
};

static cenote_status run_merge(cn_session *session) {
    cenote_write_options options;
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    CN_CLI_TRY(cn_commit_options(session, &options));
    CN_CLI_TRY(cn_session_open_table(session));
    CN_CLI_TRY(
        cenote_table_merge_branch(session->table, session->arguments.operands[1], &options, &result, &session->error));
    return cn_commit_report(session, &result, NULL);
}

const cn_command cn_branch_merge_command = {
    .name = "branch merge",
    .operands = "TABLE NAME",
    .summary = "Applies a branch's changes to the table as one commit",
    .details =
        "The target is TABLE's branch, main by default, and keeps its own commits.\n"
        "It exits 3 and changes nothing if the schemas differ, or if the branch removed rows that the target has "
        "changed.\n"
        "A second merge adds only what is new on the branch.",
    .example = "cenote branch merge shop.orders staging",
    .flags = {merge_flags, cn_branch_flags, cn_override_flags, cn_dry_run_flags, cn_output_flags},
    .run = run_merge,
};
