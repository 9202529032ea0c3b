/* engine.h: turns all the records of a key into one. The same code serves flush, compaction and read. */
#ifndef CN_MERGE_ENGINE_H
#define CN_MERGE_ENGINE_H

#include "column/sort.h"
#include "meta/merge_rules.h"

typedef enum { CN_INSERT, CN_UPDATE_BEFORE, CN_UPDATE_AFTER, CN_DELETE } cn_row_kind;
static inline bool cn_is_retract(int kind) { return kind & 1; }

/* Gives every record of a batch that ends with its kinds this one. */
CN_CHECKED cenote_status cn_records_set_kind(cenote_context *context, cn_batch *records, cn_row_kind kind,
                                             cenote_error *err);

/* How batches of records are laid out, and how they merge. A batch has some of the table's columns, then a BIGINT
 * sequence number unless the records are numbered by their order, and last a TINYINT cn_row_kind. */
typedef struct {
    const cn_table_config *config;
    const cn_type *type; /* the ROW of the batches */
    cn_ordering key, sequence_fields;
    bool has_sequence_numbers;
    /* As the table's, but for the columns of `type`. A group that the batches lack has no ordering columns. */
    cn_merge_rules rules;
} cn_merge_spec;

/* Marks the table columns that merging needs in order to produce those already marked. */
CN_CHECKED cenote_status cn_merge_mark_needed(const cn_table_config *config, bool *columns, cenote_error *err);
/* For batches of the table columns at `columns`, which include all that cn_merge_mark_needed asks for. */
CN_CHECKED cenote_status cn_merge_spec_init(const cn_table_config *config, const size_t *columns, size_t column_count,
                                            bool has_sequence_numbers, cn_arena *arena, cn_merge_spec *out,
                                            cenote_error *err);
/* Says of each column of the spec's type whether merging only gathers it, so that it may come coded. */
void cn_merge_mark_copied(const cn_merge_spec *spec, bool *columns);
static inline size_t cn_merge_kind_column(const cn_merge_spec *spec) { return spec->type->field_count - 1; }
static inline size_t cn_merge_sequence_column(const cn_merge_spec *spec) { return spec->type->field_count - 2; }

/* What to make of merged records. */
typedef struct {
    const size_t *columns; /* of the spec's type; NULL: the first `column_count` */
    size_t column_count;
    bool drop_retracts;
    size_t batch_rows; /* at most */
    /* NULL, or the level of each source. Then, as in a table with lookup compaction, a record above level 0 has all
     * older ones folded in, so of those only the one at the lowest level counts. */
    const int32_t *source_levels;
} cn_merge_output;

/* Records in key order, which are merged a batch at a time. The arrays of `rows` are overwritten. */
typedef struct {
    cn_grouped_rows rows;
    size_t done;
} cn_merge_cursor;

/* Merges the next keys. `out` has no rows at the end. */
CN_CHECKED cenote_status cn_merge_next(cenote_context *context, const cn_merge_spec *spec,
                                       const cn_merge_output *output, cn_merge_cursor *cursor, cn_batch *out,
                                       cenote_error *err);

#endif
