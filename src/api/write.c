/* write.c: the public functions of write.h.
 * I1. Every argument, the result struct included, is checked before a commit, so none that landed is reported failed.
 * I2. A staged table is created after its files are finished, and just before they are committed. */
#include "table/write.h"
#include "api/commit.h"
#include "base/monitor.h"
#include "column/arrow.h"
#include "column/type_text.h"
#include "history/upkeep/upkeep.h"
#include "table/plain/plain.h"
#include "table/shard.h"
#include "table/staged_files.h"

struct cenote_writer {
    cenote_table *table;
    cn_table_writer *writer;      /* NULL from a checkpoint until the next step */
    cn_plain_writer *plain;       /* in its place, for a format table */
    cenote_write_options options; /* a copy; its monitor is retained */
    int64_t checkpoint_id;        /* the last, or -1 */
    bool ended;
    cn_arena arena;
};

typedef cenote_writer *writer_ref;
static void writer_ref_clear(writer_ref *writer) { cenote_writer_close(*writer); }

/* Releases a stream that was given to us, unless it has been passed on. */
typedef struct ArrowArrayStream *taken_stream;
static void taken_stream_clear(taken_stream *rows) {
    if (*rows && (*rows)->release) (*rows)->release(*rows);
}

static cenote_status check_writable(const cenote_table *table, cenote_error *err) {
    if (!table->system) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "$%s is a system table, which can only be read", table->system->name);
}

cenote_status cn_api_read_write_options(const cenote_table *table, const cenote_write_options *user,
                                        cenote_write_options *out, cenote_error *err) {
    CN_TRY(check_writable(table, err));
    CN_TRY(cn_sized_struct_read(user, "cenote_write_options", out, sizeof *out, err));
    if (out->mode > CENOTE_OVERWRITE_DYNAMIC)
        return cn_fail(err, CENOTE_INVALID, "%" PRIu64 " is not a cenote_write_mode", out->mode);
    if (out->commit_user ? !*out->commit_user : out->commit_id != 0)
        return cn_fail(err, CENOTE_INVALID, "a commit id needs a commit user that is not empty");
    if (out->commit_id < 0) return cn_fail(err, CENOTE_INVALID, "a commit id cannot be negative");
    if (out->shard_count > INT32_MAX || out->shard >= CN_MAX(out->shard_count, 1))
        return cn_fail(err, CENOTE_INVALID, "there is no shard %" PRIu64 " of %" PRIu64, out->shard, out->shard_count);
    if (out->if_snapshot < CENOTE_NO_SNAPSHOT) return cn_fail(err, CENOTE_INVALID, "a snapshot id cannot be negative");
    return CENOTE_OK;
}

cenote_status cn_api_check_commit_result(const cenote_commit_result *user, cenote_error *err) {
    return user ? cn_api_check_struct(user, "cenote_commit_result", err) : CENOTE_OK;
}

cenote_status cn_api_report_commit(const cn_commit_result *result, cenote_commit_result *user, cenote_error *err) {
    static const cenote_commit_outcome outcomes[] = {[CN_COMMITTED] = CENOTE_COMMITTED,
                                                     [CN_COMMIT_SKIPPED_EMPTY] = CENOTE_NOTHING_TO_COMMIT,
                                                     [CN_COMMIT_ALREADY_DONE] = CENOTE_ALREADY_COMMITTED,
                                                     [CN_COMMIT_DRY_RUN] = CENOTE_WOULD_COMMIT};
    if (!user) return CENOTE_OK;
    cenote_commit_result filled = {.outcome = outcomes[result->outcome],
                                   .snapshot_id = result->snapshot_id - (result->outcome == CN_COMMIT_DRY_RUN),
                                   .rows = (uint64_t)result->rows_added,
                                   .files = (uint64_t)result->files_added,
                                   .removed_rows = (uint64_t)result->rows_removed,
                                   .removed_files = (uint64_t)result->files_removed,
                                   .exclusive = result->exclusive,
                                   .compaction_snapshot_id = result->compaction_snapshot_id};
    return cn_api_fill_struct(user, "cenote_commit_result", &filled, sizeof filled, err);
}

