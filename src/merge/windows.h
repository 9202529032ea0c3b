/* windows.h: cuts sorted runs into windows, slices of their batches that share no key with any other window, and
 * works on each window as a task of its own. */
#ifndef CN_MERGE_WINDOWS_H
#define CN_MERGE_WINDOWS_H

#include "column/stream.h"
#include "merge/engine.h"

/* Streams that are sorted and hold a key at most once. Whatever is given them takes the streams, also on failure, and
 * sets the entries to NULL. */
typedef struct {
    cn_stream **streams;
    const int32_t *levels; /* of each; NULL: all are 0 */
    size_t count;
} cn_runs;
/* Closes the streams that have not been taken. */
void cn_runs_clear(cn_runs *runs);

typedef struct {
    /* Moves the cursor on, and gives any rows that this yields. Its records are in key order, and those of one key in
     * the order of their runs. `levels` has one for each of its batches. It runs on several threads at once. */
    cenote_status (*step)(void *state, cn_merge_cursor *cursor, const int32_t *levels, cn_batch *out,
                          cenote_error *err);
    void (*release)(void *state); /* may be NULL; called once all else is closed, or on failure */
    void *state;
} cn_window_work;

/* Yields what the work gives, in key order. The key is borrowed. */
CN_CHECKED cenote_status cn_windows_open(cenote_context *context, const cn_ordering *key, cn_runs runs,
                                         cn_window_work work, cn_stream **out, cenote_error *err);

#endif
