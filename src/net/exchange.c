/* exchange.c: sets libcurl up for one request, and takes in the reply.
 * I1. What a server sends is bounded in size and in silence. */
#include "net/exchange.h"

#include <time.h>

enum {
    DEFAULT_CONNECT_TIMEOUT_MS = 10000,
    DEFAULT_READ_TIMEOUT_MS = 60000,
    DEFAULT_MAX_REPLY_BYTES = 64 << 20,
    MAX_HEADER_BYTES = 256 << 10,
    SMALL_BUFFER_BYTES = 16 << 10,
    LARGE_BUFFER_BYTES = 256 << 10,
};

/* Sockets live in real time, whatever clock the context has. */
static int64_t real_time_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void cn_http_reply_clear(cn_http_reply *reply) {
    cn_buffer_clear(&reply->body);
    cn_arena_clear(&reply->arena);
    *reply = (cn_http_reply){0};
}

static cenote_status take_header(cn_exchange *self, const char *data, size_t size, cenote_error *err) {
    self->header_bytes += size;
    if (self->header_bytes > MAX_HEADER_BYTES) return cn_fail(err, CENOTE_CORRUPT, "the reply's headers are too long");
    while (size && (uint8_t)data[size - 1] <= ' ') size--;
    cn_http_reply *reply = &self->reply;
    char *line;
    CN_SET(line, cn_arena_copy(&reply->arena, data, size), err);
    if (cn_starts_with(line, "HTTP/")) {
        reply->status = (int)CN_MIN(strtoul(line + strcspn(line, " "), NULL, 10), 999);
        reply->headers.count = 0;
        return CENOTE_OK;
    }
    char *colon = strchr(line, ':');
    if (!colon) return CENOTE_OK;
    *colon = '\0';
    return cn_pairs_add(&reply->headers, &reply->arena, line, colon + 1 + strspn(colon + 1, " \t"), err);
}

static cenote_status take_body(cn_exchange *self, const char *data, size_t size, cenote_error *err) {
    cn_http_reply *reply = &self->reply;
    if (self->into && reply->status == 206) {
        if (size > self->into_capacity - reply->into_size)
            return cn_fail(err, CENOTE_CORRUPT, "the reply is longer than the %zu bytes asked for",
                           self->into_capacity);
        memcpy(self->into + reply->into_size, data, size);
        reply->into_size += size;
        return CENOTE_OK;
    }
    if (size > self->max_reply_bytes - reply->body.size)
        return cn_fail(err, CENOTE_CORRUPT, "the reply (HTTP %d) is longer than %zu bytes", reply->status,
                       self->max_reply_bytes);
    cn_buffer_append(&reply->body, data, size);
    return cn_buffer_check(&reply->body, err);
}

static size_t on_header(char *data, size_t one, size_t size, void *argument) {
    cn_exchange *self = argument;
    return take_header(self, data, one * size, &self->failure) == CENOTE_OK ? size : 0;
}

static size_t on_body(char *data, size_t one, size_t size, void *argument) {
    cn_exchange *self = argument;
    return take_body(self, data, one * size, &self->failure) == CENOTE_OK ? size : 0;
}

/* Runs when a connection is ready, just before each sending of the request. */
static int on_send(void *argument, char *peer, char *local, int peer_port, int local_port) {
    (void)peer, (void)local, (void)peer_port, (void)local_port;
    cn_exchange *self = argument;
    self->reply.sends++;
    self->last_progress_ms = real_time_ms();
    return CURL_PREREQFUNC_OK;
}

static int on_progress(void *argument, curl_off_t to_get, curl_off_t got, curl_off_t to_put, curl_off_t put) {
    (void)to_get, (void)to_put;
    cn_exchange *self = argument;
    if (self->last_progress_ms == 0) return 0;
    int64_t now_ms = real_time_ms();
    if (got + put != self->moved_bytes) self->last_progress_ms = now_ms;
    self->moved_bytes = got + put;
    if (now_ms - self->last_progress_ms < self->read_timeout_ms) return 0;
    cn_error_set(&self->failure, CENOTE_IO, "timed out: the server was silent for %" PRId64 " ms",
                 self->read_timeout_ms);
    return 1;
}

