/* store_shell.c: drives one store for the end-to-end tests: store_shell [OPTION=VALUE]...
 * Each line of input is a JSON array, [operation, path, argument...]. Each line of output is an object: "status",
 * then "result", or "message" and "http_status". The log goes to standard error. Content is a text, a number of
 * bytes of a fixed pattern, or null for what "hold" was given. The option "keys-file" names a JSON object of credential
 * options and "expires-ms", which a provider reads on each fetch. */
#include "support/store_checks.h"

#include <jansson.h>
#include <stdio.h>

typedef struct {
    cenote_store *store;
    const char *path;
    const json_t *arguments;
    json_t *result;
    cn_arena arena;
} request;

static json_t *held_content;

static const json_t *argument(const request *self, size_t index) { return json_array_get(self->arguments, index + 2); }

static uint8_t pattern_at(uint64_t offset) { return (uint8_t)(offset % 251); }

static cenote_status content_of(request *self, cn_bytes *out, cenote_error *err) {
    const json_t *given = argument(self, 0);
    if (json_is_null(given)) given = held_content;
    if (json_is_string(given)) {
        *out = cn_bytes_of(json_string_value(given));
        return CENOTE_OK;
    }
    size_t size = (size_t)json_integer_value(given);
    uint8_t *bytes;
    CN_NEW(bytes, &self->arena, size, err);
    for (size_t i = 0; i < size; i++) bytes[i] = pattern_at(i);
    *out = (cn_bytes){bytes, size};
    return CENOTE_OK;
}

static cenote_status run_hold(request *self, cenote_error *err) {
    json_decref(held_content);
    CN_SET(held_content, json_deep_copy(argument(self, 0)), err);
    return CENOTE_OK;
}

static cenote_status run_put(request *self, cenote_error *err) {
    cn_bytes bytes;
    CN_TRY(content_of(self, &bytes, err));
    return cn_store_put(self->store, self->path, bytes, CN_PUT_REPLACE, err);
}

static cenote_status run_create(request *self, cenote_error *err) {
    cn_bytes bytes;
    bool exclusive;
    CN_TRY(content_of(self, &bytes, err));
    CN_TRY(cn_store_create(self->store, self->path, bytes, &exclusive, err));
    self->result = json_string(exclusive ? "protected" : "unprotected");
    return CENOTE_OK;
}

static cenote_status run_stream(request *self, cenote_error *err) {
    cn_bytes bytes;
    CN_AUTO(cn_sink_ref) sink = NULL;
    CN_TRY(content_of(self, &bytes, err));
    CN_TRY(cn_sink_open(self->store, self->path, &sink, err));
    CN_TRY(cn_sink_write(sink, bytes, err));
    return cn_sink_finish(sink, err);
}

static cenote_status run_get(request *self, cenote_error *err) {
    CN_AUTO(cn_buffer) bytes = {0};
    CN_TRY(cn_store_read_all(self->store, self->path, &bytes, err));
    self->result = json_string(cn_buffer_text(&bytes));
    return CENOTE_OK;
}

static cenote_status run_stat(request *self, cenote_error *err) {
    cn_entry entry;
    CN_TRY(cn_store_stat(self->store, self->path, &entry, err));
    self->result = json_integer((json_int_t)entry.size_bytes);
    return CENOTE_OK;
}

static cenote_status run_list(request *self, cenote_error *err) {
    cn_listing listing;
    CN_TRY(cn_store_list(self->store, self->path, true, &self->arena, &listing, err));
    self->result = json_array();
    for (size_t i = 0; i < listing.count; i++) json_array_append_new(self->result, json_string(listing.items[i].name));
    return CENOTE_OK;
}

static cn_range range_of(const json_t *pair) {
    return (cn_range){(uint64_t)json_integer_value(json_array_get(pair, 0)),
                      (uint64_t)json_integer_value(json_array_get(pair, 1))};
}

/* Arguments: the file's size, lists of ranges to announce, and ranges to read and compare with the pattern. */
static cenote_status run_ranges(request *self, cenote_error *err) {
    CN_AUTO(cn_file_ref) file = NULL;
    CN_TRY(cn_file_open(self->store, self->path, json_integer_value(argument(self, 0)), &file, err));
    for (size_t i = 0; i < json_array_size(argument(self, 1)); i++) {
        const json_t *list = json_array_get(argument(self, 1), i);
        cn_range *ranges;
        CN_NEW(ranges, &self->arena, json_array_size(list), err);
        for (size_t j = 0; j < json_array_size(list); j++) ranges[j] = range_of(json_array_get(list, j));
        cn_file_prefetch(file, ranges, json_array_size(list));
    }
    CN_AUTO(cn_buffer) scratch = {0};
    for (size_t i = 0; i < json_array_size(argument(self, 2)); i++) {
        cn_range range = range_of(json_array_get(argument(self, 2), i));
        uint8_t *bytes;
        CN_SET(bytes, cn_buffer_reserve(&scratch, range.size_bytes), err);
        CN_TRY(cn_file_read(file, range.offset, bytes, range.size_bytes, err));
        for (size_t j = 0; j < range.size_bytes; j++) CN_ASSERT(bytes[j] == pattern_at(range.offset + j));
    }
    return CENOTE_OK;
}

