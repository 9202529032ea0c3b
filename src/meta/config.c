/* config.c: parses a schema's keys and options into a cn_table_config. */
#include "meta/config.h"

#include "column/lookup.h"
#include "column/type_text.h"

#include <strings.h>

#define MEBIBYTE ((int64_t)1 << 20)
#define MAX_DYNAMIC_BUCKETS 32767

/* What decides where stored rows are and what they mean, so that every reader and writer must agree on it. */
static const char *const fixed_options[] = {
    "type",
    "bucket",
    "bucket-key",
    "bucket-function.type",
    "merge-engine",
    "sequence.field",
    "sequence.field.sort-order",
    "rowkind.field",
    "deletion-vectors.enabled",
    "data-evolution.enabled",
    "sequence.snapshot-ordering",
    "pk-clustering-override",
    "force-lookup",
    "primary-key",
    "partition",
    "partition.default-name",
    "partition.legacy-name",
    "data-file.path-directory",
    "index-file-in-data-file-dir",
};

/* The first of them on which the two differ, or NULL. */
static const char *changed_fixed_option(const cn_options *a, const cn_options *b) {
    for (size_t i = 0; i < CN_COUNT(fixed_options); i++)
        if (strcmp(cn_options_text(a, fixed_options[i], ""), cn_options_text(b, fixed_options[i], "")) != 0)
            return fixed_options[i];
    return NULL;
}

static bool same_names(cn_names a, cn_names b) {
    for (size_t i = 0; i < a.count && a.count == b.count; i++)
        if (strcmp(a.items[i], b.items[i]) != 0) return false;
    return a.count == b.count;
}

/* For types that are otherwise equal. */
static bool same_ids_and_nulls(const cn_type *a, const cn_type *b) {
    for (size_t i = 0; i < a->field_count; i++)
        if (a->fields[i].id != b->fields[i].id || !same_ids_and_nulls(a->fields[i].type, b->fields[i].type))
            return false;
    return a->nullable == b->nullable;
}

bool cn_schema_same_layout(const cn_schema *a, const cn_schema *b) {
    return cn_type_equal(a->type, b->type) && same_ids_and_nulls(a->type, b->type) &&
           same_names(a->primary_keys, b->primary_keys) && same_names(a->partition_keys, b->partition_keys) &&
           !changed_fixed_option(&a->options, &b->options);
}

static cenote_status merge_options(cn_table_config *config, const cenote_option *overrides, cn_arena *arena,
                                   cenote_error *err) {
    CN_TRY(cn_options_set_all(&config->options, arena, config->schema->options.items, err));
    CN_TRY(cn_options_set_all(&config->options, arena, overrides, err));
    const char *changed = changed_fixed_option(&config->schema->options, &config->options);
    if (!changed) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "the option '%s' is part of the table's definition, and cannot be overridden",
                   changed);
}

/* The named columns, less those in `without`. `role` is for messages. */
static cenote_status find_columns(const cn_type *row, cn_names names, cn_names without, const char *role,
                                  cn_arena *arena, cn_column_set *out, cenote_error *err) {
    size_t *indexes, count = 0;
    CN_NEW(indexes, arena, names.count, err);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        ptrdiff_t index = cn_type_find_name(row, name);
        if (index < 0)
            return cn_suggest_column(
                cn_fail(err, CENOTE_INVALID, "the %s names '%s', which is not a column", role, name), row, name, err);
        if (cn_names_find(names, name) != (ptrdiff_t)i)
            return cn_fail(err, CENOTE_INVALID, "the %s names '%s' twice", role, name);
        const cn_type *type = row->fields[index].type;
        if (type->id >= CN_TYPE_BLOB)
            return cn_fail(err, CENOTE_INVALID, "the %s cannot include '%s', of type %s", role, name,
                           cn_type_name(type).text);
        if (cn_names_find(without, name) < 0) indexes[count++] = (size_t)index;
    }
    *out = (cn_column_set){indexes, count, cn_type_project(arena, row, indexes, count)};
    return out->type ? CENOTE_OK : cn_no_memory(err);
}

