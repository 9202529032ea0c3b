/* http.c: the thread that drives a client's transfers.
 * I1. Only that thread touches the multi handle, and an exchange that has been started and is not done.
 * I2. It never waits for anything but sockets, so one slow caller holds up no other.
 * I3. A forked child has no such thread. It leaves its parent's engine untouched, sockets and all, and starts its own.
 */
#include "net/http.h"

#include "base/monitor.h"
#include "net/digest.h"
#include "net/exchange.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum { MAX_RUNNING = 64, BUSY_POLL_MS = 50, IDLE_POLL_MS = 3600 * 1000, PATIENCE_S = 1 };

typedef struct engine {
    pid_t process;
    CURLM *multi;
    pthread_t thread;
    struct engine *inherited; /* the parent process's */
    pthread_mutex_t mutex;    /* guards the rest, and the flags of each transfer */
    cn_transfer *first, **end;
    size_t running;
    bool stopping;
} engine;

struct cn_http {
    _Atomic(engine *) engine;
};

struct cn_transfer {
    cn_exchange exchange;
    engine *engine;
    cn_transfer *next;
    pthread_cond_t ended;
    bool awaited, cancelled, running, has_result, done;
    CURLcode result;
};

static void set_result(cn_transfer *transfer, CURLcode result) {
    transfer->has_result = true;
    transfer->result = result;
}

static void collect_results(engine *self) {
    int left;
    for (const CURLMsg *message; (message = cn_curl.multi_info_read(self->multi, &left));)
        for (cn_transfer *transfer = self->first; transfer; transfer = transfer->next)
            if (transfer->exchange.handle == message->easy_handle) set_result(transfer, message->data.result);
}

static void retire_ended(engine *self) {
    cn_transfer **link = &self->first;
    for (cn_transfer *transfer; (transfer = *link);) {
        if (!transfer->has_result && !transfer->cancelled) {
            link = &transfer->next;
            continue;
        }
        if (transfer->running) cn_curl.multi_remove_handle(self->multi, transfer->exchange.handle);
        self->running -= transfer->running;
        *link = transfer->next;
        transfer->done = true;
        pthread_cond_signal(&transfer->ended);
    }
    self->end = link;
}

static void admit_waiting(engine *self) {
    for (cn_transfer *transfer = self->first; transfer; transfer = transfer->next) {
        if (transfer->running || (self->running >= MAX_RUNNING && !transfer->awaited)) continue;
        transfer->running = cn_curl.multi_add_handle(self->multi, transfer->exchange.handle) == CURLM_OK;
        self->running += transfer->running;
        if (!transfer->running) set_result(transfer, CURLE_OUT_OF_MEMORY);
    }
}

static void *drive(void *argument) {
    engine *self = argument;
    for (;;) {
        int unfinished;
        bool healthy = cn_curl.multi_perform(self->multi, &unfinished) == CURLM_OK;
        pthread_mutex_lock(&self->mutex);
        collect_results(self);
        for (cn_transfer *transfer = self->first; transfer && !healthy; transfer = transfer->next)
            set_result(transfer, CURLE_FAILED_INIT);
        retire_ended(self);
        admit_waiting(self);
        bool stopping = self->stopping, busy = self->first != NULL;
        pthread_mutex_unlock(&self->mutex);
        if (stopping) return NULL;
        /* Silent transfers notice their time-out only when they are run, hence the short wait. */
        cn_curl.multi_poll(self->multi, NULL, 0, busy ? BUSY_POLL_MS : IDLE_POLL_MS, NULL);
    }
}

