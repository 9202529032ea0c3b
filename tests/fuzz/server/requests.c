/* requests.c: HTTP requests to servers that run in this process, on loopback, until it ends. The input is a request
 * without its credentials: "METHOD TARGET", headers, an empty line and the body, with bare line feeds. */
#include "fuzz.h"
#include "net/encoding.h"
#include "net/signing.h"
#include "server/catalog.h"
#include "server/gateway.h"
#include "server/http/server.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#define ACCESS_KEY "fuzz"
#define SECRET "a-secret-for-this-process-alone"

static struct {
    cenote_context *context;
    cn_arena arena;
    char directory[64];
    cn_gateway *gateway;
    cn_catalog_server *catalog;
} served;

static void stop_servers(void) {
    cn_gateway_stop(served.gateway);
    cn_catalog_server_stop(served.catalog);
    CN_AUTO(cn_store_ref) local = NULL;
    CN_ASSERT(cn_store_open(served.context, NULL, &local, NULL) == CENOTE_OK);
    CN_ASSERT(cn_store_delete_tree(local, served.directory, NULL) == CENOTE_OK);
    cenote_context_close(served.context);
    cn_arena_clear(&served.arena);
}

static const char *folder_for(const char *server) {
    if (!served.context) {
        const char *parent = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp"; /* where syncing costs nothing */
        (void)snprintf(served.directory, sizeof served.directory, "%s/cenote-fuzz-XXXXXX", parent);
        CN_ASSERT(mkdtemp(served.directory) && cenote_context_open(NULL, &served.context, NULL) == CENOTE_OK);
        CN_ASSERT(atexit(stop_servers) == 0);
    }
    return cn_arena_printf(&served.arena, "%s/%s", served.directory, server);
}

/* Takes the head off the input, which leaves the body. The target stays as it was written. */
static cenote_status take_head(fuzz_trial *trial, cn_request *request, const char **target) {
    request->method = fuzz_copy(trial, fuzz_take_until(trial, " "));
    *target = fuzz_copy(trial, fuzz_take_until(trial, "\n"));
    for (cn_bytes line; (line = fuzz_take_until(trial, "\n")).size;) {
        char *name = fuzz_copy(trial, line), *colon = strstr(name, ": ");
        if (colon) *colon = '\0';
        CN_TRY(cn_pairs_add(&request->headers, &trial->arena, name, colon ? colon + 2 : "", trial->err));
    }
    if (cn_pairs_find(&request->headers, "Host")) return CENOTE_OK;
    return cn_pairs_add(&request->headers, &trial->arena, "Host", "localhost", trial->err);
}

/* Fails unless the reply is a success. */
static cenote_status exchange(fuzz_trial *trial, const char *url, const cn_request *request, const char *target) {
    CN_AUTO(cn_buffer) sent = {0};
    cn_buffer_printf(&sent, "%s %s HTTP/1.1\r\nConnection: close\r\n", request->method, target);
    for (size_t i = 0; i < request->headers.count; i++)
        cn_buffer_printf(&sent, "%s: %s\r\n", request->headers.items[i].name, request->headers.items[i].value);
    if (!cn_pairs_find(&request->headers, "Content-Length") && !cn_pairs_find(&request->headers, "Transfer-Encoding"))
        cn_buffer_printf(&sent, "Content-Length: %zu\r\n", trial->input.size);
    cn_buffer_append_text(&sent, "\r\n");
    cn_buffer_append(&sent, trial->input.data, trial->input.size);

    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    address.sin_port = htons((uint16_t)strtol(strrchr(url, ':') + 1, NULL, 10));
    int peer = socket(AF_INET, SOCK_STREAM, 0);
    CN_ASSERT(peer >= 0 && connect(peer, (struct sockaddr *)&address, sizeof address) == 0);
    char start[16] = "", rest[4096];
    if (send(peer, sent.data, sent.size, MSG_NOSIGNAL) > 0) shutdown(peer, SHUT_WR);
    /* The fuzzer's alarm interrupts a wait. A request that is still being answered would then look like a leak. */
    if (TEMP_FAILURE_RETRY(recv(peer, start, sizeof start - 1, MSG_WAITALL)) > 0)
        while (TEMP_FAILURE_RETRY(recv(peer, rest, sizeof rest, 0)) > 0) continue;
    close(peer);
    if (cn_starts_with(start, "HTTP/1.1 2")) return CENOTE_OK;
    return cn_fail(trial->err, CENOTE_INVALID, "the reply starts with '%s'", start);
}

