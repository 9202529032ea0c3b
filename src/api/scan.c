/* scan.c: the public functions of scan.h.
 * I1. A scan is of a table or of a system table, so exactly one of `data` and `listing` is set.
 * I2. The plan and each split's bytes are made once, under the mutex, and never change afterwards. */
#include "api/history.h"
#include "api/predicate.h"
#include "api/table.h"
#include "column/arrow.h"
#include "table/changes/feed.h"
#include "table/fallback.h"
#include "table/query/query.h"
#include "table/read.h"
#include "table/system/explain.h"
#include "table/system/listing.h"

#include <pthread.h>

#define SPLITS_AT_ONCE 256

struct cenote_scan {
    cenote_table *table;
    cenote_context *context; /* the table's */
    cn_selector selector;    /* of a system table, which is listed anew for each read */
    cn_arena arena;
    cn_query *query; /* NULL for a system table */
    cn_scan *data;
    const cn_change_range *changes; /* with `data`, if the table's options ask for an incremental read */
    cn_system_scan *listing;
    const cn_type *type;
    pthread_mutex_t mutex;
    cn_plan plan;
    cn_bytes *split_bytes; /* for each split; NULL until the scan is planned */
};

typedef cenote_scan *scan_ref;
static void scan_ref_clear(scan_ref *scan) { cenote_scan_close(*scan); }

static cenote_status read_filter(const cenote_scan_options *options, cn_arena *arena, const cn_expression **out,
                                 cenote_error *err) {
    const cn_expression *parts[2];
    size_t count = 0;
    if (options->where) CN_TRY(cn_expression_parse(options->where, arena, &parts[count++], err));
    if (options->predicate) parts[count++] = options->predicate->expression;
    if (count > 0) CN_SET(*out, count == 1 ? parts[0] : cn_expression_join(arena, CN_PREDICATE_AND, parts, 2), err);
    return CENOTE_OK;
}

static cenote_status read_options(const cenote_scan_options *user, cn_arena *arena, cn_scan_spec *out,
                                  cenote_error *err) {
    cenote_scan_options options;
    CN_TRY(cn_sized_struct_read(user, "cenote_scan_options", &options, sizeof options, err));
    if ((options.snapshot_id != 0) + (options.tag != NULL) + (options.as_of != NULL) > 1)
        return cn_fail(err, CENOTE_INVALID, "give at most one of a snapshot id, a tag and a time");
    if (options.snapshot_id < 0) return cn_fail(err, CENOTE_INVALID, "a snapshot id cannot be negative");
    if (options.limit != 0 && !options.has_limit) return cn_fail(err, CENOTE_INVALID, "`limit` needs `has_limit`");
    *out = (cn_scan_spec){.columns = options.columns,
                          .has_limit = options.has_limit,
                          .limit = options.limit,
                          .selector = {options.snapshot_id, options.tag, options.as_of},
                          .table_schema = options.use_table_schema,
                          .batch_rows = options.batch_rows,
                          .no_pruning = options.disable_pruning,
                          .monitor = options.monitor};
    return read_filter(&options, arena, &out->filter, err);
}

static cenote_status keep_selector(cenote_scan *scan, cn_selector selector, cenote_error *err) {
    scan->selector.snapshot_id = selector.snapshot_id;
    if (selector.tag) CN_SET(scan->selector.tag, cn_arena_text(&scan->arena, selector.tag), err);
    if (selector.as_of) CN_SET(scan->selector.as_of, cn_arena_text(&scan->arena, selector.as_of), err);
    return CENOTE_OK;
}

static cenote_status open_data(cenote_scan *scan, cn_scan_spec spec, cenote_error *err) {
    const cenote_table *table = scan->table;
    if (table->system) {
        spec.levels = table->system->levels;
        spec.kinds = table->system->kinds;
    }
    CN_TRY(cn_change_range_of_options(table->table, &scan->arena, &scan->changes, err));
    if (scan->changes) {
        if (spec.selector.snapshot_id || spec.selector.tag || spec.selector.as_of || spec.levels)
            return cn_fail(err, CENOTE_INVALID, "an incremental read cannot also choose a snapshot, or be of $ro");
        spec.pinned = true;
        spec.kinds = spec.kinds ? spec.kinds : CN_KINDS_ADDS_ONLY;
    }
    CN_TRY(cn_scan_open(table->table, &spec, &scan->data, err));
    scan->type = scan->data->type;
    return scan->changes || table->system ? CENOTE_OK : cn_fallback_attach(scan->data, &spec, err);
}

