/* routes.c: the one table of what each route is about, and of the access that it needs. */
#include "server/catalog/routes/routes.h"

#include "catalog/catalog.h"
#include "catalog/table_directory.h"
#include "server/catalog/routes/handlers.h"

typedef enum {
    SIGNED_IN, /* the handler checks the rest itself */
    ADMIN,
    DATABASE, /* in the path */
    OBJECT,   /* in the path, with no branch */
    BRANCH,   /* a table in the path, at any branch */
    HISTORY,  /* the same, of a table that has snapshots */
} subject;

typedef struct {
    cn_serve_handler handle;
    subject about;
    cn_access_set needed;
    const char *kind; /* of the objects concerned; default: tables */
} rule;

static const rule rules[CN_ROUTE_COUNT] = {
    [CN_ROUTE_GET_CONFIG] = {cn_serve_config, .about = SIGNED_IN},
    [CN_ROUTE_LIST_DATABASES] = {cn_serve_list_databases, .about = SIGNED_IN},
    [CN_ROUTE_CREATE_DATABASE] = {cn_serve_create_database, .about = SIGNED_IN},
    [CN_ROUTE_GET_DATABASE] = {cn_serve_get_database, DATABASE, .needed = CN_MAY_DESCRIBE},
    [CN_ROUTE_ALTER_DATABASE] = {cn_serve_alter_database, DATABASE, .needed = CN_MAY_ALTER},
    [CN_ROUTE_DROP_DATABASE] = {cn_serve_drop_database, DATABASE, .needed = CN_MAY_DROP},

    [CN_ROUTE_LIST_TABLES] = {cn_serve_list_names, DATABASE, .needed = CN_MAY_DESCRIBE},
    [CN_ROUTE_LIST_TABLE_DETAILS] = {cn_serve_list_details, DATABASE, .needed = CN_MAY_DESCRIBE},
    [CN_ROUTE_LIST_ALL_TABLES] = {cn_serve_list_everywhere, .about = SIGNED_IN},
    [CN_ROUTE_CREATE_TABLE] = {cn_serve_create_table, DATABASE, .needed = CN_MAY_CREATE_TABLE},
    [CN_ROUTE_REGISTER_TABLE] = {cn_serve_register_table, DATABASE, .needed = CN_MAY_CREATE_TABLE},
    [CN_ROUTE_GET_TABLE] = {cn_serve_get_table, BRANCH, .needed = CN_MAY_DESCRIBE},
    [CN_ROUTE_GET_TABLE_BY_ID] = {cn_serve_get_table_by_id, .about = SIGNED_IN},
    [CN_ROUTE_ALTER_TABLE] = {cn_serve_alter_table, BRANCH, .needed = CN_MAY_ALTER},
    [CN_ROUTE_DROP_TABLE] = {cn_serve_drop_object, OBJECT, .needed = CN_MAY_DROP},
    [CN_ROUTE_RENAME_TABLE] = {cn_serve_rename_object, .about = SIGNED_IN},
    [CN_ROUTE_REPLACE_TABLE] = {cn_serve_replace_table, HISTORY, .needed = CN_MAY_ALTER | CN_MAY_UPDATE},
    [CN_ROUTE_ROLLBACK_SCHEMA] = {cn_serve_rollback_schema, HISTORY, .needed = CN_MAY_ALTER},
    [CN_ROUTE_AUTH_TABLE_QUERY] = {cn_serve_authorize_query, BRANCH, .needed = CN_MAY_SELECT},
    [CN_ROUTE_GET_TABLE_TOKEN] = {cn_serve_get_token, BRANCH, .needed = CN_MAY_SELECT},

    [CN_ROUTE_COMMIT_TABLE] = {cn_serve_commit, HISTORY, .needed = CN_MAY_UPDATE},
    [CN_ROUTE_ROLLBACK_TO_SNAPSHOT] = {cn_serve_rollback, HISTORY, .needed = CN_MAY_UPDATE},
    [CN_ROUTE_GET_TABLE_SNAPSHOT] = {cn_serve_latest_snapshot, HISTORY, .needed = CN_MAY_SELECT},
    [CN_ROUTE_LIST_SNAPSHOTS] = {cn_serve_list_snapshots, HISTORY, .needed = CN_MAY_SELECT},
    [CN_ROUTE_GET_VERSION_SNAPSHOT] = {cn_serve_get_snapshot, HISTORY, .needed = CN_MAY_SELECT},

    [CN_ROUTE_LIST_PARTITIONS] = {cn_serve_list_partitions, BRANCH, .needed = CN_MAY_SELECT},
    [CN_ROUTE_LIST_PARTITIONS_BY_FILTER] = {cn_serve_list_partitions, BRANCH, .needed = CN_MAY_SELECT},
    [CN_ROUTE_LIST_PARTITIONS_BY_NAMES] = {cn_serve_list_named_partitions, BRANCH, .needed = CN_MAY_SELECT},
    [CN_ROUTE_CREATE_PARTITIONS] = {cn_serve_create_partitions, BRANCH, .needed = CN_MAY_UPDATE},
    [CN_ROUTE_DROP_PARTITIONS] = {cn_serve_drop_partitions, BRANCH, .needed = CN_MAY_UPDATE},
    [CN_ROUTE_MARK_DONE_PARTITIONS] = {cn_serve_mark_partitions, BRANCH, .needed = CN_MAY_UPDATE},

    [CN_ROUTE_LIST_BRANCHES] = {cn_serve_list_branches, HISTORY, .needed = CN_MAY_SELECT},
    [CN_ROUTE_CREATE_BRANCH] = {cn_serve_create_branch, HISTORY, .needed = CN_MAY_UPDATE},
    [CN_ROUTE_DROP_BRANCH] = {cn_serve_drop_branch, HISTORY, .needed = CN_MAY_UPDATE},
    [CN_ROUTE_FAST_FORWARD_BRANCH] = {cn_serve_forward_branch, HISTORY, .needed = CN_MAY_UPDATE},
    [CN_ROUTE_RENAME_BRANCH] = {cn_serve_rename_branch, HISTORY, .needed = CN_MAY_UPDATE},
    [CN_ROUTE_LIST_TAGS] = {cn_serve_list_tags, HISTORY, .needed = CN_MAY_SELECT},
    [CN_ROUTE_CREATE_TAG] = {cn_serve_create_tag, HISTORY, .needed = CN_MAY_UPDATE},
    [CN_ROUTE_GET_TAG] = {cn_serve_get_tag, HISTORY, .needed = CN_MAY_SELECT},
    [CN_ROUTE_DROP_TAG] = {cn_serve_drop_tag, HISTORY, .needed = CN_MAY_UPDATE},
    [CN_ROUTE_LIST_CONSUMERS] = {cn_serve_list_consumers, HISTORY, .needed = CN_MAY_SELECT},
    [CN_ROUTE_RESET_CONSUMER] = {cn_serve_reset_consumer, HISTORY, .needed = CN_MAY_UPDATE},

    [CN_ROUTE_LIST_VIEWS] = {cn_serve_list_names, DATABASE, CN_MAY_DESCRIBE, CN_KIND_VIEW},
    [CN_ROUTE_LIST_VIEW_DETAILS] = {cn_serve_list_details, DATABASE, CN_MAY_DESCRIBE, CN_KIND_VIEW},
    [CN_ROUTE_LIST_ALL_VIEWS] = {cn_serve_list_everywhere, SIGNED_IN, .kind = CN_KIND_VIEW},
    [CN_ROUTE_CREATE_VIEW] = {cn_serve_create_view, DATABASE, CN_MAY_CREATE_VIEW, CN_KIND_VIEW},
    [CN_ROUTE_GET_VIEW] = {cn_serve_get_document, OBJECT, CN_MAY_DESCRIBE, CN_KIND_VIEW},
    [CN_ROUTE_ALTER_VIEW] = {cn_serve_alter_document, OBJECT, CN_MAY_ALTER, CN_KIND_VIEW},
    [CN_ROUTE_DROP_VIEW] = {cn_serve_drop_object, OBJECT, CN_MAY_DROP, CN_KIND_VIEW},
    [CN_ROUTE_RENAME_VIEW] = {cn_serve_rename_object, SIGNED_IN, .kind = CN_KIND_VIEW},

    [CN_ROUTE_LIST_FUNCTIONS] = {cn_serve_list_names, DATABASE, CN_MAY_DESCRIBE, CN_KIND_FUNCTION},
    [CN_ROUTE_LIST_FUNCTION_DETAILS] = {cn_serve_list_details, DATABASE, CN_MAY_DESCRIBE, CN_KIND_FUNCTION},
    [CN_ROUTE_LIST_ALL_FUNCTIONS] = {cn_serve_list_everywhere, SIGNED_IN, .kind = CN_KIND_FUNCTION},
    [CN_ROUTE_CREATE_FUNCTION] = {cn_serve_create_function, DATABASE, CN_MAY_CREATE_FUNCTION, CN_KIND_FUNCTION},
    [CN_ROUTE_GET_FUNCTION] = {cn_serve_get_document, OBJECT, CN_MAY_DESCRIBE, CN_KIND_FUNCTION},
    [CN_ROUTE_ALTER_FUNCTION] = {cn_serve_alter_document, OBJECT, CN_MAY_ALTER, CN_KIND_FUNCTION},
    [CN_ROUTE_DROP_FUNCTION] = {cn_serve_drop_object, OBJECT, CN_MAY_DROP, CN_KIND_FUNCTION},

    [CN_ROUTE_LIST_PERMISSIONS] = {cn_serve_list_permissions, .about = SIGNED_IN},
    [CN_ROUTE_GRANT_PERMISSION] = {cn_serve_grant, .about = SIGNED_IN},
    [CN_ROUTE_REVOKE_PERMISSION] = {cn_serve_revoke, .about = SIGNED_IN},
    [CN_ROUTE_LIST_USERS] = {cn_serve_list_users, .about = ADMIN},
    [CN_ROUTE_ADD_USER] = {cn_serve_add_user, .about = ADMIN},
    [CN_ROUTE_ROTATE_USER] = {cn_serve_rotate_user, .about = SIGNED_IN},
    [CN_ROUTE_REVOKE_USER] = {cn_serve_revoke_user, .about = ADMIN},
};

