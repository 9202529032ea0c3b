/* file_index.h: the indexes of one data file, which live in its manifest entry or in a `.index` file beside it. They
 * only narrow a read: whatever they keep is still tested against the filter. */
#ifndef CN_META_FILE_INDEX_H
#define CN_META_FILE_INDEX_H

#include "column/predicate.h"
#include "meta/config.h"
#include "meta/entry.h"

#define CN_FILE_INDEX_SUFFIX ".index"

/* The rows of a file that may match. All-zero: any may. */
typedef struct {
    bool none;
    uint8_t *bits; /* or NULL: a bit for each row, in whole words, and CN_PADDING */
} cn_candidates;

typedef struct {
    const cn_site *site;
    const cn_data_file *file;
    const char *sidecar_path; /* NULL: use only what the manifest entry holds */
    const cn_type *written;   /* the ROW of the file's schema */
    const cn_type *row;       /* the ROW that the filter is on */
    const cn_predicate *filter;
} cn_index_query;

/* The name of the file's index among its extra files, or NULL. */
const char *cn_file_index_sidecar(const cn_data_file *file);
/* An index that is missing or damaged is logged, and keeps every row. */
CN_CHECKED cenote_status cn_file_index_search(const cn_index_query *query, cn_arena *arena, cn_candidates *out,
                                              cenote_error *err);

/* Makes the bloom filters and bitmaps that `file-index.<type>.columns` asks for. One thread at a time. */
typedef struct cn_index_writer cn_index_writer;
/* CENOTE_INVALID if the options name a column that cannot have such an index. */
CN_CHECKED cenote_status cn_file_index_check(const cn_table_config *config, cenote_error *err);
/* Leaves `out` NULL if the table asks for none. The config must outlive the writer. */
CN_CHECKED cenote_status cn_index_writer_open(const cn_table_config *config, cn_index_writer **out, cenote_error *err);
/* The batch starts with the table's columns. */
CN_CHECKED cenote_status cn_index_writer_add(cn_index_writer *writer, const cn_batch *batch, cenote_error *err);
/* Sets the file's embedded index, or else its one extra file, whose content is then left in `sidecar`. */
CN_CHECKED cenote_status cn_index_writer_finish(cn_index_writer *writer, cn_data_file *file, cn_arena *arena,
                                                cn_buffer *sidecar, cenote_error *err);
void cn_index_writer_close(cn_index_writer *writer);

#endif
