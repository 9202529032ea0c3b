/* dictionary.c: a direct table for integers in a narrow range, and open addressing for all else.
 * I1. Slots hold a code plus 1, so an all-zero slot is free.
 * I2. Each inner loop only looks values up. It stops at the first new one, which is added out of line.
 * I3. A long probe ends the dictionary, so no input makes coding quadratic. */
#include "format/parquet/write/dictionary.h"

#include "base/cursor.h"

#include <xxhash.h>

enum {
    MAX_DIRECT_SLOTS = 1 << 16,
    DIRECT_SLOTS_PER_VALUE = 8, /* a table that is much larger than its page costs more to clear than it saves */
    MIN_SLOTS = 256,
    SPARSE_SLOTS = 1 << 13, /* up to here tables stay nearly empty, since a second probe is a missed branch */
    MAX_PROBES = 128,
    SAMPLE_VALUES = 4096,
    MIN_SAMPLE_VALUES = 256,
    /* In a sample, one repeat in 100 values means about 200,000 distinct ones, and one in 16 about 30,000.
     * Integers give up sooner because they pack well without a dictionary. */
    VALUES_PER_REPEAT = 100,
    INTEGERS_PER_REPEAT = 16,
    KEY_WORDS = 3,
    KEY_BYTES = KEY_WORDS * sizeof(uint64_t),
};

typedef struct {
    uint64_t key;
    uint32_t code;
} fixed_slot;

/* A value of up to KEY_BYTES is its zero-filled words. In a longer one, the last word is a hash of the rest. */
typedef struct {
    uint64_t words[KEY_WORDS];
    uint32_t size, code;
} bytes_slot;

/* Where a lookup loop stopped: at the end, or at a value that it did not find. */
typedef struct {
    size_t index;
    bool crowded;
} stop;

void cn_dictionary_clear(cn_dictionary *dictionary) {
    cn_block_release(dictionary->values);
    cn_block_release(dictionary->offsets);
    cn_block_release(dictionary->table);
    *dictionary = (cn_dictionary){0};
}

cn_dense cn_dictionary_entries(const cn_dictionary *dictionary) {
    if (dictionary->count == 0) return (cn_dense){0};
    return (cn_dense){dictionary->count, dictionary->values->data,
                      dictionary->offsets ? (const int32_t *)dictionary->offsets->data : NULL};
}

static inline unsigned hash_shift(const cn_dictionary *dictionary) {
    return 64 - (unsigned)__builtin_ctzll(dictionary->slot_count);
}

static inline uint64_t hash_fixed(uint64_t key) { return (key ^ key >> 32) * UINT64_C(0x9E3779B97F4A7C15); }

static inline uint64_t hash_bytes(const bytes_slot *key) {
    return hash_fixed(key->words[0] * UINT64_C(0xD1B54A32D192ED03) + key->words[1] * UINT64_C(0xA0761D6478BD642F) +
                      key->words[2] * UINT64_C(0xE7037ED1A0B428DB) + key->size);
}

/* `words` is 1 only if the value is known to fit in one. */
static CN_ALWAYS_INLINE bytes_slot key_of(cn_bytes value, size_t words) {
    static const uint64_t ones_then_zeros[2 * KEY_WORDS] = {UINT64_MAX, UINT64_MAX, UINT64_MAX};
    size_t size = words == 1 ? value.size : CN_MIN(value.size, (size_t)KEY_BYTES);
    const uint8_t *mask = (const uint8_t *)ones_then_zeros + KEY_BYTES - size;
    bytes_slot key = {.size = (uint32_t)value.size};
    for (size_t i = 0; i < words; i++) key.words[i] = cn_load_le64(value.data + 8 * i) & cn_load_le64(mask + 8 * i);
    if (words > 1 && CN_UNLIKELY(value.size > KEY_BYTES)) key.words[2] = XXH3_64bits(value.data + 16, value.size - 16);
    return key;
}

static CN_ALWAYS_INLINE stop find_direct(const cn_dictionary *dictionary, const void *values, size_t width, size_t at,
                                         size_t end, uint32_t *codes) {
    const uint32_t *table = (const uint32_t *)dictionary->table->data;
    uint64_t base = (uint64_t)dictionary->base;
    for (; at < end; at++) {
        size_t slot = (uint64_t)cn_dense_int_at(values, width, at) - base;
        if (CN_UNLIKELY(!table[slot])) return (stop){at, false};
        codes[at] = table[slot] - 1;
    }
    return (stop){.index = end};
}

