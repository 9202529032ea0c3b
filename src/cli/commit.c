/* commit.c: commit flags in, one row out. */
#include "cli/commit.h"

#include "cli/guard.h"
#include "cli/output.h"
#include "cli/terminal.h"

const cn_flag cn_commit_flags[] = {
    {"commit-user", CN_FLAG_TEXT, "NAME",
     "with --commit-id, makes a rerun commit nothing until the first run's snapshot expires"},
    {"commit-id", CN_FLAG_NUMBER, "N", "this commit's number; each of a user's commits needs a higher one"},
    {"if-snapshot", CN_FLAG_NUMBER, "N", "commit only if N is still the latest snapshot (0: there is none)"},
    {0},
};

cenote_status cn_commit_options(cn_session *session, cenote_write_options *out) {
    const cn_arguments *arguments = &session->arguments;
    CN_CLI_TRY(cn_session_needs(session, "commit-user", "commit-id"));
    CN_CLI_TRY(cn_session_needs(session, "commit-id", "commit-user"));
    *out = (cenote_write_options)CENOTE_WRITE_OPTIONS_INIT;
    out->commit_user = cn_flag_text(arguments, "commit-user");
    out->commit_id = cn_flag_number(arguments, "commit-id");
    out->if_snapshot = cn_flag_number(arguments, "if-snapshot");
    if (cn_flag_given(arguments, "if-snapshot") && out->if_snapshot == 0) out->if_snapshot = CENOTE_NO_SNAPSHOT;
    out->dry_run = cn_flag_given(arguments, "dry-run");
    out->monitor = session->monitor;
    return CENOTE_OK;
}

static const char *describe_dry_run(cn_session *session, const cenote_commit_result *result, const char *verb) {
    if (verb) return cn_cli_printf(&session->heap, "%s %" PRIu64 " rows", verb, result->rows);
    return cn_cli_printf(&session->heap, "add %" PRIu64 " rows, and remove %" PRIu64 " rows in %" PRIu64 " files",
                         result->rows, result->removed_rows, result->removed_files);
}

cenote_status cn_commit_report(cn_session *session, const cenote_commit_result *result, const char *verb) {
    switch (result->outcome) {
    case CENOTE_NOTHING_TO_COMMIT: cn_terminal_say("Nothing to commit."); break;
    case CENOTE_ALREADY_COMMITTED:
        cn_cli_set_landed(result->snapshot_id);
        cn_terminal_say("Already committed, as of snapshot %" PRId64 "; nothing was written.", result->snapshot_id);
        break;
    case CENOTE_WOULD_COMMIT: cn_guard_report_dry_run(describe_dry_run(session, result, verb)); break;
    default: cn_cli_set_landed(result->snapshot_id); break;
    }
    bool no_snapshot = result->snapshot_id == 0 || result->outcome == CENOTE_WOULD_COMMIT;
    const cn_cell cells[] = {
        {.name = "location", .text = session->info.location},
        {.name = "snapshot_id", .number = result->snapshot_id, .is_null = no_snapshot},
        {.name = "rows", .number = (int64_t)result->rows},
        {.name = "files", .number = (int64_t)result->files},
    };
    return cn_output_row(session, cells, CN_CLI_COUNT(cells));
}
