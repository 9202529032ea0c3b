/* rows.c: builds a listing in batches of the usual size. */
#include "table/system/rows.h"

#include "base/utf8.h"
#include "column/type_text.h"

cenote_status cn_rows_init(cenote_context *context, const char *columns, cn_rows *out, cenote_error *err) {
    out->batch_rows = CN_BATCH_ROWS;
    CN_TRY(cn_type_parse_columns(columns, &out->arena, &out->type, err));
    return cn_builder_init(context, out->type, &out->builder, err);
}

void cn_rows_clear(cn_rows *rows) {
    for (size_t i = 0; i < rows->batches.count; i++) cn_batch_clear(&rows->batches.items[i]);
    free(rows->batches.items);
    cn_builder_clear(&rows->builder);
    cn_arena_clear(&rows->arena);
    *rows = (cn_rows){0};
}

static cenote_status append_text(cn_builder *builder, cn_bytes text, cenote_error *err) {
    CN_AUTO(cn_buffer) mended = {0};
    cn_buffer_append(&mended, text.data, text.size);
    cn_utf8_mend(&mended);
    CN_TRY(cn_buffer_check(&mended, err));
    return cn_builder_append(builder, (cn_value){.bytes = cn_buffer_bytes(&mended)}, err);
}

static cenote_status append_cell(cn_builder *builder, cn_value value, cenote_error *err) {
    if (value.is_null) return cn_builder_append_null(builder, err);
    if (cn_type_is_string(builder->type)) return append_text(builder, value.bytes, err);
    if (builder->type->id != CN_TYPE_ARRAY) return cn_builder_append(builder, value, err);
    const char *const *names = (const char *const *)(const void *)value.bytes.data;
    for (size_t i = 0; i < value.bytes.size; i++) CN_TRY(append_text(builder->children, cn_bytes_of(names[i]), err));
    return cn_builder_end(builder, err);
}

static cenote_status end_batch(cn_rows *rows, cenote_error *err) {
    if (rows->builder.column.length == 0) return CENOTE_OK;
    CN_TRY(CN_VEC_PUSH(&rows->batches, (cn_batch){0}, err));
    return cn_builder_finish(&rows->builder, &rows->batches.items[rows->batches.count - 1], err);
}

cenote_status cn_rows_add(cn_rows *rows, const cn_value *values, size_t count, cenote_error *err) {
    CN_ASSERT(count == rows->type->field_count);
    cn_builder *builder = &rows->builder;
    for (size_t i = 0; i < count; i++) CN_TRY(append_cell(&builder->children[i], values[i], err));
    CN_TRY(cn_builder_end(builder, err));
    bool full = builder->column.length >= rows->batch_rows || cn_builder_size_bytes(builder) >= CN_BATCH_BYTES;
    return full ? end_batch(rows, err) : CENOTE_OK;
}

typedef struct {
    cn_stream stream;
    cn_rows rows; /* only its batches */
    size_t next;
} batch_stream;

static cenote_status next_batch(cn_stream *stream, cn_batch *out, cenote_error *err) {
    (void)err;
    batch_stream *self = (batch_stream *)stream;
    if (self->next == self->rows.batches.count) return CENOTE_OK;
    cn_batch *batch = &self->rows.batches.items[self->next++];
    *out = CN_MOVE(*batch);
    return CENOTE_OK;
}

static void close_batches(cn_stream *stream) {
    cn_rows_clear(&((batch_stream *)stream)->rows);
    free(stream);
}

cenote_status cn_rows_stream(cn_rows *rows, cn_stream **out, cenote_error *err) {
    CN_TRY(end_batch(rows, err));
    batch_stream *self;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->stream = (cn_stream){next_batch, close_batches};
    self->rows.batches = CN_MOVE(rows->batches);
    *out = &self->stream;
    return CENOTE_OK;
}
