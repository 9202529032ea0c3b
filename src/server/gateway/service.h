/* service.h: the gateway as a service of the HTTP server. */
#ifndef CN_GATEWAY_SERVICE_H
#define CN_GATEWAY_SERVICE_H

#include "server/gateway/state.h"

cn_service cn_gateway_service(cn_gateway *gateway);

#endif
