/* jdbc.h: Java's JDBC catalog, on SQLite or PostgreSQL. The database holds names and locks; the tables are where the
 * filesystem catalog would have them. */
#ifndef CN_CATALOG_JDBC_JDBC_H
#define CN_CATALOG_JDBC_JDBC_H

#include "catalog/catalog.h"

CN_CHECKED cenote_status cn_jdbc_attach(cenote_catalog *catalog, cenote_error *err);

#endif
