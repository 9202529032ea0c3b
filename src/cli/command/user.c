/* user.c: `cenote user add`, `user list`, `user rotate` and `user revoke`, on a catalog that `cenote serve` runs. */
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/requests.h"

static const cn_flag admin_flags[] = {
    {"admin", CN_FLAG_SWITCH, NULL, "the user may do everything, and manage users"},
    {0},
};
static const cn_flag key_flags[] = {
    {"access-key", CN_FLAG_SWITCH, NULL, "also make a DLF access key, whose secret the server has to keep"},
    {0},
};

static const char *path_of_user(cn_session *session, const char *rest) {
    return cn_cli_printf(&session->heap, "cenote/users/%s%s",
                         cn_request_encode(session, session->arguments.operands[0]), rest);
}

static cenote_status issue(cn_session *session, const char *path) {
    static const cn_json_column columns[] = {{"name", "name", NULL},
                                             {"token", "token", NULL},
                                             {"access_key_id", "accessKeyId", NULL},
                                             {"access_key_secret", "accessKeySecret", NULL}};
    const cn_arguments *arguments = &session->arguments;
    json_auto_t *reply = NULL;
    CN_CLI_TRY(cn_request_json(session, "POST", path,
                               json_pack("{s:s,s:b,s:b}", "name", arguments->operands[0], "admin",
                                         cn_flag_given(arguments, "admin"), "accessKey",
                                         cn_flag_given(arguments, "access-key")),
                               &reply));
    json_auto_t *items = json_pack("[O]", reply);
    return cn_output_json(session, items, columns, json_object_get(reply, "accessKeyId") ? CN_CLI_COUNT(columns) : 2);
}

static cenote_status run_add(cn_session *session) { return issue(session, "cenote/users"); }

const cn_command cn_user_add_command = {
    .name = "user add",
    .operands = "NAME",
    .summary = "Adds a user to a served catalog, and prints their token this once",
    .details = "A new user may do nothing: see `cenote grant add`.",
    .example = "cenote -w http://127.0.0.1:8080 user add analyst",
    .flags = {admin_flags, key_flags, cn_output_flags, cn_text_output_flags},
    .run = run_add,
};

static cenote_status run_list(cn_session *session) {
    static const cn_json_column columns[] = {{"name", "name", NULL},
                                             {"admin", "admin", NULL},
                                             {"access_key_id", "accessKeyId", NULL},
                                             {"issued", "issueTime", NULL}};
    json_auto_t *items = json_array();
    CN_CLI_TRY(cn_request_list(session, "cenote/users?", "users", items));
    return cn_output_json(session, items, columns, CN_CLI_COUNT(columns));
}

const cn_command cn_user_list_command = {
    .name = "user list",
    .operands = "",
    .summary = "Lists the users of a served catalog",
    .example = "cenote -w http://127.0.0.1:8080 user list",
    .flags = {cn_output_flags, cn_text_output_flags},
    .run = run_list,
};

static cenote_status run_rotate(cn_session *session) { return issue(session, path_of_user(session, "/rotate")); }

const cn_command cn_user_rotate_command = {
    .name = "user rotate",
    .operands = "NAME",
    .summary = "Ends a user's token and keys, and prints new ones",
    .details = "Users may rotate their own. Grants stay.",
    .example = "cenote -w http://127.0.0.1:8080 user rotate analyst",
    .flags = {key_flags, cn_output_flags, cn_text_output_flags},
    .run = run_rotate,
};

static cenote_status run_revoke(cn_session *session) {
    return cn_request_json(session, "DELETE", path_of_user(session, ""), NULL, NULL);
}

const cn_command cn_user_revoke_command = {
    .name = "user revoke",
    .operands = "NAME",
    .summary = "Removes a user with their grants, at once",
    .details = "What they own stays, with no owner.",
    .example = "cenote -w http://127.0.0.1:8080 user revoke analyst",
    .run = run_revoke,
};
