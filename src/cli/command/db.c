/* db.c: `cenote db create`, `db list` and `db drop`. */
#include "cli/commands.h"
#include "cli/guard.h"
#include "cli/output.h"

static const cn_flag create_flags[] = {
    {"if-missing", CN_FLAG_SWITCH, NULL, "accept a database that is already there"},
    {"set", CN_FLAG_PAIR, "KEY=VALUE", "a property, if the catalog keeps any; repeats"},
    {0},
};

static cenote_status run_create(cn_session *session) {
    const cn_arguments *arguments = &session->arguments;
    CN_CLI_TRY(cn_session_open_catalog(session));
    return cenote_catalog_create_database(session->catalog, arguments->operands[0], cn_flag_pairs(arguments, "set"),
                                          cn_flag_given(arguments, "if-missing") ? CENOTE_IF_MISSING : 0,
                                          &session->error);
}

const cn_command cn_db_create_command = {
    .name = "db create",
    .operands = "NAME",
    .summary = "Creates a database",
    .example = "cenote db create archive",
    .flags = {create_flags},
    .run = run_create,
};

static cenote_status run_list(cn_session *session) {
    CN_CLI_TRY(cn_session_open_catalog(session));
    struct ArrowArrayStream rows;
    CN_CLI_TRY(cenote_catalog_list_databases(session->catalog, &rows, &session->error));
    return cn_output_rows(session, &rows);
}

const cn_command cn_db_list_command = {
    .name = "db list",
    .operands = "",
    .summary = "Lists the databases",
    .example = "cenote db list",
    .flags = {cn_output_flags, cn_text_output_flags},
    .run = run_list,
};

static const cn_flag cascade_flags[] = {
    {"cascade", CN_FLAG_SWITCH, NULL, "drop its tables too; needed if it has any"},
    {0},
};

static cenote_status drop_database(cn_session *session, uint64_t flags) {
    if (cn_flag_given(&session->arguments, "cascade")) flags |= CENOTE_CASCADE;
    return cenote_catalog_drop_database(session->catalog, session->arguments.operands[0], flags, &session->error);
}

static cenote_status run_drop(cn_session *session) {
    const char *tables = cn_flag_given(&session->arguments, "cascade") ? " and delete all its tables" : "";
    CN_CLI_TRY(cn_session_open_catalog(session));
    return cn_guard_drop(
        session, drop_database,
        cn_cli_printf(&session->heap, "drop the database %s%s", session->arguments.operands[0], tables));
}

const cn_command cn_db_drop_command = {
    .name = "db drop",
    .operands = "NAME",
    .summary = "Deletes a database",
    .example = "cenote db drop shop --cascade --yes",
    .flags = {cascade_flags, cn_drop_flags, cn_confirm_flags, cn_dry_run_flags},
    .run = run_drop,
};