static cenote_status find_option_columns(const cn_table_config *config, const char *option, cn_arena *arena,
                                         cn_column_set *out, cenote_error *err) {
    cn_names names;
    const char *role;
    CN_SET(role, cn_arena_printf(arena, "option '%s'", option), err);
    CN_TRY(cn_names_split(cn_options_text(&config->options, option, NULL), ',', arena, &names, err));
    return find_columns(config->schema->type, names, (cn_names){0}, role, arena, out, err);
}

static cenote_status parse_keys(cn_table_config *config, cn_arena *arena, cenote_error *err) {
    const cn_schema *schema = config->schema;
    cn_names none = {0}, keys = schema->primary_keys;
    CN_TRY(find_columns(schema->type, keys, none, "primary key", arena, &config->primary_key, err));
    CN_TRY(find_columns(schema->type, schema->partition_keys, none, "partition key", arena, &config->partition, err));
    CN_TRY(find_columns(schema->type, keys, schema->partition_keys, "primary key", arena, &config->key, err));
    if (keys.count > 0 && config->key.count == 0)
        return cn_fail(err, CENOTE_INVALID, "the primary key needs a column that is not a partition column");
    CN_TRY(find_option_columns(config, "bucket-key", arena, &config->bucket_key, err));
    if (config->bucket_key.count == 0) config->bucket_key = config->key;
    CN_TRY(find_option_columns(config, "sequence.field", arena, &config->sequence, err));

    cn_column_set row_kind;
    CN_TRY(find_option_columns(config, "rowkind.field", arena, &row_kind, err));
    if (row_kind.count > 1 || (row_kind.count == 1 && !cn_type_is_string(row_kind.type->fields[0].type)))
        return cn_fail(err, CENOTE_INVALID, "the option 'rowkind.field' must name one string column");
    config->row_kind_column = row_kind.count ? (ptrdiff_t)row_kind.indexes[0] : -1;
    return CENOTE_OK;
}

static cenote_status build_file_type(cn_table_config *config, cn_arena *arena, cenote_error *err) {
    const cn_type *row = config->file_type = config->schema->type;
    if (!cn_table_has_key(config)) return CENOTE_OK;
    size_t count = config->thin_mode ? 0 : config->key.count;
    cn_field *fields;
    CN_NEW(fields, arena, count + 2 + row->field_count, err);
    for (size_t i = 0; i < count; i++) {
        const cn_field *key = &config->key.type->fields[i];
        if (key->id >= CN_KEY_FIELD_ID_START)
            return cn_fail(err, CENOTE_CORRUPT, "column '%s' has the reserved id %d", key->name, key->id);
        fields[i] = (cn_field){.type = key->type, .id = CN_KEY_FIELD_ID_START + key->id};
        CN_SET(fields[i].name, cn_arena_printf(arena, CN_KEY_PREFIX "%s", key->name), err);
    }
    fields[count++] =
        (cn_field){CN_SEQUENCE_NUMBER_NAME, cn_type_simple(CN_TYPE_BIGINT, false), .id = CN_SEQUENCE_NUMBER_ID};
    fields[count++] = (cn_field){CN_VALUE_KIND_NAME, cn_type_simple(CN_TYPE_TINYINT, false), .id = CN_VALUE_KIND_ID};
    memcpy(fields + count, row->fields, row->field_count * sizeof *fields);
    config->first_value_column = count;
    CN_SET(config->file_type, cn_type_row(arena, fields, count + row->field_count, false), err);
    return CENOTE_OK;
}

static cenote_status bounded_int(const cn_options *options, const char *key, int64_t fallback, int64_t least,
                                 int64_t most, int64_t *out, cenote_error *err) {
    CN_TRY(cn_options_int(options, key, fallback, out, err));
    if (*out >= least && *out <= most) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "the option '%s' is %" PRId64 ", outside %" PRId64 " to %" PRId64, key, *out,
                   least, most);
}

