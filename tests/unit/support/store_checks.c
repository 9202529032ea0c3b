/* store_checks.c: the contract of store.h, one promise a test. */
#include "support/store_checks.h"

#include <pthread.h>
#include <time.h>

static cenote_store *store;
static const char *root;
static cn_arena arena;

static const char *at(const char *name) { return cn_arena_printf(&arena, "%s/%s", root, name); }

static void put(const char *name, const char *text) {
    expect_ok(cn_store_put(store, at(name), cn_bytes_of(text), CN_PUT_FRESH, &error));
}

static const char *content(const char *name) {
    CN_AUTO(cn_buffer) bytes = {0};
    expect_ok(cn_store_read_all(store, at(name), &bytes, &error));
    return cn_arena_text(&arena, cn_buffer_text(&bytes));
}

/* As "a=1|b/": files with their sizes, and directories. */
static const char *listed(const char *name, bool recursive) {
    cn_listing listing;
    CN_AUTO(cn_buffer) text = {0};
    expect_ok(cn_store_list(store, at(name), recursive, &arena, &listing, &error));
    for (size_t i = 0; i < listing.count; i++) {
        cn_buffer_printf(&text, "%s%s", i ? "|" : "", listing.items[i].name);
        if (listing.items[i].is_directory)
            cn_buffer_append_byte(&text, '/');
        else
            cn_buffer_printf(&text, "=%" PRIu64, listing.items[i].size_bytes);
    }
    return cn_arena_text(&arena, cn_buffer_text(&text));
}

static bool directory_exists(const char *name) {
    bool exists;
    expect_ok(cn_store_directory_exists(store, at(name), &exists, &error));
    return exists;
}

static void missing_things_are_not_found(void **state) {
    (void)state;
    CN_AUTO(cn_buffer) bytes = {0};
    cn_entry entry;
    cn_file *file;
    put("missing/sibling", "x");
    expect_error(CENOTE_NOT_FOUND, "missing/a", cn_store_stat(store, at("missing/a"), &entry, &error));
    expect_error(CENOTE_NOT_FOUND, "missing/a", cn_store_read_all(store, at("missing/a"), &bytes, &error));
    expect_status(CENOTE_NOT_FOUND, cn_file_open(store, at("missing/a"), -1, &file, &error));
    expect_status(CENOTE_NOT_FOUND, cn_store_stat(store, at("missing"), &entry, &error));
    expect_status(CENOTE_NOT_FOUND, cn_store_copy(store, at("missing/a"), at("missing/b"), &error));
    expect_status(CENOTE_NOT_FOUND, cn_store_rename_directory(store, at("missing/d"), at("missing/e"), &error));
    assert_string_equal(listed("missing/d", true), "");
    assert_false(directory_exists("missing/d"));
    assert_false(directory_exists("missing/sibling"));
    expect_ok(cn_store_delete(store, (const char *[]){at("missing/a"), at("missing/b")}, 2, &error));
    expect_ok(cn_store_delete_tree(store, at("missing/d"), &error));
}

static void files_are_put_replaced_and_copied(void **state) {
    (void)state;
    put("put/empty", "");
    put("put/a", "first");
    expect_ok(cn_store_put(store, at("put/a"), cn_bytes_of("second"), CN_PUT_REPLACE, &error));
    expect_ok(cn_store_copy(store, at("put/a"), at("put/new/b"), &error));
    expect_ok(cn_store_put(store, at("put/a"), cn_bytes_of("3"), CN_PUT_HINT, &error));
    assert_string_equal(content("put/empty"), "");
    assert_string_equal(content("put/a"), "3");
    assert_string_equal(content("put/new/b"), "second");
    assert_string_equal(listed("put", true), "a=1|empty=0|new/b=6");
    cn_entry entry;
    expect_ok(cn_store_stat(store, at("put/new/b"), &entry, &error));
    assert_int_equal(entry.size_bytes, 6);
    assert_in_range(entry.modified_ms / 1000, time(NULL) - 3600, time(NULL) + 3600);
}

static void names_are_kept_byte_for_byte(void **state) {
    (void)state;
    static const char *const names[] = {"a b", "a+b", "p=a%2Fb", "50%", "09:30", "é€", "<&\"'>", "?#;,", "~*$@"};
    for (size_t i = 0; i < CN_COUNT(names); i++) {
        const char *directory = cn_arena_printf(&arena, "names/%s", names[i]);
        const char *file = cn_arena_printf(&arena, "%s/%s", directory, names[i]);
        const char *copy = cn_arena_printf(&arena, "%s2", file);
        put(file, "x");
        assert_string_equal(listed("names", false), cn_arena_printf(&arena, "%s/", names[i]));
        assert_string_equal(listed(directory, false), cn_arena_printf(&arena, "%s=1", names[i]));
        expect_ok(cn_store_copy(store, at(file), at(copy), &error));
        assert_string_equal(content(copy), "x");
        expect_ok(cn_store_delete(store, (const char *[]){at(file), at(copy)}, 2, &error));
        assert_string_equal(listed("names", true), "");
        expect_ok(cn_store_delete_tree(store, at(directory), &error));
    }
}

