/* level_options.c: applies the options that end in ".per.level", and blanks them. */
#include "meta/level_options.h"

#include "meta/config.h"

cenote_status cn_options_at_level(const cn_options *options, int32_t level, cn_arena *arena, cn_options *out,
                                  cenote_error *err) {
    static const char *const keys[] = {"file.format", "file.compression", "metadata.stats-mode"};
    *out = (cn_options){0};
    CN_TRY(cn_options_set_all(out, arena, options->items, err));
    for (size_t i = 0; i < CN_COUNT(keys); i++) {
        const char *value, *per_level;
        CN_TRY(cn_option_at_level(out, keys[i], level, "", arena, &value, err));
        CN_SET(per_level, cn_arena_printf(arena, "%s.per.level", keys[i]), err);
        CN_TRY(cn_options_set(out, arena, per_level, "", err));
        if (*value) CN_TRY(cn_options_set(out, arena, keys[i], value, err));
    }
    return CENOTE_OK;
}
