/* partitions.h: drops the partitions that are older than `partition.expiration-time`. */
#ifndef CN_HISTORY_UPKEEP_PARTITIONS_H
#define CN_HISTORY_UPKEEP_PARTITIONS_H

#include "table/table.h"

/* One OVERWRITE commit, whose files go when its predecessors expire. `out` gets the names, such as "day=2024-05-01". */
CN_CHECKED cenote_status cn_partitions_expire(const cn_table *table, const cn_table_config *config, int64_t age_ms,
                                              bool dry_run, cenote_monitor *monitor, cn_arena *arena, cn_names *out,
                                              cenote_error *err);
/* Whether the commit that ended with this snapshot is the first of its `partition.expiration-check-interval`. */
CN_CHECKED cenote_status cn_partitions_check_is_due(const cn_site *site, const cn_options *options, int64_t snapshot_id,
                                                    bool *out, cenote_error *err);

#endif
