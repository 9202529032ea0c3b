/* pool.c: one queue of tasks, each a range of indexes, served oldest first.
 * I1. A task's depth is one more than that of the work which started it. Work waits only for deeper tasks, and a
 *     waiting thread takes up only deeper tasks, so no wait can depend on a frame below it on the same stack.
 * I2. Workers start when there is first work for them, with all signals blocked. If none can start, as in a forked
 *     child, every task is run by the thread that waits for it.
 * I3. A thread with nothing to do watches for a moment before it sleeps. Most waits are for the last column of a batch,
 *     and end sooner than a sleeping processor wakes. */
#include "base/pool.h"

#include "base/monitor.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#define WATCH_NS 50000

typedef struct cn_pool {
    pthread_mutex_t mutex;
    pthread_cond_t work_queued; /* for idle workers */
    pthread_cond_t changed;     /* for waiters: a task was queued or has ended */
    atomic_size_t change_count; /* rises whenever `changed` is signalled */
    cn_task *oldest, *newest;
    pid_t process;
    bool closing;
    size_t idle_count, started_count, worker_limit;
    pthread_t workers[];
} cn_pool;

static _Thread_local unsigned current_depth;

static cn_pool *usable_pool(const cenote_context *context) {
    return context->pool && context->pool->process == getpid() ? context->pool : NULL;
}

static cenote_status call_at_depth(unsigned depth, cn_work_fn work, void *argument, size_t index, cenote_error *err) {
    unsigned outer_depth = current_depth;
    current_depth = CN_MAX(depth, outer_depth + 1);
    cenote_status status = work(argument, index, err);
    current_depth = outer_depth;
    return status;
}

static void announce_change(cn_pool *pool) {
    atomic_fetch_add_explicit(&pool->change_count, 1, memory_order_relaxed);
    pthread_cond_broadcast(&pool->changed);
}

static int64_t monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Whether a change came within WATCH_NS. The lock is held on entry and on return. */
static bool watch_for_change(cn_pool *pool) {
    size_t seen = atomic_load_explicit(&pool->change_count, memory_order_relaxed);
    pthread_mutex_unlock(&pool->mutex);
    for (int64_t end = monotonic_ns() + WATCH_NS; monotonic_ns() < end; sched_yield())
        if (atomic_load_explicit(&pool->change_count, memory_order_relaxed) != seen &&
            pthread_mutex_trylock(&pool->mutex) == 0)
            return true;
    pthread_mutex_lock(&pool->mutex);
    return atomic_load_explicit(&pool->change_count, memory_order_relaxed) != seen;
}

/* Drops the indexes that have not begun. */
static void dequeue(cn_pool *pool, cn_task *task) {
    task->next = task->end;
    if (!task->queued) return;
    task->queued = false;
    *(task->older ? &task->older->newer : &pool->oldest) = task->newer;
    *(task->newer ? &task->newer->older : &pool->newest) = task->older;
}

/* Runs the task's next index. The lock is held on entry and on return. */
static void run_next(cn_pool *pool, cn_task *task) {
    size_t index = task->next++;
    if (task->next == task->end) dequeue(pool, task);
    task->running++;
    pthread_mutex_unlock(&pool->mutex);
    cenote_error error;
    error.message[0] = error.context[0] = 0;
    cenote_monitor *outer = cenote_monitor_bind(task->monitor);
    cenote_status status = call_at_depth(task->depth, task->work, task->argument, index, &error);
    cenote_monitor_bind(outer);
    pthread_mutex_lock(&pool->mutex);
    if (status != CENOTE_OK && (task->error.code == CENOTE_OK || index < task->failed_index)) {
        task->error = error;
        task->error.code = status;
        task->failed_index = index;
        dequeue(pool, task);
    }
    if (--task->running == 0 && !task->queued) announce_change(pool);
}

static void *worker_main(void *argument) {
    cn_pool *pool = argument;
    pthread_mutex_lock(&pool->mutex);
    while (!pool->closing) {
        if (pool->oldest) {
            run_next(pool, pool->oldest);
        } else {
            pool->idle_count++;
            if (!watch_for_change(pool) && !pool->closing) pthread_cond_wait(&pool->work_queued, &pool->mutex);
            pool->idle_count--;
        }
    }
    pthread_mutex_unlock(&pool->mutex);
    return NULL;
}

