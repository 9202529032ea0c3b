/* hints.h: checks and mends a branch's LATEST and EARLIEST. */
#ifndef CN_HISTORY_VERIFY_HINTS_H
#define CN_HISTORY_VERIFY_HINTS_H

#include "history/verify/findings.h"
#include "meta/ledger.h"

CN_CHECKED cenote_status cn_verify_hints(const cn_site *site, cn_commit_lock *lock, bool repairs, cn_findings *findings,
                                         cenote_error *err);

#endif
