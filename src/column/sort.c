/* sort.c: sorts or merges rows by their 64-bit codes, and looks at keys again only where codes tie. */
#include "column/sort.h"

#include "base/pool.h"
#include "column/merge_packed.h"
#include "column/sort_code.h"
#include "column/value.h"

/* Up to this many rows, insertion beats counting. */
#define FEW_ROWS 24
#define MAX_RADIX_BITS 11
/* From this many rows on, threads share a sort, in this many parts. */
#define MIN_SHARED_ROWS ((size_t)1 << 17)
#define SHARED_PARTS 32
/* A merge tests once in this many steps whether one side wins them all. */
#define GALLOP_ROWS 16

int cn_ordering_compare(const cn_ordering *ordering, const cn_batch *a, size_t a_row, const cn_batch *b, size_t b_row) {
    for (size_t i = 0; i < ordering->count; i++) {
        size_t column = ordering->indexes[i];
        const cn_type *type = ordering->row->fields[column].type;
        cn_value left = cn_value_at(type, &a->children[column], a_row);
        cn_value right = cn_value_at(type, &b->children[column], b_row);
        int order = cn_value_compare(type, &left, &right);
        if (order) return order;
    }
    return 0;
}

static bool codes_rise(const cn_coded_row *rows, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (rows[i].code < rows[i - 1].code) return false;
    return true;
}

/* `from` may be `to`. */
static void insert_by_code(const cn_coded_row *from, cn_coded_row *to, size_t count) {
    for (size_t i = 0; i < count; i++) {
        cn_coded_row row = from[i];
        size_t at = i;
        for (; at > 0 && to[at - 1].code > row.code; at--) to[at] = to[at - 1];
        to[at] = row;
    }
}

/* One pass, which has ordered rows by the highest digit of their codes. */
typedef struct {
    cn_coded_row *rows, *spare, *result;
    unsigned shift;
    size_t digit_count;
    uint32_t ends[1 << MAX_RADIX_BITS];
} radix_pass;

/* Moves the rows to `spare`, and returns the most that have one digit. */
static uint32_t distribute(radix_pass *pass, size_t count, unsigned bits) {
    unsigned digit_bits = CN_MIN(CN_MIN(bits, MAX_RADIX_BITS), 64 - (unsigned)__builtin_clzll(count));
    unsigned shift = pass->shift = bits - digit_bits;
    size_t digit_count = pass->digit_count = (size_t)1 << digit_bits, mask = digit_count - 1;
    const cn_coded_row *rows = pass->rows;
    cn_coded_row *spare = pass->spare;
    uint32_t *next = pass->ends, largest = 0;
    memset(next, 0, digit_count * sizeof next[0]);
    for (size_t i = 0; i < count; i++) next[rows[i].code >> shift & mask]++;
    for (uint32_t digit = 0, start = 0; digit < digit_count; digit++) {
        largest = CN_MAX(largest, next[digit]);
        start += next[digit];
        next[digit] = start - next[digit];
    }
    for (size_t i = 0; i < count; i++) spare[next[rows[i].code >> shift & mask]++] = rows[i];
    return largest;
}

static void radix_sort(cenote_context *context, cn_coded_row *rows, cn_coded_row *spare, cn_coded_row *result,
                       size_t count, unsigned bits);

static void sort_digits(const radix_pass *pass, size_t first, size_t end) {
    for (size_t digit = first, start = first ? pass->ends[first - 1] : 0; digit < end; start = pass->ends[digit++])
        if (pass->ends[digit] > start)
            radix_sort(NULL, pass->spare + start, pass->rows + start, pass->result + start, pass->ends[digit] - start,
                       pass->shift);
}

static cenote_status sort_part(void *argument, size_t part, cenote_error *err) {
    (void)err;
    const radix_pass *pass = argument;
    sort_digits(pass, pass->digit_count * part / SHARED_PARTS, pass->digit_count * (part + 1) / SHARED_PARTS);
    return CENOTE_OK;
}

/* Sorts by the low `bits` of the codes, highest digit first, so that all but the first pass run in cache; with a
 * context, on its threads. The result is left in `rows` or `spare`, whichever `result` is. */
