/* references.c: the public functions for tags, branches and consumers. */
#include "table/system/references.h"
#include "api/history.h"
#include "catalog/forks.h"
#include "history/branches.h"

static cenote_status forgive(cenote_status status, uint64_t flags) {
    if (status == CENOTE_EXISTS && (flags & CENOTE_IF_MISSING)) return CENOTE_OK;
    return status == CENOTE_NOT_FOUND && (flags & CENOTE_IF_EXISTS) ? CENOTE_OK : status;
}

static cenote_status start_listing(const cenote_table *table, const cn_system_table *like, cn_subject *subject,
                                   cn_rows *rows, cenote_error *err) {
    CN_TRY(cn_api_subject(table, subject, err));
    return cn_rows_init(table->catalog->context, like->columns, rows, err);
}

cenote_status cenote_table_create_tag(cenote_table *table, const char *name, const cenote_tag_options *options,
                                      uint64_t flags, cenote_error *err) {
    CN_REQUIRE(err, table, name);
    cenote_tag_options given;
    cn_subject subject;
    CN_TRY(cn_api_check_flags(flags, CENOTE_IF_MISSING, err));
    CN_TRY(cn_sized_struct_read(options, "cenote_tag_options", &given, sizeof given, err));
    CN_TRY(cn_api_subject(table, &subject, err));
    if (given.snapshot_id < 0 || given.retained_ms < 0)
        return cn_fail(err, CENOTE_INVALID, "a tag's snapshot id and retention cannot be negative");
    if (cn_starts_with(name, CN_FORK_TAG_PREFIX))
        return cn_fail(err, CENOTE_INVALID, "tags that start with '" CN_FORK_TAG_PREFIX "' are kept for branches");
    cn_tag_request request = {name, given.snapshot_id, given.retained_ms};
    if (!request.retained_ms)
        CN_TRY(cn_options_duration(&table->table->config.options, "tag.default-time-retained", CN_ABSENT,
                                   &request.retained_ms, err));
    return forgive(cn_api_history(table)->create_tag(&subject, &request, err), flags);
}

cenote_status cenote_table_drop_tag(cenote_table *table, const char *name, uint64_t flags, cenote_error *err) {
    CN_REQUIRE(err, table, name);
    cn_subject subject;
    CN_TRY(cn_api_check_flags(flags, CENOTE_IF_EXISTS | CENOTE_DRY_RUN, err));
    CN_TRY(cn_api_subject(table, &subject, err));
    if (!(flags & CENOTE_DRY_RUN)) {
        cenote_status dropped = cn_api_history(table)->drop_tag(&subject, name, err);
        if (dropped == CENOTE_OK) cn_fork_warn_of_drop(&subject, name);
        return cn_api_suggest(forgive(dropped, flags), table, err);
    }
    CN_AUTO(cn_arena) arena = {0};
    cn_tag tag;
    cenote_status status = cn_api_history(table)->load_tag(&subject, name, &arena, &tag, err);
    return status == CENOTE_CORRUPT ? CENOTE_OK : cn_api_suggest(forgive(status, flags), table, err);
}

cenote_status cenote_table_list_tags(cenote_table *table, struct ArrowArrayStream *out, cenote_error *err) {
    CN_REQUIRE(err, table, out);
    CN_AUTO(cn_rows) rows = {0};
    cn_subject subject;
    cn_names names;
    CN_TRY(start_listing(table, &cn_tags_table, &subject, &rows, err));
    CN_TRY(cn_api_history(table)->list_tags(&subject, &rows.arena, &names, err));
    for (size_t i = 0; i < names.count; i++) {
        CN_AUTO(cn_arena) scratch = {0};
        cn_tag tag;
        cenote_status status = cn_api_history(table)->load_tag(&subject, names.items[i], &scratch, &tag, err);
        if (status == CENOTE_NOT_FOUND) continue; /* it was dropped after the listing */
        CN_TRY(status);
        CN_TRY(cn_rows_add_tag(&rows, &tag, err));
    }
    return cn_api_export_rows(&rows, out, err);
}

cenote_status cenote_table_create_branch(cenote_table *table, const char *name, const cenote_branch_options *options,
                                         uint64_t flags, cenote_error *err) {
    CN_REQUIRE(err, table, name);
    cenote_branch_options given;
    cn_subject subject;
    CN_TRY(cn_api_check_flags(flags, CENOTE_IF_MISSING, err));
    CN_TRY(cn_sized_struct_read(options, "cenote_branch_options", &given, sizeof given, err));
    CN_TRY(cn_api_subject(table, &subject, err));
    if (given.tag && given.at_latest)
        return cn_fail(err, CENOTE_INVALID, "a branch forks at a tag or at the latest snapshot, not at both");
    return cn_api_suggest_on_store(forgive(given.at_latest
                                               ? cn_fork_at_latest(&subject, name, err)
                                               : cn_api_history(table)->create_branch(&subject, name, given.tag, err),
                                           flags),
                                   table, err);
}

