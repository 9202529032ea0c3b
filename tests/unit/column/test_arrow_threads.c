/* The Arrow boundary, against arrays laid out as other libraries make them. */
#include "column/arrow.h"
#include "support/sample_columns.h"

#include <errno.h>

#define OF(type, ...) ((const type[]){__VA_ARGS__})

typedef struct {
    struct ArrowSchema schema;
    struct ArrowArray array;
    const void *buffers[4];
    struct ArrowSchema *child_schemas[2];
    struct ArrowArray *child_arrays[2];
    bool served;
} foreign;

static void forget_schema(struct ArrowSchema *schema) { schema->release = NULL; }
static void forget_array(struct ArrowArray *array) { array->release = NULL; }
static void forget_stream(struct ArrowArrayStream *stream) { stream->release = NULL; }

static foreign *flat(const char *format, int64_t length, const void *first, const void *second) {
    foreign *f = cn_arena_alloc(&sample.arena, 1, sizeof *f);
    f->schema =
        (struct ArrowSchema){format, "c", NULL, ARROW_FLAG_NULLABLE, 0, f->child_schemas, NULL, forget_schema, NULL};
    f->array = (struct ArrowArray){length, -1,           0,   1 + !!first + !!second, 0, f->buffers, f->child_arrays,
                                   NULL,   forget_array, NULL};
    f->buffers[1] = first;
    f->buffers[2] = second;
    return f;
}

static foreign *over(foreign *parent, foreign *child) {
    if (parent->schema.n_children) child->schema.name = "d";
    parent->child_schemas[parent->schema.n_children++] = &child->schema;
    parent->child_arrays[parent->array.n_children++] = &child->array;
    return parent;
}

static foreign *encoded(foreign *indexes, foreign *values) {
    indexes->schema.dictionary = &values->schema;
    indexes->array.dictionary = &values->array;
    return indexes;
}

static foreign *sliced(foreign *f, int64_t offset) {
    f->array.offset += offset;
    f->array.length -= offset;
    return f;
}

static foreign *with_null(foreign *f, unsigned slot) {
    f->buffers[0] = cn_arena_copy(&sample.arena, &(uint8_t){(uint8_t) ~(1u << slot)}, 1);
    return f;
}

static int serve_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    *out = ((foreign *)stream->private_data)->schema;
    return 0;
}

static int serve_array(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    foreign *f = stream->private_data;
    *out = f->served ? (struct ArrowArray){0} : f->array;
    f->served = true;
    return 0;
}

static cenote_status open_table(foreign *table, const cn_type **row, cn_stream **out) {
    struct ArrowArrayStream input = {serve_schema, serve_array, NULL, forget_stream, table};
    cenote_status status = cn_arrow_import_stream(sample.context, &input, &sample.arena, row, out, &sample.error);
    assert_null(input.release);
    return status;
}

/* The column's type and rows, or the error. */
static const char *imported(foreign *column) {
    const cn_type *row;
    CN_AUTO(cn_stream_ref) stream = NULL;
    CN_AUTO(cn_batch) batch = {0};
    if (open_table(over(flat("+s", column->array.length, NULL, NULL), column), &row, &stream) != CENOTE_OK ||
        cn_stream_next(stream, &batch, &sample.error) != CENOTE_OK)
        return cn_arena_printf(&sample.arena, "%s: %s", sample.error.context, sample.error.message);
    const cn_type *type = row->fields[0].type;
    return cn_arena_printf(&sample.arena, "%s = %s", sample_type_text(type), sample_column_text(type, batch.children));
}

static foreign *letters(void) {
    static const int32_t offsets[] = {0, 1, 2, 2, 4};
    return sliced(flat("u", 4, offsets, "xaé"), 1);
}

