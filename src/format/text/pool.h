/* pool.h: what the text files of one set have shown, column by column. The files are first surveyed one after another,
 * and then opened again to be read.
 * I1. The last file of the survey is given types that hold the values of all.
 * I2. A file's own spellings come first. Only where it shows none does it follow the others. */
#ifndef CN_FORMAT_TEXT_POOL_H
#define CN_FORMAT_TEXT_POOL_H

#include "format/text/json_shape.h"

/* All-zero has seen nothing. */
typedef struct cn_evidence_pool {
    cn_json_shape row; /* its keys are the columns' names, in lower case */
    bool is_complete;  /* the survey is over */
} cn_evidence_pool;

static inline void cn_evidence_pool_clear(cn_evidence_pool *pool) { cn_json_shape_clear(&pool->row); }
/* Whether a later file may still settle what this one leaves open. The pool may be NULL, here and below. */
static inline bool cn_evidence_pool_is_open(const cn_evidence_pool *pool) { return pool && !pool->is_complete; }

/* Sets the column's evidence from `own` and the pool, and adds `own` to an open pool. A column with no type yet gets
 * one here if its values are nested, or are JSON's. `delimiter` is 0 for JSON. */
CN_CHECKED cenote_status cn_evidence_pool_share(cn_evidence_pool *pool, const cn_json_shape *own, char delimiter,
                                                cn_arena *arena, cn_text_column *column, cenote_error *err);
/* Whether any file has had more than nulls in the column. */
CN_CHECKED cenote_status cn_evidence_pool_has_values(cn_evidence_pool *pool, const char *name, bool *out,
                                                     cenote_error *err);

#endif
