/* call.h: one call from Python into the library. A function of the module reads its keyword arguments, runs one
 * library function with CN_PY_RUN, and returns a result:
 *
 *     static PyObject *scan_count(cn_py_call *call) {
 *         cenote_scan *scan = cn_py_handle(call, "scan", &cn_py_scan);
 *         uint64_t count;
 *         CN_PY_RUN(call, cenote_scan_count(scan, &count, &call->error));
 *         return PyLong_FromUnsignedLongLong(count);
 *     }
 *
 * I1. A bad argument sets a Python exception and reads as zero. CN_PY_RUN then runs nothing, so readers need no check.
 * I2. An argument that is missing or None reads as zero, which to the library means the default.
 * I3. What a reader returns lives until the call ends, whatever other threads do to the Python objects.
 * I4. The library runs without the GIL, and its own threads never take it. */
#ifndef CN_PY_CALL_H
#define CN_PY_CALL_H

#define Py_LIMITED_API 0x030A0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "cenote/cenote.h"
#include "interrupt.h"

#include <stdbool.h>

typedef struct cn_py_call {
    cenote_error error;
    PyObject *arguments;   /* a dict, or NULL */
    Py_ssize_t read_count; /* of `arguments` */
    PyObject *kept;        /* a list of all that the readers' results point into */
    cn_py_guard guard;
    PyThreadState *thread;
    bool is_about_catalog; /* every refusal is a CatalogError */
} cn_py_call;

typedef struct {
    const char *name;
    PyObject *(*run)(cn_py_call *call);
} cn_py_function;

PyObject *cn_py_dispatch(const cn_py_function *function, PyObject *arguments);

/* Both are false once a Python exception is set. */
bool cn_py_enter(cn_py_call *call);
bool cn_py_leave(cn_py_call *call, cenote_status status);
/* `expression` gives a status, and must not touch Python. */
#define CN_PY_RUN(call, expression) \
    do { \
        if (!cn_py_enter(call) || !cn_py_leave(call, (expression))) return NULL; \
    } while (0)

/* Raises the exception of cenote.errors that has this name. Returns NULL. */
PyObject *cn_py_raise(const char *class_name, const char *message);
/* Calls a function of one of the package's modules. `format` is Py_BuildValue's, and makes a tuple. */
PyObject *cn_py_invoke(const char *module, const char *function, const char *format, ...);

/* ---- Arguments (arguments.c) ---- */

/* Borrowed; NULL for None. */
PyObject *cn_py_object(cn_py_call *call, const char *name);
bool cn_py_switch(cn_py_call *call, const char *name);
int64_t cn_py_number(cn_py_call *call, const char *name);
/* Refuses a negative number. `is_given` may be NULL. */
uint64_t cn_py_count(cn_py_call *call, const char *name, uint64_t *is_given);
/* Refuses an id below 1, which the library might take for "the latest". */
int64_t cn_py_snapshot(cn_py_call *call, const char *name);
/* The argument `if_snapshot`, in which 0 is CENOTE_NO_SNAPSHOT. */
int64_t cn_py_if_snapshot(cn_py_call *call);
const char *cn_py_text(cn_py_call *call, const char *name);
cenote_bytes cn_py_bytes(cn_py_call *call, const char *name);
const char *const *cn_py_names(cn_py_call *call, const char *name);
/* From a mapping. A value may be text, a number, a bool or None. */
const cenote_option *cn_py_options(cn_py_call *call, const char *name);
/* The CENOTE_IF_MISSING, ... flags, from switches with the same names in lower case. */
uint64_t cn_py_flags(cn_py_call *call);
/* From an "arrow_schema" capsule, which keeps it. */
const struct ArrowSchema *cn_py_schema(cn_py_call *call, const char *name);
/* A monitor that Ctrl-C cancels: in this call, and in later ones on the handle that this call returns. */
cenote_monitor *cn_py_monitor(cn_py_call *call);

/* Converts one item of a list into `out`. */
typedef void (*cn_py_item_reader)(cn_py_call *call, const char *name, PyObject *item, void *out);
/* An array of the converted items, and a zeroed one after them. `count` may be NULL. */
void *cn_py_list(cn_py_call *call, const char *name, size_t item_size, cn_py_item_reader read, size_t *count);
void cn_py_read_bytes(cn_py_call *call, const char *name, PyObject *item, void *out);
/* One value, spelled as in cn_py_options. */
const char *cn_py_option_text(cn_py_call *call, const char *name, PyObject *value);
/* Zeroed memory that lives until the call ends. */
void *cn_py_allocate(cn_py_call *call, size_t count, size_t item_size);
/* Takes `object`, which may be NULL after a failure, and returns it borrowed. */
PyObject *cn_py_keep(cn_py_call *call, PyObject *object);

/* ---- Results (results.c) ---- */

/* None for NULL. */
PyObject *cn_py_from_text(const char *text);
PyObject *cn_py_from_names(const char *const *names);
PyObject *cn_py_from_options(const cenote_option *options);
PyObject *cn_py_from_commit(const cenote_commit_result *result);
/* Takes `message`. */
PyObject *cn_py_from_message(cenote_bytes message);
/* An "arrow_schema" capsule. Takes `schema`. */
PyObject *cn_py_from_schema(struct ArrowSchema *schema);

#endif
