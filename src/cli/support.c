/* support.c: errors, memory, option lists and spelling help for the command. */
#include "cli/support.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <strings.h>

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

bool cn_cli_parse_number(const char *text, int64_t *out) {
    if (!isdigit((unsigned char)*text)) return false;
    char *end;
    errno = 0;
    *out = strtoll(text, &end, 10);
    return errno == 0 && *end == '\0';
}

bool cn_cli_parse_age(const char *text, int64_t *out_ms) {
    static const struct {
        const char *names[4];
        int64_t ms;
    } units[] = {{{"ms", "milli", "millisecond"}, 1},
                 {{"s", "sec", "second"}, 1000},
                 {{"m", "min", "minute"}, 60000},
                 {{"h", "hour"}, 3600000},
                 {{"d", "day"}, 86400000},
                 {{"w", "week"}, 604800000}};
    size_t digits = strspn(text, "0123456789");
    const char *unit = text + digits + strspn(text + digits, " ");
    int64_t count = digits > 0 && digits < 18 ? strtoll(text, NULL, 10) : -1;
    *out_ms = 0;
    if (count < 0 || !*unit) return count == 0;
    for (size_t i = 0; i < CN_CLI_COUNT(units); i++)
        for (const char *const *name = units[i].names; *name; name++) {
            size_t size = strlen(*name);
            if (strncasecmp(unit, *name, size) == 0 && (!unit[size] || (size > 2 && strcasecmp(unit + size, "s") == 0)))
                return !__builtin_mul_overflow(count, units[i].ms, out_ms);
        }
    return false;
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

enum { LONGEST_WORD = 40 };

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

/* The fewest insertions, deletions, replacements and swaps of neighbours that turn one word into the other. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size) {
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= a_size; i++) cost[i][0] = i;
    for (size_t j = 0; j <= b_size; j++) cost[0][j] = j;
    for (size_t i = 1; i <= a_size; i++) {
        for (size_t j = 1; j <= b_size; j++) {
            size_t best = cost[i - 1][j - 1] + (tolower((unsigned char)a[i - 1]) != b[j - 1]);
            best = smaller(best, smaller(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_size][b_size];
}

void cn_cli_nearest_offer(cn_cli_nearest *nearest, const char *name) {
    size_t word_size = strlen(nearest->word), name_size = strlen(name);
    if (word_size > LONGEST_WORD || name_size > LONGEST_WORD) return;
    size_t distance = edit_distance(nearest->word, word_size, name, name_size);
    bool abbreviates = word_size >= 3 && strncmp(name, nearest->word, word_size) == 0;
    if (abbreviates) distance = smaller(distance, 1);
    if (distance > (word_size + 2) / 3 || (nearest->best && distance >= nearest->distance)) return;
    nearest->best = name;
    nearest->distance = distance;
}

const char *cn_cli_suggestion(cn_cli_heap *heap, const cn_cli_nearest *nearest) {
    return nearest->best ? cn_cli_printf(heap, "; did you mean '%s'?", nearest->best) : "";
}
