/* send.c: one request on the wire: its headers, its retries, and the error that a refusal becomes. */
#include "catalog/rest/client.h"

#include "base/secrets.h"
#include "base/utf8.h"
#include "catalog/rest/wire/errors.h"
#include "net/canonical.h"
#include "net/dates.h"

#include <stdio.h>

#define HEADER_PREFIX "header."
#define HEADER_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!#$%&'*+-.^_`|~"

enum { MAX_RETRIES = 5, MAX_DOUBLINGS = 6, MIN_SECRET_SIZE = 4, MAX_RETRY_AFTER_SECONDS = INT32_MAX };

/* One sending, kept until its reply has been judged. */
typedef struct {
    cn_pairs headers;
    cn_access_key key;
    cn_http_reply reply;
    cn_arena arena;
} attempt;

static void attempt_clear(attempt *self) {
    cn_http_reply_clear(&self->reply);
    cn_arena_clear(&self->arena);
}

/* The wait before retry number `retries`, from 0. `retry_after` is that header, or NULL. */
static int64_t retry_delay_ms(const char *retry_after, int retries, int64_t now_ms) {
    int64_t given;
    if (retry_after && cn_parse_int(retry_after, &given) && given > 0)
        return CN_MIN(given, MAX_RETRY_AFTER_SECONDS) * 1000;
    if (cn_wire_date_parse(retry_after, CN_DATE_HTTP, &given) && given > now_ms) return given - now_ms;
    return INT64_C(1000) << CN_MIN(retries, MAX_DOUBLINGS);
}

static cenote_status check_header(cn_pair header, cenote_error *err) {
    if (!*header.name || header.name[strspn(header.name, HEADER_NAME_CHARACTERS)])
        return cn_fail(err, CENOTE_INVALID, "Invalid REST request headers: an option header.NAME has a bad name");
    for (const char *at = header.value; *at; at++)
        if (((uint8_t)*at < ' ' && *at != '\t') || *at == 0x7f)
            return cn_fail(err, CENOTE_INVALID,
                           "Invalid REST request headers: %s holds a line break or another control character",
                           header.name);
    return CENOTE_OK;
}

/* A caller's header yields to one of the same name that is already there. Later options win, as overrides must. */
static cenote_status add_callers_headers(const cn_options *options, attempt *self, cenote_error *err) {
    for (size_t i = options->count; i-- > 0;) {
        if (!cn_starts_with(options->items[i].key, HEADER_PREFIX)) continue;
        cn_pair header = {options->items[i].key + strlen(HEADER_PREFIX), options->items[i].value};
        CN_TRY(check_header(header, err));
        if (cn_pairs_find(&self->headers, header.name) ||
            cn_name_is_listed(header.name, "Content-Type;Content-Length;Transfer-Encoding"))
            continue;
        CN_TRY(cn_pairs_add(&self->headers, &self->arena, header.name, header.value, err));
    }
    return CENOTE_OK;
}

static bool only_reads(const cn_request *request) {
    cn_rest_route route = cn_rest_route_find(request->method, request->path);
    return strcmp(request->method, "GET") == 0 || route == CN_ROUTE_AUTH_TABLE_QUERY || route == CN_ROUTE_GET_LABEL ||
           route == CN_ROUTE_LIST_PARTITIONS_BY_NAMES || route == CN_ROUTE_LIST_PARTITIONS_BY_FILTER;
}

static cenote_status send_once(cn_rest_client *client, const cn_request *request, cn_bytes body, attempt *self,
                               cenote_error *err) {
    cn_request signed_request = {.method = request->method, .path = request->path, .query = request->query};
    CN_TRY(cn_rest_auth_sign(&client->auth, &signed_request, body, &self->arena, &self->key, err));
    self->headers = signed_request.headers;
    for (size_t i = 0; i < self->headers.count; i++) CN_TRY(check_header(self->headers.items[i], err));
    CN_TRY(add_callers_headers(&client->options, self, err));
    CN_AUTO(cn_buffer) url = {0};
    cn_buffer_printf(&url, "%s%s", client->address, request->path);
    cn_query_append(&url, &request->query);
    cn_http_request transfer = {.method = request->method,
                                .url = cn_buffer_text(&url),
                                .headers = self->headers,
                                .body = body,
                                .settings = client->settings,
                                .send_once = strcmp(request->method, "GET") != 0};
    CN_TRY(cn_buffer_check(&url, err));
    cenote_status status = cn_http_send(client->http, &transfer, &self->reply, err);
    if (status == CENOTE_OK)
        cn_log(client->context, CENOTE_LOG_DEBUG, "%s %s: HTTP %d", request->method, request->path, self->reply.status);
    else if (self->reply.sends > 0 && !only_reads(request))
        status = CENOTE_OUTCOME_UNKNOWN;
    if (err && status != CENOTE_OK) err->code = status;
    return status;
}

