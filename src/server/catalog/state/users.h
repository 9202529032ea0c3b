/* users.h: who may call the server. A token is stored only as its hash. A search that finds nobody leaves `name` NULL.
 */
#ifndef CN_SERVER_CATALOG_STATE_USERS_H
#define CN_SERVER_CATALOG_STATE_USERS_H

#include "server/catalog/state/state.h"

#define CN_ADMIN_NAME "admin"

typedef struct {
    const char *name;
    bool is_admin;
    /* Changes with the token. It is the DLF access key's id, and what the gateway knows the user by. */
    const char *key_id;
    const char *key_secret; /* NULL without a DLF key. A signature can be checked only with the secret itself */
    int64_t issued_ms;
} cn_user;
typedef struct {
    cn_user *items;
    size_t count;
} cn_users;

typedef enum { CN_USER_BY_NAME, CN_USER_BY_TOKEN, CN_USER_BY_KEY } cn_user_search;
CN_CHECKED cenote_status cn_user_find(cn_state *state, cn_user_search search, const char *text, cn_arena *arena,
                                      cn_user *out, cenote_error *err);
CN_CHECKED cenote_status cn_users_list(cn_state *state, cn_arena *arena, cn_users *out, cenote_error *err);

/* 256 random bits, as text. NULL when memory runs out. */
const char *cn_user_new_token(const cn_state *state, cn_arena *arena);
/* Stores a new user, or ends an existing one's token and keys. Either way it fills in the rest of `user`. */
CN_CHECKED cenote_status cn_user_issue(cn_state *state, cn_user *user, bool is_new, const char *token, bool with_key,
                                       cn_arena *arena, cenote_error *err);
/* With the user's grants and ownerships, so that a later user of that name inherits nothing. */
CN_CHECKED cenote_status cn_user_delete(cn_state *state, const char *name, cenote_error *err);

#endif
