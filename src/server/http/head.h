/* head.h: turns the head of a request into a cn_request, within the server's limits. */
#ifndef CN_SERVER_HTTP_HEAD_H
#define CN_SERVER_HTTP_HEAD_H

#include "server/http/mhd.h"
#include "server/http/server.h"

/* Fills `request`, `raw_path` and `content_length`. `target` is the path and query as they were sent. */
CN_CHECKED cenote_status cn_head_read(struct MHD_Connection *connection, const char *target, cn_incoming *incoming,
                                      cenote_error *err);

#endif
