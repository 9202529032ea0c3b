/* selection.c: turns the selection flags into a scan. */
#include "cli/selection.h"

const cn_flag cn_selection_flags[] = {
    {"columns", CN_FLAG_NAMES, "A,B", "only these columns, in this order"},
    {"where", CN_FLAG_TEXT, "EXPR", "only rows that meet this SQL condition"},
    {"limit", CN_FLAG_NUMBER, "N", "at most this many rows"},
    {0},
};

const cn_flag cn_time_travel_flags[] = {
    {"snapshot", CN_FLAG_NUMBER, "N", "the table as of this snapshot"},
    {"tag", CN_FLAG_TEXT, "NAME", "the table as of this tag"},
    {"as-of", CN_FLAG_TEXT, "TIME", "the table as of '2024-05-01 12:00' (UTC unless it has an offset)"},
    {0},
};

cenote_status cn_selection_open_scan(cn_session *session, cenote_scan **out) {
    const cn_arguments *arguments = &session->arguments;
    CN_CLI_TRY(cn_session_at_most_one(session, (const char *const[]){"snapshot", "tag", "as-of", NULL}));
    cenote_scan_options options = CENOTE_SCAN_OPTIONS_INIT;
    options.columns = cn_flag_names(arguments, "columns");
    options.where = cn_flag_text(arguments, "where");
    options.has_limit = cn_flag_given(arguments, "limit");
    options.limit = (uint64_t)cn_flag_number(arguments, "limit");
    options.snapshot_id = cn_flag_number(arguments, "snapshot");
    options.tag = cn_flag_text(arguments, "tag");
    options.as_of = cn_flag_text(arguments, "as-of");
    options.disable_pruning = cn_flag_given(arguments, "no-pruning");
    options.monitor = session->monitor;
    if (cn_flag_given(arguments, "snapshot") && options.snapshot_id == 0)
        return cn_session_misuse(session, "--snapshot cannot be 0: snapshots are numbered from 1");
    CN_CLI_TRY(cn_session_open_table(session));
    return cenote_scan_open(session->table, &options, out, &session->error);
}
