/* log.h: the library's log, queued by any thread and handed to Python by one that holds the GIL. */
#ifndef CN_PY_LOG_H
#define CN_PY_LOG_H

#include "cenote/base.h"

#include <stdbool.h>

/* A context's log callback. */
void cn_py_log_queue(void *unused, cenote_log_level level, const char *message);
/* Needs the GIL. False, with an exception set, if a warning or a log handler raised one. */
bool cn_py_log_deliver(void);
/* Once, when the module is imported. */
bool cn_py_log_init(void);

#endif
