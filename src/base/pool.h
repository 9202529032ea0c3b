/* pool.h: running work on a context's threads. With one thread, everything runs on the caller's.
 * I1. Work nests freely: a thread that waits runs work from deeper levels meanwhile, so waiting never starves the pool.
 * I2. So hold no lock while calling into this file, and never let work wait for anything but its own sub-work or I/O.
 */
#ifndef CN_BASE_POOL_H
#define CN_BASE_POOL_H

#include "base/context.h"

typedef cenote_status (*cn_work_fn)(void *argument, size_t index, cenote_error *err);

/* Calls `work` for each index below `count`, started in rising order, on this thread and any idle ones. After a
 * failure no more are started. Returns when none is running, with the failure of the lowest index. */
CN_CHECKED cenote_status cn_parallel_for(cenote_context *context, size_t count, cn_work_fn work, void *argument,
                                         cenote_error *err);

/* One call that runs in the background. All-zero is idle. It must not move between start and wait.
 * The fields are pool.c's. */
typedef struct cn_task {
    cenote_context *context;
    cn_work_fn work;
    void *argument;
    cenote_monitor *monitor;
    size_t next, end, running, failed_index;
    unsigned depth;
    bool queued;
    struct cn_task *older, *newer;
    cenote_error error;
} cn_task;

/* Has work(argument, index) called by an idle thread, or else by cn_task_wait. */
void cn_task_start(cenote_context *context, cn_task *task, cn_work_fn work, void *argument, size_t index);
/* The result of the work; CENOTE_OK for an idle task. The task is idle afterwards. */
CN_CHECKED cenote_status cn_task_wait(cn_task *task, cenote_error *err);
/* Drops the work if it has not begun, else waits for it, and ignores the result. */
void cn_task_clear(cn_task *task);

/* For context.c. */
struct cn_pool *cn_pool_open(size_t workers);
void cn_pool_close(struct cn_pool *pool);

#endif
