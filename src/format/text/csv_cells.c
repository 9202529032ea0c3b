/* csv_cells.c: converts cells a column at a time. Plain spellings go straight into the column's buffer, and only the
 * others through cell.h. */
#include "format/text/csv_cells.h"

#include "column/value_text.h"
#include "format/text/cell.h"

/* Short text is copied in one move of this size, into and out of padding. */
#define SHORT_COPY_BYTES 32

void cn_csv_cells_clear(cn_csv_cells *cells) {
    cn_block_ref_clear(&cells->bounds);
    cn_buffer_clear(&cells->unquoted);
    cn_buffer_clear(&cells->scratch);
}

static cenote_status set_null(cn_csv_cells *cells, const cn_type *type, cn_column *out, size_t row, cenote_error *err) {
    CN_TRY(cn_cell_check_null(type, err));
    if (!out->null_count) CN_TRY(cn_column_add_validity(cells->context, out, err));
    cn_bit_unset(out->validity, row);
    out->null_count++;
    return CENOTE_OK;
}

static CN_ALWAYS_INLINE bool parse_short_int(cn_bytes text, int64_t *out) {
    size_t at = text.data[0] == '-';
    if (text.size <= at || text.size > 18) return false;
    uint64_t value = 0;
    for (; at < text.size; at++) {
        if (!cn_is_digit(text.data[at])) return false;
        value = value * 10 + (uint64_t)(text.data[at] - '0');
    }
    *out = text.data[0] == '-' ? -(int64_t)value : (int64_t)value;
    return true;
}

/* `kind` is the type's id, or CN_TYPE_ROW if there is no quick way. */
static CN_ALWAYS_INLINE bool parse_plain(cn_type_id kind, const cn_type *type, cn_bytes text, void *values,
                                         size_t row) {
    int64_t integer;
    switch (kind) {
    case CN_TYPE_INT:
        if (!parse_short_int(text, &integer) || integer != (int32_t)integer) return false;
        ((int32_t *)values)[row] = (int32_t)integer;
        return true;
    case CN_TYPE_BIGINT: return parse_short_int(text, (int64_t *)values + row);
    case CN_TYPE_DOUBLE: return cn_text_to_double(text, (double *)values + row);
    case CN_TYPE_DECIMAL: return cn_text_to_decimal(text, type->precision, type->scale, (cn_int128 *)values + row);
    case CN_TYPE_DATE: return cn_text_to_date(text, (int32_t *)values + row);
    default: return false;
    }
}

static CN_ALWAYS_INLINE cenote_status fill_fixed(cn_type_id kind, cn_csv_cells *cells, size_t index, cn_column *out,
                                                 size_t *failed_row, cenote_error *err) {
    const cn_text_column *column = &cells->layout->columns[index];
    for (size_t row = 0; row < out->length; row++) {
        *failed_row = row;
        cn_bytes text;
        cn_value value = CN_NULL_VALUE;
        CN_TRY(cn_csv_cell(cells, row, index, &text, &value.is_null, err));
        if (!value.is_null && parse_plain(kind, column->type, text, out->values, row)) continue;
        if (!value.is_null) CN_TRY(cn_cell_parse(column->type, &column->spelling, text, &cells->scratch, &value, err));
        if (value.is_null) CN_TRY(set_null(cells, column->type, out, row, err));
        cn_value_store(column->type, &value, (uint8_t *)out->values + row * out->width);
    }
    return CENOTE_OK;
}

static cenote_status convert_fixed(cn_csv_cells *cells, size_t index, cn_column *out, size_t *row, cenote_error *err) {
    const cn_text_column *column = &cells->layout->columns[index];
    CN_TRY(cn_column_new_fixed(cells->context, cn_type_width(column->type), cells->row_count, out, err));
    cn_type_id kind = column->type->id;
    if (kind == CN_TYPE_INT) return fill_fixed(CN_TYPE_INT, cells, index, out, row, err);
    if (kind == CN_TYPE_BIGINT) return fill_fixed(CN_TYPE_BIGINT, cells, index, out, row, err);
    if (kind == CN_TYPE_DATE && !column->spelling.date_format)
        return fill_fixed(CN_TYPE_DATE, cells, index, out, row, err);
    if (column->spelling.decimal_mark != ',') {
        if (kind == CN_TYPE_DOUBLE) return fill_fixed(CN_TYPE_DOUBLE, cells, index, out, row, err);
        if (kind == CN_TYPE_DECIMAL) return fill_fixed(CN_TYPE_DECIMAL, cells, index, out, row, err);
    }
    return fill_fixed(CN_TYPE_ROW, cells, index, out, row, err);
}

