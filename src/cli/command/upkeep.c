/* upkeep.c: `cenote expire` and `cenote vacuum`. */
#include "cli/commands.h"
#include "cli/guard.h"
#include "cli/output.h"
#include "cli/terminal.h"

#define DAY_MS ((int64_t)24 * 60 * 60 * 1000)

static const cn_flag expire_flags[] = {
    {"keep", CN_FLAG_NUMBER, "N", "keep the newest N snapshots; without --older-than, expire all the others"},
    {"older-than", CN_FLAG_AGE, "AGE", "expire only what stopped being the latest this long ago, such as 12h or 7d"},
    {"only", CN_FLAG_TEXT, "tags|partitions|consumers|snapshots|changelogs", "expire nothing but this"},
    {0},
};

static const cn_flag vacuum_flags[] = {
    {"older-than", CN_FLAG_AGE, "AGE", "spare files younger than this; default: 1d"},
    {"allow-recent", CN_FLAG_SWITCH, NULL, "allow an age under a day, which is unsafe while anything writes"},
    {0},
};

static int64_t older_than_ms(const cn_arguments *arguments) {
    int64_t age_ms = cn_flag_number(arguments, "older-than");
    return age_ms == 0 && cn_flag_given(arguments, "older-than") ? CENOTE_ANY_AGE : age_ms;
}

static uint64_t only(const cn_arguments *arguments) {
    static const struct {
        const char *name;
        uint64_t kind;
    } kinds[] = {{"tags", CENOTE_EXPIRE_TAGS},
                 {"partitions", CENOTE_EXPIRE_PARTITIONS},
                 {"consumers", CENOTE_EXPIRE_CONSUMERS},
                 {"snapshots", CENOTE_EXPIRE_SNAPSHOTS},
                 {"changelogs", CENOTE_EXPIRE_CHANGELOGS}};
    const char *name = cn_flag_text(arguments, "only");
    for (size_t i = 0; name && i < CN_CLI_COUNT(kinds); i++)
        if (strcmp(name, kinds[i].name) == 0) return kinds[i].kind;
    return 0;
}

static cenote_status report(cn_session *session, const cenote_upkeep_result *result, struct ArrowArrayStream *rows) {
    const struct {
        const char *noun;
        uint64_t count;
    } parts[] = {{"snapshot", result->snapshots},
                 {"tag", result->tags},
                 {"partition", result->partitions},
                 {"consumer", result->consumers},
                 {"changelog", result->changelogs}};
    const char *text = "";
    for (size_t i = 0; i < CN_CLI_COUNT(parts); i++)
        if (parts[i].count > 0)
            text = cn_cli_printf(&session->heap, "%s%" PRIu64 " %s%s, ", text, parts[i].count, parts[i].noun,
                                 parts[i].count == 1 ? "" : "s");
    text = cn_cli_printf(&session->heap, "%s%" PRIu64 " file%s (%" PRIu64 " bytes)", text, result->files,
                         result->files == 1 ? "" : "s", result->size_bytes);
    CN_CLI_TRY(cn_output_rows(session, rows));
    if (cn_flag_given(&session->arguments, "dry-run"))
        cn_guard_report_dry_run(cn_cli_printf(&session->heap, "remove %s", text));
    else
        cn_terminal_say("Removed %s.", text);
    return CENOTE_OK;
}

static cenote_status run_expire(cn_session *session) {
    const cn_arguments *arguments = &session->arguments;
    cenote_expire_options options = CENOTE_EXPIRE_OPTIONS_INIT;
    options.keep = (uint64_t)cn_flag_number(arguments, "keep");
    options.older_than_ms = older_than_ms(arguments);
    options.only = only(arguments);
    options.dry_run = cn_flag_given(arguments, "dry-run");
    options.monitor = session->monitor;
    if (options.keep == 0 && cn_flag_given(arguments, "keep"))
        return cn_session_misuse(session, "--keep must be at least 1: the latest snapshot never expires");
    CN_CLI_TRY(cn_session_open_table(session));
    cenote_upkeep_result result = CENOTE_UPKEEP_RESULT_INIT;
    struct ArrowArrayStream rows;
    CN_CLI_TRY(cenote_table_expire(session->table, &options, &result, &rows, &session->error));
    return report(session, &result, &rows);
}

const cn_command cn_expire_command = {
    .name = "expire",
    .operands = "TABLE",
    .summary = "Removes old snapshots, tags and partitions, and the files that only they needed",
    .details = "Without --keep and --older-than, the table's options choose.\nWhat a tag, a consumer or any branch "
               "still needs always stays.",
    .example = "cenote expire shop.orders --keep 10 --older-than 7d",
    .flags = {expire_flags, cn_dry_run_flags, cn_branch_flags, cn_override_flags, cn_output_flags,
              cn_text_output_flags},
    .run = run_expire,
};

static cenote_status run_vacuum(cn_session *session) {
    const cn_arguments *arguments = &session->arguments;
    cenote_vacuum_options options = CENOTE_VACUUM_OPTIONS_INIT;
    options.older_than_ms = older_than_ms(arguments);
    options.allow_recent = cn_flag_given(arguments, "allow-recent");
    options.dry_run = cn_flag_given(arguments, "dry-run");
    options.monitor = session->monitor;
    if (options.older_than_ms != 0 && options.older_than_ms < DAY_MS && !options.allow_recent)
        return cn_session_misuse(session, "files younger than a day may belong to a write in progress; if nothing "
                                          "writes to the table, add --allow-recent");
    CN_CLI_TRY(cn_session_open_table(session));
    cenote_upkeep_result result = CENOTE_UPKEEP_RESULT_INIT;
    struct ArrowArrayStream rows;
    CN_CLI_TRY(cenote_table_vacuum(session->table, &options, &result, &rows, &session->error));
    return report(session, &result, &rows);
}

const cn_command cn_vacuum_command = {
    .name = "vacuum",
    .operands = "TABLE",
    .summary = "Deletes old files that no snapshot, tag or changelog of any branch reads",
    .details = "These are what failed writes and interrupted clean-ups leave. History itself is removed by expire.",
    .example = "cenote vacuum shop.orders --dry-run",
    .flags = {vacuum_flags, cn_dry_run_flags, cn_branch_flags, cn_output_flags, cn_text_output_flags},
    .run = run_vacuum,
};
