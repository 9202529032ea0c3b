/* settings.h: finds a store option under each of the names that Paimon's implementations give it. */
#ifndef CN_STORE_OBJECT_SETTINGS_H
#define CN_STORE_OBJECT_SETTINGS_H

#include "base/options.h"

typedef struct {
    const cn_options *layers[2]; /* the first wins; either may be NULL */
    const char *prefixes;        /* such as "s3.;fs.s3a.", the winner first */
    const char *bucket;          /* "<prefix>bucket.<bucket>.<name>" comes before "<prefix><name>" */
} cn_settings;

/* `names` is a list such as "access-key;access.key", the winner first. Letter case does not matter.
 * Gives the option as it was spelled, or all NULL. */
cenote_option cn_setting_find(const cn_settings *settings, const char *names);
/* The value; failing that, the first of the ";"-separated environment `variables` (may be NULL); else NULL.
 * An empty value counts as unset. */
const char *cn_setting_text(const cn_settings *settings, const char *names, const char *variables);

/* These leave `out` as it is if the option is unset. A number is CENOTE_INVALID outside the bounds. */
CN_CHECKED cenote_status cn_setting_bool(const cn_settings *settings, const char *names, bool *out, cenote_error *err);
typedef bool (*cn_number_parser)(const char *text, int64_t *out);
CN_CHECKED cenote_status cn_setting_number(const cn_settings *settings, const char *names, cn_number_parser parse,
                                           int64_t least, int64_t most, int64_t *out, cenote_error *err);
CN_CHECKED cenote_status cn_setting_choice(const cn_settings *settings, const char *names, const char *const *choices,
                                           int *out, cenote_error *err);

#endif
