/* footer.h: a Parquet file's metadata, as stored. Bytes point into the footer. Numbers are not yet checked. */
#ifndef CN_FORMAT_PARQUET_READ_FOOTER_H
#define CN_FORMAT_PARQUET_READ_FOOTER_H

#include "base/arena.h"
#include "format/parquet/wire.h"

/* One node of the schema tree, which is stored depth first. */
typedef struct {
    cn_bytes name;
    int32_t physical; /* -1 for a group */
    int32_t repetition, child_count, field_id, length;
    int32_t converted, logical;
    /* The parameters of an annotation. */
    int32_t precision, scale, time_unit, integer_bits;
    bool is_utc, is_signed;
} cn_pq_element;

/* The size is 0 if it is absent. */
typedef struct {
    int64_t offset, size_bytes;
} cn_pq_extent;

/* One leaf column within one row group. */
typedef struct {
    cn_pq_extent pages, offset_index, column_index;
    int64_t value_count, decoded_bytes;
    cn_bytes statistics; /* a Thrift struct that is parsed only for filters; may be empty */
    int32_t physical, codec;
    bool is_external, is_encrypted;
} cn_pq_chunk_info;

typedef struct {
    cn_pq_chunk_info *chunks;
    size_t chunk_count;
    int64_t row_count;
    int64_t first_row; /* in the file; not stored */
} cn_pq_group_info;

typedef struct {
    cn_pq_element *elements;
    size_t element_count;
    cn_pq_group_info *groups;
    size_t group_count;
    int32_t *column_orders; /* for each leaf, if the file has them */
    size_t column_order_count;
    cn_bytes created_by;
} cn_pq_footer;

CN_CHECKED cenote_status cn_pq_footer_parse(cn_bytes bytes, cn_arena *arena, cn_pq_footer *out, cenote_error *err);

#endif
