/* Credential factories by name, and their merge step. */
#include "cenote/cenote.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
    int64_t now_ms;
    int fetches, closes;
    char path[32];
    cenote_context *context;
    cenote_credential_registry *registry;
    cenote_credential_factory factory;
} world;

static int64_t read_clock(void *state) { return ((world *)state)->now_ms; }
static void count_close(void *state) { ((world *)state)->closes++; }

static cenote_status fetch(void *state, cenote_credentials *out, cenote_error *err) {
    world *self = state;
    char key[16];
    snprintf(key, sizeof key, "key%d", ++self->fetches);
    cenote_credentials_set_expiry(out, self->now_ms + 3600000);
    return cenote_credentials_set(out, "s3.access-key", key, err);
}

static cenote_status create(void *state, const char *path, const cenote_option *options,
                            cenote_credential_provider *out, cenote_error *err) {
    (void)err;
    snprintf(((world *)state)->path, sizeof((world *)state)->path, "%s", path);
    *out = (cenote_credential_provider){sizeof *out, state, fetch, count_close};
    return options->key ? CENOTE_DENIED : CENOTE_OK;
}

static cenote_status let_base_win(void *state, const cenote_option *base, const cenote_option *credentials,
                                  cenote_credentials *out, cenote_error *err) {
    (void)state;
    const cenote_option *winner = base->key ? base : credentials;
    return cenote_credentials_set(out, winner->key, winner->value, err);
}

static int set_up(void **state) {
    static world self;
    self = (world){.now_ms = 1000, .factory = {sizeof self.factory, &self, create, NULL}};
    cenote_context_options options = {.struct_size = sizeof options, .user_data = &self, .now_ms = read_clock};
    *state = &self;
    return cenote_context_open(&options, &self.context, NULL) ||
           cenote_credential_registry_open(self.context, &self.registry, NULL) ||
           cenote_credential_registry_add(self.registry, "vault", &self.factory, NULL);
}

static int tear_down(void **state) {
    world *self = *state;
    cenote_credential_registry_close(self->registry);
    cenote_context_close(self->context);
    return 0;
}

static void assert_merges_to(cenote_credential_source *source, const char *value) {
    const cenote_option base[] = {{"fs.s3.accessKeyId", "stale"}, {NULL, NULL}};
    cenote_option *merged;
    assert_int_equal(cenote_credential_source_merge(source, base, &merged, NULL, NULL), CENOTE_OK);
    assert_string_equal(merged[0].value, value);
    assert_null(merged[1].key);
    cenote_free(merged);
}

static void a_source_outlives_its_registry_and_renews_itself(void **state) {
    world *self = *state;
    cenote_credential_source *source;
    assert_int_equal(cenote_credential_registry_open_source(self->registry, "vault", "s3://b/t", NULL, &source, NULL),
                     0);
    cenote_credential_registry_close(self->registry);
    self->registry = NULL;
    assert_string_equal(self->path, "s3://b/t");
    assert_merges_to(source, "key1");
    assert_merges_to(source, "key1");
    self->now_ms += 3599000;
    assert_merges_to(source, "key2");
    cenote_credential_source_close(source);
    assert_int_equal(self->closes, 1);
}

static void the_merge_step_can_be_replaced(void **state) {
    world *self = *state;
    cenote_credential_source *source;
    self->factory.merge = let_base_win;
    assert_int_equal(cenote_credential_registry_add(self->registry, "modest", &self->factory, NULL), CENOTE_OK);
    assert_int_equal(cenote_credential_registry_open_source(self->registry, "modest", "/t", NULL, &source, NULL), 0);
    assert_merges_to(source, "stale");
    cenote_credential_source_close(source);
}

static void names_are_unique_and_failures_reach_the_caller(void **state) {
    world *self = *state;
    cenote_credential_source *source;
    const cenote_option any[] = {{"a", "b"}, {NULL, NULL}};
    assert_int_equal(cenote_credential_registry_add(self->registry, "vault", &self->factory, NULL), CENOTE_EXISTS);
    assert_int_equal(cenote_credential_registry_open_source(self->registry, "other", "/t", NULL, &source, NULL),
                     CENOTE_NOT_FOUND);
    assert_int_equal(cenote_credential_registry_open_source(self->registry, "vault", "/t", any, &source, NULL),
                     CENOTE_DENIED);
}

static void a_built_in_store_asks_no_factory(void **state) {
    world *self = *state;
    const cenote_option keyless[] = {
        {"fs.oss.endpoint", "http://127.0.0.1:1"}, {"fs.oss.accessKeyId", "id"}, {NULL, NULL}};
    cenote_table *table;
    cenote_open_options access = {sizeof access, keyless, NULL};
    assert_int_equal(cenote_table_open(self->context, "oss://bucket/t", &access, &table, NULL),
                     CENOTE_WITH_NETWORK ? CENOTE_DENIED : CENOTE_UNSUPPORTED);
    assert_string_equal(self->path, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_source_outlives_its_registry_and_renews_itself, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_merge_step_can_be_replaced, set_up, tear_down),
        cmocka_unit_test_setup_teardown(names_are_unique_and_failures_reach_the_caller, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_built_in_store_asks_no_factory, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
