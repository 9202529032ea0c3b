/* dispatch.h: leads each request through the steps of a service. These are libmicrohttpd's callbacks, and their first
 * argument is the cn_dispatcher. */
#ifndef CN_SERVER_HTTP_DISPATCH_H
#define CN_SERVER_HTTP_DISPATCH_H

#include "server/http/mhd.h"
#include "server/http/server.h"

typedef struct {
    cn_service service;
    size_t max_connections;
    atomic_size_t connections, in_progress;
    atomic_bool stopping;
} cn_dispatcher;

void cn_dispatch_count(void *dispatcher, struct MHD_Connection *connection, void **mark,
                       enum MHD_ConnectionNotificationCode event);
void *cn_dispatch_open(void *dispatcher, const char *target, struct MHD_Connection *connection);
enum MHD_Result cn_dispatch_step(void *dispatcher, struct MHD_Connection *connection, const char *path,
                                 const char *method, const char *version, const char *data, size_t *data_size,
                                 void **request);
void cn_dispatch_close(void *dispatcher, struct MHD_Connection *connection, void **request,
                       enum MHD_RequestTerminationCode reason);

#endif
