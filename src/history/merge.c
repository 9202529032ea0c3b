/* merge.c: the net change is the difference of the two snapshots. Under an engine that folds, a difference of rows is
 * not what was added to them, so the source's own records are replayed while it still has them all.
 * I1. A row is removed only if the target has it exactly as the base had.
 * I2. If the source removed every row of a partition, the target may have no others there. */
#include "history/merge.h"

#include "history/forward_trace.h"
#include "merge/engine.h"
#include "table/changes/diff.h"
#include "table/edit/rewrite.h"
#include "table/read.h"

typedef enum {
    BY_UPSERTS,   /* changed rows and -D records are written */
    BY_REPLAY,    /* the source's records are written */
    BY_REWRITING, /* old rows are taken out of their files, and new ones written */
} method;

typedef struct {
    cn_branch_merge *merge;
    cn_edit *edit;
    const cn_snapshot *base, *head;
    cn_scan *source;
    method method;
    cn_row_set removed;
    CN_VEC(uint64_t) removed_counts; /* numbered as the merge's partitions are */
    bool adds_rows;
    bool lacks_history; /* it rewrites only because the source has expired snapshots */
} merger;

static void merger_clear(merger *self) {
    cn_scan_release(self->source);
    cn_row_set_clear(&self->removed);
    free(self->removed_counts.items);
}

void cn_branch_merge_clear(cn_branch_merge *merge) {
    cn_scan_ref_clear(&merge->target);
    cn_map_clear(&merge->partitions);
}

static int64_t first_id(const merger *self) { return self->base ? self->base->id + 1 : 1; }

/* Adds the names of a snapshot's live files, and sets `lowest` to their least number that is `from` or more. */
static cenote_status add_file_names(const cn_scan *scan, const cn_snapshot *snapshot, size_t from, cn_map *names,
                                    size_t *lowest, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_splits buckets;
    *lowest = SIZE_MAX;
    CN_TRY(cn_inventory_live((cn_inventory){.scan = scan}, snapshot, &arena, &buckets, err));
    for (const cn_split *bucket = buckets.items; bucket < buckets.items + buckets.count; bucket++)
        for (size_t i = 0, number; i < bucket->files.count; i++) {
            CN_TRY(cn_map_add(names, cn_bytes_of(bucket->files.items[i].name), &number, NULL, err));
            if (number >= from) *lowest = CN_MIN(*lowest, number);
        }
    return CENOTE_OK;
}

/* Whether the target has files that the source added after the base. */
static cenote_status shares_new_files(const merger *self, bool *out, cenote_error *err) {
    CN_AUTO(cn_map) names = {0};
    size_t lowest;
    CN_TRY(add_file_names(self->source, self->base, 0, &names, &lowest, err));
    size_t base_count = names.keys.count;
    CN_TRY(add_file_names(self->source, self->head, 0, &names, &lowest, err));
    size_t source_count = names.keys.count;
    CN_TRY(add_file_names(self->merge->target, self->edit->snapshot, base_count, &names, &lowest, err));
    *out = lowest < source_count;
    return CENOTE_OK;
}

/* A fast-forward past the base is seen in shared snapshots. Once either side has expired those, it is seen in its
 * trace; or if another implementation made it, in shared files until they are compacted. */
static cenote_status check_not_forwarded(const merger *self, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    const cn_site *target = &self->edit->table->site, *source = &self->source->table->site;
    const cn_snapshot *latest = self->edit->snapshot, *ours, *theirs;
    const char *trace;
    bool shares_files;
    if (!latest || latest->id < first_id(self)) return CENOTE_OK;
    CN_TRY(cn_snapshot_find(target, first_id(self), &scratch, &ours, err));
    CN_TRY(cn_snapshot_find(source, first_id(self), &scratch, &theirs, err));
    if (ours && theirs) return CENOTE_OK;
    CN_TRY(shares_new_files(self, &shares_files, err));
    if (shares_files)
        return cn_fail(err, CENOTE_CONFLICT,
                       "'%s' and branch '%s' share files from a fast-forward whose snapshots have expired, so what is "
                       "left to merge is not known; fork again, and make the newer changes there",
                       target->branch, source->branch);
    CN_TRY(cn_forward_trace_find(target, (cn_traced_commit){first_id(self), self->base, ours ? ours : theirs}, &scratch,
                                 &trace, err));
    if (!trace) return CENOTE_OK;
    return cn_fail(err, CENOTE_CONFLICT,
                   "'%s' and branch '%s' may share commits from a fast-forward whose snapshots have expired, so what "
                   "is left to merge is not known; fork again, or if it copied none of that branch's, delete %s",
                   target->branch, source->branch, trace);
}

