/* staged.c: turns a caller's options into a commit, and sees that commit through.
 * I1. Among Cenote's writers, the commit with the higher snapshot id wins every key, and no key is in two buckets.
 * I2. The caller's files are untouched unless the commit lands, so it can be repeated or aborted. */
#include "table/staged.h"

#include "column/lookup.h"
#include "column/value_text.h"
#include "table/compact.h"
#include "table/rebase.h"
#include "table/staged_files.h"
#include "table/write.h"

#define TURN_WAIT_MS 30000

static cenote_status partition_leaf(const cn_type *row, const cenote_option *given, cn_arena *arena,
                                    const cn_predicate **out, cenote_error *err) {
    cn_predicate *leaf;
    cn_value *value;
    CN_NEW(leaf, arena, 1, err);
    CN_NEW(value, arena, 1, err);
    CN_TRY(cn_column_lookup(row, given->key, &leaf->column, err));
    leaf->op = given->value ? CN_PREDICATE_EQUAL : CN_PREDICATE_IS_NULL;
    leaf->type = row->fields[leaf->column].type;
    leaf->values = value;
    leaf->value_count = given->value != NULL;
    if (given->value) CN_TRY(cn_value_parse(leaf->type, cn_bytes_of(given->value), value, err));
    if (given->value) CN_TRY(cn_value_keep(leaf->type, value, arena, err));
    *out = leaf;
    return CENOTE_OK;
}

cenote_status cn_partition_filter(const cn_table_config *config, const cenote_option *values, cn_arena *arena,
                                  const cn_predicate **out, cenote_error *err) {
    size_t count = 0;
    while (values && values[count].key) count++;
    *out = NULL;
    if (!count) return CENOTE_OK;
    if (!config->partition.count) return cn_fail(err, CENOTE_INVALID, "the table has no partitions");
    const cn_predicate **leaves;
    CN_NEW(leaves, arena, count, err);
    for (size_t i = 0; i < count; i++) {
        cenote_option given = values[i];
        if (given.value && strcmp(given.value, config->default_partition_name) == 0) given.value = NULL;
        CN_TRY(cn_context(partition_leaf(config->partition.type, &given, arena, &leaves[i], err), err,
                          "partition column '%s'", values[i].key));
        for (size_t earlier = 0; earlier < i; earlier++)
            if (leaves[earlier]->column == leaves[i]->column)
                return cn_fail(err, CENOTE_INVALID, "partition column '%s' is given twice", values[i].key);
    }
    return cn_predicate_and(leaves, count, arena, out, err);
}

cenote_status cn_commit_spec_of(const cn_table_config *config, const cenote_write_options *options, cn_arena *arena,
                                cn_commit_spec *out, cenote_error *err) {
    cn_commit_spec spec = {.has_identifier = options->commit_user != NULL,
                           .identifier = options->commit_id,
                           .has_if_snapshot = options->if_snapshot != 0,
                           .if_snapshot_id = CN_MAX(options->if_snapshot, 0),
                           .dry_run = options->dry_run != 0,
                           .monitor = options->monitor};
    if (options->commit_id && !options->commit_user)
        return cn_fail(err, CENOTE_INVALID, "a commit id needs a commit user");
    if (options->commit_user) CN_SET(spec.user, cn_arena_text(arena, options->commit_user), err);
    CN_TRY(cn_partition_filter(config, options->partition, arena, &spec.partitions, err));
    switch (options->mode) {
    case CENOTE_APPEND: spec.overwrite = CN_OVERWRITE_NONE; break;
    case CENOTE_OVERWRITE: spec.overwrite = spec.partitions ? CN_OVERWRITE_STATIC : CN_OVERWRITE_ALL; break;
    case CENOTE_OVERWRITE_DYNAMIC: spec.overwrite = CN_OVERWRITE_DYNAMIC; break;
    default: return cn_fail(err, CENOTE_INVALID, "unknown write mode %" PRIu64, options->mode);
    }
    *out = spec;
    return CENOTE_OK;
}

/* Sequence numbers can leap ahead of rivals, but a hash index cannot: it must be written between two of theirs. So
 * where directories have locks, writers that place keys take turns. Nothing depends on it but their progress. */
