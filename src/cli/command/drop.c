/* drop.c: `cenote drop`. */
#include "cli/commands.h"
#include "cli/guard.h"

static cenote_status drop_table(cn_session *session, uint64_t flags) {
    const char *name = session->arguments.operands[0];
    if (cn_is_table_path(name))
        return cenote_table_drop(session->context, name, &session->access, flags, &session->error);
    CN_CLI_TRY(cn_session_open_catalog(session));
    return cenote_catalog_drop_table(session->catalog, NULL, name, flags, &session->error);
}

static cenote_status run_drop(cn_session *session) {
    const char *name = session->arguments.operands[0];
    return cn_guard_drop(session, drop_table,
                         cn_cli_printf(&session->heap, "drop the table %s and delete all its files", name));
}

const cn_command cn_drop_command = {
    .name = "drop",
    .operands = "TABLE",
    .summary = "Deletes a table with all its history and files",
    .example = "cenote drop shop.orders --yes",
    .flags = {cn_drop_flags, cn_confirm_flags, cn_dry_run_flags},
    .run = run_drop,
};