static void radix_sort(cenote_context *context, cn_coded_row *rows, cn_coded_row *spare, cn_coded_row *result,
                       size_t count, unsigned bits) {
    if (count <= FEW_ROWS || bits == 0) {
        insert_by_code(rows, result, count);
        return;
    }
    radix_pass pass;
    pass.rows = rows;
    pass.spare = spare;
    pass.result = result;
    if (distribute(&pass, count, bits) <= FEW_ROWS)
        insert_by_code(spare, result, count);
    else if (!context || count < MIN_SHARED_ROWS)
        sort_digits(&pass, 0, pass.digit_count);
    else
        CN_ASSERT(cn_parallel_for(context, SHARED_PARTS, sort_part, &pass, NULL) == CENOTE_OK);
}

typedef struct {
    cenote_context *context;
    const cn_ordering *ordering;
    const cn_grouped_rows *target;
    cn_block *block;
    cn_coded_row *rows, *spare;
} sorter;

static void sorter_clear(sorter *self) { cn_block_release(self->block); }

static cenote_status sorter_init(cenote_context *context, const cn_ordering *ordering, const cn_grouped_rows *target,
                                 sorter *self, cenote_error *err) {
    if (target->count > UINT32_MAX) return cn_fail(err, CENOTE_UNSUPPORTED, "cannot sort over 2^32 rows at once");
    *self = (sorter){.context = context, .ordering = ordering, .target = target};
    CN_TRY(cn_block_new(context, 2 * target->count * sizeof(cn_coded_row), &self->block, err));
    self->rows = (cn_coded_row *)self->block->data;
    self->spare = self->rows + target->count;
    return CENOTE_OK;
}

static unsigned code_range(const sorter *self, size_t start, size_t count, cn_key_position *position) {
    return cn_code_rows(self->context, self->ordering, self->target->batches, self->target->batch_count,
                        self->rows + start, count, (uint64_t *)(self->spare + start), position);
}

static int compare_from(const sorter *self, size_t column, cn_ref a, cn_ref b) {
    cn_ordering rest = {self->ordering->indexes + column, self->ordering->count - column, self->ordering->row};
    const cn_batch *batches = self->target->batches;
    return cn_ordering_compare(&rest, &batches[a.source], a.row, &batches[b.source], b.row);
}

/* For a few rows whose keys are equal before `column`. */
static void insert_by_key(const sorter *self, size_t start, size_t count, size_t column) {
    cn_coded_row *rows = self->rows + start;
    uint8_t *ends = self->target->ends + start;
    ends[0] = 1;
    for (size_t i = 1; i < count; i++) {
        cn_coded_row row = rows[i];
        size_t at = i;
        int order = 0;
        for (; at > 0 && (order = compare_from(self, column, rows[at - 1].ref, row.ref)) > 0; at--) {
            rows[at] = rows[at - 1];
            ends[at] = ends[at - 1];
        }
        rows[at] = row;
        ends[at] = 1;
        if (at > 0) ends[at - 1] = order != 0;
    }
}

static void sort_range(const sorter *self, size_t start, size_t count, cn_key_position position);

/* Given rows in code order, orders those that tie by the rest of their keys, and marks where keys end. */
static void settle_ties(const sorter *self, size_t start, size_t count, cn_key_position position) {
    const cn_coded_row *rows = self->rows + start;
    uint8_t *restrict ends = self->target->ends + start;
    for (size_t i = 0; i + 1 < count; i++) ends[i] = rows[i].code != rows[i + 1].code;
    ends[count - 1] = 1;
    if (position.column == self->ordering->count) return;
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (!self->target->ends[start + last]) last++;
        if (last - first >= FEW_ROWS)
            sort_range(self, start + first, last - first + 1, position);
        else if (last > first)
            insert_by_key(self, start + first, last - first + 1, position.column);
    }
}

static void sort_range(const sorter *self, size_t start, size_t count, cn_key_position position) {
    cn_coded_row *rows = self->rows + start;
    unsigned bits = code_range(self, start, count, &position);
    if (!codes_rise(rows, count)) radix_sort(self->context, rows, self->spare + start, rows, count, bits);
    settle_ties(self, start, count, position);
}

static void store_refs(const sorter *self) {
    for (size_t i = 0; i < self->target->count; i++) self->target->refs[i] = self->rows[i].ref;
}

