/* commit.c: the attempts of a commit, and what becomes of its metadata files.
 * I1. Every file that a snapshot reaches is durable before that snapshot is published.
 * I2. A writer that loses the race for an id checks for conflicts again, against the winner, and retries.
 * I3. Once a publication's outcome is unknown, only the snapshot at its id can settle it. Until one does, no other
 *     snapshot is tried and nothing is deleted. */
#include "table/commit.h"

#include "base/monitor.h"
#include "base/pool.h"
#include "table/commit/draft.h"

#define SETTLE_ROUNDS 4
#define MAX_WAIT_FACTOR 8
#define RECENT_MS ((int64_t)24 * 60 * 60 * 1000)

typedef enum { ATTEMPT_FAILED, ATTEMPT_LOST, ATTEMPT_UNKNOWN, ATTEMPT_PUBLISHED, ATTEMPT_NOT_NEEDED } attempt_end;

typedef struct {
    cn_commit_job job;
    cn_ledger *ledger;
    bool is_first;       /* of the commit's snapshots: the one that answers for identifier and if-snapshot */
    bool shared_stored;  /* the job's files are durable */
    bool shared_started; /* some of them may exist */
    int64_t searched_id; /* no snapshot up to this one makes the commit a repeat */
} committer;

static void committer_clear(committer *self) { cn_commit_job_clear(&self->job); }

/* Best effort: what stays behind is an orphan, which harms nothing. */
static void discard(const cn_site *site, const cn_pending_files *files) {
    CN_AUTO_FREE const char **paths = calloc(files->count + 1, sizeof *paths);
    cenote_error problem;
    for (size_t i = 0; paths && i < files->count; i++) paths[i] = files->items[i].path;
    if (paths && files->count > 0 && cn_store_delete(site->store, paths, files->count, &problem) != CENOTE_OK)
        cn_log(site->context, CENOTE_LOG_INFO, "unused manifests are left behind: %s", problem.message);
}

/* Sets `found` if the user's newest commit shows that this one was made before. */
static cenote_status find_repeat(committer *self, const cn_snapshot *latest, bool *found, cenote_error *err) {
    const cn_commit_spec *spec = self->job.spec;
    cn_user_commit last;
    CN_TRY(cn_last_commit_of(self->job.writer.site, latest, self->searched_id, self->job.user,
                             spec->identifier == CN_BATCH_IDENTIFIER, &last, err));
    self->searched_id = latest ? latest->id : 0;
    *found = last.snapshot_id && last.identifier >= spec->identifier;
    if (*found) self->job.result->snapshot_id = last.snapshot_id;
    return CENOTE_OK;
}

typedef struct {
    const cn_manifest_writer *writer;
    cn_manifest_entries entries;
    bool all_are_new;
} file_search;

static cenote_status confirm_file(void *argument, size_t index, cenote_error *err) {
    const file_search *search = argument;
    const cn_manifest_entry *entry = &search->entries.items[index];
    const cn_site *site = search->writer->site;
    CN_AUTO(cn_arena) scratch = {0};
    const char *path;
    bool exists;
    /* Above level 0 it may be an existing file at a new level, under another writer's spelling of the partition. */
    if (entry->kind != CN_ENTRY_ADD || (entry->file.level > 0 && !search->all_are_new)) return CENOTE_OK;
    CN_TRY(cn_bucket_path(site, search->writer->config, entry->partition, entry->bucket, CN_SPELLING_JAVA, &scratch,
                          &path, err));
    CN_TRY(cn_data_file_path(path, &entry->file, &scratch, &path, err));
    CN_TRY(cn_store_exists(site->store, path, &exists, err));
    if (exists) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "%s does not exist: its write was aborted, cleaned up or for another table",
                   path);
}

