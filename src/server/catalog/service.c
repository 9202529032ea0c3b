/* service.c: the life of a request to the catalog, from its head to its line in the log.
 * I1. No body is read for a caller who is not known.
 * I2. A code that storage or the state's database answered with is never passed on. Clients replay a 503, and take a
 *     404 for a missing table. */
#include "server/catalog/service.h"

#include "base/json_load.h"
#include "base/utf8.h"
#include "catalog/rest/wire/errors.h"
#include "server/catalog/identity.h"
#include "server/catalog/metrics.h"
#include "server/catalog/routes/routes.h"

#include <time.h>

enum { MAX_BODY_BYTES = 8 << 20, MAX_JSON_DEPTH = 256 };

static int64_t now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static bool is_get_of(const cn_incoming *incoming, const char *path) {
    return strcmp(incoming->request.method, "GET") == 0 && strcmp(incoming->raw_path, path) == 0;
}

static bool is_probe(const cn_incoming *incoming) {
    return is_get_of(incoming, "/healthz") || is_get_of(incoming, "/metrics");
}

static bool is_utf8(const char *text) { return cn_utf8_valid_size(cn_bytes_of(text)) == strlen(text); }

static cenote_status find_route(cn_serve_call *call, cenote_error *err) {
    const cn_incoming *incoming = call->incoming;
    if (call->route == CN_ROUTE_COUNT) return cn_refuse(err, 404, "", "the catalog has no such route");
    cenote_error cause;
    if (cn_rest_route_names(call->route, incoming->raw_path, call->arena, &call->names, &cause) != CENOTE_OK)
        return cn_refuse(err, 400, "", "%s", cause.message);
    bool is_text = is_utf8(incoming->request.path);
    for (size_t i = 0; i < incoming->request.query.count; i++)
        is_text &= is_utf8(incoming->request.query.items[i].value);
    if (!is_text) return cn_refuse(err, 400, "", "the address is not UTF-8");
    if (call->names.items[0] && strcmp(call->names.items[0], call->server->options.name) != 0)
        return cn_refuse(err, 404, "", "this catalog's prefix is '%s'", call->server->options.name);
    return CENOTE_OK;
}

static cenote_status begin(void *self, cn_incoming *incoming, cenote_error *err) {
    cn_catalog_server *server = self;
    cn_serve_call *call;
    CN_NEW(call, &incoming->arena, 1, err);
    *call = (cn_serve_call){server,   &server->state,
                            incoming, &incoming->arena,
                            now_us(), .route = cn_rest_route_find(incoming->request.method, incoming->raw_path)};
    incoming->state = call;
    if (is_probe(incoming)) return CENOTE_OK;
    CN_TRY(cn_identity_find(call, err));
    incoming->body_limit_bytes = MAX_BODY_BYTES;
    return find_route(call, err);
}

static bool nests_too_deeply(cn_bytes json) {
    size_t depth = 0;
    bool in_text = false;
    for (size_t i = 0; i < json.size && depth <= MAX_JSON_DEPTH; i++) {
        uint8_t byte = json.data[i];
        i += in_text && byte == '\\';
        in_text ^= byte == '"';
        depth += !in_text && (byte == '[' || byte == '{');
        depth -= !in_text && depth && (byte == ']' || byte == '}');
    }
    return depth > MAX_JSON_DEPTH;
}

static cenote_status parse_body(cn_serve_call *call, cenote_error *err) {
    cn_bytes text = cn_buffer_bytes(&call->incoming->body);
    if (text.size == 0) text = cn_bytes_of("{}");
    if (nests_too_deeply(text)) return cn_fail(err, CENOTE_INVALID, "the body nests over %d deep", MAX_JSON_DEPTH);
    json_error_t problem;
    CN_TRY(cn_json_load(text, 0, &call->body, &problem, err));
    if (json_is_object(call->body)) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "the body is not a JSON object: %s",
                   call->body ? "it is a list" : problem.text);
}

