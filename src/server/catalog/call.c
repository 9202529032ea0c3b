/* call.c: reads the parts of a request, and finds what it names. */
#include "server/catalog/call.h"

#include "catalog/catalog.h"
#include "catalog/table_directory.h"

const char *cn_serve_parameter(const cn_serve_call *call, const char *name) {
    const char *value = cn_pairs_find(&call->incoming->request.query, name);
    return value && *value ? value : NULL;
}

json_t *cn_serve_member(const cn_serve_call *call, const char *key) {
    json_t *member = json_object_get(call->body, key);
    return json_is_null(member) ? NULL : member;
}

cenote_status cn_serve_read(cenote_status status, cenote_error *err) {
    if (status != CENOTE_CORRUPT && status != CENOTE_UNSUPPORTED) return status;
    return err->code = CENOTE_INVALID;
}

cenote_status cn_serve_text(cn_serve_call *call, const char *key, bool required, const char **out, cenote_error *err) {
    return cn_serve_read(cn_meta_json_text(call->body, key, required, call->arena, out, err), err);
}

cenote_status cn_serve_int(cn_serve_call *call, const char *key, bool required, int64_t *out, cenote_error *err) {
    return cn_serve_read(cn_meta_json_int(call->body, key, required, out, err), err);
}

cenote_status cn_serve_identifier(cn_serve_call *call, const char *key, cn_identifier *out, cenote_error *err) {
    const json_t *json = cn_serve_member(call, key);
    const char *database = json_string_value(json_object_get(json, "database"));
    const char *object = json_string_value(json_object_get(json, "object"));
    if (!database || !object) return cn_fail(err, CENOTE_INVALID, "'%s' needs a database and an object", key);
    CN_TRY(cn_identifier_parse(database, object, NULL, call->arena, out, err));
    return cn_identifier_check_plain(out, "use", err);
}

cenote_status cn_serve_reply(cn_serve_call *call, json_t *json, cenote_error *err) {
    json_decref(call->reply);
    CN_SET(call->reply, json, err);
    return CENOTE_OK;
}

json_t *cn_serve_with_audit(json_t *json, const cn_audit *audit) {
    json_auto_t *taken = json;
    json_auto_t *fields = json_pack("{s:s?,s:s?,s:I,s:s?,s:I}", "owner", audit->owner, "createdBy", audit->created_by,
                                    "createdAt", (json_int_t)audit->created_ms, "updatedBy", audit->updated_by,
                                    "updatedAt", (json_int_t)audit->updated_ms);
    return json_object_update(taken, fields) == 0 ? json_incref(taken) : NULL;
}

cenote_status cn_serve_dump(cn_serve_call *call, const json_t *json, const char **out, cenote_error *err) {
    CN_AUTO_FREE char *text = NULL;
    CN_SET(text, json_dumps(json, JSON_COMPACT), err);
    CN_SET(*out, cn_arena_text(call->arena, text), err);
    return CENOTE_OK;
}

cenote_status cn_serve_require(const cn_serve_call *call, cn_access_set has, cn_access_set needed, const char *what,
                               cenote_error *err) {
    if (!(needed & ~has)) return CENOTE_OK;
    return cn_fail(err, CENOTE_DENIED, "%s has no %s on %s", call->user.name, cn_access_name(needed & ~has), what);
}

static cenote_status weigh_database(cn_serve_call *call, cenote_error *err) {
    bool is_seen;
    CN_TRY(cn_rights_load(call->state, &call->user, call->database.id, NULL, &call->rights, err));
    CN_TRY(cn_rights_see_database(call->state, &call->rights, &call->database, &is_seen, err));
    call->access = cn_rights_on_database(&call->rights, &call->database) | (is_seen ? CN_MAY_DESCRIBE : 0);
    return CENOTE_OK;
}

