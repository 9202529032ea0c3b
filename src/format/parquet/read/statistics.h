/* statistics.h: the part of a file's statistics that can be trusted, for top-level scalar columns. */
#ifndef CN_FORMAT_PARQUET_READ_STATISTICS_H
#define CN_FORMAT_PARQUET_READ_STATISTICS_H

#include "column/value.h"
#include "format/parquet/read/file.h"

typedef struct {
    cn_bytes min, max;  /* `data` is NULL if absent */
    int64_t null_count; /* negative if absent */
    bool is_legacy;     /* the bounds come from the deprecated fields, which were ordered as signed numbers or bytes */
} cn_pq_stored_stats;

/* `index` is that of the leaf. The results borrow the stored bytes. */
cn_stats cn_pq_stats_decode(const cn_pq_file *file, size_t index, cn_pq_stored_stats stored, int64_t row_count);
cn_stats cn_pq_chunk_stats(const cn_pq_file *file, const cn_pq_group_info *group, size_t index);

#endif
