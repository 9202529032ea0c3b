/* dispatch.c: the life of one request.
 * libmicrohttpd can send a reply before the body, and then closes the connection, or after it, but not in between.
 * So a refusal waits for a small body, to keep the connection, and for the rest of a body that has begun. */
#include "server/http/dispatch.h"

#include "server/http/file_body.h"
#include "server/http/head.h"
#include "server/http/socket.h"

#include <unistd.h>

enum {
    SMALL_BODY_BYTES = 16 << 10,
    MAX_EXCESS_BYTES = 64 << 20, /* discarded past a body's limit before the connection is dropped */
};

typedef struct {
    cn_incoming incoming;
    const char *target;
    bool began, replied_early;
    uint64_t received_bytes;
    cenote_status status;
    cenote_error failure;
} visit;

static void empty_reply(cn_outgoing *reply) {
    if (reply->file >= 0) close(reply->file);
    cn_buffer_clear(&reply->body);
    *reply = (cn_outgoing){.file = -1};
}

/* A connection past the limit is marked, and gets one refusal. */
void cn_dispatch_count(void *dispatcher, struct MHD_Connection *connection, void **mark,
                       enum MHD_ConnectionNotificationCode event) {
    (void)connection;
    cn_dispatcher *self = dispatcher;
    if (event != MHD_CONNECTION_NOTIFY_STARTED)
        self->connections -= !*mark;
    else if (self->connections < self->max_connections)
        self->connections++;
    else
        *mark = self;
}

static bool is_one_too_many(struct MHD_Connection *connection) {
    return cn_mhd.get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context != NULL;
}

void *cn_dispatch_open(void *dispatcher, const char *target, struct MHD_Connection *connection) {
    (void)dispatcher, (void)connection;
    visit *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    self->incoming =
        (cn_incoming){.request.path = "/", .raw_path = "/", .content_length = -1, .reply = {.status = 200, .file = -1}};
    self->target = cn_arena_text(&self->incoming.arena, target ? target : "");
    return self;
}

static cenote_status refuse_size(const cn_incoming *incoming, cenote_error *err) {
    return cn_refuse(err, 413, "EntityTooLarge", "this request's body may hold %" PRIu64 " bytes at most",
                     incoming->body_limit_bytes);
}

static cenote_status begin(cn_dispatcher *dispatcher, visit *self, struct MHD_Connection *connection,
                           cenote_error *err) {
    cn_incoming *incoming = &self->incoming;
    if (!self->target) return cn_no_memory(err);
    CN_TRY(cn_head_read(connection, self->target, incoming, err));
    if (dispatcher->stopping) return cn_refuse(err, 503, "ServiceUnavailable", "the server is stopping");
    if (is_one_too_many(connection))
        return cn_refuse(err, 429, "SlowDown", "the server takes %zu connections at most", dispatcher->max_connections);
    CN_TRY(dispatcher->service.begin(dispatcher->service.self, incoming, err));
    bool too_long = incoming->content_length > 0 && (uint64_t)incoming->content_length > incoming->body_limit_bytes;
    return too_long ? refuse_size(incoming, err) : CENOTE_OK;
}

static cenote_status consume(const cn_service *service, visit *self, cn_bytes piece, cenote_error *err) {
    cn_incoming *incoming = &self->incoming;
    if (self->received_bytes > incoming->body_limit_bytes) return refuse_size(incoming, err);
    if (incoming->streams_body) return service->consume(service->self, incoming, piece, err);
    cn_buffer_append(&incoming->body, piece.data, piece.size);
    return cn_buffer_check(&incoming->body, err);
}

static struct MHD_Response *make_response(cn_outgoing *reply) {
    if (reply->file < 0)
        return cn_mhd.create_response_from_buffer(reply->body.size, reply->body.data, MHD_RESPMEM_PERSISTENT);
    struct MHD_Response *response = cn_file_response(reply->file, reply->file_offset, reply->file_size);
    if (response) reply->file = -1;
    return response;
}

static enum MHD_Result send_reply(const cn_service *service, visit *self, struct MHD_Connection *connection) {
    cn_outgoing *reply = &self->incoming.reply;
    if (self->status == CENOTE_OK) self->status = cn_buffer_check(&reply->body, &self->failure);
    if (self->status != CENOTE_OK) {
        empty_reply(reply);
        reply->status = self->failure.http_status ? self->failure.http_status : 500;
        service->describe(service->self, &self->incoming, &self->failure);
    }
    struct MHD_Response *response = reply->body.failed ? NULL : make_response(reply);
    if (!response) return MHD_NO;
    /* The library leaves out a header that is empty or holds a line break. */
    for (size_t i = 0; i < reply->headers.count; i++)
        cn_mhd.add_response_header(response, reply->headers.items[i].name, reply->headers.items[i].value);
    enum MHD_Result result = cn_mhd.queue_response(connection, (unsigned)reply->status, response);
    cn_mhd.destroy_response(response);
    return result;
}

static bool is_worth_waiting_for(const cn_incoming *incoming) {
    return incoming->content_length == 0 ||
           (incoming->content_length > 0 && incoming->content_length <= SMALL_BODY_BYTES &&
            !cn_pairs_find(&incoming->request.headers, "Expect"));
}

enum MHD_Result cn_dispatch_step(void *dispatcher, struct MHD_Connection *connection, const char *path,
                                 const char *method, const char *version, const char *data, size_t *data_size,
                                 void **request) {
    (void)path, (void)version;
    const cn_service *service = &((cn_dispatcher *)dispatcher)->service;
    visit *self = *request;
    if (!self) return MHD_NO;
    cn_incoming *incoming = &self->incoming;
    if (!self->began) {
        self->began = true;
        ((cn_dispatcher *)dispatcher)->in_progress++;
        incoming->request.method = method;
        self->status = begin(dispatcher, self, connection, &self->failure);
        self->replied_early =
            self->status != CENOTE_OK && (is_one_too_many(connection) || !is_worth_waiting_for(incoming));
        return self->replied_early ? send_reply(service, self, connection) : MHD_YES;
    }
    if (*data_size) {
        cn_bytes piece = {(const uint8_t *)data, CN_MOVE(*data_size)};
        self->received_bytes += piece.size;
        if (self->status == CENOTE_OK) self->status = consume(service, self, piece, &self->failure);
        return self->received_bytes > incoming->body_limit_bytes + MAX_EXCESS_BYTES ? MHD_NO : MHD_YES;
    }
    if (self->status == CENOTE_OK) self->status = service->answer(service->self, incoming, &self->failure);
    return send_reply(service, self, connection);
}

void cn_dispatch_close(void *dispatcher, struct MHD_Connection *connection, void **request,
                       enum MHD_RequestTerminationCode reason) {
    const cn_service *service = &((cn_dispatcher *)dispatcher)->service;
    visit *self = CN_MOVE(*request);
    if (!self) return;
    if (self->began) {
        service->end(service->self, &self->incoming);
        ((cn_dispatcher *)dispatcher)->in_progress--;
    }
    if (self->replied_early && reason == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        cn_socket_linger(cn_mhd.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    empty_reply(&self->incoming.reply);
    cn_buffer_clear(&self->incoming.body);
    cn_arena_clear(&self->incoming.arena);
    free(self);
}
