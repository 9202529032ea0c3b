/* join.c: cuts a range into spans within which no file starts or ends, and reads one span at a time. First each file
 * answers the conjuncts on its own columns, which narrows the span's rows. Then every file yields just those rows, so
 * batches join by position and no BLOB is fetched for a row that is dropped. */
#include "table/joined/join.h"

#include "meta/vectors.h"
#include "table/joined/blob_stream.h"

/* The columns that one file gives. */
typedef struct {
    cn_file_scan scan;
    cn_stream *rows;
    cn_batch batch;
    size_t used_rows; /* of `batch` */
} strand;

typedef struct {
    cn_stream base;
    const cn_file_scan *scan;
    const cn_split *split;
    cn_data_files range;
    /* The rest is of the span at hand. */
    cn_row_span span;
    cn_layers layers;
    size_t *givers;
    uint8_t *selection; /* a bit for each row of the span */
    const cn_predicate *residual;
    strand *strands;
    size_t strand_count;
    cn_arena arena;
} join;

static size_t span_rows(const join *self) { return (size_t)(self->span.end - self->span.first); }
static size_t offset_in(const join *self, const cn_data_file *file) {
    return (size_t)(self->span.first - cn_file_span(file).first);
}

static void end_span(join *self) {
    for (size_t i = 0; i < self->strand_count; i++) {
        cn_stream_close(self->strands[i].rows);
        cn_batch_clear(&self->strands[i].batch);
    }
    self->strand_count = 0;
    cn_arena_clear(&self->arena);
}

/* False after the last. */
static bool next_span(join *self) {
    int64_t first = self->span.end, end = first;
    for (size_t i = 0; i < self->range.count; i++) {
        cn_row_span file = cn_file_span(&self->range.items[i]);
        int64_t edge = file.first > first ? file.first : file.end;
        if (edge > first && (end == first || edge < end)) end = edge;
    }
    self->span = (cn_row_span){first, end};
    return end > first;
}

/* The oldest data file carries the deletion vector of all. */
static cenote_status select_live_rows(join *self, cenote_error *err) {
    const cn_data_file *anchor = self->layers.items[self->layers.count - 1];
    CN_NEW(self->selection, &self->arena, cn_bits_size(span_rows(self)) + CN_PADDING, err);
    memset(self->selection, 0xff, cn_bits_size(span_rows(self)));
    if (!anchor->vector.range) return CENOTE_OK;
    const uint8_t *live;
    CN_TRY(cn_vector_selection(self->scan->site, self->scan->config, anchor, NULL, &self->arena, &live, err));
    cn_bits_copy(live, offset_in(self, anchor), self->selection, 0, span_rows(self));
    return CENOTE_OK;
}

static cenote_status open_file(join *self, const cn_file_scan *scan, const cn_data_file *file, cn_stream **out,
                               cenote_error *err) {
    uint8_t *selection;
    CN_NEW(selection, &self->arena, cn_bits_size((size_t)file->row_count) + CN_PADDING, err);
    cn_bits_copy(self->selection, 0, selection, offset_in(self, file), span_rows(self));
    return cn_file_stream_open(
        scan, (cn_file_choice){self->split, file, .assume_inserts = true, .selection = selection}, out, err);
}

static cenote_status narrow(join *self, const cn_data_file *file, const cn_predicate *filter, cenote_error *err) {
    size_t position = self->scan->type->field_count;
    cn_field *fields;
    CN_NEW(fields, &self->arena, position + 1, err);
    memcpy(fields, self->scan->type->fields, position * sizeof *fields);
    fields[position] = (cn_field){"position", cn_type_simple(CN_TYPE_BIGINT, false), .id = CN_POSITION_ID};
    cn_file_scan scan = *self->scan;
    CN_SET(scan.type, cn_type_row(&self->arena, fields, position + 1, false), err);
    scan.columns = &position;
    scan.column_count = 1;
    scan.filter = filter;
    scan.batch_rows = CN_BATCH_ROWS;
    CN_AUTO(cn_stream_ref) matches = NULL;
    CN_AUTO(cn_batch) batch = {0};
    CN_TRY(open_file(self, &scan, file, &matches, err));
    memset(self->selection, 0, cn_bits_size(span_rows(self)));
    size_t offset = offset_in(self, file);
    do {
        CN_TRY(cn_stream_next(matches, &batch, err));
        for (size_t i = 0; i < batch.length; i++)
            cn_bit_set(self->selection, (size_t)cn_column_int_at(batch.children, i) - offset);
    } while (batch.length);
    return CENOTE_OK;
}

