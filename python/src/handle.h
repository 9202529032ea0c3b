/* handle.h: the library's handles and streams as opaque Python objects.
 * I1. A handle belongs to the process that made it. After a fork it raises ForkSafetyError, and is never closed. */
#ifndef CN_PY_HANDLE_H
#define CN_PY_HANDLE_H

#include "call.h"

typedef struct {
    const char *name;
    void (*close)(void *pointer);
    bool is_exclusive; /* only one call may use it at a time */
} cn_py_kind;

extern const cn_py_kind cn_py_context, cn_py_catalog, cn_py_table, cn_py_scan, cn_py_writer, cn_py_stream;

/* Takes `pointer`. The handle shares the call's newest monitor with later calls on it. */
PyObject *cn_py_from_handle(cn_py_call *call, const cn_py_kind *kind, void *pointer);
/* Takes `stream`. */
PyObject *cn_py_from_stream(cn_py_call *call, struct ArrowArrayStream *stream);

/* Readers of arguments, under the rules of call.h. */
void *cn_py_handle(cn_py_call *call, const char *name, const cn_py_kind *kind);
void *cn_py_unwrap(cn_py_call *call, PyObject *object, const cn_py_kind *kind);
/* From a stream handle or an "arrow_array_stream" capsule, which releases the stream unless the library takes it. */
struct ArrowArrayStream *cn_py_rows(cn_py_call *call, const char *name);

/* Closes the handle now, rather than with its last reference. */
PyObject *cn_py_close(cn_py_call *call);

#endif
