/* after_write.c: decides, mostly without reading anything, which compaction a write has made due. */
#include "table/compact.h"

/* A batch write to an append table without buckets reads no manifest, so it cannot know how many small files there
 * are. It looks once in this many snapshots. */
#define UNAWARE_INTERVAL 500
/* Marks the snapshots that `full-compaction.delta-commits` counts from. */
#define FULL_PROPERTY "cenote.full-compaction"

/* Numbered commits follow Flink's rule. Others are counted back to the last full compaction that they caused. */
static cenote_status full_is_due(const cn_table *table, int64_t interval, const cn_commit_spec *spec,
                                 int64_t snapshot_id, bool *out, cenote_error *err) {
    *out = spec->has_identifier && spec->identifier % interval == 0;
    for (int64_t commits = 0, id = snapshot_id; !spec->has_identifier && id > 0 && !*out; id--) {
        CN_AUTO(cn_arena) scratch = {0};
        const cn_snapshot *snapshot;
        CN_TRY(cn_snapshot_find(&table->site, id, &scratch, &snapshot, err));
        if (snapshot && cn_options_text(&snapshot->properties, FULL_PROPERTY, NULL)) break;
        commits += snapshot && snapshot->commit_kind != CN_COMMIT_COMPACT;
        *out = !snapshot || commits >= interval;
    }
    return CENOTE_OK;
}

static bool may_be_due(const cn_table_config *config, const cn_compaction_rules *rules, const cn_commit_spec *spec,
                       const cn_message *message, int64_t snapshot_id) {
    if (!message->new_files.count || message->new_files.items->level > 0) return false;
    if (config->bucket_mode == CN_BUCKETS_UNAWARE)
        return spec->overwrite == CN_OVERWRITE_NONE && (spec->is_streamed || snapshot_id % UNAWARE_INTERVAL == 0);
    return cn_pick_is_possible(config, rules, (size_t)CN_MAX(message->base_run_count, 0) + message->new_files.count);
}

static cenote_status compact_due(const cn_table *table, const cn_commit_spec *spec, cn_commit_result *result,
                                 cenote_error *err) {
    const cn_table_config *config = &table->config;
    CN_AUTO(cn_arena) arena = {0};
    cn_compaction_rules rules;
    cn_messages due = {0};
    bool adds_rows = false, is_full = false;
    CN_TRY(cn_compaction_rules_parse(config, &arena, &rules, err));
    CN_NEW(due.items, &arena, spec->messages.count, err);
    for (const cn_message *message = spec->messages.items; message < spec->messages.items + spec->messages.count;
         message++) {
        adds_rows |= message->new_files.count > 0;
        if (may_be_due(config, &rules, spec, message, result->snapshot_id)) due.items[due.count++] = *message;
    }
    if (adds_rows && cn_table_has_key(config) && rules.full_interval_commits != CN_ABSENT)
        CN_TRY(full_is_due(table, rules.full_interval_commits, spec, result->snapshot_id, &is_full, err));
    if (!is_full && !due.count) return CENOTE_OK;

    cn_compact_spec compaction = {.buckets.written = is_full ? NULL : &due,
                                  .effort = is_full ? CN_EFFORT_FULL : CN_EFFORT_ROUTINE,
                                  .gives_way = !is_full && !config->needs_lookup,
                                  .commit = {.user = spec->user,
                                             .has_identifier = spec->has_identifier,
                                             .identifier = spec->identifier,
                                             .monitor = spec->monitor}};
    if (is_full) CN_TRY(cn_options_set(&compaction.commit.properties, &arena, FULL_PROPERTY, "true", err));
    cn_commit_result compacted;
    CN_TRY(cn_compact(table, &compaction, &compacted, err));
    if (compacted.outcome == CN_COMMITTED) result->compaction_snapshot_id = compacted.snapshot_id;
    return CENOTE_OK;
}

void cn_compact_after_write(const cn_table *table, const cn_commit_spec *spec, cn_commit_result *result) {
    /* The first run of a repeated commit may have been killed before its rows became visible. */
    bool is_owed = result->outcome == CN_COMMIT_ALREADY_DONE && table->config.needs_lookup && !spec->dry_run;
    if (table->config.write_only || (result->outcome != CN_COMMITTED && !is_owed)) return;
    cenote_error error;
    if (compact_due(table, spec, result, &error) == CENOTE_OK) return;
    cn_log(table->site.context, CENOTE_LOG_WARNING, "snapshot %" PRId64 " is committed, but %s: %s",
           result->snapshot_id,
           table->config.hides_level_zero ? "its rows stay hidden until the table is compacted"
                                          : "the compaction after it failed",
           error.message);
}
