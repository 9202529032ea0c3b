/* round.c: runs the tasks, the largest first, as many at once as the write buffer has room for. */
#include "table/compact/round.h"

#include "base/monitor.h"
#include "base/pool.h"
#include "meta/level_options.h"
#include "table/compact/job.h"
#include "table/compact/spill.h"
#include "table/staged_files.h"

/* A writer holds up to two row groups. Unless an option sets their size, it is a share of `write-buffer-size`. */
#define ROW_GROUP_SHARE 4
#define MIN_ROW_GROUP_BYTES ((int64_t)8 << 20)
#define MAX_ROW_GROUP_BYTES ((int64_t)32 << 20)
/* What tasks may hold between them, beyond `write-buffer-size`. */
#define SPARE_BYTES ((double)(192 << 20))

typedef struct {
    int32_t level;
    cn_table_config config;
    cn_file_target target;
} level_target;

typedef struct {
    const cn_round_spec *spec;
    const cn_bucket_view *view;
    cn_arena *arena;
    cn_record_reader reader;
    CN_VEC(level_target *) targets;
    cn_compaction_job *jobs;
    cn_message *messages; /* for each job */
    size_t job_count;
    cn_compaction_tasks tasks;
    cn_compaction_task **queue;
    atomic_size_t next_task, done_tasks;
    atomic_bool failed;
} round_state;

static void round_state_clear(round_state *self) {
    for (size_t i = 0; i < self->tasks.count; i++) {
        cn_rolling_writer_clear(&self->tasks.items[i].output);
        cn_rolling_writer_clear(&self->tasks.items[i].changelog);
    }
    for (size_t i = 0; i < self->job_count; i++) cn_vector_edit_close(self->jobs[i].vectors);
    free(self->tasks.items);
    free(self->targets.items);
}

/* The table's options, with those of this level in the place of level 0's. */
static cenote_status configure_level(round_state *self, level_target *out, cenote_error *err) {
    const cn_table_config *config = self->view->config;
    cn_options options;
    CN_TRY(cn_options_at_level(&config->options, out->level, self->arena, &options, err));
    int64_t group_bytes = CN_MAX(config->write_buffer_size_bytes / ROW_GROUP_SHARE, MIN_ROW_GROUP_BYTES);
    const char *group_size;
    CN_SET(group_size, cn_arena_printf(self->arena, "%" PRId64, CN_MIN(group_bytes, MAX_ROW_GROUP_BYTES)), err);
    if (!cn_options_text(&options, "parquet.block.size", NULL))
        CN_TRY(cn_options_set(&options, self->arena, "parquet.block.size", group_size, err));
    return cn_table_config_parse(config->schema, options.items, self->arena, &out->config, err);
}

static cenote_status find_target(round_state *self, int32_t level, cn_file_target **out, cenote_error *err) {
    size_t at = 0;
    while (at < self->targets.count && self->targets.items[at]->level != level) at++;
    if (at == self->targets.count) {
        level_target *added;
        CN_NEW(added, self->arena, 1, err);
        added->level = level;
        CN_TRY(configure_level(self, added, err));
        CN_TRY(cn_file_target_init(&self->view->table->site, &added->config, false, &added->target, err));
        CN_TRY(CN_VEC_PUSH(&self->targets, added, err));
    }
    *out = &self->targets.items[at]->target;
    return CENOTE_OK;
}

static cenote_status equip(round_state *self, cn_compaction_job *job, cenote_error *err) {
    const cn_bucket_view *view = self->view;
    const cn_split *bucket = job->bucket;
    const char *directory;
    job->reader = &self->reader;
    job->producer = self->spec->no_changelog ? CN_PRODUCER_NONE : view->config->changelog_producer;
    CN_TRY(find_target(self, job->pick.level, &job->target, err));
    CN_TRY(cn_bucket_path(&view->table->site, view->config, bucket->partition, bucket->bucket, CN_SPELLING_JAVA,
                          self->arena, &directory, err));
    for (size_t i = 0; i < job->task_count; i++) {
        cn_compaction_task *task = &self->tasks.items[job->first_task + i];
        task->output =
            (cn_rolling_writer){job->target, directory, .level = job->pick.level, .source = CN_SOURCE_COMPACT};
        task->changelog = (cn_rolling_writer){job->target, directory, .is_changelog = true, .source = CN_SOURCE_APPEND};
    }
    return cn_vector_edit_open(&view->table->site, view->config, view->indexes, bucket->partition, bucket->bucket,
                               &job->vectors, err);
}

static cenote_status plan(round_state *self, cenote_error *err) {
    cn_splits buckets = self->view->buckets;
    CN_NEW(self->jobs, self->arena, buckets.count, err);
    for (size_t i = 0; i < buckets.count; i++) {
        if (self->spec->skipped && self->spec->skipped[i]) continue;
        cn_compaction_job *job = &self->jobs[self->job_count];
        *job = (cn_compaction_job){.bucket = &buckets.items[i], .effort = self->spec->effort, .view = self->view};
        CN_TRY(cn_compaction_job_divide(job, self->arena, &self->tasks, err));
        if (!job->task_count) continue;
        self->job_count++;
        CN_TRY(equip(self, job, err));
    }
    CN_NEW(self->messages, self->arena, self->job_count, err);
    return CENOTE_OK;
}

