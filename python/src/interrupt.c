/* interrupt.c: cancels library calls on a signal.
 * I1. Only the main thread touches the stack of guards. The handler sends a signal that lands elsewhere on to it. */
#include "call.h"

#include "log.h"

#include <pthread.h>
#include <stdatomic.h>

#define POLL_INTERVAL_MS 50

struct cn_py_watch {
    cenote_monitor *monitor;
    atomic_size_t references;
};

static pthread_t main_thread;
static cn_py_guard *volatile innermost;
static struct sigaction displaced;
static PyObject *signal_module;
/* As of the main thread's last call. */
static bool interrupt_raises;

static bool is_main_thread(void) { return pthread_equal(pthread_self(), main_thread); }

static int64_t monotonic_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static PyObject *take_exception(void) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (value && traceback) PyException_SetTraceback(value, traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return value;
}

static int run_handlers(void *unused, const cenote_progress *progress) {
    (void)unused;
    (void)progress;
    cn_py_guard *guard = is_main_thread() ? innermost : NULL;
    if (!guard || !guard->runs_handlers) return 0;
    if (!guard->exception && monotonic_ms() - guard->polled_ms >= POLL_INTERVAL_MS) {
        PyGILState_STATE state = PyGILState_Ensure();
        if (PyErr_CheckSignals() != 0 || !cn_py_log_deliver()) guard->exception = take_exception();
        PyGILState_Release(state);
        guard->polled_ms = monotonic_ms();
    }
    return guard->exception != NULL;
}

cn_py_watch *cn_py_watch_open(void) {
    cn_py_watch *watch = malloc(sizeof *watch);
    if (watch && cenote_monitor_open(run_handlers, NULL, &watch->monitor, NULL) == CENOTE_OK) {
        atomic_init(&watch->references, 1);
        return watch;
    }
    free(watch);
    PyErr_NoMemory();
    return NULL;
}

cn_py_watch *cn_py_watch_retain(cn_py_watch *watch) {
    if (watch) atomic_fetch_add(&watch->references, 1);
    return watch;
}

void cn_py_watch_release(cn_py_watch *watch) {
    if (!watch || atomic_fetch_sub(&watch->references, 1) != 1) return;
    cenote_monitor_close(watch->monitor);
    free(watch);
}

cenote_monitor *cn_py_watch_monitor(const cn_py_watch *watch) { return watch->monitor; }

static void on_interrupt(int number, siginfo_t *info, void *context) {
    if (!is_main_thread()) {
        pthread_kill(main_thread, number);
        return;
    }
    for (cn_py_guard *guard = innermost; guard; guard = guard->outer) {
        guard->saw_interrupt = true;
        for (size_t i = 0; i < guard->watch_count; i++) cenote_monitor_cancel(guard->watches[i]->monitor);
        if (guard->spare) cenote_monitor_cancel(guard->spare->monitor);
    }
    if (displaced.sa_flags & SA_SIGINFO)
        displaced.sa_sigaction(number, info, context);
    else
        displaced.sa_handler(number);
}

static bool hook(void) {
    for (const cn_py_guard *guard = innermost; guard; guard = guard->outer)
        if (guard->is_hooked) return false;
    struct sigaction ours = {.sa_sigaction = on_interrupt, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    return sigaction(SIGINT, NULL, &displaced) == 0 && displaced.sa_handler != SIG_DFL &&
           displaced.sa_handler != SIG_IGN && displaced.sa_sigaction != on_interrupt &&
           sigaction(SIGINT, &ours, NULL) == 0;
}

/* Python code that ran meanwhile may have set a handler of its own, which then stays. */
static void unhook(void) {
    struct sigaction current;
    if (sigaction(SIGINT, NULL, &current) == 0 && current.sa_sigaction == on_interrupt)
        sigaction(SIGINT, &displaced, NULL);
}

void cn_py_guard_add(cn_py_guard *guard, cn_py_watch *watch) {
    if (watch && guard->watch_count < sizeof guard->watches / sizeof *guard->watches)
        guard->watches[guard->watch_count++] = cn_py_watch_retain(watch);
}

void cn_py_guard_start_foreign(cn_py_guard *guard) {
    if (!is_main_thread()) return;
    guard->is_active = true;
    guard->is_hooked = interrupt_raises && hook();
    const cn_py_watch *newest = guard->watch_count ? guard->watches[guard->watch_count - 1] : guard->spare;
    guard->outer_bound = cenote_monitor_bind(newest ? newest->monitor : NULL);
    guard->outer = innermost;
    atomic_signal_fence(memory_order_seq_cst);
    innermost = guard;
}

static bool note_interrupt_handler(void) {
    PyObject *current = PyObject_CallMethod(signal_module, "getsignal", "i", SIGINT);
    PyObject *usual = current ? PyObject_GetAttrString(signal_module, "default_int_handler") : NULL;
    interrupt_raises = usual && current == usual;
    Py_XDECREF(current);
    Py_XDECREF(usual);
    return usual != NULL;
}

bool cn_py_guard_start(cn_py_guard *guard) {
    if (!is_main_thread()) return true;
    if (!note_interrupt_handler()) return false;
    if (!guard->watch_count && !guard->spare) guard->spare = cn_py_watch_open();
    if (PyErr_Occurred()) return false;
    guard->runs_handlers = true;
    guard->polled_ms = monotonic_ms();
    cn_py_guard_start_foreign(guard);
    if (PyErr_CheckSignals() == 0) return true;
    cn_py_guard_stop(guard);
    return false;
}

void cn_py_guard_stop(cn_py_guard *guard) {
    if (!guard->is_active) return;
    innermost = guard->outer;
    cenote_monitor_bind(guard->outer_bound);
    if (guard->is_hooked) unhook();
    guard->is_active = guard->is_hooked = false;
}

bool cn_py_guard_raise(cn_py_guard *guard) {
    if (guard->exception) {
        PyErr_SetObject((PyObject *)Py_TYPE(guard->exception), guard->exception);
        return true;
    }
    if (!guard->saw_interrupt) return false;
    /* Python code that supplies the rows may have had the exception already, and passed on only its text. */
    if (PyErr_CheckSignals() == 0) PyErr_SetNone(PyExc_KeyboardInterrupt);
    return true;
}

void cn_py_guard_clear(cn_py_guard *guard) {
    while (guard->watch_count) cn_py_watch_release(guard->watches[--guard->watch_count]);
    cn_py_watch_release(guard->spare);
    guard->spare = NULL;
    Py_CLEAR(guard->exception);
}

/* The thread that forked is the child's main thread, and the guards of another thread are not its own. */
static void after_fork(void) {
    if (is_main_thread()) return;
    main_thread = pthread_self();
    innermost = NULL;
    unhook();
}

bool cn_py_interrupt_init(void) {
    PyObject *thread = cn_py_invoke("threading", "main_thread", "()");
    PyObject *identity = thread ? PyObject_GetAttrString(thread, "ident") : NULL;
    if (identity) main_thread = (pthread_t)PyLong_AsUnsignedLong(identity);
    Py_XDECREF(identity);
    Py_XDECREF(thread);
    signal_module = PyErr_Occurred() ? NULL : PyImport_ImportModule("signal");
    return signal_module && pthread_atfork(NULL, NULL, after_fork) == 0;
}
