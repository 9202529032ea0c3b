/* system.c: the list of system tables. */
#include "table/system/system.h"

#include "base/nearest.h"
#include "table/system/references.h"

#include <strings.h>

static const cn_system_table audit_log_table = {.name = "audit_log", .kinds = CN_KINDS_AUDIT_LOG};
static const cn_system_table read_optimized_table = {.name = "ro", .levels = CN_LEVELS_TOP};

static const cn_system_table *const tables[] = {
    &cn_snapshots_table, &cn_schemas_table,    &cn_options_table, &cn_files_table,
    &cn_manifests_table, &cn_partitions_table, &cn_buckets_table, &cn_tags_table,
    &cn_branches_table,  &cn_consumers_table,  &audit_log_table,  &read_optimized_table,
};

cenote_status cn_system_table_find(const char *name, const cn_system_table **out, cenote_error *err) {
    CN_AUTO(cn_buffer) known = {0};
    cn_nearest nearest = cn_nearest_to(cn_bytes_of(name));
    for (size_t i = 0; i < CN_COUNT(tables); i++) {
        if (strcasecmp(tables[i]->name, name) == 0) {
            *out = tables[i];
            return CENOTE_OK;
        }
        cn_buffer_printf(&known, "%s$%s", i ? ", " : "", tables[i]->name);
        cn_nearest_offer(&nearest, tables[i]->name);
    }
    return cn_suggest(
        cn_fail(err, CENOTE_NOT_FOUND, "there is no system table $%s; there are %s", name, cn_buffer_text(&known)),
        nearest.best, err);
}
