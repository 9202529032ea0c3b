/* changes.c: `cenote changes`.
 * I1. A consumer moves only past rows that are out of this process: after each snapshot while following, which takes
 *     a format that holds nothing back, and otherwise after the whole output. */
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/quantities.h"

static const cn_flag changes_flags[] = {
    {"after", CN_FLAG_TEXT, "N", "start after this snapshot, tag or 'latest'; default: from the beginning"},
    {"to", CN_FLAG_TEXT, "N", "end with this snapshot or tag; default: the latest"},
    {"mode", CN_FLAG_TEXT, "delta|changelog|diff", "records as written; the changelog; or the net difference"},
    {"follow", CN_FLAG_SWITCH, NULL, "keep printing as commits arrive"},
    {"consumer", CN_FLAG_TEXT, "ID", "save the position under this name, and resume there"},
    {"columns", CN_FLAG_NAMES, "A,B", "only these columns, in this order; the row kind is " CENOTE_ROW_KIND_COLUMN},
    {"where", CN_FLAG_TEXT, "EXPR", "only changes that meet this SQL condition"},
    {0},
};

static void read_end(const char *text, int64_t *id, const char **tag) {
    if (text && !cn_cli_parse_number(text, id)) *tag = text;
}

static cenote_status read_flags(cn_session *session, cenote_changes_options *options) {
    static const char *const modes[] = {[CENOTE_CHANGES_DELTA] = "delta", "changelog", "diff"};
    const cn_arguments *arguments = &session->arguments;
    const char *mode = cn_flag_text(arguments, "mode"), *after = cn_flag_text(arguments, "after");
    for (size_t i = CENOTE_CHANGES_DELTA; mode && i < CN_CLI_COUNT(modes); i++)
        if (strcmp(mode, modes[i]) == 0) options->mode = i;
    if (after && strcmp(after, "latest") == 0)
        options->after_snapshot = CENOTE_LATEST_SNAPSHOT;
    else
        read_end(after, &options->after_snapshot, &options->after_tag);
    read_end(cn_flag_text(arguments, "to"), &options->to_snapshot, &options->to_tag);
    if (cn_flag_given(arguments, "to") && !options->to_snapshot && !options->to_tag)
        return cn_session_misuse(session, "--to cannot be 0: snapshots are numbered from 1");
    options->columns = cn_flag_names(arguments, "columns");
    options->where = cn_flag_text(arguments, "where");
    options->follow = cn_flag_given(arguments, "follow");
    options->consumer = cn_flag_text(arguments, "consumer");
    options->advance_consumer = options->follow && options->consumer;
    options->monitor = session->monitor;
    return options->follow ? cn_output_check_live(session, "--follow") : CENOTE_OK;
}

static cenote_status run_changes(cn_session *session) {
    cenote_changes_options options = CENOTE_CHANGES_OPTIONS_INIT;
    struct ArrowArrayStream rows;
    int64_t last_id;
    bool complete;
    CN_CLI_TRY(read_flags(session, &options));
    CN_CLI_TRY(cn_session_open_table(session));
    CN_CLI_TRY(cenote_table_changes(session->table, &options, &rows, &last_id, &session->error));
    CN_CLI_TRY(cn_output_changes(session, &rows, options.follow, &complete));
    if (!options.consumer || options.follow || !complete) return CENOTE_OK;
    return cenote_table_set_consumer(session->table, options.consumer, last_id + 1, &session->error);
}

const cn_command cn_changes_command = {
    .name = "changes",
    .operands = "TABLE",
    .summary = "Prints what commits changed, with row kinds",
    .details =
        "By default it prints the changelog if the table has a changelog-producer, else the records as written;\n"
        "between tags, the net difference. It warns of each overwrite that it skips.\n"
        "After a kill, a consumer may repeat the last commit's rows, but misses none.",
    .example = "cenote changes shop.orders --follow --consumer mailer --format jsonl",
    .flags = {changes_flags, cn_branch_flags, cn_override_flags, cn_output_flags, cn_text_output_flags},
    .run = run_changes,
};
