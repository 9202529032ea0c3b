/* rename.c: `cenote rename`. */
#include "cli/commands.h"
#include "cli/guard.h"

static cenote_status run_rename(cn_session *session) {
    const char *name = session->arguments.operands[0], *new_name = session->arguments.operands[1];
    if (cn_is_table_path(name) || cn_is_table_path(new_name))
        return cn_session_misuse(session, "rename takes names in a catalog, not paths");
    bool dry_run = cn_flag_given(&session->arguments, "dry-run");
    CN_CLI_TRY(cn_session_open_catalog(session));
    CN_CLI_TRY(cenote_catalog_rename_table(session->catalog, NULL, name, NULL, new_name, dry_run ? CENOTE_DRY_RUN : 0,
                                           &session->error));
    if (dry_run) cn_guard_report_dry_run(cn_cli_printf(&session->heap, "rename the table %s to %s", name, new_name));
    return CENOTE_OK;
}

const cn_command cn_rename_command = {
    .name = "rename",
    .operands = "TABLE NEW",
    .summary = "Renames a table, or moves it to another database",
    .details = "If NEW names no database, the table stays in its own. Stop the table's writers first.",
    .example = "cenote rename shop.orders sales",
    .flags = {cn_dry_run_flags},
    .run = run_rename,
};
