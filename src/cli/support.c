/* support.c: errors, memory and option lists for the command. */
#include "cli/support.h"

#include <ctype.h>
#include <stdarg.h>

union cn_cli_allocation {
    union cn_cli_allocation *previous;
    max_align_t alignment;
};

void cn_cli_set_error(cenote_error *err, cenote_status code, const char *format, ...) {
    *err = (cenote_error){.code = code};
    va_list values;
    va_start(values, format);
    vsnprintf(err->message, sizeof err->message, format, values);
    va_end(values);
}

void cn_cli_extend_error(cenote_error *err, const char *text) {
    size_t size = strlen(err->message);
    snprintf(err->message + size, sizeof err->message - size, "%s", text);
}

static char landed_warning[128];

void cn_cli_set_landed(int64_t snapshot_id) {
    char what[32] = "the change";
    if (snapshot_id) snprintf(what, sizeof what, "snapshot %" PRId64, snapshot_id);
    snprintf(landed_warning, sizeof landed_warning, "warning: %s is committed, but its report was not printed: ", what);
}

const char *cn_cli_landed_warning(void) { return *landed_warning ? landed_warning : NULL; }

void cn_cli_exit_without_memory(void) {
    fprintf(stderr, "cenote: %sout of memory\n", landed_warning);
    _Exit(*landed_warning ? EXIT_SUCCESS : EXIT_FAILURE);
}

void *cn_cli_alloc(cn_cli_heap *heap, size_t count, size_t size) {
    size_t size_bytes;
    union cn_cli_allocation *allocation = NULL;
    if (!__builtin_mul_overflow(count, size, &size_bytes) && size_bytes < SIZE_MAX / 2)
        allocation = calloc(1, sizeof *allocation + size_bytes);
    if (!allocation) cn_cli_exit_without_memory();
    allocation->previous = heap->last;
    heap->last = allocation;
    return allocation + 1;
}

char *cn_cli_printf(cn_cli_heap *heap, const char *format, ...) {
    va_list values;
    va_start(values, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, values) + 1;
    va_end(values);
    char *text = cn_cli_alloc(heap, size ? size : 1, 1);
    va_start(values, format);
    vsnprintf(text, size, format, values);
    va_end(values);
    return text;
}

char *cn_cli_trim(cn_cli_heap *heap, const char *text, size_t size) {
    for (; size > 0 && isspace((unsigned char)*text); size--) text++;
    while (size > 0 && isspace((unsigned char)text[size - 1])) size--;
    return memcpy(cn_cli_alloc(heap, size + 1, 1), text, size);
}

void cn_cli_heap_clear(cn_cli_heap *heap) {
    while (heap->last) {
        union cn_cli_allocation *previous = heap->last->previous;
        free(heap->last);
        heap->last = previous;
    }
}

void cn_cli_options_set(cn_cli_options *options, cn_cli_heap *heap, const char *key, const char *value) {
    if (!value) return;
    for (size_t i = 0; i < options->count; i++) {
        if (strcmp(options->items[i].key, key) != 0) continue;
        options->items[i].value = value;
        return;
    }
    if (options->count == options->capacity) {
        options->capacity = options->capacity * 2 + 8;
        cenote_option *items = cn_cli_alloc(heap, options->capacity + 1, sizeof *items);
        for (size_t i = 0; i < options->count; i++) items[i] = options->items[i];
        options->items = items;
    }
    options->items[options->count++] = (cenote_option){key, value};
}

void cn_cli_options_set_all(cn_cli_options *options, cn_cli_heap *heap, const cenote_option *list) {
    for (; list && list->key; list++) cn_cli_options_set(options, heap, list->key, list->value);
}