static cenote_status parse_buckets(cn_table_config *config, cenote_error *err) {
    static const char *const functions[] = {"default", "mod", "hive", NULL};
    const cn_options *options = &config->options;
    bool keyed = cn_table_has_key(config);
    int64_t count, most;
    int function;
    CN_TRY(bounded_int(options, "bucket", -1, keyed ? CN_POSTPONE_BUCKET : -1, INT32_MAX, &count, err));
    if (count == 0) return cn_fail(err, CENOTE_INVALID, "the option 'bucket' must be above 0, or -1");
    bool keys_in_one_partition = config->key.count + config->partition.count == config->primary_key.count;
    config->bucket_count = (int32_t)count;
    config->bucket_mode = count > 0                     ? CN_BUCKETS_FIXED
                          : count == CN_POSTPONE_BUCKET ? CN_BUCKETS_POSTPONE
                          : !keyed                      ? CN_BUCKETS_UNAWARE
                          : keys_in_one_partition       ? CN_BUCKETS_DYNAMIC
                                                        : CN_BUCKETS_CROSS_PARTITION;
    CN_TRY(cn_options_choice(options, "bucket-function.type", functions, &function, err));
    config->bucket_function = (cn_bucket_function)function;
    if (count > 0) CN_TRY(cn_bucket_function_check(config->bucket_function, config->bucket_key.type, err));
    CN_TRY(bounded_int(options, "dynamic-bucket.target-row-num", 2000000, 1, INT64_MAX, &config->dynamic_target_rows,
                       err));
    CN_TRY(bounded_int(options, "dynamic-bucket.max-buckets", -1, -1, MAX_DYNAMIC_BUCKETS + 1, &most, err));
    config->dynamic_max_buckets = most > 0 ? (int32_t)CN_MIN(most, MAX_DYNAMIC_BUCKETS) : MAX_DYNAMIC_BUCKETS;
    return CENOTE_OK;
}

static cenote_status parse_merging(cn_table_config *config, cenote_error *err) {
    static const char *const engines[] = {"deduplicate", "partial-update", "aggregation", "first-row", NULL};
    static const char *const orders[] = {"ascending", "descending", NULL};
    /* Each overrules those before it. */
    static const char *const ignore_delete[] = {"partial-update.ignore-delete", "deduplicate.ignore-delete",
                                                "first-row.ignore-delete", "ignore-delete"};
    const cn_options *options = &config->options;
    int engine, order;
    int64_t trigger, levels;
    CN_TRY(cn_options_choice(options, "merge-engine", engines, &engine, err));
    CN_TRY(cn_options_choice(options, "sequence.field.sort-order", orders, &order, err));
    for (size_t i = 0; i < CN_COUNT(ignore_delete); i++)
        CN_TRY(cn_options_bool(options, ignore_delete[i], config->ignore_delete, &config->ignore_delete, err));
    CN_TRY(bounded_int(options, "num-sorted-run.compaction-trigger", 5, 1, INT32_MAX, &trigger, err));
    CN_TRY(bounded_int(options, "num-levels", CN_MIN(trigger + 1, INT32_MAX), 1, INT32_MAX, &levels, err));
    config->merge_engine = (cn_merge_engine)engine;
    config->sequence_descending = order == 1;
    config->level_count = (int32_t)levels;
    return CENOTE_OK;
}

static cenote_status parse_lookup(cn_table_config *config, cenote_error *err) {
    static const char *const producers[] = {"none", "input", "lookup", "full-compaction", NULL};
    const cn_options *options = &config->options;
    int producer;
    bool forced, merges_on_read;
    CN_TRY(cn_options_choice(options, "changelog-producer", producers, &producer, err));
    CN_TRY(cn_options_bool(options, "file-index.read.enabled", true, &config->reads_file_indexes, err));
    CN_TRY(cn_options_bool(options, "sequence.snapshot-ordering", false, &config->orders_by_snapshot, err));
    CN_TRY(cn_options_bool(options, "pk-clustering-override", false, &config->is_clustered, err));
    CN_TRY(cn_options_bool(options, "data-evolution.enabled", false, &config->data_evolution, err));
    CN_TRY(cn_options_bool(options, "deletion-vectors.enabled", false, &config->deletion_vectors, err));
    CN_TRY(cn_options_bool(options, "deletion-vectors.merge-on-read", false, &merges_on_read, err));
    CN_TRY(cn_options_bool(options, "force-lookup", false, &forced, err));
    config->changelog_producer = (cn_changelog_producer)producer;
    if (!cn_table_has_key(config)) return CENOTE_OK;
    config->unique_above_zero = config->deletion_vectors || config->merge_engine == CN_ENGINE_FIRST_ROW;
    config->needs_lookup = config->unique_above_zero || forced || producer == CN_PRODUCER_LOOKUP;
    config->hides_level_zero = config->unique_above_zero && !(config->deletion_vectors && merges_on_read);
    return CENOTE_OK;
}

