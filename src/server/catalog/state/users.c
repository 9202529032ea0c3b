/* users.c: the statements for users, and the making of their secrets. */
#include "server/catalog/state/users.h"

#include "net/digest.h"
#include "net/encoding.h"

#define USERS "SELECT name, is_admin, key_id, key_secret, issued_ms FROM cenote_users"

/* Tokens are random or the operator's own, and never passwords, so one round of hashing is enough. */
static cn_digest_text hash_of(const char *token) { return cn_digest_hex(cn_digest_of(CN_SHA256, cn_bytes_of(token))); }

static void fill_user(const char *const *cells, void *item) {
    *(cn_user *)item =
        (cn_user){cells[0], cn_state_number_in(cells[1]) != 0, cells[2], cells[3], cn_state_number_in(cells[4])};
}

static cenote_status select_users(cn_state *state, cn_statement statement, cn_arena *arena, cn_users *out,
                                  cenote_error *err) {
    cn_state_rows rows;
    CN_TRY(cn_state_select(state, statement, sizeof *out->items, fill_user, arena, &rows, err));
    *out = (cn_users){rows.items, rows.count};
    return CENOTE_OK;
}

cenote_status cn_user_find(cn_state *state, cn_user_search search, const char *text, cn_arena *arena, cn_user *out,
                           cenote_error *err) {
    static const char *const queries[] = {[CN_USER_BY_NAME] = USERS " WHERE name = $1",
                                          [CN_USER_BY_TOKEN] = USERS " WHERE token_hash = $1",
                                          [CN_USER_BY_KEY] = USERS " WHERE key_id = $1"};
    cn_digest_text hash = hash_of(text);
    cn_users found;
    CN_TRY(select_users(state, CN_STATEMENT(queries[search], search == CN_USER_BY_TOKEN ? hash.text : text), arena,
                        &found, err));
    *out = found.items[0];
    return CENOTE_OK;
}

cenote_status cn_users_list(cn_state *state, cn_arena *arena, cn_users *out, cenote_error *err) {
    return select_users(state, (cn_statement){.text = USERS}, arena, out, err);
}

static const char *random_text(const cn_state *state, const char *prefix, size_t size_bytes, cn_arena *arena) {
    uint8_t bytes[32];
    char hex[2 * sizeof bytes + 1];
    cn_random(state->context, bytes, size_bytes);
    cn_hex_write((cn_bytes){bytes, size_bytes}, hex);
    return cn_arena_printf(arena, "%s%s", prefix, hex);
}

const char *cn_user_new_token(const cn_state *state, cn_arena *arena) {
    return random_text(state, "cenote_", 32, arena);
}

cenote_status cn_user_issue(cn_state *state, cn_user *user, bool is_new, const char *token, bool with_key,
                            cn_arena *arena, cenote_error *err) {
    CN_SET(user->key_id, random_text(state, "CN", 12, arena), err);
    user->key_secret = NULL;
    if (with_key) CN_SET(user->key_secret, random_text(state, "", 24, arena), err);
    user->issued_ms = cn_now_ms(state->context);
    cn_digest_text hash = hash_of(token);
    cn_state_number time = cn_state_number_of(user->issued_ms);
    const char *text = is_new ? "INSERT INTO cenote_users (name, is_admin, key_id, key_secret, token_hash, issued_ms) "
                                "VALUES ($1, $2, $3, $4, $5, $6)"
                              : "UPDATE cenote_users SET is_admin = $2, key_id = $3, key_secret = $4, token_hash = $5, "
                                "issued_ms = $6 WHERE name = $1";
    return cn_state_run(state,
                        CN_STATEMENT(text, user->name, user->is_admin ? "1" : "0", user->key_id, user->key_secret,
                                     hash.text, time.text),
                        NULL, NULL, err);
}

cenote_status cn_user_delete(cn_state *state, const char *name, cenote_error *err) {
    const cn_statement statements[] = {CN_STATEMENT("DELETE FROM cenote_users WHERE name = $1", name),
                                       CN_STATEMENT("DELETE FROM cenote_grants WHERE principal = $1", name),
                                       CN_STATEMENT("UPDATE cenote_databases SET owner = NULL WHERE owner = $1", name),
                                       CN_STATEMENT("UPDATE cenote_objects SET owner = NULL WHERE owner = $1", name)};
    return cn_state_run_all(state, statements, CN_COUNT(statements), err);
}
