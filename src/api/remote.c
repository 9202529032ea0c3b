/* remote.c: the public functions of rest.h about requests, databases, views and functions. */
#include "api/remote.h"

#include "base/json_load.h"
#include "column/type_text.h"
#include "meta/json.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static const struct {
    const char *plural, *columns;
} kinds[] = {
    [CN_OBJECT_VIEW] = {"views", "database STRING NOT NULL, `view` STRING NOT NULL"},
    [CN_OBJECT_FUNCTION] = {"functions", "database STRING NOT NULL, `function` STRING NOT NULL"},
};

static cenote_status hand_over_text(cn_buffer *text, char **out, cenote_error *err) {
    cn_buffer_append_byte(text, 0);
    CN_TRY(cn_buffer_check(text, err));
    *out = (char *)text->data;
    *text = (cn_buffer){0};
    return CENOTE_OK;
}

static cenote_status parse_json(const char *text, const char *what, json_t **out, cenote_error *err) {
    json_error_t fault;
    CN_TRY(cn_json_load(cn_bytes_of(text ? text : ""), 0, out, &fault, err));
    if (*out) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "%s is not JSON: see line %d, column %d", what, fault.line, fault.column);
}

cenote_status cenote_catalog_request(cenote_catalog *catalog, const char *method, const char *path, const char *body,
                                     char **reply, cenote_error *err) {
    CN_REQUIRE(err, catalog, method, path, reply);
    CN_TRY(cn_api_check_remote(catalog, "requests", err));
    json_auto_t *parsed = NULL;
    if (body && *body) CN_TRY(parse_json(body, "the request's body", &parsed, err));
    CN_AUTO(cn_buffer) text = {0};
    CN_TRY(catalog->ops->remote->request(catalog, method, path, body ? body : "", &text, err));
    return hand_over_text(&text, reply, err);
}

cenote_status cenote_catalog_describe_database(cenote_catalog *catalog, const char *database,
                                               struct ArrowArrayStream *out, cenote_error *err) {
    CN_REQUIRE(err, catalog, database, out);
    CN_TRY(cn_api_check_remote(catalog, "database properties", err));
    CN_AUTO(cn_rows) rows = {0};
    CN_TRY(cn_rows_init(catalog->context, "`key` STRING NOT NULL, `value` STRING NOT NULL", &rows, err));
    cn_options properties = {0};
    CN_TRY(catalog->ops->remote->load_database(catalog, database, &rows.arena, &properties, err));
    for (size_t i = 0; i < properties.count; i++)
        CN_TRY(
            CN_ROWS_ADD(&rows, err, cn_value_text(properties.items[i].key), cn_value_text(properties.items[i].value)));
    return cn_api_export_rows(&rows, out, err);
}

cenote_status cenote_catalog_alter_database(cenote_catalog *catalog, const char *database,
                                            const cenote_option *properties, cenote_error *err) {
    CN_REQUIRE(err, catalog, database, properties);
    CN_TRY(cn_api_check_remote(catalog, "database properties", err));
    return catalog->ops->remote->alter_database(catalog, database, properties, err);
}

static cenote_status list_objects(cenote_catalog *catalog, cn_object_kind kind, const char *database,
                                  struct ArrowArrayStream *out, cenote_error *err) {
    CN_TRY(cn_api_check_remote(catalog, kinds[kind].plural, err));
    CN_AUTO(cn_rows) rows = {0};
    CN_TRY(cn_rows_init(catalog->context, kinds[kind].columns, &rows, err));
    cn_names databases = {&database, 1};
    if (!database) CN_TRY(catalog->ops->list_databases(catalog, &rows.arena, &databases, err));
    for (size_t d = 0; d < databases.count; d++) {
        cn_names names;
        cenote_status status =
            catalog->ops->remote->list_objects(catalog, kind, databases.items[d], &rows.arena, &names, err);
        if (status == CENOTE_NOT_FOUND && !database) continue; /* it was dropped meanwhile */
        CN_TRY(status);
        for (size_t i = 0; i < names.count; i++)
            CN_TRY(CN_ROWS_ADD(&rows, err, cn_value_text(databases.items[d]), cn_value_text(names.items[i])));
    }
    return cn_api_export_rows(&rows, out, err);
}

/* A view or a function as the caller names it. */
typedef struct {
    cenote_catalog *catalog;
    cn_object_kind kind;
    const char *database, *name;
} given_name;

