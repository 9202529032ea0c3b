/* permissions.c: grants. Giving or taking one needs GRANT on its resource, and the access itself. A user is shown their
 * own, and those on what they may grant. */
#include "net/dates.h"
#include "server/catalog/routes/handlers.h"

#define OBJECT_ACCESS (CN_MAY_DESCRIBE | CN_MAY_SELECT | CN_MAY_ALTER | CN_MAY_DROP | CN_MAY_GRANT)
#define CREATE_ACCESS (CN_MAY_CREATE_TABLE | CN_MAY_CREATE_VIEW | CN_MAY_CREATE_FUNCTION)

typedef enum { OF_CATALOG, OF_DATABASE, OF_OBJECT } level;

typedef struct {
    const char *name;
    level at;
    const char *member; /* that names an object of this type */
    cn_access_set meaningful;
} resource_type;

static const resource_type types[] = {
    {CN_TYPE_CATALOG, OF_CATALOG, NULL, CN_MAY_CREATE_DATABASE | CN_MAY_LIST | CN_MAY_GRANT},
    {CN_TYPE_CATALOG_ALL, OF_CATALOG, NULL, CN_MAY_ALL & ~CN_MAY_CREATE_DATABASE},
    {CN_TYPE_DATABASE, OF_DATABASE, NULL, (OBJECT_ACCESS & ~CN_MAY_SELECT) | CN_MAY_LIST | CREATE_ACCESS},
    {CN_TYPE_DATABASE_ALL, OF_DATABASE, NULL, OBJECT_ACCESS | CN_MAY_UPDATE},
    {CN_KIND_TABLE, OF_OBJECT, "table", OBJECT_ACCESS | CN_MAY_UPDATE},
    {CN_KIND_VIEW, OF_OBJECT, "view", OBJECT_ACCESS},
    {CN_KIND_FUNCTION, OF_OBJECT, "function", OBJECT_ACCESS},
};

static cenote_status type_named(const char *name, const resource_type **out, cenote_error *err) {
    for (*out = types; name && *out < types + CN_COUNT(types); ++*out)
        if (strcmp((*out)->name, name) == 0) return CENOTE_OK;
    if (name && strcmp(name, "COLUMN") == 0)
        return cn_fail(err, CENOTE_UNSUPPORTED, "columns cannot be granted: a table's keys open all its files");
    return cn_fail(err, CENOTE_INVALID, "unknown resource type '%s'", name ? name : "");
}

static cn_access_set rights_on(const cn_rights *rights, const resource_type *type, const cn_database_row *database,
                               const cn_object_row *object) {
    bool inside = cn_ends_with(type->name, "_ALL");
    if (type->at == OF_CATALOG) return inside ? cn_rights_in_catalog(rights) : cn_rights_on_catalog(rights);
    if (type->at == OF_OBJECT) return cn_rights_on_object(rights, database, object);
    return inside ? cn_rights_in_database(rights, database) : cn_rights_on_database(rights, database);
}

typedef struct {
    const resource_type *type;
    const char *id, *access, *principal;
} assignment;

static cenote_status enter_resource(cn_serve_call *call, assignment *out, cenote_error *err) {
    const json_t *resource = cn_serve_member(call, "resource");
    CN_TRY(type_named(json_string_value(json_object_get(resource, "type")), &out->type, err));
    out->id = "";
    if (out->type->at == OF_CATALOG) return cn_rights_load(call->state, &call->user, NULL, NULL, &call->rights, err);
    const char *database, *name;
    cn_identifier identifier;
    CN_TRY(cn_serve_read(cn_meta_json_text(resource, "database", true, call->arena, &database, err), err));
    if (out->type->at == OF_DATABASE) {
        CN_TRY(cn_serve_enter_database(call, database, 0, err));
        out->id = call->database.id;
        return CENOTE_OK;
    }
    call->kind = out->type->name;
    CN_TRY(cn_serve_read(cn_meta_json_text(resource, out->type->member, true, call->arena, &name, err), err));
    CN_TRY(cn_identifier_parse(database, name, NULL, call->arena, &identifier, err));
    CN_TRY(cn_identifier_check_plain(&identifier, "grant", err));
    CN_TRY(cn_serve_enter_object(call, identifier, CN_MAY_GRANT, err));
    out->id = call->object.id;
    return CENOTE_OK;
}

static cenote_status read_assignment(cn_serve_call *call, assignment *out, cenote_error *err) {
    CN_TRY(cn_serve_text(call, "access", true, &out->access, err));
    CN_TRY(cn_serve_text(call, "principal", true, &out->principal, err));
    CN_TRY(enter_resource(call, out, err));
    cn_access_set access = cn_access_named(out->access) & out->type->meaningful;
    if (!access) return cn_fail(err, CENOTE_INVALID, "%s is not an access to a %s", out->access, out->type->name);
    return cn_serve_require(call, rights_on(&call->rights, out->type, &call->database, &call->object),
                            access | CN_MAY_GRANT, "that resource", err);
}

