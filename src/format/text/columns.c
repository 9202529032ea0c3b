/* columns.c: matches names loosely, and settles what is left open when all the evidence is in. */
#include "format/text/columns.h"

#include "base/map.h"
#include "column/lookup.h"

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

void cn_evidence_pool_clear(cn_evidence_pool *pool) {
    cn_map_clear(&pool->names);
    free(pool->evidence.items);
}

cenote_status cn_evidence_pool_share(cn_evidence_pool *pool, const char *name, cn_evidence *evidence,
                                     cenote_error *err) {
    if (!pool) return CENOTE_OK;
    CN_AUTO(cn_buffer) key = {0};
    for (const char *at = name; *at; at++)
        cn_buffer_append(&key, &(char){*at >= 'A' && *at <= 'Z' ? (char)(*at | 0x20) : *at}, 1);
    size_t index;
    bool added;
    CN_TRY(cn_buffer_check(&key, err));
    CN_TRY(CN_VEC_RESERVE(&pool->evidence, pool->evidence.count + 1, err));
    CN_TRY(cn_map_add(&pool->names, cn_buffer_bytes(&key), &index, &added, err));
    if (added) pool->evidence.items[pool->evidence.count++] = *evidence;
    cn_evidence_merge(evidence, &pool->evidence.items[index]);
    pool->evidence.items[index] = *evidence;
    return CENOTE_OK;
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

bool cn_type_has_spellings(const cn_type *type) {
    return is_number(type) || type->id == CN_TYPE_DATE || cn_type_is_timestamp(type);
}

/* The decimal mark that a column shows by itself. Without a type to say that they are numbers, 1.234.567 may be a
 * version, and "1,2" between commas a list. */
static char own_mark(const cn_text_column *column, bool comma_delimited) {
    char mark = cn_evidence_decimal_mark(&column->evidence);
    uint32_t seen = column->evidence.seen;
    if (column->type) {
        bool groups = cn_type_is_integer(column->type) && comma_delimited && (seen & CN_SEEN_EITHER_COMMA);
        if (!mark && groups && !(seen & CN_SEEN_EITHER_POINT)) return '.';
        return mark;
    }
    if ((seen & CN_SEEN_TEXT) || (mark == ',' && (comma_delimited || !(seen & CN_SEEN_COMMA)))) return 0;
    return mark;
}

/* A column that shows no mark follows the others, if they agree. But 1.234 is never made a thousand times larger on
 * their word alone. */
static cenote_status borrow_mark(cn_text_column *column, bool any_point, bool any_comma, cenote_error *err) {
    uint32_t seen = column->evidence.seen;
    if (column->spelling.decimal_mark || (column->type ? !is_number(column->type) : seen & CN_SEEN_TEXT))
        return CENOTE_OK;
    if (any_point == any_comma || (seen & (CN_SEEN_POINT | CN_SEEN_COMMA))) return CENOTE_OK;
    if (any_comma && (seen & CN_SEEN_EITHER_POINT))
        return cn_fail(err, CENOTE_INVALID,
                       "column %s has numbers like 1.234, and other columns have decimal commas: "
                       "pass --decimal , if its points group thousands, or --decimal . if not",
                       column->name);
    column->spelling.decimal_mark = any_point ? '.' : ',';
    return CENOTE_OK;
}

static cenote_status choose_spellings(const cn_text_read_options *options, bool comma_delimited,
                                      cn_text_column *columns, size_t count, cenote_error *err) {
    bool any_point = false, any_comma = false;
    for (size_t i = 0; i < count; i++) {
        cn_spelling *spelling = &columns[i].spelling;
        *spelling = (cn_spelling){options->decimal_mark, CN_ORDER_UNKNOWN, options->date_format};
        if (!options->date_format) spelling->date_order = cn_evidence_date_order(&columns[i].evidence);
        if (!options->decimal_mark) spelling->decimal_mark = own_mark(&columns[i], comma_delimited);
        any_point |= spelling->decimal_mark == '.';
        any_comma |= spelling->decimal_mark == ',';
    }
    for (size_t i = 0; i < count; i++) CN_TRY(borrow_mark(&columns[i], any_point, any_comma, err));
    return CENOTE_OK;
}

static cenote_status check_names(const cn_text_read_options *options, const cn_type *row, cenote_error *err) {
    CN_AUTO(cn_map) names = {0};
    for (size_t i = 0; i < row->field_count; i++) {
        bool added;
        CN_TRY(cn_map_add(&names, cn_bytes_of(row->fields[i].name), NULL, &added, err));
        if (!added) return cn_fail(err, CENOTE_INVALID, "two columns are named '%s'", row->fields[i].name);
    }
    for (size_t i = 0; options->types && i < options->types->field_count; i++) {
        const char *name = options->types->fields[i].name;
        if (!cn_field_match(row, cn_bytes_of(name)))
            return cn_suggest_column(
                cn_fail(err, CENOTE_INVALID, "--types names the column '%s', which the file lacks", name), row, name,
                err);
    }
    return CENOTE_OK;
}

cenote_status cn_text_columns_settle(const cn_text_read_options *options, bool comma_delimited, cn_text_column *columns,
                                     size_t count, cn_arena *arena, const cn_type **row, cenote_error *err) {
    CN_TRY(choose_spellings(options, comma_delimited, columns, count, err));
    cn_field *fields;
    CN_NEW(fields, arena, count, err);
    for (size_t i = 0; i < count; i++) {
        cn_text_column *column = &columns[i];
        if (!column->type)
            CN_SET(column->type, cn_evidence_type(&column->evidence, column->spelling.decimal_mark, arena), err);
        fields[i] = (cn_field){.name = column->name, .type = column->type, .id = CN_NO_FIELD_ID};
    }
    CN_SET(*row, cn_type_row(arena, fields, count, false), err);
    return check_names(options, *row, err);
}