static CN_ALWAYS_INLINE stop find_fixed(const cn_dictionary *dictionary, const void *values, size_t width, size_t at,
                                        size_t end, uint32_t *codes) {
    const fixed_slot *table = (const fixed_slot *)dictionary->table->data;
    size_t mask = dictionary->slot_count - 1;
    unsigned shift = hash_shift(dictionary);
    for (; at < end; at++) {
        uint64_t key = (uint64_t)cn_dense_int_at(values, width, at);
        size_t slot = hash_fixed(key) >> shift;
        for (size_t probes = 0; CN_UNLIKELY(table[slot].key != key || !table[slot].code); slot = (slot + 1) & mask)
            if (!table[slot].code || ++probes > MAX_PROBES) return (stop){at, probes > MAX_PROBES};
        codes[at] = table[slot].code - 1;
    }
    return (stop){.index = end};
}

static CN_ALWAYS_INLINE bool holds(const cn_dictionary *dictionary, const bytes_slot *slot, const bytes_slot *key,
                                   cn_bytes value, size_t words) {
    uint64_t difference = (slot->size ^ key->size) | !slot->code;
    for (size_t i = 0; i < words; i++) difference |= slot->words[i] ^ key->words[i];
    if (difference) return false;
    if (words == 1 || CN_LIKELY(value.size <= KEY_BYTES)) return true;
    cn_dense entries = cn_dictionary_entries(dictionary);
    return cn_bytes_equal(cn_dense_bytes_at(&entries, slot->code - 1), value);
}

static CN_ALWAYS_INLINE stop find_bytes(const cn_dictionary *dictionary, cn_dense dense, size_t words, size_t at,
                                        size_t end, uint32_t *codes) {
    const bytes_slot *table = (const bytes_slot *)dictionary->table->data;
    size_t mask = dictionary->slot_count - 1;
    unsigned shift = hash_shift(dictionary);
    for (; at < end; at++) {
        cn_bytes value = cn_dense_bytes_at(&dense, at);
        bytes_slot key = key_of(value, words);
        size_t slot = hash_bytes(&key) >> shift;
        for (size_t probes = 0; CN_UNLIKELY(!holds(dictionary, &table[slot], &key, value, words));
             slot = (slot + 1) & mask)
            if (!table[slot].code || ++probes > MAX_PROBES) return (stop){at, probes > MAX_PROBES};
        codes[at] = table[slot].code - 1;
    }
    return (stop){.index = end};
}

/* How values are looked up: by their width, or for byte arrays, by whether they all fit in a word. */
typedef enum { FIXED_4, FIXED_8, SHORT_BYTES, ANY_BYTES } key_form;

static CN_ALWAYS_INLINE stop find(const cn_dictionary *dictionary, key_form form, const cn_dense *dense, size_t at,
                                  size_t end, uint32_t *codes) {
    if (form == SHORT_BYTES) return find_bytes(dictionary, *dense, 1, at, end, codes);
    if (form == ANY_BYTES) return find_bytes(dictionary, *dense, KEY_WORDS, at, end, codes);
    if (dictionary->direct)
        return form == FIXED_4 ? find_direct(dictionary, dense->values, 4, at, end, codes)
                               : find_direct(dictionary, dense->values, 8, at, end, codes);
    return form == FIXED_4 ? find_fixed(dictionary, dense->values, 4, at, end, codes)
                           : find_fixed(dictionary, dense->values, 8, at, end, codes);
}

CN_TUNED static stop find_tuned(const cn_dictionary *dictionary, key_form form, const cn_dense *dense, size_t at,
                                size_t end, uint32_t *codes) {
    return find(dictionary, form, dense, at, end, codes);
}