cenote_status cn_serve_enter_database(cn_serve_call *call, const char *name, cn_access_set needed, cenote_error *err) {
    CN_TRY(cn_identifier_check_part("database", name, err));
    CN_TRY(cn_warehouse_database(call->server, name, call->arena, &call->database, err));
    if (!call->database.id) return cn_catalog_fail(err, CENOTE_NOT_FOUND, "database", name);
    CN_TRY(weigh_database(call, err));
    return cn_serve_require(call, call->access, needed, name, err);
}

cenote_status cn_serve_fail_object(const cn_serve_call *call, cenote_status status, const cn_identifier *identifier,
                                   cenote_error *err) {
    char kind[16] = {0};
    for (size_t i = 0; call->kind[i]; i++) kind[i] = (char)(call->kind[i] | ('a' - 'A'));
    cn_identifier_label label = cn_identifier_name(identifier);
    return cn_catalog_fail(err, status, kind, label.text);
}

static cn_object_row key_of(const cn_serve_call *call, const cn_identifier *identifier) {
    return (cn_object_row){.database = identifier->database, .kind = call->kind, .name = identifier->table};
}

cenote_status cn_serve_enter_object(cn_serve_call *call, cn_identifier identifier, cn_access_set needed,
                                    cenote_error *err) {
    cn_identifier_label label = cn_identifier_name(&identifier);
    call->identifier = identifier;
    call->object = (cn_object_row){0};
    CN_TRY(cn_warehouse_database(call->server, identifier.database, call->arena, &call->database, err));
    if (!call->database.id) return cn_serve_fail_object(call, CENOTE_NOT_FOUND, &identifier, err);
    CN_TRY(cn_warehouse_object(call->server, key_of(call, &identifier), call->arena, &call->object, err));
    if (!call->object.id) {
        /* Whoever cannot see the database gets the same answer for every name in it. */
        CN_TRY(weigh_database(call, err));
        if (!call->access) CN_TRY(cn_serve_require(call, 0, needed, label.text, err));
        return cn_serve_fail_object(call, CENOTE_NOT_FOUND, &identifier, err);
    }
    CN_TRY(cn_rights_load(call->state, &call->user, call->database.id, call->object.id, &call->rights, err));
    call->access = cn_rights_on_object(&call->rights, &call->database, &call->object);
    return cn_serve_require(call, call->access, needed, label.text, err);
}

/* A drop that was cut short, or one behind the server's back, leaves a row and no table. */
static cenote_status forget_if_gone(cn_serve_call *call, cn_object_row *row, cenote_error *err) {
    if (!row->path || row->is_external || row->body) return CENOTE_OK;
    CN_AUTO(cn_served_table) table = {0};
    bool has_remains;
    CN_TRY(cn_served_table_open(call->server, row, NULL, call->arena, &table, err));
    CN_TRY(cn_table_directory_has_remains(&table.site, &has_remains, err));
    if (has_remains) return CENOTE_OK;
    cenote_status status = cn_warehouse_drop_object(call->server, row, err);
    row->id = NULL;
    return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
}

cenote_status cn_serve_claim_name(cn_serve_call *call, const cn_identifier *identifier, cn_state_lock *lock,
                                  cn_state_hold *hold, cenote_error *err) {
    if (strcmp(identifier->database, call->database.name) != 0)
        return cn_fail(err, CENOTE_INVALID, "the path and the body name different databases");
    cn_object_row taken;
    cn_database_row database;
    CN_TRY(cn_warehouse_object(call->server, key_of(call, identifier), call->arena, &taken, err));
    *lock = cn_state_names_lock(call->state);
    CN_TRY(cn_state_hold_take(lock, hold, err));
    CN_TRY(cn_database_find(call->state, call->database.name, call->arena, &database, err));
    if (!database.id || strcmp(database.id, call->database.id) != 0)
        return cn_catalog_fail(err, CENOTE_NOT_FOUND, "database", call->database.name);
    CN_TRY(cn_object_find(call->state, key_of(call, identifier), call->arena, &taken, err));
    if (taken.id) CN_TRY(forget_if_gone(call, &taken, err));
    return taken.id ? cn_serve_fail_object(call, CENOTE_EXISTS, identifier, err) : CENOTE_OK;
}