/* Decides, from the parent alone, whether there is anything to do and whether it may be done. */
static cenote_status admit(committer *self, const cn_snapshot *parent, bool is_retry, bool *needed, cenote_error *err) {
    const cn_commit_spec *spec = self->job.spec;
    const cn_change *change = self->job.change;
    cn_commit_result *result = self->job.result;
    int64_t parent_id = parent ? parent->id : 0;
    bool repeat = false;
    if (self->is_first && spec->has_identifier && !spec->may_repeat_identifier)
        CN_TRY(find_repeat(self, parent, &repeat, err));
    *needed = !repeat;
    if (repeat) {
        result->outcome = CN_COMMIT_ALREADY_DONE;
        result->files_in_use = !spec->fresh_files;
        return CENOTE_OK;
    }
    result->files_in_use |= spec->fate == CN_STAGED_COMMITTED;
    if (spec->fate == CN_STAGED_COMMITTED) return cn_fail(err, CENOTE_CONFLICT, "these files were committed before");
    if (self->is_first && spec->has_if_snapshot && parent_id != spec->if_snapshot_id)
        return cn_fail(err, CENOTE_CONFLICT, "the latest snapshot is %" PRId64 ", not %" PRId64, parent_id,
                       spec->if_snapshot_id);
    if (self->is_first && spec->has_if_snapshot && spec->if_snapshot && !cn_snapshot_same(parent, spec->if_snapshot))
        return cn_fail(err, CENOTE_CONFLICT, "snapshot %" PRId64 " was replaced meanwhile", parent_id);
    if (cn_change_is_empty(change) && (change->kind != CN_COMMIT_APPEND || change->config->ignore_empty_commit)) {
        result->snapshot_id = parent_id;
        *needed = false;
        return CENOTE_OK;
    }
    if (spec->fresh_files || spec->dry_run || is_retry) return CENOTE_OK;
    file_search search = {&self->job.writer, change->entries, spec->is_staged && change->replaces};
    return cn_parallel_for(self->job.writer.site->context, change->entries.count, confirm_file, &search, err);
}

static cenote_status store_files(committer *self, const cn_draft *draft, cenote_error *err) {
    CN_AUTO(cn_pending_files) files = {0};
    for (size_t i = 0; i < draft->files.count; i++) CN_TRY(CN_VEC_PUSH(&files, draft->files.items[i], err));
    for (size_t i = 0; !self->shared_stored && i < self->job.files.count; i++)
        CN_TRY(CN_VEC_PUSH(&files, self->job.files.items[i], err));
    self->shared_started = true;
    CN_TRY(cn_pending_files_store(self->job.writer.site, &files, err));
    self->shared_stored = true;
    return CENOTE_OK;
}

/* After an unknown outcome. While the id is free the first request may still land, so the same snapshot is offered
 * again; a refusal of that proves nothing about the first. */
static attempt_end settle(committer *self, cn_draft *draft) {
    const cn_site *site = self->job.writer.site;
    const cn_table_config *config = self->job.writer.config;
    for (int64_t round = 0; round < SETTLE_ROUNDS; round++) {
        const cn_snapshot *stored;
        cn_sleep_ms(site->context,
                    CN_MIN(config->commit_min_wait_ms, config->commit_max_wait_ms / (1 + round * round)) * round *
                        round);
        if (cn_snapshot_find(site, draft->snapshot.id, &draft->arena, &stored, NULL) != CENOTE_OK) continue;
        if (stored) return cn_snapshot_same(stored, &draft->snapshot) ? ATTEMPT_PUBLISHED : ATTEMPT_LOST;
        if (self->ledger->publish(self->ledger, &draft->publication, &self->job.result->exclusive, NULL) == CENOTE_OK)
            return ATTEMPT_PUBLISHED;
    }
    return ATTEMPT_UNKNOWN;
}

static cenote_status publish(committer *self, cn_draft *draft, attempt_end *end, cenote_error *err) {
    CN_TRY(store_files(self, draft, err));
    CN_TRY(cn_monitor_check(self->job.spec->monitor, err));
    cenote_status status = self->ledger->publish(self->ledger, &draft->publication, &self->job.result->exclusive, err);
    if (status == CENOTE_OK) *end = ATTEMPT_PUBLISHED;
    if (status == CENOTE_CONFLICT) *end = ATTEMPT_LOST;
    if (status == CENOTE_OUTCOME_UNKNOWN) *end = settle(self, draft);
    if (*end == ATTEMPT_PUBLISHED || *end == ATTEMPT_LOST) return CENOTE_OK;
    return cn_context(status, err, "publishing snapshot %" PRId64, draft->snapshot.id);
}

