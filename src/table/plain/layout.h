/* layout.h: where a format table's partitions and files are. A format table is a Hive-style directory of plain files,
 * with no snapshots. Partition values are in the names of directories, and not in the files.
 * I1. A file or directory whose name starts with "." or "_" is not part of the table.
 * I2. Where the catalog keeps the list of partitions, a directory that it does not list is not part of the table. */
#ifndef CN_TABLE_PLAIN_LAYOUT_H
#define CN_TABLE_PLAIN_LAYOUT_H

#include "column/predicate.h"
#include "table/table.h"

/* In an arena. Two may have equal values, if writers spelled them differently. */
typedef struct {
    cn_options spec;
    cn_bytes row; /* of config->partition.type */
    const char *directory;
    cn_listing files; /* names are relative to the directory */
} cn_plain_partition;
typedef struct {
    cn_plain_partition *items;
    size_t count;
} cn_plain_partitions;

/* Those that match `filter`, which may be NULL. An unpartitioned table has one. */
CN_CHECKED cenote_status cn_plain_list(const cn_table *table, const cn_predicate *filter, cn_arena *arena,
                                       cn_plain_partitions *out, cenote_error *err);
/* With their files and bytes. Their rows are not known. */
CN_CHECKED cenote_status cn_plain_count_partitions(const cn_table *table, cn_arena *arena, cn_partitions *out,
                                                   cenote_error *err);
/* Refuses values whose directory would be hidden, or outside the table. */
CN_CHECKED cenote_status cn_plain_directory(const cn_table *table, const cn_options *spec, cn_arena *arena,
                                            const char **out, cenote_error *err);
/* Refuses a partition that the catalog keeps elsewhere than in `directory`. */
CN_CHECKED cenote_status cn_plain_check_location(const cn_partition *partition, const char *directory,
                                                 cenote_error *err);
/* Reads the text of partition column number `column`, and may borrow it. */
CN_CHECKED cenote_status cn_plain_partition_value(const cn_table_config *config, size_t column, const char *text,
                                                  cn_value *out, cenote_error *err);

#endif
