/* expression_parse.c: reads a SQL filter. BETWEEN, IS TRUE and a bare column become plain comparisons.
 * I1. Only brackets recurse, and their depth is bounded. */
#include "column/expression.h"

#include "base/utf8.h"
#include "column/ascii.h"
#include "column/sql_lexer.h"
#include "column/value_text.h"

typedef struct {
    cn_lexer lexer;
    cn_arena *arena;
    unsigned depth;
    cenote_error *err;
} filter_parser;

typedef struct {
    const char *column; /* NULL for a literal */
    cn_literal literal;
    cn_lexer at;
} operand;

typedef struct {
    const char *symbol;
    cn_predicate_op op, mirrored;
    bool holds[3]; /* when the left side is less, equal, greater */
} comparison;

static const comparison comparisons[] = {
    {"=", CN_PREDICATE_EQUAL, CN_PREDICATE_EQUAL, {false, true, false}},
    {">=", CN_PREDICATE_GREATER_EQUAL, CN_PREDICATE_LESS_EQUAL, {false, true, true}},
    {"<=", CN_PREDICATE_LESS_EQUAL, CN_PREDICATE_GREATER_EQUAL, {true, true, false}},
    {">", CN_PREDICATE_GREATER, CN_PREDICATE_LESS, {false, false, true}},
    {"<", CN_PREDICATE_LESS, CN_PREDICATE_GREATER, {true, false, false}},
    {"<>", CN_PREDICATE_NOT_EQUAL, CN_PREDICATE_NOT_EQUAL, {true, false, true}},
    {"!=", CN_PREDICATE_NOT_EQUAL, CN_PREDICATE_NOT_EQUAL, {true, false, true}},
    {"==", CN_PREDICATE_EQUAL, CN_PREDICATE_EQUAL, {false, true, false}},
};
static const comparison *const equal = &comparisons[0], *const at_least = &comparisons[1],
                               *const at_most = &comparisons[2];

static cenote_status parse_join(filter_parser *p, cn_predicate_op op, const cn_expression **out);

static cenote_status take_literal(filter_parser *p, cn_literal_kind kind, cn_literal *out) {
    const char *text;
    CN_SET(text, cn_lexer_take(&p->lexer, p->arena), p->err);
    *out = (cn_literal){kind, cn_bytes_of(text)};
    return CENOTE_OK;
}

static int hex_value(uint8_t c) {
    c = cn_to_upper(c);
    return cn_is_digit(c) ? c - '0' : c >= 'A' && c <= 'F' ? c - 'A' + 10 : -1;
}

static cenote_status parse_hex(filter_parser *p, cn_literal *out) {
    cn_bytes digits = {(const uint8_t *)p->lexer.start + 2, p->lexer.size - 3};
    uint8_t *bytes;
    CN_NEW(bytes, p->arena, digits.size / 2 + 1, p->err);
    for (size_t i = 0; i < digits.size; i++) {
        int value = hex_value(digits.data[i]);
        if (value < 0 || digits.size % 2) return cn_lexer_unexpected(&p->lexer, "pairs of hex digits", p->err);
        bytes[i / 2] = (uint8_t)(bytes[i / 2] * 16 + value);
    }
    *out = (cn_literal){CN_LITERAL_BYTES, {bytes, digits.size / 2}};
    cn_lexer_advance(&p->lexer);
    return CENOTE_OK;
}

static cenote_status parse_signed(filter_parser *p, cn_literal *out) {
    const char *sign = cn_lexer_is(&p->lexer, "-") ? "-" : "", *text;
    cn_lexer_advance(&p->lexer);
    if (p->lexer.kind != CN_TOKEN_NUMBER) return cn_lexer_unexpected(&p->lexer, "a number", p->err);
    CN_SET(text, cn_lexer_take(&p->lexer, p->arena), p->err);
    CN_SET(text, cn_arena_printf(p->arena, "%s%s", sign, text), p->err);
    *out = (cn_literal){CN_LITERAL_NUMBER, cn_bytes_of(text)};
    return CENOTE_OK;
}

/* DATE, TIME and TIMESTAMP start a literal only before a quote, so columns may have those names. */
static cn_literal_kind accept_typed_prefix(cn_lexer *lexer) {
    cn_lexer ahead = *lexer;
    cn_literal_kind kind = CN_LITERAL_TEXT;
    if (cn_lexer_accept(&ahead, "DATE"))
        kind = CN_LITERAL_DATE;
    else if (cn_lexer_accept(&ahead, "TIME"))
        kind = CN_LITERAL_TIME;
    else if (cn_lexer_accept(&ahead, "TIMESTAMP"))
        kind = CN_LITERAL_TIMESTAMP;
    if (ahead.kind == CN_TOKEN_TEXT) *lexer = ahead;
    return kind;
}

