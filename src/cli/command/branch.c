/* branch.c: `cenote branch create`, `list`, `rename`, `drop` and `fast-forward`. */
#include "cli/commands.h"
#include "cli/guard.h"
#include "cli/output.h"
#include "cli/terminal.h"

static const cn_flag create_flags[] = {
    {"tag", CN_FLAG_TEXT, "NAME", "fork at this tag"},
    {"empty", CN_FLAG_SWITCH, NULL, "start with the table's schema and no rows"},
    {"if-missing", CN_FLAG_SWITCH, NULL, "accept a branch of this name that is already there"},
    {0},
};

static cenote_status run_create(cn_session *session) {
    const cn_arguments *arguments = &session->arguments;
    CN_CLI_TRY(cn_session_at_most_one(session, (const char *const[]){"tag", "empty", NULL}));
    cenote_branch_options options = CENOTE_BRANCH_OPTIONS_INIT;
    options.tag = cn_flag_text(arguments, "tag");
    options.at_latest = !options.tag && !cn_flag_given(arguments, "empty");
    CN_CLI_TRY(cn_session_open_table(session));
    return cenote_table_create_branch(session->table, arguments->operands[1], &options,
                                      cn_flag_given(arguments, "if-missing") ? CENOTE_IF_MISSING : 0, &session->error);
}

const cn_command cn_branch_create_command = {
    .name = "branch create",
    .operands = "TABLE NAME",
    .summary = "Starts a branch, copying no data",
    .details = "Without --tag or --empty it forks at the latest snapshot, by the tag cenote-fork-NAME.",
    .example = "cenote branch create shop.orders backfill",
    .flags = {create_flags, cn_branch_flags},
    .run = run_create,
};

static cenote_status run_list(cn_session *session) { return cn_output_listing(session, cenote_table_list_branches); }

const cn_command cn_branch_list_command = {
    .name = "branch list",
    .operands = "TABLE",
    .summary = "Lists a table's branches other than main",
    .example = "cenote branch list shop.orders",
    .flags = {cn_output_flags, cn_text_output_flags},
    .run = run_list,
};

static cenote_status run_rename(cn_session *session) {
    const char *const *operands = session->arguments.operands;
    bool dry_run = cn_flag_given(&session->arguments, "dry-run");
    CN_CLI_TRY(cn_session_open_table(session));
    CN_CLI_TRY(cenote_table_rename_branch(session->table, operands[1], operands[2], dry_run ? CENOTE_DRY_RUN : 0,
                                          &session->error));
    if (dry_run)
        cn_guard_report_dry_run(cn_cli_printf(&session->heap, "rename the branch %s to %s", operands[1], operands[2]));
    return CENOTE_OK;
}

const cn_command cn_branch_rename_command = {
    .name = "branch rename",
    .operands = "TABLE NAME NEW",
    .summary = "Renames a branch",
    .example = "cenote branch rename shop.orders backfill backfill-may",
    .flags = {cn_dry_run_flags},
    .run = run_rename,
};

static cenote_status drop_branch(cn_session *session, uint64_t flags) {
    return cenote_table_drop_branch(session->table, session->arguments.operands[1], flags, &session->error);
}

static cenote_status run_drop(cn_session *session) {
    CN_CLI_TRY(cn_session_open_table(session));
    return cn_guard_drop(session, drop_branch,
                         cn_cli_printf(&session->heap, "drop the branch %s and delete the files that only it keeps",
                                       session->arguments.operands[1]));
}

const cn_command cn_branch_drop_command = {
    .name = "branch drop",
    .operands = "TABLE NAME",
    .summary = "Deletes a branch, and the files that only it kept",
    .example = "cenote branch drop shop.orders backfill --yes",
    .flags = {cn_drop_flags, cn_confirm_flags, cn_dry_run_flags},
    .run = run_drop,
};

static const cn_flag forward_flags[] = {
    {"discard", CN_FLAG_SWITCH, NULL, "go ahead even if the target loses commits that the branch lacks"},
    {0},
};

static const char *const method_names[] = {
    [CENOTE_FORWARD_APPEND] = "append", [CENOTE_FORWARD_REPLACE] = "replace", [CENOTE_FORWARD_BY_SERVER] = "server"};

static cenote_status rehearse_forward(cn_session *session) {
    cenote_fast_forward_options options = CENOTE_FAST_FORWARD_OPTIONS_INIT;
    cenote_fast_forward_result result = CENOTE_FAST_FORWARD_RESULT_INIT;
    struct ArrowArrayStream discarded;
    options.dry_run = true;
    CN_CLI_TRY(cenote_table_fast_forward(session->table, session->arguments.operands[1], &options, &result, &discarded,
                                         &session->error));
    bool needs_flag = result.discarded_snapshots > 0 && !cn_flag_given(&session->arguments, "discard");
    cn_guard_report_dry_run(cn_cli_printf(
        &session->heap, "use the %s method, copy %" PRIu64 " snapshots to %s and discard %" PRIu64 " of its commits%s",
        method_names[result.method], result.copied_snapshots, session->info.branch, result.discarded_snapshots,
        needs_flag ? ", which needs --discard" : ""));
    return cn_output_rows(session, &discarded);
}

static cenote_status run_fast_forward(cn_session *session) {
    const char *branch = session->arguments.operands[1];
    CN_CLI_TRY(cn_session_open_table(session));
    if (cn_flag_given(&session->arguments, "dry-run")) return rehearse_forward(session);
    cenote_fast_forward_options options = CENOTE_FAST_FORWARD_OPTIONS_INIT;
    cenote_fast_forward_result result = CENOTE_FAST_FORWARD_RESULT_INIT;
    options.keep_commits = !cn_flag_given(&session->arguments, "discard");
    CN_CLI_TRY(cenote_table_fast_forward(session->table, branch, &options, &result, NULL, &session->error));
    cn_cli_set_landed(0);
    cn_terminal_say("%s and %s now share their files. If Java Paimon expires snapshots of this table, drop %s first.",
                    session->info.branch, branch, branch);
    bool untold = result.method == CENOTE_FORWARD_BY_SERVER;
    const cn_cell cells[] = {
        {.name = "location", .text = session->info.location},
        {.name = "snapshot_id", .number = result.snapshot_id, .is_null = result.snapshot_id == 0},
        {.name = "method", .text = method_names[result.method]},
        {.name = "copied_snapshots", .number = (int64_t)result.copied_snapshots, .is_null = untold},
        {.name = "discarded_snapshots", .number = (int64_t)result.discarded_snapshots, .is_null = untold},
    };
    return cn_output_row(session, cells, CN_CLI_COUNT(cells));
}

const cn_command cn_branch_fast_forward_command = {
    .name = "branch fast-forward",
    .operands = "TABLE NAME",
    .summary = "Gives main, or TABLE's branch, the history of a branch",
    .details = "After a failure or a crash, run it again. --dry-run lists the commits that would be discarded.",
    .example = "cenote branch fast-forward shop.orders backfill",
    .flags = {forward_flags, cn_dry_run_flags, cn_branch_flags, cn_output_flags},
    .run = run_fast_forward,
};
