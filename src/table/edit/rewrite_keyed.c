/* rewrite_keyed.c: merges each section that has a chosen row, and writes what is left of it at the top level.
 * I1. A section is every version of its keys, so its merged rows are complete and need no tombstone.
 * I2. They keep the section's highest sequence number, so a record that is committed later still wins.
 * I3. A new file never spans a section that stays, so the top level remains one sorted run. */
#include "table/edit/rewrite.h"

#include "merge/engine.h"
#include "merge/sections.h"
#include "meta/manifest.h"
#include "table/file_write.h"
#include "table/prune.h"
#include "table/read.h"

typedef struct {
    cn_rewrite *rewrite;
    cn_scan *whole; /* the rewrite's, without its filter */
    cn_pruner pruner;
    cn_file_target target;
    cn_index_entries indexes;
} rewriter;

static void rewriter_clear(rewriter *self) { cn_scan_release(self->whole); }

static cenote_status has_chosen_rows(const rewriter *self, cn_split *section, bool *out, cenote_error *err) {
    *out = false;
    for (size_t i = 0; i < section->files.count && !*out; i++) {
        cn_manifest_entry entry = {CN_ENTRY_ADD, section->bucket, section->total_buckets, section->partition,
                                   section->files.items[i]};
        CN_TRY(cn_pruner_keep_entry(&self->pruner, &entry, out, err));
    }
    if (!CN_MOVE(*out)) return CENOTE_OK;
    CN_AUTO(cn_stream_ref) rows = NULL;
    CN_AUTO(cn_batch) batch = {0};
    CN_TRY(cn_scan_read_files(self->rewrite->scan, (cn_splits){section, 1}, CN_READ_IN_KEY_ORDER, &rows, err));
    while (!*out) {
        CN_AUTO(cn_block_ref) chosen = NULL;
        CN_TRY(cn_stream_next(rows, &batch, err));
        if (!batch.length) break;
        CN_TRY(cn_rewrite_choose(self->rewrite, NULL, false, &batch, &chosen, err));
        *out = cn_bits_count(chosen->data, 0, batch.length) > 0;
    }
    return CENOTE_OK;
}

static cenote_status write_rows(cenote_context *context, cn_batch *rows, int64_t sequence, cn_rolling_writer *files,
                                cenote_error *err) {
    CN_AUTO(cn_batch) records = {0};
    CN_TRY(cn_column_new_struct(rows->length, rows->child_count + 2, &records, err));
    for (size_t i = 0; i < rows->child_count; i++) records.children[i] = CN_MOVE(rows->children[i]);
    CN_TRY(cn_value_repeat(context, cn_type_simple(CN_TYPE_BIGINT, false), &(cn_value){.integer = sequence},
                           records.length, &records.children[rows->child_count], err));
    CN_TRY(cn_records_set_kind(context, &records, CN_INSERT, err));
    return cn_rolling_writer_write(files, &records, err);
}

static cenote_status copy_section(const rewriter *self, cn_split *section, cn_rolling_writer *files,
                                  cenote_error *err) {
    cn_rewrite *rewrite = self->rewrite;
    int64_t sequence = INT64_MIN;
    for (size_t i = 0; i < section->files.count; i++) sequence = CN_MAX(sequence, section->files.items[i].max_sequence);
    CN_AUTO(cn_stream_ref) rows = NULL;
    CN_AUTO(cn_batch) batch = {0};
    CN_TRY(cn_scan_read_files(self->whole, (cn_splits){section, 1}, CN_READ_IN_KEY_ORDER, &rows, err));
    for (;;) {
        CN_AUTO(cn_block_ref) chosen = NULL;
        CN_TRY(cn_stream_next(rows, &batch, err));
        if (!batch.length) return CENOTE_OK;
        CN_TRY(cn_rewrite_choose(rewrite, rewrite->scan->row_filter, true, &batch, &chosen, err));
        rewrite->chosen_count += cn_bits_count(chosen->data, 0, batch.length);
        CN_TRY(cn_rewrite_apply(rewrite, chosen->data, &batch, err));
        if (batch.length) CN_TRY(write_rows(self->target.site->context, &batch, sequence, files, err));
    }
}

