/* users.c: Cenote's own routes for users. A secret is in one reply, and can never be asked for again. */
#include "net/dates.h"
#include "server/catalog/routes/handlers.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._@-"
#define LONGEST_NAME 128

static cenote_status render(cn_serve_call *call, const cn_page_entry *entry, json_t **out, cenote_error *err) {
    (void)call;
    const cn_user *user = entry->item;
    CN_SET(*out,
           json_pack("{s:s,s:b,s:s?,s:s}", "name", user->name, "admin", user->is_admin, "accessKeyId",
                     user->key_secret ? user->key_id : NULL, "issueTime",
                     cn_wire_date(user->issued_ms, CN_DATE_ISO).text),
           err);
    return CENOTE_OK;
}

cenote_status cn_serve_list_users(cn_serve_call *call, cenote_error *err) {
    CN_AUTO(cn_page) page = {"users", .render = render};
    cn_users users;
    CN_TRY(cn_users_list(call->state, call->arena, &users, err));
    for (size_t i = 0; i < users.count; i++) CN_TRY(cn_page_add(&page, users.items[i].name, &users.items[i], err));
    return cn_page_reply(call, &page, err);
}

static cenote_status issue(cn_serve_call *call, cn_user *user, bool is_new, cenote_error *err) {
    const char *token;
    bool with_key = user->key_secret || json_is_true(cn_serve_member(call, "accessKey"));
    CN_SET(token, cn_user_new_token(call->state, call->arena), err);
    cenote_status status = cn_user_issue(call->state, user, is_new, token, with_key, call->arena, err);
    CN_TRY(status == CENOTE_EXISTS ? cn_site_fail(err, status, "user", user->name) : status);
    return cn_serve_reply(call,
                          json_pack("{s:s,s:s,s:s*,s:s*}", "name", user->name, "token", token, "accessKeyId",
                                    with_key ? user->key_id : NULL, "accessKeySecret", user->key_secret),
                          err);
}

cenote_status cn_serve_add_user(cn_serve_call *call, cenote_error *err) {
    cn_user user = {.is_admin = json_is_true(cn_serve_member(call, "admin"))};
    CN_TRY(cn_serve_text(call, "name", true, &user.name, err));
    size_t size = strspn(user.name, NAME_CHARACTERS);
    if (size == 0 || size > LONGEST_NAME || user.name[size] || strchr(".-", user.name[0]))
        return cn_fail(err, CENOTE_INVALID,
                       "a user's name has up to %d letters, digits and \"._@-\", and starts with "
                       "neither \".\" nor \"-\"",
                       LONGEST_NAME);
    return issue(call, &user, true, err);
}

static cenote_status find_named(cn_serve_call *call, cn_user *out, cenote_error *err) {
    const char *name = call->names.items[1];
    CN_TRY(cn_user_find(call->state, CN_USER_BY_NAME, name, call->arena, out, err));
    return out->name ? CENOTE_OK : cn_site_fail(err, CENOTE_NOT_FOUND, "user", name);
}

cenote_status cn_serve_rotate_user(cn_serve_call *call, cenote_error *err) {
    cn_user user;
    if (!call->user.is_admin && strcmp(call->names.items[1], call->user.name) != 0)
        return cn_fail(err, CENOTE_DENIED, "only an admin may rotate another user's token");
    CN_TRY(find_named(call, &user, err));
    return issue(call, &user, false, err);
}

cenote_status cn_serve_revoke_user(cn_serve_call *call, cenote_error *err) {
    cn_user user;
    CN_TRY(find_named(call, &user, err));
    if (strcmp(user.name, CN_ADMIN_NAME) == 0)
        return cn_fail(err, CENOTE_INVALID, "the user " CN_ADMIN_NAME " always exists: rotate its token instead");
    return cn_user_delete(call->state, user.name, err);
}
