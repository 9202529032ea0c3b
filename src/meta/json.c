/* json.c: typed access to the JSON of metadata files. */
#include "meta/json.h"

#include "base/json_load.h"
#include "meta/site.h"

#include <errno.h>

cenote_status cn_meta_json_parse(cn_bytes text, json_t **out, cenote_error *err) {
    if (text.size == 0) return cn_fail(err, CENOTE_CORRUPT, "the file is empty");
    json_error_t problem;
    json_auto_t *json = NULL;
    CN_TRY(cn_json_load(text, 0, &json, &problem, err));
    if (!json)
        return cn_fail(err, CENOTE_CORRUPT, "bad JSON at line %d, column %d: %s", problem.line, problem.column,
                       problem.text);
    if (!json_is_object(json)) return cn_fail(err, CENOTE_CORRUPT, "the JSON is not an object");
    *out = json_incref(json);
    return CENOTE_OK;
}

static int append_json(const char *text, size_t size, void *out) {
    cn_buffer_append(out, text, size);
    return 0;
}

cenote_status cn_meta_json_format(const json_t *json, cn_buffer *out, cenote_error *err) {
    if (!json && errno == ENOMEM) return cn_no_memory(err); /* Jansson gives NULL for both causes */
    if (!json) return cn_fail(err, CENOTE_INVALID, "a name, an option or a comment is not valid UTF-8");
    if (json_dump_callback(json, append_json, out, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) != 0)
        return cn_no_memory(err);
    return cn_buffer_check(out, err);
}

static cenote_status find(const json_t *object, const char *key, bool required, json_type type, json_t **out,
                          cenote_error *err) {
    *out = json_object_get(object, key);
    if (json_is_null(*out)) *out = NULL;
    if (!*out) return required ? cn_fail(err, CENOTE_CORRUPT, "'%s' is missing", key) : CENOTE_OK;
    if (json_typeof(*out) == type) return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT, "'%s' is not %s", key,
                   type == JSON_INTEGER  ? "an integer"
                   : type == JSON_STRING ? "a string"
                                         : "an object");
}

cenote_status cn_meta_json_int(const json_t *object, const char *key, bool required, int64_t *out, cenote_error *err) {
    json_t *value;
    CN_TRY(find(object, key, required, JSON_INTEGER, &value, err));
    if (value) *out = json_integer_value(value);
    return CENOTE_OK;
}

cenote_status cn_meta_json_text(const json_t *object, const char *key, bool required, cn_arena *arena, const char **out,
                                cenote_error *err) {
    json_t *value;
    CN_TRY(find(object, key, required, JSON_STRING, &value, err));
    if (value) CN_SET(*out, cn_arena_text(arena, json_string_value(value)), err);
    return CENOTE_OK;
}

cenote_status cn_meta_json_options(const json_t *object, const char *key, cn_arena *arena, cn_options *out,
                                   cenote_error *err) {
    json_t *options, *value;
    const char *name;
    CN_TRY(find(object, key, false, JSON_OBJECT, &options, err));
    json_object_foreach(options, name, value) {
        if (json_is_null(value)) continue;
        if (json_is_object(value) || json_is_array(value))
            return cn_fail(err, CENOTE_CORRUPT, "'%s' in '%s' is not a string", name, key);
        CN_AUTO_FREE char *printed = NULL;
        if (!json_is_string(value)) CN_SET(printed, json_dumps(value, JSON_ENCODE_ANY), err);
        CN_TRY(cn_options_set(out, arena, name, printed ? printed : json_string_value(value), err));
    }
    return CENOTE_OK;
}

cenote_status cn_meta_json_id(const json_t *object, const char *key, int64_t *out, cenote_error *err) {
    CN_TRY(cn_meta_json_int(object, key, true, out, err));
    if (*out < 0 || *out >= CN_ID_LIMIT) return cn_fail(err, CENOTE_CORRUPT, "'%s' is %" PRId64, key, *out);
    return CENOTE_OK;
}

cenote_status cn_meta_json_version(const json_t *object, const char *kind, int32_t newest, int32_t *out,
                                   cenote_error *err) {
    int64_t version = 1;
    CN_TRY(cn_meta_json_int(object, "version", false, &version, err));
    if (version < 1 || version > newest)
        return cn_fail(err, CENOTE_UNSUPPORTED, "%s version %" PRId64 " is not supported; the newest known is %d", kind,
                       version, newest);
    *out = (int32_t)version;
    return CENOTE_OK;
}

json_t *cn_meta_json_of_options(const cn_options *options) {
    json_auto_t *object = json_object();
    for (size_t i = 0; i < options->count; i++)
        if (json_object_set_new(object, options->items[i].key, json_string(options->items[i].value)) != 0) return NULL;
    return json_incref(object);
}
