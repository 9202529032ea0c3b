/* forms.c: builds on the JSON of the metadata files, from which the wire forms differ little. */
#include "catalog/rest/wire/forms.h"

#include "base/json_load.h"
#include "column/value_text.h"

const char *cn_rest_object_name(const cn_identifier *identifier, cn_arena *arena) {
    if (!identifier->branch) return identifier->table;
    return cn_arena_printf(arena, "%s$branch_%s", identifier->table, identifier->branch);
}

json_t *cn_rest_identifier_to_json(const char *database, const char *object) {
    return json_pack("{s:s,s:s}", "database", database, "object", object);
}

json_t *cn_rest_names_to_json(cn_names names) {
    json_auto_t *list = json_array();
    for (size_t i = 0; i < names.count; i++)
        if (json_array_append_new(list, json_string(names.items[i])) != 0) return NULL;
    return json_incref(list);
}

static cenote_status check_list(const json_t *list, cenote_error *err) {
    if (!list || json_is_null(list) || json_is_array(list)) return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT, "a list was expected");
}

cenote_status cn_rest_names_from_json(const json_t *list, cn_arena *arena, cn_names *out, cenote_error *err) {
    CN_TRY(check_list(list, err));
    cn_names names = {.count = json_array_size(list)};
    CN_NEW(names.items, arena, names.count, err);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = json_string_value(json_array_get(list, i));
        if (!name) return cn_fail(err, CENOTE_CORRUPT, "a list holds something other than a name");
        CN_SET(names.items[i], cn_arena_text(arena, name), err);
    }
    *out = names;
    return CENOTE_OK;
}

json_t *cn_rest_schema_to_json(const cn_schema *schema) {
    return json_pack("{s:o,s:o,s:o,s:o,s:s?}", "fields", cn_fields_to_json(schema->type), "partitionKeys",
                     cn_rest_names_to_json(schema->partition_keys), "primaryKeys",
                     cn_rest_names_to_json(schema->primary_keys), "options", cn_meta_json_of_options(&schema->options),
                     "comment", schema->comment);
}

static int32_t highest_field_id(const cn_type *type) {
    int32_t highest = CN_NO_FIELD_ID;
    for (size_t i = 0; i < type->field_count; i++) {
        int32_t inner = highest_field_id(type->fields[i].type);
        highest = CN_MAX(highest, CN_MAX(inner, type->fields[i].id));
    }
    return highest;
}

cenote_status cn_rest_schema_from_json(const json_t *json, int64_t id, cn_arena *arena, cn_schema *out,
                                       cenote_error *err) {
    if (!json_is_object(json)) return cn_fail(err, CENOTE_CORRUPT, "'schema' is missing");
    static const char *const keys[] = {"fields", "partitionKeys", "primaryKeys", "options", "comment"};
    json_auto_t *file = json_pack("{s:i,s:I,s:i,s:[],s:[],s:{}}", "version", CN_SCHEMA_VERSION, "id", (json_int_t)id,
                                  "highestFieldId", 0, "partitionKeys", "primaryKeys", "options");
    for (size_t i = 0; i < CN_COUNT(keys); i++) {
        json_t *value = json_object_get(json, keys[i]);
        if (value && !json_is_null(value) && json_object_set(file, keys[i], value) != 0) return cn_no_memory(err);
    }
    CN_AUTO(cn_buffer) text = {0};
    CN_TRY(cn_meta_json_format(file, &text, err));
    CN_TRY(cn_schema_parse(cn_buffer_bytes(&text), arena, out, err));
    out->highest_field_id = highest_field_id(out->type);
    return CENOTE_OK;
}

json_t *cn_rest_snapshot_to_json(const cn_snapshot *snapshot) {
    json_t *json;
    return cn_json_load(snapshot->json, 0, &json, NULL, NULL) == CENOTE_OK ? json : NULL;
}

cenote_status cn_rest_snapshot_from_json(const json_t *json, cn_arena *arena, const cn_snapshot **out,
                                         cenote_error *err) {
    if (!json_is_object(json)) return cn_fail(err, CENOTE_CORRUPT, "'snapshot' is missing");
    CN_AUTO(cn_buffer) text = {0};
    cn_snapshot *snapshot;
    CN_NEW(snapshot, arena, 1, err);
    CN_TRY(cn_meta_json_format(json, &text, err));
    CN_TRY(cn_snapshot_parse(cn_buffer_bytes(&text), arena, snapshot, err));
    *out = snapshot;
    return CENOTE_OK;
}

#define AT(member) offsetof(cn_partition, member)
static const struct {
    const char *key;
    size_t offset;
} partition_numbers[] = {
    {"recordCount", AT(record_count)},   {"fileSizeInBytes", AT(size_bytes)},
    {"fileCount", AT(file_count)},       {"lastFileCreationTime", AT(last_creation_ms)},
    {"totalBuckets", AT(total_buckets)},
};

json_t *cn_rest_partitions_to_json(cn_partitions partitions) {
    json_auto_t *list = json_array();
    for (size_t i = 0; i < partitions.count; i++) {
        const cn_partition *partition = &partitions.items[i];
        json_t *json = json_pack("{s:o}", "spec", cn_meta_json_of_options(&partition->spec));
        if (json_array_append_new(list, json) != 0) return NULL;
        for (size_t n = 0; n < CN_COUNT(partition_numbers); n++) {
            const int64_t *number = (const void *)((const char *)partition + partition_numbers[n].offset);
            json_t *value = json_integer(*number == CN_ABSENT ? -1 : *number);
            if (json_object_set_new(json, partition_numbers[n].key, value) != 0) return NULL;
        }
        if (partition->done && json_object_set_new(json, "done", json_true()) != 0) return NULL;
    }
    return json_incref(list);
}

