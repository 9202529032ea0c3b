/* aging.c: times are compared in whole seconds, and a null time never expires. Unlike Java, this drops a record only
 * after merging, and only where a delete could be dropped, so an older version of its key never surfaces. */
#include "table/compact/aging.h"

#include "column/gather.h"
#include "meta/stats.h"

/* A BIGINT time from this value is in milliseconds. */
#define LEAST_MILLISECONDS 1000000000000

static int64_t oldest_kept_seconds(const cn_bucket_view *view) {
    return cn_now_ms(view->table->site.context) / 1000 - view->rules.record_age_ms / 1000;
}

static inline int64_t seconds_of(const cn_type *type, int64_t time) {
    if (type->id == CN_TYPE_INT) return time;
    if (type->id == CN_TYPE_BIGINT) return time >= LEAST_MILLISECONDS ? time / 1000 : time;
    return time / cn_type_ticks_per_second(type);
}

cenote_status cn_file_has_aged_records(const cn_bucket_view *view, const cn_data_file *file, bool *out,
                                       cenote_error *err) {
    *out = false;
    if (view->rules.record_age_ms == CN_ABSENT) return CENOTE_OK;
    const cn_field *field = &view->config->schema->type->fields[view->rules.time_column];
    const cn_schema *written;
    CN_TRY(cn_schemas_get(view->schemas, file->schema_id, &written, err));
    ptrdiff_t column = cn_type_find_id(written->type, field->id);
    if (column < 0 || !cn_type_equal(written->type->fields[column].type, field->type)) return CENOTE_OK;
    CN_AUTO_FREE cn_stats *stats = NULL;
    CN_SET(stats, calloc(written->type->field_count, sizeof *stats), err);
    cn_stats_decode_values(written->type, file, NULL, stats);
    cn_value min = stats[column].min, max = stats[column].max;
    if (min.is_null || max.is_null) return CENOTE_OK;
    /* Where seconds and milliseconds are mixed, the least value need not be the oldest. */
    bool is_mixed =
        field->type->id == CN_TYPE_BIGINT && min.integer < LEAST_MILLISECONDS && max.integer >= LEAST_MILLISECONDS;
    *out = (is_mixed && file->source != CN_SOURCE_COMPACT) ||
           seconds_of(field->type, min.integer) < oldest_kept_seconds(view);
    return CENOTE_OK;
}

static cenote_status drop_aged(void *state, cn_batch *batch, cenote_error *err) {
    const cn_bucket_view *view = state;
    cenote_context *context = view->table->site.context;
    const cn_type *type = view->config->schema->type->fields[view->rules.time_column].type;
    int64_t oldest = oldest_kept_seconds(view);
    CN_AUTO(cn_batch) all = CN_MOVE(*batch);
    CN_AUTO(cn_block_ref) keep = NULL;
    CN_TRY(cn_block_new(context, cn_bits_size(all.length), &keep, err));
    memset(keep->data, 0, cn_bits_size(all.length));
    const cn_column *times = &all.children[view->rules.time_column];
    for (size_t i = 0; i < all.length; i++)
        if (cn_column_is_null(times, i) || seconds_of(type, cn_column_int_at(times, i)) >= oldest)
            cn_bit_set(keep->data, i);
    return cn_column_filter(context, &all, keep->data, batch, err);
}

cenote_status cn_drop_aged_records(const cn_bucket_view *view, cn_stream **records, cenote_error *err) {
    if (view->rules.record_age_ms == CN_ABSENT) return CENOTE_OK;
    return cn_stream_transform(*records, (cn_transform){drop_aged, NULL, (void *)view}, records, err);
}