cenote_status cn_serve_grant(cn_serve_call *call, cenote_error *err) {
    assignment given;
    const char *expiry = NULL;
    int64_t expires_ms = INT64_MAX;
    CN_TRY(read_assignment(call, &given, err));
    CN_TRY(cn_serve_text(call, "expireTime", false, &expiry, err));
    if (expiry && !cn_wire_date_parse(expiry, CN_DATE_ISO, &expires_ms))
        return cn_fail(err, CENOTE_INVALID, "'expireTime' must be a time such as 2030-01-31T12:00:00Z");
    cn_state_number expires = cn_state_number_of(expires_ms);
    cn_sql_result result;
    CN_TRY(cn_state_run(call->state,
                        CN_STATEMENT("INSERT INTO cenote_grants SELECT name, $2, $3, $4, CAST($5 AS BIGINT) FROM "
                                     "cenote_users WHERE name = $1 ON CONFLICT (principal, resource_id, resource_type, "
                                     "access) DO UPDATE SET expires_ms = excluded.expires_ms",
                                     given.principal, given.id, given.type->name, given.access, expires.text),
                        NULL, &result, err));
    return result.changed_rows ? CENOTE_OK : cn_site_fail(err, CENOTE_NOT_FOUND, "user", given.principal);
}

cenote_status cn_serve_revoke(cn_serve_call *call, cenote_error *err) {
    assignment given;
    CN_TRY(read_assignment(call, &given, err));
    return cn_state_run(call->state,
                        CN_STATEMENT("DELETE FROM cenote_grants WHERE principal = $1 AND resource_id = $2 AND "
                                     "resource_type = $3 AND access = $4",
                                     given.principal, given.id, given.type->name, given.access),
                        NULL, NULL, err);
}

enum { PRINCIPAL, TYPE, ACCESS, EXPIRES, DATABASE, DATABASE_ID, DATABASE_OWNER, OBJECT, OBJECT_ID, OBJECT_OWNER };
#define ASSIGNMENTS \
    "SELECT principal, resource_type, access, expires_ms, d.name, d.id, d.owner, o.name, o.id, o.owner " \
    "FROM cenote_grants LEFT JOIN cenote_objects o ON o.id = resource_id " \
    "LEFT JOIN cenote_databases d ON d.id = resource_id OR d.name = o.database_name WHERE expires_ms > $1"

static bool passes(const cn_serve_call *call, const char *parameter, const char *value) {
    const char *wanted = cn_serve_parameter(call, parameter);
    return !wanted || (value && strcmp(wanted, value) == 0);
}

static bool is_shown(const cn_serve_call *call, const resource_type *type, const char *const *cells) {
    if ((type->at >= OF_DATABASE && !cells[DATABASE_ID]) || (type->at == OF_OBJECT && !cells[OBJECT_ID])) return false;
    for (const resource_type *other = types; other < types + CN_COUNT(types); other++)
        if (other->member && !passes(call, other->member, other == type ? cells[OBJECT] : NULL)) return false;
    if (!passes(call, "resourceType", type->name) || !passes(call, "database", cells[DATABASE]) ||
        !passes(call, "principal", cells[PRINCIPAL]) || !passes(call, "access", cells[ACCESS]))
        return false;
    cn_database_row database = {cells[DATABASE_ID], .audit.owner = cells[DATABASE_OWNER]};
    cn_object_row object = {cells[OBJECT_ID], .audit.owner = cells[OBJECT_OWNER]};
    return strcmp(cells[PRINCIPAL], call->user.name) == 0 ||
           (rights_on(&call->rights, type, &database, &object) & CN_MAY_GRANT);
}

static cenote_status render(cn_serve_call *call, const cn_page_entry *entry, json_t **out, cenote_error *err) {
    (void)call;
    const char *const *cells = entry->item;
    const resource_type *type;
    CN_TRY(type_named(cells[TYPE], &type, err));
    int64_t expires_ms = cn_state_number_in(cells[EXPIRES]);
    cn_date_text expiry = cn_wire_date(expires_ms, CN_DATE_ISO);
    CN_SET(*out,
           json_pack("{s:{s:s,s:s*,s:s*},s:s,s:s,s:s*}", "resource", "type", type->name, "database", cells[DATABASE],
                     type->member ? type->member : "", cells[OBJECT], "access", cells[ACCESS], "principal",
                     cells[PRINCIPAL], "expireTime", expires_ms == INT64_MAX ? NULL : expiry.text),
           err);
    return CENOTE_OK;
}

cenote_status cn_serve_list_permissions(cn_serve_call *call, cenote_error *err) {
    CN_AUTO(cn_page) page = {"permissions", .render = render};
    const resource_type *type;
    const char *asked = cn_serve_parameter(call, "resourceType");
    cn_state_number now = cn_state_number_of(cn_now_ms(call->server->context));
    cn_sql_result found;
    if (asked) CN_TRY(type_named(asked, &type, err));
    CN_TRY(cn_rights_load_all(call->state, &call->user, &call->rights, err));
    CN_TRY(cn_state_run(call->state, CN_STATEMENT(ASSIGNMENTS, now.text), call->arena, &found, err));
    for (size_t row = 0; row < found.row_count; row++) {
        const char *const *cells = cn_state_row(&found, row);
        CN_TRY(type_named(cells[TYPE], &type, err));
        if (!is_shown(call, type, cells)) continue;
        const char *key =
            cn_arena_printf(call->arena, "%s/%s/%s/%s/%s", cells[PRINCIPAL], cells[DATABASE] ? cells[DATABASE] : "",
                            cells[OBJECT] ? cells[OBJECT] : "", cells[TYPE], cells[ACCESS]);
        CN_TRY(cn_page_add(&page, key, cells, err));
    }
    return cn_page_reply(call, &page, err);
}
