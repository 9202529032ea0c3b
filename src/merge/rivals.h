/* rivals.h: finds the records whose key is both in a newer run and in a settled one. A sorted merge of the keys alone
 * does the work of Paimon's lookup files. */
#ifndef CN_MERGE_RIVALS_H
#define CN_MERGE_RIVALS_H

#include "merge/windows.h"

/* The runs' batches have the key's columns and last a BIGINT, which is the record's bit in `found`. Runs from
 * `settled_level` up are the settled ones. Bits are set on both sides. */
CN_CHECKED cenote_status cn_find_rivals(cenote_context *context, const cn_ordering *key, cn_runs runs,
                                        int32_t settled_level, uint8_t *found, cenote_error *err);

#endif
