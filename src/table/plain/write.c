/* write.c: from rows to the staged files of a format table. Partitioned rows are buffered up to `write-buffer-size`,
 * and then written a partition at a time, so that one file is open however many partitions there are.
 * I1. Until the files are handed over, closing the writer deletes all that are still staged. */
#include "table/plain/dialect.h"
#include "table/plain/layout.h"
#include "table/plain/plain.h"

#include "base/map.h"
#include "base/monitor.h"
#include "column/gather.h"
#include "meta/paths.h"
#include "table/input.h"

typedef struct {
    CN_VEC(cn_ref) rows; /* among the buffered batches */
    CN_VEC(cn_data_file) files;
} partition_output;

struct cn_plain_writer {
    cn_table *table;
    cenote_write_options options;
    cn_commit_spec commit;
    cn_plain_dialect dialect;
    cn_write_spec spec;
    cn_namer namer;
    cn_map partition_rows;
    CN_VEC(partition_output) partitions; /* numbered as in `partition_rows` */
    CN_VEC(cn_batch) buffer;
    uint64_t buffer_bytes, row_count;
    /* The open file, which is already the last of its partition's. */
    cn_data_file *file;
    cn_sink *sink;
    cn_writer *writer;
    bool handed_over;
    cn_arena arena;
};

typedef cn_plain_writer *writer_ref;
static void writer_ref_clear(writer_ref *writer) { cn_plain_writer_close(*writer); }

cenote_status cn_plain_writer_open(cn_table *table, const cenote_write_options *options, cn_plain_writer **out,
                                   cenote_error *err) {
    CN_AUTO(writer_ref) self = NULL;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->table = cn_table_retain(table);
    self->options = (cenote_write_options){.fill_missing = options->fill_missing,
                                           .ignore_extra = options->ignore_extra,
                                           .dry_run = options->dry_run,
                                           .monitor = cn_monitor_retain(options->monitor)};
    if (options->row_kind_column) return cn_fail(err, CENOTE_INVALID, "a format table takes no row kinds");
    CN_TRY(cn_features_check_query(&table->config, CN_ACCESS_WRITE, err));
    CN_TRY(cn_plain_commit_spec_of(table, options, &self->arena, &self->commit, err));
    CN_TRY(cn_plain_dialect_of(&table->config, true, &self->arena, &self->dialect, err));
    self->spec = (cn_write_spec){self->dialect.columns.type, &self->dialect.write_options};
    cn_namer_init(&self->namer, table->site.context);
    *out = CN_MOVE(self);
    return CENOTE_OK;
}

static cenote_status discard(void *state, cn_bytes bytes, cenote_error *err) {
    (void)state, (void)bytes, (void)err;
    return CENOTE_OK;
}

static cenote_status start_file(cn_plain_writer *self, partition_output *partition, cenote_error *err) {
    const cn_site *site = &self->table->site;
    cn_data_file file = cn_data_file_blank();
    const char *path;
    CN_SET(file.name,
           cn_namer_next(&self->namer, self->table->config.data_file_prefix, self->dialect.extension, &self->arena),
           err);
    CN_SET(path, cn_arena_printf(&self->arena, "%s/" CN_PLAIN_STAGING "/%s", site->root, file.name), err);
    CN_TRY(CN_VEC_PUSH(&partition->files, file, err));
    self->file = &partition->files.items[partition->files.count - 1];
    if (!self->options.dry_run) CN_TRY(cn_sink_open(site->store, path, &self->sink, err));
    cn_output output = self->sink ? cn_sink_output(self->sink) : (cn_output){discard, NULL};
    return self->dialect.format
               ? self->dialect.format->open_writer(site->context, &self->spec, output, &self->writer, err)
               : cn_lines_writer_open(site->context, &self->dialect, output, &self->writer, err);
}

static cenote_status finish_file(cn_plain_writer *self, cenote_error *err) {
    if (!self->writer) return CENOTE_OK;
    cn_written written;
    CN_TRY(self->writer->finish(self->writer, &written, err));
    if (self->sink) CN_TRY(cn_sink_finish(self->sink, err));
    self->file->size_bytes = (int64_t)written.size_bytes;
    self->file->row_count = written.row_count;
    cn_writer_ref_clear(&self->writer);
    cn_sink_ref_clear(&self->sink);
    return CENOTE_OK;
}

