/* json_build.c: follows a type and a JSON value side by side. The type bounds the recursion. */
#include "format/text/json_build.h"

#include "column/type_text.h"
#include "column/value_text.h"
#include "format/text/cell.h"
#include "format/text/columns.h"

cenote_status cn_json_binding_init(const cn_type *type, const cn_text_read_options *options, cn_json_binding *out,
                                   cenote_error *err) {
    out->type = type;
    out->spelling = (cn_spelling){.decimal_mark = options->decimal_mark, .date_format = options->date_format};
    if (type->field_count) CN_SET(out->children, calloc(type->field_count, sizeof *out->children), err);
    for (size_t i = 0; i < type->field_count; i++) {
        bool added;
        CN_TRY(cn_map_add(&out->names, cn_bytes_of(type->fields[i].name), NULL, &added, err));
        if (!added) return cn_fail(err, CENOTE_INVALID, "two fields are named '%s'", type->fields[i].name);
        CN_TRY(cn_json_binding_init(type->fields[i].type, options, &out->children[i], err));
    }
    return CENOTE_OK;
}

void cn_json_binding_clear(cn_json_binding *binding) {
    for (size_t i = 0; binding->children && i < binding->type->field_count; i++)
        cn_json_binding_clear(&binding->children[i]);
    free(binding->children);
    cn_map_clear(&binding->names);
    *binding = (cn_json_binding){0};
}

static cenote_status mismatch(cn_json_lexer *lexer, cn_json_token token, const cn_type *type, const char *expected,
                              cenote_error *err) {
    CN_TRY(cn_json_lex_finish(lexer, &token, err));
    return cn_fail(err, CENOTE_INVALID, "cannot read '%s' as %s: expected %s", cn_text_excerpt(token.text).text,
                   cn_type_name(type).text, expected);
}

static cenote_status append_null(const cn_type *type, cn_builder *builder, cenote_error *err) {
    CN_TRY(cn_cell_check_null(type, err));
    return cn_builder_append_null(builder, err);
}

static cenote_status build_scalar(cn_json_lexer *lexer, cn_json_token token, const cn_json_binding *binding,
                                  cn_builder *builder, cenote_error *err) {
    const cn_type *type = binding->type;
    if (token.kind >= CN_TOKEN_JSON_ARRAY) {
        if (!cn_type_is_string(type)) return mismatch(lexer, token, type, "a single value", err);
        CN_TRY(cn_json_lex_finish(lexer, &token, err));
    }
    cn_value value = {.decimal = 0};
    if (token.kind == CN_TOKEN_JSON_STRING || cn_type_is_string(type))
        CN_TRY(cn_cell_parse(type, &binding->spelling, token.text, &lexer->scratch, &value, err));
    else if (type->id >= CN_TYPE_BINARY)
        return mismatch(lexer, token, type, "a string of hex digits", err);
    else if (type->id != CN_TYPE_BIGINT || !cn_text_to_int(token.text, &value.integer))
        CN_TRY(cn_value_parse(type, token.text, &value, err));
    return value.is_null ? append_null(type, builder, err) : cn_builder_append(builder, value, err);
}

/* Keys usually come in the order of the fields, so the one after the last is tried first. */
static ptrdiff_t find_field(const cn_json_binding *binding, cn_bytes key, size_t guess) {
    if (guess < binding->names.keys.count && cn_bytes_equal(binding->names.keys.items[guess], key))
        return (ptrdiff_t)guess;
    ptrdiff_t index = cn_map_find(&binding->names, key);
    const cn_field *field = index < 0 ? cn_field_match(binding->type, key) : NULL;
    return field ? field - binding->type->fields : index;
}

