/* layout.h: where one stripe keeps the streams of each column, how they are encoded, and its row indexes.
 * I1. Every range lies within the stripe. A stream that is absent has an empty one. */
#ifndef CN_FORMAT_ORC_LAYOUT_H
#define CN_FORMAT_ORC_LAYOUT_H

#include "format/orc/file.h"
#include "format/orc/protobuf.h"

typedef enum {
    CN_ORC_PRESENT,
    CN_ORC_DATA,
    CN_ORC_LENGTH,
    CN_ORC_DICTIONARY_DATA,
    CN_ORC_SECONDARY = 5,
    CN_ORC_ROW_INDEX,
    CN_ORC_STREAM_KINDS,
} cn_orc_stream_kind;

/* One for each row group. */
typedef struct {
    cn_bytes message, statistics;
} cn_orc_index_entry;

typedef struct {
    cn_range streams[CN_ORC_STREAM_KINDS];
    bool has_dictionary, is_version_2;
    uint64_t dictionary_size;
    const cn_orc_index_entry *index; /* NULL until it is loaded, and if there is none */
} cn_orc_column_layout;

typedef struct {
    const cn_orc_file *file;
    const cn_orc_stripe_info *info;
    cn_orc_column_layout *columns; /* by column number */
    cn_bytes zone_name;
    size_t group_count; /* 0 if the file has no row index */
} cn_orc_layout;

CN_CHECKED cenote_status cn_orc_layout_read(const cn_orc_file *file, const cn_orc_stripe_info *info, cn_arena *arena,
                                            cn_orc_layout *out, cenote_error *err);
/* Loads the indexes of a column and its descendants, and says whether all of them have one. */
CN_CHECKED cenote_status cn_orc_layout_load_indexes(cn_orc_layout *layout, const cn_orc_node *node, cn_arena *arena,
                                                    bool *complete, cenote_error *err);
/* Replaces the content of `out`. */
CN_CHECKED cenote_status cn_orc_index_positions(const cn_orc_index_entry *entry, cn_proto_numbers *out,
                                                cenote_error *err);
/* Declares the index streams, or else the data streams, of some columns and their descendants. */
CN_CHECKED cenote_status cn_orc_layout_prefetch(const cn_orc_layout *layout, const cn_orc_node *const *nodes,
                                                size_t count, bool indexes, cenote_error *err);

#endif
