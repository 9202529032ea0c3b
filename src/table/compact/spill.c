/* spill.c: an open run holds a descriptor, and a page of each column.
 * I1. Only files that are neighbours in sequence order are merged, and deletes are kept, as in any partial compaction.
 */
#include "table/compact/spill.h"

#include "merge/sections.h"
#include "table/staged_files.h"

#define MEBIBYTE ((double)(1 << 20))
#define MIN_OPEN_RUNS 4
#define MAX_OPEN_RUNS 128
/* Of Parquet's pages, by default. */
#define PAGE_ROWS 20000
#define PAGE_BYTES MEBIBYTE
/* How much larger than on disk records are taken to be in memory, with what they were decoded from. */
#define GROWTH 4
/* Beyond `write-buffer-size`, for the open runs; and for a writer with the batches that are on their way to it. */
#define RUNS_BYTES (64 * MEBIBYTE)
#define WRITER_BYTES (128 * MEBIBYTE)

static double size_of(cn_data_files files) {
    double size_bytes = 0;
    for (size_t i = 0; i < files.count; i++) size_bytes += (double)files.items[i].size_bytes;
    return size_bytes;
}

static double open_run_bytes(const cn_table_config *config, cn_data_files files) {
    double sum_bytes = 0;
    for (const cn_data_file *file = files.items; file < files.items + files.count; file++)
        sum_bytes += (double)file->size_bytes * GROWTH * PAGE_ROWS / (double)CN_MAX(file->row_count, PAGE_ROWS);
    return CN_MIN(sum_bytes / (double)files.count, 2 * PAGE_BYTES * (double)config->file_type->field_count) + 1;
}

static size_t open_run_limit(const cn_table_config *config, cn_data_files files) {
    double runs = ((double)config->write_buffer_size_bytes + RUNS_BYTES) / open_run_bytes(config, files);
    return (size_t)CN_MIN(CN_MAX(runs, MIN_OPEN_RUNS), MAX_OPEN_RUNS);
}

double cn_rewrite_memory_bytes(const cn_table_config *config, cn_data_files files) {
    size_t runs = 0;
    for (size_t i = 0; cn_table_has_key(config) && i < files.count; i++) runs += files.items[i].level == 0;
    runs = CN_MIN(CN_MIN(runs + 2, files.count), open_run_limit(config, files));
    return (double)runs * open_run_bytes(config, files) + CN_MIN(size_of(files) * GROWTH, WRITER_BYTES);
}

void cn_spill_clear(cn_spill *self) {
    cn_rolling_writer_drop_current(&self->files);
    cn_message temporary = {self->bucket->partition, self->bucket->bucket,
                            .new_files = cn_rolling_writer_files(&self->files)};
    if (temporary.new_files.count) cn_staged_discard(self->view->table, (cn_messages){&temporary, 1}, NULL, 0);
    cn_rolling_writer_clear(&self->files);
    cn_arena_clear(&self->arena);
}

static cenote_status count_runs(const cn_type *key, cn_data_files files, size_t *out, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_sections sections;
    CN_TRY(cn_sections_of(key, files, &scratch, &sections, err));
    *out = 0;
    for (size_t i = 0; i < sections.count; i++) *out = CN_MAX(*out, sections.items[i].run_count);
    return CENOTE_OK;
}

static cenote_status merge_stretch(cn_spill *self, cn_data_files files, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_sources sources;
    cn_stream *records;
    CN_TRY(cn_sources_of(self->bucket, files, 0, &scratch, &sources, err));
    sources.range = self->range;
    CN_TRY(cn_records_merge(self->reader, sources, false, &scratch, &records, err));
    return cn_rolling_writer_drain(&self->files, records, err);
}

/* `zero` is in sequence order, and so is the result. Stretches are merged, oldest first, until there are few enough
 * runs; each has `limit` times as many files as the runs of the pass before had. */
static cenote_status merge_pass(cn_spill *self, cn_data_files *zero, size_t run_count, size_t limit,
                                cenote_error *err) {
    size_t first_output = self->files.files.count, run_files = zero->count / run_count;
    cn_data_files left = *zero;
    for (size_t merged = 0; left.count && merged + left.count / run_files > limit; merged++) {
        cn_data_files stretch = {left.items, CN_MIN(left.count, limit * run_files)};
        CN_TRY(merge_stretch(self, stretch, err));
        left = (cn_data_files){left.items + stretch.count, left.count - stretch.count};
    }
    size_t output_count = self->files.files.count - first_output;
    CN_NEW(zero->items, &self->arena, output_count + left.count, err);
    for (zero->count = 0; zero->count < output_count; zero->count++)
        zero->items[zero->count] = self->files.files.items[first_output + zero->count];
    for (size_t i = 0; i < left.count; i++) zero->items[zero->count++] = left.items[i];
    return CENOTE_OK;
}

cenote_status cn_spill_reduce(cn_spill *self, cn_data_files *files, cenote_error *err) {
    const cn_table_config *config = self->view->config;
    size_t limit = open_run_limit(config, *files), run_count = 0;
    if (files->count <= limit) return CENOTE_OK;
    cn_data_files zero = {0}, all = {0};
    CN_NEW(zero.items, &self->arena, files->count, err);
    for (size_t i = 0; i < files->count; i++)
        if (files->items[i].level == 0) zero.items[zero.count++] = files->items[i];
    cn_data_files_sort_by_sequence(zero);
    for (size_t earlier = SIZE_MAX;; earlier = run_count) {
        CN_TRY(count_runs(config->key.type, zero, &run_count, err));
        if (run_count <= limit || run_count >= earlier) break;
        CN_TRY(merge_pass(self, &zero, run_count, limit, err));
    }
    CN_NEW(all.items, &self->arena, zero.count + files->count, err);
    for (; all.count < zero.count; all.count++) all.items[all.count] = zero.items[all.count];
    for (size_t i = 0; i < files->count; i++)
        if (files->items[i].level > 0) all.items[all.count++] = files->items[i];
    *files = all;
    return CENOTE_OK;
}
