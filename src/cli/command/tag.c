/* tag.c: `cenote tag create`, `tag list` and `tag drop`. */
#include "cli/commands.h"
#include "cli/guard.h"
#include "cli/output.h"

static const cn_flag create_flags[] = {
    {"snapshot", CN_FLAG_NUMBER, "N", "tag this snapshot rather than the latest"},
    {"retain", CN_FLAG_TEXT, "AGE", "let the tag expire after a time such as 12h or 30d"},
    {"if-missing", CN_FLAG_SWITCH, NULL, "accept a tag of this name that is already there"},
    {0},
};

static cenote_status run_create(cn_session *session) {
    const cn_arguments *arguments = &session->arguments;
    cenote_tag_options options = CENOTE_TAG_OPTIONS_INIT;
    options.snapshot_id = cn_flag_number(arguments, "snapshot");
    if (cn_flag_given(arguments, "snapshot") && options.snapshot_id == 0)
        return cn_session_misuse(session, "--snapshot cannot be 0: snapshots are numbered from 1");
    CN_CLI_TRY(cn_session_open_table(session));
    const cenote_option retention[] = {{"tag.default-time-retained", cn_flag_text(arguments, "retain")}, {0}};
    if (retention->value) CN_CLI_TRY(cn_session_adjust_table(session, retention));
    return cenote_table_create_tag(session->table, arguments->operands[1], &options,
                                   cn_flag_given(arguments, "if-missing") ? CENOTE_IF_MISSING : 0, &session->error);
}

const cn_command cn_tag_create_command = {
    .name = "tag create",
    .operands = "TABLE NAME",
    .summary = "Names a snapshot, and keeps it readable after it expires",
    .example = "cenote tag create shop.orders end-of-may --retain 90d",
    .flags = {create_flags, cn_branch_flags},
    .run = run_create,
};

static cenote_status run_list(cn_session *session) { return cn_output_listing(session, cenote_table_list_tags); }

const cn_command cn_tag_list_command = {
    .name = "tag list",
    .operands = "TABLE",
    .summary = "Lists a table's tags",
    .example = "cenote tag list shop.orders",
    .flags = {cn_branch_flags, cn_output_flags, cn_text_output_flags},
    .run = run_list,
};

static cenote_status run_drop(cn_session *session) {
    const cn_arguments *arguments = &session->arguments;
    bool dry_run = cn_flag_given(arguments, "dry-run");
    CN_CLI_TRY(cn_session_open_table(session));
    cenote_status status =
        cenote_table_drop_tag(session->table, arguments->operands[1], dry_run ? CENOTE_DRY_RUN : 0, &session->error);
    if (status == CENOTE_OK && dry_run)
        cn_guard_report_dry_run(cn_cli_printf(&session->heap, "drop the tag %s", arguments->operands[1]));
    return status == CENOTE_NOT_FOUND && cn_flag_given(arguments, "if-exists") ? CENOTE_OK : status;
}

const cn_command cn_tag_drop_command = {
    .name = "tag drop",
    .operands = "TABLE NAME",
    .summary = "Deletes a tag, and the files that only it kept",
    .example = "cenote tag drop shop.orders end-of-may",
    .flags = {cn_branch_flags, cn_drop_flags, cn_dry_run_flags},
    .run = run_drop,
};