static void listings_are_sorted_and_stop_at_a_directory_boundary(void **state) {
    (void)state;
    static const char *const names[] = {"list/t1/s-2", "list/t1/s-10", "list/t1/d/x", "list/t1/d/e/y", "list/t10/z"};
    for (size_t i = 0; i < CN_COUNT(names); i++) put(names[i], "ab");
    assert_string_equal(listed("list/t1", false), "d/|s-10=2|s-2=2");
    assert_string_equal(listed("list/t1", true), "d/e/y=2|d/x=2|s-10=2|s-2=2");
    assert_true(directory_exists("list/t1/d"));
    assert_false(directory_exists("list/t"));
    expect_ok(cn_store_delete_tree(store, at("list/t1"), &error));
    assert_string_equal(listed("list", false), "t10/");
}

static void directories_are_made_renamed_and_pruned(void **state) {
    (void)state;
    expect_ok(cn_store_make_directory(store, at("dirs/a/empty"), &error));
    expect_ok(cn_store_make_directory(store, at("dirs/a/empty"), &error));
    assert_true(directory_exists("dirs/a/empty"));
    assert_string_equal(listed("dirs/a/empty", false), "");
    put("dirs/a/sub/file", "x");
    put("dirs/taken/file", "kept");
    expect_status(CENOTE_EXISTS, cn_store_rename_directory(store, at("dirs/a"), at("dirs/taken"), &error));
    expect_ok(cn_store_rename_directory(store, at("dirs/a"), at("dirs/new/b"), &error));
    assert_string_equal(listed("dirs", false), "new/|taken/");
    assert_string_equal(listed("dirs/new/b", false), "empty/|sub/");
    cn_store_prune_directory(store, at("dirs/new/b/empty"));
    cn_store_prune_directory(store, at("dirs/new/b/sub"));
    assert_string_equal(listed("dirs/new/b", false), "sub/");
    assert_string_equal(listed("dirs", true), "new/b/sub/file=1|taken/file=4");
}

static void create_takes_a_name_once(void **state) {
    (void)state;
    bool exclusive = false;
    cn_store_prepare_create(store, at("create"));
    expect_ok(cn_store_create(store, at("create/s/1"), cn_bytes_of("mine"), &exclusive, &error));
    assert_true(exclusive);
    expect_status(CENOTE_EXISTS, cn_store_create(store, at("create/s/1"), cn_bytes_of("mine too"), NULL, &error));
    expect_ok(cn_store_create(store, at("create/s/1"), cn_bytes_of("mine"), NULL, &error));
    assert_string_equal(listed("create", true), "s/1=4");
    expect_ok(cn_store_delete(store, (const char *[]){at("create/s/1")}, 1, &error));
    expect_ok(cn_store_create(store, at("create/s/1"), cn_bytes_of("again"), NULL, &error));
    assert_string_equal(content("create/s/1"), "again");
}

enum { LARGE_BYTES = (17 << 20) + 12345, COLUMNS = 4 };

static uint8_t *large_content(void) {
    uint8_t *bytes = cn_arena_alloc(&arena, LARGE_BYTES, 1);
    for (uint32_t i = 0; i + 4 <= LARGE_BYTES; i += 4) memcpy(bytes + i, &i, 4);
    return bytes;
}

static cn_sink *sink_of(const char *name, const uint8_t *bytes, size_t size) {
    cn_sink *sink;
    expect_ok(cn_sink_open(store, at(name), &sink, &error));
    for (size_t done = 0, step = 1; done < size; done += step) {
        step = CN_MIN(step * 7, size - done);
        expect_ok(cn_sink_write(sink, (cn_bytes){bytes + done, step}, &error));
    }
    return sink;
}

static void an_unfinished_sink_leaves_nothing(void **state) {
    (void)state;
    const uint8_t *bytes = large_content();
    cn_sink_close(sink_of("sink/small", bytes, 100));
    cn_sink_close(sink_of("sink/large", bytes, 9 << 20));
    CN_AUTO(cn_sink_ref) empty = sink_of("sink/empty", bytes, 0);
    expect_ok(cn_sink_finish(empty, &error));
    expect_status(CENOTE_IO, cn_sink_write(empty, cn_bytes_of("late"), &error));
    assert_string_equal(listed("sink", true), "empty=0");
}

