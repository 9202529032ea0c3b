/* windows.c: holds the current batch of each run, and slices the next window off them.
 * I1. A window ends at the lowest key at which some run's batch ends while that run goes on. Every record up to that
 *     key is at hand, and at least one batch is used up.
 * I2. A run whose batch is small is pulled one batch ahead. So a short run bounds nothing, and its file is closed. */
#include "merge/windows.h"

#include "base/pool.h"

#define SMALL_BATCH_BYTES ((size_t)256 << 10)

typedef struct {
    cn_stream *stream; /* NULL once it has ended */
    cn_batch current, following;
    size_t used_rows; /* of `current` */
    int32_t level;
} run;

typedef struct {
    cenote_context *context;
    const cn_ordering *key;
    cn_window_work work;
    bool started;
    size_t run_count;
    run runs[];
} cutter;

typedef struct {
    cn_stream base;
    const cutter *cutter;
    cn_block *order; /* the cursor's arrays, once the window is sorted */
    cn_merge_cursor cursor;
    int32_t *levels; /* of the slices, and stored after them */
    cn_batch slices[];
} window;

static cenote_status window_sort(window *self, cenote_error *err) {
    cn_grouped_rows *rows = &self->cursor.rows;
    CN_TRY(cn_block_new(self->cutter->context, rows->count * (sizeof(cn_ref) + 1), &self->order, err));
    rows->refs = (cn_ref *)self->order->data;
    rows->ends = (uint8_t *)(rows->refs + rows->count);
    return cn_merge_rows(self->cutter->context, self->cutter->key, rows, err);
}

static cenote_status window_next(cn_stream *stream, cn_batch *out, cenote_error *err) {
    window *self = (window *)stream;
    const cn_window_work *work = &self->cutter->work;
    if (!self->order) CN_TRY(window_sort(self, err));
    while (!out->length && self->cursor.done < self->cursor.rows.count) {
        CN_AUTO(cn_batch) batch = {0};
        CN_TRY(work->step(work->state, &self->cursor, self->levels, &batch, err));
        if (batch.length) *out = CN_MOVE(batch);
    }
    return CENOTE_OK;
}

static void window_close(cn_stream *stream) {
    window *self = (window *)stream;
    for (size_t i = 0; i < self->cursor.rows.batch_count; i++) cn_batch_clear(&self->slices[i]);
    cn_block_release(self->order);
    free(self);
}

static cenote_status run_pull(run *self, cn_batch *out, cenote_error *err) {
    if (self->stream) CN_TRY(cn_stream_next(self->stream, out, err));
    if (!out->length) cn_stream_ref_clear(&self->stream);
    return CENOTE_OK;
}

static cenote_status run_advance(run *self, cenote_error *err) {
    cn_batch_clear(&self->current);
    self->current = CN_MOVE(self->following);
    self->used_rows = 0;
    if (!self->current.length) CN_TRY(run_pull(self, &self->current, err));
    return cn_column_size_bytes(&self->current) < SMALL_BATCH_BYTES ? run_pull(self, &self->following, err) : CENOTE_OK;
}

static cenote_status start_run(void *argument, size_t index, cenote_error *err) {
    return run_advance(&((cutter *)argument)->runs[index], err);
}

/* The run whose batch bounds the next window, or NULL if the window takes all that is left. */
static const run *bounding_run(const cutter *self) {
    const run *lowest = NULL;
    for (const run *other = self->runs; other < self->runs + self->run_count; other++)
        if (other->stream && (!lowest || cn_ordering_compare(self->key, &other->current, other->current.length - 1,
                                                             &lowest->current, lowest->current.length - 1) < 0))
            lowest = other;
    return lowest;
}

/* The first row of the run's batch that lies past the bound. */
static size_t rows_within(const cutter *self, const run *cut, const run *bound) {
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

static cenote_status next_window(void *state, cn_stream **out, cenote_error *err) {
    cutter *self = state;
    if (!self->started) CN_TRY(cn_parallel_for(self->context, self->run_count, start_run, self, err));
    self->started = true;
    for (run *spent = self->runs; spent < self->runs + self->run_count; spent++)
        if (spent->used_rows == spent->current.length) CN_TRY(run_advance(spent, err));

    window *next;
    CN_SET(next, calloc(1, sizeof *next + self->run_count * (sizeof(cn_batch) + sizeof(int32_t))), err);
    next->levels = (int32_t *)(next->slices + self->run_count);
    next->base = (cn_stream){window_next, window_close};
    next->cutter = self;
    CN_AUTO(cn_stream_ref) owner = &next->base;
    cn_grouped_rows *rows = &next->cursor.rows;
    rows->batches = next->slices;
    const run *bound = bounding_run(self);
    for (run *cut = self->runs; cut < self->runs + self->run_count; cut++) {
        size_t length = rows_within(self, cut, bound) - cut->used_rows;
        if (!length) continue;
        CN_TRY(cn_column_slice(self->context, &cut->current, cut->used_rows, length, &next->slices[rows->batch_count],
                               err));
        next->levels[rows->batch_count++] = cut->level;
        rows->count += length;
        cut->used_rows += length;
    }
    if (rows->count) *out = CN_MOVE(owner);
    return CENOTE_OK;
}

static void cutter_release(void *state) {
    cutter *self = state;
    for (run *closing = self->runs; closing < self->runs + self->run_count; closing++) {
        cn_stream_close(closing->stream);
        cn_batch_clear(&closing->current);
        cn_batch_clear(&closing->following);
    }
    if (self->work.release) self->work.release(self->work.state);
    free(self);
}

void cn_runs_clear(cn_runs *runs) {
    for (size_t i = 0; i < runs->count; i++) cn_stream_ref_clear(&runs->streams[i]);
}

cenote_status cn_windows_open(cenote_context *context, const cn_ordering *key, cn_runs runs, cn_window_work work,
                              cn_stream **out, cenote_error *err) {
    cutter *self = calloc(1, sizeof *self + runs.count * sizeof(run));
    if (!self) {
        cn_runs_clear(&runs);
        if (work.release) work.release(work.state);
        return cn_no_memory(err);
    }
    *self = (cutter){.context = context, .key = key, .work = work, .run_count = runs.count};
    for (size_t i = 0; i < runs.count; i++)
        self->runs[i] = (run){.stream = CN_MOVE(runs.streams[i]), .level = runs.levels ? runs.levels[i] : 0};
    return cn_stream_concat(context, (cn_parts){next_window, cutter_release, self}, 0, out, err);
}
