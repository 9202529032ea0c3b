/* type_parse.c: reads types and column lists written in Paimon SQL.
 * I1. `depth` counts levels of cn_type, a map's entries included, and never passes CN_MAX_TYPE_DEPTH. */
#include "column/type_text.h"

#include "base/map.h"
#include "column/sql_lexer.h"
#include "column/value_text.h"

typedef struct {
    cn_lexer lexer;
    cn_arena *arena;
    cenote_error *err;
} type_parser;

static const struct {
    const char *word;
    cn_type_id id;
} type_words[] = {
    {"BOOLEAN", CN_TYPE_BOOLEAN},
    {"TINYINT", CN_TYPE_TINYINT},
    {"SMALLINT", CN_TYPE_SMALLINT},
    {"INT", CN_TYPE_INT},
    {"INTEGER", CN_TYPE_INT},
    {"BIGINT", CN_TYPE_BIGINT},
    {"FLOAT", CN_TYPE_FLOAT},
    {"DOUBLE", CN_TYPE_DOUBLE},
    {"DECIMAL", CN_TYPE_DECIMAL},
    {"DEC", CN_TYPE_DECIMAL},
    {"NUMERIC", CN_TYPE_DECIMAL},
    {"DATE", CN_TYPE_DATE},
    {"TIME", CN_TYPE_TIME},
    {"TIMESTAMP", CN_TYPE_TIMESTAMP},
    {"TIMESTAMP_LTZ", CN_TYPE_TIMESTAMP_LTZ},
    {"CHAR", CN_TYPE_CHAR},
    {"VARCHAR", CN_TYPE_VARCHAR},
    {"STRING", CN_TYPE_VARCHAR},
    {"BINARY", CN_TYPE_BINARY},
    {"VARBINARY", CN_TYPE_VARBINARY},
    {"BYTES", CN_TYPE_VARBINARY},
    {"BLOB", CN_TYPE_BLOB},
    {"GEOMETRY", CN_TYPE_GEOMETRY},
    {"GEOGRAPHY", CN_TYPE_GEOGRAPHY},
    {"ARRAY", CN_TYPE_ARRAY},
    {"VECTOR", CN_TYPE_VECTOR},
    {"MAP", CN_TYPE_MAP},
    {"MULTISET", CN_TYPE_MULTISET},
    {"ROW", CN_TYPE_ROW},
    {"VARIANT", CN_TYPE_VARIANT},
};

static cenote_status parse_type(type_parser *p, int depth, const cn_type **out);

static int levels_of(const cn_type *type) {
    int below = 0;
    for (size_t i = 0; i < type->field_count; i++) {
        int levels = levels_of(type->fields[i].type);
        below = CN_MAX(below, levels);
    }
    return below + 1;
}

static cenote_status check_depth(const type_parser *p, int depth) {
    if (depth <= CN_MAX_TYPE_DEPTH) return CENOTE_OK;
    return cn_fail(p->err, CENOTE_INVALID, "the type nests deeper than %d levels at position %zu", CN_MAX_TYPE_DEPTH,
                   cn_lexer_position(&p->lexer));
}

static cenote_status parse_number(type_parser *p, const char *what, int32_t least, int32_t most, int32_t *out) {
    int64_t number;
    cn_bytes text = {(const uint8_t *)p->lexer.start, p->lexer.size};
    if (p->lexer.kind != CN_TOKEN_NUMBER) return cn_lexer_unexpected(&p->lexer, "a number", p->err);
    if (!cn_text_to_int(text, &number) || number < least || number > most)
        return cn_fail(p->err, CENOTE_INVALID, "the %s at position %zu is %s: it must be from %d to %d", what,
                       cn_lexer_position(&p->lexer), cn_text_excerpt(text).text, least, most);
    *out = (int32_t)number;
    cn_lexer_advance(&p->lexer);
    return CENOTE_OK;
}

static cenote_status parse_optional_number(type_parser *p, const char *what, int32_t least, int32_t most,
                                           int32_t *out) {
    if (!cn_lexer_accept(&p->lexer, "(")) return CENOTE_OK;
    CN_TRY(parse_number(p, what, least, most, out));
    return cn_lexer_expect(&p->lexer, ")", p->err);
}

