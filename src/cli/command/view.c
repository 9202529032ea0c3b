/* view.c: `cenote view` and `cenote function`: what a REST catalog keeps for engines to run. */
#include "cli/commands.h"
#include "cli/guard.h"
#include "cli/output.h"

typedef cenote_status (*list_fn)(cenote_catalog *, const char *, struct ArrowArrayStream *, cenote_error *);
typedef cenote_status (*describe_fn)(cenote_catalog *, const char *, const char *, char **, cenote_error *);
typedef cenote_status (*alter_fn)(cenote_catalog *, const char *, const char *, const char *, cenote_error *);

static cenote_status list(cn_session *session, list_fn call) {
    const char *database = session->arguments.operand_count ? session->arguments.operands[0] : NULL;
    struct ArrowArrayStream rows;
    CN_CLI_TRY(cn_session_open_catalog(session));
    CN_CLI_TRY(call(session->catalog, database, &rows, &session->error));
    return cn_output_rows(session, &rows);
}

static cenote_status describe(cn_session *session, describe_fn call) {
    char *json;
    CN_CLI_TRY(cn_session_open_catalog(session));
    CN_CLI_TRY(call(session->catalog, NULL, session->arguments.operands[0], &json, &session->error));
    return cn_output_text(session, json);
}

static cenote_status alter(cn_session *session, alter_fn call) {
    const char *const *operands = session->arguments.operands;
    CN_CLI_TRY(cn_session_open_catalog(session));
    return call(session->catalog, NULL, operands[0], operands[1], &session->error);
}

static cenote_status drop(cn_session *session, const char *kind, cenote_status (*call)(cn_session *, uint64_t)) {
    CN_CLI_TRY(cn_session_open_catalog(session));
    return cn_guard_drop(session, call,
                         cn_cli_printf(&session->heap, "drop the %s %s", kind, session->arguments.operands[0]));
}

static const cn_flag if_missing_flags[] = {
    {"if-missing", CN_FLAG_SWITCH, NULL, "accept one of this name that is already there"},
    {0},
};

static uint64_t if_missing(const cn_session *session) {
    return cn_flag_given(&session->arguments, "if-missing") ? CENOTE_IF_MISSING : 0;
}

static const cn_flag view_flags[] = {
    {"schema", CN_FLAG_TEXT, "COLUMNS", "what the query yields, such as 'id BIGINT, name STRING'"},
    {"dialect", CN_FLAG_PAIR, "ENGINE=SQL", "the query as one engine spells it; repeats"},
    {"comment", CN_FLAG_TEXT, "TEXT", "what the view is for"},
    {"set", CN_FLAG_PAIR, "KEY=VALUE", "an option; repeats"},
    {0},
};

static cenote_status run_view_create(cn_session *session) {
    const cn_arguments *arguments = &session->arguments;
    cenote_view_definition definition = CENOTE_VIEW_DEFINITION_INIT;
    definition.columns = cn_flag_text(arguments, "schema");
    definition.query = arguments->operands[1];
    definition.dialects = cn_flag_pairs(arguments, "dialect");
    definition.options = cn_flag_pairs(arguments, "set");
    definition.comment = cn_flag_text(arguments, "comment");
    if (!definition.columns) return cn_session_misuse(session, "view create needs --schema");
    CN_CLI_TRY(cn_session_open_catalog(session));
    return cenote_catalog_create_view(session->catalog, NULL, arguments->operands[0], &definition, if_missing(session),
                                      &session->error);
}

static cenote_status run_view_rename(cn_session *session) {
    const char *const *operands = session->arguments.operands;
    bool dry_run = cn_flag_given(&session->arguments, "dry-run");
    CN_CLI_TRY(cn_session_open_catalog(session));
    CN_CLI_TRY(cenote_catalog_rename_view(session->catalog, NULL, operands[0], NULL, operands[1],
                                          dry_run ? CENOTE_DRY_RUN : 0, &session->error));
    if (dry_run)
        cn_guard_report_dry_run(cn_cli_printf(&session->heap, "rename the view %s to %s", operands[0], operands[1]));
    return CENOTE_OK;
}

static cenote_status drop_view(cn_session *session, uint64_t flags) {
    return cenote_catalog_drop_view(session->catalog, NULL, session->arguments.operands[0], flags, &session->error);
}

static cenote_status run_view_list(cn_session *session) { return list(session, cenote_catalog_list_views); }
static cenote_status run_view_describe(cn_session *session) { return describe(session, cenote_catalog_describe_view); }
static cenote_status run_view_alter(cn_session *session) { return alter(session, cenote_catalog_alter_view); }
static cenote_status run_view_drop(cn_session *session) { return drop(session, "view", drop_view); }

