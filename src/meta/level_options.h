/* level_options.h: the options that hold at one level of a merge tree. */
#ifndef CN_META_LEVEL_OPTIONS_H
#define CN_META_LEVEL_OPTIONS_H

#include "base/options.h"

/* Stands for the levels that no option names. */
#define CN_UNNAMED_LEVEL (-1)

/* A copy of a table's options, with those of this level in the place of the general ones. */
CN_CHECKED cenote_status cn_options_at_level(const cn_options *options, int32_t level, cn_arena *arena, cn_options *out,
                                             cenote_error *err);

#endif
