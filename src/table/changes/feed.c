/* feed.c: reads one snapshot's changes after another.
 * I1. Nothing of a snapshot is read, and the listener is not told, before the consumer has come back for more after the
 *     last batch of the one before.
 * I2. A snapshot that is gone, or history that was replaced meanwhile, is an error: nothing is skipped unannounced. */
#include "table/changes/feed.h"

#include "base/monitor.h"
#include "merge/engine.h"
#include "table/changes/diff.h"
#include "table/file_read.h"
#include "table/read.h"

#define FIRST_WAIT_MS 20
#define DEFAULT_INTERVAL_MS 1000
#define CANCEL_CHECK_MS 50

typedef struct {
    cn_stream base;
    cn_scan *scan;
    cn_change_range range;
    cn_feed_listener listener;
    bool reads_overwrites, reads_overwriting_files;
    int64_t interval_ms;
    size_t *columns; /* the scan's, and then the kind */

    int64_t next_id, latest_id;
    bool started, untold; /* `untold`: the listener has not heard of `next_id` */
    cn_diff_spec diff;    /* the one whose added rows are still to come, if it has a scan */
    cn_stream *rows;
    const cn_snapshot *last; /* the one read before `next_id`, or NULL */
    cn_arena arena, step_arena;
} feed;

static void feed_close(cn_stream *stream) {
    feed *self = (feed *)stream;
    cn_stream_close(self->rows);
    cn_scan_release(self->scan);
    if (self->listener.release) self->listener.release(self->listener.state);
    cn_arena_clear(&self->step_arena);
    cn_arena_clear(&self->arena);
    free(self);
}

static cenote_status select_difference(void *state, cn_batch *batch, cenote_error *err) {
    const feed *self = state;
    return cn_batch_select(self->scan->table->site.context, batch, self->scan->row_filter, self->columns,
                           self->scan->columns.count + 1, err);
}

static cenote_status open_diff(feed *self, cn_diff_spec spec, cenote_error *err) {
    cn_stream *rows;
    CN_TRY(cn_diff_open(&spec, &rows, err));
    return cn_stream_transform(rows, (cn_transform){select_difference, NULL, self}, &self->rows, err);
}

/* A key that moves to another partition must leave the old one first. */
static cenote_status start_diff(feed *self, const cn_snapshot *before, const cn_snapshot *after, cenote_error *err) {
    cn_diff_spec spec = {.inventory.scan = self->scan, .before = before, .after = after};
    if (self->scan->config->bucket_mode == CN_BUCKETS_CROSS_PARTITION) {
        self->diff = spec;
        self->diff.side = CN_DIFF_ADDED;
        spec.side = CN_DIFF_REMOVED;
    }
    return open_diff(self, spec, err);
}

static cenote_status start_files(feed *self, cn_list_file list, cenote_error *err) {
    cn_splits files;
    CN_TRY(
        cn_inventory_listed((cn_inventory){.scan = self->scan, .prune = true}, list, &self->step_arena, &files, err));
    return cn_scan_read_files(self->scan, files, CN_READ_RECORDS, &self->rows, err);
}

static cenote_status start_overwrite(feed *self, const cn_snapshot *snapshot, cenote_error *err) {
    const cn_site *site = &self->scan->table->site;
    if (self->reads_overwrites) {
        const cn_snapshot *parent = NULL;
        if (snapshot->id > 1) CN_TRY(cn_snapshot_at_id(site, snapshot->id - 1, &self->step_arena, &parent, err));
        return start_diff(self, parent, snapshot, err);
    }
    if (self->reads_overwriting_files) return start_files(self, snapshot->delta_list, err);
    cn_log(site->context, CENOTE_LOG_WARNING,
           "snapshot %" PRId64 " is an overwrite, whose changes are skipped; a difference shows them, as does "
           "streaming-read-overwrite=true",
           snapshot->id);
    return CENOTE_OK;
}

