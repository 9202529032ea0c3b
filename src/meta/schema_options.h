/* schema_options.h: how a table's stored options may change, and how they follow its columns. */
#ifndef CN_META_SCHEMA_OPTIONS_H
#define CN_META_SCHEMA_OPTIONS_H

#include "base/options.h"

/* A NULL value removes the option. Refuses what would give stored rows another place or meaning. */
CN_CHECKED cenote_status cn_schema_options_change(cn_options *options, const char *key, const char *value,
                                                  bool has_snapshots, cn_arena *arena, cenote_error *err);
/* Renames a top-level column in all keys and values. With no `new_name`, removes the options of that column alone. */
CN_CHECKED cenote_status cn_schema_options_follow(cn_options *options, const char *name, const char *new_name,
                                                  cn_arena *arena, cenote_error *err);

#endif
