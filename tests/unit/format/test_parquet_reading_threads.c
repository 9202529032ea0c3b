/* Whole reads of Parquet files: which rows come back, and which bytes are touched for them. */
#include "column/gather.h"
#include "support/parquet_samples.h"

#define OPTIONS(...) ((const cenote_option[]){__VA_ARGS__, {0}})

static void assert_same_value(const cn_column *a, size_t a_row, const cn_column *b, size_t b_row) {
    assert_int_equal(cn_column_is_null(a, a_row), cn_column_is_null(b, b_row));
    if (cn_column_is_null(a, a_row)) return;
    if (a->layout == CN_LAYOUT_FIXED) {
        assert_memory_equal((uint8_t *)a->values + a_row * a->width, (uint8_t *)b->values + b_row * a->width, a->width);
    } else if (a->layout == CN_LAYOUT_BYTES) {
        assert_true(cn_bytes_equal(cn_column_bytes_at(a, a_row), cn_column_bytes_at(b, b_row)));
    } else if (a->layout == CN_LAYOUT_STRUCT) {
        for (size_t i = 0; i < a->child_count; i++) assert_same_value(&a->children[i], a_row, &b->children[i], b_row);
    } else {
        size_t a_first = (size_t)a->offsets[a_row], b_first = (size_t)b->offsets[b_row];
        size_t count = (size_t)a->offsets[a_row + 1] - a_first;
        assert_int_equal(count, (size_t)b->offsets[b_row + 1] - b_first);
        for (size_t i = 0; i < count; i++) assert_same_value(a->children, a_first + i, b->children, b_first + i);
    }
}

/* Checks a read against the rows that were written, filtered in memory, and returns how many it gave. */
static size_t check_read(parquet_sample *file, const cn_batch *rows, cn_read_spec spec) {
    uint8_t *matches = cn_arena_alloc(&sample.arena, cn_bits_size(rows->length) + CN_PADDING, 1);
    CN_AUTO_FREE uint32_t *wanted = malloc(rows->length * sizeof *wanted);
    SAMPLE_OK(cn_predicate_evaluate(sample.context, spec.filter, rows->children, rows->length, matches, &sample.error));
    for (size_t i = 0; spec.selection && i < cn_bits_size(rows->length); i++) matches[i] &= spec.selection[i];
    size_t count = cn_bits_to_rows(matches, rows->length, wanted), done = 0;
    CN_AUTO(cn_stream_ref) stream = NULL;
    CN_AUTO(cn_batch) batch = {0};
    SAMPLE_OK(file->reader->read(file->reader, &spec, &stream, &sample.error));
    do {
        SAMPLE_OK(cn_stream_next(stream, &batch, &sample.error));
        assert_in_range(batch.length, 0, CN_MIN(count - done, spec.batch_rows ? spec.batch_rows : CN_BATCH_ROWS));
        assert_int_equal(batch.child_count, batch.length ? spec.column_count + spec.positions : 0);
        for (size_t c = 0; batch.length > 1 && c < spec.column_count; c++)
            assert_in_range(cn_column_size_bytes(&batch.children[c]), 0, CN_BATCH_BYTES + 8 * batch.length + 8);
        for (size_t row = 0; row < batch.length; row++, done++) {
            for (size_t c = 0; c < spec.column_count; c++)
                assert_same_value(&batch.children[c], row, &rows->children[spec.columns[c]], wanted[done]);
            if (spec.positions)
                assert_int_equal(cn_column_int_at(&batch.children[spec.column_count], row), wanted[done]);
        }
    } while (batch.length);
    assert_int_equal(done, count);
    return count;
}

static const uint8_t *random_selection(size_t row_count) {
    uint8_t *selection = cn_arena_alloc(&sample.arena, cn_bits_size(row_count), 1);
    uint64_t percent = 0;
    for (size_t i = 0; i < row_count; i++) {
        if (i % 450 == 0) percent = (const uint64_t[]){0, 0, 1, 50, 99, 100}[sample_random() % 6];
        if (sample_random() % 100 < percent) cn_bit_set(selection, i);
    }
    return selection;
}

