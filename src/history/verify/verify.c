/* verify.c: goes through the branches, and checks what each keeps in its own directory. */
#include "history/verify/verify.h"

#include "base/monitor.h"
#include "history/verify/hints.h"
#include "history/verify/root_check.h"
#include "meta/tag.h"

typedef struct {
    const cn_table *table;
    const cenote_verify_options *options;
    const cn_site *site;
    cn_findings *findings;
    cn_stock *stock;
    cn_ids schema_ids;
    cn_table_config config; /* of the latest schema that can be read */
    cn_roots roots;
    cn_arena arena;
} branch_check;

static void branch_check_clear(branch_check *self) {
    cn_roots_clear(&self->roots);
    cn_arena_clear(&self->arena);
}

static cenote_status load_config(branch_check *self, int64_t id, cenote_error *err) {
    cn_schema *schema;
    cn_table_config config;
    CN_NEW(schema, &self->arena, 1, err);
    CN_TRY(cn_schema_load(self->site, id, &self->arena, schema, err));
    CN_TRY(cn_table_config_parse(schema, NULL, &self->arena, &config, err));
    self->config = config;
    return CENOTE_OK;
}

static cenote_status check_schemas(branch_check *self, cenote_error *err) {
    const cn_site *site = self->site;
    CN_TRY(cn_site_list_ids(site, "schema", &self->arena, &self->schema_ids, err));
    if (self->schema_ids.count == 0) {
        cn_finding finding = {CN_FOUND_ERROR, site, site->branch_root, "Drop the branch, which frees its files."};
        return cn_findings_add(self->findings, finding, err, "it has no schema: it was half created or half dropped");
    }
    for (size_t i = 0; i < self->schema_ids.count; i++) {
        int64_t id = self->schema_ids.items[i];
        cn_finding finding = {CN_FOUND_ERROR, site, cn_site_id_path(site, "schema", id, &self->arena),
                              "Put it back from a backup, or from a branch that has the same schema."};
        cenote_error cause;
        if (load_config(self, id, &cause) != CENOTE_OK)
            CN_TRY(cn_findings_add_failure(self->findings, finding, &cause, err));
    }
    return CENOTE_OK;
}

/* A listing can miss a snapshot that is being committed, and hold one that is expiring. */
static cenote_status check_gap(branch_check *self, int64_t before, int64_t after, cenote_error *err) {
    bool is_filled, has_start;
    CN_TRY(cn_site_id_exists(self->site, "snapshot", before + 1, &is_filled, err));
    CN_TRY(cn_site_id_exists(self->site, "snapshot", before, &has_start, err));
    if (is_filled || !has_start) return CENOTE_OK;
    cn_finding finding = {CN_FOUND_ERROR, self->site, cn_site_id_path(self->site, "snapshot", before + 1, &self->arena),
                          "Run an interrupted fast-forward or rollback again, put the files back, or expire the "
                          "snapshots before the gap."};
    return cn_findings_add(self->findings, finding, err,
                           "it is missing: there is a gap between snapshots %" PRId64 " and %" PRId64, before, after);
}

static cenote_status check_consumer(branch_check *self, const char *name, cenote_error *err) {
    const cn_site *site = self->site;
    cn_finding finding = {CN_FOUND_ERROR, site, cn_site_name_path(site, "consumer", name, &self->arena),
                          "Set the consumer's position, or drop it."};
    cenote_error cause;
    int64_t next_id;
    cenote_status status = cn_consumer_load(site, name, &next_id, &cause);
    if (status == CENOTE_NOT_FOUND) return CENOTE_OK;
    if (status != CENOTE_OK) return cn_findings_add_failure(self->findings, finding, &cause, err);
    bool in_reach = next_id == 1 && self->roots.count == 0;
    if (!in_reach) CN_TRY(cn_site_id_exists(site, "snapshot", next_id, &in_reach, err));
    if (!in_reach) CN_TRY(cn_site_id_exists(site, "snapshot", next_id - 1, &in_reach, err));
    if (!in_reach) CN_TRY(cn_site_id_exists(site, "changelog", next_id, &in_reach, err));
    finding.severity = CN_FOUND_WARNING;
    if (in_reach) return CENOTE_OK;
    return cn_findings_add(self->findings, finding, err,
                           "it is to read snapshot %" PRId64 ", which is not in the history", next_id);
}

typedef cn_schemas *schemas_ref;
static void schemas_ref_clear(schemas_ref *schemas) { cn_schemas_close(*schemas); }

static cenote_status check_roots(branch_check *self, cenote_error *err) {
    CN_AUTO(cn_places) places = {0};
    CN_AUTO(schemas_ref) schemas = NULL;
    CN_TRY(cn_places_init(self->site, &self->config, &places, err));
    CN_TRY(cn_schemas_open(self->site, self->config.schema, &schemas, err));
    cenote_monitor *monitor = self->options->monitor;
    CN_AUTO(cn_root_check) check = {
        {self->site, &self->config, schemas, monitor}, &places, self->stock, .schema_ids = self->schema_ids};
    for (size_t i = 0; i < self->roots.count; i++) {
        const cn_root *root = &self->roots.items[i];
        cenote_progress progress = {"verifying", self->findings->result.rows, i, self->roots.count};
        CN_TRY(cn_monitor_report(monitor, progress, err));
        if (i > 0 && root->kind == CN_ROOT_SNAPSHOT && !root->follows)
            CN_TRY(check_gap(self, root[-1].id, root->id, err));
        CN_TRY(cn_verify_root(&check, root, err));
    }
    return CENOTE_OK;
}

static cenote_status check_branch(branch_check *self, cenote_error *err) {
    const cn_site *site = self->site;
    cn_names consumers;
    for (cn_root_kind kind = 0; kind < CN_ROOT_KINDS; kind++)
        CN_TRY(cn_roots_list(site, kind, &self->arena, &self->roots, err));
    CN_TRY(check_schemas(self, err));
    if (!self->config.schema) return CENOTE_OK;
    CN_TRY(cn_verify_hints(site, self->table->ledger->lock, self->options->repair, self->findings, err));
    CN_TRY(check_roots(self, err));
    CN_TRY(cn_site_list_names(site, "consumer", &self->arena, &consumers, err));
    for (size_t i = 0; i < consumers.count; i++) CN_TRY(check_consumer(self, consumers.items[i], err));
    return CENOTE_OK;
}

cenote_status cn_verify(const cn_table *table, const cenote_verify_options *options, cn_findings *out,
                        cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_stock) stock = {0};
    cn_site own = table->site;
    cn_sites sites = {&own, 1};
    CN_TRY(cn_findings_init(own.context, out, err));
    CN_TRY(cn_stock_init(&own, options->deep, out, &stock, err));
    if (strcmp(own.branch, CN_MAIN_BRANCH) == 0) CN_TRY(cn_sites_list(&own, &arena, &sites, err));
    for (size_t i = 0; i < sites.count; i++) {
        CN_AUTO(branch_check) branch = {table, options, &sites.items[i], out, .stock = &stock};
        CN_TRY(check_branch(&branch, err));
    }
    return CENOTE_OK;
}
