/* json_rows.c: one line of a JSON format table as a row. Missing keys are null, unknown ones are ignored, and a scalar
 * may be written as a string. The type bounds the recursion. */
#include "table/plain/dialect.h"

#include "column/type_text.h"
#include "column/value_text.h"

static cenote_status build(cn_line_parser *parser, cn_builder *builder, cenote_error *err);

static cenote_status mismatch(cn_line_parser *parser, cn_json_token token, cn_builder *builder, cenote_error *err) {
    CN_TRY(cn_json_lex_finish(&parser->lexer, &token, err));
    if (parser->dialect->on_malformed == CN_MALFORMED_NULL) return cn_builder_append_null(builder, err);
    return cn_fail(err, CENOTE_CORRUPT, "cannot read '%s' as %s", cn_text_excerpt(token.text).text,
                   cn_type_name(builder->type).text);
}

static cenote_status parse_scalar(cn_line_parser *parser, const cn_type *type, cn_bytes text, cn_value *out,
                                  bool *parsed, cenote_error *err) {
    cn_buffer *scratch = &parser->lexer.scratch;
    scratch->size = 0;
    if (!cn_buffer_reserve(scratch, text.size + CN_PADDING)) return cn_no_memory(err);
    *parsed = !cn_type_is_nested(type) && cn_plain_parse_scalar(type, text, scratch, out);
    return CENOTE_OK;
}

static cenote_status skip_value(cn_json_lexer *lexer, cenote_error *err) {
    cn_json_token token;
    CN_TRY(cn_json_lex_value(lexer, &token, err));
    return cn_json_lex_finish(lexer, &token, err);
}

/* Keys usually come in the order of the fields, so the search starts after the last one found. */
static ptrdiff_t find_field(const cn_type *row, cn_bytes key, size_t *next) {
    for (size_t tried = 0; tried < row->field_count; tried++) {
        size_t index = (*next + tried) % row->field_count;
        if (!cn_bytes_equal(cn_bytes_of(row->fields[index].name), key)) continue;
        *next = index + 1;
        return (ptrdiff_t)index;
    }
    return -1;
}

/* Gives each needed builder, which has `length` rows, one more. A NULL `needed` is all. */
static cenote_status build_fields(cn_line_parser *parser, const cn_type *row, const bool *needed, cn_builder *builders,
                                  size_t length, cenote_error *err) {
    for (size_t count = 0, next = 0;; count++) {
        bool found;
        cn_bytes key;
        CN_TRY(cn_json_lex_member(&parser->lexer, count, &found, &key, err));
        if (!found) break;
        ptrdiff_t index = find_field(row, key, &next);
        if (index < 0 || (needed && !needed[index]))
            CN_TRY(skip_value(&parser->lexer, err));
        else if (builders[index].column.length > length)
            return cn_fail(err, CENOTE_CORRUPT, "the key '%s' appears twice", row->fields[index].name);
        else
            CN_TRY(cn_context(build(parser, &builders[index], err), err, "%s", row->fields[index].name));
    }
    for (size_t i = 0; i < row->field_count; i++)
        if ((!needed || needed[i]) && builders[i].column.length == length)
            CN_TRY(cn_builder_append_null(&builders[i], err));
    return CENOTE_OK;
}

static cenote_status build_entries(cn_line_parser *parser, cn_builder *entries, cenote_error *err) {
    const cn_type *key_type = entries->children[0].type;
    for (size_t count = 0;; count++) {
        bool found, parsed;
        cn_bytes text;
        cn_value key;
        CN_TRY(cn_json_lex_member(&parser->lexer, count, &found, &text, err));
        if (!found) return CENOTE_OK;
        CN_TRY(parse_scalar(parser, key_type, text, &key, &parsed, err));
        if (!parsed && parser->dialect->on_malformed != CN_MALFORMED_NULL)
            return cn_fail(err, CENOTE_CORRUPT, "cannot read the key '%s' as %s", cn_text_excerpt(text).text,
                           cn_type_name(key_type).text);
        if (!parsed || key.is_null) {
            CN_TRY(skip_value(&parser->lexer, err));
            continue;
        }
        CN_TRY(cn_builder_append(&entries->children[0], key, err));
        CN_TRY(build(parser, &entries->children[1], err));
        CN_TRY(cn_builder_end(entries, err));
    }
}

static cenote_status build_elements(cn_line_parser *parser, cn_builder *elements, cenote_error *err) {
    for (size_t count = 0;; count++) {
        bool found;
        CN_TRY(cn_json_lex_element(&parser->lexer, count, &found, err));
        if (!found) return CENOTE_OK;
        CN_TRY(build(parser, elements, err));
    }
}

static cenote_status build(cn_line_parser *parser, cn_builder *builder, cenote_error *err) {
    const cn_type *type = builder->type;
    cn_json_token token;
    CN_TRY(cn_json_lex_value(&parser->lexer, &token, err));
    if (token.kind == CN_TOKEN_JSON_NULL) return cn_builder_append_null(builder, err);
    if (token.kind < CN_TOKEN_JSON_ARRAY) {
        cn_value value;
        bool parsed;
        CN_TRY(parse_scalar(parser, type, token.text, &value, &parsed, err));
        return parsed ? cn_builder_append(builder, value, err) : mismatch(parser, token, builder, err);
    }
    bool is_object = token.kind == CN_TOKEN_JSON_OBJECT;
    if (is_object && type->id == CN_TYPE_ROW)
        CN_TRY(build_fields(parser, type, NULL, builder->children, builder->column.length, err));
    else if (is_object && cn_type_is_map(type))
        CN_TRY(build_entries(parser, builder->children, err));
    else if (!is_object && type->id == CN_TYPE_ARRAY)
        CN_TRY(build_elements(parser, builder->children, err));
    else
        return mismatch(parser, token, builder, err);
    return cn_builder_end(builder, err);
}

static bool is_one_object(cn_json_lexer *lexer) {
    bool is_whole =
        cn_json_lex_peek(lexer) == '{' && skip_value(lexer, NULL) == CENOTE_OK && cn_json_lex_peek(lexer) < 0;
    lexer->text.pos = 0;
    return is_whole;
}

cenote_status cn_plain_parse_json(cn_line_parser *parser, cn_bytes line, cenote_error *err) {
    cn_json_lexer *lexer = &parser->lexer;
    lexer->text = (cn_cursor){line.data, line.size, 0};
    if (cn_json_lex_peek(lexer) < 0) return CENOTE_OK;
    /* A row cannot be taken back half way, so a line that may be dropped is looked over first. */
    if (parser->dialect->on_malformed == CN_MALFORMED_NULL && !is_one_object(lexer)) return CENOTE_OK;
    if (!cn_json_lex_accept(lexer, '{')) return cn_json_lex_fail(lexer, "an object", err);
    CN_TRY(
        build_fields(parser, parser->dialect->columns.type, parser->needed, parser->builders, parser->row_count, err));
    parser->row_count++;
    return cn_json_lex_peek(lexer) < 0 ? CENOTE_OK : cn_json_lex_fail(lexer, "the end of the line", err);
}