/* The last layer has a strand even without columns if no other has, to count the rows. */
static cenote_status add_strand(join *self, size_t layer, const bool *needed, cenote_error *err) {
    const cn_type *row = self->scan->type;
    const cn_data_file *file = self->layers.items[layer];
    size_t *columns, count = 0;
    CN_NEW(columns, &self->arena, row->field_count, err);
    for (size_t i = 0; i < row->field_count; i++)
        if (needed[i] && self->givers[i] == layer) columns[count++] = i;
    if (!count && (self->strand_count || layer + 1 < self->layers.count)) return CENOTE_OK;
    strand *added = &self->strands[self->strand_count++];
    added->scan = *self->scan;
    added->scan.columns = columns;
    added->scan.column_count = count;
    added->scan.filter = NULL;
    if (!cn_file_is_blob(file)) return open_file(self, &added->scan, file, &added->rows, err);
    if (count != 1) return cn_fail(err, CENOTE_CORRUPT, "%s is said to hold %zu columns", file->name, count);
    return cn_blob_stream_open(self->scan, self->split, &row->fields[*columns], self->layers, self->span,
                               self->selection, &added->rows, err);
}

/* Leaves no strands if no row is wanted. */
static cenote_status start_span(join *self, cenote_error *err) {
    const cn_file_scan *scan = self->scan;
    CN_TRY(cn_layers_of(self->range, self->span, &self->arena, &self->layers, err));
    CN_TRY(cn_layers_assign(self->layers, scan->schemas, scan->type, &self->arena, &self->givers, err));
    CN_TRY(select_live_rows(self, err));
    self->residual = scan->filter;
    for (size_t i = 0; i < self->layers.count; i++) {
        const cn_predicate *own = NULL;
        if (!cn_file_is_blob(self->layers.items[i]))
            CN_TRY(cn_layer_take_filter(self->givers, scan->type->field_count, i, &self->arena, &self->residual, &own,
                                        err));
        if (own) CN_TRY(narrow(self, self->layers.items[i], own, err));
        if (!cn_bits_count(self->selection, 0, span_rows(self))) return CENOTE_OK;
    }
    bool *needed;
    CN_NEW(needed, &self->arena, scan->type->field_count, err);
    cn_file_scan_mark(scan, self->residual, needed);
    CN_NEW(self->strands, &self->arena, self->layers.count, err);
    for (size_t i = 0; i < self->layers.count; i++) CN_TRY(add_strand(self, i, needed, err));
    return CENOTE_OK;
}

/* As many rows as every strand has at hand; none at the end of the span. */
static cenote_status join_batches(join *self, cn_batch *out, cenote_error *err) {
    size_t least = SIZE_MAX, most = 0;
    for (strand *from = self->strands; from < self->strands + self->strand_count; from++) {
        if (from->used_rows == from->batch.length) {
            from->used_rows = 0;
            CN_TRY(cn_stream_next(from->rows, &from->batch, err));
        }
        least = CN_MIN(least, from->batch.length - from->used_rows);
        most = CN_MAX(most, from->batch.length);
    }
    if (!most) return CENOTE_OK;
    if (!least) return cn_fail(err, CENOTE_CORRUPT, "the files beside %s differ in rows", self->range.items->name);
    CN_TRY(cn_column_new_struct(least, self->scan->type->field_count, out, err));
    for (strand *from = self->strands; from < self->strands + self->strand_count; from++) {
        for (size_t i = 0; i < from->scan.column_count; i++)
            CN_TRY(cn_column_slice(self->scan->site->context, &from->batch.children[i], from->used_rows, least,
                                   &out->children[from->scan.columns[i]], err));
        from->used_rows += least;
    }
    return CENOTE_OK;
}

static cenote_status join_next(cn_stream *stream, cn_batch *out, cenote_error *err) {
    join *self = (join *)stream;
    const cn_file_scan *scan = self->scan;
    while (!out->length) {
        CN_AUTO(cn_batch) batch = {0};
        if (self->strand_count) CN_TRY(join_batches(self, &batch, err));
        if (!batch.length) {
            end_span(self);
            if (!next_span(self)) break;
            CN_TRY(start_span(self, err));
            continue;
        }
        CN_TRY(cn_batch_select(scan->site->context, &batch, self->residual, scan->columns, scan->column_count, err));
        if (batch.length) *out = CN_MOVE(batch);
    }
    return CENOTE_OK;
}

static void join_close(cn_stream *stream) {
    end_span((join *)stream);
    free(stream);
}

cenote_status cn_join_stream_open(const cn_file_scan *scan, const cn_split *split, cn_data_files range, cn_stream **out,
                                  cenote_error *err) {
    join *self;
    CN_SET(self, malloc(sizeof *self), err);
    *self = (join){{join_next, join_close}, scan, split, range, .span.end = cn_file_span(range.items).first};
    *out = &self->base;
    return CENOTE_OK;
}
