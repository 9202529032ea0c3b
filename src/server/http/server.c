/* server.c: starts and stops libmicrohttpd. */
#include "server/http/server.h"

#include "server/http/dispatch.h"
#include "server/http/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
    DEFAULT_IDLE_TIMEOUT_S = 60,
    DEFAULT_CONNECTIONS = 1024,
    SPARE_CONNECTIONS = 128, /* past the limit, only to be refused */
    MAX_SETTING = 1 << 20,
    CONNECTION_MEMORY_BYTES = 128 << 10, /* holds the head, and each piece of the body in turn */
    THREAD_STACK_BYTES = 2 << 20,
    MAX_PEM_BYTES = 1 << 20,
    STOP_POLL_MS = 5,
};

struct cn_server {
    cn_dispatcher dispatcher;
    struct MHD_Daemon *daemon;
    cn_arena arena;
    const char *url;
    char *certificate, *key;
};

typedef cn_server *server_ref;
static void server_ref_clear(server_ref *server) { cn_server_stop(*server); }

static cenote_status read_pem(const char *path, cn_arena *arena, char **out, cenote_error *err) {
    CN_AUTO_FREE char *text = NULL;
    CN_SET(text, malloc(MAX_PEM_BYTES), err);
    FILE *file = fopen(path, "re");
    if (!file) return cn_fail_errno(err, errno, "read", path);
    size_t size = fread(text, 1, MAX_PEM_BYTES, file);
    int number = ferror(file) ? errno : 0;
    (void)fclose(file);
    if (number) return cn_fail_errno(err, number, "read", path);
    CN_SET(*out, cn_arena_copy(arena, text, size), err);
    return strstr(*out, "-----BEGIN ") ? CENOTE_OK : cn_fail(err, CENOTE_INVALID, "%s is not a PEM file", path);
}

static cenote_status read_identity(cn_server *self, const cn_listen_options *options, cenote_error *err) {
    if (!options->certificate_file && !options->key_file) return CENOTE_OK;
    if (!options->certificate_file || !options->key_file)
        return cn_fail(err, CENOTE_INVALID, "TLS needs both a certificate and its key");
    CN_TRY(read_pem(options->certificate_file, &self->arena, &self->certificate, err));
    return read_pem(options->key_file, &self->arena, &self->key, err);
}

static intptr_t setting(uint64_t given, intptr_t fallback) {
    return given ? (intptr_t)CN_MIN(given, MAX_SETTING) : fallback;
}

/* Takes the listening socket. */
static cenote_status start_daemon(cn_server *self, const cn_listen_options *options, int listener, cenote_error *err) {
    intptr_t max_connections = setting(options->max_connections, DEFAULT_CONNECTIONS);
    struct MHD_OptionItem settings[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, max_connections + SPARE_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, setting(options->idle_timeout_s, DEFAULT_IDLE_TIMEOUT_S), NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY_BYTES, NULL},
        {MHD_OPTION_THREAD_STACK_SIZE, THREAD_STACK_BYTES, NULL},
        /* Without TLS the list ends here. */
        {self->key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, self->key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, self->certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_POLL | MHD_USE_ITC;
    cn_dispatcher *dispatcher = &self->dispatcher;
    dispatcher->max_connections = (size_t)max_connections;
    self->daemon = cn_mhd.start_daemon(
        flags | (self->key ? MHD_USE_TLS : 0), 0, NULL, NULL, cn_dispatch_step, dispatcher, MHD_OPTION_URI_LOG_CALLBACK,
        cn_dispatch_open, dispatcher, MHD_OPTION_NOTIFY_COMPLETED, cn_dispatch_close, dispatcher,
        MHD_OPTION_NOTIFY_CONNECTION, cn_dispatch_count, dispatcher, MHD_OPTION_ARRAY, settings, MHD_OPTION_END);
    if (self->daemon) return CENOTE_OK;
    /* The library closes the socket after some failures and not after others. */
    int listens = 0;
    if (getsockopt(listener, SOL_SOCKET, SO_ACCEPTCONN, &listens, &(socklen_t){sizeof listens}) == 0 && listens)
        close(listener);
    if (!self->key) return cn_fail(err, CENOTE_IO, "cannot start the HTTP server");
    return cn_fail(err, CENOTE_INVALID, "cannot start TLS: %s must hold a certificate, and %s its unencrypted key",
                   options->certificate_file, options->key_file);
}

cenote_status cn_server_start(cenote_context *context, const cn_listen_options *options, const cn_service *service,
                              cn_server **out, cenote_error *err) {
    CN_TRY(cn_mhd_load(err));
    CN_AUTO(server_ref) self = NULL;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->dispatcher.service = *service;
    CN_TRY(read_identity(self, options, err));
    cn_listener listener;
    CN_TRY(cn_listener_open(options->address ? options->address : ":0", &listener, err));
    CN_TRY(start_daemon(self, options, listener.descriptor, err));
    CN_SET(self->url, cn_arena_printf(&self->arena, "http%s://%s", self->key ? "s" : "", listener.authority), err);
    if (!self->key && !listener.is_loopback)
        cn_log(context, CENOTE_LOG_WARNING, "%s is plain HTTP beyond loopback: others can read its traffic", self->url);
    *out = CN_MOVE(self);
    return CENOTE_OK;
}

const char *cn_server_url(const cn_server *server) { return server->url; }

void cn_server_stop(cn_server *server) {
    if (!server) return;
    server->dispatcher.stopping = true;
    for (int waited_ms = 0; server->dispatcher.in_progress && waited_ms < CN_SERVER_STOP_GRACE_MS;
         waited_ms += STOP_POLL_MS)
        usleep(STOP_POLL_MS * 1000);
    if (server->daemon) cn_mhd.stop_daemon(server->daemon);
    cn_arena_clear(&server->arena);
    free(server);
}
