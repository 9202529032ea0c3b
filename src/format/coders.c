/* coders.c: a stack of idle decompressors. The last one returned is lent first, since its tables are still cached. */
#include "format/coders.h"

typedef struct cn_idle_coder {
    cn_coder coder;
    struct cn_idle_coder *next;
} idle_coder;

cn_coder *cn_coders_borrow(cn_coders *coders) {
    pthread_mutex_lock(&coders->mutex);
    idle_coder *taken = coders->idle;
    if (taken) coders->idle = taken->next;
    pthread_mutex_unlock(&coders->mutex);
    if (!taken) taken = calloc(1, sizeof *taken);
    return (cn_coder *)taken;
}

void cn_coders_return(cn_coders *coders, cn_coder *coder) {
    idle_coder *returned = (idle_coder *)coder;
    pthread_mutex_lock(&coders->mutex);
    returned->next = coders->idle;
    coders->idle = returned;
    pthread_mutex_unlock(&coders->mutex);
}

void cn_coders_destroy(cn_coders *coders) {
    while (coders->idle) {
        idle_coder *taken = coders->idle;
        coders->idle = taken->next;
        cn_coder_clear(&taken->coder);
        free(taken);
    }
    pthread_mutex_destroy(&coders->mutex);
}