/* Upserts alone never lower a key's sequence fields. After a removal or an overwrite they can be lower, and the new row
 * would lose to the one that it is to replace. */
static cenote_status may_remove_rows(const merger *self, const cn_snapshot *snapshot, cn_arena *scratch, bool *out,
                                     cenote_error *err) {
    cn_splits added = {0};
    if (snapshot->commit_kind == CN_COMMIT_APPEND)
        CN_TRY(cn_inventory_listed((cn_inventory){.scan = self->source}, snapshot->delta_list, scratch, &added, err));
    for (const cn_split *bucket = added.items; bucket < added.items + added.count; bucket++)
        for (size_t i = 0; i < bucket->files.count; i++) *out |= bucket->files.items[i].delete_row_count != 0;
    return CENOTE_OK;
}

static cenote_status choose_method(merger *self, cenote_error *err) {
    const cn_table_config *config = &self->edit->table->config;
    bool picks = cn_table_has_key(config) && config->merge_engine == CN_ENGINE_DEDUPLICATE;
    self->method = cn_engine_folds(config) ? BY_REPLAY : picks ? BY_UPSERTS : BY_REWRITING;
    if (picks && config->sequence.count == 0) return CENOTE_OK;
    for (int64_t id = first_id(self); self->method != BY_REWRITING && id <= self->head->id; id++) {
        CN_AUTO(cn_arena) scratch = {0};
        const cn_snapshot *snapshot;
        CN_TRY(cn_snapshot_find(&self->source->table->site, id, &scratch, &snapshot, err));
        bool rewrites = !snapshot || snapshot->commit_kind == CN_COMMIT_OVERWRITE;
        if (!rewrites && picks) CN_TRY(may_remove_rows(self, snapshot, &scratch, &rewrites, err));
        if (rewrites) self->method = BY_REWRITING;
        self->lacks_history = !snapshot;
    }
    return CENOTE_OK;
}

static bool writes_deletes(const merger *self) {
    return self->method == BY_UPSERTS && !self->edit->table->config.ignore_delete;
}

static cenote_status note_removed(merger *self, const cn_batch *rows, cenote_error *err) {
    CN_AUTO(cn_block_ref) ids = NULL;
    CN_AUTO(cn_buffer) partition = {0};
    size_t number;
    CN_TRY(cn_row_ids(self->edit->table->site.context, rows, self->source->columns, &ids, err));
    CN_TRY(cn_row_set_add(&self->removed, (const cn_row_id *)ids->data, NULL, rows->length, err));
    cn_row_encode_at(&self->source->config->partition, rows, 0, &partition);
    CN_TRY(cn_buffer_check(&partition, err));
    CN_TRY(cn_map_add(&self->merge->partitions, cn_buffer_bytes(&partition), &number, NULL, err));
    if (number == self->removed_counts.count) CN_TRY(CN_VEC_PUSH(&self->removed_counts, 0, err));
    self->removed_counts.items[number] += rows->length;
    return CENOTE_OK;
}