static void fixed_values_widen(void **state) {
    (void)state;
    assert_string_equal(imported(flat("n", 2, NULL, NULL)), "STRING = null, null");
    assert_string_equal(imported(sliced(with_null(flat("b", 4, OF(uint8_t, 2), NULL), 2), 1)),
                        "BOOLEAN = true, null, false");
    assert_string_equal(imported(sliced(flat("s", 3, OF(int16_t, 1, -2, 3), NULL), 1)), "SMALLINT = -2, 3");
    assert_string_equal(imported(flat("C", 2, OF(uint8_t, 255, 1), NULL)), "SMALLINT = 255, 1");
    assert_string_equal(imported(flat("L", 1, OF(uint64_t, UINT64_MAX), NULL)),
                        "DECIMAL(20, 0) = 18446744073709551615");
    assert_string_equal(imported(flat("e", 4, OF(uint16_t, 0xbe00, 1, 0x7c00, 0x7e00), NULL)),
                        "FLOAT = -1.5, 5.9604645e-8, Infinity, NaN");
    assert_string_equal(imported(with_null(flat("d:3,2,32", 2, OF(int32_t, -150, 9999), NULL), 1)),
                        "DECIMAL(3, 2) = -1.50, null");
    assert_string_equal(imported(flat("d:3,-2,256", 1, OF(int64_t, -5, -1, -1, -1), NULL)), "DECIMAL(5, 0) = -500");
    assert_string_equal(imported(flat("tdm", 1, OF(int64_t, -86400000), NULL)), "DATE = 1969-12-31");
    assert_string_equal(imported(flat("tts", 1, OF(int32_t, 61), NULL)), "TIME(0) = 00:01:01");
    assert_string_equal(imported(flat("ttu", 1, OF(int64_t, 1), NULL)), "TIME(9) = 00:00:00.000001");
    assert_string_equal(imported(flat("tss:Asia/Tokyo", 1, OF(int64_t, -1), NULL)),
                        "TIMESTAMP(0) WITH LOCAL TIME ZONE = 1969-12-31T23:59:59Z");
}

static foreign *views(int32_t start) {
    static const int64_t sizes[] = {16};
    const int32_t entries[] = {2, 'h' | 'i' << 8, 0, 0, 13, 0, 0, start};
    foreign *f = flat("vu", 2, cn_arena_copy(&sample.arena, entries, sizeof entries), "0123456789abcdef");
    f->buffers[f->array.n_buffers++] = sizes;
    return f;
}

static void layouts_are_normalised(void **state) {
    (void)state;
    assert_string_equal(imported(letters()), "STRING = a, , é");
    assert_string_equal(imported(with_null(flat("U", 2, OF(int64_t, 0, 1, 2), "\xffz"), 0)), "STRING = null, z");
    assert_string_equal(imported(views(3)), "STRING = hi, 3456789abcdef");
    assert_string_equal(imported(sliced(flat("w:2", 2, "abcd", NULL), 1)), "BINARY(2) = 6364");
    assert_string_equal(imported(with_null(over(flat("+L", 3, OF(int64_t, 0, 1, 2, 3), NULL), letters()), 1)),
                        "ARRAY<STRING> = [a], null, [é]");
    assert_string_equal(imported(over(flat("+vl", 2, OF(int32_t, 2, 0), OF(int32_t, 1, 3)), letters())),
                        "ARRAY<STRING> = [é], [a, , é]");
    assert_string_equal(imported(sliced(over(flat("+w:1", 3, NULL, NULL), letters()), 2)), "ARRAY<STRING> = [é]");
    assert_string_equal(imported(sliced(with_null(over(flat("+s", 3, NULL, NULL), letters()), 1), 1)),
                        "ROW<`c` STRING> = null, {é}");
    assert_string_equal(imported(encoded(with_null(flat("C", 3, OF(uint8_t, 2, 99, 0), NULL), 1), letters())),
                        "STRING = é, null, a");
    assert_string_equal(imported(sliced(over(over(flat("+r", 5, NULL, NULL), flat("s", 3, OF(int16_t, 2, 3, 5), NULL)),
                                             with_null(letters(), 2)),
                                        1)),
                        "STRING = a, null, é, é");
}

static void assert_refused(foreign *column, const char *part) {
    const char *outcome = imported(column);
    if (!strstr(outcome, part) || !strstr(outcome, "column 'c'")) fail_msg("expected \"%s\" in \"%s\"", part, outcome);
}

