/* file_write.c: lays records out as a data file's columns, and keeps what the file's manifest entry needs. */
#include "table/file_write.h"

#include "merge/engine.h"
#include "meta/stats.h"

/* As in Java, the size is looked at no more often than once in this many rows. */
#define MIN_STEP_ROWS 1000

cenote_status cn_file_target_init(const cn_site *site, const cn_table_config *config, bool dry_run, cn_file_target *out,
                                  cenote_error *err) {
    const cn_format *format = cn_format_find(config->file_format);
    if (!format || !format->open_writer)
        return cn_fail(err, CENOTE_UNSUPPORTED, "writing with file.format=%s is not supported", config->file_format);
    *out = (cn_file_target){site, config, format, {config->file_type, &config->options}, .dry_run = dry_run};
    cn_namer_init(&out->namer, site->context);
    CN_TRY(cn_options_int(&config->options, "target-file-row-num", INT64_MAX, &out->target_rows, err));
    if (out->target_rows < 1) return cn_fail(err, CENOTE_INVALID, "option target-file-row-num must be at least 1");
    return CENOTE_OK;
}

static cenote_status discard(void *state, cn_bytes bytes, cenote_error *err) {
    (void)state, (void)bytes, (void)err;
    return CENOTE_OK;
}

static cenote_status start_file(cn_rolling_writer *self, cenote_error *err) {
    cn_file_target *target = self->target;
    const cn_table_config *config = target->config;
    cn_data_file *file = &self->current;
    *file = cn_data_file_blank();
    const char *prefix = self->is_changelog ? config->changelog_file_prefix : config->data_file_prefix;
    CN_SET(file->name, cn_namer_next(&target->namer, prefix, target->format->name, &self->arena), err);
    file->schema_id = config->schema->id;
    file->level = self->level;
    file->source = self->source;
    file->row_count = file->delete_row_count = 0;
    file->min_sequence = INT64_MAX;
    file->max_sequence = INT64_MIN;
    /* With room made now, a file can never be finished and then go unrecorded. */
    CN_TRY(CN_VEC_RESERVE(&self->files, self->files.count + 1, err));
    CN_TRY(cn_index_writer_open(config, &self->indexes, err));
    cn_output output = {discard, NULL};
    if (!target->dry_run) {
        const char *path;
        CN_TRY(cn_data_file_path(self->directory, file, &self->arena, &path, err));
        CN_TRY(cn_sink_open(target->site->store, path, &self->sink, err));
        output = cn_sink_output(self->sink);
    }
    return target->format->open_writer(target->site->context, &target->spec, output, &self->writer, err);
}

static cenote_status keep_key(cn_rolling_writer *self, cn_bytes *out, cenote_error *err) {
    CN_TRY(cn_buffer_check(&self->last_key, err));
    out->size = self->last_key.size;
    CN_SET(out->data, cn_arena_copy(&self->arena, self->last_key.data, self->last_key.size), err);
    return CENOTE_OK;
}

static void note_key(cn_rolling_writer *self, const cn_batch *records, size_t row) {
    self->last_key.size = 0;
    cn_row_encode_at(&self->target->config->key, records, row, &self->last_key);
}

static cenote_status write_keyed(cn_rolling_writer *self, const cn_batch *records, cenote_error *err) {
    const cn_table_config *config = self->target->config;
    size_t value_count = config->schema->type->field_count, count = 0;
    cn_data_file *file = &self->current;
    if (file->row_count == 0) {
        note_key(self, records, 0);
        CN_TRY(keep_key(self, &file->min_key, err));
    }
    note_key(self, records, records->length - 1);
    const int64_t *sequences = records->children[value_count].values;
    const int8_t *kinds = records->children[value_count + 1].values;
    int64_t min = file->min_sequence, max = file->max_sequence, retracts = 0;
    for (size_t i = 0; i < records->length; i++) {
        min = CN_MIN(min, sequences[i]);
        max = CN_MAX(max, sequences[i]);
        retracts += cn_is_retract(kinds[i]);
    }
    file->min_sequence = min;
    file->max_sequence = max;
    file->delete_row_count += retracts;

    CN_AUTO_FREE size_t *columns = NULL;
    CN_SET(columns, calloc(config->file_type->field_count, sizeof *columns), err);
    for (; count + 2 < config->first_value_column; count++) columns[count] = config->key.indexes[count];
    columns[count++] = value_count;
    columns[count++] = value_count + 1;
    for (size_t i = 0; i < value_count; i++) columns[count++] = i;
    CN_AUTO(cn_batch) stored = {0};
    CN_TRY(cn_batch_project(records, columns, count, &stored, err));
    return self->writer->write(self->writer, &stored, err);
}

static cenote_status write_unkeyed(cn_rolling_writer *self, const cn_batch *records, cenote_error *err) {
    self->current.min_sequence = CN_MIN(self->current.min_sequence, self->next_sequence);
    self->next_sequence += (int64_t)records->length;
    self->current.max_sequence = self->next_sequence - 1;
    return self->writer->write(self->writer, records, err);
}

