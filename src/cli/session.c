/* session.c: turns the global flags, the environment and the config file into open handles. */
#include "cli/session.h"

#include "cli/config.h"
#include "cli/terminal.h"

const cn_flag cn_branch_flags[] = {
    {"branch", CN_FLAG_TEXT, "NAME", "work on this branch of the table"},
    {0},
};

const cn_flag cn_override_flags[] = {
    {"set", CN_FLAG_PAIR, "KEY=VALUE", "a table option, for this command only; repeats"},
    {0},
};

cenote_status cn_session_at_most_one(cn_session *session, const char *const *names) {
    for (const char *first = NULL; *names; names++) {
        if (!cn_flag_given(&session->arguments, *names)) continue;
        if (first) return cn_session_misuse(session, "--%s and --%s cannot be used together", first, *names);
        first = *names;
    }
    return CENOTE_OK;
}

cenote_status cn_session_needs(cn_session *session, const char *name, const char *needed) {
    if (!cn_flag_given(&session->arguments, name) || cn_flag_given(&session->arguments, needed)) return CENOTE_OK;
    return cn_session_misuse(session, "--%s needs --%s", name, needed);
}

static void log_warnings(void *unused, cenote_log_level level, const char *message) {
    (void)unused;
    if (level == CENOTE_LOG_WARNING) cn_terminal_say("cenote: warning: %s", message);
}

static void log_everything(void *unused, cenote_log_level level, const char *message) {
    log_warnings(unused, level, message);
    if (level != CENOTE_LOG_WARNING) cn_terminal_say("cenote: %s", message);
}

cenote_status cn_session_start(cn_session *session, const char *warehouse) {
    const cn_arguments *arguments = &session->arguments;
    if (!warehouse) warehouse = cn_flag_text(arguments, "warehouse");
    if (warehouse && !*warehouse) return cn_session_misuse(session, "--warehouse is empty");
    int64_t threads = cn_flag_number(arguments, "threads");
    if (cn_flag_given(arguments, "threads") && threads == 0)
        return cn_session_misuse(session, "--threads must be at least 1");

    cn_config config;
    CN_CLI_TRY(cn_config_load(&session->heap, warehouse, &config, &session->error));
    cn_cli_options_set_all(&config.options, &session->heap, cn_flag_pairs(arguments, "option"));
    session->warehouse = config.warehouse;
    session->access = (cenote_open_options){.struct_size = sizeof session->access, .options = config.options.items};

    cenote_context_options options = CENOTE_CONTEXT_OPTIONS_INIT;
    options.threads = (uint64_t)(threads ? threads : config.threads);
    options.log = cn_flag_given(arguments, "verbose") ? log_everything : log_warnings;
    CN_CLI_TRY(cenote_context_open(&options, &session->context, &session->error));
    return cn_terminal_watch(&session->monitor, &session->error);
}

void cn_session_end(cn_session *session) {
    cenote_table_close(session->table);
    cenote_catalog_close(session->catalog);
    cn_terminal_unwatch();
    cenote_context_close(session->context);
    cn_cli_heap_clear(&session->heap);
}

cenote_status cn_session_open_catalog(cn_session *session) {
    if (session->catalog) return CENOTE_OK;
    return cenote_catalog_open(session->context, session->warehouse, &session->access, &session->catalog,
                               &session->error);
}

cenote_status cn_session_use_table(cn_session *session, cenote_table *table) {
    cenote_table_close(session->table);
    session->table = table;
    session->info = (cenote_table_info)CENOTE_TABLE_INFO_INIT;
    return cenote_table_get_info(table, &session->info, &session->error);
}

cenote_status cn_session_adjust_table(cn_session *session, const cenote_option *overrides) {
    const char *branch = cn_flag_text(&session->arguments, "branch");
    const char *named = session->info.branch;
    if (!overrides && (!branch || strcmp(named, branch) == 0)) return CENOTE_OK;
    if (branch && strcmp(named, "main") != 0 && strcmp(named, branch) != 0)
        return cn_session_misuse(session, "the table's name says branch %s, but --branch says %s", named, branch);
    cenote_table *adjusted;
    CN_CLI_TRY(cenote_table_reopen(session->table, branch, overrides, &adjusted, &session->error));
    return cn_session_use_table(session, adjusted);
}

cenote_status cn_session_open_table(cn_session *session) {
    const char *name = session->arguments.operands[0];
    cenote_table *table;
    if (cn_is_table_path(name)) {
        CN_CLI_TRY(cenote_table_open(session->context, name, &session->access, &table, &session->error));
    } else {
        CN_CLI_TRY(cn_session_open_catalog(session));
        CN_CLI_TRY(cenote_catalog_open_table(session->catalog, NULL, name, &table, &session->error));
    }
    CN_CLI_TRY(cn_session_use_table(session, table));
    return cn_session_adjust_table(session, cn_flag_pairs(&session->arguments, "set"));
}
