/* references.h: the system tables of what refers to a table's snapshots, and their rows for lists that come from a
 * catalog rather than from the store. */
#ifndef CN_TABLE_SYSTEM_REFERENCES_H
#define CN_TABLE_SYSTEM_REFERENCES_H

#include "meta/tag.h"
#include "table/system/system.h"

extern const cn_system_table cn_tags_table, cn_branches_table, cn_consumers_table;

/* `rows` has the columns of the system table. */
CN_CHECKED cenote_status cn_rows_add_tag(cn_rows *rows, const cn_tag *tag, cenote_error *err);
CN_CHECKED cenote_status cn_rows_add_branches(cn_rows *rows, cn_branches branches, cenote_error *err);
CN_CHECKED cenote_status cn_rows_add_consumers(cn_rows *rows, cn_consumers consumers, cenote_error *err);

#endif
