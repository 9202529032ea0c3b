/* remote.c: the slots of remote_ops.h: any request, database properties, views and functions. */
#include "catalog/rest/catalog.h"

#include "catalog/rest/wire/forms.h"
#include "net/encoding.h"

#include <strings.h>

static cenote_status decode(const char *text, cn_arena *arena, const char **out, cenote_error *err) {
    CN_AUTO(cn_buffer) decoded = {0};
    if (!cn_url_decode(cn_bytes_of(text), CN_URL_FORM, &decoded))
        return cn_fail(err, CENOTE_INVALID, "the path has a bad escape: write '%%' as %%25");
    CN_SET(*out, decoded.failed ? NULL : cn_arena_text(arena, cn_buffer_text(&decoded)), err);
    return CENOTE_OK;
}

/* Each segment is decoded and encoded again, so that it is checked, and signed as the server expects it. */
static cenote_status rebuild_path(const cn_rest_client *client, char *given, cn_arena *arena, cn_buffer *out,
                                  cenote_error *err) {
    if (*given != '/') CN_SET(given, cn_arena_printf(arena, "/v1/{prefix}/%s", given), err);
    for (char *rest = given + 1; rest;) {
        const char *segment = strsep(&rest, "/"), *name = client->prefix;
        if (strcmp(segment, "{prefix}") != 0) CN_TRY(decode(segment, arena, &name, err));
        CN_TRY(cn_rest_append_segment(out, cn_bytes_of("path segment"), name, err));
    }
    return CENOTE_OK;
}

static cenote_status request(cenote_catalog *catalog, const char *method, const char *target, const char *body,
                             cn_buffer *reply, cenote_error *err) {
    static const char *const methods[] = {"GET", "POST", "DELETE"};
    cn_request sent = {0};
    for (size_t i = 0; i < CN_COUNT(methods); i++)
        if (strcasecmp(method, methods[i]) == 0) sent.method = methods[i];
    if (!sent.method) return cn_fail(err, CENOTE_INVALID, "the method must be GET, POST or DELETE");
    if (*body && sent.method == methods[0]) return cn_fail(err, CENOTE_INVALID, "a GET cannot have a body");
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_buffer) path = {0};
    char *rest;
    CN_SET(rest, cn_arena_text(&arena, target), err);
    CN_TRY(rebuild_path(cn_rest_client_of(catalog), strsep(&rest, "?"), &arena, &path, err));
    sent.path = cn_buffer_text(&path);
    while (rest && *rest) {
        char *parameter = strsep(&rest, "&");
        const char *name, *value;
        CN_TRY(decode(strsep(&parameter, "="), &arena, &name, err));
        CN_TRY(decode(parameter ? parameter : "", &arena, &value, err));
        CN_TRY(cn_pairs_add(&sent.query, &arena, name, value, err));
    }
    return cn_rest_send(cn_rest_client_of(catalog), &sent, cn_bytes_of(body), reply, err);
}

static cenote_status load_database(cenote_catalog *catalog, const char *database, cn_arena *arena, cn_options *out,
                                   cenote_error *err) {
    static const char *const described[] = {"location", "owner"};
    json_auto_t *reply = NULL;
    CN_TRY(cn_rest_invoke(cn_rest_client_of(catalog), CN_REST_ON_DATABASE(CN_ROUTE_GET_DATABASE, database), NULL,
                          &reply, err));
    CN_TRY(cn_meta_json_options(reply, "options", arena, out, err));
    for (size_t i = 0; i < CN_COUNT(described); i++) {
        const char *value = json_string_value(json_object_get(reply, described[i]));
        if (value) CN_TRY(cn_options_set(out, arena, described[i], value, err));
    }
    return CENOTE_OK;
}

static json_t *database_changes(const cenote_option *changes) {
    json_auto_t *removals = json_array();
    json_auto_t *updates = json_object();
    for (; changes->key; changes++)
        if (changes->value ? json_object_set_new(updates, changes->key, json_string(changes->value))
                           : json_array_append_new(removals, json_string(changes->key)))
            return NULL;
    return json_pack("{s:O,s:O}", "removals", removals, "updates", updates);
}

static cenote_status alter_database(cenote_catalog *catalog, const char *database, const cenote_option *changes,
                                    cenote_error *err) {
    return cn_rest_invoke(cn_rest_client_of(catalog), CN_REST_ON_DATABASE(CN_ROUTE_ALTER_DATABASE, database),
                          database_changes(changes), NULL, err);
}

