/* Tables: opening and creating one by its path, and what it says about itself. */
#ifndef CENOTE_TABLE_H
#define CENOTE_TABLE_H

#include "cenote/arrow.h"
#include "cenote/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One branch of a table, or one of its system tables, with the schema that it had when it was opened.
 * Each scan and each commit finds the latest snapshot anew. Safe to share between threads. */
typedef struct cenote_table cenote_table;

struct cenote_store;

/* How to reach a table or a catalog. */
typedef struct {
    uint64_t struct_size;
    const cenote_option *options; /* of the catalog and the store: endpoints, credentials, ... */
    struct cenote_store *store;   /* the caller's own (store.h), in place of the built-in ones */
} cenote_open_options;
#define CENOTE_OPEN_OPTIONS_INIT \
    { sizeof(cenote_open_options), NULL, NULL }

/* What a table is made from. Give `columns` or `schema`. Lists of names end at NULL, and a NULL list is empty. */
typedef struct {
    uint64_t struct_size;
    const char *columns;              /* SQL: "id BIGINT NOT NULL, tags ARRAY<STRING>" */
    const struct ArrowSchema *schema; /* a struct of the columns */
    const char *const *primary_key;
    const char *const *partition_by;
    const cenote_option *options; /* table options, such as "bucket" */
    const char *comment;
} cenote_table_definition;
#define CENOTE_TABLE_DEFINITION_INIT \
    { sizeof(cenote_table_definition), NULL, NULL, NULL, NULL, NULL, NULL }

/* Flags of the functions that create, rename or drop something. Each function names those that it takes. */
enum {
    /* What is already there is no error. A table is then opened, unless the definition's `columns`, keys or options
     * contradict it (CENOTE_INVALID); `schema` is not compared. With neither `columns` nor `schema`, a missing
     * table is CENOTE_NOT_FOUND. */
    CENOTE_IF_MISSING = 1,
    /* The table comes into being with the first commit through the returned handle, so a write that fails before
     * its commit leaves no table behind. */
    CENOTE_ON_COMMIT = 2,
    CENOTE_WITH_DATABASE = 4, /* also create the table's database, if it is missing */
    CENOTE_IF_EXISTS = 8,     /* what is already gone is no error */
    CENOTE_CASCADE = 16,      /* also drop the database's tables */
    CENOTE_DRY_RUN = 32       /* make every check, and change nothing */
};

/* `location` is a directory or a URI. It may end in "$branch_NAME", in a system table such as "$snapshots",
 * or in both. */
CENOTE_API cenote_status cenote_table_open(cenote_context *context, const char *location,
                                           const cenote_open_options *options, cenote_table **out, cenote_error *err);
/* Flags: CENOTE_IF_MISSING, CENOTE_ON_COMMIT. `out` may be NULL. */
CENOTE_API cenote_status cenote_table_create(cenote_context *context, const char *location,
                                             const cenote_open_options *options,
                                             const cenote_table_definition *definition, uint64_t flags,
                                             cenote_table **out, cenote_error *err);
/* Deletes the table with all its branches and files. A directory that is not a table is CENOTE_NOT_FOUND, and stays.
 * Flags: CENOTE_IF_EXISTS, CENOTE_DRY_RUN. */
CENOTE_API cenote_status cenote_table_drop(cenote_context *context, const char *location,
                                           const cenote_open_options *options, uint64_t flags, cenote_error *err);
/* Another handle on the table, with its latest schema. It is on `branch` (NULL: the same one), and `options` override
 * the stored table options for this handle only. */
CENOTE_API cenote_status cenote_table_reopen(cenote_table *table, const char *branch, const cenote_option *options,
                                             cenote_table **out, cenote_error *err);
/* Opens the system table `name`, such as "snapshots" or "files", of the table's branch. */
CENOTE_API cenote_status cenote_table_open_system(cenote_table *table, const char *name, cenote_table **out,
                                                  cenote_error *err);
CENOTE_API void cenote_table_close(cenote_table *table);

/* What it points to lives as long as the handle. */
typedef struct {
    uint64_t struct_size;
    const char *location;
    const char *database, *name; /* NULL for a table opened by its path */
    const char *branch;
    const char *system_table; /* or NULL */
    int64_t schema_id;
    const char *columns; /* as SQL */
    const char *const *primary_key;
    const char *const *partition_by;
    const cenote_option *options;
    const char *comment; /* or NULL */
    uint64_t is_new;     /* non-zero if this handle created the table, or will with its first commit */
} cenote_table_info;
#define CENOTE_TABLE_INFO_INIT \
    { sizeof(cenote_table_info), NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, 0 }

CENOTE_API cenote_status cenote_table_get_info(cenote_table *table, cenote_table_info *out, cenote_error *err);
/* The caller releases `out`. */
CENOTE_API cenote_status cenote_table_schema(cenote_table *table, struct ArrowSchema *out, cenote_error *err);
/* A summary for people: columns, keys, options, size and levels, as rows of `section`, `name` and `value`. */
CENOTE_API cenote_status cenote_table_describe(cenote_table *table, struct ArrowArrayStream *out, cenote_error *err);
/* Rows of `partition` ("k=v/k=v"), `record_count`, `file_size_in_bytes`, `file_count`, `last_update_time` and `done`.
 * They are those that a REST catalog has registered, or where it keeps none, those that have files. */
CENOTE_API cenote_status cenote_table_list_partitions(cenote_table *table, struct ArrowArrayStream *out,
                                                      cenote_error *err);

#ifdef __cplusplus
}
#endif
#endif
