/* columns.c: matches names loosely, and settles what is left open when all the evidence is in. */
#include "format/text/columns.h"

#include "base/map.h"
#include "format/text/pool.h"

#include <utf8proc.h>

static bool equal_in_any_case(cn_bytes a, cn_bytes b) {
    while (a.size && b.size) {
        int32_t in_a, in_b;
        utf8proc_ssize_t a_size = utf8proc_iterate(a.data, (utf8proc_ssize_t)a.size, &in_a);
        utf8proc_ssize_t b_size = utf8proc_iterate(b.data, (utf8proc_ssize_t)b.size, &in_b);
        if (a_size <= 0 || b_size <= 0) return false;
        if (in_a != in_b && utf8proc_tolower(in_a) != utf8proc_tolower(in_b)) return false;
        a = (cn_bytes){a.data + a_size, a.size - (size_t)a_size};
        b = (cn_bytes){b.data + b_size, b.size - (size_t)b_size};
    }
    return a.size == b.size;
}

const cn_field *cn_field_match(const cn_type *row, cn_bytes name) {
    const cn_field *loose = NULL;
    size_t loose_count = 0;
    for (size_t i = 0; row && i < row->field_count; i++) {
        cn_bytes candidate = cn_bytes_of(row->fields[i].name);
        if (cn_bytes_equal(candidate, name)) return &row->fields[i];
        if (!equal_in_any_case(cn_trim(candidate), cn_trim(name))) continue;
        loose = &row->fields[i];
        loose_count++;
    }
    return loose_count == 1 ? loose : NULL;
}

cn_field cn_text_column_given(const cn_text_read_options *options, cn_bytes name) {
    const cn_field *meant = cn_field_match(options->schema, name), *typed = cn_field_match(options->types, name);
    if (!meant && !typed) return (cn_field){0};
    return (cn_field){.name = (meant ? meant : typed)->name, .type = (typed ? typed : meant)->type};
}

static bool is_number(const cn_type *type) { return type->id >= CN_TYPE_TINYINT && type->id <= CN_TYPE_DECIMAL; }

static bool is_date(const cn_type *type) { return type->id == CN_TYPE_DATE || cn_type_is_timestamp(type); }

bool cn_type_has_spellings(const cn_type *type) { return is_number(type) || is_date(type); }

static bool holds_numbers(const cn_text_column *column) {
    return column->type ? is_number(column->type) : !(column->evidence.seen & CN_SEEN_TEXT);
}

/* The decimal mark that a column shows by itself. Without a type to say that they are numbers, 1.234.567 may be a
 * version, and "1,2" between commas a list. */
static char own_mark(const cn_text_column *column, char delimiter) {
    char mark = cn_evidence_decimal_mark(&column->evidence);
    uint32_t seen = column->evidence.seen;
    if (!holds_numbers(column)) return 0;
    if (column->type) {
        bool groups = cn_type_is_integer(column->type) && delimiter == ',' && (seen & CN_SEEN_EITHER_COMMA);
        if (!mark && groups && !(seen & CN_SEEN_EITHER_POINT)) return '.';
        return mark;
    }
    return mark == ',' && !(seen & (delimiter == ',' ? CN_SEEN_NO_LIST : CN_SEEN_COMMA)) ? 0 : mark;
}

/* A column that shows no mark follows the others, if they agree. But its values are not made a thousand times larger on
 * their word alone, unless commas group them in a file that has no semicolons to suggest otherwise. */
static char borrowed_mark(const cn_text_column *column, char delimiter, char others) {
    uint32_t seen = column->evidence.seen;
    if (!holds_numbers(column) || (seen & CN_SEEN_POINT)) return 0;
    if (others == ',') return seen & CN_SEEN_EITHER_POINT ? 0 : ',';
    return (seen & CN_SEEN_COMMA) || (delimiter == ';' && (seen & CN_SEEN_EITHER_COMMA)) ? 0 : others;
}

/* Returns the mark that all columns which show one agree on, or 0. */
static char choose_spellings(const cn_text_read_options *options, char delimiter, cn_text_column *columns,
                             size_t count) {
    bool any_point = false, any_comma = false;
    for (size_t i = 0; i < count; i++) {
        cn_spelling *spelling = &columns[i].spelling;
        *spelling = (cn_spelling){options->decimal_mark, CN_ORDER_UNKNOWN, options->date_format};
        if (!options->date_format) spelling->date_order = cn_evidence_date_order(&columns[i].evidence);
        if (!options->decimal_mark) spelling->decimal_mark = own_mark(&columns[i], delimiter);
        any_point |= spelling->decimal_mark == '.';
        any_comma |= spelling->decimal_mark == ',';
    }
    char mark = ".,"[any_point == any_comma ? 2 : any_comma];
    for (size_t i = 0; i < count; i++)
        if (!columns[i].spelling.decimal_mark)
            columns[i].spelling.decimal_mark = borrowed_mark(&columns[i], delimiter, mark);
    return mark;
}