/* An estimate counts open pages before compression, which for a small target is most of it. A flush makes it exact. */
static cenote_status roll_if_full(cn_rolling_writer *self, cenote_error *err) {
    uint64_t target_bytes = (uint64_t)self->target->config->target_file_size_bytes;
    if (self->current.row_count < self->target->target_rows) {
        if (self->writer->size_bytes(self->writer) < target_bytes) return CENOTE_OK;
        CN_TRY(self->writer->flush(self->writer, err));
        if (self->writer->size_bytes(self->writer) < target_bytes - target_bytes / 4) return CENOTE_OK;
    }
    return cn_rolling_writer_roll(self, err);
}

cenote_status cn_rolling_writer_write(cn_rolling_writer *self, const cn_batch *records, cenote_error *err) {
    const cn_file_target *target = self->target;
    uint64_t target_bytes = (uint64_t)target->config->target_file_size_bytes;
    size_t row_bytes = cn_column_size_bytes(records) / CN_MAX(records->length, 1) + 1;
    for (size_t done = 0; done < records->length;) {
        if (!self->writer) CN_TRY(start_file(self, err));
        /* A step is at most a quarter of a file, before encoding. */
        size_t step = CN_MIN(records->length - done, CN_MAX(target_bytes / 4 / row_bytes, MIN_STEP_ROWS));
        step = CN_MIN(step, (uint64_t)(target->target_rows - self->current.row_count));
        CN_AUTO(cn_batch) slice = {0};
        CN_TRY(cn_column_slice(target->site->context, records, done, step, &slice, err));
        CN_TRY(cn_table_has_key(target->config) ? write_keyed(self, &slice, err) : write_unkeyed(self, &slice, err));
        if (self->indexes) CN_TRY(cn_index_writer_add(self->indexes, &slice, err));
        self->current.row_count += (int64_t)step;
        done += step;
        CN_TRY(roll_if_full(self, err));
    }
    return CENOTE_OK;
}

cenote_status cn_rolling_writer_drain(cn_rolling_writer *self, cn_stream *records, cenote_error *err) {
    CN_AUTO(cn_stream_ref) taken = records;
    CN_AUTO(cn_batch) batch = {0};
    for (;;) {
        CN_TRY(cn_stream_next(taken, &batch, err));
        if (!batch.length) return cn_rolling_writer_roll(self, err);
        CN_TRY(cn_rolling_writer_write(self, &batch, err));
    }
}

cenote_status cn_rolling_writer_pause(cn_rolling_writer *self, cenote_error *err) {
    return self->writer ? self->writer->flush(self->writer, err) : CENOTE_OK;
}

static cenote_status store_sidecar(cn_rolling_writer *self, cn_bytes content, cenote_error *err) {
    const char *path;
    CN_SET(path, cn_arena_printf(&self->arena, "%s/%s", self->directory, *self->current.extra_files.items), err);
    return cn_store_put(self->target->site->store, path, content, CN_PUT_FRESH, err);
}

cenote_status cn_rolling_writer_roll(cn_rolling_writer *self, cenote_error *err) {
    if (!self->writer) return CENOTE_OK;
    const cn_table_config *config = self->target->config;
    cn_data_file *file = &self->current;
    cn_written written;
    CN_TRY(self->writer->finish(self->writer, &written, err));
    CN_ASSERT(written.row_count == file->row_count);
    file->size_bytes = (int64_t)written.size_bytes;
    file->creation_ms = cn_now_ms(self->target->site->context);
    if (cn_table_has_key(config)) CN_TRY(keep_key(self, &file->max_key, err));
    CN_TRY(cn_data_file_set_stats(file, config, written.stats + config->first_value_column, &self->arena, err));
    CN_AUTO(cn_buffer) sidecar = {0};
    if (self->indexes) CN_TRY(cn_index_writer_finish(self->indexes, file, &self->arena, &sidecar, err));
    if (self->sink) CN_TRY(cn_sink_finish(self->sink, err));
    self->files.items[self->files.count++] = *file;
    if (self->sink && sidecar.size) CN_TRY(store_sidecar(self, cn_buffer_bytes(&sidecar), err));
    cn_rolling_writer_drop_current(self);
    return CENOTE_OK;
}

void cn_rolling_writer_drop_current(cn_rolling_writer *self) {
    cn_writer_ref_clear(&self->writer);
    cn_sink_ref_clear(&self->sink);
    cn_index_writer_close(CN_MOVE(self->indexes));
    cn_buffer_clear(&self->last_key);
}

void cn_rolling_writer_clear(cn_rolling_writer *self) {
    cn_rolling_writer_drop_current(self);
    free(self->files.items);
    cn_arena_clear(&self->arena);
    *self = (cn_rolling_writer){0};
}
