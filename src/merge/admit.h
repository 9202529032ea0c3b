/* admit.h: refuses at write time the records that would make a later merge fail. A key's only record is stored without
 * being merged, so the merge at flush does not find them. */
#ifndef CN_MERGE_ADMIT_H
#define CN_MERGE_ADMIT_H

#include "merge/engine.h"

/* `records` has the columns of a primary-key table and then the kinds. A failure is CENOTE_INVALID, and sets `bad_row`.
 */
CN_CHECKED cenote_status cn_merge_admit(const cn_table_config *config, const cn_merge_rules *rules,
                                        const cn_batch *records, size_t *bad_row, cenote_error *err);

#endif
