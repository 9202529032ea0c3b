/* chunk.h: encodes one leaf column of a row group, a page at a time. One thread at a time for each chunk. */
#ifndef CN_FORMAT_PARQUET_WRITE_CHUNK_H
#define CN_FORMAT_PARQUET_WRITE_CHUNK_H

#include "format/parquet/write/dictionary.h"
#include "format/parquet/write/settings.h"
#include "format/parquet/write/shred.h"
#include "format/parquet/write/spool.h"

/* What one thread needs to encode any column. With all but the first two zero, it is ready for use. */
typedef struct {
    cenote_context *context;
    const cn_write_settings *settings;
    cn_coder coder;
    cn_shredder shredder;
    cn_block *codes, *used, *body, *compressed;
    cn_buffer header;
} cn_page_workspace;
/* Frees its memory and leaves it ready for use. */
void cn_page_workspace_clear(cn_page_workspace *workspace);

typedef struct {
    cn_bounds bounds; /* as published */
    size_t size_bytes, row_count, null_count;
    cn_parquet_encoding encoding;
} cn_page_summary;

/* With all but `leaf` zero, it is empty. */
typedef struct {
    const cn_leaf *leaf;
    cn_spool dictionary_page, data_pages; /* headers included */
    CN_VEC(cn_page_summary) pages;
    cn_kept_bounds exact;
    size_t level_count, null_count, uncompressed_bytes;
    size_t effort; /* a measure of the time that the last cn_chunk_append took */
    /* The rest is chunk.c's. */
    cn_arena arena;
    cn_dictionary dictionary;
    bool dictionary_used, dictionary_ended;
    unsigned pages_to_store;
} cn_chunk;

/* Leaves it empty. */
void cn_chunk_clear(cn_chunk *chunk);
/* Adds whole pages. `last` completes the chunk after these rows, of which there may be none. */
CN_CHECKED cenote_status cn_chunk_append(cn_chunk *chunk, cn_page_workspace *workspace, cn_row_range rows, bool last,
                                         cenote_error *err);
/* About how large it would be if it were completed now. */
size_t cn_chunk_size_bytes(const cn_chunk *chunk);

#endif
