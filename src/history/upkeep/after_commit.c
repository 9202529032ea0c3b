/* after_commit.c: finds out, with a few requests, whether a commit should be followed by an expiry. */
#include "history/upkeep/upkeep.h"

#include "history/upkeep/due.h"
#include "history/upkeep/partitions.h"
#include "history/upkeep/sweep.h"

/* An expiry reads every snapshot that stays. So where there are many, it waits until this share of them is due. */
#define BATCH_SHARE 32

/* The hint is trusted if the snapshot after it is there. Should it be too high, snapshots only expire later. */
static cenote_status find_second(const cn_site *site, cn_arena *arena, const cn_snapshot **out, cenote_error *err) {
    const cn_snapshot *earliest;
    int64_t hinted;
    *out = NULL;
    CN_TRY(cn_hint_read(site, CN_HINT_EARLIEST, &hinted, err));
    CN_TRY(cn_snapshot_find(site, CN_MAX(hinted, 1) + 1, arena, out, err));
    if (*out) return CENOTE_OK;
    CN_TRY(cn_snapshot_earliest(site, arena, &earliest, err));
    return earliest ? cn_snapshot_find(site, earliest->id + 1, arena, out, err) : CENOTE_OK;
}

static cenote_status are_snapshots_due(const cn_site *site, const cn_retention *retention, int64_t latest_id, bool *out,
                                       cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_window window = retention->snapshots;
    const cn_snapshot *successor;
    int64_t now_ms = cn_now_ms(site->context);
    *out = false;
    if (latest_id <= window.min) return CENOTE_OK;
    CN_TRY(find_second(site, &scratch, &successor, err));
    /* With no second snapshot there is a gap, or only one. A listing will tell. */
    int64_t count = successor ? latest_id - successor->id + 2 : INT64_MAX;
    *out = count > window.max;
    if (*out || count <= window.min || !cn_has_age(successor->time_ms, window.age_ms, now_ms)) return CENOTE_OK;
    int64_t batch = CN_MIN(CN_MIN(count / BATCH_SHARE, count - window.min), retention->limit);
    if (batch > 1) CN_TRY(cn_snapshot_find(site, successor->id + batch - 1, &scratch, &successor, err));
    *out = !successor || cn_has_age(successor->time_ms, window.age_ms, now_ms);
    return CENOTE_OK;
}

static cenote_status expire_what_is_due(const cn_table *table, int64_t snapshot_id, cenote_error *err) {
    const cn_site *site = &table->site;
    CN_AUTO(cn_arena) scratch = {0};
    cn_retention retention;
    cn_due due;
    bool snapshots, partitions = false;
    CN_TRY(cn_retention_parse(&table->config.options, NULL, &retention, err));
    CN_TRY(are_snapshots_due(site, &retention, snapshot_id, &snapshots, err));
    if (retention.partition_age_ms != CN_ABSENT)
        CN_TRY(cn_partitions_check_is_due(site, &table->config.options, snapshot_id, &partitions, err));
    uint64_t kinds = CENOTE_EXPIRE_TAGS | CENOTE_EXPIRE_CONSUMERS;
    if (retention.changelogs_outlive) kinds |= CENOTE_EXPIRE_CHANGELOGS;
    if (!snapshots && !partitions) {
        CN_TRY(cn_due_find(site, &retention, kinds, &scratch, &due, err));
        if (cn_due_is_empty(&due)) return CENOTE_OK;
    }
    kinds |= CENOTE_EXPIRE_SNAPSHOTS | CENOTE_EXPIRE_CHANGELOGS;
    return cn_expire_routinely(table, kinds | (partitions ? CENOTE_EXPIRE_PARTITIONS : 0), err);
}

void cn_upkeep_after_commit(cn_table *table, const cn_commit_result *commit) {
    cenote_error cause;
    if (commit->outcome != CN_COMMITTED || table->config.write_only) return;
    cenote_status status =
        expire_what_is_due(table, CN_MAX(commit->snapshot_id, commit->compaction_snapshot_id), &cause);
    if (status != CENOTE_OK)
        cn_log(table->site.context, status == CENOTE_CONFLICT ? CENOTE_LOG_INFO : CENOTE_LOG_WARNING,
               "the commit stands, but expiry after it failed: %s%s%s", cause.context, *cause.context ? ": " : "",
               cause.message);
}
