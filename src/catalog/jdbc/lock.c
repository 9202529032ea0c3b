/* lock.c: takes, renews and releases rows of the lock table.
 * I1. A row has no owner, so a holder knows its own by `acquired_at`, which it chooses and never changes. Every
 *     statement after the insert is conditional on that, so a holder never renews or releases its successor's row.
 * I2. Only the database's clock judges a lease. Ours says no more than when to renew.
 * I3. The mutex is held as long as the lock, so the threads that share one lock never share a lease. */
#include "catalog/jdbc/lock.h"

#include <pthread.h>
#include <stdio.h>

#define FIRST_SLEEP_MS 4
#define LONGEST_SLEEP_MS 200
#define OUR_ROW " WHERE lock_id = $1 AND acquired_at = $2"

typedef struct {
    const char *now, *evict, *check, *renew;
} lock_statements;
#define STATEMENTS(now, age) \
    { \
        "SELECT " now, "DELETE FROM paimon_distributed_locks WHERE lock_id = $1 AND " age " > expire_time_seconds", \
            "SELECT 1 FROM paimon_distributed_locks" OUR_ROW " AND " age " <= expire_time_seconds", \
            "UPDATE paimon_distributed_locks SET expire_time_seconds = CAST(" age \
            " AS BIGINT) + 1 + CAST($3 AS BIGINT)" OUR_ROW " AND " age " <= expire_time_seconds" \
    }
/* SQLite's clock stops at milliseconds, so random digits follow them. */
static const lock_statements by_dialect[] = {
    [CN_SQL_SQLITE] = STATEMENTS("strftime('%Y-%m-%d %H:%M:%f', 'now') || printf('%06d', abs(random() % 1000000))",
                                 "strftime('%s', 'now') - strftime('%s', acquired_at)"),
    [CN_SQL_POSTGRESQL] = STATEMENTS("LOCALTIMESTAMP", "EXTRACT(EPOCH FROM LOCALTIMESTAMP - acquired_at)"),
};

typedef struct {
    const char *id;
    char acquired_at[48];
    int64_t renewed_ms; /* no later than the database's own note of it */
} lease;

typedef struct {
    cn_commit_lock base;
    cenote_context *context;
    cn_sql *sql;
    const lock_statements *statements;
    cn_jdbc_lock_settings settings;
    const char *lease_seconds;
    cn_arena arena;

    pthread_mutex_t mutex;
    lease leases[2];
    size_t count, held;
} jdbc_lock;

static int64_t lease_length_s(const jdbc_lock *self) { return CN_MAX(self->settings.timeout_ms / 1000, 1); }

static cenote_status delete_row(const jdbc_lock *self, const lease *row, cenote_error *err) {
    return cn_sql_run(self->sql,
                      CN_STATEMENT("DELETE FROM paimon_distributed_locks" OUR_ROW, row->id, row->acquired_at), NULL,
                      NULL, err);
}

static cenote_status insert_row(const jdbc_lock *self, lease *row, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_sql_result now;
    row->renewed_ms = cn_monotonic_ms(self->context);
    CN_TRY(cn_sql_run(self->sql, (cn_statement){.text = self->statements->now}, &arena, &now, err));
    if (now.row_count * now.column_count != 1 || !now.cells[0])
        return cn_fail(err, CENOTE_CORRUPT, "the database did not tell its time");
    snprintf(row->acquired_at, sizeof row->acquired_at, "%s", now.cells[0]);
    cn_sql_result inserted;
    cenote_status status = cn_sql_run(self->sql,
                                      CN_STATEMENT("INSERT INTO paimon_distributed_locks (lock_id, acquired_at, "
                                                   "expire_time_seconds) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
                                                   row->id, row->acquired_at, self->lease_seconds),
                                      NULL, &inserted, err);
    if (status == CENOTE_IO) (void)delete_row(self, row, NULL); /* it may have landed */
    if (status != CENOTE_OK || inserted.changed_rows > 0) return status;
    return cn_fail(err, CENOTE_CONFLICT, "another writer holds it");
}

/* CENOTE_CONFLICT if the lock or the database is busy. */
static cenote_status try_to_take(const jdbc_lock *self, lease *row, cenote_error *err) {
    cn_sql_result evicted;
    cenote_status status = insert_row(self, row, err);
    if (status != CENOTE_CONFLICT) return status;
    CN_TRY(cn_sql_run(self->sql, CN_STATEMENT(self->statements->evict, row->id), NULL, &evicted, err));
    return evicted.changed_rows ? insert_row(self, row, err) : CENOTE_CONFLICT;
}

