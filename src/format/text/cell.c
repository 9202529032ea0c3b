/* cell.c: tries the plain spelling of a value first, then the others. See cell.h for the invariant. */
#include "format/text/cell.h"

#include "column/type_text.h"
#include "column/value_text.h"

cenote_status cn_cell_check_null(const cn_type *type, cenote_error *err) {
    if (type->nullable) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "the value is null or missing, but its type is %s NOT NULL",
                   cn_type_name(type).text);
}

static cenote_status refuse(const cn_type *type, cn_bytes text, const char *cause, cenote_error *err) {
    return cn_fail(err, CENOTE_INVALID, "cannot read '%s' as %s: %s", cn_text_excerpt(text).text,
                   cn_type_name(type).text, cause);
}

static cenote_status parse_number(const cn_type *type, char decimal_mark, cn_bytes text, cn_value *out,
                                  cenote_error *err) {
    bool is_integer = cn_type_is_integer(type);
    if (decimal_mark != ',' && !(is_integer && memchr(text.data, '.', text.size)) &&
        cn_value_parse(type, text, out, NULL) == CENOTE_OK)
        return CENOTE_OK;
    cn_respelled with_point, with_comma;
    bool fits_point = cn_respell_number(text, '.', &with_point), fits_comma = cn_respell_number(text, ',', &with_comma);
    if (!fits_point && !fits_comma) return cn_value_parse(type, text, out, err);
    if (decimal_mark == ',')
        return fits_comma ? cn_value_parse(type, cn_respelled_bytes(&with_comma), out, err)
                          : refuse(type, text, "the decimal mark here is a comma; --decimal sets it", err);
    if (!fits_point) return refuse(type, text, "if the decimal mark is a comma, pass --decimal ,", err);
    bool differ = fits_comma && !cn_bytes_equal(cn_respelled_bytes(&with_point), cn_respelled_bytes(&with_comma));
    if (!decimal_mark && differ && (is_integer || memchr(text.data, ',', text.size)))
        return refuse(type, text, "its mark may start a fraction or group thousands; pass --decimal . or --decimal ,",
                      err);
    return cn_value_parse(type, cn_respelled_bytes(&with_point), out, err);
}

static cenote_status parse_date(const cn_type *type, const cn_spelling *spelling, cn_bytes text, cn_value *out,
                                cenote_error *err) {
    cn_respelled day_first, month_first;
    if (spelling->date_format && cn_respell_date_as(text, spelling->date_format, &day_first))
        return cn_value_parse(type, cn_respelled_bytes(&day_first), out, err);
    if (cn_value_parse(type, text, out, NULL) == CENOTE_OK) return CENOTE_OK;
    bool fits_day = cn_respell_date(text, CN_ORDER_DAY_FIRST, &day_first);
    if (fits_day && spelling->date_order == CN_ORDER_DAY_FIRST)
        return cn_value_parse(type, cn_respelled_bytes(&day_first), out, err);
    bool fits_month = cn_respell_date(text, CN_ORDER_MONTH_FIRST, &month_first);
    if (fits_month && spelling->date_order == CN_ORDER_MONTH_FIRST)
        return cn_value_parse(type, cn_respelled_bytes(&month_first), out, err);
    if (!fits_day && !fits_month) {
        cn_instant instant;
        if (cn_text_to_instant(text, &instant)) return cn_value_parse(type, text, out, err);
        return refuse(type, text, "it is no valid date in a known spelling; --date-format gives another", err);
    }
    if (fits_day && fits_month && cn_bytes_equal(cn_respelled_bytes(&day_first), cn_respelled_bytes(&month_first)))
        return cn_value_parse(type, cn_respelled_bytes(&day_first), out, err);
    if (spelling->date_format) return refuse(type, text, "it does not follow --date-format", err);
    if (spelling->date_order) return refuse(type, text, "other rows have day and month the other way round", err);
    if (fits_day && fits_month)
        return refuse(type, text, "day and month could be either way round; pass --date-format, such as %d/%m/%Y", err);
    return cn_value_parse(type, cn_respelled_bytes(fits_day ? &day_first : &month_first), out, err);
}

static cenote_status parse_time(const cn_type *type, cn_bytes text, cn_value *out, cenote_error *err) {
    cn_respelled plain;
    return cn_value_parse(type, cn_respell_time(text, &plain) ? cn_respelled_bytes(&plain) : text, out, err);
}

static cenote_status parse_hex(const cn_type *type, cn_bytes text, cn_buffer *scratch, cn_value *out,
                               cenote_error *err) {
    bool prefixed = text.size >= 2 && (text.data[0] == '\\' || text.data[0] == '0') && text.data[1] == 'x';
    scratch->size = 0;
    uint8_t *bytes = cn_buffer_reserve(scratch, text.size / 2 + 1);
    if (!bytes) return cn_no_memory(err);
    for (size_t i = prefixed ? 2 : 0; i < text.size; i += 2) {
        int high = cn_hex_digit(text.data[i]), low = i + 1 < text.size ? cn_hex_digit(text.data[i + 1]) : -1;
        if (high < 0 || low < 0) return refuse(type, text, "expected pairs of hex digits", err);
        bytes[scratch->size++] = (uint8_t)(high << 4 | low);
    }
    return cn_value_parse(type, cn_buffer_bytes(scratch), out, err);
}

cenote_status cn_cell_parse(const cn_type *type, const cn_spelling *spelling, cn_bytes text, cn_buffer *scratch,
                            cn_value *out, cenote_error *err) {
    if (cn_type_is_string(type)) {
        if (text.size > (size_t)type->length) return cn_value_parse(type, text, out, err);
        *out = (cn_value){.bytes = text};
        return CENOTE_OK;
    }
    text = cn_trim(text);
    bool is_binary = type->id >= CN_TYPE_BINARY;
    if (text.size == 0 ? !is_binary : cn_is_null_word(text)) {
        *out = CN_NULL_VALUE;
        return CENOTE_OK;
    }
    if (is_binary) return parse_hex(type, text, scratch, out, err);
    if (type->id == CN_TYPE_BOOLEAN) return cn_value_parse(type, text, out, err);
    if (type->id <= CN_TYPE_DECIMAL) return parse_number(type, spelling->decimal_mark, text, out, err);
    if (type->id == CN_TYPE_DATE || cn_type_is_timestamp(type)) return parse_date(type, spelling, text, out, err);
    return parse_time(type, text, out, err);
}
