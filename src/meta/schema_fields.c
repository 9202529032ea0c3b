/* schema_fields.c: fields and their types to and from the JSON of schema files. */
#include "column/type_text.h"
#include "meta/json.h"
#include "meta/schema.h"

#define NOT_NULL " NOT NULL"

static cenote_status parse_fields(const json_t *json, bool nullable, int depth, cn_arena *arena, const cn_type **out,
                                  cenote_error *err);

static cenote_status parse_scalar(const char *text, cn_arena *arena, const cn_type **out, cenote_error *err) {
    cenote_status status = cn_type_parse(text, arena, out, err);
    bool has_fields = status == CENOTE_OK && cn_type_is_nested(*out) && (*out)->id != CN_TYPE_VARIANT;
    if (status == CENOTE_INVALID || has_fields)
        return cn_fail(err, CENOTE_UNSUPPORTED, "the type '%s' is not supported", text);
    return status;
}

static cenote_status parse_type(const json_t *json, int depth, cn_arena *arena, const cn_type **out,
                                cenote_error *err) {
    if (depth >= CN_MAX_TYPE_DEPTH) return cn_fail(err, CENOTE_UNSUPPORTED, "the type nests too deeply");
    if (json_is_string(json)) return parse_scalar(json_string_value(json), arena, out, err);
    const char *name = json_string_value(json_object_get(json, "type"));
    if (!name) return cn_fail(err, CENOTE_CORRUPT, "a type is missing");
    /* PyPaimon spells the contents out too, as in "MAP<INT NOT NULL, INT>", so only the end counts. */
    bool nullable = !cn_ends_with(name, NOT_NULL);
    if (cn_starts_with(name, "ROW"))
        return parse_fields(json_object_get(json, "fields"), nullable, depth + 1, arena, out, err);

    const cn_type *first, *second;
    if (cn_starts_with(name, "MAP")) {
        CN_TRY(parse_type(json_object_get(json, "key"), depth + 2, arena, &first, err));
        CN_TRY(parse_type(json_object_get(json, "value"), depth + 2, arena, &second, err));
        CN_SET(*out, cn_type_map(arena, first, second, nullable), err);
        return CENOTE_OK;
    }
    bool is_multiset = cn_starts_with(name, "MULTISET"), is_vector = cn_starts_with(name, "VECTOR");
    if (!is_multiset && !is_vector && !cn_starts_with(name, "ARRAY")) return parse_scalar(name, arena, out, err);
    CN_TRY(parse_type(json_object_get(json, "element"), depth + 1 + is_multiset, arena, &first, err));
    CN_SET(*out, is_multiset ? cn_type_multiset(arena, first, nullable) : cn_type_array(arena, first, nullable), err);
    if (!is_vector) return CENOTE_OK;
    int64_t length;
    CN_TRY(cn_meta_json_int(json, "length", true, &length, err));
    if (length < 1 || length > INT32_MAX) return cn_fail(err, CENOTE_CORRUPT, "a VECTOR has length %" PRId64, length);
    cn_type vector = **out;
    vector.id = CN_TYPE_VECTOR;
    vector.length = (int32_t)length;
    CN_SET(*out, cn_type_new(arena, vector), err);
    return CENOTE_OK;
}

static cenote_status parse_field(const json_t *json, int depth, cn_arena *arena, cn_field *out, cenote_error *err) {
    int64_t id;
    CN_TRY(cn_meta_json_text(json, "name", true, arena, &out->name, err));
    CN_TRY(cn_meta_json_int(json, "id", true, &id, err));
    if (id < 0 || id > INT32_MAX) return cn_fail(err, CENOTE_CORRUPT, "column '%s' has id %" PRId64, out->name, id);
    out->id = (int32_t)id;
    CN_TRY(cn_meta_json_text(json, "description", false, arena, &out->description, err));
    CN_TRY(cn_meta_json_text(json, "defaultValue", false, arena, &out->default_value, err));
    return cn_context(parse_type(json_object_get(json, "type"), depth, arena, &out->type, err), err, "column %s",
                      out->name);
}

static cenote_status parse_fields(const json_t *json, bool nullable, int depth, cn_arena *arena, const cn_type **out,
                                  cenote_error *err) {
    if (!json_is_array(json)) return cn_fail(err, CENOTE_CORRUPT, "'fields' is missing or not an array");
    cn_field *fields;
    CN_NEW(fields, arena, json_array_size(json), err);
    for (size_t i = 0; i < json_array_size(json); i++)
        CN_TRY(parse_field(json_array_get(json, i), depth, arena, &fields[i], err));
    CN_SET(*out, cn_type_row(arena, fields, json_array_size(json), nullable), err);
    return CENOTE_OK;
}

cenote_status cn_fields_from_json(const json_t *fields, cn_arena *arena, const cn_type **out, cenote_error *err) {
    return parse_fields(fields, false, 1, arena, out, err);
}

static json_t *type_to_json(const cn_type *type) {
    const char *suffix = type->nullable ? "" : NOT_NULL;
    const cn_type *item = type->field_count ? type->fields[0].type : NULL;
    switch (type->id) {
    case CN_TYPE_ARRAY: return json_pack("{s:s+,s:o}", "type", "ARRAY", suffix, "element", type_to_json(item));
    case CN_TYPE_VECTOR:
        return json_pack("{s:s+,s:o,s:i}", "type", "VECTOR", suffix, "element", type_to_json(item), "length",
                         type->length);
    case CN_TYPE_MULTISET:
        return json_pack("{s:s+,s:o}", "type", "MULTISET", suffix, "element", type_to_json(item->fields[0].type));
    case CN_TYPE_MAP:
        return json_pack("{s:s+,s:o,s:o}", "type", "MAP", suffix, "key", type_to_json(item->fields[0].type), "value",
                         type_to_json(item->fields[1].type));
    case CN_TYPE_ROW: return json_pack("{s:s+,s:o}", "type", "ROW", suffix, "fields", cn_fields_to_json(type));
    default: break;
    }
    CN_AUTO(cn_buffer) text = {0};
    cn_type_format(type, &text);
    return text.failed ? NULL : json_string(cn_buffer_text(&text));
}

json_t *cn_fields_to_json(const cn_type *row) {
    json_auto_t *fields = json_array();
    for (size_t i = 0; i < row->field_count; i++) {
        const cn_field *field = &row->fields[i];
        json_t *json =
            json_pack("{s:i,s:s,s:o}", "id", field->id, "name", field->name, "type", type_to_json(field->type));
        if (json_array_append_new(fields, json) != 0 ||
            (field->description && json_object_set_new(json, "description", json_string(field->description)) != 0) ||
            (field->default_value && json_object_set_new(json, "defaultValue", json_string(field->default_value)) != 0))
            return NULL;
    }
    return json_incref(fields);
}
