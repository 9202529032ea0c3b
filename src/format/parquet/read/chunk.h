/* chunk.h: a cursor over the pages of one leaf in one row group. It holds one page, and reads the file in pieces.
 * One thread at a time. */
#ifndef CN_FORMAT_PARQUET_READ_CHUNK_H
#define CN_FORMAT_PARQUET_READ_CHUNK_H

#include "format/parquet/read/page.h"
#include "format/parquet/read/page_index.h"
#include "format/parquet/read/values.h"

/* Repetition levels that were decoded, to find where rows end, but not yet consumed. */
typedef struct {
    uint8_t levels[CN_PQ_STEP];
    size_t next, end;
} cn_pq_lookahead;

typedef struct {
    const cn_pq_file *file;
    const cn_pq_leaf *leaf;
    const cn_pq_chunk_info *info;
    cn_codec codec;
    cn_pq_page_places places; /* empty if pages are found by walking from header to header */
    cn_pq_dictionary dictionary;
    cn_pq_window window;
    /* The next page. */
    uint64_t offset;
    size_t next_place;
    int64_t later_entries; /* in it and those after it; kept only while walking */
    /* The current page, which readers consume. An entry is a value or a null, with its levels. */
    cn_pq_page page;
    cn_pq_hybrid repetitions, definitions;
    cn_pq_values values;
    cn_pq_lookahead *lookahead; /* for repeated leaves */
    size_t entries_left;
    int64_t row;     /* the next to begin */
    int64_t end_row; /* of the page; INT64_MAX if its last row may go on in the next page */
} cn_pq_chunk;

/* Which rows to read: `count` of them from `first` on, or if there are picks, the rising rows first + picks[i]. */
typedef struct {
    int64_t first;
    const uint32_t *picks;
    size_t count;
} cn_pq_rows;

/* What a thread lends to the chunks that it reads. */
typedef struct {
    cn_coder *coder;
    cn_pq_budget *budget;
} cn_pq_tools;

/* `chunk` is all-zero but for its places, and must be cleared even after a failure. */
CN_CHECKED cenote_status cn_pq_chunk_open(const cn_pq_file *file, const cn_pq_group_info *group, size_t leaf,
                                          cn_pq_chunk *chunk, cenote_error *err);
/* Releases all but the dictionary, and rewinds. */
void cn_pq_chunk_drop_page(cn_pq_chunk *chunk);
void cn_pq_chunk_clear(cn_pq_chunk *chunk);
/* Goes back to the first row. After a read has failed, this is the only way on. */
void cn_pq_chunk_rewind(cn_pq_chunk *chunk);
/* Opens a later data page: the one that holds `row` if that can be told without decoding, else the next. */
CN_CHECKED cenote_status cn_pq_chunk_turn(cn_pq_chunk *chunk, int64_t row, cn_coder *coder, cenote_error *err);

#endif