static const struct {
    const char *type, *list_key;
    const char *part; /* what a change adds or drops */
    cn_rest_route list, create, get, alter, drop;
} kinds[] = {
    [CN_OBJECT_VIEW] = {"view", "views", "dialect", CN_ROUTE_LIST_VIEWS, CN_ROUTE_CREATE_VIEW, CN_ROUTE_GET_VIEW,
                        CN_ROUTE_ALTER_VIEW, CN_ROUTE_DROP_VIEW},
    [CN_OBJECT_FUNCTION] = {"function", "functions", "definition", CN_ROUTE_LIST_FUNCTIONS, CN_ROUTE_CREATE_FUNCTION,
                            CN_ROUTE_GET_FUNCTION, CN_ROUTE_ALTER_FUNCTION, CN_ROUTE_DROP_FUNCTION},
};

static cenote_status list_objects(cenote_catalog *catalog, cn_object_kind kind, const char *database, cn_arena *arena,
                                  cn_names *out, cenote_error *err) {
    CN_TRY(cn_rest_list_names(cn_rest_client_of(catalog), CN_REST_ON_DATABASE(kinds[kind].list, database),
                              kinds[kind].list_key, arena, out, err));
    cn_names_sort(*out);
    return CENOTE_OK;
}

static json_t *function_to_json(const char *name, json_t *definition) {
    json_auto_t *json = json_pack("{s:b,s:{}}", "deterministic", false, "options");
    if (json_object_update(json, definition) != 0 || json_object_set_new(json, "name", json_string(name)) != 0)
        return NULL;
    return json_incref(json);
}

static cenote_status create_object(cenote_catalog *catalog, const cn_object *object, json_t *definition,
                                   cenote_error *err) {
    const cn_identifier *name = &object->name;
    cn_identifier_label label = cn_identifier_name(name);
    cn_rest_call call = *CN_REST_ON_DATABASE(kinds[object->kind].create, name->database);
    call.taken = (cn_rest_subject){.type = kinds[object->kind].type, .name = label.text};
    json_t *body = object->kind == CN_OBJECT_FUNCTION
                       ? function_to_json(name->table, definition)
                       : json_pack("{s:o,s:O}", "identifier", cn_rest_identifier_to_json(name->database, name->table),
                                   "schema", definition);
    return cn_rest_invoke(cn_rest_client_of(catalog), &call, body, NULL, err);
}

static cenote_status call_object(cenote_catalog *catalog, cn_rest_route route, const cn_object *object, json_t *body,
                                 json_t **reply, cenote_error *err) {
    cn_identifier_label label = cn_identifier_name(&object->name);
    const char *part = kinds[object->kind].part;
    cn_rest_call call = {.route = route,
                         object->name.database,
                         object->name.table,
                         .missing = {{part, NULL, true}, {kinds[object->kind].type, label.text, false}},
                         .taken = {.type = part}};
    return cn_rest_invoke(cn_rest_client_of(catalog), &call, body, reply, err);
}

static cenote_status load_object(cenote_catalog *catalog, const cn_object *object, json_t **out, cenote_error *err) {
    return call_object(catalog, kinds[object->kind].get, object, NULL, out, err);
}

static cenote_status alter_object(cenote_catalog *catalog, const cn_object *object, json_t *changes,
                                  cenote_error *err) {
    return call_object(catalog, kinds[object->kind].alter, object, json_pack("{s:O}", "changes", changes), NULL, err);
}

static cenote_status drop_object(cenote_catalog *catalog, const cn_object *object, cenote_error *err) {
    return call_object(catalog, kinds[object->kind].drop, object, NULL, NULL, err);
}

static cenote_status rename_view(cenote_catalog *catalog, const cn_identifier *from, const cn_identifier *to,
                                 cenote_error *err) {
    return cn_rest_rename(cn_rest_client_of(catalog), CN_ROUTE_RENAME_VIEW, "view", from, to, err);
}

static cenote_status open_credentials(cenote_catalog *catalog, const cn_identifier *table,
                                      cenote_credential_source **out, cenote_error *err) {
    return cn_token_source_open(cn_rest_client_of(catalog), table, out, err);
}

const cn_remote_ops cn_rest_remote = {
    .request = request,
    .load_database = load_database,
    .alter_database = alter_database,
    .list_objects = list_objects,
    .create_object = create_object,
    .load_object = load_object,
    .alter_object = alter_object,
    .drop_object = drop_object,
    .rename_view = rename_view,
    .open_credentials = open_credentials,
};
