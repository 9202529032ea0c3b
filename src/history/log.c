/* log.c: lists snapshots with their tags, and draws each other branch beside the last commit that it shares:
 *
 *     *
 *     *--o--o dev     `dev` forked here, and has two commits of its own
 *     * audit         `audit` is here, and has none
 */
#include "history/log.h"

#include "history/archive.h"

#define COLUMNS \
    "graph STRING NOT NULL, snapshot_id BIGINT NOT NULL, tags STRING, commit_time TIMESTAMP(3) NOT NULL, " \
    "commit_kind STRING NOT NULL, delta_record_count BIGINT, total_record_count BIGINT, schema_id BIGINT NOT NULL, " \
    "commit_user STRING NOT NULL, commit_identifier BIGINT NOT NULL"
#define MAX_DRAWN_COMMITS 4

typedef struct {
    const char *branch;
    int64_t shared_id; /* 0: there is none */
    int64_t own_commits;
} fork_point;

static bool has_commit(cn_archive snapshots, const cn_snapshot *snapshot) {
    const cn_archived *ours = snapshot ? cn_archive_find_id(snapshots, snapshot->id) : NULL;
    return ours && ours->intact && cn_snapshot_same(&ours->snapshot, snapshot);
}

/* Two histories that part never meet again, so the last shared commit is found by halving. */
static cenote_status search_snapshots(const cn_site *other, cn_ids ids, cn_archive ours, int64_t *shared_id,
                                      cenote_error *err) {
    int64_t low = CN_MAX(ids.items[0], ours.items[0].id);
    int64_t high = CN_MIN(ids.items[ids.count - 1], ours.items[ours.count - 1].id);
    while (low <= high) {
        CN_AUTO(cn_arena) scratch = {0};
        const cn_snapshot *theirs;
        int64_t middle = low + (high - low) / 2;
        cenote_status status = cn_snapshot_find(other, middle, &scratch, &theirs, err);
        if (status != CENOTE_CORRUPT) CN_TRY(status);
        if (has_commit(ours, theirs)) {
            *shared_id = middle;
            low = middle + 1;
        } else {
            high = middle - 1;
        }
    }
    return CENOTE_OK;
}

static cenote_status find_fork(const cn_site *site, cn_archive ours, fork_point *fork, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_site other;
    cn_ids ids;
    cn_archive tags = {0};
    if (strcmp(fork->branch, site->branch) == 0 || cn_site_check_name("branch", fork->branch, NULL) != CENOTE_OK)
        return CENOTE_OK;
    CN_TRY(cn_site_sibling(site, fork->branch, &scratch, &other, err));
    CN_TRY(cn_site_list_ids(&other, "snapshot", &scratch, &ids, err));
    if (ids.count == 0) return CENOTE_OK;
    CN_TRY(search_snapshots(&other, ids, ours, &fork->shared_id, err));
    if (fork->shared_id == 0) CN_TRY(cn_archive_tags(&other, &scratch, &tags, err)); /* it may have expired the fork */
    for (const cn_archived *tag = tags.items; tag < tags.items + tags.count; tag++)
        if (tag->intact && has_commit(ours, &tag->snapshot))
            fork->shared_id = CN_MAX(fork->shared_id, tag->snapshot.id);
    fork->own_commits = ids.items[ids.count - 1] - fork->shared_id;
    return CENOTE_OK;
}

static void draw_forks(const fork_point *forks, size_t count, int64_t id, cn_buffer *out) {
    cn_buffer_append_text(out, "*");
    for (const fork_point *fork = forks; fork < forks + count; fork++) {
        if (fork->shared_id != id) continue;
        if (out->size > 1) cn_buffer_append_text(out, fork->own_commits > 0 ? ", " : ",");
        if (fork->own_commits > MAX_DRAWN_COMMITS)
            cn_buffer_printf(out, "--o--(%" PRId64 ")--o", fork->own_commits - 2);
        else
            for (int64_t i = 0; i < fork->own_commits; i++) cn_buffer_append_text(out, "--o");
        cn_buffer_printf(out, " %s", fork->branch);
    }
}

static cenote_status add_row(const cn_snapshot *snapshot, cn_archive tags, const fork_point *forks, size_t fork_count,
                             cn_rows *rows, cenote_error *err) {
    CN_AUTO(cn_buffer) graph = {0};
    CN_AUTO(cn_buffer) names = {0};
    draw_forks(forks, fork_count, snapshot->id, &graph);
    for (const cn_archived *tag = tags.items; tag < tags.items + tags.count; tag++)
        if (tag->intact && tag->snapshot.id == snapshot->id && cn_snapshot_same(&tag->snapshot, snapshot))
            cn_buffer_printf(&names, "%s%s", names.size ? ", " : "", tag->name);
    CN_TRY(cn_buffer_check(&graph, err));
    CN_TRY(cn_buffer_check(&names, err));
    return CN_ROWS_ADD(rows, err, cn_value_text(cn_buffer_text(&graph)), cn_value_int(snapshot->id),
                       cn_value_text(names.size ? cn_buffer_text(&names) : NULL), cn_value_int(snapshot->time_ms),
                       cn_value_text(cn_commit_kind_name(snapshot->commit_kind)),
                       cn_value_optional(snapshot->delta_record_count), cn_value_optional(snapshot->total_record_count),
                       cn_value_int(snapshot->schema_id), cn_value_text(snapshot->commit_user),
                       cn_value_int(snapshot->commit_identifier));
}

cenote_status cn_history_log(const cn_site *site, cn_rows *out, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_ids ids;
    cn_archive snapshots, tags;
    cn_branches branches;
    fork_point *forks;
    CN_TRY(cn_rows_init(site->context, COLUMNS, out, err));
    CN_TRY(cn_site_list_ids(site, "snapshot", &arena, &ids, err));
    CN_TRY(cn_archive_snapshots(site, ids, 0, &arena, &snapshots, err));
    if (snapshots.count == 0) return CENOTE_OK;
    CN_TRY(cn_archive_tags(site, &arena, &tags, err));
    CN_TRY(cn_site_list_branches(site, &arena, &branches, err));
    CN_NEW(forks, &arena, branches.count + 1, err);
    for (size_t i = 0; i <= branches.count; i++) {
        forks[i].branch = i ? branches.items[i - 1].name : CN_MAIN_BRANCH;
        CN_TRY(find_fork(site, snapshots, &forks[i], err));
    }
    for (const cn_archived *file = snapshots.items; file < snapshots.items + snapshots.count; file++) {
        if (!file->intact) return cn_fail(err, CENOTE_CORRUPT, "%s does not parse", file->path);
        CN_TRY(add_row(&file->snapshot, tags, forks, branches.count + 1, out, err));
    }
    return CENOTE_OK;
}
