/* filesystem.h: the catalog that is only directories on a store: <warehouse>/<database>.db/<table>. */
#ifndef CN_CATALOG_FILESYSTEM_H
#define CN_CATALOG_FILESYSTEM_H

#include "catalog/catalog.h"

CN_CHECKED cenote_status cn_filesystem_attach(cenote_catalog *catalog, cenote_error *err);

#endif