static cenote_status append(cn_plain_writer *self, partition_output *partition, const cn_batch *rows,
                            cenote_error *err) {
    if (!self->writer) CN_TRY(start_file(self, partition, err));
    CN_TRY(self->writer->write(self->writer, rows, err));
    bool is_full = self->writer->size_bytes(self->writer) >= (uint64_t)self->table->config.target_file_size_bytes;
    return is_full ? finish_file(self, err) : CENOTE_OK;
}

static void empty_buffer(cn_plain_writer *self) {
    while (self->buffer.count) cn_batch_clear(&self->buffer.items[--self->buffer.count]);
    self->buffer_bytes = 0;
}

static cenote_status flush(cn_plain_writer *self, cenote_error *err) {
    const cn_column_set *columns = &self->dialect.columns;
    size_t step = self->buffer.count ? cn_gather_step(self->buffer.items, self->buffer.count, CN_BATCH_ROWS) : 0;
    for (size_t p = 0; p < self->partitions.count; p++) {
        partition_output *partition = &self->partitions.items[p];
        for (size_t done = 0; done < partition->rows.count; done += step) {
            CN_AUTO(cn_batch) rows = {0};
            CN_TRY(cn_monitor_check(self->options.monitor, err));
            CN_TRY(cn_batch_gather(self->table->site.context, self->buffer.items, self->buffer.count, columns->indexes,
                                   columns->count, partition->rows.items + done,
                                   CN_MIN(step, partition->rows.count - done), &rows, err));
            CN_TRY(append(self, partition, &rows, err));
        }
        CN_TRY(finish_file(self, err));
        free(CN_MOVE(partition->rows).items);
    }
    empty_buffer(self);
    return CENOTE_OK;
}

/* A partition is written only if it is allowed, and if its directory's name reads back as its values. */
static cenote_status check_partition(const cn_plain_writer *self, cn_bytes row, cenote_error *err) {
    const cn_table_config *config = &self->table->config;
    CN_AUTO(cn_arena) arena = {0};
    cn_value *values;
    cn_options spec;
    const char *directory;
    CN_NEW(values, &arena, config->partition.count, err);
    CN_TRY(cn_row_decode(config->partition.type, row, values, err));
    CN_TRY(cn_partition_spec(config, row, &arena, &spec, err));
    CN_TRY(cn_plain_directory(self->table, &spec, &arena, &directory, err));
    if (self->commit.partitions && !cn_predicate_test(self->commit.partitions, values))
        return cn_fail(err, CENOTE_INVALID, "a row belongs in %s, outside the partition that was named", directory);
    for (size_t i = 0; i < config->partition.count; i++) {
        const cn_field *field = &config->partition.type->fields[i];
        cn_value read_back;
        CN_TRY(cn_plain_partition_value(config, i, spec.items[i].value, &read_back, err));
        if (cn_value_compare(field->type, &values[i], &read_back) != 0)
            return cn_fail(err, CENOTE_INVALID, "a value of the partition column '%s' would be read back as %s",
                           field->name, read_back.is_null ? "null" : spec.items[i].value);
    }
    return CENOTE_OK;
}

static cenote_status find_partition(cn_plain_writer *self, cn_bytes row, partition_output **out, cenote_error *err) {
    size_t number;
    bool is_new;
    CN_TRY(CN_VEC_RESERVE(&self->partitions, self->partitions.count + 1, err));
    CN_TRY(cn_map_add(&self->partition_rows, row, &number, &is_new, err));
    if (is_new) self->partitions.items[self->partitions.count++] = (partition_output){0};
    *out = &self->partitions.items[number];
    return is_new ? check_partition(self, row, err) : CENOTE_OK;
}

