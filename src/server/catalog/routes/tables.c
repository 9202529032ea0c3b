/* tables.c: the routes that define, describe and open a table. */
#include "catalog/rest/wire/changes.h"
#include "catalog/table_directory.h"
#include "history/alter.h"
#include "history/redefine.h"
#include "server/catalog/keys.h"
#include "server/catalog/routes/handlers.h"

#include <strings.h>

/* Format tables, object tables and the like have no schema files. */
static bool keeps_own_schema(const cn_schema *schema) {
    const char *type = cn_options_text(&schema->options, "type", "table");
    return strcasecmp(type, "table") == 0 || strcasecmp(type, "materialized-table") == 0;
}

/* `location` gets the option `path`, which is never stored. */
static cenote_status read_definition(cn_serve_call *call, cn_schema *out, const char **location, cenote_error *err) {
    cn_schema given;
    CN_TRY(cn_serve_read(cn_rest_schema_from_json(cn_serve_member(call, "schema"), 0, call->arena, &given, err), err));
    *location = cn_options_text(&given.options, "path", NULL);
    CN_TRY(cn_options_set(&given.options, call->arena, "path", NULL, err));
    cn_table_definition definition = {given.type,          given.partition_keys, given.primary_keys,
                                      given.options.items, given.comment,        .is_for_others = true};
    return cn_serve_read(cn_schema_define(&definition, cn_now_ms(call->server->context), call->arena, out, err), err);
}

static cenote_status keep_schema_in_row(cn_serve_call *call, const cn_schema *schema, cn_object_row *row,
                                        cenote_error *err) {
    CN_AUTO(cn_buffer) json = {0};
    CN_TRY(cn_schema_format(schema, &json, err));
    CN_SET(row->body, cn_arena_copy(call->arena, json.data, json.size), err);
    return CENOTE_OK;
}

static cn_object_row new_row(const cn_serve_call *call, const cn_identifier *identifier) {
    return (cn_object_row){.database = identifier->database,
                           .kind = CN_KIND_TABLE,
                           .name = identifier->table,
                           .audit = cn_audit_now(call->state, call->user.name)};
}

/* Storage comes before the row, so a crash between the two leaves a table that will be found, and no dead name. */
cenote_status cn_serve_create_table(cn_serve_call *call, cenote_error *err) {
    cn_identifier identifier;
    cn_schema schema;
    const char *location;
    CN_TRY(cn_serve_identifier(call, "identifier", &identifier, err));
    CN_TRY(read_definition(call, &schema, &location, err));
    cn_state_lock lock;
    CN_AUTO(cn_state_hold) hold = NULL;
    cn_object_row row = new_row(call, &identifier);
    CN_TRY(cn_serve_claim_name(call, &identifier, &lock, &hold, err));
    CN_TRY(location ? cn_warehouse_place_outside(call->server, location, &row, call->arena, err)
                    : cn_warehouse_place(call->server, &row, call->arena, err));
    CN_TRY(cn_served_table_open(call->server, &row, NULL, call->arena, &call->table, err));
    const cn_site *site = &call->table.site;
    if (keeps_own_schema(&schema)) {
        cenote_status status = cn_table_directory_create(site, &schema, err);
        if (status != CENOTE_EXISTS || !row.is_external) CN_TRY(status);
    } else {
        CN_TRY(keep_schema_in_row(call, &schema, &row, err));
        if (!row.is_external) CN_TRY(cn_store_make_directory(site->store, site->root, err));
    }
    return cn_object_insert(call->state, &row, call->arena, err);
}

cenote_status cn_serve_register_table(cn_serve_call *call, cenote_error *err) {
    cn_identifier identifier;
    const char *location;
    bool exists;
    CN_TRY(cn_serve_identifier(call, "identifier", &identifier, err));
    CN_TRY(cn_serve_text(call, "path", true, &location, err));
    cn_state_lock lock;
    CN_AUTO(cn_state_hold) hold = NULL;
    cn_object_row row = new_row(call, &identifier);
    CN_TRY(cn_serve_claim_name(call, &identifier, &lock, &hold, err));
    CN_TRY(cn_warehouse_place_outside(call->server, location, &row, call->arena, err));
    CN_TRY(cn_served_table_open(call->server, &row, NULL, call->arena, &call->table, err));
    CN_TRY(cn_table_directory_exists(&call->table.site, &exists, err));
    if (!exists) return cn_fail(err, CENOTE_INVALID, "there is no table at %s", row.path);
    return cn_object_insert(call->state, &row, call->arena, err);
}

