/* rescale.c: copies each old bucket's merged records through a writer.
 * I1. The commit names the files that it replaces, so it conflicts with any change to their partitions, and with no
 *     other. Level 0 is copied too, also where reads skip it. */
#include "table/rescale.h"

#include "meta/vectors.h"
#include "table/records.h"
#include "table/staged_files.h"
#include "table/write.h"

typedef struct {
    cn_table *table;
    int32_t bucket_count;
    const cn_compact_spec *spec;
    cn_bucket_view view;
    cn_messages removals, written, settled;
    bool keep_files;
} rescaler;

static void rescaler_clear(rescaler *self) {
    cn_staged_discard(self->table, self->written, &self->settled, 1);
    if (!self->keep_files) cn_staged_discard(self->table, self->settled, NULL, 0);
    cn_bucket_view_clear(&self->view);
}

static bool holds_vectors_of(const cn_index_entry *index, const cn_split *bucket) {
    return index->bucket == bucket->bucket && cn_bytes_equal(index->partition, bucket->partition) &&
           cn_index_has_vectors(index);
}

static cenote_status list_removals(rescaler *self, cenote_error *err) {
    cn_bucket_view *view = &self->view;
    cn_index_entry *next;
    CN_NEW(self->removals.items, &view->arena, view->buckets.count, err);
    CN_NEW(next, &view->arena, view->indexes.count, err);
    for (const cn_split *bucket = view->buckets.items; bucket < view->buckets.items + view->buckets.count; bucket++) {
        if (bucket->total_buckets == self->bucket_count) continue;
        cn_index_entries vectors = {next, 0};
        for (size_t i = 0; i < view->indexes.count; i++)
            if (holds_vectors_of(&view->indexes.items[i], bucket)) next[vectors.count++] = view->indexes.items[i];
        next += vectors.count;
        self->removals.items[self->removals.count++] =
            (cn_message){bucket->partition, bucket->bucket, bucket->total_buckets, .removed_files = bucket->files,
                         .vectors.removed = vectors};
    }
    return CENOTE_OK;
}

static cenote_status copy_bucket(const cn_record_reader *reader, const cn_message *old, cn_table_writer *writer,
                                 cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_split bucket = {old->partition, old->bucket, old->total_buckets, .files = old->removed_files};
    cn_sources sources;
    cn_stream *records;
    cn_data_files_sort_by_sequence(bucket.files);
    CN_TRY(cn_sources_of(&bucket, bucket.files, 0, &arena, &sources, err));
    CN_TRY(cn_table_has_key(reader->records.config) ? cn_records_merge(reader, sources, true, &arena, &records, err)
                                                    : cn_records_concat(reader, sources, &records, err));
    return cn_table_writer_copy(writer, records, err);
}

static cenote_status copy_rows(rescaler *self, cenote_error *err) {
    cn_bucket_view *view = &self->view;
    cenote_write_options options = {.mode = CENOTE_OVERWRITE_DYNAMIC, .monitor = self->spec->commit.monitor};
    CN_AUTO(cn_table_ref) table = NULL;
    CN_AUTO(cn_table_writer_ref) writer = NULL;
    cn_record_reader reader;
    if (view->config->bucket_count != self->bucket_count)
        return cn_fail(err, CENOTE_INVALID, "the number of buckets has since been set to %d",
                       view->config->bucket_count);
    CN_TRY(cn_record_reader_init(view, options.monitor, &view->arena, &reader, err));
    CN_TRY(cn_table_with_schema(self->table, view->config->schema, &table, err));
    CN_TRY(cn_table_writer_open(table, &options, &writer, err));
    for (size_t i = 0; i < self->removals.count; i++)
        CN_TRY(copy_bucket(&reader, &self->removals.items[i], writer, err));
    CN_TRY(cn_table_writer_export(writer, &view->arena, &self->written, err));
    if (cn_table_has_key(view->config))
        return cn_compact_staged(self->table, self->written, true, options.monitor, &view->arena, &self->settled, err);
    self->settled = self->written;
    return CENOTE_OK;
}

static cenote_status commit(rescaler *self, cn_commit_result *result, cenote_error *err) {
    cn_commit_spec spec = self->spec->commit;
    cn_messages *all = &spec.messages;
    spec.fresh_files = true;
    CN_NEW(all->items, &self->view.arena, self->removals.count + self->settled.count, err);
    for (size_t i = 0; i < self->removals.count; i++) all->items[all->count++] = self->removals.items[i];
    for (size_t i = 0; i < self->settled.count; i++) all->items[all->count++] = self->settled.items[i];
    cenote_status status = cn_commit(&self->table->site, self->table->ledger, self->view.config, &spec, result, err);
    self->keep_files = status == CENOTE_OK || status == CENOTE_OUTCOME_UNKNOWN;
    return status;
}

static cenote_status attempt(rescaler *self, cn_commit_result *result, cenote_error *err) {
    CN_TRY(cn_bucket_view_load(self->table, self->spec->buckets, &self->view, err));
    CN_TRY(list_removals(self, err));
    const cn_snapshot *snapshot = self->view.snapshot;
    *result = (cn_commit_result){CN_COMMIT_SKIPPED_EMPTY, snapshot ? snapshot->id : 0, .exclusive = true};
    for (size_t i = 0; self->spec->commit.dry_run && i < self->removals.count; i++)
        cn_commit_count_removed(self->removals.items[i].removed_files, result);
    if (self->spec->commit.dry_run || !self->removals.count) return CENOTE_OK;
    CN_TRY(copy_rows(self, err));
    return commit(self, result, err);
}

/* An overwrite has no changelog, so the changes that still await theirs are compacted first. */
static cenote_status produce_changelog(const cn_table *table, cn_compact_spec spec, cenote_error *err) {
    cn_changelog_producer producer = table->config.changelog_producer;
    if (spec.commit.dry_run || producer == CN_PRODUCER_NONE || producer == CN_PRODUCER_INPUT) return CENOTE_OK;
    spec.effort = producer == CN_PRODUCER_LOOKUP ? CN_EFFORT_NEEDED : CN_EFFORT_FULL;
    return cn_compact(table, &spec, &(cn_commit_result){0}, err);
}

cenote_status cn_rescale(cn_table *table, int32_t bucket_count, const cn_compact_spec *spec, cn_commit_result *result,
                         cenote_error *err) {
    for (cn_retries retries = cn_retries_start(table->site.context, &table->config);;) {
        CN_AUTO(rescaler) self = {.table = table, .bucket_count = bucket_count, .spec = spec};
        CN_TRY(produce_changelog(table, *spec, err));
        cenote_status status = attempt(&self, result, err);
        if (!cn_bucket_view_lost_race(&self.view, status)) return status;
        CN_TRY(cn_retries_wait(&retries, 0, err));
    }
}
