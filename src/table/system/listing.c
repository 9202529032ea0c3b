/* listing.c: lists a system table whole, then filters, projects and limits it, so that no definition has to. */
#include "table/system/listing.h"

#include "base/monitor.h"
#include "column/gather.h"
#include "column/type_text.h"

static cenote_status choose_version(cn_system_scan *scan, cn_selector selector, cenote_error *err) {
    cn_version version = {.config = &scan->table->config};
    if (scan->definition->needs_snapshot)
        CN_TRY(cn_table_version(scan->table, selector, &scan->arena, &version, err));
    else if (selector.snapshot_id || selector.tag || selector.as_of)
        return cn_fail(err, CENOTE_INVALID, "$%s does not belong to a snapshot, so it cannot be read as of one",
                       scan->definition->name);
    scan->source.table = scan->table;
    scan->source.site = &scan->table->site;
    scan->source.config = version.config;
    scan->source.snapshot = version.snapshot;
    return CENOTE_OK;
}

cenote_status cn_system_scan_open(cn_table *table, const cn_system_table *definition, const cn_scan_spec *spec,
                                  cn_system_scan **out, cenote_error *err) {
    CN_AUTO(cn_system_scan_ref) scan = NULL;
    CN_SET(scan, calloc(1, sizeof *scan), err);
    atomic_init(&scan->references, 1);
    scan->table = cn_table_retain(table);
    scan->definition = definition;
    scan->source.monitor = cn_monitor_retain(spec->monitor);
    scan->limit = spec->has_limit ? spec->limit : UINT64_MAX;
    scan->batch_rows = spec->batch_rows;
    const cn_type *row;
    CN_TRY(cn_type_parse_columns(definition->columns, &scan->arena, &row, err));
    CN_TRY(cn_choose_columns(row, spec->columns, &scan->arena, &scan->columns, err));
    if (spec->filter) CN_TRY(cn_expression_bind(spec->filter, row, &scan->arena, &scan->filter, err));
    CN_TRY(choose_version(scan, spec->selector, err));
    *out = CN_MOVE(scan);
    return CENOTE_OK;
}

void cn_system_scan_release(cn_system_scan *scan) {
    if (!scan || atomic_fetch_sub(&scan->references, 1) != 1) return;
    cn_monitor_release(scan->source.monitor);
    cn_table_release(scan->table);
    cn_arena_clear(&scan->arena);
    free(scan);
}

static cenote_status select_rows(void *state, cn_batch *batch, cenote_error *err) {
    const cn_system_scan *scan = state;
    cenote_context *context = scan->source.site->context;
    CN_TRY(cn_monitor_check(scan->source.monitor, err));
    CN_AUTO(cn_block_ref) matches = NULL;
    if (scan->filter) {
        CN_TRY(cn_block_new(context, cn_bits_size(batch->length), &matches, err));
        CN_TRY(cn_predicate_evaluate(context, scan->filter, batch->children, batch->length, matches->data, err));
    }
    CN_AUTO(cn_batch) projected = {0};
    CN_TRY(cn_batch_project(batch, scan->columns.indexes, scan->columns.count, &projected, err));
    cn_batch_clear(batch);
    return matches ? cn_column_filter(context, &projected, matches->data, batch, err)
                   : cn_column_share(&projected, batch, err);
}

static void release_scan(void *scan) { cn_system_scan_release(scan); }

cenote_status cn_system_scan_read(cn_system_scan *scan, cn_stream **out, cenote_error *err) {
    cenote_context *context = scan->source.site->context;
    CN_AUTO(cn_rows) rows = {0};
    CN_TRY(cn_rows_init(context, scan->definition->columns, &rows, err));
    if (scan->batch_rows) rows.batch_rows = CN_MIN(rows.batch_rows, scan->batch_rows);
    CN_TRY(scan->definition->list(&scan->source, &rows, err));
    cn_stream *stream;
    CN_TRY(cn_rows_stream(&rows, &stream, err));
    atomic_fetch_add(&scan->references, 1);
    CN_TRY(cn_stream_transform(stream, (cn_transform){select_rows, release_scan, scan}, &stream, err));
    return cn_stream_limit(context, stream, scan->limit, out, err);
}

cenote_status cn_system_scan_count(cn_system_scan *scan, uint64_t *out, cenote_error *err) {
    CN_AUTO(cn_stream_ref) stream = NULL;
    CN_TRY(cn_system_scan_read(scan, &stream, err));
    CN_AUTO(cn_batch) batch = {0};
    uint64_t count = 0;
    do {
        CN_TRY(cn_stream_next(stream, &batch, err));
        count += batch.length;
    } while (batch.length > 0);
    *out = count;
    return CENOTE_OK;
}
