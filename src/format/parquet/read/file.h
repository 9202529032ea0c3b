/* file.h: an open Parquet file: its checked metadata, and access to its bytes. Immutable, so threads share it.
 * I1. Every row group has one chunk for each leaf, of the leaf's physical type, with a value or null for every row. */
#ifndef CN_FORMAT_PARQUET_READ_FILE_H
#define CN_FORMAT_PARQUET_READ_FILE_H

#include "format/parquet/read/schema.h"
#include "store/store.h"

/* A stretch of the file that is in memory, followed by CN_PADDING readable bytes. All-zero is empty. */
typedef struct {
    cn_block *block;
    uint64_t offset;
    size_t size;
} cn_pq_window;

typedef struct {
    cenote_context *context;
    cn_file *source;
    cn_pq_window tail; /* holds the footer, and all of a small file */
    uint64_t data_end; /* where the footer starts */
    cn_arena arena;
    cn_pq_footer footer;
    cn_pq_schema schema;
    int64_t row_count;
} cn_pq_file;

/* `file` is all-zero on entry, and must be cleared even after a failure. */
CN_CHECKED cenote_status cn_pq_file_open(cenote_context *context, cn_file *source, cn_pq_file *file, cenote_error *err);
void cn_pq_file_clear(cn_pq_file *file);
/* Whether the extent is not empty and lies between the magic number and the footer. */
bool cn_pq_file_holds(const cn_pq_file *file, cn_pq_extent extent);
/* Declares ranges that windows will move over, less what the tail holds. It reorders and changes them. */
void cn_pq_file_prefetch(const cn_pq_file *file, cn_range *ranges, size_t count);

void cn_pq_window_clear(cn_pq_window *window);
/* Makes the window hold `size` bytes at `offset`. If that takes a read, it goes on to `ahead_end`. `out` gets all that
 * the window holds from `offset` on. Earlier bytes stay valid for whoever retained the window's block. */
CN_CHECKED cenote_status cn_pq_window_move(const cn_pq_file *file, cn_pq_window *window, uint64_t offset, size_t size,
                                           uint64_t ahead_end, cn_bytes *out, cenote_error *err);

#endif
