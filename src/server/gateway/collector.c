/* collector.c: looks for idle uploads at the start, and then a few times within each expiry period. */
#include "server/gateway/collector.h"

#include "server/gateway/disk/uploads.h"

#include <semaphore.h>
#include <time.h>

enum { LOOKS_PER_PERIOD = 4, MAX_PAUSE_S = 3600, MAX_EXPIRY_S = INT32_MAX };

struct cn_collector {
    cn_volume *volume;
    int64_t expiry_s;
    pthread_t thread;
    sem_t stop;
};

static bool pause_until_next_look(cn_collector *self) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += CN_MIN(self->expiry_s / LOOKS_PER_PERIOD + 1, MAX_PAUSE_S);
    return sem_timedwait(&self->stop, &until) != 0;
}

static void *collect(void *argument) {
    cn_collector *self = argument;
    const cenote_context *context = self->volume->context;
    do {
        cenote_error failure;
        if (cn_multipart_collect(self->volume, cn_now_ms(context) - self->expiry_s * 1000, &failure) != CENOTE_OK)
            cn_log(context, CENOTE_LOG_WARNING, "collecting abandoned uploads: %s", failure.message);
    } while (pause_until_next_look(self));
    return NULL;
}

cenote_status cn_collector_start(cn_volume *volume, uint64_t expiry_s, cn_collector **out, cenote_error *err) {
    CN_AUTO_FREE cn_collector *self = NULL;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->volume = volume;
    self->expiry_s = (int64_t)CN_MIN(expiry_s, MAX_EXPIRY_S);
    sem_init(&self->stop, 0, 0);
    int number = pthread_create(&self->thread, NULL, collect, self);
    if (number) return cn_fail_errno(err, number, "start", "a thread");
    *out = CN_MOVE(self);
    return CENOTE_OK;
}

void cn_collector_stop(cn_collector *collector) {
    if (!collector) return;
    sem_post(&collector->stop);
    pthread_join(collector->thread, NULL);
    sem_destroy(&collector->stop);
    free(collector);
}
