/* file_read.h: one data file of a table as batches of the columns that today's schema describes. */
#ifndef CN_TABLE_FILE_READ_H
#define CN_TABLE_FILE_READ_H

#include "column/predicate.h"
#include "column/stream.h"
#include "meta/paths.h"
#include "store/ahead.h"
#include "table/schemas.h"
#include "table/split.h"

/* The id of a BIGINT column that is not stored: each row's position in its file, deleted rows counted. */
#define CN_POSITION_ID 2147483000

/* What to take from each of many files. It and all that it points to must outlive their streams. */
typedef struct {
    const cn_site *site;
    const cn_table_config *config;
    cn_schemas *schemas;
    const cn_type *type;   /* a ROW of table columns, and perhaps of the sequence number, the kind and the position */
    const size_t *columns; /* of `type`: the ones that batches hold */
    size_t column_count;
    const cn_predicate *filter; /* on `type`; exactly the matching rows come back */
    const bool *may_be_coded;   /* NULL, or for each column of `type`: as in cn_read_spec */
    size_t batch_rows;
    bool no_pruning, in_step; /* as in cn_read_spec */
    cenote_monitor *monitor;
    cn_ahead *ahead; /* or NULL: files that are open already, by their cn_data_file */
} cn_file_scan;

typedef struct {
    const cn_split *split;
    const cn_data_file *file;
    /* These save decoding a column whose exact values make no difference to the reader. */
    bool assume_max_sequence; /* every row gets the file's highest sequence number */
    bool assume_inserts;      /* every row gets the kind +I */
    const uint8_t *selection; /* NULL, or a padded bit for each row: rows whose bit is clear are left out */
} cn_file_choice;

/* Rows that the file's deletion vector names are left out. The file is opened by the first pull, and closed at its end.
 */
CN_CHECKED cenote_status cn_file_stream_open(const cn_file_scan *scan, cn_file_choice choice, cn_stream **out,
                                             cenote_error *err);

/* Sets `used` to the columns of the scan's output and of `filter`. */
void cn_file_scan_mark(const cn_file_scan *scan, const cn_predicate *filter, bool *used);
CN_CHECKED cenote_status cn_split_file_path(const cn_file_scan *scan, const cn_split *split, const cn_data_file *file,
                                            cn_spelling spelling, cn_arena *arena, const char **out, cenote_error *err);
CN_CHECKED cenote_status cn_data_file_open(const cn_file_scan *scan, const cn_split *split, const cn_data_file *file,
                                           cn_spelling spelling, cn_file **out, cenote_error *err);
/* Fails unless the rows found in an open file (-1: unknown) are as many as its manifest says. */
CN_CHECKED cenote_status cn_data_file_check_rows(const cn_data_file *file, const cn_file *opened, int64_t row_count,
                                                 cenote_error *err);

/* Keeps the rows of `batch` that match `filter` (NULL: all), and of those the columns at `columns`. */
CN_CHECKED cenote_status cn_batch_select(cenote_context *context, cn_batch *batch, const cn_predicate *filter,
                                         const size_t *columns, size_t column_count, cenote_error *err);

#endif
