/* selection.h: the flags that choose rows, columns and a snapshot, and the scan that they describe. */
#ifndef CN_CLI_SELECTION_H
#define CN_CLI_SELECTION_H

#include "cli/session.h"

/* --columns, --where and --limit. */
extern const cn_flag cn_selection_flags[];
/* --snapshot, --tag and --as-of. */
extern const cn_flag cn_time_travel_flags[];

/* Opens the session's table, and a scan of it that the caller closes. */
CN_CLI_CHECKED cenote_status cn_selection_open_scan(cn_session *session, cenote_scan **out);

/* For `__attribute__((cleanup))`. */
static inline void cn_selection_close_scan(cenote_scan **scan) { cenote_scan_close(*scan); }

#endif