static cenote_status parse_quoted(filter_parser *p, cn_literal_kind kind, cn_literal *out) {
    cn_lexer at = p->lexer;
    int32_t days;
    CN_TRY(take_literal(p, kind, out));
    if (kind == CN_LITERAL_DATE && !cn_text_to_date(out->text, &days))
        return cn_lexer_unexpected(&at, "a date that exists, as 'YYYY-MM-DD',", p->err);
    return CENOTE_OK;
}

static cenote_status parse_operand(filter_parser *p, operand *out) {
    cn_lexer *lexer = &p->lexer;
    *out = (operand){.literal = cn_literal_null(), .at = *lexer};
    cn_literal_kind kind = accept_typed_prefix(lexer);
    if (lexer->kind == CN_TOKEN_TEXT) return parse_quoted(p, kind, &out->literal);
    if (lexer->kind == CN_TOKEN_NUMBER) return take_literal(p, CN_LITERAL_NUMBER, &out->literal);
    if (lexer->kind == CN_TOKEN_HEX) return parse_hex(p, &out->literal);
    if (cn_lexer_is(lexer, "-") || cn_lexer_is(lexer, "+")) return parse_signed(p, &out->literal);
    if (cn_lexer_accept(lexer, "NULL")) return CENOTE_OK;
    if (cn_lexer_is(lexer, "TRUE") || cn_lexer_is(lexer, "FALSE")) {
        out->literal = cn_literal_boolean(cn_lexer_is(lexer, "TRUE"));
        cn_lexer_advance(lexer);
        return CENOTE_OK;
    }
    if ((lexer->kind != CN_TOKEN_WORD && lexer->kind != CN_TOKEN_QUOTED_NAME) || cn_lexer_is(lexer, "AND") ||
        cn_lexer_is(lexer, "OR"))
        return cn_lexer_unexpected(lexer, "a column or a value", p->err);
    CN_SET(out->column, cn_lexer_take(lexer, p->arena), p->err);
    if (!cn_lexer_is(lexer, "(")) return CENOTE_OK;
    return cn_fail(p->err, CENOTE_INVALID, "filters cannot call functions, as %s( does at position %zu",
                   cn_text_excerpt(cn_bytes_of(out->column)).text, cn_lexer_position(&out->at));
}

static cenote_status need_literal(const filter_parser *p, const operand *side) {
    return side->column ? cn_lexer_unexpected(&side->at, "a value (text goes in single quotes)", p->err) : CENOTE_OK;
}

static const cn_expression *constant(cn_arena *arena, bool value) {
    return cn_expression_join(arena, value ? CN_PREDICATE_AND : CN_PREDICATE_OR, NULL, 0);
}

/* For the likes of 1 = 1, which programs write. */
static bool order_literals(cn_literal a, cn_literal b, int *order) {
    cn_int128 left, right;
    if (a.kind != b.kind || a.kind > CN_LITERAL_BYTES) return false;
    if (a.kind != CN_LITERAL_NUMBER) {
        int difference = cn_bytes_compare(a.text, b.text);
        *order = CN_COMPARE(difference, 0);
        return true;
    }
    if (!cn_text_to_decimal(a.text, 38, 18, &left) || !cn_text_to_decimal(b.text, 38, 18, &right)) return false;
    *order = CN_COMPARE(left, right);
    return true;
}

static cenote_status compare(filter_parser *p, const operand *left, const comparison *how, const operand *right,
                             const cn_expression **out) {
    int order;
    if (left->column) {
        CN_TRY(need_literal(p, right));
        *out = cn_expression_leaf(p->arena, how->op, left->column, &right->literal, 1);
    } else if (right->column) {
        *out = cn_expression_leaf(p->arena, how->mirrored, right->column, &left->literal, 1);
    } else if (left->literal.kind == CN_LITERAL_NULL || right->literal.kind == CN_LITERAL_NULL) {
        *out = cn_expression_leaf(p->arena, how->op, NULL, NULL, 0);
    } else if (order_literals(left->literal, right->literal, &order)) {
        *out = constant(p->arena, how->holds[order + 1]);
    } else {
        return cn_lexer_unexpected(&left->at, "a column", p->err);
    }
    return *out ? CENOTE_OK : cn_no_memory(p->err);
}

static cenote_status parse_between(filter_parser *p, const operand *left, const cn_expression **out) {
    operand low, high;
    const cn_expression *parts[2];
    CN_TRY(parse_operand(p, &low));
    CN_TRY(cn_lexer_expect(&p->lexer, "AND", p->err));
    CN_TRY(parse_operand(p, &high));
    CN_TRY(compare(p, left, at_least, &low, &parts[0]));
    CN_TRY(compare(p, left, at_most, &high, &parts[1]));
    CN_SET(*out, cn_expression_join(p->arena, CN_PREDICATE_AND, parts, 2), p->err);
    return CENOTE_OK;
}

