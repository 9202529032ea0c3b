/* fold.h: the partial-update and aggregation engines. Kinds and sequence groups are looked at once, to give each record
 * a step; then each column is folded on its own by a kernel that knows only its function and those steps. */
#ifndef CN_MERGE_FOLD_FOLD_H
#define CN_MERGE_FOLD_FOLD_H

#include "merge/versions.h"

/* As cn_merge_next, for a cursor that has records left. */
CN_CHECKED cenote_status cn_fold_next(cenote_context *context, const cn_versions *versions,
                                      const cn_merge_output *output, cn_merge_cursor *cursor, cn_batch *out,
                                      cenote_error *err);

/* What a record does to the state of a column, which starts as null for each key. The flags apply in this order. */
enum {
    CN_STEP_LOAD = 1, /* the state becomes the record's value, null or not */
    CN_STEP_ADD = 2,
    CN_STEP_RETRACT = 4,
    CN_STEP_OLDER = 8, /* with either of those two: the record is behind the state in its sequence group */
    CN_STEP_LAST = 16, /* the state is the key's result */
};

/* A record that is not its key's first. */
typedef struct {
    cn_ref ref;
    uint32_t key;
} cn_later_record;

/* The records of some keys, in merging order. */
typedef struct {
    const cn_versions *versions;
    const cn_ref *refs;
    size_t count, key_count;
    uint8_t *steps;    /* `count` for the columns outside any group, and then as many for each sequence group */
    int8_t *kinds;     /* of each key's result */
    cn_ref *last_refs; /* of each key */
    bool only_adds;    /* outside the groups, every step loads a key's only record or adds */
    /* Set by cn_fold_plan_overlay. */
    const cn_ref *first_refs; /* of each key */
    const cn_later_record *later;
    const bool *has_later; /* for each batch */
} cn_fold_plan;

/* Fills the steps, kinds and last refs. `ends` is as in cn_grouped_rows, and `levels` as in cn_merge_output. */
CN_CHECKED cenote_status cn_fold_plan_steps(cenote_context *context, cn_fold_plan *plan, const uint8_t *ends,
                                            const int32_t *levels, cenote_error *err);

/* For a plan that only adds: splits its records into each key's first, and the count - key_count later ones. `*memory`
 * then holds them. */
CN_CHECKED cenote_status cn_fold_plan_overlay(cenote_context *context, cn_fold_plan *plan, const uint8_t *ends,
                                              cn_block **memory, cenote_error *err);

/* One column's part of a plan. */
typedef struct {
    cenote_context *context;
    const cn_fold_plan *plan;
    const cn_column_rule *rule;
    const cn_type *type;
    const cn_column *const *sources; /* the column in each batch */
    const uint8_t *steps;
    uint8_t step_mask; /* without CN_STEP_RETRACT, if the column ignores retracts */
} cn_fold;

static inline uint8_t cn_fold_step(const cn_fold *fold, size_t record) { return fold->steps[record] & fold->step_mask; }

/* Among the picks of cn_fold_gather. */
#define CN_FOLD_NULL ((cn_ref){0, UINT32_MAX})
/* cn_column_gather, with nulls among the picks. It may change the picks. */
CN_CHECKED cenote_status cn_fold_gather(cenote_context *context, const cn_type *type, const cn_column *const *sources,
                                        size_t source_count, cn_ref *picks, size_t count, cn_column *out,
                                        cenote_error *err);
/* Gives a new column a null wherever `present` has a zero byte. */
CN_CHECKED cenote_status cn_fold_set_nulls(cenote_context *context, const uint8_t *present, cn_column *column,
                                           cenote_error *err);

/* The kernels. Each gives one value for each key. `values` has the column's value for each of the plan's records. */
CN_CHECKED cenote_status cn_fold_choose(const cn_fold *fold, cn_column *out, cenote_error *err);
CN_CHECKED cenote_status cn_fold_extremes(const cn_fold *fold, const cn_column *values, cn_column *out,
                                          cenote_error *err);
CN_CHECKED cenote_status cn_fold_numbers(const cn_fold *fold, const cn_column *values, cn_column *out,
                                         cenote_error *err);
CN_CHECKED cenote_status cn_fold_text(const cn_fold *fold, const cn_column *values, cn_column *out, cenote_error *err);
CN_CHECKED cenote_status cn_fold_bitmaps(const cn_fold *fold, const cn_column *values, cn_column *out,
                                         cenote_error *err);
CN_CHECKED cenote_status cn_fold_lists(const cn_fold *fold, const cn_column *values, cn_column *out, cenote_error *err);

#endif
