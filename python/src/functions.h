/* functions.h: the module's functions, a list for each file. A list ends at a NULL name. */
#ifndef CN_PY_FUNCTIONS_H
#define CN_PY_FUNCTIONS_H

#include "handle.h"

#define CN_PY_FUNCTION(name) \
    { #name, name }

extern const cn_py_function cn_py_stream_functions[], cn_py_value_functions[], cn_py_catalog_functions[],
    cn_py_table_functions[], cn_py_scan_functions[], cn_py_write_functions[], cn_py_file_functions[],
    cn_py_changes_functions[], cn_py_history_functions[], cn_py_upkeep_functions[], cn_py_compact_functions[],
    cn_py_rest_functions[];

/* The argument `catalog`, or `table`, of a call whose every refusal is a CatalogError. */
cenote_catalog *cn_py_catalog_of(cn_py_call *call);
cenote_table *cn_py_table_in_catalog(cn_py_call *call);

/* Groups of arguments that several files read. */
cenote_open_options cn_py_open_options(cn_py_call *call);
cenote_table_definition cn_py_definition(cn_py_call *call);
cenote_write_options cn_py_commit_options(cn_py_call *call);
cenote_write_options cn_py_write_options(cn_py_call *call);

/* Binds a function that lists something of the argument `table`. */
PyObject *cn_py_list_of_table(cn_py_call *call,
                              cenote_status (*list)(cenote_table *, struct ArrowArrayStream *, cenote_error *));
/* Likewise for the arguments `catalog` and `database`. */
PyObject *cn_py_list_of_database(cn_py_call *call, cenote_status (*list)(cenote_catalog *, const char *,
                                                                         struct ArrowArrayStream *, cenote_error *));
/* Binds a function that drops what `database` and `name` name. */
PyObject *cn_py_drop_named(cn_py_call *call, cenote_status (*drop)(cenote_catalog *, const char *, const char *,
                                                                   uint64_t, cenote_error *));

#endif