const cn_command cn_view_create_command = {
    .name = "view create",
    .operands = "NAME QUERY",
    .summary = "Saves a view in a REST catalog, for engines to run",
    .example = "cenote view create shop.large 'SELECT id FROM shop.orders WHERE amount > 100' --schema 'id BIGINT'",
    .flags = {view_flags, if_missing_flags},
    .run = run_view_create,
};

const cn_command cn_view_list_command = {
    .name = "view list",
    .operands = "[DB]",
    .summary = "Lists views",
    .example = "cenote view list shop",
    .flags = {cn_output_flags, cn_text_output_flags},
    .run = run_view_list,
};

const cn_command cn_view_describe_command = {
    .name = "view describe",
    .operands = "NAME",
    .summary = "Prints a view as JSON",
    .example = "cenote view describe shop.large",
    .run = run_view_describe,
};

const cn_command cn_view_alter_command = {
    .name = "view alter",
    .operands = "NAME CHANGES",
    .summary = "Changes a view by a JSON list of changes",
    .details = "Actions: setOption, removeOption, updateComment, addDialect, updateDialect and dropDialect.",
    .example = "cenote view alter shop.large '[{\"action\": \"updateComment\", \"comment\": \"over 100\"}]'",
    .run = run_view_alter,
};

const cn_command cn_view_rename_command = {
    .name = "view rename",
    .operands = "NAME NEW",
    .summary = "Renames a view",
    .example = "cenote view rename shop.large big",
    .flags = {cn_dry_run_flags},
    .run = run_view_rename,
};

const cn_command cn_view_drop_command = {
    .name = "view drop",
    .operands = "NAME",
    .summary = "Deletes a view",
    .example = "cenote view drop shop.large --yes",
    .flags = {cn_drop_flags, cn_confirm_flags, cn_dry_run_flags},
    .run = run_view_drop,
};

static cenote_status run_function_create(cn_session *session) {
    const char *const *operands = session->arguments.operands;
    CN_CLI_TRY(cn_session_open_catalog(session));
    return cenote_catalog_create_function(session->catalog, NULL, operands[0], operands[1], if_missing(session),
                                          &session->error);
}

static cenote_status drop_function(cn_session *session, uint64_t flags) {
    return cenote_catalog_drop_function(session->catalog, NULL, session->arguments.operands[0], flags, &session->error);
}

static cenote_status run_function_list(cn_session *session) { return list(session, cenote_catalog_list_functions); }
static cenote_status run_function_describe(cn_session *session) {
    return describe(session, cenote_catalog_describe_function);
}
static cenote_status run_function_alter(cn_session *session) { return alter(session, cenote_catalog_alter_function); }
static cenote_status run_function_drop(cn_session *session) { return drop(session, "function", drop_function); }

const cn_command cn_function_create_command = {
    .name = "function create",
    .operands = "NAME DEFINITION",
    .summary = "Saves a function in a REST catalog, for engines to run",
    .details = "DEFINITION is JSON: definitions by engine, and perhaps inputParams, returnParams, deterministic,\n"
               "comment and options.",
    .example = "cenote function create shop.twice '{\"definitions\": {\"trino\": {\"type\": \"sql\", \"definition\": "
               "\"x * 2\"}}}'",
    .flags = {if_missing_flags},
    .run = run_function_create,
};

const cn_command cn_function_list_command = {
    .name = "function list",
    .operands = "[DB]",
    .summary = "Lists functions",
    .example = "cenote function list shop",
    .flags = {cn_output_flags, cn_text_output_flags},
    .run = run_function_list,
};

const cn_command cn_function_describe_command = {
    .name = "function describe",
    .operands = "NAME",
    .summary = "Prints a function as JSON",
    .example = "cenote function describe shop.twice",
    .run = run_function_describe,
};

const cn_command cn_function_alter_command = {
    .name = "function alter",
    .operands = "NAME CHANGES",
    .summary = "Changes a function by a JSON list of changes",
    .details = "Actions: setOption, removeOption, updateComment, addDefinition, updateDefinition and dropDefinition.",
    .example = "cenote function alter shop.twice '[{\"action\": \"dropDefinition\", \"name\": \"trino\"}]'",
    .run = run_function_alter,
};

const cn_command cn_function_drop_command = {
    .name = "function drop",
    .operands = "NAME",
    .summary = "Deletes a function",
    .example = "cenote function drop shop.twice --yes",
    .flags = {cn_drop_flags, cn_confirm_flags, cn_dry_run_flags},
    .run = run_function_drop,
};