static void test_filters_selections_and_projections_give_exactly_their_rows(void **state) {
    (void)state;
    static const char *const filters[] = {
        NULL,
        "id >= 3500",
        "id = 4321",
        "id < 0",
        "sparse IS NULL",
        "sparse BETWEEN 10 AND 19",
        "tag = 'tag3'",
        "tag IS NULL OR tag > 'tag7'",
        "tag <> 'tag1' AND flag AND price > 5000",
        "note LIKE '%a_'",
        "id < 90 OR id > 4900",
        "id < 300 OR sparse = 999",
        "tag = 'tag2' AND (tag = 'tag2' OR ratio < 9) AND items IS NOT NULL",
        "wrapped IS NULL",
    };
    const cenote_option *const layouts[] = {
        OPTIONS({"parquet.page.row.count.limit", "300"}, {"parquet.block.row.count.limit", "2100"}),
        OPTIONS({"parquet.page.row.count.limit", "170"}, {"parquet.dictionary.page.size", "2000"}),
        OPTIONS({"parquet.enable.dictionary", "false"}, {"file.compression", "none"}),
    };
    CN_AUTO(cn_batch) rows = {0};
    const cn_type *type = parquet_sample_rows(5000, &rows);
    for (size_t layout = 0; layout < CN_COUNT(layouts); layout++) {
        CN_AUTO(cn_buffer) bytes = parquet_sample_write(type, &rows, layouts[layout]);
        CN_AUTO(parquet_sample) file = {.bytes = cn_buffer_bytes(&bytes)};
        SAMPLE_OK(parquet_sample_open(&file));
        assert_true(cn_type_equal(file.reader->type, type));
        assert_int_equal(file.reader->row_count, rows.length);
        for (size_t i = 0; i < CN_COUNT(filters) * 4; i++) {
            static const size_t some_columns[] = {7, 2, 0};
            cn_read_spec spec = parquet_sample_spec(type, filters[i / 4]);
            spec.no_pruning = i & 1;
            spec.selection = i & 2 ? random_selection(rows.length) : NULL;
            spec.positions = sample_random() % 4 != 0;
            spec.batch_rows = sample_random() % 2 ? 0 : 1 + sample_random() % 700;
            if (sample_random() % 3 == 0) spec.columns = some_columns, spec.column_count = sample_random() % 4;
            check_read(&file, &rows, spec);
        }
    }
}

/* Two BIGINT columns that neither compress nor repeat: `id` rises, and `noise` is random. */
static const cn_type *number_rows(size_t count, cn_batch *rows) {
    SAMPLE_OK(cn_column_new_struct(count, 2, rows, &sample.error));
    for (size_t c = 0; c < 2; c++) {
        SAMPLE_OK(cn_column_new_fixed(sample.context, 8, count, &rows->children[c], &sample.error));
        for (size_t i = 0; i < count; i++) ((uint64_t *)rows->children[c].values)[i] = c ? sample_random() : i;
    }
    return sample_type("ROW<id BIGINT, noise BIGINT> NOT NULL");
}

enum { PAGE_BYTES = 10000 * 8 + 100, TAIL_BYTES = 64 << 10 };
#define PLAIN_PAGES \
    OPTIONS({"parquet.page.row.count.limit", "10000"}, {"parquet.enable.dictionary", "false"}, \
            {"parquet.enable.delta", "false"}, {"file.compression", "none"})