/* A text of a few characters occurs by chance, and hiding it would only give it away. */
static void blot(char *text, const char *secret) {
    if (!secret || strlen(secret) < MIN_SECRET_SIZE) return;
    size_t size = strlen(secret);
    for (char *at = text; (at = strstr(at, secret)); at += size) memset(at, '*', size);
}

/* Fits what a server said into an error's field: without secrets or control characters, and cut between characters. */
static cenote_status quote(const cn_rest_client *client, attempt *self, const char *said, char *out, size_t size,
                           cenote_error *err) {
    char *text;
    CN_SET(text, cn_arena_text(&self->arena, said), err);
    blot(text, self->key.id);
    blot(text, self->key.secret);
    for (const cn_pair *header = self->headers.items; header < self->headers.items + self->headers.count; header++) {
        if (!cn_is_secret_name(header->name)) continue;
        /* A token or a signature ends its header, and may be echoed without the rest. */
        const char *last = header->value + strlen(header->value);
        while (last > header->value && !strchr(" :", last[-1]) && !cn_starts_with(last, "Signature=")) last--;
        blot(text, cn_starts_with(last, "Signature=") ? last + strlen("Signature=") : last);
    }
    for (size_t i = 0; i < client->options.count; i++)
        if (cn_is_secret_name(client->options.items[i].key)) blot(text, client->options.items[i].value);
    for (char *at = text; *at; at++)
        if ((uint8_t)*at < ' ' || *at == 0x7f) *at = ' ';
    cn_bytes fitting = {(const uint8_t *)text, CN_MIN(strlen(text), size - 1)};
    (void)snprintf(out, size, "%.*s", (int)cn_utf8_valid_size(fitting), text);
    return CENOTE_OK;
}

static cenote_status report_refusal(const cn_rest_client *client, const cn_request *request, attempt *self,
                                    cenote_error *err) {
    cn_rest_error said;
    CN_TRY(cn_rest_error_parse(self->reply.status, cn_buffer_bytes(&self->reply.body), &self->arena, &said, err));
    cenote_status status = cn_rest_error_status(said.code);
    if (status == CENOTE_IO && said.code >= 500 && said.code != 503 && !only_reads(request))
        status = CENOTE_OUTCOME_UNKNOWN;
    if (!err) return status;
    const char *request_id = cn_pairs_find(&self->reply.headers, "x-request-id");
    char message[380], id[64];
    CN_TRY(quote(client, self, said.message, message, sizeof message, err));
    CN_TRY(quote(client, self, request_id ? request_id : "", id, sizeof id, err));
    cn_error_set(err, status, "%s (HTTP %d%s%s)%s%s", cn_rest_error_title(said.code), said.code,
                 *id ? ", request " : "", id, *message ? ": " : "", message);
    err->http_status = said.code;
    CN_TRY(quote(client, self, said.resource_type, err->resource_type, sizeof err->resource_type, err));
    CN_TRY(quote(client, self, said.resource_name, err->resource_name, sizeof err->resource_name, err));
    return status;
}

static cenote_status send_with_retries(cn_rest_client *client, const cn_request *request, cn_bytes body,
                                       cn_buffer *reply, cenote_error *err) {
    for (int retries = 0;; retries++) {
        CN_AUTO(attempt) self = {0};
        CN_TRY(send_once(client, request, body, &self, err));
        int status = self.reply.status;
        if (status >= 200 && status < 300) {
            cn_buffer_clear(reply);
            *reply = CN_MOVE(self.reply.body);
            return CENOTE_OK;
        }
        if ((status != 429 && status != 503) || strcmp(request->method, "GET") != 0 || retries == MAX_RETRIES)
            return report_refusal(client, request, &self, err);
        int64_t delay_ms =
            retry_delay_ms(cn_pairs_find(&self.reply.headers, "Retry-After"), retries, cn_now_ms(client->context));
        cn_log(client->context, CENOTE_LOG_INFO, "the catalog is busy (HTTP %d); asking again in %" PRId64 " ms",
               status, delay_ms);
        cn_sleep_ms(client->context, delay_ms);
    }
}

cenote_status cn_rest_send(cn_rest_client *client, const cn_request *request, cn_bytes body, cn_buffer *reply,
                           cenote_error *err) {
    return cn_context(send_with_retries(client, request, body, reply, err), err, "%s %s%s", request->method,
                      client->address, request->path);
}
