/* divide.c: turns a pick into tasks.
 * I1. Tasks cover key ranges that do not meet, so their outputs form one sorted run.
 * I2. A large file that overlaps nothing else in the pick keeps its bytes, and only changes its level. */
#include "merge/sections.h"
#include "table/compact/aging.h"
#include "table/compact/job.h"

/* Files are divided by key range only if each range gets this many output files, since each ends in a short one. */
#define MIN_RANGE_FILES 2

typedef struct {
    cn_compaction_job *job;
    cn_arena *arena;
    cn_compaction_tasks *tasks;
} divider;

static cn_compaction_task task_of(const divider *self, cn_data_files files) {
    cn_compaction_task task = {.job = self->job, .files = files};
    for (size_t i = 0; i < files.count; i++) task.size_bytes += (double)files.items[i].size_bytes;
    return task;
}

/* Where a file starts, in the key's first column. */
typedef struct {
    cn_value value;
    double size_bytes;
} start;

static int compare_starts(const void *left, const void *right, void *type) {
    return cn_value_compare(type, &((const start *)left)->value, &((const start *)right)->value);
}

/* Either bound may be NULL. */
static cenote_status add_range(divider *self, cn_compaction_task task, const start *from, const start *below,
                               cenote_error *err) {
    const cn_column_set *key = &self->job->view->config->key;
    const start *bounds[] = {from, below};
    const cn_predicate *parts[2] = {0};
    cn_predicate *leaves;
    CN_NEW(leaves, self->arena, 2, err);
    for (size_t i = 0; i < 2; i++) {
        if (!bounds[i]) continue;
        leaves[i] = (cn_predicate){.op = i ? CN_PREDICATE_LESS : CN_PREDICATE_GREATER_EQUAL,
                                   .column = key->indexes[0],
                                   .type = key->type->fields[0].type,
                                   .values = &bounds[i]->value,
                                   .value_count = 1};
        parts[i] = &leaves[i];
    }
    if (from || below) CN_TRY(cn_predicate_and(parts, 2, self->arena, &task.range, err));
    task.is_continuation = from != NULL;
    return CN_VEC_PUSH(self->tasks, task, err);
}

/* Ranges end where files start, once the files before have their share of the bytes. */
static cenote_status add_rewrite(divider *self, cn_data_files files, cenote_error *err) {
    const cn_bucket_view *view = self->job->view;
    const cn_type *type = view->config->key.type->fields[0].type;
    cn_compaction_task task = task_of(self, files);
    double total_bytes = task.size_bytes, passed_bytes = 0;
    task.size_bytes = CN_MAX(total_bytes / (double)view->table->site.context->options.threads,
                             (double)view->config->target_file_size_bytes * MIN_RANGE_FILES);
    task.size_bytes = CN_MIN(task.size_bytes, total_bytes);
    start *starts;
    CN_NEW(starts, self->arena, files.count, err);
    for (size_t i = 0; i < files.count; i++) {
        starts[i].size_bytes = (double)files.items[i].size_bytes;
        CN_TRY(cn_row_field(files.items[i].min_key, 0, type, &starts[i].value, err));
    }
    qsort_r(starts, files.count, sizeof *starts, compare_starts, (void *)type);
    const start *from = NULL;
    double due_bytes = task.size_bytes;
    for (const start *next = starts + 1; next < starts + files.count; next++) {
        passed_bytes += next[-1].size_bytes;
        if (passed_bytes < due_bytes || total_bytes - passed_bytes < task.size_bytes / 2) continue;
        if (starts->value.is_null || compare_starts(from ? from : starts, next, (void *)type) == 0) continue;
        CN_TRY(add_range(self, task, from, next, err));
        from = next;
        due_bytes = passed_bytes + task.size_bytes;
    }
    return add_range(self, task, from, NULL, err);
}