static cenote_status sign(fuzz_trial *trial, cn_signature_kind kind, const char *target, cn_request *request) {
    CN_AUTO(cn_buffer) path = {0};
    size_t path_size = strcspn(target, "?");
    const char *promise = cn_pairs_find(&request->headers, "promise");
    if (!cn_url_decode((cn_bytes){(const uint8_t *)target, path_size}, CN_URL_PATH, &path)) return CENOTE_OK;
    request->path = fuzz_copy(trial, cn_buffer_bytes(&path));
    if (target[path_size] &&
        cn_form_parse(cn_bytes_of(target + path_size + 1), &trial->arena, &request->query, NULL) != CENOTE_OK)
        return CENOTE_OK;
    cn_signer signer = {.kind = kind,
                        .key = {ACCESS_KEY, SECRET, NULL},
                        .region = "us-east-1",
                        .service = kind == CN_SIGN_AWS_V4 ? "s3" : "oss",
                        .payload_hash = promise ? promise : CN_UNSIGNED_PAYLOAD,
                        .now_ms = cn_now_ms(trial->context)};
    return cn_request_sign(request, &signer, &trial->arena, trial->err);
}

/* The first byte chooses one of the three signatures, or none. The header "promise" gives SigV4's payload hash. */
cenote_status fuzz_gateway(fuzz_trial *trial) {
    if (!served.gateway) {
        cn_gateway_options options = {.directory = folder_for("gateway"),
                                      .bucket = "lake",
                                      .listen = {.address = "127.0.0.1:0"},
                                      .access_key = ACCESS_KEY,
                                      .secret_key = SECRET};
        CN_ASSERT(cn_gateway_start(served.context, &options, &served.gateway, NULL) == CENOTE_OK);
    }
    size_t kind = fuzz_choose(trial, CN_SIGN_OSS_V4 + 2);
    cn_request request = {0};
    const char *target;
    CN_TRY(take_head(trial, &request, &target));
    if (kind <= CN_SIGN_OSS_V4) CN_TRY(sign(trial, (cn_signature_kind)kind, target, &request));
    return exchange(trial, cn_gateway_get_info(served.gateway).url, &request, target);
}

static cenote_status ask_catalog(fuzz_trial *trial, bool as_admin) {
    cn_request request = {0};
    const char *target;
    CN_TRY(take_head(trial, &request, &target));
    if (as_admin) CN_TRY(cn_pairs_add(&request.headers, &trial->arena, "Authorization", "Bearer " SECRET, trial->err));
    return exchange(trial, cn_catalog_server_get_info(served.catalog).url, &request, target);
}

static void drop_line(const char *line) { (void)line; }

/* The first byte chooses whether the requests are the administrator's. There may be several, so that one input can
 * make what it then changes; the last decides the result. */
cenote_status fuzz_catalog(fuzz_trial *trial) {
    static cn_catalog_server_options options = {
        .listen = {.address = "127.0.0.1:0"}, .admin_token = SECRET, .no_credentials = true, .log = drop_line};
    if (!served.catalog) {
        options.warehouse = folder_for("catalog");
        CN_ASSERT(cn_catalog_server_start(served.context, &options, &served.catalog, NULL) == CENOTE_OK);
    }
    bool as_admin = fuzz_choose(trial, 2) == 0;
    cenote_status status = CENOTE_OK;
    while (trial->input.size) {
        cn_bytes request = fuzz_take_until(trial, "\n==> "), rest = trial->input;
        trial->input = request;
        status = ask_catalog(trial, as_admin);
        trial->input = rest;
    }
    return status;
}
