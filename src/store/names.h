/* names.h: the cheapest look at a directory: only names, unsorted, and on an object store only those past one. */
#ifndef CN_STORE_NAMES_H
#define CN_STORE_NAMES_H

#include "store/store.h"

/* Visits what lies directly in the directory, as the `list` slot does, but with no sizes or times. Unless `after` is
 * NULL, the names that do not sort after it as text may be left out. */
CN_CHECKED cenote_status cn_store_visit_names(cenote_store *store, const char *directory, const char *after,
                                              cenote_list_fn visit, void *listing, cenote_error *err);

#endif
