/* file.h: an open ORC file: its checked footer, and access to its bytes. Threads share it.
 * I1. Every stripe lies within the file, and has at most INT32_MAX rows. */
#ifndef CN_FORMAT_ORC_FILE_H
#define CN_FORMAT_ORC_FILE_H

#include "format/coders.h"
#include "format/orc/schema.h"
#include "store/store.h"

typedef struct {
    uint64_t offset, index_bytes, data_bytes, footer_bytes;
    int64_t first_row, row_count;
} cn_orc_stripe_info;

/* Which bugs the statistics may have. */
typedef struct {
    bool is_java;
    uint64_t version;
} cn_orc_writer;

typedef struct {
    cenote_context *context;
    cn_file *source; /* NULL if `tail` is the whole file */
    uint64_t size_bytes;
    cn_bytes tail;
    cn_buffer tail_storage, footer;
    cn_coders *coders;
    cn_codec codec;
    size_t chunk_bytes; /* the most that one compressed chunk holds */
    cn_range stripe_statistics;
    cn_orc_writer writer;
    uint64_t group_rows; /* between row index entries; 0 without an index */
    cn_orc_stripe_info *stripes;
    size_t stripe_count;
    int64_t row_count;
    cn_orc_schema schema;
    cn_arena arena;
} cn_orc_file;

/* On entry `file` has its context, and a source or else a tail. It must be cleared even after a failure. */
CN_CHECKED cenote_status cn_orc_file_open(cn_orc_file *file, cenote_error *err);
void cn_orc_file_clear(cn_orc_file *file);
CN_CHECKED cenote_status cn_orc_file_read(const cn_orc_file *file, uint64_t offset, uint8_t *out, size_t size,
                                          cenote_error *err);
/* Declares rising ranges that will soon be read, less what the tail holds. It changes them. */
void cn_orc_file_prefetch(const cn_orc_file *file, cn_range *ranges, size_t count);

#endif
