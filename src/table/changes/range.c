/* range.c: a range is the snapshots after one and up to another. What is needed and has expired is an error, never a
 * later start. */
#include "table/changes/range.h"

#include "meta/tag.h"

#define BETWEEN "incremental-between"
#define BETWEEN_TIMES BETWEEN "-timestamp"

static cenote_status check_request(const cenote_changes_options *options, cenote_error *err) {
    if (options->mode > CENOTE_CHANGES_DIFF)
        return cn_fail(err, CENOTE_INVALID, "%" PRIu64 " is not a cenote_changes_mode", options->mode);
    if ((options->after_snapshot && options->after_tag) || (options->to_snapshot && options->to_tag))
        return cn_fail(err, CENOTE_INVALID, "give each end of the changes as a snapshot or as a tag, not both");
    if (options->after_snapshot < CENOTE_LATEST_SNAPSHOT || options->to_snapshot < 0 ||
        CN_MAX(options->after_snapshot, options->to_snapshot) >= CN_ID_LIMIT)
        return cn_fail(err, CENOTE_INVALID, "a snapshot id is out of range");
    if (options->mode == CENOTE_CHANGES_DIFF && (options->follow || options->consumer))
        return cn_fail(err, CENOTE_INVALID, "a difference has two fixed ends, so it cannot be followed or consumed");
    return CENOTE_OK;
}

static cenote_status choose_mode(const cn_table_config *config, const cenote_changes_options *options,
                                 cenote_changes_mode *out, cenote_error *err) {
    bool has_changelog = config->changelog_producer != CN_PRODUCER_NONE;
    bool of_tags = (options->after_tag || options->to_tag) && !options->follow && !options->consumer;
    *out = options->mode   ? (cenote_changes_mode)options->mode
           : of_tags       ? CENOTE_CHANGES_DIFF
           : has_changelog ? CENOTE_CHANGES_CHANGELOG
                           : CENOTE_CHANGES_DELTA;
    if (*out != CENOTE_CHANGES_CHANGELOG || has_changelog) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "the table has no changelog, since it has no changelog-producer");
}

static cenote_status load_tagged(const cn_site *site, const char *name, cn_arena *arena, const cn_snapshot **out,
                                 int64_t *id, cenote_error *err) {
    cn_tag *tag;
    CN_NEW(tag, arena, 1, err);
    CN_TRY(cn_tag_load(site, name, arena, tag, err));
    *out = &tag->snapshot;
    *id = tag->snapshot.id;
    return CENOTE_OK;
}

/* `from_start`: no start was given, so the earliest snapshot's rows may stand for what has expired. */
static cenote_status check_retained(const cn_site *site, bool from_start, cn_arena *arena, cn_change_range *range,
                                    cenote_error *err) {
    const cn_snapshot *earliest;
    range->before = range->after = NULL;
    CN_TRY(cn_snapshot_earliest(site, arena, &earliest, err));
    if (!earliest || earliest->id <= range->first_id || range->first_id > range->last_id) return CENOTE_OK;
    if (!from_start || earliest->id > range->last_id)
        return cn_fail(err, CENOTE_NOT_FOUND,
                       "the changes of snapshot %" PRId64 " have expired; the earliest snapshot is %" PRId64,
                       range->first_id, earliest->id);
    range->before = earliest;
    range->first_id = earliest->id + 1;
    return CENOTE_OK;
}

cenote_status cn_change_range_resolve(const cn_table *table, const cenote_changes_options *options, int64_t resume_id,
                                      cn_arena *arena, cn_change_range *out, cenote_error *err) {
    const cn_site *site = &table->site;
    cn_change_range range = {.follow = options->follow != 0, .is_stream = true};
    const cn_snapshot *latest;
    CN_TRY(check_request(options, err));
    if (table->config.data_evolution)
        return cn_fail(err, CENOTE_UNSUPPORTED,
                       "reading the changes of a table with data-evolution.enabled is not supported");
    CN_TRY(choose_mode(&table->config, options, &range.mode, err));
    CN_TRY(table->ledger->latest(table->ledger, NULL, arena, &latest, err));
    int64_t latest_id = latest ? latest->id : 0;
    int64_t after_id = options->after_snapshot < 0 ? latest_id : options->after_snapshot;
    range.last_id = options->to_snapshot ? options->to_snapshot : range.follow ? INT64_MAX : latest_id;
    if (resume_id) after_id = resume_id - 1;
    if (options->after_tag && !resume_id)
        CN_TRY(load_tagged(site, options->after_tag, arena, &range.before, &after_id, err));
    if (options->to_tag) CN_TRY(load_tagged(site, options->to_tag, arena, &range.after, &range.last_id, err));
    int64_t highest = CN_MAX(after_id, range.follow ? 0 : range.last_id);
    if (highest > latest_id)
        return cn_fail(err, CENOTE_NOT_FOUND, "there is no snapshot %" PRId64 "; the latest is %" PRId64, highest,
                       latest_id);
    if (after_id > range.last_id && !resume_id)
        return cn_fail(err, CENOTE_INVALID, "the changes would start after snapshot %" PRId64 " and end at %" PRId64,
                       after_id, range.last_id);
    range.first_id = after_id + 1;
    range.last_id = CN_MAX(range.last_id, after_id);
    if (range.mode != CENOTE_CHANGES_DIFF) {
        CN_TRY(check_retained(site, !resume_id && !options->after_snapshot && !options->after_tag, arena, &range, err));
    } else {
        if (after_id && !range.before) CN_TRY(cn_snapshot_at_id(site, after_id, arena, &range.before, err));
        if (range.last_id && !range.after) CN_TRY(cn_snapshot_at_id(site, range.last_id, arena, &range.after, err));
    }
    *out = range;
    return CENOTE_OK;
}

