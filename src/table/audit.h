/* audit.h: the shape of $audit_log and of streams of changes: the row kind as text, then the table's columns. */
#ifndef CN_TABLE_AUDIT_H
#define CN_TABLE_AUDIT_H

#include "column/stream.h"
#include "table/scan.h"

/* That ROW. No table has a column of the kind's name, which Paimon reserves. */
CN_CHECKED cenote_status cn_audit_row(const cn_type *table, cn_arena *arena, const cn_type **out, cenote_error *err);
/* Sets the scan's `columns`, `audit` and `type`. `on_table` gets the part of the filter that does not test the kind. */
CN_CHECKED cenote_status cn_audit_bind(cn_scan *scan, const cn_scan_spec *spec, const cn_predicate **on_table,
                                       cenote_error *err);
/* From batches of scan->columns and a TINYINT kind to batches of scan->type. It borrows the scan. */
cn_transform cn_audit_transform(const cn_scan *scan);

#endif