static cenote_status read_data(cenote_scan *scan, cn_stream **out, cenote_error *err) {
    cn_stream *rows;
    CN_TRY(scan->changes ? cn_feed_open(scan->data, scan->changes, (cn_feed_listener){0}, &rows, err)
                         : cn_fallback_read(scan->data, &rows, err));
    if (scan->changes) CN_TRY(cn_scan_present(scan->data, rows, &rows, err));
    return cn_query_rows(scan->query, rows, out, err);
}

static cenote_status open_scan(cenote_table *table, cn_scan_spec *spec, cenote_scan **out, cenote_error *err) {
    CN_AUTO(scan_ref) scan = NULL;
    CN_SET(scan, malloc(sizeof *scan), err);
    *scan = (cenote_scan){
        .table = cn_api_retain_table(table), .context = table->catalog->context, .mutex = PTHREAD_MUTEX_INITIALIZER};
    CN_TRY(table->system ? cn_query_check_system(table->table, table->system->name, err)
                         : cn_query_open(table->table, spec, &scan->query, err));
    if (table->system && table->system->list) {
        CN_TRY(keep_selector(scan, spec->selector, err));
        CN_TRY(cn_system_scan_open(table->table, table->system, spec, &scan->listing, err));
        scan->type = scan->listing->columns.type;
    } else {
        CN_TRY(open_data(scan, *spec, err));
    }
    if (scan->query && scan->query->type) scan->type = scan->query->type;
    *out = CN_MOVE(scan);
    return CENOTE_OK;
}

cenote_status cenote_scan_open(cenote_table *table, const cenote_scan_options *options, cenote_scan **out,
                               cenote_error *err) {
    CN_REQUIRE(err, table, out);
    CN_AUTO(cn_arena) arena = {0};
    cn_scan_spec spec;
    CN_TRY(read_options(options, &arena, &spec, err));
    return cn_api_suggest(open_scan(table, &spec, out, err), table, err);
}

cenote_status cenote_scan_reopen(cenote_scan *scan, const cenote_scan_options *options, cenote_scan **out,
                                 cenote_error *err) {
    CN_REQUIRE(err, scan, out);
    CN_AUTO(cn_arena) arena = {0};
    cn_scan_spec spec;
    CN_TRY(read_options(options, &arena, &spec, err));
    if (spec.selector.snapshot_id || spec.selector.tag || spec.selector.as_of || spec.table_schema)
        return cn_fail(err, CENOTE_INVALID, "a reopened scan keeps its snapshot and schema, so it cannot choose them");
    spec.origin = scan->data;
    spec.selector = scan->selector;
    return open_scan(scan->table, &spec, out, err);
}

void cenote_scan_close(cenote_scan *scan) {
    if (!scan) return;
    cn_plan_clear(&scan->plan);
    cn_scan_release(scan->data);
    cn_query_release(scan->query);
    cn_system_scan_release(scan->listing);
    cenote_table_close(scan->table);
    cn_arena_clear(&scan->arena);
    pthread_mutex_destroy(&scan->mutex);
    free(scan);
}

int64_t cenote_scan_snapshot_id(const cenote_scan *scan) {
    return scan && scan->data && scan->data->snapshot ? scan->data->snapshot->id : 0;
}

cenote_status cenote_scan_schema(cenote_scan *scan, struct ArrowSchema *out, cenote_error *err) {
    CN_REQUIRE(err, scan, out);
    return cn_arrow_export_schema(scan->type, out, err);
}

cenote_status cenote_scan_read(cenote_scan *scan, struct ArrowArrayStream *out, cenote_error *err) {
    CN_REQUIRE(err, scan, out);
    cn_stream *stream;
    CN_TRY(scan->data ? read_data(scan, &stream, err) : cn_system_scan_read(scan->listing, &stream, err));
    return cn_arrow_export_stream(scan->context, scan->type, stream, out, err);
}

cenote_status cenote_table_read(cenote_table *table, const cenote_scan_options *options, struct ArrowArrayStream *out,
                                cenote_error *err) {
    CN_REQUIRE(err, table, out);
    CN_AUTO(scan_ref) scan = NULL;
    CN_TRY(cenote_scan_open(table, options, &scan, err));
    return cenote_scan_read(scan, out, err);
}

