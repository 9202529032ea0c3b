/* lake.c: the fixture of the public API's tests. */
#include "support/lake.h"

#include "api/api.h"
#include "column/arrow.h"
#include "column/value_text.h"
#include "support/memory_store.h"

int lake_set_up(void **state) {
    lake *self = calloc(1, sizeof *self);
    if (!self) return -1;
    *state = self;
    cenote_context_options options = CENOTE_CONTEXT_OPTIONS_INIT;
    options.threads = 2;
    LAKE_OK(cenote_context_open(&options, &self->context, &self->err));
    self->memory = memory_store_open(self->context);
    faulty_store_init(&self->faulty, self->context, self->memory);
    self->access = (cenote_open_options){.struct_size = sizeof self->access, .store = self->faulty.store};
    LAKE_OK(cenote_catalog_open(self->context, LAKE_WAREHOUSE, &self->access, &self->catalog, &self->err));
    return 0;
}

int lake_tear_down(void **state) {
    lake *self = *state;
    cenote_table_close(self->table);
    cenote_catalog_close(self->catalog);
    faulty_store_clear(&self->faulty);
    cn_store_release(self->memory);
    cenote_context_close(self->context);
    cn_arena_clear(&self->arena);
    free(self);
    return 0;
}

void lake_expect(lake *self, cenote_status actual, cenote_status expected, const char *part, const char *file,
                 int line) {
    const cenote_error *err = &self->err;
    bool described =
        actual == CENOTE_OK || (err->code == actual && (strstr(err->message, part) || strstr(err->context, part)));
    if (actual == expected && described) return;
    print_error("expected %s (%s), but got %s (%s: %s)\n", cenote_status_name(expected), part,
                cenote_status_name(actual), err->context, err->message);
    _fail(file, line);
    abort();
}

static void create_orders(lake *self, const char *const *key, const cenote_option *options) {
    cenote_table_definition definition = CENOTE_TABLE_DEFINITION_INIT;
    definition.columns = LAKE_COLUMNS;
    definition.primary_key = key;
    definition.options = options;
    LAKE_OK(cenote_catalog_create_table(self->catalog, "shop", "orders", &definition, CENOTE_WITH_DATABASE,
                                        &self->table, &self->err));
}

void lake_create_keyed(lake *self, const cenote_option *options) {
    create_orders(self, (const char *[]){"id", NULL}, options);
}

void lake_create_orders(lake *self, const char *buckets) {
    if (buckets)
        lake_create_keyed(self, (cenote_option[]){{"bucket", buckets}, {0}});
    else
        create_orders(self, NULL, NULL);
}

static void *allocate(lake *self, size_t count, size_t size) {
    void *memory = cn_arena_alloc(&self->arena, count, size);
    CN_ASSERT(memory);
    return memory;
}

struct ArrowArrayStream *lake_rows(lake *self, const char *columns, const char *text) {
    CN_AUTO(cn_rows) rows = {0};
    LAKE_OK(cn_rows_init(self->context, columns, &rows, &self->err));
    cn_value *values = allocate(self, rows.type->field_count, sizeof *values);
    while (*text) {
        for (size_t i = 0; i < rows.type->field_count; i++) {
            cn_bytes cell = {(const uint8_t *)text, strcspn(text, ",;")};
            values[i] = CN_NULL_VALUE;
            if (cell.size > 0) LAKE_OK(cn_value_parse(rows.type->fields[i].type, cell, &values[i], &self->err));
            text += cell.size + (text[cell.size] != '\0');
        }
        LAKE_OK(cn_rows_add(&rows, values, rows.type->field_count, &self->err));
    }
    struct ArrowArrayStream *stream = allocate(self, 1, sizeof *stream);
    LAKE_OK(cn_api_export_rows(&rows, stream, &self->err));
    return stream;
}

int64_t lake_write(lake *self, const char *rows) {
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    LAKE_OK(cenote_table_write(self->table, lake_rows(self, LAKE_COLUMNS, rows), NULL, &result, &self->err));
    return result.snapshot_id;
}

static const char *row_text(lake *self, const cn_type *type, const cn_batch *batch, size_t row) {
    CN_AUTO(cn_buffer) text = {0};
    for (size_t i = 0; i < type->field_count; i++) {
        if (i > 0) cn_buffer_append_byte(&text, ',');
        cn_value value = cn_value_at(type->fields[i].type, &batch->children[i], row);
        if (!value.is_null) cn_value_format(type->fields[i].type, &value, &text);
    }
    return cn_arena_text(&self->arena, cn_buffer_text(&text));
}

const char *lake_text(lake *self, struct ArrowArrayStream *rows) {
    const cn_type *type;
    CN_AUTO(cn_stream_ref) stream = NULL;
    LAKE_OK(cn_arrow_import_stream(self->context, rows, &self->arena, &type, &stream, &self->err));
    CN_VEC(const char *) lines = {0};
    CN_AUTO(cn_batch) batch = {0};
    do {
        LAKE_OK(cn_stream_next(stream, &batch, &self->err));
        for (size_t row = 0; row < batch.length; row++)
            LAKE_OK(CN_VEC_PUSH(&lines, row_text(self, type, &batch, row), &self->err));
    } while (batch.length > 0);
    cn_names_sort((cn_names){lines.items, lines.count});
    CN_AUTO(cn_buffer) text = {0};
    for (size_t i = 0; i < lines.count; i++) cn_buffer_printf(&text, "%s%s", i ? ";" : "", lines.items[i]);
    free((void *)lines.items);
    return cn_arena_text(&self->arena, cn_buffer_text(&text));
}

const char *lake_read(lake *self, cenote_table *table, const cenote_scan_options *options) {
    struct ArrowArrayStream rows;
    LAKE_OK(cenote_table_read(table, options, &rows, &self->err));
    return lake_text(self, &rows);
}

size_t lake_count_files(lake *self, const char *part) {
    cn_listing listing;
    LAKE_OK(cn_store_list(self->memory, LAKE_WAREHOUSE, true, &self->arena, &listing, &self->err));
    size_t count = 0;
    for (size_t i = 0; i < listing.count; i++) count += strstr(listing.items[i].name, part) != NULL;
    return count;
}

cenote_bytes lake_prepare(lake *self, const cenote_write_options *options, const char *rows) {
    cenote_writer *writer;
    LAKE_OK(cenote_writer_open(self->table, options, &writer, &self->err));
    LAKE_OK(cenote_writer_write(writer, lake_rows(self, LAKE_COLUMNS, rows), &self->err));
    cenote_bytes message;
    LAKE_OK(cenote_writer_prepare(writer, &message, &self->err));
    cenote_writer_close(writer);
    cenote_bytes kept = {cn_arena_copy(&self->arena, message.data, message.size), message.size};
    cenote_free((void *)message.data);
    return kept;
}