static cenote_status add_line(cn_exchange *self, const char *line, cenote_error *err) {
    struct curl_slist *longer;
    CN_SET(longer, cn_curl.slist_append(self->header_lines, line), err);
    self->header_lines = longer;
    return CENOTE_OK;
}

static cenote_status add_headers(cn_exchange *self, const cn_pairs *headers, cenote_error *err) {
    CN_AUTO(cn_buffer) line = {0};
    for (size_t i = 0; i < headers->count; i++) {
        cn_pair header = headers->items[i];
        if (!header.name[0] || strpbrk(header.name, "\r\n\t :;"))
            return cn_fail(err, CENOTE_INVALID, "a header's name is empty or holds a separator");
        if (strpbrk(header.value, "\r\n"))
            return cn_fail(err, CENOTE_INVALID, "the value of the header %s holds a line break", header.name);
        line.size = 0;
        /* "name;" is how libcurl is told to send an empty value. */
        cn_buffer_printf(&line, "%s%s%s", header.name, header.value[0] ? ": " : ";", header.value);
        CN_TRY(cn_buffer_check(&line, err));
        CN_TRY(add_line(self, cn_buffer_text(&line), err));
    }
    /* "name:" stops libcurl from adding a header of its own, which a signature would not cover. */
    if (!cn_pairs_find(headers, "Content-Type")) CN_TRY(add_line(self, "Content-Type:", err));
    return add_line(self, "Expect:", err);
}

#define SET_OPTION(self, option, value, err) \
    do { \
        CURLcode code_ = cn_curl.easy_setopt((self)->handle, option, value); \
        if (code_ != CURLE_OK) \
            return cn_fail(err, code_ == CURLE_OUT_OF_MEMORY ? CENOTE_NO_MEMORY : CENOTE_UNSUPPORTED, \
                           "libcurl refuses " #option ": %s; version 7.80 or later is needed", \
                           cn_curl.easy_strerror(code_)); \
    } while (0)

static cenote_status set_callbacks(cn_exchange *self, cenote_error *err) {
    SET_OPTION(self, CURLOPT_ERRORBUFFER, self->curl_message, err);
    SET_OPTION(self, CURLOPT_HEADERFUNCTION, on_header, err);
    SET_OPTION(self, CURLOPT_HEADERDATA, self, err);
    SET_OPTION(self, CURLOPT_WRITEFUNCTION, on_body, err);
    SET_OPTION(self, CURLOPT_WRITEDATA, self, err);
    SET_OPTION(self, CURLOPT_PREREQFUNCTION, on_send, err);
    SET_OPTION(self, CURLOPT_PREREQDATA, self, err);
    SET_OPTION(self, CURLOPT_XFERINFOFUNCTION, on_progress, err);
    SET_OPTION(self, CURLOPT_XFERINFODATA, self, err);
    SET_OPTION(self, CURLOPT_NOPROGRESS, 0L, err);
    return CENOTE_OK;
}

static cenote_status set_connection(cn_exchange *self, const cn_http_request *request, cenote_error *err) {
    const cn_http_settings *settings = &request->settings;
    CN_AUTO(cn_arena) arena = {0};
    cn_endpoint endpoint;
    if (!strstr(request->url, "://")) return cn_fail(err, CENOTE_INVALID, "a URL starts with http:// or https://");
    CN_TRY(cn_endpoint_parse(request->url, &arena, &endpoint, err));
    long connect_timeout_ms = settings->connect_timeout_ms ? settings->connect_timeout_ms : DEFAULT_CONNECT_TIMEOUT_MS;
    SET_OPTION(self, CURLOPT_URL, request->url, err);
    SET_OPTION(self, CURLOPT_PATH_AS_IS, 1L, err);
    SET_OPTION(self, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1, err);
    SET_OPTION(self, CURLOPT_NOSIGNAL, 1L, err);
    SET_OPTION(self, CURLOPT_TCP_KEEPALIVE, 1L, err);
    SET_OPTION(self, CURLOPT_CONNECTTIMEOUT_MS, connect_timeout_ms, err);
    SET_OPTION(self, CURLOPT_FRESH_CONNECT, (long)request->send_once, err);
    if (settings->no_proxy || endpoint.is_loopback) SET_OPTION(self, CURLOPT_NOPROXY, "*", err);
    if (settings->ca_file) {
        SET_OPTION(self, CURLOPT_CAINFO, settings->ca_file, err);
        cn_curl.easy_setopt(self->handle, CURLOPT_CAPATH, NULL); /* some TLS libraries have no such folder */
    }
    return CENOTE_OK;
}