static void count_files(cn_manifest_entries delta, cn_commit_result *result) {
    for (size_t i = 0; i < delta.count; i++) {
        bool added = delta.items[i].kind == CN_ENTRY_ADD;
        int64_t *rows = added ? &result->rows_added : &result->rows_removed;
        *rows = (int64_t)((uint64_t)*rows + (uint64_t)delta.items[i].file.row_count);
        ++*(added ? &result->files_added : &result->files_removed);
    }
}

void cn_commit_count_removed(cn_data_files files, cn_commit_result *result) {
    result->snapshot_id += result->outcome != CN_COMMIT_DRY_RUN;
    result->outcome = CN_COMMIT_DRY_RUN;
    for (size_t i = 0; i < files.count; i++)
        count_files((cn_manifest_entries){&(cn_manifest_entry){.kind = CN_ENTRY_DELETE, .file = files.items[i]}, 1},
                    result);
}

static void report(const committer *self, const cn_draft *draft) {
    cn_commit_result *result = self->job.result;
    const cn_snapshot *parent = draft->publication.parent;
    result->outcome = self->job.spec->dry_run ? CN_COMMIT_DRY_RUN : CN_COMMITTED;
    result->snapshot_id = draft->snapshot.id;
    count_files(draft->publication.delta, result);
    if (parent && !cn_snapshot_is_ours(parent))
        result->foreign_writer |= parent->time_ms > cn_now_ms(self->job.writer.site->context) - RECENT_MS;
}

/* A parent's manifests go when it expires. That is a lost race, not damage, if it is no longer the latest. */
static bool was_overtaken(const committer *self, cn_draft *draft) {
    const cn_snapshot *latest;
    return self->ledger->latest(self->ledger, NULL, &draft->arena, &latest, NULL) == CENOTE_OK &&
           !cn_snapshot_same(latest, draft->publication.parent);
}

static cenote_status attempt(committer *self, bool is_retry, attempt_end *end, cenote_error *err) {
    const cn_commit_spec *spec = self->job.spec;
    CN_AUTO(cn_draft) draft = {0};
    bool needed;
    /* An unconfirmed parent will do only where publishing is what decides. */
    bool may_assume =
        self->is_first && !is_retry && !spec->has_identifier && !spec->dry_run && !cn_change_is_empty(self->job.change);
    *end = ATTEMPT_FAILED;
    CN_TRY(cn_monitor_report(spec->monitor, (cenote_progress){.step = "committing"}, err));
    CN_TRY(self->ledger->latest(self->ledger, may_assume ? spec->base : NULL, &draft.arena, &draft.publication.parent,
                                err));
    CN_TRY(admit(self, draft.publication.parent, is_retry, &needed, err));
    if (!needed) {
        *end = ATTEMPT_NOT_NEEDED;
        return CENOTE_OK;
    }
    cenote_status status = cn_draft_prepare(&self->job, is_retry, &draft, err);
    if (status == CENOTE_NOT_FOUND && was_overtaken(self, &draft)) *end = ATTEMPT_LOST;
    if (status != CENOTE_OK) return *end == ATTEMPT_LOST ? CENOTE_OK : status;

    if (spec->dry_run)
        *end = ATTEMPT_NOT_NEEDED;
    else
        status = publish(self, &draft, end, err);
    if (*end == ATTEMPT_FAILED || *end == ATTEMPT_LOST) discard(self->job.writer.site, &draft.files);
    if (*end == ATTEMPT_PUBLISHED || *end == ATTEMPT_NOT_NEEDED) report(self, &draft);
    return status;
}

cn_retries cn_retries_start(const cenote_context *context, const cn_table_config *config) {
    return (cn_retries){context, config, cn_monotonic_ms(context), 0};
}

