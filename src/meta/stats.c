/* stats.c: statistics to and from the binary rows of manifests. */
#include "meta/stats.h"

#include "base/utf8.h"

#define KEY_STATS_LENGTH 128
#define LAST_CODE_POINT 0x10ffff

static bool is_nan(const cn_type *type, const cn_value *value) {
    return cn_type_is_float(type) && !value->is_null && value->real != value->real;
}

static bool has_arity(cn_bytes row, size_t expected) {
    size_t arity;
    return cn_row_arity(row, &arity, NULL) == CENOTE_OK && arity == expected;
}

/* Column `position` of `count`. Statistics of another width belong to other columns, so they say nothing. */
static cn_stats decode_column(const cn_type *type, const cn_row_stats *stats, size_t position, size_t count) {
    cn_stats column = CN_UNKNOWN_STATS;
    if (!has_arity(stats->min, count) || !has_arity(stats->max, count)) return column;
    if (cn_row_field(stats->min, position, type, &column.min, NULL) != CENOTE_OK || is_nan(type, &column.min))
        column.min = CN_NULL_VALUE;
    if (cn_row_field(stats->max, position, type, &column.max, NULL) != CENOTE_OK || is_nan(type, &column.max))
        column.max = CN_NULL_VALUE;
    if (stats->null_counts.count == count) column.null_count = CN_MAX(stats->null_counts.items[position], -1);
    return column;
}

void cn_stats_decode(const cn_type *row, const cn_row_stats *stats, const bool *wanted, cn_stats *out) {
    for (size_t i = 0; i < row->field_count; i++)
        if (!wanted || wanted[i]) out[i] = decode_column(row->fields[i].type, stats, i, row->field_count);
}

void cn_stats_decode_values(const cn_type *file_schema_row, const cn_data_file *file, const bool *wanted,
                            cn_stats *out) {
    cn_names columns = file->value_stats_columns.items ? file->value_stats_columns : file->write_columns;
    if (!columns.items) {
        cn_stats_decode(file_schema_row, &file->value_stats, wanted, out);
        return;
    }
    for (size_t i = 0; i < file_schema_row->field_count; i++) {
        if (wanted && !wanted[i]) continue;
        const cn_field *field = &file_schema_row->fields[i];
        ptrdiff_t position = cn_names_find(columns, field->name);
        out[i] = position < 0 ? CN_UNKNOWN_STATS
                              : decode_column(field->type, &file->value_stats, (size_t)position, columns.count);
    }
}

static bool is_altered(const cn_data_file *file, const cn_type *type) {
    return type->id == CN_TYPE_BLOB || (type->id == CN_TYPE_CHAR && cn_ends_with(file->name, ".orc"));
}

static bool is_near_1970_in_orc(const cn_data_file *file, const cn_type *type, const cn_value *value) {
    int64_t second = cn_type_ticks_per_second(type);
    return cn_type_is_timestamp(type) && !value->is_null && value->integer >= -second && value->integer < second &&
           cn_ends_with(file->name, ".orc");
}

void cn_stats_as_read(const cn_data_file *file, const cn_type *type, cn_stats *stats) {
    if (is_altered(file, type)) stats->min = stats->max = CN_NULL_VALUE;
    if (is_near_1970_in_orc(file, type, &stats->max)) stats->max.integer = cn_type_ticks_per_second(type);
}

bool cn_leaf_holds_as_written(const cn_data_file *file, const cn_predicate *leaf) {
    for (size_t i = 0; i < leaf->value_count; i++)
        if (is_near_1970_in_orc(file, leaf->type, &leaf->values[i])) return false;
    return !is_altered(file, leaf->type);
}

cenote_status cn_partition_stats(const cn_type *partition_type, cn_manifest_entries entries, cn_arena *arena,
                                 cn_stats **out, cenote_error *err) {
    CN_NEW(*out, arena, partition_type->field_count, err);
    for (size_t c = 0; c < partition_type->field_count; c++) {
        const cn_type *type = partition_type->fields[c].type;
        cn_stats stats = {CN_NULL_VALUE, CN_NULL_VALUE, 0};
        for (size_t i = 0; i < entries.count; i++) {
            cn_value value;
            CN_TRY(cn_row_field(entries.items[i].partition, c, type, &value, err));
            stats.null_count += value.is_null;
            if (value.is_null) continue;
            if (stats.min.is_null || cn_value_compare(type, &value, &stats.min) < 0) stats.min = value;
            if (stats.max.is_null || cn_value_compare(type, &value, &stats.max) > 0) stats.max = value;
        }
        (*out)[c] = stats;
    }
    return CENOTE_OK;
}

/* Makes `text`, which has three spare bytes, greater than all that start with it. Returns its size, or 0 if none is. */
static size_t raise_string(uint8_t *text, size_t size) {
    while (size > 0) {
        size_t start = size - 1;
        while (start > 0 && (text[start] & 0xc0) == 0x80) start--;
        uint32_t point;
        if (cn_utf8_decode((cn_bytes){text + start, size - start}, &point) != 0 && point < LAST_CODE_POINT)
            return start + cn_utf8_encode(point == 0xd7ff ? 0xe000 : point + 1, text + start);
        size = start;
    }
    return 0;
}

