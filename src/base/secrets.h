/* secrets.h: which options and headers hold what must not be shown. */
#ifndef CN_BASE_SECRETS_H
#define CN_BASE_SECRETS_H

#include "base/error.h"

#include <fnmatch.h>

static inline bool cn_is_secret_name(const char *name) {
    static const char *const patterns[] = {"*token",         "*secret*",     "*password*",
                                           "*authorization", "*access*key*", "*api*key"};
    for (size_t i = 0; i < CN_COUNT(patterns); i++)
        if (fnmatch(patterns[i], name, FNM_CASEFOLD) == 0) return true;
    return false;
}

#endif