static cenote_status convert_bytes(cn_csv_cells *cells, size_t index, cn_column *out, size_t *failed_row,
                                   cenote_error *err) {
    const cn_text_column *column = &cells->layout->columns[index];
    size_t raw_size = 0, used = 0;
    for (size_t row = 0; row < cells->row_count; row++)
        raw_size += cn_csv_raw_cell(cells->chunk->text, cn_csv_row_bounds(cells, row), index).size;
    CN_TRY(cn_column_new_bytes(cells->context, cells->row_count, raw_size, out, err));
    bool is_string = cn_type_is_string(column->type);
    for (size_t row = 0; row < out->length; row++) {
        *failed_row = row;
        cn_bytes text;
        bool is_null;
        CN_TRY(cn_csv_cell(cells, row, index, &text, &is_null, err));
        if (!is_null && (!is_string || text.size > (size_t)column->type->length)) {
            cn_value value;
            CN_TRY(cn_cell_parse(column->type, &column->spelling, text, &cells->scratch, &value, err));
            is_null = value.is_null;
            text = value.bytes;
        }
        if (is_null) {
            CN_TRY(set_null(cells, column->type, out, row, err));
        } else {
            if (text.size <= SHORT_COPY_BYTES)
                memcpy((uint8_t *)out->values + used, text.data, SHORT_COPY_BYTES);
            else
                memcpy((uint8_t *)out->values + used, text.data, text.size);
            used += text.size;
        }
        out->offsets[row + 1] = (int32_t)used;
    }
    return CENOTE_OK;
}

static cenote_status convert_nested(cn_csv_cells *cells, size_t index, const cn_json_binding *binding, cn_column *out,
                                    size_t *row, cenote_error *err) {
    CN_AUTO(cn_builder) builder = {0};
    CN_AUTO(cn_json_lexer) lexer = {0};
    CN_TRY(cn_builder_init(cells->context, binding->type, &builder, err));
    for (*row = 0; *row < cells->row_count; ++*row) {
        cn_bytes text;
        bool is_null;
        CN_TRY(cn_csv_cell(cells, *row, index, &text, &is_null, err));
        text = cn_trim(text);
        if (is_null || text.size == 0 || cn_is_null_word(text)) {
            CN_TRY(cn_cell_check_null(binding->type, err));
            CN_TRY(cn_builder_append_null(&builder, err));
            continue;
        }
        lexer.text = cn_cursor_over(text);
        CN_TRY(cn_json_build(&lexer, binding, &builder, err));
        if (cn_json_lex_peek(&lexer) >= 0) return cn_json_lex_fail(&lexer, "the end of the cell", err);
    }
    return cn_builder_finish(&builder, out, err);
}

cenote_status cn_csv_convert(cn_csv_cells *cells, size_t column, const cn_json_binding *binding, cn_column *out,
                             cenote_error *err) {
    size_t row = 0;
    cenote_status status;
    switch (cn_type_layout(cells->layout->columns[column].type)) {
    case CN_LAYOUT_FIXED: status = convert_fixed(cells, column, out, &row, err); break;
    case CN_LAYOUT_BYTES: status = convert_bytes(cells, column, out, &row, err); break;
    default: status = convert_nested(cells, column, binding, out, &row, err); break;
    }
    if (status != CENOTE_INVALID) return status;
    cells->row_count = row;
    return cn_context(status, err, "line %" PRIu64 ": column %s",
                      cn_chunk_line_at(cells->chunk, cn_csv_row_bounds(cells, row)[column]),
                      cells->layout->columns[column].name);
}

/* Such a file's byte-order mark comes along, and stands before any quote. */
static cn_bytes without_mark(const cn_csv_dialect *dialect, cn_bytes cell) {
    if (cell.size < 3 || memcmp(cell.data, "\xef\xbb\xbf", 3) != 0) return cell;
    size_t quotes = cell.size >= 5 && cell.data[3] == (uint8_t)dialect->quote;
    return (cn_bytes){cell.data + 3 + quotes, cell.size - 3 - 2 * quotes};
}

bool cn_csv_repeats_header(cn_csv_cells *cells, size_t row) {
    const cn_csv_layout *layout = cells->layout;
    for (size_t i = 0; layout->header && i < layout->column_count; i++) {
        cn_bytes text;
        bool is_null;
        if (cn_csv_cell(cells, row, i, &text, &is_null, NULL) != CENOTE_OK) return false;
        if (i == 0) text = without_mark(&layout->dialect, text);
        if (!cn_equal_ignoring_case(cn_trim(text), layout->header[i])) return false;
    }
    return layout->header != NULL;
}