static cenote_status settle_table(cenote_table *table, const cenote_write_options *options, cenote_error *err) {
    if (!cn_api_table_is_staged(table) || options->dry_run) return CENOTE_OK;
    if (options->if_snapshot > 0)
        return cn_fail(err, CENOTE_CONFLICT, "the table is new, so its latest snapshot is not %" PRId64,
                       options->if_snapshot);
    CN_TRY(cn_monitor_check(options->monitor, err));
    CN_TRY(cn_catalog_settle_table(table->catalog, &table->identifier, table->table, table->birth, err));
    atomic_store(&table->settled, true);
    return CENOTE_OK;
}

/* A table that was created for a commit is not dropped when that fails: see I1 in catalog/tables.c. */
static cenote_status after_settling(cenote_status status, const cenote_table *table, bool was_staged) {
    if (status != CENOTE_OK && status != CENOTE_OUTCOME_UNKNOWN && was_staged && !cn_api_table_is_staged(table))
        cn_catalog_warn_of_empty_table(table->catalog);
    return status;
}

static cenote_status keep_options(cenote_writer *self, cenote_write_options given, cenote_error *err) {
    cenote_write_options *kept = &self->options;
    *kept = given;
    cn_monitor_retain(kept->monitor);
    if (given.commit_user) CN_SET(kept->commit_user, cn_arena_text(&self->arena, given.commit_user), err);
    if (given.row_kind_column) CN_SET(kept->row_kind_column, cn_arena_text(&self->arena, given.row_kind_column), err);
    size_t count = 0;
    while (given.partition && given.partition[count].key) count++;
    cenote_option *partition;
    CN_NEW(partition, &self->arena, count + 1, err);
    for (size_t i = 0; i < count; i++) {
        const char *value = given.partition[i].value;
        CN_SET(partition[i].key, cn_arena_text(&self->arena, given.partition[i].key), err);
        if (value) CN_SET(partition[i].value, cn_arena_text(&self->arena, value), err);
    }
    kept->partition = partition;
    return CENOTE_OK;
}

cenote_status cenote_writer_open(cenote_table *table, const cenote_write_options *options, cenote_writer **out,
                                 cenote_error *err) {
    CN_REQUIRE(err, table, out);
    cenote_write_options given;
    CN_TRY(cn_api_read_write_options(table, options, &given, err));
    CN_AUTO(writer_ref) self = NULL;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->table = cn_api_retain_table(table);
    self->checkpoint_id = -1;
    CN_TRY(keep_options(self, given, err));
    CN_TRY(cn_schema_is_plain(&table->table->schema) ? cn_plain_writer_open(table->table, &given, &self->plain, err)
                                                     : cn_table_writer_open(table->table, &given, &self->writer, err));
    *out = CN_MOVE(self);
    return CENOTE_OK;
}

void cenote_writer_close(cenote_writer *writer) {
    if (!writer) return;
    cn_table_writer_close(writer->writer);
    cn_plain_writer_close(writer->plain);
    if (cn_api_table_is_staged(writer->table)) cn_catalog_tidy_table(writer->table->table, writer->table->birth);
    cn_monitor_release(writer->options.monitor);
    cenote_table_close(writer->table);
    cn_arena_clear(&writer->arena);
    free(writer);
}

/* The writer counts as ended from here, until a step that allows another has succeeded. */
static cenote_status begin_step(cenote_writer *writer, cenote_error *err) {
    if (writer->ended) return cn_fail(err, CENOTE_INVALID, "the writer has failed or ended, so it can only be closed");
    writer->ended = true;
    if (writer->writer || writer->plain) return CENOTE_OK;
    return cn_table_writer_open(writer->table->table, &writer->options, &writer->writer, err);
}

/* The id in the options is not above the checkpoints', so under it the rows would pass for a repeat. */
static cenote_status check_not_streaming(const cenote_writer *writer, cenote_error *err) {
    if (writer->checkpoint_id < 0) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "a writer that has made a checkpoint commits only by checkpoints");
}

