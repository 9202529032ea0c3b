/* reader.c: a text file as a stream: chunks are cut on the consumer's thread, and parsed and filtered on the pool. */
#include "format/text/text.h"

#include "column/gather.h"
#include "format/text/syntax.h"

typedef struct {
    cn_reader reader;
    cenote_context *context;
    const char *name;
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

static cenote_status select_rows(const text_reader *reader, const cn_batch *parsed, cn_batch *out, cenote_error *err) {
    const cn_read_spec *spec = &reader->spec;
    if (!spec->filter) return cn_batch_project(parsed, spec->columns, spec->column_count, out, err);
    CN_AUTO(cn_block_ref) matches = NULL;
    CN_AUTO(cn_batch) chosen = {0};
    CN_TRY(cn_block_new(reader->context, cn_bits_size(parsed->length), &matches, err));
    CN_TRY(cn_predicate_evaluate(reader->context, spec->filter, parsed->children, parsed->length, matches->data, err));
    CN_TRY(cn_batch_project(parsed, spec->columns, spec->column_count, &chosen, err));
    return cn_column_filter(reader->context, &chosen, matches->data, out, err);
}

static cenote_status parse_next(chunk_stream *self, cn_batch *out, cenote_error *err) {
    cn_syntax *syntax = self->reader->syntax;
    if (self->request.position == 0) CN_TRY(cn_chunk_check_encoding(&self->chunk, err));
    while (self->request.position < self->chunk.text.size) {
        CN_AUTO(cn_batch) parsed = {0};
        CN_TRY(syntax->parse(syntax, &self->request, &parsed, err));
        if (parsed.length) CN_TRY(select_rows(self->reader, &parsed, out, err));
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
    size_t max_rows = reader->spec.batch_rows ? reader->spec.batch_rows : CN_BATCH_ROWS;
    *part =
        (chunk_stream){{chunk_next, chunk_close}, reader, CN_MOVE(chunk), {&part->chunk, 0, reader->needed, max_rows}};
    *out = &part->stream;
    return CENOTE_OK;
}

static cenote_status text_read(cn_reader *reader, const cn_read_spec *spec, cn_stream **out, cenote_error *err) {
    text_reader *self = (text_reader *)reader;
    CN_ASSERT(!self->needed && !spec->selection && !spec->positions);
    self->spec = *spec;
    CN_NEW(self->needed, &self->arena, reader->type->field_count, err);
    for (size_t i = 0; i < spec->column_count; i++) self->needed[spec->columns[i]] = true;
    if (spec->filter) cn_predicate_columns(spec->filter, self->needed);
    CN_TRY(cn_context(cn_chunker_start(&self->chunker, "reading", err), err, "%s", self->name));
    cn_source_read_once(self->chunker.decoder.input);
    return cn_stream_concat(self->context, (cn_parts){.next_part = next_part, .state = self}, 0, out, err);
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
    bool is_json = format ? *format == CN_TEXT_JSON || *format == CN_TEXT_JSON_LINES : cn_json_rows_detect(head.text);
    if (is_json) return cn_json_rows_open(&self->chunker, &head, options, &self->arena, &self->syntax, err);
    char delimiter = format && *format == CN_TEXT_TSV ? '\t' : ',';
    return cn_csv_open(&self->chunker, &head, options, delimiter, &self->arena, &self->syntax, err);
}

cenote_status cn_text_reader_open(cenote_context *context, cn_source *input, const cn_text_format *format,
                                  const cn_text_read_options *options, cenote_monitor *monitor, cn_reader **out,
                                  cenote_error *err) {
    if (format && *format == CN_TEXT_TABLE) return cn_fail(err, CENOTE_INVALID, "aligned tables can only be written");
    text_reader *self;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->reader = (cn_reader){.row_count = -1, .read = text_read, .close = text_close};
    CN_AUTO(cn_reader_ref) reader = &self->reader;
    self->context = context;
    self->name = input->name;
    self->chunker = (cn_chunker){.decoder = {.context = context, .input = input, .encoding = options->encoding},
                                 .monitor = monitor,
                                 .chunk_bytes = options->chunk_bytes};
    CN_TRY(cn_context(open_syntax(self, format, options, err), err, "%s", self->name));
    reader->type = self->syntax->type;
    *out = reader;
    reader = NULL;
    return CENOTE_OK;
}
