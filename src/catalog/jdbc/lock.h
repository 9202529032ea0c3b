/* lock.h: Java's catalog lock: a row of paimon_distributed_locks, which others may delete once its lease is over. */
#ifndef CN_CATALOG_JDBC_LOCK_H
#define CN_CATALOG_JDBC_LOCK_H

#include "meta/ledger.h"
#include "sql/sql.h"

typedef struct {
    int64_t timeout_ms; /* of the wait; in whole seconds, it is also the lease */
    int64_t max_sleep_ms;
} cn_jdbc_lock_settings;

/* One lock over the id `first` and then `second`, which may be NULL. It copies or retains all that it is given.
 * Each confirmation renews a lease that is wearing out. A wait that runs out is CENOTE_IO, so that it is not retried.
 */
CN_CHECKED cenote_status cn_jdbc_lock_open(cenote_context *context, cn_sql *sql, cn_jdbc_lock_settings settings,
                                           const char *first, const char *second, cn_commit_lock **out,
                                           cenote_error *err);
/* It must not be held. May be NULL. */
void cn_jdbc_lock_close(cn_commit_lock *lock);

#endif
