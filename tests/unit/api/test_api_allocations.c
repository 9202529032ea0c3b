/* Fails the allocations of a call, one at a time. The call must end without a crash or a leak, say truly whether it
 * took effect, and leave the table whole, at its old or its new state. Of the allocations that come from one chain of
 * callers only the first is failed, unless CENOTE_EVERY_ALLOCATION is set. A call of several steps may stop between
 * them, and must then reach the new state when it is made again. */
#include "api/table.h"
#include "support/lake.h"

#include <errno.h>
#include <execinfo.h>
#include <jansson.h>
#include <stdio.h>
#include <unistd.h>
#include <utime.h>

enum { CHAIN_FRAMES = 8, MAX_CHAINS = 1 << 14 };

static struct {
    bool is_counting;
    size_t count, failing; /* with `failing` at 0, the chains are noted */
    void *chains[MAX_CHAINS][CHAIN_FRAMES];
    size_t firsts[MAX_CHAINS], chain_count;
} allocations;

static void note_chain(void) {
    void *chain[CHAIN_FRAMES + 2] = {0};
    backtrace(chain, CN_COUNT(chain));
    for (size_t i = allocations.chain_count; i--;)
        if (memcmp(allocations.chains[i], chain + 2, sizeof allocations.chains[i]) == 0) return;
    CN_ASSERT(allocations.chain_count < MAX_CHAINS);
    memcpy(allocations.chains[allocations.chain_count], chain + 2, sizeof allocations.chains[0]);
    allocations.firsts[allocations.chain_count++] = allocations.count;
}

static bool may_allocate(void) {
    if (!allocations.is_counting) return true;
    allocations.count++;
    if (!allocations.failing) note_chain();
    if (allocations.count != allocations.failing) return true;
    errno = ENOMEM;
    return false;
}

/* The linker sends the library's calls here: see cmake/tests.cmake. */
#define STAND_IN(type, name, parameters, arguments, failure) \
    type __real_##name parameters; \
    type __wrap_##name parameters; \
    type __wrap_##name parameters { return may_allocate() ? __real_##name arguments : (failure); }
STAND_IN(void *, malloc, (size_t size), (size), NULL)
STAND_IN(void *, calloc, (size_t count, size_t size), (count, size), NULL)
STAND_IN(void *, realloc, (void *old, size_t size), (old, size), NULL)
STAND_IN(char *, strdup, (const char *text), (text), NULL)
STAND_IN(char *, strndup, (const char *text, size_t size), (text, size), NULL)
STAND_IN(int, posix_memalign, (void **out, size_t alignment, size_t size), (out, alignment, size), ENOMEM)

typedef struct {
    const char *name;
    cenote_status (*call)(cenote_table *table, struct ArrowArrayStream *rows, cenote_error *err);
    const char *key; /* the primary key, or NULL */
    cenote_option options[4];
    void (*prepare)(lake *self, cenote_table *table); /* or NULL */
    bool has_steps;
    bool tidies_up; /* afterwards, which makes most of its allocations, and whose failure is only a warning */
} scenario;

/* A table on the disk, with one thread so that the allocations of a call always come in one order. */
static struct {
    const scenario *scenario;
    cenote_context *context;
    cenote_store *store;
    char path[64];
} disk;

static cenote_status upsert(cenote_table *table, struct ArrowArrayStream *rows, cenote_error *err) {
    return cenote_table_write(table, rows, NULL, NULL, err);
}

static cenote_status update(cenote_table *table, struct ArrowArrayStream *rows, cenote_error *err) {
    (void)rows;
    return cenote_table_update(table, "name = 'z'", "id IN (1, 3) OR name LIKE 'q%'", NULL, NULL, err);
}

static cenote_status compact(cenote_table *table, struct ArrowArrayStream *rows, cenote_error *err) {
    (void)rows;
    cenote_compact_options options = CENOTE_COMPACT_OPTIONS_INIT;
    options.full = 1;
    return cenote_table_compact(table, &options, NULL, err);
}

static cenote_status add_column(cenote_table *table, struct ArrowArrayStream *rows, cenote_error *err) {
    (void)rows;
    cenote_schema_change change = {sizeof change, CENOTE_ADD_COLUMN, "age", "INT"};
    return cenote_table_alter(table, &change, 1, 0, err);
}

static cenote_status restore(cenote_table *table, struct ArrowArrayStream *rows, cenote_error *err) {
    (void)rows;
    return cenote_table_restore(table, 1, NULL, NULL, NULL, err);
}

static cenote_status expire(cenote_table *table, struct ArrowArrayStream *rows, cenote_error *err) {
    (void)rows;
    cenote_expire_options options = CENOTE_EXPIRE_OPTIONS_INIT;
    options.keep = 1;
    return cenote_table_expire(table, &options, NULL, NULL, err);
}

