/* socket.c: resolves an address and listens on it. */
#include "server/http/socket.h"

#include "base/buffer.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { MAX_HOST_BYTES = 256, MAX_PORT = 65535, LINGER_PAUSE_MS = 500, LINGER_TOTAL_S = 5 };

static cenote_status split_address(const char *address, char host[MAX_HOST_BYTES], const char **port,
                                   cenote_error *err) {
    const char *colon = strrchr(address, ':');
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0, size = colon ? (size_t)(colon - address) : 0;
    if (digits == 0 || colon[1 + digits] || strtoul(colon + 1, NULL, 10) > MAX_PORT || size >= MAX_HOST_BYTES)
        return cn_fail(err, CENOTE_INVALID, "cannot listen on '%s': expected HOST:PORT, as in 127.0.0.1:9000", address);
    if (size >= 2 && address[0] == '[' && address[size - 1] == ']') address++, size -= 2;
    (void)snprintf(host, MAX_HOST_BYTES, "%.*s", size ? (int)size : MAX_HOST_BYTES, size ? address : "127.0.0.1");
    *port = colon + 1;
    return CENOTE_OK;
}

/* The descriptor, or -1 with errno set. */
static int listen_on(const struct addrinfo *place) {
    int descriptor = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0) return -1;
    if (setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(descriptor, place->ai_addr, place->ai_addrlen) == 0 && listen(descriptor, SOMAXCONN) == 0)
        return descriptor;
    int number = errno;
    close(descriptor);
    errno = number;
    return -1;
}

static void describe(const char *host, cn_listener *listener) {
    union {
        struct sockaddr any;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
    } bound = {.six = {0}};
    getsockname(listener->descriptor, &bound.any, &(socklen_t){sizeof bound});
    bool is_six = bound.any.sa_family == AF_INET6, brackets = strchr(host, ':');
    listener->is_loopback =
        is_six ? IN6_IS_ADDR_LOOPBACK(&bound.six.sin6_addr) : ntohl(bound.four.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    (void)snprintf(listener->authority, sizeof listener->authority, "%s%s%s:%u", brackets ? "[" : "", host,
                   brackets ? "]" : "", ntohs(is_six ? bound.six.sin6_port : bound.four.sin_port));
}

cenote_status cn_listener_open(const char *address, cn_listener *out, cenote_error *err) {
    char host[MAX_HOST_BYTES];
    const char *port;
    CN_TRY(split_address(address, host, &port, err));
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *places;
    int code = getaddrinfo(host, port, &wanted, &places);
    if (code) return cn_fail(err, CENOTE_INVALID, "cannot listen on %s: %s", address, gai_strerror(code));
    /* A name with both kinds of address gets the IPv4 one, which every client tries. */
    const struct addrinfo *place = places;
    while (place && place->ai_family != AF_INET) place = place->ai_next;
    int descriptor = listen_on(place ? place : places), number = errno;
    freeaddrinfo(places);
    if (descriptor < 0) return cn_fail_errno(err, number, "listen on", address);
    out->descriptor = descriptor;
    describe(host, out);
    return CENOTE_OK;
}

void cn_socket_linger(int descriptor) {
    char discarded[16 << 10];
    struct pollfd readable = {.fd = descriptor, .events = POLLIN};
    for (time_t start = time(NULL); labs(time(NULL) - start) < LINGER_TOTAL_S;)
        if (poll(&readable, 1, LINGER_PAUSE_MS) <= 0 || read(descriptor, discarded, sizeof discarded) <= 0) return;
}
