/* commit.c: moves a format table's staged files into their partitions, and then deletes those that they replace.
 * I1. Nothing is deleted until every new file is in place, and registered if the catalog keeps the partitions.
 * I2. If a file cannot be moved, those before it are moved back, so the commit can be repeated or aborted. */
#include "table/plain/layout.h"
#include "table/plain/plain.h"

#include "base/map.h"
#include "base/monitor.h"
#include "base/pool.h"
#include "table/staged.h"

typedef struct {
    const char *staged, *published;
    bool tried;
} file_move;

typedef struct {
    const cn_table *table;
    const cn_commit_spec *spec;
    CN_VEC(file_move) moves;
    CN_VEC(const char *) replaced;
    cn_map written;              /* partition rows */
    cn_map directories;          /* of the partitions that change */
    CN_VEC(cn_partition) totals; /* numbered as the directories are: what each gets */
    cn_arena arena;
} plain_commit;

static void plain_commit_clear(plain_commit *self) {
    free(self->moves.items);
    free(self->replaced.items);
    free(self->totals.items);
    cn_map_clear(&self->written);
    cn_map_clear(&self->directories);
    cn_arena_clear(&self->arena);
}

cenote_status cn_plain_commit_spec_of(const cn_table *table, const cenote_write_options *options, cn_arena *arena,
                                      cn_commit_spec *out, cenote_error *err) {
    if (options->commit_user || options->if_snapshot)
        return cn_fail(err, CENOTE_UNSUPPORTED, "a format table has no snapshots, so no commit user or if-snapshot");
    return cn_commit_spec_of(&table->config, options, arena, out, err);
}

static cenote_status staged_path(const cn_table *table, const cn_data_file *file, cn_arena *arena, const char **out,
                                 cenote_error *err) {
    CN_TRY(cn_site_check_name("file", file->name, err));
    CN_SET(*out, cn_arena_printf(arena, "%s/" CN_PLAIN_STAGING "/%s", table->site.root, file->name), err);
    return CENOTE_OK;
}

static cenote_status total_of(plain_commit *self, cn_options spec, const char *directory, cn_partition **out,
                              cenote_error *err) {
    size_t number;
    bool is_new;
    cn_partition empty = {
        .spec = spec, .last_creation_ms = cn_now_ms(self->table->site.context), .total_buckets = CN_ABSENT};
    CN_TRY(cn_map_add(&self->directories, cn_bytes_of(directory), &number, &is_new, err));
    if (is_new) CN_TRY(CN_VEC_PUSH(&self->totals, empty, err));
    *out = &self->totals.items[number];
    return CENOTE_OK;
}

static cenote_status check_allowed(plain_commit *self, cn_bytes row, const char *directory, cenote_error *err) {
    const cn_column_set *columns = &self->table->config.partition;
    cn_value *values;
    CN_NEW(values, &self->arena, columns->count, err);
    CN_TRY(cn_row_decode(columns->type, row, values, err));
    if (!self->spec->partitions || cn_predicate_test(self->spec->partitions, values)) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "%s is outside the partition that was named", directory);
}

static cenote_status add_message(plain_commit *self, const cn_message *message, cn_commit_result *result,
                                 cenote_error *err) {
    cn_options spec;
    const char *directory;
    cn_partition *total;
    CN_TRY(cn_partition_spec(&self->table->config, message->partition, &self->arena, &spec, err));
    CN_TRY(cn_plain_directory(self->table, &spec, &self->arena, &directory, err));
    CN_TRY(check_allowed(self, message->partition, directory, err));
    CN_TRY(cn_map_add(&self->written, message->partition, NULL, NULL, err));
    CN_TRY(total_of(self, spec, directory, &total, err));
    for (size_t i = 0; i < message->new_files.count; i++) {
        const cn_data_file *file = &message->new_files.items[i];
        file_move move = {0};
        CN_TRY(staged_path(self->table, file, &self->arena, &move.staged, err));
        CN_SET(move.published, cn_arena_printf(&self->arena, "%s/%s", directory, file->name), err);
        CN_TRY(CN_VEC_PUSH(&self->moves, move, err));
        total->record_count += file->row_count;
        total->size_bytes += file->size_bytes;
        total->file_count++;
        result->rows_added += file->row_count;
        result->files_added++;
    }
    return CENOTE_OK;
}

/* Rows would be lost in the usual directory of a partition that lives elsewhere. */
static cenote_status check_locations(plain_commit *self, cenote_error *err) {
    cn_ledger *ledger = self->table->ledger;
    cn_partitions listed = {0};
    if (ledger->list_partitions && self->table->config.partition.count)
        CN_TRY(ledger->list_partitions(ledger, &self->arena, &listed, err));
    for (const cn_partition *partition = listed.items; partition < listed.items + listed.count; partition++) {
        const char *directory;
        if (!partition->location) continue;
        CN_TRY(cn_plain_directory(self->table, &partition->spec, &self->arena, &directory, err));
        if (cn_map_find(&self->directories, cn_bytes_of(directory)) >= 0)
            CN_TRY(cn_plain_check_location(partition, directory, err));
    }
    return CENOTE_OK;
}

