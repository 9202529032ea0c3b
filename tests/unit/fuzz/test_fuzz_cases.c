/* Replays tests/fuzz/cases/TARGET. A case named good-* must be accepted and one named bad-* refused. The good ones are
 * also cut short and damaged, at seeded places. */
#include "fuzz.h"
#include "support/sample_columns.h"

enum { DAMAGED_COPIES = 24 };

static void try_damaged_copies(const fuzz_target *target, cn_bytes good) {
    for (int round = 0; round < DAMAGED_COPIES; round++) {
        size_t size = round % 4 ? good.size : 1 + sample_random() % good.size;
        CN_AUTO_FREE uint8_t *copy = memcpy(malloc(size), good.data, size);
        copy[sample_random() % size] = (uint8_t)sample_random();
        assert_int_not_equal(fuzz_try(target, (cn_bytes){copy, size}, &sample.error), CENOTE_NO_MEMORY);
    }
}

static void replay(void **state) {
    const fuzz_target *target = *state;
    const char *folder = cn_arena_printf(&sample.arena, CENOTE_SOURCE_DIR "/tests/fuzz/cases/%s", target->name);
    CN_AUTO(cn_store_ref) local = NULL;
    cn_listing cases;
    size_t good_count = 0;
    SAMPLE_OK(cn_store_open(sample.context, NULL, &local, &sample.error));
    SAMPLE_OK(cn_store_list(local, folder, false, &sample.arena, &cases, &sample.error));
    for (size_t i = 0; i < cases.count; i++) {
        CN_AUTO(cn_buffer) content = {0};
        const char *name = cases.items[i].name, *path = cn_arena_printf(&sample.arena, "%s/%s", folder, name);
        SAMPLE_OK(cn_store_read_all(local, path, &content, &sample.error));
        cenote_status status = fuzz_try(target, cn_buffer_bytes(&content), &sample.error);
        bool is_good = cn_starts_with(name, "good-");
        if (!is_good && !cn_starts_with(name, "bad-")) fail_msg("%s is neither good-* nor bad-*", path);
        if (is_good != (status == CENOTE_OK) || status == CENOTE_NO_MEMORY)
            fail_msg("%s: %s %s", path, cenote_status_name(status), sample.error.message);
        if (is_good && good_count++ == 0) try_damaged_copies(target, cn_buffer_bytes(&content));
    }
    assert_int_not_equal(good_count, 0);
}

int main(void) {
    int failures = 0;
    for (const fuzz_target *target = fuzz_targets; target->name; target++) {
        const struct CMUnitTest tests[] = {{target->name, replay, sample_set_up, sample_tear_down, (void *)target}};
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures;
}
