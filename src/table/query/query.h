/* query.h: what a catalog demands of a user's read, where the table has query-auth.enabled.
 * Immutable and counted, so any thread may use it.
 * I1. Every row filter and column mask is enforced, or the read is refused. Any other way to such a table's rows is
 *     refused by meta/refusals.h.
 * I2. The catalog's filters see the stored values, and the user's filter sees the masked ones. A limit and a count
 *     come after both. */
#ifndef CN_TABLE_QUERY_QUERY_H
#define CN_TABLE_QUERY_QUERY_H

#include "column/stream.h"
#include "table/scan.h"

typedef struct {
    cenote_context *context;
    /* For rules that the scan cannot apply by itself. `type` is NULL if there are none. */
    const cn_type *type; /* the ROW that the user gets */
    struct cn_rule_terms *terms;
    const cn_predicate *filter; /* on the scan's columns, followed by one for each term; or NULL */
    const size_t *outputs;      /* among the same */
    uint64_t limit;
    cn_arena arena;
    atomic_size_t references;
} cn_query;

/* Turns `spec` into that of the scan to open, which then borrows from the query. It lets in a format table too. */
CN_CHECKED cenote_status cn_query_open(cn_table *table, cn_scan_spec *spec, cn_query **out, cenote_error *err);
void cn_query_release(cn_query *query);
/* Takes a stream of that scan, and gives the user's rows. `query` may be NULL. */
CN_CHECKED cenote_status cn_query_rows(cn_query *query, cn_stream *scanned, cn_stream **out, cenote_error *err);
/* Refuses a system table that would show values which the catalog guards, or snapshots of a table that has none. */
CN_CHECKED cenote_status cn_query_check_system(const cn_table *table, const char *name, cenote_error *err);

typedef cn_query *cn_query_ref;
static inline void cn_query_ref_clear(cn_query_ref *query) { cn_query_release(CN_MOVE(*query)); }

#endif
