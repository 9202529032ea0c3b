/* statistics.c: a ColumnStatistics message has a count of values, and one nested message that suits the type. */
#include "format/orc/statistics.h"

#include "column/value_text.h"
#include "format/orc/protobuf.h"

#include <math.h>

enum { VALUE_COUNT = 1, INTEGERS, DOUBLES, STRINGS, BOOLEANS, DECIMALS, DATES, BINARIES, TIMESTAMPS, HAS_NULL };
enum { MINIMUM = 1, MAXIMUM, SUM, LOWER_BOUND, UPPER_BOUND };
enum { BINARY_SUM = 1, TRUE_COUNT = 1, MINIMUM_UTC = 3, MAXIMUM_UTC };
/* The writer versions that first ordered strings by their bytes, kept timestamps in UTC, and had right bounds for
 * short decimals. */
enum { SOUND_STRINGS = 1, SOUND_TIMESTAMPS = 6, SOUND_JAVA_DECIMALS = 7 };
/* Bounds are whole milliseconds, and writers are a second off just before 1970. */
enum { ROUNDING_MS = 2000, ANY_ZONE_MS = 27 * 3600 * 1000 };

/* A field that is absent has the tag 0. */
typedef struct {
    cn_proto_field at[HAS_NULL + 1];
} fields;

static fields fields_of(cn_bytes message) {
    fields found = {0};
    for (cn_cursor cursor = cn_cursor_over(message); cn_cursor_left(&cursor);) {
        cn_proto_field field;
        if (cn_proto_next(&cursor, &field, NULL) != CENOTE_OK) return (fields){0};
        if (field.tag < CN_COUNT(found.at)) found.at[field.tag] = field;
    }
    return found;
}

static cn_value integer_bound(cn_proto_field field) {
    return (cn_value){.integer = cn_unzigzag(field.number), .is_null = !field.tag};
}

static cn_value real_bound(cn_proto_field field) {
    cn_value value = {.is_null = !field.tag};
    memcpy(&value.real, &field.number, sizeof value.real);
    return value;
}

static cn_value string_bound(cn_proto_field exact, cn_proto_field shortened) {
    cn_proto_field field = exact.tag ? exact : shortened;
    return (cn_value){.bytes = field.bytes, .is_null = !field.bytes.data};
}

static cn_value decimal_bound(cn_proto_field field, const cn_type *type) {
    cn_value value = {0};
    value.is_null = !field.bytes.size || !cn_text_to_decimal(field.bytes, type->precision, type->scale, &value.decimal);
    return value;
}

static cn_value timestamp_bound(cn_proto_field field, int64_t slack_ms, const cn_type *type) {
    cn_value value = integer_bound(field);
    value.is_null |= __builtin_add_overflow(value.integer, slack_ms, &value.integer);
    value.is_null |= __builtin_mul_overflow(value.integer, cn_type_ticks_per_second(type) / 1000, &value.integer);
    return value;
}

static cn_stats between(cn_value min, cn_value max) { return (cn_stats){min, max, -1}; }

static cn_stats boolean_bounds(const fields *column) {
    cn_proto_field counts = fields_of(column->at[BOOLEANS].bytes).at[TRUE_COUNT];
    cn_cursor packed = cn_cursor_over(counts.bytes);
    uint64_t true_count = counts.number;
    if (!counts.tag || !column->at[VALUE_COUNT].tag ||
        (packed.data && cn_cursor_varint(&packed, &true_count, NULL) != CENOTE_OK))
        return CN_UNKNOWN_STATS;
    return between((cn_value){.integer = true_count == column->at[VALUE_COUNT].number},
                   (cn_value){.integer = true_count > 0});
}

