/* ranges.h: in a data-evolution table, files that cover the same row ids each hold some columns of the same rows.
 * A range is the files whose row ids overlap, directly or through others. */
#ifndef CN_TABLE_JOINED_RANGES_H
#define CN_TABLE_JOINED_RANGES_H

#include "table/prune.h"

/* Row ids, from `first` to before `end`. */
typedef struct {
    int64_t first, end;
} cn_row_span;

/* A file without row ids is a range by itself. */
cn_row_span cn_file_span(const cn_data_file *file);
bool cn_file_is_blob(const cn_data_file *file);
/* A BLOB or vector file, which holds only its own columns. */
bool cn_file_is_dedicated(const cn_data_file *file);

/* Puts the files of each range side by side, and the ranges in the order of their row ids. */
void cn_ranges_sort(cn_data_files files);
/* The range that starts at `start` in sorted files. */
cn_data_files cn_range_at(cn_data_files files, size_t start);

/* The files of a range that cover all of `span`: dedicated ones before the others, and then the newest first. So the
 * first that holds a column has its values. */
typedef struct {
    const cn_data_file **items;
    size_t count;
} cn_layers;
CN_CHECKED cenote_status cn_layers_of(cn_data_files range, cn_row_span span, cn_arena *arena, cn_layers *out,
                                      cenote_error *err);
/* Whether a file holds the column with this id. */
CN_CHECKED cenote_status cn_file_holds(cn_schemas *schemas, const cn_data_file *file, int32_t field_id, bool *out,
                                       cenote_error *err);
/* For each column of `row`, the index of the layer that gives it. The last layer, which is never dedicated, stands
 * for those that none holds. */
CN_CHECKED cenote_status cn_layers_assign(cn_layers layers, cn_schemas *schemas, const cn_type *row, cn_arena *arena,
                                          size_t **out, cenote_error *err);
/* Takes from `*filter` the conjuncts that read only columns which one layer gives. */
CN_CHECKED cenote_status cn_layer_take_filter(const size_t *givers, size_t column_count, size_t layer, cn_arena *arena,
                                              const cn_predicate **filter, const cn_predicate **out, cenote_error *err);

/* By the statistics of each column in the file that gives it. */
CN_CHECKED cenote_status cn_pruner_keep_range(const cn_pruner *pruner, cn_bytes partition, cn_data_files range,
                                              bool *keep, cenote_error *err);

#endif
