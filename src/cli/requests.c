/* requests.c: goes through cenote_catalog_request, so that it is signed and retried as any other call is. */
#include "cli/requests.h"

#include "cli/output.h"

const char *cn_request_encode(cn_session *session, const char *text) {
    static const char kept[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_";
    char *encoded = cn_cli_alloc(&session->heap, 3 * strlen(text) + 1, 1), *end = encoded;
    for (; *text; text++)
        end += strchr(kept, *text) ? sprintf(end, "%c", *text) : sprintf(end, "%%%02X", (uint8_t)*text);
    return encoded;
}

static void *allocate_or_exit(size_t size) {
    void *memory = malloc(size);
    if (!memory) cn_cli_exit_without_memory();
    return memory;
}

/* Jansson's parser overruns a buffer if an allocation fails, and the library's guard against that is not public. No
 * other thread is at work here. */
static json_t *parse_reply(const char *text) {
    json_set_alloc_funcs(allocate_or_exit, free);
    json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    json_set_alloc_funcs(malloc, free);
    return json;
}

cenote_status cn_request_json(cn_session *session, const char *method, const char *path, json_t *body, json_t **reply) {
    char *dumped = json_dumps(body, JSON_COMPACT), *answer;
    const char *text = dumped ? cn_cli_printf(&session->heap, "%s", dumped) : NULL;
    free(dumped);
    json_decref(body);
    if (!text && strcmp(method, "POST") == 0) return cn_session_misuse(session, "a name is not UTF-8");
    CN_CLI_TRY(cn_session_open_catalog(session));
    CN_CLI_TRY(cenote_catalog_request(session->catalog, method, path, text, &answer, &session->error));
    if (reply) *reply = parse_reply(answer);
    cenote_free(answer);
    if (!reply || json_is_object(*reply)) return CENOTE_OK;
    return cn_cli_fail(&session->error, CENOTE_CORRUPT, "the catalog's reply is not a JSON object");
}

cenote_status cn_request_list(cn_session *session, const char *path, const char *field, json_t *items) {
    for (const char *token = ""; token;) {
        json_auto_t *reply = NULL;
        const char *page = *token ? cn_cli_printf(&session->heap, "pageToken=%s", token) : "maxResults=1000";
        CN_CLI_TRY(cn_request_json(session, "GET", cn_cli_printf(&session->heap, "%s%s", path, page), NULL, &reply));
        json_t *list = json_object_get(reply, field);
        json_array_extend(items, list);
        token = json_string_value(json_object_get(reply, "nextPageToken"));
        token = token && *token && json_array_size(list) ? cn_request_encode(session, token) : NULL;
    }
    return CENOTE_OK;
}

cenote_status cn_output_json(cn_session *session, const json_t *items, const cn_json_column *columns,
                             size_t column_count) {
    size_t row_count = json_array_size(items);
    cn_cell *cells = cn_cli_alloc(&session->heap, (row_count + 1) * column_count, sizeof *cells);
    for (size_t i = 0; i < (row_count + 1) * column_count; i++) {
        const cn_json_column *column = &columns[i % column_count];
        const json_t *value = json_object_get(json_array_get(items, i / column_count), column->key);
        if (column->inner_key) value = json_object_get(value, column->inner_key);
        const char *text = json_is_boolean(value) ? json_is_true(value) ? "true" : "false" : json_string_value(value);
        cells[i] = (cn_cell){column->name, text ? text : "", .is_null = !text};
    }
    struct ArrowArrayStream rows;
    cn_cells_stream(&session->heap, cells, column_count, row_count, &rows);
    return cn_output_rows(session, &rows);
}