static cenote_status rehearse_rename(const cenote_table *table, const cn_subject *subject, const char *name,
                                     const char *new_name, cenote_error *err) {
    if (!cn_api_history(table)->on_server)
        return cn_history_rename_branch(&table->table->site, NULL, name, new_name, true, err);
    CN_TRY(cn_fork_find(subject, name, err));
    cenote_status status = cn_fork_find(subject, new_name, err);
    if (status == CENOTE_OK) return cn_site_fail(err, CENOTE_EXISTS, "branch", new_name);
    return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
}

cenote_status cenote_table_rename_branch(cenote_table *table, const char *name, const char *new_name, uint64_t flags,
                                         cenote_error *err) {
    CN_REQUIRE(err, table, name, new_name);
    cn_subject subject;
    CN_TRY(cn_api_check_flags(flags, CENOTE_DRY_RUN, err));
    CN_TRY(cn_api_subject(table, &subject, err));
    if (flags & CENOTE_DRY_RUN)
        return cn_api_suggest(rehearse_rename(table, &subject, name, new_name, err), table, err);
    CN_TRY(cn_api_suggest(cn_api_history(table)->rename_branch(&subject, name, new_name, err), table, err));
    cn_fork_move_tag(&subject, name, new_name);
    return CENOTE_OK;
}

cenote_status cenote_table_drop_branch(cenote_table *table, const char *name, uint64_t flags, cenote_error *err) {
    CN_REQUIRE(err, table, name);
    const cn_history_ops *history = cn_api_history(table);
    cn_subject subject;
    CN_TRY(cn_api_check_flags(flags, CENOTE_IF_EXISTS | CENOTE_DRY_RUN, err));
    CN_TRY(cn_api_subject(table, &subject, err));
    if (flags & CENOTE_DRY_RUN)
        return cn_api_suggest(forgive(history->on_server
                                          ? cn_fork_find(&subject, name, err)
                                          : cn_history_drop_branch(&table->table->site, NULL, name, true, err),
                                      flags),
                              table, err);
    cenote_status status = history->drop_branch(&subject, name, err);
    if (status == CENOTE_OK) cn_fork_move_tag(&subject, name, NULL);
    return cn_api_suggest_on_store(forgive(status, flags), table, err);
}

cenote_status cenote_table_list_branches(cenote_table *table, struct ArrowArrayStream *out, cenote_error *err) {
    CN_REQUIRE(err, table, out);
    CN_AUTO(cn_rows) rows = {0};
    cn_subject subject;
    cn_branches branches;
    CN_TRY(start_listing(table, &cn_branches_table, &subject, &rows, err));
    CN_TRY(cn_api_history(table)->list_branches(&subject, &rows.arena, &branches, err));
    CN_TRY(cn_rows_add_branches(&rows, branches, err));
    return cn_api_export_rows(&rows, out, err);
}

cenote_status cenote_table_set_consumer(cenote_table *table, const char *name, int64_t next_snapshot_id,
                                        cenote_error *err) {
    CN_REQUIRE(err, table, name);
    cn_subject subject;
    CN_TRY(cn_api_subject(table, &subject, err));
    if (next_snapshot_id < 1 || next_snapshot_id >= CN_ID_LIMIT)
        return cn_fail(err, CENOTE_INVALID, "%" PRId64 " is not a snapshot id: they are numbered from 1",
                       next_snapshot_id);
    return cn_api_history(table)->reset_consumer(&subject, name, next_snapshot_id, err);
}

cenote_status cenote_table_drop_consumer(cenote_table *table, const char *name, uint64_t flags, cenote_error *err) {
    CN_REQUIRE(err, table, name);
    cn_subject subject;
    CN_TRY(cn_api_check_flags(flags, CENOTE_IF_EXISTS, err));
    CN_TRY(cn_api_subject(table, &subject, err));
    return cn_api_suggest(forgive(cn_api_history(table)->reset_consumer(&subject, name, CN_ABSENT, err), flags), table,
                          err);
}

cenote_status cenote_table_list_consumers(cenote_table *table, struct ArrowArrayStream *out, cenote_error *err) {
    CN_REQUIRE(err, table, out);
    CN_AUTO(cn_rows) rows = {0};
    cn_subject subject;
    cn_consumers consumers;
    CN_TRY(start_listing(table, &cn_consumers_table, &subject, &rows, err));
    CN_TRY(cn_api_history(table)->list_consumers(&subject, &rows.arena, &consumers, err));
    CN_TRY(cn_rows_add_consumers(&rows, consumers, err));
    return cn_api_export_rows(&rows, out, err);
}