/* Another branch's fast-forward has expired, so the merge has to read its trace. */
static void fork_twice(lake *self, cenote_table *table) {
    static const char *const names[] = {"merged", "forwarded"};
    cenote_branch_options at_latest = {sizeof at_latest, NULL, true};
    for (size_t i = 0; i < CN_COUNT(names); i++) {
        CN_AUTO(cn_api_table_ref) branch = NULL;
        LAKE_OK(cenote_table_create_branch(table, names[i], &at_latest, 0, &self->err));
        LAKE_OK(cenote_table_reopen(table, names[i], NULL, &branch, &self->err));
        LAKE_OK(upsert(branch, lake_rows(self, LAKE_COLUMNS, "5,f"), &self->err));
    }
    LAKE_OK(cenote_table_fast_forward(table, "forwarded", NULL, NULL, NULL, &self->err));
    LAKE_OK(upsert(table, lake_rows(self, LAKE_COLUMNS, "6,g"), &self->err));
    LAKE_OK(expire(table, NULL, &self->err));
}

static cenote_status merge(cenote_table *table, struct ArrowArrayStream *rows, cenote_error *err) {
    (void)rows;
    return cenote_table_merge_branch(table, "merged", NULL, NULL, err);
}

static cenote_status read_all(cenote_table *table, struct ArrowArrayStream *rows, cenote_error *err) {
    (void)rows;
    cenote_scan_options options = CENOTE_SCAN_OPTIONS_INIT;
    options.where = "id > 1 OR name LIKE 'q%'";
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    int64_t id_sum = 0;
    int code;
    CN_TRY(cenote_table_read(table, &options, &stream, err));
    while ((code = stream.get_next(&stream, &batch)) == 0 && batch.release) {
        const int64_t *ids = batch.children[0]->buffers[1];
        for (int64_t row = 0; row < batch.length; row++) id_sum += ids[batch.children[0]->offset + row];
        batch.release(&batch);
    }
    cenote_status status = code ? cenote_stream_error(&stream, code, err) : CENOTE_OK;
    stream.release(&stream);
    if (status == CENOTE_OK) assert_int_equal(id_sum, 2 + 3);
    return status;
}

static void leave_stray_file(lake *self, cenote_table *table) {
    (void)table;
    const char *path = cn_arena_printf(&self->arena, "%s/bucket-0/data-stray-0.parquet", disk.path);
    LAKE_OK(cn_store_put(disk.store, path, cn_bytes_of("stray"), CN_PUT_FRESH, &self->err));
    assert_int_equal(utime(path, &(struct utimbuf){1, 1}), 0);
}

static cenote_status vacuum(cenote_table *table, struct ArrowArrayStream *rows, cenote_error *err) {
    (void)rows;
    return cenote_table_vacuum(table, NULL, NULL, NULL, err);
}

static cenote_status create_tag(cenote_table *table, struct ArrowArrayStream *rows, cenote_error *err) {
    (void)rows;
    return cenote_table_create_tag(table, "t", NULL, 0, err);
}

static void tag_and_write(lake *self, cenote_table *table) {
    LAKE_OK(create_tag(table, NULL, &self->err));
    LAKE_OK(upsert(table, lake_rows(self, LAKE_COLUMNS, "5,f"), &self->err));
}

/* Only the tag then keeps the files that the compaction replaced. */
static void tag_and_expire(lake *self, cenote_table *table) {
    LAKE_OK(create_tag(table, NULL, &self->err));
    LAKE_OK(compact(table, NULL, &self->err));
    LAKE_OK(expire(table, NULL, &self->err));
}

static cenote_status drop_tag(cenote_table *table, struct ArrowArrayStream *rows, cenote_error *err) {
    (void)rows;
    return cenote_table_drop_tag(table, "t", 0, err);
}

static cenote_status roll_back(cenote_table *table, struct ArrowArrayStream *rows, cenote_error *err) {
    (void)rows;
    cenote_rollback_options options = CENOTE_ROLLBACK_OPTIONS_INIT;
    options.snapshot_id = 1;
    return cenote_table_rollback(table, &options, NULL, NULL, err);
}

static cenote_status create_branch(cenote_table *table, struct ArrowArrayStream *rows, cenote_error *err) {
    (void)rows;
    cenote_branch_options at_latest = {sizeof at_latest, NULL, true};
    return cenote_table_create_branch(table, "b", &at_latest, 0, err);
}

static void write_to_branch(lake *self, cenote_table *table) {
    CN_AUTO(cn_api_table_ref) branch = NULL;
    LAKE_OK(create_branch(table, NULL, &self->err));
    LAKE_OK(cenote_table_reopen(table, "b", NULL, &branch, &self->err));
    LAKE_OK(upsert(branch, lake_rows(self, LAKE_COLUMNS, "5,f"), &self->err));
}

