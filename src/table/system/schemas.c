/* schemas.c: $schemas, one row for each version of the schema; and $options, those of the latest. */
#include "table/system/system.h"

/* Takes `json`, which is NULL if memory ran out. */
static cenote_status json_cell(json_t *json, cn_arena *arena, cn_value *out, cenote_error *err) {
    CN_AUTO_FREE char *text = json ? json_dumps(json, JSON_COMPACT) : NULL;
    json_decref(json);
    const char *kept;
    CN_SET(kept, text ? cn_arena_text(arena, text) : NULL, err);
    *out = cn_value_text(kept);
    return CENOTE_OK;
}

static json_t *names_to_json(cn_names names) {
    json_auto_t *array = json_array();
    for (size_t i = 0; i < names.count; i++)
        if (json_array_append_new(array, json_string(names.items[i])) != 0) return NULL;
    return json_incref(array);
}

static json_t *options_to_json(const cn_options *options) {
    json_auto_t *object = json_object();
    for (size_t i = 0; i < options->count; i++)
        if (json_object_set_new(object, options->items[i].key, json_string(options->items[i].value)) != 0) return NULL;
    return json_incref(object);
}

static cenote_status add_schema(const cn_site *site, int64_t id, cn_rows *rows, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_schema schema;
    CN_TRY(cn_schema_load(site, id, &arena, &schema, err));
    cn_value fields, partition_keys, primary_keys, options;
    CN_TRY(json_cell(cn_fields_to_json(schema.type), &arena, &fields, err));
    CN_TRY(json_cell(names_to_json(schema.partition_keys), &arena, &partition_keys, err));
    CN_TRY(json_cell(names_to_json(schema.primary_keys), &arena, &primary_keys, err));
    CN_TRY(json_cell(options_to_json(&schema.options), &arena, &options, err));
    return CN_ROWS_ADD(rows, err, cn_value_int(schema.id), fields, partition_keys, primary_keys, options,
                       cn_value_text(schema.comment), cn_value_int(schema.time_ms));
}

static cenote_status list_schemas(const cn_system_source *source, cn_rows *rows, cenote_error *err) {
    cn_ids ids;
    CN_TRY(cn_site_list_ids(source->site, "schema", &rows->arena, &ids, err));
    for (size_t i = 0; i < ids.count; i++) CN_TRY(add_schema(source->site, ids.items[i], rows, err));
    return CENOTE_OK;
}

const cn_system_table cn_schemas_table = {
    .name = "schemas",
    .columns = "schema_id BIGINT NOT NULL, fields STRING NOT NULL, partition_keys STRING NOT NULL, "
               "primary_keys STRING NOT NULL, options STRING NOT NULL, `comment` STRING, "
               "update_time TIMESTAMP(3) NOT NULL",
    .list = list_schemas,
};

static cenote_status list_options(const cn_system_source *source, cn_rows *rows, cenote_error *err) {
    const cn_options *options = &source->config->schema->options;
    for (size_t i = 0; i < options->count; i++)
        CN_TRY(CN_ROWS_ADD(rows, err, cn_value_text(options->items[i].key), cn_value_text(options->items[i].value)));
    return CENOTE_OK;
}

const cn_system_table cn_options_table = {
    .name = "options",
    .columns = "`key` STRING NOT NULL, `value` STRING NOT NULL",
    .list = list_options,
};
