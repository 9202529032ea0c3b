/* join.h: the rows of a range of a data-evolution table, put together from the columns of its files. */
#ifndef CN_TABLE_JOINED_JOIN_H
#define CN_TABLE_JOINED_JOIN_H

#include "table/file_read.h"

/* As cn_file_stream_open, for a range (ranges.h) of the split. */
CN_CHECKED cenote_status cn_join_stream_open(const cn_file_scan *scan, const cn_split *split, cn_data_files range,
                                             cn_stream **out, cenote_error *err);

#endif
