/* endpoint.c: takes a server's address apart. Messages leave the text out, since it may hold a password. */
#include "net/http.h"

#include "base/options.h"

#include <arpa/inet.h>
#include <strings.h>

static cenote_status take_scheme(const char **text, const char **scheme, cenote_error *err) {
    const char *separator = strstr(*text, "://");
    *scheme = strncasecmp(*text, "http://", strlen("http://")) == 0 ? "http" : "https";
    if (!separator) return CENOTE_OK;
    if ((size_t)(separator - *text) != strlen(*scheme) || strncasecmp(*text, *scheme, strlen(*scheme)) != 0)
        return cn_fail(err, CENOTE_INVALID, "an endpoint starts with http:// or https://");
    *text = separator + strlen("://");
    return CENOTE_OK;
}

static void classify_host(cn_endpoint *endpoint) {
    struct in_addr address;
    bool is_version_4 = inet_pton(AF_INET, endpoint->host, &address) == 1;
    bool is_localhost = strcasecmp(endpoint->host, "localhost") == 0;
    endpoint->is_address = is_version_4 || is_localhost || endpoint->host[0] == '[';
    endpoint->is_loopback = is_localhost || cn_ends_with(endpoint->host, ".localhost") ||
                            strcmp(endpoint->host, "[::1]") == 0 ||
                            (is_version_4 && cn_starts_with(endpoint->host, "127."));
}

cenote_status cn_endpoint_parse(const char *text, cn_arena *arena, cn_endpoint *out, cenote_error *err) {
    static const char name_characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
    cn_endpoint endpoint = {0};
    CN_TRY(take_scheme(&text, &endpoint.scheme, err));
    size_t size = strcspn(text, "/?"), host_size = strspn(text, name_characters);
    if (text[0] == '[') {
        size_t closing = 1 + strspn(text + 1, "0123456789abcdefABCDEF:.");
        host_size = text[closing] == ']' ? closing + 1 : 0;
    }
    char *authority;
    CN_SET(authority, cn_arena_copy(arena, text, size), err);
    const char *after = authority + host_size;
    int64_t port = 0;
    if (host_size == 0 || (*after && (*after != ':' || !cn_parse_int(after + 1, &port) || port < 1 || port > 65535)))
        return cn_fail(err, CENOTE_INVALID, "an endpoint has the form [http[s]://]host[:port]");
    if (port == (strcmp(endpoint.scheme, "http") == 0 ? 80 : 443)) authority[host_size] = '\0';
    size_t path_size = strcspn(text + size, "?");
    while (path_size && text[size + path_size - 1] == '/') path_size--;
    endpoint.authority = authority;
    CN_SET(endpoint.host, cn_arena_copy(arena, text, host_size), err);
    CN_SET(endpoint.path, cn_arena_copy(arena, text + size, path_size), err);
    classify_host(&endpoint);
    *out = endpoint;
    return CENOTE_OK;
}
