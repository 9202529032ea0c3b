/* statistics.h: ORC's column statistics as cn_stats. Whatever is damaged, or comes from a writer that is known to get
 * it wrong, is unknown. */
#ifndef CN_FORMAT_ORC_STATISTICS_H
#define CN_FORMAT_ORC_STATISTICS_H

#include "column/value.h"
#include "format/orc/file.h"

/* Of a top-level column over `row_count` rows. Strings borrow from the message. Unless `in_utc` says that the rows were
 * written in UTC, timestamp bounds are widened to hold in any zone. */
cn_stats cn_orc_statistics(cn_bytes message, const cn_orc_node *node, cn_orc_writer writer, int64_t row_count,
                           bool in_utc);
/* False if the timestamps are known to reach past what 64 bits of nanoseconds hold. */
bool cn_orc_statistics_fit_nanoseconds(cn_bytes message);
/* About how many bytes the column's values take once decoded; 0 if unknown. */
uint64_t cn_orc_statistics_size_bytes(cn_bytes message);

#endif
