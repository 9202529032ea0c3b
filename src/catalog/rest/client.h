/* client.h: signed requests to one REST catalog, and their replies. Counted, and thread-safe once it is open.
 * I1. A GET is sent again after 429 or 503, at most five times. Nothing else is ever sent twice.
 * I2. A change that may have reached the server, and that the server did not refuse, is CENOTE_OUTCOME_UNKNOWN.
 * I3. An error has the server's code and resource, or code 0 if the transport or the decoding failed. It holds no
 *     secret, even if the server echoes one. */
#ifndef CN_CATALOG_REST_CLIENT_H
#define CN_CATALOG_REST_CLIENT_H

#include "catalog/identifier.h"
#include "catalog/rest/auth.h"
#include "catalog/rest/wire/routes.h"

#include <jansson.h>

typedef struct {
    cenote_context *context;
    cn_options options; /* the server's defaults, then the caller's, then the server's overrides */
    const char *address, *prefix;
    bool guards_fast_forward;
    cn_http *http;
    cn_http_settings settings;
    cn_rest_auth auth;
    cn_arena arena;
    atomic_size_t references;
} cn_rest_client;

/* Makes the config handshake, unless the option config_required is false. */
CN_CHECKED cenote_status cn_rest_client_open(cenote_context *context, const char *uri, const cn_options *options,
                                             cn_rest_client **out, cenote_error *err);
cn_rest_client *cn_rest_client_retain(cn_rest_client *client);
void cn_rest_client_release(cn_rest_client *client);
typedef cn_rest_client *cn_rest_client_ref;
static inline void cn_rest_client_ref_clear(cn_rest_client_ref *client) { cn_rest_client_release(CN_MOVE(*client)); }

/* Any request. Its path is encoded, and its headers are ignored. Succeeds on any 2xx, and replaces `reply`. */
CN_CHECKED cenote_status cn_rest_send(cn_rest_client *client, const cn_request *request, cn_bytes body,
                                      cn_buffer *reply, cenote_error *err);

/* The arguments of a route, and what the caller calls the things that its 404 and its 409 speak of. */
typedef struct {
    const char *type; /* "table" */
    const char *name;
    bool by_type; /* only if the server gives this type */
} cn_rest_subject;
typedef struct {
    cn_rest_route route;
    const char *database, *object, *item;
    const cenote_option *query; /* entries that are NULL or empty are left out */
    cn_rest_subject missing[3]; /* the first that fits; with none, the error stays as the server gave it */
    cn_rest_subject taken;
    cn_identifier_label label;
    char object_name[1024];
} cn_rest_call;

/* A call about a database, which a 404 then speaks of. */
#define CN_REST_ON_DATABASE(route, name) (&(cn_rest_call){(route), (name), .missing = {{"database", (name), false}}})

/* Aims a call at a table or its branch, which a 404 then speaks of unless an earlier entry of `missing` fits. The call
 * must not move afterwards. */
CN_CHECKED cenote_status cn_rest_aim(cn_rest_call *call, const cn_identifier *table, cenote_error *err);

/* Takes `body`, which a POST needs: NULL there is a body that could not be built. With a NULL `reply` the body of a
 * success is ignored; otherwise it must be an object. */
CN_CHECKED cenote_status cn_rest_invoke(cn_rest_client *client, const cn_rest_call *call, json_t *body, json_t **reply,
                                        cenote_error *err);
/* An array of what all the pages list under `key`. */
CN_CHECKED cenote_status cn_rest_list(cn_rest_client *client, const cn_rest_call *call, const char *key, json_t **out,
                                      cenote_error *err);
CN_CHECKED cenote_status cn_rest_list_names(cn_rest_client *client, const cn_rest_call *call, const char *key,
                                            cn_arena *arena, cn_names *out, cenote_error *err);

#endif
