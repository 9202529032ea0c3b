/* lines_read.c: a text file of a format table as a stream. Chunks of whole lines are parsed on the pool. */
#include "table/plain/dialect.h"

#include "base/utf8.h"
#include "format/text/chunk.h"

#define CHUNK_BYTES ((size_t)1 << 20)

typedef struct {
    cn_reader base;
    cenote_context *context;
    const cn_plain_dialect *dialect;
    cn_source source;
    cn_chunker chunker;
    cn_read_spec spec;
    bool *needed;
    cn_arena arena;
} lines_reader;

typedef struct {
    cn_stream base;
    const lines_reader *reader;
    cn_text_chunk chunk;
    size_t position;
    cn_line_parser parser;
    cn_arena arena;
} chunk_rows;

/* With the usual delimiter, CR and CRLF end a line too. */
static bool has_usual_lines(const cn_plain_dialect *dialect) {
    return dialect->line_end.size == 1 && dialect->line_end.data[0] == '\n';
}

/* Takes a line off `text`, and says whether a delimiter ended it. */
static bool take_line(const cn_plain_dialect *dialect, cn_bytes *text, cn_bytes *line) {
    size_t mark_size = dialect->line_end.size;
    const uint8_t *end = text->data + text->size, *mark = NULL;
    if (has_usual_lines(dialect)) {
        mark = memchr(text->data, '\n', text->size);
        const uint8_t *early = memchr(text->data, '\r', (size_t)((mark ? mark : end) - text->data));
        mark_size += early && early + 1 == mark;
        if (early) mark = early;
    } else {
        mark = memmem(text->data, text->size, dialect->line_end.data, mark_size);
    }
    *line = (cn_bytes){text->data, (size_t)((mark ? mark : end) - text->data)};
    *text = mark ? (cn_bytes){mark + mark_size, (size_t)(end - mark) - mark_size} : (cn_bytes){end, 0};
    return mark != NULL;
}

static size_t cut_lines(const void *dialect, cn_bytes text) {
    if (has_usual_lines(dialect)) {
        /* A CR at the very end may be half of a CRLF. */
        size_t size = text.size - (text.size && text.data[text.size - 1] == '\r');
        while (size > 0 && text.data[size - 1] != '\n' && text.data[size - 1] != '\r') size--;
        return size;
    }
    size_t whole = 0;
    for (cn_bytes rest = text, line; take_line(dialect, &rest, &line);) whole = text.size - rest.size;
    return whole;
}

static cenote_status parse_line(cn_line_parser *parser, cn_bytes line, cenote_error *err) {
    if (parser->dialect->kind == CN_LINES_CSV) return cn_plain_parse_csv(parser, line, err);
    if (parser->dialect->kind == CN_LINES_JSON) return cn_plain_parse_json(parser, line, err);
    parser->row_count++;
    return parser->needed[0] ? cn_builder_append(parser->builders, (cn_value){.bytes = line}, err) : CENOTE_OK;
}

static cenote_status parse_batch(chunk_rows *self, cn_batch *out, cenote_error *err) {
    const lines_reader *reader = self->reader;
    cn_line_parser *parser = &self->parser;
    cn_bytes all = self->chunk.text, rest = {all.data + self->position, all.size - self->position}, line;
    if (self->position == 0 && self->chunk.is_first && reader->dialect->has_header)
        take_line(reader->dialect, &rest, &line);
    for (parser->row_count = 0; rest.size > 0 && parser->row_count < reader->spec.batch_rows;) {
        take_line(reader->dialect, &rest, &line);
        CN_TRY(cn_context(parse_line(parser, line, err), err, "line %" PRIu64,
                          cn_chunk_line_at(&self->chunk, (size_t)(line.data - all.data))));
    }
    self->position = all.size - rest.size;
    if (parser->row_count == 0) return CENOTE_OK;
    CN_AUTO(cn_batch) parsed = {0};
    CN_TRY(cn_column_new_struct(parser->row_count, reader->dialect->columns.count, &parsed, err));
    for (size_t i = 0; i < parsed.child_count; i++)
        if (parser->needed[i]) CN_TRY(cn_builder_finish(&parser->builders[i], &parsed.children[i], err));
    return cn_read_spec_apply(reader->context, &reader->spec, &parsed, out, err);
}

