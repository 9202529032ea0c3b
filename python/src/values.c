/* values.c: the library's streams as plain Python values, so that listings and small reads need no Arrow library.
 * It knows only the layouts that the library exports. Dates, times and decimals are finished by cenote._values. */
#include "functions.h"

static PyObject *column_values(const struct ArrowSchema *schema, const struct ArrowArray *array);

static bool bit(const void *bits, int64_t index) { return ((const uint8_t *)bits)[index / 8] >> (index % 8) & 1; }

/* `children` has the values of each child column. */
static PyObject *struct_value(const struct ArrowSchema *schema, PyObject *children, int64_t index) {
    PyObject *row = PyDict_New();
    for (int64_t i = 0; row && i < schema->n_children; i++) {
        PyObject *value = PyList_GetItem(PyTuple_GetItem(children, i), index);
        if (!value || PyDict_SetItemString(row, schema->children[i]->name, value) != 0) Py_CLEAR(row);
    }
    return row;
}

static PyObject *value_at(const struct ArrowSchema *schema, const struct ArrowArray *array, PyObject *children,
                          int64_t index) {
    if (array->null_count != 0 && array->buffers[0] && !bit(array->buffers[0], index)) Py_RETURN_NONE;
    const char *format = schema->format;
    if (strcmp(format, "+s") == 0) return struct_value(schema, children, index);
    const void *data = array->buffers[1];
    const int32_t *narrow = data;
    const int64_t *wide = data;
    switch (*format) {
    case 'b': return PyBool_FromLong(bit(data, index));
    case 'c': return PyLong_FromLong(((const int8_t *)data)[index]);
    case 's': return PyLong_FromLong(((const int16_t *)data)[index]);
    case 'i': return PyLong_FromLong(narrow[index]);
    case 'l': return PyLong_FromLongLong(wide[index]);
    case 'f': return PyFloat_FromDouble(((const float *)data)[index]);
    case 'g': return PyFloat_FromDouble(((const double *)data)[index]);
    case 'd': return PyBytes_FromStringAndSize((const char *)data + 16 * index, 16);
    case 't':
        return PyLong_FromLongLong(!strcmp(format, "tdD") || !strcmp(format, "ttm") ? narrow[index] : wide[index]);
    case 'u':
    case 'z': {
        Py_ssize_t size = narrow[index + 1] - narrow[index];
        const char *start = size ? (const char *)array->buffers[2] + narrow[index] : "";
        return *format == 'u' ? PyUnicode_DecodeUTF8(start, size, NULL) : PyBytes_FromStringAndSize(start, size);
    }
    case '+': return PyList_GetSlice(PyTuple_GetItem(children, 0), narrow[index], narrow[index + 1]);
    default: return PyErr_Format(PyExc_NotImplementedError, "the Arrow format '%s' has no plain values", format);
    }
}

static PyObject *child_values(const struct ArrowSchema *schema, const struct ArrowArray *array) {
    PyObject *children = PyTuple_New(schema->n_children);
    for (int64_t i = 0; children && i < schema->n_children; i++) {
        PyObject *values = column_values(schema->children[i], array->children[i]);
        if (!values || PyTuple_SetItem(children, i, values) != 0) Py_CLEAR(children);
    }
    return children;
}

static PyObject *column_values(const struct ArrowSchema *schema, const struct ArrowArray *array) {
    PyObject *children = child_values(schema, array);
    PyObject *values = children ? PyList_New(array->length) : NULL;
    for (int64_t i = 0; values && i < array->length; i++) {
        PyObject *value = value_at(schema, array, children, array->offset + i);
        if (!value || PyList_SetItem(values, i, value) != 0) Py_CLEAR(values);
    }
    Py_XDECREF(children);
    bool is_finished = !strchr("td", *schema->format) && strcmp(schema->format, "+m") != 0;
    return !values || is_finished ? values : cn_py_invoke("cenote._values", "finish", "(sN)", schema->format, values);
}

static void release_schema(struct ArrowSchema *schema) {
    if (schema->release) schema->release(schema);
}

static cenote_status next_batch(struct ArrowArrayStream *rows, struct ArrowSchema *schema, struct ArrowArray *batch,
                                cenote_error *err) {
    int code = rows->get_schema(rows, schema);
    return cenote_stream_error(rows, code ? code : rows->get_next(rows, batch), err);
}

/* The next batch as a list of dicts, or None at the end. */
static PyObject *stream_values(cn_py_call *call) {
    struct ArrowArrayStream *rows = cn_py_handle(call, "rows", &cn_py_stream);
    __attribute__((cleanup(release_schema))) struct ArrowSchema schema = {0};
    struct ArrowArray batch = {0};
    CN_PY_RUN(call, next_batch(rows, &schema, &batch, &call->error));
    if (!batch.release) Py_RETURN_NONE;
    PyObject *values = column_values(&schema, &batch);
    batch.release(&batch);
    return values;
}

static PyObject *schema_names(cn_py_call *call) {
    const struct ArrowSchema *schema = cn_py_schema(call, "schema");
    if (!schema) return PyErr_Occurred() ? NULL : PyErr_Format(PyExc_TypeError, "schema is required");
    PyObject *names = PyList_New(schema->n_children);
    for (int64_t i = 0; names && i < schema->n_children; i++) {
        PyObject *name = cn_py_from_text(schema->children[i]->name);
        if (!name || PyList_SetItem(names, i, name) != 0) Py_CLEAR(names);
    }
    return names;
}

const cn_py_function cn_py_value_functions[] = {CN_PY_FUNCTION(stream_values), CN_PY_FUNCTION(schema_names), {0}};
