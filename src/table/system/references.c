/* references.c: $tags, $branches and $consumers. */
#include "table/system/references.h"

/* As Java prints a Duration: "PT1H30M", "PT0.5S". */
static void format_duration(int64_t duration_ms, cn_buffer *out) {
    int64_t hours = duration_ms / 3600000, minutes = duration_ms / 60000 % 60, millis = duration_ms % 60000;
    cn_buffer_append_text(out, "PT");
    if (hours) cn_buffer_printf(out, "%" PRId64 "H", hours);
    if (minutes) cn_buffer_printf(out, "%" PRId64 "M", minutes);
    if (millis == 0 && duration_ms > 0) return;
    cn_buffer_printf(out, "%" PRId64, millis / 1000);
    if (millis % 1000) cn_buffer_append_byte(out, '.');
    for (int64_t rest = millis % 1000; rest; rest = rest % 100 * 10) cn_buffer_append_byte(out, '0' + rest / 100);
    cn_buffer_append_byte(out, 'S');
}

cenote_status cn_rows_add_tag(cn_rows *rows, const cn_tag *tag, cenote_error *err) {
    CN_AUTO(cn_buffer) retained = {0};
    const cn_snapshot *snapshot = &tag->snapshot;
    if (tag->retained_ms != CN_ABSENT) format_duration(tag->retained_ms, &retained);
    CN_TRY(cn_buffer_check(&retained, err));
    return CN_ROWS_ADD(rows, err, cn_value_text(tag->name), cn_value_int(snapshot->id),
                       cn_value_int(snapshot->schema_id), cn_value_int(snapshot->time_ms),
                       cn_value_optional(snapshot->total_record_count), cn_value_optional(tag->created_ms),
                       cn_value_text(retained.size ? cn_buffer_text(&retained) : NULL));
}

static cenote_status list_tags(const cn_system_source *source, cn_rows *rows, cenote_error *err) {
    cn_tags tags;
    CN_TRY(cn_tags_load(source->site, &rows->arena, &tags, err));
    for (size_t i = 0; i < tags.count; i++) CN_TRY(cn_rows_add_tag(rows, &tags.items[i], err));
    return CENOTE_OK;
}

const cn_system_table cn_tags_table = {
    .name = "tags",
    .columns = "tag_name STRING NOT NULL, snapshot_id BIGINT NOT NULL, schema_id BIGINT NOT NULL, "
               "commit_time TIMESTAMP(3) NOT NULL, record_count BIGINT, create_time TIMESTAMP(3), time_retained STRING",
    .list = list_tags,
};

cenote_status cn_rows_add_branches(cn_rows *rows, cn_branches branches, cenote_error *err) {
    for (const cn_branch *branch = branches.items; branch < branches.items + branches.count; branch++)
        CN_TRY(CN_ROWS_ADD(rows, err, cn_value_text(branch->name), cn_value_optional(branch->created_ms)));
    return CENOTE_OK;
}

static cenote_status list_branches(const cn_system_source *source, cn_rows *rows, cenote_error *err) {
    cn_branches branches;
    CN_TRY(cn_site_list_branches(source->site, &rows->arena, &branches, err));
    return cn_rows_add_branches(rows, branches, err);
}

const cn_system_table cn_branches_table = {
    .name = "branches",
    .columns = "branch_name STRING NOT NULL, create_time TIMESTAMP(3)",
    .list = list_branches,
};

cenote_status cn_rows_add_consumers(cn_rows *rows, cn_consumers consumers, cenote_error *err) {
    for (const cn_consumer *consumer = consumers.items; consumer < consumers.items + consumers.count; consumer++)
        CN_TRY(CN_ROWS_ADD(rows, err, cn_value_text(consumer->name), cn_value_int(consumer->next_snapshot_id)));
    return CENOTE_OK;
}

static cenote_status list_consumers(const cn_system_source *source, cn_rows *rows, cenote_error *err) {
    cn_consumers consumers;
    CN_TRY(cn_consumers_load(source->site, &rows->arena, &consumers, err));
    return cn_rows_add_consumers(rows, consumers, err);
}

const cn_system_table cn_consumers_table = {
    .name = "consumers",
    .columns = "consumer_id STRING NOT NULL, next_snapshot_id BIGINT NOT NULL",
    .list = list_consumers,
};
