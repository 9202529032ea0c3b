/* call.c: the life of a call: giving up the GIL, taking it back, and turning a failure into an exception. */
#include "call.h"

#include "log.h"

PyObject *cn_py_invoke(const char *module, const char *function, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *arguments = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *owner = arguments ? PyImport_ImportModule(module) : NULL;
    PyObject *callable = owner ? PyObject_GetAttrString(owner, function) : NULL;
    PyObject *result = callable ? PyObject_CallObject(callable, arguments) : NULL;
    Py_XDECREF(callable);
    Py_XDECREF(owner);
    Py_XDECREF(arguments);
    return result;
}

static PyObject *raise_instance(PyObject *exception) {
    if (exception) PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(exception);
    return NULL;
}

PyObject *cn_py_raise(const char *class_name, const char *message) {
    return raise_instance(cn_py_invoke("cenote.errors", class_name, "(s)", message));
}

static void raise_failure(const cn_py_call *call, cenote_status status) {
    const cenote_error *error = &call->error;
    raise_instance(cn_py_invoke("cenote.errors", "_from_library", "(iNNiNNi)", (int)status,
                                cn_py_from_text(error->message), cn_py_from_text(error->context), error->http_status,
                                cn_py_from_text(error->resource_type), cn_py_from_text(error->resource_name),
                                (int)call->is_about_catalog));
}

bool cn_py_enter(cn_py_call *call) {
    if (PyErr_Occurred()) return false;
    if (call->arguments && call->read_count < PyDict_Size(call->arguments)) {
        PyErr_Format(PyExc_TypeError, "an unknown keyword is among %R", cn_py_keep(call, PyDict_Keys(call->arguments)));
        return false;
    }
    if (!cn_py_guard_start(&call->guard)) return false;
    call->thread = PyEval_SaveThread();
    return true;
}

bool cn_py_leave(cn_py_call *call, cenote_status status) {
    PyEval_RestoreThread(call->thread);
    cn_py_guard_stop(&call->guard);
    /* A call that succeeded has made something that only its result will free, so a signal waits until then. */
    if (status == CENOTE_OK) return true;
    if (!cn_py_guard_raise(&call->guard)) raise_failure(call, status);
    return false;
}

/* Hands the log to Python. An exception that is already set outranks one from a warning. */
static PyObject *deliver_log(PyObject *result) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    if (!cn_py_log_deliver()) Py_CLEAR(result);
    if (type) PyErr_Restore(type, value, traceback);
    return result;
}

PyObject *cn_py_dispatch(const cn_py_function *function, PyObject *arguments) {
    cn_py_call call = {.arguments = arguments, .kept = PyList_New(0)};
    if (!call.kept) return NULL;
    PyObject *result = function->run(&call);
    if (result && cn_py_guard_raise(&call.guard)) Py_CLEAR(result);
    cn_py_guard_clear(&call.guard);
    Py_DECREF(call.kept);
    return deliver_log(result);
}
