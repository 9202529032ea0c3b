/* config.h: a table's keys and options, parsed once into typed values with Paimon's defaults. Immutable. */
#ifndef CN_META_CONFIG_H
#define CN_META_CONFIG_H

#include "meta/bucket.h"
#include "meta/schema.h"

/* Names and ids of the system columns of a primary-key table's files. */
#define CN_KEY_PREFIX "_KEY_"
#define CN_KEY_FIELD_ID_START 1073741823
#define CN_SEQUENCE_NUMBER_NAME "_SEQUENCE_NUMBER"
#define CN_SEQUENCE_NUMBER_ID 2147483646
#define CN_VALUE_KIND_NAME "_VALUE_KIND"
#define CN_VALUE_KIND_ID 2147483645

#define CN_POSTPONE_BUCKET (-2)
/* That a partition can be written with. */
#define CN_MAX_BUCKETS (1 << 20)

typedef enum {
    CN_BUCKETS_UNAWARE, /* append table: everything in bucket 0 */
    CN_BUCKETS_FIXED,
    CN_BUCKETS_DYNAMIC,
    CN_BUCKETS_CROSS_PARTITION,
    CN_BUCKETS_POSTPONE,
} cn_bucket_mode;

typedef enum {
    CN_ENGINE_DEDUPLICATE,
    CN_ENGINE_PARTIAL_UPDATE,
    CN_ENGINE_AGGREGATION,
    CN_ENGINE_FIRST_ROW,
} cn_merge_engine;

typedef enum {
    CN_PRODUCER_NONE,
    CN_PRODUCER_INPUT,
    CN_PRODUCER_LOOKUP,
    CN_PRODUCER_FULL_COMPACTION,
} cn_changelog_producer;

typedef struct {
    enum { CN_STATS_NONE, CN_STATS_COUNTS, CN_STATS_TRUNCATE, CN_STATS_FULL } kind;
    int32_t length; /* for CN_STATS_TRUNCATE */
} cn_stats_mode;

typedef struct {
    const cn_schema *schema;
    cn_options options; /* the schema's, with the overrides */

    /* Columns of schema->type. A set that the table lacks has a count of 0 and a ROW of no fields. */
    cn_column_set primary_key;
    cn_column_set key; /* the trimmed key: without partition columns */
    cn_column_set partition;
    cn_column_set bucket_key; /* `bucket-key`, else the trimmed key */
    cn_column_set sequence;   /* `sequence.field` */
    /* The ROW of a new data file. For an append table it is schema->type. For a primary-key table it is the _KEY_
     * columns (none in thin mode), _SEQUENCE_NUMBER, _VALUE_KIND, and the table's columns from `first_value_column`. */
    const cn_type *file_type;
    size_t first_value_column;

    cn_bucket_mode bucket_mode;
    int32_t bucket_count; /* the option, which is also _TOTAL_BUCKETS: negative unless fixed */
    cn_bucket_function bucket_function;
    int64_t dynamic_target_rows;
    int32_t dynamic_max_buckets; /* at most 32767 */

    cn_merge_engine merge_engine;
    bool sequence_descending, ignore_delete, ignore_update_before, thin_mode, write_only;
    ptrdiff_t row_kind_column; /* `rowkind.field`, or -1 */
    int32_t level_count;
    cn_changelog_producer changelog_producer;
    bool deletion_vectors;
    bool reads_file_indexes;
    bool orders_by_snapshot; /* the rows of a file that no compaction wrote have its entry's sequence number */
    bool is_clustered;       /* files are sorted by other columns than the key, so they are never merged */
    bool data_evolution;     /* files with the same row ids hold different columns of the same rows */
    /* These are false in an append table. */
    bool needs_lookup;      /* a record above level 0 is a complete row, with all older ones folded in */
    bool unique_above_zero; /* above level 0 a key has at most one row that is not deleted */
    bool hides_level_zero;  /* from batch reads */

    const char *file_format; /* of new level-0 files, in lower case */
    const char *data_file_prefix, *changelog_file_prefix;
    const char *data_directory; /* `data-file.path-directory`, or NULL */
    const char *default_partition_name;
    bool legacy_partition_names, index_in_data_directory;
    int64_t target_file_size_bytes, write_buffer_size_bytes, split_size_bytes, split_open_cost_bytes;

    const cn_stats_mode *stats_modes; /* of new level-0 files, for each column of schema->type */
    bool dense_stats;

    const char *manifest_compression;
    int64_t manifest_target_size_bytes, manifest_full_merge_size_bytes, manifest_merge_min_count;

    bool dynamic_partition_overwrite, ignore_empty_commit;
    const char *commit_user_prefix; /* or NULL */
    /* Unlike Java's, retries are unlimited by default, and time is not. */
    int64_t commit_max_retries, commit_timeout_ms, commit_min_wait_ms, commit_max_wait_ms;
} cn_table_config;

/* `overrides` may be NULL. One that would change what stored rows mean, such as `merge-engine`, is CENOTE_INVALID.
 * The schema must outlive the result. Features are not checked here: see refusals.h. */
CN_CHECKED cenote_status cn_table_config_parse(const cn_schema *schema, const cenote_option *overrides, cn_arena *arena,
                                               cn_table_config *out, cenote_error *err);

/* In lower case: from "<key>.per.level", spelled "0:a,1:b", or else from the key itself. */
CN_CHECKED cenote_status cn_option_at_level(const cn_options *options, const char *key, int32_t level,
                                            const char *fallback, cn_arena *arena, const char **out, cenote_error *err);

/* Whether files written under one are right under the other: the same columns and keys, and the same values of the
 * options that cannot be overridden. */
bool cn_schema_same_layout(const cn_schema *a, const cn_schema *b);

static inline bool cn_table_has_key(const cn_table_config *config) { return config->primary_key.count > 0; }

#endif
