/* tables.c: loads, creates, renames and drops the tables of a REST catalog.
 * I1. Whether a table is external decides its store, before its type is looked at. */
#include "catalog/rest/catalog.h"

#include "catalog/definition.h"
#include "catalog/rest/ledger.h"
#include "catalog/rest/wire/forms.h"
#include "meta/refusals.h"
#include "store/uri.h"

#define DEFAULTS_PREFIX "table-default."

static cenote_status get_table(cenote_catalog *catalog, const cn_identifier *identifier, json_t **reply,
                               cenote_error *err) {
    cn_rest_call call = {.route = CN_ROUTE_GET_TABLE};
    CN_TRY(cn_rest_aim(&call, identifier, err));
    return cn_rest_invoke(cn_rest_client_of(catalog), &call, NULL, reply, err);
}

/* A server may not know the branches of an external table. */
static cenote_status find_table(cenote_catalog *catalog, cn_identifier *identifier, json_t **reply, cenote_error *err) {
    cenote_status status = get_table(catalog, identifier, reply, err);
    if (status != CENOTE_NOT_FOUND || !identifier->branch) return status;
    identifier->branch = NULL;
    bool is_external =
        get_table(catalog, identifier, reply, NULL) == CENOTE_OK && json_is_true(json_object_get(*reply, "isExternal"));
    return is_external ? CENOTE_OK : status;
}

static cenote_status read_reply(const json_t *reply, cn_arena *arena, cn_rest_table *table, const char **location,
                                cn_schema *schema, cenote_error *err) {
    const char *path;
    int64_t schema_id = 0;
    CN_TRY(cn_meta_json_text(reply, "id", false, arena, &table->id, err));
    CN_TRY(cn_meta_json_text(reply, "path", true, arena, &path, err));
    if (*path != '/' && !cn_starts_with(path, "file:/") && cn_uri_scheme_size(path) == 0)
        return cn_fail(err, CENOTE_CORRUPT, "the table's path is neither absolute nor a URI");
    CN_TRY(cn_store_resolve(path, arena, location, err));
    CN_TRY(cn_meta_json_int(reply, "schemaId", false, &schema_id, err));
    CN_TRY(cn_rest_schema_from_json(json_object_get(reply, "schema"), CN_MAX(schema_id, 0), arena, schema, err));
    table->is_external = json_is_true(json_object_get(reply, "isExternal"));
    table->is_plain = cn_schema_is_plain(schema);
    return cn_options_bool(&schema->options, "metastore.partitioned-table", false, &table->keeps_partitions, err);
}

/* Sets `found` if the directory holds a schema. */
static cenote_status find_stored_schema(cenote_catalog *catalog, const char *location, const char *branch,
                                        cn_arena *arena, cn_site *site, cn_schema *out, bool *found,
                                        cenote_error *err) {
    CN_TRY(cn_site_init(catalog->context, catalog->store, location, branch, arena, site, err));
    cenote_status status = cn_schema_latest(site, arena, out, err);
    *found = status == CENOTE_OK;
    return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
}

/* An external table changes without the server, which may also number its schemas afresh. Its data files name the
 * schemas that lie beside them. The server still says whether reads need its consent. */
static cenote_status prefer_stored_schema(cenote_catalog *catalog, const char *location, const char *branch,
                                          cn_arena *arena, cn_schema *schema, cenote_error *err) {
    cn_site site;
    cn_schema stored;
    bool found;
    CN_TRY(find_stored_schema(catalog, location, branch, arena, &site, &stored, &found, err));
    if (!found) return branch ? cn_catalog_fail(err, CENOTE_NOT_FOUND, "branch", branch) : CENOTE_OK;
    const char *guarded = cn_options_text(&schema->options, CN_QUERY_AUTH_OPTION, NULL);
    *schema = stored;
    return guarded ? cn_options_set(&schema->options, arena, CN_QUERY_AUTH_OPTION, guarded, err) : CENOTE_OK;
}

static cenote_status adjust_plain(const cenote_catalog *catalog, bool uses_token, cn_arena *arena, cn_schema *schema,
                                  cenote_error *err) {
    if (uses_token && strcmp(cn_options_text(&schema->options, "format-table.implementation", ""), "engine") == 0)
        return cn_fail(err, CENOTE_UNSUPPORTED, "format-table.implementation=engine cannot be used with data tokens");
    const char *case_sensitive = cn_options_text(&catalog->options, "case-sensitive", NULL);
    return case_sensitive ? cn_options_set(&schema->options, arena, "case-sensitive", case_sensitive, err) : CENOTE_OK;
}

cenote_status cn_rest_load_table(cenote_catalog *catalog, const cn_identifier *identifier, cn_arena *arena,
                                 cn_table_place *place, cn_schema *schema, cenote_error *err) {
    const cn_rest_catalog *self = catalog->state;
    json_auto_t *reply = NULL;
    cn_rest_table *table;
    CN_NEW(table, arena, 1, err);
    *table = (cn_rest_table){.client = self->client, .identifier = *identifier};
    CN_TRY(find_table(catalog, &table->identifier, &reply, err));
    CN_TRY(cn_context(read_reply(reply, arena, table, &place->location, schema, err), err,
                      "the catalog's reply about table %s", cn_identifier_name(identifier).text));
    place->open_ledger = cn_rest_ledger_open;
    place->ledger_state = table;
    bool uses_token = self->token_stores && !table->is_external;
    if (table->is_plain && identifier->branch)
        return cn_fail(err, CENOTE_UNSUPPORTED, "a format table has no branches");
    if (table->is_plain)
        CN_TRY(adjust_plain(catalog, uses_token, arena, schema, err));
    else if (table->is_external)
        CN_TRY(prefer_stored_schema(catalog, place->location, identifier->branch, arena, schema, err));
    if (uses_token) return cn_token_store_open(self->token_stores, identifier, &place->store, err);
    place->store = cn_store_retain(catalog->store);
    return CENOTE_OK;
}

