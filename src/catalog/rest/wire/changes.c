/* changes.c: one table of each action's fields serves both directions. */
#include "catalog/rest/wire/changes.h"

#include "catalog/rest/wire/forms.h"

/* What the wire calls each member of a cn_schema_change; NULL where the action has none. */
typedef struct {
    const char *action, *path, *key, *text, *type, *nullable, *keep_nullability;
    bool moves, needs_text;
} change_form;

#define PATH .path = "fieldNames"
static const change_form forms[] = {
    [CN_SET_OPTION] = {"setOption", .key = "key", .text = "value", .needs_text = true},
    [CN_REMOVE_OPTION] = {"removeOption", .key = "key"},
    [CN_UPDATE_COMMENT] = {"updateComment", .text = "comment"},
    [CN_ADD_COLUMN] = {"addColumn", PATH, .text = "comment", .type = "dataType", .moves = true},
    [CN_RENAME_COLUMN] = {"renameColumn", PATH, .text = "newName", .needs_text = true},
    [CN_DROP_COLUMN] = {"dropColumn", PATH},
    [CN_UPDATE_COLUMN_TYPE] = {"updateColumnType", PATH, .type = "newDataType", .keep_nullability = "keepNullability"},
    [CN_UPDATE_COLUMN_NULLABILITY] = {"updateColumnNullability", PATH, .nullable = "newNullability"},
    [CN_UPDATE_COLUMN_COMMENT] = {"updateColumnComment", PATH, .text = "newComment"},
    [CN_UPDATE_COLUMN_DEFAULT] = {"updateColumnDefaultValue", PATH, .text = "newDefaultValue"},
    [CN_UPDATE_COLUMN_POSITION] = {"updateColumnPosition", .moves = true},
    [CN_DROP_PRIMARY_KEY] = {.action = "dropPrimaryKey"},
};

static const char *const move_names[] = {
    [CN_MOVE_FIRST] = "FIRST", [CN_MOVE_AFTER] = "AFTER", [CN_MOVE_BEFORE] = "BEFORE", [CN_MOVE_LAST] = "LAST"};

/* A change's field ids mean nothing, but parsers want them distinct. The JSON parser has bounded the depth. */
static bool number_fields(json_t *type, json_int_t *next_id) {
    static const char *const inner[] = {"element", "key", "value"};
    if (!json_is_object(type)) return true;
    size_t index;
    json_t *field;
    json_array_foreach(json_object_get(type, "fields"), index, field) {
        if (json_is_object(field) && json_object_set_new(field, "id", json_integer((*next_id)++)) != 0) return false;
        if (!number_fields(json_object_get(field, "type"), next_id)) return false;
    }
    for (size_t i = 0; i < CN_COUNT(inner); i++)
        if (!number_fields(json_object_get(type, inner[i]), next_id)) return false;
    return true;
}

static json_t *type_to_json(const cn_type *type) {
    cn_field field = {.name = "column", .type = type};
    json_auto_t *fields = cn_fields_to_json(&(cn_type){CN_TYPE_ROW, .fields = &field, .field_count = 1});
    json_t *json = json_object_get(json_array_get(fields, 0), "type");
    return number_fields(json, &(json_int_t){0}) ? json_incref(json) : NULL;
}

static cenote_status type_from_json(const json_t *json, cn_arena *arena, const cn_type **out, cenote_error *err) {
    if (!json) return cn_fail(err, CENOTE_CORRUPT, "a change lacks its type");
    json_auto_t *row = json_pack("{s:[{s:s,s:o}]}", "fields", "name", "column", "type", json_deep_copy(json));
    if (!row || !number_fields(row, &(json_int_t){0})) return cn_no_memory(err);
    CN_TRY(cn_fields_from_json(json_object_get(row, "fields"), arena, out, err));
    *out = (*out)->fields[0].type;
    return CENOTE_OK;
}

static json_t *move_to_json(const cn_schema_change *change) {
    if (change->move == CN_MOVE_NONE) return json_null();
    return json_pack("{s:s,s:s?,s:s}", "fieldName", change->path.items[change->path.count - 1], "referenceFieldName",
                     change->reference, "type", move_names[change->move]);
}

