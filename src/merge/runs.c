/* runs.c: applies the merge engine to each window of the runs. */
#include "merge/runs.h"

#include "merge/windows.h"

typedef struct {
    cenote_context *context;
    const cn_merge_spec *spec;
    cn_merge_output output;
    cn_transform finish;
} merger;

static cenote_status merge_step(void *state, cn_merge_cursor *cursor, const int32_t *levels, cn_batch *out,
                                cenote_error *err) {
    const merger *self = state;
    cn_merge_output output = self->output;
    if (output.source_levels) output.source_levels = levels;
    output.batch_rows = cn_gather_step(cursor->rows.batches, cursor->rows.batch_count, output.batch_rows);
    CN_TRY(cn_merge_next(self->context, self->spec, &output, cursor, out, err));
    return out->length && self->finish.apply ? self->finish.apply(self->finish.state, out, err) : CENOTE_OK;
}

static void merger_release(void *state) {
    merger *self = state;
    if (self->finish.release) self->finish.release(self->finish.state);
    free(self);
}

cenote_status cn_merge_runs(cenote_context *context, const cn_merge_spec *spec, cn_merge_output output,
                            cn_transform finish, cn_stream **runs, size_t run_count, cn_stream **out,
                            cenote_error *err) {
    CN_AUTO(cn_runs) taken = {runs, output.source_levels, run_count};
    merger *self = malloc(sizeof *self);
    if (!self) {
        if (finish.release) finish.release(finish.state);
        return cn_no_memory(err);
    }
    *self = (merger){context, spec, output, finish};
    return cn_windows_open(context, &spec->key, taken, (cn_window_work){merge_step, merger_release, self}, out, err);
}
