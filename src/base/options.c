/* options.c: string options and their typed readings. Lists are short, so lookup is a scan. */
#include "base/options.h"

#include "base/nearest.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <strings.h>

static cenote_option *find(const cn_options *options, const char *key) {
    for (size_t i = 0; options && i < options->count; i++)
        if (strcmp(options->items[i].key, key) == 0) return &options->items[i];
    return NULL;
}

cenote_status cn_options_set(cn_options *options, cn_arena *arena, const char *key, const char *value,
                             cenote_error *err) {
    cenote_option *held = find(options, key);
    if (!value) {
        if (held) memmove(held, held + 1, (size_t)(options->items + options->count-- - held) * sizeof *held);
        return CENOTE_OK;
    }
    CN_SET(value, cn_arena_text(arena, value), err);
    if (held) {
        held->value = value;
        return CENOTE_OK;
    }
    CN_SET(key, cn_arena_text(arena, key), err);
    if (options->count + 2 > options->capacity) {
        size_t capacity = options->count * 2 + 8;
        cenote_option *items;
        CN_NEW(items, arena, capacity, err);
        if (options->count) memcpy(items, options->items, options->count * sizeof *items);
        options->items = items;
        options->capacity = capacity;
    }
    options->items[options->count++] = (cenote_option){key, value};
    options->items[options->count] = (cenote_option){0};
    return CENOTE_OK;
}

cenote_status cn_options_set_all(cn_options *options, cn_arena *arena, const cenote_option *list, cenote_error *err) {
    for (; list && list->key; list++) CN_TRY(cn_options_set(options, arena, list->key, list->value, err));
    return CENOTE_OK;
}

const char *cn_options_text(const cn_options *options, const char *key, const char *fallback) {
    const cenote_option *held = find(options, key);
    return held ? held->value : fallback;
}

static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

static const char *skip_spaces(const char *text) {
    while (is_space(*text)) text++;
    return text;
}

/* Whether `text` is `word` in any letter case, apart from spaces around it. */
static bool is_word(const char *text, const char *word, size_t word_size) {
    text = skip_spaces(text);
    return strncasecmp(text, word, word_size) == 0 && !*skip_spaces(text + word_size);
}

/* Reads a leading integer, and returns what follows it or NULL. */
static const char *leading_int(const char *text, int64_t *out) {
    char *end;
    errno = 0;
    *out = strtoll(text, &end, 10);
    return end == text || errno ? NULL : end;
}

bool cn_parse_int(const char *text, int64_t *out) {
    int64_t value;
    const char *rest = leading_int(text, &value);
    if (!rest || *skip_spaces(rest)) return false;
    *out = value;
    return true;
}

typedef struct {
    const char *spellings; /* each ends at a "|" */
    int64_t multiplier, divisor;
} unit;

static bool parse_quantity(const char *text, const unit *units, size_t unit_count, int64_t *out) {
    int64_t value;
    const char *rest = leading_int(text, &value);
    if (!rest || value < 0) return false;
    for (size_t i = 0; i < unit_count; i++)
        for (const char *word = units[i].spellings; *word; word += strcspn(word, "|") + 1) {
            if (!is_word(rest, word, strcspn(word, "|"))) continue;
            if (__builtin_mul_overflow(value, units[i].multiplier, &value)) return false;
            *out = value / units[i].divisor;
            return true;
        }
    return false;
}

bool cn_parse_size(const char *text, int64_t *out_bytes) {
    static const unit units[] = {{"|b|bytes|", 1, 1},
                                 {"k|kb|kib|kibibytes|", INT64_C(1) << 10, 1},
                                 {"m|mb|mib|mebibytes|", INT64_C(1) << 20, 1},
                                 {"g|gb|gib|gibibytes|", INT64_C(1) << 30, 1},
                                 {"t|tb|tib|tebibytes|", INT64_C(1) << 40, 1}};
    return parse_quantity(text, units, CN_COUNT(units), out_bytes);
}

bool cn_parse_duration(const char *text, int64_t *out_ms) {
    static const unit units[] = {{"ns|nano|nanos|nanosecond|nanoseconds|", 1, 1000000},
                                 {"µs|us|micro|micros|microsecond|microseconds|", 1, 1000},
                                 {"|ms|milli|millis|millisecond|milliseconds|", 1, 1},
                                 {"s|sec|secs|second|seconds|", 1000, 1},
                                 {"m|min|mins|minute|minutes|", 60000, 1},
                                 {"h|hour|hours|", 3600000, 1},
                                 {"d|day|days|", 86400000, 1}};
    return parse_quantity(text, units, CN_COUNT(units), out_ms);
}

