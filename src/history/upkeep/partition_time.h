/* partition_time.h: the time that a partition's values spell, as Java's expiry reads it, in UTC. */
#ifndef CN_HISTORY_UPKEEP_PARTITION_TIME_H
#define CN_HISTORY_UPKEEP_PARTITION_TIME_H

#include "meta/config.h"
#include "meta/site.h"

/* Follows `partition.timestamp-pattern` and `partition.timestamp-formatter`. Gives CN_ABSENT if the values spell no
 * time. A formatter with more than numeric fields and literal text is CENOTE_UNSUPPORTED. */
CN_CHECKED cenote_status cn_partition_time(const cn_table_config *config, const cn_value *values, int64_t *out_ms,
                                           cenote_error *err);

#endif