static key_form form_of(const cn_leaf *leaf, const cn_dense *dense) {
    if (leaf->width) return leaf->width == 4 ? FIXED_4 : FIXED_8;
    if (cn_dense_data_size(dense) > dense->count * sizeof(uint64_t)) return ANY_BYTES;
    int32_t room = 0;
    for (size_t i = 0; i < dense->count; i++)
        room |= (int32_t)sizeof(uint64_t) - (dense->offsets[i + 1] - dense->offsets[i]);
    return room < 0 ? ANY_BYTES : SHORT_BYTES;
}

/* Enters the entry numbered `code`, which the table lacks. */
static void place(cn_dictionary *dictionary, size_t width, uint32_t code) {
    cn_dense entries = cn_dictionary_entries(dictionary);
    size_t mask = dictionary->slot_count - 1;
    if (width == 0) {
        bytes_slot *table = (bytes_slot *)dictionary->table->data;
        bytes_slot key = key_of(cn_dense_bytes_at(&entries, code), KEY_WORDS);
        size_t slot = hash_bytes(&key) >> hash_shift(dictionary);
        while (table[slot].code) slot = (slot + 1) & mask;
        key.code = code + 1;
        table[slot] = key;
        return;
    }
    uint64_t key = (uint64_t)cn_dense_int_at(entries.values, width, code);
    if (dictionary->direct) {
        ((uint32_t *)dictionary->table->data)[key - (uint64_t)dictionary->base] = code + 1;
        return;
    }
    fixed_slot *table = (fixed_slot *)dictionary->table->data;
    size_t slot = hash_fixed(key) >> hash_shift(dictionary);
    while (table[slot].code) slot = (slot + 1) & mask;
    table[slot] = (fixed_slot){key, code + 1};
}

static cenote_status rebuild(cenote_context *context, cn_dictionary *dictionary, size_t width, size_t slot_count,
                             cenote_error *err) {
    size_t slot_size = dictionary->direct ? sizeof(uint32_t) : width ? sizeof(fixed_slot) : sizeof(bytes_slot);
    CN_TRY(cn_scratch_reserve(context, &dictionary->table, slot_count * slot_size, err));
    memset(dictionary->table->data, 0, slot_count * slot_size);
    dictionary->slot_count = slot_count;
    for (uint32_t code = 0; code < dictionary->count; code++) place(dictionary, width, code);
    return CENOTE_OK;
}

static bool too_full(size_t count, size_t slot_count) {
    return count * (slot_count < SPARSE_SLOTS ? 16 : 3) > slot_count;
}

static cenote_status rehash(cenote_context *context, cn_dictionary *dictionary, size_t width, cenote_error *err) {
    size_t slot_count = MIN_SLOTS;
    while (too_full(dictionary->count, slot_count)) slot_count *= 2;
    dictionary->direct = false;
    return rebuild(context, dictionary, width, slot_count, err);
}

static int64_t integer_of(const cn_leaf *leaf, const cn_value *value) {
    return leaf->type->id == CN_TYPE_DECIMAL ? (int64_t)value->decimal : value->integer;
}

/* Makes sure that there is a table, and that a direct one covers the page. */
static cenote_status prepare(cenote_context *context, cn_dictionary *dictionary, cn_dictionary_page page,
                             cenote_error *err) {
    const cn_leaf *leaf = page.leaf;
    if (dictionary->table && !dictionary->direct) return CENOTE_OK;
    if (leaf->width == 0 || cn_type_is_float(leaf->type)) return rehash(context, dictionary, leaf->width, err);

    cn_int128 low = integer_of(leaf, &page.bounds->min), high = integer_of(leaf, &page.bounds->max);
    if (dictionary->direct) {
        cn_int128 first = dictionary->base, last = first + dictionary->slot_count - 1;
        if (low >= first && high <= last) return CENOTE_OK;
        /* The side that was passed gets room to spare, so that a drifting column is rebuilt only a few times. */
        low = low < first ? CN_MAX(low - dictionary->slot_count / 4, (cn_int128)INT64_MIN) : first;
        high = high > last ? high + dictionary->slot_count / 4 : last;
    }
    size_t affordable = DIRECT_SLOTS_PER_VALUE * page.dense->count + 2 * dictionary->slot_count + MIN_SLOTS;
    if (high - low >= (cn_int128)CN_MIN(affordable, (size_t)MAX_DIRECT_SLOTS))
        return rehash(context, dictionary, leaf->width, err);
    dictionary->direct = true;
    dictionary->base = (int64_t)low;
    return rebuild(context, dictionary, leaf->width, (size_t)(high - low + 1), err);
}

