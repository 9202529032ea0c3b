/* page.h: one Parquet page: its header, checksum and compression, and where its levels and values lie. */
#ifndef CN_FORMAT_PARQUET_READ_PAGE_H
#define CN_FORMAT_PARQUET_READ_PAGE_H

#include "base/compress.h"
#include "base/memory.h"
#include "format/parquet/read/leaf.h"

typedef struct {
    size_t header_bytes, stored_bytes, decoded_bytes;
    size_t value_count;                        /* nulls included */
    size_t repetition_bytes, definition_bytes; /* version 2 */
    int32_t type, encoding;
    int32_t repetition_encoding, definition_encoding; /* version 1 */
    uint32_t checksum;
    bool has_checksum, is_compressed;
} cn_pq_page_header;

/* False if the bytes do not start with a whole, well-formed header. */
bool cn_pq_page_header_parse(cn_bytes bytes, cn_pq_page_header *out);

/* Each part has CN_PADDING readable bytes after it. Levels are in the hybrid encoding. All-zero is empty. */
typedef struct {
    cn_bytes repetitions, definitions, values;
    cn_block *values_block;
    cn_block *level_blocks[2]; /* for levels that lie outside values_block */
} cn_pq_page;

/* A page's bytes as they are in the file. */
typedef struct {
    const uint8_t *data;
    cn_block *block;
    cn_codec codec;
} cn_pq_stored_page;

CN_CHECKED cenote_status cn_pq_codec_find(int32_t number, cn_codec *out, cenote_error *err);
/* Checks and decompresses a data or dictionary page. `page` is empty on entry, and is cleared even after a failure. */
CN_CHECKED cenote_status cn_pq_page_open(cenote_context *context, cn_coder *coder, const cn_pq_leaf *leaf,
                                         const cn_pq_page_header *header, cn_pq_stored_page stored, cn_pq_page *page,
                                         cenote_error *err);
void cn_pq_page_clear(cn_pq_page *page);

/* The bits that a level up to `max_level` takes. */
static inline unsigned cn_pq_level_width(unsigned max_level) {
    return max_level ? 32 - (unsigned)__builtin_clz(max_level) : 0;
}

#endif
