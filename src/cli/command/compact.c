/* compact.c: `cenote compact` and `cenote rescale`. */
#include "cli/commands.h"
#include "cli/commit.h"
#include "cli/guard.h"
#include "cli/output.h"

static const cn_flag full_flags[] = {
    {"full", CN_FLAG_SWITCH, NULL, "merge each bucket into one sorted run, or few files, with no deleted rows"},
    {0},
};

static const cn_flag bucket_flags[] = {
    {"buckets", CN_FLAG_NUMBER, "N", "the new number of buckets"},
    {0},
};

static const cn_flag scope_flags[] = {
    {"partition", CN_FLAG_PAIR, "KEY=VALUE", "only the partitions with this value; repeats"},
    {"set", CN_FLAG_PAIR, "KEY=VALUE", "a table option for this run only; repeats"},
    {0},
};

static cenote_compact_options read_flags(const cn_session *session) {
    cenote_compact_options options = CENOTE_COMPACT_OPTIONS_INIT;
    options.full = cn_flag_given(&session->arguments, "full");
    options.partition = cn_flag_pairs(&session->arguments, "partition");
    options.dry_run = cn_flag_given(&session->arguments, "dry-run");
    options.monitor = session->monitor;
    return options;
}

static cenote_status report(cn_session *session, const cenote_commit_result *result) {
    if (result->outcome != CENOTE_WOULD_COMMIT) return cn_commit_report(session, result, NULL);
    cn_guard_report_dry_run(cn_cli_printf(&session->heap, "replace %" PRIu64 " files that hold %" PRIu64 " rows",
                                          result->removed_files, result->removed_rows));
    return CENOTE_OK;
}

static cenote_status run_compact(cn_session *session) {
    cenote_compact_options options = read_flags(session);
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    CN_CLI_TRY(cn_session_open_table(session));
    CN_CLI_TRY(cenote_table_compact(session->table, &options, &result, &session->error));
    return report(session, &result);
}

static cenote_status run_rescale(cn_session *session) {
    cenote_compact_options options = read_flags(session);
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    int64_t count = cn_flag_number(&session->arguments, "buckets");
    if (count < 1 || count > INT32_MAX) return cn_session_misuse(session, "rescale needs --buckets N, at least 1");
    CN_CLI_TRY(cn_session_open_table(session));
    CN_CLI_TRY(cenote_table_rescale(session->table, (int32_t)count, &options, &result, &session->error));
    return report(session, &result);
}

const cn_command cn_compact_command = {
    .name = "compact",
    .operands = "TABLE",
    .summary = "Merges a table's files, so that reads stay fast",
    .details = "Without --full it takes only the buckets that have too many sorted runs or small files.\n"
               "The rows stay the same, and others may write meanwhile. The old files go when their snapshots expire.",
    .example = "cenote compact shop.orders --full --partition region=eu",
    .flags = {full_flags, scope_flags, cn_branch_flags, cn_dry_run_flags, cn_output_flags},
    .run = run_compact,
};

const cn_command cn_rescale_command = {
    .name = "rescale",
    .operands = "TABLE",
    .summary = "Changes the number of buckets, and moves the rows",
    .details = "It sets the option bucket, and then rewrites the partitions that have another count, as one commit.\n"
               "Until a partition is rewritten it can be read but not written. If the command fails, run it again.",
    .example = "cenote rescale shop.orders --buckets 16",
    .flags = {bucket_flags, scope_flags, cn_branch_flags, cn_dry_run_flags, cn_output_flags},
    .run = run_rescale,
};
