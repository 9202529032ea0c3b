/* go_back.c: `cenote restore` and `cenote rollback`. */
#include "cli/commands.h"
#include "cli/commit.h"
#include "cli/guard.h"
#include "cli/output.h"
#include "cli/selection.h"

static const cn_flag target_flags[] = {
    {"snapshot", CN_FLAG_NUMBER, "N", "go back to this snapshot"},
    {"tag", CN_FLAG_TEXT, "NAME", "go back to this tag"},
    {0},
};

static cenote_status open_for_target(cn_session *session) {
    const cn_arguments *arguments = &session->arguments;
    CN_CLI_TRY(cn_session_at_most_one(session, (const char *const[]){"snapshot", "tag", NULL}));
    if (!cn_flag_given(arguments, "tag") && cn_flag_number(arguments, "snapshot") == 0)
        return cn_session_misuse(session, "give --snapshot with an id from 1, or --tag");
    return cn_session_open_table(session);
}

static cenote_status run_restore(cn_session *session) {
    const cn_arguments *arguments = &session->arguments;
    cenote_write_options options;
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    CN_CLI_TRY(cn_commit_options(session, &options));
    CN_CLI_TRY(open_for_target(session));
    CN_CLI_TRY(cenote_table_restore(session->table, cn_flag_number(arguments, "snapshot"),
                                    cn_flag_text(arguments, "tag"), &options, &result, &session->error));
    return cn_commit_report(session, &result, NULL);
}

const cn_command cn_restore_command = {
    .name = "restore",
    .operands = "TABLE",
    .summary = "Brings back earlier rows as a new commit, keeping all history",
    .details = "No data is copied, and the schema stays as it is.",
    .example = "cenote restore shop.orders --tag end-of-may",
    .flags = {target_flags, cn_branch_flags, cn_commit_flags, cn_dry_run_flags, cn_output_flags},
    .run = run_restore,
};

static const cn_flag rollback_flags[] = {
    {"if-snapshot", CN_FLAG_NUMBER, "N", "roll back only if N is still the latest snapshot"},
    {0},
};

/* What a rollback would do. `discarded` may be NULL. */
static cenote_status describe_rollback(cn_session *session, cenote_rollback_options options,
                                       struct ArrowArrayStream *discarded, const char **out) {
    cenote_rollback_result result = CENOTE_ROLLBACK_RESULT_INIT;
    options.dry_run = true;
    CN_CLI_TRY(cenote_table_rollback(session->table, &options, &result, discarded, &session->error));
    *out = cn_cli_printf(
        &session->heap, "roll %s back to snapshot %" PRId64 ", deleting %" PRIu64 " snapshots and %" PRIu64 " tags",
        session->arguments.operands[0], result.snapshot_id, result.discarded_snapshots, result.dropped_tags);
    return CENOTE_OK;
}

/* The answer does not cover commits that land while the question is open. */
static cenote_status confirm_rollback(cn_session *session, cenote_rollback_options *options) {
    __attribute__((cleanup(cn_selection_close_scan))) cenote_scan *latest = NULL;
    const char *action;
    if (!options->if_snapshot && cenote_scan_open(session->table, NULL, &latest, NULL) == CENOTE_OK)
        options->if_snapshot = cenote_scan_snapshot_id(latest);
    CN_CLI_TRY(describe_rollback(session, *options, NULL, &action));
    return cn_guard_confirm(session, action);
}

static cenote_status run_rollback(cn_session *session) {
    const cn_arguments *arguments = &session->arguments;
    cenote_rollback_options options = CENOTE_ROLLBACK_OPTIONS_INIT;
    options.snapshot_id = cn_flag_number(arguments, "snapshot");
    options.tag = cn_flag_text(arguments, "tag");
    options.if_snapshot = cn_flag_number(arguments, "if-snapshot");
    if (cn_flag_given(arguments, "if-snapshot") && options.if_snapshot == 0) options.if_snapshot = CENOTE_NO_SNAPSHOT;
    CN_CLI_TRY(open_for_target(session));
    if (cn_flag_given(arguments, "dry-run")) {
        struct ArrowArrayStream discarded;
        const char *action;
        CN_CLI_TRY(describe_rollback(session, options, &discarded, &action));
        cn_guard_report_dry_run(action);
        return cn_output_rows(session, &discarded);
    }
    if (!cn_flag_given(arguments, "yes")) CN_CLI_TRY(confirm_rollback(session, &options));
    cenote_rollback_result result = CENOTE_ROLLBACK_RESULT_INIT;
    CN_CLI_TRY(cenote_table_rollback(session->table, &options, &result, NULL, &session->error));
    cn_cli_set_landed(0);
    bool untold = result.snapshot_id == 0;
    const cn_cell cells[] = {
        {.name = "location", .text = session->info.location},
        {.name = "snapshot_id", .number = result.snapshot_id, .is_null = untold},
        {.name = "discarded_snapshots", .number = (int64_t)result.discarded_snapshots, .is_null = untold},
        {.name = "dropped_tags", .number = (int64_t)result.dropped_tags, .is_null = untold},
    };
    return cn_output_row(session, cells, CN_CLI_COUNT(cells));
}

const cn_command cn_rollback_command = {
    .name = "rollback",
    .operands = "TABLE",
    .summary = "Goes back to a snapshot by deleting all later history",
    .details = "This cannot be undone; restore can. --dry-run lists the commits that would go.",
    .example = "cenote rollback shop.orders --snapshot 12 --yes",
    .flags = {target_flags, rollback_flags, cn_branch_flags, cn_confirm_flags, cn_dry_run_flags, cn_output_flags},
    .run = run_rollback,
};
