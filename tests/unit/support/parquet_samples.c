/* parquet_samples.c: makes rows and files for the Parquet reader's tests, and serves a file from memory. */
#include "support/parquet_samples.h"

static void append_row(cn_buffer *text, size_t id) {
    uint64_t pick = sample_random();
    /* `sparse` has long stretches without nulls, and with nothing else. */
    bool has_sparse = id / 700 % 3 == 0 || (id / 700 % 3 == 1 && pick % 2);
    cn_buffer_printf(text, "%s{%zu, ", id ? ", " : "", id);
    cn_buffer_printf(text, has_sparse ? "%zu, " : "null, ", id % 1000);
    cn_buffer_printf(text, pick % 7 ? "tag%zu, " : "null, ", (size_t)(pick % 13));
    cn_buffer_printf(text, pick % 11 ? "'né %zx', " : "null, ", (size_t)(pick >> id % 60));
    cn_buffer_printf(text, pick % 5 ? "%zu.25, " : "null, ", (size_t)(pick % 9973));
    cn_buffer_printf(text, "%s, %zu.5, ", pick % 3 ? "true" : "false", (size_t)(pick % 100003));
    static const char *const lists[] = {"null", "[]", "[null]", "[{1, [a, null]}, {null, []}]",
                                        "[{2, null}, {3, [b]}]"};
    cn_buffer_printf(text, pick % 17 ? "%s, {%zu}}" : "%s, null}", lists[pick / 16 % CN_COUNT(lists)], id);
}

const cn_type *parquet_sample_rows(size_t count, cn_batch *rows) {
    const cn_type *type =
        sample_type("ROW<id BIGINT NOT NULL, sparse INT, tag STRING, note STRING, price DECIMAL(22, 2), "
                    "flag BOOLEAN, ratio DOUBLE, items ARRAY<ROW<n SMALLINT, words ARRAY<STRING>>>, "
                    "wrapped ROW<id INT NOT NULL>> NOT NULL");
    CN_AUTO(cn_buffer) text = {0};
    for (size_t id = 0; id < count; id++) append_row(&text, id);
    *rows = sample_column(type, cn_buffer_text(&text));
    return type;
}

static cenote_status keep_bytes(void *buffer, cn_bytes bytes, cenote_error *err) {
    cn_buffer_append(buffer, bytes.data, bytes.size);
    return cn_buffer_check(buffer, err);
}

cn_buffer parquet_sample_write(const cn_type *type, const cn_batch *rows, const cenote_option *options) {
    cn_buffer file = {0};
    cn_options settings = {0};
    cn_write_spec spec = {type, &settings};
    cn_written written;
    CN_AUTO(cn_writer_ref) writer = NULL;
    SAMPLE_OK(cn_options_set_all(&settings, &sample.arena, options, &sample.error));
    SAMPLE_OK(cn_parquet_open_writer(sample.context, &spec, (cn_output){keep_bytes, &file}, &writer, &sample.error));
    SAMPLE_OK(writer->write(writer, rows, &sample.error));
    SAMPLE_OK(writer->finish(writer, &written, &sample.error));
    return file;
}

static cenote_status open_file(void *state, const char *path, int64_t *size_bytes, void **file, cenote_error *err) {
    (void)path, (void)err;
    *size_bytes = (int64_t)((parquet_sample *)state)->bytes.size;
    *file = state;
    return CENOTE_OK;
}

static cenote_status read_file(void *file, uint64_t offset, uint8_t *out, size_t size, cenote_error *err) {
    (void)err;
    parquet_sample *self = file;
    CN_ASSERT(offset <= self->bytes.size && size <= self->bytes.size - offset);
    memcpy(out, self->bytes.data + offset, size);
    self->reads++;
    self->read_bytes += size;
    for (size_t seen = 0; seen < size && !atomic_compare_exchange_weak(&self->largest_read_bytes, &seen, size);) {
    }
    return CENOTE_OK;
}

static void declare_ranges(void *file, const cenote_range *ranges, size_t count) {
    for (size_t i = 0; i < count; i++) ((parquet_sample *)file)->declared_bytes += ranges[i].size_bytes;
}

static void close_file(void *file) { (void)file; }

/* Fills the slots that every store must have. A reader calls none of them. */
static void never_called(void) { abort(); }
#define UNUSED(slot) .slot = (__typeof__(((cenote_store_ops *)NULL)->slot))never_called

cenote_status parquet_sample_open(parquet_sample *self) {
    static const cenote_store_ops ops = {
        .struct_size = sizeof ops,
        UNUSED(stat),
        UNUSED(list),
        UNUSED(read),
        UNUSED(put),
        UNUSED(create),
        UNUSED(remove),
        .file_open = open_file,
        .file_read = read_file,
        .file_prefetch = declare_ranges,
        .file_close = close_file,
    };
    SAMPLE_OK(cenote_store_wrap(sample.context, &ops, self, &self->store, &sample.error));
    SAMPLE_OK(cn_file_open(self->store, PARQUET_SAMPLE_PATH, -1, &self->file, &sample.error));
    return cn_parquet_open_reader(sample.context, self->file, &self->reader, &sample.error);
}

void parquet_sample_clear(parquet_sample *self) {
    cn_reader_ref_clear(&self->reader);
    cn_file_ref_clear(&self->file);
    cn_store_ref_clear(&self->store);
}

cn_read_spec parquet_sample_spec(const cn_type *type, const char *where) {
    size_t *columns = cn_arena_alloc(&sample.arena, type->field_count, sizeof *columns);
    cn_read_spec spec = {.columns = columns, .column_count = type->field_count};
    for (size_t i = 0; i < type->field_count; i++) columns[i] = i;
    if (where) SAMPLE_OK(cn_predicate_parse(where, type, &sample.arena, &spec.filter, &sample.error));
    return spec;
}
