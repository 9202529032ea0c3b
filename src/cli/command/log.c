/* log.c: `cenote log`. */
#include "cli/commands.h"
#include "cli/output.h"

static cenote_status run_log(cn_session *session) { return cn_output_listing(session, cenote_table_log); }

const cn_command cn_log_command = {
    .name = "log",
    .operands = "TABLE",
    .summary = "Shows a table's history, oldest commit first, with its tags and forks",
    .details = "In the graph, '*--o--o dev' is where the branch dev forks, with two commits of its own.\n"
               "For more columns, or to filter, read the system table: cenote read 'TABLE$snapshots'.",
    .example = "cenote log shop.orders",
    .flags = {cn_branch_flags, cn_output_flags, cn_text_output_flags},
    .run = run_log,
};
