/* grant.c: `cenote grant add`, `grant list` and `grant revoke`, by the permission routes of a REST catalog. */
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/requests.h"
#include "cli/spelling.h"

#include <ctype.h>

static const cn_flag resource_flags[] = {
    {"view", CN_FLAG_SWITCH, NULL, "RESOURCE is a view"},
    {"function", CN_FLAG_SWITCH, NULL, "RESOURCE is a function"},
    {0},
};
static const cn_flag expiry_flags[] = {
    {"until", CN_FLAG_TEXT, "TIME", "when the grant ends, such as 2030-01-31T12:00:00Z"},
    {0},
};

/* Takes one name off the front of `*text`. It ends at the first dot outside backticks, if `to_dot` is set. */
static const char *take_name(cn_session *session, const char **text, bool to_dot) {
    char *name = cn_cli_alloc(&session->heap, strlen(*text) + 1, 1), *end = name;
    for (bool quoted = false; **text && (quoted || !to_dot || **text != '.'); ++*text) {
        if (**text == '`' && !(quoted && (*text)[1] == '`'))
            quoted = !quoted;
        else
            *end++ = *(*text += **text == '`');
    }
    return name;
}

static cenote_status describe_resource(cn_session *session, json_t **out) {
    const cn_arguments *arguments = &session->arguments;
    const char *text = arguments->operand_count > 2 ? arguments->operands[2] : "";
    bool is_view = cn_flag_given(arguments, "view"), is_function = cn_flag_given(arguments, "function");
    bool is_everything = strcmp(text, "*") == 0;
    const char *database = take_name(session, &text, true);
    CN_CLI_TRY(cn_session_at_most_one(session, (const char *const[]){"view", "function", NULL}));
    if (*text && strcmp(text, ".*") != 0) {
        text++;
        *out = json_pack("{s:s,s:s,s:s}", "type",
                         is_view       ? "VIEW"
                         : is_function ? "FUNCTION"
                                       : "TABLE",
                         "database", database,
                         is_view       ? "view"
                         : is_function ? "function"
                                       : "table",
                         take_name(session, &text, false));
        return CENOTE_OK;
    }
    if (is_view || is_function) return cn_session_misuse(session, "name a view or a function as DATABASE.NAME");
    if (is_everything || arguments->operand_count == 2)
        *out = json_pack("{s:s}", "type", is_everything ? "CATALOG_ALL" : "CATALOG");
    else
        *out = json_pack("{s:s,s:s}", "type", *text ? "DATABASE_ALL" : "DATABASE", "database", database);
    return CENOTE_OK;
}

/* "create-table" is the protocol's CREATETABLE. */
static const char *access_word(cn_session *session, const char *text, size_t size) {
    char *word = cn_cli_alloc(&session->heap, size + 1, 1), *end = word;
    for (size_t i = 0; i < size; i++)
        if (!strchr("-_ ", text[i])) *end++ = (char)toupper((unsigned char)text[i]);
    return strcmp(word, "READ") == 0 ? "SELECT" : strcmp(word, "WRITE") == 0 ? "UPDATE" : word;
}

/* The server judges an access, since it may know more of them. This only helps with a slip. */
static cenote_status suggest_access(cn_session *session, cenote_status status, const char *given) {
    static const char *const known[] = {
        "describe",        "list",         "read",        "write",           "alter", "drop",
        "create-database", "create-table", "create-view", "create-function", "grant", "all"};
    if (status != CENOTE_INVALID) return status;
    cn_cli_nearest nearest = {.word = given};
    for (size_t i = 0; i < CN_CLI_COUNT(known); i++) cn_cli_nearest_offer(&nearest, known[i]);
    if (nearest.distance > 0) cn_cli_extend_error(&session->error, cn_cli_suggestion(&session->heap, &nearest));
    return status;
}

static cenote_status send_each(cn_session *session, const char *path) {
    const cn_arguments *arguments = &session->arguments;
    json_auto_t *resource = NULL;
    CN_CLI_TRY(describe_resource(session, &resource));
    for (const char *list = arguments->operands[1];; list++) {
        size_t size = strcspn(list, ",");
        cenote_status status = cn_request_json(
            session, "POST", path,
            json_pack("{s:O,s:s,s:s,s:s*}", "resource", resource, "access", access_word(session, list, size),
                      "principal", arguments->operands[0], "expireTime", cn_flag_text(arguments, "until")),
            NULL);
        CN_CLI_TRY(suggest_access(session, status, cn_cli_trim(&session->heap, list, size)));
        list += size;
        if (!*list) return CENOTE_OK;
    }
}

static cenote_status run_add(cn_session *session) { return send_each(session, "permissions/grant"); }

const cn_command cn_grant_add_command = {
    .name = "grant add",
    .operands = "USER ACCESS [RESOURCE]",
    .summary = "Gives a user of a REST catalog access to something",
    .details =
        "ACCESS is a list of: read, write, describe, list, alter, drop, grant, create-database, create-table,\n"
        "create-view, create-function and all. RESOURCE is DB.TABLE; 'DB.*' for all that is in a database; DB for\n"
        "the database itself; '*' for all databases and their contents; or nothing, for the catalog itself.",
    .example = "cenote -w http://127.0.0.1:8080 grant add analyst read 'shop.*'",
    .flags = {resource_flags, expiry_flags},
    .run = run_add,
};

static cenote_status run_list(cn_session *session) {
    static const cn_json_column columns[] = {{"user", "principal", NULL},          {"access", "access", NULL},
                                             {"type", "resource", "type"},         {"database", "resource", "database"},
                                             {"table", "resource", "table"},       {"view", "resource", "view"},
                                             {"function", "resource", "function"}, {"until", "expireTime", NULL}};
    const cn_arguments *arguments = &session->arguments;
    const char *path = "permissions?";
    if (arguments->operand_count)
        path =
            cn_cli_printf(&session->heap, "%sprincipal=%s&", path, cn_request_encode(session, arguments->operands[0]));
    json_auto_t *items = json_array();
    CN_CLI_TRY(cn_request_list(session, path, "permissions", items));
    return cn_output_json(session, items, columns, CN_CLI_COUNT(columns));
}

const cn_command cn_grant_list_command = {
    .name = "grant list",
    .operands = "[USER]",
    .summary = "Lists your own grants in a served catalog, and those that you may revoke",
    .example = "cenote -w http://127.0.0.1:8080 grant list analyst",
    .flags = {cn_output_flags, cn_text_output_flags},
    .run = run_list,
};

static cenote_status run_revoke(cn_session *session) { return send_each(session, "permissions/revoke"); }

const cn_command cn_grant_revoke_command = {
    .name = "grant revoke",
    .operands = "USER ACCESS [RESOURCE]",
    .summary = "Takes a grant back",
    .details = "The arguments are those of the `grant add` that gave it. The user's other grants stay.",
    .example = "cenote -w http://127.0.0.1:8080 grant revoke analyst read 'shop.*'",
    .flags = {resource_flags},
    .run = run_revoke,
};