static cenote_status parse_in(filter_parser *p, const char *column, const cn_expression **out) {
    CN_AUTO(cn_buffer) literals = {0};
    CN_TRY(cn_lexer_expect(&p->lexer, "(", p->err));
    for (bool more = !cn_lexer_is(&p->lexer, ")"); more; more = cn_lexer_accept(&p->lexer, ",")) {
        operand item;
        CN_TRY(parse_operand(p, &item));
        CN_TRY(need_literal(p, &item));
        cn_buffer_append(&literals, &item.literal, sizeof item.literal);
    }
    CN_TRY(cn_lexer_expect(&p->lexer, ")", p->err));
    CN_TRY(cn_buffer_check(&literals, p->err));
    CN_SET(*out,
           cn_expression_leaf(p->arena, CN_PREDICATE_IN, column, (const void *)literals.data,
                              literals.size / sizeof(cn_literal)),
           p->err);
    return CENOTE_OK;
}

/* Rewrites the pattern so that its escape is the backslash. ESCAPE '' means that it has none. */
static cenote_status parse_escape(filter_parser *p, cn_bytes *pattern) {
    cn_lexer at = p->lexer;
    cn_literal escape = cn_literal_null();
    if (at.kind == CN_TOKEN_TEXT) CN_TRY(take_literal(p, CN_LITERAL_TEXT, &escape));
    size_t width = escape.text.size, size = 0;
    if (cn_utf8_prefix_size(escape.text, 1) != width)
        return cn_lexer_unexpected(&at, "one character in quotes", p->err);
    uint8_t *rewritten;
    CN_NEW(rewritten, p->arena, pattern->size * 2, p->err);
    for (size_t i = 0; i < pattern->size;) {
        bool escapes = width && width <= pattern->size - i && memcmp(pattern->data + i, escape.text.data, width) == 0;
        if (escapes || pattern->data[i] == '\\') rewritten[size++] = '\\';
        if (escapes) i += width;
        if (i < pattern->size) rewritten[size++] = pattern->data[i++];
    }
    *pattern = (cn_bytes){rewritten, size};
    return CENOTE_OK;
}

static cenote_status parse_like(filter_parser *p, const char *column, const cn_expression **out) {
    operand pattern;
    CN_TRY(parse_operand(p, &pattern));
    CN_TRY(need_literal(p, &pattern));
    if (cn_lexer_accept(&p->lexer, "ESCAPE")) CN_TRY(parse_escape(p, &pattern.literal.text));
    CN_SET(*out, cn_expression_leaf(p->arena, CN_PREDICATE_LIKE, column, &pattern.literal, 1), p->err);
    return CENOTE_OK;
}

static cenote_status parse_is(filter_parser *p, const operand *left, const cn_expression **out) {
    const cn_expression *is_null = left->column
                                       ? cn_expression_leaf(p->arena, CN_PREDICATE_IS_NULL, left->column, NULL, 0)
                                       : constant(p->arena, left->literal.kind == CN_LITERAL_NULL);
    if (cn_lexer_accept(&p->lexer, "NULL")) {
        CN_SET(*out, is_null, p->err);
        return CENOTE_OK;
    }
    if (!cn_lexer_is(&p->lexer, "TRUE") && !cn_lexer_is(&p->lexer, "FALSE"))
        return cn_lexer_unexpected(&p->lexer, "NULL, TRUE or FALSE", p->err);
    operand truth;
    const cn_expression *parts[2] = {NULL, cn_expression_not(p->arena, is_null)}; /* so that it is never unknown */
    CN_TRY(parse_operand(p, &truth));
    CN_TRY(compare(p, left, equal, &truth, &parts[0]));
    CN_SET(*out, cn_expression_join(p->arena, CN_PREDICATE_AND, parts, 2), p->err);
    return CENOTE_OK;
}

