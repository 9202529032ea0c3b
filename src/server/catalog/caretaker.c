/* caretaker.c: it works as any other writer does, through the table's lock and its confined store. A table that fails
 * is logged, and tried again in the next round. */
#include "server/catalog/caretaker.h"

#include "base/monitor.h"
#include "history/upkeep/sweep.h"
#include "server/catalog/metrics.h"
#include "server/catalog/warehouse.h"
#include "table/compact.h"

/* A vacuum lists every file, and removes none that is younger than a day. */
#define VACUUM_INTERVAL_MS ((int64_t)24 * 60 * 60 * 1000)
#define NAP_MS 50

struct cn_caretaker {
    cn_catalog_server *server;
    cenote_monitor *monitor;
    pthread_t thread;
    bool vacuums; /* in this round */
};

static bool is_stopping(const cn_caretaker *self) { return cn_monitor_check(self->monitor, NULL) != CENOTE_OK; }

static cenote_status open_ledger(void *lock, const cn_site *site, cn_ledger **out, cenote_error *err) {
    return cn_store_ledger_open(site, lock, out, err);
}

static cenote_status tend(const cn_caretaker *self, const cn_object_row *row, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    CN_AUTO(cn_served_table) served = {0};
    CN_AUTO(cn_table_ref) table = NULL;
    CN_AUTO(cn_sweep) expired = {0};
    CN_AUTO(cn_sweep) vacuumed = {0};
    CN_TRY(cn_served_table_open(self->server, row, NULL, &scratch, &served, err));
    cn_table_spec spec = {served.site.store, served.site.root, .open_ledger = open_ledger,
                          .ledger_state = &served.lock};
    CN_TRY(cn_table_open(self->server->context, &spec, &table, err));
    /* Expiry would forget the files that this store cannot reach, and then nobody could delete them. */
    if (*cn_options_text(&table->config.options, "data-file.external-paths", "") ||
        *cn_options_text(&table->config.options, "global-index.external-path", ""))
        return cn_fail(err, CENOTE_UNSUPPORTED,
                       "it keeps files outside its directory, so upkeep is left to its clients");
    cn_commit_result compacted;
    cenote_error refusal;
    cenote_status status = cn_compact(
        table, &(cn_compact_spec){.effort = CN_EFFORT_NEEDED, .commit.monitor = self->monitor}, &compacted, &refusal);
    /* History can expire in a table whose files Cenote cannot rewrite. */
    CN_TRY(cn_expire(table, &(cenote_expire_options){.monitor = self->monitor}, &expired, err));
    if (self->vacuums) CN_TRY(cn_vacuum(table, &(cenote_vacuum_options){.monitor = self->monitor}, &vacuumed, err));
    if (status != CENOTE_OK) return cn_error_forward(&refusal, err);
    uint64_t deleted = expired.result.files + vacuumed.result.files;
    if (compacted.files_removed || expired.result.snapshots || deleted)
        cn_catalog_server_log(self->server,
                              "upkeep %s.%s compacted %" PRId64 " files, expired %" PRIu64
                              " snapshots, deleted %" PRIu64 " files",
                              row->database, row->name, compacted.files_removed, expired.result.snapshots, deleted);
    return CENOTE_OK;
}

static cenote_status tend_database(const cn_caretaker *self, const char *database, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_object_rows tables;
    CN_TRY(cn_warehouse_objects(self->server, database, CN_KIND_TABLE, &scratch, &tables, err));
    for (const cn_object_row *row = tables.items; row < tables.items + tables.count && !is_stopping(self); row++) {
        if (row->is_external || row->body) continue;
        cenote_error problem;
        cenote_status status = tend(self, row, &problem);
        cn_metrics_count_event(self->server->metrics, CN_EVENT_UPKEEP);
        if (status == CENOTE_OK || status == CENOTE_CANCELLED) continue;
        cn_metrics_count_event(self->server->metrics, CN_EVENT_UPKEEP_FAILURE);
        cn_catalog_server_log(self->server, "upkeep %s.%s failed: %s", row->database, row->name, problem.message);
    }
    return CENOTE_OK;
}

static cenote_status make_round(const cn_caretaker *self, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_database_rows databases;
    CN_TRY(cn_warehouse_databases(self->server, &scratch, &databases, err));
    for (size_t i = 0; i < databases.count; i++) CN_TRY(tend_database(self, databases.items[i].name, err));
    return CENOTE_OK;
}

static void *run(void *argument) {
    cn_caretaker *self = argument;
    const cenote_context *context = self->server->context;
    for (int64_t vacuum_due_ms = cn_monotonic_ms(context); !is_stopping(self);) {
        cenote_error problem;
        int64_t start_ms = cn_monotonic_ms(context);
        self->vacuums = start_ms >= vacuum_due_ms;
        if (self->vacuums) vacuum_due_ms = start_ms + VACUUM_INTERVAL_MS;
        if (make_round(self, &problem) != CENOTE_OK)
            cn_catalog_server_log(self->server, "upkeep failed: %s", problem.message);
        while (!is_stopping(self) && cn_monotonic_ms(context) - start_ms < self->server->options.upkeep_interval_ms)
            cn_sleep_ms(context, NAP_MS);
    }
    return NULL;
}

cenote_status cn_caretaker_start(cn_catalog_server *server, cn_caretaker **out, cenote_error *err) {
    CN_AUTO_FREE cn_caretaker *self = NULL;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->server = server;
    CN_TRY(cenote_monitor_open(NULL, NULL, &self->monitor, err));
    if (pthread_create(&self->thread, NULL, run, self) != 0) {
        cenote_monitor_close(self->monitor);
        return cn_fail(err, CENOTE_NO_MEMORY, "cannot start a thread");
    }
    *out = CN_MOVE(self);
    return CENOTE_OK;
}

void cn_caretaker_stop(cn_caretaker *caretaker) {
    if (!caretaker) return;
    cenote_monitor_cancel(caretaker->monitor);
    pthread_join(caretaker->thread, NULL);
    cenote_monitor_close(caretaker->monitor);
    free(caretaker);
}
