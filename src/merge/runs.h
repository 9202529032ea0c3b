/* runs.h: merges sorted runs of records into one stream in key order. */
#ifndef CN_MERGE_RUNS_H
#define CN_MERGE_RUNS_H

#include "column/stream.h"
#include "merge/engine.h"

/* Each run yields batches of `spec->type` and holds a key at most once. The streams are taken, also on failure, and
 * the entries of `runs` set to NULL. `spec` and the output's columns must outlive the result; its levels, one for each
 * run, are copied. `finish` (all-zero for none) is applied to each merged batch, on several threads at once. */
CN_CHECKED cenote_status cn_merge_runs(cenote_context *context, const cn_merge_spec *spec, cn_merge_output output,
                                       cn_transform finish, cn_stream **runs, size_t run_count, cn_stream **out,
                                       cenote_error *err);

#endif
