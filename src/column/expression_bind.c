/* expression_bind.c: turns an expression into a predicate over a ROW's columns.
 * I1. A literal is never forced into a column's type. It is placed among that type's values, and the comparison is
 *     rewritten to hold for the same rows. Only floats round, as their own text does.
 * I2. With every NOT pushed down to the leaves, unknown may stand for false. */
#include "column/expression.h"

#include "base/utf8.h"
#include "column/like.h"
#include "column/lookup.h"
#include "column/type_text.h"
#include "column/value_text.h"

#include <float.h>
#include <math.h>

typedef struct {
    enum { AT_VALUE, JUST_ABOVE_VALUE, BELOW_ALL, ABOVE_ALL } where;
    cn_value value;
} place;

static const cn_predicate no_rows = {.op = CN_PREDICATE_OR};

static const cn_predicate_op opposites[] = {
    [CN_PREDICATE_AND] = CN_PREDICATE_OR,
    [CN_PREDICATE_OR] = CN_PREDICATE_AND,
    [CN_PREDICATE_IS_NULL] = CN_PREDICATE_IS_NOT_NULL,
    [CN_PREDICATE_IS_NOT_NULL] = CN_PREDICATE_IS_NULL,
    [CN_PREDICATE_EQUAL] = CN_PREDICATE_NOT_EQUAL,
    [CN_PREDICATE_NOT_EQUAL] = CN_PREDICATE_EQUAL,
    [CN_PREDICATE_LESS] = CN_PREDICATE_GREATER_EQUAL,
    [CN_PREDICATE_LESS_EQUAL] = CN_PREDICATE_GREATER,
    [CN_PREDICATE_GREATER] = CN_PREDICATE_LESS_EQUAL,
    [CN_PREDICATE_GREATER_EQUAL] = CN_PREDICATE_LESS,
    [CN_PREDICATE_IN] = CN_PREDICATE_NOT_IN,
    [CN_PREDICATE_NOT_IN] = CN_PREDICATE_IN,
    [CN_PREDICATE_LIKE] = CN_PREDICATE_NOT_LIKE,
    [CN_PREDICATE_NOT_LIKE] = CN_PREDICATE_LIKE,
};

static place place_scaled(const cn_type *type, cn_scaled number) {
    bool is_decimal = type->id == CN_TYPE_DECIMAL;
    cn_int128 most = is_decimal ? cn_power_of_ten(type->precision) - 1 : INT64_MAX >> (64 - 8 * cn_type_width(type));
    if (number.floor > most) return (place){.where = ABOVE_ALL};
    if (number.floor < -most - !is_decimal) return (place){.where = BELOW_ALL};
    cn_value value = is_decimal ? (cn_value){.decimal = number.floor} : (cn_value){.integer = (int64_t)number.floor};
    return (place){number.exact ? AT_VALUE : JUST_ABOVE_VALUE, value};
}

/* These return false for text that is no value of the kind. */

static bool place_exact_number(const cn_type *type, cn_bytes text, place *out) {
    cn_scaled number;
    double not_finite;
    if (cn_text_to_scaled(text, type->id == CN_TYPE_DECIMAL ? type->scale : 0, &number))
        *out = place_scaled(type, number);
    else if (cn_text_to_double(text, &not_finite))
        *out = (place){.where = not_finite < 0 ? BELOW_ALL : ABOVE_ALL};
    else
        return false;
    return true;
}

static bool place_real(const cn_type *type, cn_bytes text, place *out) {
    cn_scaled huge;
    out->where = AT_VALUE;
    if (cn_value_parse(type, text, &out->value, NULL) == CENOTE_OK) return true;
    if (!cn_text_to_scaled(text, 0, &huge)) return false;
    double largest = type->id == CN_TYPE_FLOAT ? FLT_MAX : DBL_MAX;
    *out = (place){JUST_ABOVE_VALUE, {.real = huge.floor < 0 ? -INFINITY : largest}};
    return true;
}

static bool place_time(const cn_type *type, cn_bytes text, place *out) {
    int64_t nanos, unit = type->id == CN_TYPE_TIME ? 1000000 : 1;
    if (!cn_text_to_time(text, &nanos)) return false;
    *out = place_scaled(type, (cn_scaled){nanos / unit, nanos % unit == 0});
    return true;
}

static bool place_instant(const cn_type *type, cn_bytes text, place *out) {
    cn_instant instant;
    if (!cn_text_to_instant(text, &instant)) return false;
    cn_scaled ticks = {cn_floor_div(instant.seconds, 86400), instant.seconds % 86400 == 0 && instant.nanos == 0};
    if (type->id != CN_TYPE_DATE) {
        int64_t per_second = cn_type_ticks_per_second(type), unit = 1000000000 / per_second;
        ticks = (cn_scaled){(cn_int128)instant.seconds * per_second + instant.nanos / unit, instant.nanos % unit == 0};
    }
    *out = place_scaled(type, ticks);
    return true;
}

