/* partition_path.c: spells a partition's values as directory names, as Java does and as other writers have. */
#include "base/utf8.h"
#include "column/value_text.h"
#include "meta/partition.h"
#include "meta/paths.h"

#include <stdio.h>

#define NANOS_PER_SECOND 1000000000
#define SECONDS_PER_DAY 86400

typedef enum { STYLE_LEGACY, STYLE_CAST, STYLE_PYTHON } text_style;

static void append_date(int64_t days, bool signed_year, cn_buffer *out) {
    cn_date date = cn_date_from_days(days);
    const char *sign = date.year < 0 ? "-" : signed_year && date.year > 9999 ? "+" : "";
    cn_buffer_printf(out, "%s%04d-%02d-%02d", sign, abs(date.year), date.month, date.day);
}

static void append_clock(int64_t second_of_day, bool with_seconds, cn_buffer *out) {
    cn_buffer_printf(out, "%02d:%02d", (int)(second_of_day / 3600), (int)(second_of_day / 60 % 60));
    if (with_seconds) cn_buffer_printf(out, ":%02d", (int)(second_of_day % 60));
}

/* At most `most` digits. Trailing zeros go, `step` at a time, down to `least` digits. */
static void append_fraction(int64_t nanos, int most, int least, int step, cn_buffer *out) {
    char digits[24];
    snprintf(digits, sizeof digits, "%09d", (int)nanos);
    int count = 9;
    while (count - step >= least && strspn(digits + count - step, "0") >= (size_t)step) count -= step;
    count = CN_MIN(count, most);
    if (count > 0) cn_buffer_printf(out, ".%.*s", count, digits);
}

static void append_python_fraction(int64_t nanos, cn_buffer *out) {
    if (nanos >= 1000) append_fraction(nanos, 6, 6, 1, out);
}

static void append_timestamp(const cn_type *type, int64_t ticks, text_style style, cn_buffer *out) {
    int64_t per_second = cn_type_ticks_per_second(type), seconds = cn_floor_div(ticks, per_second);
    int64_t nanos = cn_floor_mod(ticks, per_second) * (NANOS_PER_SECOND / per_second);
    int64_t second_of_day = cn_floor_mod(seconds, SECONDS_PER_DAY);
    append_date(cn_floor_div(seconds, SECONDS_PER_DAY), style == STYLE_LEGACY, out);
    cn_buffer_append_byte(out, style == STYLE_LEGACY ? 'T' : ' ');
    append_clock(second_of_day, style != STYLE_LEGACY || second_of_day % 60 || nanos, out);
    if (style == STYLE_LEGACY) append_fraction(nanos, 9, 0, 3, out);
    if (style == STYLE_CAST) append_fraction(nanos, 9, type->precision, 1, out);
    if (style == STYLE_PYTHON) append_python_fraction(nanos, out);
}

static void append_time(const cn_type *type, int64_t millis, text_style style, cn_buffer *out) {
    int64_t nanos = cn_floor_mod(millis, 1000) * 1000000;
    append_clock(cn_floor_mod(cn_floor_div(millis, 1000), SECONDS_PER_DAY), true, out);
    if (style == STYLE_PYTHON)
        append_python_fraction(nanos, out);
    else
        append_fraction(nanos, type->precision, 1, 1, out);
}

/* Python has Java's digits, but spells the exponent differently and uses one less often. */
static void append_python_real(double value, cn_buffer *out) {
    CN_AUTO(cn_buffer) java = {0};
    cn_format_java_real(value, false, &java);
    const char *text = cn_buffer_text(&java), *mark = strchr(text, 'E');
    out->failed |= java.failed;
    if (*text == '-') cn_buffer_append_byte(out, (uint8_t)*text++);
    if (!mark) {
        cn_buffer_append_text(out, *text == 'N' ? "nan" : *text == 'I' ? "inf" : text);
        return;
    }
    int exponent = (int)strtol(mark + 1, NULL, 10), count = (int)(mark - text) - 2;
    const char *fraction = text + 2;
    if (count == 1 && *fraction == '0') count = 0;
    if (exponent < -4 || exponent >= 16)
        cn_buffer_printf(out, "%c%s%.*se%+03d", *text, count ? "." : "", count, fraction, exponent);
    else if (exponent < 0)
        cn_buffer_printf(out, "0.000%c%.*s", *text, count, fraction);
    else if (count > exponent)
        cn_buffer_printf(out, "%c%.*s.%.*s", *text, exponent, fraction, count - exponent, fraction + exponent);
    else
        cn_buffer_printf(out, "%c%.*s%.*s.0", *text, count, fraction, exponent - count, "000000000000000");
}

static void append_value(const cn_type *type, const cn_value *value, text_style style, cn_buffer *out) {
    bool python = style == STYLE_PYTHON;
    if (cn_type_layout(type) == CN_LAYOUT_BYTES)
        cn_buffer_append(out, value->bytes.data, value->bytes.size);
    else if (cn_type_is_timestamp(type))
        append_timestamp(type, value->integer, style, out);
    else if (style == STYLE_LEGACY && (type->id == CN_TYPE_DATE || type->id == CN_TYPE_TIME))
        cn_buffer_printf(out, "%" PRId64, value->integer);
    else if (type->id == CN_TYPE_DATE)
        append_date(value->integer, true, out);
    else if (type->id == CN_TYPE_TIME)
        append_time(type, value->integer, style, out);
    else if (cn_type_is_float(type) && python)
        append_python_real(value->real, out);
    else if (cn_type_is_float(type))
        cn_format_java_real(value->real, type->id == CN_TYPE_FLOAT, out);
    else if (type->id == CN_TYPE_BOOLEAN && python)
        cn_buffer_append_text(out, value->integer ? "True" : "False");
    else
        cn_value_format(type, value, out);
}

