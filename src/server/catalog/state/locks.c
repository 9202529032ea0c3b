/* locks.c: threads queue in a list of this process. On PostgreSQL the winner then takes an advisory lock, in a
 * transaction that lasts as long as the hold. With SQLite there is only one process. */
#include "server/catalog/state/state.h"

static const char *name_of(const cn_state_lock *self) { return self->object_id ? self->object_id : "cenote_names"; }

static bool is_shared(const cn_state_lock *self) { return cn_sql_dialect_of(self->state->sql) == CN_SQL_POSTGRESQL; }

static bool is_held(const cn_state_lock *self) {
    const cn_state_lock *other = self->state->held;
    while (other && strcmp(name_of(other), name_of(self)) != 0) other = other->next;
    return other != NULL;
}

static void release(cn_commit_lock *base) {
    cn_state_lock *self = (cn_state_lock *)base;
    cn_state *state = self->state;
    cn_transaction_clear(&self->transaction);
    if (is_shared(self) && self->object_id) sem_post(&state->lock_slots);
    pthread_mutex_lock(&state->mutex);
    cn_state_lock **link = &state->held;
    while (*link != self) link = &(*link)->next;
    *link = self->next;
    pthread_cond_broadcast(&state->released);
    pthread_mutex_unlock(&state->mutex);
}

static cenote_status run_in_hold(cn_state_lock *self, cn_statement statement, cenote_error *err) {
    cenote_error cause;
    if ((self->transaction.connection ||
         cn_transaction_begin(self->state->sql, &self->transaction, &cause) == CENOTE_OK) &&
        cn_transaction_run(&self->transaction, statement, NULL, NULL, &cause) == CENOTE_OK)
        return CENOTE_OK;
    return cn_fail(err, CENOTE_IO, "cannot hold a lock in the server's state: %s", cause.message);
}

static cenote_status confirm(cn_commit_lock *base, cenote_error *err) {
    cn_state_lock *self = (cn_state_lock *)base;
    return is_shared(self) ? run_in_hold(self, (cn_statement){.text = "SELECT 1"}, err) : CENOTE_OK;
}

static cenote_status finish_taking(cn_state_lock *self, cenote_error *err) {
    if (is_shared(self)) {
        while (self->object_id && sem_wait(&self->state->lock_slots) != 0) continue;
        CN_TRY(run_in_hold(self, CN_STATEMENT("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", name_of(self)),
                           err));
    }
    if (!self->object_id) return CENOTE_OK;
    cn_sql_result found;
    CN_TRY(cn_state_run(self->state, CN_STATEMENT("SELECT 1 FROM cenote_objects WHERE id = $1", self->object_id), NULL,
                        &found, err));
    return found.row_count ? CENOTE_OK : cn_site_fail(err, CENOTE_NOT_FOUND, "table", self->object_id);
}

static cenote_status acquire(cn_commit_lock *base, cenote_error *err) {
    cn_state_lock *self = (cn_state_lock *)base;
    cn_state *state = self->state;
    pthread_mutex_lock(&state->mutex);
    while (is_held(self)) pthread_cond_wait(&state->released, &state->mutex);
    self->next = state->held;
    state->held = self;
    pthread_mutex_unlock(&state->mutex);
    cenote_status status = finish_taking(self, err);
    if (status != CENOTE_OK) release(base);
    return status;
}

cn_state_lock cn_state_object_lock(cn_state *state, const char *id) {
    return (cn_state_lock){{acquire, confirm, release}, .state = state, .object_id = id};
}

cn_state_lock cn_state_names_lock(cn_state *state) { return cn_state_object_lock(state, NULL); }

cenote_status cn_state_hold_take(cn_state_lock *lock, cn_state_hold *out, cenote_error *err) {
    CN_TRY(acquire(&lock->base, err));
    *out = lock;
    return CENOTE_OK;
}

void cn_state_hold_clear(cn_state_hold *hold) {
    if (*hold) release(&CN_MOVE(*hold)->base);
}
