/* fallback.c: plans each branch by itself, under its own keys and options, and reads one after the other. */
#include "table/fallback.h"

#include "base/map.h"
#include "meta/fallback.h"

/* The branches number their snapshots apart, so a snapshot stands for its time. */
static cenote_status match_selector(const cn_scan *scan, const cn_table *other, cn_selector *selector,
                                    cenote_error *err) {
    CN_TRY(cn_table_selector(scan->table, selector, err));
    if (!selector->snapshot_id) return CENOTE_OK;
    CN_AUTO(cn_arena) arena = {0};
    const cn_snapshot *found;
    cenote_status status = cn_snapshot_at_time(&other->site, scan->snapshot->time_ms, &arena, &found, err);
    selector->snapshot_id = status == CENOTE_OK ? found->id : 1;
    return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
}

static cenote_status open_other(cn_scan *scan, cn_fallback fallback, cn_scan_spec spec, cenote_error *err) {
    const char *branch = fallback.branch;
    const cn_site *site = &scan->table->site;
    CN_AUTO(cn_table_ref) table = NULL;
    cenote_status status =
        cn_table_open(site->context, &(cn_table_spec){site->store, site->root, .branch = branch}, &table, err);
    if (status == CENOTE_NOT_FOUND) {
        cn_log(site->context, CENOTE_LOG_WARNING, "there is no branch '%s' to take partitions from", branch);
        return CENOTE_OK;
    }
    CN_TRY(status);
    CN_TRY(match_selector(scan, table, &spec.selector, err));
    CN_TRY(cn_scan_open(table, &spec, &scan->other, err));
    return cn_fallback_check(fallback, scan->config->schema, scan->other->config->schema, err);
}

static bool other_leads(const cn_scan *scan) {
    return !*cn_options_text(&scan->config->options, CN_FALLBACK_BRANCH_OPTION, "");
}

cenote_status cn_fallback_attach(cn_scan *scan, const cn_scan_spec *spec, cenote_error *err) {
    if (scan->origin) {
        cn_scan_spec again = *spec;
        again.origin = scan->origin->other;
        return again.origin ? cn_scan_open(again.origin->table, &again, &scan->other, err) : CENOTE_OK;
    }
    cn_fallback fallback;
    CN_TRY(cn_fallback_of(&scan->config->options, scan->table->site.branch, &fallback, err));
    if (!fallback.branch) return CENOTE_OK;
    return cn_context(open_other(scan, fallback, *spec, err), err, "%s=%s",
                      fallback.is_preferred ? CN_PRIMARY_BRANCH_OPTION : CN_FALLBACK_BRANCH_OPTION, fallback.branch);
}

/* In the order of reading. */
typedef struct {
    cn_scan *scans[2];
    cn_plan plans[2];
    size_t next;
} branches;

static void branches_clear(branches *self) {
    for (size_t i = 0; i < 2; i++) {
        cn_plan_clear(&self->plans[i]);
        cn_scan_release(self->scans[i]);
    }
}

/* A partition belongs to the first branch even if the filter leaves none of its rows. */
static cenote_status drop_shadowed(const cn_scan *first, const cn_plan *first_plan, cn_plan *second,
                                   cenote_error *err) {
    CN_AUTO(cn_plan) unfiltered = {0};
    if (first->row_filter) {
        cn_scan whole = {.table = first->table,
                         .snapshot = first->snapshot,
                         .config = first->config,
                         .schemas = first->schemas,
                         .partition_filter = first->partition_filter,
                         .monitor = first->monitor};
        CN_TRY(cn_plan_build(&whole, &unfiltered, err));
        first_plan = &unfiltered;
    }
    CN_AUTO(cn_map) taken = {0};
    for (size_t i = 0; i < first_plan->splits.count; i++)
        CN_TRY(cn_map_add(&taken, first_plan->splits.items[i].partition, NULL, NULL, err));
    size_t kept = 0;
    for (size_t i = 0; i < second->splits.count; i++)
        if (cn_map_find(&taken, second->splits.items[i].partition) < 0)
            second->splits.items[kept++] = second->splits.items[i];
    second->splits.count = kept;
    cn_plan_recount(second);
    return CENOTE_OK;
}

static cenote_status plan_branches(const cn_scan *scan, branches *out, cenote_error *err) {
    size_t own = other_leads(scan);
    out->scans[own] = cn_scan_retain((cn_scan *)scan);
    out->scans[!own] = cn_scan_retain(scan->other);
    for (size_t i = 0; i < 2; i++) CN_TRY(cn_plan_build(out->scans[i], &out->plans[i], err));
    for (size_t i = 0; i < out->plans[!own].splits.count; i++) out->plans[!own].splits.items[i].of_other_branch = true;
    return drop_shadowed(out->scans[0], &out->plans[0], &out->plans[1], err);
}

cenote_status cn_fallback_plan(const cn_scan *scan, cn_plan *out, cenote_error *err) {
    if (!scan->other) return cn_plan_build(scan, out, err);
    CN_AUTO(branches) both = {0};
    CN_AUTO(cn_plan) plan = {0};
    CN_TRY(plan_branches(scan, &both, err));
    CN_NEW(plan.splits.items, &plan.arena, both.plans[0].splits.count + both.plans[1].splits.count, err);
    for (cn_plan *part = both.plans; part < both.plans + 2; part++) {
        for (size_t i = 0; i < part->splits.count; i++) plan.splits.items[plan.splits.count++] = part->splits.items[i];
        plan.counts.manifests += part->counts.manifests;
        cn_arena_adopt(&plan.arena, &part->arena);
    }
    cn_plan_recount(&plan);
    *out = CN_MOVE(plan);
    return CENOTE_OK;
}

static cenote_status next_branch(void *state, cn_stream **out, cenote_error *err) {
    branches *self = state;
    if (self->next == 2) return CENOTE_OK;
    size_t at = self->next++;
    return cn_plan_read(self->scans[at], &self->plans[at], out, err);
}

static void release_branches(void *state) {
    branches_clear(state);
    free(state);
}

cenote_status cn_fallback_read(cn_scan *scan, cn_stream **out, cenote_error *err) {
    if (!scan->other) return cn_scan_read(scan, out, err);
    cenote_context *context = scan->table->site.context;
    CN_AUTO(branches) both = {0};
    CN_TRY(plan_branches(scan, &both, err));
    branches *state;
    CN_SET(state, malloc(sizeof *state), err);
    *state = CN_MOVE(both);
    cn_stream *stream;
    CN_TRY(cn_stream_concat(context, (cn_parts){next_branch, release_branches, state}, 1, &stream, err));
    return cn_stream_limit(context, stream, scan->has_limit ? scan->limit : UINT64_MAX, out, err);
}

cenote_status cn_fallback_count(cn_scan *scan, uint64_t *out, cenote_error *err) {
    if (!scan->other) return cn_scan_count(scan, out, err);
    CN_AUTO(branches) both = {0};
    uint64_t counts[2];
    CN_TRY(plan_branches(scan, &both, err));
    for (size_t i = 0; i < 2; i++) CN_TRY(cn_plan_count(both.scans[i], &both.plans[i], &counts[i], err));
    *out = CN_MIN(counts[0] + counts[1], scan->has_limit ? scan->limit : UINT64_MAX);
    return CENOTE_OK;
}
