/* rest_shell: the REST client for tests to drive. Each line of input is a JSON request with an "op", and gets one line
 * in reply: the status, the error's fields, any "result", the "log", and the waits that were "slept". Nothing really
 * sleeps, and the clock stands at the last "now" that a request gave. */
#include "api/table.h"
#include "catalog/rest/catalog.h"
#include "meta/json.h"
#include "net/dates.h"

#include <pthread.h>
#include <stdio.h>

enum { THREADS = 8 };

static struct {
    cenote_context *context;
    cenote_catalog *catalog;
    cenote_table *table;
    cenote_credential_source *source;
    cn_file *file;
    _Atomic int64_t now_ms;
    pthread_mutex_t mutex; /* guards `log` */
    json_t *request, *result, *log, *slept;
    cn_arena arena; /* of one request */
} shell = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static const char *text(const char *key) { return json_string_value(json_object_get(shell.request, key)); }
static int64_t number(const char *key) { return json_integer_value(json_object_get(shell.request, key)); }
static cenote_store *store(void) { return shell.table->table->site.store; }

static int64_t read_clock(void *unused) {
    (void)unused;
    return shell.now_ms;
}

static void note_sleep(void *unused, int64_t duration_ms) {
    (void)unused;
    json_array_append_new(shell.slept, json_integer(duration_ms));
}

static void note_log(void *unused, cenote_log_level level, const char *message) {
    (void)unused, (void)level;
    pthread_mutex_lock(&shell.mutex);
    json_array_append_new(shell.log, json_string(message));
    pthread_mutex_unlock(&shell.mutex);
}

static cenote_status open_catalog(cenote_error *err) {
    cn_options options = {0};
    CN_AUTO(cn_store_ref) own = NULL;
    CN_TRY(cn_meta_json_options(shell.request, "options", &shell.arena, &options, err));
    if (number("own_store")) CN_TRY(cenote_store_open(shell.context, NULL, &own, err));
    cenote_catalog_close(CN_MOVE(shell.catalog));
    cenote_open_options access = {sizeof access, options.items, own};
    CN_TRY(cenote_catalog_open(shell.context, text("uri"), &access, &shell.catalog, err));
    const cn_http_settings *settings = &cn_rest_client_of(shell.catalog)->settings;
    shell.result = json_pack("{s:o,s:[I,I]}", "options", cn_meta_json_of_options(&shell.catalog->options), "timeouts",
                             (json_int_t)settings->connect_timeout_ms, (json_int_t)settings->read_timeout_ms);
    return CENOTE_OK;
}

static cenote_status open_table(cenote_error *err) {
    cenote_table_close(CN_MOVE(shell.table));
    return cenote_catalog_open_table(shell.catalog, text("database"), text("name"), &shell.table, err);
}

static cenote_status send_request(cenote_error *err) {
    CN_AUTO_FREE char *reply = NULL;
    CN_TRY(cenote_catalog_request(shell.catalog, text("method"), text("path"), text("body"), &reply, err));
    shell.result = json_string(reply);
    return CENOTE_OK;
}

static cenote_status list_branches(cenote_error *err) {
    struct ArrowArrayStream rows;
    struct ArrowArray batch;
    CN_TRY(cenote_table_list_branches(shell.table, &rows, err));
    shell.result = json_array();
    for (; rows.get_next(&rows, &batch) == 0 && batch.release; batch.release(&batch)) {
        const int32_t *offsets = batch.children[0]->buffers[1];
        const char *names = batch.children[0]->buffers[2];
        for (int64_t i = 0; i < batch.length; i++)
            json_array_append_new(shell.result,
                                  json_stringn(names + offsets[i], (size_t)(offsets[i + 1] - offsets[i])));
    }
    rows.release(&rows);
    return CENOTE_OK;
}

static cenote_status create_branch(cenote_error *err) {
    cenote_branch_options options = {sizeof options, text("tag"), 0};
    return cenote_table_create_branch(shell.table, text("name"), &options, 0, err);
}

static cenote_status drop_branch(cenote_error *err) {
    return cenote_table_drop_branch(shell.table, text("name"), 0, err);
}

static cenote_status rename_branch(cenote_error *err) {
    return cenote_table_rename_branch(shell.table, text("name"), "renamed", 0, err);
}

static cenote_status fast_forward(cenote_error *err) {
    return cenote_table_fast_forward(shell.table, text("name"), NULL, NULL, NULL, err);
}

static cenote_status latest(cenote_error *err) {
    cenote_scan *scan;
    CN_TRY(cenote_scan_open(shell.table, NULL, &scan, err));
    shell.result = json_integer(cenote_scan_snapshot_id(scan));
    cenote_scan_close(scan);
    return CENOTE_OK;
}

static cenote_status create_file(cenote_error *err) {
    bool exclusive = false;
    CN_TRY(cn_store_create(store(), text("path"), cn_bytes_of(text("content")), &exclusive, err));
    shell.result = json_boolean(exclusive);
    return CENOTE_OK;
}

static cenote_status stat_file(cenote_error *err) { return cn_store_stat(store(), text("path"), &(cn_entry){0}, err); }

static void *stat_on_thread(void *error) {
    ((cenote_error *)error)->code = stat_file(error);
    return NULL;
}

static cenote_status stat_together(cenote_error *err) {
    pthread_t threads[THREADS];
    cenote_error errors[THREADS] = {0};
    for (size_t i = 0; i < THREADS; i++) CN_ASSERT(pthread_create(&threads[i], NULL, stat_on_thread, &errors[i]) == 0);
    for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (size_t i = 0; i < THREADS; i++)
        if (errors[i].code != CENOTE_OK) return cn_error_forward(&errors[i], err);
    return CENOTE_OK;
}

