/* Single files outside any table: reading one as an Arrow stream, and writing an Arrow stream as one.
 * docs/input.md describes the formats and their options. The conventions of base.h apply. */
#ifndef CENOTE_FILE_H
#define CENOTE_FILE_H

#include "cenote/arrow.h"
#include "cenote/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    uint64_t struct_size;
    /* "csv", "tsv", "json", "jsonl", "parquet", "avro" or "orc". By default it is told from the first bytes, else
     * from the extension, else from the content. */
    const char *format;
    /* For text formats; each overrides what would be detected. An unknown key is an error.
     *   delimiter    one ASCII character, or "tab"
     *   encoding     utf-8, utf-16le, utf-16be, windows-1252 or latin-1
     *   header       "false" if the first row holds values
     *   skip-lines   how many lines above the header to ignore
     *   null         the unquoted text that means null, in columns of every type
     *   date-format  such as "%d/%m/%Y", for dates and the date part of timestamps
     *   decimal      "." or ","
     *   types        such as "zip STRING, price DECIMAL(9, 2)", for some or all of the columns */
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
} cenote_file_read_options;
#define CENOTE_FILE_READ_OPTIONS_INIT \
    { sizeof(cenote_file_read_options), NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, NULL }

/* Opens a path, a URI, or "-" for standard input. Text may be compressed with gzip or zstd. If a text column's type
 * must be inferred, the whole file is read once before this returns. A bad row fails the stream when it is reached,
 * with its file, line, column and value. The caller releases `out`. */
CENOTE_API cenote_status cenote_file_read(cenote_context *context, const char *location,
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
 * ignores SIGPIPE, the status is CENOTE_CANCELLED. */
CENOTE_API cenote_status cenote_file_write_descriptor(cenote_context *context, int descriptor,
                                                      struct ArrowArrayStream *rows,
                                                      const cenote_file_write_options *options, uint64_t *row_count,
                                                      cenote_error *err);

#ifdef __cplusplus
}
#endif
#endif
