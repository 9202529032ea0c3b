/* documents.c: views and functions, which the catalog keeps as JSON and never runs. */
#include "server/catalog/routes/handlers.h"

#include "base/json_load.h"

#include <stdio.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* A view has a query for each dialect, and a function a definition for each engine. */
typedef struct {
    const char *member, *noun, *resource;
    const char *name_key, *value_key; /* in a change */
    json_type value_type;
} variants;

static bool is_view(const char *kind) { return strcmp(kind, CN_KIND_VIEW) == 0; }

static variants variants_of(const char *kind) {
    return is_view(kind) ? (variants){"dialects", "Dialect", "dialect", "dialect", "query", JSON_STRING}
                         : (variants){"definitions", "Definition", "definition", "name", "definition", JSON_OBJECT};
}

/* Makes sure that a member is an object whose values have that type. One that is absent becomes empty. */
static cenote_status settle_map(json_t *document, const char *key, json_type value_type, cenote_error *err) {
    json_t *map = json_object_get(document, key);
    if (!map || json_is_null(map))
        return json_object_set_new(document, key, json_object()) ? cn_no_memory(err) : CENOTE_OK;
    bool fits = json_is_object(map);
    for (void *at = json_object_iter(map); at; at = json_object_iter_next(map, at))
        fits &= json_typeof(json_object_iter_value(at)) == value_type;
    return fits ? CENOTE_OK : cn_fail(err, CENOTE_INVALID, "'%s' has the wrong shape", key);
}

static cenote_status check_fields(cn_serve_call *call, const json_t *fields, cenote_error *err) {
    const cn_type *type;
    if (!fields || json_is_null(fields) || (json_is_array(fields) && json_array_size(fields) == 0)) return CENOTE_OK;
    return cn_serve_read(cn_fields_from_json(fields, call->arena, &type, err), err);
}

/* What is stored must be what every client can read back. */
static cenote_status settle(cn_serve_call *call, json_t *document, const char **out, cenote_error *err) {
    static const char *const field_lists[] = {"fields", "inputParams", "returnParams"};
    variants own = variants_of(call->kind);
    const char *text;
    if (!json_is_object(document)) return cn_fail(err, CENOTE_INVALID, "'schema' is missing");
    CN_TRY(cn_serve_read(cn_meta_json_text(document, "query", is_view(call->kind), call->arena, &text, err), err));
    CN_TRY(cn_serve_read(cn_meta_json_text(document, "comment", false, call->arena, &text, err), err));
    for (size_t i = 0; i < CN_COUNT(field_lists); i++)
        CN_TRY(check_fields(call, json_object_get(document, field_lists[i]), err));
    CN_TRY(settle_map(document, "options", JSON_STRING, err));
    CN_TRY(settle_map(document, own.member, own.value_type, err));
    return cn_serve_dump(call, document, out, err);
}

static cenote_status create(cn_serve_call *call, const cn_identifier *identifier, json_t *document, cenote_error *err) {
    cn_object_row row = {.database = identifier->database,
                         .kind = call->kind,
                         .name = identifier->table,
                         .audit = cn_audit_now(call->state, call->user.name)};
    CN_TRY(settle(call, document, &row.body, err));
    cn_state_lock lock;
    CN_AUTO(cn_state_hold) hold = NULL;
    CN_TRY(cn_serve_claim_name(call, identifier, &lock, &hold, err));
    return cn_object_insert(call->state, &row, call->arena, err);
}

cenote_status cn_serve_create_view(cn_serve_call *call, cenote_error *err) {
    cn_identifier identifier;
    CN_TRY(cn_serve_identifier(call, "identifier", &identifier, err));
    return create(call, &identifier, cn_serve_member(call, "schema"), err);
}

