/* partition_time.c: fills in the pattern, and parses the result by a pattern of java.time. Where Java would bend an
 * impossible date into a real one, there is no time here, so the partition stays. */
#include "history/upkeep/partition_time.h"

#include "column/value_text.h"

#include <ctype.h>

enum { YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, FRACTION, FIELDS };
static const char letters[] = "yMdHmsS";
#define MAX_DIGITS 9

/* Java parses what its own objects print. For a DATE that is the number of days. */
static bool append_value(const cn_type *type, const cn_value *value, cn_buffer *out) {
    if (value->is_null) return false;
    switch (type->id) {
    case CN_TYPE_CHAR:
    case CN_TYPE_VARCHAR: cn_buffer_append(out, value->bytes.data, value->bytes.size); return true;
    case CN_TYPE_TINYINT:
    case CN_TYPE_SMALLINT:
    case CN_TYPE_INT:
    case CN_TYPE_BIGINT:
    case CN_TYPE_DATE: cn_buffer_printf(out, "%" PRId64, value->integer); return true;
    default: return false;
    }
}

/* The column with the longest name that `text` starts with, or -1. */
static ptrdiff_t column_at(const cn_type *row, const char *text) {
    ptrdiff_t best = -1;
    for (size_t i = 0; i < row->field_count; i++)
        if (cn_starts_with(text, row->fields[i].name) &&
            (best < 0 || strlen(row->fields[i].name) > strlen(row->fields[best].name)))
            best = (ptrdiff_t)i;
    return best;
}

static bool fill_pattern(const cn_type *row, const cn_value *values, const char *pattern, cn_buffer *out) {
    if (!pattern) return append_value(row->fields[0].type, &values[0], out);
    while (*pattern) {
        ptrdiff_t column = *pattern == '$' ? column_at(row, pattern + 1) : -1;
        if (column < 0) {
            cn_buffer_append(out, pattern++, 1);
            continue;
        }
        if (!append_value(row->fields[column].type, &values[column], out)) return false;
        pattern += 1 + strlen(row->fields[column].name);
    }
    return true;
}

/* A field and its number of letters, or else one character of literal text. */
typedef struct {
    int field; /* or -1 */
    size_t width;
    char literal;
} token;

typedef struct {
    const char *at;
    bool quoted, unsupported;
} format_cursor;

static bool next_token(format_cursor *format, token *out) {
    for (; format->at[0] == '\'' && format->at[1] != '\''; format->at++) format->quoted = !format->quoted;
    char letter = *format->at;
    *out = (token){-1, 1, letter};
    if (!letter) return false;
    if (letter == '\'') {
        out->width = 2;
    } else if (!format->quoted && (isalpha((unsigned char)letter) || strchr("[]{}#", letter))) {
        const char *known = strchr(letters, letter == 'u' ? 'y' : letter);
        while (format->at[out->width] == letter) out->width++;
        out->field = known ? (int)(known - letters) : -1;
        format->unsupported |= !known || out->width > (out->field == YEAR || out->field == FRACTION ? MAX_DIGITS : 2);
    }
    format->at += out->width;
    return !format->unsupported;
}

static bool parse_field(token field, const char **text, int64_t *out) {
    size_t most = field.width > 1 ? field.width : field.field == YEAR ? 4 : field.field == FRACTION ? MAX_DIGITS : 2;
    size_t digits = 0;
    for (*out = 0; digits < most && isdigit((unsigned char)**text); digits++) *out = *out * 10 + (*(*text)++ - '0');
    if (field.field == YEAR && field.width == 2) *out += 2000;
    return digits >= field.width;
}

static int64_t time_of(const int64_t *fields) {
    if (fields[YEAR] < 1 || fields[MONTH] < 1 || fields[MONTH] > 12 || fields[DAY] < 1) return CN_ABSENT;
    if (fields[YEAR] > 9999 || fields[HOUR] > 23 || fields[MINUTE] > 59 || fields[SECOND] > 59) return CN_ABSENT;
    int64_t days = cn_date_to_days((cn_date){(int32_t)fields[YEAR], (int32_t)fields[MONTH], (int32_t)fields[DAY]});
    if (cn_date_from_days(days).day != fields[DAY]) return CN_ABSENT;
    return (((days * 24 + fields[HOUR]) * 60 + fields[MINUTE]) * 60 + fields[SECOND]) * 1000;
}

static int64_t parse_time(const char *formatter, const char *text) {
    format_cursor format = {.at = formatter};
    int64_t fields[FIELDS] = {0};
    for (token next; next_token(&format, &next);)
        if (next.field < 0 ? *text++ != next.literal : !parse_field(next, &text, &fields[next.field])) return CN_ABSENT;
    return *text ? CN_ABSENT : time_of(fields);
}

static cenote_status check_formatter(const char *formatter, cenote_error *err) {
    format_cursor format = {.at = formatter};
    for (token next; next_token(&format, &next);) continue;
    if (!format.unsupported && !format.quoted) return CENOTE_OK;
    return cn_fail(err, CENOTE_UNSUPPORTED,
                   "partition.timestamp-formatter=%s is not supported: its fields must be y, M, d, H, m, s or S, as "
                   "numbers",
                   formatter);
}

cenote_status cn_partition_time(const cn_table_config *config, const cn_value *values, int64_t *out_ms,
                                cenote_error *err) {
    static const char *const usual[] = {"y-M-d", "y-M-d H:m:s", "y-M-d H:m:s.S"};
    const char *pattern = cn_options_text(&config->options, "partition.timestamp-pattern", NULL);
    const char *formatter = cn_options_text(&config->options, "partition.timestamp-formatter", NULL);
    CN_AUTO(cn_buffer) filled = {0};
    *out_ms = CN_ABSENT;
    if (formatter) CN_TRY(check_formatter(formatter, err));
    if (!fill_pattern(config->partition.type, values, pattern, &filled)) return CENOTE_OK;
    const char *text = cn_buffer_text(&filled);
    CN_TRY(cn_buffer_check(&filled, err));
    if (strlen(text) != filled.size) return CENOTE_OK;
    if (formatter) *out_ms = parse_time(formatter, text);
    for (size_t i = 0; !formatter && *out_ms == CN_ABSENT && i < CN_COUNT(usual); i++)
        *out_ms = parse_time(usual[i], text);
    return CENOTE_OK;
}
