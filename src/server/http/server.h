/* server.h: the HTTP server that the gateway and the catalog share.
 * I1. Each connection has a thread, so a service may block. The steps of one request run on that thread, in order.
 * I2. A request's memory is bounded by the limits here and by the body limit that its service sets.
 * I3. Whatever fails, the service's `describe` words the reply. Only bytes that are not HTTP at all, or a head too
 *     large to read, get libmicrohttpd's own 4xx. */
#ifndef CN_SERVER_HTTP_SERVER_H
#define CN_SERVER_HTTP_SERVER_H

#include "base/context.h"
#include "net/request.h"
#include "server/listen.h"

enum {
    CN_SERVER_MAX_TARGET_BYTES = 16 << 10, /* path and query; past it, 414 */
    CN_SERVER_MAX_HEADER_BYTES = 32 << 10, /* all names and values; past it, 431 */
    CN_SERVER_STOP_GRACE_MS = 10000,       /* for requests in progress */
};

typedef struct {
    int status;       /* 200 at first */
    cn_pairs headers; /* in the request's arena */
    cn_buffer body;
    /* With `file` not negative, the body is a stretch of that file instead. The server closes it. */
    int file;
    uint64_t file_offset, file_size;
} cn_outgoing;

/* One request and its reply. */
typedef struct {
    cn_arena arena;
    cn_request request;     /* path and query are decoded */
    const char *raw_path;   /* as sent, for a service that splits it before decoding */
    int64_t content_length; /* -1 if the body comes in HTTP chunks */
    /* Set by `begin`. A longer body is refused with 413; the default allows none. */
    uint64_t body_limit_bytes;
    bool streams_body; /* set by `begin`: the body goes to `consume`, not into `body` */
    cn_buffer body;
    void *state; /* the service's */
    cn_outgoing reply;
} cn_incoming;

/* After a step fails, only `describe` and `end` are called. */
typedef struct {
    void *self;
    /* The head has arrived. A client that sent "Expect: 100-continue" is told to go on only if this succeeds. */
    cenote_status (*begin)(void *self, cn_incoming *incoming, cenote_error *err);
    /* The next piece of a streamed body. May be NULL if none is streamed. */
    cenote_status (*consume)(void *self, cn_incoming *incoming, cn_bytes piece, cenote_error *err);
    /* The whole body has arrived: fills the reply. */
    cenote_status (*answer)(void *self, cn_incoming *incoming, cenote_error *err);
    /* Fills an emptied reply, whose status is the failure's http_status, or 500. `begin` may not have run. */
    void (*describe)(void *self, cn_incoming *incoming, const cenote_error *failure);
    /* The last step of every request that began or was described, even if its client went away. */
    void (*end)(void *self, cn_incoming *incoming);
} cn_service;

/* Fails with an HTTP status, and a word for the cause ("NoSuchKey") that is kept in the error's resource_type. */
#define cn_refuse(err, http_status, word, ...) \
    (cn_error_set((err), CENOTE_INVALID, __VA_ARGS__), cn_refusal_label((err), (http_status), (word)), CENOTE_INVALID)
void cn_refusal_label(cenote_error *err, int http_status, const char *word);

/* Adds a header to the reply. A NULL value adds nothing. */
CN_CHECKED static inline cenote_status cn_reply_header(cn_incoming *incoming, const char *name, const char *value,
                                                       cenote_error *err) {
    return cn_pairs_add(&incoming->reply.headers, &incoming->arena, name, value, err);
}
/* Adds the decoded pairs of "a=1&b": a query, or a form's body. */
CN_CHECKED cenote_status cn_form_parse(cn_bytes text, cn_arena *arena, cn_pairs *out, cenote_error *err);

typedef struct cn_server cn_server;

/* Requests may arrive before this returns. It warns in the log if plain HTTP is served beyond loopback. */
CN_CHECKED cenote_status cn_server_start(cenote_context *context, const cn_listen_options *options,
                                         const cn_service *service, cn_server **out, cenote_error *err);
/* "https://127.0.0.1:8443", with the port that was taken. */
const char *cn_server_url(const cn_server *server);
/* Answers new requests with 503, gives those in progress their grace, then closes every connection. Accepts NULL. */
void cn_server_stop(cn_server *server);

#endif