static cenote_status open_file(cenote_error *err) {
    cn_file_ref_clear(&shell.file);
    return cn_file_open(store(), text("path"), -1, &shell.file, err);
}

static cenote_status read_file(cenote_error *err) {
    uint8_t *bytes;
    CN_NEW(bytes, &shell.arena, (size_t)number("size"), err);
    CN_TRY(cn_file_read(shell.file, (uint64_t)number("offset"), bytes, (size_t)number("size"), err));
    shell.result = json_stringn((const char *)bytes, (size_t)number("size"));
    return CENOTE_OK;
}

/* With a "base", the merge over it. */
static cenote_status credentials(cenote_error *err) {
    cn_options base = {0}, given = {0};
    CN_AUTO_FREE cenote_option *list = NULL;
    if (!shell.source) CN_TRY(cenote_catalog_open_credentials(shell.catalog, NULL, text("name"), &shell.source, err));
    CN_TRY(cn_meta_json_options(shell.request, "base", &shell.arena, &base, err));
    CN_TRY(base.count ? cenote_credential_source_merge(shell.source, base.items, &list, NULL, err)
                      : cenote_credential_source_get(shell.source, &list, NULL, err));
    CN_TRY(cn_options_set_all(&given, &shell.arena, list, err));
    shell.result = cn_meta_json_of_options(&given);
    return CENOTE_OK;
}

/* The headers that a signer adds, given all that is otherwise random. */
static cenote_status sign(cenote_error *err) {
    static const char *algorithms[] = {"default", "openapi", "openapi-v4"};
    cn_options query = {0};
    cn_request request = {.method = text("method"), .path = text("path")};
    cn_dlf_signer signer = {
        .algorithm = (cn_dlf_algorithm)cn_names_find((cn_names){algorithms, CN_COUNT(algorithms)}, text("signer")),
        .key = {text("access_key_id"), text("access_key_secret"), text("security_token")},
        .region = text("region"),
        .as_pypaimon = text("dialect") != NULL};
    cn_dlf_sending sending = {text("host"), text("nonce"), 0, cn_bytes_of(text("body") ? text("body") : "")};
    CN_ASSERT(cn_wire_date_parse(text("time"), CN_DATE_ISO, &sending.now_ms));
    CN_TRY(cn_meta_json_options(shell.request, "query", &shell.arena, &query, err));
    for (size_t i = 0; i < query.count; i++)
        CN_TRY(cn_pairs_add(&request.query, &shell.arena, query.items[i].key, query.items[i].value, err));
    CN_TRY(cn_dlf_sign(&request, &signer, &sending, &shell.arena, err));
    shell.result = json_object();
    for (size_t i = 0; i < request.headers.count; i++)
        json_object_set_new(shell.result, request.headers.items[i].name, json_string(request.headers.items[i].value));
    return CENOTE_OK;
}

/* What a catalog's address implies. */
static cenote_status infer(cenote_error *err) {
    (void)err;
    cn_bytes region = cn_dlf_region_of(text("uri"));
    shell.result = json_pack("{s:s%,s:s}", "region", region.data, region.size, "signer",
                             cn_dlf_algorithm_of(text("uri")) == CN_DLF_OPENAPI ? "openapi" : "default");
    return CENOTE_OK;
}

static cenote_status run(cenote_error *err) {
    static const struct {
        const char *name;
        cenote_status (*run)(cenote_error *err);
    } operations[] = {
        {"catalog", open_catalog}, {"table", open_table}, {"request", send_request},    {"list", list_branches},
        {"create", create_branch}, {"drop", drop_branch}, {"rename", rename_branch},    {"forward", fast_forward},
        {"latest", latest},        {"put", create_file},  {"stat", stat_file},          {"together", stat_together},
        {"open", open_file},       {"read", read_file},   {"credentials", credentials}, {"sign", sign},
        {"infer", infer},
    };
    if (number("now")) shell.now_ms = number("now");
    for (size_t i = 0; i < CN_COUNT(operations); i++)
        if (strcmp(operations[i].name, text("op")) == 0) return operations[i].run(err);
    return cn_fail(err, CENOTE_INVALID, "no operation is named %s", text("op"));
}

int main(void) {
    cenote_context_options options = {.struct_size = sizeof options, .now_ms = read_clock, .log = note_log};
    if (cenote_context_open(&options, &shell.context, NULL) != CENOTE_OK) return 1;
    shell.context->sleep_ms = note_sleep;
    CN_AUTO_FREE char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        shell.request = json_loads(line, 0, NULL);
        shell.log = json_array();
        shell.slept = json_array();
        cenote_error err = {0};
        cenote_status status = run(&err);
        if (status == CENOTE_OK) err = (cenote_error){0};
        json_auto_t *reply = json_pack("{s:s,s:i,s:s,s:s,s:s,s:s,s:o?,s:o,s:o}", "status", cenote_status_name(status),
                                       "code", err.http_status, "type", err.resource_type, "name", err.resource_name,
                                       "message", err.message, "context", err.context, "result", CN_MOVE(shell.result),
                                       "log", CN_MOVE(shell.log), "slept", shell.slept);
        if (json_dumpf(reply, stdout, 0) != 0 || puts("") < 0 || fflush(stdout) != 0) return 1;
        json_decref(shell.request);
        cn_arena_clear(&shell.arena);
    }
    cn_file_close(shell.file);
    cenote_credential_source_close(shell.source);
    cenote_table_close(shell.table);
    cenote_catalog_close(shell.catalog);
    cenote_context_close(shell.context);
    return 0;
}
