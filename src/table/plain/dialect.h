/* dialect.h: the text files of format tables, as Java Paimon reads and writes them. Unlike the text that format/text
 * takes from users, nothing is guessed: each line is a row, CSV cells go by position, and binaries are Base64. */
#ifndef CN_TABLE_PLAIN_DIALECT_H
#define CN_TABLE_PLAIN_DIALECT_H

#include "base/compress.h"
#include "column/builder.h"
#include "format/format.h"
#include "format/text/json_lex.h"
#include "meta/config.h"

typedef enum { CN_LINES_CSV, CN_LINES_JSON, CN_LINES_TEXT } cn_lines_kind;
typedef enum { CN_MALFORMED_NULL, CN_MALFORMED_DROP, CN_MALFORMED_FAIL } cn_malformed;

/* How a table's files are encoded. It borrows from the config, and lives in an arena. */
typedef struct {
    cn_column_set columns;   /* those in the files: all but the partition columns */
    const cn_format *format; /* NULL for lines of text */
    const char *extension;
    cn_options write_options;

    cn_lines_kind kind;
    cn_codec codec; /* of new files */
    cn_bytes line_end, null_text;
    char delimiter, quote, escape; /* the last two may be 0 */
    bool has_header;
    cn_malformed on_malformed;
} cn_plain_dialect;

/* Refuses the formats, options and types that Cenote cannot read, or with `to_write` cannot write. */
CN_CHECKED cenote_status cn_plain_dialect_of(const cn_table_config *config, bool to_write, cn_arena *arena,
                                             cn_plain_dialect *out, cenote_error *err);

/* The reader's type is that of the dialect's columns. Both borrow all that they are given. */
CN_CHECKED cenote_status cn_lines_reader_open(cenote_context *context, const cn_plain_dialect *dialect, cn_file *file,
                                              cn_reader **out, cenote_error *err);
CN_CHECKED cenote_status cn_lines_writer_open(cenote_context *context, const cn_plain_dialect *dialect,
                                              cn_output output, cn_writer **out, cenote_error *err);

/* False where Java finds the text malformed. A binary goes to the end of `scratch`, which has room for it. */
bool cn_plain_parse_scalar(const cn_type *type, cn_bytes text, cn_buffer *scratch, cn_value *out);

/* Turns lines into rows. One thread at a time. */
typedef struct {
    const cn_plain_dialect *dialect;
    const bool *needed;   /* for each column */
    cn_builder *builders; /* likewise; only the needed ones are set up */
    cn_value *values;     /* likewise */
    size_t row_count;
    cn_json_lexer lexer; /* CSV uses only its scratch buffer */
} cn_line_parser;
/* Each adds one row, or none if the dialect drops the line. */
CN_CHECKED cenote_status cn_plain_parse_csv(cn_line_parser *parser, cn_bytes line, cenote_error *err);
CN_CHECKED cenote_status cn_plain_parse_json(cn_line_parser *parser, cn_bytes line, cenote_error *err);

#endif
