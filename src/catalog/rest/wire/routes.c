/* routes.c: the table of routes, and the walks over their patterns. */
#include "catalog/rest/wire/routes.h"

#include "net/encoding.h"

#include <strings.h>

#define IN_CATALOG "/v1/{prefix}"
#define IN_DATABASE IN_CATALOG "/databases/{database}"
#define IN_TABLE IN_DATABASE "/tables/{table}"

const cn_rest_route_form cn_rest_routes[CN_ROUTE_COUNT] = {
    [CN_ROUTE_GET_CONFIG] = {"GET", "/v1/config", "GetConfig"},
    [CN_ROUTE_LIST_DATABASES] = {"GET", IN_CATALOG "/databases", "ListDatabases"},
    [CN_ROUTE_CREATE_DATABASE] = {"POST", IN_CATALOG "/databases", "CreateDatabase"},
    [CN_ROUTE_GET_DATABASE] = {"GET", IN_DATABASE, "GetDatabase"},
    [CN_ROUTE_ALTER_DATABASE] = {"POST", IN_DATABASE, "AlterDatabase"},
    [CN_ROUTE_DROP_DATABASE] = {"DELETE", IN_DATABASE, "DropDatabase"},
    [CN_ROUTE_REGISTER_TABLE] = {"POST", IN_DATABASE "/register", "RegisterTable"},
    [CN_ROUTE_LIST_TABLES] = {"GET", IN_DATABASE "/tables", "ListTables"},
    [CN_ROUTE_CREATE_TABLE] = {"POST", IN_DATABASE "/tables", "CreateTable"},
    [CN_ROUTE_LIST_TABLE_DETAILS] = {"GET", IN_DATABASE "/table-details", "ListTableDetails"},
    [CN_ROUTE_GET_TABLE] = {"GET", IN_TABLE, "GetTable"},
    [CN_ROUTE_ALTER_TABLE] = {"POST", IN_TABLE, "AlterTable"},
    [CN_ROUTE_DROP_TABLE] = {"DELETE", IN_TABLE, "DropTable"},
    [CN_ROUTE_RENAME_TABLE] = {"POST", IN_CATALOG "/tables/rename", "RenameTable"},
    [CN_ROUTE_AUTH_TABLE_QUERY] = {"POST", IN_TABLE "/auth", "AuthTableQuery"},
    [CN_ROUTE_COMMIT_TABLE] = {"POST", IN_TABLE "/commit", "CommitTable"},
    [CN_ROUTE_GET_TABLE_TOKEN] = {"GET", IN_TABLE "/token", "GetTableToken"},
    [CN_ROUTE_ROLLBACK_TO_SNAPSHOT] = {"POST", IN_TABLE "/rollback", "RollbackToSnapshot"},
    [CN_ROUTE_GET_TABLE_SNAPSHOT] = {"GET", IN_TABLE "/snapshot", "GetTableSnapshot"},
    [CN_ROUTE_LIST_SNAPSHOTS] = {"GET", IN_TABLE "/snapshots", "ListSnapshots"},
    [CN_ROUTE_GET_VERSION_SNAPSHOT] = {"GET", IN_TABLE "/snapshots/{version}", "GetVersionSnapshot"},
    [CN_ROUTE_LIST_PARTITIONS] = {"GET", IN_TABLE "/partitions", "ListPartitions"},
    [CN_ROUTE_CREATE_PARTITIONS] = {"POST", IN_TABLE "/partitions", "CreatePartitions"},
    [CN_ROUTE_DROP_PARTITIONS] = {"POST", IN_TABLE "/partitions/drop", "DropPartitions"},
    [CN_ROUTE_MARK_DONE_PARTITIONS] = {"POST", IN_TABLE "/partitions/mark", "MarkDonePartitions"},
    [CN_ROUTE_LIST_PARTITIONS_BY_NAMES] = {"POST", IN_TABLE "/partitions/list-by-names", "ListPartitionsByNames"},
    [CN_ROUTE_LIST_PARTITIONS_BY_FILTER] = {"POST", IN_TABLE "/partitions/list-by-filter", "ListPartitionsByFilter"},
    [CN_ROUTE_LIST_BRANCHES] = {"GET", IN_TABLE "/branches", "ListBranches"},
    [CN_ROUTE_CREATE_BRANCH] = {"POST", IN_TABLE "/branches", "CreateBranch"},
    [CN_ROUTE_DROP_BRANCH] = {"DELETE", IN_TABLE "/branches/{branch}", "DropBranch"},
    [CN_ROUTE_FAST_FORWARD_BRANCH] = {"POST", IN_TABLE "/branches/{branch}/forward", "FastForwardBranch"},
    [CN_ROUTE_LIST_TAGS] = {"GET", IN_TABLE "/tags", "ListTags"},
    [CN_ROUTE_CREATE_TAG] = {"POST", IN_TABLE "/tags", "CreateTag"},
    [CN_ROUTE_GET_TAG] = {"GET", IN_TABLE "/tags/{tag}", "GetTag"},
    [CN_ROUTE_DROP_TAG] = {"DELETE", IN_TABLE "/tags/{tag}", "DropTag"},
    [CN_ROUTE_LIST_POLICIES] = {"GET", IN_TABLE "/policies", "ListPolicies"},
    [CN_ROUTE_CREATE_POLICY] = {"POST", IN_TABLE "/policies", "CreatePolicy"},
    [CN_ROUTE_DROP_POLICY] = {"POST", IN_TABLE "/policies/drop", "DropPolicy"},
    [CN_ROUTE_LIST_VIEWS] = {"GET", IN_DATABASE "/views", "ListViews"},
    [CN_ROUTE_CREATE_VIEW] = {"POST", IN_DATABASE "/views", "CreateView"},
    [CN_ROUTE_LIST_VIEW_DETAILS] = {"GET", IN_DATABASE "/view-details", "ListViewDetails"},
    [CN_ROUTE_GET_VIEW] = {"GET", IN_DATABASE "/views/{view}", "GetView"},
    [CN_ROUTE_ALTER_VIEW] = {"POST", IN_DATABASE "/views/{view}", "AlterView"},
    [CN_ROUTE_DROP_VIEW] = {"DELETE", IN_DATABASE "/views/{view}", "DropView"},
    [CN_ROUTE_RENAME_VIEW] = {"POST", IN_CATALOG "/views/rename", "RenameView"},
    [CN_ROUTE_LIST_SEMANTIC_VIEWS] = {"GET", IN_DATABASE "/semantic-views", "ListSemanticViews"},
    [CN_ROUTE_GET_SEMANTIC_VIEW] = {"GET", IN_DATABASE "/semantic-views/{semanticView}", "GetSemanticView"},
    [CN_ROUTE_UPSERT_SEMANTIC_VIEW] = {"POST", IN_DATABASE "/semantic-views/{semanticView}", "UpsertSemanticView"},
    [CN_ROUTE_DELETE_SEMANTIC_VIEW] = {"DELETE", IN_DATABASE "/semantic-views/{semanticView}", "DeleteSemanticView"},
    [CN_ROUTE_LIST_FUNCTIONS] = {"GET", IN_DATABASE "/functions", "ListFunctions"},
    [CN_ROUTE_CREATE_FUNCTION] = {"POST", IN_DATABASE "/functions", "CreateFunction"},
    [CN_ROUTE_GET_FUNCTION] = {"GET", IN_DATABASE "/functions/{function}", "GetFunction"},
    [CN_ROUTE_ALTER_FUNCTION] = {"POST", IN_DATABASE "/functions/{function}", "AlterFunction"},
    [CN_ROUTE_DROP_FUNCTION] = {"DELETE", IN_DATABASE "/functions/{function}", "DropFunction"},
    [CN_ROUTE_LIST_PERMISSIONS] = {"GET", IN_CATALOG "/permissions", "ListPermissionAssignments"},
    [CN_ROUTE_GRANT_PERMISSION] = {"POST", IN_CATALOG "/permissions/grant", "GrantPermissionAssignment"},
    [CN_ROUTE_REVOKE_PERMISSION] = {"POST", IN_CATALOG "/permissions/revoke", "RevokePermissionAssignment"},
    [CN_ROUTE_LIST_LABELS] = {"GET", IN_CATALOG "/labels", "ListLabels"},
    [CN_ROUTE_GET_LABEL] = {"POST", IN_CATALOG "/labels/get", "GetLabel"},
    [CN_ROUTE_UPSERT_LABEL] = {"POST", IN_CATALOG "/labels/upsert", "UpsertLabel"},
    [CN_ROUTE_DELETE_LABEL] = {"POST", IN_CATALOG "/labels/delete", "DeleteLabel"},
    [CN_ROUTE_LIST_ALL_TABLES] = {"GET", IN_CATALOG "/tables", NULL},
    [CN_ROUTE_LIST_ALL_VIEWS] = {"GET", IN_CATALOG "/views", NULL},
    [CN_ROUTE_LIST_ALL_FUNCTIONS] = {"GET", IN_CATALOG "/functions", NULL},
    [CN_ROUTE_GET_TABLE_BY_ID] = {"GET", IN_CATALOG "/tables/id/{id}", NULL},
    [CN_ROUTE_REPLACE_TABLE] = {"POST", IN_TABLE "/replace", NULL},
    [CN_ROUTE_ROLLBACK_SCHEMA] = {"POST", IN_TABLE "/rollback-schema", NULL},
    [CN_ROUTE_LIST_CONSUMERS] = {"GET", IN_TABLE "/consumers", NULL},
    [CN_ROUTE_RESET_CONSUMER] = {"POST", IN_TABLE "/consumers/reset", NULL},
    [CN_ROUTE_LIST_FUNCTION_DETAILS] = {"GET", IN_DATABASE "/function-details", NULL},
    [CN_ROUTE_RENAME_BRANCH] = {"POST", IN_TABLE "/branches/{branch}/rename", NULL},
    [CN_ROUTE_LIST_USERS] = {"GET", IN_CATALOG "/cenote/users", NULL},
    [CN_ROUTE_ADD_USER] = {"POST", IN_CATALOG "/cenote/users", NULL},
    [CN_ROUTE_ROTATE_USER] = {"POST", IN_CATALOG "/cenote/users/{user}/rotate", NULL},
    [CN_ROUTE_REVOKE_USER] = {"DELETE", IN_CATALOG "/cenote/users/{user}", NULL},
};

