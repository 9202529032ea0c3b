/* dictionary.h: a column chunk's dictionary, converted and checked once, and the values that its codes stand for. */
#ifndef CN_FORMAT_PARQUET_READ_DICTIONARY_H
#define CN_FORMAT_PARQUET_READ_DICTIONARY_H

#include "format/parquet/read/dense.h"

typedef struct {
    bool is_loaded;
    cn_column values;                     /* as a cn_pq_dense holds them */
    size_t shortest_bytes, longest_bytes; /* among byte strings */
} cn_pq_dictionary;

/* Takes the values of `dense`. */
CN_CHECKED cenote_status cn_pq_dictionary_init(cn_pq_dense *dense, cn_pq_dictionary *out, cenote_error *err);
void cn_pq_dictionary_clear(cn_pq_dictionary *dictionary);
/* Appends the value of each code, to which it has been checked to belong. `out` has room for `count` more values.
 * CN_PADDING readable bytes follow the codes. */
CN_CHECKED cenote_status cn_pq_dictionary_append(const cn_pq_dictionary *dictionary, const uint32_t *codes,
                                                 size_t count, cn_pq_dense *out, cenote_error *err);

#endif
