/* context.h: the inside of cenote_context: threads, memory, clock, randomness and log. Thread-safe. */
#ifndef CN_BASE_CONTEXT_H
#define CN_BASE_CONTEXT_H

#include "base/memory.h"

struct cenote_context {
    cenote_context_options options; /* with defaults filled in: `threads` is at least 1 */
    bool simd;                      /* CN_AVX2 kernels may run */
    cn_memory *memory;
    struct cn_pool *pool; /* NULL with one thread */
    atomic_size_t references;
    atomic_size_t read_ahead_bytes; /* decoded by all streams, and not yet asked for */
    /* Simulations replace these two before first use. */
    void (*random)(void *user_data, void *out, size_t size);
    void (*sleep_ms)(void *user_data, int64_t duration_ms);
};

/* Whatever keeps a context beyond one call retains it, and ends with cenote_context_close. */
cenote_context *cn_context_retain(cenote_context *context);

int64_t cn_now_ms(const cenote_context *context);
/* For time-outs: never goes back. With a caller's clock, it is that clock. */
int64_t cn_monotonic_ms(const cenote_context *context);
void cn_sleep_ms(const cenote_context *context, int64_t duration_ms);
/* From the operating system's generator, so fit for secrets and distinct after a fork. */
void cn_random(const cenote_context *context, void *out, size_t size);
/* Uniform enough for jitter, in [0, limit); 0 if the limit is 0. */
uint64_t cn_random_below(const cenote_context *context, uint64_t limit);

typedef struct {
    char text[37];
} cn_uuid;
cn_uuid cn_uuid_new(const cenote_context *context);

void cn_log(const cenote_context *context, cenote_log_level level, const char *format, ...) CN_PRINTF(3, 4);

#endif