static int append_json(const char *text, size_t size, void *buffer) {
    cn_buffer_append(buffer, text, size);
    return 0;
}

static cenote_status send_json(cn_incoming *incoming, const json_t *json, cenote_error *err) {
    if (json_dump_callback(json, append_json, &incoming->reply.body, JSON_COMPACT) != 0) return cn_no_memory(err);
    return cn_reply_header(incoming, "Content-Type", "application/json", err);
}

static cenote_status answer_probe(cn_serve_call *call, cenote_error *err) {
    cn_incoming *incoming = call->incoming;
    if (is_get_of(incoming, "/metrics"))
        cn_metrics_format(call->server->metrics, &incoming->reply.body);
    else if (cn_state_run(call->state, (cn_statement){.text = "SELECT 1 FROM cenote_version"}, NULL, NULL, NULL) ==
             CENOTE_OK)
        cn_buffer_append_text(&incoming->reply.body, "ok\n");
    else
        return cn_refuse(err, 503, "", "the server cannot reach its state");
    return cn_reply_header(incoming, "Content-Type", "text/plain; version=0.0.4", err);
}

static cenote_status answer(void *self, cn_incoming *incoming, cenote_error *err) {
    (void)self;
    cn_serve_call *call = incoming->state;
    if (is_probe(incoming)) return answer_probe(call, err);
    CN_TRY(cn_identity_check_body(call, err));
    cenote_status status = parse_body(call, err);
    if (status == CENOTE_OK) status = cn_serve_route(call, err);
    if (status == CENOTE_OK) return call->reply ? send_json(incoming, call->reply, err) : CENOTE_OK;
    bool is_storages = err->http_status != 0 || (status == CENOTE_NOT_FOUND && !err->resource_type[0]);
    err->code = status;
    err->http_status = 0;
    err->http_status = is_storages ? 500 : cn_rest_error_code(err);
    return status;
}

static void describe(void *self, cn_incoming *incoming, const cenote_error *failure) {
    const cn_catalog_server *server = self;
    const cn_serve_call *call = incoming->state;
    cenote_error shown = *failure;
    shown.http_status = incoming->reply.status;
    if (!shown.resource_name[0]) shown.resource_type[0] = 0; /* the HTTP layer's word for the cause */
    if (shown.http_status == 500) {
        cn_log(server->context, CENOTE_LOG_WARNING, "%s%s%s", failure->context, *failure->context ? ": " : "",
               failure->message);
        if (!call || !call->user.name) strcpy(shown.message, "the server failed; its log says why");
    }
    json_auto_t *json = cn_rest_error_to_json(&shown);
    incoming->reply.body.failed |= !json || send_json(incoming, json, NULL) != CENOTE_OK;
}

static void end(void *self, cn_incoming *incoming) {
    cn_catalog_server *server = self;
    cn_serve_call unbegun = {.route = CN_ROUTE_COUNT, .start_us = now_us()};
    cn_serve_call *call = incoming->state ? incoming->state : &unbegun;
    int64_t duration_us = now_us() - call->start_us;
    bool lost_race = call->route == CN_ROUTE_COMMIT_TABLE && json_is_false(json_object_get(call->reply, "success"));
    if (incoming->reply.status != 200 || !is_probe(incoming)) {
        cn_metrics_count_request(server->metrics, call->route, incoming->reply.status, duration_us);
        cn_catalog_server_log(server, "%s %s %.500s %d%s %.1fms", call->user.name ? call->user.name : "-",
                              incoming->request.method, incoming->raw_path, incoming->reply.status,
                              lost_race ? " lost" : "", (double)duration_us / 1000);
    }
    json_decref(call->body);
    json_decref(call->reply);
    cn_served_table_clear(&call->table);
    cn_rights_clear(&call->rights);
}

cn_service cn_catalog_service(cn_catalog_server *server) {
    return (cn_service){server, .begin = begin, .answer = answer, .describe = describe, .end = end};
}