static cenote_status parse_decimal(type_parser *p, cn_type *type) {
    if (!cn_lexer_accept(&p->lexer, "(")) return CENOTE_OK;
    CN_TRY(parse_number(p, "precision", 1, 38, &type->precision));
    if (cn_lexer_accept(&p->lexer, ",")) CN_TRY(parse_number(p, "scale", 0, type->precision, &type->scale));
    return cn_lexer_expect(&p->lexer, ")", p->err);
}

static cenote_status parse_time(type_parser *p, cn_type *type) {
    CN_TRY(parse_optional_number(p, "precision", 0, 9, &type->precision));
    if (type->id == CN_TYPE_TIMESTAMP && cn_lexer_accept(&p->lexer, "WITH")) {
        CN_TRY(cn_lexer_expect(&p->lexer, "LOCAL", p->err));
        type->id = CN_TYPE_TIMESTAMP_LTZ;
    } else if (type->id == CN_TYPE_TIMESTAMP_LTZ || !cn_lexer_accept(&p->lexer, "WITHOUT")) {
        return CENOTE_OK;
    }
    CN_TRY(cn_lexer_expect(&p->lexer, "TIME", p->err));
    return cn_lexer_expect(&p->lexer, "ZONE", p->err);
}

static cenote_status parse_spatial(type_parser *p, cn_type *type) {
    cn_lexer *lexer = &p->lexer;
    if (!cn_lexer_accept(lexer, "(")) return CENOTE_OK;
    const char *start = lexer->start;
    while (lexer->kind != CN_TOKEN_END && lexer->kind != CN_TOKEN_UNCLOSED && !cn_lexer_is(lexer, ")"))
        cn_lexer_advance(lexer);
    if (lexer->start == start) return cn_lexer_unexpected(lexer, "a reference system", p->err);
    CN_SET(type->parameters, cn_arena_copy(p->arena, start, (size_t)(lexer->previous_end - start)), p->err);
    return cn_lexer_expect(lexer, ")", p->err);
}

static cenote_status parse_parameters(type_parser *p, cn_type *type) {
    switch (type->id) {
    case CN_TYPE_DOUBLE: (void)cn_lexer_accept(&p->lexer, "PRECISION"); return CENOTE_OK;
    case CN_TYPE_DECIMAL: return parse_decimal(p, type);
    case CN_TYPE_TIME:
    case CN_TYPE_TIMESTAMP:
    case CN_TYPE_TIMESTAMP_LTZ: return parse_time(p, type);
    case CN_TYPE_CHAR:
    case CN_TYPE_VARCHAR:
    case CN_TYPE_BINARY:
    case CN_TYPE_VARBINARY: type->length = 1; return parse_optional_number(p, "length", 1, CN_UNBOUNDED, &type->length);
    case CN_TYPE_GEOMETRY:
    case CN_TYPE_GEOGRAPHY: return parse_spatial(p, type);
    default: return CENOTE_OK;
    }
}

/* A literal, kept as it was written: 'text', -1.5, TRUE, or items in brackets. */
static cenote_status parse_default(type_parser *p, const char **out) {
    cn_lexer *lexer = &p->lexer;
    const char *start = lexer->start;
    if (!cn_lexer_accept(lexer, "-")) (void)cn_lexer_accept(lexer, "+");
    size_t open = 0;
    do {
        bool opens = cn_lexer_is(lexer, "[") || cn_lexer_is(lexer, "{");
        if (lexer->kind == CN_TOKEN_END || lexer->kind == CN_TOKEN_UNCLOSED ||
            (lexer->kind == CN_TOKEN_SYMBOL && !opens && !open))
            return cn_lexer_unexpected(lexer, open ? "a closing bracket" : "a default value", p->err);
        open += opens;
        open -= cn_lexer_is(lexer, "]") || cn_lexer_is(lexer, "}");
        cn_lexer_advance(lexer);
    } while (open);
    CN_SET(*out, cn_arena_copy(p->arena, start, (size_t)(lexer->previous_end - start)), p->err);
    return CENOTE_OK;
}

