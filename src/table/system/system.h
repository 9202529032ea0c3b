/* system.h: system tables, which list a table's own metadata under Java's column names. To add one, define it in a
 * file of this folder and list it in system.c. */
#ifndef CN_TABLE_SYSTEM_SYSTEM_H
#define CN_TABLE_SYSTEM_SYSTEM_H

#include "table/scan.h"
#include "table/system/rows.h"
#include "table/table.h"

/* The table that is being listed. */
typedef struct {
    const cn_site *site;
    const cn_table_config *config;
    const cn_snapshot *snapshot; /* the one chosen; NULL if the table has none */
    cenote_monitor *monitor;     /* or NULL */
    const cn_table *table;
} cn_system_source;

typedef struct {
    const char *name;
    const char *columns; /* SQL */
    cenote_status (*list)(const cn_system_source *source, cn_rows *rows, cenote_error *err);
    bool needs_snapshot; /* else the source's is NULL, so the listing works on a table whose latest is damaged */
    /* A table without `columns` and `list` is a scan of the table's own rows, with these settings. */
    cn_levels levels;
    cn_kinds kinds;
} cn_system_table;

extern const cn_system_table cn_snapshots_table, cn_schemas_table, cn_options_table, cn_files_table, cn_manifests_table,
    cn_partitions_table, cn_buckets_table;
/* Adds a row of $snapshots. */
CN_CHECKED cenote_status cn_rows_add_snapshot(cn_rows *rows, const cn_snapshot *snapshot, cenote_error *err);
/* Not a system table of Paimon's: the summary behind cenote_table_describe. */
extern const cn_system_table cn_summary_table;
/* Adds the part of a summary that describes the columns of a ROW. */
CN_CHECKED cenote_status cn_summary_add_columns(const cn_type *row, cn_rows *rows, cenote_error *err);

/* In any letter case. CENOTE_NOT_FOUND names those that there are. */
CN_CHECKED cenote_status cn_system_table_find(const char *name, const cn_system_table **out, cenote_error *err);

#endif
