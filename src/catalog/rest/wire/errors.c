/* errors.c: one table of codes serves both directions. */
#include "catalog/rest/wire/errors.h"

#include "base/json_load.h"
#include "base/utf8.h"

/* The first row of a status is the one that a server answers with. */
static const struct {
    int code;
    cenote_status status;
    const char *title;
} kinds[] = {
    {400, CENOTE_INVALID, "Bad request"},    {403, CENOTE_DENIED, "Forbidden"},
    {401, CENOTE_DENIED, "Not authorized"},  {404, CENOTE_NOT_FOUND, "No such resource"},
    {409, CENOTE_EXISTS, "Already exists"},  {409, CENOTE_CONFLICT, "Conflict"},
    {500, CENOTE_IO, "Service failure"},     {501, CENOTE_UNSUPPORTED, "Not implemented"},
    {503, CENOTE_IO, "Service unavailable"},
};

cenote_status cn_rest_error_status(int code) {
    for (size_t i = 0; i < CN_COUNT(kinds); i++)
        if (kinds[i].code == code) return kinds[i].status;
    return CENOTE_IO;
}

const char *cn_rest_error_title(int code) {
    for (size_t i = 0; i < CN_COUNT(kinds); i++)
        if (kinds[i].code == code) return kinds[i].title;
    return "Unexpected reply";
}

static const char *text_field(const json_t *object, const char *key, cn_arena *arena) {
    const char *text = json_string_value(json_object_get(object, key));
    return cn_arena_text(arena, text ? text : "");
}

cenote_status cn_rest_error_parse(int http_status, cn_bytes body, cn_arena *arena, cn_rest_error *out,
                                  cenote_error *err) {
    json_auto_t *json = NULL;
    if (cn_json_load(body, 0, &json, NULL, NULL) != CENOTE_OK) json = NULL; /* the status alone must do */
    json_int_t code = json_integer_value(json_object_get(json, "code"));
    out->code = code > 0 && code <= INT32_MAX ? (int)code : http_status;
    CN_SET(out->resource_type, text_field(json, "resourceType", arena), err);
    CN_SET(out->resource_name, text_field(json, "resourceName", arena), err);
    CN_SET(out->message, text_field(json, "message", arena), err);
    if (!*out->message && body.size) CN_SET(out->message, cn_arena_copy(arena, body.data, body.size), err);
    return CENOTE_OK;
}

int cn_rest_error_code(const cenote_error *failure) {
    if (failure->http_status) return failure->http_status;
    for (size_t i = 0; i < CN_COUNT(kinds); i++)
        if (kinds[i].status == failure->code) return kinds[i].code;
    return 500;
}

/* A message may have been cut inside a character. */
static json_t *text_or_null(const char *text) {
    return *text ? json_stringn(text, cn_utf8_valid_size(cn_bytes_of(text))) : json_null();
}

json_t *cn_rest_error_to_json(const cenote_error *failure) {
    return json_pack("{s:o,s:o,s:o,s:i}", "resourceType", text_or_null(failure->resource_type), "resourceName",
                     text_or_null(failure->resource_name), "message", text_or_null(failure->message), "code",
                     cn_rest_error_code(failure));
}