static json_t *change_to_json(const cn_schema_change *change) {
    const change_form *form = &forms[change->action];
    json_auto_t *json = json_pack("{s:s}", "action", form->action);
    int failed = 0;
    if (form->path) failed |= json_object_set_new(json, form->path, cn_rest_names_to_json(change->path));
    if (form->key) failed |= json_object_set_new(json, form->key, json_string(change->key));
    if (form->text) failed |= json_object_set_new(json, form->text, json_pack("s?", change->text));
    if (form->type) failed |= json_object_set_new(json, form->type, type_to_json(change->type));
    if (form->nullable) failed |= json_object_set_new(json, form->nullable, json_boolean(change->nullable));
    if (form->keep_nullability)
        failed |= json_object_set_new(json, form->keep_nullability, json_boolean(change->keep_nullability));
    if (form->moves) failed |= json_object_set_new(json, "move", move_to_json(change));
    return failed ? NULL : json_incref(json);
}

json_t *cn_rest_changes_to_json(cn_schema_changes changes) {
    json_auto_t *list = json_array();
    for (size_t i = 0; i < changes.count; i++)
        if (json_array_append_new(list, change_to_json(&changes.items[i])) != 0) return NULL;
    return json_incref(list);
}

static cenote_status move_from_json(const json_t *json, cn_arena *arena, cn_schema_change *out, cenote_error *err) {
    bool only_moves = out->action == CN_UPDATE_COLUMN_POSITION;
    if (!only_moves && (!json || json_is_null(json))) return CENOTE_OK;
    const char *name;
    CN_TRY(cn_meta_json_text(json, "type", true, arena, &name, err));
    for (size_t i = CN_MOVE_FIRST; i < CN_COUNT(move_names); i++)
        if (strcmp(name, move_names[i]) == 0) out->move = (cn_column_move)i;
    if (out->move == CN_MOVE_NONE) return cn_fail(err, CENOTE_CORRUPT, "'%s' is not a kind of move", name);
    bool needs_reference = out->move == CN_MOVE_AFTER || out->move == CN_MOVE_BEFORE;
    CN_TRY(cn_meta_json_text(json, "referenceFieldName", needs_reference, arena, &out->reference, err));
    if (!only_moves) return CENOTE_OK;
    out->path.count = 1;
    CN_NEW(out->path.items, arena, 1, err);
    return cn_meta_json_text(json, "fieldName", true, arena, out->path.items, err);
}

static cenote_status change_from_json(const json_t *json, cn_arena *arena, cn_schema_change *out, cenote_error *err) {
    const char *action;
    CN_TRY(cn_meta_json_text(json, "action", true, arena, &action, err));
    const change_form *form = forms;
    while (strcmp(form->action, action) != 0)
        if (++form == forms + CN_COUNT(forms))
            return cn_fail(err, CENOTE_UNSUPPORTED, "the schema change '%s' is not supported", action);
    out->action = (cn_schema_action)(form - forms);
    if (form->path) CN_TRY(cn_rest_names_from_json(json_object_get(json, form->path), arena, &out->path, err));
    if (form->path && out->path.count == 0) return cn_fail(err, CENOTE_CORRUPT, "%s names no column", action);
    if (form->key) CN_TRY(cn_meta_json_text(json, form->key, true, arena, &out->key, err));
    if (form->text) CN_TRY(cn_meta_json_text(json, form->text, form->needs_text, arena, &out->text, err));
    if (form->type) CN_TRY(type_from_json(json_object_get(json, form->type), arena, &out->type, err));
    out->nullable = form->nullable && json_is_true(json_object_get(json, form->nullable));
    out->keep_nullability = form->keep_nullability && json_is_true(json_object_get(json, form->keep_nullability));
    return form->moves ? move_from_json(json_object_get(json, "move"), arena, out, err) : CENOTE_OK;
}

cenote_status cn_rest_changes_from_json(const json_t *list, cn_arena *arena, cn_schema_changes *out,
                                        cenote_error *err) {
    if (!json_is_array(list)) return cn_fail(err, CENOTE_CORRUPT, "'changes' is not a list");
    cn_schema_change *items;
    CN_NEW(items, arena, json_array_size(list), err);
    for (size_t i = 0; i < json_array_size(list); i++)
        CN_TRY(change_from_json(json_array_get(list, i), arena, &items[i], err));
    *out = (cn_schema_changes){items, json_array_size(list)};
    return CENOTE_OK;
}
