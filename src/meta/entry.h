/* entry.h: the records of manifests, manifest lists and index manifests, as plain structs whose pointers are an
 * arena's. Every cn_bytes that is a row is a binary row (row.h). */
#ifndef CN_META_ENTRY_H
#define CN_META_ENTRY_H

#include "meta/snapshot.h"

typedef struct {
    cn_bytes min, max;
    cn_ids null_counts; /* CN_ABSENT: unknown. NULL items: all are */
} cn_row_stats;

typedef enum { CN_SOURCE_APPEND, CN_SOURCE_COMPACT } cn_file_source;

/* Sizes and counts read from a manifest are from 0 to this, so a few can be added without overflow. */
#define CN_COUNT_LIMIT ((int64_t)1 << 48)

/* Where a data file's deletion vector is. All-zero: it has none. */
typedef struct {
    const struct cn_index_entry *index;
    const struct cn_vector_range *range;
} cn_vector;

/* Paimon's DataFileMeta. Start a new one from cn_data_file_blank. */
typedef struct {
    const char *name;
    int64_t size_bytes, row_count;
    cn_bytes min_key, max_key;
    cn_row_stats key_stats, value_stats;
    int64_t min_sequence, max_sequence, schema_id;
    int32_t level;
    cn_names extra_files;
    /* These may be CN_ABSENT. */
    int64_t creation_ms, delete_row_count, source, first_row_id;
    /* In these, a NULL pointer is null, which differs from an empty list. */
    cn_bytes embedded_index;
    cn_names value_stats_columns, write_columns;
    cn_ids write_column_sequences;
    const char *external_path;
    cn_vector vector; /* not stored with the file, and never copied deeply: see cn_vectors_attach */
} cn_data_file;
typedef struct {
    cn_data_file *items;
    size_t count;
} cn_data_files;

/* Empty keys and statistics, with everything optional absent. */
cn_data_file cn_data_file_blank(void);
/* For a column of the schema that the file was written with. */
static inline bool cn_data_file_has_column(const cn_data_file *file, const char *name) {
    return !file->write_columns.items || cn_names_find(file->write_columns, name) >= 0;
}
/* Empties the value statistics. Key statistics stay, because Java tests them even in a DELETE entry. */
void cn_data_file_drop_stats(cn_data_file *file);
/* Fails with CENOTE_CORRUPT if a number is impossible. */
CN_CHECKED cenote_status cn_data_file_check(const cn_data_file *file, cenote_error *err);
/* Copies all that `file` points to into the arena. */
CN_CHECKED cenote_status cn_data_file_keep(cn_data_file *file, cn_arena *arena, cenote_error *err);
/* Oldest first, which in a bucketed append table is the order of the rows. */
void cn_data_files_sort_by_sequence(cn_data_files files);

typedef enum { CN_ENTRY_ADD, CN_ENTRY_DELETE } cn_entry_kind;

typedef struct {
    int32_t kind; /* a cn_entry_kind */
    int32_t bucket, total_buckets;
    cn_bytes partition;
    cn_data_file file;
} cn_manifest_entry;
typedef struct {
    cn_manifest_entry *items;
    size_t count;
} cn_manifest_entries;

/* Replaces the content of `out` with bytes that are equal exactly when two entries have one identity: partition,
 * bucket, level, file name, extra files, embedded index and external path. */
CN_CHECKED cenote_status cn_manifest_entry_identity(const cn_manifest_entry *entry, cn_buffer *out, cenote_error *err);

/* A row of a manifest list. */
typedef struct {
    const char *name;
    int64_t size_bytes, added_count, deleted_count, schema_id;
    cn_row_stats partition_stats;
    int64_t min_bucket, max_bucket, min_level, max_level, min_row_id, max_row_id; /* or CN_ABSENT */
} cn_manifest;
typedef struct {
    cn_manifest *items;
    size_t count;
} cn_manifests;

#define CN_INDEX_HASH "HASH"
#define CN_INDEX_DELETION_VECTORS "DELETION_VECTORS"

typedef struct cn_vector_range {
    const char *data_file_name;
    int32_t offset, length;
    int64_t cardinality; /* or CN_ABSENT */
} cn_vector_range;
typedef struct {
    cn_vector_range *items;
    size_t count;
} cn_vector_ranges;

typedef struct {
    int64_t first_row_id, last_row_id;
    int32_t field_id;
    cn_ids extra_field_ids;
    cn_bytes meta, source_meta;
} cn_global_index;

/* A row of an index manifest. Zero is right for all that a hash index does not use. */
typedef struct cn_index_entry {
    int32_t kind; /* CN_ENTRY_ADD on disk */
    int32_t bucket;
    cn_bytes partition;
    const char *type, *name;
    int64_t size_bytes, row_count;
    /* In these, a NULL pointer is null. */
    cn_vector_ranges vectors;
    const char *external_path;
    const cn_global_index *global;
} cn_index_entry;
typedef struct {
    cn_index_entry *items;
    size_t count;
} cn_index_entries;

#endif
