/* collector.h: the thread that removes abandoned multipart uploads. */
#ifndef CN_GATEWAY_COLLECTOR_H
#define CN_GATEWAY_COLLECTOR_H

#include "server/gateway/disk/volume.h"

typedef struct cn_collector cn_collector;

/* An upload goes once it has had no part for `expiry_s`. Borrows the volume. */
CN_CHECKED cenote_status cn_collector_start(cn_volume *volume, uint64_t expiry_s, cn_collector **out,
                                            cenote_error *err);
/* Accepts NULL. */
void cn_collector_stop(cn_collector *collector);

#endif
