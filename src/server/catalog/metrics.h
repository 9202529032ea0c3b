/* metrics.h: counts of requests, in Prometheus's text format. Thread-safe. */
#ifndef CN_SERVER_CATALOG_METRICS_H
#define CN_SERVER_CATALOG_METRICS_H

#include "catalog/rest/wire/routes.h"

/* From calloc; release it with free(). */
typedef struct cn_metrics cn_metrics;
cn_metrics *cn_metrics_new(void);

/* `route` may be CN_ROUTE_COUNT. */
void cn_metrics_count_request(cn_metrics *metrics, cn_rest_route route, int http_status, int64_t duration_us);

typedef enum { CN_EVENT_COMMIT, CN_EVENT_LOST_RACE, CN_EVENT_UPKEEP, CN_EVENT_UPKEEP_FAILURE, CN_EVENT_COUNT } cn_event;
void cn_metrics_count_event(cn_metrics *metrics, cn_event event);

void cn_metrics_format(cn_metrics *metrics, cn_buffer *out);

#endif
