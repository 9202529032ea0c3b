/* Binary rows, their hashes and the bucket functions. */
#include "meta/bucket.h"
#include "row_vectors.h"
#include "support/sample_table.h"

#include "column/builder.h"

/* From types that each end at "|". */
static cn_column_set column_set(const char *types) {
    cn_field *fields = cn_arena_alloc(&sample.arena, strlen(types), sizeof *fields);
    size_t *indexes = cn_arena_alloc(&sample.arena, strlen(types), sizeof *indexes), count = 0;
    for (; *types; types = strchr(types, '|') + 1, count++) {
        fields[count] = (cn_field){"c", .type = sample_type(cn_arena_copy(&sample.arena, types, strcspn(types, "|")))};
        indexes[count] = count;
    }
    return (cn_column_set){indexes, count, cn_type_row(&sample.arena, fields, count, false)};
}

static cn_bytes vector_bytes(const struct row_vector *vector, size_t arity) {
    const char *hex = cn_arena_printf(&sample.arena, "%08zx%s", arity, vector->hex);
    return sample_values(column_set("BYTES|").type, hex)->bytes;
}

static cn_batch repeat(const cn_type *row, const cn_value *values, size_t length) {
    cn_batch batch = {0};
    SAMPLE_OK(cn_column_new_struct(length, row->field_count, &batch, &sample.error));
    for (size_t i = 0; i < row->field_count; i++)
        SAMPLE_OK(cn_value_repeat(sample.context, row->fields[i].type, &values[i], length, &batch.children[i],
                                  &sample.error));
    return batch;
}

static void assert_bucket(cn_bucket_function function, const cn_column_set *key, const cn_value *values, int32_t count,
                          int32_t expected) {
    CN_AUTO(cn_batch) batch = repeat(key->type, values, 3);
    int32_t buckets[4];
    SAMPLE_OK(cn_bucket_of_batch(sample.context, function, key, &batch, count, buckets, &sample.error));
    SAMPLE_OK(cn_bucket_of(function, key->type, values, count, &buckets[3], &sample.error));
    for (size_t i = 0; i < CN_COUNT(buckets); i++) assert_int_equal(buckets[i], expected);
}

static void vectors_decode_encode_and_hash(void **state) {
    (void)state;
    static const int32_t counts[] = {2, 7, 16, 100, 12345};
    for (const struct row_vector *vector = row_vectors; vector < row_vectors + CN_COUNT(row_vectors); vector++) {
        cn_column_set key = column_set(vector->types);
        cn_value *values = sample_values(key.type, vector->values), decoded[128];
        cn_bytes expected = vector_bytes(vector, key.count);
        SAMPLE_OK(cn_row_decode(key.type, expected, decoded, &sample.error));
        if (cn_values_compare(key.type, decoded, values) != 0) fail_msg("%s decodes wrongly", vector->name);
        assert_int_equal(cn_row_hash(expected), vector->hash);
        if (vector->decode_only) continue;

        CN_AUTO(cn_batch) batch = repeat(key.type, values, 1);
        CN_AUTO(cn_buffer) from_batch = {0};
        cn_row_encode_at(&key, &batch, 0, &from_batch);
        if (!cn_bytes_equal(sample_row(key.type, vector->values), expected) ||
            !cn_bytes_equal(cn_buffer_bytes(&from_batch), expected))
            fail_msg("%s encodes wrongly", vector->name);
        for (size_t i = 0; i < CN_COUNT(counts); i++)
            assert_bucket(CN_BUCKET_FUNCTION_DEFAULT, &key, values, counts[i], vector->buckets[i]);
    }
}

static cn_value random_value(const cn_type *type) {
    uint64_t bits = sample_random();
    if (bits % 5 == 0) return CN_NULL_VALUE;
    if (cn_type_is_string(type)) return (cn_value){.bytes = {(const uint8_t *)"abcdefghijklmnopqrstuvwxyz", bits % 27}};
    if (type->id == CN_TYPE_DECIMAL) return (cn_value){.decimal = (int64_t)bits >> (8 + bits % 56)};
    if (cn_type_is_float(type)) return (cn_value){.real = (float)(int16_t)bits / 4};
    return cn_value_int((int64_t)bits >> (64 - 8 * cn_type_width(type)));
}