typedef struct {
    cn_file *file;
    cn_range range;
    const uint8_t *expected;
    bool is_right;
} column;

static bool reads_right(cn_file *file, const uint8_t *expected, uint64_t offset, size_t size) {
    CN_AUTO_FREE uint8_t *got = malloc(size + 1);
    return cn_file_read(file, offset, got, size, NULL) == CENOTE_OK && memcmp(got, expected + offset, size) == 0;
}

static void *read_column(void *argument) {
    column *self = argument;
    self->is_right = true;
    for (uint64_t done = 0; done < self->range.size_bytes; done += 300007)
        self->is_right &= reads_right(self->file, self->expected, self->range.offset + done,
                                      CN_MIN(300007, self->range.size_bytes - done));
    return NULL;
}

static void large_files_stream_out_and_read_back_in_ranges(void **state) {
    (void)state;
    const uint8_t *bytes = large_content();
    CN_AUTO(cn_sink_ref) sink = sink_of("large/file", bytes, LARGE_BYTES);
    expect_ok(cn_sink_finish(sink, &error));
    CN_AUTO(cn_file_ref) file = NULL;
    expect_ok(cn_file_open(store, at("large/file"), -1, &file, &error));
    assert_int_equal(cn_file_size(file), LARGE_BYTES);
    assert_true(reads_right(file, bytes, 0, LARGE_BYTES));
    assert_true(reads_right(file, bytes, LARGE_BYTES, 0));
    expect_status(CENOTE_CORRUPT, cn_file_read(file, LARGE_BYTES - 1, (uint8_t[2]){0}, 2, &error));
    expect_status(CENOTE_CORRUPT, cn_file_read(file, UINT64_MAX, (uint8_t[2]){0}, 2, &error));

    const cn_range ranges[] = {{9 << 20, 8 << 20},    {4, 1000},      {2000, 50000}, {60000, 9 << 20},
                               {LARGE_BYTES - 9, 99}, {UINT64_MAX, 5}};
    cn_file_prefetch(file, ranges, CN_COUNT(ranges));
    column columns[COLUMNS];
    pthread_t threads[COLUMNS];
    for (size_t i = 0; i < COLUMNS; i++) {
        columns[i] = (column){file, ranges[i], bytes, false};
        assert_int_equal(pthread_create(&threads[i], NULL, read_column, &columns[i]), 0);
    }
    for (size_t i = 0; i < COLUMNS; i++) pthread_join(threads[i], NULL);
    for (size_t i = 0; i < COLUMNS; i++) assert_true(columns[i].is_right);
    /* Ranges that are read twice, in part, across their ends, or never. */
    cn_file_prefetch(file, ranges, CN_COUNT(ranges));
    assert_true(reads_right(file, bytes, 0, 70000));
    assert_true(reads_right(file, bytes, LARGE_BYTES - 20000, 20000));
    assert_true(reads_right(file, bytes, 500, 10));
}

static void a_file_shorter_than_its_record_is_corrupt(void **state) {
    (void)state;
    put("short/file", "12345");
    static const int64_t sizes[] = {10, 5 << 20};
    for (size_t i = 0; i < CN_COUNT(sizes); i++) {
        CN_AUTO(cn_file_ref) file = NULL;
        expect_ok(cn_file_open(store, at("short/file"), sizes[i], &file, &error));
        expect_status(CENOTE_CORRUPT, cn_file_read(file, 2, (uint8_t[8]){0}, 8, &error));
        expect_status(CENOTE_CORRUPT, cn_file_read(file, 8, (uint8_t[2]){0}, 2, &error));
    }
}

int store_conformance_run(const char *name, cenote_store *tested, const char *directory) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_things_are_not_found),
        cmocka_unit_test(files_are_put_replaced_and_copied),
        cmocka_unit_test(names_are_kept_byte_for_byte),
        cmocka_unit_test(listings_are_sorted_and_stop_at_a_directory_boundary),
        cmocka_unit_test(directories_are_made_renamed_and_pruned),
        cmocka_unit_test(create_takes_a_name_once),
        cmocka_unit_test(an_unfinished_sink_leaves_nothing),
        cmocka_unit_test(large_files_stream_out_and_read_back_in_ranges),
        cmocka_unit_test(a_file_shorter_than_its_record_is_corrupt),
    };
    store = tested;
    root = directory;
    int failures = cmocka_run_group_tests_name(name, tests, NULL, NULL);
    cn_arena_clear(&arena);
    return failures;
}
