/* shard.h: tells, for each row of a write that is spread over several writers, which of them must get it. */
#ifndef CN_TABLE_SHARD_H
#define CN_TABLE_SHARD_H

#include "cenote/write.h"
#include "column/stream.h"
#include "table/table.h"

/* Takes `rows`, a stream of the ROW `type`, also on failure, and moves `arena`, which holds that type. The result
 * yields one INT for each row. Dynamic buckets are as of `snapshot_id`, or empty if that is 0. */
CN_CHECKED cenote_status cn_shard_rows(cn_table *table, const cenote_write_options *options, int64_t snapshot_id,
                                       cn_arena *arena, const cn_type *type, cn_stream *rows, cn_stream **out,
                                       cenote_error *err);

#endif
