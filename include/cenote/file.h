/* Files outside any table: reading them as an Arrow stream, and writing an Arrow stream as one.
 * docs/input.md describes the formats and their options. The conventions of base.h apply. */
#ifndef CENOTE_FILE_H
#define CENOTE_FILE_H

#include "cenote/arrow.h"
#include "cenote/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A row of text that cannot be read. What it points to is valid during the call. */
typedef struct {
    uint64_t struct_size;
    const char *file;
    uint64_t line;
    cenote_bytes text; /* in UTF-8, without its line end */
    const cenote_error *error;
} cenote_rejected_row;
/* Called for each such row in order, perhaps on another thread. Any status but CENOTE_OK fails the stream. */
typedef cenote_status (*cenote_reject_fn)(void *user_data, const cenote_rejected_row *row, cenote_error *err);

typedef struct {
    uint64_t struct_size;
    /* "csv", "tsv", "json", "jsonl", "parquet", "avro" or "orc". By default it is told from the first bytes, else
     * from the extension, else from the content. "debezium-json" reads change events as rows whose first column is
     * CENOTE_ROW_KIND_COLUMN. */
    const char *format;
    /* For text formats; each overrides what would be detected. An unknown key is an error.
     *   delimiter    one ASCII character, or "tab"
     *   encoding     utf-8, utf-16le, windows-1252, latin-1, or any other name that iconv knows
     *   quote        the double quote, the single quote, or "none"
     *   header       "false" if the first row holds values, "true" if it holds names
     *   keep-empty-rows  "true" reads a row of bare delimiters as nulls
     *   skip-lines   how many lines above the header to ignore
     *   null         the unquoted text that means null, in columns of every type
     *   date-format  such as "%d/%m/%Y", for dates and the date part of timestamps
     *   decimal      "." or ","
     *   types        such as "zip STRING, price DECIMAL(9, 2)", for some or all of the columns; in any format
     *   not-null     such as "id,day": columns in which a null makes a bad row */
    const cenote_option *format_options;
    const cenote_option *store_options; /* for a location on an object store */
    /* The columns that the rows are meant for, usually a table's. A text column that has one of these names, perhaps
     * in another letter case, takes that name and is parsed as that type, NOT NULL included. The types of the others
     * are inferred. Columns that the file lacks are not added, and formats with types of their own ignore this. */
    const struct ArrowSchema *schema;
    const char *const *columns; /* ends at NULL; default: all */
    const char *where;          /* a SQL condition; default: all rows */
    uint64_t has_limit;         /* non-zero: yield at most `limit` rows */
    uint64_t limit;
    cenote_monitor *monitor;
    uint64_t fill_missing;   /* non-zero: a column that only some files have is null in the others */
    cenote_reject_fn reject; /* if set, it gets each bad row of text, and the stream goes on without that row */
    void *user_data;         /* the first argument of `reject` */
} cenote_file_read_options;
#define CENOTE_FILE_READ_OPTIONS_INIT \
    { sizeof(cenote_file_read_options), NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, NULL, 0, NULL, NULL }

/* Opens a path or URI of a file or a directory, a glob, or "-" for standard input. Folders named "key=value" add
 * columns. Text may be compressed with gzip or zstd. If a text column's type
 * must be inferred, the whole file is read once before this returns. A bad row fails the stream when it is reached,
 * with its file, line, column and value. The caller releases `out`. */
CENOTE_API cenote_status cenote_file_read(cenote_context *context, const char *location,
                                          const cenote_file_read_options *options, struct ArrowArrayStream *out,
                                          cenote_error *err);
/* The same for a NULL-ended list of locations, in order. Columns are joined by name, and inference sees every file. */
CENOTE_API cenote_status cenote_file_read_many(cenote_context *context, const char *const *locations,
                                               const cenote_file_read_options *options, struct ArrowArrayStream *out,
                                               cenote_error *err);

typedef struct {
    uint64_t struct_size;
    /* "csv", "tsv", "json", "jsonl", "parquet", "avro", or "table" for aligned text. By default it is told from the
     * extension of the location; a descriptor gets CSV. */
    const char *format;
    /* For Parquet and Avro, Paimon's options, such as file.compression. For text, where an unknown key is an error:
     *   delimiter        CSV and TSV: one ASCII character, or "tab"
     *   header           CSV, TSV and tables: "false" leaves out the column names
     *   null             CSV, TSV and tables: the text for null
     *   escape-formulas  CSV and TSV: "true" puts ' before text that a spreadsheet would run
     *   width            tables: cut long cells so that a line fits this many columns; default: no limit */
    const cenote_option *format_options;
    const cenote_option *store_options;
    cenote_monitor *monitor;
} cenote_file_write_options;
#define CENOTE_FILE_WRITE_OPTIONS_INIT \
    { sizeof(cenote_file_write_options), NULL, NULL, NULL, NULL }

/* Writes the rows to a path or URI, replacing any file there. After a failure there is no partial file, and an
 * existing one is untouched. Takes `rows`, also on failure. `row_count` may be NULL. */
CENOTE_API cenote_status cenote_file_write(cenote_context *context, const char *location, struct ArrowArrayStream *rows,
                                           const cenote_file_write_options *options, uint64_t *row_count,
                                           cenote_error *err);

/* The same, to an open file descriptor, which stays open. If it is a pipe whose reader has gone, and the process
 * ignores SIGPIPE, the status is CENOTE_CANCELLED. Text for a terminal has its control characters escaped. */
CENOTE_API cenote_status cenote_file_write_descriptor(cenote_context *context, int descriptor,
                                                      struct ArrowArrayStream *rows,
                                                      const cenote_file_write_options *options, uint64_t *row_count,
                                                      cenote_error *err);

#ifdef __cplusplus
}
#endif
#endif
