/* statistics.c: decodes stored bounds. Whatever is in doubt is unknown: a wrong bound would lose rows silently. */
#include "format/parquet/read/statistics.h"

#include "format/parquet/read/convert.h"
#include "format/parquet/read/thrift.h"

static bool written_by(const cn_pq_file *file, const char *prefix) {
    cn_bytes writer = file->footer.created_by, wanted = cn_bytes_of(prefix);
    return writer.size >= wanted.size && memcmp(writer.data, wanted.data, wanted.size) == 0;
}

/* Before its version 4, Arrow's writer compared the bytes of decimals wrongly. */
static bool misorders_decimals(const cn_pq_file *file) {
    static const char *const writers[] = {"parquet-cpp version ", "parquet-cpp-arrow version 2.",
                                          "parquet-cpp-arrow version 3."};
    for (size_t i = 0; i < CN_COUNT(writers); i++)
        if (written_by(file, writers[i])) return true;
    return false;
}

static bool bounds_follow_type_order(const cn_pq_file *file, size_t index, bool is_legacy) {
    const cn_pq_leaf *leaf = &file->schema.leaves[index];
    if (!leaf->is_ordered) return false;
    /* Every writer has always ordered signed numbers in the same way. */
    bool is_signed_number = leaf->physical < CN_PARQUET_BYTE_ARRAY && !leaf->is_unsigned;
    if (is_legacy || file->footer.column_order_count != file->schema.root.leaf_count) return is_signed_number;
    int32_t order = file->footer.column_orders[index];
    if (leaf->conversion == CN_PQ_BIG_ENDIAN && misorders_decimals(file)) return false;
    return order == CN_PARQUET_TYPE_ORDER || (order == CN_PARQUET_IEEE_754_TOTAL_ORDER && cn_type_is_float(leaf->type));
}

static cn_value decode_bound(const cn_pq_leaf *leaf, cn_bytes stored) {
    cn_int128 held = 0;
    if (!stored.data) return CN_NULL_VALUE;
    /* A shortened string is still a bound. A number of the wrong size is not. */
    if (leaf->conversion == CN_PQ_BYTES) return (cn_value){.bytes = stored};
    if (leaf->stored_width && stored.size != leaf->stored_width) return CN_NULL_VALUE;
    cenote_status status =
        leaf->width ? cn_pq_convert(leaf, stored.data, 1, &held, NULL) : cn_pq_decimal_from_bytes(stored, &held, NULL);
    if (status != CENOTE_OK) return CN_NULL_VALUE;
    cn_column one = {.width = (uint32_t)cn_type_width(leaf->type), .length = 1, .values = &held};
    return cn_value_at(leaf->type, &one, 0);
}

static bool bounds_make_sense(const cn_type *type, const cn_stats *stats) {
    if (stats->min.is_null || stats->max.is_null) return false;
    /* A writer that let NaN into one bound may have spoilt the other with it. */
    if (cn_type_is_float(type)) return stats->min.real <= stats->max.real;
    return cn_value_compare(type, &stats->min, &stats->max) <= 0;
}

cn_stats cn_pq_stats_decode(const cn_pq_file *file, size_t index, cn_pq_stored_stats stored, int64_t row_count) {
    const cn_pq_leaf *leaf = &file->schema.leaves[index];
    cn_stats stats = CN_UNKNOWN_STATS;
    if (bounds_follow_type_order(file, index, stored.is_legacy)) {
        stats.min = decode_bound(leaf, stored.min);
        stats.max = decode_bound(leaf, stored.max);
        if (!bounds_make_sense(leaf->type, &stats)) stats = CN_UNKNOWN_STATS;
    }
    if (stored.null_count >= 0 && stored.null_count <= row_count) stats.null_count = stored.null_count;
    if (leaf->max_definition == 0) stats.null_count = 0;
    return stats;
}

cn_stats cn_pq_chunk_stats(const cn_pq_file *file, const cn_pq_group_info *group, size_t index) {
    cn_thrift in = cn_thrift_over(group->chunks[index].statistics);
    cn_pq_stored_stats current = {.null_count = -1}, legacy = {.is_legacy = true};
    bool is_exact = true;
    for (cn_thrift_field field = {0}; cn_thrift_next(&in, &field);) {
        switch (field.id) {
        case 1: legacy.max = cn_thrift_binary(&in, field.type); break;
        case 2: legacy.min = cn_thrift_binary(&in, field.type); break;
        case 3: current.null_count = cn_thrift_int(&in, field.type); break;
        case 5: current.max = cn_thrift_binary(&in, field.type); break;
        case 6: current.min = cn_thrift_binary(&in, field.type); break;
        case 7:
        case 8: is_exact &= cn_thrift_bool(&in, field.type); break;
        default: cn_thrift_skip(&in, field.type); break;
        }
    }
    legacy.null_count = current.null_count;
    /* Cutting bytes off a decimal makes it another number altogether. */
    if (!is_exact && file->schema.leaves[index].conversion == CN_PQ_BIG_ENDIAN)
        current.min = current.max = (cn_bytes){0};
    return cn_pq_stats_decode(file, index, current.min.data ? current : legacy, group->row_count);
}
