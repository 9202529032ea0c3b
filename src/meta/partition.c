/* partition.c: sums manifest entries by partition. partition_path.c has the spellings. */
#include "meta/partition.h"

#include "base/map.h"

/* Sums of damaged counts may wrap, but must not be undefined. */
static void add(int64_t *total, int64_t sign, int64_t amount) {
    *total = (int64_t)((uint64_t)*total + (uint64_t)(sign * amount));
}

cenote_status cn_partition_totals(const cn_table_config *config, cn_manifest_entries entries, cn_arena *arena,
                                  cn_partitions *out, cenote_error *err) {
    CN_AUTO(cn_map) rows = {0};
    for (size_t i = 0; i < entries.count; i++) CN_TRY(cn_map_add(&rows, entries.items[i].partition, NULL, NULL, err));
    cn_partitions totals = {.count = rows.keys.count};
    CN_NEW(totals.items, arena, totals.count, err);
    for (size_t i = 0; i < totals.count; i++)
        CN_TRY(cn_partition_spec(config, rows.keys.items[i], arena, &totals.items[i].spec, err));
    for (size_t i = 0; i < entries.count; i++) {
        const cn_manifest_entry *entry = &entries.items[i];
        cn_partition *total = &totals.items[cn_map_find(&rows, entry->partition)];
        int64_t sign = entry->kind == CN_ENTRY_ADD ? 1 : -1;
        add(&total->record_count, sign, entry->file.row_count);
        add(&total->size_bytes, sign, entry->file.size_bytes);
        total->file_count += sign;
        total->last_creation_ms = CN_MAX(total->last_creation_ms, entry->file.creation_ms);
        if (entry->kind == CN_ENTRY_ADD || !total->total_buckets) total->total_buckets = entry->total_buckets;
    }
    *out = totals;
    return CENOTE_OK;
}
