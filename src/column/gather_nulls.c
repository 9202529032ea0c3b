/* gather_nulls.c: a bit costs as much to move as a byte, so the bits of eight columns move together where they can. */
#include "column/gather_nulls.h"

#include "base/cursor.h"

#define EACH_BYTE UINT64_C(0x0101010101010101)
enum { COLUMNS_IN_A_BYTE = 8, MOST_SOURCE_ROWS_PER_PICK = 4 };

cn_validity_probe *cn_validity_probes(const cn_column *const *columns, size_t count) {
    static const uint8_t all_valid = 1;
    cn_validity_probe *probes = calloc(count, sizeof *probes);
    for (size_t i = 0; probes && i < count; i++)
        probes[i] = columns[i]->null_count ? (cn_validity_probe){columns[i]->validity, SIZE_MAX}
                                           : (cn_validity_probe){&all_valid, 0};
    return probes;
}

static void count_nulls(cn_column *column) {
    column->null_count = column->length - cn_bits_count(column->validity, 0, column->length);
}

static CN_ALWAYS_INLINE void copy_bits(const cn_validity_probe *probes, bool many, const cn_ref *refs,
                                       const uint32_t *rows, cn_column *out) {
    for (size_t start = 0; start < out->length; start += 64) {
        uint64_t word = UINT64_MAX;
        size_t end = CN_MIN(start + 64, out->length);
#pragma GCC unroll 8
        for (size_t i = end; i-- > start;)
            word = word * 2 +
                   (many ? cn_probe_is_valid(probes[refs[i].source], refs[i].row) : cn_bit_get(probes->bits, rows[i]));
        cn_store_le64(out->validity + start / 8, word);
    }
}

cenote_status cn_gather_nulls(cenote_context *context, const cn_column *const *sources, size_t source_count,
                              const cn_ref *refs, const uint32_t *rows, cn_column *out, cenote_error *err) {
    size_t source_nulls = 0;
    for (size_t i = 0; i < source_count; i++) source_nulls += sources[i]->null_count;
    if (!source_nulls) return CENOTE_OK;
    CN_AUTO_FREE cn_validity_probe *probes = NULL;
    CN_SET(probes, cn_validity_probes(sources, source_count), err);
    CN_TRY(cn_column_add_validity(context, out, err));
    refs ? copy_bits(probes, true, refs, NULL, out) : copy_bits(probes, false, NULL, rows, out);
    count_nulls(out);
    return CENOTE_OK;
}

static const cn_column *source_column(const cn_batch_picks *picks, size_t source, size_t column) {
    return &picks->sources[source].children[picks->indexes ? picks->indexes[column] : column];
}

static bool has_nulls(const cn_batch_picks *picks, size_t column) {
    for (size_t source = 0; source < picks->source_count; source++)
        if (source_column(picks, source, column)->null_count) return true;
    return false;
}

/* In whole bytes of a bitmap. */
static size_t padded_rows(const cn_batch *batch) { return cn_bits_size(batch->length) * 8; }

static size_t source_rows(const cn_batch_picks *picks) {
    size_t total = 0;
    for (size_t source = 0; source < picks->source_count; source++) total += padded_rows(&picks->sources[source]);
    return total;
}

bool cn_nulls_gather_together(const cn_batch_picks *picks) {
    if (source_rows(picks) > picks->count * MOST_SOURCE_ROWS_PER_PICK) return false;
    size_t found = 0;
    for (size_t column = 0; column < picks->column_count && found < 2; column++) found += has_nulls(picks, column);
    return found == 2;
}

/* Sets bit `place` of each row's byte if the row is null. */
static void mark_nulls(const cn_column *column, unsigned place, uint8_t *flags) {
    const uint8_t *validity = column->validity;
    for (size_t i = 0, size = cn_bits_size(column->length); i < size; i++) {
        uint64_t own_bits = (uint8_t)~validity[i] * EACH_BYTE & UINT64_C(0x8040201008040201);
        uint64_t marks = (own_bits + 0x7f * EACH_BYTE) >> 7 & EACH_BYTE;
        cn_store_le64(flags + i * 8, cn_load_le64(flags + i * 8) | marks << place);
    }
}

static void read_marks(const uint8_t *flags, unsigned place, cn_column *out) {
    uint8_t *validity = out->validity;
    for (size_t i = 0, size = cn_bits_size(out->length); i < size; i++)
        validity[i] =
            (uint8_t) ~((cn_load_le64(flags + i * 8) >> place & EACH_BYTE) * UINT64_C(0x0102040810204080) >> 56);
    count_nulls(out);
}

static cenote_status gather_eight(cenote_context *context, const cn_batch_picks *picks, const size_t *columns,
                                  unsigned count, cn_batch *out, cenote_error *err) {
    size_t flag_bytes = cn_bits_size(picks->count) * 8 + source_rows(picks);
    CN_AUTO(cn_block_ref) block = NULL;
    CN_TRY(cn_block_new(context, picks->source_count * sizeof(uint8_t *) + flag_bytes, &block, err));
    uint8_t **flags = (uint8_t **)block->data, *next = memset(flags + picks->source_count, 0, flag_bytes);
    for (size_t source = 0; source < picks->source_count; next += padded_rows(&picks->sources[source++])) {
        flags[source] = next;
        for (unsigned place = 0; place < count; place++) {
            const cn_column *column = source_column(picks, source, columns[place]);
            if (column->null_count) mark_nulls(column, place, next);
        }
    }
    const cn_ref *refs = picks->refs;
#pragma GCC unroll 8
    for (size_t i = 0, end = picks->count; i < end; i++) next[i] = flags[refs[i].source][refs[i].row];
    for (unsigned place = 0; place < count; place++) {
        CN_TRY(cn_column_add_validity(context, &out->children[columns[place]], err));
        read_marks(next, place, &out->children[columns[place]]);
    }
    return CENOTE_OK;
}

cenote_status cn_gather_batch_nulls(cenote_context *context, const cn_batch_picks *picks, cn_batch *out,
                                    cenote_error *err) {
    size_t columns[COLUMNS_IN_A_BYTE];
    unsigned count = 0;
    for (size_t column = 0; column < picks->column_count; column++) {
        if (has_nulls(picks, column)) columns[count++] = column;
        if (count == COLUMNS_IN_A_BYTE) CN_TRY(gather_eight(context, picks, columns, CN_MOVE(count), out, err));
    }
    return count ? gather_eight(context, picks, columns, count, out, err) : CENOTE_OK;
}