cenote_status cenote_writer_write(cenote_writer *writer, struct ArrowArrayStream *rows, cenote_error *err) {
    CN_AUTO(taken_stream) taken = rows;
    CN_REQUIRE(err, writer, taken);
    CN_TRY(begin_step(writer, err));
    if (!rows->release) return cn_fail(err, CENOTE_INVALID, "the stream of rows has been released");
    CN_AUTO(cn_arena) arena = {0};
    const cn_type *type;
    cn_stream *stream;
    CN_TRY(cn_arrow_import_stream(writer->table->catalog->context, rows, &arena, &type, &stream, err));
    CN_TRY(writer->plain ? cn_plain_writer_write(writer->plain, type, stream, err)
                         : cn_table_writer_write(writer->writer, type, stream, err));
    writer->ended = false;
    return CENOTE_OK;
}

static cenote_status finish_and_commit(cenote_writer *writer, cenote_commit_result *result, cenote_error *err) {
    cn_messages messages;
    CN_TRY(cn_table_writer_finish(writer->writer, &messages, err));
    bool was_staged = cn_api_table_is_staged(writer->table);
    CN_TRY(settle_table(writer->table, &writer->options, err));
    cn_commit_result done;
    CN_TRY(after_settling(cn_table_writer_commit(writer->writer, &done, err), writer->table, was_staged));
    cn_upkeep_after_commit(writer->table->table, &done);
    return cn_api_report_commit(&done, result, err);
}

cenote_status cenote_writer_commit(cenote_writer *writer, cenote_commit_result *result, cenote_error *err) {
    CN_REQUIRE(err, writer);
    CN_TRY(cn_api_check_commit_result(result, err));
    CN_TRY(check_not_streaming(writer, err));
    CN_TRY(begin_step(writer, err));
    if (!writer->plain) return finish_and_commit(writer, result, err);
    cn_commit_result done;
    CN_TRY(cn_plain_writer_commit(writer->plain, &done, err));
    return cn_api_report_commit(&done, result, err);
}

cenote_status cenote_writer_checkpoint(cenote_writer *writer, int64_t commit_id, cenote_commit_result *result,
                                       cenote_error *err) {
    CN_REQUIRE(err, writer);
    CN_TRY(cn_api_check_commit_result(result, err));
    const cenote_write_options *options = &writer->options;
    if (!options->commit_user || options->mode != CENOTE_APPEND || options->if_snapshot || writer->plain)
        return cn_fail(err, CENOTE_INVALID,
                       "a checkpoint needs a writer that appends, with a commit user and without if_snapshot");
    if (commit_id <= writer->checkpoint_id)
        return cn_fail(err, CENOTE_INVALID, "the commit id must be above %" PRId64, writer->checkpoint_id);
    CN_TRY(begin_step(writer, err));
    writer->checkpoint_id = commit_id;
    cn_table_writer_number(writer->writer, commit_id);
    CN_TRY(finish_and_commit(writer, result, err));
    cn_table_writer_ref_clear(&writer->writer);
    writer->ended = false;
    return CENOTE_OK;
}

cenote_status cenote_table_last_commit_id(cenote_table *table, const char *commit_user, int64_t *out,
                                          cenote_error *err) {
    CN_REQUIRE(err, table, commit_user, out);
    CN_TRY(check_writable(table, err));
    CN_AUTO(cn_arena) arena = {0};
    cn_ledger *ledger = table->table->ledger;
    const cn_snapshot *latest;
    cn_user_commit last;
    CN_TRY(ledger->latest(ledger, NULL, &arena, &latest, err));
    CN_TRY(cn_last_commit_of(&table->table->site, latest, 0, commit_user, false, &last, err));
    *out = last.snapshot_id ? last.identifier : -1;
    return CENOTE_OK;
}

cenote_status cenote_writer_prepare(cenote_writer *writer, cenote_bytes *message, cenote_error *err) {
    CN_REQUIRE(err, writer, message);
    /* Its messages would name files that were never stored. */
    if (writer->options.dry_run) return cn_fail(err, CENOTE_INVALID, "a dry run has no files to hand over");
    CN_TRY(check_not_streaming(writer, err));
    CN_TRY(begin_step(writer, err));
    CN_AUTO(cn_buffer) bytes = {0};
    CN_TRY(writer->plain ? cn_plain_writer_prepare(writer->plain, &bytes, err)
                         : cn_table_writer_prepare(writer->writer, &bytes, err));
    cn_buffer handed = CN_MOVE(bytes);
    *message = cn_buffer_bytes(&handed);
    return CENOTE_OK;
}

