/* test_crc.c: the gateway's checksums against their definitions, and the SIMD kernel against its twin. */
#include "server/gateway/body/crc.h"
#include "support/lake.h"

enum { SAMPLE_BYTES = 600 };

static const uint64_t check_values[] = {
    [CN_CRC32] = 0xcbf43926,
    [CN_CRC32C] = 0xe3069283,
    [CN_CRC64_NVME] = UINT64_C(0xae8b14860a799888),
    [CN_CRC64_XZ] = UINT64_C(0x995dc9bbdf1939fa),
};

static void each_has_its_check_value(void **state) {
    (void)state;
    for (cn_crc_kind kind = 0; kind < CN_COUNT(check_values); kind++)
        assert_int_equal(cn_crc_extend(kind, 0, cn_bytes_of("123456789")), check_values[kind]);
}

static void any_split_extends_and_joins_to_the_whole(void **state) {
    (void)state;
    uint8_t sample[SAMPLE_BYTES];
    for (size_t i = 0; i < SAMPLE_BYTES; i++) sample[i] = (uint8_t)(i * i * 2654435761U >> 13);
    for (cn_crc_kind kind = 0; kind < CN_COUNT(check_values); kind++) {
        uint64_t whole = cn_crc_extend_scalar(kind, 0, (cn_bytes){sample, SAMPLE_BYTES});
        for (size_t split = 0; split <= SAMPLE_BYTES; split++) {
            cn_bytes rest = {sample + split, SAMPLE_BYTES - split};
            uint64_t first = cn_crc_extend(kind, 0, (cn_bytes){sample, split});
            assert_int_equal(cn_crc_extend(kind, first, rest), whole);
            assert_int_equal(cn_crc_join(kind, first, cn_crc_extend(kind, 0, rest), rest.size), whole);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_has_its_check_value),
        cmocka_unit_test(any_split_extends_and_joins_to_the_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
