/* predicate.c: builds filter expressions from typed values. */
#include "api/predicate.h"

#include "column/value_text.h"

enum { NANOS_PER_SECOND = 1000000000, SECONDS_PER_DAY = 86400, MAX_HANDLE_DEPTH = 2000 };

typedef cenote_predicate *predicate_ref;
static void predicate_ref_clear(predicate_ref *predicate) { cenote_predicate_close(*predicate); }

static cenote_predicate *new_predicate(void) {
    cenote_predicate *predicate = calloc(1, sizeof *predicate);
    if (predicate) atomic_init(&predicate->references, 1);
    return predicate;
}

void cenote_predicate_close(cenote_predicate *predicate) {
    if (!predicate || atomic_fetch_sub(&predicate->references, 1) != 1) return;
    for (size_t i = 0; i < predicate->part_count; i++) cenote_predicate_close(predicate->parts[i]);
    cn_arena_clear(&predicate->arena);
    free(predicate);
}

static cenote_status temporal_literal(const cenote_value *value, cn_arena *arena, cn_literal *out, cenote_error *err) {
    bool has_date = value->kind != CENOTE_VALUE_TIME, has_time = value->kind != CENOTE_VALUE_DATE;
    int64_t days = has_time ? cn_floor_div(value->integer, SECONDS_PER_DAY) : value->integer;
    if (value->nanos < 0 || value->nanos >= NANOS_PER_SECOND || days != (int32_t)days || (!has_date && days != 0))
        return cn_fail(err, CENOTE_INVALID, "a date or time is out of range");
    char text[2 * CN_SCALAR_TEXT_BYTES + 1];
    size_t size = has_date ? cn_date_to_text(days, text) : 0;
    if (has_date && has_time) text[size++] = 'T';
    if (has_time)
        size += cn_time_to_text(cn_floor_mod(value->integer, SECONDS_PER_DAY) * NANOS_PER_SECOND + value->nanos,
                                text + size);
    *out = cn_literal_text(arena, (cn_bytes){(const uint8_t *)text, size});
    out->kind = !has_time ? CN_LITERAL_DATE : has_date ? CN_LITERAL_TIMESTAMP : CN_LITERAL_TIME;
    return CENOTE_OK;
}

static bool is_plain_decimal(cn_bytes text) {
    size_t digits = 0, points = 0, at = text.size > 0 && (text.data[0] == '-' || text.data[0] == '+');
    for (; at < text.size; at++) {
        if (text.data[at] == '.')
            points++;
        else if (text.data[at] >= '0' && text.data[at] <= '9')
            digits++;
        else
            return false;
    }
    return digits > 0 && points <= 1;
}

static cenote_status bytes_literal(const cenote_value *value, cn_arena *arena, cn_literal *out, cenote_error *err) {
    if (!value->bytes.data && value->bytes.size > 0) return cn_fail(err, CENOTE_INVALID, "a value's bytes are NULL");
    cn_bytes bytes = value->bytes.data ? value->bytes : cn_bytes_of("");
    *out = value->kind == CENOTE_VALUE_BINARY ? cn_literal_bytes(arena, bytes) : cn_literal_text(arena, bytes);
    if (value->kind != CENOTE_VALUE_DECIMAL) return CENOTE_OK;
    out->kind = CN_LITERAL_NUMBER;
    return is_plain_decimal(bytes) ? CENOTE_OK : cn_fail(err, CENOTE_INVALID, "a decimal is not digits, as in -12.50");
}

static cenote_status to_literal(const cenote_value *value, cn_arena *arena, cn_literal *out, cenote_error *err) {
    switch (value->kind) {
    case CENOTE_VALUE_NULL: *out = cn_literal_null(); return CENOTE_OK;
    case CENOTE_VALUE_BOOLEAN: *out = cn_literal_boolean(value->integer != 0); return CENOTE_OK;
    case CENOTE_VALUE_INTEGER: *out = cn_literal_int(arena, value->integer); return CENOTE_OK;
    case CENOTE_VALUE_REAL: *out = cn_literal_double(arena, value->real); return CENOTE_OK;
    case CENOTE_VALUE_DECIMAL:
    case CENOTE_VALUE_TEXT:
    case CENOTE_VALUE_BINARY: return bytes_literal(value, arena, out, err);
    case CENOTE_VALUE_DATE:
    case CENOTE_VALUE_TIME:
    case CENOTE_VALUE_TIMESTAMP: return temporal_literal(value, arena, out, err);
    }
    return cn_fail(err, CENOTE_INVALID, "%d is not a cenote_value_kind", (int)value->kind);
}

