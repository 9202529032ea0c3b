/* change_rows.c: `cenote delete` and `cenote update`. */
#include "cli/commands.h"
#include "cli/commit.h"
#include "cli/guard.h"
#include "cli/output.h"

static const cn_flag where_flags[] = {
    {"where", CN_FLAG_TEXT, "EXPR", "the rows that meet this SQL condition; 'true' for all"},
    {0},
};

static const cn_flag assign_flags[] = {
    {"assign", CN_FLAG_PAIR, "'COLUMN = VALUE'", "a new value, as a SQL literal or NULL; repeats"},
    {0},
};

/* NULL assignments delete. */
static cenote_status change_rows(cn_session *session, const char *assignments) {
    const char *where = cn_flag_text(&session->arguments, "where"), *verb = assignments ? "update" : "delete";
    if (!where) return cn_session_misuse(session, "%s needs --where; for every row, say --where true", verb);
    cenote_write_options options;
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    CN_CLI_TRY(cn_commit_options(session, &options));
    CN_CLI_TRY(cn_session_open_table(session));
    CN_CLI_TRY(assignments ? cenote_table_update(session->table, assignments, where, &options, &result, &session->error)
                           : cenote_table_delete(session->table, where, &options, &result, &session->error));
    return cn_commit_report(session, &result, verb);
}

static cenote_status run_delete(cn_session *session) { return change_rows(session, NULL); }

static cenote_status run_update(cn_session *session) {
    const cenote_option *pairs = cn_flag_pairs(&session->arguments, "assign");
    if (!pairs) return cn_session_misuse(session, "update needs --assign 'COLUMN = VALUE'");
    const char *assignments = "";
    for (const cenote_option *pair = pairs; pair->key; pair++)
        assignments =
            cn_cli_printf(&session->heap, "%s%s%s =%s", assignments, pair == pairs ? "" : ", ", pair->key, pair->value);
    return change_rows(session, assignments);
}

const cn_command cn_delete_command = {
    .name = "delete",
    .operands = "TABLE",
    .summary = "Deletes the rows that meet a condition, as one commit",
    .details = "A condition on partition columns alone drops whole partitions, and reads no data.\n"
               "Earlier snapshots keep the rows until they expire.",
    .example = "cenote delete shop.orders --where \"status = 'cancelled'\"",
    .flags = {where_flags, cn_branch_flags, cn_override_flags, cn_commit_flags, cn_dry_run_flags, cn_output_flags},
    .run = run_delete,
};

const cn_command cn_update_command = {
    .name = "update",
    .operands = "TABLE",
    .summary = "Gives new values to the rows that meet a condition, as one commit",
    .details = "Columns of the primary key cannot be assigned.",
    .example = "cenote update shop.orders --assign \"status = 'late'\" --where 'id < 100'",
    .flags = {assign_flags, where_flags, cn_branch_flags, cn_override_flags, cn_commit_flags, cn_dry_run_flags,
              cn_output_flags},
    .run = run_update,
};
