/* call.c: a route called with JSON: its path, its pages, and its 404 and 409 put in the caller's words. */
#include "catalog/rest/client.h"

#include "base/json_load.h"
#include "base/map.h"
#include "catalog/catalog.h"
#include "catalog/rest/wire/forms.h"

#include <stdio.h>
#include <strings.h>

cenote_status cn_rest_aim(cn_rest_call *call, const cn_identifier *table, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    const char *object;
    CN_SET(object, cn_rest_object_name(table, &arena), err);
    if (snprintf(call->object_name, sizeof call->object_name, "%s", object) >= (int)sizeof call->object_name)
        return cn_fail(err, CENOTE_INVALID, "the table's name is too long");
    call->label = cn_identifier_name(&(cn_identifier){.database = table->database, .table = object});
    call->database = table->database;
    call->object = call->object_name;
    cn_rest_subject *last = call->missing;
    while (last->type) last++;
    *last = (cn_rest_subject){.type = "table", .name = call->label.text};
    return CENOTE_OK;
}

static bool fits(cn_rest_subject subject, const cenote_error *refusal) {
    return subject.type && (!subject.by_type || strcasecmp(subject.type, refusal->resource_type) == 0);
}

static cenote_status reword(const cn_rest_call *call, const cenote_error *refusal, cenote_error *err) {
    const cn_rest_subject *subject = refusal->http_status == 409 && fits(call->taken, refusal) ? &call->taken : NULL;
    for (size_t i = 0; !subject && refusal->http_status == 404 && i < CN_COUNT(call->missing); i++)
        if (fits(call->missing[i], refusal)) subject = &call->missing[i];
    if (!subject) return cn_error_forward(refusal, err);
    const char *name = subject->name ? subject->name : refusal->resource_name;
    cenote_status status = cn_catalog_fail(err, refusal->code, subject->type, name);
    if (err) err->http_status = refusal->http_status;
    return status;
}

static cenote_status send_call(cn_rest_client *client, const cn_rest_call *call, const char *page_token, cn_bytes body,
                               cn_buffer *reply, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_buffer) path = {0};
    CN_TRY(cn_rest_path(call->route, (cn_rest_names){{client->prefix, call->database, call->object, call->item}}, &path,
                        err));
    cn_request request = {.method = cn_rest_routes[call->route].method, .path = cn_buffer_text(&path)};
    for (const cenote_option *option = call->query; option && option->key; option++)
        if (option->value && *option->value)
            CN_TRY(cn_pairs_add(&request.query, &arena, option->key, option->value, err));
    CN_TRY(cn_pairs_add(&request.query, &arena, "pageToken", page_token, err));
    cenote_error refusal = {0};
    if (cn_rest_send(client, &request, body, reply, &refusal) == CENOTE_OK) return CENOTE_OK;
    return reword(call, &refusal, err);
}

/* The parser's own message quotes the text, which may be a token. A repeated key could hide a column mask. */
static cenote_status parse_reply(const cn_rest_call *call, const cn_buffer *text, json_t **out, cenote_error *err) {
    CN_TRY(cn_json_load(cn_buffer_bytes(text), JSON_REJECT_DUPLICATES, out, NULL, err));
    if (json_is_object(*out)) return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT, "the catalog's reply to %s %s is not a JSON object",
                   cn_rest_routes[call->route].method, cn_rest_routes[call->route].pattern);
}

cenote_status cn_rest_invoke(cn_rest_client *client, const cn_rest_call *call, json_t *body, json_t **reply,
                             cenote_error *err) {
    json_auto_t *taken = body;
    CN_AUTO_FREE char *text = NULL;
    if (strcmp(cn_rest_routes[call->route].method, "POST") == 0) {
        if (!taken) return cn_fail(err, CENOTE_INVALID, "a name, an option or a comment is not valid UTF-8");
        CN_SET(text, json_dumps(taken, JSON_COMPACT), err);
    }
    CN_AUTO(cn_buffer) answer = {0};
    CN_TRY(send_call(client, call, NULL, cn_bytes_of(text ? text : ""), &answer, err));
    return reply ? parse_reply(call, &answer, reply, err) : CENOTE_OK;
}

/* Adds a page's entries to `all`. `*token` then names the next page, and is NULL after the last. */
static cenote_status add_page(cn_rest_client *client, const cn_rest_call *call, const char *key, cn_arena *arena,
                              json_t *all, const char **token, cenote_error *err) {
    CN_AUTO(cn_buffer) answer = {0};
    json_auto_t *page = NULL;
    CN_TRY(send_call(client, call, CN_MOVE(*token), cn_bytes_of(""), &answer, err));
    CN_TRY(parse_reply(call, &answer, &page, err));
    json_t *entries = json_object_get(page, key);
    if (entries && !json_is_null(entries) && !json_is_array(entries))
        return cn_fail(err, CENOTE_CORRUPT, "'%s' in the catalog's reply is not a list", key);
    if (json_array_size(entries) == 0) return CENOTE_OK;
    if (json_array_extend(all, entries) != 0) return cn_no_memory(err);
    return cn_meta_json_text(page, "nextPageToken", false, arena, token, err);
}

cenote_status cn_rest_list(cn_rest_client *client, const cn_rest_call *call, const char *key, json_t **out,
                           cenote_error *err) {
    json_auto_t *all = json_array();
    CN_AUTO(cn_map) tokens = {0};
    CN_AUTO(cn_arena) arena = {0};
    for (const char *token = NULL;;) {
        CN_TRY(add_page(client, call, key, &arena, all, &token, err));
        if (!token || !*token) break;
        bool is_new;
        CN_TRY(cn_map_add(&tokens, cn_bytes_of(token), NULL, &is_new, err));
        if (!is_new) return cn_fail(err, CENOTE_CORRUPT, "the catalog's pages of %s go round in a circle", key);
    }
    *out = json_incref(all);
    return CENOTE_OK;
}

cenote_status cn_rest_list_names(cn_rest_client *client, const cn_rest_call *call, const char *key, cn_arena *arena,
                                 cn_names *out, cenote_error *err) {
    json_auto_t *list = NULL;
    CN_TRY(cn_rest_list(client, call, key, &list, err));
    return cn_context(cn_rest_names_from_json(list, arena, out, err), err, "the catalog's %s", key);
}
