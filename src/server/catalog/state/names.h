/* names.h: the state's rows for databases, and for the tables, views and functions in them. Rows live in an arena.
 * A search that finds nothing leaves `id` NULL. */
#ifndef CN_SERVER_CATALOG_STATE_NAMES_H
#define CN_SERVER_CATALOG_STATE_NAMES_H

#include "server/catalog/state/state.h"

/* The names are NULL for what was found in the warehouse, and the owner also after that user is revoked. */
typedef struct {
    const char *owner, *created_by, *updated_by;
    int64_t created_ms, updated_ms;
} cn_audit;
cn_audit cn_audit_now(const cn_state *state, const char *user);

typedef struct {
    const char *id, *name;
    const char *options; /* a JSON object */
    cn_audit audit;
} cn_database_row;

/* They are also the resource types of grants and errors. */
#define CN_KIND_TABLE "TABLE"
#define CN_KIND_VIEW "VIEW"
#define CN_KIND_FUNCTION "FUNCTION"

typedef struct {
    const char *id, *database, *kind, *name;
    const char *path; /* of a table: from the warehouse down, unless it is external */
    bool is_external;
    const char *body; /* JSON: a view, a function, or the schema of a table that keeps none on storage; or NULL */
    cn_audit audit;
} cn_object_row;

typedef struct {
    cn_database_row *items;
    size_t count;
} cn_database_rows;
typedef struct {
    cn_object_row *items;
    size_t count;
} cn_object_rows;

CN_CHECKED cenote_status cn_database_find(cn_state *state, const char *name, cn_arena *arena, cn_database_row *out,
                                          cenote_error *err);
CN_CHECKED cenote_status cn_databases_list(cn_state *state, cn_arena *arena, cn_database_rows *out, cenote_error *err);
/* Gives the row its id. */
CN_CHECKED cenote_status cn_database_insert(cn_state *state, cn_database_row *row, cn_arena *arena, cenote_error *err);
/* Stores the options, as changed by `user`. */
CN_CHECKED cenote_status cn_database_update(cn_state *state, const cn_database_row *row, const char *user,
                                            cenote_error *err);
/* With its grants. */
CN_CHECKED cenote_status cn_database_delete(cn_state *state, const cn_database_row *row, cenote_error *err);

/* By the first that `key` has of id, path, and database with kind and name. */
CN_CHECKED cenote_status cn_object_find(cn_state *state, cn_object_row key, cn_arena *arena, cn_object_row *out,
                                        cenote_error *err);
CN_CHECKED cenote_status cn_objects_list(cn_state *state, const char *database, const char *kind, cn_arena *arena,
                                         cn_object_rows *out, cenote_error *err);
CN_CHECKED cenote_status cn_external_tables_list(cn_state *state, cn_arena *arena, cn_object_rows *out,
                                                 cenote_error *err);
/* Gives the row its id. */
CN_CHECKED cenote_status cn_object_insert(cn_state *state, cn_object_row *row, cn_arena *arena, cenote_error *err);
/* All of them or none. */
CN_CHECKED cenote_status cn_objects_insert(cn_state *state, cn_object_rows rows, cn_arena *arena, cenote_error *err);
/* Stores the body, as changed by `user`. */
CN_CHECKED cenote_status cn_object_update(cn_state *state, const cn_object_row *row, const char *user,
                                          cenote_error *err);
/* Stores the database and the name. */
CN_CHECKED cenote_status cn_object_rename(cn_state *state, const cn_object_row *row, const char *user,
                                          cenote_error *err);
/* With its grants and partitions. */
CN_CHECKED cenote_status cn_object_delete(cn_state *state, const cn_object_row *row, cenote_error *err);

/* A retired path is neither found as a database nor given to a new table, until that time. */
CN_CHECKED cenote_status cn_path_retire(cn_state *state, const char *path, int64_t until_ms, cenote_error *err);
CN_CHECKED cenote_status cn_path_is_retired(cn_state *state, const char *path, bool *out, cenote_error *err);

#endif