static cenote_status engine_start(engine **out, cenote_error *err) {
    CN_AUTO_FREE engine *self = NULL;
    CN_SET(self, malloc(sizeof *self), err);
    *self = (engine){.process = getpid(), .mutex = PTHREAD_MUTEX_INITIALIZER, .end = &self->first};
    CN_SET(self->multi, cn_curl.multi_init(), err);
    cn_curl.multi_setopt(self->multi, CURLMOPT_MAXCONNECTS, 2L * MAX_RUNNING);
    /* The thread takes no signals: the host's handlers run elsewhere, and SIGPIPE from a closed socket is harmless. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int number = pthread_create(&self->thread, NULL, drive, self);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (number != 0) {
        cn_curl.multi_cleanup(self->multi);
        return cn_fail(err, CENOTE_NO_MEMORY, "cannot start the network thread: %s", strerror(number));
    }
    *out = CN_MOVE(self);
    return CENOTE_OK;
}

static void engine_stop(engine *self) {
    if (!self || self->process != getpid()) return;
    pthread_mutex_lock(&self->mutex);
    CN_ASSERT(!self->first);
    self->stopping = true;
    pthread_mutex_unlock(&self->mutex);
    cn_curl.multi_wakeup(self->multi);
    pthread_join(self->thread, NULL);
    cn_curl.multi_cleanup(self->multi);
    pthread_mutex_destroy(&self->mutex);
    free(self);
}

static cenote_status current_engine(cn_http *http, engine **out, cenote_error *err) {
    engine *known = atomic_load(&http->engine);
    if (!known || known->process != getpid()) {
        engine *fresh;
        CN_TRY(engine_start(&fresh, err));
        fresh->inherited = known;
        if (atomic_compare_exchange_strong(&http->engine, &known, fresh))
            known = fresh;
        else
            engine_stop(fresh);
    }
    *out = known;
    return CENOTE_OK;
}

cenote_status cn_http_open(cn_http **out, cenote_error *err) {
    CN_TRY(cn_curl_load(err));
    CN_TRY(cn_digests_load(err));
    cn_http *http;
    CN_SET(http, calloc(1, sizeof *http), err);
    *out = http;
    return CENOTE_OK;
}

void cn_http_close(cn_http *http) {
    if (!http) return;
    engine_stop(atomic_load(&http->engine));
    free(http);
}

static void transfer_free(cn_transfer *transfer) {
    cn_exchange_clear(&transfer->exchange);
    pthread_cond_destroy(&transfer->ended);
    free(transfer);
}

cenote_status cn_http_start(cn_http *http, const cn_http_request *request, cn_transfer **out, cenote_error *err) {
    engine *self;
    CN_TRY(current_engine(http, &self, err));
    cn_transfer *transfer;
    CN_SET(transfer, malloc(sizeof *transfer), err);
    *transfer = (cn_transfer){.engine = self, .ended = PTHREAD_COND_INITIALIZER};
    cenote_status status = cn_exchange_init(&transfer->exchange, request, err);
    if (status != CENOTE_OK) {
        transfer_free(transfer);
        return status;
    }
    pthread_mutex_lock(&self->mutex);
    *self->end = transfer;
    self->end = &transfer->next;
    pthread_mutex_unlock(&self->mutex);
    cn_curl.multi_wakeup(self->multi);
    *out = transfer;
    return CENOTE_OK;
}

/* Waits a while for the transfer, and gives it up if the thread's monitor is cancelled. The while is long enough for
 * a healthy server, so that an interrupted caller can still delete its files. The mutex is held. */
static void wait_with_patience(cn_transfer *transfer) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_S;
    if (pthread_cond_timedwait(&transfer->ended, &transfer->engine->mutex, &deadline) == 0 || transfer->done) return;
    if (cn_monitor_check(cn_monitor_bound(), NULL) == CENOTE_OK) return;
    transfer->cancelled = true;
    cn_curl.multi_wakeup(transfer->engine->multi);
}

/* False if the transfer was inherited through a fork, and so will never end. */
static bool await_end(cn_transfer *transfer, bool cancel) {
    engine *self = transfer->engine;
    if (self->process != getpid()) return false;
    pthread_mutex_lock(&self->mutex);
    transfer->awaited = true;
    transfer->cancelled = cancel;
    if (!transfer->done && (cancel || self->running >= MAX_RUNNING)) cn_curl.multi_wakeup(self->multi);
    while (!transfer->done) wait_with_patience(transfer);
    pthread_mutex_unlock(&self->mutex);
    return true;
}

cenote_status cn_transfer_finish(cn_transfer *transfer, cn_http_reply *reply, cenote_error *err) {
    if (!await_end(transfer, false)) {
        cn_http_reply_clear(reply);
        reply->sends = 1;
        return cn_fail(err, CENOTE_IO, "the request was started before this process was forked");
    }
    CURLcode result = transfer->has_result ? transfer->result : CURLE_ABORTED_BY_CALLBACK;
    cenote_status status = cn_exchange_result(&transfer->exchange, result, reply, err);
    if (status != CENOTE_OK && cn_monitor_check(cn_monitor_bound(), NULL) != CENOTE_OK) reply->permanent = true;
    transfer_free(transfer);
    return status;
}

void cn_transfer_cancel(cn_transfer *transfer) {
    if (transfer && await_end(transfer, true)) transfer_free(transfer);
}

cenote_status cn_http_send(cn_http *http, const cn_http_request *request, cn_http_reply *reply, cenote_error *err) {
    cn_transfer *transfer;
    cn_http_reply_clear(reply);
    CN_TRY(cn_http_start(http, request, &transfer, err));
    return cn_transfer_finish(transfer, reply, err);
}