static size_t raise_binary(uint8_t *bytes, size_t size) {
    while (size > 0 && bytes[size - 1] == 0xff) size--;
    if (size > 0) bytes[size - 1]++;
    return size;
}

static cenote_status truncate_bounds(const cn_type *type, size_t length, cn_stats *stats, cn_arena *scratch,
                                     cenote_error *err) {
    bool is_text = cn_type_is_string(type);
    cn_bytes *min = &stats->min.bytes, *max = &stats->max.bytes;
    min->size = is_text ? cn_utf8_prefix_size(*min, length) : CN_MIN(min->size, length);
    size_t size = is_text ? cn_utf8_prefix_size(*max, length) : CN_MIN(max->size, length);
    if (size == max->size) return CENOTE_OK;
    uint8_t *raised;
    CN_NEW(raised, scratch, size + 3, err);
    memcpy(raised, max->data, size);
    *max = (cn_bytes){raised, is_text ? raise_string(raised, size) : raise_binary(raised, size)};
    if (max->size == 0) stats->min = stats->max = CN_NULL_VALUE;
    return CENOTE_OK;
}

static cenote_status apply_mode(const cn_type *type, cn_stats_mode mode, cn_stats *stats, cn_arena *scratch,
                                cenote_error *err) {
    if (mode.kind == CN_STATS_NONE) stats->null_count = -1;
    /* Readers disagree on how NaN compares, but all keep a file whose bounds are unknown. */
    if (mode.kind < CN_STATS_TRUNCATE || stats->min.is_null || stats->max.is_null || cn_type_is_nested(type) ||
        is_nan(type, &stats->min) || is_nan(type, &stats->max)) {
        stats->min = stats->max = CN_NULL_VALUE;
        return CENOTE_OK;
    }
    if (mode.kind == CN_STATS_FULL || cn_type_layout(type) != CN_LAYOUT_BYTES) return CENOTE_OK;
    return truncate_bounds(type, (size_t)mode.length, stats, scratch, err);
}

static cenote_status encode_row(const cn_type *row, const cn_value *values, cn_arena *arena, cn_bytes *out,
                                cenote_error *err) {
    CN_AUTO(cn_buffer) bytes = {0};
    cn_row_encode(row, values, &bytes);
    CN_TRY(cn_buffer_check(&bytes, err));
    out->size = bytes.size;
    CN_SET(out->data, cn_arena_copy(arena, bytes.data, bytes.size), err);
    return CENOTE_OK;
}

/* If `dense_columns` is not NULL, columns of which nothing is known are left out, and the others are named there. */
static cenote_status encode(const cn_type *row, const cn_stats *stats, const cn_stats_mode *modes, cn_arena *arena,
                            cn_row_stats *out, cn_names *dense_columns, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_value *mins, *maxes;
    cn_field *fields;
    size_t count = 0;
    CN_NEW(mins, &scratch, row->field_count, err);
    CN_NEW(maxes, &scratch, row->field_count, err);
    CN_NEW(fields, &scratch, row->field_count, err);
    CN_NEW(out->null_counts.items, arena, row->field_count, err);
    for (size_t i = 0; i < row->field_count; i++) {
        cn_stats column = stats[i];
        CN_TRY(apply_mode(row->fields[i].type, modes ? modes[i] : (cn_stats_mode){CN_STATS_FULL, 0}, &column, &scratch,
                          err));
        if (dense_columns && column.min.is_null && column.null_count < 0) continue;
        mins[count] = column.min;
        maxes[count] = column.max;
        out->null_counts.items[count] = column.null_count < 0 ? CN_ABSENT : column.null_count;
        fields[count++] = row->fields[i];
    }
    out->null_counts.count = count;
    if (count < row->field_count) {
        dense_columns->count = count;
        CN_NEW(dense_columns->items, arena, count, err);
        for (size_t i = 0; i < count; i++) CN_SET(dense_columns->items[i], cn_arena_text(arena, fields[i].name), err);
    }
    cn_type kept = {CN_TYPE_ROW, .fields = fields, .field_count = count};
    CN_TRY(encode_row(&kept, mins, arena, &out->min, err));
    return encode_row(&kept, maxes, arena, &out->max, err);
}

cenote_status cn_stats_encode(const cn_type *row, const cn_stats *stats, const cn_stats_mode *modes, cn_arena *arena,
                              cn_row_stats *out, cenote_error *err) {
    return encode(row, stats, modes, arena, out, NULL, err);
}

cenote_status cn_data_file_set_stats(cn_data_file *file, const cn_table_config *config, const cn_stats *table_stats,
                                     cn_arena *arena, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_stats *key_stats;
    cn_stats_mode *key_modes;
    CN_NEW(key_stats, &scratch, config->key.count, err);
    CN_NEW(key_modes, &scratch, config->key.count, err);
    for (size_t i = 0; i < config->key.count; i++) {
        key_stats[i] = table_stats[config->key.indexes[i]];
        key_modes[i] = (cn_stats_mode){CN_STATS_TRUNCATE, KEY_STATS_LENGTH};
    }
    CN_TRY(cn_stats_encode(config->key.type, key_stats, key_modes, arena, &file->key_stats, err));
    file->value_stats_columns = (cn_names){0};
    return encode(config->schema->type, table_stats, config->stats_modes, arena, &file->value_stats,
                  config->dense_stats ? &file->value_stats_columns : NULL, err);
}