static void write_to_both(lake *self, cenote_table *table) {
    write_to_branch(self, table);
    LAKE_OK(upsert(table, lake_rows(self, LAKE_COLUMNS, "6,g"), &self->err));
}

static cenote_status rename_branch(cenote_table *table, struct ArrowArrayStream *rows, cenote_error *err) {
    (void)rows;
    return cenote_table_rename_branch(table, "b", "c", 0, err);
}

static cenote_status drop_branch(cenote_table *table, struct ArrowArrayStream *rows, cenote_error *err) {
    (void)rows;
    return cenote_table_drop_branch(table, "b", CENOTE_IF_EXISTS, err);
}

static cenote_status fast_forward(cenote_table *table, struct ArrowArrayStream *rows, cenote_error *err) {
    (void)rows;
    return cenote_table_fast_forward(table, "b", NULL, NULL, NULL, err);
}

static cenote_status drop(cenote_table *table, struct ArrowArrayStream *rows, cenote_error *err) {
    (void)table, (void)rows;
    return cenote_table_drop(disk.context, disk.path, NULL, CENOTE_IF_EXISTS, err);
}

static const scenario scenarios[] = {
    {"upsert", upsert, .key = "id"},
    {"append to Avro with an index", upsert, .options = {{"file.format", "avro"}, {"file-index.bitmap.columns", "id"}}},
    {"update with deletion vectors", update, .options = {{"deletion-vectors.enabled", "true"}}},
    {"compact", compact, .key = "id", .options = {{"bucket", "1"}}},
    {"add a column", .call = add_column},
    {"restore", .call = restore},
    {"expire", .call = expire},
    {"merge a branch", merge, .prepare = fork_twice},
    {"read", read_all, .key = "id"},
    {"vacuum", vacuum, .prepare = leave_stray_file, .has_steps = true},
    {"create a tag", .call = create_tag},
    {"drop a tag", drop_tag, .key = "id", .prepare = tag_and_expire, .tidies_up = true},
    {"create a branch", .call = create_branch},
    {"rename a branch", rename_branch, .prepare = write_to_branch, .tidies_up = true},
    {"drop a branch", drop_branch, .prepare = write_to_branch, .has_steps = true, .tidies_up = true},
    {"fast-forward by appending", fast_forward, .prepare = write_to_branch, .has_steps = true},
    {"fast-forward by replacing", fast_forward, .prepare = write_to_both, .has_steps = true},
    {"roll back", roll_back, .prepare = tag_and_write, .has_steps = true},
    {"drop", .call = drop, .has_steps = true},
};

static void start_again(lake *self) {
    cenote_table_definition definition = CENOTE_TABLE_DEFINITION_INIT;
    definition.columns = LAKE_COLUMNS;
    definition.primary_key = (const char *[]){disk.scenario->key, NULL};
    definition.options = disk.scenario->options;
    CN_AUTO(cn_api_table_ref) table = NULL;
    LAKE_OK(cn_store_delete_tree(disk.store, disk.path, &self->err));
    LAKE_OK(cenote_table_create(disk.context, disk.path, NULL, &definition, 0, &table, &self->err));
    LAKE_OK(upsert(table, lake_rows(self, LAKE_COLUMNS, "1,a;2,b"), &self->err));
    LAKE_OK(upsert(table, lake_rows(self, LAKE_COLUMNS, "2,c;3,"), &self->err));
    if (disk.scenario->prepare) disk.scenario->prepare(self, table);
}

#define NO_TABLE "no table"

/* The files of tags and branches, and the one for vacuum to find. The tag of a fork is only the branch's helper. */
static const char *named_files(lake *self) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_buffer) names = {0};
    cn_listing files;
    LAKE_OK(cn_store_list(disk.store, disk.path, true, &arena, &files, &self->err));
    for (size_t i = 0; i < files.count; i++) {
        const char *name = files.items[i].name;
        if (strcmp(name, "tag/tag-t") == 0 || cn_ends_with(name, "/schema/schema-0") || strstr(name, "stray"))
            cn_buffer_printf(&names, " %s", name);
    }
    return cn_arena_text(&self->arena, cn_buffer_text(&names));
}

/* The latest snapshot's id, its rows, and those files. */
static const char *state_of(lake *self) {
    CN_AUTO(cn_api_table_ref) table = NULL;
    cenote_scan *scan;
    cenote_status status = cenote_table_open(disk.context, disk.path, NULL, &table, &self->err);
    if (status == CENOTE_NOT_FOUND) return NO_TABLE;
    LAKE_OK(status);
    LAKE_OK(cenote_scan_open(table, NULL, &scan, &self->err));
    int id = (int)cenote_scan_snapshot_id(scan);
    cenote_scan_close(scan);
    return cn_arena_printf(&self->arena, "%d: %s%s", id, lake_read(self, table, NULL), named_files(self));
}

