/* history.c: the public functions that move a branch to another state, and its log.
 * I1. Result structs are checked before anything changes. */
#include "api/history.h"

#include "api/commit.h"
#include "catalog/restore.h"
#include "history/log.h"
#include "history/upkeep/upkeep.h"
#include "table/staged.h"

static cenote_status export_snapshots(const cenote_table *table, cn_snapshots snapshots, struct ArrowArrayStream *out,
                                      cenote_error *err) {
    CN_AUTO(cn_rows) rows = {0};
    if (!out) return CENOTE_OK;
    CN_TRY(cn_rows_init(table->catalog->context, cn_snapshots_table.columns, &rows, err));
    for (size_t i = 0; i < snapshots.count; i++) CN_TRY(cn_rows_add_snapshot(&rows, &snapshots.items[i], err));
    return cn_api_export_rows(&rows, out, err);
}

static cenote_status fast_forward(const cenote_table *table, cn_forward_request request, cn_arena *arena,
                                  cn_forward_result *out, cenote_error *err) {
    const cn_history_ops *history = cn_api_history(table);
    cn_subject subject;
    CN_TRY(cn_api_subject(table, &subject, err));
    if (request.dry_run || (history->on_server && request.keep_commits)) {
        cn_forward_request rehearsal = request;
        rehearsal.dry_run = true;
        cenote_status status = cn_history_fast_forward(&table->table->site, NULL, &rehearsal, arena, out, err);
        CN_TRY(cn_api_suggest(status, table, err));
        if (request.dry_run) return CENOTE_OK;
    }
    *out = (cn_forward_result){.method = CENOTE_FORWARD_BY_SERVER};
    return cn_api_suggest_on_store(history->fast_forward(&subject, &request, arena, out, err), table, err);
}

cenote_status cenote_table_fast_forward(cenote_table *table, const char *branch,
                                        const cenote_fast_forward_options *options, cenote_fast_forward_result *result,
                                        struct ArrowArrayStream *discarded, cenote_error *err) {
    CN_REQUIRE(err, table, branch);
    CN_AUTO(cn_arena) arena = {0};
    cenote_fast_forward_options given;
    cn_forward_result done;
    CN_TRY(cn_sized_struct_read(options, "cenote_fast_forward_options", &given, sizeof given, err));
    if (result) CN_TRY(cn_api_check_struct(result, "cenote_fast_forward_result", err));
    cn_forward_request request = {branch, given.keep_commits, given.dry_run};
    CN_TRY(fast_forward(table, request, &arena, &done, err));
    cenote_fast_forward_result filled = {.method = done.method,
                                         .snapshot_id = done.snapshot_id,
                                         .copied_snapshots = done.copied_snapshots,
                                         .discarded_snapshots = done.discarded.count};
    if (result) CN_TRY(cn_api_fill_struct(result, "cenote_fast_forward_result", &filled, sizeof filled, err));
    return export_snapshots(table, done.discarded, discarded, err);
}

static cenote_status check_target(int64_t snapshot_id, const char *tag, cenote_error *err) {
    if (tag ? snapshot_id == 0 : snapshot_id > 0) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "give either a snapshot id, from 1, or a tag");
}

cenote_status cenote_table_rollback(cenote_table *table, const cenote_rollback_options *options,
                                    cenote_rollback_result *result, struct ArrowArrayStream *discarded,
                                    cenote_error *err) {
    CN_REQUIRE(err, table, options);
    CN_AUTO(cn_arena) arena = {0};
    cenote_rollback_options given;
    cn_subject subject;
    CN_TRY(cn_sized_struct_read(options, "cenote_rollback_options", &given, sizeof given, err));
    if (result) CN_TRY(cn_api_check_struct(result, "cenote_rollback_result", err));
    CN_TRY(check_target(given.snapshot_id, given.tag, err));
    CN_TRY(cn_api_subject(table, &subject, err));
    if (cn_api_history(table)->on_server) CN_TRY(cn_api_reopen_same(table, NULL, err));
    cn_rollback_request request = {given.snapshot_id, given.tag, given.if_snapshot, given.dry_run};
    cn_rollback_result done = {0};
    cenote_status status = request.dry_run
                               ? cn_history_rollback(&table->table->site, NULL, &request, &arena, &done, err)
                               : cn_api_history(table)->rollback(&subject, &request, &arena, &done, err);
    CN_TRY(cn_api_suggest(status, table, err));
    cenote_rollback_result filled = {.snapshot_id = done.snapshot_id,
                                     .discarded_snapshots = done.discarded.count,
                                     .dropped_tags = done.dropped_tags};
    if (result) CN_TRY(cn_api_fill_struct(result, "cenote_rollback_result", &filled, sizeof filled, err));
    return export_snapshots(table, done.discarded, discarded, err);
}

cenote_status cenote_table_restore(cenote_table *table, int64_t snapshot_id, const char *tag,
                                   const cenote_write_options *options, cenote_commit_result *result,
                                   cenote_error *err) {
    CN_REQUIRE(err, table);
    CN_AUTO(cn_arena) arena = {0};
    cenote_write_options given;
    cn_subject subject;
    cn_commit_spec spec;
    cn_commit_result done;
    CN_TRY(cn_api_check_commit_result(result, err));
    CN_TRY(cn_api_read_write_options(table, options, &given, err));
    CN_TRY(check_target(snapshot_id, tag, err));
    CN_TRY(cn_api_subject(table, &subject, err));
    if (given.partition && given.partition->key)
        return cn_fail(err, CENOTE_INVALID, "a restore is of the whole table, not of a partition");
    CN_TRY(cn_commit_spec_of(&table->table->config, &given, &arena, &spec, err));
    CN_TRY(cn_api_suggest(cn_restore(&subject, snapshot_id, tag, &spec, &done, err), table, err));
    cn_upkeep_after_commit(table->table, &done);
    return cn_api_report_commit(&done, result, err);
}

cenote_status cenote_table_log(cenote_table *table, struct ArrowArrayStream *out, cenote_error *err) {
    CN_REQUIRE(err, table, out);
    CN_AUTO(cn_rows) rows = {0};
    cn_subject subject;
    CN_TRY(cn_api_subject(table, &subject, err));
    CN_TRY(cn_api_check_snapshots(table, "a log", err));
    CN_TRY(cn_history_log(&table->table->site, &rows, err));
    return cn_api_export_rows(&rows, out, err);
}
