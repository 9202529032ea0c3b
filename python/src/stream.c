/* stream.c: hands the library's streams to other Arrow libraries, in one of two ways.
 * - Pulled ahead: the batches are read in a call of ours, so a failure is one of our exceptions.
 * - Live: the other library pulls, on any thread, and a failure is one of its own. */
#include "functions.h"
#include "schema.h"

#include <errno.h>

#define STREAM_NAME "arrow_array_stream"

static void free_capsule(PyObject *capsule) {
    struct ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, STREAM_NAME);
    if (stream->release) stream->release(stream);
    free(stream);
}

/* Takes `stream`. */
static PyObject *to_capsule(struct ArrowArrayStream stream) {
    struct ArrowArrayStream *moved = malloc(sizeof *moved);
    if (moved) *moved = stream;
    PyObject *capsule = moved ? PyCapsule_New(moved, STREAM_NAME, free_capsule) : PyErr_NoMemory();
    if (capsule) return capsule;
    stream.release(&stream);
    free(moved);
    return NULL;
}

static PyObject *stream_schema(cn_py_call *call) {
    struct ArrowArrayStream *rows = cn_py_rows(call, "rows");
    struct ArrowSchema schema;
    CN_PY_RUN(call, cenote_stream_error(rows, rows->release ? rows->get_schema(rows, &schema) : EINVAL, &call->error));
    return cn_py_from_schema(&schema);
}

/* ---- Pulled ahead ---- */

typedef struct {
    struct ArrowSchema schema;
    struct ArrowArray *batches;
    size_t count, capacity, next;
} pulled;

static int pulled_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    pulled *self = stream->private_data;
    return cn_py_copy_schema(&self->schema, out) ? 0 : ENOMEM;
}

static int pulled_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    pulled *self = stream->private_data;
    *out = self->next < self->count ? self->batches[self->next++] : (struct ArrowArray){0};
    return 0;
}

static const char *pulled_error(struct ArrowArrayStream *stream) {
    (void)stream;
    return "out of memory";
}

static void pulled_release(struct ArrowArrayStream *stream) {
    pulled *self = stream->private_data;
    for (; self->next < self->count; self->next++) self->batches[self->next].release(&self->batches[self->next]);
    if (self->schema.release) self->schema.release(&self->schema);
    free(self->batches);
    free(self);
    stream->release = NULL;
}

static bool make_room(pulled *self) {
    if (self->count < self->capacity) return true;
    size_t capacity = self->capacity * 2 + 1;
    struct ArrowArray *batches = realloc(self->batches, capacity * sizeof *batches);
    if (!batches) return false;
    self->batches = batches;
    self->capacity = capacity;
    return true;
}

static cenote_status pull_into(pulled *self, struct ArrowArrayStream *rows, uint64_t most, cenote_error *err) {
    int code = rows->get_schema(rows, &self->schema);
    for (; code == 0 && self->count < most; self->count++) {
        if (!make_room(self)) return CENOTE_NO_MEMORY;
        code = rows->get_next(rows, &self->batches[self->count]);
        if (code != 0 || !self->batches[self->count].release) break;
    }
    return cenote_stream_error(rows, code, err);
}

static cenote_status pull(struct ArrowArrayStream *rows, uint64_t most, struct ArrowArrayStream *out, size_t *count,
                          cenote_error *err) {
    pulled *self = calloc(1, sizeof *self);
    if (!self) return CENOTE_NO_MEMORY;
    *out = (struct ArrowArrayStream){pulled_schema, pulled_next, pulled_error, pulled_release, self};
    cenote_status status = pull_into(self, rows, most, err);
    *count = self->count;
    if (status != CENOTE_OK) pulled_release(out);
    return status;
}

/* Gives a capsule with the next `batches` batches, by default all, and how many it has. */
static PyObject *stream_pull(cn_py_call *call) {
    struct ArrowArrayStream *rows = cn_py_handle(call, "rows", &cn_py_stream), out;
    uint64_t is_limited, most = cn_py_count(call, "batches", &is_limited);
    size_t count;
    CN_PY_RUN(call, pull(rows, is_limited ? most : UINT64_MAX, &out, &count, &call->error));
    return Py_BuildValue("Nn", to_capsule(out), (Py_ssize_t)count);
}

/* ---- Live ---- */

typedef struct {
    struct ArrowArrayStream source;
    cn_py_watch *watch;
    pid_t process;
} live;

static int live_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    live *self = stream->private_data;
    return self->process == getpid() ? self->source.get_schema(&self->source, out) : EINVAL;
}

static int live_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    live *self = stream->private_data;
    if (self->process != getpid()) return EINVAL;
    cn_py_guard guard = {0};
    cn_py_guard_add(&guard, self->watch);
    cn_py_guard_start_foreign(&guard);
    int code = self->source.get_next(&self->source, out);
    cn_py_guard_stop(&guard);
    cn_py_guard_clear(&guard);
    return code;
}

static const char *live_error(struct ArrowArrayStream *stream) {
    live *self = stream->private_data;
    if (self->process != getpid()) return "this stream was made before a fork; make a new one";
    return self->source.get_last_error(&self->source);
}

static void live_release(struct ArrowArrayStream *stream) {
    live *self = stream->private_data;
    if (self->process == getpid()) {
        self->source.release(&self->source);
        cn_py_watch_release(self->watch);
    }
    free(self);
    stream->release = NULL;
}

/* Moves the stream out of its handle, into a capsule. */
static PyObject *stream_export(cn_py_call *call) {
    struct ArrowArrayStream *rows = cn_py_handle(call, "rows", &cn_py_stream);
    if (!rows) return NULL;
    live *self = malloc(sizeof *self);
    if (!self) return PyErr_NoMemory();
    *self = (live){*rows, cn_py_watch_retain(call->guard.watches[0]), getpid()};
    rows->release = NULL;
    return to_capsule((struct ArrowArrayStream){live_schema, live_next, live_error, live_release, self});
}

const cn_py_function cn_py_stream_functions[] = {
    CN_PY_FUNCTION(stream_schema), CN_PY_FUNCTION(stream_pull), CN_PY_FUNCTION(stream_export), {0}};
