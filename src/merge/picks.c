/* picks.c: the policies of compaction.
 * I1. A pick of runs is a prefix of the bucket's runs, newest first, and has all of level 0. So newer records stay on
 *     lower levels, and two compactions that race for a bucket's new rows always conflict.
 * I2. Its output goes above level 0, and below every run that it leaves out. */
#include "merge/picks.h"

/* A group of small files ends at this many target sizes, so that groups can be rewritten side by side. */
#define GROUP_TARGET_FILES 4
/* Routine compaction leaves a file that is over twice the size of all that follow it, unless it is below this. */
#define TRIFLING_BYTES ((int64_t)256 << 10)

typedef struct {
    size_t file_end;
    int32_t level;
    int64_t newest_ms;
    double size_bytes;
} run;

int32_t cn_top_level(const cn_table_config *config, cn_data_files files) {
    int32_t top = config->level_count - 1;
    for (size_t i = 0; i < files.count; i++) top = CN_MAX(top, files.items[i].level);
    return top;
}

static bool has_early_triggers(const cn_compaction_rules *rules) {
    return rules->total_below_bytes != CN_ABSENT || rules->incremental_above_bytes != CN_ABSENT ||
           rules->full_interval_ms != CN_ABSENT;
}

bool cn_pick_is_possible(const cn_table_config *config, const cn_compaction_rules *rules, size_t run_count) {
    if (!cn_table_has_key(config)) return (int64_t)run_count >= rules->min_file_count;
    return rules->empties_level_zero || has_early_triggers(rules) || (int64_t)run_count >= rules->run_trigger;
}

static int compare_newness(const void *left, const void *right) {
    const cn_data_file *a = left, *b = right;
    int order = CN_COMPARE(a->level, b->level);
    if (!order) order = CN_COMPARE(b->max_sequence, a->max_sequence);
    return order ? order : strcmp(a->name, b->name);
}

static size_t list_runs(cn_data_files files, run *runs) {
    size_t count = 0;
    for (size_t i = 0; i < files.count; i++) {
        const cn_data_file *file = &files.items[i];
        if (!count || file->level == 0 || file->level != runs[count - 1].level)
            runs[count++] = (run){.level = file->level};
        run *last = &runs[count - 1];
        last->file_end = i + 1;
        last->size_bytes += (double)file->size_bytes;
        last->newest_ms = CN_MAX(last->newest_ms, file->creation_ms);
    }
    return count;
}

static double size_of(const run *runs, size_t count) {
    double size_bytes = 0;
    for (size_t i = 0; i < count; i++) size_bytes += runs[i].size_bytes;
    return size_bytes;
}

static bool merges_all(const cn_compaction_rules *rules, const run *runs, size_t count, int32_t top_level,
                       int64_t now_ms) {
    if (count < 2) return false;
    const run *oldest = &runs[count - 1];
    double newer = size_of(runs, count - 1), total = newer + oldest->size_bytes;
    if (rules->full_interval_ms != CN_ABSENT && now_ms - oldest->newest_ms > rules->full_interval_ms) return true;
    if (rules->total_below_bytes != CN_ABSENT && total < (double)rules->total_below_bytes) return true;
    if (rules->incremental_above_bytes != CN_ABSENT &&
        (oldest->level == top_level ? newer : total) > (double)rules->incremental_above_bytes)
        return true;
    return (int64_t)count >= rules->run_trigger &&
           100 * newer > (double)rules->amplification_percent * oldest->size_bytes;
}

/* Takes in each next run that is not much larger than those before it. Once it is certain that there will be a
 * compaction, levels 0 and 1 are taken in any case: the output needs a level between them and the rest. */
static size_t grow(const cn_compaction_rules *rules, const run *runs, size_t count, size_t picked, bool is_certain) {
    double size_bytes = size_of(runs, picked);
    for (; picked < count; picked++) {
        bool is_similar = runs[picked].size_bytes * 100 <= size_bytes * (100 + (double)rules->size_ratio_percent);
        if (!is_similar && !(is_certain && runs[picked].level <= 1)) break;
        is_certain = true;
        size_bytes += runs[picked].size_bytes;
    }
    return picked;
}

