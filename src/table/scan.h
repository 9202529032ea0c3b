/* scan.h: what to read from one snapshot of a table. Immutable and counted, so any thread may use it.
 * plan.h divides a scan into splits, and read.h turns splits into rows. */
#ifndef CN_TABLE_SCAN_H
#define CN_TABLE_SCAN_H

#include "column/expression.h"
#include "table/schemas.h"
#include "table/table.h"

typedef struct cn_scan cn_scan;

/* The files of a primary-key table that a scan sees. An append table's are all seen. */
typedef enum { CN_LEVELS_VISIBLE, CN_LEVELS_ALL, CN_LEVELS_ABOVE_ZERO, CN_LEVELS_TOP } cn_levels;

/* What a scan does about row kinds. */
typedef enum {
    CN_KINDS_NONE,      /* retracts are dropped */
    CN_KINDS_OF_ROWS,   /* the same, and batches end with a TINYINT cn_row_kind */
    CN_KINDS_STORED,    /* batches end with that, and retracts are kept */
    CN_KINDS_AUDIT_LOG, /* the same, shown as a first column of text that can be chosen and tested */
    CN_KINDS_ADDS_ONLY, /* as $audit_log where the kind is +I or +U, without that column */
} cn_kinds;

typedef struct {
    const char *const *columns;  /* ends at NULL; NULL: all */
    const cn_expression *filter; /* or NULL */
    bool has_limit;
    uint64_t limit;
    cn_selector selector;
    bool table_schema; /* rather than the schema of the selected snapshot */
    cn_scan *origin;   /* if set, its snapshot and schema are used, and the two above are not */
    bool pinned;       /* `snapshot` is borrowed and read with the table's schema; NULL is an empty table */
    const cn_snapshot *snapshot;
    cn_levels levels;
    cn_kinds kinds;
    size_t batch_rows; /* 0: the default */
    bool no_pruning;
    bool by_query; /* set by query/query.h alone */
    cenote_monitor *monitor;
} cn_scan_spec;

struct cn_scan {
    cn_table *table;
    cn_scan *origin;             /* or NULL; it owns `snapshot` and `config` */
    cn_scan *other;              /* or NULL: the same scan of the branch that gives some partitions (fallback.h) */
    const cn_snapshot *snapshot; /* NULL for a table without snapshots */
    const cn_table_config *config;
    cn_schemas *schemas;
    cn_levels levels;
    cn_kinds kinds;
    cn_column_set columns;        /* of config->schema->type: those taken from the files */
    const struct cn_audit *audit; /* or NULL: what is then made of them and their kinds */
    const cn_type *type;          /* the ROW that a read yields, less any TINYINT kind */
    /* Between them, these two hold the filter's conjuncts. */
    const cn_predicate *partition_filter; /* on config->partition.type */
    const cn_predicate *row_filter;       /* on config->schema->type */
    bool has_limit, no_pruning;
    uint64_t limit;
    size_t batch_rows;
    cenote_monitor *monitor;
    cn_arena arena;
    atomic_size_t references;
};

/* Chooses the snapshot, refuses what cannot be read, and binds columns and filter. It keeps nothing of `spec`. */
CN_CHECKED cenote_status cn_scan_open(cn_table *table, const cn_scan_spec *spec, cn_scan **out, cenote_error *err);
cn_scan *cn_scan_retain(cn_scan *scan);
void cn_scan_release(cn_scan *scan);

bool cn_scan_sees_level(const cn_scan *scan, int32_t level);

/* For each column of `row`, its place in `set`, or -1: a mapping for cn_predicate_split. NULL without memory. */
ptrdiff_t *cn_column_positions(cn_column_set set, const cn_type *row, cn_arena *arena);

/* The columns of `row` that a NULL-ended list names, each at most once; all of them if the list is NULL. */
CN_CHECKED cenote_status cn_choose_columns(const cn_type *row, const char *const *names, cn_arena *arena,
                                           cn_column_set *out, cenote_error *err);

typedef cn_scan *cn_scan_ref;
static inline void cn_scan_ref_clear(cn_scan_ref *scan) { cn_scan_release(CN_MOVE(*scan)); }

#endif
