/* section_read.c: opens each sorted run as a stream that decodes ahead, and merges them. */
#include "table/section_read.h"

/* Batches shrink where they would take more of their file than this, or there are more runs than that. So memory grows
 * with neither the width of rows nor the number of runs. */
#define STORED_BATCH_BYTES ((size_t)1 << 20)
#define FULL_BATCH_RUNS 8
#define MIN_BATCH_ROWS 1024

#define ANY_LEVEL (-1)

typedef struct {
    const cn_section_scan *scan;
    const cn_split *split;
    const cn_section *section;
    const cn_sorted_run *run;
    int32_t level; /* of the run's files to read, or ANY_LEVEL */
    size_t next_file;
    cn_file_scan files;
    bool may_be_coded[];
} run_reader;

/* A file's numbers only have to be read if another run has numbers within its range. */
static bool sequences_interleave(const run_reader *self, const cn_data_file *file) {
    for (const cn_sorted_run *run = self->section->runs; run < self->section->runs + self->section->run_count; run++)
        for (size_t i = 0; run != self->run && i < run->count; i++)
            if (run->files[i]->min_sequence <= file->max_sequence && file->min_sequence <= run->files[i]->max_sequence)
                return true;
    return false;
}

static cenote_status next_file(void *state, cn_stream **out, cenote_error *err) {
    run_reader *self = state;
    while (self->level != ANY_LEVEL && self->next_file < self->run->count &&
           self->run->files[self->next_file]->level != self->level)
        self->next_file++;
    if (self->next_file == self->run->count) return CENOTE_OK;
    const cn_data_file *file = self->run->files[self->next_file++];
    bool exact = self->scan->exact_records;
    cn_file_choice choice = {self->split, file, .assume_max_sequence = !exact && !sequences_interleave(self, file),
                             .assume_inserts = !exact && file->delete_row_count == 0};
    return cn_file_stream_open(&self->files, choice, out, err);
}

static size_t rows_in_a_batch(const cn_section *section, const cn_sorted_run *run) {
    const cn_data_file *file = run->files[0];
    size_t rows = STORED_BATCH_BYTES / ((size_t)CN_MAX(file->size_bytes, 0) / (size_t)CN_MAX(file->row_count, 1) + 1);
    rows = CN_MIN(rows, CN_BATCH_ROWS) * FULL_BATCH_RUNS / CN_MAX(section->run_count, FULL_BATCH_RUNS);
    return CN_MAX(rows / MIN_BATCH_ROWS, 1) * MIN_BATCH_ROWS;
}

static cenote_status open_run(const cn_section_scan *scan, const cn_split *split, const cn_section *section,
                              const cn_sorted_run *run, int32_t level, cn_stream **out, cenote_error *err) {
    run_reader *reader;
    CN_SET(reader, malloc(sizeof *reader + scan->merge.type->field_count * sizeof(bool)), err);
    *reader = (run_reader){scan, split, section, run, level, 0, scan->files};
    reader->files.batch_rows = CN_MIN(scan->files.batch_rows, rows_in_a_batch(section, run));
    reader->files.in_step = true;
    cn_merge_mark_copied(&scan->merge, reader->may_be_coded);
    reader->files.may_be_coded = reader->may_be_coded;
    return cn_stream_concat(scan->files.site->context, (cn_parts){next_file, free, reader}, 1, out, err);
}

typedef struct {
    CN_VEC(cn_stream *) streams;
    CN_VEC(int32_t) levels;
} merge_inputs;

static void merge_inputs_clear(merge_inputs *inputs) {
    for (size_t i = 0; i < inputs->streams.count; i++) cn_stream_close(inputs->streams.items[i]);
    free(inputs->streams.items);
    free(inputs->levels.items);
}

static bool has_level(const merge_inputs *inputs, size_t first, int32_t level) {
    for (size_t i = first; i < inputs->levels.count; i++)
        if (inputs->levels.items[i] == level) return true;
    return false;
}

cenote_status cn_section_stream_open(const cn_section_scan *scan, const cn_split *split, const cn_section *section,
                                     cn_stream **out, cenote_error *err) {
    /* Folding must know each record's level, and a run may have files of several. */
    bool by_level = scan->files.config->needs_lookup && cn_engine_folds(scan->files.config);
    CN_AUTO(merge_inputs) inputs = {0};
    for (const cn_sorted_run *run = section->runs; run < section->runs + section->run_count; run++)
        for (size_t i = 0, first = inputs.levels.count; i < run->count; i++) {
            int32_t level = by_level ? run->files[i]->level : ANY_LEVEL;
            if (has_level(&inputs, first, level)) continue;
            CN_TRY(CN_VEC_PUSH(&inputs.levels, level, err));
            CN_TRY(CN_VEC_PUSH(&inputs.streams, NULL, err));
            CN_TRY(open_run(scan, split, section, run, level, &inputs.streams.items[inputs.streams.count - 1], err));
        }
    cn_merge_output output = scan->output;
    output.source_levels = by_level ? inputs.levels.items : NULL;
    return cn_merge_runs(scan->files.site->context, &scan->merge, output,
                         (cn_transform){scan->finish.apply, NULL, scan->finish.state}, inputs.streams.items,
                         inputs.streams.count, out, err);
}
