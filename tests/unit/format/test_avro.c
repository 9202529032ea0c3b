/* Avro data files: round trips, read options, statistics, and schemas and bytes that must not do harm. */
#include "format/avro/avro.h"
#include "format/avro/container.h"
#include "support/memory_store.h"
#include "support/sample_columns.h"

#define TYPE \
    "ROW<b BOOLEAN, i INT NOT NULL, f FLOAT, d DECIMAL(30, 2), s STRING, t TIMESTAMP(6), z TIMESTAMP_LTZ(3), " \
    "a ARRAY<ROW<x DOUBLE>>, m MAP<STRING NOT NULL, DATE>, n MAP<BIGINT, TIME(3)>> NOT NULL"
#define ROWS \
    "{true, 1, 1.5, -1.28, 'pear', '1969-12-31 23:59:59.999999', '2020-01-01 00:00:00Z', [{2.5}, null], " \
    "[{k, '2024-02-29'}], [{7, '01:02:03'}]}, {null, -2147483648, null, null, null, null, null, null, null, null}, " \
    "{false, 3, NaN, 9999999999999999999999999999.99, '', null, null, [], [], []}"

static cenote_status append_to(void *buffer, cn_bytes bytes, cenote_error *err) {
    cn_buffer_append(buffer, bytes.data, bytes.size);
    return cn_buffer_check(buffer, err);
}

static cn_writer *write_file(const cn_type *type, const cn_batch *batch, size_t times, const char *codec,
                             cn_buffer *file, cn_written *written) {
    cn_writer *writer;
    cn_options options = {(cenote_option[]){{"file.compression", codec}, {0}}, 1, 1};
    SAMPLE_OK(cn_avro_format.open_writer(sample.context, &(cn_write_spec){type, &options}, (cn_output){append_to, file},
                                         &writer, &sample.error));
    for (size_t i = 0; i < times; i++) SAMPLE_OK(writer->write(writer, batch, &sample.error));
    SAMPLE_OK(writer->finish(writer, written, &sample.error));
    assert_int_equal(written->size_bytes, file->size);
    return writer;
}