/* Takes the batch. */
static cenote_status accept(cn_plain_writer *self, cn_batch *records, cenote_error *err) {
    const cn_table_config *config = &self->table->config;
    partition_output *partition;
    if (!config->partition.count) {
        CN_TRY(find_partition(self, cn_row_empty(), &partition, err));
        return append(self, partition, records, err);
    }
    CN_AUTO(cn_buffer) key = {0};
    for (size_t row = 0; row < records->length; row++) {
        key.size = 0;
        cn_row_encode_at(&config->partition, records, row, &key);
        CN_TRY(cn_buffer_check(&key, err));
        CN_TRY(find_partition(self, cn_buffer_bytes(&key), &partition, err));
        CN_TRY(CN_VEC_PUSH(&partition->rows, ((cn_ref){(uint32_t)row, (uint32_t)self->buffer.count}), err));
    }
    self->buffer_bytes += cn_column_size_bytes(records) + records->length * 2 * sizeof(cn_ref);
    CN_TRY(CN_VEC_PUSH(&self->buffer, CN_MOVE(*records), err));
    return self->buffer_bytes >= (uint64_t)config->write_buffer_size_bytes ? flush(self, err) : CENOTE_OK;
}

cenote_status cn_plain_writer_write(cn_plain_writer *self, const cn_type *type, cn_stream *rows, cenote_error *err) {
    const cn_table *table = self->table;
    CN_AUTO(cn_stream_ref) input = NULL;
    CN_AUTO(cn_batch) records = {0};
    CN_TRY(cn_table_input_open(table->site.context, &table->config, &self->options, type, rows, &input, err));
    for (;;) {
        CN_TRY(cn_stream_next(input, &records, err));
        if (!records.length) return CENOTE_OK;
        cenote_progress progress = {.step = "writing", .rows = self->row_count += records.length};
        CN_TRY(accept(self, &records, err));
        CN_TRY(cn_monitor_report(self->options.monitor, progress, err));
    }
}

static cenote_status list_messages(cn_plain_writer *self, cn_messages *out, cenote_error *err) {
    CN_NEW(out->items, &self->arena, self->partitions.count, err);
    out->count = self->partitions.count;
    for (size_t i = 0; i < out->count; i++) {
        const partition_output *partition = &self->partitions.items[i];
        out->items[i] = (cn_message){.partition = self->partition_rows.keys.items[i],
                                     .total_buckets = -1,
                                     .new_files = {partition->files.items, partition->files.count}};
    }
    return CENOTE_OK;
}

cenote_status cn_plain_writer_prepare(cn_plain_writer *self, cn_buffer *out, cenote_error *err) {
    cn_messages messages;
    CN_TRY(flush(self, err));
    CN_TRY(list_messages(self, &messages, err));
    CN_TRY(cn_messages_serialize(messages, out, err));
    self->handed_over = true;
    return CENOTE_OK;
}

cenote_status cn_plain_writer_commit(cn_plain_writer *self, cn_commit_result *result, cenote_error *err) {
    CN_TRY(flush(self, err));
    CN_TRY(list_messages(self, &self->commit.messages, err));
    CN_TRY(cn_plain_commit(self->table, &self->commit, result, err));
    self->handed_over = true;
    return CENOTE_OK;
}

static cenote_status delete_staged(cn_plain_writer *self, cenote_error *err) {
    cn_messages messages;
    CN_TRY(list_messages(self, &messages, err));
    return cn_plain_abort(self->table, messages, err);
}

void cn_plain_writer_close(cn_plain_writer *self) {
    if (!self) return;
    cenote_error problem;
    cn_writer_ref_clear(&self->writer);
    cn_sink_ref_clear(&self->sink);
    if (self->file && !self->handed_over && !self->options.dry_run && delete_staged(self, &problem) != CENOTE_OK)
        cn_log(self->table->site.context, CENOTE_LOG_WARNING, "staged files are left behind: %s", problem.message);
    for (size_t i = 0; i < self->partitions.count; i++) {
        free(self->partitions.items[i].rows.items);
        free(self->partitions.items[i].files.items);
    }
    empty_buffer(self);
    free(self->buffer.items);
    free(self->partitions.items);
    cn_map_clear(&self->partition_rows);
    cn_arena_clear(&self->arena);
    cn_monitor_release(self->options.monitor);
    cn_table_release(self->table);
    free(self);
}
