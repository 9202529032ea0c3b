/* socket.h: the listening socket, and the end of a connection whose client is still sending. */
#ifndef CN_SERVER_HTTP_SOCKET_H
#define CN_SERVER_HTTP_SOCKET_H

#include "base/error.h"

typedef struct {
    int descriptor;
    bool is_loopback;
    char authority[320]; /* the host as it was given, and the port that was taken */
} cn_listener;

/* `address` is that of cn_listen_options. */
CN_CHECKED cenote_status cn_listener_open(const char *address, cn_listener *out, cenote_error *err);

/* Discards what arrives until the client closes or pauses, for a few seconds at most. Closing with bytes unread
 * resets the connection, and the client would lose the reply. */
void cn_socket_linger(int descriptor);

#endif
