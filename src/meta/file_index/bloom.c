/* bloom.c: the `bloom-filter` index: an i32 count of probes, then the bits. */
#include "meta/file_index/kinds.h"

#include <math.h>
#include <xxhash.h>

#define HEAD_BYTES 4
#define MAX_PROBES 2048

static uint64_t fold(uint64_t bits, int shift) { return bits ^ (uint64_t)((int64_t)bits >> shift); }

static uint64_t hash_of(const cn_type *type, const cn_value *value) {
    if (cn_type_layout(type) == CN_LAYOUT_BYTES) return XXH64(value->bytes.data, value->bytes.size, 0);
    uint64_t hash = (uint64_t)cn_index_number_of(type, value) * ((1u << 21) - 1) - 1;
    return fold(fold(fold(hash, 24) * 265, 14) * 21, 28) * ((1u << 31) + 1);
}

/* Probes count from 1. */
static uint32_t bit_of(uint64_t hash, uint32_t probe, uint32_t bit_count) {
    uint32_t mixed = (uint32_t)hash + probe * (uint32_t)(hash >> 32);
    return (mixed >> 31 ? ~mixed : mixed) % bit_count;
}

cenote_status cn_bloom_search(cn_probe *probe, cn_candidates *out) {
    int64_t probe_count;
    CN_TRY(cn_index_number(&probe->body, HEAD_BYTES, &probe_count, probe->err));
    size_t size = cn_cursor_left(&probe->body);
    if (!size || size > INT32_MAX / 8 || probe_count < 1 || probe_count > MAX_PROBES)
        return cn_fail(probe->err, CENOTE_CORRUPT, "it has %zu bytes and %" PRId64 " probes", size, probe_count);
    out->none = true;
    for (size_t i = 0; i < probe->leaf.value_count && out->none; i++) {
        uint64_t hash = hash_of(probe->type, &probe->leaf.values[i]);
        out->none = false;
        for (uint32_t n = 1; n <= probe_count && !out->none; n++)
            out->none = !cn_bit_get(probe->body.data + HEAD_BYTES, bit_of(hash, n, (uint32_t)size * 8));
    }
    return CENOTE_OK;
}

cenote_status cn_bloom_start(cn_index_draft *draft, int64_t items, double fpp, cenote_error *err) {
    double wanted_bits = (double)-items * log(fpp) / (M_LN2 * M_LN2);
    size_t size = (size_t)CN_MIN(wanted_bits, INT32_MAX - 16) / 8 + 1;
    cn_index_put_number(CN_MAX(1, lround((double)size * 8 / (double)items * M_LN2)), HEAD_BYTES, &draft->body);
    cn_buffer_append_zeros(&draft->body, size);
    return cn_buffer_check(&draft->body, err);
}

void cn_bloom_add(cn_index_draft *draft, const cn_column *column) {
    uint32_t probe_count = cn_load_be32(draft->body.data), bit_count = (uint32_t)(draft->body.size - HEAD_BYTES) * 8;
    for (size_t row = 0; row < column->length; row++) {
        cn_value value = cn_value_at(draft->type, column, row);
        if (value.is_null) continue;
        uint64_t hash = hash_of(draft->type, &value);
        for (uint32_t n = 1; n <= probe_count; n++)
            cn_bit_set(draft->body.data + HEAD_BYTES, bit_of(hash, n, bit_count));
    }
}
