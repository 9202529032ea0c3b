/* runs.c: cuts sorted runs into windows that share no key, and merges each window as a task of its own.
 * I1. A window ends at the lowest key at which some run's batch ends while that run goes on. Every record up to that
 *     key is at hand, and at least one batch is used up.
 * I2. Each run is pulled one batch ahead, so a run's last batch bounds nothing and its file is already closed. */
#include "merge/runs.h"

#include "base/pool.h"

typedef struct {
    cn_stream *stream; /* NULL once it has ended */
    cn_batch current, following;
    size_t used_rows; /* of `current` */
    int32_t level;
} run;

typedef struct {
    cenote_context *context;
    const cn_merge_spec *spec;
    cn_merge_output output;
    cn_transform finish;
    bool started, has_levels;
    size_t run_count;
    run runs[];
} merger;

typedef struct {
    cn_stream base;
    const merger *merger;
    cn_block *order; /* the cursor's arrays, once the window is sorted */
    cn_merge_cursor cursor;
    cn_merge_output output;
    int32_t *levels; /* of the slices, and stored after them */
    cn_batch slices[];
} window;

static cenote_status window_sort(window *self, cenote_error *err) {
    cn_grouped_rows *rows = &self->cursor.rows;
    CN_TRY(cn_block_new(self->merger->context, rows->count * (sizeof(cn_ref) + 1), &self->order, err));
    rows->refs = (cn_ref *)self->order->data;
    rows->ends = (uint8_t *)(rows->refs + rows->count);
    self->output = self->merger->output;
    self->output.source_levels = self->merger->has_levels ? self->levels : NULL;
    self->output.batch_rows = cn_gather_step(rows->batches, rows->batch_count, self->output.batch_rows);
    return cn_merge_rows(self->merger->context, &self->merger->spec->key, rows, err);
}

static cenote_status window_next(cn_stream *stream, cn_batch *out, cenote_error *err) {
    window *self = (window *)stream;
    const merger *owner = self->merger;
    if (!self->order) CN_TRY(window_sort(self, err));
    CN_AUTO(cn_batch) batch = {0};
    while (!batch.length && self->cursor.done < self->cursor.rows.count) {
        CN_TRY(cn_merge_next(owner->context, owner->spec, &self->output, &self->cursor, &batch, err));
        if (batch.length && owner->finish.apply) CN_TRY(owner->finish.apply(owner->finish.state, &batch, err));
    }
    if (batch.length) *out = CN_MOVE(batch);
    return CENOTE_OK;
}

static void window_close(cn_stream *stream) {
    window *self = (window *)stream;
    for (size_t i = 0; i < self->cursor.rows.batch_count; i++) cn_batch_clear(&self->slices[i]);
    cn_block_release(self->order);
    free(self);
}

static cenote_status run_advance(run *self, cenote_error *err) {
    cn_batch_clear(&self->current);
    self->current = CN_MOVE(self->following);
    self->used_rows = 0;
    if (self->stream) CN_TRY(cn_stream_next(self->stream, &self->following, err));
    if (!self->following.length) cn_stream_ref_clear(&self->stream);
    return CENOTE_OK;
}

static cenote_status run_start(run *self, cenote_error *err) {
    CN_TRY(run_advance(self, err));
    return run_advance(self, err);
}

static cenote_status start_run(void *argument, size_t index, cenote_error *err) {
    return run_start(&((merger *)argument)->runs[index], err);
}

/* The run whose batch bounds the next window, or NULL if the window takes all that is left. */
static const run *bounding_run(const merger *self) {
    const run *lowest = NULL;
    for (const run *other = self->runs; other < self->runs + self->run_count; other++)
        if (other->following.length &&
            (!lowest || cn_ordering_compare(&self->spec->key, &other->current, other->current.length - 1,
                                            &lowest->current, lowest->current.length - 1) < 0))
            lowest = other;
    return lowest;
}

/* The first row of the run's batch that lies past the bound. */
static size_t rows_within(const merger *self, const run *cut, const run *bound) {
    size_t low = cut->used_rows, high = cut->current.length;
    while (bound && cut != bound && low < high) {
        size_t middle = low + (high - low) / 2;
        if (cn_ordering_compare(&self->spec->key, &cut->current, middle, &bound->current, bound->current.length - 1) >
            0)
            high = middle;
        else
            low = middle + 1;
    }
    return high;
}

static cenote_status next_window(void *state, cn_stream **out, cenote_error *err) {
    merger *self = state;
    if (!self->started) CN_TRY(cn_parallel_for(self->context, self->run_count, start_run, self, err));
    self->started = true;
    for (run *spent = self->runs; spent < self->runs + self->run_count; spent++)
        if (spent->used_rows == spent->current.length) CN_TRY(run_advance(spent, err));

    window *next;
    CN_SET(next, calloc(1, sizeof *next + self->run_count * (sizeof(cn_batch) + sizeof(int32_t))), err);
    next->levels = (int32_t *)(next->slices + self->run_count);
    next->base = (cn_stream){window_next, window_close};
    next->merger = self;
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

static void merger_release(void *state) {
    merger *self = state;
    for (run *closing = self->runs; closing < self->runs + self->run_count; closing++) {
        cn_stream_close(closing->stream);
        cn_batch_clear(&closing->current);
        cn_batch_clear(&closing->following);
    }
    if (self->finish.release) self->finish.release(self->finish.state);
    free(self);
}

cenote_status cn_merge_runs(cenote_context *context, const cn_merge_spec *spec, cn_merge_output output,
                            cn_transform finish, cn_stream **runs, size_t run_count, cn_stream **out,
                            cenote_error *err) {
    merger *self = calloc(1, sizeof *self + run_count * sizeof(run));
    if (!self) {
        for (size_t i = 0; i < run_count; i++) cn_stream_ref_clear(&runs[i]);
        if (finish.release) finish.release(finish.state);
        return cn_no_memory(err);
    }
    *self = (merger){.context = context, .spec = spec, .output = output, .finish = finish, .run_count = run_count};
    self->has_levels = output.source_levels != NULL;
    for (size_t i = 0; i < run_count; i++)
        self->runs[i] = (run){.stream = CN_MOVE(runs[i]), .level = self->has_levels ? output.source_levels[i] : 0};
    return cn_stream_concat(context, (cn_parts){next_window, merger_release, self}, 0, out, err);
}