static cenote_status parse_field(type_parser *p, int depth, cn_field *field) {
    cn_lexer *lexer = &p->lexer;
    if (lexer->kind != CN_TOKEN_WORD && !(lexer->kind == CN_TOKEN_QUOTED_NAME && lexer->size > 2))
        return cn_lexer_unexpected(lexer, "a name", p->err);
    CN_SET(field->name, cn_lexer_take(lexer, p->arena), p->err);
    CN_TRY(parse_type(p, depth, &field->type));
    for (;;) {
        if (!field->description && (cn_lexer_accept(lexer, "COMMENT") || lexer->kind == CN_TOKEN_TEXT)) {
            if (lexer->kind != CN_TOKEN_TEXT) return cn_lexer_unexpected(lexer, "a comment in single quotes", p->err);
            CN_SET(field->description, cn_lexer_take(lexer, p->arena), p->err);
        } else if (!field->default_value && cn_lexer_accept(lexer, "DEFAULT")) {
            CN_TRY(parse_default(p, &field->default_value));
        } else if (field->type->nullable && cn_lexer_accept(lexer, "NOT")) {
            CN_TRY(cn_lexer_expect(lexer, "NULL", p->err));
            CN_SET(field->type, cn_type_with_nullable(p->arena, field->type, false), p->err);
        } else {
            return CENOTE_OK;
        }
    }
}

/* One or more fields with distinct names, as a NOT NULL ROW at `depth`. */
static cenote_status parse_fields(type_parser *p, int depth, const cn_type **out) {
    CN_AUTO(cn_buffer) fields = {0};
    CN_AUTO(cn_map) names = {0};
    do {
        cn_lexer at = p->lexer;
        cn_field field = {.id = CN_NO_FIELD_ID};
        bool added;
        CN_TRY(parse_field(p, depth + 1, &field));
        CN_TRY(cn_map_add(&names, cn_bytes_of(field.name), NULL, &added, p->err));
        if (!added)
            return cn_fail(p->err, CENOTE_INVALID, "the name '%s' at position %zu is used twice", field.name,
                           cn_lexer_position(&at));
        cn_buffer_append(&fields, &field, sizeof field);
    } while (cn_lexer_accept(&p->lexer, ","));
    CN_TRY(cn_buffer_check(&fields, p->err));
    const cn_field *kept;
    CN_SET(kept, cn_arena_copy(p->arena, fields.data, fields.size), p->err);
    CN_SET(*out, cn_type_row(p->arena, kept, names.keys.count, false), p->err);
    return CENOTE_OK;
}

static cenote_status parse_row(type_parser *p, int depth, const cn_type **out) {
    const char *close = cn_lexer_accept(&p->lexer, "(") ? ")" : ">";
    bool empty = *close == '>' && cn_lexer_accept(&p->lexer, "<>");
    if (*close == '>' && !empty) CN_TRY(cn_lexer_expect(&p->lexer, "<", p->err));
    if (empty || cn_lexer_accept(&p->lexer, close)) {
        CN_SET(*out, cn_type_row(p->arena, NULL, 0, false), p->err);
        return CENOTE_OK;
    }
    CN_TRY(parse_fields(p, depth, out));
    return cn_lexer_expect(&p->lexer, close, p->err);
}

static const cn_type *collection_of(cn_arena *arena, cn_type_id id, const cn_type *element) {
    return id == CN_TYPE_MULTISET ? cn_type_multiset(arena, element, true) : cn_type_array(arena, element, true);
}

