/* rescale.h: rewrites the partitions whose files are in another number of buckets than the table now has. */
#ifndef CN_TABLE_RESCALE_H
#define CN_TABLE_RESCALE_H

#include "table/compact.h"

/* Makes one OVERWRITE snapshot, or none. It uses the spec's buckets and commit. A dry run may give any count; otherwise
 * `bucket_count` must be the table's. */
CN_CHECKED cenote_status cn_rescale(cn_table *table, int32_t bucket_count, const cn_compact_spec *spec,
                                    cn_commit_result *result, cenote_error *err);

#endif
