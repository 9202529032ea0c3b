/* table.h: one open branch of a table: its place, schema, options and ledger. Immutable and counted, so any thread
 * may use it. */
#ifndef CN_TABLE_TABLE_H
#define CN_TABLE_TABLE_H

#include "meta/config.h"
#include "meta/ledger.h"

typedef struct {
    cenote_store *store;
    const char *root;   /* a store path */
    const char *branch; /* NULL: main */
    /* NULL: the latest on the store. Otherwise it is copied, and need not be on the store yet. */
    const cn_schema *schema;
    const cenote_option *overrides; /* table options for this handle only; may be NULL */
    /* NULL: the store's ledger with no lock. The site lives as long as the ledger. */
    cenote_status (*open_ledger)(void *state, const cn_site *site, cn_ledger **out, cenote_error *err);
    void *ledger_state;
} cn_table_spec;

typedef struct {
    cn_site site; /* its context and store are retained */
    cn_schema schema;
    cn_options overrides;
    cn_table_config config;
    cn_ledger *ledger;
    bool borrows_ledger;
    cn_arena arena;
    atomic_size_t references;
} cn_table;

/* CENOTE_NOT_FOUND if there is no schema. No feature is refused here: scans and writers do that. */
CN_CHECKED cenote_status cn_table_open(cenote_context *context, const cn_table_spec *spec, cn_table **out,
                                       cenote_error *err);
/* The same table under another of its schemas. It must be released before `table`. */
CN_CHECKED cenote_status cn_table_with_schema(const cn_table *table, const cn_schema *schema, cn_table **out,
                                              cenote_error *err);
cn_table *cn_table_retain(cn_table *table);
void cn_table_release(cn_table *table);

/* Which snapshot to read. At most one is set; with none, the table's `scan.*` options choose, else it is the latest. */
typedef struct {
    int64_t snapshot_id; /* 0: unset */
    const char *tag;
    const char *as_of; /* a timestamp, or milliseconds since 1970 */
} cn_selector;

/* If `out` chooses nothing, sets it from the table's options. */
CN_CHECKED cenote_status cn_table_selector(const cn_table *table, cn_selector *out, cenote_error *err);

/* The table as of one snapshot. */
typedef struct {
    const cn_snapshot *snapshot;   /* NULL for a table without snapshots */
    const cn_table_config *config; /* time travel has the snapshot's columns, with the current options */
} cn_version;

CN_CHECKED cenote_status cn_table_version(const cn_table *table, cn_selector selector, cn_arena *arena, cn_version *out,
                                          cenote_error *err);

typedef cn_table *cn_table_ref;
static inline void cn_table_ref_clear(cn_table_ref *table) { cn_table_release(CN_MOVE(*table)); }

#endif
