/* group.h: one row group, or a part of one, as a stream of batches. */
#ifndef CN_FORMAT_PARQUET_READ_GROUP_H
#define CN_FORMAT_PARQUET_READ_GROUP_H

#include "format/coders.h"
#include "format/parquet/read/plan.h"

/* Reads nothing until the first pull. The plan and the coders must outlive the stream. */
CN_CHECKED cenote_status cn_pq_group_open(const cn_pq_plan *plan, cn_pq_part part, cn_coders *coders, cn_stream **out,
                                          cenote_error *err);

#endif
