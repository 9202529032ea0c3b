/* aging.h: `record-level.expire-time`: records that compaction leaves out because their time field is too old. */
#ifndef CN_TABLE_COMPACT_AGING_H
#define CN_TABLE_COMPACT_AGING_H

#include "column/stream.h"
#include "table/bucket_view.h"

/* By its statistics; false where they do not tell. */
CN_CHECKED cenote_status cn_file_has_aged_records(const cn_bucket_view *view, const cn_data_file *file, bool *out,
                                                  cenote_error *err);
/* Wraps a stream of merged records, if the table has that option. The view is borrowed. */
CN_CHECKED cenote_status cn_drop_aged_records(const cn_bucket_view *view, cn_stream **records, cenote_error *err);

#endif
