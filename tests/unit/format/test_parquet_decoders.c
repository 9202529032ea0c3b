/* The Parquet reader's value decoders, against plain encoders written here, on whole and on damaged pages. */
#include "format/parquet/read/convert.h"
#include "format/parquet/read/values.h"
#include "support/sample_columns.h"

enum { COUNT = 2500 };

static void append_packed(cn_buffer *out, const uint64_t *values, size_t count, size_t padded_count, unsigned width) {
    size_t start = out->size * 8;
    cn_buffer_append_zeros(out, padded_count * width / 8);
    for (size_t bit = 0; bit < count * width; bit++)
        if (values[bit / width] >> (bit % width) & 1) cn_bit_set(out->data, start + bit);
}

/* Makes up values below `limit` and encodes them, in runs of both kinds and many lengths. */
static void invent_hybrid(cn_buffer *out, uint64_t *values, unsigned width, uint64_t limit) {
    for (size_t done = 0, count; done < COUNT; done += count) {
        bool is_packed = sample_random() % 2;
        size_t length = is_packed ? (1 + sample_random() % 20) * 8 : sample_random() % 150;
        uint64_t repeated = sample_random() % limit;
        count = CN_MIN(length, COUNT - done);
        for (size_t i = 0; i < count; i++) values[done + i] = is_packed ? sample_random() % limit : repeated;
        cn_buffer_append_varint(out, is_packed ? length / 8 << 1 | 1 : count << 1);
        if (is_packed)
            append_packed(out, values + done, count, length, width);
        else
            cn_buffer_append(out, &repeated, (width + 7) / 8);
    }
}

static void append_deltas(cn_buffer *out, const uint64_t *values) {
    enum { BLOCK = 128, MINIBLOCK = 32 };
    cn_buffer_append_varint(out, BLOCK);
    cn_buffer_append_varint(out, BLOCK / MINIBLOCK);
    cn_buffer_append_varint(out, COUNT);
    cn_buffer_append_zigzag(out, (int64_t)values[0]);
    for (size_t done = 1; done < COUNT; done += BLOCK) {
        size_t count = CN_MIN(BLOCK, COUNT - done);
        uint64_t deltas[BLOCK];
        uint8_t bits[BLOCK / MINIBLOCK] = {0};
        int64_t least = INT64_MAX;
        for (size_t i = 0; i < count; i++) deltas[i] = values[done + i] - values[done + i - 1];
        for (size_t i = 0; i < count; i++) least = CN_MIN(least, (int64_t)deltas[i]);
        for (size_t i = 0; i < count; i++)
            for (deltas[i] -= (uint64_t)least; (cn_uint128)deltas[i] >> bits[i / MINIBLOCK];) bits[i / MINIBLOCK]++;
        for (size_t i = (count + MINIBLOCK - 1) / MINIBLOCK; i < sizeof bits; i++) bits[i] = 0xff; /* never used */
        cn_buffer_append_zigzag(out, least);
        cn_buffer_append(out, bits, sizeof bits);
        for (size_t i = 0; i < count; i += MINIBLOCK)
            append_packed(out, deltas + i, CN_MIN(MINIBLOCK, count - i), MINIBLOCK, bits[i / MINIBLOCK]);
    }
}

/* A page, and the bytes of each value in it. */
typedef struct {
    cn_pq_leaf leaf;
    int32_t encoding;
    cn_buffer bytes;
    cn_pq_dictionary dictionary;
    cn_bytes expected[COUNT];
} page;

static void page_clear(page *p) {
    cn_buffer_clear(&p->bytes);
    cn_pq_dictionary_clear(&p->dictionary);
}

static cn_pq_leaf leaf_of(cn_pq_element element) {
    cn_pq_leaf leaf;
    element.converted = CN_PARQUET_CONVERTED_NONE;
    SAMPLE_OK(cn_pq_leaf_describe(&element, false, &sample.arena, &leaf, &sample.error));
    return leaf;
}