/* What follows an operand. `negated` is flipped by a NOT inside it. */
static cenote_status parse_test(filter_parser *p, const operand *left, bool *negated, const cn_expression **out) {
    cn_lexer *lexer = &p->lexer;
    operand right = {.literal = cn_literal_boolean(true)};
    for (size_t i = 0; i < CN_COUNT(comparisons); i++) {
        if (!cn_lexer_accept(lexer, comparisons[i].symbol)) continue;
        CN_TRY(parse_operand(p, &right));
        return compare(p, left, &comparisons[i], &right, out);
    }
    bool is = cn_lexer_accept(lexer, "IS"), inverted = cn_lexer_accept(lexer, "NOT");
    *negated ^= inverted;
    if (is) return parse_is(p, left, out);
    if (cn_lexer_accept(lexer, "BETWEEN")) return parse_between(p, left, out);
    if (left->column && cn_lexer_accept(lexer, "IN")) return parse_in(p, left->column, out);
    if (left->column && cn_lexer_accept(lexer, "LIKE")) return parse_like(p, left->column, out);
    if (inverted && left->column) return cn_lexer_unexpected(lexer, "IN, BETWEEN or LIKE", p->err);
    if (inverted) return cn_lexer_unexpected(&left->at, "a column", p->err);
    return compare(p, left, equal, &right, out);
}

static cenote_status parse_term(filter_parser *p, const cn_expression **out) {
    bool negated = false;
    while (cn_lexer_accept(&p->lexer, "NOT")) negated = !negated;
    if (cn_lexer_accept(&p->lexer, "(")) {
        CN_TRY(cn_expression_check_depth(++p->depth, p->err));
        CN_TRY(parse_join(p, CN_PREDICATE_OR, out));
        CN_TRY(cn_lexer_expect(&p->lexer, ")", p->err));
        p->depth--;
    } else {
        operand left;
        CN_TRY(parse_operand(p, &left));
        CN_TRY(parse_test(p, &left, &negated, out));
    }
    if (negated) CN_SET(*out, cn_expression_not(p->arena, *out), p->err);
    return CENOTE_OK;
}

static cenote_status parse_join(filter_parser *p, cn_predicate_op op, const cn_expression **out) {
    CN_AUTO(cn_buffer) parts = {0};
    size_t count = 0;
    do {
        const cn_expression *part;
        CN_TRY(op == CN_PREDICATE_OR ? parse_join(p, CN_PREDICATE_AND, &part) : parse_term(p, &part));
        cn_buffer_append(&parts, &part, sizeof(const cn_expression *));
        count++;
    } while (cn_lexer_accept(&p->lexer, op == CN_PREDICATE_OR ? "OR" : "AND"));
    CN_TRY(cn_buffer_check(&parts, p->err));
    CN_SET(*out, cn_expression_join(p->arena, op, (const void *)parts.data, count), p->err);
    return CENOTE_OK;
}

static cenote_status parse_filter(filter_parser *p, const cn_expression **out) {
    const cn_expression *expression;
    CN_TRY(parse_join(p, CN_PREDICATE_OR, &expression));
    if (p->lexer.kind != CN_TOKEN_END) return cn_lexer_unexpected(&p->lexer, "AND, OR or the end", p->err);
    CN_TRY(cn_expression_check_depth(expression->depth, p->err));
    *out = expression;
    return CENOTE_OK;
}

cenote_status cn_expression_parse(const char *sql, cn_arena *arena, const cn_expression **out, cenote_error *err) {
    filter_parser p = {.lexer = cn_lexer_over(sql), .arena = arena, .err = err};
    return cn_context(parse_filter(&p, out), err, "filter \"%s\"", cn_text_excerpt(cn_bytes_of(sql)).text);
}

static cenote_status parse_assignments(filter_parser *p, const cn_expression **out) {
    CN_AUTO(cn_buffer) parts = {0};
    cn_expression *list;
    CN_NEW(list, p->arena, 1, p->err);
    do {
        operand column, value;
        const cn_expression *part;
        CN_TRY(parse_operand(p, &column));
        if (!column.column) return cn_lexer_unexpected(&column.at, "a column", p->err);
        CN_TRY(cn_lexer_expect(&p->lexer, "=", p->err));
        CN_TRY(parse_operand(p, &value));
        CN_TRY(compare(p, &column, equal, &value, &part));
        cn_buffer_append(&parts, (const void *)&part, sizeof(const cn_expression *));
        list->child_count++;
    } while (cn_lexer_accept(&p->lexer, ","));
    if (p->lexer.kind != CN_TOKEN_END) return cn_lexer_unexpected(&p->lexer, "a comma or the end", p->err);
    CN_TRY(cn_buffer_check(&parts, p->err));
    CN_SET(list->children, (const cn_expression *const *)cn_arena_copy(p->arena, parts.data, parts.size), p->err);
    *out = list;
    return CENOTE_OK;
}

cenote_status cn_expression_parse_assignments(const char *sql, cn_arena *arena, const cn_expression **out,
                                              cenote_error *err) {
    filter_parser p = {.lexer = cn_lexer_over(sql), .arena = arena, .err = err};
    return cn_context(parse_assignments(&p, out), err, "assignment \"%s\"", cn_text_excerpt(cn_bytes_of(sql)).text);
}
