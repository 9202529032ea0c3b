/* Sorting and merging by codes agree with plain comparison, for seeded keys of every kind, with and without SIMD. */
#include "column/builder.h"
#include "column/sort.h"
#include "support/sample_columns.h"

#include <math.h>

#define BATCH_COUNT 5

static const char *const types[] = {"TINYINT", "SMALLINT",      "INT",           "BIGINT", "FLOAT",
                                    "DOUBLE",  "DECIMAL(18,2)", "DECIMAL(38,0)", "BYTES",  "BYTES"};

/* `variety` bounds how many values there are, so that some rounds are mostly ties and others have none. */
static cn_value random_value(const cn_type *type, uint64_t variety, bool nulls, uint8_t *text) {
    static const double reals[] = {NAN, -NAN, 0.0, -0.0, INFINITY, -INFINITY, 1.5, -1.5};
    uint64_t choice = sample_random() % variety, bits = (choice + 1) * 0x9e3779b97f4a7c15U;
    if (nulls && choice % 7 == 0) return CN_NULL_VALUE;
    int64_t number = variety % 2 ? (int64_t)bits : (int64_t)(choice - variety / 2);
    if (cn_type_is_float(type)) return (cn_value){.real = choice < CN_COUNT(reals) ? reals[choice] : (double)number};
    if (type->id == CN_TYPE_DECIMAL)
        return (cn_value){.decimal = type->precision > 18 ? (cn_int128)number * (int64_t)(bits >> 9) : number / 16};
    if (type->id != CN_TYPE_VARBINARY) return cn_value_int(number);
    size_t size = bits >> 40 & 31;
    for (size_t i = 0; i < size; i++) text[i] = variety % 2 && i < 12 ? 0 : (uint8_t)((bits >> i & 3) * 85);
    return (cn_value){.bytes = {text, size}};
}

static cn_batch random_batch(const cn_type *row, size_t length, const uint64_t *varieties, bool nulls) {
    CN_AUTO(cn_builder) builder = {0};
    SAMPLE_OK(cn_builder_init(sample.context, row, &builder, &sample.error));
    for (size_t i = 0; i < length; i++) {
        cn_value values[3];
        uint8_t texts[3][32];
        for (size_t c = 0; c < row->field_count; c++)
            values[c] = random_value(row->fields[c].type, varieties[c], nulls, texts[c]);
        SAMPLE_OK(cn_builder_append_row(&builder, values, &sample.error));
    }
    cn_batch batch = {0};
    SAMPLE_OK(cn_builder_finish(&builder, &batch, &sample.error));
    return batch;
}

/* In order, with equal keys in the order of their refs, so each ref is there once. */
static void assert_sorted(const cn_ordering *ordering, const cn_grouped_rows *rows) {
    for (size_t i = 0; i + 1 < rows->count; i++) {
        cn_ref a = rows->refs[i], b = rows->refs[i + 1];
        int order = cn_ordering_compare(ordering, &rows->batches[a.source], a.row, &rows->batches[b.source], b.row);
        assert_true(order < 0 || (order == 0 && (a.source < b.source || (a.source == b.source && a.row < b.row))));
        assert_int_equal(rows->ends[i], order != 0);
    }
    assert_true(rows->count == 0 || rows->ends[rows->count - 1] == 1);
}

static cn_grouped_rows all_rows(const cn_batch *batches, size_t count) {
    cn_grouped_rows rows = {batches, count, NULL, NULL, 0};
    for (size_t i = 0; i < count; i++) rows.count += batches[i].length;
    rows.refs = cn_arena_alloc(&sample.arena, rows.count, sizeof(cn_ref));
    rows.ends = cn_arena_alloc(&sample.arena, rows.count, 1);
    cn_ref *next = rows.refs;
    for (uint32_t source = 0; source < count; source++)
        for (uint32_t row = 0; row < batches[source].length; row++) *next++ = (cn_ref){row, source};
    return rows;
}

static void check_round(void) {
    static const size_t indexes[] = {0, 1, 2};
    cn_field fields[3];
    uint64_t varieties[3];
    size_t width = 1 + sample_random() % 3;
    for (size_t c = 0; c < width; c++) {
        fields[c] = (cn_field){.name = "c", .type = sample_type(types[sample_random() % CN_COUNT(types)])};
        varieties[c] = ((uint64_t)1 << sample_random() % 14) + sample_random() % 2;
    }
    cn_ordering ordering = {indexes, width, cn_type_row(&sample.arena, fields, width, false)};
    cn_batch batches[BATCH_COUNT], sorted[BATCH_COUNT];
    for (size_t i = 0; i < BATCH_COUNT; i++) {
        size_t length = sample_random() % (sample_random() % 2 ? 20 : 900);
        batches[i] = random_batch(ordering.row, length, varieties, sample_random() % 4 == 0);
        cn_grouped_rows own = all_rows(&batches[i], 1);
        SAMPLE_OK(cn_sort_rows(sample.context, &ordering, &own, &sample.error));
        SAMPLE_OK(
            cn_batch_gather(sample.context, &batches[i], 1, NULL, width, own.refs, length, &sorted[i], &sample.error));
    }
    cn_grouped_rows rows = all_rows(batches, BATCH_COUNT);
    SAMPLE_OK(cn_sort_rows(sample.context, &ordering, &rows, &sample.error));
    assert_sorted(&ordering, &rows);
    rows.batches = sorted;
    SAMPLE_OK(cn_merge_rows(sample.context, &ordering, &rows, &sample.error));
    assert_sorted(&ordering, &rows);
    for (size_t i = 0; i < BATCH_COUNT; i++) {
        cn_batch_clear(&batches[i]);
        cn_batch_clear(&sorted[i]);
    }
}

