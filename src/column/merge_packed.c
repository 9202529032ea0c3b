/* merge_packed.c: packs each row's key, batch and position into one word, so that words order as the result must and
 * no two are equal. Every pass but the merge itself is a plain loop over arrays, which the compiler vectorises. */
#include "column/merge_packed.h"

enum { MAX_KEY_COLUMNS = 8, WORD_BITS = 63 /* signed words compare faster */ };

typedef struct {
    const cn_ordering *ordering;
    const cn_grouped_rows *rows;
    unsigned row_bits, ref_bits;
    struct {
        int64_t least;
        unsigned shift;
    } keys[MAX_KEY_COLUMNS];
} packing;

static unsigned bits_for(uint64_t most) { return most ? 64 - (unsigned)__builtin_clzll(most) : 0; }

static const cn_column *key_column(const packing *self, size_t batch, size_t key) {
    return &self->rows->batches[batch].children[self->ordering->indexes[key]];
}

static bool has_integer_keys(const packing *self) {
    for (size_t key = 0; key < self->ordering->count; key++) {
        const cn_type *type = self->ordering->row->fields[self->ordering->indexes[key]].type;
        size_t width = cn_type_layout(type) == CN_LAYOUT_FIXED ? cn_type_width(type) : 0;
        if (key == MAX_KEY_COLUMNS || (width != 4 && width != 8) || cn_type_is_float(type)) return false;
        for (size_t batch = 0; batch < self->rows->batch_count; batch++)
            if (key_column(self, batch, key)->null_count) return false;
    }
    return true;
}

static CN_ALWAYS_INLINE int64_t integer_at(size_t width, const void *values, size_t row) {
    return width == 4 ? ((const int32_t *)values)[row] : ((const int64_t *)values)[row];
}

static CN_ALWAYS_INLINE void widen_range(size_t width, const cn_column *column, int64_t range[2]) {
    int64_t least = range[0], most = range[1];
    for (size_t row = 0; row < column->length; row++) {
        least = CN_MIN(least, integer_at(width, column->values, row));
        most = CN_MAX(most, integer_at(width, column->values, row));
    }
    range[0] = least;
    range[1] = most;
}

/* Gives each part its place in the word. False if they do not fit. */
static CN_ALWAYS_INLINE bool lay_out(packing *self) {
    size_t longest = 0;
    for (size_t batch = 0; batch < self->rows->batch_count; batch++)
        longest = CN_MAX(longest, self->rows->batches[batch].length);
    self->row_bits = bits_for(longest - 1);
    unsigned used = self->ref_bits = self->row_bits + bits_for(self->rows->batch_count - 1);
    for (size_t key = self->ordering->count; key-- > 0 && used <= WORD_BITS;) {
        int64_t range[2] = {INT64_MAX, INT64_MIN};
        for (size_t batch = 0; batch < self->rows->batch_count; batch++) {
            const cn_column *column = key_column(self, batch, key);
            column->width == 4 ? widen_range(4, column, range) : widen_range(8, column, range);
        }
        self->keys[key].least = range[0];
        self->keys[key].shift = used;
        used += bits_for((uint64_t)range[1] - (uint64_t)range[0]);
    }
    return used <= WORD_BITS;
}

static CN_ALWAYS_INLINE void add_key(size_t width, const packing *self, size_t key, const cn_column *column,
                                     int64_t *restrict words) {
    uint64_t least = (uint64_t)self->keys[key].least;
    unsigned shift = self->keys[key].shift;
    const void *values = column->values;
    for (size_t row = 0, length = column->length; row < length; row++)
        words[row] |= (int64_t)(((uint64_t)integer_at(width, values, row) - least) << shift);
}

/* False if the batch is not sorted. */
static CN_ALWAYS_INLINE bool pack(const packing *self, size_t batch, int64_t *restrict words) {
    size_t length = self->rows->batches[batch].length, first = batch << self->row_bits;
    for (size_t row = 0; row < length; row++) words[row] = (int64_t)(first + row);
    for (size_t key = 0; key < self->ordering->count; key++) {
        const cn_column *column = key_column(self, batch, key);
        column->width == 4 ? add_key(4, self, key, column, words) : add_key(8, self, key, column, words);
    }
    int64_t steps = 0;
    for (size_t row = 1; row < length; row++) steps |= words[row] - words[row - 1];
    return steps >= 0;
}

typedef struct {
    const int64_t *a, *b;
    int64_t *out;
} merge_front;

static CN_ALWAYS_INLINE void step(merge_front *at) {
    int64_t a = *at->a, b = *at->b;
    bool take_b = b < a;
    *at->out++ = take_b ? b : a;
    at->a += !take_b;
    at->b += take_b;
}

static inline size_t safe_steps(merge_front at, merge_front end) { return (size_t)CN_MIN(end.a - at.a, end.b - at.b); }

/* Where a merge stands once it has given `count` words. */
static merge_front front_after(merge_front start, merge_front end, size_t count) {
    size_t b_count = (size_t)(end.b - start.b), low = count - CN_MIN(count, b_count);
    for (size_t high = CN_MIN(count, (size_t)(end.a - start.a)); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (start.a[middle] < start.b[count - middle - 1])
            low = middle + 1;
        else
            high = middle;
    }
    return (merge_front){start.a + low, start.b + (count - low), start.out + count};
}

