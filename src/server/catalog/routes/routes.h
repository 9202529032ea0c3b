/* routes.h: from a route to its handler, by way of the check of access. A route with no handler is a 501. */
#ifndef CN_SERVER_CATALOG_ROUTES_ROUTES_H
#define CN_SERVER_CATALOG_ROUTES_ROUTES_H

#include "server/catalog/call.h"

CN_CHECKED cenote_status cn_serve_route(cn_serve_call *call, cenote_error *err);

#endif
