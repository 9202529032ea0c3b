/* staged.c: compacts files before they are committed, so that an overwrite's rows are settled in its own snapshot. */
#include "merge/sections.h"
#include "table/compact.h"
#include "table/compact/round.h"

static cenote_status is_one_run(cn_bucket_view *view, cn_data_files files, bool *out, cenote_error *err) {
    cn_sections sections;
    CN_TRY(cn_sections_of(view->config->key.type, files, &view->arena, &sections, err));
    *out = sections.count == files.count;
    for (size_t i = 0; i < files.count; i++) *out &= files.items[i].delete_row_count == 0;
    return CENOTE_OK;
}

static cenote_status settle(cn_bucket_view *view, bool merges, cenote_monitor *monitor, cn_messages *out,
                            cenote_error *err) {
    bool *skipped;
    CN_NEW(skipped, &view->arena, view->buckets.count, err);
    for (size_t b = 0; b < view->buckets.count; b++) {
        const cn_split *bucket = &view->buckets.items[b];
        bool upgrades;
        CN_TRY(is_one_run(view, bucket->files, &upgrades, err));
        for (size_t i = 0; upgrades && i < bucket->files.count; i++)
            bucket->files.items[i].level = view->config->level_count - 1;
        skipped[b] = upgrades || !merges;
        if (skipped[b])
            out->items[out->count++] =
                (cn_message){bucket->partition, bucket->bucket, bucket->total_buckets, .new_files = bucket->files};
    }
    cn_round_spec round = {view, skipped, CN_EFFORT_FULL, .no_changelog = true, .monitor = monitor};
    cn_messages merged;
    CN_TRY(cn_compaction_round(&round, &view->arena, &merged, err));
    for (const cn_message *message = merged.items; message < merged.items + merged.count; message++)
        out->items[out->count++] = (cn_message){message->partition, message->bucket, message->total_buckets,
                                                .new_files = message->compact_after};
    return CENOTE_OK;
}

cenote_status cn_compact_staged(const cn_table *table, cn_messages messages, bool always, cenote_monitor *monitor,
                                cn_arena *arena, cn_messages *out, cenote_error *err) {
    CN_AUTO(cn_bucket_view) view = {0};
    CN_TRY(cn_bucket_view_of_staged(table, messages, &view, err));
    *out = messages;
    if (!always && !view.rules.upgrades_overwrites) return CENOTE_OK;
    cn_messages settled = {0};
    CN_NEW(settled.items, arena, messages.count + view.buckets.count, err);
    for (; settled.count < messages.count; settled.count++) {
        settled.items[settled.count] = messages.items[settled.count];
        settled.items[settled.count].new_files.count = 0;
    }
    CN_TRY(settle(&view, always || view.config->hides_level_zero, monitor, &settled, err));
    cn_arena_adopt(arena, &view.arena);
    *out = settled;
    return CENOTE_OK;
}
