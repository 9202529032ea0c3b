/* monitor.c: progress and cancellation. The mutex is held around the callback, so calls never overlap. */
#include "base/monitor.h"

#include <pthread.h>
#include <stdatomic.h>

struct cenote_monitor {
    atomic_size_t references;
    atomic_bool cancelled;
    pthread_mutex_t mutex;
    cenote_progress_fn on_progress;
    void *user_data;
};

cenote_status cenote_monitor_open(cenote_progress_fn on_progress, void *user_data, cenote_monitor **out,
                                  cenote_error *err) {
    if (!out) return cn_fail(err, CENOTE_INVALID, "cenote_monitor_open needs a place for its result");
    cenote_monitor *monitor = calloc(1, sizeof *monitor);
    if (!monitor) return cn_no_memory(err);
    atomic_init(&monitor->references, 1);
    pthread_mutex_init(&monitor->mutex, NULL);
    monitor->on_progress = on_progress;
    monitor->user_data = user_data;
    *out = monitor;
    return CENOTE_OK;
}

void cenote_monitor_cancel(cenote_monitor *monitor) {
    if (monitor) atomic_store(&monitor->cancelled, true);
}

static _Thread_local cenote_monitor *bound;

cenote_monitor *cenote_monitor_bind(cenote_monitor *monitor) {
    cenote_monitor *before = bound;
    bound = monitor;
    return before;
}

cenote_monitor *cn_monitor_bound(void) { return bound; }

void cenote_monitor_close(cenote_monitor *monitor) {
    if (!monitor) return;
    pthread_mutex_lock(&monitor->mutex);
    monitor->on_progress = NULL;
    pthread_mutex_unlock(&monitor->mutex);
    cn_monitor_release(monitor);
}

cenote_monitor *cn_monitor_retain(cenote_monitor *monitor) {
    if (monitor) atomic_fetch_add(&monitor->references, 1);
    return monitor;
}

void cn_monitor_release(cenote_monitor *monitor) {
    if (!monitor || atomic_fetch_sub(&monitor->references, 1) != 1) return;
    pthread_mutex_destroy(&monitor->mutex);
    free(monitor);
}

cenote_status cn_monitor_check(cenote_monitor *monitor, cenote_error *err) {
    return monitor && atomic_load(&monitor->cancelled) ? cn_fail(err, CENOTE_CANCELLED, "cancelled") : CENOTE_OK;
}

cenote_status cn_monitor_report(cenote_monitor *monitor, cenote_progress progress, cenote_error *err) {
    if (!monitor) return CENOTE_OK;
    pthread_mutex_lock(&monitor->mutex);
    if (monitor->on_progress && monitor->on_progress(monitor->user_data, &progress)) cenote_monitor_cancel(monitor);
    pthread_mutex_unlock(&monitor->mutex);
    return cn_monitor_check(monitor, err);
}
