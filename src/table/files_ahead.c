/* files_ahead.c: fetches a file whole if it is small and most of it is wanted, and otherwise only its footer. */
#include "table/files_ahead.h"

#include "format/format.h"

#define WHOLE_FILE_BYTES ((uint64_t)4 << 20)

typedef struct {
    const cn_file_scan *scan;
    cn_splits splits;
    size_t split, file;
} position;

static bool next_file(void *state, cn_arena *scratch, cn_coming_file *out) {
    position *at = state;
    for (; at->split < at->splits.count && at->file == at->splits.items[at->split].files.count; at->file = 0)
        at->split++;
    if (at->split == at->splits.count) return false;
    const cn_file_scan *scan = at->scan;
    const cn_split *split = &at->splits.items[at->split];
    const cn_data_file *file = &split->files.items[at->file++];
    uint64_t size = (uint64_t)file->size_bytes;
    bool wants_most = !scan->filter && scan->column_count * 2 > scan->type->field_count;
    uint64_t fetched = wants_most && size <= WHOLE_FILE_BYTES ? size : CN_MIN(size, CN_FOOTER_GUESS_BYTES);
    *out = (cn_coming_file){file, .size_bytes = size, .offset = size - fetched};
    return cn_split_file_path(scan, split, file, CN_SPELLING_JAVA, scratch, &out->path, NULL) == CENOTE_OK;
}

cenote_status cn_files_fetch_ahead(cn_file_scan *scan, cn_splits splits, cn_arena *arena, cenote_error *err) {
    position *start;
    CN_NEW(start, arena, 1, err);
    *start = (position){.scan = scan, .splits = splits};
    scan->ahead = cn_ahead_open(scan->site->store, scan->site->root, next_file, start);
    return CENOTE_OK;
}
