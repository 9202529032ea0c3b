/* merge_rules.h: what a table's options say about folding the records of a key, column by column. The rules live in an
 * arena and borrow from the config. */
#ifndef CN_META_MERGE_RULES_H
#define CN_META_MERGE_RULES_H

#include "meta/config.h"

typedef enum {
    CN_FOLD_KEY,       /* the same in all the records of a key */
    CN_FOLD_ORDERING,  /* orders a sequence group */
    CN_FOLD_PROTECTED, /* in a sequence group, without an aggregate function */
    CN_FOLD_LAST_VALUE,
    CN_FOLD_LAST_NON_NULL,
    CN_FOLD_FIRST_VALUE,
    CN_FOLD_FIRST_NON_NULL,
    CN_FOLD_MIN, /* also bool_and */
    CN_FOLD_MAX, /* also bool_or */
    CN_FOLD_SUM,
    CN_FOLD_PRODUCT,
    CN_FOLD_LISTAGG,
    CN_FOLD_RBM32,
    CN_FOLD_RBM64,
    CN_FOLD_COLLECT,
    CN_FOLD_MERGE_MAP,
    CN_FOLD_MERGE_MAP_WITH_KEYTIME,
    CN_FOLD_NESTED_UPDATE,
    CN_FOLD_NESTED_PARTIAL_UPDATE,
} cn_fold_function;

typedef enum { CN_NULL_KEYS_MERGE, CN_NULL_KEYS_IGNORE, CN_NULL_KEYS_ERROR } cn_null_keys;

typedef struct {
    cn_fold_function function;
    const char *name; /* of the function, for messages */
    ptrdiff_t group;  /* its sequence group, or -1 */
    bool can_retract, ignore_retract;
    /* The options of single functions. Sets and indexes are of the fields of the nested ROW. */
    bool distinct;
    const char *delimiter;
    cn_column_set nested_key, nested_sequence;
    cn_null_keys null_keys;
    int64_t count_limit;
    size_t time_field;
} cn_column_rule;

typedef struct {
    cn_column_set ordering;
    bool removes_row; /* when a -D is not older than what is stored */
} cn_sequence_group;

/* All-zero for the engines that pick whole records. */
typedef struct {
    const cn_column_rule *columns; /* for each column of the table */
    const cn_sequence_group *groups;
    size_t group_count;
    bool remove_on_delete;
} cn_merge_rules;

/* Options that contradict each other or a column's type are CENOTE_INVALID. */
CN_CHECKED cenote_status cn_merge_rules_parse(const cn_table_config *config, cn_arena *arena, cn_merge_rules *out,
                                              cenote_error *err);

/* Whether a merged row is made of several records, rather than being one of them. */
static inline bool cn_engine_folds(const cn_table_config *config) {
    return cn_table_has_key(config) &&
           (config->merge_engine == CN_ENGINE_PARTIAL_UPDATE || config->merge_engine == CN_ENGINE_AGGREGATION);
}

#endif
