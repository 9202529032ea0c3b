/* terms.c: computes Paimon's transforms as Java does, and fails on a value for which it could not. */
#include "table/query/rules.h"

#include "base/utf8.h"
#include "column/builder.h"
#include "column/cast.h"
#include "column/java_text.h"
#include "column/type_text.h"

#include <utf8proc.h>

#define SHARP_S 0xdf

/* Unicode maps these to several characters, or by what is around them. */
static bool has_special_case(uint32_t point, bool upper) {
    if (!upper) return point == 0x130 || point == 0x3a3;
    return point == 0x149 || point == 0x1f0 || point == 0x390 || point == 0x3b0 || point == 0x587 ||
           (point >= 0x1e96 && point <= 0x1e9a) || (point >= 0x1f50 && point <= 0x1fff) ||
           (point >= 0xfb00 && point <= 0xfb17);
}

static cenote_status change_case(cn_bytes text, bool upper, cn_buffer *out, cenote_error *err) {
    for (size_t size; text.size > 0; text = (cn_bytes){text.data + size, text.size - size}) {
        uint32_t point = 0;
        uint8_t encoded[4];
        size = cn_utf8_decode(text, &point);
        if (size == 0 || has_special_case(point, upper))
            return cn_fail(err, CENOTE_UNSUPPORTED,
                           "the catalog's rule changes the case of a character for which that is not supported");
        int32_t changed = upper ? utf8proc_toupper((int32_t)point) : utf8proc_tolower((int32_t)point);
        if (upper && point == SHARP_S)
            cn_buffer_append_text(out, "SS");
        else
            cn_buffer_append(out, encoded, cn_utf8_encode((uint32_t)changed, encoded));
    }
    return CENOTE_OK;
}

static cn_value input_at(const cn_term_input *input, const cn_column *columns, size_t row) {
    return input->column < 0 ? input->literal : cn_value_at(input->type, &columns[input->column], row);
}

static cenote_status compute_text(const cn_term *term, const cn_column *columns, size_t row, cn_buffer *out,
                                  bool *is_null, cenote_error *err) {
    cn_value first = input_at(term->inputs, columns, row);
    *is_null = first.is_null;
    if (first.is_null) return CENOTE_OK;
    if (term->kind == CN_TERM_UPPER || term->kind == CN_TERM_LOWER)
        return change_case(first.bytes, term->kind == CN_TERM_UPPER, out, err);
    if (term->kind != CN_TERM_CONCAT_WS) cn_java_format(term->inputs->type, &first, out);
    for (size_t i = 1, joined = 0; i < term->input_count; i++) {
        cn_value next = input_at(&term->inputs[i], columns, row);
        *is_null |= next.is_null && term->kind == CN_TERM_CONCAT;
        if (next.is_null) continue;
        if (term->kind == CN_TERM_CONCAT_WS && joined++ > 0) cn_buffer_append(out, first.bytes.data, first.bytes.size);
        cn_buffer_append(out, next.bytes.data, next.bytes.size);
    }
    return CENOTE_OK;
}

static cenote_status compute_texts(cenote_context *context, const cn_term *term, const cn_column *columns,
                                   size_t length, cn_column *out, cenote_error *err) {
    CN_AUTO(cn_builder) builder = {0};
    CN_AUTO(cn_buffer) text = {0};
    CN_TRY(cn_builder_init(context, term->type, &builder, err));
    for (size_t row = 0; row < length; row++) {
        bool is_null;
        text.size = 0;
        CN_TRY(compute_text(term, columns, row, &text, &is_null, err));
        if (term->kind == CN_TERM_CAST) cn_utf8_mend(&text);
        CN_TRY(cn_buffer_check(&text, err));
        CN_TRY(cn_builder_append(&builder, (cn_value){.bytes = cn_buffer_bytes(&text), .is_null = is_null}, err));
    }
    return cn_builder_finish(&builder, out, err);
}

/* Where no value is lost, a cast between numbers is the same everywhere. The error would quote a guarded value. */
static cenote_status cast(cenote_context *context, const cn_term *term, const cn_column *columns, cn_column *out,
                          cenote_error *err) {
    const cn_type *from = term->inputs->type, *to = term->type;
    bool are_numbers = from->id >= CN_TYPE_TINYINT && from->id <= CN_TYPE_DECIMAL && to->id >= CN_TYPE_TINYINT &&
                       to->id <= CN_TYPE_DECIMAL;
    if ((are_numbers || cn_type_equal(from, to)) &&
        cn_cast(context, &columns[term->inputs->column], from, to, out, NULL, NULL) == CENOTE_OK)
        return CENOTE_OK;
    return cn_fail(err, CENOTE_UNSUPPORTED, "the catalog's rule has a cast from %s to %s, which is not supported%s",
                   cn_type_name(from).text, cn_type_name(to).text, are_numbers ? " where it loses digits" : "");
}

cenote_status cn_term_compute(cenote_context *context, const cn_term *term, const cn_column *columns, size_t length,
                              cn_column *out, cenote_error *err) {
    if (term->kind == CN_TERM_NULL) return cn_column_new_nulls(context, term->type, length, out, err);
    if (term->kind == CN_TERM_FIELD) return cn_column_share(&columns[term->inputs->column], out, err);
    if (term->kind == CN_TERM_CAST && !cn_type_equal(term->type, cn_type_simple(CN_TYPE_VARCHAR, true)))
        return cast(context, term, columns, out, err);
    return compute_texts(context, term, columns, length, out, err);
}