static cenote_status set_message(cn_exchange *self, const cn_http_request *request, cenote_error *err) {
    const char *method = request->method;
    if (!method[0] || method[strspn(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")])
        return cn_fail(err, CENOTE_INVALID, "an HTTP method is a word in capitals");
    CN_TRY(add_headers(self, &request->headers, err));
    SET_OPTION(self, CURLOPT_HTTPHEADER, self->header_lines, err);
    SET_OPTION(self, CURLOPT_USERAGENT, "cenote/" CENOTE_VERSION_STRING, err);
    SET_OPTION(self, CURLOPT_CUSTOMREQUEST, method, err);
    if (strcmp(method, "HEAD") == 0) SET_OPTION(self, CURLOPT_NOBODY, 1L, err);
    if (request->body.size || strcmp(method, "PUT") == 0 || strcmp(method, "POST") == 0) {
        SET_OPTION(self, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size, err);
        SET_OPTION(self, CURLOPT_POSTFIELDS, request->body.size ? (const char *)request->body.data : "", err);
    }
    if (request->body.size > LARGE_BUFFER_BYTES)
        SET_OPTION(self, CURLOPT_UPLOAD_BUFFERSIZE, (long)LARGE_BUFFER_BYTES, err);
    SET_OPTION(self, CURLOPT_BUFFERSIZE, (long)CN_MIN(request->into_size + SMALL_BUFFER_BYTES, LARGE_BUFFER_BYTES),
               err);
    return CENOTE_OK;
}

cenote_status cn_exchange_init(cn_exchange *self, const cn_http_request *request, cenote_error *err) {
    self->into = request->into;
    self->into_capacity = request->into_size;
    self->max_reply_bytes = request->max_reply_bytes ? request->max_reply_bytes : DEFAULT_MAX_REPLY_BYTES;
    self->read_timeout_ms = request->settings.read_timeout_ms;
    if (self->read_timeout_ms == 0) self->read_timeout_ms = DEFAULT_READ_TIMEOUT_MS;
    CN_SET(self->handle, cn_curl.easy_init(), err);
    CN_TRY(set_callbacks(self, err));
    CN_TRY(set_connection(self, request, err));
    return set_message(self, request, err);
}

cenote_status cn_exchange_result(cn_exchange *self, CURLcode code, cn_http_reply *reply, cenote_error *err) {
    cn_http_reply_clear(reply);
    *reply = CN_MOVE(self->reply);
    if (self->failure.code != CENOTE_OK) {
        reply->permanent = self->failure.code != CENOTE_IO;
        return cn_error_forward(&self->failure, err);
    }
    if (code == CURLE_OK) return CENOTE_OK;
    if (code == CURLE_OUT_OF_MEMORY) return cn_no_memory(err);
    reply->permanent =
        code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE || code == CURLE_URL_MALFORMAT;
    return cn_fail(err, code == CURLE_URL_MALFORMAT ? CENOTE_INVALID : CENOTE_IO, "%s",
                   self->curl_message[0] ? self->curl_message : cn_curl.easy_strerror(code));
}

void cn_exchange_clear(cn_exchange *self) {
    if (self->handle) cn_curl.easy_cleanup(self->handle);
    if (self->header_lines) cn_curl.slist_free_all(self->header_lines);
    cn_http_reply_clear(&self->reply);
}
