/* warehouse.h: keeps the state's names in step with the warehouse, which is the truth about what exists.
 * I1. A directory laid out as the filesystem catalog does, and that no row accounts for, gets a row when it is looked
 * for. I2. A table's directory never moves, lies in no other table's, and is reached only through a confined store. */
#ifndef CN_SERVER_CATALOG_WAREHOUSE_H
#define CN_SERVER_CATALOG_WAREHOUSE_H

#include "meta/schema.h"
#include "server/catalog/core.h"
#include "server/catalog/state/names.h"

/* As the functions of names.h, but by I1. They may take the lock on names. */
CN_CHECKED cenote_status cn_warehouse_database(cn_catalog_server *server, const char *name, cn_arena *arena,
                                               cn_database_row *out, cenote_error *err);
CN_CHECKED cenote_status cn_warehouse_databases(cn_catalog_server *server, cn_arena *arena, cn_database_rows *out,
                                                cenote_error *err);
CN_CHECKED cenote_status cn_warehouse_object(cn_catalog_server *server, cn_object_row key, cn_arena *arena,
                                             cn_object_row *out, cenote_error *err);
CN_CHECKED cenote_status cn_warehouse_objects(cn_catalog_server *server, const char *database, const char *kind,
                                              cn_arena *arena, cn_object_rows *out, cenote_error *err);

/* One branch of a table as the server reaches it. All-zero is empty. It borrows the row and the arena. */
typedef struct {
    cn_site site; /* its store is confined, and retained */
    cn_state_lock lock;
} cn_served_table;
CN_CHECKED cenote_status cn_served_table_open(cn_catalog_server *server, const cn_object_row *row, const char *branch,
                                              cn_arena *arena, cn_served_table *out, cenote_error *err);
static inline void cn_served_table_clear(cn_served_table *table) { cn_store_ref_clear(&table->site.store); }
/* The latest, from the row or from storage. */
CN_CHECKED cenote_status cn_served_schema(const cn_served_table *table, const cn_object_row *row, cn_arena *arena,
                                          cn_schema *out, cenote_error *err);
/* Where clients find a path of the warehouse. NULL when memory runs out. */
const char *cn_warehouse_public_path(const cn_catalog_server *server, const char *path, cn_arena *arena);

/* For all that follows, the caller holds the lock on names. */

/* Makes the directory and the row. */
CN_CHECKED cenote_status cn_warehouse_create_database(cn_catalog_server *server, cn_database_row *row, cn_arena *arena,
                                                      cenote_error *err);
/* With all that is in it. */
CN_CHECKED cenote_status cn_warehouse_drop_database(cn_catalog_server *server, const cn_database_row *row,
                                                    cenote_error *err);
/* Sets the path of a new table: the usual one if that is free and plainly spelled. */
CN_CHECKED cenote_status cn_warehouse_place(cn_catalog_server *server, cn_object_row *row, cn_arena *arena,
                                            cenote_error *err);
/* Sets the path of an external table, or is CENOTE_DENIED. */
CN_CHECKED cenote_status cn_warehouse_place_outside(cn_catalog_server *server, const char *location, cn_object_row *row,
                                                    cn_arena *arena, cenote_error *err);

/* Deletes an object's row, and before that an internal table's files. It needs no lock on names. */
CN_CHECKED cenote_status cn_warehouse_drop_object(cn_catalog_server *server, const cn_object_row *row,
                                                  cenote_error *err);

#endif
