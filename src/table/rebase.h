/* rebase.h: makes staged upserts follow the commits that overtook them, as if their writer had started after those. */
#ifndef CN_TABLE_REBASE_H
#define CN_TABLE_REBASE_H

#include "table/message.h"
#include "table/table.h"

/* `losses` counts the times that the rows have been overtaken. The result shares the files that are still right with
 * `messages`, and none of those is deleted. A failure leaves no new file. */
CN_CHECKED cenote_status cn_rebase(const cn_table *table, cn_messages messages, int64_t losses, cenote_monitor *monitor,
                                   cn_arena *arena, cn_messages *out, cenote_error *err);

#endif
