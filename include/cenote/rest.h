/* What only a REST catalog has: database properties, views, functions, registered partitions, and any other route.
 * Other catalogs answer CENOTE_UNSUPPORTED.
 *
 * Views and functions are named as tables are (catalog.h). JSON is in the forms of Paimon's REST protocol. Text that is
 * returned ends in a NUL, and the caller releases it with cenote_free. */
#ifndef CENOTE_REST_H
#define CENOTE_REST_H

#include "cenote/catalog.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sends one signed GET, POST or DELETE. `path` is percent-encoded and may have a query. It is relative to
 * "/v1/PREFIX/" unless it starts with "/", and "{prefix}" in it stands for the catalog's. `body` is JSON or NULL.
 * `reply` gets the body of a success. */
CENOTE_API cenote_status cenote_catalog_request(cenote_catalog *catalog, const char *method, const char *path,
                                                const char *body, char **reply, cenote_error *err);

/* Rows of `key` and `value`. */
CENOTE_API cenote_status cenote_catalog_describe_database(cenote_catalog *catalog, const char *database,
                                                          struct ArrowArrayStream *out, cenote_error *err);
/* Sets properties. A NULL value removes its key. */
CENOTE_API cenote_status cenote_catalog_alter_database(cenote_catalog *catalog, const char *database,
                                                       const cenote_option *properties, cenote_error *err);

typedef struct {
    uint64_t struct_size;
    const char *columns;           /* SQL: "id BIGINT, name STRING" */
    const char *query;             /* Cenote keeps it for engines, and does not run it */
    const cenote_option *dialects; /* other spellings of the query, by engine */
    const cenote_option *options;
    const char *comment;
} cenote_view_definition;
#define CENOTE_VIEW_DEFINITION_INIT \
    { sizeof(cenote_view_definition), NULL, NULL, NULL, NULL, NULL }

/* Rows of `database` and `view`, in order. A NULL database means all of them. */
CENOTE_API cenote_status cenote_catalog_list_views(cenote_catalog *catalog, const char *database,
                                                   struct ArrowArrayStream *out, cenote_error *err);
/* Flags: CENOTE_IF_MISSING. */
CENOTE_API cenote_status cenote_catalog_create_view(cenote_catalog *catalog, const char *database, const char *name,
                                                    const cenote_view_definition *definition, uint64_t flags,
                                                    cenote_error *err);
CENOTE_API cenote_status cenote_catalog_describe_view(cenote_catalog *catalog, const char *database, const char *name,
                                                      char **json, cenote_error *err);
/* `changes` is a JSON list, such as [{"action": "dropDialect", "dialect": "spark"}]. */
CENOTE_API cenote_status cenote_catalog_alter_view(cenote_catalog *catalog, const char *database, const char *name,
                                                   const char *changes, cenote_error *err);
/* A new name that gives no database stays in the view's own. Flags: CENOTE_DRY_RUN. */
CENOTE_API cenote_status cenote_catalog_rename_view(cenote_catalog *catalog, const char *database, const char *name,
                                                    const char *new_database, const char *new_name, uint64_t flags,
                                                    cenote_error *err);
/* Flags: CENOTE_IF_EXISTS, CENOTE_DRY_RUN. */
CENOTE_API cenote_status cenote_catalog_drop_view(cenote_catalog *catalog, const char *database, const char *name,
                                                  uint64_t flags, cenote_error *err);

/* Rows of `database` and `function`, in order. A NULL database means all of them. */
CENOTE_API cenote_status cenote_catalog_list_functions(cenote_catalog *catalog, const char *database,
                                                       struct ArrowArrayStream *out, cenote_error *err);
/* `definition` is a JSON object with "definitions", and perhaps "inputParams", "returnParams", "deterministic",
 * "comment" and "options". A name has a letter, and only letters, digits and "._-". Flags: CENOTE_IF_MISSING. */
CENOTE_API cenote_status cenote_catalog_create_function(cenote_catalog *catalog, const char *database, const char *name,
                                                        const char *definition, uint64_t flags, cenote_error *err);
CENOTE_API cenote_status cenote_catalog_describe_function(cenote_catalog *catalog, const char *database,
                                                          const char *name, char **json, cenote_error *err);
/* `changes` is a JSON list, such as [{"action": "dropDefinition", "name": "flink"}]. */
CENOTE_API cenote_status cenote_catalog_alter_function(cenote_catalog *catalog, const char *database, const char *name,
                                                       const char *changes, cenote_error *err);
/* Flags: CENOTE_IF_EXISTS, CENOTE_DRY_RUN. */
CENOTE_API cenote_status cenote_catalog_drop_function(cenote_catalog *catalog, const char *database, const char *name,
                                                      uint64_t flags, cenote_error *err);

/* These change only the catalog's list of partitions, and no file. `partition` has a value, as text, for each partition
 * column. Flags: CENOTE_IF_MISSING to register, CENOTE_IF_EXISTS to unregister. */
CENOTE_API cenote_status cenote_table_register_partition(cenote_table *table, const cenote_option *partition,
                                                         uint64_t flags, cenote_error *err);
CENOTE_API cenote_status cenote_table_unregister_partition(cenote_table *table, const cenote_option *partition,
                                                           uint64_t flags, cenote_error *err);
CENOTE_API cenote_status cenote_table_mark_partition_done(cenote_table *table, const cenote_option *partition,
                                                          cenote_error *err);

#ifdef __cplusplus
}
#endif
#endif