/* Numbers grow wider along the page. Byte strings share prefixes, and the first hundreds have one length. */
static void invent_values(page *p) {
    for (size_t i = 0; i < COUNT; i++) {
        uint8_t value[100];
        size_t size = p->leaf.stored_width ? p->leaf.stored_width : i < 1100 ? 6 : sample_random() % sizeof value;
        for (size_t at = 0; at < sizeof value; at++) value[at] = sample_random() % 8 ? 'a' : 'b';
        if (p->leaf.width) cn_store_le64(value, sample_random() >> (63 - i * 64 / COUNT));
        if (p->leaf.physical == CN_PARQUET_BOOLEAN) value[0] &= 1;
        p->expected[i] = (cn_bytes){cn_arena_copy(&sample.arena, value, size), size};
    }
}

static void encode_plain(page *p, size_t count) {
    uint64_t bits[COUNT];
    for (size_t i = 0; i < count; i++) {
        bits[i] = p->expected[i].data[0];
        if (p->leaf.physical == CN_PARQUET_BYTE_ARRAY) cn_buffer_append(&p->bytes, &p->expected[i].size, 4);
        if (p->leaf.physical != CN_PARQUET_BOOLEAN)
            cn_buffer_append(&p->bytes, p->expected[i].data, p->expected[i].size);
    }
    if (p->leaf.physical == CN_PARQUET_BOOLEAN) append_packed(&p->bytes, bits, count, cn_bits_size(count) * 8, 1);
}

static void encode_with_lengths(page *p, bool share_prefixes) {
    uint64_t prefixes[COUNT] = {0}, suffixes[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        cn_bytes value = p->expected[i], before = share_prefixes && i ? p->expected[i - 1] : (cn_bytes){0};
        while (prefixes[i] < CN_MIN(value.size, before.size) && value.data[prefixes[i]] == before.data[prefixes[i]])
            prefixes[i]++;
        suffixes[i] = value.size - prefixes[i];
    }
    if (share_prefixes) append_deltas(&p->bytes, prefixes);
    append_deltas(&p->bytes, suffixes);
    for (size_t i = 0; i < COUNT; i++) cn_buffer_append(&p->bytes, p->expected[i].data + prefixes[i], suffixes[i]);
}

/* Encodes codes or booleans, and makes the expected values those that they stand for. */
static void encode_choices(page *p, const cn_bytes *choices, size_t count, unsigned width) {
    uint64_t codes[COUNT];
    invent_hybrid(&p->bytes, codes, width, count);
    for (size_t i = 0; i < COUNT; i++) p->expected[i] = choices[codes[i]];
}

static void encode_dictionary(page *p) {
    enum { SIZE = 1200, WIDTH = 11 };
    cn_pq_budget budget = {.limit_bytes = CN_BATCH_BYTES};
    CN_AUTO(cn_pq_values) values = {0};
    CN_AUTO(cn_pq_dense) dense = {.context = sample.context, .leaf = &p->leaf, .budget = &budget};
    encode_plain(p, SIZE);
    cn_pq_encoded plain = {CN_PARQUET_PLAIN, cn_buffer_bytes(&p->bytes), SIZE, NULL};
    SAMPLE_OK(cn_pq_values_start(&values, sample.context, &p->leaf, plain, &sample.error));
    SAMPLE_OK(cn_pq_values_read(&values, SIZE, &dense, &sample.error));
    SAMPLE_OK(cn_pq_dictionary_init(&dense, &p->dictionary, &sample.error));
    p->bytes.size = 0;
    cn_buffer_append_byte(&p->bytes, WIDTH);
    encode_choices(p, cn_arena_copy(&sample.arena, p->expected, sizeof p->expected), SIZE, WIDTH);
}

static void encode(page *p) {
    uint64_t numbers[COUNT] = {0};
    invent_values(p);
    switch (p->encoding) {
    case CN_PARQUET_PLAIN: encode_plain(p, COUNT); break;
    case CN_PARQUET_RLE_DICTIONARY: encode_dictionary(p); break;
    case CN_PARQUET_DELTA_LENGTH_BYTE_ARRAY: encode_with_lengths(p, false); break;
    case CN_PARQUET_DELTA_BYTE_ARRAY: encode_with_lengths(p, true); break;
    case CN_PARQUET_RLE:
        cn_buffer_append_zeros(&p->bytes, 4);
        encode_choices(p, (cn_bytes[]){{(const uint8_t *)"\0", 1}, {(const uint8_t *)"\1", 1}}, 2, 1);
        cn_store_le32(p->bytes.data, (uint32_t)p->bytes.size - 4);
        break;
    case CN_PARQUET_DELTA_BINARY_PACKED:
        for (size_t i = 0; i < COUNT; i++) memcpy(&numbers[i], p->expected[i].data, p->expected[i].size);
        append_deltas(&p->bytes, numbers);
        break;
    default:
        for (size_t i = 0; i < COUNT * p->leaf.stored_width; i++)
            cn_buffer_append_byte(&p->bytes, p->expected[i % COUNT].data[i / COUNT]);
    }
}

