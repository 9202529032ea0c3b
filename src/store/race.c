/* race.c: the racers have threads of their own, since a pool may run them one after another. */
#include "store/race.h"

#include <pthread.h>

enum { BODY_BYTES = 64 << 10 }; /* long enough that a store which checks only on arrival is caught in between */

typedef struct {
    cenote_store *store;
    const char *path;
    pthread_rwlock_t *gate; /* locked until every racer has been started */
    pthread_t thread;
    bool exclusive;
    cenote_status status;
    cenote_error error;
    uint8_t body[BODY_BYTES];
} racer;

static void *run(void *argument) {
    racer *self = argument;
    pthread_rwlock_rdlock(self->gate);
    pthread_rwlock_unlock(self->gate);
    cn_bytes body = {self->body, BODY_BYTES};
    self->status = cn_store_create(self->store, self->path, body, &self->exclusive, &self->error);
    return NULL;
}

static cenote_status run_all(cenote_store *store, const char *path, racer *racers, cenote_error *err) {
    pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
    pthread_rwlock_wrlock(&gate);
    size_t started = 0;
    for (; started < CN_RACERS; started++) {
        racer *next = &racers[started];
        next->store = store;
        next->path = path;
        next->gate = &gate;
        memset(next->body, 'a' + (int)started, BODY_BYTES);
        if (pthread_create(&next->thread, NULL, run, next) != 0) break;
    }
    pthread_rwlock_unlock(&gate);
    for (size_t i = 0; i < started; i++) pthread_join(racers[i].thread, NULL);
    pthread_rwlock_destroy(&gate);
    return started == CN_RACERS ? CENOTE_OK : cn_fail(err, CENOTE_NO_MEMORY, "cannot start %d threads", CN_RACERS);
}

cenote_status cn_store_race(cenote_store *store, const char *path, cn_race_result *out, cenote_error *err) {
    CN_AUTO_FREE racer *racers = NULL;
    CN_SET(racers, calloc(CN_RACERS, sizeof *racers), err);
    CN_TRY(run_all(store, path, racers, err));
    for (size_t i = 0; i < CN_RACERS; i++)
        if (racers[i].status != CENOTE_OK && racers[i].status != CENOTE_EXISTS) {
            racers[i].error.code = racers[i].status;
            return cn_error_forward(&racers[i].error, err);
        }
    CN_AUTO(cn_buffer) stored = {0};
    CN_TRY(cn_store_read_all(store, path, &stored, err));
    cn_race_result result = {.exclusive = true};
    for (size_t i = 0; i < CN_RACERS; i++) {
        bool has_won = racers[i].status == CENOTE_OK;
        result.winners += has_won;
        result.winner_is_stored |=
            has_won && cn_bytes_equal(cn_buffer_bytes(&stored), (cn_bytes){racers[i].body, BODY_BYTES});
        result.exclusive &= racers[i].exclusive;
    }
    *out = result;
    return CENOTE_OK;
}
