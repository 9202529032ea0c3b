/* plan.c: lists the live files that survive pruning, and packs them into splits.
 * I1. A split never spans buckets, and never cuts a section: all versions of a key are in one split.
 * I2. Value statistics drop a file only if no other file can hold a version of its keys. Otherwise an older version
 *     would surface. */
#include "table/plan.h"

#include "base/monitor.h"
#include "merge/sections.h"
#include "meta/manifest.h"
#include "meta/refusals.h"
#include "table/buckets.h"
#include "table/joined/ranges.h"
#include "table/lookup.h"
#include "table/plain/plain.h"

typedef struct {
    const cn_scan *scan;
    cn_pruner pruner;
    atomic_size_t manifests_read;
    atomic_bool may_refuse; /* some file that was kept, live or not, has a feature that cannot be read */
    CN_VEC(cn_split) splits;
    uint64_t last_split_bytes; /* the weight of the last split, if the bucket at hand has one; else 0 */
} planner;

static void planner_clear(planner *self) { free(self->splits.items); }

void cn_plan_clear(cn_plan *plan) {
    cn_arena_clear(&plan->arena);
    *plan = (cn_plan){0};
}

static cenote_status keep_manifest(void *state, const cn_manifest *manifest, bool *keep, cenote_error *err) {
    planner *self = state;
    CN_TRY(cn_monitor_check(self->scan->monitor, err));
    CN_TRY(cn_pruner_keep_manifest(&self->pruner, manifest, keep, err));
    atomic_fetch_add(&self->manifests_read, *keep);
    return CENOTE_OK;
}

static cenote_status check_file(const cn_scan *scan, const cn_data_file *file, cenote_error *err) {
    const cn_schema *written;
    CN_TRY(cn_schemas_get(scan->schemas, file->schema_id, &written, err));
    return cn_features_check_file(written, file, err);
}

static cenote_status keep_entry(void *state, const cn_manifest_entry *entry, bool *keep, cenote_error *err) {
    planner *self = state;
    *keep = entry->bucket != CN_POSTPONE_BUCKET && cn_scan_sees_level(self->scan, entry->file.level);
    if (*keep) CN_TRY(cn_pruner_keep_entry(&self->pruner, entry, keep, err));
    if (*keep && !atomic_load(&self->may_refuse) && check_file(self->scan, &entry->file, NULL) != CENOTE_OK)
        atomic_store(&self->may_refuse, true);
    return CENOTE_OK;
}

/* Adds files that must stay together, and that directly follow the bucket's earlier ones in memory. */
static cenote_status pack(planner *self, const cn_split *bucket, cn_data_files files, cenote_error *err) {
    const cn_table_config *config = self->scan->config;
    uint64_t weight = 0;
    for (size_t i = 0; i < files.count; i++) weight += (uint64_t)files.items[i].size_bytes;
    weight = CN_MAX(weight, (uint64_t)CN_MAX(config->split_open_cost_bytes, 1));
    if (self->last_split_bytes && self->last_split_bytes + weight <= (uint64_t)config->split_size_bytes) {
        self->splits.items[self->splits.count - 1].files.count += files.count;
        self->last_split_bytes += weight;
        return CENOTE_OK;
    }
    cn_split split = *bucket;
    split.files = files;
    self->last_split_bytes = weight;
    return CN_VEC_PUSH(&self->splits, split, err);
}

static cenote_status plan_ranges(planner *self, const cn_split *bucket, cenote_error *err) {
    cn_ranges_sort(bucket->files);
    cn_data_file *next = bucket->files.items;
    for (size_t start = 0; start < bucket->files.count;) {
        cn_data_files range = cn_range_at(bucket->files, start);
        start += range.count;
        bool keep;
        CN_TRY(cn_pruner_keep_range(&self->pruner, bucket->partition, range, &keep, err));
        if (!keep) continue;
        range.items = memmove(next, range.items, range.count * sizeof *next);
        next += range.count;
        CN_TRY(pack(self, bucket, range, err));
    }
    return CENOTE_OK;
}

static cenote_status plan_append_bucket(planner *self, const cn_split *bucket, cenote_error *err) {
    if (self->scan->config->data_evolution) return plan_ranges(self, bucket, err);
    cn_data_files files = bucket->files;
    if (self->scan->config->bucket_mode == CN_BUCKETS_FIXED) cn_data_files_sort_by_sequence(files);
    for (size_t i = 0; i < files.count; i++) CN_TRY(pack(self, bucket, (cn_data_files){&files.items[i], 1}, err));
    return CENOTE_OK;
}

/* Copies to `next` the section's files that are needed, and packs them. */
static cenote_status plan_section(planner *self, const cn_split *bucket, const cn_section *section, cn_data_file **next,
                                  cenote_error *err) {
    /* Under deduplication a merged row is one of its versions, so it can match only if one of them does. */
    bool any_matches = section->run_count > 1 && self->scan->config->merge_engine != CN_ENGINE_DEDUPLICATE;
    for (size_t i = 0; i < section->file_count && !any_matches; i++) {
        CN_TRY(cn_pruner_keep_file(&self->pruner, &self->pruner.lone_file, bucket->partition, section->files[i],
                                   &any_matches, err));
    }
    if (!any_matches) return CENOTE_OK;
    cn_data_files files = {*next, section->file_count};
    for (size_t i = 0; i < files.count; i++) files.items[i] = *section->files[i];
    *next += files.count;
    return pack(self, bucket, files, err);
}

static cenote_status plan_lone_files(planner *self, const cn_split *bucket, cenote_error *err) {
    cn_data_file *next = bucket->files.items;
    for (size_t i = 0; i < bucket->files.count; i++) {
        const cn_data_file *file = &bucket->files.items[i];
        CN_TRY(plan_section(self, bucket, &(cn_section){.run_count = 1, .files = &file, .file_count = 1}, &next, err));
    }
    return CENOTE_OK;
}

