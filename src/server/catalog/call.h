/* call.h: one request to the catalog, as its route's handler sees it: who asks, about what, and the reply.
 * A handler runs only after its route's resource has been found and the caller's access to it checked. */
#ifndef CN_SERVER_CATALOG_CALL_H
#define CN_SERVER_CATALOG_CALL_H

#include "catalog/rest/wire/forms.h"
#include "catalog/rest/wire/routes.h"
#include "server/catalog/rights.h"
#include "server/catalog/warehouse.h"

typedef struct {
    cn_catalog_server *server;
    cn_state *state;
    cn_incoming *incoming;
    cn_arena *arena;
    int64_t start_us;
    cn_rest_route route;
    cn_rest_names names;
    cn_user user;
    json_t *body;  /* an object; empty if the request had none */
    json_t *reply; /* or NULL */

    /* As far as the route names them. */
    cn_database_row database;
    const char *kind;
    cn_identifier identifier;
    cn_object_row object;
    cn_served_table table;
    cn_rights rights;
    cn_access_set access; /* to the route's resource */
} cn_serve_call;

typedef cenote_status (*cn_serve_handler)(cn_serve_call *call, cenote_error *err);

/* The last name in the path of a table's route: a branch, a tag or a version. */
static inline const char *cn_serve_item(const cn_serve_call *call) { return call->names.items[3]; }
/* NULL if the parameter is absent or empty. */
const char *cn_serve_parameter(const cn_serve_call *call, const char *name);
/* A member of the body; NULL if it is absent or null. */
json_t *cn_serve_member(const cn_serve_call *call, const char *key);
/* Yields the status of reading the request, in which whatever is damaged or unknown is the client's mistake. */
cenote_status cn_serve_read(cenote_status status, cenote_error *err);
/* Unless the member is required, these leave `out` alone when it is absent. */
CN_CHECKED cenote_status cn_serve_text(cn_serve_call *call, const char *key, bool required, const char **out,
                                       cenote_error *err);
CN_CHECKED cenote_status cn_serve_int(cn_serve_call *call, const char *key, bool required, int64_t *out,
                                      cenote_error *err);
/* A member that is an Identifier with no suffix. */
CN_CHECKED cenote_status cn_serve_identifier(cn_serve_call *call, const char *key, cn_identifier *out,
                                             cenote_error *err);

/* Takes `json`, which is NULL if memory ran out. */
CN_CHECKED cenote_status cn_serve_reply(cn_serve_call *call, json_t *json, cenote_error *err);
/* Takes `json`, and gives it back with the audit fields; NULL when memory runs out. */
json_t *cn_serve_with_audit(json_t *json, const cn_audit *audit);
/* Compact JSON text in the call's arena. */
CN_CHECKED cenote_status cn_serve_dump(cn_serve_call *call, const json_t *json, const char **out, cenote_error *err);

/* CENOTE_DENIED unless `has` holds all of `needed`. `what` is for the message. */
CN_CHECKED cenote_status cn_serve_require(const cn_serve_call *call, cn_access_set has, cn_access_set needed,
                                          const char *what, cenote_error *err);
/* Each sets the call's database, or its object and more, and requires that access to it. */
CN_CHECKED cenote_status cn_serve_enter_database(cn_serve_call *call, const char *name, cn_access_set needed,
                                                 cenote_error *err);
CN_CHECKED cenote_status cn_serve_enter_object(cn_serve_call *call, cn_identifier identifier, cn_access_set needed,
                                               cenote_error *err);
/* Fails with "<kind> <database>.<name> does not exist" or "... already exists", as `status` says. */
CN_CHECKED cenote_status cn_serve_fail_object(const cn_serve_call *call, cenote_status status,
                                              const cn_identifier *identifier, cenote_error *err);

/* Claims the name for a new object of the call's kind in the call's database. The lock on names is then held. */
CN_CHECKED cenote_status cn_serve_claim_name(cn_serve_call *call, const cn_identifier *identifier, cn_state_lock *lock,
                                             cn_state_hold *hold, cenote_error *err);

#endif