cenote_status cenote_predicate_compare(const char *column, cenote_comparison comparison, const cenote_value *values,
                                       size_t value_count, cenote_predicate **out, cenote_error *err) {
    static const cn_predicate_op operators[] = {
        [CENOTE_EQUAL] = CN_PREDICATE_EQUAL,     [CENOTE_NOT_EQUAL] = CN_PREDICATE_NOT_EQUAL,
        [CENOTE_LESS] = CN_PREDICATE_LESS,       [CENOTE_LESS_EQUAL] = CN_PREDICATE_LESS_EQUAL,
        [CENOTE_GREATER] = CN_PREDICATE_GREATER, [CENOTE_GREATER_EQUAL] = CN_PREDICATE_GREATER_EQUAL,
        [CENOTE_IN] = CN_PREDICATE_IN,           [CENOTE_LIKE] = CN_PREDICATE_LIKE,
        [CENOTE_IS_NULL] = CN_PREDICATE_IS_NULL};
    CN_REQUIRE(err, column, out);
    if ((size_t)comparison >= CN_COUNT(operators))
        return cn_fail(err, CENOTE_INVALID, "%d is not a cenote_comparison", (int)comparison);
    if ((value_count > 0 && !values) || (comparison != CENOTE_IN && value_count != (comparison != CENOTE_IS_NULL)))
        return cn_fail(err, CENOTE_INVALID, "the comparison of %s has the wrong number of values", column);
    CN_AUTO(predicate_ref) self = NULL;
    CN_SET(self, new_predicate(), err);
    cn_literal *literals;
    CN_NEW(literals, &self->arena, value_count, err);
    for (size_t i = 0; i < value_count; i++)
        CN_TRY(cn_context(to_literal(&values[i], &self->arena, &literals[i], err), err, "column %s", column));
    CN_SET(self->expression, cn_expression_leaf(&self->arena, operators[comparison], column, literals, value_count),
           err);
    *out = CN_MOVE(self);
    return CENOTE_OK;
}

static cenote_status retain_parts(cenote_predicate *self, cenote_predicate *const *parts, size_t count,
                                  cenote_error *err) {
    CN_NEW(self->parts, &self->arena, count, err);
    for (size_t i = 0; i < count; i++) {
        if (!parts || !parts[i]) return cn_fail(err, CENOTE_INVALID, "part %zu of the predicate is NULL", i);
        if (parts[i]->depth >= MAX_HANDLE_DEPTH)
            return cn_fail(err, CENOTE_INVALID, "the predicate nests deeper than %d; combine many parts in one call",
                           MAX_HANDLE_DEPTH);
        atomic_fetch_add(&parts[i]->references, 1);
        self->parts[self->part_count++] = parts[i];
        self->depth = CN_MAX(self->depth, parts[i]->depth + 1);
    }
    return CENOTE_OK;
}

cenote_status cenote_predicate_combine(cenote_connective connective, cenote_predicate *const *parts, size_t part_count,
                                       cenote_predicate **out, cenote_error *err) {
    CN_REQUIRE(err, out);
    if (connective != CENOTE_AND && connective != CENOTE_OR && (connective != CENOTE_NOT || part_count != 1))
        return cn_fail(err, CENOTE_INVALID, "a predicate combines any parts by AND or OR, or one by NOT");
    CN_AUTO(predicate_ref) self = NULL;
    CN_SET(self, new_predicate(), err);
    CN_TRY(retain_parts(self, parts, part_count, err));
    const cn_expression **children;
    CN_NEW(children, &self->arena, part_count, err);
    for (size_t i = 0; i < self->part_count; i++) children[i] = self->parts[i]->expression;
    cn_predicate_op join = connective == CENOTE_AND ? CN_PREDICATE_AND : CN_PREDICATE_OR;
    CN_SET(self->expression,
           connective == CENOTE_NOT ? cn_expression_not(&self->arena, children[0])
                                    : cn_expression_join(&self->arena, join, children, part_count),
           err);
    *out = CN_MOVE(self);
    return CENOTE_OK;
}