static cenote_status plan_key_bucket(planner *self, const cn_split *bucket, cenote_error *err) {
    if (!cn_split_is_merged(self->scan->config, bucket)) return plan_lone_files(self, bucket, err);
    if (self->scan->config->is_clustered)
        return cn_fail(err, CENOTE_UNSUPPORTED,
                       "a pk-clustering-override table with retractions in its files is not supported");
    CN_AUTO(cn_arena) scratch = {0};
    cn_data_files unordered = {NULL, bucket->files.count};
    CN_SET(unordered.items, cn_arena_copy(&scratch, bucket->files.items, unordered.count * sizeof(cn_data_file)), err);
    cn_sections sections;
    CN_TRY(cn_sections_of(self->scan->config->key.type, unordered, &scratch, &sections, err));
    cn_data_file *next = bucket->files.items;
    for (size_t i = 0; i < sections.count; i++) CN_TRY(plan_section(self, bucket, &sections.items[i], &next, err));
    return CENOTE_OK;
}

/* Splits of one bucket are neighbours, and so are buckets of one partition. */
static cn_plan_counts count_splits(cn_splits splits) {
    cn_plan_counts counts = {0};
    for (const cn_split *split = splits.items; split < splits.items + splits.count; split++) {
        bool new_partition = split == splits.items || !cn_bytes_equal(split->partition, split[-1].partition);
        counts.partitions += new_partition;
        counts.buckets += new_partition || split->bucket != split[-1].bucket;
        counts.files += split->files.count;
        for (size_t i = 0; i < split->files.count; i++) {
            counts.rows += (uint64_t)split->files.items[i].row_count;
            counts.size_bytes += (uint64_t)split->files.items[i].size_bytes;
        }
    }
    return counts;
}

void cn_plan_recount(cn_plan *plan) {
    uint64_t manifests = plan->counts.manifests;
    plan->counts = count_splits(plan->splits);
    plan->counts.manifests = manifests;
}

static cenote_status list_buckets(const cn_pruner *pruner, const cn_entry_filter *filter, cn_arena *arena,
                                  cn_manifests *manifests, cn_splits *out, cenote_error *err) {
    const cn_scan *scan = pruner->scan;
    CN_TRY(cn_snapshot_manifests(&scan->table->site, scan->snapshot, arena, manifests, err));
    cn_index_entries indexes = {0};
    if (scan->snapshot)
        CN_TRY(cn_index_manifest_read(&scan->table->site, scan->snapshot->index_manifest, arena, &indexes, err));
    CN_TRY(cn_live_buckets(&scan->table->site, scan->config, *manifests, filter, indexes, arena, out, err));
    return cn_lookup_narrow(pruner, indexes, out, err);
}

/* Refusing here keeps a read from failing after it has given rows. */
static cenote_status check_features(const cn_scan *scan, cn_splits splits, cenote_error *err) {
    for (const cn_split *split = splits.items; split < splits.items + splits.count; split++)
        for (size_t i = 0; i < split->files.count; i++) CN_TRY(check_file(scan, &split->files.items[i], err));
    return CENOTE_OK;
}

cenote_status cn_plan_build(const cn_scan *scan, cn_plan *out, cenote_error *err) {
    if (cn_schema_is_plain(scan->config->schema))
        return cn_plain_plan_build(scan->table, scan->partition_filter, out, err);
    CN_AUTO(cn_plan) plan = {0};
    CN_AUTO(planner) self = {.scan = scan};
    CN_TRY(cn_pruner_init(scan, &plan.arena, &self.pruner, err));
    cn_entry_filter filter = {keep_manifest, keep_entry, &self, .drop_stats = !self.pruner.lone_file.predicate};
    cn_manifests manifests;
    cn_splits buckets;
    CN_TRY(list_buckets(&self.pruner, &filter, &plan.arena, &manifests, &buckets, err));
    for (const cn_split *bucket = buckets.items; bucket < buckets.items + buckets.count; bucket++) {
        self.last_split_bytes = 0;
        CN_TRY(cn_table_has_key(scan->config) ? plan_key_bucket(&self, bucket, err)
                                              : plan_append_bucket(&self, bucket, err));
    }
    plan.splits.count = self.splits.count;
    CN_SET(plan.splits.items, cn_arena_copy(&plan.arena, self.splits.items, self.splits.count * sizeof(cn_split)), err);
    if (atomic_load(&self.may_refuse)) CN_TRY(check_features(scan, plan.splits, err));
    plan.counts = count_splits(plan.splits);
    plan.counts.manifests = atomic_load(&self.manifests_read);
    *out = CN_MOVE(plan);
    return CENOTE_OK;
}

cenote_status cn_plan_totals(const cn_scan *scan, cn_plan_counts *out, cenote_error *err) {
    if (cn_schema_is_plain(scan->config->schema)) return cn_plain_plan_totals(scan->table, out, err);
    CN_AUTO(cn_arena) arena = {0};
    cn_manifests manifests;
    cn_splits buckets;
    CN_TRY(list_buckets(&(cn_pruner){.scan = scan}, &(cn_entry_filter){.drop_stats = true}, &arena, &manifests,
                        &buckets, err));
    *out = count_splits(buckets);
    out->manifests = manifests.count;
    cn_plan_counts other = {0};
    if (scan->other) CN_TRY(cn_plan_totals(scan->other, &other, err));
    *out = (cn_plan_counts){out->manifests + other.manifests, out->partitions + other.partitions,
                            out->buckets + other.buckets,     out->files + other.files,
                            out->rows + other.rows,           out->size_bytes + other.size_bytes};
    return CENOTE_OK;
}
