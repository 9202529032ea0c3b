/* cast_scalar.h: the part of cn_cast that converts between scalar types. */
#ifndef CN_COLUMN_CAST_SCALAR_H
#define CN_COLUMN_CAST_SCALAR_H

#include "column/column.h"

typedef struct {
    cenote_context *context;
    const cn_column *column;
    const cn_type *from, *to;
    size_t *bad_row; /* set only when a value is at fault */
    cenote_error *err;
} cn_cast_job;

/* On failure, `out` is the caller's to clear. */
CN_CHECKED cenote_status cn_cast_scalars(const cn_cast_job *job, cn_column *out);
/* Fails, saying that the two types never convert. */
CN_CHECKED cenote_status cn_cast_impossible(const cn_cast_job *job);

#endif
