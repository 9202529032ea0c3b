/* writer.c: writes batches as text. The slices of a batch are formatted in parallel and sent on in order. */
#include "format/text/text.h"

#include "base/pool.h"
#include "format/text/grid.h"
#include "format/text/lines.h"

#define SLICE_ROWS 1024
#define MEASURED_ROWS 1000

typedef struct {
    cn_writer writer;
    cenote_context *context;
    cn_output output;
    cn_arena arena;
    cn_lines lines;
    cn_grid grid;
    CN_VEC(cn_batch) held; /* a table's first rows */
    size_t held_rows;
    CN_VEC(cn_buffer) slices;
    const cn_batch *batch; /* the one being formatted */
    bool begun;
    uint64_t size_bytes;
    int64_t row_count;
} text_writer;

static bool is_table(const text_writer *self) { return self->lines.format == CN_TEXT_TABLE; }

static cenote_status send_text(text_writer *self, const cn_buffer *text, cenote_error *err) {
    CN_TRY(cn_buffer_check(text, err));
    self->size_bytes += text->size;
    return text->size ? self->output.write(self->output.state, cn_buffer_bytes(text), err) : CENOTE_OK;
}

static cenote_status format_slice(void *argument, size_t index, cenote_error *err) {
    text_writer *self = argument;
    size_t start = index * SLICE_ROWS, end = CN_MIN(start + SLICE_ROWS, self->batch->length);
    /* A copy, since neighbours in the array share a cache line. */
    cn_buffer text = self->slices.items[index];
    text.size = 0;
    if (is_table(self))
        cn_grid_append(&self->grid, self->batch, start, end, &text);
    else
        cn_lines_append(&self->lines, self->batch, start, end, self->row_count == 0 && start == 0, &text);
    self->slices.items[index] = text;
    return cn_buffer_check(&text, err);
}

static cenote_status send_batch(text_writer *self, const cn_batch *batch, cenote_error *err) {
    size_t count = (batch->length + SLICE_ROWS - 1) / SLICE_ROWS;
    while (self->slices.count < count) CN_TRY(CN_VEC_PUSH(&self->slices, (cn_buffer){0}, err));
    self->batch = batch;
    CN_TRY(cn_parallel_for(self->context, count, format_slice, self, err));
    for (size_t i = 0; i < count; i++) CN_TRY(send_text(self, &self->slices.items[i], err));
    self->row_count += (int64_t)batch->length;
    return CENOTE_OK;
}

static cenote_status text_flush(cn_writer *writer, cenote_error *err) {
    text_writer *self = (text_writer *)writer;
    if (self->begun) return CENOTE_OK;
    self->begun = true;
    CN_AUTO(cn_buffer) header = {0};
    if (is_table(self)) {
        CN_TRY(cn_grid_measure(self->lines.type, self->lines.options, self->held.items, self->held.count, MEASURED_ROWS,
                               &self->arena, &self->grid, err));
        cn_grid_begin(&self->grid, &header);
    } else {
        cn_lines_begin(&self->lines, &header);
    }
    CN_TRY(send_text(self, &header, err));
    for (size_t i = 0; i < self->held.count; i++) {
        CN_TRY(send_batch(self, &self->held.items[i], err));
        cn_batch_clear(&self->held.items[i]);
    }
    return CENOTE_OK;
}

static cenote_status text_write(cn_writer *writer, const cn_batch *batch, cenote_error *err) {
    text_writer *self = (text_writer *)writer;
    if (self->begun || !is_table(self)) {
        CN_TRY(text_flush(writer, err));
        return send_batch(self, batch, err);
    }
    CN_TRY(CN_VEC_PUSH(&self->held, (cn_batch){0}, err));
    CN_TRY(cn_column_share(batch, &self->held.items[self->held.count - 1], err));
    self->held_rows += batch->length;
    return self->held_rows < MEASURED_ROWS ? CENOTE_OK : text_flush(writer, err);
}

static uint64_t text_size_bytes(const cn_writer *writer) { return ((const text_writer *)writer)->size_bytes; }

static cenote_status text_finish(cn_writer *writer, cn_written *out, cenote_error *err) {
    text_writer *self = (text_writer *)writer;
    CN_TRY(text_flush(writer, err));
    CN_AUTO(cn_buffer) ending = {0};
    cn_lines_end(&self->lines, &ending);
    CN_TRY(send_text(self, &ending, err));
    *out = (cn_written){.size_bytes = self->size_bytes, .row_count = self->row_count};
    return CENOTE_OK;
}

static void text_close(cn_writer *writer) {
    text_writer *self = (text_writer *)writer;
    for (size_t i = 0; i < self->held.count; i++) cn_batch_clear(&self->held.items[i]);
    for (size_t i = 0; i < self->slices.count; i++) cn_buffer_clear(&self->slices.items[i]);
    free(self->held.items);
    free(self->slices.items);
    cn_arena_clear(&self->arena);
    free(self);
}

cenote_status cn_text_writer_open(cenote_context *context, cn_text_format format, const cn_write_spec *spec,
                                  cn_output output, cn_writer **out, cenote_error *err) {
    cn_text_write_options options;
    CN_TRY(cn_text_write_options_parse(spec->options, format, &options, err));
    text_writer *self;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->writer = (cn_writer){text_write, text_flush, text_size_bytes, text_finish, text_close};
    CN_AUTO(cn_writer_ref) writer = &self->writer;
    self->context = context;
    self->output = output;
    CN_TRY(cn_lines_init(spec->type, format, options, &self->arena, &self->lines, err));
    *out = writer;
    writer = NULL;
    return CENOTE_OK;
}