static void expect_whole(lake *self) {
    CN_AUTO(cn_api_table_ref) table = NULL;
    cenote_verify_result found = CENOTE_VERIFY_RESULT_INIT;
    LAKE_OK(cenote_table_open(disk.context, disk.path, NULL, &table, &self->err));
    LAKE_OK(cenote_table_verify(table, NULL, &found, NULL, &self->err));
    assert_int_equal(found.errors, 0);
}

static cenote_status call_failing(lake *self, size_t failing) {
    CN_AUTO(cn_api_table_ref) table = NULL;
    struct ArrowArrayStream *rows = lake_rows(self, LAKE_COLUMNS, "3,d;4,e");
    allocations.count = 0;
    allocations.failing = failing;
    allocations.is_counting = true;
    self->err.code = CENOTE_OK;
    cenote_status status = CENOTE_OK;
    if (disk.scenario->call != drop) status = cenote_table_open(disk.context, disk.path, NULL, &table, &self->err);
    if (status == CENOTE_OK) status = disk.scenario->call(table, rows, &self->err);
    allocations.is_counting = false;
    if (rows->release) rows->release(rows);
    return status;
}

static void fail_each_allocation(void **state) {
    lake *self = *state;
    start_again(self);
    const char *before = state_of(self);
    allocations.chain_count = 0;
    LAKE_OK(call_failing(self, 0));
    const char *after = state_of(self);
    bool is_every = getenv("CENOTE_EVERY_ALLOCATION"), is_changed = true;
    size_t count = is_every ? allocations.count : allocations.chain_count, refused = 0, last_refused = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_changed) start_again(self);
        size_t failing = is_every ? i + 1 : allocations.firsts[i];
        cenote_status status = call_failing(self, failing);
        cenote_error cause = self->err;
        const char *now = state_of(self);
        bool is_old = strcmp(now, before) == 0, is_new = strcmp(now, after) == 0;
        if (status != CENOTE_OK && disk.scenario->has_steps && !is_old) {
            assert_non_null(strstr(cause.message, "out of memory"));
            LAKE_OK(call_failing(self, SIZE_MAX));
            assert_string_equal(state_of(self), after);
        } else if (status == CENOTE_OK ? !is_new
                   : status == CENOTE_OUTCOME_UNKNOWN
                       ? !is_old && !is_new
                       : !is_old || cause.code != status || !strstr(cause.message, "out of memory"))
            fail_msg("allocation %zu: %s (%s: %s), and the table went from '%s' to '%s'", failing,
                     cenote_status_name(status), cause.context, cause.message, before, now);
        refused += status != CENOTE_OK;
        if (status != CENOTE_OK) last_refused = i;
        is_changed = is_new || !is_old;
        if ((is_changed || i + 1 == count) && (is_old || strcmp(after, NO_TABLE) != 0)) expect_whole(self);
    }
    print_message("%zu allocations failed in turn, and %zu of them failed the call\n", count, refused);
    /* Clean-up after a commit may fail unreported, and can make most of the allocations, though from few chains. */
    assert_true(refused > (is_every || disk.scenario->tidies_up ? last_refused : count) / 2);
}

/* An argument names the one scenario to run. */
int main(int count, char **words) {
    cenote_context_options options = CENOTE_CONTEXT_OPTIONS_INIT;
    options.threads = 1;
    json_set_alloc_funcs(malloc, free);
    const char *parent = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp"; /* where syncing costs nothing */
    (void)snprintf(disk.path, sizeof disk.path, "%s/cenote-allocations-XXXXXX", parent);
    CN_ASSERT(mkdtemp(disk.path) && cenote_context_open(&options, &disk.context, NULL) == CENOTE_OK);
    CN_ASSERT(cn_store_open(disk.context, NULL, &disk.store, NULL) == CENOTE_OK);
    int failures = 0;
    for (disk.scenario = scenarios; disk.scenario < scenarios + CN_COUNT(scenarios); disk.scenario++) {
        if (count > 1 && strcmp(words[1], disk.scenario->name) != 0) continue;
        const struct CMUnitTest tests[] = {
            {disk.scenario->name, fail_each_allocation, lake_set_up, lake_tear_down, NULL}};
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    failures += cn_store_delete_tree(disk.store, disk.path, NULL) != CENOTE_OK;
    cn_store_release(disk.store);
    cenote_context_close(disk.context);
    return failures;
}