static cenote_status confirm_row(const jdbc_lock *self, lease *row, cenote_error *err) {
    int64_t now_ms = cn_monotonic_ms(self->context);
    bool is_due = (now_ms - row->renewed_ms) / 250 >= lease_length_s(self); /* a quarter has passed */
    cn_sql_result found;
    CN_TRY(cn_sql_run(self->sql,
                      is_due ? CN_STATEMENT(self->statements->renew, row->id, row->acquired_at, self->lease_seconds)
                             : CN_STATEMENT(self->statements->check, row->id, row->acquired_at),
                      NULL, &found, err));
    if (found.row_count + found.changed_rows == 0)
        return cn_fail(err, CENOTE_CONFLICT, "the lease on the lock %s is gone", row->id);
    if (is_due) row->renewed_ms = now_ms;
    return CENOTE_OK;
}

static cenote_status confirm(cn_commit_lock *base, cenote_error *err) {
    jdbc_lock *self = (jdbc_lock *)base;
    for (size_t i = 0; i < self->held; i++) CN_TRY(confirm_row(self, &self->leases[i], err));
    return CENOTE_OK;
}

static cenote_status wait_for(jdbc_lock *self, lease *row, cenote_error *err) {
    int64_t start_ms = cn_monotonic_ms(self->context),
            longest_ms = CN_MIN(self->settings.max_sleep_ms, LONGEST_SLEEP_MS);
    for (int64_t window_ms = FIRST_SLEEP_MS;; window_ms = CN_MIN(2 * window_ms, longest_ms)) {
        cenote_error problem = {0};
        cenote_status status = try_to_take(self, row, &problem);
        if (status == CENOTE_OK) return status;
        if (status != CENOTE_CONFLICT) return cn_context(cn_error_forward(&problem, err), err, "the lock %s", row->id);
        int64_t waited_ms = cn_monotonic_ms(self->context) - start_ms;
        if (waited_ms >= self->settings.timeout_ms)
            return cn_fail(err, CENOTE_IO, "cannot take the lock %s in %" PRId64 " ms (lock-acquire-timeout): %s",
                           row->id, waited_ms, problem.message);
        cn_sleep_ms(self->context, 1 + (int64_t)cn_random_below(self->context, (uint64_t)window_ms));
        CN_TRY(confirm(&self->base, err));
    }
}

static void release(cn_commit_lock *base) {
    jdbc_lock *self = (jdbc_lock *)base;
    for (; self->held > 0; self->held--) {
        const lease *row = &self->leases[self->held - 1];
        cenote_error problem;
        /* The second try is on a new connection. */
        if (delete_row(self, row, NULL) != CENOTE_OK && delete_row(self, row, &problem) != CENOTE_OK)
            cn_log(self->context, CENOTE_LOG_WARNING, "the lock %s stays taken until its lease ends: %s", row->id,
                   problem.message);
    }
    pthread_mutex_unlock(&self->mutex);
}

static cenote_status acquire(cn_commit_lock *base, cenote_error *err) {
    jdbc_lock *self = (jdbc_lock *)base;
    pthread_mutex_lock(&self->mutex);
    for (; self->held < self->count; self->held++) {
        cenote_status status = wait_for(self, &self->leases[self->held], err);
        if (status == CENOTE_OK) continue;
        release(base);
        return status;
    }
    return CENOTE_OK;
}

void cn_jdbc_lock_close(cn_commit_lock *lock) {
    jdbc_lock *self = (jdbc_lock *)lock;
    if (!self) return;
    pthread_mutex_destroy(&self->mutex);
    cn_sql_release(self->sql);
    cenote_context_close(self->context);
    cn_arena_clear(&self->arena);
    free(self);
}

cenote_status cn_jdbc_lock_open(cenote_context *context, cn_sql *sql, cn_jdbc_lock_settings settings, const char *first,
                                const char *second, cn_commit_lock **out, cenote_error *err) {
    jdbc_lock *self;
    CN_SET(self, malloc(sizeof *self), err);
    *self = (jdbc_lock){.base = {acquire, confirm, release},
                        .context = cn_context_retain(context),
                        .sql = cn_sql_retain(sql),
                        .statements = &by_dialect[cn_sql_dialect_of(sql)],
                        .settings = settings,
                        .mutex = PTHREAD_MUTEX_INITIALIZER,
                        .count = second ? 2 : 1};
    self->lease_seconds = cn_arena_printf(&self->arena, "%" PRId64, lease_length_s(self));
    self->leases[0].id = cn_arena_text(&self->arena, first);
    self->leases[1].id = cn_arena_text(&self->arena, second ? second : "");
    if (!self->lease_seconds || !self->leases[0].id || !self->leases[1].id) {
        cn_jdbc_lock_close(&self->base);
        return cn_no_memory(err);
    }
    *out = &self->base;
    return CENOTE_OK;
}