void cn_value_format_legacy(const cn_type *type, const cn_value *value, cn_buffer *out) {
    append_value(type, value, STYLE_LEGACY, out);
}

/* Java's Character.isWhitespace leaves out the no-break spaces, and Python's str.isspace does not. */
static bool is_space(uint32_t point, bool python) {
    if (point == 0x85 || point == 0xa0 || point == 0x2007 || point == 0x202f) return python;
    return (point >= 0x09 && point <= 0x0d) || (point >= 0x1c && point <= 0x20) || point == 0x1680 ||
           (point >= 0x2000 && point <= 0x200a) || point == 0x2028 || point == 0x2029 || point == 0x205f ||
           point == 0x3000;
}

static bool is_blank(cn_bytes text, bool python) {
    while (text.size > 0) {
        uint32_t point;
        size_t size = cn_utf8_decode(text, &point);
        if (size == 0 || !is_space(point, python)) return false;
        text = (cn_bytes){text.data + size, text.size - size};
    }
    return true;
}

static void append_component(cn_bytes text, bool escape, cn_buffer *out) {
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        if (byte == 0 || (escape && (byte < 0x20 || byte == 0x7f || strchr("\"#%'*/:=?\\{}[]^", byte))))
            cn_buffer_printf(out, "%%%02X", byte);
        else
            cn_buffer_append_byte(out, byte);
    }
}

/* Replaces `text` with the value of partition column `index`, before any escaping. */
static cenote_status spell_field(const cn_table_config *config, cn_bytes partition, size_t index, cn_spelling spelling,
                                 cn_buffer *text, cenote_error *err) {
    bool python = spelling == CN_SPELLING_PYTHON || spelling == CN_SPELLING_PYTHON_NAIVE;
    bool legacy = config->legacy_partition_names != (spelling == CN_SPELLING_OTHER_STYLE);
    const cn_field *field = &config->partition.type->fields[index];
    cn_value value;
    CN_TRY(
        cn_context(cn_row_field(partition, index, field->type, &value, err), err, "partition column %s", field->name));
    text->size = 0;
    if (!value.is_null)
        append_value(field->type, &value, python ? STYLE_PYTHON : legacy ? STYLE_LEGACY : STYLE_CAST, text);
    if (!value.is_null && spelling == CN_SPELLING_PYTHON && field->type->id == CN_TYPE_TIMESTAMP_LTZ)
        cn_buffer_append_text(text, "+00:00");
    CN_TRY(cn_buffer_check(text, err));
    /* Java would replace the bad bytes, and so look in another directory. */
    if (cn_utf8_valid_size(cn_buffer_bytes(text)) != text->size)
        return cn_fail(err, CENOTE_UNSUPPORTED, "a value of the partition column '%s' is not UTF-8", field->name);
    if (is_blank(cn_buffer_bytes(text), python)) {
        text->size = 0;
        cn_buffer_append_text(text, config->default_partition_name);
    }
    return cn_buffer_check(text, err);
}

cenote_status cn_partition_path(const cn_table_config *config, cn_bytes partition, cn_spelling spelling, cn_buffer *out,
                                cenote_error *err) {
    bool python = spelling == CN_SPELLING_PYTHON || spelling == CN_SPELLING_PYTHON_NAIVE;
    CN_AUTO(cn_buffer) text = {0};
    for (size_t i = 0; i < config->partition.count; i++) {
        CN_TRY(spell_field(config, partition, i, spelling, &text, err));
        append_component(cn_bytes_of(config->partition.type->fields[i].name), !python, out);
        cn_buffer_append_byte(out, '=');
        append_component(cn_buffer_bytes(&text), !python, out);
        cn_buffer_append_byte(out, '/');
    }
    return cn_buffer_check(out, err);
}

cenote_status cn_partition_spec(const cn_table_config *config, cn_bytes partition, cn_arena *arena, cn_options *out,
                                cenote_error *err) {
    CN_AUTO(cn_buffer) text = {0};
    cn_options spec = {0};
    for (size_t i = 0; i < config->partition.count; i++) {
        const char *column = config->partition.type->fields[i].name;
        CN_TRY(spell_field(config, partition, i, CN_SPELLING_JAVA, &text, err));
        if (strlen(cn_buffer_text(&text)) != text.size)
            return cn_fail(err, CENOTE_UNSUPPORTED, "a value of the partition column '%s' holds a NUL", column);
        CN_TRY(cn_options_set(&spec, arena, column, cn_buffer_text(&text), err));
    }
    *out = spec;
    return CENOTE_OK;
}

cenote_status cn_partition_name(const cn_table_config *config, const cn_options *spec, bool only_values, cn_buffer *out,
                                cenote_error *err) {
    for (size_t i = 0; i < config->partition.count; i++) {
        const char *column = config->partition.type->fields[i].name, *value = cn_options_text(spec, column, NULL);
        if (!value) return cn_fail(err, CENOTE_CORRUPT, "a partition has no value for the column '%s'", column);
        if (i > 0) cn_buffer_append_byte(out, '/');
        if (!only_values) {
            append_component(cn_bytes_of(column), true, out);
            cn_buffer_append_byte(out, '=');
        }
        append_component(cn_bytes_of(value), true, out);
    }
    return cn_buffer_check(out, err);
}
