/* compact.c: the public functions of compact.h. */
#include "api/commit.h"
#include "api/history.h"
#include "history/upkeep/upkeep.h"
#include "meta/refusals.h"
#include "table/plain/plain.h"
#include "table/rescale.h"
#include "table/staged.h"

static cenote_status read_options(const cenote_table *table, const cenote_compact_options *user, cn_arena *arena,
                                  cn_compact_spec *out, cenote_error *err) {
    cenote_compact_options options;
    CN_TRY(cn_api_read_write_options(table, NULL, &(cenote_write_options){0}, err));
    if (cn_schema_is_plain(&table->table->schema))
        return cn_fail(err, CENOTE_UNSUPPORTED, "a format table has neither compaction nor buckets");
    CN_TRY(cn_sized_struct_read(user, "cenote_compact_options", &options, sizeof options, err));
    if (options.shard >= CN_MAX(options.shard_count, 1))
        return cn_fail(err, CENOTE_INVALID, "there is no shard %" PRIu64 " among %" PRIu64, options.shard,
                       options.shard_count);
    *out = (cn_compact_spec){.buckets = {.shard = options.shard, .shard_count = options.shard_count},
                             .effort = options.full ? CN_EFFORT_FULL : CN_EFFORT_NEEDED,
                             .commit = {.dry_run = options.dry_run != 0, .monitor = options.monitor}};
    return cn_partition_filter(&table->table->config, options.partition, arena, &out->buckets.partitions, err);
}

cenote_status cenote_table_compact(cenote_table *table, const cenote_compact_options *options,
                                   cenote_commit_result *result, cenote_error *err) {
    CN_REQUIRE(err, table);
    CN_AUTO(cn_arena) arena = {0};
    cn_compact_spec spec;
    cn_commit_result done;
    CN_TRY(cn_api_check_commit_result(result, err));
    CN_TRY(read_options(table, options, &arena, &spec, err));
    CN_TRY(cn_compact(table->table, &spec, &done, err));
    cn_upkeep_after_commit(table->table, &done);
    return cn_api_report_commit(&done, result, err);
}

cenote_status cenote_table_prepare_compaction(cenote_table *table, const cenote_compact_options *options,
                                              cenote_bytes *message, cenote_error *err) {
    CN_REQUIRE(err, table, message);
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_buffer) bytes = {0};
    cn_compact_spec spec;
    CN_TRY(read_options(table, options, &arena, &spec, err));
    if (spec.commit.dry_run) return cn_fail(err, CENOTE_INVALID, "a dry run has no files to hand over");
    CN_TRY(cn_compact_prepare(table->table, &spec, &bytes, err));
    cn_buffer handed = CN_MOVE(bytes);
    *message = cn_buffer_bytes(&handed);
    return CENOTE_OK;
}

/* Gives a handle that has the new count, or for a dry run the old. */
static cenote_status set_bucket_count(cenote_table *table, int32_t bucket_count, bool dry_run, cn_arena *arena,
                                      cenote_table **out, cenote_error *err) {
    cenote_schema_change change = {sizeof change, CENOTE_SET_OPTION, "bucket", NULL};
    CN_SET(change.value, cn_arena_printf(arena, "%d", bucket_count), err);
    CN_TRY(cn_api_reopen_same(table, NULL, err)); /* a server alters by name */
    CN_TRY(cenote_table_alter(table, &change, 1, dry_run ? CENOTE_DRY_RUN : 0, err));
    return cenote_table_reopen(table, NULL, NULL, out, err);
}

cenote_status cenote_table_rescale(cenote_table *table, int32_t bucket_count, const cenote_compact_options *options,
                                   cenote_commit_result *result, cenote_error *err) {
    CN_REQUIRE(err, table);
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_api_table_ref) altered = NULL;
    cn_compact_spec spec;
    cn_commit_result done;
    CN_TRY(cn_api_check_commit_result(result, err));
    CN_TRY(read_options(table, options, &arena, &spec, err));
    if (spec.buckets.shard_count)
        return cn_fail(err, CENOTE_INVALID, "the buckets of a partition are rescaled together");
    if (bucket_count < 1 || bucket_count > CN_MAX_BUCKETS)
        return cn_fail(err, CENOTE_INVALID, "the number of buckets must be from 1 to %d", CN_MAX_BUCKETS);
    if (table->table->config.bucket_mode != CN_BUCKETS_FIXED)
        return cn_fail(err, CENOTE_INVALID, "the table has bucket=%d, so no fixed number of buckets to change",
                       table->table->config.bucket_count);
    CN_TRY(cn_features_check(&table->table->config, CN_ACCESS_WRITE, err));
    CN_TRY(set_bucket_count(table, bucket_count, spec.commit.dry_run, &arena, &altered, err));
    CN_TRY(cn_rescale(altered->table, bucket_count, &spec, &done, err));
    cn_upkeep_after_commit(table->table, &done);
    return cn_api_report_commit(&done, result, err);
}
