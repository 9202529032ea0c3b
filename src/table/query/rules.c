/* rules.c: parses Paimon's predicates and transforms. */
#include "table/query/rules.h"

#include "base/json_load.h"
#include "column/type_text.h"
#include "meta/json.h"

/* The digits that survive JSON's numbers. */
#define EXACT_DIGITS 15

static cenote_status refuse(const char *what, const char *name, cenote_error *err) {
    return cn_fail(err, CENOTE_UNSUPPORTED, "%s '%s' is not supported", what, name);
}

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static cenote_status parse_input(const cn_rule_terms *terms, const json_t *json, cn_term_input *out,
                                 cenote_error *err) {
    *out = (cn_term_input){-1, CN_NULL_VALUE, cn_type_simple(CN_TYPE_VARCHAR, true)};
    if (json_is_null(json)) return CENOTE_OK;
    if (json_is_string(json)) {
        out->literal = (cn_value){.bytes.size = json_string_length(json)};
        CN_SET(out->literal.bytes.data, cn_arena_copy(terms->arena, json_string_value(json), out->literal.bytes.size),
               err);
        return CENOTE_OK;
    }
    out->column = cn_type_find_name(terms->row, text_at(json, "name"));
    if (out->column < 0) return refuse("the unknown column", text_at(json, "name"), err);
    out->type = terms->row->fields[out->column].type;
    return CENOTE_OK;
}

static cenote_status parse_reference(const cn_rule_terms *terms, const json_t *json, cn_term *term, cenote_error *err) {
    const json_t *reference = json_object_get(json, "fieldRef");
    if (!json_is_object(reference)) return refuse("a transform without", "fieldRef", err);
    term->input_count = 1;
    CN_NEW(term->inputs, terms->arena, 1, err);
    CN_TRY(parse_input(terms, reference, term->inputs, err));
    term->type = term->inputs->type;
    if (term->kind == CN_TERM_FIELD) return CENOTE_OK;
    if (cn_type_parse(text_at(json, "type"), terms->arena, &term->type, NULL) != CENOTE_OK ||
        cn_type_is_nested(term->type) || cn_type_is_nested(term->inputs->type))
        return refuse("a cast to", text_at(json, "type"), err);
    CN_SET(term->type, cn_type_with_nullable(terms->arena, term->type, true), err);
    return CENOTE_OK;
}

static cenote_status parse_term(const cn_rule_terms *terms, const json_t *json, cn_term *out, cenote_error *err) {
    static const char *names[] = {"FIELD_REF", "CAST", "NULL", "UPPER", "LOWER", "CONCAT", "CONCAT_WS"};
    ptrdiff_t kind = cn_names_find((cn_names){names, CN_COUNT(names)}, text_at(json, "name"));
    if (kind < 0) return refuse("the transform", text_at(json, "name"), err);
    *out = (cn_term){.kind = (cn_term_kind)kind, .type = cn_type_simple(CN_TYPE_VARCHAR, true)};
    if (out->kind == CN_TERM_FIELD || out->kind == CN_TERM_CAST) return parse_reference(terms, json, out, err);
    if (out->kind == CN_TERM_NULL) return CENOTE_OK;
    const json_t *inputs = json_object_get(json, "inputs");
    out->input_count = json_array_size(inputs);
    if (out->kind < CN_TERM_CONCAT ? out->input_count != 1 : out->input_count < (out->kind == CN_TERM_CONCAT ? 1u : 2u))
        return refuse("this number of inputs to", names[kind], err);
    CN_NEW(out->inputs, terms->arena, out->input_count, err);
    for (size_t i = 0; i < out->input_count; i++) {
        CN_TRY(parse_input(terms, json_array_get(inputs, i), &out->inputs[i], err));
        if (!cn_type_is_string(out->inputs[i].type)) return refuse("an input that is no string to", names[kind], err);
    }
    return CENOTE_OK;
}

static cenote_status add_term(cn_rule_terms *terms, cn_term *term, cenote_error *err) {
    term->name = "";
    do CN_SET(term->name, cn_arena_printf(terms->arena, "%s#%zu", term->name, terms->count), err);
    while (cn_type_find_name(terms->row, term->name) >= 0);
    /* The array is full whenever the count is 0 or a power of two. */
    if ((terms->count & (terms->count - 1)) == 0) {
        cn_term *grown;
        CN_NEW(grown, terms->arena, 2 * terms->count + 1, err);
        for (size_t i = 0; i < terms->count; i++) grown[i] = terms->items[i];
        terms->items = grown;
    }
    terms->items[terms->count++] = *term;
    return CENOTE_OK;
}

