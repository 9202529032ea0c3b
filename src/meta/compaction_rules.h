/* compaction_rules.h: the options that say when a table is compacted, and what its changelog leaves out. */
#ifndef CN_META_COMPACTION_RULES_H
#define CN_META_COMPACTION_RULES_H

#include "meta/config.h"

typedef struct {
    int64_t run_trigger, amplification_percent, size_ratio_percent;
    /* Each of these, if it is not CN_ABSENT, is a further reason to merge all runs. */
    int64_t total_below_bytes, incremental_above_bytes, full_interval_ms, full_interval_commits;
    int64_t small_file_bytes, target_file_rows, min_file_count;
    double deleted_ratio;
    int64_t record_age_ms; /* or CN_ABSENT: records whose time column is older are dropped */
    size_t time_column;
    bool empties_level_zero, rewrites_all, upgrades_overwrites;
    /* NULL; or for each column, whether a change to it alone is an update worth recording. */
    const bool *compared_columns;
} cn_compaction_rules;

CN_CHECKED cenote_status cn_compaction_rules_parse(const cn_table_config *config, cn_arena *arena,
                                                   cn_compaction_rules *out, cenote_error *err);

#endif
