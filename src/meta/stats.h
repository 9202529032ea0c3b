/* stats.h: between the statistics in manifests and cn_stats. Whatever is missing or unreadable is unknown, which
 * never prunes. Decoded strings borrow from the manifest's rows. */
#ifndef CN_META_STATS_H
#define CN_META_STATS_H

#include "column/predicate.h"
#include "meta/config.h"
#include "meta/entry.h"

/* Key or partition statistics, for each field of `row`. If `wanted` is not NULL, only the columns that it marks are
 * filled in. */
void cn_stats_decode(const cn_type *row, const cn_row_stats *stats, const bool *wanted, cn_stats *out);
/* The same for a file's value statistics, by the columns of the schema that it was written with. */
void cn_stats_decode_values(const cn_type *file_schema_row, const cn_data_file *file, const bool *wanted,
                            cn_stats *out);

/* Some values are not read from a file as its bounds and indexes describe them: a BLOB is stored as a descriptor, and
 * ORC trims a CHAR and reads the last second before 1970 as the first one after. This makes bounds true of what is
 * read, and the next says whether an index can answer a leaf. */
void cn_stats_as_read(const cn_data_file *file, const cn_type *type, cn_stats *stats);
bool cn_leaf_holds_as_written(const cn_data_file *file, const cn_predicate *leaf);

/* Exact statistics of the entries' partitions, for each field of `partition_type`. */
CN_CHECKED cenote_status cn_partition_stats(const cn_type *partition_type, cn_manifest_entries entries, cn_arena *arena,
                                            cn_stats **out, cenote_error *err);

/* From exact statistics, for each field of `row`. NULL modes are all `full`. */
CN_CHECKED cenote_status cn_stats_encode(const cn_type *row, const cn_stats *stats, const cn_stats_mode *modes,
                                         cn_arena *arena, cn_row_stats *out, cenote_error *err);
/* Sets key_stats, value_stats and value_stats_columns from exact statistics for each column of the table. With a
 * writer's statistics, pass `written.stats + config->first_value_column`. */
CN_CHECKED cenote_status cn_data_file_set_stats(cn_data_file *file, const cn_table_config *config,
                                                const cn_stats *table_stats, cn_arena *arena, cenote_error *err);

#endif