static cenote_status take_difference(merger *self, cn_diff_spec spec, cenote_error *err) {
    CN_AUTO(cn_stream_ref) rows = NULL;
    CN_AUTO(cn_batch) batch = {0};
    CN_TRY(cn_diff_open(&spec, &rows, err));
    for (;;) {
        CN_TRY(cn_stream_next(rows, &batch, err));
        if (!batch.length) return CENOTE_OK;
        cn_column *kinds = &batch.children[batch.child_count - 1];
        bool is_removal = cn_is_retract(*(const int8_t *)kinds->values);
        self->adds_rows |= !is_removal;
        if (is_removal) CN_TRY(note_removed(self, &batch, err));
        if (is_removal && !writes_deletes(self)) continue;
        if (!cn_table_has_key(self->source->config)) cn_column_clear(&batch.children[--batch.child_count]);
        CN_TRY(cn_edit_write(self->edit, &batch, err));
    }
}

static cenote_status replay_snapshot(merger *self, int64_t id, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_stream_ref) records = NULL;
    CN_AUTO(cn_batch) batch = {0};
    const cn_snapshot *snapshot;
    cn_splits files;
    CN_TRY(cn_snapshot_at_id(&self->source->table->site, id, &arena, &snapshot, err));
    if (snapshot->commit_kind != CN_COMMIT_APPEND) return CENOTE_OK;
    CN_TRY(cn_inventory_listed((cn_inventory){.scan = self->source}, snapshot->delta_list, &arena, &files, err));
    CN_TRY(cn_scan_read_files(self->source, files, CN_READ_RECORDS, &records, err));
    for (;;) {
        CN_TRY(cn_stream_next(records, &batch, err));
        if (!batch.length) return CENOTE_OK;
        CN_TRY(cn_edit_write(self->edit, &batch, err));
    }
}

static cenote_status write_changes(merger *self, cenote_error *err) {
    cn_diff_spec spec = {{.scan = self->source}, self->base, self->head, .whole_rows = self->method == BY_REWRITING};
    /* A key that moved to another partition must leave the old one first. */
    if (self->method != BY_REPLAY && self->source->config->bucket_mode != CN_BUCKETS_CROSS_PARTITION)
        return take_difference(self, spec, err);
    spec.side = CN_DIFF_REMOVED;
    CN_TRY(take_difference(self, spec, err));
    spec.side = CN_DIFF_ADDED;
    if (self->method != BY_REPLAY) return take_difference(self, spec, err);
    for (int64_t id = first_id(self); id <= self->head->id; id++) CN_TRY(replay_snapshot(self, id, err));
    return CENOTE_OK;
}

static cenote_status conflict(const merger *self, const char *what, cenote_error *err) {
    return cn_fail(err, CENOTE_CONFLICT, "branch '%s' has %s that '%s' has changed too; nothing was merged%s",
                   self->source->table->site.branch, what, self->edit->table->site.branch,
                   self->lacks_history ? ". The branch has expired snapshots since its fork, so under this table's "
                                         "merge rules its rows can only replace unchanged ones: write its changes to "
                                         "the target again. A consumer on a branch keeps such snapshots"
                                       : "");
}

/* Adds to counts[n] the rows of the merge's partition number n. */
static cenote_status count_rows(const merger *self, cn_table *table, const cn_snapshot *snapshot, uint64_t *counts,
                                cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_scan_ref) scan = NULL;
    cn_splits buckets;
    cn_scan_spec spec = {(const char *const[]){NULL}, .pinned = true, .levels = CN_LEVELS_ALL,
                         .monitor = self->source->monitor};
    CN_TRY(cn_scan_open(table, &spec, &scan, err));
    CN_TRY(cn_inventory_live((cn_inventory){scan, &self->merge->partitions, false}, snapshot, &arena, &buckets, err));
    for (cn_split *bucket = buckets.items; bucket < buckets.items + buckets.count; bucket++) {
        cn_stream *rows;
        CN_TRY(cn_scan_read_files(scan, (cn_splits){bucket, 1}, CN_READ_ROWS, &rows, err));
        CN_TRY(cn_rows_count(rows, &counts[cn_map_find(&self->merge->partitions, bucket->partition)], err));
    }
    return CENOTE_OK;
}

