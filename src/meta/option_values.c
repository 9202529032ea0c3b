/* option_values.c: the list has the options that are read only by the work that needs them. The others are parsed
 * whenever a table is opened or defined. */
#include "meta/option_values.h"

#include "format/avro/container.h"
#include "format/parquet/write/settings.h"
#include "meta/level_options.h"

#include <fnmatch.h>

#define PER_LEVEL ".per.level"

typedef enum { FLAG, INTEGER, COUNT, SIZE, DURATION, CHOICE, BY_LEVEL } value_kind;

static const char *const codecs[] = {"zstd",      "snappy",  "gzip", "lz4", "lz4_raw", "brotli", "none", "uncompressed",
                                     "zstandard", "deflate", "zlib", "lzo", "bzip2",   "xz",     "null", NULL};

static const struct {
    const char *key; /* a shell pattern */
    value_kind kind;
    const char *const *choices;
} known[] = {
    {"*" PER_LEVEL, BY_LEVEL, NULL},
    {"add-column-before-partition", FLAG, NULL},
    {"aggregation.remove-record-on-delete", FLAG, NULL},
    {"alter-column-null-to-not-null.disabled", FLAG, NULL},
    {"case-sensitive", FLAG, NULL},
    {"changelog.num-retained.max", COUNT, NULL},
    {"changelog.num-retained.min", COUNT, NULL},
    {"changelog.time-retained", DURATION, NULL},
    {"consumer.changelog-only", FLAG, NULL},
    {"consumer.expiration-time", DURATION, NULL},
    {"continuous.discovery-interval", DURATION, NULL},
    {"delete.force-produce-changelog", FLAG, NULL},
    {"deletion-vector.index-file.target-size", SIZE, NULL},
    {"deletion-vectors.bitmap64", FLAG, NULL},
    {"deletion-vectors.modifiable", FLAG, NULL},
    {"disable-explicit-type-casting", FLAG, NULL},
    {"end-input.check-partition-expire", FLAG, NULL},
    {"fields.*.distinct", FLAG, NULL},
    {"fields.*.ignore-retract", FLAG, NULL},
    {"file-index.in-manifest-threshold", SIZE, NULL},
    {"file.block-size", SIZE, NULL},
    {"file.compression", CHOICE, codecs},
    {"file.compression.zstd-level", INTEGER, NULL},
    {"format-table.file.compression", CHOICE, codecs},
    {"format-table.partition-path-only-value", FLAG, NULL},
    {"incremental-between-scan-mode", CHOICE, (const char *const[]){"auto", "delta", "changelog", "diff", NULL}},
    {"incremental-between-tag-to-snapshot", FLAG, NULL},
    {"metastore.partitioned-table", FLAG, NULL},
    {"parquet.compression.codec.zstd.level", INTEGER, NULL},
    {"parquet.enable.delta", FLAG, NULL},
    {"parquet.enable.dictionary", FLAG, NULL},
    {"partial-update.remove-record-on-delete", FLAG, NULL},
    {"partition.expiration-check-interval", DURATION, NULL},
    {"partition.expiration-max-num", INTEGER, NULL},
    {"partition.expiration-strategy", CHOICE, (const char *const[]){"values-time", "update-time", "custom", NULL}},
    {"partition.expiration-time", DURATION, NULL},
    {"query-auth.enabled", FLAG, NULL},
    {"scan.snapshot-id", INTEGER, NULL},
    {"scan.timestamp-millis", INTEGER, NULL},
    {"snapshot.clean-empty-directories", FLAG, NULL},
    {"snapshot.expire.limit", COUNT, NULL},
    {"streaming-read-append-overwrite", FLAG, NULL},
    {"streaming-read-overwrite", FLAG, NULL},
    {"tag.default-time-retained", DURATION, NULL},
    {"tag.time-expire-enabled", FLAG, NULL},
};

/* The levels that a value such as "0:avro,3:parquet" names. */
static cenote_status parse_levels(const cenote_option *option, cn_arena *arena, cn_ids *out, cenote_error *err) {
    cn_names entries;
    CN_TRY(cn_names_split(option->value, ',', arena, &entries, err));
    CN_NEW(out->items, arena, entries.count, err);
    for (out->count = 0; out->count < entries.count; out->count++) {
        const char *entry = entries.items[out->count], *level;
        int64_t *number = &out->items[out->count];
        CN_SET(level, cn_arena_copy(arena, entry, strcspn(entry, ":")), err);
        if (!strchr(entry, ':') || !cn_parse_int(level, number) || *number < 0 || *number > INT32_MAX)
            return cn_fail(err, CENOTE_INVALID, "the option '%s' has '%s': expected LEVEL:VALUE", option->key, entry);
    }
    return CENOTE_OK;
}

