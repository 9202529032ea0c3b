/* plan.h: what one read wants from each row group: which columns, and which parts of the filter in what order.
 * Immutable once made, so row groups on several threads share it. */
#ifndef CN_FORMAT_PARQUET_READ_PLAN_H
#define CN_FORMAT_PARQUET_READ_PLAN_H

#include "format/format.h"
#include "format/parquet/read/file.h"

/* A top-level column that is returned or filtered on. */
typedef struct {
    const char *name;
    const cn_pq_node *node;
    size_t first_chunk;  /* among the chunks that the read opens in a row group: one for each leaf of each field */
    ptrdiff_t output;    /* its place in a batch, or -1 */
    ptrdiff_t last_step; /* the last that reads it, or -1 */
    bool may_be_codes;   /* a scalar that no step reads together with another field */
} cn_pq_field;

/* The conjuncts that read one and the same set of fields. */
typedef struct {
    const cn_predicate *predicate;
    const size_t *fields;
    size_t field_count;
} cn_pq_step;

typedef struct {
    int64_t first, end; /* rows of a row group */
} cn_pq_span;

/* The rows of a row group that one stream reads: all of them, unless threads share the group. */
typedef struct {
    const cn_pq_group_info *group;
    cn_pq_span rows;
} cn_pq_part;

/* Predicates here number columns by their place among `fields`. */
typedef struct {
    const cn_pq_file *file;
    cn_read_spec spec;
    cn_pq_field *fields; /* costliest first */
    size_t field_count, chunk_count;
    const cn_predicate *filter;
    cn_pq_step *steps; /* cheapest first */
    size_t step_count;
} cn_pq_plan;

CN_CHECKED cenote_status cn_pq_plan_make(const cn_pq_file *file, const cn_read_spec *spec, cn_arena *arena,
                                         cn_pq_plan *out, cenote_error *err);
/* About how many bytes of a row group a node takes once it is decompressed. */
uint64_t cn_pq_node_bytes(const cn_pq_node *node, const cn_pq_group_info *group);

#endif