void cn_rest_encode(cn_buffer *out, const char *text) {
    static const char kept[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-*_";
    for (; *text; text++) {
        if (strchr(kept, *text) || *text == ' ')
            cn_buffer_append_byte(out, *text == ' ' ? '+' : (uint8_t)*text);
        else
            cn_buffer_printf(out, "%%%02X", (uint8_t)*text);
    }
}

static cenote_status check_segment(cn_bytes kind, const char *name, cenote_error *err) {
    if (!name || !name[strspn(name, " \t\r\n\v\f")])
        return cn_fail(err, CENOTE_INVALID, "the %.*s name is blank", (int)kind.size, kind.data);
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "the %.*s name cannot be '%s'", (int)kind.size, kind.data, name);
}

cenote_status cn_rest_append_segment(cn_buffer *out, cn_bytes kind, const char *name, cenote_error *err) {
    CN_TRY(check_segment(kind, name, err));
    cn_buffer_append_byte(out, '/');
    cn_rest_encode(out, name);
    return cn_buffer_check(out, err);
}

/* Takes "/segment" off the front of a path or a pattern, and gives the segment. */
static cn_bytes take_segment(const char **path) {
    cn_bytes segment = {(const uint8_t *)*path + 1, strcspn(*path + 1, "/")};
    *path += 1 + segment.size;
    return segment;
}

