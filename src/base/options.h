/* options.h: string options, and the spellings of their values that Paimon accepts. */
#ifndef CN_BASE_OPTIONS_H
#define CN_BASE_OPTIONS_H

#include "base/arena.h"

/* Keys are unique, in the order of first insertion. All memory is an arena's. All-zero is empty; otherwise
 * `items` ends at a NULL key, so it is a public option list too. */
typedef struct {
    cenote_option *items;
    size_t count, capacity;
} cn_options;

/* Copies key and value. A NULL value removes the key. */
CN_CHECKED cenote_status cn_options_set(cn_options *options, cn_arena *arena, const char *key, const char *value,
                                        cenote_error *err);
/* Sets each entry of a public list, which may be NULL. */
CN_CHECKED cenote_status cn_options_set_all(cn_options *options, cn_arena *arena, const cenote_option *list,
                                            cenote_error *err);

/* The value, or `fallback`. `options` may be NULL here and below. */
const char *cn_options_text(const cn_options *options, const char *key, const char *fallback);
/* These fail with CENOTE_INVALID, naming the option and its value. */
CN_CHECKED cenote_status cn_options_bool(const cn_options *options, const char *key, bool fallback, bool *out,
                                         cenote_error *err);
CN_CHECKED cenote_status cn_options_int(const cn_options *options, const char *key, int64_t fallback, int64_t *out,
                                        cenote_error *err);
CN_CHECKED cenote_status cn_options_double(const cn_options *options, const char *key, double fallback, double *out,
                                           cenote_error *err);
CN_CHECKED cenote_status cn_options_size(const cn_options *options, const char *key, int64_t fallback_bytes,
                                         int64_t *out_bytes, cenote_error *err);
CN_CHECKED cenote_status cn_options_duration(const cn_options *options, const char *key, int64_t fallback_ms,
                                             int64_t *out_ms, cenote_error *err);
/* The index of the value in the NULL-ended `choices`, in any letter case; 0 if the option is unset. */
CN_CHECKED cenote_status cn_options_choice(const cn_options *options, const char *key, const char *const *choices,
                                           int *out, cenote_error *err);

/* Whole-text parsers; false if the text is anything else. "128 mb" is in binary multiples; a bare duration is in ms. */
bool cn_parse_int(const char *text, int64_t *out);
bool cn_parse_size(const char *text, int64_t *out_bytes);
bool cn_parse_duration(const char *text, int64_t *out_ms);

typedef struct {
    const char **items;
    size_t count;
} cn_names;
/* Splits at `separator` and trims spaces. NULL or blank text gives no names. */
CN_CHECKED cenote_status cn_names_split(const char *text, char separator, cn_arena *arena, cn_names *out,
                                        cenote_error *err);
/* The index of `name`, or -1. */
ptrdiff_t cn_names_find(cn_names names, const char *name);
/* In place, by bytes. */
void cn_names_sort(cn_names names);

#endif
