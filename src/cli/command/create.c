/* create.c: `cenote create`. */
#include "cli/commands.h"
#include "cli/definition.h"
#include "cli/guard.h"

static const cn_flag create_flags[] = {
    {"if-missing", CN_FLAG_SWITCH, NULL, "accept a table that is already there, if it agrees with these flags"},
    {0},
};

static cenote_status run_create(cn_session *session) {
    const cn_arguments *arguments = &session->arguments;
    if (!cn_flag_given(arguments, "schema"))
        return cn_session_misuse(session, "create needs --schema; to take the columns from a file, use write --create");
    bool dry_run = cn_flag_given(arguments, "dry-run");
    uint64_t flags =
        (cn_flag_given(arguments, "if-missing") ? CENOTE_IF_MISSING : 0) | (dry_run ? CENOTE_ON_COMMIT : 0);
    CN_CLI_TRY(cn_definition_create(session, NULL, flags));
    if (dry_run)
        cn_guard_report_dry_run(cn_cli_printf(&session->heap, "%s the table at %s",
                                              session->info.is_new ? "create" : "keep", session->info.location));
    return CENOTE_OK;
}

const cn_command cn_create_command = {
    .name = "create",
    .operands = "TABLE",
    .summary = "Creates a table, and its database if that is missing",
    .details = "Types are spelled as in Paimon SQL. Options have Paimon's names and defaults.",
    .example = "cenote create shop.orders --schema 'id BIGINT, day DATE, total DECIMAL(9, 2)' --primary-key id",
    .flags = {cn_definition_flags, create_flags, cn_dry_run_flags},
    .run = run_create,
};