static size_t pick_prefix(const cn_compaction_rules *rules, const run *runs, size_t count) {
    size_t trigger = (size_t)rules->run_trigger, similar = grow(rules, runs, count, 1, false);
    if (count >= trigger && similar > 1) return similar;
    if (count > trigger) return grow(rules, runs, count, count - trigger + 1, true);
    return rules->empties_level_zero && runs->level == 0 ? grow(rules, runs, count, 1, true) : 0;
}

cenote_status cn_pick_runs(const cn_table_config *config, const cn_compaction_rules *rules, cn_effort effort,
                           int64_t now_ms, cn_data_files files, cn_run_pick *out, cenote_error *err) {
    *out = (cn_run_pick){.top_level = cn_top_level(config, files)};
    if (!files.count) return CENOTE_OK;
    CN_AUTO_FREE run *runs = NULL;
    CN_SET(runs, calloc(files.count, sizeof *runs), err);
    qsort(files.items, files.count, sizeof *files.items, compare_newness);
    size_t count = list_runs(files, runs);
    bool takes_all = effort == CN_EFFORT_FULL || merges_all(rules, runs, count, out->top_level, now_ms);
    size_t picked = takes_all ? count : pick_prefix(rules, runs, count);
    if (!picked) return CENOTE_OK;
    out->file_count = runs[picked - 1].file_end;
    out->level = picked == count ? out->top_level : runs[picked].level - 1;
    out->drops_retracts = picked == count || config->unique_above_zero;
    return CENOTE_OK;
}

bool cn_file_is_wasteful(const cn_compaction_rules *rules, cn_effort effort, const cn_data_file *file) {
    if (effort == CN_EFFORT_FULL) return file->vector.range || rules->rewrites_all;
    if (!file->vector.range) return false;
    int64_t deleted = file->vector.range->cardinality;
    return deleted == CN_ABSENT || (double)deleted > rules->deleted_ratio * (double)file->row_count;
}

typedef struct {
    const cn_compaction_rules *rules;
    cn_effort effort;
    cn_file_groups groups;
} grouper;

static bool is_candidate(const grouper *self, const cn_data_file *file) {
    return cn_file_is_small(self->rules, file) || cn_file_is_wasteful(self->rules, self->effort, file);
}

static void offer_remainder(grouper *self, cn_data_files files, double size_bytes) {
    for (; self->effort == CN_EFFORT_ROUTINE && files.count; files.items++, files.count--) {
        size_bytes -= (double)files.items->size_bytes;
        if (files.items->size_bytes < TRIFLING_BYTES || (double)files.items->size_bytes <= 2 * size_bytes) break;
    }
    bool is_due =
        files.count >= 2 && (self->effort == CN_EFFORT_FULL || (int64_t)files.count >= self->rules->min_file_count);
    for (size_t i = 0; i < files.count; i++) is_due |= cn_file_is_wasteful(self->rules, self->effort, &files.items[i]);
    if (is_due) self->groups.items[self->groups.count++] = files;
}

cenote_status cn_pick_small_files(const cn_table_config *config, const cn_compaction_rules *rules, cn_effort effort,
                                  cn_data_files files, cn_arena *arena, cn_file_groups *out, cenote_error *err) {
    grouper self = {rules, effort, {0}};
    CN_NEW(self.groups.items, arena, files.count, err);
    size_t end = 0;
    if (config->bucket_mode == CN_BUCKETS_FIXED) {
        cn_data_files_sort_by_sequence(files);
        end = files.count;
    }
    for (size_t i = end; i < files.count; i++) {
        if (!is_candidate(&self, &files.items[i])) continue;
        cn_data_file candidate = files.items[i];
        files.items[i] = files.items[end];
        files.items[end++] = candidate;
    }
    double full_bytes = (double)config->target_file_size_bytes * GROUP_TARGET_FILES;
    for (size_t next = 0; next < end;) {
        cn_data_files group = {files.items + next, 0};
        double size_bytes = 0;
        for (; next < end && is_candidate(&self, &files.items[next]) && size_bytes <= full_bytes; group.count++)
            size_bytes += (double)files.items[next++].size_bytes;
        if (size_bytes > full_bytes)
            self.groups.items[self.groups.count++] = group;
        else
            offer_remainder(&self, group, size_bytes);
        next += !group.count;
    }
    *out = self.groups;
    return CENOTE_OK;
}
