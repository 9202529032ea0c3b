/* catalog.h: from names to tables. A catalog says where a table is, how to reach it and who keeps its ledger; all the
 * rest is table/'s. Any thread may use a catalog. */
#ifndef CN_CATALOG_CATALOG_H
#define CN_CATALOG_CATALOG_H

#include "catalog/history_ops.h"
#include "catalog/remote_ops.h"

/* Where a table is. `store` is retained. */
typedef struct {
    const char *location;
    cenote_store *store;
    /* If set, it is called in place of the catalog's `open_ledger`, with a state that lives as the location does. */
    cenote_status (*open_ledger)(void *state, const cn_site *site, cn_ledger **out, cenote_error *err);
    void *ledger_state;
} cn_table_place;
static inline void cn_table_place_clear(cn_table_place *place) { cn_store_ref_clear(&place->store); }

/* Names have been checked, and a system table is ignored. What is missing is CENOTE_NOT_FOUND and what is taken
 * CENOTE_EXISTS, with the error's resource set. Of the public flags, a slot sees only those that it names. */
typedef struct {
    /* Both are sorted. */
    cenote_status (*list_databases)(cenote_catalog *self, cn_arena *arena, cn_names *out, cenote_error *err);
    cenote_status (*list_tables)(cenote_catalog *self, const char *database, cn_arena *arena, cn_names *out,
                                 cenote_error *err);
    cenote_status (*check_database)(cenote_catalog *self, const char *database, cenote_error *err);
    cenote_status (*create_database)(cenote_catalog *self, const char *database, const cenote_option *properties,
                                     cenote_error *err);
    /* Its tables have been dropped. */
    cenote_status (*drop_database)(cenote_catalog *self, const char *database, cenote_error *err);

    /* The place and the latest schema of the identifier's branch. */
    cenote_status (*load_table)(cenote_catalog *self, const cn_identifier *identifier, cn_arena *arena,
                                cn_table_place *place, cn_schema *schema, cenote_error *err);
    /* Where a new table would go, so that files can be written before it exists. NULL if a server decides that. */
    cenote_status (*place_table)(cenote_catalog *self, const cn_identifier *identifier, cn_arena *arena,
                                 cn_table_place *place, cenote_error *err);
    /* The ledger may borrow the site. It can outlive the rest, so it retains or copies what else it needs. */
    cenote_status (*open_ledger)(cenote_catalog *self, const cn_identifier *identifier, const cn_site *site,
                                 cn_ledger **out, cenote_error *err);
    /* Of racers for one name, exactly one succeeds. */
    cenote_status (*create_table)(cenote_catalog *self, const cn_identifier *identifier, const cn_schema *schema,
                                  cenote_error *err);
    /* Both take CENOTE_DRY_RUN, and work on a table that is too damaged to load. */
    cenote_status (*rename_table)(cenote_catalog *self, const cn_identifier *from, const cn_identifier *to,
                                  uint64_t flags, cenote_error *err);
    cenote_status (*drop_table)(cenote_catalog *self, const cn_identifier *identifier, uint64_t flags,
                                cenote_error *err);
    const cn_history_ops *history;
    const cn_remote_ops *remote; /* NULL unless a server keeps the catalog */
    /* Releases `state`. May be NULL. */
    void (*close)(cenote_catalog *self);
} cn_catalog_ops;

struct cenote_catalog {
    const cn_catalog_ops *ops;
    void *state; /* the kind's own */
    cenote_context *context;
    cenote_store *store;
    bool store_is_callers;
    const char *warehouse; /* a store path or a server's address; NULL if tables are known by their paths */
    cn_options options;
    cn_arena arena;
    atomic_size_t references;
};

/* Without a warehouse, the catalog takes only identifiers that are paths. `store` may be NULL. */
CN_CHECKED cenote_status cn_catalog_open(cenote_context *context, const char *warehouse, const cenote_option *options,
                                         cenote_store *store, cenote_catalog **out, cenote_error *err);
cenote_catalog *cn_catalog_retain(cenote_catalog *catalog);
void cn_catalog_release(cenote_catalog *catalog);

typedef cenote_catalog *cn_catalog_ref;
static inline void cn_catalog_ref_clear(cn_catalog_ref *catalog) { cn_catalog_release(CN_MOVE(*catalog)); }

/* Refuses a name that no new database may have. */
CN_CHECKED cenote_status cn_catalog_check_new_database(const char *database, cenote_error *err);
/* These take the public flags of the functions of the same name. */
CN_CHECKED cenote_status cn_catalog_create_database(cenote_catalog *catalog, const char *database,
                                                    const cenote_option *properties, uint64_t flags, cenote_error *err);
CN_CHECKED cenote_status cn_catalog_drop_database(cenote_catalog *catalog, const char *database, uint64_t flags,
                                                  cenote_error *err);
CN_CHECKED cenote_status cn_catalog_drop_table(cenote_catalog *catalog, const cn_identifier *identifier, uint64_t flags,
                                               cenote_error *err);
/* Takes CENOTE_WITH_DATABASE. */
CN_CHECKED cenote_status cn_catalog_create_table(cenote_catalog *catalog, const cn_identifier *identifier,
                                                 const cn_schema *schema, uint64_t flags, cenote_error *err);

/* Fails with "<type> <name> does not exist" or "... already exists", as `status` says, and sets the error's resource.
 * `type` is "database", "table" or "branch". */
CN_CHECKED cenote_status cn_catalog_fail(cenote_error *err, cenote_status status, const char *type, const char *name);

#endif