static cenote_status bad_value(const char *key, const char *value, const char *expected, cenote_error *err) {
    return cn_fail(err, CENOTE_INVALID, "option %s must be %s, not '%s'", key, expected, value);
}

static cenote_status read_number(const cn_options *options, const char *key, bool (*parse)(const char *, int64_t *),
                                 const char *expected, int64_t fallback, int64_t *out, cenote_error *err) {
    const char *value = cn_options_text(options, key, NULL);
    if (!value) *out = fallback;
    return !value || parse(value, out) ? CENOTE_OK : bad_value(key, value, expected, err);
}

cenote_status cn_options_int(const cn_options *options, const char *key, int64_t fallback, int64_t *out,
                             cenote_error *err) {
    return read_number(options, key, cn_parse_int, "a whole number", fallback, out, err);
}

cenote_status cn_options_size(const cn_options *options, const char *key, int64_t fallback_bytes, int64_t *out_bytes,
                              cenote_error *err) {
    return read_number(options, key, cn_parse_size, "a size such as '128 mb'", fallback_bytes, out_bytes, err);
}

cenote_status cn_options_duration(const cn_options *options, const char *key, int64_t fallback_ms, int64_t *out_ms,
                                  cenote_error *err) {
    return read_number(options, key, cn_parse_duration, "a duration such as '30 s' or '7 d'", fallback_ms, out_ms, err);
}

cenote_status cn_options_bool(const cn_options *options, const char *key, bool fallback, bool *out, cenote_error *err) {
    const char *value = cn_options_text(options, key, fallback ? "true" : "false");
    bool is_true = is_word(value, "true", 4);
    if (!is_true && !is_word(value, "false", 5)) return bad_value(key, value, "true or false", err);
    *out = is_true;
    return CENOTE_OK;
}

cenote_status cn_options_double(const cn_options *options, const char *key, double fallback, double *out,
                                cenote_error *err) {
    const char *value = cn_options_text(options, key, NULL);
    if (value) {
        locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
        if (!plain) return cn_no_memory(err);
        char *end;
        fallback = strtod_l(value, &end, plain);
        freelocale(plain);
        if (end == value || *skip_spaces(end) || !isfinite(fallback)) return bad_value(key, value, "a number", err);
    }
    *out = fallback;
    return CENOTE_OK;
}

cenote_status cn_options_choice(const cn_options *options, const char *key, const char *const *choices, int *out,
                                cenote_error *err) {
    const char *value = cn_options_text(options, key, choices[0]);
    for (int i = 0; choices[i]; i++)
        if (is_word(value, choices[i], strlen(choices[i]))) {
            *out = i;
            return CENOTE_OK;
        }
    CN_AUTO(cn_buffer) expected = {0};
    for (int i = 0; choices[i]; i++)
        cn_buffer_printf(&expected, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    cn_nearest nearest = cn_nearest_to(cn_bytes_of(value));
    for (int i = 0; choices[i]; i++) cn_nearest_offer(&nearest, choices[i]);
    return cn_suggest(bad_value(key, value, cn_buffer_text(&expected), err), nearest.best, err);
}

cenote_status cn_names_split(const char *text, char separator, cn_arena *arena, cn_names *out, cenote_error *err) {
    cn_names names = {0};
    if (text && *skip_spaces(text)) names.count = 1;
    for (const char *c = text; names.count && *c; c++) names.count += *c == separator;
    CN_NEW(names.items, arena, names.count + 1, err);
    for (size_t i = 0; i < names.count; i++) {
        const char *start = text, *end = strchrnul(text, separator);
        text = end + 1;
        while (start < end && is_space(*start)) start++;
        while (end > start && is_space(end[-1])) end--;
        CN_SET(names.items[i], cn_arena_copy(arena, start, (size_t)(end - start)), err);
    }
    *out = names;
    return CENOTE_OK;
}

ptrdiff_t cn_names_find(cn_names names, const char *name) {
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(names.items[i], name) == 0) return (ptrdiff_t)i;
    return -1;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void cn_names_sort(cn_names names) {
    if (names.count > 1) qsort((void *)names.items, names.count, sizeof *names.items, compare_names);
}
