/* search.h: the files that a location stands for: itself, those in a directory, or those that a glob matches. */
#ifndef CN_FORMAT_FILES_SEARCH_H
#define CN_FORMAT_FILES_SEARCH_H

#include "store/store.h"

typedef struct {
    const char *location;
    size_t named_size; /* how much of `location` the caller spelled out; the search found the rest */
} cn_found_file;
typedef CN_VEC(cn_found_file) cn_found_files;

/* Appends at least one file, in the order of their names. A search passes over empty files, and names that start with
 * "." or "_". It refuses the directory of a table, whose files do not add up to its rows. */
CN_CHECKED cenote_status cn_files_search(cenote_store *store, const char *location, cn_arena *arena,
                                         cn_found_files *out, cenote_error *err);

#endif
