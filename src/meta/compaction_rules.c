/* compaction_rules.c: parses those options, and refuses the combinations that Java refuses. */
#include "meta/compaction_rules.h"

#define DEDUPLICATE_ROWS "changelog-producer.row-deduplicate"

static cenote_status parse_amounts(const cn_options *options, cn_compaction_rules *rules, cenote_error *err) {
    const struct {
        const char *key;
        cenote_status (*parse)(const cn_options *, const char *, int64_t, int64_t *, cenote_error *);
        int64_t fallback, least, *out;
    } amounts[] = {
        {"num-sorted-run.compaction-trigger", cn_options_int, 5, 1, &rules->run_trigger},
        {"compaction.max-size-amplification-percent", cn_options_int, 200, 0, &rules->amplification_percent},
        {"compaction.size-ratio", cn_options_int, 1, 0, &rules->size_ratio_percent},
        {"compaction.total-size-threshold", cn_options_size, CN_ABSENT, 0, &rules->total_below_bytes},
        {"compaction.incremental-size-threshold", cn_options_size, CN_ABSENT, 0, &rules->incremental_above_bytes},
        {"compaction.optimization-interval", cn_options_duration, CN_ABSENT, 0, &rules->full_interval_ms},
        {"full-compaction.delta-commits", cn_options_int, CN_ABSENT, 1, &rules->full_interval_commits},
        {"target-file-row-num", cn_options_int, INT64_MAX, 1, &rules->target_file_rows},
        {"record-level.expire-time", cn_options_duration, CN_ABSENT, 0, &rules->record_age_ms},
        {"compaction.min.file-num", cn_options_int, 5, 1, &rules->min_file_count},
    };
    for (size_t i = 0; i < CN_COUNT(amounts); i++) {
        CN_TRY(amounts[i].parse(options, amounts[i].key, amounts[i].fallback, amounts[i].out, err));
        if (*amounts[i].out < amounts[i].least && cn_options_text(options, amounts[i].key, NULL))
            return cn_fail(err, CENOTE_INVALID, "the option '%s' must be at least %" PRId64, amounts[i].key,
                           amounts[i].least);
    }
    return CENOTE_OK;
}

static cenote_status parse_ratio(const cn_options *options, const char *key, double fallback, double *out,
                                 cenote_error *err) {
    CN_TRY(cn_options_double(options, key, fallback, out, err));
    return *out >= 0 && *out <= 1 ? CENOTE_OK
                                  : cn_fail(err, CENOTE_INVALID, "the option '%s' must be from 0 to 1", key);
}

static cenote_status parse_compared_columns(const cn_table_config *config, cn_arena *arena, const bool **out,
                                            cenote_error *err) {
    const cn_type *row = config->schema->type;
    bool enabled, *compared;
    CN_TRY(cn_options_bool(&config->options, DEDUPLICATE_ROWS, false, &enabled, err));
    if (!enabled) return CENOTE_OK;
    cn_names ignored;
    CN_TRY(cn_names_split(cn_options_text(&config->options, DEDUPLICATE_ROWS "-ignore-fields", NULL), ',', arena,
                          &ignored, err));
    CN_NEW(compared, arena, row->field_count, err);
    for (size_t i = 0; i < row->field_count; i++) compared[i] = cn_names_find(ignored, row->fields[i].name) < 0;
    *out = compared;
    return CENOTE_OK;
}

static cenote_status find_time_column(const cn_table_config *config, size_t *out, cenote_error *err) {
    const cn_type *row = config->schema->type;
    ptrdiff_t column = cn_type_find_name(row, cn_options_text(&config->options, "record-level.time-field", ""));
    const cn_type *type = column < 0 ? NULL : row->fields[column].type;
    *out = (size_t)column;
    if (type && (type->id == CN_TYPE_INT || type->id == CN_TYPE_BIGINT || cn_type_is_timestamp(type))) return CENOTE_OK;
    return cn_fail(
        err, CENOTE_INVALID,
        "'record-level.expire-time' needs 'record-level.time-field' to name an INT, BIGINT or TIMESTAMP column");
}

static cenote_status check_combinations(const cn_table_config *config, cenote_error *err) {
    cn_changelog_producer producer = config->changelog_producer;
    const char *reason = NULL;
    if (!cn_table_has_key(config))
        reason = producer != CN_PRODUCER_NONE ? "'changelog-producer' needs a primary key" : NULL;
    else if (config->deletion_vectors && producer == CN_PRODUCER_FULL_COMPACTION)
        reason = "with deletion vectors, 'changelog-producer' must be none, input or lookup";
    else if (config->level_count < 2)
        reason = "'num-levels' must be at least 2";
    return reason ? cn_fail(err, CENOTE_INVALID, "%s", reason) : CENOTE_OK;
}

cenote_status cn_compaction_rules_parse(const cn_table_config *config, cn_arena *arena, cn_compaction_rules *out,
                                        cenote_error *err) {
    const cn_options *options = &config->options;
    cn_compaction_rules rules = {0};
    double small_ratio;
    CN_TRY(check_combinations(config, err));
    CN_TRY(parse_amounts(options, &rules, err));
    CN_TRY(parse_ratio(options, "compaction.small-file-ratio", 0.7, &small_ratio, err));
    CN_TRY(parse_ratio(options, "compaction.delete-ratio-threshold", 0.2, &rules.deleted_ratio, err));
    CN_TRY(cn_options_bool(options, "compaction.force-up-level-0", false, &rules.empties_level_zero, err));
    CN_TRY(cn_options_bool(options, "compaction.force-rewrite-all-files", false, &rules.rewrites_all, err));
    CN_TRY(cn_options_bool(options, "overwrite-upgrade", true, &rules.upgrades_overwrites, err));
    CN_TRY(parse_compared_columns(config, arena, &rules.compared_columns, err));
    if (!cn_table_has_key(config)) rules.record_age_ms = CN_ABSENT;
    if (rules.record_age_ms != CN_ABSENT) CN_TRY(find_time_column(config, &rules.time_column, err));
    rules.small_file_bytes = (int64_t)((double)CN_MIN(config->target_file_size_bytes, INT64_MAX / 2) * small_ratio);
    rules.empties_level_zero |= config->needs_lookup;
    *out = rules;
    return CENOTE_OK;
}
