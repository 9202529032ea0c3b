/* What the Parquet writer promises its caller: exact statistics, refusals, and the same file on any threads. */
#include "column/gather.h"
#include "column/value_text.h"
#include "format/parquet/parquet.h"
#include "support/sample_columns.h"

static cenote_status collect(void *buffer, cn_bytes bytes, cenote_error *err) {
    cn_buffer_append(buffer, bytes.data, bytes.size);
    return cn_buffer_check(buffer, err);
}

static cenote_status refuse(void *state, cn_bytes bytes, cenote_error *err) {
    (void)state;
    return cn_fail(err, CENOTE_IO, "no room for %zu bytes", bytes.size);
}

static cn_writer *open_writer(cenote_context *context, const cn_type *type, cn_output output) {
    cn_options options = {0};
    SAMPLE_OK(cn_options_set(&options, &sample.arena, "parquet.block.row.count.limit", "25000", &sample.error));
    cn_writer *writer = NULL;
    SAMPLE_OK(cn_parquet_open_writer(context, &(cn_write_spec){type, &options}, output, &writer, &sample.error));
    return writer;
}

static void describe(const cn_type *type, const cn_value *value, cn_buffer *out) {
    if (value->is_null)
        cn_buffer_append_text(out, "?");
    else
        cn_value_format(type, value, out);
    cn_buffer_append_text(out, " ");
}

/* Each row gets a row group, so that bounds are merged too. `expected` is "min max nulls". */
static void check_statistics(const char *column_type, const char *rows, const char *expected) {
    const cn_type *type = sample_type(cn_arena_printf(&sample.arena, "ROW<c %s>", column_type));
    CN_AUTO(cn_batch) batch = sample_column(type, rows);
    const size_t steps[] = {1, batch.length};
    for (size_t i = 0; i < CN_COUNT(steps); i++) {
        CN_AUTO(cn_buffer) file = {0};
        CN_AUTO(cn_writer_ref) writer = open_writer(sample.context, type, (cn_output){collect, &file});
        for (size_t row = 0; row < batch.length; row += steps[i]) {
            CN_AUTO(cn_batch) slice = {0};
            SAMPLE_OK(cn_column_slice(sample.context, &batch, row, steps[i], &slice, &sample.error));
            SAMPLE_OK(writer->write(writer, &slice, &sample.error));
            SAMPLE_OK(writer->flush(writer, &sample.error));
        }
        cn_written written;
        SAMPLE_OK(writer->finish(writer, &written, &sample.error));
        assert_int_equal(written.size_bytes, file.size);
        assert_int_equal(written.row_count, batch.length);
        CN_AUTO(cn_buffer) text = {0};
        describe(type->fields[0].type, &written.stats[0].min, &text);
        describe(type->fields[0].type, &written.stats[0].max, &text);
        cn_buffer_printf(&text, "%" PRId64, written.stats[0].null_count);
        assert_string_equal(cn_buffer_text(&text), expected);
    }
}

static void statistics_are_exact_and_in_key_order(void **state) {
    (void)state;
    check_statistics("BOOLEAN", "{true},{null},{true}", "true true 1");
    check_statistics("TINYINT", "{5},{-128},{127}", "-128 127 0");
    check_statistics("DOUBLE", "{NaN},{5.5},{-1.5}", "-1.5 NaN 0");
    check_statistics("FLOAT", "{NaN},{null}", "NaN NaN 1");
    check_statistics("FLOAT", "{0.0},{-0.0},{0.0}", "-0.0 0.0 0");
    check_statistics("DECIMAL(9, 2)", "{-1.50},{2.25},{0}", "-1.50 2.25 0");
    check_statistics("DECIMAL(19, 2)", "{-0.01},{99999999999999999.99}", "-0.01 99999999999999999.99 0");
    check_statistics("STRING", "{abcdefghy},{abcdefgh},{null},{abcdefghz}", "abcdefgh abcdefghz 1");
    check_statistics("STRING", "{'é'},{''},{z}", " é 0");
    check_statistics("INT", "{null},{null}", "? ? 2");
    check_statistics("ARRAY<INT>", "{[1,null]},{null},{[]}", "? ? 1");
}

static cenote_status write_whole(const cn_type *type, const cn_batch *batch, cn_output output) {
    CN_AUTO(cn_writer_ref) writer = open_writer(sample.context, type, output);
    cn_written written;
    CN_TRY(writer->write(writer, batch, &sample.error));
    return writer->finish(writer, &written, &sample.error);
}

