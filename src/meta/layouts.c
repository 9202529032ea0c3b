/* layouts.c: the fields of manifests, manifest lists and index manifests, in the order that Java requires. */
#include "meta/layouts.h"

static const cn_slot text_item = {"item", .kind = CN_SLOT_TEXT};
static const cn_slot int_item = {"item", .kind = CN_SLOT_WIDE_INT};
static const cn_slot long_item = {"item", .kind = CN_SLOT_LONG};
static const cn_slot nullable_long_item = {"item", CN_SLOT_LONG, .nullable = true};

static const cn_slot stats_fields[] = {
    CN_SLOT("_MIN_VALUES", CN_SLOT_BYTES, CN_REQUIRED, cn_row_stats, min),
    CN_SLOT("_MAX_VALUES", CN_SLOT_BYTES, CN_REQUIRED, cn_row_stats, max),
    CN_LIST_SLOT("_NULL_COUNTS", CN_NULLABLE, cn_row_stats, null_counts, nullable_long_item),
};

static const cn_slot file_fields[] = {
    CN_SLOT("_FILE_NAME", CN_SLOT_TEXT, CN_REQUIRED, cn_data_file, name),
    CN_SLOT("_FILE_SIZE", CN_SLOT_LONG, CN_REQUIRED, cn_data_file, size_bytes),
    CN_SLOT("_ROW_COUNT", CN_SLOT_LONG, CN_REQUIRED, cn_data_file, row_count),
    CN_SLOT("_MIN_KEY", CN_SLOT_BYTES, CN_REQUIRED, cn_data_file, min_key),
    CN_SLOT("_MAX_KEY", CN_SLOT_BYTES, CN_REQUIRED, cn_data_file, max_key),
    CN_RECORD_SLOT("_KEY_STATS", cn_data_file, key_stats, stats_fields),
    CN_RECORD_SLOT("_VALUE_STATS", cn_data_file, value_stats, stats_fields),
    CN_SLOT("_MIN_SEQUENCE_NUMBER", CN_SLOT_LONG, CN_REQUIRED, cn_data_file, min_sequence),
    CN_SLOT("_MAX_SEQUENCE_NUMBER", CN_SLOT_LONG, CN_REQUIRED, cn_data_file, max_sequence),
    CN_SLOT("_SCHEMA_ID", CN_SLOT_LONG, CN_REQUIRED, cn_data_file, schema_id),
    CN_SLOT("_LEVEL", CN_SLOT_INT, CN_REQUIRED, cn_data_file, level),
    CN_LIST_SLOT("_EXTRA_FILES", CN_REQUIRED, cn_data_file, extra_files, text_item),
    CN_SLOT("_CREATION_TIME", CN_SLOT_TIMESTAMP, CN_NULLABLE, cn_data_file, creation_ms),
    CN_SLOT("_DELETE_ROW_COUNT", CN_SLOT_LONG, CN_NULLABLE, cn_data_file, delete_row_count),
    CN_SLOT("_EMBEDDED_FILE_INDEX", CN_SLOT_BYTES, CN_NULLABLE, cn_data_file, embedded_index),
    CN_SLOT("_FILE_SOURCE", CN_SLOT_WIDE_INT, CN_NULLABLE, cn_data_file, source),
    CN_LIST_SLOT("_VALUE_STATS_COLS", CN_NULLABLE, cn_data_file, value_stats_columns, text_item),
    CN_SLOT("_EXTERNAL_PATH", CN_SLOT_TEXT, CN_NULLABLE, cn_data_file, external_path),
    CN_SLOT("_FIRST_ROW_ID", CN_SLOT_LONG, CN_NULLABLE, cn_data_file, first_row_id),
    CN_LIST_SLOT("_WRITE_COLS", CN_NULLABLE, cn_data_file, write_columns, text_item),
    CN_LIST_SLOT("_WRITE_COLS_SEQUENCES", CN_NULLABLE, cn_data_file, write_column_sequences, long_item),
};
const cn_slot cn_data_file_layout = CN_STRUCT_SLOT(CN_REQUIRED, cn_data_file, file_fields);

static const cn_slot entry_fields[] = {
    {"_VERSION", CN_SLOT_VERSION, .size = 2},
    CN_SLOT("_KIND", CN_SLOT_INT, CN_REQUIRED, cn_manifest_entry, kind),
    CN_SLOT("_PARTITION", CN_SLOT_BYTES, CN_REQUIRED, cn_manifest_entry, partition),
    CN_SLOT("_BUCKET", CN_SLOT_INT, CN_REQUIRED, cn_manifest_entry, bucket),
    CN_SLOT("_TOTAL_BUCKETS", CN_SLOT_INT, CN_REQUIRED, cn_manifest_entry, total_buckets),
    CN_RECORD_SLOT("_FILE", cn_manifest_entry, file, file_fields),
};
const cn_slot cn_manifest_entry_layout = CN_STRUCT_SLOT(CN_REQUIRED, cn_manifest_entry, entry_fields);

