/* Seeded damage to Parquet files. A read must end, with an error that names the file or with well-formed columns. */
#include "base/cursor.h"
#include "base/utf8.h"
#include "support/parquet_samples.h"

enum { ROWS = 200, ROUNDS = 1500 };

/* Touches every value, so that the address sanitizer sees an offset that leads astray. */
static void assert_well_formed(const cn_type *type, const cn_column *column) {
    assert_int_equal(column->layout, cn_type_layout(type));
    assert_int_equal(column->child_count, type->field_count);
    if (column->null_count)
        assert_int_equal(column->length - column->null_count, cn_bits_count(column->validity, 0, column->length));
    if (column->layout == CN_LAYOUT_FIXED) {
        assert_int_equal(column->width, cn_type_width(type));
        assert_non_null(cn_arena_copy(&sample.arena, column->values, column->length * column->width));
    }
    for (size_t row = 0; column->offsets && row < column->length; row++) {
        assert_in_range(column->offsets[row], 0, column->offsets[row + 1]);
        if (column->layout == CN_LAYOUT_LIST) {
            assert_in_range(column->offsets[row + 1], 0, column->children->length);
            if (cn_column_is_null(column, row)) assert_int_equal(column->offsets[row], column->offsets[row + 1]);
        } else {
            cn_bytes value = cn_column_bytes_at(column, row);
            assert_true(cn_utf8_valid_size(value) == value.size || !cn_type_is_string(type));
        }
    }
    for (size_t i = 0; i < column->child_count; i++) {
        if (column->layout == CN_LAYOUT_STRUCT) assert_int_equal(column->children[i].length, column->length);
        assert_well_formed(type->fields[i].type, &column->children[i]);
    }
}

static cenote_status read_all(cn_bytes bytes, const char *where) {
    CN_AUTO(parquet_sample) file = {.bytes = bytes};
    CN_AUTO(cn_stream_ref) stream = NULL;
    CN_AUTO(cn_batch) batch = {0};
    CN_TRY(parquet_sample_open(&file));
    cn_read_spec spec = parquet_sample_spec(file.reader->type, NULL);
    spec.batch_rows = 70;
    /* Damage to a column's name or type leaves the read unfiltered. */
    if (where && cn_predicate_parse(where, file.reader->type, &sample.arena, &spec.filter, NULL) != CENOTE_OK)
        spec.filter = NULL;
    CN_TRY(file.reader->read(file.reader, &spec, &stream, &sample.error));
    for (;;) {
        CN_TRY(cn_stream_next(stream, &batch, &sample.error));
        if (batch.length == 0) return CENOTE_OK;
        assert_well_formed(file.reader->type, &batch);
    }
}

/* Half of the damage falls on the footer and the page indexes, which are a small part of a file. */
static void damage(uint8_t *bytes, size_t size) {
    size_t metadata_bytes = CN_MIN(size, 2 * (size_t)cn_load_le32(bytes + size - 8));
    size_t reach = sample_random() % 2 ? size : metadata_bytes;
    for (uint64_t left = 1 + sample_random() % 3; left; left--) {
        size_t at = size - 1 - sample_random() % reach, span = 1 + sample_random() % CN_MIN(size - at, 9);
        switch (sample_random() % 6) {
        case 0: memset(bytes + at, 0xff, span); break;
        case 1: memset(bytes + at, 0, span); break;
        case 2: memmove(bytes + at, bytes + sample_random() % (size - span), span); break;
        case 3: bytes[at] = (uint8_t)sample_random(); break;
        default: bytes[at] ^= (uint8_t)(1 << sample_random() % 8); break;
        }
    }
}

static void check_damage(const cenote_option *options) {
    static const char *const filters[] = {NULL, NULL, "id > 130", "tag = 'tag3' AND price > 100", "sparse < 9 OR flag"};
    CN_AUTO(cn_batch) rows = {0};
    const cn_type *type = parquet_sample_rows(ROWS, &rows);
    CN_AUTO(cn_buffer) file = parquet_sample_write(type, &rows, options);
    CN_AUTO_FREE uint8_t *copy = malloc(file.size);
    size_t refused = 0;
    SAMPLE_OK(read_all(cn_buffer_bytes(&file), NULL));
    for (size_t round = 0; round < ROUNDS; round++) {
        damage(memcpy(copy, file.data, file.size), file.size);
        cenote_status status = read_all((cn_bytes){copy, file.size}, filters[round % CN_COUNT(filters)]);
        if (status == CENOTE_OK) continue;
        assert_true(status == CENOTE_CORRUPT || status == CENOTE_UNSUPPORTED);
        sample_assert_refused(status, PARQUET_SAMPLE_PATH);
        refused++;
    }
    assert_in_range(refused, ROUNDS / 10, ROUNDS - 1);
    for (size_t size = 0; size < file.size; size += 1 + size / 8)
        sample_assert_refused(read_all((cn_bytes){file.data, size}, NULL), "not a Parquet file");
}

static void test_damaged_dictionary_pages(void **state) {
    (void)state;
    check_damage((cenote_option[]){{"file.compression", "none"}, {"parquet.page.row.count.limit", "64"}, {0}});
}

static void test_damaged_plain_pages(void **state) {
    (void)state;
    check_damage((cenote_option[]){{"file.compression", "none"},
                                   {"parquet.enable.dictionary", "false"},
                                   {"parquet.block.row.count.limit", "90"},
                                   {0}});
}

static void test_damaged_compressed_pages(void **state) {
    (void)state;
    check_damage((cenote_option[]){{"file.compression", "zstd"}, {0}});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(test_damaged_dictionary_pages),
        SAMPLE_TEST(test_damaged_plain_pages),
        SAMPLE_TEST(test_damaged_compressed_pages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
