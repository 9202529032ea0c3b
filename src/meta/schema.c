/* schema.c: schema files to and from JSON, and on a store. */
#include "meta/schema.h"

#include "base/map.h"
#include "meta/json.h"

static cenote_status parse_names(const json_t *object, const char *key, cn_arena *arena, cn_names *out,
                                 cenote_error *err) {
    const json_t *list = json_object_get(object, key);
    if (!json_is_array(list)) return cn_fail(err, CENOTE_CORRUPT, "'%s' is missing or not an array", key);
    out->count = json_array_size(list);
    CN_NEW(out->items, arena, out->count, err);
    for (size_t i = 0; i < out->count; i++) {
        const char *name = json_string_value(json_array_get(list, i));
        if (!name) return cn_fail(err, CENOTE_CORRUPT, "'%s' holds something other than a name", key);
        CN_SET(out->items[i], cn_arena_text(arena, name), err);
    }
    return CENOTE_OK;
}

/* Columns are found by id and then by name, so a repeat of either would give wrong rows. */
static cenote_status check_distinct(const cn_type *row, cenote_error *err) {
    CN_AUTO(cn_map) ids = {0};
    CN_AUTO(cn_map) names = {0};
    for (size_t i = 0; i < row->field_count; i++) {
        const cn_field *field = &row->fields[i];
        bool new_id, new_name;
        CN_TRY(cn_map_add(&ids, (cn_bytes){(const uint8_t *)&field->id, sizeof field->id}, NULL, &new_id, err));
        CN_TRY(cn_map_add(&names, cn_bytes_of(field->name), NULL, &new_name, err));
        if (!new_id || !new_name)
            return cn_fail(err, CENOTE_CORRUPT, "column '%s' has the name or id of another", field->name);
    }
    return CENOTE_OK;
}

static cenote_status add_old_defaults(cn_schema *schema, cn_arena *arena, cenote_error *err) {
    if (schema->version <= 1 && !cn_options_text(&schema->options, "bucket", NULL))
        CN_TRY(cn_options_set(&schema->options, arena, "bucket", "1", err));
    if (schema->version <= 2 && !cn_options_text(&schema->options, "file.format", NULL))
        CN_TRY(cn_options_set(&schema->options, arena, "file.format", "orc", err));
    return CENOTE_OK;
}

cenote_status cn_schema_parse(cn_bytes json, cn_arena *arena, cn_schema *out, cenote_error *err) {
    json_auto_t *root = NULL;
    cn_schema schema = {0};
    int64_t highest;
    CN_TRY(cn_meta_json_parse(json, &root, err));
    CN_TRY(cn_meta_json_version(root, "schema", CN_SCHEMA_VERSION, &schema.version, err));
    CN_TRY(cn_meta_json_id(root, "id", &schema.id, err));
    CN_TRY(cn_fields_from_json(json_object_get(root, "fields"), arena, &schema.type, err));
    CN_TRY(check_distinct(schema.type, err));
    CN_TRY(cn_meta_json_int(root, "highestFieldId", true, &highest, err));
    if (highest < -1 || highest > INT32_MAX) return cn_fail(err, CENOTE_CORRUPT, "'highestFieldId' is out of range");
    schema.highest_field_id = (int32_t)highest;
    CN_TRY(parse_names(root, "partitionKeys", arena, &schema.partition_keys, err));
    CN_TRY(parse_names(root, "primaryKeys", arena, &schema.primary_keys, err));
    if (!json_is_object(json_object_get(root, "options"))) return cn_fail(err, CENOTE_CORRUPT, "'options' is missing");
    CN_TRY(cn_meta_json_options(root, "options", arena, &schema.options, err));
    CN_TRY(cn_meta_json_text(root, "comment", false, arena, &schema.comment, err));
    CN_TRY(cn_meta_json_int(root, "timeMillis", false, &schema.time_ms, err));
    CN_TRY(add_old_defaults(&schema, arena, err));
    *out = schema;
    return CENOTE_OK;
}

static json_t *names_to_json(cn_names names) {
    json_auto_t *list = json_array();
    for (size_t i = 0; i < names.count; i++)
        if (json_array_append_new(list, json_string(names.items[i])) != 0) return NULL;
    return json_incref(list);
}

cenote_status cn_schema_format(const cn_schema *schema, cn_buffer *out, cenote_error *err) {
    json_auto_t *root =
        json_pack("{s:i,s:I,s:o,s:i,s:o,s:o,s:o}", "version", CN_SCHEMA_VERSION, "id", (json_int_t)schema->id, "fields",
                  cn_fields_to_json(schema->type), "highestFieldId", schema->highest_field_id, "partitionKeys",
                  names_to_json(schema->partition_keys), "primaryKeys", names_to_json(schema->primary_keys), "options",
                  cn_meta_json_of_options(&schema->options));
    bool whole = (!schema->comment || json_object_set_new(root, "comment", json_string(schema->comment)) == 0) &&
                 json_object_set_new(root, "timeMillis", json_integer(schema->time_ms)) == 0;
    return cn_meta_json_format(whole ? root : NULL, out, err);
}

cenote_status cn_schemas_equal(const cn_schema *a, const cn_schema *b, bool *out, cenote_error *err) {
    cn_schema same_time = *b;
    same_time.time_ms = a->time_ms;
    CN_AUTO(cn_buffer) a_text = {0};
    CN_AUTO(cn_buffer) b_text = {0};
    CN_TRY(cn_schema_format(a, &a_text, err));
    CN_TRY(cn_schema_format(&same_time, &b_text, err));
    *out = cn_bytes_equal(cn_buffer_bytes(&a_text), cn_buffer_bytes(&b_text));
    return CENOTE_OK;
}

cenote_status cn_schema_load(const cn_site *site, int64_t id, cn_arena *arena, cn_schema *out, cenote_error *err) {
    CN_AUTO(cn_buffer) json = {0};
    const char *path;
    cn_schema schema;
    CN_SET(path, cn_site_id_path(site, "schema", id, arena), err);
    CN_TRY(cn_store_read_all(site->store, path, &json, err));
    CN_TRY(cn_context(cn_schema_parse(cn_buffer_bytes(&json), arena, &schema, err), err, "%s", path));
    if (schema.id != id) return cn_fail(err, CENOTE_CORRUPT, "%s says that it is schema %" PRId64, path, schema.id);
    *out = schema;
    return CENOTE_OK;
}

cenote_status cn_schema_latest(const cn_site *site, cn_arena *arena, cn_schema *out, cenote_error *err) {
    cn_ids ids;
    CN_TRY(cn_site_list_ids(site, "schema", arena, &ids, err));
    if (ids.count > 0) return cn_schema_load(site, ids.items[ids.count - 1], arena, out, err);
    if (strcmp(site->branch, CN_MAIN_BRANCH) == 0)
        return cn_fail(err, CENOTE_NOT_FOUND, "there is no Paimon table at %s", site->root);
    return cn_fail(err, CENOTE_NOT_FOUND, "there is no branch '%s' of a table at %s", site->branch, site->root);
}

cenote_status cn_schema_create(const cn_site *site, const cn_schema *schema, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    CN_AUTO(cn_buffer) json = {0};
    const char *path;
    CN_SET(path, cn_site_id_path(site, "schema", schema->id, &scratch), err);
    CN_TRY(cn_schema_format(schema, &json, err));
    return cn_store_create(site->store, path, cn_buffer_bytes(&json), NULL, err);
}
