/* slices.c: the two indexes that keep a number for each row as one bitmap per binary digit. In `bsi` the number is the
 * value's distance from zero, with the two signs apart; in `range-bitmap` it is its place in a sorted dictionary. */
#include "meta/file_index/kinds.h"

#define MAX_SLICES 64
#define MAX_INTERVALS 16

/* The numbers that may match, ascending. When it is full, the last interval grows instead. */
typedef struct {
    struct interval {
        cn_int128 low, high;
    } items[MAX_INTERVALS];
    size_t count;
} intervals;

static void add_interval(intervals *set, cn_int128 low, cn_int128 high) {
    if (set->count == MAX_INTERVALS || (set->count && low <= set->items[set->count - 1].high + 1))
        set->items[set->count - 1].high = high;
    else
        set->items[set->count++] = (struct interval){low, high};
}

typedef struct {
    uint64_t *present; /* the rows that have a number */
    uint64_t *digits[MAX_SLICES];
    size_t count;
} slices;

static cenote_status take_bits(const cn_probe *probe, cn_cursor *input, uint64_t **out) {
    CN_NEW(*out, probe->arena, cn_probe_words(probe) + CN_PADDING / 8, probe->err);
    return cn_probe_paint(probe, input, (uint8_t *)*out);
}

static cenote_status take_digits(const cn_probe *probe, cn_cursor *input, int64_t count, slices *out) {
    if (count < 0 || count > MAX_SLICES) return cn_fail(probe->err, CENOTE_CORRUPT, "it has %" PRId64 " slices", count);
    for (; out->count < (size_t)count; out->count++) CN_TRY(take_bits(probe, input, &out->digits[out->count]));
    return CENOTE_OK;
}

/* Of 64 rows, those whose number is at least `bound`. */
static uint64_t at_least(const slices *numbers, size_t word, cn_int128 bound) {
    if (bound <= 0 || bound >> numbers->count) return bound <= 0 ? UINT64_MAX : 0;
    uint64_t rows = UINT64_MAX;
    for (size_t i = 0; i < numbers->count; i++)
        rows = (uint64_t)bound >> i & 1 ? rows & numbers->digits[i][word] : rows | numbers->digits[i][word];
    return rows;
}

/* Sets the rows whose number is in `set`. For IS NULL it sets all that have one, to be flipped in the end. */
static void select_rows(const cn_probe *probe, const slices *numbers, const intervals *set, cn_candidates *out) {
    for (size_t word = 0; word < cn_probe_words(probe); word++) {
        uint64_t rows = probe->leaf.op == CN_PREDICATE_IS_NULL ? UINT64_MAX : 0;
        for (const struct interval *at = set->items; at < set->items + set->count; at++)
            rows |= at_least(numbers, word, at->low) & ~at_least(numbers, word, at->high + 1);
        cn_store_le64(out->bits + word * 8, cn_load_le64(out->bits + word * 8) | (rows & numbers->present[word]));
    }
}

static void flip_for_is_null(const cn_probe *probe, cn_candidates *out) {
    if (probe->leaf.op != CN_PREDICATE_IS_NULL) return;
    for (size_t i = 0; i < cn_probe_words(probe) * 8; i++) out->bits[i] ^= 0xff;
}

static cn_int128 literal_at(const cn_probe *probe, size_t index) {
    const cn_value *value = &probe->leaf.values[index];
    return probe->type->id == CN_TYPE_DECIMAL ? value->decimal : cn_index_number_of(probe->type, value);
}

/* A strict comparison keeps its bound, since a key may stand for several values. */
static intervals matching_values(const cn_probe *probe) {
    cn_predicate_op op = probe->leaf.op;
    cn_int128 low = INT64_MIN, high = INT64_MAX;
    intervals set = {0};
    if (op == CN_PREDICATE_LESS || op == CN_PREDICATE_LESS_EQUAL) high = literal_at(probe, 0);
    if (op == CN_PREDICATE_GREATER || op == CN_PREDICATE_GREATER_EQUAL) low = literal_at(probe, 0);
    if (op != CN_PREDICATE_EQUAL && op != CN_PREDICATE_IN)
        add_interval(&set, low, high);
    else
        for (size_t i = 0; i < probe->leaf.value_count; i++)
            add_interval(&set, literal_at(probe, i), literal_at(probe, i));
    return set;
}

/* A flag; then a version, the least and greatest distance, the rows, and the slices of the distance above the least. */
static cenote_status search_sign(cn_probe *probe, bool negative, cn_candidates *out) {
    cn_cursor *input = &probe->body;
    int64_t exists, version, least, most, count;
    slices numbers = {0};
    CN_TRY(cn_index_number(input, 1, &exists, probe->err));
    if (!exists) return CENOTE_OK;
    CN_TRY(cn_index_version(input, 1, &version, probe->err));
    CN_TRY(cn_index_number(input, 8, &least, probe->err));
    CN_TRY(cn_index_number(input, 8, &most, probe->err));
    CN_TRY(take_bits(probe, input, &numbers.present));
    CN_TRY(cn_index_number(input, 4, &count, probe->err));
    CN_TRY(take_digits(probe, input, count, &numbers));
    intervals set = matching_values(probe);
    for (struct interval *at = set.items; at < set.items + set.count; at++)
        *at = (struct interval){(negative ? -at->high : at->low) - least, (negative ? -at->low : at->high) - least};
    select_rows(probe, &numbers, &set, out);
    return CENOTE_OK;
}

