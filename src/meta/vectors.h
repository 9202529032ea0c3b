/* vectors.h: deletion vectors: which data file has which, and the blocks of the index files that hold them. */
#ifndef CN_META_VECTORS_H
#define CN_META_VECTORS_H

#include "base/bitmap.h"
#include "meta/paths.h"

/* The one byte before an index file's blocks. */
#define CN_VECTOR_FILE_VERSION 1

static inline bool cn_index_has_vectors(const cn_index_entry *entry) {
    return strcmp(entry->type, CN_INDEX_DELETION_VECTORS) == 0;
}

/* Sets `vector` in each of the files that has one. It points into `indexes`. */
CN_CHECKED cenote_status cn_vectors_attach(cn_index_entries indexes, const cn_manifest_entries *lists, size_t count,
                                           cenote_error *err);
/* The rows of a file that its vector leaves, or CN_ABSENT if the manifest does not say. */
int64_t cn_data_file_live_rows(const cn_data_file *file);

/* Adds the positions that a vector deletes. */
CN_CHECKED cenote_status cn_vector_load(const cn_site *site, const cn_table_config *config, cn_vector vector,
                                        cn_bitmap *out, cenote_error *err);
/* For cn_read_spec.selection: a bit for each row of a file that has a vector, set unless the row is deleted.
 * If `within` is not NULL, the result has no bit that it lacks. */
CN_CHECKED cenote_status cn_vector_selection(const cn_site *site, const cn_table_config *config,
                                             const cn_data_file *file, const uint8_t *within, cn_arena *arena,
                                             const uint8_t **out, cenote_error *err);

/* These two append a block to the content of an index file, and set the range's offset and length. */
CN_CHECKED cenote_status cn_vector_encode(cn_bitmap *deleted, bool is_wide, cn_buffer *file, cn_vector_range *range,
                                          cenote_error *err);
/* The block is the one that `range` names in `from`, the content of another index file. */
CN_CHECKED cenote_status cn_vector_copy(cn_bytes from, cn_buffer *file, cn_vector_range *range, cenote_error *err);

#endif
