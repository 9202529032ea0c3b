/* bounds.c: finding, merging and shortening bounds. */
#include "format/parquet/write/bounds.h"

#include "base/cursor.h"
#include "base/utf8.h"
#include "format/parquet/write/encode.h"

#include <math.h>

enum { MAX_CODE_POINT = 0x10FFFF, FIRST_SURROGATE = 0xD800, AFTER_SURROGATES = 0xE000, FLOAT_INFINITY = 0x7F800000 };
#define DOUBLE_INFINITY INT64_C(0x7FF0000000000000)

typedef struct {
    int64_t min, max;
} range;

/* A float's bits become an integer of the same order, with every NaN greatest. That undoes itself, but for NaN. */
static CN_ALWAYS_INLINE int32_t float_order(int32_t bits) {
    return (bits & INT32_MAX) > FLOAT_INFINITY ? INT32_MAX : bits ^ (bits < 0 ? INT32_MAX : 0);
}
static CN_ALWAYS_INLINE int64_t double_order(int64_t bits) {
    return (bits & INT64_MAX) > DOUBLE_INFINITY ? INT64_MAX : bits ^ (bits < 0 ? INT64_MAX : 0);
}

static CN_ALWAYS_INLINE range range32(const int32_t *values, size_t count, bool real) {
    int32_t min = INT32_MAX, max = INT32_MIN;
    for (size_t i = 0; i < count; i++) {
        int32_t key = real ? float_order(values[i]) : values[i];
        min = CN_MIN(min, key);
        max = CN_MAX(max, key);
    }
    return (range){min, max};
}

/* AVX2 has no 64-bit minimum, and its stand-in is slow to chain, so several lanes run side by side. */
static CN_ALWAYS_INLINE range range64(const int64_t *values, size_t count, bool real) {
    enum { LANES = 32 };
    int64_t min[LANES], max[LANES];
    for (size_t lane = 0; lane < LANES; lane++) min[lane] = max[lane] = real ? double_order(values[0]) : values[0];
    for (size_t at = 0; at < count; at += LANES) {
        size_t lanes = CN_MIN(count - at, (size_t)LANES);
        for (size_t lane = 0; lane < lanes; lane++) {
            int64_t key = real ? double_order(values[at + lane]) : values[at + lane];
            min[lane] = CN_MIN(min[lane], key);
            max[lane] = CN_MAX(max[lane], key);
        }
    }
    range all = {min[0], max[0]};
    for (size_t lane = 1; lane < LANES; lane++) all = (range){CN_MIN(all.min, min[lane]), CN_MAX(all.max, max[lane])};
    return all;
}

static CN_ALWAYS_INLINE range range_of(cn_parquet_physical physical, const void *values, size_t count) {
    switch (physical) {
    case CN_PARQUET_BOOLEAN: return (range){!memchr(values, 0, count), memchr(values, 1, count) != NULL};
    case CN_PARQUET_INT32: return range32(values, count, false);
    case CN_PARQUET_FLOAT: return range32(values, count, true);
    case CN_PARQUET_DOUBLE: return range64(values, count, true);
    default: return range64(values, count, false);
    }
}

CN_TUNED static range range_of_tuned(cn_parquet_physical physical, const void *values, size_t count) {
    return range_of(physical, values, count);
}

static cn_value value_of_key(const cn_leaf *leaf, int64_t key) {
    if (leaf->type->id == CN_TYPE_DECIMAL) return (cn_value){.decimal = key};
    if (leaf->physical == CN_PARQUET_FLOAT) {
        float real;
        cn_store_le32(&real, (uint32_t)(key < 0 ? key ^ INT32_MAX : key));
        return (cn_value){.real = isnan(real) ? NAN : real};
    }
    if (leaf->physical == CN_PARQUET_DOUBLE) {
        double real;
        cn_store_le64(&real, (uint64_t)(key < 0 ? key ^ INT64_MAX : key));
        return (cn_value){.real = isnan(real) ? NAN : real};
    }
    return (cn_value){.integer = key};
}

static cn_bounds wide_decimal_bounds(const cn_int128 *values, size_t count) {
    cn_int128 min = values[0], max = values[0];
    for (size_t i = 1; i < count; i++) {
        min = CN_MIN(min, values[i]);
        max = CN_MAX(max, values[i]);
    }
    return (cn_bounds){{.decimal = min}, {.decimal = max}, true};
}

/* The first eight bytes as an integer of the same order. */
static inline uint64_t leading_word(cn_bytes value) {
    static const uint64_t masks[] = {0,           ~0ULL << 56, ~0ULL << 48, ~0ULL << 40, ~0ULL << 32,
                                     ~0ULL << 24, ~0ULL << 16, ~0ULL << 8,  ~0ULL};
    return cn_load_be64(value.data) & masks[CN_MIN(value.size, sizeof(uint64_t))];
}

/* Whole values are compared only when their leading words do not put them strictly between the bounds so far. */
static CN_ALWAYS_INLINE cn_bounds byte_array_bounds(cn_dense dense, const uint8_t *used) {
    cn_bounds bounds = {0};
    uint64_t low = UINT64_MAX, high = 0;
    for (size_t i = 0; i < dense.count; i++) {
        if (used && !used[i]) continue;
        cn_bytes value = cn_dense_bytes_at(&dense, i);
        uint64_t word = leading_word(value);
        if (CN_LIKELY(word > low && word < high)) continue;
        if (word < low || !bounds.any || (word == low && cn_bytes_compare(value, bounds.min.bytes) < 0)) {
            bounds.min.bytes = value;
            low = word;
        }
        if (word > high || !bounds.any || (word == high && cn_bytes_compare(value, bounds.max.bytes) > 0)) {
            bounds.max.bytes = value;
            high = word;
        }
        bounds.any = true;
    }
    return bounds;
}