static bool place_text(const cn_type *type, cn_bytes text, place *out) {
    if (cn_type_is_integer(type) || type->id == CN_TYPE_DECIMAL) return place_exact_number(type, text, out);
    if (cn_type_is_float(type)) return place_real(type, text, out);
    if (type->id == CN_TYPE_TIME || type->id == CN_TYPE_TIME_NANOS) return place_time(type, text, out);
    if (type->id == CN_TYPE_DATE || cn_type_is_timestamp(type)) return place_instant(type, text, out);
    *out = (place){AT_VALUE, {.bytes = text}};
    if (type->id == CN_TYPE_BOOLEAN) return cn_value_parse(type, text, &out->value, NULL) == CENOTE_OK;
    return !cn_type_is_string(type) || cn_utf8_valid_size(text) == text.size;
}

static bool suits(cn_literal_kind kind, const cn_type *type) {
    switch (kind) {
    case CN_LITERAL_BOOLEAN: return type->id == CN_TYPE_BOOLEAN;
    case CN_LITERAL_NUMBER: return type->id >= CN_TYPE_TINYINT && type->id <= CN_TYPE_DECIMAL;
    case CN_LITERAL_BYTES: return cn_type_layout(type) == CN_LAYOUT_BYTES;
    case CN_LITERAL_TIME: return type->id == CN_TYPE_TIME || type->id == CN_TYPE_TIME_NANOS;
    case CN_LITERAL_DATE:
    case CN_LITERAL_TIMESTAMP: return type->id == CN_TYPE_DATE || cn_type_is_timestamp(type);
    default: return !cn_type_is_nested(type);
    }
}

static cenote_status place_literal(const cn_type *type, cn_literal literal, cn_arena *arena, place *out,
                                   cenote_error *err) {
    static const char *const kinds[] = {"null", "boolean", "number", "text", "bytes", "date", "time", "timestamp"};
    if (!suits(literal.kind, type))
        return cn_fail(err, CENOTE_INVALID, "cannot compare %s with the %s %s%s", cn_type_name(type).text,
                       kinds[literal.kind], cn_text_excerpt(literal.text).text,
                       cn_type_is_nested(type) ? "; only IS NULL applies"
                                               : "; a value in single quotes is read as the column's type");
    if (place_text(type, literal.text, out)) return cn_value_keep(type, &out->value, arena, err);
    cn_value unused;
    cenote_status refusal = cn_value_parse(type, literal.text, &unused, err); /* says why */
    CN_ASSERT(refusal != CENOTE_OK);
    return CENOTE_INVALID;
}

/* Each of these completes `leaf`, which has its op, column and type, or replaces it. */

static void match_all_or_none(cn_predicate *leaf, bool all) {
    *leaf = all ? (cn_predicate){.op = CN_PREDICATE_IS_NOT_NULL, .column = leaf->column, .type = leaf->type} : no_rows;
}

static cenote_status set_value(cn_predicate *leaf, cn_value value, cn_arena *arena, cenote_error *err) {
    CN_SET(leaf->values, cn_arena_copy(arena, &value, sizeof value), err);
    leaf->value_count = 1;
    return CENOTE_OK;
}

static cenote_status bind_comparison(cn_predicate *leaf, cn_literal literal, cn_arena *arena, cenote_error *err) {
    place spot;
    CN_TRY(place_literal(leaf->type, literal, arena, &spot, err));
    if (spot.where == AT_VALUE) return set_value(leaf, spot.value, arena, err);
    bool wants_less = leaf->op == CN_PREDICATE_LESS || leaf->op == CN_PREDICATE_LESS_EQUAL;
    if (leaf->op == CN_PREDICATE_EQUAL || leaf->op == CN_PREDICATE_NOT_EQUAL) {
        match_all_or_none(leaf, leaf->op == CN_PREDICATE_NOT_EQUAL);
    } else if (spot.where != JUST_ABOVE_VALUE) {
        match_all_or_none(leaf, wants_less == (spot.where == ABOVE_ALL));
    } else {
        leaf->op = wants_less ? CN_PREDICATE_LESS_EQUAL : CN_PREDICATE_GREATER;
        return set_value(leaf, spot.value, arena, err);
    }
    return CENOTE_OK;
}

static int compare_values(const void *a, const void *b, void *leaf) {
    return cn_value_compare(((const cn_predicate *)leaf)->type, a, b);
}

