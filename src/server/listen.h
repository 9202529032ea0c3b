/* listen.h: where and how a server listens. */
#ifndef CN_SERVER_LISTEN_H
#define CN_SERVER_LISTEN_H

#include <stdint.h>

typedef struct {
    const char *address; /* "HOST:PORT", "[IPV6]:PORT", or ":PORT" for loopback. Port 0 takes any free one */
    /* PEM files. With both the server speaks HTTPS only, and with neither plain HTTP. */
    const char *certificate_file, *key_file;
    uint64_t idle_timeout_s;  /* a silent connection is closed after this; default 60 */
    uint64_t max_connections; /* further ones get 429; default 1024 */
} cn_listen_options;

#endif
