/* Compaction: merging a table's files so that reads stay fast. It never changes what the rows are.
 *
 * Unless the table is `write-only`, every commit compacts the buckets that it wrote, as far as they need it. These
 * functions do it on demand, whatever that option says. Writers may work at the same time: what loses a race with
 * them is redone until `commit.timeout`, and only then is CENOTE_CONFLICT. */
#ifndef CENOTE_COMPACT_H
#define CENOTE_COMPACT_H

#include "cenote/write.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    uint64_t struct_size;
    /* Zero: only the buckets with too many sorted runs or small files. Non-zero: each bucket becomes one sorted run,
     * or in an append table a few large files, with no deleted rows. */
    uint64_t full;
    const cenote_option *partition; /* values, as text, of some or all partition columns */
    uint64_t dry_run;               /* non-zero: count the files that would be replaced, and change nothing */
    cenote_monitor *monitor;
    uint64_t shard, shard_count; /* with a count: only this one of so many shares of the buckets */
} cenote_compact_options;
#define CENOTE_COMPACT_OPTIONS_INIT \
    { sizeof(cenote_compact_options), 0, NULL, 0, NULL, 0, 0 }

/* Makes one COMPACT snapshot, or none if there is nothing to do. A file that only changes its level counts as both
 * removed and added. `result` may be NULL, here and below. */
CENOTE_API cenote_status cenote_table_compact(cenote_table *table, const cenote_compact_options *options,
                                              cenote_commit_result *result, cenote_error *err);

/* Writes the files, and hands them over as a message for cenote_table_commit or cenote_table_abort. That commit is
 * CENOTE_CONFLICT if it loses a race. The caller releases `message->data` with cenote_free. */
CENOTE_API cenote_status cenote_table_prepare_compaction(cenote_table *table, const cenote_compact_options *options,
                                                         cenote_bytes *message, cenote_error *err);

/* For a table with a fixed number of buckets: sets the option `bucket`, and then rewrites the partitions that have
 * another count as one OVERWRITE snapshot. `full` is ignored. Until a partition is rewritten it can be read but not
 * written, so repeat a call that failed. Handles that were opened earlier must be opened again. */
CENOTE_API cenote_status cenote_table_rescale(cenote_table *table, int32_t bucket_count,
                                              const cenote_compact_options *options, cenote_commit_result *result,
                                              cenote_error *err);

#ifdef __cplusplus
}
#endif
#endif