/* Crosses the page by random reads, skips and picks. `positions` gets the place of each value in the result. */
static cenote_status wander(const page *p, cn_bytes bytes, uint32_t *positions, cn_column *out) {
    cn_pq_budget budget = {.limit_bytes = CN_BATCH_BYTES};
    CN_AUTO(cn_pq_values) values = {0};
    CN_AUTO(cn_pq_dense) dense = {.context = sample.context, .leaf = &p->leaf, .budget = &budget};
    cenote_error *err = &sample.error;
    CN_TRY(cn_pq_values_start(&values, sample.context, &p->leaf,
                              (cn_pq_encoded){p->encoding, bytes, COUNT, &p->dictionary}, err));
    for (uint32_t at = 0, span; at < COUNT; at += span) {
        uint64_t move = sample_random() % 3, longest = sample_random() % 8 ? 40 : 1500;
        uint32_t *picks = positions + dense.count, count = 0;
        span = (uint32_t)(1 + sample_random() % CN_MIN(longest, COUNT - at));
        for (uint32_t i = 0; i < span; i++)
            if (move == 0 || i == span - 1 || sample_random() % 3 == 0) picks[count++] = at + i;
        CN_TRY(move == 0   ? cn_pq_values_read(&values, span, &dense, err)
               : move == 1 ? cn_pq_values_pick(&values, picks, count, at, &dense, err)
                           : cn_pq_values_skip(&values, span, err));
    }
    return cn_pq_dense_finish(&dense, dense.count, NULL, out, err);
}

static void check_whole(const page *p) {
    uint32_t positions[COUNT];
    CN_AUTO(cn_column) column = {0};
    SAMPLE_OK(wander(p, cn_buffer_bytes(&p->bytes), positions, &column));
    assert_true(column.length > 0);
    for (size_t i = 0; i < column.length; i++) {
        cn_bytes fixed = {(const uint8_t *)column.values + i * column.width, column.width};
        assert_true(cn_bytes_equal(column.width ? fixed : cn_column_bytes_at(&column, i), p->expected[positions[i]]));
    }
}

static void check_damaged(const page *p) {
    uint32_t positions[COUNT];
    bool is_cut = sample_random() % 4 == 0;
    size_t size = is_cut ? sample_random() % (p->bytes.size / 2) : p->bytes.size;
    CN_AUTO_FREE uint8_t *bytes = calloc(1, size + CN_PADDING);
    CN_AUTO(cn_column) column = {0};
    memcpy(bytes, p->bytes.data, size);
    for (uint64_t left = is_cut ? 0 : 1 + sample_random() % 3; left; left--) {
        size_t reach = sample_random() % 2 ? 16 : size;
        bytes[sample_random() % reach] = (uint8_t)sample_random();
    }
    cenote_status status = wander(p, (cn_bytes){bytes, size}, positions, &column);
    assert_true(status == CENOTE_CORRUPT || (status == CENOTE_OK && !is_cut));
}

