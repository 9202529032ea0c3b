/* verify.h: checks that a table's history is whole, and that its files are what its manifests say. */
#ifndef CN_HISTORY_VERIFY_VERIFY_H
#define CN_HISTORY_VERIFY_VERIFY_H

#include "history/verify/findings.h"
#include "table/table.h"

/* `out` is all-zero, and is to be cleared after a failure too. Damage is a finding; a failure is the store's. */
CN_CHECKED cenote_status cn_verify(const cn_table *table, const cenote_verify_options *options, cn_findings *out,
                                   cenote_error *err);

#endif
