/* arguments.c: keyword arguments to C values. call.h states the rules. */
#include "call.h"

PyObject *cn_py_keep(cn_py_call *call, PyObject *object) {
    if (!object) return NULL;
    bool kept = PyList_Append(call->kept, object) == 0;
    Py_DECREF(object);
    return kept ? object : NULL;
}

void *cn_py_allocate(cn_py_call *call, size_t count, size_t item_size) {
    PyObject *block = cn_py_keep(call, PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(count * item_size)));
    return block ? memset(PyByteArray_AsString(block), 0, count * item_size) : NULL;
}

static void *refuse(cn_py_call *call, const char *name, const char *expected, PyObject *given) {
    PyErr_Clear();
    PyObject *type_name = cn_py_keep(call, PyObject_GetAttrString((PyObject *)Py_TYPE(given), "__name__"));
    if (type_name) PyErr_Format(PyExc_TypeError, "%s: expected %s, not %S", name, expected, type_name);
    return NULL;
}

PyObject *cn_py_object(cn_py_call *call, const char *name) {
    PyObject *value = call->arguments && !PyErr_Occurred() ? PyDict_GetItemString(call->arguments, name) : NULL;
    call->read_count += value != NULL;
    return value == Py_None ? NULL : value;
}

bool cn_py_switch(cn_py_call *call, const char *name) {
    PyObject *value = cn_py_object(call, name);
    return value && PyObject_IsTrue(value) == 1;
}

static int64_t as_number(cn_py_call *call, const char *name, PyObject *value) {
    if (PyBool_Check(value) || !PyIndex_Check(value)) {
        refuse(call, name, "an integer", value);
        return 0;
    }
    int overflow;
    int64_t number = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (overflow) PyErr_Format(PyExc_ValueError, "%s: %S is out of range", name, value);
    return PyErr_Occurred() ? 0 : number;
}

int64_t cn_py_number(cn_py_call *call, const char *name) {
    PyObject *value = cn_py_object(call, name);
    return value ? as_number(call, name, value) : 0;
}

uint64_t cn_py_count(cn_py_call *call, const char *name, uint64_t *is_given) {
    PyObject *value = cn_py_object(call, name);
    if (is_given) *is_given = value != NULL;
    int64_t count = value ? as_number(call, name, value) : 0;
    if (count >= 0) return (uint64_t)count;
    PyErr_Format(PyExc_ValueError, "%s cannot be negative", name);
    return 0;
}

int64_t cn_py_snapshot(cn_py_call *call, const char *name) {
    PyObject *value = cn_py_object(call, name);
    int64_t id = value ? as_number(call, name, value) : 0;
    if (value && id < 1 && !PyErr_Occurred()) cn_py_raise("InvalidError", "snapshots are numbered from 1");
    return id;
}

int64_t cn_py_if_snapshot(cn_py_call *call) {
    uint64_t is_given, id = cn_py_count(call, "if_snapshot", &is_given);
    return is_given && id == 0 ? CENOTE_NO_SNAPSHOT : (int64_t)id;
}

/* C would end the text at a NUL, and so name something else. */
static const char *as_text(cn_py_call *call, const char *name, PyObject *value) {
    if (!PyUnicode_Check(value)) return refuse(call, name, "text", value);
    Py_ssize_t size;
    const char *text = PyUnicode_AsUTF8AndSize(value, &size);
    if (!text || strlen(text) == (size_t)size) return text;
    PyErr_Format(PyExc_ValueError, "%s cannot hold a NUL character", name);
    return NULL;
}

const char *cn_py_text(cn_py_call *call, const char *name) {
    PyObject *value = cn_py_object(call, name);
    return value ? as_text(call, name, value) : NULL;
}

void cn_py_read_bytes(cn_py_call *call, const char *name, PyObject *item, void *out) {
    if (PyBytes_Check(item))
        *(cenote_bytes *)out = (cenote_bytes){(const uint8_t *)PyBytes_AsString(item), (size_t)PyBytes_Size(item)};
    else
        refuse(call, name, "bytes", item);
}

cenote_bytes cn_py_bytes(cn_py_call *call, const char *name) {
    PyObject *value = cn_py_object(call, name);
    cenote_bytes bytes = {0};
    if (value) cn_py_read_bytes(call, name, value, &bytes);
    return bytes;
}

