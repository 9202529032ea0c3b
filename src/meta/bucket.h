/* bucket.h: the functions that send a bucket key to one of a fixed number of buckets. */
#ifndef CN_META_BUCKET_H
#define CN_META_BUCKET_H

#include "meta/row.h"

typedef enum { CN_BUCKET_FUNCTION_DEFAULT, CN_BUCKET_FUNCTION_MOD, CN_BUCKET_FUNCTION_HIVE } cn_bucket_function;

/* Whether the function is defined for keys of the ROW `key`. The two calls below require that, and a count above 0. */
CN_CHECKED cenote_status cn_bucket_function_check(cn_bucket_function function, const cn_type *key, cenote_error *err);
CN_CHECKED cenote_status cn_bucket_of(cn_bucket_function function, const cn_type *key, const cn_value *values,
                                      int32_t bucket_count, int32_t *out, cenote_error *err);
/* The bucket of each row. `out` holds batch->length values. */
CN_CHECKED cenote_status cn_bucket_of_batch(const cenote_context *context, cn_bucket_function function,
                                            const cn_column_set *key, const cn_batch *batch, int32_t bucket_count,
                                            int32_t *out, cenote_error *err);

#endif