/* Partitions are matched by their values, so that no other spelling of one survives. */
static cenote_status find_replaced(plain_commit *self, cenote_error *err) {
    cn_overwrite mode = self->spec->overwrite;
    if (mode == CN_OVERWRITE_NONE) return CENOTE_OK;
    bool only_written = mode == CN_OVERWRITE_DYNAMIC && self->table->config.partition.count;
    cn_plain_partitions present;
    CN_TRY(cn_plain_list(self->table, self->spec->partitions, &self->arena, &present, err));
    for (const cn_plain_partition *partition = present.items; partition < present.items + present.count; partition++) {
        if (only_written && cn_map_find(&self->written, partition->row) < 0) continue;
        CN_TRY(total_of(self, partition->spec, partition->directory, &(cn_partition *){NULL}, err));
        for (size_t i = 0; i < partition->files.count; i++) {
            const char *path;
            CN_SET(path, cn_arena_printf(&self->arena, "%s/%s", partition->directory, partition->files.items[i].name),
                   err);
            CN_TRY(CN_VEC_PUSH(&self->replaced, path, err));
        }
    }
    return CENOTE_OK;
}

/* A file that is gone may have been committed already, and undoing must then leave it alone. */
static cenote_status confirm_staged(void *argument, size_t index, cenote_error *err) {
    const plain_commit *self = argument;
    const char *path = self->moves.items[index].staged;
    bool exists;
    CN_TRY(cn_store_exists(self->table->site.store, path, &exists, err));
    return exists ? CENOTE_OK : cn_fail(err, CENOTE_INVALID, "%s does not exist: it was committed or aborted", path);
}

static cenote_status publish_file(void *argument, size_t index, cenote_error *err) {
    plain_commit *self = argument;
    file_move *move = &self->moves.items[index];
    move->tried = true;
    return cn_store_move(self->table->site.store, move->staged, move->published, err);
}

static bool undo(const plain_commit *self) {
    bool undone = true;
    for (const file_move *move = self->moves.items; move < self->moves.items + self->moves.count; move++) {
        if (!move->tried) continue;
        cenote_store *store = self->table->site.store;
        bool is_staged = false, is_published = true;
        if (cn_store_exists(store, move->published, &is_published, NULL) == CENOTE_OK && !is_published) continue;
        undone &= cn_store_exists(store, move->staged, &is_staged, NULL) == CENOTE_OK &&
                  (is_staged ? cn_store_delete(store, &move->published, 1, NULL)
                             : cn_store_move(store, move->published, move->staged, NULL)) == CENOTE_OK;
    }
    return undone;
}

static cenote_status unsettled(cenote_error *err, const char *state) {
    if (err) err->code = CENOTE_OUTCOME_UNKNOWN;
    return cn_context(CENOTE_OUTCOME_UNKNOWN, err, "%s", state);
}

static cenote_status publish(plain_commit *self, cenote_error *err) {
    const cn_table *table = self->table;
    cn_ledger *ledger = table->ledger;
    CN_TRY(cn_parallel_for(table->site.context, self->moves.count, confirm_staged, self, err));
    CN_TRY(cn_monitor_report(self->spec->monitor, (cenote_progress){.step = "committing"}, err));
    cenote_status status = cn_parallel_for(table->site.context, self->moves.count, publish_file, self, err);
    if (status == CENOTE_OK && ledger->report_partitions && table->config.partition.count)
        status = ledger->report_partitions(ledger, (cn_partitions){self->totals.items, self->totals.count},
                                           self->spec->overwrite != CN_OVERWRITE_NONE, err);
    if (status != CENOTE_OK && !undo(self)) return unsettled(err, "some of the new files may be visible");
    /* Whatever became of the catalog's totals, the rows are certainly not there. */
    if (status == CENOTE_OUTCOME_UNKNOWN) status = CENOTE_IO;
    if (status != CENOTE_OK && err) err->code = status;
    CN_TRY(status);
    if (cn_store_delete(table->site.store, self->replaced.items, self->replaced.count, err) != CENOTE_OK)
        return unsettled(err, "the new files are in place, but some that they replace are too: overwrite again");
    return CENOTE_OK;
}

cenote_status cn_plain_commit(const cn_table *table, const cn_commit_spec *spec, cn_commit_result *result,
                              cenote_error *err) {
    CN_AUTO(plain_commit) self = {.table = table, .spec = spec};
    *result = (cn_commit_result){.outcome = CN_COMMIT_SKIPPED_EMPTY, .exclusive = true};
    for (size_t i = 0; i < spec->messages.count; i++) CN_TRY(add_message(&self, &spec->messages.items[i], result, err));
    CN_TRY(check_locations(&self, err));
    CN_TRY(find_replaced(&self, err));
    result->files_removed = (int64_t)self.replaced.count;
    if (self.moves.count + self.replaced.count == 0) return CENOTE_OK;
    result->outcome = spec->dry_run ? CN_COMMIT_DRY_RUN : CN_COMMITTED;
    result->snapshot_id = spec->dry_run; /* what is reported is one less than that of a dry run: none */
    return spec->dry_run ? CENOTE_OK : publish(&self, err);
}

cenote_status cn_plain_table_commit(const cn_table *table, cn_messages messages, const cenote_write_options *options,
                                    cn_commit_result *result, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_commit_spec spec;
    CN_TRY(cn_plain_commit_spec_of(table, options, &arena, &spec, err));
    spec.messages = messages;
    return cn_plain_commit(table, &spec, result, err);
}

cenote_status cn_plain_abort(const cn_table *table, cn_messages messages, cenote_error *err) {
    CN_AUTO(plain_commit) self = {0};
    for (size_t m = 0; m < messages.count; m++)
        for (size_t i = 0; i < messages.items[m].new_files.count; i++) {
            const char *path;
            CN_TRY(staged_path(table, &messages.items[m].new_files.items[i], &self.arena, &path, err));
            CN_TRY(CN_VEC_PUSH(&self.replaced, path, err));
        }
    return cn_store_delete(table->site.store, self.replaced.items, self.replaced.count, err);
}