static cenote_status rewrite_sections(const rewriter *self, cn_bucket_rewrite *bucket, cn_rolling_writer *files,
                                      cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_sections sections;
    CN_TRY(cn_sections_of(self->whole->config->key.type, bucket->bucket->files, &scratch, &sections, err));
    for (const cn_section *section = sections.items; section < sections.items + sections.count; section++) {
        cn_split split = *bucket->bucket;
        bool needed;
        split.files.count = section->file_count;
        CN_NEW(split.files.items, &scratch, section->file_count, err);
        for (size_t i = 0; i < section->file_count; i++) split.files.items[i] = *section->files[i];
        CN_TRY(has_chosen_rows(self, &split, &needed, err));
        CN_TRY(needed ? copy_section(self, &split, files, err) : cn_rolling_writer_roll(files, err));
        for (size_t i = 0; needed && i < section->file_count; i++)
            CN_TRY(cn_bucket_rewrite_remove(bucket, section->files[i], err));
    }
    return cn_rolling_writer_roll(files, err);
}

/* Gives the edit the finished files, so that it commits or deletes them. */
static cenote_status hand_over(cn_edit *edit, const cn_split *bucket, cn_rolling_writer *files, cenote_error *err) {
    if (!files->files.count) return CENOTE_OK;
    cn_message message = {.partition = bucket->partition,
                          .bucket = bucket->bucket,
                          .total_buckets = bucket->total_buckets,
                          .new_files.count = files->files.count};
    CN_SET(message.new_files.items,
           cn_arena_copy(&edit->arena, files->files.items, files->files.count * sizeof(cn_data_file)), err);
    cn_arena_adopt(&edit->arena, &files->arena);
    return CN_VEC_PUSH(&edit->messages, message, err);
}

static cenote_status rewrite_bucket(rewriter *self, const cn_split *split, cenote_error *err) {
    cn_edit *edit = self->rewrite->edit;
    const cn_table_config *config = self->whole->config;
    CN_AUTO(cn_bucket_rewrite) bucket = {.edit = edit, .bucket = split, .indexes = self->indexes};
    CN_AUTO(cn_rolling_writer) files = {
        .target = &self->target, .level = config->level_count - 1, .source = CN_SOURCE_COMPACT};
    for (size_t i = 0; i < split->files.count; i++) files.level = CN_MAX(files.level, split->files.items[i].level);
    CN_TRY(cn_bucket_path(self->target.site, config, split->partition, split->bucket, CN_SPELLING_JAVA, &edit->arena,
                          &files.directory, err));
    cenote_status status = rewrite_sections(self, &bucket, &files, err);
    if (status != CENOTE_OK) cn_rolling_writer_drop_current(&files);
    cenote_status handed = hand_over(edit, split, &files, status == CENOTE_OK ? err : NULL);
    CN_TRY(status);
    CN_TRY(handed);
    return cn_bucket_rewrite_finish(&bucket, err);
}

cenote_status cn_rewrite_key_table(cn_rewrite *rewrite, cenote_error *err) {
    cn_edit *edit = rewrite->edit;
    const cn_table_config *config = rewrite->scan->config;
    const cn_site *site = &edit->table->site;
    if (config->changelog_producer != CN_PRODUCER_NONE)
        return cn_fail(err, CENOTE_UNSUPPORTED,
                       "this table's merge engine has no record for this change, and rewriting files instead would "
                       "leave it out of the changelog-producer's changelog");
    if (cn_assignments_touch(rewrite->assignments, config->partition))
        return cn_fail(err, CENOTE_UNSUPPORTED, "this table's merge engine cannot move rows to another partition");
    CN_AUTO(rewriter) self = {.rewrite = rewrite};
    cn_splits buckets;
    CN_TRY(cn_scan_open(edit->table, &(cn_scan_spec){.pinned = true, .monitor = rewrite->scan->monitor}, &self.whole,
                        err));
    CN_TRY(cn_pruner_init(rewrite->scan, &edit->arena, &self.pruner, err));
    CN_TRY(cn_file_target_init(site, config, edit->options->dry_run != 0, &self.target, err));
    CN_TRY(cn_index_manifest_read(site, edit->snapshot ? edit->snapshot->index_manifest : NULL, &edit->arena,
                                  &self.indexes, err));
    CN_TRY(cn_inventory_live((cn_inventory){rewrite->scan, rewrite->partitions, false}, edit->snapshot, &edit->arena,
                             &buckets, err));
    for (size_t i = 0; i < buckets.count; i++) CN_TRY(rewrite_bucket(&self, &buckets.items[i], err));
    return CENOTE_OK;
}
