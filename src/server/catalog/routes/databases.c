/* databases.c: the handshake, and the routes of databases. */
#include "base/json_load.h"
#include "catalog/catalog.h"
#include "net/encoding.h"
#include "server/catalog/routes/handlers.h"

cenote_status cn_serve_config(cn_serve_call *call, cenote_error *err) {
    const cn_catalog_server_options *options = &call->server->options;
    const char *asked = cn_serve_parameter(call, "warehouse");
    if (asked && strcmp(asked, options->name) != 0)
        return cn_fail(err, CENOTE_INVALID, "this catalog is named '%s': give that as the warehouse", options->name);
    /* Some clients read only the defaults. */
    json_auto_t *settings = json_pack("{s:s,s:s,s:s}", "prefix", options->name, "data-token.enabled",
                                      options->no_credentials ? "false" : "true", CN_REST_GUARD_OPTION, "true");
    return cn_serve_reply(call, json_pack("{s:O,s:O}", "defaults", settings, "overrides", settings), err);
}

static cenote_status render_if_seen(cn_serve_call *call, const cn_page_entry *entry, json_t **out, cenote_error *err) {
    bool is_seen = cn_rights_on_catalog(&call->rights) & CN_MAY_LIST;
    if (!is_seen) CN_TRY(cn_rights_see_database(call->state, &call->rights, entry->item, &is_seen, err));
    if (is_seen) CN_SET(*out, json_string(entry->key), err);
    return CENOTE_OK;
}

cenote_status cn_serve_list_databases(cn_serve_call *call, cenote_error *err) {
    CN_AUTO(cn_page) page = {"databases", .render = render_if_seen};
    cn_name_pattern pattern;
    cn_database_rows rows;
    CN_TRY(cn_name_pattern_parse(cn_serve_parameter(call, "databaseNamePattern"), call->arena, &pattern, err));
    CN_TRY(cn_warehouse_databases(call->server, call->arena, &rows, err));
    CN_TRY(cn_rights_load_all(call->state, &call->user, &call->rights, err));
    for (const cn_database_row *row = rows.items; row < rows.items + rows.count; row++)
        if (cn_name_pattern_matches(pattern, row->name)) CN_TRY(cn_page_add(&page, row->name, row, err));
    return cn_page_reply(call, &page, err);
}

static cenote_status read_options(cn_serve_call *call, const char *key, json_t **out, cenote_error *err) {
    cn_options options = {0};
    CN_TRY(cn_serve_read(cn_meta_json_options(call->body, key, call->arena, &options, err), err));
    CN_SET(*out, cn_meta_json_of_options(&options), err);
    return CENOTE_OK;
}

/* One that is in the warehouse must not become the caller's. Clients create a database "if missing" before they use
 * it, so whoever sees it is told that it exists, even if they could not have created it. */
static cenote_status check_creation(cn_serve_call *call, const char *name, cenote_error *err) {
    cn_database_row taken;
    bool is_seen = false;
    CN_TRY(cn_warehouse_database(call->server, name, call->arena, &taken, err));
    CN_TRY(cn_rights_load(call->state, &call->user, taken.id, NULL, &call->rights, err));
    if (taken.id) CN_TRY(cn_rights_see_database(call->state, &call->rights, &taken, &is_seen, err));
    if (!is_seen)
        CN_TRY(cn_serve_require(call, cn_rights_on_catalog(&call->rights), CN_MAY_CREATE_DATABASE, "the catalog", err));
    return taken.id ? cn_catalog_fail(err, CENOTE_EXISTS, "database", name) : CENOTE_OK;
}

cenote_status cn_serve_create_database(cn_serve_call *call, cenote_error *err) {
    cn_database_row row = {.audit = cn_audit_now(call->state, call->user.name)};
    json_auto_t *options = NULL;
    CN_TRY(cn_serve_text(call, "name", true, &row.name, err));
    CN_TRY(cn_identifier_check_part("database", row.name, err));
    CN_TRY(read_options(call, "options", &options, err));
    CN_TRY(cn_serve_dump(call, options, &row.options, err));
    CN_TRY(check_creation(call, row.name, err));
    cn_state_lock lock = cn_state_names_lock(call->state);
    CN_AUTO(cn_state_hold) hold = NULL;
    CN_TRY(cn_state_hold_take(&lock, &hold, err));
    return cn_warehouse_create_database(call->server, &row, call->arena, err);
}

cenote_status cn_serve_get_database(cn_serve_call *call, cenote_error *err) {
    const cn_database_row *row = &call->database;
    const char *path;
    CN_SET(path, cn_arena_printf(call->arena, "%s.db", row->name), err);
    json_t *json = json_pack("{s:s,s:s,s:s,s:o}", "id", row->id, "name", row->name, "location",
                             cn_warehouse_public_path(call->server, path, call->arena), "options",
                             cn_json_from_text(row->options, 0));
    return cn_serve_reply(call, cn_serve_with_audit(json, &row->audit), err);
}

/* Reads the call's database again under the lock on names. */
static cenote_status hold_database(cn_serve_call *call, cn_state_lock *lock, cn_state_hold *hold, cenote_error *err) {
    cn_database_row before = call->database;
    CN_TRY(cn_state_hold_take(lock, hold, err));
    CN_TRY(cn_database_find(call->state, before.name, call->arena, &call->database, err));
    if (call->database.id && strcmp(call->database.id, before.id) == 0) return CENOTE_OK;
    return cn_catalog_fail(err, CENOTE_NOT_FOUND, "database", before.name);
}

cenote_status cn_serve_alter_database(cn_serve_call *call, cenote_error *err) {
    cn_names removals;
    json_auto_t *updates = NULL, *options = NULL;
    CN_TRY(cn_serve_read(cn_rest_names_from_json(cn_serve_member(call, "removals"), call->arena, &removals, err), err));
    CN_TRY(read_options(call, "updates", &updates, err));
    cn_state_lock lock = cn_state_names_lock(call->state);
    CN_AUTO(cn_state_hold) hold = NULL;
    CN_TRY(hold_database(call, &lock, &hold, err));
    CN_SET(options, cn_json_from_text(call->database.options, 0), err);
    CN_TRY(cn_serve_reply(call, json_pack("{s:[],s:[],s:[]}", "removed", "updated", "missing"), err));
    int failed = json_object_update(options, updates);
    for (void *at = json_object_iter(updates); at; at = json_object_iter_next(updates, at))
        failed |= json_array_append_new(json_object_get(call->reply, "updated"), json_string(json_object_iter_key(at)));
    for (size_t i = 0; i < removals.count; i++) {
        const char *outcome = json_object_del(options, removals.items[i]) == 0 ? "removed" : "missing";
        failed |= json_array_append_new(json_object_get(call->reply, outcome), json_string(removals.items[i]));
    }
    if (failed) return cn_no_memory(err);
    CN_TRY(cn_serve_dump(call, options, &call->database.options, err));
    return cn_database_update(call->state, &call->database, call->user.name, err);
}

cenote_status cn_serve_drop_database(cn_serve_call *call, cenote_error *err) {
    cn_object_rows found;
    CN_TRY(cn_warehouse_objects(call->server, call->database.name, CN_KIND_TABLE, call->arena, &found, err));
    cn_state_lock lock = cn_state_names_lock(call->state);
    CN_AUTO(cn_state_hold) hold = NULL;
    CN_TRY(hold_database(call, &lock, &hold, err));
    return cn_warehouse_drop_database(call->server, &call->database, err);
}