/* The stream's columns are fixed, so it would leave new ones out. */
static cenote_status check_schema(const feed *self, const cn_snapshot *snapshot, cenote_error *err) {
    const cn_schema *ours = self->scan->config->schema, *theirs;
    if (snapshot->schema_id <= ours->id) return CENOTE_OK;
    CN_TRY(cn_schemas_get(self->scan->schemas, snapshot->schema_id, &theirs, err));
    if (cn_type_equal(ours->type, theirs->type)) return CENOTE_OK;
    return cn_fail(err, CENOTE_CONFLICT,
                   "the table's columns changed before snapshot %" PRId64 "; start again from there", snapshot->id);
}

static cenote_status start_snapshot(feed *self, cenote_error *err) {
    const cn_snapshot *snapshot;
    self->last = NULL;
    cn_arena_clear(&self->step_arena);
    CN_TRY(cn_snapshot_at_id(&self->scan->table->site, self->next_id, &self->step_arena, &snapshot, err));
    CN_TRY(check_schema(self, snapshot, err));
    self->last = snapshot;
    self->next_id++;
    self->untold = true;
    if (snapshot->commit_kind == CN_COMMIT_OVERWRITE) return start_overwrite(self, snapshot, err);
    if (self->range.mode == CENOTE_CHANGES_CHANGELOG) return start_files(self, snapshot->changelog_list, err);
    return snapshot->commit_kind == CN_COMMIT_APPEND ? start_files(self, snapshot->delta_list, err) : CENOTE_OK;
}

static cenote_status fail_replaced(const feed *self, cenote_error *err) {
    return cn_fail(err, CENOTE_CONFLICT, "snapshot %" PRId64 " has been rolled back or replaced since it was read",
                   self->next_id - 1);
}

static cenote_status look_for_snapshots(feed *self, cenote_error *err) {
    const cn_table *table = self->scan->table;
    CN_AUTO(cn_arena) scratch = {0};
    const cn_snapshot *latest, *stored = NULL;
    CN_TRY(table->ledger->latest(table->ledger, NULL, &scratch, &latest, err));
    self->latest_id = latest ? latest->id : 0;
    if (self->last && self->latest_id >= self->next_id)
        CN_TRY(cn_snapshot_find(&table->site, self->last->id, &scratch, &stored, err));
    if (self->latest_id >= self->next_id - 1 && (!stored || cn_snapshot_same(stored, self->last))) return CENOTE_OK;
    return fail_replaced(self, err);
}

/* A slow reader may have been overtaken by a rollback, and must then neither go on nor save its place. */
static cenote_status finish_snapshot(feed *self, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    const cn_snapshot *stored;
    CN_TRY(cn_snapshot_find(&self->scan->table->site, self->last->id, &scratch, &stored, err));
    if (stored && !cn_snapshot_same(stored, self->last)) return fail_replaced(self, err);
    if (!stored) CN_TRY(look_for_snapshots(self, err)); /* it may only have expired */
    return self->listener.advance ? self->listener.advance(self->listener.state, self->next_id, err) : CENOTE_OK;
}

static cenote_status wait_for_snapshot(feed *self, cenote_error *err) {
    const cenote_context *context = self->scan->table->site.context;
    for (int64_t wait_ms = 0; self->latest_id < self->next_id;
         wait_ms = CN_MIN(CN_MAX(wait_ms * 2, FIRST_WAIT_MS), self->interval_ms)) {
        for (int64_t left_ms = wait_ms; left_ms > 0; left_ms -= CANCEL_CHECK_MS) {
            cn_sleep_ms(context, CN_MIN(left_ms, CANCEL_CHECK_MS));
            CN_TRY(cn_monitor_report(self->scan->monitor, (cenote_progress){"waiting", 0, 0, 0}, err));
        }
        CN_TRY(look_for_snapshots(self, err));
    }
    return CENOTE_OK;
}

static cenote_status as_inserts(void *context, cn_batch *batch, cenote_error *err) {
    return cn_records_set_kind(context, batch, CN_INSERT, err);
}

