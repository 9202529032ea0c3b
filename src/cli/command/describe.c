/* describe.c: `cenote describe`. */
#include "cli/commands.h"
#include "cli/output.h"

static cenote_status run_describe(cn_session *session) {
    CN_CLI_TRY(cn_session_open_table(session));
    struct ArrowArrayStream rows;
    CN_CLI_TRY(cenote_table_describe(session->table, &rows, &session->error));
    return cn_output_rows(session, &rows);
}

const cn_command cn_describe_command = {
    .name = "describe",
    .operands = "TABLE",
    .summary = "Shows a table's columns, keys, options, size and levels",
    .example = "cenote describe shop.orders",
    .flags = {cn_branch_flags, cn_output_flags, cn_text_output_flags},
    .run = run_describe,
};