static cenote_status partition_from_json(const json_t *json, bool are_deltas, cn_arena *arena, cn_partition *out,
                                         cenote_error *err) {
    if (!json_is_object(json)) return cn_fail(err, CENOTE_CORRUPT, "a partition is not an object");
    CN_TRY(cn_meta_json_options(json, "spec", arena, &out->spec, err));
    for (size_t n = 0; n < CN_COUNT(partition_numbers); n++) {
        int64_t *number = (void *)((char *)out + partition_numbers[n].offset);
        *number = are_deltas ? 0 : -1;
        CN_TRY(cn_meta_json_int(json, partition_numbers[n].key, false, number, err));
        if (*number < 0 && !are_deltas) *number = CN_ABSENT;
    }
    out->done = json_is_true(json_object_get(json, "done"));
    return cn_meta_json_text(json_object_get(json, "options"), "path", false, arena, &out->location, err);
}

cenote_status cn_rest_partitions_from_json(const json_t *list, bool are_deltas, cn_arena *arena, cn_partitions *out,
                                           cenote_error *err) {
    CN_TRY(check_list(list, err));
    cn_partitions partitions = {.count = json_array_size(list)};
    CN_NEW(partitions.items, arena, partitions.count, err);
    for (size_t i = 0; i < partitions.count; i++)
        CN_TRY(partition_from_json(json_array_get(list, i), are_deltas, arena, &partitions.items[i], err));
    *out = partitions;
    return CENOTE_OK;
}

json_t *cn_rest_specs_to_json(cn_partitions partitions) {
    json_auto_t *list = json_array();
    for (size_t i = 0; i < partitions.count; i++)
        if (json_array_append_new(list, cn_meta_json_of_options(&partitions.items[i].spec)) != 0) return NULL;
    return json_incref(list);
}

/* ISO 8601 as Java spells it, from hours down and without the parts that are zero: "PT24H", "PT1M0.5S". */
static json_t *period_to_json(int64_t total_ms) {
    CN_AUTO(cn_buffer) text = {0};
    int64_t hours = total_ms / 3600000;
    int minutes = (int)(total_ms / 60000 % 60), ms = (int)(total_ms % 60000);
    cn_buffer_append_text(&text, "PT");
    if (hours) cn_buffer_printf(&text, "%" PRId64 "H", hours);
    if (minutes) cn_buffer_printf(&text, "%dM", minutes);
    if (ms || !total_ms) cn_buffer_printf(&text, "%d", ms / 1000);
    for (int rest = ms % 1000, place = 100; rest; rest %= place, place /= 10)
        cn_buffer_printf(&text, "%s%d", place == 100 ? "." : "", rest / place);
    if (ms || !total_ms) cn_buffer_append_byte(&text, 'S');
    return text.failed ? NULL : json_string(cn_buffer_text(&text));
}

json_t *cn_rest_tag_to_json(const cn_tag *tag) {
    return json_pack("{s:s,s:o,s:o,s:o}", "tagName", tag->name, "snapshot", cn_rest_snapshot_to_json(&tag->snapshot),
                     "tagCreateTime", tag->created_ms == CN_ABSENT ? json_null() : json_integer(tag->created_ms),
                     "tagTimeRetained", tag->retained_ms < 0 ? json_null() : period_to_json(tag->retained_ms));
}

/* ISO 8601, from days down: "P1DT2H3M4.5S". */
static bool parse_period(const char *text, int64_t *out_ms) {
    static const char units[] = "DHMS";
    static const int64_t seconds_in[] = {86400, 3600, 60, 1};
    cn_int128 total_ms = 0;
    if (*text++ != 'P' || !*text) return false;
    for (size_t next_unit = 0; *text;) {
        text += *text == 'T';
        size_t size = strspn(text, "0123456789.");
        const char *unit = text[size] ? strchr(units + next_unit, text[size]) : NULL;
        cn_scaled amount;
        if (!unit || !cn_text_to_scaled((cn_bytes){(const uint8_t *)text, size}, 3, &amount) ||
            amount.floor > INT64_MAX)
            return false;
        total_ms += amount.floor * seconds_in[unit - units];
        next_unit = (size_t)(unit - units) + 1;
        text += size + 1;
    }
    *out_ms = (int64_t)CN_MIN(total_ms, INT64_MAX);
    return true;
}

cenote_status cn_rest_tag_from_json(const json_t *json, cn_arena *arena, cn_tag *out, cenote_error *err) {
    cn_tag tag = {.created_ms = CN_ABSENT, .retained_ms = CN_ABSENT};
    const cn_snapshot *snapshot;
    const char *retained = NULL;
    CN_TRY(cn_meta_json_text(json, "tagName", true, arena, &tag.name, err));
    CN_TRY(cn_rest_snapshot_from_json(json_object_get(json, "snapshot"), arena, &snapshot, err));
    CN_TRY(cn_meta_json_int(json, "tagCreateTime", false, &tag.created_ms, err));
    CN_TRY(cn_meta_json_text(json, "tagTimeRetained", false, arena, &retained, err));
    if (retained && !parse_period(retained, &tag.retained_ms) && !cn_parse_duration(retained, &tag.retained_ms))
        return cn_fail(err, CENOTE_CORRUPT, "'tagTimeRetained' is not a duration");
    tag.snapshot = *snapshot;
    *out = tag;
    return CENOTE_OK;
}