static const cn_slot manifest_fields[] = {
    {"_VERSION", CN_SLOT_VERSION, .size = 2},
    CN_SLOT("_FILE_NAME", CN_SLOT_TEXT, CN_REQUIRED, cn_manifest, name),
    CN_SLOT("_FILE_SIZE", CN_SLOT_LONG, CN_REQUIRED, cn_manifest, size_bytes),
    CN_SLOT("_NUM_ADDED_FILES", CN_SLOT_LONG, CN_REQUIRED, cn_manifest, added_count),
    CN_SLOT("_NUM_DELETED_FILES", CN_SLOT_LONG, CN_REQUIRED, cn_manifest, deleted_count),
    CN_RECORD_SLOT("_PARTITION_STATS", cn_manifest, partition_stats, stats_fields),
    CN_SLOT("_SCHEMA_ID", CN_SLOT_LONG, CN_REQUIRED, cn_manifest, schema_id),
    CN_SLOT("_MIN_BUCKET", CN_SLOT_WIDE_INT, CN_NULLABLE, cn_manifest, min_bucket),
    CN_SLOT("_MAX_BUCKET", CN_SLOT_WIDE_INT, CN_NULLABLE, cn_manifest, max_bucket),
    CN_SLOT("_MIN_LEVEL", CN_SLOT_WIDE_INT, CN_NULLABLE, cn_manifest, min_level),
    CN_SLOT("_MAX_LEVEL", CN_SLOT_WIDE_INT, CN_NULLABLE, cn_manifest, max_level),
    CN_SLOT("_MIN_ROW_ID", CN_SLOT_LONG, CN_NULLABLE, cn_manifest, min_row_id),
    CN_SLOT("_MAX_ROW_ID", CN_SLOT_LONG, CN_NULLABLE, cn_manifest, max_row_id),
};
const cn_slot cn_manifest_layout = CN_STRUCT_SLOT(CN_REQUIRED, cn_manifest, manifest_fields);

static const cn_slot vector_fields[] = {
    CN_SLOT("f0", CN_SLOT_TEXT, CN_REQUIRED, cn_vector_range, data_file_name),
    CN_SLOT("f1", CN_SLOT_INT, CN_REQUIRED, cn_vector_range, offset),
    CN_SLOT("f2", CN_SLOT_INT, CN_REQUIRED, cn_vector_range, length),
    CN_SLOT("_CARDINALITY", CN_SLOT_LONG, CN_NULLABLE, cn_vector_range, cardinality),
};
static const cn_slot vector_item = CN_STRUCT_SLOT(CN_NULLABLE, cn_vector_range, vector_fields);

static const cn_slot global_fields[] = {
    CN_SLOT("_ROW_RANGE_START", CN_SLOT_LONG, CN_REQUIRED, cn_global_index, first_row_id),
    CN_SLOT("_ROW_RANGE_END", CN_SLOT_LONG, CN_REQUIRED, cn_global_index, last_row_id),
    CN_SLOT("_INDEX_FIELD_ID", CN_SLOT_INT, CN_REQUIRED, cn_global_index, field_id),
    CN_LIST_SLOT("_EXTRA_FIELD_IDS", CN_NULLABLE, cn_global_index, extra_field_ids, int_item),
    CN_SLOT("_INDEX_META", CN_SLOT_BYTES, CN_NULLABLE, cn_global_index, meta),
    CN_SLOT("_SOURCE_META", CN_SLOT_BYTES, CN_NULLABLE, cn_global_index, source_meta),
};

static const cn_slot index_fields[] = {
    {"_VERSION", CN_SLOT_VERSION, .size = 1},
    CN_SLOT("_KIND", CN_SLOT_INT, CN_REQUIRED, cn_index_entry, kind),
    CN_SLOT("_PARTITION", CN_SLOT_BYTES, CN_REQUIRED, cn_index_entry, partition),
    CN_SLOT("_BUCKET", CN_SLOT_INT, CN_REQUIRED, cn_index_entry, bucket),
    CN_SLOT("_INDEX_TYPE", CN_SLOT_TEXT, CN_REQUIRED, cn_index_entry, type),
    CN_SLOT("_FILE_NAME", CN_SLOT_TEXT, CN_REQUIRED, cn_index_entry, name),
    CN_SLOT("_FILE_SIZE", CN_SLOT_LONG, CN_REQUIRED, cn_index_entry, size_bytes),
    CN_SLOT("_ROW_COUNT", CN_SLOT_LONG, CN_REQUIRED, cn_index_entry, row_count),
    CN_LIST_SLOT("_DELETIONS_VECTORS_RANGES", CN_NULLABLE, cn_index_entry, vectors, vector_item),
    CN_SLOT("_EXTERNAL_PATH", CN_SLOT_TEXT, CN_NULLABLE, cn_index_entry, external_path),
    {"_GLOBAL_INDEX", CN_SLOT_POINTER, CN_NULLABLE, offsetof(cn_index_entry, global), sizeof(cn_global_index),
     global_fields, CN_COUNT(global_fields)},
};
const cn_slot cn_index_entry_layout = CN_STRUCT_SLOT(CN_REQUIRED, cn_index_entry, index_fields);