static cenote_status parse_literal(const json_t *json, const cn_type *type, cn_arena *arena, cn_literal *out,
                                   cenote_error *err) {
    bool is_number = cn_type_is_integer(type) || cn_type_is_float(type) || type->id == CN_TYPE_DECIMAL;
    if (json_is_null(json))
        *out = cn_literal_null();
    else if (json_is_boolean(json))
        *out = cn_literal_boolean(json_is_true(json));
    else if (json_is_integer(json) && is_number)
        *out = cn_literal_int(arena, json_integer_value(json));
    else if (json_is_real(json) && is_number && (type->id != CN_TYPE_DECIMAL || type->precision <= EXACT_DIGITS))
        *out = cn_literal_double(arena, json_real_value(json));
    else if (json_is_string(json) && (cn_type_is_string(type) || cn_type_layout(type) == CN_LAYOUT_FIXED))
        *out = cn_literal_text(arena, (cn_bytes){(const uint8_t *)json_string_value(json), json_string_length(json)});
    else
        return refuse("this form of literal for", cn_type_name(type).text, err);
    return CENOTE_OK;
}

typedef struct {
    const char *name;
    cn_predicate_op op;
    ptrdiff_t literal_count;    /* -1: any */
    const char *before, *after; /* for a pattern that is made of a literal */
} leaf_form;

static const leaf_form leaf_forms[] = {
    {"EQUAL", CN_PREDICATE_EQUAL, 1, NULL, NULL},
    {"NOT_EQUAL", CN_PREDICATE_NOT_EQUAL, 1, NULL, NULL},
    {"LESS_THAN", CN_PREDICATE_LESS, 1, NULL, NULL},
    {"LESS_OR_EQUAL", CN_PREDICATE_LESS_EQUAL, 1, NULL, NULL},
    {"GREATER_THAN", CN_PREDICATE_GREATER, 1, NULL, NULL},
    {"GREATER_OR_EQUAL", CN_PREDICATE_GREATER_EQUAL, 1, NULL, NULL},
    {"IS_NULL", CN_PREDICATE_IS_NULL, 0, NULL, NULL},
    {"IS_NOT_NULL", CN_PREDICATE_IS_NOT_NULL, 0, NULL, NULL},
    {"IS_NAN", CN_PREDICATE_EQUAL, 0, NULL, NULL},
    {"IN", CN_PREDICATE_IN, -1, NULL, NULL},
    {"NOT_IN", CN_PREDICATE_NOT_IN, -1, NULL, NULL},
    {"BETWEEN", CN_PREDICATE_AND, 2, NULL, NULL},
    {"NOT_BETWEEN", CN_PREDICATE_OR, 2, NULL, NULL},
    {"LIKE", CN_PREDICATE_LIKE, 1, NULL, NULL},
    {"STARTS_WITH", CN_PREDICATE_LIKE, 1, "", "%"},
    {"ENDS_WITH", CN_PREDICATE_LIKE, 1, "%", ""},
    {"CONTAINS", CN_PREDICATE_LIKE, 1, "%", "%"},
};

static cn_literal pattern_of(const leaf_form *form, cn_bytes text, cn_arena *arena) {
    CN_AUTO(cn_buffer) pattern = {0};
    cn_buffer_append_text(&pattern, form->before);
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '%' || text.data[i] == '_' || text.data[i] == '\\') cn_buffer_append_byte(&pattern, '\\');
        cn_buffer_append_byte(&pattern, text.data[i]);
    }
    cn_buffer_append_text(&pattern, form->after);
    return pattern.failed ? cn_literal_null() : cn_literal_text(arena, cn_buffer_bytes(&pattern));
}

/* NULL without memory. */
static const cn_expression *make_leaf(const leaf_form *form, const char *column, cn_literal *literals, size_t count,
                                      cn_arena *arena) {
    if (form->op == CN_PREDICATE_EQUAL && count == 0)
        return cn_expression_leaf(arena, form->op, column, &(cn_literal){CN_LITERAL_NUMBER, cn_bytes_of("NaN")}, 1);
    if (form->before && literals->kind == CN_LITERAL_TEXT) *literals = pattern_of(form, literals->text, arena);
    if (form->literal_count != 2) return cn_expression_leaf(arena, form->op, column, literals, count);
    if (literals[0].kind == CN_LITERAL_NULL || literals[1].kind == CN_LITERAL_NULL)
        return cn_expression_join(arena, CN_PREDICATE_OR, NULL, 0);
    bool inside = form->op == CN_PREDICATE_AND;
    const cn_expression *ends[] = {
        cn_expression_leaf(arena, inside ? CN_PREDICATE_GREATER_EQUAL : CN_PREDICATE_LESS, column, &literals[0], 1),
        cn_expression_leaf(arena, inside ? CN_PREDICATE_LESS_EQUAL : CN_PREDICATE_GREATER, column, &literals[1], 1)};
    return cn_expression_join(arena, form->op, ends, 2);
}

