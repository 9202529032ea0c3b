/* dictionary.h: numbers the distinct values of a column chunk, for as long as that pays. */
#ifndef CN_FORMAT_PARQUET_WRITE_DICTIONARY_H
#define CN_FORMAT_PARQUET_WRITE_DICTIONARY_H

#include "format/parquet/write/bounds.h"

/* All-zero is empty. Only `count` is for callers. */
typedef struct {
    size_t count;
    cn_block *values, *offsets; /* the entries, in the order of their codes */
    cn_block *table;
    size_t slot_count;
    /* Integers within a narrow range index the table themselves, from `base` on. */
    bool direct;
    int64_t base;
} cn_dictionary;

void cn_dictionary_clear(cn_dictionary *dictionary);

static inline bool cn_dictionary_suits(const cn_leaf *leaf) {
    return leaf->physical != CN_PARQUET_BOOLEAN && leaf->physical != CN_PARQUET_FIXED_LEN_BYTE_ARRAY;
}

/* One page to be coded. */
typedef struct {
    const cn_leaf *leaf;
    const cn_dense *dense;
    const cn_bounds *bounds; /* of `dense`; not read for byte arrays */
    size_t limit_bytes;      /* on the entries in PLAIN */
    uint32_t *codes;         /* receives one for each value */
} cn_dictionary_page;

/* `coded` turns false if the entries would pass the limit, or the first values hardly repeat. The dictionary then has
 * the entries that it had before, and takes no more pages. */
CN_CHECKED cenote_status cn_dictionary_code(cenote_context *context, cn_dictionary *dictionary, cn_dictionary_page page,
                                            bool *coded, cenote_error *err);
cn_dense cn_dictionary_entries(const cn_dictionary *dictionary);

#endif
