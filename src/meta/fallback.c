/* fallback.c: which branch a table falls back on, and whether it can. */
#include "meta/fallback.h"

cenote_status cn_fallback_of(const cn_options *options, const char *own_branch, cn_fallback *out, cenote_error *err) {
    const char *fallback = cn_options_text(options, CN_FALLBACK_BRANCH_OPTION, "");
    const char *primary = cn_options_text(options, CN_PRIMARY_BRANCH_OPTION, "");
    if (*fallback && *primary)
        return cn_fail(err, CENOTE_INVALID,
                       "set only one of " CN_FALLBACK_BRANCH_OPTION " and " CN_PRIMARY_BRANCH_OPTION);
    const char *branch = *primary ? primary : fallback;
    *out = (cn_fallback){*branch && strcmp(branch, own_branch) != 0 ? branch : NULL, *primary != '\0'};
    return CENOTE_OK;
}

cenote_status cn_fallback_check(cn_fallback fallback, const cn_schema *own, const cn_schema *other, cenote_error *err) {
    bool fits = cn_type_equal(own->type, other->type) && own->partition_keys.count == other->partition_keys.count;
    for (size_t i = 0; fits && i < own->partition_keys.count; i++)
        fits = strcmp(own->partition_keys.items[i], other->partition_keys.items[i]) == 0;
    if (fits) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "the branch '%s', which %s names, has other columns or partition keys",
                   fallback.branch, fallback.is_preferred ? CN_PRIMARY_BRANCH_OPTION : CN_FALLBACK_BRANCH_OPTION);
}