static cn_lock *take_turn(const cn_table *table, const cn_commit_spec *spec, cn_arena *arena) {
    bool places_keys = table->config.bucket_mode == CN_BUCKETS_CROSS_PARTITION;
    for (size_t i = 0; i < spec->messages.count; i++) places_keys |= spec->messages.items[i].new_indexes.count > 0;
    if (!places_keys || !spec->is_staged || spec->dry_run) return NULL;
    const char *directory = cn_arena_printf(arena, "%s/schema", table->site.branch_root);
    int64_t wait_ms = CN_MIN(TURN_WAIT_MS, table->config.commit_timeout_ms);
    cn_lock *lock = NULL;
    return directory &&
                   cn_store_lock(table->site.store, directory, CN_LOCK_EXCLUSIVE, wait_ms, &lock, NULL) == CENOTE_OK
               ? lock
               : NULL;
}

/* Replaces spec->messages as it goes, and deletes each of its own files that a later one replaces. */
static cenote_status commit_rebasing(const cn_table *table, cn_commit_spec *spec, cn_arena *arena,
                                     cn_commit_result *result, cenote_error *err) {
    const cn_site *site = &table->site;
    cn_messages kept[2] = {spec->messages};
    for (cn_retries retries = cn_retries_start(site->context, &table->config);;) {
        cenote_status status = cn_commit(site, table->ledger, &table->config, spec, result, err);
        if (status != CENOTE_CONFLICT || !result->stale) return status;
        CN_TRY(cn_retries_wait(&retries, 0, err));
        CN_AUTO(cn_arena) next = {0};
        CN_TRY(cn_rebase(table, spec->messages, retries.losses, spec->monitor, &next, &kept[1], err));
        cn_staged_discard(table, spec->messages, kept, 2);
        cn_arena_adopt(arena, &next);
        spec->messages = kept[1];
        spec->base = NULL;
    }
}

cenote_status cn_staged_commit(const cn_table *table, const cn_commit_spec *given, cn_commit_result *result,
                               cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_commit_spec spec = *given;
    *result = (cn_commit_result){0};
    cenote_status status = CENOTE_OK;
    if (spec.is_staged && spec.overwrite != CN_OVERWRITE_NONE && cn_table_has_key(&table->config) && !spec.dry_run)
        status = cn_compact_staged(table, given->messages, false, spec.monitor, &arena, &spec.messages, err);
    /* The files are gone if this repeats a commit that replaced them, which cn_commit can tell. */
    if (status != CENOTE_NOT_FOUND || spec.fresh_files) CN_TRY(status);
    cn_lock *turn = take_turn(table, &spec, &arena);
    status = commit_rebasing(table, &spec, &arena, result, err);
    cn_lock_release(turn);
    bool landed = status == CENOTE_OK && result->outcome == CN_COMMITTED;
    bool is_refused = status == CENOTE_OK ? !landed : !result->files_in_use;
    if (spec.messages.items != given->messages.items && landed && spec.fate == CN_STAGED_UNCOMMITTED)
        cn_staged_discard(table, given->messages, &spec.messages, 1);
    if (spec.messages.items != given->messages.items && is_refused)
        cn_staged_discard(table, spec.messages, &given->messages, 1);
    CN_TRY(status);
    if (landed && result->foreign_writer && !table->ledger->lock && !table->ledger->on_server)
        cn_log(table->site.context, CENOTE_LOG_WARNING,
               "another Paimon implementation also writes %s, and no lock is shared with it; if it commits at the "
               "same moment it can overwrite a snapshot",
               table->site.root);
    cn_compact_after_write(table, &spec, result);
    return CENOTE_OK;
}

cenote_status cn_table_commit(const cn_table *table, cn_messages messages, const cenote_write_options *options,
                              cn_commit_result *result, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_commit_spec spec;
    *result = (cn_commit_result){0};
    CN_TRY(cn_commit_spec_of(&table->config, options, &arena, &spec, err));
    spec.messages = messages;
    spec.is_staged = true;
    CN_TRY(cn_staged_fate_of(table, messages, &spec.fate, err));
    return cn_staged_commit(table, &spec, result, err);
}
