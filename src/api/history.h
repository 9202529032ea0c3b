/* history.h: how the public functions of cenote/history.h reach a table's catalog. */
#ifndef CN_API_HISTORY_H
#define CN_API_HISTORY_H

#include "api/table.h"
#include "catalog/suggest.h"
#include "meta/refusals.h"

/* As cenote_table_reopen, but CENOTE_CONFLICT if the name has passed to another table. `out` may be NULL. */
CN_CHECKED cenote_status cn_api_reopen_same(cenote_table *table, cenote_table **out, cenote_error *err);
/* Refuses a system table, a table that has not been created yet and, except on a server, one that was replaced. The
 * subject borrows from the handle. */
CN_CHECKED cenote_status cn_api_subject(const cenote_table *table, cn_subject *out, cenote_error *err);
/* Refuses a format table. `what` is for the message: "upkeep", "a log"... */
CN_CHECKED static inline cenote_status cn_api_check_snapshots(const cenote_table *table, const char *what,
                                                              cenote_error *err) {
    if (!cn_schema_is_plain(&table->table->schema)) return CENOTE_OK;
    return cn_fail(err, CENOTE_UNSUPPORTED, "%s needs snapshots, and a format table has none", what);
}
static inline const cn_history_ops *cn_api_history(const cenote_table *table) { return table->catalog->ops->history; }
/* Yields `status`. If it is for a missing tag, branch or consumer of the table, the error suggests the nearest. */
CN_CHECKED static inline cenote_status cn_api_suggest(cenote_status status, const cenote_table *table,
                                                      cenote_error *err) {
    return cn_suggest_reference(status, &(cn_subject){table->catalog, &table->identifier, table->table}, err);
}
/* For creating, dropping and fast-forwarding a branch, which on a server are one request however they end. */
CN_CHECKED static inline cenote_status cn_api_suggest_on_store(cenote_status status, const cenote_table *table,
                                                               cenote_error *err) {
    return cn_api_history(table)->on_server ? status : cn_api_suggest(status, table, err);
}

#endif
