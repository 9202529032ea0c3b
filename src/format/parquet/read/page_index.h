/* page_index.h: where the pages of a column chunk lie, and what is known about each. An index is only an aid, so one
 * that is missing or makes no sense reads as empty, and the chunk is then read from its start. */
#ifndef CN_FORMAT_PARQUET_READ_PAGE_INDEX_H
#define CN_FORMAT_PARQUET_READ_PAGE_INDEX_H

#include "column/value.h"
#include "format/parquet/read/file.h"

typedef struct {
    uint64_t offset, end;
    int64_t first_row, end_row; /* in the row group */
    uint64_t ahead_end;         /* a read that starts at this page may go on to here */
} cn_pq_page_place;

/* In file order. Together they cover every row. */
typedef struct {
    cn_pq_page_place *items;
    size_t count;
} cn_pq_page_places;

/* Reads the offset index. `window` is any window on the file, so that neighbouring indexes share reads. */
CN_CHECKED cenote_status cn_pq_page_places_read(const cn_pq_file *file, const cn_pq_group_info *group, size_t leaf,
                                                cn_pq_window *window, cn_arena *arena, cn_pq_page_places *out,
                                                cenote_error *err);
/* Reads the column index of a top-level scalar: one entry for each of `places`, or NULL. */
CN_CHECKED cenote_status cn_pq_page_stats_read(const cn_pq_file *file, const cn_pq_group_info *group, size_t leaf,
                                               cn_pq_page_places places, cn_pq_window *window, cn_arena *arena,
                                               const cn_stats **out, cenote_error *err);

#endif
