/* footer.h: collects what a file says about its row groups, and writes the page indexes and the footer. */
#ifndef CN_FORMAT_PARQUET_WRITE_FOOTER_H
#define CN_FORMAT_PARQUET_WRITE_FOOTER_H

#include "format/parquet/write/chunk.h"

typedef struct {
    size_t metadata_bytes, column_index_bytes, offset_index_bytes;
} cn_footer_chunk;

typedef struct {
    uint64_t offset, row_count, compressed_bytes, uncompressed_bytes;
} cn_footer_group;

/* All-zero is empty. Each buffer holds the serialised structs of all chunks, in order. */
typedef struct {
    cn_buffer metadata, column_indexes, offset_indexes;
    CN_VEC(cn_footer_chunk) chunks;
    CN_VEC(cn_footer_group) groups;
} cn_footer;

void cn_footer_clear(cn_footer *footer);
/* Records a row group of complete chunks, which will be written one after another from `offset` on. */
CN_CHECKED cenote_status cn_footer_add_group(cn_footer *footer, cn_chunk *chunks, size_t chunk_count, uint64_t offset,
                                             size_t row_count, cn_parquet_codec codec, cenote_error *err);
/* About how many bytes cn_footer_write would append. */
size_t cn_footer_size_bytes(const cn_footer *footer, const cn_file_layout *layout);
/* Appends all that follows the last row group, which ends at `offset`. */
CN_CHECKED cenote_status cn_footer_write(const cn_footer *footer, const cn_file_layout *layout, uint64_t offset,
                                         cn_buffer *out, cenote_error *err);

#endif
