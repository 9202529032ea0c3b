/* values.h: a cursor over the non-null values of one page, in whatever encoding. Asking for too many fails. */
#ifndef CN_FORMAT_PARQUET_READ_VALUES_H
#define CN_FORMAT_PARQUET_READ_VALUES_H

#include "format/parquet/read/dictionary.h"
#include "format/parquet/read/slab.h"

typedef enum { CN_PQ_FROM_NOTHING, CN_PQ_FROM_CODES, CN_PQ_FROM_PLAIN_STRINGS, CN_PQ_FROM_SLAB } cn_pq_value_source;

typedef struct {
    const cn_pq_leaf *leaf;
    cn_pq_value_source source;
    const cn_pq_dictionary *dictionary;
    cn_pq_hybrid codes;
    cn_cursor strings;
    size_t most_count; /* the page's values and nulls */
    size_t stride;     /* from one string to the next, while they seem to have one length; else 0 */
    cn_pq_slab slab;
} cn_pq_values;

typedef struct {
    int32_t encoding;
    cn_bytes bytes; /* followed by CN_PADDING readable bytes */
    size_t most_count;
    const cn_pq_dictionary *dictionary;
} cn_pq_encoded;

static inline bool cn_pq_is_dictionary_encoding(int32_t encoding) {
    return encoding == CN_PARQUET_RLE_DICTIONARY || encoding == CN_PARQUET_PLAIN_DICTIONARY;
}

/* Moves an all-zero or used cursor to a new page, whose bytes and dictionary it borrows. */
CN_CHECKED cenote_status cn_pq_values_start(cn_pq_values *values, cenote_context *context, const cn_pq_leaf *leaf,
                                            cn_pq_encoded encoded, cenote_error *err);
void cn_pq_values_clear(cn_pq_values *values);

/* `out` may hold codes only if the source is CN_PQ_FROM_CODES. */
CN_CHECKED cenote_status cn_pq_values_read(cn_pq_values *values, size_t count, cn_pq_dense *out, cenote_error *err);
/* Reads only the values at the rising positions picks[i] - base, and stops after the last of them. */
CN_CHECKED cenote_status cn_pq_values_pick(cn_pq_values *values, const uint32_t *picks, size_t count, uint32_t base,
                                           cn_pq_dense *out, cenote_error *err);
CN_CHECKED cenote_status cn_pq_values_skip(cn_pq_values *values, size_t count, cenote_error *err);
/* The next `count` values, if they lie in the page just as a column holds them; else NULL. It does not move on. */
const uint8_t *cn_pq_values_in_place(const cn_pq_values *values, size_t count);

#endif