static void for_each_page(void (*check)(const page *), int times) {
    enum { LAST = -1 };
    static const struct {
        cn_parquet_physical physical;
        int32_t encodings[6];
    } kinds[] = {
        {CN_PARQUET_BOOLEAN, {CN_PARQUET_PLAIN, CN_PARQUET_RLE, LAST}},
        {CN_PARQUET_INT32,
         {CN_PARQUET_PLAIN, CN_PARQUET_RLE_DICTIONARY, CN_PARQUET_DELTA_BINARY_PACKED, CN_PARQUET_BYTE_STREAM_SPLIT,
          LAST}},
        {CN_PARQUET_INT64,
         {CN_PARQUET_PLAIN, CN_PARQUET_RLE_DICTIONARY, CN_PARQUET_DELTA_BINARY_PACKED, CN_PARQUET_BYTE_STREAM_SPLIT,
          LAST}},
        {CN_PARQUET_BYTE_ARRAY,
         {CN_PARQUET_PLAIN, CN_PARQUET_RLE_DICTIONARY, CN_PARQUET_DELTA_LENGTH_BYTE_ARRAY, CN_PARQUET_DELTA_BYTE_ARRAY,
          LAST}},
        {CN_PARQUET_FIXED_LEN_BYTE_ARRAY,
         {CN_PARQUET_PLAIN, CN_PARQUET_RLE_DICTIONARY, CN_PARQUET_DELTA_BYTE_ARRAY, CN_PARQUET_BYTE_STREAM_SPLIT,
          LAST}},
    };
    for (size_t kind = 0; kind < CN_COUNT(kinds); kind++) {
        for (const int32_t *encoding = kinds[kind].encodings; *encoding != LAST; encoding++) {
            CN_AUTO(page) p = {.encoding = *encoding};
            p.leaf = leaf_of((cn_pq_element){.physical = kinds[kind].physical, .length = 5});
            encode(&p);
            for (int i = 0; i < times; i++) check(&p);
        }
    }
}

static void test_every_encoding_reads_picks_and_skips(void **state) {
    (void)state;
    for_each_page(check_whole, 10);
    sample.context->simd = false;
    for_each_page(check_whole, 10);
}

static void test_damaged_pages_fail_or_decode(void **state) {
    (void)state;
    for_each_page(check_damaged, 300);
}

static void test_levels_become_bits_at_any_offset(void **state) {
    (void)state;
    uint64_t levels[COUNT];
    uint8_t bits[COUNT / 8 + CN_PADDING] = {0};
    CN_AUTO(cn_buffer) bytes = {0};
    invent_hybrid(&bytes, levels, 1, 2);
    cn_pq_hybrid kept = cn_pq_hybrid_over(cn_decode_kernels_for(false), cn_buffer_bytes(&bytes), 1), counted = kept;
    for (size_t done = 0, count; done < COUNT; done += count) {
        size_t ones, counted_ones, expected = 0;
        count = 1 + sample_random() % CN_MIN(200, COUNT - done);
        SAMPLE_OK(cn_pq_hybrid_read_bits(&kept, count, bits, done + 3, &ones, &sample.error));
        SAMPLE_OK(cn_pq_hybrid_read_bits(&counted, count, NULL, 0, &counted_ones, &sample.error));
        for (size_t i = 0; i < count; i++) expected += levels[done + i];
        assert_int_equal(ones, expected);
        assert_int_equal(counted_ones, expected);
    }
    for (size_t i = 0; i < COUNT; i++) assert_int_equal(cn_bit_get(bits, i + 3), levels[i]);
}

static void test_decimals_of_every_width_keep_their_sign(void **state) {
    (void)state;
    enum { VALUES = 40 };
    for (size_t width = 1; width <= CN_PQ_MAX_STORED_WIDTH; width++) {
        cn_pq_leaf leaf = leaf_of((cn_pq_element){.physical = CN_PARQUET_FIXED_LEN_BYTE_ARRAY,
                                                  .length = (int32_t)width,
                                                  .logical = CN_PARQUET_LOGICAL_DECIMAL,
                                                  .precision = 38});
        CN_AUTO_FREE uint8_t *stored = malloc(VALUES * width);
        cn_int128 expected[VALUES], values[VALUES];
        for (size_t i = 0; i < VALUES; i++) {
            cn_uint128 high = sample_random();
            expected[i] = (cn_int128)(high << 64 | sample_random()) >> (128 - 8 * CN_MIN(width, 16));
            for (size_t byte = 0; byte < width; byte++)
                stored[i * width + width - 1 - byte] = (uint8_t)(expected[i] >> CN_MIN(8 * byte, 127));
        }
        SAMPLE_OK(cn_pq_convert(&leaf, stored, VALUES, values, &sample.error));
        assert_memory_equal(values, expected, sizeof values);
        stored[0] ^= 1;
        if (width > 16) sample_assert_refused(cn_pq_convert(&leaf, stored, 1, values, &sample.error), "128 bits");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(test_every_encoding_reads_picks_and_skips),
        SAMPLE_TEST(test_damaged_pages_fail_or_decode),
        SAMPLE_TEST(test_levels_become_bits_at_any_offset),
        SAMPLE_TEST(test_decimals_of_every_width_keep_their_sign),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
