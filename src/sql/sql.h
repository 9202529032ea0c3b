/* sql.h: statements on SQLite or PostgreSQL, whose libraries are loaded on first use.
 *
 * Parameters are $1, $2... in both. All values are text, and NULL is SQL's. A statement fails with CENOTE_EXISTS if a
 * key or a table's name is taken, CENOTE_CONFLICT if the database was busy and it may be tried again, and CENOTE_IO if
 * the connection broke, in which case it may have taken effect. No error shows a password. */
#ifndef CN_SQL_SQL_H
#define CN_SQL_SQL_H

#include "base/options.h"

typedef enum { CN_SQL_SQLITE, CN_SQL_POSTGRESQL } cn_sql_dialect;

/* A database and its idle connections. Counted; any thread may use it, and so may a forked child. */
typedef struct cn_sql cn_sql;

/* `uri` is "jdbc:sqlite:FILE" or "jdbc:postgresql://HOST:PORT/DATABASE?user=...". `properties` (may be NULL) are those
 * of Java's driver, and "timezone" for the session's, which is otherwise UTC. Makes no connection yet. */
CN_CHECKED cenote_status cn_sql_open(const char *uri, const cn_options *properties, cn_sql **out, cenote_error *err);
cn_sql *cn_sql_retain(cn_sql *sql);
void cn_sql_release(cn_sql *sql);
cn_sql_dialect cn_sql_dialect_of(const cn_sql *sql);

typedef struct {
    const char *text;
    const char *const *parameters;
    size_t parameter_count;
} cn_statement;
/* CN_STATEMENT("SELECT a FROM t WHERE b = $1", b) */
#define CN_STATEMENT(text, ...) \
    ((cn_statement){(text), (const char *const[]){__VA_ARGS__}, CN_COUNT(((const char *const[]){__VA_ARGS__}))})

typedef struct {
    const char **cells; /* row by row */
    size_t row_count, column_count;
    size_t changed_rows; /* by an INSERT, UPDATE or DELETE */
} cn_sql_result;

/* Runs one statement as its own transaction. `out` may be NULL; without an arena it gets counts and no cells. */
CN_CHECKED cenote_status cn_sql_run(cn_sql *sql, cn_statement statement, cn_arena *arena, cn_sql_result *out,
                                    cenote_error *err);

/* For one thread at a time. It is rolled back if it is cleared before its commit; after a failure, only clear it.
 * On SQLite it keeps out all other writers, this thread's cn_sql_run included. */
typedef struct {
    cn_sql *sql;
    void *connection;
} cn_transaction;
CN_CHECKED cenote_status cn_transaction_begin(cn_sql *sql, cn_transaction *out, cenote_error *err);
CN_CHECKED cenote_status cn_transaction_run(cn_transaction *transaction, cn_statement statement, cn_arena *arena,
                                            cn_sql_result *out, cenote_error *err);
/* CENOTE_OUTCOME_UNKNOWN if the connection broke. */
CN_CHECKED cenote_status cn_transaction_commit(cn_transaction *transaction, cenote_error *err);
void cn_transaction_clear(cn_transaction *transaction);

typedef cn_sql *cn_sql_ref;
static inline void cn_sql_ref_clear(cn_sql_ref *sql) { cn_sql_release(CN_MOVE(*sql)); }

#endif
