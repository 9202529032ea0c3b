/* explain.c: `cenote explain`. */
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/selection.h"

static cenote_status run_explain(cn_session *session) {
    __attribute__((cleanup(cn_selection_close_scan))) cenote_scan *scan = NULL;
    CN_CLI_TRY(cn_selection_open_scan(session, &scan));
    struct ArrowArrayStream rows;
    CN_CLI_TRY(cenote_scan_explain(scan, &rows, &session->error));
    return cn_output_rows(session, &rows);
}

const cn_command cn_explain_command = {
    .name = "explain",
    .operands = "TABLE",
    .summary = "Shows what a read would touch and skip",
    .details = "It opens no data file. A read may skip more inside the files, by their own statistics and indexes.",
    .example = "cenote explain shop.orders --where 'id = 7'",
    .flags = {cn_selection_flags, cn_time_travel_flags, cn_branch_flags, cn_override_flags, cn_output_flags,
              cn_text_output_flags},
    .run = run_explain,
};
