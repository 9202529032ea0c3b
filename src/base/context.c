/* context.c: opening a context, and its clock, randomness and log. */
#include "base/context.h"

#include "base/pool.h"

#include <errno.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_MEMORY_BUDGET_BYTES ((uint64_t)512 << 20)
#define MAX_THREADS 1024

static uint64_t usable_cores(void) {
    cpu_set_t cores;
    long count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
    return (uint64_t)CN_MIN(CN_MAX(count, 1), MAX_THREADS);
}

static bool has_simd(void) {
#if defined(__x86_64__)
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
           __builtin_cpu_supports("popcnt");
#else
    return false;
#endif
}

static void system_random(void *user_data, void *out, size_t size) {
    (void)user_data;
    for (size_t done = 0; done < size;) {
        ssize_t got = getrandom((uint8_t *)out + done, size - done, 0);
        /* Going on without randomness would repeat file names, and so overwrite data. */
        CN_ASSERT(got >= 0 || errno == EINTR);
        if (got > 0) done += (size_t)got;
    }
}

static void system_sleep_ms(void *user_data, int64_t duration_ms) {
    (void)user_data;
    struct timespec left = {duration_ms / 1000, duration_ms % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) continue;
}

cenote_status cenote_context_open(const cenote_context_options *user_options, cenote_context **out, cenote_error *err) {
    cenote_context_options options;
    if (!out) return cn_fail(err, CENOTE_INVALID, "cenote_context_open needs a place for its result");
    CN_TRY(cn_sized_struct_read(user_options, "cenote_context_options", &options, sizeof options, err));
    if (!options.allocate != !options.deallocate)
        return cn_fail(err, CENOTE_INVALID, "set both allocate and deallocate, or neither");
    if (options.threads > MAX_THREADS)
        return cn_fail(err, CENOTE_INVALID, "at most %d threads can be used", MAX_THREADS);
    if (!options.threads) options.threads = usable_cores();
    if (!options.memory_budget_bytes) options.memory_budget_bytes = DEFAULT_MEMORY_BUDGET_BYTES;

    cenote_context *context = calloc(1, sizeof *context);
    if (!context) return cn_no_memory(err);
    context->options = options;
    context->simd = !options.disable_simd && has_simd();
    context->random = system_random;
    context->sleep_ms = system_sleep_ms;
    atomic_init(&context->references, 1);
    context->memory = cn_memory_open(&options);
    if (options.threads > 1) context->pool = cn_pool_open(options.threads - 1);
    if (!context->memory || (options.threads > 1 && !context->pool)) {
        cenote_context_close(context);
        return cn_no_memory(err);
    }
    *out = context;
    return CENOTE_OK;
}

cenote_context *cn_context_retain(cenote_context *context) {
    atomic_fetch_add(&context->references, 1);
    return context;
}

void cenote_context_close(cenote_context *context) {
    if (!context || atomic_fetch_sub(&context->references, 1) != 1) return;
    cn_pool_close(context->pool);
    cn_memory_close(context->memory);
    free(context);
}

static int64_t clock_ms(const cenote_context *context, clockid_t clock) {
    if (context->options.now_ms) return context->options.now_ms(context->options.user_data);
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int64_t cn_now_ms(const cenote_context *context) { return clock_ms(context, CLOCK_REALTIME); }

int64_t cn_monotonic_ms(const cenote_context *context) { return clock_ms(context, CLOCK_MONOTONIC); }

void cn_sleep_ms(const cenote_context *context, int64_t duration_ms) {
    if (duration_ms > 0) context->sleep_ms(context->options.user_data, duration_ms);
}

void cn_random(const cenote_context *context, void *out, size_t size) {
    context->random(context->options.user_data, out, size);
}

uint64_t cn_random_below(const cenote_context *context, uint64_t limit) {
    uint64_t value;
    cn_random(context, &value, sizeof value);
    return limit ? value % limit : 0;
}

cn_uuid cn_uuid_new(const cenote_context *context) {
    uint8_t bytes[16];
    cn_random(context, bytes, sizeof bytes);
    bytes[6] = (bytes[6] & 0x0f) | 0x40; /* version 4 */
    bytes[8] = (bytes[8] & 0x3f) | 0x80; /* the RFC 4122 variant */
    cn_uuid uuid = {0};
    char *next = uuid.text;
    for (size_t i = 0; i < sizeof bytes; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10) *next++ = '-';
        *next++ = "0123456789abcdef"[bytes[i] >> 4];
        *next++ = "0123456789abcdef"[bytes[i] & 15];
    }
    return uuid;
}

void cn_log(const cenote_context *context, cenote_log_level level, const char *format, ...) {
    if (!context->options.log) return;
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    context->options.log(context->options.user_data, level, message);
}