cenote_status cn_sort_rows(cenote_context *context, const cn_ordering *ordering, const cn_grouped_rows *rows,
                           cenote_error *err) {
    if (!rows->count) return CENOTE_OK;
    CN_AUTO(sorter) self = {0};
    CN_TRY(sorter_init(context, ordering, rows, &self, err));
    for (size_t i = 0; i < rows->count; i++) self.rows[i].ref = rows->refs[i];
    sort_range(&self, 0, rows->count, (cn_key_position){0});
    store_refs(&self);
    return CENOTE_OK;
}

/* Merges [a, a_end) with [b, b_end); `a` wins ties. Inside a block, steps have no branch to mispredict. */
static void merge_two(const cn_coded_row *a, const cn_coded_row *a_end, const cn_coded_row *b,
                      const cn_coded_row *b_end, cn_coded_row *restrict out) {
    while (a < a_end && b < b_end) {
        bool a_is_long = a_end - a >= GALLOP_ROWS, b_is_long = b_end - b >= GALLOP_ROWS;
        size_t steps = GALLOP_ROWS;
        if (a_is_long && a[GALLOP_ROWS - 1].code <= b->code) {
            memcpy(out, a, GALLOP_ROWS * sizeof *out);
            a += GALLOP_ROWS;
        } else if (b_is_long && b[GALLOP_ROWS - 1].code < a->code) {
            memcpy(out, b, GALLOP_ROWS * sizeof *out);
            b += GALLOP_ROWS;
        } else {
            if (!a_is_long || !b_is_long) steps = 1;
            for (size_t i = 0; i < steps; i++) {
                size_t take_b = b->code < a->code;
                out[i] = a[(b - a) & -(ptrdiff_t)take_b];
                a += 1 - take_b;
                b += take_b;
            }
        }
        out += steps;
    }
    memcpy(out, a, (size_t)(a_end - a) * sizeof *out);
    memcpy(out + (a_end - a), b, (size_t)(b_end - b) * sizeof *out);
}

/* Merges runs that lie side by side in `self->rows`, and leaves them at the same place in `result`. `starts` has
 * one more entry than there are runs. */
static void merge_runs(const sorter *self, const size_t *starts, size_t run_count, cn_coded_row *result) {
    size_t start = starts[0], end = starts[run_count];
    if (run_count == 1) {
        if (result != self->rows) memcpy(result + start, self->rows + start, (end - start) * sizeof *result);
        return;
    }
    size_t half = cn_merge_half(starts, run_count);
    cn_coded_row *halves = result == self->rows ? self->spare : self->rows;
    merge_runs(self, starts, half, halves);
    merge_runs(self, starts + half, run_count - half, halves);
    merge_two(halves + start, halves + starts[half], halves + starts[half], halves + end, result + start);
}

cenote_status cn_merge_rows(cenote_context *context, const cn_ordering *ordering, const cn_grouped_rows *rows,
                            cenote_error *err) {
    if (!rows->count) return CENOTE_OK;
    bool is_merged;
    CN_TRY(cn_merge_packed(context, ordering, rows, &is_merged, err));
    if (is_merged) return CENOTE_OK;
    CN_AUTO(sorter) self = {0};
    CN_TRY(sorter_init(context, ordering, rows, &self, err));
    CN_AUTO_FREE size_t *starts = NULL;
    CN_SET(starts, calloc(rows->batch_count + 1, sizeof *starts), err);
    for (uint32_t source = 0; source < rows->batch_count; source++) {
        size_t length = rows->batches[source].length;
        cn_coded_row *run = self.rows + starts[source];
        starts[source + 1] = starts[source] + length;
        CN_ASSERT(starts[source + 1] <= rows->count);
        for (uint32_t row = 0; row < length; row++) run[row].ref = (cn_ref){row, source};
    }
    cn_key_position position = {0};
    code_range(&self, 0, rows->count, &position);
    for (size_t i = 0; i < rows->batch_count; i++)
        if (!codes_rise(self.rows + starts[i], starts[i + 1] - starts[i]))
            return cn_fail(err, CENOTE_CORRUPT, "a data file is not sorted by key");
    cn_coded_row *merged = self.spare;
    merge_runs(&self, starts, rows->batch_count, merged);
    self.spare = self.rows;
    self.rows = merged;
    settle_ties(&self, 0, rows->count, position);
    store_refs(&self);
    return CENOTE_OK;
}