static cenote_status start_parsing(chunk_rows *self, cenote_error *err) {
    const lines_reader *reader = self->reader;
    cn_line_parser *parser = &self->parser;
    size_t valid_size = cn_utf8_valid_size(self->chunk.text);
    if (valid_size != self->chunk.text.size)
        return cn_fail(err, CENOTE_CORRUPT, "line %" PRIu64 " is not UTF-8",
                       cn_chunk_line_at(&self->chunk, valid_size));
    *parser = (cn_line_parser){.dialect = reader->dialect, .needed = reader->needed};
    CN_NEW(parser->values, &self->arena, reader->dialect->columns.count, err);
    CN_NEW(parser->builders, &self->arena, reader->dialect->columns.count, err);
    for (size_t i = 0; i < reader->dialect->columns.count; i++)
        if (reader->needed[i])
            CN_TRY(cn_builder_init(reader->context, reader->base.type->fields[i].type, &parser->builders[i], err));
    return CENOTE_OK;
}

static cenote_status parse_next(chunk_rows *self, cn_batch *out, cenote_error *err) {
    if (!self->parser.dialect) CN_TRY(start_parsing(self, err));
    while (!out->length && self->position < self->chunk.text.size) {
        cn_batch_clear(out);
        CN_TRY(parse_batch(self, out, err));
    }
    if (!out->length) cn_batch_clear(out);
    return CENOTE_OK;
}

static cenote_status chunk_next(cn_stream *stream, cn_batch *out, cenote_error *err) {
    chunk_rows *self = (chunk_rows *)stream;
    return cn_context(parse_next(self, out, err), err, "%s", self->reader->source.name);
}

static void chunk_close(cn_stream *stream) {
    chunk_rows *self = (chunk_rows *)stream;
    for (size_t i = 0; self->parser.builders && i < self->parser.dialect->columns.count; i++)
        cn_builder_clear(&self->parser.builders[i]);
    cn_json_lexer_clear(&self->parser.lexer);
    cn_text_chunk_clear(&self->chunk);
    cn_arena_clear(&self->arena);
    free(self);
}

static cenote_status next_chunk(void *state, cn_stream **out, cenote_error *err) {
    lines_reader *reader = state;
    CN_AUTO(cn_text_chunk) chunk = {0};
    CN_TRY(cn_context(cn_chunker_next(&reader->chunker, &chunk, err), err, "%s", reader->source.name));
    if (!chunk.block) return CENOTE_OK;
    chunk_rows *rows;
    CN_SET(rows, malloc(sizeof *rows), err);
    *rows = (chunk_rows){.base = {chunk_next, chunk_close}, .reader = reader, .chunk = CN_MOVE(chunk)};
    *out = &rows->base;
    return CENOTE_OK;
}

static cenote_status lines_read(cn_reader *base, const cn_read_spec *spec, cn_stream **out, cenote_error *err) {
    lines_reader *self = (lines_reader *)base;
    self->spec = *spec;
    if (!spec->batch_rows) self->spec.batch_rows = CN_BATCH_ROWS;
    CN_SET(self->needed, cn_read_spec_needed(spec, base->type, &self->arena), err);
    CN_TRY(cn_context(cn_chunker_start(&self->chunker, "reading", err), err, "%s", self->source.name));
    return cn_stream_concat(self->context, (cn_parts){.next_part = next_chunk, .state = self}, 0, out, err);
}

static void lines_close(cn_reader *base) {
    lines_reader *self = (lines_reader *)base;
    cn_chunker_clear(&self->chunker);
    cn_arena_clear(&self->arena);
    free(self);
}

cenote_status cn_lines_reader_open(cenote_context *context, const cn_plain_dialect *dialect, cn_file *file,
                                   cn_reader **out, cenote_error *err) {
    /* Hadoop's codecs are chosen by the name, and most leave no mark in the content. */
    static const char *const refused[] = {".bz2", ".deflate", ".snappy", ".lz4", ".lzo"};
    const char *path = cn_file_path(file);
    for (size_t i = 0; i < CN_COUNT(refused); i++)
        if (cn_ends_with(path, refused[i]))
            return cn_fail(err, CENOTE_UNSUPPORTED, "text compressed as %s is not supported: %s", refused[i] + 1, path);
    lines_reader *self;
    CN_SET(self, malloc(sizeof *self), err);
    *self = (lines_reader){
        .base = {.type = dialect->columns.type, .row_count = -1, .read = lines_read, .close = lines_close},
        .context = context,
        .dialect = dialect,
        .source = {.name = path, .file = file},
        .chunker = {.decoder = {.context = context, .input = &self->source, .encoding = "utf-8"},
                    .chunk_bytes = CHUNK_BYTES,
                    .cut = cut_lines,
                    .cut_state = dialect}};
    *out = &self->base;
    return CENOTE_OK;
}