static cenote_status bind_list(cn_predicate *leaf, const cn_expression *source, cn_arena *arena, cenote_error *err) {
    cn_value *values;
    size_t count = 0, distinct = 0;
    bool has_null = false, wanted = leaf->op == CN_PREDICATE_IN;
    CN_NEW(values, arena, source->literal_count, err);
    for (size_t i = 0; i < source->literal_count; i++) {
        place spot = {.where = BELOW_ALL};
        if (source->literals[i].kind == CN_LITERAL_NULL)
            has_null = true;
        else
            CN_TRY(place_literal(leaf->type, source->literals[i], arena, &spot, err));
        if (spot.where == AT_VALUE) values[count++] = spot.value;
    }
    qsort_r(values, count, sizeof *values, compare_values, leaf);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || cn_value_compare(leaf->type, &values[distinct - 1], &values[i])) values[distinct++] = values[i];
    leaf->values = values;
    leaf->value_count = distinct;
    if (distinct == 1) leaf->op = wanted ? CN_PREDICATE_EQUAL : CN_PREDICATE_NOT_EQUAL;
    if (distinct == 0 || (has_null && !wanted)) match_all_or_none(leaf, !wanted && !has_null);
    return CENOTE_OK;
}

static cenote_status bind_like(cn_predicate *leaf, cn_literal literal, cn_arena *arena, cenote_error *err) {
    if (!cn_type_is_string(leaf->type))
        return cn_fail(err, CENOTE_INVALID, "LIKE applies to strings, not to %s", cn_type_name(leaf->type).text);
    place pattern;
    CN_TRY(place_literal(leaf->type, literal, arena, &pattern, err));
    if (!cn_like_is_valid(literal.text))
        return cn_fail(err, CENOTE_INVALID, "the pattern '%s' ends with its escape character",
                       cn_text_excerpt(literal.text).text);
    uint8_t *fixed;
    bool whole;
    CN_NEW(fixed, arena, literal.text.size, err);
    size_t size = cn_like_prefix(literal.text, fixed, literal.text.size, &whole);
    if (!whole) return set_value(leaf, pattern.value, arena, err);
    leaf->op = leaf->op == CN_PREDICATE_LIKE ? CN_PREDICATE_EQUAL : CN_PREDICATE_NOT_EQUAL;
    return set_value(leaf, (cn_value){.bytes = {fixed, size}}, arena, err);
}

static cenote_status bind_literals(cn_predicate *leaf, const cn_expression *source, cn_arena *arena,
                                   cenote_error *err) {
    if (leaf->op == CN_PREDICATE_IS_NULL || leaf->op == CN_PREDICATE_IS_NOT_NULL) return CENOTE_OK;
    if (leaf->op == CN_PREDICATE_IN || leaf->op == CN_PREDICATE_NOT_IN) return bind_list(leaf, source, arena, err);
    if (source->literal_count != 1)
        return cn_fail(err, CENOTE_INVALID, "a comparison takes one value, not %zu", source->literal_count);
    cn_literal literal = source->literals[0];
    if (literal.kind == CN_LITERAL_NULL) {
        *leaf = no_rows;
        return CENOTE_OK;
    }
    bool is_like = leaf->op == CN_PREDICATE_LIKE || leaf->op == CN_PREDICATE_NOT_LIKE;
    return is_like ? bind_like(leaf, literal, arena, err) : bind_comparison(leaf, literal, arena, err);
}

static cenote_status bind_node(const cn_expression *node, bool negated, const cn_type *row, cn_arena *arena,
                               const cn_predicate **out, cenote_error *err) {
    negated ^= node->negated;
    cn_predicate_op op = negated ? opposites[node->op] : node->op;
    if (op == CN_PREDICATE_AND || op == CN_PREDICATE_OR) {
        const cn_predicate **children;
        CN_NEW(children, arena, node->child_count, err);
        for (size_t i = 0; i < node->child_count; i++)
            CN_TRY(bind_node(node->children[i], negated, row, arena, &children[i], err));
        return cn_predicate_join(op, children, node->child_count, arena, out, err);
    }
    cn_predicate leaf = no_rows;
    if (node->column) {
        leaf.op = op;
        CN_TRY(cn_column_lookup(row, node->column, &leaf.column, err));
        leaf.type = row->fields[leaf.column].type;
        CN_TRY(cn_context(bind_literals(&leaf, node, arena, err), err, "column '%s'", node->column));
    }
    CN_SET(*out, cn_arena_copy(arena, &leaf, sizeof leaf), err);
    return CENOTE_OK;
}

cenote_status cn_expression_bind(const cn_expression *expression, const cn_type *row, cn_arena *arena,
                                 const cn_predicate **out, cenote_error *err) {
    CN_TRY(cn_expression_check_depth(expression->depth, err));
    return cn_context(bind_node(expression, false, row, arena, out, err), err, "filter");
}

cenote_status cn_predicate_parse(const char *sql, const cn_type *row, cn_arena *arena, const cn_predicate **out,
                                 cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    const cn_expression *expression;
    CN_TRY(cn_expression_parse(sql, &scratch, &expression, err));
    return cn_expression_bind(expression, row, arena, out, err);
}