static cenote_status parse_leaf(cn_rule_terms *terms, const json_t *json, const cn_expression **out,
                                cenote_error *err) {
    const char *function = text_at(json, "function");
    if (strcmp(function, "TRUE") == 0 || strcmp(function, "FALSE") == 0) {
        CN_SET(*out, cn_expression_join(terms->arena, *function == 'T' ? CN_PREDICATE_AND : CN_PREDICATE_OR, NULL, 0),
               err);
        return CENOTE_OK;
    }
    const leaf_form *form = leaf_forms;
    while (strcmp(form->name, function) != 0)
        if (++form == leaf_forms + CN_COUNT(leaf_forms)) return refuse("the function", function, err);
    const json_t *given = json_object_get(json, "literals");
    size_t count = json_array_size(given);
    if (form->literal_count < 0 ? !json_is_array(given) : count != (size_t)form->literal_count)
        return refuse("this number of literals for", function, err);
    cn_term term;
    CN_TRY(parse_term(terms, json_object_get(json, "transform"), &term, err));
    if (term.kind == CN_TERM_FIELD)
        term.name = terms->row->fields[term.inputs->column].name;
    else
        CN_TRY(add_term(terms, &term, err));
    cn_literal *literals;
    CN_NEW(literals, terms->arena, count, err);
    for (size_t i = 0; i < count; i++)
        CN_TRY(parse_literal(json_array_get(given, i), term.type, terms->arena, &literals[i], err));
    CN_SET(*out, make_leaf(form, term.name, literals, count, terms->arena), err);
    return CENOTE_OK;
}

/* The JSON parser has bounded the depth. */
static cenote_status parse_predicate(cn_rule_terms *terms, const json_t *json, const cn_expression **out,
                                     cenote_error *err) {
    const char *kind = text_at(json, "kind"), *function = text_at(json, "function");
    if (strcmp(kind, "LEAF") == 0) return parse_leaf(terms, json, out, err);
    if (strcmp(kind, "COMPOUND") != 0) return refuse("the kind of predicate", kind, err);
    const json_t *given = json_object_get(json, "children");
    size_t count = json_array_size(given);
    bool is_and = strcmp(function, "AND") == 0;
    if (count == 0 || (!is_and && strcmp(function, "OR") != 0)) return refuse("this compound of", function, err);
    const cn_expression **children;
    CN_NEW(children, terms->arena, count, err);
    for (size_t i = 0; i < count; i++) CN_TRY(parse_predicate(terms, json_array_get(given, i), &children[i], err));
    CN_SET(*out, cn_expression_join(terms->arena, is_and ? CN_PREDICATE_AND : CN_PREDICATE_OR, children, count), err);
    return CENOTE_OK;
}

static cenote_status parse_text(const char *text, json_t **out, cenote_error *err) {
    *out = cn_json_from_text(text, JSON_REJECT_DUPLICATES);
    return json_is_object(*out) ? CENOTE_OK : cn_fail(err, CENOTE_UNSUPPORTED, "it is not a JSON object");
}

cenote_status cn_rule_parse_filter(cn_rule_terms *terms, const char *json, const cn_expression **out,
                                   cenote_error *err) {
    json_auto_t *parsed = NULL;
    CN_TRY(parse_text(json, &parsed, err));
    return parse_predicate(terms, parsed, out, err);
}

cenote_status cn_rule_parse_mask(cn_rule_terms *terms, const cn_type *masked, const char *json, cenote_error *err) {
    json_auto_t *parsed = NULL;
    cn_term term;
    CN_TRY(parse_text(json, &parsed, err));
    CN_TRY(parse_term(terms, parsed, &term, err));
    if (term.kind != CN_TERM_NULL && !cn_type_same_values(term.type, masked))
        return refuse("a mask that changes the column's type to", cn_type_name(term.type).text, err);
    CN_SET(term.type, cn_type_with_nullable(terms->arena, term.kind == CN_TERM_NULL ? masked : term.type, true), err);
    return add_term(terms, &term, err);
}