static void start_worker(cn_pool *pool) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&pool->workers[pool->started_count], NULL, worker_main, pool) == 0)
        pool->started_count++;
    else
        pool->worker_limit = pool->started_count;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void enqueue(cn_pool *pool, cn_task *task, size_t helpers_wanted) {
    task->queued = true;
    task->older = pool->newest;
    *(pool->newest ? &pool->newest->newer : &pool->oldest) = task;
    pool->newest = task;
    for (size_t i = 0; i < CN_MIN(helpers_wanted, pool->worker_limit); i++) {
        if (i < pool->idle_count)
            pthread_cond_signal(&pool->work_queued);
        else if (pool->started_count < pool->worker_limit)
            start_worker(pool);
    }
    announce_change(pool);
}

/* Works on the task, or else on anything deep enough, until the task has ended. The lock is held. */
static void help_until_done(cn_pool *pool, cn_task *task) {
    while (task->queued || task->running) {
        cn_task *chosen = task;
        if (!task->queued)
            for (chosen = pool->oldest; chosen && chosen->depth <= current_depth;) chosen = chosen->newer;
        if (chosen)
            run_next(pool, chosen);
        else if (!watch_for_change(pool))
            pthread_cond_wait(&pool->changed, &pool->mutex);
    }
}

static cenote_status task_result(const cn_task *task, cenote_error *err) {
    return task->error.code == CENOTE_OK ? CENOTE_OK : cn_error_forward(&task->error, err);
}

cenote_status cn_parallel_for(cenote_context *context, size_t count, cn_work_fn work, void *argument,
                              cenote_error *err) {
    cn_pool *pool = count > 1 ? usable_pool(context) : NULL;
    if (!pool) {
        for (size_t i = 0; i < count; i++) CN_TRY(call_at_depth(0, work, argument, i, err));
        return CENOTE_OK;
    }
    cn_task task = {
        .work = work, .argument = argument, .monitor = cn_monitor_bound(), .end = count, .depth = current_depth + 1};
    pthread_mutex_lock(&pool->mutex);
    enqueue(pool, &task, count - 1);
    help_until_done(pool, &task);
    pthread_mutex_unlock(&pool->mutex);
    return task_result(&task, err);
}

void cn_task_start(cenote_context *context, cn_task *task, cn_work_fn work, void *argument, size_t index) {
    CN_ASSERT(!task->context);
    *task = (cn_task){.context = context,
                      .work = work,
                      .argument = argument,
                      .monitor = cn_monitor_retain(cn_monitor_bound()),
                      .next = index,
                      .end = index + 1,
                      .depth = current_depth + 1};
    cn_pool *pool = usable_pool(context);
    if (!pool) return;
    pthread_mutex_lock(&pool->mutex);
    enqueue(pool, task, 1);
    pthread_mutex_unlock(&pool->mutex);
}

cenote_status cn_task_wait(cn_task *task, cenote_error *err) {
    if (!task->context) return CENOTE_OK;
    cn_pool *pool = usable_pool(task->context);
    if (pool) {
        pthread_mutex_lock(&pool->mutex);
        help_until_done(pool, task);
        pthread_mutex_unlock(&pool->mutex);
    }
    task->context = NULL;
    cn_monitor_release(CN_MOVE(task->monitor));
    if (task->running) return cn_fail(err, CENOTE_INVALID, "work that began before a fork cannot go on after it");
    if (task->next < task->end) return call_at_depth(task->depth, task->work, task->argument, task->next, err);
    return task_result(task, err);
}

void cn_task_clear(cn_task *task) {
    cn_pool *pool = task->context ? usable_pool(task->context) : NULL;
    if (pool) {
        pthread_mutex_lock(&pool->mutex);
        dequeue(pool, task);
        while (task->running) pthread_cond_wait(&pool->changed, &pool->mutex);
        pthread_mutex_unlock(&pool->mutex);
    }
    task->context = NULL;
    cn_monitor_release(CN_MOVE(task->monitor));
}

cn_pool *cn_pool_open(size_t workers) {
    cn_pool *pool = calloc(1, sizeof *pool + workers * sizeof pool->workers[0]);
    if (!pool) return NULL;
    pthread_mutex_init(&pool->mutex, NULL);
    pthread_cond_init(&pool->work_queued, NULL);
    pthread_cond_init(&pool->changed, NULL);
    pool->process = getpid();
    pool->worker_limit = workers;
    return pool;
}

void cn_pool_close(cn_pool *pool) {
    if (pool && pool->process == getpid()) {
        pthread_mutex_lock(&pool->mutex);
        pool->closing = true;
        pthread_cond_broadcast(&pool->work_queued);
        pthread_mutex_unlock(&pool->mutex);
        for (size_t i = 0; i < pool->started_count; i++) pthread_join(pool->workers[i], NULL);
        pthread_cond_destroy(&pool->changed);
        pthread_cond_destroy(&pool->work_queued);
        pthread_mutex_destroy(&pool->mutex);
    }
    free(pool);
}