static cenote_status append_bytes(cenote_context *context, cn_block **block, size_t used, cn_bytes bytes,
                                  cenote_error *err) {
    if (!*block || (*block)->capacity < used + bytes.size)
        CN_TRY(cn_block_reserve(context, block, used, used + bytes.size + CN_PADDING, err));
    memcpy((*block)->data + used, bytes.data, bytes.size);
    return CENOTE_OK;
}

/* Adds the page's value at `index`, unless that would pass the limit. */
static cenote_status add(cenote_context *context, cn_dictionary *dictionary, const cn_dictionary_page *page,
                         size_t index, bool *added, cenote_error *err) {
    size_t width = page->leaf->width, count = dictionary->count;
    if (width) {
        *added = (count + 1) * page->leaf->plain_width <= page->limit_bytes;
        if (!*added) return CENOTE_OK;
        cn_bytes value = {(const uint8_t *)page->dense->values + index * width, width};
        CN_TRY(append_bytes(context, &dictionary->values, count * width, value, err));
    } else {
        cn_dense entries = cn_dictionary_entries(dictionary);
        cn_bytes value = cn_dense_bytes_at(page->dense, index);
        size_t used = cn_dense_data_size(&entries);
        *added = (count + 1) * sizeof(uint32_t) + used + value.size <= page->limit_bytes;
        if (!*added) return CENOTE_OK;
        int32_t ends[] = {(int32_t)used, (int32_t)(used + value.size)};
        CN_TRY(append_bytes(context, &dictionary->values, used, value, err));
        CN_TRY(append_bytes(context, &dictionary->offsets, count * sizeof(int32_t),
                            (cn_bytes){(const uint8_t *)ends, sizeof ends}, err));
    }
    dictionary->count++;
    page->codes[index] = (uint32_t)count;
    if (!dictionary->direct && too_full(dictionary->count, dictionary->slot_count))
        return rehash(context, dictionary, width, err);
    place(dictionary, width, (uint32_t)count);
    return CENOTE_OK;
}

static cenote_status code_range(cenote_context *context, cn_dictionary *dictionary, const cn_dictionary_page *page,
                                key_form form, size_t at, size_t end, bool *coded, cenote_error *err) {
    while (*coded && at < end) {
        stop found = context->simd ? find_tuned(dictionary, form, page->dense, at, end, page->codes)
                                   : find(dictionary, form, page->dense, at, end, page->codes);
        if (found.index == end) break;
        *coded = !found.crowded;
        if (*coded) CN_TRY(add(context, dictionary, page, found.index, coded, err));
        at = found.index + 1;
    }
    return CENOTE_OK;
}

static bool hardly_repeats(const cn_leaf *leaf, size_t values, size_t distinct) {
    bool is_integer = leaf->physical == CN_PARQUET_INT32 || leaf->physical == CN_PARQUET_INT64;
    size_t values_per_repeat = is_integer ? INTEGERS_PER_REPEAT : VALUES_PER_REPEAT;
    return values >= MIN_SAMPLE_VALUES && (values - distinct) * values_per_repeat < values;
}

cenote_status cn_dictionary_code(cenote_context *context, cn_dictionary *dictionary, cn_dictionary_page page,
                                 bool *coded, cenote_error *err) {
    *coded = true;
    size_t count = page.dense->count, entries_before = dictionary->count;
    if (count == 0) return CENOTE_OK;
    CN_TRY(prepare(context, dictionary, page, err));
    key_form form = form_of(page.leaf, page.dense);
    size_t sample = entries_before ? 0 : CN_MIN(count, (size_t)SAMPLE_VALUES);
    CN_TRY(code_range(context, dictionary, &page, form, 0, sample, coded, err));
    if (hardly_repeats(page.leaf, sample, dictionary->count)) *coded = false;
    CN_TRY(code_range(context, dictionary, &page, form, sample, count, coded, err));
    if (*coded) return CENOTE_OK;
    dictionary->count = entries_before;
    cn_block_ref_clear(&dictionary->table);
    return CENOTE_OK;
}
