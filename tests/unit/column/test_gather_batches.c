/* Gathering whole batches agrees with reading value by value, whichever quick way their shape allows: coded columns,
 * strings of one size, and the nulls of many columns at once. */
#include "column/builder.h"
#include "column/gather.h"
#include "support/sample_columns.h"

enum { COLUMNS = 19, SOURCES = 3, PICKS = 300, ROW_STRETCH = 200 };

static const char *const types[] = {"TINYINT", "BIGINT", "DECIMAL(38,0)", "BYTES", "BYTES", "BYTES"};

/* Strings have `size` bytes, or any number if that is 0. One in `null_share` is null, or none if that is 0. */
static cn_column random_column(const cn_type *type, size_t length, size_t size, uint64_t null_share) {
    CN_AUTO(cn_builder) builder = {0};
    cn_field field = {.name = "c", .type = type};
    SAMPLE_OK(cn_builder_init(sample.context, cn_type_row(&sample.arena, &field, 1, false), &builder, &sample.error));
    for (size_t row = 0; row < length; row++) {
        uint64_t noise[3] = {sample_random(), sample_random(), sample_random()};
        cn_value value = cn_value_int((int8_t)noise[0]);
        if (type->id == CN_TYPE_DECIMAL) value = (cn_value){.decimal = (cn_int128)(int64_t)noise[0] * 1000003};
        if (type->id == CN_TYPE_VARBINARY) value = (cn_value){.bytes = {(uint8_t *)noise, size ? size : noise[1] % 3}};
        if (null_share && sample_random() % null_share == 0) value = CN_NULL_VALUE;
        SAMPLE_OK(cn_builder_append_row(&builder, &value, &sample.error));
    }
    CN_AUTO(cn_batch) batch = {0};
    SAMPLE_OK(cn_builder_finish(&builder, &batch, &sample.error));
    return CN_MOVE(batch.children[0]);
}

static cn_column random_coded_column(const cn_type *type, size_t length, size_t size, uint64_t null_share) {
    cn_column codes = random_column(sample_type("INT"), length, 0, null_share);
    codes.children = calloc(1, sizeof *codes.children);
    assert_non_null(codes.children);
    codes.child_count = 1;
    codes.children[0] = random_column(type, 1 + sample_random() % 9, size, 0);
    for (size_t row = 0; row < length; row++) ((uint32_t *)codes.values)[row] %= codes.children->length;
    return codes;
}

static void assert_same(const cn_type *type, const cn_column *source, size_t row, const cn_column *result, size_t at) {
    assert_false(cn_column_is_coded(result));
    assert_int_equal(cn_column_is_null(result, at), cn_column_is_null(source, row));
    if (cn_column_is_null(source, row)) return;
    cn_value expected = cn_column_is_coded(source)
                            ? cn_value_at(type, source->children, ((uint32_t *)source->values)[row])
                            : cn_value_at(type, source, row);
    cn_value found = cn_value_at(type, result, at);
    assert_int_equal(cn_value_compare(type, &expected, &found), 0);
}

static void check_column(const cn_type *type, const cn_batch *sources, size_t c, const cn_ref *refs,
                         const cn_column *got) {
    size_t nulls = 0;
    uint32_t rows[PICKS];
    for (size_t i = 0; i < PICKS; i++) {
        assert_same(type, &sources[refs[i].source].children[c], refs[i].row, got, i);
        nulls += cn_column_is_null(got, i);
        rows[i] = (uint32_t)(sample_random() % sources->length);
    }
    assert_int_equal(got->null_count, nulls);
    const cn_column *first = &sources->children[c];
    CN_AUTO(cn_column) taken = {0};
    CN_AUTO(cn_column) decoded = {0};
    SAMPLE_OK(cn_column_take(sample.context, first, rows, PICKS, &taken, &sample.error));
    for (size_t i = 0; i < PICKS; i++) assert_same(type, first, rows[i], &taken, i);
    if (!cn_column_is_coded(first)) return;
    SAMPLE_OK(cn_column_decode(sample.context, first, rows[0], first->length - rows[0], &decoded, &sample.error));
    for (size_t row = rows[0]; row < first->length; row++) assert_same(type, first, row, &decoded, row - rows[0]);
}

static void check_round(void) {
    const cn_type *column_types[COLUMNS];
    size_t sizes[COLUMNS];
    cn_batch sources[SOURCES] = {0};
    for (size_t c = 0; c < COLUMNS; c++) {
        column_types[c] = sample_type(types[sample_random() % CN_COUNT(types)]);
        sizes[c] = sample_random() % 2 * (sample_random() % 20);
    }
    for (size_t s = 0; s < SOURCES; s++) {
        CN_AUTO(cn_batch) whole = {0};
        size_t skipped = sample_random() % 11, length = skipped + 1 + sample_random() % ROW_STRETCH;
        SAMPLE_OK(cn_column_new_struct(length, COLUMNS, &whole, &sample.error));
        for (size_t c = 0; c < COLUMNS; c++)
            whole.children[c] = (sample_random() % 3 ? random_column : random_coded_column)(
                column_types[c], length, sizes[c] + (sample_random() % 9 == 0),
                sample_random() % 2 * (sample_random() % 5));
        SAMPLE_OK(cn_column_slice(sample.context, &whole, skipped, length - skipped, &sources[s], &sample.error));
    }
    cn_ref refs[PICKS];
    for (size_t i = 0; i < PICKS; i++) {
        refs[i].source = (uint32_t)(sample_random() % SOURCES);
        refs[i].row = (uint32_t)(sample_random() % sources[refs[i].source].length);
    }
    CN_AUTO(cn_batch) got = {0};
    SAMPLE_OK(cn_batch_gather(sample.context, sources, SOURCES, NULL, COLUMNS, refs, PICKS, &got, &sample.error));
    for (size_t c = 0; c < COLUMNS; c++) check_column(column_types[c], sources, c, refs, &got.children[c]);
    for (size_t s = 0; s < SOURCES; s++) cn_batch_clear(&sources[s]);
}

static void gathers_agree_with_single_values(void **state) {
    (void)state;
    for (int round = 0; round < 100; round++) check_round();
}

static void strings_whose_sizes_only_add_up_alike_are_not_taken_as_equal(void **state) {
    (void)state;
    const cn_type *type = sample_type("STRING");
    CN_AUTO(cn_column) column = sample_column(type, "ab, c, def");
    CN_AUTO(cn_column) taken = {0};
    SAMPLE_OK(cn_column_take(sample.context, &column, (uint32_t[]){2, 1, 0}, 3, &taken, &sample.error));
    assert_string_equal(sample_column_text(type, &taken), "def, c, ab");
}

int main(void) {
    const struct CMUnitTest tests[] = {SAMPLE_TEST(gathers_agree_with_single_values),
                                       SAMPLE_TEST(strings_whose_sizes_only_add_up_alike_are_not_taken_as_equal)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
