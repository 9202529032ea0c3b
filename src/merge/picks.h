/* picks.h: which files of a bucket to compact. */
#ifndef CN_MERGE_PICKS_H
#define CN_MERGE_PICKS_H

#include "meta/compaction_rules.h"
#include "meta/entry.h"

typedef enum {
    CN_EFFORT_ROUTINE, /* after a write: it leaves a file alone until enough has gathered to be worth its rewriting */
    CN_EFFORT_NEEDED,
    CN_EFFORT_FULL,
} cn_effort;

static inline bool cn_file_is_small(const cn_compaction_rules *rules, const cn_data_file *file) {
    return file->size_bytes < rules->small_file_bytes && file->row_count < rules->target_file_rows;
}
/* Whether the file is to be rewritten even if it is alone: for its deleted rows, or by option. */
bool cn_file_is_wasteful(const cn_compaction_rules *rules, cn_effort effort, const cn_data_file *file);

/* The newest sorted runs of a primary-key table's bucket. */
typedef struct {
    size_t file_count; /* from the first; 0 if there is nothing to do */
    int32_t level, top_level;
    bool drops_retracts;
} cn_run_pick;

/* The highest level that a bucket with these files has. */
int32_t cn_top_level(const cn_table_config *config, cn_data_files files);
/* Whether a bucket with so many runs, or an append table's with so many files, may need routine compaction. */
bool cn_pick_is_possible(const cn_table_config *config, const cn_compaction_rules *rules, size_t run_count);
/* Sorts the files by level, and picks as Paimon's universal compaction does. */
CN_CHECKED cenote_status cn_pick_runs(const cn_table_config *config, const cn_compaction_rules *rules, cn_effort effort,
                                      int64_t now_ms, cn_data_files files, cn_run_pick *out, cenote_error *err);

typedef struct {
    cn_data_files *items;
    size_t count;
} cn_file_groups;

/* For an append table: groups of files, each to be concatenated. With fixed buckets they are neighbours in the order
 * of the rows. It reorders `files`, and the groups point into them. */
CN_CHECKED cenote_status cn_pick_small_files(const cn_table_config *config, const cn_compaction_rules *rules,
                                             cn_effort effort, cn_data_files files, cn_arena *arena,
                                             cn_file_groups *out, cenote_error *err);

#endif
