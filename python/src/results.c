/* results.c: C values to Python objects. */
#include "call.h"

PyObject *cn_py_from_text(const char *text) {
    if (!text) Py_RETURN_NONE;
    /* A message may quote damaged input, or be cut within a character. */
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

PyObject *cn_py_from_names(const char *const *names) {
    PyObject *list = PyList_New(0);
    for (; list && names && *names; names++) {
        PyObject *name = cn_py_from_text(*names);
        if (!name || PyList_Append(list, name) != 0) Py_CLEAR(list);
        Py_XDECREF(name);
    }
    return list;
}

PyObject *cn_py_from_options(const cenote_option *options) {
    PyObject *dict = PyDict_New();
    for (; dict && options && options->key; options++) {
        PyObject *value = cn_py_from_text(options->value);
        if (!value || PyDict_SetItemString(dict, options->key, value) != 0) Py_CLEAR(dict);
        Py_XDECREF(value);
    }
    return dict;
}

PyObject *cn_py_from_commit(const cenote_commit_result *result) {
    typedef unsigned long long count;
    return cn_py_invoke("cenote._commit", "_from_library", "(KLKKKKKL)", (count)result->outcome,
                        (long long)result->snapshot_id, (count)result->rows, (count)result->files,
                        (count)result->removed_rows, (count)result->removed_files, (count)result->exclusive,
                        (long long)result->compaction_snapshot_id);
}

PyObject *cn_py_from_message(cenote_bytes message) {
    PyObject *bytes = PyBytes_FromStringAndSize((const char *)message.data, (Py_ssize_t)message.size);
    cenote_free((void *)message.data);
    return bytes;
}

static void free_schema(PyObject *capsule) {
    struct ArrowSchema *schema = PyCapsule_GetPointer(capsule, "arrow_schema");
    if (schema->release) schema->release(schema);
    free(schema);
}

PyObject *cn_py_from_schema(struct ArrowSchema *schema) {
    struct ArrowSchema *moved = malloc(sizeof *moved);
    if (moved) *moved = *schema;
    PyObject *capsule = moved ? PyCapsule_New(moved, "arrow_schema", free_schema) : PyErr_NoMemory();
    if (capsule) return capsule;
    schema->release(schema);
    free(moved);
    return NULL;
}
