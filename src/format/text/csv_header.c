/* csv_header.c: goes by the names that the caller gave, and else by the shape of the rows. */
#include "format/text/csv_header.h"

#include "column/value_text.h"
#include "format/text/columns.h"

/* Beside the kinds of evidence.h: digits that start with a zero. */
#define KIND_CODE UINT32_MAX

static size_t count_known_names(const cn_text_read_options *options, const cn_sample_row *row) {
    size_t known = 0;
    for (size_t i = 0; i < row->count; i++) known += cn_text_column_given(options, row->cells[i]).name != NULL;
    return known;
}

static cn_bytes cell_at(const cn_csv_sample *sample, size_t row, size_t column) {
    bool exists = row < sample->row_count && column < sample->rows[row].count;
    return exists ? cn_trim(sample->rows[row].cells[column]) : (cn_bytes){0};
}

static uint32_t kind_of(cn_bytes cell) {
    size_t digits = 0;
    while (digits < cell.size && cn_is_digit(cell.data[digits])) digits++;
    return digits == cell.size && digits > 1 && cell.data[0] == '0' ? KIND_CODE : cn_sample_kind_of(cell);
}

static bool is_null(cn_bytes cell) { return cell.size == 0 || cn_is_null_word(cell); }
static bool is_value(cn_bytes cell) { return kind_of(cell) != 0; }
static bool is_code(cn_bytes cell) { return kind_of(cell) == KIND_CODE; }

static bool is_year(cn_bytes cell) {
    int64_t year;
    return cn_text_to_int(cell, &year) && year >= 1800 && year <= 2200;
}

/* Whether the column has cells below the row, and all but the nulls pass the test. */
static bool all_below(const cn_csv_sample *sample, size_t row, size_t column, bool (*test)(cn_bytes cell)) {
    bool any = false;
    while (++row < sample->row_count) {
        cn_bytes cell = cell_at(sample, row, column);
        if (is_null(cell)) continue;
        if (!test(cell)) return false;
        any = true;
    }
    return any;
}

/* Years and codes are common as column names, though not of columns that hold their like. */
static bool could_be_name(const cn_csv_sample *sample, size_t row, size_t column) {
    cn_bytes cell = cell_at(sample, row, column);
    if (is_year(cell)) return !all_below(sample, row, column, is_year);
    return is_code(cell) ? !all_below(sample, row, column, is_code) : !is_value(cell);
}

static bool could_be_names(const cn_csv_sample *sample, size_t row) {
    for (size_t i = 0; i < sample->rows[row].count; i++)
        if (!could_be_name(sample, row, i)) return false;
    return true;
}

/* Some column has a name in this row, and nothing but values below it. */
static bool heads_values(const cn_csv_sample *sample, size_t row) {
    for (size_t i = 0; i < sample->rows[row].count; i++)
        if (!is_null(cell_at(sample, row, i)) && all_below(sample, row, i, is_value)) return true;
    return false;
}

static size_t most_filled(const cn_csv_sample *sample, size_t start) {
    size_t most = 0;
    for (size_t i = start; i < sample->row_count; i++) most = CN_MAX(most, sample->rows[i].filled);
    return most;
}

/* The first column may go without a name, as an index does. */
static bool is_full(const cn_sample_row *row, size_t most) {
    return row->filled && (row->filled == most || (row->filled + 1 == most && row->reach == most));
}

/* A title with fewer cells than the header. */
static cn_header_place below_short_rows(const cn_csv_sample *sample, size_t first) {
    size_t most = most_filled(sample, first), end = CN_MIN(sample->row_count, first + CN_TITLE_MAX_ROWS), full = first;
    while (full < end && !is_full(&sample->rows[full], most)) full++;
    if (full == first || full == end || !could_be_names(sample, full)) return (cn_header_place){first, 0};
    const cn_sample_row *top = &sample->rows[first];
    size_t below = cn_sample_next_filled(sample, full + 1);
    bool has_values = below < sample->row_count && cn_sample_count_values(&sample->rows[below]) > 0;
    bool one_short = top->filled + 1 == most && most > 2 && could_be_names(sample, first);
    bool leaves_unnamed = top->count >= most && top->reach < most;
    bool is_lone_word = leaves_unnamed && top->filled == 1 && most > 2;
    if (sample->rows[full - 1].filled == 0 || (has_values && !one_short) || is_lone_word)
        return (cn_header_place){full, 0};
    return (cn_header_place){first, leaves_unnamed ? full : 0};
}

static bool have_same_kinds(const cn_csv_sample *sample, size_t one, size_t other) {
    for (size_t i = 0; i < sample->rows[other].count; i++) {
        cn_bytes in_one = cell_at(sample, one, i), in_other = cell_at(sample, other, i);
        if (!is_null(in_one) && !is_null(in_other) && kind_of(in_one) != kind_of(in_other)) return false;
    }
    return sample->rows[one].filled > 0;
}

/* A title as wide as the header, or wider: an empty row sets it off, and none of its rows is like the data. */
static cn_header_place below_empty_row(const cn_csv_sample *sample, size_t first) {
    const cn_sample_row *top = &sample->rows[first];
    for (size_t i = first + 2; i + 1 < sample->row_count && i < first + CN_TITLE_MAX_ROWS; i++) {
        const cn_sample_row *row = &sample->rows[i];
        if (sample->rows[i - 1].filled || !sample->rows[i + 1].filled || !is_full(row, most_filled(sample, i)))
            continue;
        if (!could_be_names(sample, i) || !heads_values(sample, i) || have_same_kinds(sample, i, i + 1)) break;
        for (size_t above = first; above < i; above++)
            if (have_same_kinds(sample, above, i + 1)) return (cn_header_place){first, 0};
        bool is_title = !could_be_names(sample, first) || top->count != row->count || (top->spaced && !row->spaced);
        return is_title ? (cn_header_place){i, 0} : (cn_header_place){first, i};
    }
    return (cn_header_place){first, 0};
}

cn_header_place cn_csv_find_header(const cn_text_read_options *options, const cn_csv_sample *sample, size_t first) {
    size_t best = first, best_known = count_known_names(options, &sample->rows[first]);
    if (best_known * 2 > sample->rows[first].filled && best_known > 1) return (cn_header_place){first, 0};
    for (size_t i = first + 1; i < CN_MIN(sample->row_count, first + CN_TITLE_MAX_ROWS); i++) {
        size_t known = count_known_names(options, &sample->rows[i]);
        if (known <= best_known || known * 2 <= sample->rows[i].filled || (known == 1 && sample->rows[i].count > 1))
            continue;
        best = i;
        best_known = known;
    }
    if (best_known) return (cn_header_place){best, 0};
    cn_header_place place = below_short_rows(sample, first);
    return place.header != first || place.rival ? place : below_empty_row(sample, first);
}

/* No word stands over a value, and some value that cannot be a name has its like below it. */
bool cn_csv_looks_like_values(const cn_text_read_options *options, const cn_csv_sample *sample, size_t index) {
    if (count_known_names(options, &sample->rows[index])) return false;
    size_t below = cn_sample_next_filled(sample, index + 1);
    bool any = false;
    for (size_t i = 0; i < sample->rows[index].count; i++) {
        cn_bytes cell = cell_at(sample, index, i);
        uint32_t kind = kind_of(cell), kind_below = kind_of(cell_at(sample, below, i));
        if (kind_below && !kind && !is_null(cell)) return false;
        any |= !could_be_name(sample, index, i) && (below == sample->row_count || kind == kind_below);
    }
    return any;
}
