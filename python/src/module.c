/* module.c: the module cenote._native. Its functions take keywords only; _native.pyi lists them. */
#include "functions.h"
#include "log.h"

#define FUNCTION_NAME "cenote.function"

static PyObject *context_open(cn_py_call *call) {
    cenote_context_options options = CENOTE_CONTEXT_OPTIONS_INIT;
    options.threads = cn_py_count(call, "threads", NULL);
    options.log = cn_py_log_queue;
    cenote_context *context;
    CN_PY_RUN(call, cenote_context_open(&options, &context, &call->error));
    return cn_py_from_handle(call, &cn_py_context, context);
}

static const cn_py_function base_functions[] = {CN_PY_FUNCTION(context_open), {"close", cn_py_close}, {0}};

static const cn_py_function *const function_lists[] = {
    base_functions,          cn_py_stream_functions,  cn_py_value_functions,  cn_py_catalog_functions,
    cn_py_table_functions,   cn_py_scan_functions,    cn_py_write_functions,  cn_py_file_functions,
    cn_py_changes_functions, cn_py_history_functions, cn_py_upkeep_functions, cn_py_compact_functions,
    cn_py_rest_functions,
};

static PyObject *call_function(PyObject *self, PyObject *positional, PyObject *keywords) {
    const cn_py_function *function = PyCapsule_GetPointer(self, FUNCTION_NAME);
    if (PyTuple_Size(positional) > 0) return PyErr_Format(PyExc_TypeError, "%s() takes only keywords", function->name);
    return cn_py_dispatch(function, keywords);
}

static bool add_function(PyObject *module, const cn_py_function *function) {
    static PyMethodDef method = {"function", (PyCFunction)(void (*)(void))call_function, METH_VARARGS | METH_KEYWORDS,
                                 NULL};
    PyObject *self = PyCapsule_New((void *)function, FUNCTION_NAME, NULL);
    PyObject *callable = self ? PyCFunction_NewEx(&method, self, NULL) : NULL;
    bool added = PyModule_AddObjectRef(module, function->name, callable) == 0;
    Py_XDECREF(callable);
    Py_XDECREF(self);
    return added;
}

static bool fill(PyObject *module) {
    for (size_t i = 0; i < sizeof function_lists / sizeof *function_lists; i++)
        for (const cn_py_function *function = function_lists[i]; function->name; function++)
            if (!add_function(module, function)) return false;
    return PyModule_AddStringConstant(module, "version", cenote_version()) == 0;
}

PyMODINIT_FUNC PyInit__native(void);
PyMODINIT_FUNC PyInit__native(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "cenote._native", .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module && !(cn_py_interrupt_init() && cn_py_log_init() && fill(module))) Py_CLEAR(module);
    return module;
}