cenote_status cenote_scan_count(cenote_scan *scan, uint64_t *out, cenote_error *err) {
    CN_REQUIRE(err, scan, out);
    if (scan->changes || (scan->query && scan->query->filter)) {
        cn_stream *rows;
        *out = 0;
        CN_TRY(read_data(scan, &rows, err));
        return cn_rows_count(rows, out, err);
    }
    return scan->data ? cn_fallback_count(scan->data, out, err) : cn_system_scan_count(scan->listing, out, err);
}

static cenote_status check_has_splits(const cenote_scan *scan, cenote_error *err) {
    if (scan->changes)
        return cn_fail(err, CENOTE_UNSUPPORTED, "an incremental read has no plan or splits; read it whole");
    if (scan->data) return CENOTE_OK;
    return cn_fail(err, CENOTE_UNSUPPORTED, "the system table $%s has no plan or splits; read it whole",
                   scan->listing->definition->name);
}

static cenote_status plan_while_locked(cenote_scan *scan, cenote_error *err) {
    if (scan->split_bytes) return CENOTE_OK;
    cn_plan_clear(&scan->plan);
    CN_TRY(cn_fallback_plan(scan->data, &scan->plan, err));
    CN_NEW(scan->split_bytes, &scan->plan.arena, scan->plan.splits.count, err);
    return CENOTE_OK;
}

static cenote_status plan_once(cenote_scan *scan, cenote_error *err) {
    CN_TRY(check_has_splits(scan, err));
    pthread_mutex_lock(&scan->mutex);
    cenote_status status = plan_while_locked(scan, err);
    pthread_mutex_unlock(&scan->mutex);
    return status;
}

cenote_status cenote_scan_plan(cenote_scan *scan, size_t *split_count, cenote_error *err) {
    CN_REQUIRE(err, scan, split_count);
    CN_TRY(plan_once(scan, err));
    *split_count = scan->plan.splits.count;
    return CENOTE_OK;
}

cenote_status cenote_scan_explain(cenote_scan *scan, struct ArrowArrayStream *out, cenote_error *err) {
    CN_REQUIRE(err, scan, out);
    CN_TRY(plan_once(scan, err));
    CN_AUTO(cn_rows) rows = {0};
    CN_TRY(cn_scan_explain(scan->data, &scan->plan, &rows, err));
    return cn_api_export_rows(&rows, out, err);
}

static cenote_status serialize_while_locked(cenote_scan *scan, size_t index, cenote_error *err) {
    if (scan->split_bytes[index].data) return CENOTE_OK;
    /* Callers ask for one after another, so its neighbours are done with it. */
    size_t first = index - index % SPLITS_AT_ONCE;
    cn_splits group = {scan->plan.splits.items + first, CN_MIN(scan->plan.splits.count - first, SPLITS_AT_ONCE)};
    return cn_splits_serialize(scan->data->table->site.context, group, cenote_scan_snapshot_id(scan), &scan->plan.arena,
                               scan->split_bytes + first, err);
}

cenote_status cenote_scan_get_split(cenote_scan *scan, size_t index, cenote_split *out, cenote_error *err) {
    CN_REQUIRE(err, scan, out);
    CN_TRY(plan_once(scan, err));
    if (index >= scan->plan.splits.count)
        return cn_fail(err, CENOTE_INVALID, "there is no split %zu among %zu", index, scan->plan.splits.count);
    pthread_mutex_lock(&scan->mutex);
    cenote_status status = serialize_while_locked(scan, index, err);
    pthread_mutex_unlock(&scan->mutex);
    CN_TRY(status);
    cenote_split split = {.bytes = scan->split_bytes[index]};
    cn_data_files files = scan->plan.splits.items[index].files;
    for (size_t i = 0; i < files.count; i++) {
        split.rows += (uint64_t)files.items[i].row_count;
        split.size_bytes += (uint64_t)files.items[i].size_bytes;
    }
    return cn_api_fill_struct(out, "cenote_split", &split, sizeof split, err);
}

cenote_status cenote_scan_read_split(cenote_scan *scan, cenote_bytes split, struct ArrowArrayStream *out,
                                     cenote_error *err) {
    CN_REQUIRE(err, scan, split.data, out);
    CN_TRY(check_has_splits(scan, err));
    cn_stream *stream;
    CN_TRY(cn_scan_read_split(scan->data, split, &stream, err));
    CN_TRY(cn_query_rows(scan->query, stream, &stream, err));
    return cn_arrow_export_stream(scan->context, scan->type, stream, out, err);
}
