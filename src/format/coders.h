/* coders.h: decompressors that the threads of one read borrow in turn, so that there is one for each thread rather
 * than for each column. Thread-safe. */
#ifndef CN_FORMAT_CODERS_H
#define CN_FORMAT_CODERS_H

#include "base/compress.h"

#include <pthread.h>

typedef struct {
    pthread_mutex_t mutex;
    struct cn_idle_coder *idle;
} cn_coders;
#define CN_CODERS_INIT ((cn_coders){PTHREAD_MUTEX_INITIALIZER, NULL})

/* NULL when memory runs out. */
cn_coder *cn_coders_borrow(cn_coders *coders);
void cn_coders_return(cn_coders *coders, cn_coder *coder);
/* Every coder has been returned. */
void cn_coders_destroy(cn_coders *coders);

#endif
