/* error.h: statuses, errors and the few macros that every file uses. */
#ifndef CN_BASE_ERROR_H
#define CN_BASE_ERROR_H

#include "cenote/base.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define CN_CHECKED __attribute__((warn_unused_result))
#define CN_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define CN_ALWAYS_INLINE inline __attribute__((always_inline))
#define CN_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define CN_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define CN_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CN_MAX(a, b) ((a) > (b) ? (a) : (b))
#define CN_COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* -1, 0 or 1. */
#define CN_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* An AVX2 kernel sits behind `#if defined(__x86_64__)` and runs only if cenote_context.simd is set. */
#define CN_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

#if defined(__SANITIZE_ADDRESS__)
#define CN_ADDRESS_SANITIZER true
#elif defined(__has_feature)
#define CN_ADDRESS_SANITIZER __has_feature(address_sanitizer)
#else
#define CN_ADDRESS_SANITIZER false
#endif

__extension__ typedef __int128 cn_int128;
__extension__ typedef unsigned __int128 cn_uint128;

/* For our own mistakes only, never for input. It stays on in release builds. */
#define CN_ASSERT(condition) (CN_LIKELY(condition) ? (void)0 : cn_assertion_failed(#condition, __FILE__, __LINE__))
_Noreturn void cn_assertion_failed(const char *condition, const char *file, int line);

#define CN_TRY(call) \
    do { \
        cenote_status cn_try_ = (call); \
        if (CN_UNLIKELY(cn_try_ != CENOTE_OK)) return cn_try_; \
    } while (0)

/* A variable that `type##_clear` releases at the end of its scope. All-zero is always empty. */
#define CN_AUTO(type) __attribute__((cleanup(type##_clear))) type
/* A pointer that free() releases at the end of its scope: `CN_AUTO_FREE char *text = NULL;`. */
#define CN_AUTO_FREE __attribute__((cleanup(cn_free_pointer)))
static inline void cn_free_pointer(void *pointer_address) {
    void *pointer;
    memcpy(&pointer, pointer_address, sizeof pointer);
    free(pointer);
}
/* The value of `variable`, which is left all-zero. */
#define CN_MOVE(variable) \
    __extension__({ \
        __typeof__(variable) cn_moved_ = (variable); \
        memset(&(variable), 0, sizeof(__typeof__(variable))); \
        cn_moved_; \
    })

void cn_error_set(cenote_error *err, cenote_status code, const char *format, ...) CN_PRINTF(3, 4);
void cn_error_add_context(cenote_error *err, const char *format, ...) CN_PRINTF(2, 3);

/* Sets code and message where a fault is found, and yields the code. A macro, so that analysers see the result. */
#define cn_fail(err, code, ...) \
    __extension__({ \
        cenote_status cn_code_ = (code); \
        cn_error_set((err), cn_code_, __VA_ARGS__); \
        cn_code_; \
    })
#define cn_no_memory(err) cn_fail((err), CENOTE_NO_MEMORY, "out of memory")
/* Yields `status`; if that is a failure, first puts the text in front of the error's context. */
#define cn_context(status, err, ...) \
    __extension__({ \
        cenote_status cn_status_ = (status); \
        if (cn_status_ != CENOTE_OK) cn_error_add_context((err), __VA_ARGS__); \
        cn_status_; \
    })

/* Fails with "cannot <action> <path>: <reason>" and the status that suits the errno `number`. */
CN_CHECKED cenote_status cn_fail_errno(cenote_error *err, int number, const char *action, const char *path);

/* Hands an error that was kept aside to the caller, and returns its code. */
static inline cenote_status cn_error_forward(const cenote_error *kept, cenote_error *err) {
    if (err) *err = *kept;
    return kept->code;
}

/* A larger `struct_size` is taken for one that was never set. */
#define CN_MAX_STRUCT_BYTES 4096
/* Copies a caller's sized struct (or NULL, for defaults) over `out`, which is `size` bytes in this version. */
CN_CHECKED cenote_status cn_sized_struct_read(const void *user, const char *name, void *out, size_t size,
                                              cenote_error *err);

#endif
