/* sweep.c: the start of an expiry or a vacuum. */
#include "history/upkeep/sweep.h"

#define MAX_CHECKS 3

void cn_sweep_clear(cn_sweep *sweep) {
    cn_rows_clear(&sweep->removed);
    cn_arena_clear(&sweep->arena);
    *sweep = (cn_sweep){0};
}

/* The latest may also have just expired or been rolled back, so one miss proves nothing. */
static cenote_status check_ledger(const cn_table *table, cenote_error *err) {
    for (int checks = 1;; checks++) {
        CN_AUTO(cn_arena) scratch = {0};
        const cn_snapshot *latest;
        bool is_stored = true;
        CN_TRY(table->ledger->latest(table->ledger, NULL, &scratch, &latest, err));
        if (latest) CN_TRY(cn_site_id_exists(&table->site, "snapshot", latest->id, &is_stored, err));
        if (is_stored) return CENOTE_OK;
        if (checks == MAX_CHECKS)
            return cn_fail(err, CENOTE_UNSUPPORTED,
                           "the catalog keeps snapshot %" PRId64 " outside %s, so only the catalog can clean up",
                           latest->id, table->site.root);
    }
}

cenote_status cn_sweep_start(const cn_table *table, const char *columns, cn_sweep *out, cenote_error *err) {
    cn_schema *schema;
    cn_table_config *config;
    out->table = table;
    CN_TRY(cn_rows_init(table->site.context, columns, &out->removed, err));
    CN_NEW(schema, &out->arena, 1, err);
    CN_NEW(config, &out->arena, 1, err);
    CN_TRY(cn_schema_latest(&table->site, &out->arena, schema, err));
    CN_TRY(cn_table_config_parse(schema, table->overrides.items, &out->arena, config, err));
    out->config = config;
    return cn_context(check_ledger(table, err), err, "nothing was deleted");
}
