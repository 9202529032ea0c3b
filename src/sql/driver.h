/* driver.h: what each kind of database supplies. One thread at a time uses a connection. */
#ifndef CN_SQL_DRIVER_H
#define CN_SQL_DRIVER_H

#include "sql/sql.h"

typedef struct {
    const char *prefix; /* of its URIs */
    cn_sql_dialect dialect;
    const char *begin; /* the statement that starts a transaction that will write */
    /* `address` is the URI after the prefix. */
    cenote_status (*connect)(const char *address, const cn_options *properties, void **out, cenote_error *err);
    /* `out` is zeroed. `arena` may be NULL. */
    cenote_status (*run)(void *connection, cn_statement statement, cn_arena *arena, cn_sql_result *out,
                         cenote_error *err);
    /* Whether it is outside any transaction and, as far as can be told without waiting, not broken. */
    bool (*is_ready)(void *connection);
    /* Rolls back. */
    void (*disconnect)(void *connection);
} cn_sql_driver;

extern const cn_sql_driver cn_sqlite_driver, cn_postgresql_driver;

#endif