static cenote_status build_struct(cn_json_lexer *lexer, const cn_json_binding *binding, cn_builder *builder,
                                  cenote_error *err) {
    const cn_type *type = binding->type;
    const char *noun = binding->is_top ? "column" : "field";
    size_t row = builder->column.length, count = 0;
    for (ptrdiff_t index = -1;; count++) {
        bool found;
        cn_bytes key;
        CN_TRY(cn_json_lex_member(lexer, count, &found, &key, err));
        if (!found) break;
        index = find_field(binding, key, (size_t)(index + 1));
        if (index < 0)
            return cn_fail(err, CENOTE_INVALID, "the key '%s' is not in %s", cn_text_excerpt(key).text,
                           cn_type_name(type).text);
        if (builder->children[index].column.length > row)
            return cn_fail(err, CENOTE_INVALID, "the key '%s' appears twice", cn_text_excerpt(key).text);
        CN_TRY(cn_context(cn_json_build(lexer, &binding->children[index], &builder->children[index], err), err, "%s %s",
                          noun, type->fields[index].name));
    }
    for (size_t i = 0; count < type->field_count && i < type->field_count; i++)
        if (builder->children[i].column.length == row)
            CN_TRY(cn_context(append_null(type->fields[i].type, &builder->children[i], err), err, "%s %s", noun,
                              type->fields[i].name));
    return cn_builder_end(builder, err);
}

static cenote_status build_pair(cn_json_lexer *lexer, const cn_json_binding *entry, cn_builder *builder,
                                cenote_error *err) {
    for (size_t i = 0; i < 2; i++) {
        if (!cn_json_lex_accept(lexer, "[,"[i])) return cn_json_lex_fail(lexer, "a [key, value] pair", err);
        CN_TRY(cn_json_build(lexer, &entry->children[i], &builder->children[i], err));
    }
    if (!cn_json_lex_accept(lexer, ']')) return cn_json_lex_fail(lexer, "the end of a [key, value] pair", err);
    return cn_builder_end(builder, err);
}

static cenote_status build_list(cn_json_lexer *lexer, const cn_json_binding *binding, cn_builder *builder,
                                cenote_error *err) {
    const cn_type *type = binding->type;
    size_t count = 0;
    for (;; count++) {
        bool found;
        CN_TRY(cn_json_lex_element(lexer, count, &found, err));
        if (!found) break;
        CN_TRY((cn_type_is_map(type) ? build_pair : cn_json_build)(lexer, binding->children, builder->children, err));
    }
    if (type->id == CN_TYPE_VECTOR && count != (size_t)type->length)
        return cn_fail(err, CENOTE_INVALID, "cannot read %zu elements as %s", count, cn_type_name(type).text);
    return cn_builder_end(builder, err);
}

static cenote_status build_map(cn_json_lexer *lexer, const cn_json_binding *binding, cn_builder *builder,
                               cenote_error *err) {
    const cn_json_binding *parts = binding->children->children;
    cn_builder *entries = builder->children;
    for (size_t count = 0;; count++) {
        bool found;
        cn_json_token key = {.kind = CN_TOKEN_JSON_STRING};
        CN_TRY(cn_json_lex_member(lexer, count, &found, &key.text, err));
        if (!found) return cn_builder_end(builder, err);
        CN_TRY(build_scalar(lexer, key, &parts[0], &entries->children[0], err));
        CN_TRY(cn_json_build(lexer, &parts[1], &entries->children[1], err));
        CN_TRY(cn_builder_end(entries, err));
    }
}

cenote_status cn_json_build(cn_json_lexer *lexer, const cn_json_binding *binding, cn_builder *builder,
                            cenote_error *err) {
    const cn_type *type = binding->type;
    cn_json_token token;
    CN_TRY(cn_json_lex_value(lexer, &token, err));
    if (token.kind == CN_TOKEN_JSON_NULL) return append_null(type, builder, err);
    if (!cn_type_is_nested(type)) return build_scalar(lexer, token, binding, builder, err);
    bool is_object = token.kind == CN_TOKEN_JSON_OBJECT;
    if (builder->column.layout == CN_LAYOUT_STRUCT)
        return is_object ? build_struct(lexer, binding, builder, err) : mismatch(lexer, token, type, "an object", err);
    if (token.kind == CN_TOKEN_JSON_ARRAY) return build_list(lexer, binding, builder, err);
    bool takes_object = cn_type_is_map(type) && !cn_type_is_nested(binding->children->children[0].type);
    if (is_object && takes_object) return build_map(lexer, binding, builder, err);
    return mismatch(lexer, token, type, takes_object ? "an object" : "an array", err);
}