static cenote_status parse_plain_options(cn_table_config *config, cenote_error *err) {
    const struct {
        const char *key;
        bool fallback, *out;
    } flags[] = {
        {"ignore-update-before", false, &config->ignore_update_before},
        {"data-file.thin-mode", false, &config->thin_mode},
        {"write.compaction-skip", false, &config->write_only},
        {"partition.legacy-name", true, &config->legacy_partition_names},
        {"index-file-in-data-file-dir", false, &config->index_in_data_directory},
        {"metadata.stats-dense-store", true, &config->dense_stats},
        {"dynamic-partition-overwrite", true, &config->dynamic_partition_overwrite},
        {"snapshot.ignore-empty-commit", true, &config->ignore_empty_commit},
    };
    const struct {
        const char *key;
        cenote_status (*parse)(const cn_options *, const char *, int64_t, int64_t *, cenote_error *);
        int64_t fallback, *out;
    } amounts[] = {
        {"target-file-size", cn_options_size, (cn_table_has_key(config) ? 128 : 256) * MEBIBYTE,
         &config->target_file_size_bytes},
        {"write-buffer-size", cn_options_size, 256 * MEBIBYTE, &config->write_buffer_size_bytes},
        {"source.split.target-size", cn_options_size, 128 * MEBIBYTE, &config->split_size_bytes},
        {"source.split.open-file-cost", cn_options_size, 4 * MEBIBYTE, &config->split_open_cost_bytes},
        {"manifest.target-file-size", cn_options_size, 8 * MEBIBYTE, &config->manifest_target_size_bytes},
        {"manifest.full-compaction-threshold-size", cn_options_size, 16 * MEBIBYTE,
         &config->manifest_full_merge_size_bytes},
        {"manifest.merge-min-count", cn_options_int, 30, &config->manifest_merge_min_count},
        {"commit.max-retries", cn_options_int, INT64_MAX, &config->commit_max_retries},
        {"commit.timeout", cn_options_duration, 600000, &config->commit_timeout_ms},
        {"commit.min-retry-wait", cn_options_duration, 10, &config->commit_min_wait_ms},
        {"commit.max-retry-wait", cn_options_duration, 10000, &config->commit_max_wait_ms},
    };
    const cn_options *options = &config->options;
    for (size_t i = 0; i < CN_COUNT(flags); i++)
        CN_TRY(cn_options_bool(options, flags[i].key, flags[i].fallback, flags[i].out, err));
    for (size_t i = 0; i < CN_COUNT(amounts); i++) {
        CN_TRY(amounts[i].parse(options, amounts[i].key, amounts[i].fallback, amounts[i].out, err));
        if (*amounts[i].out < 0) return cn_fail(err, CENOTE_INVALID, "the option '%s' is negative", amounts[i].key);
    }
    config->data_file_prefix = cn_options_text(options, "data-file.prefix", "data-");
    config->changelog_file_prefix = cn_options_text(options, "changelog-file.prefix", "changelog-");
    config->data_directory = cn_options_text(options, "data-file.path-directory", NULL);
    config->default_partition_name = cn_options_text(options, "partition.default-name", "__DEFAULT_PARTITION__");
    config->manifest_compression = cn_options_text(options, "manifest.compression", "zstd");
    config->commit_user_prefix = cn_options_text(options, "commit.user-prefix", NULL);
    return cn_options_bool(options, "write-only", config->write_only, &config->write_only, err);
}

