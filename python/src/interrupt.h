/* interrupt.h: how signals reach library calls, which run without the GIL. There are two ways:
 * - While the main thread is in a call and Ctrl-C means KeyboardInterrupt, SIGINT cancels the call's monitors at once.
 * - When the library reports progress on the main thread, Python's signal handlers run, and one that raises cancels. */
#ifndef CN_PY_INTERRUPT_H
#define CN_PY_INTERRUPT_H

#include "cenote/base.h"

#include <signal.h>
#include <stdbool.h>

/* A counted monitor. Any thread may release it, with or without the GIL. */
typedef struct cn_py_watch cn_py_watch;
/* NULL, with an exception set, on failure. */
cn_py_watch *cn_py_watch_open(void);
/* Both accept NULL. */
cn_py_watch *cn_py_watch_retain(cn_py_watch *watch);
void cn_py_watch_release(cn_py_watch *watch);
cenote_monitor *cn_py_watch_monitor(const cn_py_watch *watch);

/* A stretch of work on one thread that a signal may cancel. All-zero is empty. */
typedef struct cn_py_guard {
    cn_py_watch *watches[4];
    size_t watch_count;
    cn_py_watch *spare; /* for a call without a monitor, so that its waits for the network can end */
    cenote_monitor *outer_bound;
    bool is_active, is_hooked, runs_handlers;
    volatile sig_atomic_t saw_interrupt;
    int64_t polled_ms;
    struct _object *exception; /* raised by a signal handler */
    struct cn_py_guard *outer;
} cn_py_guard;

/* Retains `watch`, which may be NULL. */
void cn_py_guard_add(cn_py_guard *guard, cn_py_watch *watch);
/* Needs the GIL. False, with an exception set, if a signal that was already waiting raised one. */
bool cn_py_guard_start(cn_py_guard *guard);
/* The same for a thread that may not hold the GIL: only the first of the two ways applies. */
void cn_py_guard_start_foreign(cn_py_guard *guard);
void cn_py_guard_stop(cn_py_guard *guard);
/* Needs the GIL. True, with the exception set, if a signal interrupted the work. */
bool cn_py_guard_raise(cn_py_guard *guard);
void cn_py_guard_clear(cn_py_guard *guard);

/* Once, when the module is imported. */
bool cn_py_interrupt_init(void);

#endif