static void bad_input_is_refused_by_column(void **state) {
    (void)state;
    assert_refused(flat("tDs", 1, OF(int64_t, 1), NULL), "duration");
    assert_refused(flat("d:39,0,256", 0, NULL, NULL), "39 digits");
    assert_refused(flat("w:x", 0, NULL, NULL), "malformed");
    assert_refused(flat("+l", 0, NULL, NULL), "malformed");
    assert_refused(flat("i", 1, NULL, NULL), "buffer is missing");
    assert_refused(flat("d:2,1", 3, OF(int64_t, 1, 0, 2, 0, 100, 0), NULL), "row 3: column 'c': the Arrow value 10.0");
    assert_refused(flat("d:38,0,256", 1, OF(int64_t, 1, 0, 1, 0), NULL), "not a valid DECIMAL");
    assert_refused(flat("tss:", 1, OF(int64_t, INT64_MAX), NULL), "not a valid TIMESTAMP");
    assert_refused(flat("tdm", 1, OF(int64_t, 5), NULL), "not a valid DATE");
    assert_refused(flat("ttm", 1, OF(int32_t, -1), NULL), "not a valid TIME");
    assert_refused(flat("u", 2, OF(int32_t, 0, 1, 2), "é"), "UTF-8");
    assert_refused(flat("u", 2, OF(int32_t, 0, 900, 2), "ab"), "offsets");
    assert_refused(views(4), "offsets");
    assert_refused(over(flat("+l", 1, OF(int32_t, 0, 4), NULL), letters()), "offsets");
    assert_refused(over(flat("+s", 4, NULL, NULL), letters()), "shorter");
    assert_refused(encoded(flat("c", 2, OF(int8_t, 0, -1), NULL), letters()),
                   "row 2: column 'c': the Arrow array is malformed: an index");
    assert_refused(over(over(flat("+r", 3, NULL, NULL), flat("i", 1, OF(int32_t, 2), NULL)), letters()), "runs end");
    foreign *endless = flat("+l", 0, NULL, NULL);
    assert_refused(over(endless, endless), "deeper");
}

static void long_arrays_are_cut(void **state) {
    (void)state;
    enum { ROWS = CN_BATCH_ROWS + 100, WIDE = 1100 };
    int32_t *numbers = cn_arena_alloc(&sample.arena, ROWS, sizeof *numbers);
    for (int32_t i = 0; i < ROWS; i++) numbers[i] = i;
    foreign *wide = encoded(flat("c", ROWS, cn_arena_alloc(&sample.arena, ROWS, 1), NULL),
                            flat("z", 1, OF(int32_t, 0, WIDE), cn_arena_alloc(&sample.arena, WIDE, 1)));
    for (int with_wide = 0; with_wide < 2; with_wide++) {
        foreign *table = over(flat("+s", ROWS, NULL, NULL), flat("i", ROWS, numbers, NULL));
        const cn_type *row;
        CN_AUTO(cn_stream_ref) stream = NULL;
        CN_AUTO(cn_batch) batch = {0};
        SAMPLE_OK(open_table(sliced(with_wide ? over(table, wide) : table, 1), &row, &stream));
        size_t next = 1;
        do {
            SAMPLE_OK(cn_stream_next(stream, &batch, &sample.error));
            assert_true(batch.length <= CN_BATCH_ROWS && batch.length * with_wide * WIDE <= CN_BATCH_BYTES);
            if (batch.length)
                assert_memory_equal(batch.children[0].values, numbers + next, batch.length * sizeof *numbers);
            next += batch.length;
        } while (batch.length);
        assert_int_equal(next, ROWS);
    }
}

typedef struct {
    cn_stream base;
    cn_batch batch;
} single;

static cenote_status single_next(cn_stream *self, cn_batch *out, cenote_error *err) {
    (void)err;
    single *stream = (single *)self;
    if (stream->batch.length) *out = CN_MOVE(stream->batch);
    return CENOTE_OK;
}

static void single_close(cn_stream *self) {
    cn_batch_clear(&((single *)self)->batch);
    free(self);
}

static struct ArrowArrayStream exported(const cn_type *row, const char *rows) {
    single *stream = malloc(sizeof *stream);
    CN_ASSERT(stream);
    *stream = (single){{single_next, single_close}, sample_column(row, rows)};
    struct ArrowArrayStream out = {0};
    SAMPLE_OK(cn_arrow_export_stream(sample.context, row, &stream->base, &out, &sample.error));
    return out;
}