/* The newest snapshot at or before the time, or 0. */
static cenote_status snapshot_at(const cn_table *table, const char *time, cn_arena *arena, int64_t *out,
                                 cenote_error *err) {
    cn_version version;
    cenote_status status = cn_table_version(table, (cn_selector){.as_of = time}, arena, &version, err);
    *out = status == CENOTE_OK ? version.snapshot->id : 0;
    return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
}

/* As in Java, the two are tags if both are, and otherwise ids. */
static cenote_status read_ends(const cn_site *site, cn_names ends, cn_arena *arena, cenote_changes_options *out,
                               cenote_error *err) {
    cn_names tags;
    CN_TRY(cn_site_list_names(site, "tag", arena, &tags, err));
    if (cn_names_find(tags, ends.items[0]) >= 0 && cn_names_find(tags, ends.items[1]) >= 0) {
        out->after_tag = ends.items[0];
        out->to_tag = ends.items[1];
    } else if (!cn_parse_int(ends.items[0], &out->after_snapshot) || !cn_parse_int(ends.items[1], &out->to_snapshot) ||
               out->after_snapshot < 0 || out->to_snapshot < 1) {
        return cn_fail(err, CENOTE_INVALID, "the option '" BETWEEN "' names neither two tags nor two snapshots");
    }
    return CENOTE_OK;
}

cenote_status cn_change_range_of_options(const cn_table *table, cn_arena *arena, const cn_change_range **out,
                                         cenote_error *err) {
    static const char *const modes[] = {"auto", "delta", "changelog", "diff", NULL};
    const cn_options *options = &table->config.options;
    const char *times = cn_options_text(options, BETWEEN_TIMES, NULL),
               *between = cn_options_text(options, BETWEEN, times);
    *out = NULL;
    if (!between) return CENOTE_OK;
    cn_names ends;
    CN_TRY(cn_names_split(between, ',', arena, &ends, err));
    if (ends.count != 2 || (times && times != between))
        return cn_fail(err, CENOTE_INVALID, "set one of '" BETWEEN "' and '" BETWEEN_TIMES "', as START,END");
    cenote_changes_options request = {0};
    if (times) CN_TRY(snapshot_at(table, ends.items[0], arena, &request.after_snapshot, err));
    CN_TRY(times ? snapshot_at(table, ends.items[1], arena, &request.to_snapshot, err)
                 : read_ends(&table->site, ends, arena, &request, err));
    int mode;
    bool tags_as_ids;
    CN_TRY(cn_options_choice(options, BETWEEN "-scan-mode", modes, &mode, err));
    CN_TRY(cn_options_bool(options, BETWEEN "-tag-to-snapshot", false, &tags_as_ids, err));
    cenote_changes_mode chosen;
    CN_TRY(choose_mode(&table->config, &(cenote_changes_options){.mode = (uint64_t)mode}, &chosen, err));
    request.mode = request.to_tag && !tags_as_ids ? CENOTE_CHANGES_DIFF : chosen;
    cn_change_range *range;
    CN_NEW(range, arena, 1, err);
    *range = (cn_change_range){.mode = chosen, .first_id = 1};
    if (request.to_tag || request.to_snapshot) CN_TRY(cn_change_range_resolve(table, &request, 0, arena, range, err));
    if (range->mode != CENOTE_CHANGES_DIFF && range->before)
        return cn_fail(err, CENOTE_NOT_FOUND, "the first changes have expired; the earliest snapshot is %" PRId64,
                       range->before->id);
    range->is_stream = false;
    *out = range;
    return CENOTE_OK;
}