/* The rows, repeated up to `count`. */
static cn_batch many_rows(const cn_type *type, const char *rows, size_t count) {
    CN_AUTO(cn_batch) few = sample_column(type, rows);
    uint32_t *picks = cn_arena_alloc(&sample.arena, count, sizeof *picks);
    for (size_t i = 0; i < count; i++) picks[i] = (uint32_t)(i % few.length);
    cn_batch batch = {0};
    SAMPLE_OK(cn_column_take(sample.context, &few, picks, count, &batch, &sample.error));
    return batch;
}

static void check_refused(const char *as, const char *given, const char *rows, const char *message) {
    for (size_t count = 2; count <= 200000; count *= 100000) {
        CN_AUTO(cn_batch) batch = many_rows(sample_type(given), rows, count);
        CN_AUTO(cn_buffer) file = {0};
        sample_assert_refused(write_whole(sample_type(as), &batch, (cn_output){collect, &file}), message);
    }
}

static void what_the_schema_cannot_hold_is_refused(void **state) {
    (void)state;
    check_refused("ROW<c INT NOT NULL>", "ROW<c INT>", "{1},{null}", "column c: a value is null");
    check_refused("ROW<c ARRAY<INT NOT NULL>>", "ROW<c ARRAY<INT>>", "{[1,null]}", "column c.list.element: a value");
    check_refused("ROW<c MAP<INT, INT>>", "ROW<c MAP<INT, INT>>", "{[{null,1}]}", "a map key is null");
    check_refused("ROW<c DECIMAL(9, 0)>", "ROW<c DECIMAL(38, 0)>", "{2147483648}", "more than 9 digits");
    check_refused("ROW<c DECIMAL(18, 0)>", "ROW<c DECIMAL(38, 0)>", "{-9223372036854775809}", "more than 18 digits");
    check_refused("ROW<c DECIMAL(19, 0)>", "ROW<c DECIMAL(38, 0)>", "{9999999999999999999999}", "more than 19 digits");
}

static const char mixed_type[] = "ROW<a BIGINT, b STRING, c ARRAY<DOUBLE>, d ROW<x DECIMAL(9, 1) NOT NULL>>";
static const char mixed_rows[] =
    "{1,one,[1.5,null],{1.5}},{null,'a rather longer piece of text',[],null},{-3,null,null,{2}}";

static void a_failing_output_stops_the_writer(void **state) {
    (void)state;
    CN_AUTO(cn_batch) batch = many_rows(sample_type(mixed_type), mixed_rows, 60000);
    sample_assert_refused(write_whole(sample_type(mixed_type), &batch, (cn_output){refuse, NULL}), "no room");
}

static void write_in_slices(cenote_context_options options, cn_buffer *file) {
    static const size_t lengths[] = {1, 9001, 3, 700, 20000, 5000, 5000, 5000, 5000, 1};
    const cn_type *type = sample_type(mixed_type);
    CN_AUTO(cn_batch) batch = many_rows(type, mixed_rows, 60000);
    cenote_context *context = NULL;
    SAMPLE_OK(cenote_context_open(&options, &context, &sample.error));
    cn_writer *writer = open_writer(context, type, (cn_output){collect, file});
    for (size_t i = 0, start = 0; i < CN_COUNT(lengths); start += lengths[i++]) {
        CN_AUTO(cn_batch) slice = {0};
        SAMPLE_OK(cn_column_slice(context, &batch, start, lengths[i], &slice, &sample.error));
        SAMPLE_OK(writer->write(writer, &slice, &sample.error));
    }
    SAMPLE_OK(writer->flush(writer, &sample.error));
    uint64_t estimate = writer->size_bytes(writer);
    cn_written written;
    SAMPLE_OK(writer->finish(writer, &written, &sample.error));
    assert_in_range(estimate, file->size * 9 / 10, file->size * 11 / 10);
    writer->close(writer);
    cenote_context_close(context);
}

static void threads_and_simd_do_not_change_the_file(void **state) {
    (void)state;
    CN_AUTO(cn_buffer) portable = {0};
    CN_AUTO(cn_buffer) parallel = {0};
    write_in_slices((cenote_context_options){sizeof(cenote_context_options), .threads = 1, .disable_simd = 1},
                    &portable);
    write_in_slices((cenote_context_options){sizeof(cenote_context_options), .threads = 4}, &parallel);
    assert_true(cn_bytes_equal(cn_buffer_bytes(&portable), cn_buffer_bytes(&parallel)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(statistics_are_exact_and_in_key_order),
        SAMPLE_TEST(what_the_schema_cannot_hold_is_refused),
        SAMPLE_TEST(a_failing_output_stops_the_writer),
        SAMPLE_TEST(threads_and_simd_do_not_change_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