static int compare_sizes(const void *left, const void *right) {
    return CN_COMPARE((*(cn_compaction_task *const *)right)->size_bytes,
                      (*(cn_compaction_task *const *)left)->size_bytes);
}

static cenote_status work(void *argument, size_t worker, cenote_error *err) {
    (void)worker;
    round_state *self = argument;
    for (size_t i; !atomic_load(&self->failed) && (i = atomic_fetch_add(&self->next_task, 1)) < self->tasks.count;) {
        cenote_status status = cn_compaction_task_run(self->queue[i], err);
        cenote_progress progress = {"compacting", 0, atomic_fetch_add(&self->done_tasks, 1) + 1, self->tasks.count};
        if (status == CENOTE_OK) status = cn_monitor_report(self->spec->monitor, progress, err);
        if (status != CENOTE_OK) atomic_store(&self->failed, true);
        CN_TRY(status);
    }
    return CENOTE_OK;
}

static cenote_status run_tasks(round_state *self, cenote_error *err) {
    cenote_context *context = self->view->table->site.context;
    CN_TRY(cn_record_reader_init(self->view, self->spec->monitor, self->arena, &self->reader, err));
    CN_NEW(self->queue, self->arena, self->tasks.count, err);
    for (size_t i = 0; i < self->tasks.count; i++) self->queue[i] = &self->tasks.items[i];
    qsort(self->queue, self->tasks.count, sizeof(cn_compaction_task *), compare_sizes);
    double room_bytes = (double)self->view->config->write_buffer_size_bytes + SPARE_BYTES;
    size_t workers = 0;
    for (; workers < CN_MIN(self->tasks.count, context->options.threads); workers++) {
        room_bytes -= cn_rewrite_memory_bytes(self->view->config, self->queue[workers]->files);
        if (room_bytes < 0 && workers > 0) break;
    }
    return cn_parallel_for(context, workers, work, self, err);
}

static void append_files(cn_data_files *to, cn_data_files from) {
    for (size_t i = 0; i < from.count; i++) to->items[to->count++] = from.items[i];
}

static cenote_status describe_job(round_state *self, const cn_compaction_job *job, cn_message *out, cenote_error *err) {
    cn_compaction_task *first = &self->tasks.items[job->first_task], *end = first + job->task_count;
    size_t after_count = 0, changelog_count = 0;
    for (const cn_compaction_task *task = first; task < end; task++) {
        after_count += task->output.files.count + task->upgrades;
        changelog_count += task->changelog.files.count;
    }
    *out = (cn_message){job->bucket->partition, job->bucket->bucket, .total_buckets = job->bucket->total_buckets,
                        .base_snapshot_id = self->view->snapshot ? self->view->snapshot->id : 0};
    CN_NEW(out->compact_before.items, self->arena, job->bucket->files.count, err);
    CN_NEW(out->compact_after.items, self->arena, after_count, err);
    CN_NEW(out->compact_changelog.items, self->arena, changelog_count, err);
    for (cn_compaction_task *task = first; task < end; task++) {
        if (!task->is_continuation) append_files(&out->compact_before, task->files);
        append_files(&out->compact_after, task->upgrades ? task->files : cn_rolling_writer_files(&task->output));
        if (task->upgrades) out->compact_after.items[out->compact_after.count - 1].level = job->pick.level;
        append_files(&out->compact_changelog, cn_rolling_writer_files(&task->changelog));
        cn_rolling_writer_drop_current(&task->output);
        cn_rolling_writer_drop_current(&task->changelog);
        cn_arena_adopt(self->arena, &task->output.arena);
        cn_arena_adopt(self->arena, &task->changelog.arena);
    }
    return CENOTE_OK;
}

typedef struct {
    round_state *round;
    cn_arena *arenas; /* for each job */
} vector_work;

static cenote_status finish_job_vectors(void *argument, size_t index, cenote_error *err) {
    const vector_work *self = argument;
    cn_compaction_job *job = &self->round->jobs[index];
    return cn_vector_edit_finish(job->vectors, &job->target->namer, &self->arenas[index],
                                 &self->round->messages[index].compact_vectors, err);
}

static cenote_status finish_vectors(round_state *self, cenote_error *err) {
    vector_work work = {self, NULL};
    CN_NEW(work.arenas, self->arena, self->job_count, err);
    cenote_status status =
        cn_parallel_for(self->view->table->site.context, self->job_count, finish_job_vectors, &work, err);
    for (size_t i = 0; i < self->job_count; i++) cn_arena_adopt(self->arena, &work.arenas[i]);
    return status;
}

cenote_status cn_compaction_round(const cn_round_spec *spec, cn_arena *arena, cn_messages *out, cenote_error *err) {
    CN_AUTO(round_state) self = {.spec = spec, .view = spec->view, .arena = arena};
    CN_TRY(plan(&self, err));
    cenote_status status = self.job_count && !spec->dry_run ? run_tasks(&self, err) : CENOTE_OK;
    for (size_t i = 0; i < self.job_count; i++) CN_TRY(describe_job(&self, &self.jobs[i], &self.messages[i], err));
    if (status == CENOTE_OK) status = finish_vectors(&self, err);
    cn_messages messages = {self.messages, self.job_count};
    if (status == CENOTE_OK)
        *out = messages;
    else
        cn_staged_discard(spec->view->table, messages, NULL, 0);
    return status;
}
