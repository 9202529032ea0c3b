/* compact.c: rounds of compaction, until one is committed.
 * I1. After a lost race only the buckets that the winner touched are compacted again.
 * I2. What follows a write is redone only while that write's files are on level 0, so it ends however many others
 *     keep writing. */
#include "table/compact.h"

#include "base/compress.h"
#include "table/compact/round.h"
#include "table/staged_files.h"

typedef struct {
    const cn_table *table;
    const cn_compact_spec *spec;
    cn_bucket_view view;
    CN_VEC(cn_message) done;
    CN_VEC(uint64_t) fingerprints; /* for each of them, of the bucket that it was made from */
    cn_arena arena;                /* holds what they point to, but for the view at hand */
    cn_map awaited;                /* after a write: the names of the level-0 files that the first round saw */
    bool has_looked, keep_files;
} compactor;

static cn_messages done_messages(const compactor *self) { return (cn_messages){self->done.items, self->done.count}; }

static void compactor_clear(compactor *self) {
    if (!self->keep_files) cn_staged_discard(self->table, done_messages(self), NULL, 0);
    free(self->done.items);
    free(self->fingerprints.items);
    cn_map_clear(&self->awaited);
    cn_bucket_view_clear(&self->view);
    cn_arena_clear(&self->arena);
}

/* Changes with anything but new level-0 files. It only saves work: the commit's checks decide. */
static uint64_t fingerprint(const cn_split *bucket) {
    uint64_t sum = 0;
    for (const cn_data_file *file = bucket->files.items; file < bucket->files.items + bucket->files.count; file++) {
        if (file->level > 0) sum += cn_crc32((uint32_t)file->level, cn_bytes_of(file->name));
        if (file->vector.index) sum += cn_crc32(0, cn_bytes_of(file->vector.index->name));
    }
    return sum;
}

/* The view's buckets, numbered by where they are. */
typedef struct {
    cn_map numbers, file_names;
    cn_buffer key;
} directory;

static void directory_clear(directory *self) {
    cn_map_clear(&self->numbers);
    cn_map_clear(&self->file_names);
    cn_buffer_clear(&self->key);
}

static cenote_status set_key(directory *self, cn_bytes partition, int32_t bucket, cenote_error *err) {
    self->key.size = 0;
    cn_buffer_append(&self->key, &bucket, sizeof bucket);
    cn_buffer_append(&self->key, partition.data, partition.size);
    return cn_buffer_check(&self->key, err);
}

static cenote_status directory_fill(directory *self, const cn_bucket_view *view, cenote_error *err) {
    for (size_t i = 0; i < view->buckets.count; i++) {
        CN_TRY(set_key(self, view->buckets.items[i].partition, view->buckets.items[i].bucket, err));
        CN_TRY(cn_map_add(&self->numbers, cn_buffer_bytes(&self->key), NULL, NULL, err));
    }
    for (size_t i = 0; i < view->entries.count; i++)
        CN_TRY(cn_map_add(&self->file_names, cn_bytes_of(view->entries.items[i].file.name), NULL, NULL, err));
    return CENOTE_OK;
}

/* Sets `numbers` to the bucket of each finished message that may still be committed, and to -1 for the others. */
static cenote_status find_survivors(const compactor *self, ptrdiff_t *numbers, size_t *count, cenote_error *err) {
    CN_AUTO(directory) now = {0};
    CN_TRY(directory_fill(&now, &self->view, err));
    for (size_t i = 0; i < self->done.count; i++) {
        const cn_message *message = &self->done.items[i];
        CN_TRY(set_key(&now, message->partition, message->bucket, err));
        ptrdiff_t number = cn_map_find(&now.numbers, cn_buffer_bytes(&now.key));
        bool holds = number >= 0 && fingerprint(&self->view.buckets.items[number]) == self->fingerprints.items[i];
        for (size_t f = 0; holds && f < message->compact_before.count; f++)
            holds = cn_map_find(&now.file_names, cn_bytes_of(message->compact_before.items[f].name)) >= 0;
        numbers[i] = holds ? number : -1;
        *count += holds;
    }
    return CENOTE_OK;
}

/* If all seem to hold although the commit was refused, none is trusted. */
static cenote_status drop_outdated(compactor *self, bool was_refused, bool *skipped, cenote_error *err) {
    CN_AUTO_FREE ptrdiff_t *numbers = NULL;
    size_t survivors = 0, kept = 0;
    CN_SET(numbers, calloc(self->done.count, sizeof *numbers), err);
    CN_TRY(find_survivors(self, numbers, &survivors, err));
    for (size_t i = 0; i < self->done.count; i++) {
        if (numbers[i] < 0 || (was_refused && survivors == self->done.count)) {
            cn_staged_discard(self->table, (cn_messages){&self->done.items[i], 1}, NULL, 0);
            continue;
        }
        skipped[numbers[i]] = true;
        self->fingerprints.items[kept] = self->fingerprints.items[i];
        self->done.items[kept++] = self->done.items[i];
    }
    self->done.count = self->fingerprints.count = kept;
    return CENOTE_OK;
}

