/* plan.c: packs a format table's files, whole, into splits of one partition each. */
#include "table/plain/dialect.h"
#include "table/plain/layout.h"
#include "table/plain/plain.h"

static cenote_status describe_file(const char *directory, const cn_entry *entry, cn_arena *arena, cn_data_file *out,
                                   cenote_error *err) {
    *out = cn_data_file_blank();
    CN_SET(out->external_path, cn_arena_printf(arena, "%s/%s", directory, entry->name), err);
    out->name = strrchr(out->external_path, '/') + 1;
    out->size_bytes = (int64_t)entry->size_bytes;
    out->row_count = 0;
    return CENOTE_OK;
}

static cenote_status add_partition(const cn_table_config *config, const cn_plain_partition *partition, cn_plan *plan,
                                   cenote_error *err) {
    cn_data_file *next;
    cn_split *split = NULL;
    uint64_t split_bytes = 0;
    CN_NEW(next, &plan->arena, partition->files.count, err);
    for (const cn_entry *entry = partition->files.items; entry < partition->files.items + partition->files.count;
         entry++) {
        if (entry->size_bytes == 0) continue;
        uint64_t weight = CN_MAX(entry->size_bytes, (uint64_t)CN_MAX(config->split_open_cost_bytes, 1));
        if (!split || split_bytes + weight > (uint64_t)config->split_size_bytes) {
            plan->counts.partitions += !split;
            split = &plan->splits.items[plan->splits.count++];
            *split = (cn_split){.partition = partition->row, .total_buckets = -1, .files.items = next};
            split_bytes = 0;
        }
        CN_TRY(describe_file(partition->directory, entry, &plan->arena, next++, err));
        split->files.count++;
        split_bytes += weight;
        plan->counts.files++;
        plan->counts.size_bytes += entry->size_bytes;
    }
    return CENOTE_OK;
}

cenote_status cn_plain_plan_build(const cn_table *table, const cn_predicate *partition_filter, cn_plan *out,
                                  cenote_error *err) {
    CN_AUTO(cn_plan) plan = {0};
    cn_plain_partitions partitions;
    CN_TRY(cn_plain_dialect_of(&table->config, false, &plan.arena, &(cn_plain_dialect){0}, err));
    CN_TRY(cn_plain_list(table, partition_filter, &plan.arena, &partitions, err));
    size_t file_count = 0;
    for (size_t i = 0; i < partitions.count; i++) file_count += partitions.items[i].files.count;
    CN_NEW(plan.splits.items, &plan.arena, file_count, err);
    for (size_t i = 0; i < partitions.count; i++)
        CN_TRY(add_partition(&table->config, &partitions.items[i], &plan, err));
    *out = CN_MOVE(plan);
    return CENOTE_OK;
}

cenote_status cn_plain_plan_totals(const cn_table *table, cn_plan_counts *out, cenote_error *err) {
    CN_AUTO(cn_plan) plan = {0};
    CN_TRY(cn_plain_plan_build(table, NULL, &plan, err));
    *out = plan.counts;
    return CENOTE_OK;
}
