/* stripe.h: the wanted rows of one stripe, as a stream. */
#ifndef CN_FORMAT_ORC_STRIPE_H
#define CN_FORMAT_ORC_STRIPE_H

#include "format/format.h"
#include "format/orc/file.h"

/* What a read takes from every stripe. Immutable. */
typedef struct {
    const cn_orc_file *file;
    const char *path; /* for errors; may be NULL */
    cn_read_spec spec;
    /* The top-level columns that are decoded: first the filter's, then the others of the output. */
    const cn_orc_node **nodes;
    size_t node_count, filter_node_count;
    const cn_predicate *filter; /* on `nodes` */
    const size_t *outputs;      /* for each column of the spec, its place in `nodes` */
    size_t batch_rows;
} cn_orc_plan;

/* All I/O is left to the first pull. */
CN_CHECKED cenote_status cn_orc_stripe_open(const cn_orc_plan *plan, const cn_orc_stripe_info *info, cn_stream **out,
                                            cenote_error *err);

#endif
