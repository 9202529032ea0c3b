/* arrow_import_stream.c: pulls a foreign ArrowArrayStream, and cuts its arrays into batches of the usual size.
 * I1. The foreign callbacks run only on the consumer's thread. */
#include "column/arrow_plan.h"

#include "base/pool.h"

/* Fewer cells than this are not worth waking another thread for. */
#define PARALLEL_CELLS 32768

typedef struct {
    cn_stream stream;
    struct ArrowArrayStream input;
    cn_arena arena;
    cn_arrow_plan plan;
    cn_arrow_copier copier;
    struct ArrowArray array;
    int64_t next_row;     /* within the array */
    uint64_t rows_before; /* in earlier arrays */
    size_t batch_rows;    /* shrinks while rows are large */
    bool ended;
} imported_stream;

typedef struct {
    imported_stream *self;
    cn_arrow_rows rows;
    cn_column *columns;
} batch_copy;

static void release_array(imported_stream *self) {
    if (self->array.release) self->array.release(&self->array);
    self->rows_before += (uint64_t)self->next_row;
    self->array = (struct ArrowArray){0};
    self->next_row = 0;
}

static cenote_status fetch_array(imported_stream *self, cenote_error *err) {
    struct ArrowArray array = {0};
    release_array(self);
    int code = self->input.get_next(&self->input, &array);
    if (code) return cn_arrow_stream_error(&self->input, code, err);
    self->ended = !array.release;
    if (self->ended) return CENOTE_OK;
    self->array = array;
    CN_TRY(cn_arrow_check_shape(&self->plan, &array, err));
    if (array.null_count && array.buffers[0] &&
        cn_bits_count(array.buffers[0], (size_t)array.offset, (size_t)array.length) != (size_t)array.length)
        return cn_fail(err, CENOTE_INVALID, "a whole row of the Arrow input is null");
    return CENOTE_OK;
}

static cenote_status copy_column(void *argument, size_t index, cenote_error *err) {
    const batch_copy *copy = argument;
    imported_stream *self = copy->self;
    return cn_context(cn_arrow_copy(&self->copier, &self->plan.children[index], self->array.children[index], copy->rows,
                                    &copy->columns[index], err),
                      err, "column '%s'", self->plan.type->fields[index].name);
}

static cenote_status copy_batch(imported_stream *self, size_t count, cn_batch *out, cenote_error *err) {
    CN_AUTO(cn_batch) batch = {0};
    CN_TRY(cn_column_new_struct(count, self->plan.child_count, &batch, err));
    batch_copy copy = {self, {self->array.offset + self->next_row, count, NULL}, batch.children};
    self->copier.limit_bytes = count == 1 ? INT32_MAX : CN_BATCH_BYTES;
    atomic_store(&self->copier.oversize, false);
    if (count * batch.child_count >= PARALLEL_CELLS)
        CN_TRY(cn_parallel_for(self->copier.context, batch.child_count, copy_column, &copy, err));
    else
        for (size_t i = 0; i < batch.child_count; i++) CN_TRY(copy_column(&copy, i, err));
    *out = CN_MOVE(batch);
    return CENOTE_OK;
}

/* Halves `count` rows that failed to copy until one is left, so that the error can name it. */
static cenote_status blame_row(imported_stream *self, size_t count, cenote_error *fault, cenote_error *err) {
    while (count) {
        CN_AUTO(cn_batch) batch = {0};
        size_t half = (count + 1) / 2;
        if (copy_batch(self, half, &batch, fault) == CENOTE_OK) {
            self->next_row += (int64_t)half;
            count -= half;
        } else if (half > 1) {
            count = half;
        } else {
            cn_error_add_context(fault, "row %" PRIu64, self->rows_before + (uint64_t)self->next_row + 1);
            break;
        }
    }
    return cn_error_forward(fault, err);
}

static cenote_status next_batch(cn_stream *stream, cn_batch *out, cenote_error *err) {
    imported_stream *self = (imported_stream *)stream;
    while (!self->ended && self->next_row == self->array.length) CN_TRY(fetch_array(self, err));
    if (self->ended) return CENOTE_OK;
    size_t count = CN_MIN(self->batch_rows, (size_t)(self->array.length - self->next_row));
    cenote_error fault = {0};
    while (copy_batch(self, count, out, &fault) != CENOTE_OK) {
        if (count == 1 || !atomic_load(&self->copier.oversize)) return blame_row(self, count, &fault, err);
        self->batch_rows = count /= 2;
    }
    self->next_row += (int64_t)count;
    if (self->batch_rows < CN_BATCH_ROWS && cn_column_size_bytes(out) < CN_BATCH_BYTES / 4)
        self->batch_rows = CN_MIN(self->batch_rows * 2, CN_BATCH_ROWS);
    return CENOTE_OK;
}

static void close_imported(cn_stream *stream) {
    imported_stream *self = (imported_stream *)stream;
    release_array(self);
    self->input.release(&self->input);
    cn_arena_clear(&self->arena);
    free(self);
}

/* Whatever it leaves in `out` is the caller's, also on failure. */
static cenote_status open_foreign(cenote_context *context, struct ArrowArrayStream *input, const cn_type **row,
                                  cn_stream **out, cenote_error *err) {
    imported_stream *self = malloc(sizeof *self);
    if (!self) {
        input->release(input);
        return cn_no_memory(err);
    }
    *self = (imported_stream){.stream = {next_batch, close_imported},
                              .input = *input,
                              .copier.context = context,
                              .batch_rows = CN_BATCH_ROWS};
    input->release = NULL;
    *out = &self->stream;
    struct ArrowSchema schema = {0};
    int code = self->input.get_schema(&self->input, &schema);
    if (code) return cn_arrow_stream_error(&self->input, code, err);
    cenote_status status = cn_arrow_plan_build(&schema, &self->arena, &self->plan, err);
    if (schema.release) schema.release(&schema);
    *row = self->plan.type;
    return status;
}

cenote_status cn_arrow_import_stream(cenote_context *context, struct ArrowArrayStream *input, cn_arena *arena,
                                     const cn_type **row, cn_stream **out, cenote_error *err) {
    if (!input || !input->release) return cn_fail(err, CENOTE_INVALID, "the Arrow stream has already been used");
    const cn_type *type = NULL;
    CN_AUTO(cn_stream_ref) stream = cn_arrow_unwrap(input, &type);
    if (!stream) CN_TRY(open_foreign(context, input, &type, &stream, err));
    CN_SET(type, cn_type_clone(arena, type), err);
    *row = type;
    *out = CN_MOVE(stream);
    return CENOTE_OK;
}
