/* state.h: the server's own database, and locks that hold between its threads and its replicas. Thread-safe. */
#ifndef CN_SERVER_CATALOG_STATE_STATE_H
#define CN_SERVER_CATALOG_STATE_STATE_H

#include "meta/ledger.h"
#include "sql/sql.h"

#include <pthread.h>
#include <semaphore.h>

typedef struct cn_state_lock cn_state_lock;

typedef struct {
    cenote_context *context;
    cn_sql *sql;
    sem_t query_slots, lock_slots; /* they bound the connections */
    pthread_mutex_t mutex;         /* guards `held` */
    pthread_cond_t released;
    cn_state_lock *held;
} cn_state;

/* Creates or migrates the tables. A state of a later version is refused. The caller clears it even after a failure. */
CN_CHECKED cenote_status cn_state_open(cenote_context *context, const char *uri, cn_state *out, cenote_error *err);
void cn_state_clear(cn_state *state);

/* As cn_sql_run, but every failure other than a taken key is CENOTE_IO: none is the client's fault. */
CN_CHECKED cenote_status cn_state_run(cn_state *state, cn_statement statement, cn_arena *arena, cn_sql_result *out,
                                      cenote_error *err);
/* All of the statements or none. */
CN_CHECKED cenote_status cn_state_run_all(cn_state *state, const cn_statement *statements, size_t count,
                                          cenote_error *err);
static inline const char *const *cn_state_row(const cn_sql_result *result, size_t row) {
    return result->cells + row * result->column_count;
}

typedef struct {
    void *items; /* after the last comes one that is all-zero, which stands for "none" */
    size_t count;
} cn_state_rows;
/* Runs a query, and has `fill` make each row into an item of `item_size` bytes. */
CN_CHECKED cenote_status cn_state_select(cn_state *state, cn_statement statement, size_t item_size,
                                         void (*fill)(const char *const *cells, void *item), cn_arena *arena,
                                         cn_state_rows *out, cenote_error *err);

/* Numbers travel as text. A cell that is none reads as 0. */
typedef struct {
    char text[24];
} cn_state_number;
cn_state_number cn_state_number_of(int64_t value);
int64_t cn_state_number_in(const char *cell);

/* A lock ends with its holder's process or connection, so a replica that dies holds nobody up. */
struct cn_state_lock {
    cn_commit_lock base;
    cn_state *state;
    const char *object_id; /* NULL: the lock on names */
    cn_transaction transaction;
    cn_state_lock *next;
};
/* The lock of a table, view or function. Taking it is CENOTE_NOT_FOUND once the object has been dropped. */
cn_state_lock cn_state_object_lock(cn_state *state, const char *id);
/* The lock under which names are given and changed. Its holder may take an object's, but not the reverse. */
cn_state_lock cn_state_names_lock(cn_state *state);

/* For `CN_AUTO(cn_state_hold) hold = NULL;`. */
typedef cn_state_lock *cn_state_hold;
CN_CHECKED cenote_status cn_state_hold_take(cn_state_lock *lock, cn_state_hold *out, cenote_error *err);
void cn_state_hold_clear(cn_state_hold *hold);

#endif
