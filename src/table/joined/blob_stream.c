/* blob_stream.c: an update of some rows marks the others as unchanged, so a row is looked for from new to old. */
#include "table/joined/blob_stream.h"

#include "base/monitor.h"
#include "format/blob/blob.h"

typedef struct {
    cn_blob_file blobs;
    size_t first_row; /* of the span, in this file */
} source;

typedef struct {
    cn_stream base;
    const cn_file_scan *scan;
    source *sources;
    size_t source_count, next_row, row_count;
    const uint8_t *selection;
    cn_builder builder;
    cn_buffer scratch;
    cn_arena arena;
} blob_stream;

static cenote_status append_row(blob_stream *self, size_t row, cenote_error *err) {
    for (const source *from = self->sources; from < self->sources + self->source_count; from++)
        if (cn_blob_file_sets(&from->blobs, from->first_row + row))
            return cn_blob_file_append(&from->blobs, from->first_row + row, &self->scratch, &self->builder, err);
    return cn_builder_append_null(&self->builder, err);
}

static cenote_status blob_next(cn_stream *stream, cn_batch *out, cenote_error *err) {
    blob_stream *self = (blob_stream *)stream;
    for (; self->next_row < self->row_count && self->builder.column.length < self->scan->batch_rows &&
           cn_builder_size_bytes(&self->builder) < CN_BATCH_BYTES;
         self->next_row++) {
        if (!cn_bit_get(self->selection, self->next_row)) continue;
        CN_TRY(cn_monitor_check(self->scan->monitor, err));
        CN_TRY(append_row(self, self->next_row, err));
    }
    if (!self->builder.column.length) return CENOTE_OK;
    CN_TRY(cn_column_new_struct(self->builder.column.length, 1, out, err));
    return cn_builder_finish(&self->builder, out->children, err);
}

static void blob_close(cn_stream *stream) {
    blob_stream *self = (blob_stream *)stream;
    for (size_t i = 0; i < self->source_count; i++) cn_file_close(self->sources[i].blobs.file);
    cn_builder_clear(&self->builder);
    cn_buffer_clear(&self->scratch);
    cn_arena_clear(&self->arena);
    free(self);
}

static cenote_status add_source(blob_stream *self, const cn_split *split, const cn_data_file *file, cn_row_span span,
                                cenote_error *err) {
    source *added = &self->sources[self->source_count++];
    added->first_row = (size_t)(span.first - cn_file_span(file).first);
    CN_TRY(cn_data_file_open(self->scan, split, file, CN_SPELLING_JAVA, &added->blobs.file, err));
    CN_TRY(cn_blob_file_open(added->blobs.file, &self->arena, &added->blobs, err));
    return cn_data_file_check_rows(file, added->blobs.file, (int64_t)added->blobs.row_count, err);
}

cenote_status cn_blob_stream_open(const cn_file_scan *scan, const cn_split *split, const cn_field *field,
                                  cn_layers layers, cn_row_span span, const uint8_t *selection, cn_stream **out,
                                  cenote_error *err) {
    blob_stream *self;
    CN_SET(self, malloc(sizeof *self), err);
    *self = (blob_stream){
        {blob_next, blob_close}, scan, .row_count = (size_t)(span.end - span.first), .selection = selection};
    CN_AUTO(cn_stream_ref) stream = &self->base;
    CN_TRY(cn_builder_init(scan->site->context, field->type, &self->builder, err));
    CN_NEW(self->sources, &self->arena, layers.count, err);
    for (size_t i = 0; i < layers.count; i++) {
        bool holds;
        CN_TRY(cn_file_holds(scan->schemas, layers.items[i], field->id, &holds, err));
        if (holds && cn_file_is_blob(layers.items[i])) CN_TRY(add_source(self, split, layers.items[i], span, err));
    }
    *out = CN_MOVE(stream);
    return CENOTE_OK;
}