/* The window stops growing early, or a writer that has lost often would keep losing to newcomers. */
cenote_status cn_retries_wait(cn_retries *self, int64_t attempt_ms, cenote_error *err) {
    const cn_table_config *config = self->config;
    int64_t spent_ms = cn_monotonic_ms(self->context) - self->first_ms;
    if (++self->losses > config->commit_max_retries || spent_ms >= config->commit_timeout_ms)
        return cn_fail(err, CENOTE_CONFLICT,
                       "other writers won all %" PRId64 " attempts in %" PRId64
                       " ms; commit.timeout and commit.max-retries set the limits",
                       self->losses, spent_ms);
    int64_t unit_ms = CN_MIN(CN_MAX(config->commit_min_wait_ms, attempt_ms), INT32_MAX);
    int64_t window_ms = CN_MIN(unit_ms * CN_MIN(self->losses, MAX_WAIT_FACTOR), config->commit_max_wait_ms);
    cn_sleep_ms(self->context, (int64_t)cn_random_below(self->context, (uint64_t)window_ms + 1));
    return CENOTE_OK;
}

static cenote_status attempt_until_decided(committer *self, attempt_end *end, cenote_error *err) {
    const cenote_context *context = self->job.writer.site->context;
    for (cn_retries retries = cn_retries_start(context, self->job.writer.config);;) {
        int64_t start_ms = cn_monotonic_ms(context);
        self->job.result->attempts++;
        CN_TRY(attempt(self, retries.losses > 0, end, err));
        if (*end != ATTEMPT_LOST) return CENOTE_OK;
        CN_TRY(cn_retries_wait(&retries, cn_monotonic_ms(context) - start_ms, err));
    }
}

static cenote_status commit_change(const cn_commit_job *job, const cn_change *change, cn_ledger *ledger, bool is_first,
                                   cenote_error *err) {
    CN_AUTO(committer) self = {.job = *job, .ledger = ledger, .is_first = is_first};
    attempt_end end;
    self.job.change = change;
    cenote_status status = attempt_until_decided(&self, &end, err);
    if (end == ATTEMPT_PUBLISHED || end == ATTEMPT_UNKNOWN)
        job->result->files_in_use = true;
    else if (self.shared_started)
        discard(job->writer.site, &self.job.files);
    return status;
}

cenote_status cn_commit(const cn_site *site, cn_ledger *ledger, const cn_table_config *config,
                        const cn_commit_spec *spec, cn_commit_result *result, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_change) files = {0};
    CN_AUTO(cn_change) compaction = {0};
    *result = (cn_commit_result){.outcome = CN_COMMIT_SKIPPED_EMPTY, .exclusive = true};
    CN_TRY(cn_change_build(config, spec, false, &arena, &files, err));
    CN_TRY(cn_change_build(config, spec, true, &arena, &compaction, err));

    cn_namer namer;
    cn_namer_init(&namer, site->context);
    cn_commit_job job = {{site, config, &namer}, spec, .user = spec->user, .result = result};
    const char *prefix = config->commit_user_prefix;
    if (!job.user)
        CN_SET(job.user, prefix ? cn_arena_printf(&arena, "%s_%s", prefix, namer.uuid.text) : namer.uuid.text, err);

    if (cn_change_is_empty(&compaction)) return commit_change(&job, &files, ledger, true, err);
    if (cn_change_is_empty(&files)) return commit_change(&job, &compaction, ledger, true, err);
    CN_TRY(commit_change(&job, &files, ledger, true, err));
    if (result->outcome == CN_COMMITTED)
        return cn_context(commit_change(&job, &compaction, ledger, false, err), err,
                          "the rows are committed as snapshot %" PRId64 ", but not their compaction",
                          result->snapshot_id);
    /* A dry run cannot check a compaction of files that it did not publish. */
    if (result->outcome == CN_COMMIT_DRY_RUN) {
        result->snapshot_id++;
        count_files(compaction.entries, result);
    }
    return CENOTE_OK;
}