static cenote_status changes_format(divider *self, const cn_data_file *file, bool *out, cenote_error *err) {
    const cn_table_config *config = self->job->view->config;
    const char *format;
    CN_TRY(cn_option_at_level(&config->options, "file.format", self->job->pick.level, "parquet", self->arena, &format,
                              err));
    if (strcmp(format, "orc") == 0) format = "parquet";
    if (strcmp(format, "orc") == 0) format = "parquet";
    *out = strcmp(format, config->file_format) != 0 && strcmp(format, cn_data_file_format(file->name).text) != 0;
    return CENOTE_OK;
}

static cenote_status add_lone_file(divider *self, cn_data_file *file, cenote_error *err) {
    const cn_compaction_job *job = self->job;
    cn_compaction_task task = task_of(self, (cn_data_files){file, 1});
    bool rewrites;
    CN_TRY(changes_format(self, file, &rewrites, err));
    if (!rewrites && job->pick.drops_retracts) CN_TRY(cn_file_has_aged_records(job->view, file, &rewrites, err));
    rewrites |= job->pick.drops_retracts && file->delete_row_count != 0;
    rewrites |= job->effort == CN_EFFORT_FULL && cn_file_is_wasteful(&job->view->rules, job->effort, file);
    task.upgrades = !rewrites;
    return rewrites || file->level != job->pick.level ? CN_VEC_PUSH(self->tasks, task, err) : CENOTE_OK;
}

static cenote_status add_pending(divider *self, cn_data_files *pending, cenote_error *err) {
    cn_data_files files = *pending;
    *pending = (cn_data_files){files.items + files.count, 0};
    if (!files.count) return CENOTE_OK;
    return files.count == 1 ? add_lone_file(self, files.items, err) : add_rewrite(self, files, err);
}

static cenote_status divide_runs(divider *self, cenote_error *err) {
    cn_compaction_job *job = self->job;
    const cn_bucket_view *view = job->view;
    cn_data_files files = job->bucket->files, pending = {0};
    CN_TRY(cn_pick_runs(view->config, &view->rules, job->effort, cn_now_ms(view->table->site.context), files,
                        &job->pick, err));
    if (!job->pick.file_count) return CENOTE_OK;
    job->settled = (cn_data_files){files.items + job->pick.file_count, files.count - job->pick.file_count};
    files.count = job->pick.file_count;
    bool is_one_run = files.items->level == job->pick.level;
    cn_sections sections;
    CN_TRY(cn_sections_of(view->config->key.type, files, self->arena, &sections, err));
    CN_NEW(pending.items, self->arena, files.count, err);
    for (const cn_section *section = sections.items; section < sections.items + sections.count; section++) {
        bool stands_alone =
            section->file_count == 1 && (is_one_run || !cn_file_is_small(&view->rules, section->files[0]));
        if (stands_alone) CN_TRY(add_pending(self, &pending, err));
        for (size_t i = 0; i < section->file_count; i++) pending.items[pending.count++] = *section->files[i];
        if (stands_alone) CN_TRY(add_pending(self, &pending, err));
    }
    return add_pending(self, &pending, err);
}

static cenote_status divide_small_files(divider *self, cenote_error *err) {
    const cn_compaction_job *job = self->job;
    cn_file_groups groups;
    CN_TRY(cn_pick_small_files(job->view->config, &job->view->rules, job->effort, job->bucket->files, self->arena,
                               &groups, err));
    for (size_t i = 0; i < groups.count; i++) CN_TRY(CN_VEC_PUSH(self->tasks, task_of(self, groups.items[i]), err));
    return CENOTE_OK;
}

cenote_status cn_compaction_job_divide(cn_compaction_job *job, cn_arena *arena, cn_compaction_tasks *tasks,
                                       cenote_error *err) {
    divider self = {job, arena, tasks};
    job->first_task = tasks->count;
    CN_TRY(cn_table_has_key(job->view->config) ? divide_runs(&self, err) : divide_small_files(&self, err));
    job->task_count = tasks->count - job->first_task;
    return CENOTE_OK;
}