static cenote_status skip_unawaited(compactor *self, bool *skipped, cenote_error *err) {
    for (size_t b = 0; b < self->view.buckets.count; b++) {
        cn_data_files files = self->view.buckets.items[b].files;
        bool is_awaited = !self->has_looked;
        for (const cn_data_file *file = files.items; file < files.items + files.count; file++) {
            if (file->level > 0) continue;
            if (!self->has_looked) CN_TRY(cn_map_add(&self->awaited, cn_bytes_of(file->name), NULL, NULL, err));
            is_awaited |= cn_map_find(&self->awaited, cn_bytes_of(file->name)) >= 0;
        }
        skipped[b] |= !is_awaited;
    }
    self->has_looked = true;
    return CENOTE_OK;
}

/* Messages come in the order of the view's buckets. */
static void note_done(compactor *self, cn_messages messages) {
    const cn_split *bucket = self->view.buckets.items;
    for (const cn_message *message = messages.items; message < messages.items + messages.count; message++) {
        while (bucket->bucket != message->bucket || !cn_bytes_equal(bucket->partition, message->partition)) bucket++;
        self->fingerprints.items[self->fingerprints.count++] = fingerprint(bucket);
        self->done.items[self->done.count++] = *message;
    }
}

static cenote_status prepare(compactor *self, bool was_refused, cenote_error *err) {
    const cn_compact_spec *spec = self->spec;
    cn_arena_adopt(&self->arena, &self->view.arena);
    cn_bucket_view_clear(&self->view);
    CN_TRY(cn_bucket_view_load(self->table, spec->buckets, &self->view, err));
    size_t count = self->view.buckets.count;
    bool *skipped;
    CN_NEW(skipped, &self->view.arena, count, err);
    if (self->done.count) CN_TRY(drop_outdated(self, was_refused, skipped, err));
    if (!self->done.count) cn_arena_clear(&self->arena);
    if (spec->effort == CN_EFFORT_ROUTINE) CN_TRY(skip_unawaited(self, skipped, err));
    CN_TRY(CN_VEC_RESERVE(&self->done, count, err));
    CN_TRY(CN_VEC_RESERVE(&self->fingerprints, count, err));
    cn_round_spec round = {&self->view, skipped, spec->effort, .dry_run = spec->commit.dry_run,
                           .monitor = spec->commit.monitor};
    cn_messages messages;
    CN_TRY(cn_compaction_round(&round, &self->arena, &messages, err));
    note_done(self, messages);
    return CENOTE_OK;
}

static cenote_status commit(compactor *self, cn_commit_result *result, cenote_error *err) {
    const cn_bucket_view *view = &self->view;
    *result = (cn_commit_result){CN_COMMIT_SKIPPED_EMPTY, view->snapshot ? view->snapshot->id : 0, .exclusive = true};
    if (!self->done.count) return CENOTE_OK;
    cn_commit_spec spec = self->spec->commit;
    for (size_t i = 0; spec.dry_run && i < self->done.count; i++)
        cn_commit_count_removed(self->done.items[i].compact_before, result);
    if (spec.dry_run) return CENOTE_OK;
    spec.messages = done_messages(self);
    spec.fresh_files = spec.may_repeat_identifier = true;
    spec.base = view->snapshot;
    spec.base_manifests = &view->manifests;
    spec.base_entries = &view->entries;
    cenote_status status = cn_commit(&self->table->site, self->table->ledger, view->config, &spec, result, err);
    self->keep_files = status == CENOTE_OK || status == CENOTE_OUTCOME_UNKNOWN;
    return status;
}

cenote_status cn_compact(const cn_table *table, const cn_compact_spec *spec, cn_commit_result *result,
                         cenote_error *err) {
    CN_AUTO(compactor) self = {.table = table, .spec = spec};
    cn_retries retries = cn_retries_start(table->site.context, &table->config);
    *result = (cn_commit_result){.outcome = CN_COMMIT_SKIPPED_EMPTY, .exclusive = true};
    for (bool was_refused = false;;) {
        cenote_status status = prepare(&self, was_refused, err);
        was_refused = status == CENOTE_OK;
        if (status == CENOTE_OK) status = commit(&self, result, err);
        if (!cn_bucket_view_lost_race(&self.view, status)) return status;
        if (spec->gives_way) return CENOTE_OK;
        CN_TRY(cn_retries_wait(&retries, 0, err));
    }
}

cenote_status cn_compact_prepare(const cn_table *table, const cn_compact_spec *spec, cn_buffer *out,
                                 cenote_error *err) {
    CN_AUTO(compactor) self = {.table = table, .spec = spec};
    CN_TRY(prepare(&self, false, err));
    CN_TRY(cn_messages_serialize(done_messages(&self), out, err));
    self.keep_files = true;
    return CENOTE_OK;
}
