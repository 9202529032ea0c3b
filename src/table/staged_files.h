/* staged_files.h: deleting files that were written for a commit which will not happen. */
#ifndef CN_TABLE_STAGED_FILES_H
#define CN_TABLE_STAGED_FILES_H

#include "table/message.h"
#include "table/table.h"

/* Deletes the files that the messages' writers made, but for those that one of `kept` names too, and the directories
 * that this leaves empty. What cannot be deleted is an orphan, which harms nothing, so a failure is only logged. */
void cn_staged_discard(const cn_table *table, cn_messages messages, const cn_messages *kept, size_t kept_count);
/* The same for messages that were handed over. CENOTE_INVALID unless they are known to be uncommitted. */
CN_CHECKED cenote_status cn_table_abort(const cn_table *table, cn_messages messages, cenote_error *err);
/* Searches the snapshots that were made since the messages' `base_snapshot_id`. */
CN_CHECKED cenote_status cn_staged_fate_of(const cn_table *table, cn_messages messages, cn_staged_fate *out,
                                           cenote_error *err);

#endif
