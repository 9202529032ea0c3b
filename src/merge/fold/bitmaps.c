/* bitmaps.c: rbm32 and rbm64. All of a key's bitmaps are united at once, those of rbm64 a container at a time. A key
 * with one bitmap keeps its bytes. */
#include "base/bitmap.h"
#include "column/builder.h"
#include "merge/fold/fold.h"
#include "merge/fold/roaring.h"

#define WORDS (CN_ROARING_BITS_BYTES / sizeof(uint64_t))

typedef struct {
    bool wide;
    CN_VEC(cn_bytes) inputs;
    cn_roaring_containers parsed, united;
    cn_buffer bytes;
    uint64_t words[WORDS]; /* all zero between containers */
} uniter;

static void uniter_clear(uniter *self) {
    free(self->inputs.items);
    cn_roaring_containers_clear(&self->parsed);
    cn_roaring_containers_clear(&self->united);
    cn_buffer_clear(&self->bytes);
}

static void set_range(uint64_t *words, size_t first, size_t last) {
    for (size_t word = first / 64; word <= last / 64; word++)
        words[word] |= (word == first / 64 ? UINT64_MAX << first % 64 : UINT64_MAX) &
                       (word == last / 64 ? UINT64_MAX >> (63 - last % 64) : UINT64_MAX);
}

static void set_bits(const cn_roaring_container *container, uint64_t *words) {
    const uint8_t *at = container->bytes.data, *end = at + container->bytes.size;
    switch (container->layout) {
    case CN_ROARING_RUNS:
        for (at += 2; at < end; at += 4)
            set_range(words, cn_load_le16(at), (size_t)cn_load_le16(at) + cn_load_le16(at + 2));
        break;
    case CN_ROARING_BITS:
        for (size_t i = 0; i < WORDS; i++) words[i] |= cn_load_le64(at + i * sizeof(uint64_t));
        break;
    case CN_ROARING_ARRAY:
        for (; at < end; at += 2) words[cn_load_le16(at) / 64] |= (uint64_t)1 << cn_load_le16(at) % 64;
        break;
    }
}

/* As an array, or as a count of runs and then each one's start and length less one. */
static void list_values(const uint64_t *words, bool as_runs, uint16_t *out) {
    size_t count = 0;
    for (size_t i = 0; i < WORDS; i++)
        for (uint64_t word = words[i]; word; word &= word - 1) {
            uint16_t value = (uint16_t)(i * 64 + (size_t)__builtin_ctzll(word));
            if (!as_runs) {
                out[count++] = value;
            } else if (count && out[2 * count - 1] + out[2 * count] + 1 == value) {
                out[2 * count]++;
            } else {
                out[0] = (uint16_t)++count;
                out[2 * count - 1] = value;
                out[2 * count] = 0;
            }
        }
}

/* Turns the words into a container of the smallest layout, and zeroes them. */
static cenote_status add_container(uniter *self, uint64_t key, cn_arena *arena, cenote_error *err) {
    size_t cardinality = 0, runs = 0;
    for (size_t i = 0; i < WORDS; i++) {
        uint64_t word = self->words[i];
        if (!word) continue;
        cardinality += (size_t)__builtin_popcountll(word);
        runs += (size_t)__builtin_popcountll(word & ~(word << 1 | (i ? self->words[i - 1] >> 63 : 0)));
    }
    if (!cardinality) return CENOTE_OK;
    size_t plain_bytes = CN_MIN(cardinality * 2, CN_ROARING_BITS_BYTES), size = CN_MIN(plain_bytes, 2 + runs * 4);
    cn_roaring_layout layout = size < plain_bytes                   ? CN_ROARING_RUNS
                               : cardinality > CN_ROARING_MAX_ARRAY ? CN_ROARING_BITS
                                                                    : CN_ROARING_ARRAY;
    void *bytes;
    CN_SET(bytes, cn_arena_alloc(arena, size, 1), err);
    if (layout == CN_ROARING_BITS)
        memcpy(bytes, self->words, size);
    else
        list_values(self->words, layout == CN_ROARING_RUNS, bytes);
    memset(self->words, 0, sizeof self->words);
    return CN_VEC_PUSH(&self->united, ((cn_roaring_container){key, layout, (uint32_t)cardinality, {bytes, size}}), err);
}

static int compare_keys(const void *left, const void *right) {
    return CN_COMPARE(((const cn_roaring_container *)left)->key, ((const cn_roaring_container *)right)->key);
}

static cenote_status unite_narrow(uniter *self, cenote_error *err) {
    CN_AUTO(cn_bitmap) all = {0};
    for (size_t i = 0; i < self->inputs.count; i++) {
        cn_cursor input = cn_cursor_over(self->inputs.items[i]);
        CN_TRY(cn_bitmap_read(&all, &input, err));
    }
    cn_bitmap_write(&all, &self->bytes);
    return CENOTE_OK;
}

static cenote_status unite_wide(uniter *self, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_roaring_containers *parsed = &self->parsed;
    parsed->count = self->united.count = 0;
    for (size_t i = 0; i < self->inputs.count; i++) CN_TRY(cn_roaring64_parse(self->inputs.items[i], parsed, err));
    if (parsed->count) qsort(parsed->items, parsed->count, sizeof *parsed->items, compare_keys);
    for (size_t i = 0; i < parsed->count; i++) {
        set_bits(&parsed->items[i], self->words);
        if (i + 1 == parsed->count || parsed->items[i + 1].key != parsed->items[i].key)
            CN_TRY(add_container(self, parsed->items[i].key, &arena, err));
    }
    cn_roaring64_format(&self->united, &self->bytes);
    return CENOTE_OK;
}

static cenote_status unite(uniter *self, cn_value *out, cenote_error *err) {
    if (self->inputs.count < 2) {
        *out = self->inputs.count ? (cn_value){.bytes = self->inputs.items[0]} : CN_NULL_VALUE;
        return CENOTE_OK;
    }
    self->bytes.size = 0;
    CN_TRY(self->wide ? unite_wide(self, err) : unite_narrow(self, err));
    *out = (cn_value){.bytes = cn_buffer_bytes(&self->bytes)};
    return cn_buffer_check(&self->bytes, err);
}

cenote_status cn_fold_bitmaps(const cn_fold *fold, const cn_column *values, cn_column *out, cenote_error *err) {
    CN_AUTO(uniter) self = {.wide = fold->rule->function == CN_FOLD_RBM64};
    CN_AUTO(cn_builder) results = {0};
    CN_TRY(cn_builder_init(fold->context, fold->type, &results, err));
    for (size_t record = 0; record < fold->plan->count; record++) {
        uint8_t step = fold->steps[record];
        if (step & CN_STEP_LOAD) self.inputs.count = 0;
        if ((step & (CN_STEP_LOAD | CN_STEP_ADD)) && !cn_column_is_null(values, record))
            CN_TRY(CN_VEC_PUSH(&self.inputs, cn_column_bytes_at(values, record), err));
        if (!(step & CN_STEP_LAST)) continue;
        cn_value united;
        CN_TRY(unite(&self, &united, err));
        CN_TRY(cn_builder_append(&results, united, err));
        self.inputs.count = 0;
    }
    return cn_builder_finish(&results, out, err);
}
