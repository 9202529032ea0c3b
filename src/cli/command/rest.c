/* rest.c: `cenote rest`, and the properties of a REST catalog's databases: `db describe` and `db alter`. */
#include "cli/commands.h"
#include "cli/output.h"

static cenote_status run_rest(cn_session *session) {
    const cn_arguments *arguments = &session->arguments;
    const char *body = arguments->operand_count > 2 ? arguments->operands[2] : NULL;
    char *reply;
    CN_CLI_TRY(cn_session_open_catalog(session));
    CN_CLI_TRY(cenote_catalog_request(session->catalog, arguments->operands[0], arguments->operands[1], body, &reply,
                                      &session->error));
    return cn_output_text(session, reply);
}

const cn_command cn_rest_command = {
    .name = "rest",
    .operands = "METHOD PATH [BODY]",
    .summary = "Sends a signed request to a REST catalog, and prints the reply",
    .details = "METHOD is GET, POST or DELETE, and BODY is JSON. PATH is percent-encoded, and relative to /v1/PREFIX/\n"
               "unless it starts with a slash. The request is sent as it is, without a question.",
    .example = "cenote rest GET 'permissions?resourceType=TABLE&database=shop&table=orders'",
    .run = run_rest,
};

static cenote_status run_describe(cn_session *session) {
    struct ArrowArrayStream rows;
    CN_CLI_TRY(cn_session_open_catalog(session));
    CN_CLI_TRY(
        cenote_catalog_describe_database(session->catalog, session->arguments.operands[0], &rows, &session->error));
    return cn_output_rows(session, &rows);
}

const cn_command cn_db_describe_command = {
    .name = "db describe",
    .operands = "NAME",
    .summary = "Shows the properties of a database in a REST catalog",
    .example = "cenote db describe shop",
    .flags = {cn_output_flags, cn_text_output_flags},
    .run = run_describe,
};

static const cn_flag alter_flags[] = {
    {"set", CN_FLAG_PAIR, "KEY=VALUE", "a property; repeats"},
    {"unset", CN_FLAG_NAMES, "A,B", "the properties to remove"},
    {0},
};

static cenote_status run_alter(cn_session *session) {
    const cenote_option *set = cn_flag_pairs(&session->arguments, "set");
    const char *const *unset = cn_flag_names(&session->arguments, "unset");
    size_t set_count = 0, unset_count = 0;
    while (set && set[set_count].key) set_count++;
    while (unset && unset[unset_count]) unset_count++;
    if (set_count + unset_count == 0) return cn_session_misuse(session, "db alter needs --set or --unset");
    cenote_option *changes = cn_cli_alloc(&session->heap, set_count + unset_count + 1, sizeof *changes);
    for (size_t i = 0; i < set_count; i++) changes[i] = set[i];
    for (size_t i = 0; i < unset_count; i++) changes[set_count + i].key = unset[i];
    CN_CLI_TRY(cn_session_open_catalog(session));
    return cenote_catalog_alter_database(session->catalog, session->arguments.operands[0], changes, &session->error);
}

const cn_command cn_db_alter_command = {
    .name = "db alter",
    .operands = "NAME",
    .summary = "Changes the properties of a database in a REST catalog",
    .example = "cenote db alter shop --set team=sales --unset draft",
    .flags = {alter_flags},
    .run = run_alter,
};
