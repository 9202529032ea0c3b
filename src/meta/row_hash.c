/* row_hash.c: MurmurHash3 (x86, 32 bits, seed 42) of binary rows.
 * The batch form never builds the rows. It keeps a running hash for each row of a block, and mixes in the header, then
 * each column's slots, then each column's payloads, which is the order of a row's bytes. */
#include "format/avro/wire.h"
#include "meta/row.h"
#include "meta/row_layout.h"

#define SEED 42
#define BLOCK_ROWS 512

static CN_ALWAYS_INLINE uint32_t rotate(uint32_t value, int bits) { return value << bits | value >> (32 - bits); }

static CN_ALWAYS_INLINE uint32_t mix(uint32_t hash, uint32_t word) {
    return rotate(hash ^ (rotate(word * 0xcc9e2d51u, 15) * 0x1b873593u), 13) * 5 + 0xe6546b64u;
}

static CN_ALWAYS_INLINE uint32_t mix_pair(uint32_t hash, uint64_t words) {
    return mix(mix(hash, (uint32_t)words), (uint32_t)(words >> 32));
}

static CN_ALWAYS_INLINE uint32_t finish(uint32_t hash, uint32_t size_bytes) {
    hash ^= size_bytes;
    hash = (hash ^ hash >> 16) * 0x85ebca6bu;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35u;
    return hash ^ hash >> 16;
}

int32_t cn_row_hash(cn_bytes row) {
    uint32_t hash = SEED;
    for (size_t at = CN_ROW_PREFIX_BYTES; at + 4 <= row.size; at += 4) hash = mix(hash, cn_load_le32(row.data + at));
    return (int32_t)finish(hash, (uint32_t)(row.size - CN_ROW_PREFIX_BYTES));
}

typedef struct {
    size_t start, count;
    uint32_t hashes[BLOCK_ROWS];
    uint32_t sizes[BLOCK_ROWS]; /* of each row so far, so also the offset of its next payload */
    uint64_t words[BLOCK_ROWS];
} block;

/* The first `size` (0 to 7) bytes. Columns are padded, so eight can always be loaded. */
static CN_ALWAYS_INLINE uint64_t load_short(const uint8_t *bytes, size_t size) {
    return cn_load_le64(bytes) & (((uint64_t)1 << (8 * size)) - 1);
}

static CN_ALWAYS_INLINE uint64_t reserve_payload(block *rows, size_t i, uint32_t low_half, size_t room) {
    uint64_t slot = (uint64_t)rows->sizes[i] << 32 | low_half;
    rows->sizes[i] += (uint32_t)room;
    return slot;
}

static CN_ALWAYS_INLINE void mix_words(block *rows) {
    for (size_t i = 0; i < rows->count; i++) rows->hashes[i] = mix_pair(rows->hashes[i], rows->words[i]);
}

static CN_ALWAYS_INLINE void load_slots(block *rows, const cn_column *column, size_t width) {
    const uint8_t *values = (const uint8_t *)column->values + rows->start * width;
    for (size_t i = 0; i < rows->count; i++) {
        const uint8_t *value = values + i * width;
        rows->words[i] = width == 1   ? *value
                         : width == 2 ? cn_load_le16(value)
                         : width == 4 ? cn_load_le32(value)
                                      : cn_load_le64(value);
    }
}

static CN_ALWAYS_INLINE void fixed_slots(block *rows, const cn_column *column) {
    switch (column->width) {
    case 1: load_slots(rows, column, 1); break;
    case 2: load_slots(rows, column, 2); break;
    case 4: load_slots(rows, column, 4); break;
    case 8: load_slots(rows, column, 8); break;
    default: load_slots(rows, column, 16); break;
    }
    for (size_t i = 0; column->null_count && i < rows->count; i++)
        if (!cn_bit_get(column->validity, rows->start + i)) rows->words[i] = 0;
}

static void bytes_slots(block *rows, const cn_column *column) {
    for (size_t i = 0; i < rows->count; i++) {
        cn_bytes bytes = cn_column_bytes_at(column, rows->start + i);
        if (cn_column_is_null(column, rows->start + i))
            rows->words[i] = 0;
        else if (bytes.size < 8)
            rows->words[i] = (bytes.size ? load_short(bytes.data, bytes.size) : 0) | (uint64_t)(0x80 | bytes.size)
                                                                                         << 56;
        else
            rows->words[i] = reserve_payload(rows, i, (uint32_t)bytes.size, cn_row_padded(bytes.size));
    }
}

static void mix_bytes_payloads(block *rows, const cn_column *column) {
    for (size_t i = 0; i < rows->count; i++) {
        cn_bytes bytes = cn_column_bytes_at(column, rows->start + i);
        if (bytes.size < 8 || cn_column_is_null(column, rows->start + i)) continue;
        uint32_t hash = rows->hashes[i];
        for (; bytes.size >= 8; bytes.data += 8, bytes.size -= 8) hash = mix_pair(hash, cn_load_le64(bytes.data));
        rows->hashes[i] = bytes.size ? mix_pair(hash, load_short(bytes.data, bytes.size)) : hash;
    }
}