static cenote_status check_emptied_partitions(const merger *self, cenote_error *err) {
    size_t count = self->removed_counts.count;
    uint64_t *at_base, *at_target;
    CN_NEW(at_base, &self->edit->arena, count, err);
    CN_NEW(at_target, &self->edit->arena, count, err);
    CN_TRY(count_rows(self, self->source->table, self->base, at_base, err));
    CN_TRY(count_rows(self, self->edit->table, self->edit->snapshot, at_target, err));
    for (size_t i = 0; i < count; i++)
        if (at_base[i] == self->removed_counts.items[i] && at_target[i] != at_base[i])
            return conflict(self,
                            self->source->config->partition.count ? "emptied or overwritten a partition"
                                                                  : "emptied or overwritten the table",
                            err);
    return CENOTE_OK;
}

/* Takes the target's rows out of the set of removed ones. */
static cenote_status find_removed(const cn_rewrite *rewrite, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_stream_ref) rows = NULL;
    CN_AUTO(cn_batch) batch = {0};
    cn_splits buckets;
    CN_TRY(cn_inventory_live((cn_inventory){rewrite->scan, rewrite->partitions, false}, rewrite->edit->snapshot, &arena,
                             &buckets, err));
    CN_TRY(cn_scan_read_files(rewrite->scan, buckets, CN_READ_ROWS, &rows, err));
    while (rewrite->rows->row_count) {
        CN_AUTO(cn_block_ref) found = NULL;
        CN_TRY(cn_stream_next(rows, &batch, err));
        if (!batch.length) break;
        CN_TRY(cn_rewrite_choose(rewrite, NULL, true, &batch, &found, err));
    }
    return CENOTE_OK;
}

static cenote_status remove_rows(merger *self, cenote_error *err) {
    bool rewrites = self->method != BY_REPLAY && !writes_deletes(self);
    if (rewrites && self->adds_rows && self->source->config->bucket_mode == CN_BUCKETS_CROSS_PARTITION)
        return cn_fail(err, CENOTE_UNSUPPORTED,
                       "under this merge engine, a cross-partition table cannot merge both removed and new rows");
    CN_TRY(check_emptied_partitions(self, err));
    cn_rewrite rewrite = {self->edit, self->merge->target, &self->merge->partitions, .rows = &self->removed};
    CN_TRY(rewrites ? cn_rewrite_run(&rewrite, err) : find_removed(&rewrite, err));
    return self->removed.row_count ? conflict(self, "removed or replaced rows", err) : CENOTE_OK;
}

cenote_status cn_branch_merge_stage(cn_branch_merge *merge, cn_edit *edit, cn_table *source, const cn_snapshot *base,
                                    const cn_snapshot *head, cenote_error *err) {
    CN_AUTO(merger) self = {.merge = merge, .edit = edit, .base = base, .head = head};
    cn_branch_merge_clear(merge);
    if (!cn_schema_same_layout(&source->schema, &edit->table->schema))
        return cn_fail(err, CENOTE_CONFLICT,
                       "branch '%s' and '%s' differ in their columns, keys or buckets; nothing was merged",
                       source->site.branch, edit->table->site.branch);
    if (!head || cn_snapshot_same(base, head)) return CENOTE_OK;
    CN_TRY(cn_edit_check_schema(source, head, err));
    cn_scan_spec spec = {.pinned = true, .levels = CN_LEVELS_ALL, .monitor = edit->options->monitor};
    CN_TRY(cn_scan_open(edit->table, &spec, &merge->target, err));
    spec.kinds = CN_KINDS_STORED;
    CN_TRY(cn_scan_open(source, &spec, &self.source, err));
    CN_TRY(check_not_forwarded(&self, err));
    CN_TRY(choose_method(&self, err));
    CN_TRY(write_changes(&self, err));
    return self.removed.row_count ? remove_rows(&self, err) : CENOTE_OK;
}

cenote_status cn_branch_merge_holds(const cn_branch_merge *merge, const cn_snapshot *since, const cn_snapshot *latest,
                                    bool *out, cenote_error *err) {
    *out = true;
    if (!merge->partitions.keys.count) return CENOTE_OK;
    return cn_edit_untouched((cn_inventory){merge->target, &merge->partitions, false}, since, latest, out, err);
}