static void sorts_and_merges_agree_with_comparison(void **state) {
    (void)state;
    for (int round = 0; round < 400; round++) {
        if (round == 200) sample.context->simd = false;
        check_round();
    }
}

/* With few keys, most parts of the work are empty. With many, a part is sorted in further passes. */
static void threads_share_a_large_sort(void **state) {
    (void)state;
    cenote_context_options options = CENOTE_CONTEXT_OPTIONS_INIT;
    options.threads = 3;
    cenote_context *context;
    SAMPLE_OK(cenote_context_open(&options, &context, &sample.error));
    cn_ordering ordering = {(size_t[]){0, 1}, 2, sample_type("ROW<a BIGINT, b BYTES>")};
    for (uint64_t variety = 2; variety < 1000000; variety *= 50) {
        CN_AUTO(cn_batch) batch = random_batch(ordering.row, 300000, (uint64_t[]){variety, 5000}, false);
        cn_grouped_rows rows = all_rows(&batch, 1);
        SAMPLE_OK(cn_sort_rows(context, &ordering, &rows, &sample.error));
        assert_sorted(&ordering, &rows);
    }
    cenote_context_close(context);
}

static cn_column rising_integers(size_t width, int64_t first, uint64_t widest_step, size_t length) {
    cn_column column = {0};
    SAMPLE_OK(cn_column_new_fixed(sample.context, width, length, &column, &sample.error));
    for (size_t row = 0; row < length; row++) {
        first += (int64_t)(sample_random() % (sample_random() % 50 ? widest_step : widest_step * 100));
        memcpy((uint8_t *)column.values + row * width, &first, width);
    }
    return column;
}

/* Long runs beside short ones, runs that hardly overlap, and ranges on both sides of what fits in a word. */
static void integer_runs_of_any_shape_merge(void **state) {
    (void)state;
    static const int64_t starts[] = {INT64_MIN, -5000, 0, (int64_t)1 << 46, (int64_t)1 << 48, INT64_MAX / 2};
    for (int round = 0; round < 120; round++) {
        size_t width = round % 3 ? 8 : 4, count = 1 + sample_random() % 9, base = sample_random() % CN_COUNT(starts);
        cn_ordering ordering = {(size_t[]){0}, 1, sample_type(width == 8 ? "ROW<k BIGINT>" : "ROW<k INT>")};
        cn_batch batches[9];
        for (size_t i = 0; i < count; i++) {
            size_t length = sample_random() % (sample_random() % 3 ? 5000 : 10);
            int64_t first =
                width == 4 ? -20000 : starts[sample_random() % 8 ? base : sample_random() % CN_COUNT(starts)];
            SAMPLE_OK(cn_column_new_struct(length, 1, &batches[i], &sample.error));
            batches[i].children[0] =
                rising_integers(width, first + (int64_t)(sample_random() % 3) * 4000, 1 + sample_random() % 12, length);
        }
        if (round == 60) sample.context->simd = false;
        cn_grouped_rows rows = all_rows(batches, count);
        SAMPLE_OK(cn_merge_rows(sample.context, &ordering, &rows, &sample.error));
        assert_sorted(&ordering, &rows);
        for (size_t i = 0; i < rows.count; i++)
            assert_true(rows.refs[i].source < count && rows.refs[i].row < batches[rows.refs[i].source].length);
        for (size_t i = 0; i < count; i++) cn_batch_clear(&batches[i]);
    }
}

static void an_unsorted_run_is_refused(void **state) {
    (void)state;
    for (size_t i = 0; i < CN_COUNT(types); i++) {
        cn_field field = {.name = "k", .type = sample_type(strcmp(types[i], "BYTES") == 0 ? "STRING" : types[i])};
        cn_ordering ordering = {(size_t[]){0}, 1, cn_type_row(&sample.arena, &field, 1, false)};
        CN_AUTO(cn_batch) batch = sample_column(ordering.row, "{1}, {3}, {2}");
        cn_grouped_rows rows = all_rows(&batch, 1);
        sample_assert_refused(cn_merge_rows(sample.context, &ordering, &rows, &sample.error), "not sorted");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(sorts_and_merges_agree_with_comparison), SAMPLE_TEST(threads_share_a_large_sort),
        SAMPLE_TEST(integer_runs_of_any_shape_merge), SAMPLE_TEST(an_unsorted_run_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