static void exports_outlive_their_source_and_import_again(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"BOOLEAN", "b", "true"},
        {"INT NOT NULL", "i", "1"},
        {"DECIMAL(5, 2)", "d:5,2", "1.50"},
        {"CHAR(3)", "u", "abc"},
        {"TIME(0)", "ttm", "'01:00:00'"},
        {"TIMESTAMP(4) WITH LOCAL TIME ZONE", "tsu:UTC", "null"},
        {"BLOB", "z", "null"},
        {"TIMESTAMP(0)", "tsm:", "null"},
        {"MULTISET<VARCHAR(2)>", "+m", "[{a, 2}]"},
        {"VECTOR<FLOAT, 2>", "+l", "[1, 2]"},
        {"MAP<STRING, ARRAY<BOOLEAN>>", "+m", "[{a, [true, null, false, true, true, true, false, false, true]}]"},
        {"ROW<`a` DATE COMMENT 'when'>", "+s", "{'2024-01-01'}"},
        {"VARIANT", "+s", "{v, m}"},
    };
    for (size_t i = 0; i < CN_COUNT(cases); i++) {
        const cn_type *type = sample_type(cases[i][0]);
        CN_AUTO(cn_column) expected = sample_column(type, cases[i][2]);
        struct ArrowArrayStream stream =
            exported(cn_type_row(&sample.arena, &(cn_field){.name = "c", .type = type, .id = 7}, 1, false),
                     cn_arena_printf(&sample.arena, "{%s}", cases[i][2]));
        struct ArrowSchema schema;
        struct ArrowArray array;
        assert_int_equal(stream.get_schema(&stream, &schema), 0);
        assert_int_equal(stream.get_next(&stream, &array), 0);
        foreign child = {.schema = CN_MOVE(*schema.children[0]), .array = CN_MOVE(*array.children[0])};
        stream.release(&stream);
        schema.release(&schema);
        array.release(&array);
        assert_string_equal(child.schema.format, cases[i][1]);
        assert_memory_equal(child.schema.metadata + 8,
                            "PARQUET:field_id\1\0\0\0"
                            "7",
                            21);
        assert_string_equal(imported(&child), cn_arena_printf(&sample.arena, "%s = %s", cases[i][0],
                                                              sample_column_text(type, &expected)));
        child.schema.release(&child.schema);
        child.array.release(&child.array);
    }
}

static void a_stale_label_is_ignored(void **state) {
    (void)state;
    foreign *column = flat("i", 1, OF(int32_t, 1), NULL);
    column->schema.metadata = "\1\0\0\0\13\0\0\0paimon.type\7\0\0\0CHAR(3)";
    assert_string_equal(imported(column), "INT = 1");
}

static void our_streams_pass_through_whole(void **state) {
    (void)state;
    const cn_type *row = sample_type("ROW<m MAP<INT, INT>>"), *seen = NULL;
    struct ArrowArrayStream stream = exported(row, "{[{null, 1}]}");
    struct ArrowArray array;
    for (int i = 0; i < 2; i++) assert_int_equal(stream.get_next(&stream, &array), ENOSYS);
    assert_non_null(strstr(stream.get_last_error(&stream), "column 'm': a map has a null key"));
    assert_int_equal(cn_arrow_stream_error(&stream, ENOSYS, &sample.error), CENOTE_UNSUPPORTED);
    assert_string_equal(sample.error.context, "column 'm'");
    stream.release(&stream);

    stream = exported(row, "{[{null, 1}]}");
    CN_AUTO(cn_stream_ref) unwrapped = NULL;
    CN_AUTO(cn_batch) batch = {0};
    SAMPLE_OK(cn_arrow_import_stream(sample.context, &stream, &sample.arena, &seen, &unwrapped, &sample.error));
    SAMPLE_OK(cn_stream_next(unwrapped, &batch, &sample.error));
    assert_string_equal(sample_column_text(seen, &batch), "{[{null, 1}]}");
    sample_assert_refused(
        cn_arrow_import_stream(sample.context, &stream, &sample.arena, &seen, &unwrapped, &sample.error),
        "already been used");
}

int main(void) {
    const struct CMUnitTest tests[] = {SAMPLE_TEST(fixed_values_widen),
                                       SAMPLE_TEST(layouts_are_normalised),
                                       SAMPLE_TEST(bad_input_is_refused_by_column),
                                       SAMPLE_TEST(long_arrays_are_cut),
                                       SAMPLE_TEST(exports_outlive_their_source_and_import_again),
                                       SAMPLE_TEST(a_stale_label_is_ignored),
                                       SAMPLE_TEST(our_streams_pass_through_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
