/* ledger.h: who says what a branch's latest snapshot is, and lets exactly one writer publish the next: the store
 * itself, or a catalog. Any thread may use a ledger. */
#ifndef CN_META_LEDGER_H
#define CN_META_LEDGER_H

#include "meta/partition.h"

/* A catalog's commit lock. It is not re-entrant. */
typedef struct cn_commit_lock cn_commit_lock;
struct cn_commit_lock {
    cenote_status (*acquire)(cn_commit_lock *self, cenote_error *err);
    /* Fails if the lease has run out. */
    cenote_status (*confirm)(cn_commit_lock *self, cenote_error *err);
    void (*release)(cn_commit_lock *self);
};

typedef struct {
    const cn_snapshot *snapshot; /* formatted; all that it names is durable */
    const cn_snapshot *parent;   /* NULL for the first */
    cn_manifest_entries delta;   /* for catalogs that keep partition statistics */
    const cn_table_config *config;
    const char *keeper;      /* a tag without which the files may be gone; or NULL */
    const cn_snapshot *kept; /* what that must still name */
} cn_publication;

/* What a catalog demands of one read: Paimon's predicates and transforms, as JSON text. */
typedef struct {
    cn_names filters;
    cn_options masks; /* by column */
} cn_read_rules;

typedef struct cn_ledger cn_ledger;
struct cn_ledger {
    /* NULL for a table without snapshots. If `known` is not NULL and seems to have no successor, it may be given back
     * unconfirmed: that is good enough for a parent, since `publish` confirms it. */
    cenote_status (*latest)(cn_ledger *self, const cn_snapshot *known, cn_arena *arena, const cn_snapshot **out,
                            cenote_error *err);
    /* Takes the lock itself. CENOTE_CONFLICT: the id is taken, or the parent is no longer what it was.
     * CENOTE_OUTCOME_UNKNOWN: it may have been published, or may yet be. Any other failure: it was not.
     * Publishing the same snapshot again is safe. `exclusive` is cleared if nothing kept a racer out. */
    cenote_status (*publish)(cn_ledger *self, const cn_publication *publication, bool *exclusive, cenote_error *err);
    void (*close)(cn_ledger *self);
    cn_commit_lock *lock; /* or NULL */

    bool on_server; /* a server publishes for writers of every implementation */
    /* NULL if the catalog cannot say. CENOTE_DENIED if these columns may not be read. */
    cenote_status (*authorize)(cn_ledger *self, cn_names columns, cn_arena *arena, cn_read_rules *out,
                               cenote_error *err);
    /* Both are NULL unless the catalog's list says which partitions a format table has. Reporting registers them, and
     * adds to their totals or replaces those. */
    cenote_status (*list_partitions)(cn_ledger *self, cn_arena *arena, cn_partitions *out, cenote_error *err);
    cenote_status (*report_partitions)(cn_ledger *self, cn_partitions partitions, bool replace, cenote_error *err);
};

/* The ledger of snapshot files on a store. It borrows the site and the lock, which may be NULL. */
CN_CHECKED cenote_status cn_store_ledger_open(const cn_site *site, cn_commit_lock *lock, cn_ledger **out,
                                              cenote_error *err);
/* The same, but it takes the lock, even if it fails, and ends it with `close_lock`. */
CN_CHECKED cenote_status cn_store_ledger_adopt(const cn_site *site, cn_commit_lock *lock,
                                               void (*close_lock)(cn_commit_lock *lock), cn_ledger **out,
                                               cenote_error *err);

typedef cn_ledger *cn_ledger_ref;
static inline void cn_ledger_ref_clear(cn_ledger_ref *ledger) {
    if (*ledger) (*ledger)->close(*ledger);
    *ledger = NULL;
}

#endif