/* All columns unless the spec chooses some. `out` is the last batch. */
static cenote_status read_file(cn_bytes bytes, cn_read_spec spec, cn_batch *out, size_t *row_count) {
    static const size_t all[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    CN_AUTO(cn_store_ref) store = memory_store_open(sample.context);
    CN_AUTO(cn_file_ref) file = NULL;
    CN_AUTO(cn_reader_ref) reader = NULL;
    CN_AUTO(cn_stream_ref) stream = NULL;
    SAMPLE_OK(cn_store_put(store, "/f.avro", bytes, CN_PUT_FRESH, &sample.error));
    SAMPLE_OK(cn_file_open(store, "/f.avro", -1, &file, &sample.error));
    CN_TRY(cn_avro_format.open_reader(sample.context, file, &reader, &sample.error));
    if (!spec.columns) spec = (cn_read_spec){all, .column_count = CN_MIN(reader->type->field_count, CN_COUNT(all))};
    CN_TRY(reader->read(reader, &spec, &stream, &sample.error));
    for (*row_count = 0;; *row_count += out->length) {
        CN_AUTO(cn_batch) batch = {0};
        CN_TRY(cn_stream_next(stream, &batch, &sample.error));
        if (batch.length == 0) return CENOTE_OK;
        cn_batch_clear(out);
        *out = CN_MOVE(batch);
    }
}

static void values_and_statistics_survive_every_codec(void **state) {
    (void)state;
    static const char *const codecs[] = {"zstd", "snappy", "deflate", "none"};
    const cn_type *type = sample_type(TYPE);
    CN_AUTO(cn_batch) batch = sample_column(type, ROWS);
    for (size_t i = 0; i < CN_COUNT(codecs); i++) {
        CN_AUTO(cn_buffer) file = {0};
        CN_AUTO(cn_batch) read = {0};
        cn_written written;
        size_t row_count;
        CN_AUTO(cn_writer_ref) writer = write_file(type, &batch, 1, codecs[i], &file, &written);
        assert_non_null(writer);
        SAMPLE_OK(read_file(cn_buffer_bytes(&file), (cn_read_spec){0}, &read, &row_count));
        assert_string_equal(sample_column_text(type, &read), sample_column_text(type, &batch));
        const cn_stats *stats = written.stats;
        assert_true(stats[1].min.integer == INT32_MIN && stats[2].max.real != stats[2].max.real &&
                    stats[7].null_count == 1);
        assert_true(stats[4].min.bytes.size == 0 && cn_bytes_equal(stats[4].max.bytes, cn_bytes_of("pear")));
    }
}

static void filter_selection_and_positions_span_chunks(void **state) {
    (void)state;
    enum { TIMES = 20000 };
    const cn_type *type = sample_type(TYPE);
    CN_AUTO(cn_batch) batch = sample_column(type, ROWS);
    CN_AUTO(cn_batch) last = {0};
    CN_AUTO(cn_buffer) file = {0};
    cn_written written;
    size_t row_count;
    CN_AUTO(cn_writer_ref) writer = write_file(type, &batch, TIMES, "none", &file, &written);
    assert_non_null(writer);
    assert_true(file.size > 1 << 20);
    uint8_t *selection = cn_arena_alloc(&sample.arena, cn_bits_size(3 * TIMES), 1);
    for (size_t row = 0; row < 3 * TIMES; row += 2) cn_bit_set(selection, row);
    cn_read_spec spec = {(size_t[]){4}, 1, .selection = selection, .positions = true, .batch_rows = 1000};
    SAMPLE_OK(cn_predicate_parse("i = 1", type, &sample.arena, &spec.filter, &sample.error));
    SAMPLE_OK(read_file(cn_buffer_bytes(&file), spec, &last, &row_count));
    assert_int_equal(row_count, TIMES / 2);
    assert_true(cn_bytes_equal(cn_column_bytes_at(&last.children[0], 0), cn_bytes_of("pear")));
    assert_int_equal(cn_column_int_at(&last.children[1], last.length - 1), 3 * TIMES - 6);
}

static void damaged_files_give_errors(void **state) {
    (void)state;
    const cn_type *type = sample_type(TYPE);
    CN_AUTO(cn_batch) batch = sample_column(type, ROWS);
    CN_AUTO(cn_batch) read = {0};
    CN_AUTO(cn_buffer) file = {0};
    cn_written written;
    size_t row_count;
    CN_AUTO(cn_writer_ref) writer = write_file(type, &batch, 1, "none", &file, &written);
    assert_non_null(writer);
    for (size_t at = 0; at < file.size; at++) {
        /* Only a cut just after the header leaves a whole file. */
        cenote_status status = read_file((cn_bytes){file.data, at}, (cn_read_spec){0}, &read, &row_count);
        if (status != CENOTE_OK || row_count > 0) sample_assert_refused(status, "/f.avro");
        uint8_t flip = (uint8_t)(sample_random() | 1);
        file.data[at] ^= flip;
        status = read_file(cn_buffer_bytes(&file), (cn_read_spec){0}, &read, &row_count);
        assert_true(status == CENOTE_OK || status == CENOTE_CORRUPT || status == CENOTE_UNSUPPORTED);
        file.data[at] ^= flip;
    }
}

static cenote_status read_one(const char *schema, const char *record) {
    CN_AUTO(cn_avro_packer) packer = {0};
    CN_AUTO(cn_batch) read = {0};
    size_t row_count;
    SAMPLE_OK(cn_avro_packer_start(&packer, sample.context, cn_bytes_of(schema), "null", 0, &sample.error));
    cn_buffer_append_text(&packer.block, record);
    SAMPLE_OK(cn_avro_packer_add(&packer, &sample.error));
    SAMPLE_OK(cn_avro_packer_flush(&packer, &sample.error));
    return read_file(cn_buffer_bytes(&packer.file), (cn_read_spec){0}, &read, &row_count);
}

static void schemas_and_counts_are_bounded(void **state) {
    (void)state;
    sample_assert_refused(
        read_one("{\"type\":\"record\",\"name\":\"r\",\"fields\":[{\"name\":\"x\",\"type\":\"r\"}]}", ""),
        "contains itself");
    sample_assert_refused(read_one("{\"type\":\"array\",\"items\":\"null\"}", "\xfe\xff\xff\xff\x7f"),
                          "Avro values in");
    sample_assert_refused(read_one("\"string\"", "\2\xff"), "row 1, column value: an Avro string is not valid UTF-8");
    sample_assert_refused(read_one("\"int\"", "\2\2"), "after its last record");
    const char *doubling = "{\"type\":\"fixed\",\"name\":\"r0\",\"size\":0}", *deep = "\"int\"", *wide_nulls = NULL;
    char nulls[1003] = "\xd0\x0f"; /* a run of a thousand */
    memset(nulls + 2, 2, 1000);
    for (int i = 1; i <= 40; i++) {
        doubling = cn_arena_printf(&sample.arena,
                                   "{\"type\":\"record\",\"name\":\"r%d\",\"fields\":[{\"name\":\"a\",\"type\":%s},{"
                                   "\"name\":\"b\",\"type\":\"r%d\"}]}",
                                   i, doubling, i - 1);
        if (i == 14)
            wide_nulls = cn_arena_printf(&sample.arena, "{\"type\":\"array\",\"items\":[%s,\"null\"]}", doubling);
        deep = cn_arena_printf(&sample.arena, "{\"type\":\"map\",\"values\":%s}", deep);
    }
    sample_assert_refused(read_one(doubling, ""), "too large");
    sample_assert_refused(read_one(wide_nulls, nulls), "too many values");
    sample_assert_refused(read_one(deep, ""), "nests too deeply");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(values_and_statistics_survive_every_codec),
        SAMPLE_TEST(filter_selection_and_positions_span_chunks),
        SAMPLE_TEST(damaged_files_give_errors),
        SAMPLE_TEST(schemas_and_counts_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