static cenote_status resolve(given_name given, const char *default_database, cn_arena *arena, cn_object *out,
                             cenote_error *err) {
    CN_TRY(cn_api_check_remote(given.catalog, kinds[given.kind].plural, err));
    out->kind = given.kind;
    CN_TRY(cn_identifier_parse(given.database, given.name, default_database, arena, &out->name, err));
    if (out->name.branch || out->name.system_table)
        return cn_fail(err, CENOTE_INVALID, "the names of %s cannot hold '$'", kinds[given.kind].plural);
    const char *name = out->name.table;
    if (given.kind == CN_OBJECT_FUNCTION && (name[strspn(name, LETTERS "0123456789._-")] || !strpbrk(name, LETTERS)))
        return cn_fail(err, CENOTE_INVALID, "a function's name needs a letter, and only letters, digits and '._-'");
    return CENOTE_OK;
}

static cenote_status create_object(given_name given, json_t *definition, uint64_t flags, cenote_error *err) {
    CN_TRY(cn_api_check_flags(flags, CENOTE_IF_MISSING, err));
    CN_AUTO(cn_arena) arena = {0};
    cn_object object;
    CN_TRY(resolve(given, CN_DEFAULT_DATABASE, &arena, &object, err));
    cenote_status status = given.catalog->ops->remote->create_object(given.catalog, &object, definition, err);
    return status == CENOTE_EXISTS && (flags & CENOTE_IF_MISSING) ? CENOTE_OK : status;
}

static cenote_status get_object(given_name given, char **out, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_buffer) text = {0};
    json_auto_t *json = NULL;
    cn_object object;
    CN_TRY(resolve(given, CN_DEFAULT_DATABASE, &arena, &object, err));
    CN_TRY(given.catalog->ops->remote->load_object(given.catalog, &object, &json, err));
    CN_TRY(cn_meta_json_format(json, &text, err));
    return hand_over_text(&text, out, err);
}

static cenote_status alter_object(given_name given, const char *changes, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    json_auto_t *list = NULL;
    cn_object object;
    CN_TRY(resolve(given, CN_DEFAULT_DATABASE, &arena, &object, err));
    CN_TRY(parse_json(changes, "the list of changes", &list, err));
    if (!json_is_array(list)) return cn_fail(err, CENOTE_INVALID, "the changes must be a JSON list");
    return given.catalog->ops->remote->alter_object(given.catalog, &object, list, err);
}

static cenote_status drop_object(given_name given, uint64_t flags, cenote_error *err) {
    CN_TRY(cn_api_check_flags(flags, CENOTE_IF_EXISTS | CENOTE_DRY_RUN, err));
    CN_AUTO(cn_arena) arena = {0};
    json_auto_t *unused = NULL;
    cn_object object;
    CN_TRY(resolve(given, CN_DEFAULT_DATABASE, &arena, &object, err));
    const cn_remote_ops *remote = given.catalog->ops->remote;
    cenote_status status = flags & CENOTE_DRY_RUN ? remote->load_object(given.catalog, &object, &unused, err)
                                                  : remote->drop_object(given.catalog, &object, err);
    return status == CENOTE_NOT_FOUND && (flags & CENOTE_IF_EXISTS) ? CENOTE_OK : status;
}

cenote_status cenote_catalog_list_views(cenote_catalog *catalog, const char *database, struct ArrowArrayStream *out,
                                        cenote_error *err) {
    CN_REQUIRE(err, catalog, out);
    return list_objects(catalog, CN_OBJECT_VIEW, database, out, err);
}

cenote_status cenote_catalog_create_view(cenote_catalog *catalog, const char *database, const char *name,
                                         const cenote_view_definition *definition, uint64_t flags, cenote_error *err) {
    CN_REQUIRE(err, catalog, name, definition);
    cenote_view_definition given;
    CN_TRY(cn_sized_struct_read(definition, "cenote_view_definition", &given, sizeof given, err));
    if (!given.columns || !given.query) return cn_fail(err, CENOTE_INVALID, "a view needs columns and a query");
    CN_AUTO(cn_arena) arena = {0};
    cn_table_definition columns = {0};
    cn_schema numbered;
    cn_options dialects = {0}, options = {0};
    CN_TRY(cn_type_parse_columns(given.columns, &arena, &columns.type, err));
    CN_TRY(cn_schema_define(&columns, 0, &arena, &numbered, err));
    CN_TRY(cn_options_set_all(&dialects, &arena, given.dialects, err));
    CN_TRY(cn_options_set_all(&options, &arena, given.options, err));
    json_auto_t *schema = json_pack("{s:o,s:s,s:o,s:s?,s:o}", "fields", cn_fields_to_json(numbered.type), "query",
                                    given.query, "dialects", cn_meta_json_of_options(&dialects), "comment",
                                    given.comment, "options", cn_meta_json_of_options(&options));
    return create_object((given_name){catalog, CN_OBJECT_VIEW, database, name}, schema, flags, err);
}

