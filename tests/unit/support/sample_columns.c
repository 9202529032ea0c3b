/* sample_columns.c: reads and shows the text form of columns in tests. */
#include "support/sample_columns.h"

#include "column/builder.h"
#include "column/sql_lexer.h"
#include "column/type_text.h"
#include "column/value_text.h"

struct sample_fixture sample;

int sample_set_up(void **state) {
    (void)state;
    sample = (struct sample_fixture){.seed = 1};
    return cenote_context_open(NULL, &sample.context, NULL) != CENOTE_OK;
}

int sample_tear_down(void **state) {
    (void)state;
    cn_arena_clear(&sample.arena);
    cenote_context_close(sample.context);
    return 0;
}

void sample_assert_refused(cenote_status status, const char *part) {
    if (status == CENOTE_OK) fail_msg("expected a failure with \"%s\"", part);
    assert_int_equal(status, sample.error.code);
    const char *text = cn_arena_printf(&sample.arena, "%s: %s", sample.error.context, sample.error.message);
    if (!strstr(text, part)) fail_msg("expected \"%s\" in \"%s\"", part, text);
}

uint64_t sample_random(void) {
    sample.seed = sample.seed * UINT64_C(6364136223846793005) + 1;
    uint64_t mixed = (sample.seed ^ sample.seed >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return mixed ^ mixed >> 29;
}

const cn_type *sample_type(const char *text) {
    const cn_type *type = NULL;
    SAMPLE_OK(cn_type_parse(text, &sample.arena, &type, &sample.error));
    return type;
}

const char *sample_type_text(const cn_type *type) {
    CN_AUTO(cn_buffer) text = {0};
    cn_type_format(type, &text);
    return cn_arena_text(&sample.arena, cn_buffer_text(&text));
}

static void read_row(cn_lexer *lexer, cn_builder *builder) {
    const char *close = cn_lexer_accept(lexer, "[") ? "]" : cn_lexer_accept(lexer, "{") ? "}" : NULL;
    if (close) {
        for (size_t i = 0; !cn_lexer_accept(lexer, close); i += *close == '}') {
            read_row(lexer, &builder->children[i]);
            (void)cn_lexer_accept(lexer, ",");
        }
        SAMPLE_OK(cn_builder_end(builder, &sample.error));
    } else if (cn_lexer_accept(lexer, "NULL")) {
        SAMPLE_OK(cn_builder_append_null(builder, &sample.error));
    } else {
        const char *sign = cn_lexer_accept(lexer, "-") ? "-" : "";
        const char *text = cn_arena_printf(&sample.arena, "%s%s", sign, cn_lexer_take(lexer, &sample.arena));
        cn_value value = CN_NULL_VALUE;
        SAMPLE_OK(cn_value_parse(builder->type, cn_bytes_of(text), &value, &sample.error));
        SAMPLE_OK(cn_builder_append(builder, value, &sample.error));
    }
}

cn_column sample_column(const cn_type *type, const char *rows) {
    CN_AUTO(cn_builder) builder = {0};
    cn_column column = {0};
    SAMPLE_OK(cn_builder_init(sample.context, type, &builder, &sample.error));
    for (cn_lexer lexer = cn_lexer_over(rows); lexer.kind != CN_TOKEN_END; (void)cn_lexer_accept(&lexer, ","))
        read_row(&lexer, &builder);
    SAMPLE_OK(cn_builder_finish(&builder, &column, &sample.error));
    return column;
}

static void show_rows(const cn_type *type, const cn_column *column, size_t start, size_t end, cn_buffer *out) {
    for (size_t row = start; row < end; row++) {
        if (row > start) cn_buffer_append_text(out, ", ");
        if (cn_column_is_null(column, row)) {
            cn_buffer_append_text(out, "null");
        } else if (column->layout == CN_LAYOUT_LIST) {
            cn_buffer_append_byte(out, '[');
            show_rows(type->fields[0].type, column->children, (size_t)column->offsets[row],
                      (size_t)column->offsets[row + 1], out);
            cn_buffer_append_byte(out, ']');
        } else if (column->layout == CN_LAYOUT_STRUCT) {
            for (size_t i = 0; i < column->child_count; i++) {
                cn_buffer_append_text(out, i ? ", " : "{");
                show_rows(type->fields[i].type, &column->children[i], row, row + 1, out);
            }
            cn_buffer_append_byte(out, '}');
        } else {
            cn_value value = cn_value_at(type, column, row);
            cn_value_format(type, &value, out);
        }
    }
}

const char *sample_column_text(const cn_type *type, const cn_column *column) {
    CN_AUTO(cn_buffer) text = {0};
    show_rows(type, column, 0, column->length, &text);
    return cn_arena_text(&sample.arena, cn_buffer_text(&text));
}
