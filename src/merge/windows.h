/* windows.h: cuts sorted runs into windows: slices of their batches that share no key with any other window. */
#ifndef CN_MERGE_WINDOWS_H
#define CN_MERGE_WINDOWS_H

#include "column/sort.h"
#include "column/stream.h"

/* All-zero is empty. */
typedef struct {
    cn_grouped_rows rows; /* one batch for each run that has rows here, in the order of the runs */
    size_t *runs;         /* for each batch, the index of its run */
    cn_block *order;      /* holds the arrays of `rows`, once the window is sorted */
} cn_window;

void cn_window_clear(cn_window *window);
/* Fills in `refs` and `ends`. Records of one key come in the order of their runs. */
CN_CHECKED cenote_status cn_window_sort(cenote_context *context, const cn_ordering *key, cn_window *window,
                                        cenote_error *err);

typedef struct cn_windows cn_windows;

/* Each run is sorted and holds a key at most once. Their batches need only agree in the key's columns. The streams
 * are taken, also on failure, and the entries of `runs` set to NULL. The key is borrowed. */
CN_CHECKED cenote_status cn_windows_open(cenote_context *context, const cn_ordering *key, cn_stream **runs,
                                         size_t run_count, cn_windows **out, cenote_error *err);
/* Replaces the content of `out` with the next window, not yet sorted. It has no rows at the end. */
CN_CHECKED cenote_status cn_windows_next(cn_windows *windows, cn_window *out, cenote_error *err);
void cn_windows_close(cn_windows *windows);

typedef cn_windows *cn_windows_ref;
static inline void cn_windows_ref_clear(cn_windows_ref *windows) { cn_windows_close(CN_MOVE(*windows)); }

#endif