cenote_status cn_bsi_search(cn_probe *probe, cn_candidates *out) {
    int64_t version;
    CN_TRY(cn_index_version(&probe->body, 1, &version, probe->err));
    CN_TRY(cn_probe_start(probe, &probe->body, out));
    CN_TRY(search_sign(probe, false, out));
    CN_TRY(search_sign(probe, true, out));
    flip_for_is_null(probe, out);
    return CENOTE_OK;
}

/* A part that starts with its size and a version. */
static cenote_status take_header(const cn_probe *probe, cn_cursor *input, cn_cursor *out) {
    int64_t version;
    CN_TRY(cn_index_part(input, out, probe->err));
    return cn_index_version(out, 1, &version, probe->err);
}

/* A run of the dictionary: its first key, and where the `count` others are. */
typedef struct {
    cn_value first;
    int64_t code, offset, count;
} chunk;

static cenote_status take_chunk(const cn_probe *probe, cn_cursor *input, chunk *out) {
    int64_t unused;
    CN_TRY(cn_index_version(input, 1, &unused, probe->err));
    CN_TRY(cn_index_key(input, probe->type, &out->first, probe->err));
    int64_t *fields[] = {&out->code, &out->offset, &out->count, &unused, &unused};
    for (size_t i = 0; i < CN_COUNT(fields); i++) CN_TRY(cn_index_number(input, 4, fields[i], probe->err));
    return CENOTE_OK;
}

/* Strings come after a list of their offsets. */
static cenote_status search_chunk(const cn_probe *probe, const chunk *run, cn_cursor *keys, intervals *out) {
    int64_t start = run->offset + (cn_type_layout(probe->type) == CN_LAYOUT_BYTES ? run->count * 4 : 0);
    if (start < (int64_t)keys->pos || start > (int64_t)keys->size)
        return cn_fail(probe->err, CENOTE_CORRUPT, "a chunk is out of place");
    keys->pos = (size_t)start;
    cn_value key = run->first;
    for (int64_t i = 0; i <= run->count; i++) {
        if (i) CN_TRY(cn_index_key(keys, probe->type, &key, probe->err));
        if (cn_probe_key(probe, &key)) add_interval(out, run->code + i, run->code + i);
    }
    return CENOTE_OK;
}

/* A header with the number of chunks and two sizes; the chunks' offsets; the chunks; their keys. */
static cenote_status matching_codes(const cn_probe *probe, cn_cursor input, intervals *out) {
    cn_cursor header;
    int64_t count, offsets_size, chunks_size;
    CN_TRY(take_header(probe, &input, &header));
    CN_TRY(cn_index_number(&header, 4, &count, probe->err));
    CN_TRY(cn_index_number(&header, 4, &offsets_size, probe->err));
    CN_TRY(cn_index_number(&header, 4, &chunks_size, probe->err));
    cn_cursor chunks = {.size = (size_t)chunks_size};
    CN_TRY(cn_cursor_take(&input, (uint64_t)offsets_size, &chunks.data, probe->err));
    CN_TRY(cn_cursor_take(&input, chunks.size, &chunks.data, probe->err));
    cn_cursor keys = {input.data + input.pos, cn_cursor_left(&input), 0};
    chunk previous = {0};
    for (int64_t i = 0; i <= count; i++) {
        chunk next = {.first = CN_NULL_VALUE};
        if (i < count) CN_TRY(take_chunk(probe, &chunks, &next));
        if (i && cn_probe_keys(probe, &previous.first, &next.first)) CN_TRY(search_chunk(probe, &previous, &keys, out));
        previous = next;
    }
    return CENOTE_OK;
}

cenote_status cn_range_bitmap_search(cn_probe *probe, cn_candidates *out) {
    cn_cursor header, dictionary, *input = &probe->body;
    int64_t key_count, size, slice_count;
    CN_TRY(take_header(probe, input, &header));
    CN_TRY(cn_probe_start(probe, &header, out));
    CN_TRY(cn_index_number(&header, 4, &key_count, probe->err));
    if (key_count > 0) {
        cn_value bound;
        for (int i = 0; i < 2; i++) CN_TRY(cn_index_key(&header, probe->type, &bound, probe->err));
        CN_TRY(cn_index_number(&header, 4, &size, probe->err));
        dictionary = (cn_cursor){.size = (size_t)size};
        CN_TRY(cn_cursor_take(input, dictionary.size, &dictionary.data, probe->err));
        intervals set = {0};
        CN_TRY(matching_codes(probe, dictionary, &set));
        if (!set.count && probe->leaf.op != CN_PREDICATE_IS_NULL) return CENOTE_OK;
        slices numbers = {0};
        CN_TRY(take_header(probe, input, &header));
        CN_TRY(cn_index_number(&header, 1, &slice_count, probe->err));
        CN_TRY(take_bits(probe, input, &numbers.present));
        CN_TRY(take_digits(probe, input, slice_count, &numbers));
        select_rows(probe, &numbers, &set, out);
    }
    flip_for_is_null(probe, out);
    return CENOTE_OK;
}
