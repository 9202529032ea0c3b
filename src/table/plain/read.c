/* read.c: one file of a format table as batches of the table's columns. Columns are found by name: one that the file
 * lacks is null, and one of another type is converted if that loses nothing. */
#include "table/plain/dialect.h"
#include "table/plain/plain.h"

#include "base/monitor.h"
#include "column/cast.h"

#include <strings.h>

typedef struct {
    bool needed, is_exact;
    ptrdiff_t stored;  /* in the reader's type; -1 for `constant` */
    size_t read_index; /* in the reader's batches */
    cn_value constant;
} origin;

typedef struct {
    cn_stream base;
    const cn_file_scan *scan;
    cn_file_choice choice;
    cn_plain_dialect dialect;
    cn_file *file;
    cn_reader *reader;
    cn_stream *rows;
    cn_read_spec spec;
    origin *origins; /* for each of the scan's columns; NULL until the first pull */
    const cn_predicate *residual;
    cn_arena arena;
} plain_file;

static void close_file(plain_file *self) {
    cn_stream_ref_clear(&self->rows);
    cn_reader_ref_clear(&self->reader);
    cn_file_ref_clear(&self->file);
}

static cenote_status open_file(plain_file *self, cenote_error *err) {
    const cn_site *site = self->scan->site;
    const cn_data_file *file = self->choice.file;
    if (!file->external_path) return cn_fail(err, CENOTE_INVALID, "the split is not of a format table");
    CN_TRY(cn_plain_dialect_of(self->scan->config, false, &self->arena, &self->dialect, err));
    CN_TRY(cn_file_open(site->store, file->external_path, file->size_bytes, &self->file, err));
    if (!self->dialect.format)
        return cn_lines_reader_open(site->context, &self->dialect, self->file, &self->reader, err);
    CN_TRY(self->dialect.format->open_reader(site->context, self->file, &self->reader, err));
    return self->reader->expect ? self->reader->expect(self->reader, self->dialect.columns.type, err) : CENOTE_OK;
}

static cenote_status find_origin(const plain_file *self, const cn_field *field, origin *out, cenote_error *err) {
    const cn_table_config *config = self->scan->config;
    const cn_type *stored = self->reader->type;
    ptrdiff_t in_partition = cn_type_find_name(config->partition.type, field->name);
    *out = (origin){.stored = -1, .constant = CN_NULL_VALUE};
    if (in_partition >= 0)
        return cn_row_field(self->choice.split->partition, (size_t)in_partition, field->type, &out->constant, err);
    bool case_matters;
    CN_TRY(cn_options_bool(&config->options, "case-sensitive", true, &case_matters, err));
    out->stored = cn_type_find_name(stored, field->name);
    for (size_t i = 0; out->stored < 0 && !case_matters && i < stored->field_count; i++)
        if (strcasecmp(stored->fields[i].name, field->name) == 0) out->stored = (ptrdiff_t)i;
    out->is_exact = out->stored >= 0 && cn_type_equal(stored->fields[out->stored].type, field->type);
    return CENOTE_OK;
}

static cenote_status start_reading(plain_file *self, cenote_error *err) {
    const cn_file_scan *scan = self->scan;
    size_t count = scan->type->field_count, *read_columns;
    ptrdiff_t *pushable;
    bool *used;
    CN_NEW(self->origins, &self->arena, count, err);
    CN_NEW(read_columns, &self->arena, count, err);
    CN_NEW(pushable, &self->arena, count, err);
    CN_NEW(used, &self->arena, count, err);
    CN_TRY(open_file(self, err));
    for (size_t i = 0; i < count; i++) {
        CN_TRY(find_origin(self, &scan->type->fields[i], &self->origins[i], err));
        pushable[i] = self->origins[i].is_exact ? self->origins[i].stored : -1;
    }
    self->spec =
        (cn_read_spec){.columns = read_columns, .no_pruning = scan->no_pruning, .batch_rows = scan->batch_rows};
    if (scan->filter)
        CN_TRY(cn_predicate_split(scan->filter, pushable, &self->arena, &self->spec.filter, &self->residual, err));
    if (self->residual) cn_predicate_columns(self->residual, used);
    for (size_t i = 0; i < scan->column_count; i++) used[scan->columns[i]] = true;
    for (size_t i = 0; i < count; i++) {
        origin *from = &self->origins[i];
        from->needed = used[i];
        if (!used[i] || from->stored < 0) continue;
        /* Without regard to case, two of the table's columns may be one of the file's. */
        while (from->read_index < self->spec.column_count && read_columns[from->read_index] != (size_t)from->stored)
            from->read_index++;
        if (from->read_index == self->spec.column_count) read_columns[self->spec.column_count++] = (size_t)from->stored;
    }
    return self->reader->read(self->reader, &self->spec, &self->rows, err);
}

static cenote_status make_column(const plain_file *self, size_t index, const cn_batch *read, cn_column *out,
                                 cenote_error *err) {
    cenote_context *context = self->scan->site->context;
    const origin *from = &self->origins[index];
    const cn_type *type = self->scan->type->fields[index].type;
    if (from->stored < 0 && from->constant.is_null) {
        CN_TRY(cn_column_new_nulls(context, type, read->length, out, err));
    } else if (from->stored < 0) {
        CN_TRY(cn_value_repeat(context, type, &from->constant, read->length, out, err));
    } else if (from->is_exact) {
        CN_TRY(cn_column_share(&read->children[from->read_index], out, err));
    } else {
        /* Formats disagree on how to mark an instant, so only a timestamp's unit counts. */
        cn_type stored = *self->reader->type->fields[from->stored].type;
        if (cn_type_is_timestamp(&stored) && cn_type_is_timestamp(type)) stored.id = type->id;
        CN_TRY(cn_cast(context, &read->children[from->read_index], &stored, type, out, NULL, err));
    }
    return out->null_count && !type->nullable ? cn_fail(err, CENOTE_CORRUPT, "it is NOT NULL, but has a null")
                                              : CENOTE_OK;
}

static cenote_status plain_next(cn_stream *stream, cn_batch *out, cenote_error *err) {
    plain_file *self = (plain_file *)stream;
    const cn_file_scan *scan = self->scan;
    if (!self->origins) CN_TRY(start_reading(self, err));
    while (self->rows && !out->length) {
        CN_AUTO(cn_batch) read = {0};
        cn_batch_clear(out);
        CN_TRY(cn_monitor_check(scan->monitor, err));
        CN_TRY(cn_stream_next(self->rows, &read, err));
        if (!read.length) {
            close_file(self);
            break;
        }
        CN_TRY(cn_column_new_struct(read.length, scan->type->field_count, out, err));
        for (size_t i = 0; i < out->child_count; i++)
            if (self->origins[i].needed)
                CN_TRY(cn_context(make_column(self, i, &read, &out->children[i], err), err, "%s: column '%s'",
                                  cn_file_path(self->file), scan->type->fields[i].name));
        CN_TRY(cn_batch_select(scan->site->context, out, self->residual, scan->columns, scan->column_count, err));
    }
    return CENOTE_OK;
}

static void plain_close(cn_stream *stream) {
    plain_file *self = (plain_file *)stream;
    close_file(self);
    cn_arena_clear(&self->arena);
    free(self);
}

cenote_status cn_plain_file_stream_open(const cn_file_scan *scan, cn_file_choice choice, cn_stream **out,
                                        cenote_error *err) {
    plain_file *self;
    CN_SET(self, malloc(sizeof *self), err);
    *self = (plain_file){.base = {plain_next, plain_close}, .scan = scan, .choice = choice};
    *out = &self->base;
    return CENOTE_OK;
}