cenote_status cenote_table_write(cenote_table *table, struct ArrowArrayStream *rows,
                                 const cenote_write_options *options, cenote_commit_result *result, cenote_error *err) {
    CN_AUTO(taken_stream) taken = rows;
    CN_REQUIRE(err, table, taken);
    CN_TRY(cn_api_check_commit_result(result, err));
    CN_AUTO(writer_ref) writer = NULL;
    CN_TRY(cenote_writer_open(table, options, &writer, err));
    CN_TRY(cenote_writer_write(writer, rows, err));
    return cenote_writer_commit(writer, result, err);
}

cenote_status cenote_table_shard(cenote_table *table, struct ArrowArrayStream *rows, int64_t snapshot_id,
                                 const cenote_write_options *options, struct ArrowArrayStream *out, cenote_error *err) {
    CN_AUTO(taken_stream) taken = rows;
    CN_REQUIRE(err, table, taken, out);
    cenote_write_options given;
    CN_TRY(cn_api_read_write_options(table, options, &given, err));
    if (!rows->release) return cn_fail(err, CENOTE_INVALID, "the stream of rows has been released");
    cenote_context *context = table->catalog->context;
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_arena) input_arena = {0};
    const cn_type *input_type, *type;
    cn_stream *input, *shards;
    CN_TRY(cn_type_parse_columns("shard INT NOT NULL", &arena, &type, err));
    CN_TRY(cn_arrow_import_stream(context, rows, &input_arena, &input_type, &input, err));
    CN_TRY(cn_shard_rows(table->table, &given, snapshot_id, &input_arena, input_type, input, &shards, err));
    return cn_arrow_export_stream(context, type, shards, out, err);
}

static cenote_status parse_messages(const cenote_bytes *serialized, size_t count, cn_arena *arena, cn_messages *out,
                                    cenote_error *err) {
    cn_messages *parsed, all = {0};
    CN_NEW(parsed, arena, count, err);
    for (size_t i = 0; i < count; i++) {
        if (!serialized || !serialized[i].data) return cn_fail(err, CENOTE_INVALID, "commit message %zu is NULL", i);
        CN_TRY(cn_context(cn_messages_parse(serialized[i], arena, &parsed[i], err), err, "commit message %zu", i));
        all.count += parsed[i].count;
    }
    CN_NEW(all.items, arena, all.count, err);
    for (size_t i = 0, next = 0; i < count; i++)
        for (size_t m = 0; m < parsed[i].count; m++) all.items[next++] = parsed[i].items[m];
    *out = all;
    return CENOTE_OK;
}

cenote_status cenote_table_commit(cenote_table *table, const cenote_bytes *messages, size_t message_count,
                                  const cenote_write_options *options, cenote_commit_result *result,
                                  cenote_error *err) {
    CN_REQUIRE(err, table);
    CN_TRY(cn_api_check_commit_result(result, err));
    cenote_write_options given;
    CN_TRY(cn_api_read_write_options(table, options, &given, err));
    CN_AUTO(cn_arena) arena = {0};
    cn_messages parsed;
    CN_TRY(parse_messages(messages, message_count, &arena, &parsed, err));
    bool was_staged = cn_api_table_is_staged(table);
    CN_TRY(settle_table(table, &given, err));
    cn_commit_result done;
    bool is_plain = cn_schema_is_plain(&table->table->schema);
    cenote_status status =
        (is_plain ? cn_plain_table_commit : cn_table_commit)(table->table, parsed, &given, &done, err);
    CN_TRY(after_settling(status, table, was_staged));
    if (!is_plain) cn_upkeep_after_commit(table->table, &done);
    return cn_api_report_commit(&done, result, err);
}

cenote_status cenote_table_abort(cenote_table *table, const cenote_bytes *messages, size_t message_count,
                                 cenote_error *err) {
    CN_REQUIRE(err, table);
    CN_TRY(check_writable(table, err));
    CN_AUTO(cn_arena) arena = {0};
    cn_messages parsed;
    CN_TRY(parse_messages(messages, message_count, &arena, &parsed, err));
    CN_TRY((cn_schema_is_plain(&table->table->schema) ? cn_plain_abort : cn_table_abort)(table->table, parsed, err));
    if (cn_api_table_is_staged(table)) cn_catalog_tidy_table(table->table, table->birth);
    return CENOTE_OK;
}
