/* log.c: `cenote log`. */
#include "cli/commands.h"
#include "cli/output.h"

static cenote_status run_log(cn_session *session) {
    static const char *const columns[] = {"snapshot_id",        "commit_time",        "commit_kind",
                                          "delta_record_count", "total_record_count", "schema_id",
                                          "commit_user",        "commit_identifier",  NULL};
    CN_CLI_TRY(cn_session_open_table(session));
    cenote_table *snapshots;
    CN_CLI_TRY(cenote_table_open_system(session->table, "snapshots", &snapshots, &session->error));
    CN_CLI_TRY(cn_session_use_table(session, snapshots));
    cenote_scan_options options = CENOTE_SCAN_OPTIONS_INIT;
    options.columns = columns;
    options.monitor = session->monitor;
    struct ArrowArrayStream rows;
    CN_CLI_TRY(cenote_table_read(session->table, &options, &rows, &session->error));
    return cn_output_rows(session, &rows);
}

const cn_command cn_log_command = {
    .name = "log",
    .operands = "TABLE",
    .summary = "Shows a table's history, oldest commit first",
    .details = "For more columns, or to filter, read the system table: cenote read 'TABLE$snapshots'.",
    .example = "cenote log shop.orders",
    .flags = {cn_branch_flags, cn_output_flags},
    .run = run_log,
};
