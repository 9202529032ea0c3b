/* service.h: the catalog as a service of the HTTP server. */
#ifndef CN_SERVER_CATALOG_SERVICE_H
#define CN_SERVER_CATALOG_SERVICE_H

#include "server/catalog/core.h"

cn_service cn_catalog_service(cn_catalog_server *server);

#endif
