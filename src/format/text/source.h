/* source.h: the stored bytes of a file that a user names, read in order: from a store, a pipe or standard input.
 * I1. Any input can be rewound until cn_source_read_once is called: a pipe keeps in memory what was read from it.
 * I2. So whoever will read all of it twice, or out of order, calls cn_source_spool first. */
#ifndef CN_FORMAT_TEXT_SOURCE_H
#define CN_FORMAT_TEXT_SOURCE_H

#include "store/store.h"

typedef struct {
    const char *name; /* for messages */
    cn_file *file;    /* NULL for a pipe that is not spooled */
    uint64_t offset;
    /* The rest is source.c's. */
    cenote_store *store;
    cenote_monitor *monitor;
    int descriptor;
    bool owns_descriptor, read_once, drained;
    cn_buffer kept;
} cn_source;

/* "-" is standard input. The store, the arena and the monitor, which may be NULL, must outlive the input. */
CN_CHECKED cenote_status cn_source_open(cenote_store *store, const char *location, cenote_monitor *monitor,
                                        cn_arena *arena, cn_source *out, cenote_error *err);
void cn_source_clear(cn_source *input);

/* Fills `out` unless the input ends first. */
CN_CHECKED cenote_status cn_source_read(cn_source *input, uint8_t *out, size_t capacity, size_t *size,
                                        cenote_error *err);
void cn_source_rewind(cn_source *input);
/* Promises that there will be no more rewinding. */
void cn_source_read_once(cn_source *input);
/* Gives a pipe a `file`, by copying all of it to an unlinked temporary one. */
CN_CHECKED cenote_status cn_source_spool(cn_source *input, cenote_error *err);

/* Writes all the bytes to a descriptor. A pipe without a reader is CENOTE_CANCELLED. */
CN_CHECKED cenote_status cn_descriptor_write(int descriptor, const char *name, cn_bytes bytes, cenote_monitor *monitor,
                                             cenote_error *err);

#endif
