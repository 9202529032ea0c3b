/* blob_refs.h: BLOB values that a data file holds as descriptors: a URI, an offset and a length. */
#ifndef CN_TABLE_BLOB_REFS_H
#define CN_TABLE_BLOB_REFS_H

#include "column/column.h"
#include "meta/site.h"

/* The rows to read at a time, since nothing says how large their content is. */
#define CN_BLOB_BATCH_ROWS 16

bool cn_type_has_blob(const cn_type *type);
/* Whether a data-evolution table may keep such a column in files of its own. */
static inline bool cn_type_may_be_dedicated(const cn_type *type) {
    return type->id == CN_TYPE_VECTOR || cn_type_has_blob(type);
}
/* Replaces each descriptor, at any depth, with the content that it names. */
CN_CHECKED cenote_status cn_blobs_resolve(const cn_site *site, const cn_type *type, cn_column *column,
                                          cenote_error *err);

#endif
