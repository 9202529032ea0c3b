/* json_read.c: JSON rows as a syntax: one array of objects, or objects one after another as in JSON Lines.
 * Any row may bring a new key, so the text is always surveyed, which also checks its grammar. */
#include "format/text/syntax.h"

#include "column/value_text.h"
#include "format/text/json_build.h"
#include "format/text/pool.h"

/* How often the size of a growing batch is looked at. */
#define SIZE_CHECK_ROWS 64

typedef struct {
    cn_syntax syntax;
    cenote_context *context;
    const cn_text_read_options *options;
    bool in_array; /* the chunks start after its opening bracket */
    cn_json_shape shape;
    cn_json_binding binding;
} json_syntax;

static bool is_line_end(uint8_t byte) { return byte == '\n' || byte == '\r'; }
static bool is_space(uint8_t byte) { return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'; }

bool cn_json_rows_detect(cn_bytes head) {
    cn_json_lexer lexer = {.text = cn_cursor_over(head)};
    bool in_array = cn_json_lex_accept(&lexer, '[');
    if (in_array && cn_json_lex_accept(&lexer, ']')) return cn_json_lex_peek(&lexer) < 0;
    if (in_array && cn_json_lex_accept(&lexer, '[')) return true;
    return cn_json_lex_accept(&lexer, '{') && (cn_json_lex_accept(&lexer, '"') || cn_json_lex_accept(&lexer, '}'));
}

/* Cuts after the last whole row by counting brackets. What follows the array's own end stays with it. */
static size_t cut_by_depth(const void *state, cn_bytes text) {
    (void)state;
    size_t cut = 0, depth = 0;
    for (size_t at = 0; at < text.size; at++) {
        uint8_t byte = text.data[at];
        if (byte == '"') {
            for (at++; at < text.size && text.data[at] != '"'; at++) at += text.data[at] == '\\';
        } else if (byte == '{' || byte == '[') {
            depth++;
        } else if ((byte == '}' || byte == ']') && depth == 0) {
            while (++at < text.size && is_space(text.data[at])) continue;
            return at < text.size ? text.size : cut;
        } else if ((byte == '}' || byte == ']') && --depth == 0) {
            cut = at + 1;
        }
    }
    return cut;
}

/* No string holds a raw line end, and inside a row a comma would come between: so "}", line end, "{" parts two rows. */
static size_t cut_between_lines(const void *state, cn_bytes text) {
    for (size_t end = text.size; end > 0; end--) {
        if (text.data[end - 1] != '{') continue;
        size_t at = end - 1;
        bool line_ends = false;
        for (; at > 0 && is_space(text.data[at - 1]); at--) line_ends |= is_line_end(text.data[at - 1]);
        if (line_ends && at > 0 && text.data[at - 1] == '}') return at;
    }
    return cut_by_depth(state, text);
}

/* Moves to the next row of the chunk, if there is one. */
static cenote_status find_row(const json_syntax *self, const cn_text_chunk *chunk, cn_json_lexer *lexer, bool *found,
                              cenote_error *err) {
    bool is_first = chunk->is_first && lexer->text.pos == 0;
    *found = cn_json_lex_peek(lexer) >= 0;
    if (!self->in_array || (!*found && !chunk->is_last)) return CENOTE_OK;
    CN_TRY(cn_json_lex_element(lexer, !is_first, found, err));
    if (*found) return CENOTE_OK;
    if (cn_json_lex_peek(lexer) >= 0) return cn_json_lex_fail(lexer, "nothing after the array of rows", err);
    return CENOTE_OK;
}

static cenote_status at_line(cenote_status status, const cn_text_chunk *chunk, const cn_json_lexer *lexer,
                             cenote_error *err) {
    if (status == CENOTE_OK) return status;
    size_t at = lexer->text.pos;
    while (lexer->text.pos == chunk->text.size && at > 0 && is_space(chunk->text.data[at - 1])) at--;
    return cn_context(status, err, "line %" PRIu64, cn_chunk_line_at(chunk, at));
}

/* The end of the line that a value starts in, or of the last below it that is indented more or closes a bracket. */
static size_t end_of_lines(cn_bytes text, size_t start) {
    size_t indent = 0;
    while (indent < start && (text.data[start - indent - 1] == ' ' || text.data[start - indent - 1] == '\t')) indent++;
    for (size_t end = start;;) {
        while (end < text.size && !is_line_end(text.data[end])) end++;
        size_t next = end, line_start = end;
        for (; next < text.size && is_space(text.data[next]); next++)
            if (is_line_end(text.data[next])) line_start = next + 1;
        if (next == text.size || (next - line_start <= indent && text.data[next] != '}' && text.data[next] != ']'))
            return end;
        end = next;
    }
}

/* Passes over one value. If that is not well formed, it passes over the lines that it seems to take. */
static bool pass_value(cn_json_lexer *lexer) {
    size_t start = lexer->text.pos;
    cn_json_token token;
    if (cn_json_lex_value(lexer, &token, NULL) == CENOTE_OK && cn_json_lex_finish(lexer, &token, NULL) == CENOTE_OK)
        return true;
    lexer->text.pos = end_of_lines((cn_bytes){lexer->text.data, lexer->text.size}, start);
    return false;
}

static bool json_skip(cn_syntax *syntax, cn_parse_request *request, cn_bytes *row) {
    const json_syntax *self = (json_syntax *)syntax;
    cn_bytes text = request->chunk->text;
    CN_AUTO(cn_json_lexer) lexer = {.text = {text.data, text.size, request->position}};
    bool found;
    if (find_row(self, request->chunk, &lexer, &found, NULL) != CENOTE_OK || cn_json_lex_peek(&lexer) < 0) return false;
    size_t start = lexer.text.pos;
    bool well_formed = pass_value(&lexer);
    *row = (cn_bytes){text.data + start, lexer.text.pos - start};
    request->position = lexer.text.pos;
    return well_formed || !self->in_array;
}

/* If the next row will be rejected for its grammar, passes over it, so that it adds no columns. */
static bool pass_broken_row(const json_syntax *self, cn_json_lexer *lexer) {
    if (!self->options->reject) return false;
    bool is_object = cn_json_lex_peek(lexer) == '{';
    size_t start = lexer->text.pos;
    if (pass_value(lexer) ? !is_object : !self->in_array) return true;
    lexer->text.pos = start;
    return false;
}

static cenote_status examine_chunk(void *state, const cn_text_chunk *chunk, void *finding, cenote_error *err) {
    const json_syntax *self = state;
    CN_AUTO(cn_json_lexer) lexer = {.text = cn_cursor_over(chunk->text)};
    for (;;) {
        bool found;
        CN_TRY(at_line(find_row(self, chunk, &lexer, &found, err), chunk, &lexer, err));
        if (!found) return CENOTE_OK;
        if (pass_broken_row(self, &lexer)) continue;
        CN_TRY(at_line(cn_json_shape_add_row(finding, &lexer, self->options, err), chunk, &lexer, err));
    }
}

static cenote_status merge_shape(void *state, void *finding, cenote_error *err) {
    return cn_json_shape_merge(&((json_syntax *)state)->shape, finding, err);
}

static void clear_shape(void *finding) { cn_json_shape_clear(finding); }

static cenote_status json_parse(cn_syntax *syntax, cn_parse_request *request, cn_batch *out, cenote_error *err) {
    const json_syntax *self = (json_syntax *)syntax;
    const cn_text_chunk *chunk = request->chunk;
    CN_AUTO(cn_json_lexer) lexer = {.text = {chunk->text.data, chunk->text.size, request->position}};
    CN_AUTO(cn_builder) builder = {0};
    CN_TRY(cn_builder_init(self->context, syntax->type, &builder, err));
    for (size_t rows = 1; rows <= request->max_rows; rows++) {
        bool found;
        CN_TRY(at_line(find_row(self, chunk, &lexer, &found, err), chunk, &lexer, err));
        if (!found) break;
        CN_TRY(at_line(cn_json_build(&lexer, &self->binding, &builder, err), chunk, &lexer, err));
        if (rows % SIZE_CHECK_ROWS == 0 && cn_builder_size_bytes(&builder) > CN_BATCH_BYTES) break;
    }
    request->position = lexer.text.pos;
    return cn_builder_finish(&builder, out, err);
}

typedef struct {
    CN_VEC(cn_text_column) columns;
    cn_map names;
} column_list;

static void column_list_clear(column_list *list) {
    free(list->columns.items);
    cn_map_clear(&list->names);
}

/* Keys that are spellings of one given name make one column. */
static cenote_status add_column(column_list *list, cn_text_column column, cenote_error *err) {
    size_t index;
    bool added;
    CN_TRY(cn_map_add(&list->names, cn_bytes_of(column.name), &index, &added, err));
    if (added) return CN_VEC_PUSH(&list->columns, column, err);
    cn_evidence_merge(&list->columns.items[index].evidence, &column.evidence);
    return CENOTE_OK;
}

static cenote_status list_columns(const json_syntax *self, cn_arena *arena, column_list *list, cenote_error *err) {
    for (size_t i = 0; i < self->shape.members.count; i++) {
        cn_bytes key = self->shape.keys.keys.items[i];
        cn_json_shape *member = &self->shape.members.items[i];
        cn_field field = cn_text_column_given(self->options, key);
        if (key.size == 0 || memchr(key.data, 0, key.size))
            return cn_fail(err, CENOTE_INVALID, "the key '%s' cannot name a column", cn_text_excerpt(key).text);
        if (!field.name) CN_SET(field.name, cn_arena_copy(arena, key.data, key.size), err);
        cn_text_column column = {.name = field.name, .type = field.type};
        CN_TRY(cn_evidence_pool_share(self->options->pool, member, 0, arena, &column, err));
        CN_TRY(add_column(list, column, err));
    }
    /* With no rows, the caller's word stands in for the header that JSON lacks. */
    const cn_type *sources[] = {self->options->types, self->options->schema};
    for (size_t i = 0; i < CN_COUNT(sources) && !self->shape.has_objects; i++) {
        for (size_t j = 0; sources[i] && j < sources[i]->field_count; j++) {
            cn_field field = cn_text_column_given(self->options, cn_bytes_of(sources[i]->fields[j].name));
            CN_TRY(add_column(list, (cn_text_column){.name = field.name, .type = field.type}, err));
        }
    }
    return list->columns.count ? CENOTE_OK : cn_fail(err, CENOTE_INVALID, "the file is empty: no row has a key");
}

static void json_clear(cn_syntax *syntax) {
    json_syntax *self = (json_syntax *)syntax;
    cn_json_shape_clear(&self->shape);
    cn_json_binding_clear(&self->binding);
}

static cenote_status bind_columns(json_syntax *self, cn_arena *arena, cenote_error *err) {
    CN_AUTO(column_list) list = {0};
    CN_TRY(list_columns(self, arena, &list, err));
    CN_TRY(cn_text_columns_settle(self->options, 0, list.columns.items, list.columns.count, arena, &self->syntax.type,
                                  err));
    CN_TRY(cn_json_binding_init(self->syntax.type, self->options, &self->binding, err));
    self->binding.is_top = true;
    for (size_t i = 0; i < list.columns.count; i++) self->binding.children[i].spelling = list.columns.items[i].spelling;
    return CENOTE_OK;
}

cenote_status cn_json_rows_open(cn_chunker *chunker, const cn_text_chunk *head, const cn_text_read_options *options,
                                cn_arena *arena, cn_syntax **out, cenote_error *err) {
    json_syntax *self;
    CN_NEW(self, arena, 1, err);
    self->syntax = (cn_syntax){.parse = json_parse, .skip = json_skip, .clear = json_clear};
    self->context = chunker->decoder.context;
    self->options = options;
    *out = &self->syntax;
    cn_json_lexer lexer = {.text = cn_cursor_over(head->text)};
    self->in_array = !chunker->events && cn_json_lex_accept(&lexer, '[');
    chunker->start_bytes = self->in_array ? lexer.text.pos : 0;
    chunker->cut = self->in_array ? cut_by_depth : cut_between_lines;
    CN_TRY(cn_chunker_survey(chunker,
                             &(cn_survey){sizeof(cn_json_shape), examine_chunk, merge_shape, clear_shape, self}, err));
    CN_TRY(bind_columns(self, arena, err));
    if (!self->shape.has_objects)
        cn_log(self->context, CENOTE_LOG_WARNING, "%s has no rows", chunker->decoder.input->name);
    return CENOTE_OK;
}
