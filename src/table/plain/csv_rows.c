/* csv_rows.c: one line of a CSV format table as a row. Missing cells are null, and extra ones are ignored. */
#include "table/plain/dialect.h"

#include "column/type_text.h"
#include "column/value_text.h"

static bool is_blank(cn_bytes text) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] != ' ' && (text.data[i] < '\t' || text.data[i] > '\r')) return false;
    return true;
}

static bool is_special(const cn_plain_dialect *dialect, uint8_t byte) {
    return byte && (byte == (uint8_t)dialect->quote || byte == (uint8_t)dialect->escape);
}

/* Copies a cell that holds a quote or an escape. False if it is null, as it is if its quote is never closed. */
static bool unquote(const cn_plain_dialect *dialect, cn_bytes line, size_t *position, cn_buffer *scratch,
                    cn_bytes *out) {
    uint8_t delimiter = (uint8_t)dialect->delimiter, *text = scratch->data + scratch->size;
    size_t size = 0, start = *position, at = start;
    bool quoted = false, was_quoted = false;
    for (; at < line.size && (quoted || line.data[at] != delimiter); at++) {
        uint8_t byte = line.data[at], next = at + 1 < line.size ? line.data[at + 1] : delimiter;
        bool is_escape = byte == (uint8_t)dialect->escape;
        if (!is_special(dialect, byte)) {
            text[size++] = byte;
        } else if (at > start && (is_escape ? is_special(dialect, next) : next == byte)) {
            text[size++] = line.data[++at];
        } else if (!is_escape) {
            /* A quote in the middle of a cell is text as well, unless only padding comes before it. */
            bool is_inside = at > start && next != delimiter;
            if (is_inside && size > 0 && is_blank((cn_bytes){text, size}))
                size = 0;
            else if (is_inside)
                text[size++] = byte;
            was_quoted |= !quoted && size == 0;
            quoted = !quoted;
        }
    }
    *position = at + 1;
    *out = (cn_bytes){text, size};
    scratch->size += size;
    return !quoted && (was_quoted || !cn_bytes_equal(*out, dialect->null_text));
}

/* False if the cell is null, or missing. */
static bool next_cell(const cn_plain_dialect *dialect, cn_bytes line, size_t *position, cn_buffer *scratch,
                      cn_bytes *out) {
    if (*position > line.size) return false;
    size_t end = *position;
    for (; end < line.size && line.data[end] != (uint8_t)dialect->delimiter; end++)
        if (is_special(dialect, line.data[end])) return unquote(dialect, line, position, scratch, out);
    *out = (cn_bytes){line.data + *position, end - *position};
    *position = end + 1;
    return !cn_bytes_equal(*out, dialect->null_text);
}

cenote_status cn_plain_parse_csv(cn_line_parser *parser, cn_bytes line, cenote_error *err) {
    const cn_plain_dialect *dialect = parser->dialect;
    const cn_field *fields = dialect->columns.type->fields;
    cn_buffer *scratch = &parser->lexer.scratch;
    scratch->size = 0;
    /* Values borrow from it, so it must not move. A cell may be there twice: unquoted, and decoded. */
    if (!cn_buffer_reserve(scratch, 2 * line.size + CN_PADDING)) return cn_no_memory(err);
    size_t count = dialect->columns.count, position = is_blank(line) ? SIZE_MAX : 0;
    /* Where any cell can drop or fail its row, all are checked, so that the rows are the same in any projection. */
    bool checks_all = dialect->on_malformed != CN_MALFORMED_NULL;
    while (!checks_all && count > 0 && !parser->needed[count - 1]) count--;
    for (size_t i = 0; i < count; i++) {
        cn_bytes cell;
        bool is_read = next_cell(dialect, line, &position, scratch, &cell) && (checks_all || parser->needed[i]);
        if (is_read && cn_plain_parse_scalar(fields[i].type, cell, scratch, &parser->values[i])) continue;
        parser->values[i] = CN_NULL_VALUE;
        if (!is_read) continue;
        if (dialect->on_malformed == CN_MALFORMED_DROP) return CENOTE_OK;
        if (dialect->on_malformed == CN_MALFORMED_FAIL)
            return cn_fail(err, CENOTE_CORRUPT, "cannot read '%s' as %s, in column %s", cn_text_excerpt(cell).text,
                           cn_type_name(fields[i].type).text, fields[i].name);
    }
    for (size_t i = 0; i < count; i++)
        if (parser->needed[i]) CN_TRY(cn_builder_append(&parser->builders[i], parser->values[i], err));
    parser->row_count++;
    return CENOTE_OK;
}
