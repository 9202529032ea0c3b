/* metrics.c: no label holds a name that a client chose, so the page may be public and its size is bounded. */
#include "server/catalog/metrics.h"

#include <stdatomic.h>

static const int64_t bounds_us[] = {250, 1000, 2500, 10000, 25000, 100000, 250000, 1000000, 10000000};

struct cn_metrics {
    atomic_uint_least64_t requests[CN_ROUTE_COUNT + 1][6]; /* by the first digit of the status */
    atomic_uint_least64_t durations[CN_COUNT(bounds_us) + 1], total_us;
    atomic_uint_least64_t events[CN_EVENT_COUNT];
};

cn_metrics *cn_metrics_new(void) { return calloc(1, sizeof(cn_metrics)); }

void cn_metrics_count_request(cn_metrics *metrics, cn_rest_route route, int http_status, int64_t duration_us) {
    size_t bucket = 0;
    while (bucket < CN_COUNT(bounds_us) && duration_us > bounds_us[bucket]) bucket++;
    metrics->requests[route][CN_MIN(http_status / 100, 5)]++;
    metrics->durations[bucket]++;
    metrics->total_us += (uint64_t)duration_us;
}

void cn_metrics_count_event(cn_metrics *metrics, cn_event event) { metrics->events[event]++; }

static void format_requests(cn_metrics *metrics, cn_buffer *out) {
    cn_buffer_append_text(out, "# HELP cenote_requests_total Requests to the catalog.\n"
                               "# TYPE cenote_requests_total counter\n");
    for (int route = 0; route <= CN_ROUTE_COUNT; route++) {
        cn_rest_route_form form = route < CN_ROUTE_COUNT ? cn_rest_routes[route] : (cn_rest_route_form){"", "", NULL};
        for (int digit = 1; digit <= 5; digit++) {
            uint64_t count = metrics->requests[route][digit];
            if (count)
                cn_buffer_printf(out, "cenote_requests_total{method=\"%s\",route=\"%s\",status=\"%dxx\"} %" PRIu64 "\n",
                                 form.method, form.pattern, digit, count);
        }
    }
}

static void format_durations(cn_metrics *metrics, cn_buffer *out) {
    static const char name[] = "cenote_request_duration_seconds";
    cn_buffer_printf(out, "# HELP %s Time from a request's head to its reply.\n# TYPE %s histogram\n", name, name);
    uint64_t count = 0, total_us = metrics->total_us;
    for (size_t i = 0; i < CN_COUNT(bounds_us); i++)
        cn_buffer_printf(out, "%s_bucket{le=\"%g\"} %" PRIu64 "\n", name, (double)bounds_us[i] / 1e6,
                         count += metrics->durations[i]);
    count += metrics->durations[CN_COUNT(bounds_us)];
    cn_buffer_printf(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n%s_sum %.6f\n%s_count %" PRIu64 "\n", name, count, name,
                     (double)total_us / 1e6, name, count);
}

void cn_metrics_format(cn_metrics *metrics, cn_buffer *out) {
    static const cenote_option events[CN_EVENT_COUNT] = {
        [CN_EVENT_COMMIT] = {"commits", "Snapshots that clients have committed."},
        [CN_EVENT_LOST_RACE] = {"commit_races_lost", "Commits that were told to try again."},
        [CN_EVENT_UPKEEP] = {"upkeep_runs", "Times that a table was looked after."},
        [CN_EVENT_UPKEEP_FAILURE] = {"upkeep_failures", "Those of them that failed."},
    };
    format_requests(metrics, out);
    format_durations(metrics, out);
    for (int i = 0; i < CN_EVENT_COUNT; i++)
        cn_buffer_printf(out,
                         "# HELP cenote_%s_total %s\n# TYPE cenote_%s_total counter\ncenote_%s_total %" PRIu64 "\n",
                         events[i].key, events[i].value, events[i].key, events[i].key, (uint64_t)metrics->events[i]);
}
