/* section_read.c: opens each sorted run as a stream that decodes ahead, and merges them. */
#include "table/section_read.h"

/* With more runs than this, their batches shrink, so that memory does not grow with the number of runs. */
#define FULL_BATCH_RUNS 8
#define MIN_BATCH_ROWS 1024

typedef struct {
    const cn_section_scan *scan;
    const cn_split *split;
    const cn_section *section;
    const cn_sorted_run *run;
    size_t next_file;
    cn_file_scan files;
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
    if (self->next_file == self->run->count) return CENOTE_OK;
    const cn_data_file *file = self->run->files[self->next_file++];
    bool exact = self->scan->exact_records;
    cn_file_choice choice = {self->split, file, .assume_max_sequence = !exact && !sequences_interleave(self, file),
                             .assume_inserts = !exact && file->delete_row_count == 0};
    return cn_file_stream_open(&self->files, choice, out, err);
}

static cenote_status open_run(const cn_section_scan *scan, const cn_split *split, const cn_section *section,
                              const cn_sorted_run *run, cn_stream **out, cenote_error *err) {
    run_reader *reader;
    CN_SET(reader, malloc(sizeof *reader), err);
    *reader = (run_reader){scan, split, section, run, 0, scan->files};
    size_t shared_rows = CN_MAX(CN_BATCH_ROWS * FULL_BATCH_RUNS / section->run_count, MIN_BATCH_ROWS);
    reader->files.batch_rows = CN_MIN(scan->files.batch_rows, shared_rows);
    return cn_stream_concat(scan->files.site->context, (cn_parts){next_file, free, reader}, 1, out, err);
}

cenote_status cn_section_stream_open(const cn_section_scan *scan, const cn_split *split, const cn_section *section,
                                     cn_stream **out, cenote_error *err) {
    CN_AUTO_FREE cn_stream **runs = NULL;
    CN_SET(runs, calloc(section->run_count, sizeof(cn_stream *)), err);
    cenote_status status = CENOTE_OK;
    for (size_t i = 0; i < section->run_count && status == CENOTE_OK; i++)
        status = open_run(scan, split, section, &section->runs[i], &runs[i], err);
    cn_transform finish = {scan->finish.apply, NULL, scan->finish.state};
    if (status == CENOTE_OK)
        status = cn_merge_runs(scan->files.site->context, &scan->merge, scan->output, finish, runs, section->run_count,
                               out, err);
    for (size_t i = 0; i < section->run_count; i++) cn_stream_close(runs[i]);
    return status;
}
