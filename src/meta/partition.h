/* partition.h: a partition as catalogs know it: its values as text, and its totals. Partitions live in an arena. */
#ifndef CN_META_PARTITION_H
#define CN_META_PARTITION_H

#include "meta/config.h"
#include "meta/entry.h"

typedef struct {
    cn_options spec;                                                               /* values as text, by column */
    int64_t record_count, size_bytes, file_count, last_creation_ms, total_buckets; /* or CN_ABSENT */
    bool done;
    const char *location; /* NULL, unless the catalog has given it a directory of its own */
} cn_partition;
typedef struct {
    cn_partition *items;
    size_t count;
} cn_partitions;

/* The values of a partition row as Java spells them, without escapes. Null and blank are the default name. */
CN_CHECKED cenote_status cn_partition_spec(const cn_table_config *config, cn_bytes partition, cn_arena *arena,
                                           cn_options *out, cenote_error *err);
/* Appends "k=v/k=v", or only the values, with Hive's escapes. A spec that lacks a partition column is CENOTE_CORRUPT.
 */
CN_CHECKED cenote_status cn_partition_name(const cn_table_config *config, const cn_options *spec, bool only_values,
                                           cn_buffer *out, cenote_error *err);
/* What the entries add to each partition that they touch. A DELETE counts negatively. */
CN_CHECKED cenote_status cn_partition_totals(const cn_table_config *config, cn_manifest_entries entries,
                                             cn_arena *arena, cn_partitions *out, cenote_error *err);

#endif
