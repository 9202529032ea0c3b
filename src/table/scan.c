/* scan.c: binds a request for rows to one version of a table. */
#include "table/scan.h"

#include "base/monitor.h"
#include "column/lookup.h"
#include "meta/refusals.h"
#include "table/audit.h"

#define MAX_BATCH_ROWS ((size_t)1 << 24)

cenote_status cn_choose_columns(const cn_type *row, const char *const *names, cn_arena *arena, cn_column_set *out,
                                cenote_error *err) {
    size_t count = names ? 0 : row->field_count, *indexes;
    while (names && names[count]) count++;
    bool *chosen;
    CN_NEW(indexes, arena, count, err);
    CN_NEW(chosen, arena, row->field_count, err);
    for (size_t i = 0; i < count; i++) {
        indexes[i] = i;
        if (names) CN_TRY(cn_column_lookup(row, names[i], &indexes[i], err));
        if (chosen[indexes[i]])
            return cn_fail(err, CENOTE_INVALID, "column '%s' is asked for twice", row->fields[indexes[i]].name);
        chosen[indexes[i]] = true;
    }
    *out = (cn_column_set){indexes, count, NULL};
    CN_SET(out->type, cn_type_project(arena, row, indexes, count), err);
    return CENOTE_OK;
}

static cenote_status bind(cn_scan *scan, const cn_scan_spec *spec, cenote_error *err) {
    const cn_table_config *config = scan->config;
    const cn_predicate *filter = NULL;
    if (spec->kinds >= CN_KINDS_AUDIT_LOG) {
        CN_TRY(cn_audit_bind(scan, spec, &filter, err));
    } else {
        CN_TRY(cn_choose_columns(config->schema->type, spec->columns, &scan->arena, &scan->columns, err));
        scan->type = scan->columns.type;
        if (spec->filter) CN_TRY(cn_expression_bind(spec->filter, config->schema->type, &scan->arena, &filter, err));
    }
    if (!filter) return CENOTE_OK;
    ptrdiff_t *mapping;
    CN_SET(mapping, cn_column_positions(config->partition, config->schema->type, &scan->arena), err);
    return cn_predicate_split(filter, mapping, &scan->arena, &scan->partition_filter, &scan->row_filter, err);
}

ptrdiff_t *cn_column_positions(cn_column_set set, const cn_type *row, cn_arena *arena) {
    ptrdiff_t *positions = cn_arena_alloc(arena, row->field_count, sizeof *positions);
    for (size_t i = 0; positions && i < row->field_count; i++) positions[i] = -1;
    for (size_t i = 0; positions && i < set.count; i++) positions[set.indexes[i]] = (ptrdiff_t)i;
    return positions;
}

static cenote_status choose_version(cn_scan *scan, const cn_scan_spec *spec, cenote_error *err) {
    if (spec->origin) {
        scan->origin = cn_scan_retain(spec->origin->origin ? spec->origin->origin : spec->origin);
        scan->snapshot = scan->origin->snapshot;
        scan->config = scan->origin->config;
        return CENOTE_OK;
    }
    cn_version version = {spec->snapshot, &scan->table->config};
    if (!spec->pinned) CN_TRY(cn_table_version(scan->table, spec->selector, &scan->arena, &version, err));
    scan->snapshot = version.snapshot;
    scan->config = spec->table_schema ? &scan->table->config : version.config;
    return CENOTE_OK;
}

cenote_status cn_scan_open(cn_table *table, const cn_scan_spec *spec, cn_scan **out, cenote_error *err) {
    CN_AUTO(cn_scan_ref) scan = NULL;
    CN_SET(scan, calloc(1, sizeof *scan), err);
    atomic_init(&scan->references, 1);
    scan->table = cn_table_retain(table);
    scan->monitor = cn_monitor_retain(spec->monitor);
    scan->has_limit = spec->has_limit;
    scan->limit = spec->limit;
    scan->levels = spec->levels;
    scan->kinds = spec->kinds;
    scan->no_pruning = spec->no_pruning;
    scan->batch_rows = spec->batch_rows ? CN_MIN(spec->batch_rows, MAX_BATCH_ROWS) : CN_BATCH_ROWS;

    CN_TRY(choose_version(scan, spec, err));
    CN_TRY((spec->by_query ? cn_features_check_query : cn_features_check)(scan->config, CN_ACCESS_READ, err));
    CN_TRY(cn_schemas_open(&table->site, scan->config->schema, &scan->schemas, err));
    CN_TRY(bind(scan, spec, err));
    *out = CN_MOVE(scan);
    return CENOTE_OK;
}

bool cn_scan_sees_level(const cn_scan *scan, int32_t level) {
    if (!cn_table_has_key(scan->config)) return true;
    switch (scan->levels) {
    case CN_LEVELS_VISIBLE: return level > 0 || !scan->config->hides_level_zero;
    case CN_LEVELS_ABOVE_ZERO: return level > 0;
    case CN_LEVELS_TOP: return level >= scan->config->level_count - 1;
    default: return true;
    }
}

cn_scan *cn_scan_retain(cn_scan *scan) {
    atomic_fetch_add(&scan->references, 1);
    return scan;
}

void cn_scan_release(cn_scan *scan) {
    if (!scan || atomic_fetch_sub(&scan->references, 1) != 1) return;
    cn_schemas_close(scan->schemas);
    cn_monitor_release(scan->monitor);
    cn_scan_release(scan->other);
    cn_scan_release(scan->origin);
    cn_table_release(scan->table);
    cn_arena_clear(&scan->arena);
    free(scan);
}