static void test_only_the_bytes_that_are_needed_are_read(void **state) {
    (void)state;
    CN_AUTO(cn_batch) rows = {0};
    const cn_type *type = number_rows(450000, &rows);
    CN_AUTO(cn_buffer) bytes = parquet_sample_write(type, &rows, PLAIN_PAGES);
    CN_AUTO(parquet_sample) file = {.bytes = cn_buffer_bytes(&bytes)};
    SAMPLE_OK(parquet_sample_open(&file));
    assert_int_equal(file.reads, 1);

    check_read(&file, &rows, parquet_sample_spec(type, NULL));
    assert_in_range(file.read_bytes, bytes.size - CN_PADDING, bytes.size);
    assert_int_equal(file.declared_bytes, file.read_bytes - TAIL_BYTES);
    assert_in_range(file.largest_read_bytes, 1, 512 << 10);

    file.reads = file.read_bytes = file.declared_bytes = 0;
    assert_int_equal(check_read(&file, &rows, parquet_sample_spec(type, "id = 123456")), 1);
    assert_int_equal(file.reads, 2);
    assert_in_range(file.read_bytes, 1, 2 * PAGE_BYTES);
    assert_int_equal(file.declared_bytes, file.read_bytes);

    file.read_bytes = 0;
    cn_read_spec spec = parquet_sample_spec(type, NULL);
    uint8_t *selection = cn_arena_alloc(&sample.arena, cn_bits_size(rows.length), 1);
    cn_bit_set(selection, 300001);
    spec.selection = selection;
    assert_int_equal(check_read(&file, &rows, spec), 1);
    assert_in_range(file.read_bytes, 1, 2 * PAGE_BYTES);

    file.reads = 0;
    assert_int_equal(check_read(&file, &rows, parquet_sample_spec(type, "id > 450000")), 0);
    assert_int_equal(file.reads, 0);

    /* Large enough for threads to share the row group. */
    spec = parquet_sample_spec(type, "noise > 0");
    spec.positions = true;
    assert_in_range(check_read(&file, &rows, spec), 200000, 250000);
}

static void test_a_small_file_takes_one_read(void **state) {
    (void)state;
    CN_AUTO(cn_batch) rows = {0};
    const cn_type *type = parquet_sample_rows(1000, &rows);
    CN_AUTO(cn_buffer) bytes = parquet_sample_write(type, &rows, NULL);
    CN_AUTO(parquet_sample) file = {.bytes = cn_buffer_bytes(&bytes)};
    SAMPLE_OK(parquet_sample_open(&file));
    assert_int_equal(check_read(&file, &rows, parquet_sample_spec(type, "id >= 10")), 990);
    assert_int_equal(file.reads, 1);
    assert_int_equal(file.declared_bytes, 0);
}

/* Most rows are tiny, so nothing in the footer warns of the large ones. One is larger than a whole batch may be. */
static void test_huge_values_end_batches_early(void **state) {
    (void)state;
    enum { COUNT = 3000, LARGE_BYTES = 3 << 20 };
    const cn_type *type = sample_type("ROW<id BIGINT, noise BYTES> NOT NULL");
    CN_AUTO(cn_batch) rows = {0};
    number_rows(COUNT, &rows);
    cn_column *blobs = &rows.children[1];
    cn_column_clear(blobs);
    SAMPLE_OK(cn_column_new_bytes(sample.context, COUNT, 3 * CN_BATCH_BYTES, blobs, &sample.error));
    for (size_t i = 0; i < COUNT; i++) {
        size_t size = i == 2000 ? CN_BATCH_BYTES + 1 : i >= 1000 && i < 1012 ? LARGE_BYTES : i % 5;
        memset((uint8_t *)blobs->values + blobs->offsets[i], (int)i, size);
        blobs->offsets[i + 1] = blobs->offsets[i] + (int32_t)size;
    }
    CN_AUTO(cn_buffer) bytes = parquet_sample_write(type, &rows, NULL);
    CN_AUTO(parquet_sample) file = {.bytes = cn_buffer_bytes(&bytes)};
    SAMPLE_OK(parquet_sample_open(&file));
    assert_int_equal(check_read(&file, &rows, parquet_sample_spec(type, NULL)), COUNT);
    assert_int_equal(check_read(&file, &rows, parquet_sample_spec(type, "id <> 999")), COUNT - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(test_filters_selections_and_projections_give_exactly_their_rows),
        SAMPLE_TEST(test_only_the_bytes_that_are_needed_are_read),
        SAMPLE_TEST(test_a_small_file_takes_one_read),
        SAMPLE_TEST(test_huge_values_end_batches_early),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
