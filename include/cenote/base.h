/* Statuses, errors, options, the context and the monitor: what every other part of the API uses.
 *
 * Conventions of the whole API:
 * - A fallible function returns a status and, if `err` is not NULL, describes a failure there.
 *   Outputs change only on success.
 * - Text is UTF-8. Arguments are borrowed for the call unless the function says that it takes them.
 * - A struct that starts with `struct_size` is initialised from its _INIT macro. Zero in a field means
 *   the default, and a NULL pointer to the struct means all defaults.
 * - Handles keep alive what they need, so they may be closed in any order. Closing NULL does nothing.
 *
 * How later versions grow, so that a program needs neither a change nor a new build:
 * - A struct with `struct_size` gains fields at its end, and so may cenote_progress, which only the library makes.
 *   Every other struct keeps its size and its layout.
 * - An enum gains values. Take an unknown status for a failure.
 * - Rows that describe something, such as listings, gain columns at their end. Messages may be reworded. */
#ifndef CENOTE_BASE_H
#define CENOTE_BASE_H

#include <stddef.h>
#include <stdint.h>

#define CENOTE_VERSION_STRING "0.1.0"
/* For #if: major * 1000000 + minor * 1000 + patch. */
#define CENOTE_VERSION_NUMBER 1000

#if defined(__GNUC__)
#define CENOTE_API __attribute__((visibility("default")))
#else
#define CENOTE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    CENOTE_OK = 0,
    CENOTE_INVALID = 1,         /* a bad argument, option or input row */
    CENOTE_NOT_FOUND = 2,       /* no such file, table, snapshot or other named thing */
    CENOTE_EXISTS = 3,          /* the name is taken */
    CENOTE_CONFLICT = 4,        /* another writer's change rules this one out; nothing was committed */
    CENOTE_OUTCOME_UNKNOWN = 5, /* the change may or may not have taken effect */
    CENOTE_UNSUPPORTED = 6,     /* a feature that Cenote refuses; the message names it */
    CENOTE_CORRUPT = 7,         /* a damaged file or reply */
    CENOTE_IO = 8,              /* the disk or the network failed */
    CENOTE_DENIED = 9,          /* missing or insufficient credentials or permissions */
    CENOTE_NO_MEMORY = 10,
    CENOTE_CANCELLED = 11
} cenote_status;

typedef struct {
    cenote_status code;
    int http_status;        /* 0 unless a server answered with an error */
    char message[512];      /* the cause */
    char context[512];      /* where it happened, outermost first and joined by ": "; may be empty */
    char resource_type[32]; /* what is missing, taken or denied, such as "TABLE"; may be empty */
    char resource_name[256];
    uint64_t reserved[4]; /* for later versions */
} cenote_error;

struct ArrowArrayStream;
/* Describes why a call on `stream` returned the non-zero `code`, and returns the status. A stream of this library
 * gives its whole error; any other gives what get_last_error says. */
CENOTE_API cenote_status cenote_stream_error(struct ArrowArrayStream *stream, int code, cenote_error *err);

/* The version of the library that is running. */
CENOTE_API const char *cenote_version(void);
/* A short lower-case name, such as "not found". */
CENOTE_API const char *cenote_status_name(cenote_status status);

typedef struct {
    const uint8_t *data;
    size_t size;
} cenote_bytes;

/* Releases text or bytes that the library returned as the caller's. */
CENOTE_API void cenote_free(void *memory);

/* Options have Paimon's names. A list of them ends at a NULL key, and a NULL list is empty. */
typedef struct {
    const char *key;
    const char *value;
} cenote_option;

typedef enum { CENOTE_LOG_DEBUG = 0, CENOTE_LOG_INFO = 1, CENOTE_LOG_WARNING = 2 } cenote_log_level;

/* Threads, memory, the clock and the log. Safe to share between threads. */
typedef struct cenote_context cenote_context;

/* Callbacks may run on any thread, and until the last handle and batch of the context is gone. */
typedef struct {
    uint64_t struct_size;
    uint64_t threads;             /* counting the caller's, so 1 starts none; default: the usable cores */
    uint64_t memory_budget_bytes; /* bounds read-ahead and idle buffers kept for reuse; default 512 MiB */
    uint64_t disable_simd;        /* non-zero: use only the portable kernels */
    void *user_data;              /* the first argument of each callback */
    /* Column data. Set both or neither; `allocate` returns memory aligned to 64 bytes, or NULL. */
    void *(*allocate)(void *user_data, size_t size_bytes);
    void (*deallocate)(void *user_data, void *memory, size_t size_bytes);
    int64_t (*now_ms)(void *user_data); /* milliseconds since 1970 UTC */
    void (*log)(void *user_data, cenote_log_level level, const char *message);
} cenote_context_options;
#define CENOTE_CONTEXT_OPTIONS_INIT \
    { sizeof(cenote_context_options), 0, 0, 0, NULL, NULL, NULL, NULL, NULL }

CENOTE_API cenote_status cenote_context_open(const cenote_context_options *options, cenote_context **out,
                                             cenote_error *err);
CENOTE_API void cenote_context_close(cenote_context *context);

typedef struct {
    const char *step; /* such as "reading", "writing" or "committing" */
    uint64_t rows;    /* handled so far in this step */
    uint64_t done;    /* of `total`, in a unit of the step's choosing */
    uint64_t total;   /* 0 if unknown */
} cenote_progress;

/* Watches long calls and cancels them. Safe to share between threads. */
typedef struct cenote_monitor cenote_monitor;
/* Calls never overlap. Returning non-zero cancels. */
typedef int (*cenote_progress_fn)(void *user_data, const cenote_progress *progress);

/* `on_progress` may be NULL. It is not called once cenote_monitor_close has returned. */
CENOTE_API cenote_status cenote_monitor_open(cenote_progress_fn on_progress, void *user_data, cenote_monitor **out,
                                             cenote_error *err);
/* Every call that uses the monitor soon fails with CENOTE_CANCELLED. Safe in a signal handler. */
CENOTE_API void cenote_monitor_cancel(cenote_monitor *monitor);
/* Ties the monitor to the calling thread, or with NULL unties it, and returns the one that was tied. Once it is
 * cancelled, that thread's calls, with or without a monitor of their own, wait at most a second for each reply of a
 * server, and then fail as if the network had. Untie it before closing it. */
CENOTE_API cenote_monitor *cenote_monitor_bind(cenote_monitor *monitor);
CENOTE_API void cenote_monitor_close(cenote_monitor *monitor);

#ifdef __cplusplus
}
#endif
#endif
