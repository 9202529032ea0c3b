/* attach.h: the catalog that a server keeps, reached by Paimon's REST protocol. */
#ifndef CN_CATALOG_REST_ATTACH_H
#define CN_CATALOG_REST_ATTACH_H

#include "catalog/catalog.h"

/* The server's address is the option `uri`, and the warehouse then the name of one of its catalogs; or else the
 * warehouse is the address. The catalog's options become those that the handshake settles. */
CN_CHECKED cenote_status cn_rest_attach(cenote_catalog *catalog, cenote_error *err);

#endif