static cenote_status add_defaults(const cn_options *defaults, cn_arena *arena, cn_schema *schema, cenote_error *err) {
    cn_options options = {0};
    for (size_t i = 0; i < defaults->count; i++)
        if (cn_starts_with(defaults->items[i].key, DEFAULTS_PREFIX))
            CN_TRY(cn_options_set(&options, arena, defaults->items[i].key + strlen(DEFAULTS_PREFIX),
                                  defaults->items[i].value, err));
    CN_TRY(cn_options_set_all(&options, arena, schema->options.items, err));
    schema->options = options;
    return CENOTE_OK;
}

static cenote_status post_table(cenote_catalog *catalog, const cn_identifier *identifier, const cn_schema *schema,
                                cenote_error *err) {
    cn_identifier_label label = cn_identifier_name(identifier);
    cn_rest_call call = *CN_REST_ON_DATABASE(CN_ROUTE_CREATE_TABLE, identifier->database);
    call.taken = (cn_rest_subject){.type = "table", .name = label.text};
    json_t *body =
        json_pack("{s:o,s:o}", "identifier", cn_rest_identifier_to_json(identifier->database, identifier->table),
                  "schema", cn_rest_schema_to_json(schema));
    return cn_rest_invoke(cn_rest_client_of(catalog), &call, body, NULL, err);
}

/* A table that is already at the path is adopted, unless the definition contradicts it. Otherwise the path gets a
 * schema file, which servers do not write outside their own storage. */
static cenote_status create_external(cenote_catalog *catalog, const cn_identifier *identifier, const char *path,
                                     cn_arena *arena, cn_schema *wanted, cenote_error *err) {
    cn_site site;
    cn_schema stored;
    bool found;
    CN_TRY(find_stored_schema(catalog, path, NULL, arena, &site, &stored, &found, err));
    CN_TRY(cn_options_set(found ? &stored.options : &wanted->options, arena, "path", path, err));
    if (found) {
        CN_TRY(cn_options_set(&wanted->options, arena, "path", NULL, err));
        cn_table_definition definition = {.type = wanted->type,
                                          .partition_keys = wanted->partition_keys,
                                          .primary_keys = wanted->primary_keys,
                                          .options = wanted->options.items};
        CN_TRY(cn_context(cn_definition_check(&definition, &stored, err), err, "%s holds another table", path));
        return post_table(catalog, identifier, &stored, err);
    }
    CN_TRY(add_defaults(&catalog->options, arena, wanted, err));
    CN_TRY(post_table(catalog, identifier, wanted, err));
    cenote_status status = cn_schema_create(&site, wanted, err);
    return status == CENOTE_EXISTS ? CENOTE_OK : status;
}

cenote_status cn_rest_create_table(cenote_catalog *catalog, const cn_identifier *identifier, const cn_schema *schema,
                                   cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_schema wanted = *schema;
    wanted.options = (cn_options){0};
    CN_TRY(cn_options_set_all(&wanted.options, &arena, schema->options.items, err));
    const char *path = cn_options_text(&wanted.options, "path", NULL);
    if (path) {
        CN_TRY(cn_store_resolve(path, &arena, &path, err));
        if (!cn_schema_is_plain(&wanted)) return create_external(catalog, identifier, path, &arena, &wanted, err);
        CN_TRY(cn_options_set(&wanted.options, &arena, "path", path, err));
    }
    CN_TRY(add_defaults(&catalog->options, &arena, &wanted, err));
    return post_table(catalog, identifier, &wanted, err);
}

cenote_status cn_rest_rename(cn_rest_client *client, cn_rest_route route, const char *type, const cn_identifier *from,
                             const cn_identifier *to, cenote_error *err) {
    cn_identifier_label source = cn_identifier_name(from), destination = cn_identifier_name(to);
    cn_rest_call call = {.route = route,
                         .missing = {{"database", NULL, true}, {type, source.text, false}},
                         .taken = {.type = type, .name = destination.text}};
    json_t *body = json_pack("{s:o,s:o}", "source", cn_rest_identifier_to_json(from->database, from->table),
                             "destination", cn_rest_identifier_to_json(to->database, to->table));
    return cn_rest_invoke(client, &call, body, NULL, err);
}

cenote_status cn_rest_rename_table(cenote_catalog *catalog, const cn_identifier *from, const cn_identifier *to,
                                   uint64_t flags, cenote_error *err) {
    if (!(flags & CENOTE_DRY_RUN))
        return cn_rest_rename(cn_rest_client_of(catalog), CN_ROUTE_RENAME_TABLE, "table", from, to, err);
    CN_TRY(get_table(catalog, from, NULL, err));
    CN_TRY(catalog->ops->check_database(catalog, to->database, err));
    cenote_status status = get_table(catalog, to, NULL, err);
    if (status == CENOTE_OK) return cn_catalog_fail(err, CENOTE_EXISTS, "table", cn_identifier_name(to).text);
    return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
}

cenote_status cn_rest_drop_table(cenote_catalog *catalog, const cn_identifier *identifier, uint64_t flags,
                                 cenote_error *err) {
    cn_rest_call call = {.route = flags & CENOTE_DRY_RUN ? CN_ROUTE_GET_TABLE : CN_ROUTE_DROP_TABLE};
    CN_TRY(cn_rest_aim(&call, identifier, err));
    return cn_rest_invoke(cn_rest_client_of(catalog), &call, NULL, NULL, err);
}
