/* expression_text.c: see expression_text.h. */
#include "support/expression_text.h"

#include "column/ascii.h"
#include "column/sql_lexer.h"
#include "column/value_text.h"

static void format_literal(cn_literal literal, cn_buffer *out) {
    static const char *const prefixes[] = {[CN_LITERAL_NUMBER] = "",
                                           [CN_LITERAL_TEXT] = "",
                                           [CN_LITERAL_DATE] = "DATE ",
                                           [CN_LITERAL_TIME] = "TIME ",
                                           [CN_LITERAL_TIMESTAMP] = "TIMESTAMP "};
    cn_bytes text = literal.text;
    if (literal.kind == CN_LITERAL_BYTES || memchr(text.data, '\0', text.size)) {
        cn_buffer_append_text(out, "X'");
        cn_value_format(cn_type_simple(CN_TYPE_VARBINARY, true), &(cn_value){.bytes = text}, out);
        cn_buffer_append_byte(out, '\'');
    } else if (literal.kind < CN_LITERAL_NUMBER ||
               (literal.kind == CN_LITERAL_NUMBER && text.size && !cn_is_letter(text.data[text.size - 1]))) {
        cn_buffer_append(out, text.data, text.size);
    } else {
        cn_buffer_append_text(out, prefixes[literal.kind]);
        cn_sql_quote(text, '\'', out);
    }
}

static void format_leaf(const cn_expression *leaf, cn_buffer *out) {
    static const char *const operators[] = {
        [CN_PREDICATE_IS_NULL] = " IS NULL", [CN_PREDICATE_IS_NOT_NULL] = " IS NOT NULL",
        [CN_PREDICATE_EQUAL] = " = ",        [CN_PREDICATE_NOT_EQUAL] = " <> ",
        [CN_PREDICATE_LESS] = " < ",         [CN_PREDICATE_LESS_EQUAL] = " <= ",
        [CN_PREDICATE_GREATER] = " > ",      [CN_PREDICATE_GREATER_EQUAL] = " >= ",
        [CN_PREDICATE_IN] = " IN (",         [CN_PREDICATE_NOT_IN] = " NOT IN (",
        [CN_PREDICATE_LIKE] = " LIKE ",      [CN_PREDICATE_NOT_LIKE] = " NOT LIKE ",
    };
    cn_sql_quote(cn_bytes_of(leaf->column), '`', out);
    cn_buffer_append_text(out, operators[leaf->op]);
    for (size_t i = 0; i < leaf->literal_count; i++) {
        if (i) cn_buffer_append_text(out, ", ");
        format_literal(leaf->literals[i], out);
    }
    if (leaf->op == CN_PREDICATE_IN || leaf->op == CN_PREDICATE_NOT_IN) cn_buffer_append_byte(out, ')');
}

static void format_node(const cn_expression *node, bool nested, cn_buffer *out) {
    if (node->negated) cn_buffer_append_text(out, "NOT ");
    if (node->column) {
        format_leaf(node, out);
    } else if (node->child_count == 0) {
        cn_buffer_append_text(out, node->op == CN_PREDICATE_AND  ? "TRUE"
                                   : node->op == CN_PREDICATE_OR ? "FALSE"
                                                                 : "NULL");
    } else {
        if (nested || node->negated) cn_buffer_append_byte(out, '(');
        for (size_t i = 0; i < node->child_count; i++) {
            if (i) cn_buffer_append_text(out, node->op == CN_PREDICATE_AND ? " AND " : " OR ");
            format_node(node->children[i], true, out);
        }
        if (nested || node->negated) cn_buffer_append_byte(out, ')');
    }
}

cenote_status expression_text(const cn_expression *expression, cn_buffer *out, cenote_error *err) {
    CN_TRY(cn_expression_check_depth(expression->depth, err));
    format_node(expression, false, out);
    return cn_buffer_check(out, err);
}
