/* http.h: an HTTP/1.1 client. One thread of its own drives every transfer, over one pool of connections.
 * TLS is always verified, redirects are never followed, and retrying is the caller's business.
 * A client may be used from several threads, and in a forked child. */
#ifndef CN_NET_HTTP_H
#define CN_NET_HTTP_H

#include "net/request.h"

typedef struct cn_http cn_http;

/* Loads libcurl. The thread starts with the first transfer. */
CN_CHECKED cenote_status cn_http_open(cn_http **out, cenote_error *err);
/* Every transfer must have been cleared. */
void cn_http_close(cn_http *http);

/* Zero means the default. */
typedef struct {
    int64_t connect_timeout_ms; /* 10 s */
    int64_t read_timeout_ms;    /* the longest time with no byte moving either way; 60 s */
    const char *ca_file;        /* PEM certificates to trust in place of the system's */
    bool no_proxy;              /* ignore the proxy variables, as is always done for loopback */
} cn_http_settings;

/* `body` and `into` must stay valid until the transfer has ended; the rest is copied when it starts. */
typedef struct {
    const char *method;
    const char *url; /* encoded; sent as it is */
    cn_pairs headers;
    cn_bytes body;
    cn_http_settings settings;
    /* libcurl sends a request again if a reused connection closes before the reply. This takes a new connection,
     * so that the request is sent at most once. */
    bool send_once;
    size_t max_reply_bytes; /* a longer body is CENOTE_CORRUPT; default 64 MiB */
    /* If set, the body of a 206 goes here, and may not be longer. */
    uint8_t *into;
    size_t into_size;
} cn_http_request;

typedef struct {
    int status;
    cn_pairs headers;
    cn_buffer body;
    size_t into_size; /* how much of `into` was filled */
    unsigned sends;   /* how often the request may have reached the server; it is set after a failure too */
    bool permanent;   /* after a failure: trying again would fail alike, as with an untrusted certificate */
    cn_arena arena;
} cn_http_reply;
void cn_http_reply_clear(cn_http_reply *reply);

/* Succeeds if a whole reply came, whatever its status. CENOTE_IO: the network failed. CENOTE_INVALID: a header or
 * the URL cannot be sent, and nothing was. Messages name neither, as both may hold secrets. `reply` is replaced. */
CN_CHECKED cenote_status cn_http_send(cn_http *http, const cn_http_request *request, cn_http_reply *reply,
                                      cenote_error *err);

/* The same in two steps. Transfers started this way take turns, 64 at a time, unless they are being waited for. */
typedef struct cn_transfer cn_transfer;
CN_CHECKED cenote_status cn_http_start(cn_http *http, const cn_http_request *request, cn_transfer **out,
                                       cenote_error *err);
/* Waits for the end, then frees the transfer. */
CN_CHECKED cenote_status cn_transfer_finish(cn_transfer *transfer, cn_http_reply *reply, cenote_error *err);
/* Stops and frees a transfer, which may be NULL. The server may still act on it. */
void cn_transfer_cancel(cn_transfer *transfer);

/* The parts of "[scheme://]host[:port][/path]". */
typedef struct {
    const char *scheme;    /* "http", or by default "https" */
    const char *authority; /* as in a Host header: without a default port */
    const char *host;
    const char *path; /* "" or "/a/b" */
    bool is_address;  /* an IP address or "localhost", which can have no subdomain */
    bool is_loopback;
} cn_endpoint;
CN_CHECKED cenote_status cn_endpoint_parse(const char *text, cn_arena *arena, cn_endpoint *out, cenote_error *err);

#endif
