/* Catalogs: databases of named tables.
 *
 * A table is named by two arguments, `database` and `name`. With a database, both are taken as they are, dots and
 * all. With a NULL database, `name` is text: "db.table", or "table" in the database "default", where backticks quote
 * a part. Either way the name may end in "$branch_NAME", in a system table such as "$snapshots", or in both. */
#ifndef CENOTE_CATALOG_H
#define CENOTE_CATALOG_H

#include "cenote/table.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Safe to share between threads. */
typedef struct cenote_catalog cenote_catalog;

/* `warehouse` is a directory or a URI. The option "metastore" chooses the kind of catalog: "filesystem" by default.
 * Opening creates nothing. */
CENOTE_API cenote_status cenote_catalog_open(cenote_context *context, const char *warehouse,
                                             const cenote_open_options *options, cenote_catalog **out,
                                             cenote_error *err);
CENOTE_API void cenote_catalog_close(cenote_catalog *catalog);

/* Rows of `database`, in order. */
CENOTE_API cenote_status cenote_catalog_list_databases(cenote_catalog *catalog, struct ArrowArrayStream *out,
                                                       cenote_error *err);
/* Flags: CENOTE_IF_MISSING. */
CENOTE_API cenote_status cenote_catalog_create_database(cenote_catalog *catalog, const char *database,
                                                        const cenote_option *properties, uint64_t flags,
                                                        cenote_error *err);
/* Flags: CENOTE_IF_EXISTS, CENOTE_CASCADE, CENOTE_DRY_RUN. Without CENOTE_CASCADE, a database with tables is
 * CENOTE_INVALID. */
CENOTE_API cenote_status cenote_catalog_drop_database(cenote_catalog *catalog, const char *database, uint64_t flags,
                                                      cenote_error *err);

/* Rows of `database` and `table`, in order. A NULL database means all of them, and then an empty
 * database gives one row whose `table` is null. */
CENOTE_API cenote_status cenote_catalog_list_tables(cenote_catalog *catalog, const char *database,
                                                    struct ArrowArrayStream *out, cenote_error *err);
/* If the table is missing, names are listed so that the error can suggest one. With a NULL `out` the call only tells
 * whether the table exists, and lists nothing. */
CENOTE_API cenote_status cenote_catalog_open_table(cenote_catalog *catalog, const char *database, const char *name,
                                                   cenote_table **out, cenote_error *err);
/* Flags: CENOTE_IF_MISSING, CENOTE_ON_COMMIT, CENOTE_WITH_DATABASE. `out` may be NULL. */
CENOTE_API cenote_status cenote_catalog_create_table(cenote_catalog *catalog, const char *database, const char *name,
                                                     const cenote_table_definition *definition, uint64_t flags,
                                                     cenote_table **out, cenote_error *err);
/* A new name that gives no database stays in the table's own. Flags: CENOTE_DRY_RUN. */
CENOTE_API cenote_status cenote_catalog_rename_table(cenote_catalog *catalog, const char *database, const char *name,
                                                     const char *new_database, const char *new_name, uint64_t flags,
                                                     cenote_error *err);
/* Flags: CENOTE_IF_EXISTS, CENOTE_DRY_RUN. Deletes the table's branches and files too. */
CENOTE_API cenote_status cenote_catalog_drop_table(cenote_catalog *catalog, const char *database, const char *name,
                                                   uint64_t flags, cenote_error *err);

#ifdef __cplusplus
}
#endif
#endif
