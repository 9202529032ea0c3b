/* lookup.h: finds the dynamic buckets of a few keys in the hash indexes, so that a plan can leave out the others. */
#ifndef CN_TABLE_LOOKUP_H
#define CN_TABLE_LOOKUP_H

#include "table/prune.h"
#include "table/split.h"

/* Removes buckets, which are as cn_buckets_of gives them, that hold none of the pruner's bucket keys. */
CN_CHECKED cenote_status cn_lookup_narrow(const cn_pruner *pruner, cn_index_entries indexes, cn_splits *buckets,
                                          cenote_error *err);

#endif