static cenote_status start_range(feed *self, cenote_error *err) {
    self->started = true;
    if (self->range.mode == CENOTE_CHANGES_DIFF) {
        self->next_id = self->range.last_id + 1;
        return start_diff(self, self->range.before, self->range.after, err);
    }
    if (!self->range.before) return CENOTE_OK;
    self->last = self->range.before;
    self->untold = true;
    CN_TRY(open_diff(self, (cn_diff_spec){.inventory.scan = self->scan, .after = self->range.before}, err));
    return cn_stream_transform(CN_MOVE(self->rows), (cn_transform){as_inserts, NULL, self->scan->table->site.context},
                               &self->rows, err);
}

static cenote_status feed_next(cn_stream *stream, cn_batch *out, cenote_error *err) {
    feed *self = (feed *)stream;
    if (!self->started) CN_TRY(start_range(self, err));
    for (;;) {
        if (self->rows) CN_TRY(cn_stream_next(self->rows, out, err));
        if (out->length) return CENOTE_OK;
        cn_stream_ref_clear(&self->rows);
        if (self->diff.inventory.scan) {
            CN_TRY(open_diff(self, CN_MOVE(self->diff), err));
            continue;
        }
        if (CN_MOVE(self->untold)) CN_TRY(finish_snapshot(self, err));
        if (self->next_id > self->range.last_id) return CENOTE_OK;
        CN_TRY(cn_monitor_check(self->scan->monitor, err));
        if (self->range.follow) CN_TRY(wait_for_snapshot(self, err));
        CN_TRY(start_snapshot(self, err));
    }
}

cn_levels cn_feed_levels(const cn_table_config *config, const cn_change_range *range) {
    if (range->mode == CENOTE_CHANGES_DIFF) return CN_LEVELS_VISIBLE;
    if (range->mode == CENOTE_CHANGES_DELTA || config->changelog_producer == CN_PRODUCER_INPUT) return CN_LEVELS_ALL;
    return config->changelog_producer == CN_PRODUCER_LOOKUP ? CN_LEVELS_ABOVE_ZERO : CN_LEVELS_TOP;
}

static cenote_status keep_snapshot(const cn_snapshot **snapshot, cn_arena *arena, cenote_error *err) {
    if (!*snapshot) return CENOTE_OK;
    cn_snapshot *copy;
    CN_NEW(copy, arena, 1, err);
    CN_TRY(cn_snapshot_parse((*snapshot)->json, arena, copy, err));
    *snapshot = copy;
    return CENOTE_OK;
}

static cenote_status read_options(feed *self, cenote_error *err) {
    const cn_table_config *config = self->scan->config;
    const cn_options *options = self->range.is_stream ? &config->options : NULL;
    CN_TRY(cn_options_bool(options, "streaming-read-overwrite", false, &self->reads_overwrites, err));
    CN_TRY(cn_options_bool(cn_table_has_key(config) ? NULL : options, "streaming-read-append-overwrite", false,
                           &self->reads_overwriting_files, err));
    CN_TRY(cn_options_duration(options, "continuous.discovery-interval", DEFAULT_INTERVAL_MS, &self->interval_ms, err));
    self->interval_ms = CN_MIN(CN_MAX(self->interval_ms, 1), INT32_MAX);
    return CENOTE_OK;
}

cenote_status cn_feed_open(cn_scan *scan, const cn_change_range *range, cn_feed_listener listener, cn_stream **out,
                           cenote_error *err) {
    feed *self = malloc(sizeof *self);
    if (!self) {
        if (listener.release) listener.release(listener.state);
        return cn_no_memory(err);
    }
    *self = (feed){.base = {feed_next, feed_close},
                   .scan = cn_scan_retain(scan),
                   .range = *range,
                   .listener = listener,
                   .next_id = range->first_id};
    CN_AUTO(cn_stream_ref) owner = &self->base;
    CN_TRY(keep_snapshot(&self->range.before, &self->arena, err));
    CN_TRY(keep_snapshot(&self->range.after, &self->arena, err));
    CN_TRY(read_options(self, err));
    CN_NEW(self->columns, &self->arena, scan->columns.count + 1, err);
    for (size_t i = 0; i < scan->columns.count; i++) self->columns[i] = scan->columns.indexes[i];
    self->columns[scan->columns.count] = scan->config->schema->type->field_count;
    *out = CN_MOVE(owner);
    return CENOTE_OK;
}