static cenote_status parse_collection(type_parser *p, cn_type_id id, int depth, cn_type *out) {
    const cn_type *element, *value, *type;
    int below = depth + (id == CN_TYPE_MAP || id == CN_TYPE_MULTISET ? 2 : 1);
    CN_TRY(cn_lexer_expect(&p->lexer, "<", p->err));
    CN_TRY(parse_type(p, below, &element));
    if (id == CN_TYPE_MAP || id == CN_TYPE_VECTOR) CN_TRY(cn_lexer_expect(&p->lexer, ",", p->err));
    if (id == CN_TYPE_MAP) {
        CN_TRY(parse_type(p, below, &value));
        CN_SET(type, cn_type_map(p->arena, element, value, true), p->err);
    } else {
        CN_SET(type, collection_of(p->arena, id, element), p->err);
    }
    *out = *type;
    out->id = id;
    if (id == CN_TYPE_VECTOR) CN_TRY(parse_number(p, "length", 1, INT32_MAX, &out->length));
    return cn_lexer_expect(&p->lexer, ">", p->err);
}

static cenote_status parse_bare_type(type_parser *p, int depth, cn_type *out) {
    size_t found = 0;
    while (found < CN_COUNT(type_words) && !cn_lexer_is(&p->lexer, type_words[found].word)) found++;
    if (found == CN_COUNT(type_words))
        return cn_lexer_unexpected(&p->lexer, "a type such as INT, BIGINT, DOUBLE, STRING or TIMESTAMP", p->err);
    bool unbounded = cn_lexer_is(&p->lexer, "STRING") || cn_lexer_is(&p->lexer, "BYTES");
    cn_type_id id = type_words[found].id;
    cn_lexer_advance(&p->lexer);
    if (id == CN_TYPE_ROW) {
        const cn_type *row;
        CN_TRY(parse_row(p, depth, &row));
        *out = *row;
        return CENOTE_OK;
    }
    if (id >= CN_TYPE_ARRAY && id != CN_TYPE_VARIANT) return parse_collection(p, id, depth, out);
    *out = *cn_type_simple(id, true);
    return unbounded ? CENOTE_OK : parse_parameters(p, out);
}

static cenote_status parse_type(type_parser *p, int depth, const cn_type **out) {
    cn_type type;
    CN_TRY(check_depth(p, depth));
    CN_TRY(parse_bare_type(p, depth, &type));
    for (;;) {
        type.nullable = !cn_lexer_accept(&p->lexer, "NOT");
        if (!cn_lexer_accept(&p->lexer, "NULL") && !type.nullable)
            return cn_lexer_unexpected(&p->lexer, "'NULL'", p->err);
        CN_SET(*out, cn_type_new(p->arena, type), p->err);
        CN_TRY(check_depth(p, depth - 1 + levels_of(*out)));

        /* The standard's suffix form: INT ARRAY. */
        cn_type_id id = cn_lexer_is(&p->lexer, "MULTISET") ? CN_TYPE_MULTISET : CN_TYPE_ARRAY;
        if (!cn_lexer_accept(&p->lexer, id == CN_TYPE_ARRAY ? "ARRAY" : "MULTISET")) return CENOTE_OK;
        const cn_type *outer;
        CN_SET(outer, collection_of(p->arena, id, *out), p->err);
        type = *outer;
    }
}

static cenote_status parse_whole(const char *text, bool columns, cn_arena *arena, const cn_type **out,
                                 cenote_error *err) {
    type_parser p = {cn_lexer_over(text), arena, err};
    const cn_type *type;
    CN_TRY(columns ? parse_fields(&p, 1, &type) : parse_type(&p, 1, &type));
    if (p.lexer.kind != CN_TOKEN_END) return cn_lexer_unexpected(&p.lexer, columns ? "',' or the end" : "the end", err);
    *out = type;
    return CENOTE_OK;
}

cenote_status cn_type_parse(const char *text, cn_arena *arena, const cn_type **out, cenote_error *err) {
    return cn_context(parse_whole(text, false, arena, out, err), err, "type \"%s\"",
                      cn_text_excerpt(cn_bytes_of(text)).text);
}

cenote_status cn_type_parse_columns(const char *text, cn_arena *arena, const cn_type **out, cenote_error *err) {
    return cn_context(parse_whole(text, true, arena, out, err), err, "columns \"%s\"",
                      cn_text_excerpt(cn_bytes_of(text)).text);
}
