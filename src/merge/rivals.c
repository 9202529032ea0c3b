/* rivals.c: each window lists its rivals' bits, and the consumer's thread sets them. */
#include "merge/rivals.h"

typedef struct {
    cenote_context *context;
    int32_t settled_level;
} finder;

static size_t list_rivals(const cn_grouped_rows *rows, const int32_t *levels, int32_t settled_level, int64_t *bits) {
    size_t count = 0, last_column = rows->batches->child_count - 1;
    const uint8_t *ends = rows->ends, *end = ends + rows->count;
    for (const uint8_t *at = memchr(ends, 0, rows->count); at; at = memchr(at, 0, (size_t)(end - at))) {
        size_t size = 0, settled = 0;
        do {
            cn_ref ref = rows->refs[at - ends];
            settled += levels[ref.source] >= settled_level;
            bits[count + size++] = ((const int64_t *)rows->batches[ref.source].children[last_column].values)[ref.row];
        } while (!*at++);
        if (settled > 0 && settled < size) count += size;
    }
    return count;
}

static cenote_status rivals_step(void *state, cn_merge_cursor *cursor, const int32_t *levels, cn_batch *out,
                                 cenote_error *err) {
    const finder *self = state;
    CN_TRY(cn_column_new_struct(0, 1, out, err));
    cn_column *bits = out->children;
    CN_TRY(cn_column_new_fixed(self->context, sizeof(int64_t), cursor->rows.count, bits, err));
    out->length = bits->length = list_rivals(&cursor->rows, levels, self->settled_level, bits->values);
    cursor->done = cursor->rows.count;
    return CENOTE_OK;
}

cenote_status cn_find_rivals(cenote_context *context, const cn_ordering *key, cn_runs runs, int32_t settled_level,
                             uint8_t *found, cenote_error *err) {
    finder self = {context, settled_level};
    CN_AUTO(cn_stream_ref) stream = NULL;
    CN_AUTO(cn_batch) batch = {0};
    CN_TRY(cn_windows_open(context, key, runs, (cn_window_work){rivals_step, NULL, &self}, &stream, err));
    for (;;) {
        CN_TRY(cn_stream_next(stream, &batch, err));
        if (!batch.length) return CENOTE_OK;
        const int64_t *bits = batch.children->values;
        for (size_t i = 0; i < batch.length; i++) cn_bit_set(found, (size_t)bits[i]);
    }
}