cenote_status cn_option_at_level(const cn_options *options, const char *key, int32_t level, const char *fallback,
                                 cn_arena *arena, const char **out, cenote_error *err) {
    const char *per_level, *prefix, *value = cn_options_text(options, key, fallback);
    cn_names levels;
    CN_SET(per_level, cn_arena_printf(arena, "%s.per.level", key), err);
    CN_TRY(cn_names_split(cn_options_text(options, per_level, NULL), ',', arena, &levels, err));
    CN_SET(prefix, cn_arena_printf(arena, "%d:", level), err);
    for (size_t i = 0; i < levels.count; i++)
        if (cn_starts_with(levels.items[i], prefix)) value = levels.items[i] + strlen(prefix);
    value += strspn(value, " ");
    char *lower;
    CN_SET(lower, cn_arena_text(arena, value), err);
    for (char *at = lower; *at; at++)
        if (*at >= 'A' && *at <= 'Z') *at += 'a' - 'A';
    *out = lower;
    return CENOTE_OK;
}

static cenote_status parse_stats_mode(const char *key, const char *text, cn_stats_mode *out, cenote_error *err) {
    static const char *const names[] = {
        [CN_STATS_NONE] = "none", [CN_STATS_COUNTS] = "counts", [CN_STATS_FULL] = "full"};
    for (unsigned kind = 0; kind < CN_COUNT(names); kind++) {
        *out = (cn_stats_mode){kind, 0};
        if (names[kind] && strcasecmp(text, names[kind]) == 0) return CENOTE_OK;
    }
    char *end = NULL;
    long long length = strncasecmp(text, "truncate(", 9) == 0 ? strtoll(text + 9, &end, 10) : 0;
    if (length < 1 || length > INT32_MAX || strcmp(end, ")") != 0)
        return cn_fail(err, CENOTE_INVALID, "the option '%s' is '%s': expected none, counts, truncate(n) or full", key,
                       text);
    *out = (cn_stats_mode){CN_STATS_TRUNCATE, (int32_t)length};
    return CENOTE_OK;
}

static cenote_status parse_stats_modes(cn_table_config *config, cn_arena *arena, cenote_error *err) {
    const cn_type *row = config->schema->type;
    const char *text, *key;
    cn_stats_mode general, *modes;
    int64_t kept;
    CN_TRY(cn_option_at_level(&config->options, "metadata.stats-mode", 0, "truncate(16)", arena, &text, err));
    CN_TRY(parse_stats_mode("metadata.stats-mode", text, &general, err));
    CN_TRY(cn_options_int(&config->options, "metadata.stats-keep-first-n-columns", -1, &kept, err));
    CN_NEW(modes, arena, row->field_count, err);
    for (size_t i = 0; i < row->field_count; i++) {
        if (kept < 0 || (int64_t)i < kept) modes[i] = general;
        CN_SET(key, cn_arena_printf(arena, "fields.%s.stats-mode", row->fields[i].name), err);
        text = cn_options_text(&config->options, key, NULL);
        if (text) CN_TRY(parse_stats_mode(key, text, &modes[i], err));
    }
    config->stats_modes = modes;
    return CENOTE_OK;
}

cenote_status cn_table_config_parse(const cn_schema *schema, const cenote_option *overrides, cn_arena *arena,
                                    cn_table_config *out, cenote_error *err) {
    cn_table_config config = {.schema = schema};
    CN_TRY(merge_options(&config, overrides, arena, err));
    CN_TRY(parse_keys(&config, arena, err));
    CN_TRY(parse_buckets(&config, err));
    CN_TRY(parse_merging(&config, err));
    CN_TRY(parse_lookup(&config, err));
    CN_TRY(parse_plain_options(&config, err));
    CN_TRY(cn_option_at_level(&config.options, "file.format", 0, "parquet", arena, &config.file_format, err));
    /* ORC is only read. Readers take a file's format from its name, so a table may mix them. */
    if (strcmp(config.file_format, "orc") == 0) config.file_format = "parquet";
    CN_TRY(parse_stats_modes(&config, arena, err));
    CN_TRY(build_file_type(&config, arena, err));
    *out = config;
    return CENOTE_OK;
}
