/* values.c: predicates, type names, binary rows and variants. What is accepted must survive being written and read. */
#include "column/builder.h"
#include "column/expression.h"
#include "column/type_text.h"
#include "column/value_text.h"
#include "format/text/render.h"
#include "fuzz.h"
#include "meta/paths.h"
#include "meta/row.h"
#include "support/expression_text.h"

enum { MAX_SCALARS = 16 };

cenote_status fuzz_predicate(fuzz_trial *trial) {
    const char *sql = fuzz_copy(trial, trial->input);
    const cn_type *type = fuzz_scalars();
    const cn_expression *expression, *again;
    const cn_predicate *predicate;
    CN_AUTO(cn_buffer) text = {0};
    if (cn_expression_parse_assignments(sql, &trial->arena, &expression, NULL) != CENOTE_OK)
        CN_TRY(cn_expression_parse(sql, &trial->arena, &expression, trial->err));
    CN_TRY(expression_text(expression, &text, trial->err));
    CN_ASSERT(cn_expression_parse(cn_buffer_text(&text), &trial->arena, &again, NULL) == CENOTE_OK);
    CN_TRY(cn_expression_bind(expression, type, &trial->arena, &predicate, trial->err));
    if (!predicate) return CENOTE_OK;

    /* The test of one row and that of a column must agree. */
    CN_AUTO(cn_builder) builder = {0};
    CN_AUTO(cn_batch) batch = {0};
    cn_value row[MAX_SCALARS] = {cn_value_int(7), cn_value_text("abcé_%abc")};
    for (size_t i = 2; i < type->field_count; i++)
        if (cn_value_parse(type->fields[i].type, cn_bytes_of("1"), &row[i], NULL) != CENOTE_OK) row[i] = CN_NULL_VALUE;
    uint8_t matches[1 + CN_PADDING];
    CN_TRY(cn_builder_init(trial->context, type, &builder, trial->err));
    CN_TRY(cn_builder_append_row(&builder, row, trial->err));
    CN_TRY(cn_builder_finish(&builder, &batch, trial->err));
    CN_TRY(cn_predicate_evaluate(trial->context, predicate, batch.children, 1, matches, trial->err));
    CN_ASSERT(cn_bit_get(matches, 0) == cn_predicate_test(predicate, row));
    return CENOTE_OK;
}

cenote_status fuzz_type(fuzz_trial *trial) {
    const char *sql = fuzz_copy(trial, trial->input);
    const cn_type *type;
    CN_AUTO(cn_buffer) text = {0};
    CN_AUTO(cn_buffer) again = {0};
    if (cn_type_parse_columns(sql, &trial->arena, &type, NULL) != CENOTE_OK)
        CN_TRY(cn_type_parse(sql, &trial->arena, &type, trial->err));
    cn_type_format(type, &text);
    CN_TRY(cn_type_parse(cn_buffer_text(&text), &trial->arena, &type, trial->err));
    cn_type_format(type, &again);
    CN_ASSERT(cn_bytes_equal(cn_buffer_bytes(&text), cn_buffer_bytes(&again)));
    return CENOTE_OK;
}

cenote_status fuzz_row(fuzz_trial *trial) {
    const cn_type *type = fuzz_scalars();
    cn_value values[MAX_SCALARS];
    CN_AUTO(cn_buffer) text = {0};
    CN_AUTO(cn_buffer) again = {0};
    CN_TRY(cn_row_decode(type, trial->input, values, trial->err));
    for (size_t i = 0; i < type->field_count; i++) {
        if (values[i].is_null) continue;
        cn_value_format(type->fields[i].type, &values[i], &text);
        cn_value_format_legacy(type->fields[i].type, &values[i], &text);
    }
    int order;
    cn_row_encode(type, values, &again);
    CN_TRY(cn_row_compare(type, trial->input, cn_buffer_bytes(&again), &order, trial->err));
    CN_ASSERT(order == 0);
    return CENOTE_OK;
}

/* The input is the size of the metadata in one byte, the metadata and the value. */
cenote_status fuzz_variant(fuzz_trial *trial) {
    CN_AUTO(cn_builder) builder = {0};
    CN_AUTO(cn_column) column = {0};
    CN_AUTO(cn_buffer) text = {0};
    size_t size = fuzz_choose(trial, 256);
    if (size >= trial->input.size) return cn_fail(trial->err, CENOTE_CORRUPT, "there is no value");
    cn_bytes metadata = {trial->input.data, size}, value = {trial->input.data + size, trial->input.size - size};
    CN_TRY(cn_builder_init(trial->context, cn_type_simple(CN_TYPE_VARIANT, true), &builder, trial->err));
    CN_TRY(cn_builder_append_row(&builder, (cn_value[]){{.bytes = value}, {.bytes = metadata}}, trial->err));
    CN_TRY(cn_builder_finish(&builder, &column, trial->err));
    return cn_render_variant(&column, 0, &text) ? CENOTE_OK : cn_fail(trial->err, CENOTE_CORRUPT, "a damaged variant");
}