cenote_status cn_serve_table_json(cn_serve_call *call, const cn_object_row *row, const char *name,
                                  const cn_schema *schema, json_t **out, cenote_error *err) {
    const char *path = row->is_external ? row->path : cn_warehouse_public_path(call->server, row->path, call->arena);
    json_t *json = json_pack("{s:s,s:s,s:s,s:s,s:b,s:I,s:o}", "id", row->id, "database", row->database, "name", name,
                             "path", path, "isExternal", row->is_external, "schemaId", (json_int_t)schema->id, "schema",
                             cn_rest_schema_to_json(schema));
    CN_SET(*out, cn_serve_with_audit(json, &row->audit), err);
    return CENOTE_OK;
}

cenote_status cn_serve_get_table(cn_serve_call *call, cenote_error *err) {
    cn_schema schema;
    const char *name;
    CN_SET(name, cn_rest_object_name(&call->identifier, call->arena), err);
    CN_TRY(cn_served_schema(&call->table, &call->object, call->arena, &schema, err));
    return cn_serve_table_json(call, &call->object, name, &schema, &call->reply, err);
}

cenote_status cn_serve_get_table_by_id(cn_serve_call *call, cenote_error *err) {
    const char *id = call->names.items[1];
    cn_object_row *row = &call->object;
    CN_TRY(cn_object_find(call->state, (cn_object_row){.id = id}, call->arena, row, err));
    if (row->path) CN_TRY(cn_database_find(call->state, row->database, call->arena, &call->database, err));
    if (!call->database.id) return cn_site_fail(err, CENOTE_NOT_FOUND, "table", id);
    CN_TRY(cn_rights_load(call->state, &call->user, call->database.id, id, &call->rights, err));
    CN_TRY(cn_serve_require(call, cn_rights_on_object(&call->rights, &call->database, row), CN_MAY_DESCRIBE, id, err));
    call->identifier = (cn_identifier){.database = row->database, .table = row->name};
    CN_TRY(cn_served_table_open(call->server, row, NULL, call->arena, &call->table, err));
    return cn_serve_get_table(call, err);
}

static cenote_status alter_in_row(cn_serve_call *call, cn_schema_changes changes, cenote_error *err) {
    CN_AUTO(cn_state_hold) hold = NULL;
    cn_object_row *row = &call->object;
    cn_schema before, after;
    CN_TRY(cn_state_hold_take(&call->table.lock, &hold, err));
    CN_TRY(cn_object_find(call->state, *row, call->arena, row, err));
    CN_TRY(cn_served_schema(&call->table, row, call->arena, &before, err));
    CN_TRY(cn_schema_apply(&before, changes, true, cn_now_ms(call->server->context), call->arena, &after, err));
    CN_TRY(keep_schema_in_row(call, &after, row, err));
    return cn_object_update(call->state, row, call->user.name, err);
}

cenote_status cn_serve_alter_table(cn_serve_call *call, cenote_error *err) {
    cn_schema_changes changes;
    cn_schema schema;
    CN_TRY(cn_serve_read(cn_rest_changes_from_json(cn_serve_member(call, "changes"), call->arena, &changes, err), err));
    for (const cn_schema_change *change = changes.items; change < changes.items + changes.count; change++)
        if (change->key && (strcmp(change->key, "type") == 0 || strcmp(change->key, "path") == 0))
            return cn_fail(err, CENOTE_INVALID, "the option '%s' cannot be changed", change->key);
    if (call->object.body) return alter_in_row(call, changes, err);
    CN_TRY(cn_history_alter(&call->table.site, &call->table.lock.base, changes, false, call->arena, &schema, err));
    return cn_object_update(call->state, &call->object, call->user.name, err);
}

cenote_status cn_serve_replace_table(cn_serve_call *call, cenote_error *err) {
    cn_schema schema;
    const char *location;
    CN_TRY(read_definition(call, &schema, &location, err));
    if (!keeps_own_schema(&schema)) return cn_fail(err, CENOTE_UNSUPPORTED, "a table cannot change its type");
    CN_TRY(cn_history_replace(&call->table.site, &call->table.lock.base, &schema, err));
    return cn_object_update(call->state, &call->object, call->user.name, err);
}

cenote_status cn_serve_rollback_schema(cn_serve_call *call, cenote_error *err) {
    int64_t id;
    CN_TRY(cn_serve_int(call, "schemaId", true, &id, err));
    return cn_history_rollback_schema(&call->table.site, &call->table.lock.base, id, err);
}

cenote_status cn_serve_authorize_query(cn_serve_call *call, cenote_error *err) {
    return cn_serve_reply(call, json_pack("{s:[],s:{}}", "filter", "columnMasking"), err);
}

cenote_status cn_serve_get_token(cn_serve_call *call, cenote_error *err) {
    if (call->server->options.no_credentials || call->object.is_external)
        return cn_fail(err, CENOTE_UNSUPPORTED, "there are no credentials for this table: bring your own");
    cn_key_request request = {&call->user, &call->object, (call->access & CN_MAY_UPDATE) != 0,
                              cn_pairs_find(&call->incoming->request.headers, "Host")};
    return cn_keys_issue(call->server, &request, &call->reply, err);
}
