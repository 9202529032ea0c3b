/* explain.c: sets a plan's counts beside those of its whole snapshot. */
#include "table/system/explain.h"

#include "meta/refusals.h"

static cenote_status add_item(cn_rows *rows, const char *item, uint64_t total, uint64_t read, cenote_error *err) {
    return CN_ROWS_ADD(rows, err, cn_value_text(item), cn_value_int((int64_t)total), cn_value_int((int64_t)read),
                       cn_value_int((int64_t)(total - read)));
}

cenote_status cn_scan_explain(const cn_scan *scan, const cn_plan *plan, cn_rows *out, cenote_error *err) {
    cn_plan_counts total, read = plan->counts;
    CN_TRY(cn_plan_totals(scan, &total, err));
    CN_TRY(cn_rows_init(scan->table->site.context,
                        "item STRING NOT NULL, total BIGINT NOT NULL, read BIGINT NOT NULL, skipped BIGINT NOT NULL",
                        out, err));
    CN_TRY(add_item(out, "manifests", total.manifests, read.manifests, err));
    CN_TRY(add_item(out, "partitions", total.partitions, read.partitions, err));
    CN_TRY(add_item(out, "buckets", total.buckets, read.buckets, err));
    CN_TRY(add_item(out, "files", total.files, read.files, err));
    /* Nothing records the rows of a format table. */
    if (!cn_schema_is_plain(scan->config->schema)) CN_TRY(add_item(out, "rows", total.rows, read.rows, err));
    return add_item(out, "bytes", total.size_bytes, read.size_bytes, err);
}