static cn_stats bounds_of(const fields *column, const cn_orc_node *node, cn_orc_writer writer, bool in_utc) {
    fields of;
    switch (node->kind) {
    case CN_ORC_BOOLEAN: return boolean_bounds(column);
    case CN_ORC_BYTE:
    case CN_ORC_SHORT:
    case CN_ORC_INT:
    case CN_ORC_LONG:
    case CN_ORC_DATE:
        of = fields_of(column->at[node->kind == CN_ORC_DATE ? DATES : INTEGERS].bytes);
        return between(integer_bound(of.at[MINIMUM]), integer_bound(of.at[MAXIMUM]));
    case CN_ORC_FLOAT:
    case CN_ORC_DOUBLE:
        /* A NaN can make writers lose other values' bounds. The sum shows whether there was one. */
        of = fields_of(column->at[DOUBLES].bytes);
        if (!of.at[SUM].tag || isnan(real_bound(of.at[SUM]).real)) break;
        return between(real_bound(of.at[MINIMUM]), real_bound(of.at[MAXIMUM]));
    case CN_ORC_STRING:
    case CN_ORC_VARCHAR:
        if (writer.version < SOUND_STRINGS) break;
        of = fields_of(column->at[STRINGS].bytes);
        return between(string_bound(of.at[MINIMUM], of.at[LOWER_BOUND]),
                       string_bound(of.at[MAXIMUM], of.at[UPPER_BOUND]));
    case CN_ORC_DECIMAL:
        if (!node->precision || writer.version < (writer.is_java ? SOUND_JAVA_DECIMALS : SOUND_TIMESTAMPS)) break;
        of = fields_of(column->at[DECIMALS].bytes);
        return between(decimal_bound(of.at[MINIMUM], node->type), decimal_bound(of.at[MAXIMUM], node->type));
    case CN_ORC_TIMESTAMP:
    case CN_ORC_INSTANT:
        if (writer.version < SOUND_TIMESTAMPS) break;
        of = fields_of(column->at[TIMESTAMPS].bytes);
        return between(timestamp_bound(of.at[MINIMUM_UTC], in_utc ? -ROUNDING_MS : -ANY_ZONE_MS, node->type),
                       timestamp_bound(of.at[MAXIMUM_UTC], in_utc ? ROUNDING_MS : ANY_ZONE_MS, node->type));
    default: break;
    }
    return CN_UNKNOWN_STATS;
}

cn_stats cn_orc_statistics(cn_bytes message, const cn_orc_node *node, cn_orc_writer writer, int64_t row_count,
                           bool in_utc) {
    fields column = fields_of(message);
    cn_proto_field values = column.at[VALUE_COUNT], has_null = column.at[HAS_NULL];
    if (cn_type_is_nested(node->type) || !values.tag || values.number > (uint64_t)row_count) return CN_UNKNOWN_STATS;
    int64_t null_count = row_count - (int64_t)values.number;
    if (has_null.tag && (has_null.number != 0) != (null_count != 0)) return CN_UNKNOWN_STATS;
    cn_stats stats = bounds_of(&column, node, writer, in_utc);
    stats.null_count = null_count;
    return stats;
}

bool cn_orc_statistics_fit_nanoseconds(cn_bytes message) {
    fields of = fields_of(fields_of(message).at[TIMESTAMPS].bytes);
    for (int tag = MINIMUM; tag <= MAXIMUM_UTC; tag++) {
        int64_t ms = cn_unzigzag(of.at[tag].number);
        if (ms > INT64_MAX / 1000000 || ms < INT64_MIN / 1000000 - 1) return false;
    }
    return true;
}

uint64_t cn_orc_statistics_size_bytes(cn_bytes message) {
    const uint64_t most = UINT64_C(1) << 40;
    fields column = fields_of(message);
    uint64_t zigzag_sum =
        fields_of(column.at[STRINGS].bytes).at[SUM].number | fields_of(column.at[BINARIES].bytes).at[BINARY_SUM].number;
    return CN_MIN(zigzag_sum / 2, most) + CN_MIN(column.at[VALUE_COUNT].number, most) * sizeof(int64_t);
}