cenote_status cn_serve_create_function(cn_serve_call *call, cenote_error *err) {
    cn_identifier identifier = {.database = call->database.name};
    CN_TRY(cn_serve_text(call, "name", true, &identifier.table, err));
    if (identifier.table[strspn(identifier.table, LETTERS "0123456789._-")] || !strpbrk(identifier.table, LETTERS))
        return cn_fail(err, CENOTE_INVALID, "a function's name has a letter, and only letters, digits and \"._-\"");
    return create(call, &identifier, call->body, err);
}

json_t *cn_serve_document_json(const cn_object_row *row) {
    json_auto_t *document = cn_json_from_text(row->body, 0);
    if (is_view(row->kind))
        return cn_serve_with_audit(json_pack("{s:s,s:s,s:O}", "id", row->id, "name", row->name, "schema", document),
                                   &row->audit);
    if (json_object_set_new(document, "uuid", json_string(row->id)) != 0) return NULL;
    return cn_serve_with_audit(json_incref(document), &row->audit);
}

cenote_status cn_serve_get_document(cn_serve_call *call, cenote_error *err) {
    return cn_serve_reply(call, cn_serve_document_json(&call->object), err);
}

/* A NULL value removes the key. */
static cenote_status put(json_t *object, const char *key, json_t *value, cenote_error *err) {
    if (!key) return cn_fail(err, CENOTE_INVALID, "a change lacks its key");
    if (value) return json_object_set(object, key, value) == 0 ? CENOTE_OK : cn_no_memory(err);
    json_object_del(object, key);
    return CENOTE_OK;
}

static bool is_action(const char *action, const char *verb, const char *noun) {
    return cn_starts_with(action, verb) && strcmp(action + strlen(verb), noun) == 0;
}

static cenote_status apply(variants own, const json_t *change, json_t *document, cenote_error *err) {
    const char *action = json_string_value(json_object_get(change, "action"));
    const char *key = json_string_value(json_object_get(change, "key"));
    const char *name = json_string_value(json_object_get(change, own.name_key));
    json_t *options = json_object_get(document, "options"), *map = json_object_get(document, own.member);
    if (!action) return cn_fail(err, CENOTE_INVALID, "a change lacks its action");
    if (strcmp(action, "setOption") == 0) return put(options, key, json_object_get(change, "value"), err);
    if (strcmp(action, "removeOption") == 0) return put(options, key, NULL, err);
    if (strcmp(action, "updateComment") == 0) return put(document, "comment", json_object_get(change, "comment"), err);
    bool adds = is_action(action, "add", own.noun), drops = is_action(action, "drop", own.noun);
    if (!adds && !drops && !is_action(action, "update", own.noun))
        return cn_fail(err, CENOTE_INVALID, "unknown action '%s'", action);
    json_t *value = drops ? NULL : json_object_get(change, own.value_key);
    if (!name || (!drops && !value))
        return cn_fail(err, CENOTE_INVALID, "%s lacks its %s", action, name ? own.value_key : own.name_key);
    if (adds == (json_object_get(map, name) != NULL))
        return cn_site_fail(err, adds ? CENOTE_EXISTS : CENOTE_NOT_FOUND, own.resource, name);
    return put(map, name, value, err);
}

cenote_status cn_serve_alter_document(cn_serve_call *call, cenote_error *err) {
    const json_t *changes = cn_serve_member(call, "changes");
    if (!json_is_array(changes)) return cn_fail(err, CENOTE_INVALID, "'changes' must be a list");
    cn_object_row *row = &call->object;
    cn_state_lock lock = cn_state_object_lock(call->state, row->id);
    CN_AUTO(cn_state_hold) hold = NULL;
    json_auto_t *document = NULL;
    CN_TRY(cn_state_hold_take(&lock, &hold, err));
    CN_TRY(cn_object_find(call->state, *row, call->arena, row, err));
    CN_SET(document, cn_json_from_text(row->body, 0), err);
    for (size_t i = 0; i < json_array_size(changes); i++)
        CN_TRY(apply(variants_of(call->kind), json_array_get(changes, i), document, err));
    CN_TRY(settle(call, document, &row->body, err));
    return cn_object_update(call->state, row, call->user.name, err);
}
