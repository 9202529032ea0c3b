/* support.h: what the command needs from a base layer, since it may use only the library's public API. */
#ifndef CN_CLI_SUPPORT_H
#define CN_CLI_SUPPORT_H

#include "cenote/cenote.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CN_CLI_CHECKED __attribute__((warn_unused_result))
#define CN_CLI_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define CN_CLI_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CN_CLI_TRY(call) \
    do { \
        cenote_status cn_cli_try_ = (call); \
        if (cn_cli_try_ != CENOTE_OK) return cn_cli_try_; \
    } while (0)

void cn_cli_set_error(cenote_error *err, cenote_status code, const char *format, ...) CN_CLI_PRINTF(3, 4);
/* Appends to the error's message, as far as there is room. */
void cn_cli_extend_error(cenote_error *err, const char *text);
/* Fills the error and yields `code`, which is evaluated twice. */
#define cn_cli_fail(err, code, ...) (cn_cli_set_error((err), (code), __VA_ARGS__), (code))

/* Says that the command's change has landed, as this snapshot if it is not 0. From then on it succeeds whatever becomes
 * of its report, since a script that saw a failure would make the change again. */
void cn_cli_set_landed(int64_t snapshot_id);
/* NULL until then; afterwards the start of the warning for a failure, which the cause completes. */
const char *cn_cli_landed_warning(void);

/* Small allocations that last until the command ends. All-zero is empty. If memory runs out, the process exits. */
typedef struct {
    union cn_cli_allocation *last;
} cn_cli_heap;

/* `count * size` zeroed bytes. */
void *cn_cli_alloc(cn_cli_heap *heap, size_t count, size_t size) __attribute__((returns_nonnull));
_Noreturn void cn_cli_exit_without_memory(void);
char *cn_cli_printf(cn_cli_heap *heap, const char *format, ...) CN_CLI_PRINTF(2, 3) __attribute__((returns_nonnull));
/* A copy of `size` bytes of text, without the white space at its ends. */
char *cn_cli_trim(cn_cli_heap *heap, const char *text, size_t size) __attribute__((returns_nonnull));
void cn_cli_heap_clear(cn_cli_heap *heap);

/* A growing option list, in which a key's last value wins. All-zero is empty. */
typedef struct {
    cenote_option *items; /* ends at a NULL key */
    size_t count, capacity;
} cn_cli_options;
/* Borrows key and value. A NULL value changes nothing. */
void cn_cli_options_set(cn_cli_options *options, cn_cli_heap *heap, const char *key, const char *value);
void cn_cli_options_set_all(cn_cli_options *options, cn_cli_heap *heap, const cenote_option *list);

#endif
