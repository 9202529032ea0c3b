/* handle.c: handles, each a capsule around a pointer of the library. */
#include "handle.h"

#define HANDLE_NAME "cenote.handle"
#define LEASE_NAME "cenote.lease"

typedef struct {
    const cn_py_kind *kind;
    void *pointer; /* NULL once closed */
    cn_py_watch *watch;
    pid_t process;
    bool is_in_use;
} handle;

static void close_context(void *pointer) { cenote_context_close(pointer); }
static void close_catalog(void *pointer) { cenote_catalog_close(pointer); }
static void close_table(void *pointer) { cenote_table_close(pointer); }
static void close_scan(void *pointer) { cenote_scan_close(pointer); }
static void close_writer(void *pointer) { cenote_writer_close(pointer); }

static void close_stream(void *pointer) {
    struct ArrowArrayStream *stream = pointer;
    if (stream->release) stream->release(stream);
    free(stream);
}

const cn_py_kind cn_py_context = {"context", close_context, false}, cn_py_catalog = {"catalog", close_catalog, false},
                 cn_py_table = {"table", close_table, false}, cn_py_scan = {"scan", close_scan, false},
                 cn_py_writer = {"writer", close_writer, true}, cn_py_stream = {"stream", close_stream, true};

/* Closing may wait for threads, or delete a writer's files. */
static void close_handle(handle *self) {
    void *pointer = self->pointer;
    self->pointer = NULL;
    if (!pointer || self->process != getpid()) return;
    PyThreadState *thread = PyEval_SaveThread();
    cenote_monitor *outer = cenote_monitor_bind(self->watch ? cn_py_watch_monitor(self->watch) : NULL);
    self->kind->close(pointer);
    cenote_monitor_bind(outer);
    cn_py_watch_release(self->watch);
    PyEval_RestoreThread(thread);
}

static void free_handle(PyObject *capsule) {
    handle *self = PyCapsule_GetPointer(capsule, HANDLE_NAME);
    close_handle(self);
    free(self);
}

PyObject *cn_py_from_handle(cn_py_call *call, const cn_py_kind *kind, void *pointer) {
    size_t watch_count = call->guard.watch_count;
    cn_py_watch *watch = watch_count ? call->guard.watches[watch_count - 1] : NULL;
    handle made = {kind, pointer, cn_py_watch_retain(watch), getpid(), false}, *self = malloc(sizeof *self);
    if (self) *self = made;
    PyObject *capsule = self ? PyCapsule_New(self, HANDLE_NAME, free_handle) : PyErr_NoMemory();
    if (capsule) return capsule;
    close_handle(&made);
    free(self);
    return NULL;
}

PyObject *cn_py_from_stream(cn_py_call *call, struct ArrowArrayStream *stream) {
    struct ArrowArrayStream *moved = malloc(sizeof *moved);
    if (!moved) {
        stream->release(stream);
        return PyErr_NoMemory();
    }
    *moved = *stream;
    return cn_py_from_handle(call, &cn_py_stream, moved);
}

static void end_lease(PyObject *lease) { ((handle *)PyCapsule_GetPointer(lease, LEASE_NAME))->is_in_use = false; }

/* Marks the handle as in use until the call ends. */
static bool lease(cn_py_call *call, handle *self) {
    if (self->is_in_use) {
        PyErr_Format(PyExc_RuntimeError, "the %s is in use by another call", self->kind->name);
        return false;
    }
    return self->is_in_use = cn_py_keep(call, PyCapsule_New(self, LEASE_NAME, end_lease)) != NULL;
}

void *cn_py_unwrap(cn_py_call *call, PyObject *object, const cn_py_kind *kind) {
    handle *self = PyCapsule_IsValid(object, HANDLE_NAME) ? PyCapsule_GetPointer(object, HANDLE_NAME) : NULL;
    if (!self || self->kind != kind) return PyErr_Format(PyExc_TypeError, "expected the handle of a %s", kind->name);
    char message[96];
    if (self->process != getpid()) {
        (void)snprintf(message, sizeof message, "this %s was made before a fork; make a new one", kind->name);
        return cn_py_raise("ForkSafetyError", message);
    }
    if (!self->pointer ||
        (kind == &cn_py_stream && !self->is_in_use && !((struct ArrowArrayStream *)self->pointer)->release)) {
        (void)snprintf(message, sizeof message, "the %s is closed", kind->name);
        return cn_py_raise("InvalidError", message);
    }
    if (kind->is_exclusive && !lease(call, self)) return NULL;
    cn_py_guard_add(&call->guard, self->watch);
    return self->pointer;
}

void *cn_py_handle(cn_py_call *call, const char *name, const cn_py_kind *kind) {
    PyObject *object = cn_py_object(call, name);
    if (object) return cn_py_unwrap(call, object, kind);
    return PyErr_Occurred() ? NULL : PyErr_Format(PyExc_TypeError, "%s is required", name);
}

struct ArrowArrayStream *cn_py_rows(cn_py_call *call, const char *name) {
    PyObject *object = cn_py_object(call, name);
    if (PyErr_Occurred()) return NULL;
    if (object && PyCapsule_IsValid(object, HANDLE_NAME)) return cn_py_unwrap(call, object, &cn_py_stream);
    if (object && PyCapsule_IsValid(object, "arrow_array_stream"))
        return PyCapsule_GetPointer(object, "arrow_array_stream");
    PyErr_Format(PyExc_TypeError, "%s: expected an Arrow stream", name);
    return NULL;
}

PyObject *cn_py_close(cn_py_call *call) {
    PyObject *object = cn_py_object(call, "handle");
    handle *self = object ? PyCapsule_GetPointer(object, HANDLE_NAME) : NULL;
    /* Other threads may be using a handle that is not exclusive. */
    if (!self || !self->kind->is_exclusive) return PyErr_Format(PyExc_TypeError, "expected a writer or a stream");
    if (self->process == getpid() && !lease(call, self)) return NULL;
    close_handle(self);
    Py_RETURN_NONE;
}
