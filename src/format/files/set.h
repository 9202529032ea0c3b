/* set.h: several files, in any formats, as one reader. Columns are joined by name, and Hive folders add theirs. */
#ifndef CN_FORMAT_FILES_SET_H
#define CN_FORMAT_FILES_SET_H

#include "format/files/any.h"

typedef struct {
    cenote_store *store;
    const char *const *locations; /* ends at NULL; see cn_files_search */
    const char *format;           /* or NULL */
    cn_text_read_options text;
    bool fill_missing; /* a column that only some files have is null in the others */
    cenote_monitor *monitor;
} cn_file_set_spec;

/* The reader borrows the store, the monitor and what the text options point to. It can be read once, and supports
 * neither `selection` nor `positions`. */
CN_CHECKED cenote_status cn_file_set_open(cenote_context *context, const cn_file_set_spec *spec, cn_reader **out,
                                          cenote_error *err);

#endif
