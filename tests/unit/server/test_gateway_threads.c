/* test_gateway_threads.c: a gateway in the test's own process, so that the sanitizers watch both ends. */
#include "server/gateway.h"
#include "store/race.h"
#include "support/store_checks.h"

#include <stdio.h>

typedef struct {
    cenote_context *context;
    char directory[64];
    cn_gateway *gateway;
    atomic_int confirmations_left; /* then the grant is revoked */
} served;

static bool grant_holds(void *user_data, const cn_gateway_grant *grant) {
    served *self = user_data;
    return strcmp(grant->owner, "ada") == 0 && self->confirmations_left-- > 0;
}

static int set_up(void **state) {
    served *self = *state = calloc(1, sizeof *self);
    assert_non_null(self);
    cenote_context_options threads = CENOTE_CONTEXT_OPTIONS_INIT;
    threads.threads = 4;
    expect_ok(cenote_context_open(&threads, &self->context, &error));
    (void)snprintf(self->directory, sizeof self->directory, "/tmp/cenote-gateway-XXXXXX");
    assert_non_null(mkdtemp(self->directory));
    self->confirmations_left = INT32_MAX;
    cn_gateway_options options = {
        .directory = self->directory, .bucket = "lake", .grant_holds = grant_holds, .user_data = self};
    expect_ok(cn_gateway_start(self->context, &options, &self->gateway, &error));
    return 0;
}

static int tear_down(void **state) {
    served *self = *state;
    cn_gateway_stop(self->gateway);
    cenote_store *local;
    expect_ok(cn_store_open(self->context, NULL, &local, &error));
    expect_ok(cn_store_delete_tree(local, self->directory, &error));
    cn_store_release(local);
    cenote_context_close(self->context);
    free(self);
    return 0;
}

/* A store for both dialects, with temporary credentials for the folder t1. */
static cenote_store *open_store(served *self) {
    cn_gateway_credentials keys;
    expect_ok(cn_gateway_mint(self->gateway, &(cn_gateway_grant){"ada", "lake", "t1", true}, 3600000, &keys, &error));
    const cenote_option settings[] = {{"store.endpoint", cn_gateway_get_info(self->gateway).url},
                                      {"store.access-key", keys.access_key},
                                      {"store.secret-key", keys.secret_key},
                                      {"store.session.token", keys.session_token},
                                      {"store.multipart.size", "5mb"},
                                      {0}};
    cenote_store_options options = CENOTE_STORE_OPTIONS_INIT;
    options.options = settings;
    cenote_store *store;
    expect_ok(cenote_store_open(self->context, &options, &store, &error));
    return store;
}

static void one_of_many_threads_creates_a_name(void **state) {
    CN_AUTO(cn_store_ref) store = open_store(*state);
    for (int round = 0; round < 6; round++) {
        char path[64];
        (void)snprintf(path, sizeof path, "%s://lake/t1/%d/name", round % 2 ? "oss" : "s3", round);
        cn_race_result result;
        expect_ok(cn_store_race(store, path, &result, &error));
        assert_int_equal(result.winners, 1);
        assert_true(result.winner_is_stored && result.exclusive);
    }
}

static void parts_in_flight_together_make_the_object(void **state) {
    enum { SIZE = 17 << 20 };
    CN_AUTO(cn_store_ref) store = open_store(*state);
    CN_AUTO_FREE uint32_t *words = malloc(SIZE);
    assert_non_null(words);
    for (uint32_t i = 0; i < SIZE / sizeof *words; i++) words[i] = i;
    cn_bytes content = {(const uint8_t *)words, SIZE};
    CN_AUTO(cn_sink_ref) sink = NULL;
    CN_AUTO(cn_buffer) stored = {0};
    expect_ok(cn_sink_open(store, "oss://lake/t1/large", &sink, &error));
    expect_ok(cn_sink_write(sink, content, &error));
    expect_ok(cn_sink_finish(sink, &error));
    expect_ok(cn_store_read_all(store, "s3://lake/t1/large", &stored, &error));
    assert_true(cn_bytes_equal(cn_buffer_bytes(&stored), content));
}

static void a_grant_revoked_during_a_write_stops_its_publication(void **state) {
    served *self = *state;
    CN_AUTO(cn_store_ref) store = open_store(self);
    self->confirmations_left = 1;
    expect_error(CENOTE_DENIED, "revoked",
                 cn_store_put(store, "s3://lake/t1/a", cn_bytes_of("x"), CN_PUT_FRESH, &error));
    self->confirmations_left = INT32_MAX;
    expect_status(CENOTE_NOT_FOUND, cn_store_stat(store, "s3://lake/t1/a", &(cn_entry){0}, &error));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_of_many_threads_creates_a_name),
        cmocka_unit_test(parts_in_flight_together_make_the_object),
        cmocka_unit_test(a_grant_revoked_during_a_write_stops_its_publication),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
