/* blob.h: a `.blob` file, which holds one BLOB, ARRAY<BLOB> or MAP<K, BLOB> column as a record for each row. */
#ifndef CN_FORMAT_BLOB_BLOB_H
#define CN_FORMAT_BLOB_BLOB_H

#include "column/builder.h"
#include "store/store.h"

#define CN_BLOB_FORMAT "blob"

/* It borrows the file, and lives in an arena. */
typedef struct {
    cn_file *file;
    size_t row_count;
    const int64_t *sizes; /* of each record; negative if the row has none */
    const uint64_t *offsets;
} cn_blob_file;

CN_CHECKED cenote_status cn_blob_file_open(cn_file *file, cn_arena *arena, cn_blob_file *out, cenote_error *err);
/* False if the row keeps the value that an older file gave it. */
bool cn_blob_file_sets(const cn_blob_file *blobs, size_t row);
/* Appends a row that the file sets. `scratch` is working space. */
CN_CHECKED cenote_status cn_blob_file_append(const cn_blob_file *blobs, size_t row, cn_buffer *scratch,
                                             cn_builder *builder, cenote_error *err);

#endif