static bool is_variable(cn_bytes segment) { return segment.data[0] == '{'; }
static cn_bytes variable_name(cn_bytes segment) { return (cn_bytes){segment.data + 1, segment.size - 2}; }

cenote_status cn_rest_path(cn_rest_route route, cn_rest_names names, cn_buffer *out, cenote_error *err) {
    const char **name = names.items;
    for (const char *pattern = cn_rest_routes[route].pattern; *pattern;) {
        cn_bytes segment = take_segment(&pattern);
        if (is_variable(segment))
            CN_TRY(cn_rest_append_segment(out, variable_name(segment), *name++, err));
        else
            cn_buffer_printf(out, "/%.*s", (int)segment.size, segment.data);
    }
    return cn_buffer_check(out, err);
}

static bool matches(const char *pattern, const char *path) {
    while (*pattern && *path == '/') {
        cn_bytes wanted = take_segment(&pattern), given = take_segment(&path);
        if (is_variable(wanted) ? given.size == 0 : !cn_bytes_equal(wanted, given)) return false;
    }
    return !*pattern && !*path;
}

cn_rest_route cn_rest_route_find(const char *method, const char *path) {
    int route = 0;
    while (route < CN_ROUTE_COUNT &&
           !(strcasecmp(cn_rest_routes[route].method, method) == 0 && matches(cn_rest_routes[route].pattern, path)))
        route++;
    return (cn_rest_route)route;
}

cenote_status cn_rest_route_names(cn_rest_route route, const char *path, cn_arena *arena, cn_rest_names *out,
                                  cenote_error *err) {
    cn_rest_names names = {0};
    const char **name = names.items;
    for (const char *pattern = cn_rest_routes[route].pattern; *pattern;) {
        cn_bytes wanted = take_segment(&pattern), given = take_segment(&path);
        if (!is_variable(wanted)) continue;
        CN_AUTO(cn_buffer) text = {0};
        if (!cn_url_decode(given, CN_URL_FORM, &text)) return cn_fail(err, CENOTE_INVALID, "the path has a bad escape");
        CN_SET(*name, text.failed ? NULL : cn_arena_text(arena, cn_buffer_text(&text)), err);
        CN_TRY(check_segment(variable_name(wanted), *name++, err));
    }
    *out = names;
    return CENOTE_OK;
}
