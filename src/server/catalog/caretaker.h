/* caretaker.h: a thread that goes round the warehouse's own tables, and compacts, expires and vacuums each. */
#ifndef CN_SERVER_CATALOG_CARETAKER_H
#define CN_SERVER_CATALOG_CARETAKER_H

#include "server/catalog/core.h"

typedef struct cn_caretaker cn_caretaker;
CN_CHECKED cenote_status cn_caretaker_start(cn_catalog_server *server, cn_caretaker **out, cenote_error *err);
/* Cancels the work in progress, which loses nothing. Accepts NULL. */
void cn_caretaker_stop(cn_caretaker *caretaker);

#endif