static cenote_status run_copy(request *self, cenote_error *err) {
    return cn_store_copy(self->store, self->path, json_string_value(argument(self, 0)), err);
}

static cenote_status run_delete_tree(request *self, cenote_error *err) {
    return cn_store_delete_tree(self->store, self->path, err);
}

static cenote_status run_prepare(request *self, cenote_error *err) {
    (void)err;
    cn_store_prepare_create(self->store, self->path);
    return CENOTE_OK;
}

static cenote_status run_conformance(request *self, cenote_error *err) {
    (void)err;
    FILE *replies = stdout;
    stdout = stderr; /* cmocka reports on standard output */
    self->result = json_integer(store_conformance_run(self->path, self->store, self->path));
    stdout = replies;
    return CENOTE_OK;
}

static void answer(cenote_store *store, const json_t *line) {
    static const struct {
        const char *name;
        cenote_status (*run)(request *self, cenote_error *err);
    } operations[] = {
        {"hold", run_hold},       {"put", run_put},
        {"create", run_create},   {"stream", run_stream},
        {"get", run_get},         {"stat", run_stat},
        {"list", run_list},       {"ranges", run_ranges},
        {"copy", run_copy},       {"delete_tree", run_delete_tree},
        {"prepare", run_prepare}, {"conformance", run_conformance},
    };
    size_t i = 0;
    while (strcmp(operations[i].name, json_string_value(json_array_get(line, 0))) != 0)
        CN_ASSERT(++i < CN_COUNT(operations));
    request self = {store, json_string_value(json_array_get(line, 1)), line, NULL, {0}};
    cenote_error error = {0};
    cenote_status status = operations[i].run(&self, &error);
    json_t *reply = json_pack("{sssoss++si}", "status", cenote_status_name(status), "result",
                              self.result ? self.result : json_null(), "message", error.context, ": ", error.message,
                              "http_status", error.http_status);
    CN_ASSERT(json_dumpf(reply, stdout, 0) == 0 && puts("") >= 0 && fflush(stdout) == 0);
    json_decref(reply);
    cn_arena_clear(&self.arena);
}

static cenote_status fetch_keys(void *path, cenote_credentials *out, cenote_error *err) {
    json_t *keys = json_load_file(path, 0, NULL), *value;
    if (!keys) return cn_fail(err, CENOTE_DENIED, "the keys file is gone");
    const char *key;
    json_object_foreach(keys, key, value) {
        if (json_is_integer(value)) cenote_credentials_set_expiry(out, json_integer_value(value));
        CN_ASSERT(cenote_credentials_set(out, key, json_string_value(value), err) == CENOTE_OK);
    }
    json_decref(keys);
    return CENOTE_OK;
}

static void print_log(void *unused, cenote_log_level level, const char *message) {
    (void)unused;
    (void)fprintf(stderr, "%s: %s\n", level == CENOTE_LOG_WARNING ? "warning" : "info", message);
}

int main(int count, char **words) {
    CN_AUTO_FREE cenote_option *list = calloc((size_t)count, sizeof *list);
    cenote_credential_provider provider = {sizeof provider, NULL, fetch_keys, NULL};
    for (int i = 1; i < count; i++) {
        list[i - 1].key = strsep(&words[i], "=");
        list[i - 1].value = words[i];
        if (strcmp(list[i - 1].key, "keys-file") == 0) provider.state = words[i];
    }
    cenote_context_options settings = {.struct_size = sizeof settings, .threads = 1, .log = print_log};
    cenote_store_options options = {sizeof options, list, provider.state ? &provider : NULL, NULL};
    cenote_context *context;
    CN_AUTO(cn_store_ref) store = NULL;
    CN_ASSERT(cenote_context_open(&settings, &context, NULL) == CENOTE_OK);
    CN_ASSERT(cenote_store_open(context, &options, &store, NULL) == CENOTE_OK);
    cenote_context_close(context);
    CN_AUTO_FREE char *text = NULL;
    for (size_t capacity = 0; getline(&text, &capacity, stdin) > 0;) {
        json_t *line = json_loads(text, 0, NULL);
        answer(store, line);
        json_decref(line);
    }
    return 0;
}
