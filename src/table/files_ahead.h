/* files_ahead.h: the data files of a plan, in order, as a list to fetch ahead of their readers. */
#ifndef CN_TABLE_FILES_AHEAD_H
#define CN_TABLE_FILES_AHEAD_H

#include "table/file_read.h"

/* Sets `scan->ahead`, for the caller to close. The scan, the splits and the arena must outlive it. */
CN_CHECKED cenote_status cn_files_fetch_ahead(cn_file_scan *scan, cn_splits splits, cn_arena *arena, cenote_error *err);

#endif
