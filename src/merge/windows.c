/* windows.c: holds the current batch of each run, and slices the next window off them.
 * I1. A window ends at the lowest key at which some run's batch ends while that run goes on. Every record up to that
 *     key is at hand, and at least one batch is used up.
 * I2. Each run is pulled one batch ahead, so a run's last batch bounds nothing and its file is already closed. */
#include "merge/windows.h"

#include "base/pool.h"

typedef struct {
    cn_stream *stream; /* NULL once it has ended */
    cn_batch current, following;
    size_t used_rows; /* of `current` */
} run;

struct cn_windows {
    cenote_context *context;
    const cn_ordering *key;
    bool started;
    size_t run_count;
    run runs[];
};

void cn_window_clear(cn_window *window) {
    cn_batch *slices = (cn_batch *)window->rows.batches;
    for (size_t i = 0; i < window->rows.batch_count; i++) cn_batch_clear(&slices[i]);
    free(slices);
    free(window->runs);
    cn_block_release(window->order);
    *window = (cn_window){0};
}

cenote_status cn_window_sort(cenote_context *context, const cn_ordering *key, cn_window *window, cenote_error *err) {
    cn_grouped_rows *rows = &window->rows;
    CN_TRY(cn_block_new(context, rows->count * (sizeof(cn_ref) + 1), &window->order, err));
    rows->refs = (cn_ref *)window->order->data;
    rows->ends = (uint8_t *)(rows->refs + rows->count);
    return cn_merge_rows(context, key, rows, err);
}

static cenote_status run_advance(run *self, cenote_error *err) {
    cn_batch_clear(&self->current);
    self->current = CN_MOVE(self->following);
    self->used_rows = 0;
    if (self->stream) CN_TRY(cn_stream_next(self->stream, &self->following, err));
    if (!self->following.length) cn_stream_ref_clear(&self->stream);
    return CENOTE_OK;
}

static cenote_status start_run(void *argument, size_t index, cenote_error *err) {
    run *starting = &((cn_windows *)argument)->runs[index];
    CN_TRY(run_advance(starting, err));
    return run_advance(starting, err);
}

/* The run whose batch bounds the next window, or NULL if the window takes all that is left. */
static const run *bounding_run(const cn_windows *self) {
    const run *lowest = NULL;
    for (const run *other = self->runs; other < self->runs + self->run_count; other++)
        if (other->following.length &&
            (!lowest || cn_ordering_compare(self->key, &other->current, other->current.length - 1, &lowest->current,
                                            lowest->current.length - 1) < 0))
            lowest = other;
    return lowest;
}

/* The first row of the run's batch that lies past the bound. */
static size_t rows_within(const cn_windows *self, const run *cut, const run *bound) {
    size_t low = cut->used_rows, high = cut->current.length;
    while (bound && cut != bound && low < high) {
        size_t middle = low + (high - low) / 2;
        if (cn_ordering_compare(self->key, &cut->current, middle, &bound->current, bound->current.length - 1) > 0)
            high = middle;
        else
            low = middle + 1;
    }
    return high;
}

cenote_status cn_windows_next(cn_windows *self, cn_window *out, cenote_error *err) {
    cn_window_clear(out);
    if (!self->started) CN_TRY(cn_parallel_for(self->context, self->run_count, start_run, self, err));
    self->started = true;
    for (run *spent = self->runs; spent < self->runs + self->run_count; spent++)
        if (spent->used_rows == spent->current.length) CN_TRY(run_advance(spent, err));

    cn_grouped_rows *rows = &out->rows;
    cn_batch *slices;
    CN_SET(out->runs, calloc(self->run_count + 1, sizeof *out->runs), err);
    CN_SET(slices, calloc(self->run_count + 1, sizeof *slices), err);
    rows->batches = slices;
    const run *bound = bounding_run(self);
    for (size_t i = 0; i < self->run_count; i++) {
        run *cut = &self->runs[i];
        size_t length = rows_within(self, cut, bound) - cut->used_rows;
        if (!length) continue;
        CN_TRY(cn_column_slice(self->context, &cut->current, cut->used_rows, length, &slices[rows->batch_count], err));
        out->runs[rows->batch_count++] = i;
        rows->count += length;
        cut->used_rows += length;
    }
    return CENOTE_OK;
}

void cn_windows_close(cn_windows *self) {
    for (size_t i = 0; self && i < self->run_count; i++) {
        cn_stream_close(self->runs[i].stream);
        cn_batch_clear(&self->runs[i].current);
        cn_batch_clear(&self->runs[i].following);
    }
    free(self);
}

cenote_status cn_windows_open(cenote_context *context, const cn_ordering *key, cn_stream **runs, size_t run_count,
                              cn_windows **out, cenote_error *err) {
    cn_windows *self = calloc(1, sizeof *self + run_count * sizeof(run));
    if (!self) {
        for (size_t i = 0; i < run_count; i++) cn_stream_ref_clear(&runs[i]);
        return cn_no_memory(err);
    }
    *self = (cn_windows){.context = context, .key = key, .run_count = run_count};
    for (size_t i = 0; i < run_count; i++) self->runs[i].stream = CN_MOVE(runs[i]);
    *out = self;
    return CENOTE_OK;
}