/* Refuses a column whose values would be misread for want of a mark: no cell of it would fail by itself. */
static cenote_status check_mark(const cn_text_column *column, char delimiter, char others, cenote_error *err) {
    uint32_t seen = column->evidence.seen;
    if (column->spelling.decimal_mark || !holds_numbers(column) || (seen & CN_SEEN_POINT)) return CENOTE_OK;
    if (!column->type && (seen & (CN_SEEN_DATE | CN_SEEN_TIME | CN_SEEN_BOOLEAN | CN_SEEN_NO))) return CENOTE_OK;
    bool has_three_places = column->type && column->type->id == CN_TYPE_DECIMAL && column->type->scale == 3;
    if ((seen & CN_SEEN_EITHER_POINT) && (others == ',' || (delimiter == ';' && !has_three_places)))
        return cn_fail(err, CENOTE_INVALID,
                       "column %s has numbers like 1.234, and %s: "
                       "pass --decimal , if its points group thousands, or --decimal . if not",
                       column->name, others == ',' ? "other columns have decimal commas" : "semicolons part the cells");
    if (column->type || !(seen & CN_SEEN_COMMA) || others) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID,
                   "column %s has values like \"1,5\": pass --decimal , if they are numbers, or --decimal . if not",
                   column->name);
}

/* A value with two readings is no bad row, to be left out while the load goes on. */
static cenote_status check_readings(const cn_text_column *column, cenote_error *err) {
    uint32_t seen = column->evidence.seen;
    const cn_spelling *spelling = &column->spelling;
    uint32_t doubtful = CN_SEEN_EITHER_COMMA | (cn_type_is_integer(column->type) ? CN_SEEN_EITHER_POINT : 0);
    if (is_number(column->type) && !spelling->decimal_mark && (seen & doubtful))
        return cn_fail(err, CENOTE_INVALID,
                       "column %s has numbers like 1%c234, whose mark may start a fraction or group thousands: "
                       "pass --decimal . or --decimal ,",
                       column->name, seen & CN_SEEN_EITHER_COMMA ? ',' : '.');
    if (is_date(column->type) && !spelling->date_order && !spelling->date_format && (seen & CN_SEEN_EITHER_ORDER))
        return cn_fail(err, CENOTE_INVALID,
                       "column %s has dates whose day and month could be either way round: "
                       "pass --date-format, such as %%d/%%m/%%Y",
                       column->name);
    return CENOTE_OK;
}

bool cn_text_columns_need_more(const cn_text_read_options *options, char delimiter, const cn_text_column *columns,
                               size_t count) {
    bool any_mark = false, any_fractions = false;
    for (size_t i = 0; i < count; i++) {
        const cn_type *type = columns[i].type;
        uint32_t seen = columns[i].evidence.seen;
        if (!type && !(seen & CN_SEEN_TEXT)) return true;
        if (type && is_date(type) && !options->date_format && !cn_evidence_date_order(&columns[i].evidence) &&
            (!(seen & CN_SEEN_DATE) || (seen & (CN_SEEN_EITHER_ORDER | CN_SEEN_SAME_ORDER))))
            return true;
        if (!type || !is_number(type) || options->decimal_mark) continue;
        bool has_mark = cn_evidence_decimal_mark(&columns[i].evidence);
        if (!has_mark && (seen & (CN_SEEN_EITHER_COMMA | (delimiter == ',' ? 0 : CN_SEEN_EITHER_POINT)))) return true;
        any_mark |= has_mark;
        any_fractions |= !cn_type_is_integer(type);
    }
    return any_fractions && !any_mark && delimiter != ',';
}

static cenote_status check_names(const cn_type *row, cenote_error *err) {
    CN_AUTO(cn_map) names = {0};
    for (size_t i = 0; i < row->field_count; i++) {
        bool added;
        CN_TRY(cn_map_add(&names, cn_bytes_of(row->fields[i].name), NULL, &added, err));
        if (!added) return cn_fail(err, CENOTE_INVALID, "two columns are named '%s'", row->fields[i].name);
    }
    return CENOTE_OK;
}

cenote_status cn_text_columns_settle(const cn_text_read_options *options, char delimiter, cn_text_column *columns,
                                     size_t count, cn_arena *arena, const cn_type **row, cenote_error *err) {
    char mark = choose_spellings(options, delimiter, columns, count);
    bool is_final = !cn_evidence_pool_is_open(options->pool);
    cn_field *fields;
    CN_NEW(fields, arena, count, err);
    for (size_t i = 0; i < count; i++) {
        cn_text_column *column = &columns[i];
        if (is_final) CN_TRY(check_mark(column, delimiter, mark, err));
        if (!column->type)
            CN_SET(column->type, cn_evidence_type(&column->evidence, column->spelling.decimal_mark, arena), err);
        if (is_final && options->reject) CN_TRY(check_readings(column, err));
        if (cn_names_find(options->not_null, column->name) >= 0)
            CN_SET(column->type, cn_type_with_nullable(arena, column->type, false), err);
        fields[i] = (cn_field){.name = column->name, .type = column->type, .id = CN_NO_FIELD_ID};
    }
    CN_SET(*row, cn_type_row(arena, fields, count, false), err);
    return check_names(*row, err);
}
