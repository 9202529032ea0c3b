/* flush.h: writes the buffered rows of every bucket, buckets side by side. */
#ifndef CN_TABLE_FLUSH_H
#define CN_TABLE_FLUSH_H

#include "table/routes.h"

/* `batches` hold the rows that the routes name, as cn_table_input_open yields them. The routes are left without rows.
 * If this is the `last` flush, every file is finished. */
CN_CHECKED cenote_status cn_flush(cn_routes *routes, const cn_batch *batches, size_t batch_count, bool last,
                                  cenote_monitor *monitor, cenote_error *err);

#endif