/* A step waits for the one before it, so a merge is cut in three parts that advance together. What a part has left when
 * one of them runs short is cut again. */
static void merge_two(merge_front start, merge_front end) {
    enum { FEW_STEPS = 8 };
    size_t count = (size_t)(end.out - start.out);
    if (safe_steps(start, end) < FEW_STEPS) {
        while (safe_steps(start, end)) {
            const int64_t **low = *start.a < *start.b ? &start.a : &start.b;
            const int64_t *low_end = low == &start.a ? end.a : end.b, bound = CN_MAX(*start.a, *start.b), *at = *low;
            while (at < low_end && *at < bound) *start.out++ = *at++;
            *low = at;
        }
        memcpy(start.out, start.a < end.a ? start.a : start.b, (size_t)(end.out - start.out) * sizeof *start.out);
        return;
    }
    const merge_front first_end = front_after(start, end, count / 3),
                      second_end = front_after(start, end, count / 3 * 2);
    merge_front first = start, second = first_end, third = second_end;
    for (;;) {
        size_t steps = CN_MIN(safe_steps(first, first_end), safe_steps(second, second_end));
        steps = CN_MIN(steps, safe_steps(third, end));
        if (!steps) break;
        while (steps--) {
            step(&first);
            step(&second);
            step(&third);
        }
    }
    merge_two(first, first_end);
    merge_two(second, second_end);
    merge_two(third, end);
}

/* Merges the runs that lie side by side in `words`, and leaves them at the same place in `result`, which is `words` or
 * `spare`. */
static void merge_runs(int64_t *words, int64_t *spare, const size_t *starts, size_t run_count, int64_t *result) {
    size_t start = starts[0], end = starts[run_count];
    if (run_count == 1) {
        if (result != words) memcpy(result + start, words + start, (end - start) * sizeof *result);
        return;
    }
    size_t half = cn_merge_half(starts, run_count);
    int64_t *halves = result == words ? spare : words;
    merge_runs(words, spare, starts, half, halves);
    merge_runs(words, spare, starts + half, run_count - half, halves);
    merge_two((merge_front){halves + start, halves + starts[half], result + start},
              (merge_front){halves + starts[half], halves + end, result + end});
}

static CN_ALWAYS_INLINE void unpack(const packing *self, const int64_t *words) {
    cn_ref *restrict refs = self->rows->refs;
    uint8_t *restrict ends = self->rows->ends;
    size_t count = self->rows->count;
    unsigned row_bits = self->row_bits, ref_bits = self->ref_bits;
    uint64_t row_mask = (UINT64_C(1) << row_bits) - 1, ref_mask = (UINT64_C(1) << ref_bits) - 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t word = (uint64_t)words[i], ref = (word & row_mask) | (word & ref_mask) >> row_bits << 32;
        memcpy(&refs[i], &ref, sizeof ref);
    }
    for (size_t i = 0; i + 1 < count; i++) ends[i] = (words[i] ^ words[i + 1]) > (int64_t)ref_mask;
    ends[count - 1] = 1;
}
_Static_assert(offsetof(cn_ref, source) == 4 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "unpack makes refs as words");

static CN_ALWAYS_INLINE cenote_status merge(cenote_context *context, packing *self, bool *merged, cenote_error *err) {
    const cn_grouped_rows *rows = self->rows;
    if (!lay_out(self)) return CENOTE_OK;
    CN_AUTO(cn_block_ref) block = NULL;
    CN_TRY(cn_block_new(context, (2 * rows->count + rows->batch_count + 1) * sizeof(uint64_t), &block, err));
    int64_t *words = (int64_t *)block->data, *spare = words + rows->count;
    size_t *starts = (size_t *)(spare + rows->count);
    starts[0] = 0;
    for (size_t batch = 0; batch < rows->batch_count; batch++) {
        starts[batch + 1] = starts[batch] + rows->batches[batch].length;
        CN_ASSERT(starts[batch + 1] <= rows->count);
        if (!pack(self, batch, words + starts[batch]))
            return cn_fail(err, CENOTE_CORRUPT, "a data file is not sorted by key");
    }
    merge_runs(words, spare, starts, rows->batch_count, spare);
    unpack(self, spare);
    *merged = true;
    return CENOTE_OK;
}

#if defined(__x86_64__)
CN_AVX2 static cenote_status merge_avx2(cenote_context *context, packing *self, bool *merged, cenote_error *err) {
    return merge(context, self, merged, err);
}
#else
#define merge_avx2 merge
#endif

cenote_status cn_merge_packed(cenote_context *context, const cn_ordering *ordering, const cn_grouped_rows *rows,
                              bool *merged, cenote_error *err) {
    packing self = {.ordering = ordering, .rows = rows};
    *merged = false;
    if (!has_integer_keys(&self)) return CENOTE_OK;
    return context->simd ? merge_avx2(context, &self, merged, err) : merge(context, &self, merged, err);
}
