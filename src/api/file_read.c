/* file_read.c: the public functions that read files. The stream owns the reader and all that they borrow. */
#include "api/api.h"

#include "base/monitor.h"
#include "column/arrow.h"
#include "format/files/set.h"
#include "table/scan.h"

typedef struct {
    cn_stream stream;
    cn_arena arena;
    cenote_store *store;
    cenote_monitor *monitor;
    cn_reader *reader;
    cn_read_spec spec;
    cn_stream *rows;
    uint64_t row_count;
} file_stream;

static cenote_status file_next(cn_stream *stream, cn_batch *out, cenote_error *err) {
    file_stream *self = (file_stream *)stream;
    /* Text, which does not know its row count, reports its own progress in bytes. */
    if (self->reader->row_count >= 0) {
        cenote_progress progress = {"reading", self->row_count, self->row_count, (uint64_t)self->reader->row_count};
        CN_TRY(cn_monitor_report(self->monitor, progress, err));
    }
    CN_TRY(cn_monitor_check(self->monitor, err));
    CN_TRY(cn_stream_next(self->rows, out, err));
    self->row_count += out->length;
    return CENOTE_OK;
}

static void file_close(cn_stream *stream) {
    file_stream *self = (file_stream *)stream;
    cn_stream_close(self->rows);
    cn_reader_ref_clear(&self->reader);
    cn_monitor_release(self->monitor);
    cn_store_release(self->store);
    cn_arena_clear(&self->arena);
    free(self);
}

static cenote_status open_reader(cenote_context *context, file_stream *self, const char *const *locations,
                                 const cenote_file_read_options *options, cenote_error *err) {
    cn_options format_options = {0}, store_options = {0};
    CN_TRY(cn_options_set_all(&store_options, &self->arena, options->store_options, err));
    CN_TRY(cn_store_open(context, &store_options, &self->store, err));
    cn_file_set_spec spec = {self->store, locations, options->format, .fill_missing = options->fill_missing,
                             .monitor = self->monitor};
    CN_TRY(cn_options_set_all(&format_options, &self->arena, options->format_options, err));
    CN_TRY(cn_text_read_options_parse(&format_options, &self->arena, &spec.text, err));
    if (options->schema) CN_TRY(cn_arrow_import_schema(options->schema, &self->arena, &spec.text.schema, err));
    spec.text.reject = options->reject;
    spec.text.reject_data = options->user_data;
    return cn_file_set_open(context, &spec, &self->reader, err);
}

static cenote_status start_rows(file_stream *self, const cenote_file_read_options *options, const cn_type **type,
                                cenote_error *err) {
    cn_column_set columns;
    CN_TRY(cn_choose_columns(self->reader->type, options->columns, &self->arena, &columns, err));
    self->spec = (cn_read_spec){.columns = columns.indexes, .column_count = columns.count};
    if (options->where) {
        const cn_expression *expression;
        CN_TRY(cn_expression_parse(options->where, &self->arena, &expression, err));
        CN_TRY(cn_expression_bind(expression, self->reader->type, &self->arena, &self->spec.filter, err));
    }
    *type = columns.type;
    return self->reader->read(self->reader, &self->spec, &self->rows, err);
}

cenote_status cenote_file_read_many(cenote_context *context, const char *const *locations,
                                    const cenote_file_read_options *options, struct ArrowArrayStream *out,
                                    cenote_error *err) {
    CN_REQUIRE(err, context, locations, out);
    cenote_file_read_options chosen;
    CN_TRY(cn_sized_struct_read(options, "cenote_file_read_options", &chosen, sizeof chosen, err));
    if (chosen.limit != 0 && !chosen.has_limit) return cn_fail(err, CENOTE_INVALID, "`limit` needs `has_limit`");
    file_stream *self;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->stream = (cn_stream){file_next, file_close};
    self->monitor = cn_monitor_retain(chosen.monitor);
    CN_AUTO(cn_stream_ref) stream = &self->stream;
    const cn_type *type;
    CN_TRY(open_reader(context, self, locations, &chosen, err));
    CN_TRY(start_rows(self, &chosen, &type, err));
    if (chosen.has_limit) {
        cn_stream *limited;
        CN_TRY(cn_stream_limit(context, CN_MOVE(self->rows), chosen.limit, &limited, err));
        self->rows = limited;
    }
    return cn_arrow_export_stream(context, type, CN_MOVE(stream), out, err);
}

cenote_status cenote_file_read(cenote_context *context, const char *location, const cenote_file_read_options *options,
                               struct ArrowArrayStream *out, cenote_error *err) {
    CN_REQUIRE(err, location);
    return cenote_file_read_many(context, (const char *[]){location, NULL}, options, out, err);
}
