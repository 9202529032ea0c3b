/* prune.h: which rows of a row group a read may want, judged before any page is read, and which bytes those need. */
#ifndef CN_FORMAT_PARQUET_READ_PRUNE_H
#define CN_FORMAT_PARQUET_READ_PRUNE_H

#include "format/parquet/read/chunk.h"
#include "format/parquet/read/plan.h"

/* In order, apart and not empty. */
typedef CN_VEC(cn_pq_span) cn_pq_spans;

/* Sets `wanted` to false if the selection or the row group's own statistics rule out every row. It reads nothing. */
CN_CHECKED cenote_status cn_pq_prune_group(const cn_pq_plan *plan, const cn_pq_group_info *group, bool *wanted,
                                           cenote_error *err);
/* Narrows the rows by the page index, gives the plan's opened `chunks` their places where that lets them skip pages,
 * and declares the pages that may be read. `spans` is empty on entry. */
CN_CHECKED cenote_status cn_pq_prune_pages(const cn_pq_plan *plan, cn_pq_part part, cn_pq_chunk *chunks,
                                           cn_arena *arena, cn_pq_spans *spans, cenote_error *err);

#endif
