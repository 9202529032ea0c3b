/* coders.h: decompressors that the threads of one read borrow in turn, so that there is one for each thread rather
 * than for each column. Thread-safe. */
#ifndef CN_FORMAT_PARQUET_READ_CODERS_H
#define CN_FORMAT_PARQUET_READ_CODERS_H

#include "base/compress.h"

#include <pthread.h>

typedef struct {
    pthread_mutex_t mutex;
    struct cn_pq_idle_coder *idle;
} cn_pq_coders;
#define CN_PQ_CODERS_INIT ((cn_pq_coders){PTHREAD_MUTEX_INITIALIZER, NULL})

/* NULL when memory runs out. */
cn_coder *cn_pq_coders_borrow(cn_pq_coders *coders);
void cn_pq_coders_return(cn_pq_coders *coders, cn_coder *coder);
/* Every coder has been returned. */
void cn_pq_coders_destroy(cn_pq_coders *coders);

#endif