static inline cn_row_time time_at(const cn_type *type, const cn_column *column, size_t row) {
    if (cn_column_is_null(column, row)) return (cn_row_time){0};
    return cn_row_split_time(type, ((const int64_t *)column->values)[row]);
}

static size_t decimal_at(const cn_type *type, const cn_column *column, size_t row, uint8_t out[16]) {
    memset(out, 0, 16);
    return cn_column_is_null(column, row) ? 0 : cn_avro_decimal_store(cn_value_at(type, column, row).decimal, out);
}

static CN_ALWAYS_INLINE void mix_slots(block *rows, const cn_type *type, const cn_column *column) {
    uint8_t bytes[16];
    if (cn_row_is_fine_timestamp(type)) {
        for (size_t i = 0; i < rows->count; i++)
            rows->words[i] = reserve_payload(rows, i, time_at(type, column, rows->start + i).nanos, 8);
    } else if (cn_row_is_wide_decimal(type)) {
        for (size_t i = 0; i < rows->count; i++)
            rows->words[i] = reserve_payload(rows, i, (uint32_t)decimal_at(type, column, rows->start + i, bytes), 16);
    } else if (column->layout == CN_LAYOUT_BYTES) {
        bytes_slots(rows, column);
    } else {
        fixed_slots(rows, column);
    }
    mix_words(rows);
}

static CN_ALWAYS_INLINE void mix_payloads(block *rows, const cn_type *type, const cn_column *column) {
    if (cn_row_is_fine_timestamp(type)) {
        for (size_t i = 0; i < rows->count; i++)
            rows->words[i] = (uint64_t)time_at(type, column, rows->start + i).millis;
        mix_words(rows);
    } else if (cn_row_is_wide_decimal(type)) {
        for (size_t i = 0; i < rows->count; i++) {
            uint8_t bytes[16];
            decimal_at(type, column, rows->start + i, bytes);
            rows->hashes[i] = mix_pair(mix_pair(rows->hashes[i], cn_load_le64(bytes)), cn_load_le64(bytes + 8));
        }
    } else if (column->layout == CN_LAYOUT_BYTES) {
        mix_bytes_payloads(rows, column);
    }
}

static CN_ALWAYS_INLINE void mix_header(block *rows, const cn_column_set *columns, const cn_batch *batch) {
    for (size_t word = 0; word < cn_row_header_bytes(columns->count) / 8; word++) {
        memset(rows->words, 0, rows->count * sizeof rows->words[0]);
        for (size_t c = 0; c < columns->count; c++) {
            const cn_column *column = &batch->children[columns->indexes[c]];
            size_t bit = CN_ROW_FIRST_NULL_BIT + c;
            for (size_t i = 0; bit / 64 == word && column->null_count && i < rows->count; i++)
                rows->words[i] |= (uint64_t)!cn_bit_get(column->validity, rows->start + i) << (bit % 64);
        }
        mix_words(rows);
    }
}

static CN_ALWAYS_INLINE void hash_rows(const cn_column_set *columns, const cn_batch *batch, int32_t *out) {
    block rows;
    for (rows.start = 0; rows.start < batch->length; rows.start += BLOCK_ROWS) {
        rows.count = CN_MIN(batch->length - rows.start, BLOCK_ROWS);
        for (size_t i = 0; i < rows.count; i++) {
            rows.hashes[i] = SEED;
            rows.sizes[i] = (uint32_t)cn_row_fixed_bytes(columns->count);
        }
        mix_header(&rows, columns, batch);
        for (size_t c = 0; c < columns->count; c++)
            mix_slots(&rows, columns->type->fields[c].type, &batch->children[columns->indexes[c]]);
        for (size_t c = 0; c < columns->count; c++)
            mix_payloads(&rows, columns->type->fields[c].type, &batch->children[columns->indexes[c]]);
        for (size_t i = 0; i < rows.count; i++) out[rows.start + i] = (int32_t)finish(rows.hashes[i], rows.sizes[i]);
    }
}

#if defined(__x86_64__)
/* The same loops, which the compiler can then run on eight rows at once. */
CN_AVX2 static void hash_rows_avx2(const cn_column_set *columns, const cn_batch *batch, int32_t *out) {
    hash_rows(columns, batch, out);
}
#else
#define hash_rows_avx2 hash_rows
#endif

cenote_status cn_row_hash_batch(const cenote_context *context, const cn_column_set *columns, const cn_batch *batch,
                                int32_t *out, cenote_error *err) {
    for (size_t c = 0; c < columns->count; c++)
        if (cn_type_is_nested(columns->type->fields[c].type))
            return cn_fail(err, CENOTE_INVALID, "the nested column '%s' cannot be hashed",
                           columns->type->fields[c].name);
    if (context->simd)
        hash_rows_avx2(columns, batch, out);
    else
        hash_rows(columns, batch, out);
    return CENOTE_OK;
}
