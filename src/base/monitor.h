/* monitor.h: how long calls report progress and notice cancellation. Every function accepts a NULL monitor. */
#ifndef CN_BASE_MONITOR_H
#define CN_BASE_MONITOR_H

#include "base/error.h"

cenote_monitor *cn_monitor_retain(cenote_monitor *monitor);
void cn_monitor_release(cenote_monitor *monitor);
/* The one that cenote_monitor_bind tied to this thread, or to the thread that started its task. */
cenote_monitor *cn_monitor_bound(void);
/* Both fail with CENOTE_CANCELLED once the monitor is cancelled. */
CN_CHECKED cenote_status cn_monitor_check(cenote_monitor *monitor, cenote_error *err);
CN_CHECKED cenote_status cn_monitor_report(cenote_monitor *monitor, cenote_progress progress, cenote_error *err);

#endif
