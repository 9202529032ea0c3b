/* sql.c: lends connections, and keeps a few idle.
 * I1. Nobody waits for a connection: one is made if none is idle. So a holder of one can always get another.
 * I2. A forked child never touches its parent's connections, not even to close them. */
#include "sql/driver.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#define MAX_IDLE_CONNECTIONS 16

struct cn_sql {
    const cn_sql_driver *driver;
    const char *address;
    cn_options properties;
    cn_arena arena;
    atomic_size_t references;

    pthread_mutex_t mutex;
    void *idle[MAX_IDLE_CONNECTIONS];
    size_t idle_count;
    pid_t owner; /* of the idle connections */
};

static cenote_status find_driver(const char *uri, const cn_sql_driver **out, cenote_error *err) {
    static const cn_sql_driver *const drivers[] = {&cn_sqlite_driver, &cn_postgresql_driver};
    for (size_t i = 0; i < CN_COUNT(drivers); i++) {
        *out = drivers[i];
        if (cn_starts_with(uri, drivers[i]->prefix)) return CENOTE_OK;
    }
    if (!cn_starts_with(uri, "jdbc:"))
        return cn_fail(err, CENOTE_INVALID, "a database's URI starts with jdbc:sqlite: or jdbc:postgresql:");
    const char *kind = uri + strlen("jdbc:");
    return cn_fail(err, CENOTE_UNSUPPORTED, "the database jdbc:%.*s: is not supported; sqlite and postgresql are",
                   (int)strcspn(kind, ":/?;"), kind);
}

cenote_status cn_sql_open(const char *uri, const cn_options *properties, cn_sql **out, cenote_error *err) {
    CN_AUTO(cn_sql_ref) sql = NULL;
    CN_SET(sql, malloc(sizeof *sql), err);
    *sql = (cn_sql){.references = 1, .mutex = PTHREAD_MUTEX_INITIALIZER, .owner = getpid()};
    CN_TRY(find_driver(uri, &sql->driver, err));
    CN_SET(sql->address, cn_arena_text(&sql->arena, uri + strlen(sql->driver->prefix)), err);
    if (properties) CN_TRY(cn_options_set_all(&sql->properties, &sql->arena, properties->items, err));
    *out = CN_MOVE(sql);
    return CENOTE_OK;
}

cn_sql *cn_sql_retain(cn_sql *sql) {
    atomic_fetch_add(&sql->references, 1);
    return sql;
}

static void *take_idle(cn_sql *sql) {
    pthread_mutex_lock(&sql->mutex);
    pid_t self = getpid();
    if (sql->owner != self) sql->idle_count = 0;
    sql->owner = self;
    void *connection = sql->idle_count ? sql->idle[--sql->idle_count] : NULL;
    pthread_mutex_unlock(&sql->mutex);
    return connection;
}

void cn_sql_release(cn_sql *sql) {
    if (!sql || atomic_fetch_sub(&sql->references, 1) != 1) return;
    for (void *connection; (connection = take_idle(sql));) sql->driver->disconnect(connection);
    pthread_mutex_destroy(&sql->mutex);
    cn_arena_clear(&sql->arena);
    free(sql);
}

cn_sql_dialect cn_sql_dialect_of(const cn_sql *sql) { return sql->driver->dialect; }

static cenote_status borrow(cn_sql *sql, cn_transaction *out, cenote_error *err) {
    *out = (cn_transaction){sql, NULL};
    while ((out->connection = take_idle(sql))) {
        if (sql->driver->is_ready(out->connection)) return CENOTE_OK;
        sql->driver->disconnect(out->connection);
    }
    return sql->driver->connect(sql->address, &sql->properties, &out->connection, err);
}

void cn_transaction_clear(cn_transaction *transaction) {
    cn_sql *sql = transaction->sql;
    void *connection = transaction->connection;
    *transaction = (cn_transaction){0};
    if (!connection) return;
    bool is_kept = sql->driver->is_ready(connection) || sql->driver->run(connection, (cn_statement){.text = "ROLLBACK"},
                                                                         NULL, &(cn_sql_result){0}, NULL) == CENOTE_OK;
    pthread_mutex_lock(&sql->mutex);
    is_kept &= sql->idle_count < MAX_IDLE_CONNECTIONS;
    if (is_kept) sql->idle[sql->idle_count++] = connection;
    pthread_mutex_unlock(&sql->mutex);
    if (!is_kept) sql->driver->disconnect(connection);
}

cenote_status cn_transaction_run(cn_transaction *transaction, cn_statement statement, cn_arena *arena,
                                 cn_sql_result *out, cenote_error *err) {
    cn_sql_result result = {0};
    CN_TRY(transaction->sql->driver->run(transaction->connection, statement, arena, &result, err));
    if (out) *out = result;
    return CENOTE_OK;
}

cenote_status cn_sql_run(cn_sql *sql, cn_statement statement, cn_arena *arena, cn_sql_result *out, cenote_error *err) {
    CN_AUTO(cn_transaction) implicit = {0};
    CN_TRY(borrow(sql, &implicit, err));
    return cn_transaction_run(&implicit, statement, arena, out, err);
}

cenote_status cn_transaction_begin(cn_sql *sql, cn_transaction *out, cenote_error *err) {
    CN_AUTO(cn_transaction) transaction = {0};
    CN_TRY(borrow(sql, &transaction, err));
    CN_TRY(cn_transaction_run(&transaction, (cn_statement){.text = sql->driver->begin}, NULL, NULL, err));
    *out = CN_MOVE(transaction);
    return CENOTE_OK;
}

cenote_status cn_transaction_commit(cn_transaction *transaction, cenote_error *err) {
    cenote_status status = cn_transaction_run(transaction, (cn_statement){.text = "COMMIT"}, NULL, NULL, err);
    cn_transaction_clear(transaction);
    if (status == CENOTE_IO && err) err->code = CENOTE_OUTCOME_UNKNOWN;
    return status == CENOTE_IO ? CENOTE_OUTCOME_UNKNOWN : status;
}