static void *read_items(cn_py_call *call, const char *name, PyObject *iterable, size_t item_size,
                        cn_py_item_reader read, size_t *count) {
    PyObject *iterator = cn_py_keep(call, PyObject_GetIter(iterable));
    if (!iterator) return refuse(call, name, "a list", iterable);
    PyObject *items = cn_py_keep(call, PySequence_Tuple(iterator));
    size_t size = items ? (size_t)PyTuple_Size(items) : 0;
    char *out = items ? cn_py_allocate(call, size + 1, item_size) : NULL;
    for (size_t i = 0; i < size && !PyErr_Occurred(); i++)
        read(call, name, PyTuple_GetItem(items, (Py_ssize_t)i), out + i * item_size);
    if (PyErr_Occurred()) return NULL;
    if (count) *count = size;
    return out;
}

void *cn_py_list(cn_py_call *call, const char *name, size_t item_size, cn_py_item_reader read, size_t *count) {
    PyObject *value = cn_py_object(call, name);
    if (count) *count = 0;
    if (!value) return NULL;
    /* One name or message stands for a list of it, never for its characters. */
    if (PyUnicode_Check(value) || PyBytes_Check(value)) value = cn_py_keep(call, PyTuple_Pack(1, value));
    return value ? read_items(call, name, value, item_size, read, count) : NULL;
}

static void read_name(cn_py_call *call, const char *name, PyObject *item, void *out) {
    *(const char **)out = as_text(call, name, item);
}

const char *const *cn_py_names(cn_py_call *call, const char *name) {
    return (const char *const *)cn_py_list(call, name, sizeof(const char *), read_name, NULL);
}

const char *cn_py_option_text(cn_py_call *call, const char *name, PyObject *value) {
    if (value == Py_None) return NULL;
    if (PyBool_Check(value)) return value == Py_True ? "true" : "false";
    if (PyIndex_Check(value) || PyFloat_Check(value)) value = cn_py_keep(call, PyObject_Str(value));
    return value ? as_text(call, name, value) : NULL;
}

static void read_option(cn_py_call *call, const char *name, PyObject *item, void *out) {
    if (!PyTuple_Check(item) || PyTuple_Size(item) != 2) {
        refuse(call, name, "pairs", item);
        return;
    }
    cenote_option *option = out;
    option->key = as_text(call, name, PyTuple_GetItem(item, 0));
    if (option->key) option->value = cn_py_option_text(call, option->key, PyTuple_GetItem(item, 1));
}

const cenote_option *cn_py_options(cn_py_call *call, const char *name) {
    PyObject *value = cn_py_object(call, name);
    if (!value) return NULL;
    PyObject *items = cn_py_keep(call, PyMapping_Items(value));
    if (!items) return refuse(call, name, "a dict", value);
    return read_items(call, name, items, sizeof(cenote_option), read_option, NULL);
}

uint64_t cn_py_flags(cn_py_call *call) {
    static const struct {
        const char *name;
        uint64_t flag;
    } known[] = {
        {"if_missing", CENOTE_IF_MISSING}, {"on_commit", CENOTE_ON_COMMIT}, {"with_database", CENOTE_WITH_DATABASE},
        {"if_exists", CENOTE_IF_EXISTS},   {"cascade", CENOTE_CASCADE},     {"dry_run", CENOTE_DRY_RUN}};
    uint64_t flags = 0;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (cn_py_switch(call, known[i].name)) flags |= known[i].flag;
    return flags;
}

const struct ArrowSchema *cn_py_schema(cn_py_call *call, const char *name) {
    PyObject *value = cn_py_object(call, name);
    if (!value) return NULL;
    const struct ArrowSchema *schema = PyCapsule_GetPointer(value, "arrow_schema");
    return schema && schema->release ? schema : refuse(call, name, "an Arrow schema", value);
}

cenote_monitor *cn_py_monitor(cn_py_call *call) {
    cn_py_watch *watch = PyErr_Occurred() ? NULL : cn_py_watch_open();
    if (!watch) return NULL;
    cn_py_guard_add(&call->guard, watch);
    cn_py_watch_release(watch); /* the guard has it now */
    return cn_py_watch_monitor(watch);
}