static cenote_status check_value(const cn_options *options, const cenote_option *option, value_kind kind,
                                 const char *const *choices, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    const char *key = option->key;
    int64_t number;
    switch (kind) {
    case FLAG: return cn_options_bool(options, key, false, &(bool){false}, err);
    case SIZE: return cn_options_size(options, key, 0, &number, err);
    case DURATION: return cn_options_duration(options, key, 0, &number, err);
    case CHOICE: return cn_options_choice(options, key, choices, &(int){0}, err);
    case BY_LEVEL: return parse_levels(option, &scratch, &(cn_ids){0}, err);
    default: CN_TRY(cn_options_int(options, key, 1, &number, err));
    }
    if (kind == INTEGER || number >= 1) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "the option '%s' must be at least 1", key);
}

cenote_status cn_option_values_check(const cn_options *options, const cn_options *before, cenote_error *err) {
    for (size_t i = 0; i < options->count; i++) {
        const cenote_option *option = &options->items[i];
        const char *old = cn_options_text(before, option->key, NULL);
        if (old && strcmp(old, option->value) == 0) continue;
        for (size_t k = 0; k < CN_COUNT(known); k++)
            if (fnmatch(known[k].key, option->key, 0) == 0)
                CN_TRY(check_value(options, option, known[k].kind, known[k].choices, err));
    }
    return CENOTE_OK;
}

static cenote_status check_level(const cn_table_config *config, int32_t level, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_options options;
    cn_table_config at_level;
    CN_TRY(cn_options_at_level(&config->options, level, &scratch, &options, err));
    CN_TRY(cn_table_config_parse(config->schema, options.items, &scratch, &at_level, err));
    if (strcmp(at_level.file_format, "parquet") == 0)
        return cn_write_settings_read(&options, 1, &(cn_write_settings){0}, err);
    if (strcmp(at_level.file_format, "avro") != 0)
        return cn_fail(err, CENOTE_UNSUPPORTED, "writing with file.format=%s is not supported", at_level.file_format);
    return cn_avro_check_codec(cn_avro_codec_option(&options), err);
}

/* Expiry takes what a changelog's window leaves unset from the snapshots'. */
static cenote_status check_changelog_window(const cn_options *options, cenote_error *err) {
    int64_t least, most;
    CN_TRY(cn_options_int(options, "snapshot.num-retained.min", 10, &least, err));
    CN_TRY(cn_options_int(options, "snapshot.num-retained.max", INT64_MAX, &most, err));
    CN_TRY(cn_options_int(options, "changelog.num-retained.min", least, &least, err));
    CN_TRY(cn_options_int(options, "changelog.num-retained.max", most, &most, err));
    if (least <= most) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID,
                   "'changelog.num-retained.min' (%" PRId64 ") is more than 'changelog.num-retained.max' (%" PRId64 ")",
                   least, most);
}

cenote_status cn_option_values_check_writable(const cn_table_config *config, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    const cn_options *options = &config->options;
    /* Java accepts this and ignores it, so every row is appended. */
    if (!cn_table_has_key(config) && cn_options_text(options, "merge-engine", NULL))
        return cn_fail(err, CENOTE_INVALID, "'merge-engine' needs a primary key: without one, no rows are merged");
    CN_TRY(check_changelog_window(options, err));
    CN_TRY(check_level(config, CN_UNNAMED_LEVEL, err));
    for (size_t i = 0; i < options->count; i++) {
        cn_ids levels = {0};
        if (cn_ends_with(options->items[i].key, PER_LEVEL))
            CN_TRY(parse_levels(&options->items[i], &scratch, &levels, err));
        for (size_t n = 0; n < levels.count; n++)
            CN_TRY(cn_context(check_level(config, (int32_t)levels.items[n], err), err, "the option '%s'",
                              options->items[i].key));
    }
    return CENOTE_OK;
}
