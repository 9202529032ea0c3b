/* ls.c: `cenote ls`. */
#include "cli/commands.h"
#include "cli/output.h"

static cenote_status run_ls(cn_session *session) {
    CN_CLI_TRY(cn_session_open_catalog(session));
    struct ArrowArrayStream rows;
    CN_CLI_TRY(cenote_catalog_list_tables(session->catalog, session->arguments.operands[0], &rows, &session->error));
    return cn_output_rows(session, &rows);
}

const cn_command cn_ls_command = {
    .name = "ls",
    .operands = "[DB]",
    .summary = "Lists the tables of a database, or of all databases",
    .example = "cenote ls shop",
    .flags = {cn_output_flags, cn_text_output_flags},
    .run = run_ls,
};