static cenote_status enter_object(cn_serve_call *call, const rule *used, cenote_error *err) {
    cn_identifier identifier;
    CN_TRY(cn_identifier_parse(call->names.items[1], call->names.items[2], NULL, call->arena, &identifier, err));
    bool is_plain_only = used->about == OBJECT || call->route == CN_ROUTE_REPLACE_TABLE;
    if (is_plain_only || identifier.system_table) CN_TRY(cn_identifier_check_plain(&identifier, "use", err));
    CN_TRY(cn_serve_enter_object(call, identifier, used->needed, err));
    if (used->about == OBJECT) return CENOTE_OK;
    if (used->about == HISTORY && call->object.body)
        return cn_fail(err, CENOTE_UNSUPPORTED, "a table of this type has no snapshots, tags or branches");
    CN_TRY(cn_served_table_open(call->server, &call->object, identifier.branch, call->arena, &call->table, err));
    bool exists = !identifier.branch;
    if (identifier.branch && !call->object.body) CN_TRY(cn_table_directory_exists(&call->table.site, &exists, err));
    return exists ? CENOTE_OK : cn_catalog_fail(err, CENOTE_NOT_FOUND, "table", call->names.items[2]);
}

cenote_status cn_serve_route(cn_serve_call *call, cenote_error *err) {
    const rule *used = &rules[call->route];
    if (!used->handle)
        return cn_fail(err, CENOTE_UNSUPPORTED, "this catalog has no policies, labels or semantic views");
    call->kind = used->kind ? used->kind : CN_KIND_TABLE;
    if (used->about == ADMIN && !call->user.is_admin)
        return cn_fail(err, CENOTE_DENIED, "%s is not an admin", call->user.name);
    if (used->about == DATABASE) CN_TRY(cn_serve_enter_database(call, call->names.items[1], used->needed, err));
    if (used->about >= OBJECT) CN_TRY(enter_object(call, used, err));
    return used->handle(call, err);
}
