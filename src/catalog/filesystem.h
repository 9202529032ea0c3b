/* filesystem.h: the catalog that is only directories on a store: <warehouse>/<database>.db/<table>. */
#ifndef CN_CATALOG_FILESYSTEM_H
#define CN_CATALOG_FILESYSTEM_H

#include "catalog/catalog.h"

CN_CHECKED cenote_status cn_filesystem_attach(cenote_catalog *catalog, cenote_error *err);

/* For catalogs that keep their tables in the same places. The path is NULL when memory runs out. */
extern const cn_catalog_ops cn_filesystem_ops;
char *cn_filesystem_database_path(const cenote_catalog *catalog, const char *database, cn_arena *arena);
CN_CHECKED cenote_status cn_filesystem_site(const cenote_catalog *catalog, const cn_identifier *identifier,
                                            cn_arena *arena, cn_site *out, cenote_error *err);

#endif