static void batch_hashes_equal_row_hashes(void **state) {
    (void)state;
    enum { ROWS = 1100 };
    cn_column_set key = column_set("STRING|TINYINT|TIMESTAMP(9)|DECIMAL(30, 2)|SMALLINT|STRING|FLOAT|DECIMAL(18, 1)|"
                                   "TIMESTAMP(6)|INT|TIMESTAMP(3)|DOUBLE|");
    CN_AUTO(cn_builder) builder = {0};
    CN_AUTO(cn_batch) batch = {0};
    SAMPLE_OK(cn_builder_init(sample.context, key.type, &builder, &sample.error));
    for (size_t row = 0; row < ROWS; row++) {
        cn_value values[12];
        for (size_t i = 0; i < key.count; i++) values[i] = random_value(key.type->fields[i].type);
        SAMPLE_OK(cn_builder_append_row(&builder, values, &sample.error));
    }
    SAMPLE_OK(cn_builder_finish(&builder, &batch, &sample.error));
    for (int round = 0; round < 2; round++, sample.context->simd = false) {
        int32_t hashes[ROWS], buckets[ROWS];
        SAMPLE_OK(cn_row_hash_batch(sample.context, &key, &batch, hashes, &sample.error));
        SAMPLE_OK(cn_bucket_of_batch(sample.context, CN_BUCKET_FUNCTION_DEFAULT, &key, &batch, 1000003, buckets,
                                     &sample.error));
        for (size_t row = 0; row < ROWS; row++) {
            CN_AUTO(cn_buffer) bytes = {0};
            cn_row_encode_at(&key, &batch, row, &bytes);
            assert_int_equal(hashes[row], cn_row_hash(cn_buffer_bytes(&bytes)));
            assert_int_equal(buckets[row], abs(hashes[row] % 1000003));
        }
    }
}

static void mod_and_hive_follow_java(void **state) {
    (void)state;
    static const struct {
        const char *types, *values;
        int32_t hash;
    } hive[] = {
        {"STRING|", "hello", 99162322},
        {"BYTES|", "ff01", -30},
        {"BIGINT|", "4294967296", 1},
        {"INT|BOOLEAN|STRING|", "-2|1|~", (-2 * 31 + 1) * 31},
        {"DOUBLE|", "1", 1072693248},
        {"FLOAT|", "1", 1065353216},
        {"DOUBLE|FLOAT|", "-0.0|NaN", 0x7fc00000},
        {"DECIMAL(9, 3)|", "12.300", 31 * 123 + 1},
        {"DECIMAL(30, 2)|", "-1.50", 31 * -15 + 1},
        {"DECIMAL(9, 2)|", "0.00", 0},
        {"DECIMAL(20, 0)|", "4294967300", 31 * (31 + 4)},
        {"DECIMAL(9, 1)|", "100.0", 3100},
    };
    for (size_t i = 0; i < CN_COUNT(hive); i++) {
        cn_column_set key = column_set(hive[i].types);
        assert_bucket(CN_BUCKET_FUNCTION_HIVE, &key, sample_values(key.type, hive[i].values), 1000003,
                      (hive[i].hash & INT32_MAX) % 1000003);
    }
    cn_column_set key = column_set("BIGINT|");
    assert_bucket(CN_BUCKET_FUNCTION_MOD, &key, sample_values(key.type, "-2"), 5, 3);
    assert_bucket(CN_BUCKET_FUNCTION_MOD, &key, sample_values(key.type, "4294967297"), 5, 2);
    sample_assert_refused(cn_bucket_function_check(CN_BUCKET_FUNCTION_MOD, column_set("STRING|").type, &sample.error),
                          "INT or BIGINT");
    sample_assert_refused(
        cn_bucket_function_check(CN_BUCKET_FUNCTION_HIVE, column_set("TIMESTAMP(3)|").type, &sample.error),
        "TIMESTAMP");
}

static void damaged_rows_never_point_outside(void **state) {
    (void)state;
    const cn_type *type = column_set("STRING|DECIMAL(30, 2)|TIMESTAMP(9)|STRING|").type;
    cn_bytes row = sample_row(type, "a long enough text|-1.28|-1|ab");
    cn_value values[4];
    for (size_t size = 0; size < row.size; size++)
        assert_int_equal(cn_row_decode(type, (cn_bytes){row.data, size}, values, NULL), CENOTE_CORRUPT);
    for (size_t at = 0; at < row.size * 8; at++) {
        uint8_t *copy = cn_arena_copy(&sample.arena, row.data, row.size);
        copy[at / 8] ^= 1 << at % 8;
        if (cn_row_decode(type, (cn_bytes){copy, row.size}, values, NULL) != CENOTE_OK) continue;
        for (size_t i = 0; i < 4; i += 3)
            assert_true(values[i].is_null || values[i].bytes.data + values[i].bytes.size <= copy + row.size);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(vectors_decode_encode_and_hash),
        SAMPLE_TEST(batch_hashes_equal_row_hashes),
        SAMPLE_TEST(mod_and_hive_follow_java),
        SAMPLE_TEST(damaged_rows_never_point_outside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
