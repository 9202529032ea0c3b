/* routes.h: the routes of Paimon's REST catalog protocol, from names to a path and back.
 * I1. Each name is exactly one segment, and no segment is blank, "." or "..": URL libraries collapse dot segments, so
 *     dropping a branch could otherwise drop its table. */
#ifndef CN_CATALOG_REST_WIRE_ROUTES_H
#define CN_CATALOG_REST_WIRE_ROUTES_H

#include "base/arena.h"

/* Cenote's addition to the protocol. A server that has this option as "true" in its config reply honours
 * {"guarded": true} in the body of the forward route: where commits of the target would be discarded, it changes
 * nothing and answers 409. */
#define CN_REST_GUARD_OPTION "cenote.guarded-fast-forward"
#define CN_REST_GUARD_FIELD "guarded"

typedef enum {
    CN_ROUTE_GET_CONFIG,
    CN_ROUTE_LIST_DATABASES,
    CN_ROUTE_CREATE_DATABASE,
    CN_ROUTE_GET_DATABASE,
    CN_ROUTE_ALTER_DATABASE,
    CN_ROUTE_DROP_DATABASE,
    CN_ROUTE_REGISTER_TABLE,
    CN_ROUTE_LIST_TABLES,
    CN_ROUTE_CREATE_TABLE,
    CN_ROUTE_LIST_TABLE_DETAILS,
    CN_ROUTE_GET_TABLE,
    CN_ROUTE_ALTER_TABLE,
    CN_ROUTE_DROP_TABLE,
    CN_ROUTE_RENAME_TABLE,
    CN_ROUTE_AUTH_TABLE_QUERY,
    CN_ROUTE_COMMIT_TABLE,
    CN_ROUTE_GET_TABLE_TOKEN,
    CN_ROUTE_ROLLBACK_TO_SNAPSHOT,
    CN_ROUTE_GET_TABLE_SNAPSHOT,
    CN_ROUTE_LIST_SNAPSHOTS,
    CN_ROUTE_GET_VERSION_SNAPSHOT,
    CN_ROUTE_LIST_PARTITIONS,
    CN_ROUTE_CREATE_PARTITIONS,
    CN_ROUTE_DROP_PARTITIONS,
    CN_ROUTE_MARK_DONE_PARTITIONS,
    CN_ROUTE_LIST_PARTITIONS_BY_NAMES,
    CN_ROUTE_LIST_PARTITIONS_BY_FILTER,
    CN_ROUTE_LIST_BRANCHES,
    CN_ROUTE_CREATE_BRANCH,
    CN_ROUTE_DROP_BRANCH,
    CN_ROUTE_FAST_FORWARD_BRANCH,
    CN_ROUTE_LIST_TAGS,
    CN_ROUTE_CREATE_TAG,
    CN_ROUTE_GET_TAG,
    CN_ROUTE_DROP_TAG,
    CN_ROUTE_LIST_POLICIES,
    CN_ROUTE_CREATE_POLICY,
    CN_ROUTE_DROP_POLICY,
    CN_ROUTE_LIST_VIEWS,
    CN_ROUTE_CREATE_VIEW,
    CN_ROUTE_LIST_VIEW_DETAILS,
    CN_ROUTE_GET_VIEW,
    CN_ROUTE_ALTER_VIEW,
    CN_ROUTE_DROP_VIEW,
    CN_ROUTE_RENAME_VIEW,
    CN_ROUTE_LIST_SEMANTIC_VIEWS,
    CN_ROUTE_GET_SEMANTIC_VIEW,
    CN_ROUTE_UPSERT_SEMANTIC_VIEW,
    CN_ROUTE_DELETE_SEMANTIC_VIEW,
    CN_ROUTE_LIST_FUNCTIONS,
    CN_ROUTE_CREATE_FUNCTION,
    CN_ROUTE_GET_FUNCTION,
    CN_ROUTE_ALTER_FUNCTION,
    CN_ROUTE_DROP_FUNCTION,
    CN_ROUTE_LIST_PERMISSIONS,
    CN_ROUTE_GRANT_PERMISSION,
    CN_ROUTE_REVOKE_PERMISSION,
    CN_ROUTE_LIST_LABELS,
    CN_ROUTE_GET_LABEL,
    CN_ROUTE_UPSERT_LABEL,
    CN_ROUTE_DELETE_LABEL,
    CN_ROUTE_LIST_ALL_TABLES,
    CN_ROUTE_LIST_ALL_VIEWS,
    CN_ROUTE_LIST_ALL_FUNCTIONS,
    CN_ROUTE_GET_TABLE_BY_ID,
    CN_ROUTE_REPLACE_TABLE,
    CN_ROUTE_ROLLBACK_SCHEMA,
    CN_ROUTE_LIST_CONSUMERS,
    CN_ROUTE_RESET_CONSUMER,
    CN_ROUTE_LIST_FUNCTION_DETAILS,
    CN_ROUTE_RENAME_BRANCH,
    /* Cenote's own. */
    CN_ROUTE_LIST_USERS,
    CN_ROUTE_ADD_USER,
    CN_ROUTE_ROTATE_USER,
    CN_ROUTE_REVOKE_USER,
    CN_ROUTE_COUNT,
} cn_rest_route;

typedef struct {
    const char *method;
    const char *pattern; /* "/v1/{prefix}/databases/{database}" */
    const char *action;  /* what ACS4 signatures call it, or NULL */
} cn_rest_route_form;
extern const cn_rest_route_form cn_rest_routes[CN_ROUTE_COUNT];

/* What fills a pattern, in its order: the prefix, then as far as it has them a database, an object and an item. */
typedef struct {
    const char *items[4];
} cn_rest_names;

/* Appends `text` in HTML's form encoding. */
void cn_rest_encode(cn_buffer *out, const char *text);
/* Appends "/" and the encoded name, or refuses it by I1. `kind` is for the message. */
CN_CHECKED cenote_status cn_rest_append_segment(cn_buffer *out, cn_bytes kind, const char *name, cenote_error *err);
CN_CHECKED cenote_status cn_rest_path(cn_rest_route route, cn_rest_names names, cn_buffer *out, cenote_error *err);

/* The route of an encoded path, found by position alone; CN_ROUTE_COUNT if there is none. */
cn_rest_route cn_rest_route_find(const char *method, const char *path);
/* Decodes the names in a path of that route. A bad escape, or a breach of I1, is CENOTE_INVALID. */
CN_CHECKED cenote_status cn_rest_route_names(cn_rest_route route, const char *path, cn_arena *arena, cn_rest_names *out,
                                             cenote_error *err);

#endif
