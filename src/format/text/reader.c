/* reader.c: a text file as a stream: chunks are cut on the consumer's thread, and parsed and filtered on the pool. */
#include "format/text/text.h"

#include "format/text/syntax.h"

typedef struct {
    cn_reader reader;
    cenote_context *context;
    const char *name;
    const cn_text_read_options *options;
    bool is_json;
    cn_arena arena;
    cn_chunker chunker;
    cn_syntax *syntax;
    cn_read_spec spec;
    bool *needed;
} text_reader;

typedef struct {
    cn_stream stream;
    const text_reader *reader;
    cn_text_chunk chunk;
    cn_parse_request request;
} chunk_stream;

static cenote_status reject_row(chunk_stream *self, const cenote_error *fault, cenote_error *err) {
    cn_syntax *syntax = self->reader->syntax;
    const cn_text_read_options *options = self->reader->options;
    cenote_rejected_row row = {.struct_size = sizeof row, .file = self->reader->name, .error = fault};
    if (!syntax->skip(syntax, &self->request, &row.text)) return cn_error_forward(fault, err);
    row.line = cn_chunk_line_at(&self->chunk, (size_t)(row.text.data - self->chunk.text.data));
    while (row.text.size && strchr("\r\n", row.text.data[row.text.size - 1] ? row.text.data[row.text.size - 1] : 1))
        row.text.size--;
    return options->reject(options->reject_data, &row, err);
}

/* After a fault it goes on a row at a time, and takes twice as many after each success. So a bad row ends up alone,
 * and a clean stretch soon runs at full speed again. */
static cenote_status parse_or_reject(chunk_stream *self, cn_batch *out, cenote_error *err) {
    cn_syntax *syntax = self->reader->syntax;
    cn_parse_request *request = &self->request;
    size_t start = request->position;
    cenote_error fault = {0};
    cenote_status status = syntax->parse(syntax, request, out, &fault);
    if (status == CENOTE_OK) request->max_rows = CN_MIN(2 * request->max_rows, self->reader->spec.batch_rows);
    if (status == CENOTE_OK) return status;
    if (status != CENOTE_INVALID || !self->reader->options->reject) return cn_error_forward(&fault, err);
    request->position = start;
    if (request->max_rows == 1) return reject_row(self, &fault, err);
    request->max_rows = 1;
    return CENOTE_OK;
}

static cenote_status parse_next(chunk_stream *self, cn_batch *out, cenote_error *err) {
    if (self->request.position == 0) CN_TRY(cn_chunk_check_encoding(&self->chunk, err));
    while (self->request.position < self->chunk.text.size) {
        CN_AUTO(cn_batch) parsed = {0};
        CN_TRY(parse_or_reject(self, &parsed, err));
        if (parsed.length) CN_TRY(cn_read_spec_apply(self->reader->context, &self->reader->spec, &parsed, out, err));
        if (out->length) break;
        cn_batch_clear(out);
    }
    /* The text is let go at once, not when the consumer gets this far. */
    if (self->request.position == self->chunk.text.size) cn_text_chunk_clear(&self->chunk);
    return CENOTE_OK;
}

static cenote_status chunk_next(cn_stream *stream, cn_batch *out, cenote_error *err) {
    chunk_stream *self = (chunk_stream *)stream;
    return cn_context(parse_next(self, out, err), err, "%s", self->reader->name);
}

static void chunk_close(cn_stream *stream) {
    cn_text_chunk_clear(&((chunk_stream *)stream)->chunk);
    free(stream);
}

static cenote_status next_part(void *state, cn_stream **out, cenote_error *err) {
    text_reader *reader = state;
    CN_AUTO(cn_text_chunk) chunk = {0};
    CN_TRY(cn_context(cn_chunker_next(&reader->chunker, &chunk, err), err, "%s", reader->name));
    if (!chunk.block) return CENOTE_OK;
    chunk_stream *part;
    CN_SET(part, malloc(sizeof *part), err);
    *part = (chunk_stream){
        {chunk_next, chunk_close}, reader, CN_MOVE(chunk), {&part->chunk, 0, reader->needed, reader->spec.batch_rows}};
    *out = &part->stream;
    return CENOTE_OK;
}

static cenote_status text_read(cn_reader *reader, const cn_read_spec *spec, cn_stream **out, cenote_error *err) {
    text_reader *self = (text_reader *)reader;
    CN_ASSERT(!self->needed && !spec->selection && !spec->positions);
    self->spec = *spec;
    if (!spec->batch_rows) self->spec.batch_rows = CN_BATCH_ROWS;
    CN_SET(self->needed, cn_read_spec_needed(spec, reader->type, &self->arena), err);
    CN_TRY(cn_context(cn_chunker_start(&self->chunker, "reading", err), err, "%s", self->name));
    cn_source_read_once(self->chunker.decoder.input);
    /* With one chunk at a time, rows are rejected in their order. */
    size_t ahead = self->options->reject ? 1 : 0;
    return cn_stream_concat(self->context, (cn_parts){.next_part = next_part, .state = self}, ahead, out, err);
}

bool cn_is_text_reader(const cn_reader *reader) { return reader->read == text_read; }

bool cn_is_json_reader(const cn_reader *reader) {
    return cn_is_text_reader(reader) && ((const text_reader *)reader)->is_json;
}

static void text_close(cn_reader *reader) {
    text_reader *self = (text_reader *)reader;
    if (self->syntax) self->syntax->clear(self->syntax);
    cn_chunker_clear(&self->chunker);
    cn_arena_clear(&self->arena);
    free(self);
}

static cenote_status open_syntax(text_reader *self, const cn_text_format *format, const cn_text_read_options *options,
                                 cenote_error *err) {
    CN_AUTO(cn_text_chunk) head = {0};
    CN_TRY(cn_chunker_head(&self->chunker, &head, err));
    self->is_json = format ? *format == CN_TEXT_JSON || *format == CN_TEXT_JSON_LINES : cn_json_rows_detect(head.text);
    if (format && *format == CN_TEXT_DEBEZIUM) {
        self->is_json = true;
        self->chunker.events = options;
    }
    if (self->is_json) return cn_json_rows_open(&self->chunker, &head, options, &self->arena, &self->syntax, err);
    char delimiter = format && *format == CN_TEXT_TSV ? '\t' : ',';
    return cn_csv_open(&self->chunker, &head, options, delimiter, &self->arena, &self->syntax, err);
}

cenote_status cn_text_reader_open(cenote_context *context, cn_source *input, const cn_text_format *format,
                                  const cn_text_read_options *options, cn_reader **out, cenote_error *err) {
    if (format && *format == CN_TEXT_TABLE) return cn_fail(err, CENOTE_INVALID, "aligned tables can only be written");
    text_reader *self;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->reader = (cn_reader){.row_count = -1, .read = text_read, .close = text_close};
    CN_AUTO(cn_reader_ref) reader = &self->reader;
    self->context = context;
    self->name = input->name;
    self->options = options;
    self->chunker = (cn_chunker){.decoder = {.context = context, .input = input, .encoding = options->encoding},
                                 .chunk_bytes = options->chunk_bytes};
    CN_TRY(cn_context(open_syntax(self, format, options, err), err, "%s", self->name));
    reader->type = self->syntax->type;
    *out = reader;
    reader = NULL;
    return CENOTE_OK;
}