cenote_status cenote_catalog_describe_view(cenote_catalog *catalog, const char *database, const char *name, char **json,
                                           cenote_error *err) {
    CN_REQUIRE(err, catalog, name, json);
    return get_object((given_name){catalog, CN_OBJECT_VIEW, database, name}, json, err);
}

cenote_status cenote_catalog_alter_view(cenote_catalog *catalog, const char *database, const char *name,
                                        const char *changes, cenote_error *err) {
    CN_REQUIRE(err, catalog, name, changes);
    return alter_object((given_name){catalog, CN_OBJECT_VIEW, database, name}, changes, err);
}

static cenote_status rehearse_rename(cenote_catalog *catalog, const cn_object *from, const cn_object *to,
                                     cenote_error *err) {
    json_auto_t *source = NULL, *target = NULL;
    CN_TRY(catalog->ops->remote->load_object(catalog, from, &source, err));
    CN_TRY(catalog->ops->check_database(catalog, to->name.database, err));
    cenote_status status = catalog->ops->remote->load_object(catalog, to, &target, err);
    if (status == CENOTE_OK) return cn_catalog_fail(err, CENOTE_EXISTS, "view", cn_identifier_name(&to->name).text);
    return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
}

cenote_status cenote_catalog_rename_view(cenote_catalog *catalog, const char *database, const char *name,
                                         const char *new_database, const char *new_name, uint64_t flags,
                                         cenote_error *err) {
    CN_REQUIRE(err, catalog, name, new_name);
    CN_TRY(cn_api_check_flags(flags, CENOTE_DRY_RUN, err));
    CN_AUTO(cn_arena) arena = {0};
    cn_object from, to;
    CN_TRY(resolve((given_name){catalog, CN_OBJECT_VIEW, database, name}, CN_DEFAULT_DATABASE, &arena, &from, err));
    CN_TRY(
        resolve((given_name){catalog, CN_OBJECT_VIEW, new_database, new_name}, from.name.database, &arena, &to, err));
    if (flags & CENOTE_DRY_RUN) return rehearse_rename(catalog, &from, &to, err);
    return catalog->ops->remote->rename_view(catalog, &from.name, &to.name, err);
}

cenote_status cenote_catalog_drop_view(cenote_catalog *catalog, const char *database, const char *name, uint64_t flags,
                                       cenote_error *err) {
    CN_REQUIRE(err, catalog, name);
    return drop_object((given_name){catalog, CN_OBJECT_VIEW, database, name}, flags, err);
}

cenote_status cenote_catalog_list_functions(cenote_catalog *catalog, const char *database, struct ArrowArrayStream *out,
                                            cenote_error *err) {
    CN_REQUIRE(err, catalog, out);
    return list_objects(catalog, CN_OBJECT_FUNCTION, database, out, err);
}

cenote_status cenote_catalog_create_function(cenote_catalog *catalog, const char *database, const char *name,
                                             const char *definition, uint64_t flags, cenote_error *err) {
    CN_REQUIRE(err, catalog, name, definition);
    json_auto_t *json = NULL;
    CN_TRY(parse_json(definition, "the function's definition", &json, err));
    if (!json_is_object(json_object_get(json, "definitions")))
        return cn_fail(err, CENOTE_INVALID, "a function needs an object of \"definitions\", by engine");
    return create_object((given_name){catalog, CN_OBJECT_FUNCTION, database, name}, json, flags, err);
}

cenote_status cenote_catalog_describe_function(cenote_catalog *catalog, const char *database, const char *name,
                                               char **json, cenote_error *err) {
    CN_REQUIRE(err, catalog, name, json);
    return get_object((given_name){catalog, CN_OBJECT_FUNCTION, database, name}, json, err);
}

cenote_status cenote_catalog_alter_function(cenote_catalog *catalog, const char *database, const char *name,
                                            const char *changes, cenote_error *err) {
    CN_REQUIRE(err, catalog, name, changes);
    return alter_object((given_name){catalog, CN_OBJECT_FUNCTION, database, name}, changes, err);
}

cenote_status cenote_catalog_drop_function(cenote_catalog *catalog, const char *database, const char *name,
                                           uint64_t flags, cenote_error *err) {
    CN_REQUIRE(err, catalog, name);
    return drop_object((given_name){catalog, CN_OBJECT_FUNCTION, database, name}, flags, err);
}