cn_bounds cn_bounds_of_used(const cn_dense *dense, const uint8_t *used) { return byte_array_bounds(*dense, used); }

cn_bounds cn_bounds_of(bool simd, const cn_leaf *leaf, const cn_dense *dense) {
    if (dense->count == 0) return (cn_bounds){0};
    if (leaf->physical == CN_PARQUET_BYTE_ARRAY) return byte_array_bounds(*dense, NULL);
    if (leaf->physical == CN_PARQUET_FIXED_LEN_BYTE_ARRAY) return wide_decimal_bounds(dense->values, dense->count);
    range keys = simd ? range_of_tuned(leaf->physical, dense->values, dense->count)
                      : range_of(leaf->physical, dense->values, dense->count);
    return (cn_bounds){value_of_key(leaf, keys.min), value_of_key(leaf, keys.max), true};
}

static cenote_status keep(const cn_leaf *leaf, cn_value value, cn_value *bound, cn_buffer *bytes, cenote_error *err) {
    *bound = value;
    if (leaf->width) return CENOTE_OK;
    bytes->size = 0;
    cn_buffer_append(bytes, value.bytes.data, value.bytes.size);
    bound->bytes = cn_buffer_bytes(bytes);
    return cn_buffer_check(bytes, err);
}

cenote_status cn_kept_bounds_widen(cn_kept_bounds *kept, const cn_leaf *leaf, const cn_bounds *more,
                                   cenote_error *err) {
    if (!more->any) return CENOTE_OK;
    cn_bounds *bounds = &kept->bounds;
    if (!bounds->any || cn_value_compare(leaf->type, &more->min, &bounds->min) < 0)
        CN_TRY(keep(leaf, more->min, &bounds->min, &kept->min_bytes, err));
    if (!bounds->any || cn_value_compare(leaf->type, &more->max, &bounds->max) > 0)
        CN_TRY(keep(leaf, more->max, &bounds->max, &kept->max_bytes, err));
    bounds->any = true;
    return CENOTE_OK;
}

void cn_kept_bounds_clear(cn_kept_bounds *kept) {
    cn_buffer_clear(&kept->min_bytes);
    cn_buffer_clear(&kept->max_bytes);
    *kept = (cn_kept_bounds){0};
}

bool cn_bounds_publishable(const cn_leaf *leaf, const cn_bounds *bounds) {
    return leaf->ordered && !(bounds->any && cn_type_is_float(leaf->type) && isnan(bounds->max.real));
}

/* Text is cut between characters, so that readers can decode its bounds. */
static cn_bytes cut_short(cn_bytes value, bool is_text) {
    if (value.size <= CN_BOUND_BYTES) return value;
    value.size = CN_BOUND_BYTES;
    if (is_text) value.size = cn_utf8_valid_size(value);
    return value;
}

/* Each changes a prefix into a value above all that start with it, and returns its size; 0 if there is none. */
static size_t round_up_binary(uint8_t *prefix, size_t size) {
    while (size && prefix[size - 1] == UINT8_MAX) size--;
    if (size) prefix[size - 1]++;
    return size;
}

static size_t round_up_text(uint8_t *prefix, size_t size) {
    while (size) {
        size_t start = size - 1;
        while (start && (prefix[start] & 0xC0) == 0x80) start--;
        uint32_t code_point = 0;
        if (cn_utf8_decode((cn_bytes){prefix + start, size - start}, &code_point) && code_point < MAX_CODE_POINT) {
            uint32_t next = code_point + 1 == FIRST_SURROGATE ? AFTER_SURROGATES : code_point + 1;
            return start + cn_utf8_encode(next, prefix + start);
        }
        size = start;
    }
    return 0;
}

cenote_status cn_bounds_publish(const cn_leaf *leaf, cn_bounds *bounds, cn_arena *arena, cenote_error *err) {
    if (!bounds->any) return CENOTE_OK;
    if (cn_type_is_float(leaf->type)) {
        if (bounds->min.real == 0) bounds->min.real = -0.0;
        if (bounds->max.real == 0) bounds->max.real = 0.0;
    }
    if (leaf->width) return CENOTE_OK;

    bool is_text = cn_type_is_string(leaf->type);
    uint8_t raised[CN_BOUND_BYTES + 4];
    cn_bytes min = cut_short(bounds->min.bytes, is_text), max = bounds->max.bytes;
    if (max.size > CN_BOUND_BYTES) {
        size_t size = cut_short(max, is_text).size;
        memcpy(raised, max.data, size);
        size = is_text ? round_up_text(raised, size) : round_up_binary(raised, size);
        if (size) max = (cn_bytes){raised, size};
    }
    CN_SET(min.data, cn_arena_copy(arena, min.data, min.size), err);
    CN_SET(max.data, cn_arena_copy(arena, max.data, max.size), err);
    bounds->min.bytes = min;
    bounds->max.bytes = max;
    return CENOTE_OK;
}

cn_bytes cn_bound_bytes(const cn_leaf *leaf, const cn_value *bound, cn_bound_space *space) {
    if (leaf->physical == CN_PARQUET_BYTE_ARRAY) return bound->bytes;
    if (leaf->physical == CN_PARQUET_FIXED_LEN_BYTE_ARRAY) {
        cn_encode_plain(leaf, &(cn_dense){.count = 1, .values = &bound->decimal}, space->bytes);
    } else if (cn_type_is_float(leaf->type)) {
        cn_value_store(leaf->type, bound, space->bytes);
    } else {
        cn_store_le64(space->bytes,
                      leaf->type->id == CN_TYPE_DECIMAL ? (uint64_t)bound->decimal : (uint64_t)bound->integer);
    }
    return (cn_bytes){space->bytes, leaf->plain_width};
}
