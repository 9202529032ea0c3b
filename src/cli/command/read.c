/* read.c: `cenote read`. */
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/selection.h"

static const cn_flag read_flags[] = {
    {"count", CN_FLAG_SWITCH, NULL, "print only the number of rows"},
    {"no-pruning", CN_FLAG_SWITCH, NULL, "test every row, trusting no statistics or indexes"},
    {0},
};

static cenote_status run_read(cn_session *session) {
    CN_CLI_TRY(cn_session_at_most_one(session, (const char *const[]){"count", "output", NULL}));
    __attribute__((cleanup(cn_selection_close_scan))) cenote_scan *scan = NULL;
    CN_CLI_TRY(cn_selection_open_scan(session, &scan));
    if (cn_flag_given(&session->arguments, "count")) {
        uint64_t count;
        CN_CLI_TRY(cenote_scan_count(scan, &count, &session->error));
        return cn_output_number(session, count);
    }
    struct ArrowArrayStream rows;
    CN_CLI_TRY(cenote_scan_read(scan, &rows, &session->error));
    return cn_output_rows(session, &rows);
}

const cn_command cn_read_command = {
    .name = "read",
    .operands = "TABLE",
    .summary = "Prints a table's rows, or exports them",
    .details = "EXPR is SQL: comparisons, IN, BETWEEN, LIKE, IS NULL, AND, OR, NOT, 'text' and X'7f'.",
    .example = "cenote read shop.orders --columns id,total --where 'total > 100' --limit 10",
    .flags = {cn_selection_flags, read_flags, cn_time_travel_flags, cn_branch_flags, cn_override_flags, cn_output_flags,
              cn_text_output_flags},
    .run = run_read,
};
